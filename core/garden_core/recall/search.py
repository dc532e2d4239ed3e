"""One search for every interface: keywords and meaning together."""

from dataclasses import dataclass

import numpy as np

from garden_core.arrays import Floats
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


def search(snapshot: Snapshot, query: str, keywords: Keywords, models: Models | None) -> list[Hit]:
    """Every current memory that matches, the best first. Without models, by keywords alone."""
    if not has_words(query):
        return []
    by_words = keywords.scores(snapshot.memories, query)
    by_meaning = _closeness(snapshot, query, models) if models else np.zeros_like(by_words)
    relevance = _KEYWORD_SHARE * by_words / by_words.max(initial=1e-9) + (1 - _KEYWORD_SHARE) * by_meaning
    scores = relevance * (1 - _FADED_PENALTY * (1 - snapshot.decay.salience))
    matches = np.flatnonzero((by_words > 0) | (by_meaning >= _LEAST_COSINE))
    memories, withheld = snapshot.memories, snapshot.corpus.withheld
    return [
        Hit(row, float(scores[row]))
        for row in matches[np.argsort(-scores[matches], kind="stable")].tolist()
        if memories[row].id not in withheld and not is_superseded(memories[row])
    ]


def _closeness(snapshot: Snapshot, query: str, models: Models) -> Floats:
    """The cosine of each memory's best passage."""
    vectors = snapshot.web and snapshot.web.vectors
    if not vectors or not len(vectors.passages) or (foreign([query])[0] and not vectors.multilingual):
        return snapshot.by_row(None)
    best = np.zeros(len(vectors.whole))
    np.maximum.at(best, vectors.owners, vectors.passages @ models.encode(vectors.model, [query])[0])
    return snapshot.by_row(best)
