"""The shapes in a garden, by row: chains, beds, tunnels and health."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np

from garden_core.arrays import NOBODY, Ints, grouped, spread
from garden_core.clock import DAY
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
        if (web := self.planting.web) is None:
            return []
        groups: dict[str, Group] = {}
        for number, rows in self._by_age(self._constellation).items():
            found = web.constellation_motifs[number]
            motifs = self._subjects(found) or found or ("unnamed",)
            # Two constellations of one theme are told apart by further motifs.
            names = (" · ".join(motifs[:count]) for count in range(2, len(motifs) + 1))
            name = next((name for name in names if name not in groups), motifs[0])
            name += f" {len(groups) + 1}" if name in groups else ""
            groups[name] = Group(name, rows, motifs)
        return sorted(groups.values(), key=lambda group: -len(group.rows))

    @cached_property
    def beds(self) -> list[Group]:
        """Every memory once: in its constellation, else with its stated topic, else in core or the meadow."""
        corpus = self.planting.corpus
        topics, topic = corpus.table.values("topic", attrgetter("topic"))
        names = list(dict.fromkeys([MEADOW, "core memory", *topics]))
        numbers = dict(zip(names, range(len(names)), strict=True))
        stated = np.array([numbers[name] for name in topics], int)[topic]
        bed = np.where(corpus.columns["topic"] != 0, stated, corpus.columns["core"])
        rest = self._by_age(np.where(self._constellation == NOBODY, bed, NOBODY))
        others = [Group(names[number], rows) for number, rows in rest.items()]
        others.sort(key=lambda bed: (bed.name == MEADOW, -len(bed.rows), bed.name))
        return [*self.constellations, *others]

    @cached_property
    def tunnels(self) -> list[Group]:
        """The topics that two or more entities share, the widest first."""
        columns = self.planting.corpus.columns
        if not (about := (columns["entity"] != 0) | (columns["speaker"] != 0)).any():
            return []
        numbers, entities = {"": NOBODY}, self.entities
        topic = np.array([numbers.setdefault(topic, len(numbers)) for topic in self.topics])
        groups = [
            Group(self.topics[rows[0]], rows, tuple(sorted({entities[row] for row in rows})))
            for rows in self._by_age(np.where(about, topic, NOBODY)).values()
        ]
        return sorted(
            (g for g in groups if len(g.about) > 1), key=lambda g: (-len(g.about), -len(g.rows), g.name)
        )

    @cached_property
    def entities(self) -> list[str]:
        """Whom or what each row is about: as stated, else its speaker."""
        stated = spread(*self.planting.corpus.table.values("entity", attrgetter("entity")))
        return [entity or speaker for entity, speaker in zip(stated, self.planting.speakers, strict=True)]

    @cached_property
    def topics(self) -> list[str]:
        """What each row is on: as stated, else its leading motif."""
        web, corpus = self.planting.web, self.planting.corpus
        topics = [""] * len(corpus.memories)
        if web and len(web.nodes):
            held = web.motifs.held
            leading = np.where(np.diff(held.starts), np.append(held.values, NOBODY)[held.starts[:-1]], NOBODY)
            topics = spread([*web.motifs.terms, ""], np.append(leading, NOBODY)[self.planting.node])
        people = {topic for topic in set(topics) if corpus.people.get(topic)}
        doubtful = (corpus.columns["topic"] != 0) | corpus.columns["tagged"]
        return [
            self.topic(row) if own or topic in people else topic
            for row, (topic, own) in enumerate(zip(topics, doubtful.tolist(), strict=True))
        ]

    def entity(self, row: int) -> str:
        return self.planting.corpus.memories[row].entity or self.planting.speakers[row]

    def topic(self, row: int) -> str:
        stated = self.planting.corpus.memories[row].topic
        return stated or next(iter(self._subjects(self.planting.motifs(row))), "")

    @cached_property
    def _constellation(self) -> Ints:
        web = self.planting.web
        return np.append(web.constellation, NOBODY)[self.planting.node] if web else self.planting.node

    def _subjects(self, motifs: Iterable[str]) -> tuple[str, ...]:
        """A person is who a memory is from or about, and no topic."""
        people = self.planting.corpus.people
        return tuple(motif for motif in motifs if not (people.everyone and people.get(motif)))

    def _edges(self, forwards: bool) -> Edges:
        return self._living.reversed if forwards else self._living

    @cached_property
    def _living(self) -> Edges:
        web = self.planting.web
        return web.echoes.among(self.planting.row_of_node != NOBODY) if web else Edges.of([])

    def _by_age(self, labels: Ints) -> dict[int, tuple[int, ...]]:
        """The rows under each label but NOBODY, oldest first."""
        rows = self._oldest_first[labels[self._oldest_first] != NOBODY]
        return {label: tuple(own) for label, own in grouped(labels[rows], rows).items()}

    @cached_property
    def _oldest_first(self) -> Ints:
        return np.argsort(self.planting.timeline.created, kind="stable")


def health(standing: Standing, without: Iterable[int] = ()) -> Health:
    """Of the memories that exist at the standing's time, less the rows given."""
    # A derived memory is no evidence, of health either.
    counted = standing.born & ~standing.corpus.columns["derived"]
    counted[list(without)] = False
    total = max(int(counted.sum()), 1)
    fresh = standing.now - standing.decay.since <= standing.corpus.settings.reflection.fresh_days * DAY
    freshness = float((fresh & counted).sum() / total)
    nodes = standing.planting.node[counted & standing.scored]
    if standing.web is None or not len(nodes):
        return Health(freshness, None, None)
    group = standing.web.components(np.bincount(nodes, minlength=len(standing.web.nodes)) > 0)
    joined = nodes[np.bincount(group)[group[nodes]] > 1]
    return Health(freshness, len(joined) / total, float(np.bincount(group[joined]).max(initial=0) / total))
