"""One search for every interface: keywords and meaning together."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from garden_core.arrays import Flags, Floats, Ints
from garden_core.meaning.keywords import Keywords
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.prose import has_words, is_superseded
from garden_core.snapshot import Snapshot

_LEAST_COSINE = 0.3
"""Below this a passage is about something else."""
_KEYWORD_SHARE = 0.5
_FADED_PENALTY = 0.05
"""Fading lowers a rank a little; it never hides a clear match."""


@dataclass(frozen=True)
class Hit:
    row: int
    score: float


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every current memory that matches, the best first."""

    rows: Ints
    scores: Floats
    """Comparable within one ranking only."""
    relevance: Floats
    """From 0 to 1 whatever the query: from 0.5 a memory bears on it."""

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Hit]:
        return (Hit(int(row), float(score)) for row, score in zip(self.rows, self.scores, strict=True))

    def __getitem__(self, place: int) -> Hit:
        return Hit(int(self.rows[place]), float(self.scores[place]))


class Searcher:
    def __init__(self, root: Path, models: Models) -> None:
        self._keywords, self._models = Keywords(), models

    def search(
        self, snapshot: Snapshot, query: str, *, by_meaning: bool, rerank: bool, among: Flags | None
    ) -> Ranking:
        if not has_words(query):
            return Ranking(np.zeros(0, int), np.zeros(0), np.zeros(0))
        by_words = self._keywords.scores(snapshot.memories, query)
        close = _closeness(snapshot, query, self._models) if by_meaning else np.zeros_like(by_words)
        relevance = _KEYWORD_SHARE * by_words / by_words.max(initial=1e-9) + (1 - _KEYWORD_SHARE) * close
        scores = relevance * (1 - _FADED_PENALTY * (1 - snapshot.decay.salience))
        matches = np.flatnonzero(((by_words > 0) | (close >= _LEAST_COSINE)) & (among is None or among))
        memories, withheld = snapshot.memories, snapshot.corpus.withheld
        ranked = matches[np.argsort(-scores[matches], kind="stable")]
        rows = ranked[[memories[r].id not in withheld and not is_superseded(memories[r]) for r in ranked]]
        return Ranking(rows, scores[rows], relevance[rows])


def _closeness(snapshot: Snapshot, query: str, models: Models) -> Floats:
    """The cosine of each memory's best passage."""
    vectors = snapshot.web and snapshot.web.vectors
    if not vectors or not len(vectors.passages) or (foreign([query])[0] and not vectors.multilingual):
        return snapshot.by_row(None)
    best = np.zeros(len(vectors.whole))
    np.maximum.at(best, vectors.owners, vectors.passages @ models.encode_query(vectors.model, [query])[0])
    return snapshot.by_row(best)
