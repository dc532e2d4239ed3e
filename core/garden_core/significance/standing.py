"""Every memory's scores at one moment, as columns with one value for each row of the corpus."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from garden_core.arrays import Flags, Floats, Ints
from garden_core.clock import DAY
from garden_core.meaning.neighbours import NOBODY
from garden_core.significance.decay import Decay
from garden_core.significance.resonance import Scores, score
from garden_core.significance.timeline import Timeline
from garden_core.significance.web import Web, likeness, originals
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
        nodes = self.web.nodes if self.web else {}
        return np.array(
            [nodes.get(likeness(m), NOBODY) if nodes else NOBODY for m in self.corpus.memories], int
        )

    @cached_property
    def row_of_node(self) -> Ints:
        """NOBODY where the node's memory has gone since."""
        first = originals(self.corpus.memories)
        return np.array([first.get(key, NOBODY) for key in (self.web.nodes if self.web else ())], int)

    @cached_property
    def speakers(self) -> list[str]:
        return [self.corpus.people.speaker(memory) for memory in self.corpus.memories]

    @cached_property
    def trust(self) -> Floats:
        people, unknown = self.corpus.people, self.corpus.settings.decay.unknown_trust
        trust = {speaker: people.trust(speaker, unknown) for speaker in set(self.speakers)}
        return np.array([trust[speaker] for speaker in self.speakers])

    @cached_property
    def timeline(self) -> Timeline:
        memories = self.corpus.memories
        return Timeline(
            np.array([m.created for m in memories]), np.array([m.dated == "file" for m in memories], bool)
        )

    @cached_property
    def checked(self) -> Floats:
        """When each was last verified, or else made."""
        return np.array([memory.verified or memory.created for memory in self.corpus.memories])

    @cached_property
    def recalled(self) -> list[tuple[int, float]]:
        return [(row, time) for row, memory in enumerate(self.corpus.memories) for time in memory.recalls]

    @cached_property
    def traits(self) -> dict[str, Flags]:
        """What the decay of each depends on, whatever the time."""
        settings, memories = self.corpus.settings.decay, self.corpus.memories
        significant = {motif.lower() for motif in settings.significant_motifs}
        flags = {
            "lasting": [m.core or m.pinned for m in memories],
            "self_authored": [m.self_authored for m in memories],
            "significant": [not significant.isdisjoint(self.motifs(row)) for row in range(len(memories))],
            "formative": [m.formative or abs(m.valence) > settings.formative_valence for m in memories],
        }
        return {name: np.array(values, bool) for name, values in flags.items()}

    def with_trust(self, name: str, trust: float) -> "Planting":
        """The columns that trust does not touch are shared, since a person tries value after value."""
        people = self.corpus.people
        tried = Planting(replace(self.corpus, people=people.with_trust(name, trust)), self.web)
        changed = ("corpus", "trust") if people.get(name) else ("corpus", "trust", "speakers")
        vars(tried).update({column: value for column, value in vars(self).items() if column not in changed})
        return tried

    def motifs(self, row: int) -> tuple[str, ...]:
        found = self.web.motifs.of[self.node[row]] if self.web and self.node[row] != NOBODY else ()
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
        return score(self.web, self.now) if self.web else None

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
        """An index into CLASSES."""
        limits = self.corpus.settings.resonance
        return np.digitize(self.resonance, [limits.humming, limits.resonant, limits.harmonic])

    @cached_property
    def stale(self) -> Flags:
        return self.now - self.planting.checked > self.corpus.settings.decay.stale_days * DAY

    @cached_property
    def decay(self) -> Decay:
        since = self.planting.timeline.created.copy()
        for row, time in self.planting.recalled:
            if since[row] < time <= self.now:
                since[row] = time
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
        # NOBODY is -1, which picks the value that is appended.
        return (
            np.full(len(self.planting.node), unknown)
            if column is None
            else np.append(column, unknown)[self.planting.node]
        )
