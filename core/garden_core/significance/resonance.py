"""Weight and resonance at one moment, from the part of the web that exists by then."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from garden_core.arrays import Flags, Floats, Ints, saturate
from garden_core.settings import ResonanceSettings
from garden_core.significance.web import Web

CLASSES = ("silent", "humming", "resonant", "harmonic")
_FULL_GROWN = 200
"""Below this many memories there are too few to follow any one, so less counts for more."""


@dataclass(frozen=True, eq=False)
class Scores:
    """One value for each node of the web."""

    returns: Floats
    recall: Floats
    connectivity: Floats
    weight: Floats
    followers: Floats
    second_followers: Floats
    peer_followers: Floats
    convergence: Floats
    cascade: Floats
    harmony: Floats
    gravity: Floats
    resonance: Floats
    arrival: Floats


def class_of(resonance: Floats | float, settings: ResonanceSettings) -> Ints:
    """An index into CLASSES."""
    return np.asarray(np.digitize(resonance, [settings.humming, settings.resonant, settings.harmonic]))


def score(web: Web, now: float, recalled: Ints, times: Floats) -> Scores:
    """`recalled` and `times` give the node and the time of each recall so far."""
    halves, timeline, size = web.settings.resonance, web.timeline, len(web.nodes)
    born = timeline.born(now)
    known = web.following(born)
    echoes, followers, second_followers = known.echoes, known.followers, known.second_followers
    growth, peers = np.clip(born.sum() / _FULL_GROWN, 0.15, 1) ** 0.5, known.peer_followers

    returns = known.returns(recalled, times, timeline)
    recall = saturate(returns, halves.recall_half * growth**0.5)
    connectivity = saturate(known.degree, halves.connectivity_half * growth**0.5)
    axes = np.stack([web.novelty.total, recall, connectivity])
    weight = _weight(axes, timeline.age(now), web)

    convergence = np.cbrt(axes.prod(axis=0))
    cascade = saturate(second_followers, halves.cascade_half * growth)
    harmony = _harmony(axes, born)
    gravity = saturate((followers - peers).clip(0) / np.sqrt(peers + 1), halves.gravity_half * growth)
    breadth = np.sqrt([convergence, cascade, harmony, gravity]).mean(axis=0) ** 2
    resonance = (1.5 * breadth - 0.25) * (1 + halves.valence_boost * np.abs(web.valence))

    pull = np.bincount(echoes.source, echoes.strength * weight[echoes.target], size).astype(float)
    arrival = np.sqrt(web.novelty.total * saturate(pull, 0.5))
    return Scores(
        returns=returns,
        recall=recall,
        connectivity=connectivity,
        weight=weight,
        followers=followers,
        second_followers=second_followers,
        peer_followers=peers,
        convergence=convergence,
        cascade=cascade,
        harmony=harmony,
        gravity=gravity,
        resonance=resonance.clip(0, 1),
        arrival=arrival,
    )


def _weight(axes: Floats, age: Floats, web: Web) -> Floats:
    blend = web.settings.weight
    maturity = np.where(web.timeline.undated, 1, (age / blend.mature_days).clip(0, 1))
    weight: Floats = (1 - maturity) * (blend.at_birth @ axes) + maturity * (blend.when_mature @ axes)
    return weight.clip(0, 1)


def _harmony(axes: Floats, born: Flags) -> Floats:
    """High on two axes that, in this garden, seldom go together."""
    living = axes[:, born]
    centred = living - living.sum(axis=1, keepdims=True) / max(born.sum(), 1)
    spread = np.sqrt(np.square(centred).sum(axis=1))
    pairs = []
    for x, y in combinations(range(len(axes)), 2):
        varied = born.sum() > 2 and min(spread[x], spread[y]) > 1e-9
        correlation = (centred[x] * centred[y]).sum() / spread[x] / spread[y] if varied else 0
        pairs.append(np.minimum(axes[x], axes[y]) * np.clip(1 - correlation, 0, 1))
    harmony: Floats = np.max(pairs, axis=0)
    return harmony
