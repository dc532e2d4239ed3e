"""A second reading of the best few, by a cross-encoder that sees the question and the memory together."""

import re
from contextlib import suppress

import numpy as np

from garden_core.arrays import Floats, Ints
from garden_core.errors import ModelsUnavailable
from garden_core.meaning.keywords import pieces_of
from garden_core.meaning.models import Models
from garden_core.memory import Memory
from garden_core.prose import encodable, plain
from garden_core.recall.query import Query
from garden_core.recall.threads import Threads
from garden_core.snapshot import Snapshot

_BEST, _FURTHER = 12, 8
_MOST_CHARACTERS = 8_000
"""Of questions and passages together, which bounds the time."""
_QUESTION = r"[^.!?]*\?"


def shortlist(ranked: Ints, threads: Threads) -> Ints:
    """The best rows, then the best of each further sitting, so that one long talk cannot fill the list."""
    near = ranked[:500]
    leaders = np.sort(np.unique(threads.sitting[near], return_index=True)[1])
    return np.append(near[:_BEST], near[leaders[leaders >= _BEST][:_FURTHER]])


def reread(
    snapshot: Snapshot, query: Query, questions: list[str], rows: Ints, threads: Threads, models: Models
) -> Floats:
    """For as many of the first rows as time allows, the log-odds that each answers its question."""
    pairs, characters = [], 0
    for question, row in zip(questions, rows.tolist(), strict=True):
        text = _best_piece(snapshot.memories[row], query)
        if threads.spoken[row] and threads.joined[1][row]:
            asked = "".join(re.findall(_QUESTION, pieces_of(snapshot.memories[row - 1])[-1]))
            text = f"{asked[-200:]} {text}"
        pairs.append((question, encodable(text.strip())))
        characters += len(question) + len(text)
        if characters > _MOST_CHARACTERS:
            break
    with suppress(ModelsUnavailable):
        return models.rerank(pairs)
    return np.zeros(0)


def _best_piece(memory: Memory, query: Query) -> str:
    pieces = pieces_of(memory)
    lowered = [piece.lower() for piece in pieces]
    worth = np.zeros(len(pieces))
    for word, telling in query.terms.items() if len(pieces) > 1 else ():
        stem = word[: max(4, len(word) - 3)]
        held = np.array([stem in piece for piece in lowered])
        worth += held * telling * np.log((len(pieces) + 1) / (held.sum() + 0.5))
    heading = memory.title[:200] or ("" if memory.history else " ".join(memory.context[-1:])[:80])
    return f"{heading}\n{plain(pieces[int(worth.argmax())])}"
