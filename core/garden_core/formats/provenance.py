"""OpenClaw's record of the memory files that its agent wrote, and of whether it still trusts them."""

import os
import sqlite3
from contextlib import closing
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from garden_core.errors import GardenError

_QUERY = (
    "SELECT * FROM plugin_state_entries WHERE plugin_id = 'core:memory-artifact-provenance'"
    " AND namespace = 'workspace-files' AND entry_key = ?"
)


def is_tracked(path: Path) -> bool:
    """Whether a live OpenClaw keeps this file's hash, and so would distrust it after an outside edit."""
    return bool(_records(path, patience=5))


def is_untrusted(path: Path) -> bool:
    """As when text from the web may have got into it. If the record cannot be read, it may have."""
    try:
        return any(
            '"untrusted"' in record for name in {path, path.resolve()} for record in _records(name, 0.2)
        )
    except GardenError:
        return True


def _records(path: Path, patience: float) -> list[str]:
    """Any folder above the file may be the workspace, because a person can open a part of one."""
    states = _states(path.parent, os.environ.get("OPENCLAW_STATE_DIR", "")) if path.suffix == ".md" else ()
    return [
        record for state in states if os.access(state, os.F_OK) for record in _read(state, path, patience)
    ]


@lru_cache(maxsize=256)
def _states(folder: Path, named_home: str) -> list[Path]:
    """Where a record could be."""
    homes = [Path(named_home or "~/.openclaw").expanduser(), folder, *folder.parents]
    return [home / "state" / "openclaw.sqlite" for home in homes]


def _read(state: Path, path: Path, patience: float) -> list[str]:
    keys = [
        f"{_hex(os.path.normcase(workspace))}:{_hex(path.relative_to(workspace).as_posix())}"
        for workspace in path.parents
    ]
    read_only = f"{state.absolute().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(read_only, timeout=patience, uri=True)) as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'plugin_state_entries'").fetchone():
                return []
            return [str(row) for key in keys for row in db.execute(_QUERY, (key,))]
    except sqlite3.Error as error:
        raise GardenError(
            f"Cannot tell whether OpenClaw would distrust an edit: {state} gives “{error}”. Try again."
        ) from error


def _hex(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()
