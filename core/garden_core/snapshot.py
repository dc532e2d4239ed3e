"""A garden at one moment. It never changes, so any thread may read it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from garden_core.arrays import Ints
from garden_core.clock import DAY, ZONE_LEAD
from garden_core.errors import GardenError
from garden_core.memory import Memory
from garden_core.review.findings import Finding
from garden_core.review.queue import Item, build_queue
from garden_core.significance.patterns import Health, Patterns, health
from garden_core.significance.standing import Planting, Standing
from garden_core.significance.web import Web
from garden_core.store.corpus import Corpus

LAYERS = ("working", "episodic", "core")


@dataclass(frozen=True, eq=False)
class Snapshot(Standing):
    patterns: Patterns
    findings: tuple[Finding, ...] = ()
    searched: str = ""
    """The edition of the corpus for which the findings are complete."""

    @classmethod
    def of(cls, corpus: Corpus, now: float) -> "Snapshot":
        planting = Planting(corpus, None)
        return cls(planting, now, Patterns(planting))

    @property
    def memories(self) -> tuple[Memory, ...]:
        return self.corpus.memories

    @cached_property
    def settled(self) -> bool:
        """Whether the scores are those of exactly these memories."""
        return self.web is not None and self.web.edition == self.corpus.edition

    @cached_property
    def reviewed(self) -> bool:
        return self.settled and self.searched == self.corpus.edition

    @cached_property
    def queue(self) -> list[Item]:
        return build_queue(self, self.findings)

    @cached_property
    def health(self) -> Health:
        return health(self)

    @cached_property
    def layers(self) -> Ints:
        """An index into LAYERS."""
        columns = self.corpus.columns
        age = self.now - columns["created"]
        working = columns["stated"] & (age >= -ZONE_LEAD) & (age < DAY)
        return np.where(columns["core"], LAYERS.index("core"), ~working)

    def layer(self, row: int) -> str:
        return LAYERS[self.layers[row]]

    def row(self, id: str) -> int:
        """A near miss is never acted on."""
        if id not in self.corpus.rows:
            alike = [known for known in self.corpus.rows if id and id in known][:3]
            hint = f"Did you mean {' or '.join(alike)}?" if alike else "`garden list` gives the ids."
            raise GardenError(f"No memory has the id {id}. {hint}")
        return self.corpus.rows[id]

    def at(self, now: float) -> "Snapshot":
        """The same files, at another time."""
        return replace(self, now=now)

    def with_trust(self, name: str, trust: float) -> "Snapshot":
        """What it would be if this person were trusted so."""
        tried = replace(self, planting=self.planting.with_trust(name, trust))
        vars(tried).update(
            {kept: getattr(self, kept) for kept in ("scores", "weight", "resonance", "classes")}
        )
        return tried

    def over(self, corpus: Corpus, web: Web | None) -> "Snapshot":
        planting = Planting(corpus, web)
        return replace(self, planting=planting, patterns=Patterns(planting))
