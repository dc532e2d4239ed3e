"""The shapes in a garden, by row: chains, beds, tunnels and health."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from garden_core.clock import DAY
from garden_core.meaning.neighbours import NOBODY
from garden_core.significance.echoes import Edges, follow
from garden_core.significance.standing import Planting, Standing

MEADOW = "meadow"


@dataclass(frozen=True)
class Echo:
    row: int
    strength: float
    motifs: tuple[str, ...]
    """What the two share."""
    stated: bool
    """A link says so."""


@dataclass(frozen=True)
class Chain:
    rows: tuple[int, ...]
    pattern: tuple[str, ...]
    """The motifs in most of its memories."""


@dataclass(frozen=True)
class Group:
    name: str
    rows: tuple[int, ...]
    """Oldest first."""
    about: tuple[str, ...] = ()
    """A constellation's motifs, or the entities that a tunnel joins."""


@dataclass(frozen=True)
class Health:
    freshness: float
    coherence: float | None
    reachability: float | None
    """None until the models have read the garden."""


@dataclass(frozen=True, eq=False)
class Patterns:
    planting: Planting

    def echoes(self, row: int, *, forwards: bool = False) -> list[Echo]:
        """The earlier memories that this one echoes, or the later ones that echo it. The strongest first."""
        web, node = self.planting.web, int(self.planting.node[row])
        if web is None:
            return []
        linked = dict((web.links.reversed if forwards else web.links).out_of(node))
        return [
            Echo(
                int(self.planting.row_of_node[other]),
                strength,
                tuple(web.motifs.shared(node, other)),
                other in linked,
            )
            for other, strength in self._edges(forwards).out_of(node)
        ]

    def chain(self, row: int, *, forwards: bool = False) -> Chain:
        web, node = self.planting.web, int(self.planting.node[row])
        if web is None or node == NOBODY:
            return Chain((row,), ())
        nodes = follow(self._edges(forwards), node, web.settings.echoes.chain_length)
        pattern = web.motifs.pattern(nodes) if len(nodes) > 1 else []
        return Chain((row, *self.planting.row_of_node[nodes[1:]].tolist()), tuple(pattern))

    @cached_property
    def constellations(self) -> list[Group]:
        web = self.planting.web
        copies = defaultdict(list)
        for row, node in enumerate(self.planting.node.tolist()):
            copies[node].append(row)
        groups: dict[str, Group] = {}
        for found in web.constellations if web else ():
            motifs = self._subjects(found.motifs) or found.motifs or ("unnamed",)
            # Two constellations of one theme are told apart by further motifs.
            names = (" · ".join(motifs[:count]) for count in range(2, len(motifs) + 1))
            name = next((name for name in names if name not in groups), motifs[0])
            name += f" {len(groups) + 1}" if name in groups else ""
            groups[name] = Group(name, self._by_age(row for n in found.members for row in copies[n]), motifs)
        return sorted((group for group in groups.values() if group.rows), key=lambda group: -len(group.rows))

    @cached_property
    def beds(self) -> list[Group]:
        """Every memory once: in its constellation, else with its stated topic, else in core or the meadow."""
        placed = {row for group in self.constellations for row in group.rows}
        rest = defaultdict(list)
        for row, memory in enumerate(self.planting.corpus.memories):
            if row not in placed:
                rest[memory.topic or ("core memory" if memory.core else MEADOW)].append(row)
        others = [Group(name, self._by_age(rows)) for name, rows in rest.items()]
        return [*self.constellations, *sorted(others, key=lambda bed: (bed.name == MEADOW, -len(bed.rows)))]

    @cached_property
    def tunnels(self) -> list[Group]:
        """The topics that two or more entities share, the widest first."""
        rows = defaultdict(list)
        for row in range(len(self.planting.node)):
            if self.entity(row) and (topic := self.topic(row)):
                rows[topic].append(row)
        groups = [
            Group(t, self._by_age(own), tuple(sorted({*map(self.entity, own)}))) for t, own in rows.items()
        ]
        return sorted(
            (g for g in groups if len(g.about) > 1), key=lambda g: (-len(g.about), -len(g.rows), g.name)
        )

    def entity(self, row: int) -> str:
        return self.planting.corpus.memories[row].entity or self.planting.speakers[row]

    def topic(self, row: int) -> str:
        stated = self.planting.corpus.memories[row].topic
        return stated or next(iter(self._subjects(self.planting.motifs(row))), "")

    def _subjects(self, motifs: Iterable[str]) -> tuple[str, ...]:
        """A person is who a memory is from or about, and no topic."""
        return tuple(motif for motif in motifs if not self.planting.corpus.people.get(motif))

    def _edges(self, forwards: bool) -> Edges:
        return self._living.reversed if forwards else self._living

    @cached_property
    def _living(self) -> Edges:
        web = self.planting.web
        return web.echoes.among(self.planting.row_of_node != NOBODY) if web else Edges.of([])

    def _by_age(self, rows: Iterable[int]) -> tuple[int, ...]:
        memories = self.planting.corpus.memories
        return tuple(sorted(rows, key=lambda row: (memories[row].created, row)))


def health(standing: Standing, without: Iterable[int] = ()) -> Health:
    """Of the memories that exist at the standing's time, less the rows given."""
    # A derived memory is no evidence, of health either.
    counted = standing.born & np.array([not memory.sources for memory in standing.corpus.memories], bool)
    counted[list(without)] = False
    total = max(int(counted.sum()), 1)
    fresh = standing.now - standing.decay.since <= standing.corpus.settings.reflection.fresh_days * DAY
    freshness = float((fresh & counted).sum() / total)
    nodes = standing.planting.node[counted & standing.scored]
    if standing.web is None or not len(nodes):
        return Health(freshness, None, None)
    size = len(standing.web.nodes)
    edges = standing.web.echoes.among(np.bincount(nodes, minlength=size) > 0)
    graph = scipy.sparse.coo_array(
        (np.ones(len(edges.source)), (edges.source, edges.target)), shape=(size, size)
    )
    group = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    joined = nodes[np.bincount(group)[group[nodes]] > 1]
    return Health(freshness, len(joined) / total, float(np.bincount(group[joined]).max(initial=0) / total))
