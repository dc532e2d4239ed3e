import io
import json
import os
import sqlite3
import sys
from contextlib import closing
from hashlib import sha256
from typing import NamedTuple

import pytest

from garden_app.cli import main
from garden_core.demo import grow_demo
from support import NOW, write_files


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """One cache and one model worker for the whole run, and none of the user's own settings."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("GARDEN_CACHE_DIR", "GARDEN_CONFIG_DIR", "GARDEN_DATA_DIR", "OPENCLAW_STATE_DIR"):
            patch.setenv(name, str(home / name.lower()))
        yield home
    # A worker leaves when its address does.
    for address in home.glob("garden_cache_dir/worker-*"):
        address.unlink(missing_ok=True)


@pytest.fixture
def folder(tmp_path):
    """Makes a memory folder from a mapping of file names to texts or bytes."""
    return lambda files: write_files(tmp_path / "notes", files)


@pytest.fixture
def demo(tmp_path):
    """The demo as grown at NOW, file times included."""
    root = tmp_path / "demo"
    grow_demo(root, NOW)
    for path in root.rglob("*"):
        os.utime(path, (NOW, NOW))
    return root


@pytest.fixture
def track(tmp_path, monkeypatch):
    """Records a file as OpenClaw does when its agent writes one."""
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path))
    (tmp_path / "state").mkdir()

    def record(root, file, origin="agent"):
        key = ":".join(sha256(str(part).encode()).hexdigest() for part in (root.resolve(), file))
        with closing(sqlite3.connect(tmp_path / "state/openclaw.sqlite")) as db, db:
            db.execute(
                "CREATE TABLE IF NOT EXISTS plugin_state_entries"
                " (plugin_id, namespace, entry_key, value_json)"
            )
            row = (
                "core:memory-artifact-provenance",
                "workspace-files",
                key,
                json.dumps({"originClass": origin}),
            )
            db.execute("INSERT INTO plugin_state_entries VALUES (?, ?, ?, ?)", row)

    return record


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    """Settings that name models which are not there."""
    names = ("encoder", "multilingual_encoder", "nli", "multilingual_nli", "reranker")
    settings = "[models]\n" + "".join(f"{name} = '{tmp_path / 'missing' / name}'\n" for name in names)
    monkeypatch.setenv("GARDEN_CONFIG_DIR", str(write_files(tmp_path / "config", {"config.toml": settings})))


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capsys):
    """The command, in this process."""

    def run(*args, stdin=""):
        monkeypatch.setattr(sys, "argv", ["garden", *map(str, args)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as ended:
            main()
        return Result(ended.value.code or 0, *capsys.readouterr())

    return run
