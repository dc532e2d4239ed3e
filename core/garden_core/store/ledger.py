"""The person's work: the journal of changes and the marks that they made, in `.garden/ledger.db`."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from garden_core.clock import DAY, iso, parse_time
from garden_core.errors import GardenError
from garden_core.memory import Memory, Problem
from garden_core.places import STATE, locate
from garden_core.plan import Mark, MarkKind
from garden_core.store.disk import read_bytes
from garden_core.store.patch import Patch

FILE = f"{STATE}/ledger.db"
# "open" means that files are being changed, one way or the other. Recovery takes such an entry back.
State = Literal["open", "done", "undone"]

# Script N takes a ledger from version N to N + 1. Released scripts never change.
MIGRATIONS = (
    """
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, summary TEXT NOT NULL, state TEXT NOT NULL
    );
    CREATE TABLE patches (
        entry INTEGER NOT NULL REFERENCES entries, file TEXT NOT NULL, before BLOB, after BLOB,
        mode INTEGER, new_folders INTEGER NOT NULL, handed_over INTEGER NOT NULL,
        asked TEXT -- of the agent: to 'make' the edit or, once its entry is undone, to 'reverse' it
    );
    CREATE TABLE marks (
        entry INTEGER REFERENCES entries, at REAL NOT NULL, kind TEXT NOT NULL,
        memory TEXT NOT NULL, file TEXT NOT NULL, text TEXT NOT NULL, value TEXT NOT NULL
    );
    CREATE INDEX patches_by_entry ON patches (entry);
    CREATE INDEX patches_asked ON patches (asked) WHERE asked IS NOT NULL;
    """,
)
_PATCH = "file, before, after, mode, new_folders, handed_over"


@dataclass(frozen=True)
class Entry:
    id: int
    at: float
    summary: str
    state: State


class StoredMark(Struct, frozen=True, gc=False):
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

    def exists(self) -> bool:
        return os.path.lexists(self.root / FILE)

    def entries(self, state: State | None = None) -> list[Entry]:
        """Newest first."""
        query = "SELECT * FROM entries WHERE state = coalesce(?, state) ORDER BY id DESC"
        with self._open() as db:
            return [Entry(*row) for row in db.execute(query, (state,))]

    def marks(self, *, in_force: bool = True) -> list[StoredMark]:
        """All but the refusals, oldest first. `deeds` and `recalls` say the same in far less time."""
        query = (
            "SELECT marks.* FROM marks LEFT JOIN entries ON entries.id = entry"
            " WHERE kind != 'declined' AND (entry IS NULL OR state = 'done' OR NOT ?) ORDER BY marks.rowid"
        )
        marks = []
        recalled: dict[str, str] = {}
        with self._open() as db:
            for entry, at, kind, memory, file, text, value in db.execute(query, (in_force,)):
                if entry is None and kind == "recall":
                    text = recalled[memory] = text or recalled.get(memory, "")
                marks.append(StoredMark(entry, at, kind, memory, file, text, value))
        return marks

    def deeds(self) -> list[StoredMark]:
        """The marks in force but for recalls and refusals, oldest first."""
        query = (
            "SELECT marks.* FROM marks JOIN entries ON entries.id = entry"
            " WHERE state = 'done' AND kind != 'recall' ORDER BY marks.rowid"
        )
        with self._open() as db:
            return [StoredMark(*row) for row in db.execute(query)]

    def recalls(self) -> dict[StoredMark, list[float]]:
        """The times of the recalls in force. All that `note_recalls` kept of a memory are under one mark."""
        # Beside max(), SQLite takes the other columns from the same row: the first, which alone has the text.
        noted = (
            "SELECT NULL, at, kind, memory, file, max(text), value, group_concat(CAST(at AS INTEGER))"
            " FROM marks WHERE entry IS NULL AND kind = 'recall' GROUP BY memory"
        )
        journalled = (
            "SELECT marks.* FROM marks JOIN entries ON entries.id = entry"
            " WHERE state = 'done' AND kind = 'recall' ORDER BY marks.rowid"
        )
        with self._open() as db:
            found = {StoredMark(*row): [*map(float, times.split(","))] for *row, times in db.execute(noted)}
            for mark in starmap(StoredMark, db.execute(journalled)):
                found[mark] = [parse_time(mark.value) or mark.at]
        return found

    def refusals(self, most: int = -1) -> list[StoredMark]:
        """The fragments that were declined, newest first."""
        query = "SELECT * FROM marks WHERE kind = 'declined' ORDER BY rowid DESC LIMIT ?"
        with self._open() as db:
            return [StoredMark(*row) for row in db.execute(query, (most,))]

    def note_refusal(self, at: float, about: str, text: str, value: str) -> None:
        """Outside the journal. `about` is the id of the memory that says it already, if one does."""
        with self._open(create=True, patience=2) as db:
            db.execute(
                "INSERT INTO marks VALUES (NULL, ?, 'declined', ?, '', ?, ?)", (at, about, text, value)
            )

    def note_recalls(self, at: float, memories: Sequence[Memory]) -> None:
        """Outside the journal, once a memory a day. Raises at once if the ledger is busy.

        Only a memory's first recall keeps its text, by which all of them follow it through an edit.
        """
        query = (
            "SELECT memory, at FROM marks WHERE entry IS NULL AND kind = 'recall'"
            f" AND memory IN ({','.join('?' * len(memories))})"
        )
        with self._open(create=True, patience=0) as db:
            db.execute("BEGIN IMMEDIATE")
            earlier = db.execute(query, [memory.id for memory in memories]).fetchall()
            known, today = {id for id, _ in earlier}, {id for id, time in earlier if time // DAY == at // DAY}
            db.executemany(
                "INSERT INTO marks VALUES (NULL, ?, 'recall', ?, ?, ?, ?)",
                [
                    (at, m.id, m.file, "" if m.id in known else m.text, iso(at))
                    for m in memories
                    if m.id not in today
                ],
            )

    def patches(self, entry: int) -> list[Patch]:
        with self._open() as db:
            rows = db.execute(f"SELECT {_PATCH} FROM patches WHERE entry = ? ORDER BY rowid", (entry,))
            return [_patch(*row) for row in rows]

    def pending(self) -> list[tuple[int, Patch]]:
        """The edits that the agent has yet to make, each with its entry."""
        return [(entry, patch) for entry, patch, carried_out in self._asked() if not carried_out]

    def settle_handovers(self) -> None:
        """Stop asking for what the agent has done, so that its later edits cannot reopen the request."""
        if settled := [(entry, patch.file) for entry, patch, carried_out in self._asked() if carried_out]:
            with self._open(create=True) as db:
                db.executemany("UPDATE patches SET asked = NULL WHERE entry = ? AND file = ?", settled)

    def check(self) -> None:
        """Writing to a damaged ledger could destroy what can still be saved."""
        with self._open() as db:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise damaged(verdict.splitlines()[-1])

    def begin(self, at: float, summary: str, patches: Sequence[Patch], marks: Sequence[Mark]) -> int:
        """Record a change durably, before any file is touched."""
        with self._open(create=True) as db:
            entry = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, 'open')", (at, summary)).lastrowid
            assert entry is not None
            db.executemany(
                "INSERT INTO patches VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [(entry, *_row(patch), "make" if patch.handed_over else None) for patch in patches],
            )
            for mark in marks:
                about = (mark.memory.id, mark.memory.file, mark.memory.text) if mark.memory else ("", "", "")
                db.execute(
                    "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (entry, at, mark.kind, *about, mark.value),
                )
            return entry

    def set_state(self, entry: int, state: State, ask_back: Sequence[str] = ()) -> None:
        """`ask_back` names the files in which the agent must reverse this entry itself."""
        with self._open(create=True) as db:
            db.execute("UPDATE entries SET state = ? WHERE id = ?", (state, entry))
            query = "UPDATE patches SET asked = 'reverse' WHERE entry = ? AND file = ?"
            db.executemany(query, [(entry, file) for file in ask_back])

    def forget(self, entry: int) -> None:
        """Drop the record of a change that never happened."""
        with self._open(create=True) as db:
            db.execute("DELETE FROM marks WHERE entry = ?", (entry,))
            db.execute("DELETE FROM patches WHERE entry = ?", (entry,))
            db.execute("DELETE FROM entries WHERE id = ?", (entry,))

    def rewrite(
        self,
        summary: Callable[[str], str],
        patch: Callable[[Patch], Patch],
        mark: Callable[[StoredMark], StoredMark | None],
    ) -> None:
        """Pass everything through these, at once, and leave nothing of the old in the file."""
        with self._open(create=True) as db:
            db.execute("PRAGMA secure_delete = ON")
            for id, old in db.execute("SELECT id, summary FROM entries").fetchall():
                db.execute("UPDATE entries SET summary = ? WHERE id = ?", (summary(old), id))
            for (id,) in db.execute("SELECT rowid FROM patches").fetchall():
                row = db.execute(f"SELECT {_PATCH} FROM patches WHERE rowid = ?", (id,)).fetchone()
                new = patch(_patch(*row))
                db.execute(
                    f"UPDATE patches SET ({_PATCH}) = (?, ?, ?, ?, ?, ?) WHERE rowid = ?", (*_row(new), id)
                )
                if new.before == new.after:
                    db.execute("DELETE FROM patches WHERE rowid = ?", (id,))
            marks = [mark(StoredMark(*row)) for row in db.execute("SELECT * FROM marks ORDER BY rowid")]
            db.execute("DELETE FROM marks")
            db.executemany(
                "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?)", map(astuple, filter(None, marks))
            )
            db.commit()
            db.execute("VACUUM")

    def _asked(self) -> Iterator[tuple[int, Patch, bool]]:
        query = (
            f"SELECT entry, asked, {_PATCH} FROM patches JOIN entries ON id = entry"
            " WHERE asked IS NOT NULL AND (asked, state) IN (VALUES ('make', 'done'), ('reverse', 'undone'))"
        )
        with self._open() as db:
            rows = [(entry, asked, _patch(*row)) for entry, asked, *row in db.execute(query)]
        for entry, asked, patch in sorted(rows, key=lambda row: row[0]):
            patch = replace(patch if asked == "make" else patch.reversed(), handed_over=True)
            yield entry, patch, patch.is_carried_out(read_bytes(self.root, patch.file))

    @contextmanager
    def _open(self, *, create: bool = False, patience: float = 30) -> Iterator[sqlite3.Connection]:
        path = locate(self.root, FILE)
        try:
            db = sqlite3.connect(path, timeout=patience) if create else _reader(path, patience)
            with closing(db), db:
                _migrate(db)
                yield db
        except (OSError, sqlite3.OperationalError) as error:
            raise GardenError(
                f"{FILE} cannot be used: {error}. Check its permissions and the disk."
            ) from error
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise damaged(error) from error


def was_read(problems: Sequence[Problem]) -> bool:
    return all(problem.file != FILE for problem in problems)


def damaged(cause: object) -> GardenError:
    return GardenError(f"{FILE} is damaged ({cause}). Restore it from a backup, or move it aside.")


def _reader(path: Path, patience: float) -> sqlite3.Connection:
    """A lock that another program holds keeps no reader waiting, unless the file is being written."""
    if not path.exists() or not path.stat().st_size:
        return sqlite3.connect(":memory:")
    db = sqlite3.connect(path, timeout=0)
    try:
        db.execute("BEGIN")
        db.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        db.close()
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return (busy and _committed_copy(path)) or sqlite3.connect(path, timeout=patience)
    return db


def _committed_copy(path: Path) -> sqlite3.Connection | None:
    """SQLite signs its journal before it writes, so until then the file is as last committed."""

    def signed() -> bool:
        with suppress(FileNotFoundError), Path(f"{path}-journal").open("rb") as journal:
            return any(journal.read(1))
        return Path(f"{path}-wal").exists()

    written, copy = path.stat().st_mtime_ns, sqlite3.connect(":memory:")
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as unlocked,
    ):
        if not signed():
            unlocked.backup(copy)
            if not signed() and path.stat().st_mtime_ns == written:
                return copy
    copy.close()
    return None


def _migrate(db: sqlite3.Connection) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise GardenError(f"{FILE} was written by a newer Memory Garden. Upgrade to use it.")
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        try:
            db.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {number}; COMMIT;")
        except sqlite3.OperationalError:
            db.rollback()
            # A hook takes no lock of the folder's, and may have got there first.
            if db.execute("PRAGMA user_version").fetchone()[0] < number:
                raise


def _row(patch: Patch) -> tuple[object, ...]:
    before, after = (None if side is None else zlib.compress(side, 1) for side in (patch.before, patch.after))
    return patch.file, before, after, patch.mode, patch.new_folders, patch.handed_over


def _patch(
    file: str, old: bytes | None, new: bytes | None, mode: int | None, folders: int, handed: int
) -> Patch:
    before, after = (None if side is None else zlib.decompress(side) for side in (old, new))
    return Patch(file, before, after, mode, folders, bool(handed))
