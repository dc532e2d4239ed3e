"""The person's work: the journal of changes and the marks that they made, in `.garden/ledger.db`."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from garden_core.errors import GardenError
from garden_core.places import STATE
from garden_core.plan import Mark, MarkKind
from garden_core.store.folder import locate
from garden_core.store.patch import Patch

FILE = f"{STATE}/ledger.db"
# "open" means that files are being changed, one way or the other. Recovery takes such an entry back.
State = Literal["open", "done", "undone"]

# Script N takes a ledger from version N to N + 1. Released scripts never change.
MIGRATIONS = (
    """
    CREATE TABLE entries (id INTEGER PRIMARY KEY, at REAL NOT NULL, summary TEXT NOT NULL, state TEXT NOT NULL);
    CREATE TABLE patches (
        entry INTEGER NOT NULL REFERENCES entries, file TEXT NOT NULL, before BLOB, after BLOB,
        mode INTEGER, new_folders INTEGER NOT NULL, handed_over INTEGER NOT NULL
    );
    CREATE TABLE marks (
        entry INTEGER REFERENCES entries, at REAL NOT NULL, kind TEXT NOT NULL,
        memory TEXT NOT NULL, file TEXT NOT NULL, text TEXT NOT NULL, value TEXT NOT NULL
    );
    CREATE INDEX patches_by_entry ON patches (entry);
    """,
)


@dataclass(frozen=True)
class Entry:
    id: int
    at: float
    summary: str
    state: State


@dataclass(frozen=True)
class StoredMark:
    """A mark, with enough of its memory to find it again after a rename or an edit."""

    entry: int | None
    at: float
    kind: MarkKind
    memory: str
    file: str
    text: str
    value: str


class Ledger:
    """Reading a folder that has no ledger gives nothing and makes none."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def entries(self) -> list[Entry]:
        """Newest first."""
        with self._open() as db:
            return [Entry(*row) for row in db.execute("SELECT * FROM entries ORDER BY id DESC")]

    def marks(self) -> list[StoredMark]:
        """Those in force, oldest first."""
        query = (
            "SELECT marks.* FROM marks LEFT JOIN entries ON entries.id = entry"
            " WHERE entry IS NULL OR state = 'done' ORDER BY marks.rowid"
        )
        with self._open() as db:
            return [StoredMark(*row) for row in db.execute(query)]

    def patches(self, entry: int) -> list[Patch]:
        return [patch for _, patch in self._patches("entry = ?", entry)]

    def handed_over(self) -> list[tuple[int, Patch]]:
        """The edits that were left to the agent, each with its entry."""
        return self._patches("handed_over AND state = ?", "done")

    def begin(self, at: float, summary: str, patches: Sequence[Patch], marks: Sequence[Mark]) -> int:
        """Record a change durably, before any file is touched."""
        with self._open(create=True) as db:
            entry = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, 'open')", (at, summary)).lastrowid
            assert entry is not None
            db.executemany(
                "INSERT INTO patches VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (entry, p.file, _pack(p.before), _pack(p.after), p.mode, p.new_folders, p.handed_over)
                    for p in patches
                ],
            )
            for mark in marks:
                about = (mark.memory.id, mark.memory.file, mark.memory.text) if mark.memory else ("", "", "")
                db.execute(
                    "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (entry, at, mark.kind, *about, mark.value),
                )
            return entry

    def set_state(self, entry: int, state: State) -> None:
        with self._open(create=True) as db:
            db.execute("UPDATE entries SET state = ? WHERE id = ?", (state, entry))

    def _patches(self, condition: str, value: object) -> list[tuple[int, Patch]]:
        query = f"SELECT patches.* FROM patches JOIN entries ON id = entry WHERE {condition} ORDER BY patches.rowid"
        with self._open() as db:
            return [
                (entry, Patch(file, _unpack(before), _unpack(after), mode, folders, bool(handed)))
                for entry, file, before, after, mode, folders, handed in db.execute(query, (value,))
            ]

    @contextmanager
    def _open(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        path = locate(self.root, FILE)
        try:
            stored = create or (path.exists() and path.stat().st_size > 0)
            with closing(sqlite3.connect(path if stored else ":memory:", timeout=30)) as db, db:
                _migrate(db)
                yield db
        except (OSError, sqlite3.OperationalError) as error:
            raise GardenError(
                f"{FILE} cannot be used: {error}. Check its permissions and the disk."
            ) from error
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise GardenError(
                f"{FILE} is damaged ({error}). Restore it from a backup, or move it aside."
            ) from error


def _migrate(db: sqlite3.Connection) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise GardenError(f"{FILE} was written by a newer Memory Garden. Upgrade to use it.")
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")


def _pack(data: bytes | None) -> bytes | None:
    return None if data is None else zlib.compress(data, 1)


def _unpack(data: bytes | None) -> bytes | None:
    return None if data is None else zlib.decompress(data)
