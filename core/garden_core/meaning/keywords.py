"""Which memories hold a word: an SQLite FTS5 index in the garden's cache, for spaced and unspaced scripts.

The index keeps no text. It knows a memory by the hash of what it says, and only grows, so processes and
snapshots of any age can share it. Once most of it is stale it starts again, as a new edition.
"""

import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from garden_core.arrays import NOBODY, Ints, places
from garden_core.errors import unusable_cache
from garden_core.memory import Memory
from garden_core.places import garden_cache
from garden_core.prose import UNSPACED, current, encodable, undated
from garden_core.store.corpus import Corpus

T = TypeVar("T")

FILE = "keywords-2.db"
"""The number changes with what is indexed."""
SPEAKER, HEAD, AROUND, BODY = range(4)
"""Where in a memory a word stands. A long body takes one more slot for each piece."""
TRAITS = np.dtype(
    [
        ("key", "u8"),
        ("words", "u4"),
        ("passages", "u4"),
        ("label", "u4"),  # a hash of the "Ines:" that opens it, or 0
        ("asks", "?"),
        ("ends_asking", "?"),
        ("tells_time", "?"),
    ]
)
_SLOT_BITS = 20
_STALE_ALLOWANCE = 1_000
_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5(text, content = '', columnsize = 0, tokenize = 'porter unicode61');
CREATE TABLE IF NOT EXISTS batches (first INTEGER PRIMARY KEY, stamp BLOB NOT NULL, traits BLOB NOT NULL);
PRAGMA user_version = 1;
COMMIT;
"""
_OVERSTEMMED = re.compile(r"\b(and?|at|in|o[nr]|us|out|even)(?:e[ds]?|ings?)\b", re.I)
# Left as text: only indexing needs them, and compiling would slow every process's first search.
_PIECE = r"(?s).{1,500}\Z|.{100,500}(?:[.!?]\s|[。！？\n])|.{100,500}\s|.{500}"
_LABEL = r"[*_\[]{0,2}([^\W\d_][\w.'’-]{0,20}(?: [\w.'’-]{1,20})?)[*_\]]{0,2}(?::[*_]{0,2}\s|：)"
_TIME = (
    r"\b(?:yesterday|today|tomorrow|tonight|ago|last|next|recently|(?:week|weekend|month|year)s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d)\b"
)


@dataclass(frozen=True, eq=False)
class Directory:
    """Where the memories of one corpus are in the index."""

    traits: NDArray[Any]
    """A TRAITS record for each row."""
    entries: Ints
    """For each row. Copies share an entry."""
    size: int
    """How many entries the index had."""


@dataclass(frozen=True, eq=False)
class Index:
    """The index as it stands during one search."""

    directory: Directory
    _db: sqlite3.Connection

    def counts(self, *phrases: str, prefix: bool = False) -> Ints | None:
        """For SPEAKER, HEAD, AROUND and BODY, how often each row holds any phrase. None if none does."""
        query = " OR ".join(_quoted(phrase) + "*" * prefix for phrase in phrases)
        (listed,) = self._db.execute("SELECT group_concat(rowid) FROM words(?)", (query,)).fetchone()
        if not listed:
            return None
        found, size = np.fromstring(listed, np.int64, sep=","), self.directory.size
        found = found[found >> _SLOT_BITS < size]
        slots = np.minimum(found & (1 << _SLOT_BITS) - 1, BODY)
        counts = np.zeros((BODY + 1, len(self.directory.entries)), np.int32)
        for slot in np.flatnonzero(np.bincount(slots)):
            by_entry = np.bincount(found[slots == slot] >> _SLOT_BITS, minlength=size)
            counts[slot] = by_entry[self.directory.entries]
        return counts if counts.any() else None

    def holds(self, phrase: str) -> bool:
        """A quick guess, which stale entries can make too hopeful."""
        return self._db.execute("SELECT 1 FROM words(?) LIMIT 1", (_quoted(phrase),)).fetchone() is not None


class Keywords:
    """Follows the corpora that it is asked about, at the cost of what changed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._latest: tuple[object, tuple[int, bytes], Directory] | None = None

    def consult(self, corpus: Corpus, ask: Callable[[Index], T], *, retries: int = 3) -> T:
        """Each call opens the file anew, since a purge may have deleted it. A damaged one is made again."""
        try:
            path = garden_cache(self._root) / FILE
            with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
                db.execute("PRAGMA synchronous = NORMAL")
                if not db.execute("PRAGMA user_version").fetchone()[0]:
                    db.executescript(_SCHEMA)
                return ask(Index(self._directory(db, corpus), db))
        except (OSError, ValueError, sqlite3.Error) as error:
            if not retries:
                raise unusable_cache(error) from error
            if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                time.sleep(0.05)  # SQLite does not wait when two processes create a file at once
            else:
                with suppress(OSError):
                    for damaged in garden_cache(self._root).glob(f"{FILE}*"):
                        damaged.unlink(missing_ok=True)
        return self.consult(corpus, ask, retries=retries - 1)

    def _directory(self, db: sqlite3.Connection, corpus: Corpus) -> Directory:
        """Leaves a transaction open, in which the directory holds whatever others write."""
        db.execute("BEGIN")
        if (latest := self._latest) and latest[0] is corpus.columns:
            _, batch, directory = latest
            if db.execute("SELECT 1 FROM batches WHERE first = ? AND stamp = ?", batch).fetchone():
                return directory
        keys = corpus.columns["key"]
        while True:
            known = _known(db)
            entries = _entries(known["key"], keys)
            if NOBODY not in entries:
                break
            db.commit()
            db.execute("BEGIN IMMEDIATE")
            _add(db, corpus)
            db.commit()
            db.execute("BEGIN")
        directory = Directory(known[entries], entries, len(known))
        batch = db.execute("SELECT first, stamp FROM batches ORDER BY first DESC LIMIT 1").fetchone()
        self._latest = (corpus.columns, batch, directory) if batch else None
        return directory


def pieces_of(memory: Memory) -> list[str]:
    """Its current text as it is indexed, a few sentences to a slot.

    Unlike the encoder's passages they keep the Markdown, since a link or a fence may hold the word sought.
    """
    text = current(memory.text)
    return re.findall(_PIECE, text) if len(text) > 500 else [text]


def _known(db: sqlite3.Connection) -> NDArray[Any]:
    """The traits of every entry."""
    data = b"".join(traits for (traits,) in db.execute("SELECT traits FROM batches ORDER BY first"))
    return np.frombuffer(data, TRAITS)


def _entries(known: Ints, keys: Ints) -> Ints:
    """Where each key is among those known, or NOBODY."""
    order = known.argsort()
    return np.append(order, NOBODY)[places(keys, known[order])]


def _add(db: sqlite3.Connection, corpus: Corpus) -> None:
    keys, known = corpus.columns["key"], _known(db)["key"]
    if len(known) > 2 * len(keys) + _STALE_ALLOWANCE:
        db.execute("INSERT INTO words (words) VALUES ('delete-all')")
        db.execute("DELETE FROM batches")
        known = known[:0]
    missing = np.flatnonzero(_entries(known, keys) == NOBODY)
    rows = np.sort(missing[np.unique(keys[missing], return_index=True)[1]])
    traits = np.zeros(len(rows), TRAITS)

    def slots() -> Iterator[tuple[int, str]]:
        for new, row in enumerate(rows.tolist()):
            texts, found = _read(corpus.memories[row])
            traits[new] = (keys[row], *found)
            first = len(known) + new << _SLOT_BITS
            yield from ((first + slot, text) for slot, text in enumerate(texts) if text.strip())

    if len(rows):
        db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", slots())
        db.execute("INSERT INTO batches VALUES (?, ?, ?)", (len(known), os.urandom(8), traits.tobytes()))


def _read(memory: Memory) -> tuple[list[str], tuple[int, ...]]:
    """The text of each slot, and the traits after the key."""
    body = pieces_of(memory)
    opening = undated(body[0])
    label = found[1] if (found := re.match(_LABEL, opening)) else ""
    texts = [
        _for_tokenizer(text)
        for text in (
            f"{label}\n{memory.speaker}\n{memory.entity}",
            "\n".join((memory.title, *memory.names)),
            "\n".join((*memory.context, *memory.tags, memory.speaker, memory.entity, memory.topic)),
            *body,
        )
    ]
    return texts, (
        sum(len(text.split()) for text in texts[BODY:]),
        len(body),
        crc32(label.encode()),
        "?" in body[-1] or "？" in body[-1],
        body[-1].rstrip().endswith(("?", "？")),
        bool(re.search(_TIME, opening.lower())),
    )


def _quoted(phrase: str) -> str:
    """So that nothing in it is query syntax."""
    return '"' + _for_tokenizer(phrase).replace('"', '""') + '"'


def _for_tokenizer(text: str) -> str:
    """Unspaced scripts are spaced, and words that would be stemmed to grammar (Ines, ate) are marked."""
    text = _OVERSTEMMED.sub(r"\g<1>0", text)
    if text.isascii():
        return text
    return re.sub(f"[{UNSPACED}]", r" \g<0> ", encodable(text))
