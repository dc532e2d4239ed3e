"""How new each memory was, against earlier memories only."""

from dataclasses import dataclass

import numpy as np

from garden_core.arrays import NOBODY, Floats, Lists
from garden_core.meaning.neighbours import Neighbours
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
    concepts: Lists,
    timeline: Timeline,
    settings: WeightSettings,
) -> Novelty:
    present = earlier.index[:, :_NEAREST] != NOBODY
    distance = 1 - earlier.cosine[:, :_NEAREST].clip(0, 1).sum(axis=1) / present.sum(axis=1).clip(1)
    new_concepts = np.interp(_new_share(concepts, timeline), [0, settings.ideal_new_share, 1], [0, 1, 0.3])
    bridging = _bridging(earlier, near)
    parts = np.stack([distance, new_concepts, bridging])
    return Novelty(distance, new_concepts, bridging, (np.array(settings.novelty) @ parts).clip(0, 1))


def _new_share(concepts: Lists, timeline: Timeline) -> Floats:
    """The share of each memory's concepts that no earlier memory holds."""
    holder, concept = concepts.owners, concepts.values
    holders, day = np.bincount(concept), np.where(timeline.undated, -np.inf, timeline.day)[holder]
    first_day = np.full(len(holders), np.inf)
    np.minimum.at(first_day, concept, day)
    new = np.where(timeline.undated[holder], holders[concept] == 1, first_day[concept] == day)
    return np.asarray(np.bincount(holder, new, len(timeline.day)) / np.diff(concepts.starts).clip(1))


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
