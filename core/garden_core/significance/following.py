"""Who follows whom, among the memories that exist at some moment."""

from dataclasses import dataclass

import numpy as np

from garden_core.arrays import Flags, Floats, Ints, Lists, ranks
from garden_core.clock import DAY
from garden_core.significance.echoes import Edges
from garden_core.significance.timeline import Timeline

_PEERS = 30
_WEEK = 7
_DAYS = 2**21
"""A node and a day share one number. Days are counted from the middle of this span."""


@dataclass(frozen=True, eq=False)
class Following:
    """One value for each node, but for the echoes and the visits."""

    echoes: Edges
    visits: Ints
    """Each day on which a node was echoed, rising."""
    undated_followers: Ints
    degree: Floats
    followers: Floats
    second_followers: Floats
    peer_followers: Floats

    def returns(self, recalled: Ints, times: Floats, timeline: Timeline) -> Floats:
        """Each day of return counts by the gap before it, so a burst is worth less than a habit."""
        visits = np.sort(np.append(self.visits, _visits(recalled, (times // DAY).astype(int))), kind="stable")
        node, day = visits // _DAYS, visits % _DAYS - _DAYS // 2
        birth = np.where(timeline.undated[node], day - _WEEK, timeline.day[node])
        previous = np.where(np.diff(node, prepend=-1) != 0, birth, np.roll(day, 1))
        worth = np.sqrt(((day - previous) / _WEEK).clip(0, 1))
        return np.bincount(node, worth, len(timeline.day)) + 0.5 * self.undated_followers


def following(by_meaning: Edges, kin: Edges, links: Edges, timeline: Timeline, born: Flags) -> Following:
    """The edges by meaning run in the order of their sources, the strongest first."""
    echoes, size = by_meaning.among(born), len(born)
    dated = ~timeline.undated[echoes.source]
    # A follower gives most to the memory that it is closest to.
    devotion = (1.0 + ranks(echoes.source)) ** -0.5
    # Followers from one day share the square root of their number: a busy day is one event.
    visits, visit, crowd = np.unique(
        _visits(echoes.target, timeline.day[echoes.source])[dated], return_inverse=True, return_counts=True
    )
    share = devotion.copy()
    share[dated] /= np.sqrt(crowd[visit])
    followers = np.bincount(echoes.target, share, size).astype(float)
    return Following(
        echoes=echoes,
        visits=visits,
        undated_followers=np.bincount(echoes.target[~dated], minlength=size),
        degree=_degree(kin.among(born), links.among(born), size),
        followers=followers,
        second_followers=_second_followers(echoes, devotion, size),
        peer_followers=_peer_mean(followers, timeline, born),
    )


def _visits(nodes: Ints, days: Ints) -> Ints:
    return nodes * _DAYS + days + _DAYS // 2


def _degree(kin: Edges, links: Edges, size: int) -> Floats:
    pairs = np.sort(np.minimum(kin.source, kin.target) * size + np.maximum(kin.source, kin.target))
    mutual = np.concatenate(np.divmod(pairs[1:][pairs[1:] == pairs[:-1]], max(size, 1)))
    # Each edge counts half at both of its ends, and a mutual pair half as much again.
    halves = np.bincount(np.concatenate([kin.source, kin.target, mutual, links.source]), minlength=size)
    return np.asarray(0.5 * halves + np.bincount(links.target, minlength=size), float)


def _second_followers(echoes: Edges, devotion: Floats, size: int) -> Floats:
    """Each follower of a follower counts once at most."""
    first, second = Lists.of(echoes.source, np.arange(len(devotion)), size).gathered(echoes.target)
    start, end = echoes.source[first], echoes.target[second]
    # The starts are in order already, which a stable sort makes use of.
    order = np.argsort(pairs := start * size + end, kind="stable")
    opens = np.diff(pairs[order], prepend=-1) != 0
    worth = np.bincount(opens.cumsum() - 1, (devotion[first] * devotion[second] * (start != end))[order])
    return np.bincount(end[order][opens], worth.clip(max=1), size).astype(float)


def _peer_mean(followers: Floats, timeline: Timeline, born: Flags) -> Floats:
    """The mean followers of the memories nearest in age. The undated are one another's peers."""
    means = np.zeros(len(followers))
    if timeline.undated.any():
        means[timeline.undated] = followers[timeline.undated].mean()
    dated: Ints = np.flatnonzero(born & ~timeline.undated)
    _, day, counts = np.unique(timeline.day[dated], return_inverse=True, return_counts=True)
    before = np.append(0, counts.cumsum())
    sums = np.append(0, np.bincount(day, followers[dated]).cumsum())
    middle, reach = before[:-1] + counts / 2, np.maximum(counts, _PEERS) / 2
    low, high = (middle - reach).clip(0), (middle + reach).clip(max=len(dated))
    means[dated] = ((np.interp(high, before, sums) - np.interp(low, before, sums)) / (high - low))[day]
    return means
