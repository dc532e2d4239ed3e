"""Every memory's scores at one moment, as columns with one value for each row of the corpus."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from garden_core.arrays import NOBODY, Flags, Floats, Ints, places, spread
from garden_core.clock import DAY
from garden_core.significance.decay import Decay
from garden_core.significance.resonance import Scores, class_of, score
from garden_core.significance.timeline import Timeline
from garden_core.significance.web import Web, originals
from garden_core.store.corpus import Corpus

_UNKNOWN_WEIGHT = 0.5
"""Neither speeds nor slows the fading of a memory that has no scores yet."""


@dataclass(frozen=True, eq=False)
class Planting:
    """A corpus laid over a web, which may be older: rows that it does not know have no node yet."""

    corpus: Corpus
    web: Web | None

    @cached_property
    def node(self) -> Ints:
        return places(self.corpus.columns["likeness"], self.web.nodes if self.web else np.zeros(0, np.uint64))

    @cached_property
    def row_of_node(self) -> Ints:
        """NOBODY where the node's memory has gone since."""
        return originals(self.corpus.columns, self.node, len(self.web.nodes) if self.web else 0)

    @cached_property
    def voices(self) -> tuple[list[str], Ints]:
        """All who speak, and which of them speaks in each row."""
        return self.corpus.table.values("speaker", self.corpus.people.speaker)

    @cached_property
    def speakers(self) -> list[str]:
        return spread(*self.voices)

    @cached_property
    def trust(self) -> Floats:
        people, unknown = self.corpus.people, self.corpus.settings.decay.unknown_trust
        names, voice = self.voices
        return np.array([people.trust(name, unknown) for name in names])[voice]

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.corpus.columns["created"].copy(), self.corpus.columns["undated"].copy())

    @cached_property
    def checked(self) -> Floats:
        """When each was last verified, or else made."""
        return np.array(self.corpus.columns["checked"])

    @cached_property
    def recalled(self) -> tuple[Ints, Floats]:
        """The row and the time of each recall."""
        own = self.corpus.table.picked(self.corpus.columns["recalled"])
        rows = np.repeat(np.array(list(own), int), [len(memory.recalls) for memory in own.values()])
        return rows, np.array([time for memory in own.values() for time in memory.recalls])

    @cached_property
    def traits(self) -> dict[str, Flags]:
        """What the decay of each depends on, whatever the time."""
        columns, settings = self.corpus.columns, self.corpus.settings.decay
        by_motif = np.append(self.web.significant, False)[self.node] if self.web else False
        return {
            "lasting": columns["core"] | columns["pinned"],
            "self_authored": columns["self_authored"].copy(),
            "significant": columns["significant"] | by_motif,
            "formative": columns["formative"] | (np.abs(columns["valence"]) > settings.formative_valence),
        }

    def with_trust(self, name: str, trust: float) -> "Planting":
        """The columns that trust does not touch are shared, since a person tries value after value."""
        corpus, people = self.corpus, self.corpus.people.with_trust(name, trust)
        known = corpus.people.get(name)
        table = corpus.table if known else corpus.table.spoken_by(people, name)
        tried = Planting(replace(corpus, people=people, table=table), self.web)
        changed = ("corpus", "trust") if known else ("corpus", "trust", "voices", "speakers")
        vars(tried).update({column: value for column, value in vars(self).items() if column not in changed})
        return tried

    def carrying(self, motifs: Collection[str]) -> Flags:
        """Which rows have one of these motifs or tags, which are in lower case."""
        columns, found = self.corpus.columns, np.zeros(len(self.node), bool)
        unknown = columns["tagged"].copy()
        if self.web:
            found = np.append(self.web.motifs.carrying(motifs), False)[self.node]
            # A node knows the tags of the memory that stands for it.
            unknown &= columns["substance"] != np.append(self.web.substance, np.uint64(0))[self.node]
        for row, memory in self.corpus.table.picked(unknown).items():
            found[row] |= any(tag.lower() in motifs for tag in memory.tags)
        return found

    def motifs(self, row: int) -> tuple[str, ...]:
        found = self.web.motifs.of(self.node[row]) if self.web and self.node[row] != NOBODY else ()
        return tuple(dict.fromkeys((*found, *(tag.lower() for tag in self.corpus.memories[row].tags))))


@dataclass(frozen=True, eq=False)
class Standing:
    planting: Planting
    now: float

    @property
    def corpus(self) -> Corpus:
        return self.planting.corpus

    @property
    def web(self) -> Web | None:
        return self.planting.web

    @property
    def speakers(self) -> list[str]:
        return self.planting.speakers

    @cached_property
    def scores(self) -> Scores | None:
        """By node; `by_row` spreads a column over the rows."""
        if self.web is None:
            return None
        rows, times = self._recalls_so_far
        nodes = self.planting.node[rows]
        return score(self.web, self.now, nodes[nodes != NOBODY], times[nodes != NOBODY])

    @property
    def _recalls_so_far(self) -> tuple[Ints, Floats]:
        rows, times = self.planting.recalled
        return rows[times <= self.now], times[times <= self.now]

    @cached_property
    def scored(self) -> Flags:
        return np.asarray(self.planting.node != NOBODY)

    @cached_property
    def born(self) -> Flags:
        return self.planting.timeline.born(self.now)

    @cached_property
    def weight(self) -> Floats:
        return self.by_row(self.scores.weight if self.scores else None, _UNKNOWN_WEIGHT)

    @cached_property
    def resonance(self) -> Floats:
        return self.by_row(self.scores.resonance if self.scores else None)

    @cached_property
    def classes(self) -> Ints:
        return class_of(self.resonance, self.corpus.settings.resonance)

    @cached_property
    def stale(self) -> Flags:
        return self.now - self.planting.checked > self.corpus.settings.decay.stale_days * DAY

    @cached_property
    def decay(self) -> Decay:
        since = self.planting.timeline.created.copy()
        np.maximum.at(since, *self._recalls_so_far)
        return Decay(
            settings=self.corpus.settings.decay,
            now=self.now,
            since=since,
            trust=self.planting.trust,
            weight=self.weight,
            returns=self.by_row(self.scores.returns if self.scores else None),
            **self.planting.traits,
        )

    def by_row(self, column: Floats | None, unknown: float = 0.0) -> Floats:
        if column is None:
            return np.full(len(self.planting.node), unknown)
        return np.append(column, unknown)[self.planting.node]  # NOBODY is -1, which picks what is appended
