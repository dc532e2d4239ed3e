"""OpenClaw marks a file untrusted when text from the web, say, may have got into it."""

import os
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

_QUERY = (
    "SELECT * FROM plugin_state_entries WHERE plugin_id = 'core:memory-artifact-provenance'"
    " AND namespace = 'workspace-files' AND entry_key = ?"
)


class Quarantine:
    """The files of a folder that are untrusted now. If OpenClaw's state cannot be read, all are."""

    def __init__(self, root: Path) -> None:
        # Any folder above may be the workspace, because a person can open a part of one.
        homes = [
            Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw").expanduser(),
            root,
            *root.parents,
        ]
        states = (home / "state" / "openclaw.sqlite" for home in homes)
        self._root, self._states = root, [state for state in states if os.access(state, os.F_OK)]
        self._known: dict[str, bool] = {}

    def __contains__(self, file: str) -> bool:
        if file not in self._known:
            states = self._states if file.endswith(".md") else ()
            self._known[file] = any(_distrusts(state, self._root / file) for state in states)
        return self._known[file]


def _distrusts(state: Path, path: Path) -> bool:
    keys = [
        f"{_hex(os.path.normcase(workspace))}:{_hex(name.relative_to(workspace).as_posix())}"
        for name in {path, path.resolve()}
        for workspace in name.parents
    ]
    try:
        with closing(sqlite3.connect(f"{state.absolute().as_uri()}?mode=ro", uri=True, timeout=0.2)) as db:
            recorded = db.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'plugin_state_entries'"
            ).fetchone()
            rows = [row for key in keys for row in db.execute(_QUERY, (key,))] if recorded else []
    except sqlite3.Error:
        return True
    return any('"untrusted"' in str(value) for row in rows for value in row)


def _hex(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()
