"""What the words of a query say about each memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from garden_core.arrays import Flags, Floats, Ints
from garden_core.meaning.keywords import AROUND, BODY, HEAD, SPEAKER, Index
from garden_core.recall.query import EVERYDAY, IDENTIFIER, NAME, Clause, Query, forms_of
from garden_core.recall.threads import Threads

_LENT = {1: 0.6, -1: 0.3, 2: 0.3, -2: 0.1}
"""How much a word counts when a neighbour holds it, by how far above that neighbour is."""
_MARKED = np.array([2, 0.4], np.float32)
"""How much it counts in a title, and in the headings and tags."""
_RARE = 5
_LEAST_SPEECHES, _LEAST_SPEAKER_SHARE = 10, 0.1


@dataclass(frozen=True, eq=False)
class Wording:
    holds: Flags
    """Any word of the query."""
    own: Floats
    """BM25 with the neighbours' words, the best being 1."""
    sitting: Floats
    """The same for all that was written with it."""
    speaks: Flags
    """The query names its speaker or its label."""
    literal: Flags
    """It holds a rare identifier or name from the query, which means little to an encoder."""
    exact: Flags
    """It holds such an identifier, or the query word for word."""
    coverage: list[Floats]
    """For each clause, how much of what it tells is held, from 0 to 1."""
    voices: list[str]
    """Words that name who is talking throughout, and so say nothing of the subject."""


def wording(query: Query, index: Index, threads: Threads) -> Wording:
    traits = index.directory.traits
    size = len(traits)
    counts = {word: found for word in query.terms if (found := index.counts(*forms_of(word))) is not None}
    presence = {word: _presence(found, traits) for word, found in counts.items()}
    weighed = [(found, 0.5 if query.terms[word] == EVERYDAY else 1) for word, found in counts.items()]
    if query.unfinished and (found := index.counts(query.unfinished, prefix=True)) is not None:
        weighed.append((found, 0.5))
    holds, speaks, literal = np.zeros((3, size), bool)
    for found, _ in weighed:
        holds |= found.any(axis=0)
        speaks |= found[SPEAKER] > 0
    for word, (rows, _) in presence.items():
        is_identifier, alone = query.terms[word] == IDENTIFIER, len(query.terms) == 1
        if (is_identifier and len(rows) <= _RARE) or (alone and (is_identifier or word.isdigit())):
            literal[rows] = True
    exact = literal.copy()
    for word, (rows, _) in presence.items():
        literal[rows] |= query.terms[word] == NAME and len(rows) <= _RARE
    for phrase in query.phrases:
        if (found := index.counts(phrase)) is not None:
            exact |= found[HEAD] + found[BODY] > 0
    speeches = max(_LEAST_SPEECHES, _LEAST_SPEAKER_SHARE * size)
    own, sitting = _bm25(weighed, traits["words"].astype(np.float32), threads)
    return Wording(
        holds=holds | exact,
        own=own,
        sitting=sitting,
        speaks=speaks,
        literal=literal,
        exact=exact,
        coverage=[_coverage(clause, presence, size) for clause in query.clauses],
        voices=[word for word, found in counts.items() if np.count_nonzero(found[SPEAKER]) >= speeches],
    )


def _bm25(weighed: list[tuple[Ints, float]], words: Floats, threads: Threads) -> tuple[Floats, Floats]:
    own, together = np.zeros(len(words), np.float32), np.zeros(len(threads.starts), np.float32)
    length, sitting_length = _relative(words, 0.5), _relative(np.add.reduceat(words, threads.starts), 0.75)
    for found, weight in weighed:
        body = found[BODY].astype(np.float32)
        marked = _MARKED @ found[HEAD:BODY].astype(np.float32)
        often = body / length + marked
        own += weight * _rarity(often > 0) * _saturated(often + threads.around(often, _LENT))
        in_sitting = np.add.reduceat(body + marked, threads.starts)
        together += weight * _rarity(in_sitting > 0) * _saturated(in_sitting / sitting_length)
    own /= own.max() or 1
    return own, threads.towards(own, together / (together.max() or 1))


def _relative(lengths: Floats, share: float) -> Floats:
    return 1 - share + share * lengths / (float(lengths.mean()) or 1)


def _rarity(held: Flags) -> float:
    return float(np.log((len(held) + 1) / (np.count_nonzero(held) + 0.5)))


def _saturated(often: Floats) -> Floats:
    return often / (often + 1)


def _presence(counts: Ints, traits: NDArray[Any]) -> tuple[Ints, Floats]:
    """The rows that hold a word, and how far each is about it. One mention in a long note is little."""
    rows = np.flatnonzero(counts.any(axis=0))
    found = counts[:, rows]
    in_body = found[BODY] / np.sqrt(traits["passages"][rows])
    return rows, np.minimum(1, in_body + found[HEAD] + found[AROUND] / 2)


def _coverage(clause: Clause, presence: dict[str, tuple[Ints, Floats]], size: int) -> Floats:
    held, total = np.zeros(size, np.float32), 0.0
    for word, telling in clause.terms.items():
        if word in presence:
            rows, present = presence[word]
            telling *= telling_left(len(rows), size)
            held[rows] += telling * present
        total += telling
    return coverage_of(held, total)


def telling_left(holders: int, size: int) -> float:
    """The share of what a word tells that is left when so many of a garden's memories hold it."""
    return float(min(1, 0.3 + 0.25 * np.log((size + 20) / holders)))


def coverage_of(held: Floats, total: float) -> Floats:
    """Two telling words of five are as good as one of one, since they seldom meet by chance."""
    return held**2 / (held**2 + (total - held) + 0.5)
