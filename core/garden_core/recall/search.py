"""One search for every interface: keywords and meaning together. `docs/search.md` has the method."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from garden_core.arrays import Flags, Floats, Ints
from garden_core.meaning.keywords import Directory, Index, Keywords
from garden_core.meaning.models import Models
from garden_core.prose import has_words
from garden_core.recall.periods import nearness, periods_in
from garden_core.recall.query import PLAIN, Query, read_query
from garden_core.recall.reranking import reread, shortlist
from garden_core.recall.threads import Threads
from garden_core.recall.wording import Wording, wording
from garden_core.snapshot import Snapshot

LEAST_COSINE = 0.3
"""Below this a passage is about something else."""
MULTILINGUAL_EXCESS = 0.06
"""The multilingual encoder gives unrelated texts higher cosines."""
_FADED_PENALTY = 0.25
"""Fading lowers a rank a little; it never hides a clear match."""
_EXACT = 50
"""More than all other evidence can add up to."""
_REREAD_SHARE, _LEAST_ODDS = 0.5, -12
_WHEN = r"\s*(?:when|how long|(?:what|which) (?:year|month|day|date))\b"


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
        self._keywords, self._models = Keywords(root), models
        self._latest: tuple[Directory, Threads] | None = None

    def prepare(self, snapshot: Snapshot) -> None:
        """Index what is new, so that no search in any process has to."""
        if len(snapshot.corpus.columns):
            self._keywords.consult(snapshot.corpus, lambda index: self._threads(snapshot, index))

    def search(
        self, snapshot: Snapshot, query: str, *, by_meaning: bool, rerank: bool, among: Flags | None
    ) -> Ranking:
        """Only `by_meaning` uses a model, and it waits for none while `Models.warm` holds."""
        if not has_words(query) or not len(snapshot.corpus.columns):
            return Ranking(np.zeros(0, int), np.zeros(0), np.zeros(0))

        def look_up(index: Index) -> tuple[Query, NDArray[Any], Threads, Wording]:
            asked, threads = read_query(query, index.holds), self._threads(snapshot, index)
            return asked, index.directory.traits, threads, wording(asked, index, threads)

        asked, traits, threads, words = self._keywords.consult(snapshot.corpus, look_up)
        vectors = snapshot.web.vectors if by_meaning and snapshot.web else None
        cosines = _cosines(snapshot, asked, words.voices, self._models) if vectors else {}
        close = np.max([np.zeros_like(words.own), *cosines.values()], axis=0)
        bearing = np.zeros((len(asked.clauses), len(close)), np.float32)
        for number, (clause, held) in enumerate(zip(asked.clauses, words.coverage, strict=True)):
            bearing[number] = bearing_of(held, cosines.get(number), words.literal) * clause.most_relevance
        timely, recalled = _timeliness(snapshot, asked)
        relevance = np.maximum(bearing.max(axis=0, initial=0), 0.5 * recalled)
        replies = threads.spoken * threads.above(traits["asks"] * close)

        scores = 4 * words.own + 1.5 * words.sitting + words.speaks + 4 * timely + _EXACT * words.exact
        scores += _by_meaning(close, traits, threads) + _by_manner(asked, traits, threads)
        scores += 4 * relevance * (len(asked.clauses) > 1) - _FADED_PENALTY * (1 - snapshot.decay.salience)
        matches = words.holds | recalled | (np.maximum(close, replies) >= LEAST_COSINE)
        rows = np.flatnonzero(matches & _current(snapshot) & (among is None or among))
        rows = rows[np.argsort(-scores[rows], kind="stable")]

        if rerank and cosines and vectors and not vectors.multilingual and len(rows) > 1:
            best = shortlist(rows, threads)
            questions = [asked.clauses[n].text for n in bearing[:, best].argmax(axis=0)]
            odds = reread(snapshot, asked, questions, best, threads, self._models)
            scores[best[: len(odds)]] += _REREAD_SHARE * (odds - _LEAST_ODDS).clip(0)
            rows = rows[np.argsort(-scores[rows], kind="stable")]
        return Ranking(rows, scores[rows], relevance[rows])

    def _threads(self, snapshot: Snapshot, index: Index) -> Threads:
        latest, directory = self._latest, index.directory
        if not latest or latest[0] is not directory:
            self._latest = latest = directory, Threads.of(snapshot.corpus.columns, directory.traits["label"])
        return latest[1]


def _current(snapshot: Snapshot) -> Flags:
    """What a person may find. `Servable` decides what of it an agent may be told."""
    corpus = snapshot.corpus
    current: Flags = ~corpus.columns["superseded"]
    current[[corpus.rows[id] for id in corpus.withheld]] = False
    return current


def _cosines(snapshot: Snapshot, query: Query, voices: list[str], models: Models) -> dict[int, Floats]:
    """For each clause that the encoder can read, the cosine of each memory's best passage: 0 if unread."""
    vectors = snapshot.web and snapshot.web.vectors
    if not vectors or not len(vectors.passages):
        return {}
    texts = {
        number: _without(voices, clause.text)
        for number, clause in enumerate(query.clauses)
        if vectors.multilingual or is_latin(clause.text)
    }
    if not texts:
        return {}
    by_passage = vectors.passages @ models.encode_query(vectors.model, list(texts.values())).T
    best = np.zeros((len(texts), len(vectors.whole)), np.float32)
    for own, cosines in zip(best, by_passage.T, strict=True):
        np.maximum.at(own, vectors.owners, (cosines - MULTILINGUAL_EXCESS * vectors.multilingual).clip(1e-3))
    return {number: snapshot.by_row(own).astype(np.float32) for number, own in zip(texts, best, strict=True)}


def is_latin(text: str) -> bool:
    return text.isascii() or 2 * sum(c.isalpha() and c > "\u024f" for c in text) < sum(map(str.isalpha, text))


def _without(voices: list[str], text: str) -> str:
    names = "|".join(map(re.escape, voices))
    bare = re.sub(rf"(?i)\b(?:{names})(?:['’]s)?\b", "", text) if voices else text
    return bare if has_words(bare) else text


def bearing_of(coverage: Floats, cosine: Floats | None, literal: Flags) -> Floats:
    """How far each memory bears on one clause. Words in common count for less if the meanings are apart."""
    if cosine is None:
        return coverage
    both = 1 / (1 + np.exp(-(10 * cosine + 4 * coverage - 5.5)))
    return np.asarray(np.where((cosine == 0) | literal, np.maximum(both, coverage), both))


def _timeliness(snapshot: Snapshot, query: Query) -> tuple[Floats, Flags]:
    """How near each lies to the days named, and whether those days are all that the query asks about."""
    columns = snapshot.corpus.columns
    text = "\n".join(clause.text for clause in query.clauses)
    periods, rest = periods_in(text, snapshot.now, columns["created"].max())
    if not periods:
        return np.zeros(len(columns), np.float32), np.zeros(len(columns), bool)
    near = nearness(periods, columns["created"]) * np.where(columns["undated"], 0.5, 1)
    left = read_query(rest, lambda _: True)
    bare = all(telling < PLAIN for telling in left.terms.values())
    return near, (near == 1) & bare & bool(not has_words(rest) or re.search(r"^\s*what\b|什么", rest))


def _by_meaning(close: Floats, traits: NDArray[Any], threads: Threads) -> Floats:
    """A memory's own cosine, its sitting's best, and its neighbours'. A reply takes on its question's."""
    unusual = close - close.mean()
    lent = threads.around(unusual, {2: 1, -1: 1}) + 3 * threads.around(unusual * traits["asks"], {1: 1})
    return 5 * close + 5 * threads.towards(close, np.maximum.reduceat(close, threads.starts)) + lent


def _by_manner(query: Query, traits: NDArray[Any], threads: Threads) -> Floats:
    """In a conversation, short turns and questions seldom hold an answer. "When" wants words of time."""
    slight = 0.7 * np.log(traits["words"].clip(1, 40).astype(np.float32) / 40) - traits["ends_asking"]
    when = re.match(_WHEN, query.text[:100].lower())
    return np.asarray(threads.spoken * slight + traits["tells_time"] * threads.bond * (2 if when else 0))
