"""What can be computed again, kept by content in the user's cache folder."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from hashlib import blake2b
from typing import TypeVar

from garden_core.errors import unusable_cache
from garden_core.places import cache_dir

T = TypeVar("T")

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB NOT NULL);
"""
_KEYS_PER_QUERY = 500


class Cache:
    """Bytes by text, in one named space: a model's vectors, say. The texts themselves are not kept."""

    def __init__(self, space: str) -> None:
        self._space = blake2b(space.encode(errors="surrogatepass"), digest_size=16).digest()

    def get(self, texts: Iterable[str]) -> dict[str, bytes]:
        wanted = {self._key(text): text for text in texts}
        keys = list(wanted)

        def select(db: sqlite3.Connection) -> dict[str, bytes]:
            found = {}
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                rows = db.execute(f"SELECT * FROM entries WHERE key IN ({','.join('?' * len(some))})", some)
                found.update({wanted[key]: value for key, value in rows})
            return found

        return _run(select) if keys else {}

    def put(self, values: Mapping[str, bytes]) -> None:
        rows = [(self._key(text), value) for text, value in values.items()]
        if rows:
            _run(lambda db: db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows))

    def forget(self, texts: Iterable[str]) -> None:
        def erase(db: sqlite3.Connection) -> None:
            db.execute("PRAGMA secure_delete = ON")
            db.executemany("DELETE FROM entries WHERE key = ?", keys)
            db.commit()
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

        keys = [(self._key(text),) for text in texts]
        _run(erase)

    def _key(self, text: str) -> bytes:
        return blake2b(text.encode(errors="surrogatepass"), digest_size=16, salt=self._space).digest()


def _run(work: Callable[[sqlite3.Connection], T], *, rebuilt: bool = False) -> T:
    try:
        path = cache_dir() / "cache.db"
        with closing(sqlite3.connect(path, timeout=30)) as db, db:
            db.executescript(_SCHEMA)
            return work(db)
    except (OSError, sqlite3.Error) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if rebuilt or code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise unusable_cache(error) from error
    for damaged in path.parent.glob("cache.db*"):
        damaged.unlink(missing_ok=True)
    return _run(work, rebuilt=True)
