"""Weight and resonance at one moment, from the part of the web that exists by then."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy

from garden_core.arrays import Flags, Floats, Ints, saturate
from garden_core.clock import DAY
from garden_core.significance.echoes import Edges
from garden_core.significance.timeline import Timeline
from garden_core.significance.web import Web

CLASSES = ("silent", "humming", "resonant", "harmonic")
_PEERS = 30
_WEEK = 7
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


def score(web: Web, now: float) -> Scores:
    halves, timeline, size = web.settings.resonance, web.timeline, len(web.nodes)
    born = timeline.born(now)
    echoes = web.by_meaning.among(born)
    growth = np.clip(born.sum() / _FULL_GROWN, 0.15, 1) ** 0.5

    returns = _returns(echoes, [(node, time) for node, time in web.recalls if time <= now], timeline)
    recall = saturate(returns, halves.recall_half * growth**0.5)
    degree = _degree(web.kin.among(born), web.links.among(born), size)
    connectivity = saturate(degree, halves.connectivity_half * growth**0.5)
    axes = np.stack([web.novelty.total, recall, connectivity])
    weight = _weight(axes, timeline.age(now), web)

    devotion = _devotion(echoes)
    followers = _followers(echoes, devotion, timeline)
    second_followers = _second_followers(echoes, devotion, size)
    peers = _peer_mean(followers, timeline, born)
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


def _returns(echoes: Edges, recalls: list[tuple[int, float]], timeline: Timeline) -> Floats:
    """Each day of return counts by the gap before it, so a burst is worth less than a habit."""
    size, undated = len(timeline.day), timeline.undated[echoes.source]
    recalled = np.array(recalls).reshape(-1, 2) // [1, DAY]
    followed = np.column_stack([echoes.target, timeline.day[echoes.source]])[~undated]
    node, day = np.unique(np.vstack([recalled, followed]).astype(int), axis=0).T
    birth = np.where(timeline.undated[node], day - _WEEK, timeline.day[node])
    previous = np.where(np.diff(node, prepend=-1) != 0, birth, np.roll(day, 1))
    worth = np.sqrt(((day - previous) / _WEEK).clip(0, 1))
    return np.bincount(node, worth, size) + 0.5 * np.bincount(echoes.target[undated], minlength=size)


def _degree(kin: Edges, links: Edges, size: int) -> Floats:
    mutual = np.isin(kin.source * size + kin.target, kin.target * size + kin.source)
    # A mutual pair has two edges, and each edge counts at both of its ends.
    worth = np.where(mutual, 0.75, 0.5)
    of_kin = np.bincount(kin.source, worth, size) + np.bincount(kin.target, worth, size)
    of_links = np.bincount(links.target, minlength=size) + 0.5 * np.bincount(links.source, minlength=size)
    return np.asarray(of_kin + of_links, float)


def _weight(axes: Floats, age: Floats, web: Web) -> Floats:
    blend = web.settings.weight
    maturity = np.where(web.timeline.undated, 1, (age / blend.mature_days).clip(0, 1))
    weight: Floats = (1 - maturity) * (blend.at_birth @ axes) + maturity * (blend.when_mature @ axes)
    return weight.clip(0, 1)


def _devotion(echoes: Edges) -> Floats:
    """How much each echo counts: a follower gives most to the memory that it is closest to."""
    order = np.lexsort((-echoes.strength, echoes.source))
    rank = np.empty(len(order))
    rank[order] = np.arange(len(order)) - np.searchsorted(echoes.source[order], echoes.source[order])
    return np.asarray((1 + rank) ** -0.5)


def _followers(echoes: Edges, devotion: Floats, timeline: Timeline) -> Floats:
    """Followers from one day share the square root of their number: a busy day is one event."""
    day = np.where(timeline.undated[echoes.source], -1_000_000 - echoes.source, timeline.day[echoes.source])
    visits = np.column_stack([echoes.target, day])
    _, visit, crowd = np.unique(visits, axis=0, return_inverse=True, return_counts=True)
    return np.bincount(echoes.target, devotion / np.sqrt(crowd[visit]), len(timeline.day)).astype(float)


def _second_followers(echoes: Edges, devotion: Floats, size: int) -> Floats:
    """Each follower of a follower counts once at most."""
    followed = scipy.sparse.csr_array((devotion, (echoes.target, echoes.source)), shape=(size, size))
    twice = (followed @ followed).minimum(1)
    return np.asarray(twice.sum(axis=1) - twice.diagonal(), float).clip(0)


def _peer_mean(followers: Floats, timeline: Timeline, born: Flags) -> Floats:
    """The mean followers of the memories nearest in age. The undated are one another's peers."""
    means = np.zeros(len(followers))
    if timeline.undated.any():
        means[timeline.undated] = followers[timeline.undated].mean()
    dated: Ints = np.flatnonzero(born & ~timeline.undated)
    _, day, counts = np.unique(timeline.day[dated], return_inverse=True, return_counts=True)
    ranks = np.append(0, counts.cumsum())
    sums = np.append(0, np.bincount(day, followers[dated]).cumsum())
    middle, reach = ranks[:-1] + counts / 2, np.maximum(counts, _PEERS) / 2
    low, high = (middle - reach).clip(0), (middle + reach).clip(max=len(dated))
    means[dated] = ((np.interp(high, ranks, sums) - np.interp(low, ranks, sums)) / (high - low))[day]
    return means


def _harmony(axes: Floats, born: Flags) -> Floats:
    """High on two axes that, in this garden, seldom go together."""
    pairs = []
    for x, y in combinations(axes, 2):
        varied = born.sum() > 2 and x[born].std() > 1e-9 and y[born].std() > 1e-9
        correlation = np.corrcoef(x[born], y[born])[0, 1] if varied else 0
        pairs.append(np.minimum(x, y) * np.clip(1 - correlation, 0, 1))
    harmony: Floats = np.max(pairs, axis=0)
    return harmony
