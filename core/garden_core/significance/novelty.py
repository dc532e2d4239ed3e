"""How new each memory was, against earlier memories only."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from garden_core.arrays import Floats
from garden_core.meaning.neighbours import NOBODY, Neighbours
from garden_core.settings import WeightSettings
from garden_core.significance.timeline import Timeline

_NEAREST = 5


@dataclass(frozen=True, eq=False)
class Novelty:
    distance: Floats
    new_concepts: Floats
    bridging: Floats
    total: Floats


def novelty(
    earlier: Neighbours,
    near: Neighbours,
    concepts: list[frozenset[str]],
    timeline: Timeline,
    settings: WeightSettings,
) -> Novelty:
    present = earlier.index[:, :_NEAREST] != NOBODY
    distance = 1 - earlier.cosine[:, :_NEAREST].sum(axis=1) / present.sum(axis=1).clip(1)
    new_concepts = np.interp(_new_share(concepts, timeline), [0, settings.ideal_new_share, 1], [0, 1, 0.3])
    bridging = _bridging(earlier, near)
    parts = np.stack([distance, new_concepts, bridging])
    return Novelty(distance, new_concepts, bridging, (np.array(settings.novelty) @ parts).clip(0, 1))


def _new_share(concepts: list[frozenset[str]], timeline: Timeline) -> list[float]:
    """The share of each memory's concepts that no earlier memory holds."""
    days = np.where(timeline.undated, -np.inf, timeline.day).tolist()
    holders = Counter(concept for own in concepts for concept in own)
    first_day: dict[str, float] = {}
    for own, day in zip(concepts, days, strict=True):
        for concept in own:
            first_day[concept] = min(day, first_day.get(concept, day))
    return [
        sum(holders[c] == 1 if undated else first_day[c] == day for c in own) / max(len(own), 1)
        for own, day, undated in zip(concepts, days, timeline.undated.tolist(), strict=True)
    ]


def _bridging(earlier: Neighbours, near: Neighbours) -> Floats:
    """The share of the pairs of its earlier neighbours that are not neighbours of each other."""
    apart, pairs = np.zeros((2, len(earlier.index)))
    for first, second in zip(*np.triu_indices(_NEAREST, 1), strict=True):
        a, b = earlier.index[:, first], earlier.index[:, second]
        together = (near.index[a] == b[:, None]).any(axis=1) | (near.index[b] == a[:, None]).any(axis=1)
        apart += (b != NOBODY) & ~together
        pairs += b != NOBODY
    bridging: Floats = apart / pairs.clip(1)
    return bridging
