"""Keyword search on SQLite FTS5, for spaced and unspaced scripts alike."""

import re
import sqlite3
from collections.abc import Sequence
from threading import Lock

import numpy as np

from garden_core.arrays import Floats
from garden_core.meaning.words import chinese_words, stop_words
from garden_core.memory import Memory
from garden_core.prose import HAN, UNSPACED, current, has_words

_UNSPACED = re.compile(f"[{UNSPACED}]")
_HAN_RUN = re.compile(f"[{HAN}]+")


class Keywords:
    """An index that follows the memories it is asked about, at the cost of what changed."""

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE VIRTUAL TABLE words USING fts5(text, around, tokenize = 'porter unicode61')")
        self._lock = Lock()
        self._memories: Sequence[Memory] = ()
        self._entries: dict[tuple[str, str], int] = {}
        self._entry_of_row = np.zeros(0, int)
        self._last_entry = 0

    def scores(self, memories: Sequence[Memory], query: str) -> Floats:
        """BM25 for each memory, times the share of the query's words that it holds."""
        with self._lock:
            self._follow(memories)
            phrases = _phrases(query)
            total, held = np.zeros((2, self._last_entry + 1))
            for phrase in phrases:
                found = self._db.execute(
                    "SELECT rowid, bm25(words, 1, 0.4) FROM words(?)", (phrase,)
                ).fetchall()
                entries, ranks = np.array(found).reshape(-1, 2).T
                total[entries.astype(int)] += 0.01 - ranks
                held[entries.astype(int)] += 1 / len(phrases)
            scores: Floats = (total * np.sqrt(held))[self._entry_of_row]
            return scores

    def _follow(self, memories: Sequence[Memory]) -> None:
        if memories is self._memories:
            return
        documents = [_document(memory) for memory in memories]
        with self._db:
            for gone in self._entries.keys() - set(documents):
                self._db.execute("DELETE FROM words WHERE rowid = ?", (self._entries.pop(gone),))
            for document in documents:
                if document not in self._entries:
                    self._entries[document] = self._last_entry = self._last_entry + 1
                    row = (self._last_entry, *map(_spaced, document))
                    self._db.execute("INSERT INTO words (rowid, text, around) VALUES (?, ?, ?)", row)
        self._memories = memories
        self._entry_of_row = np.array([self._entries[document] for document in documents], int)


def _document(memory: Memory) -> tuple[str, str]:
    around = (*memory.context, *memory.names, *memory.tags, memory.speaker, memory.entity, memory.topic)
    return f"{memory.title}\n{current(memory.text)}", "\n".join(around)


def _spaced(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", text)


def _phrases(query: str) -> list[str]:
    """Each word as a quoted phrase, so that none is query syntax. The last may be half typed."""
    query = "".join(c if c.isprintable() else " " for c in query)
    split = _HAN_RUN.sub(lambda run: f" {' '.join(word for word, _ in chinese_words(run[0]))} ", query)
    words = [word for word in split.split() if has_words(word)]
    telling = [word for word in words if word.lower().strip("?.,!") not in stop_words()]
    chosen = words if len(words) <= 3 else telling or words
    phrases = ['"' + _spaced(word).replace('"', '""') + '"' for word in chosen]
    if chosen and query.endswith(chosen[-1]):
        phrases[-1] += "*"
    return list(dict.fromkeys(phrases))
