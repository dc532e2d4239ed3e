"""A change over several files is whole or absent, wherever it is stopped."""

import errno
import os
import resource
import shutil
import signal
import sqlite3
import stat
import sys
from itertools import count

import pytest

from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.plan import Add, Plan, Retire, Rewrite
from support import NOW, contents, copy_form, opened, saying

# The points between which anything on disk changes.
STEPS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "sqlite3.connect"}


def several_files(garden):
    new = Add("Quinces keep for months.", NOW, entity="ines", topic="fruit", id="abc123")
    return Plan(
        "Several", (Retire(saying(garden, "invoices")), Rewrite(saying(garden, "frost"), "Frost."), new)
    )


def killed_at(step, work):
    """Run the work in a child that dies at its nth step. False if it had fewer."""
    if not (child := os.fork()):
        steps = count()
        sys.addaudithook(
            lambda event, _: event in STEPS and next(steps) == step and os.kill(os.getpid(), signal.SIGKILL)
        )
        try:
            work()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("undoing", [False, True])
def test_a_kill_at_any_step_leaves_the_change_whole_or_absent(tmp_path, monkeypatch, undoing):
    monkeypatch.setattr("garden_core.store.disk._OPENING_SECONDS", 0)
    whole = opened(copy_form("meaningful-memory", tmp_path / "whole"))
    start, states = copy_form("meaningful-memory", tmp_path), {False: contents(whole.root)}
    whole.apply(several_files(whole))
    states[True], torn = contents(whole.root), 0

    for step in count():
        root = shutil.copytree(whole.root if undoing else start, tmp_path / str(step))
        garden = opened(root)
        killed = killed_at(step, garden.undo if undoing else lambda g=garden: g.apply(several_files(g)))
        torn += contents(root) not in states.values()

        in_force = [entry.state for entry in opened(root).history()] == ["done"]
        assert contents(root) == states[in_force]
        if not killed:
            break
    assert torn > 5 and in_force != undoing


@pytest.mark.parametrize("undoing", [False, True])
@pytest.mark.parametrize("stays_full", [False, True])
def test_a_disk_that_fills_at_any_write_leaves_the_change_whole_or_absent(
    tmp_path, monkeypatch, undoing, stays_full
):
    for room in count():
        garden = opened(root := copy_form("meaningful-memory", tmp_path / str(room)))
        states = {False: contents(root)}
        if undoing:
            garden.apply(several_files(garden))
            states[True] = contents(root)
        writes = count()

        def sync(descriptor, writes=writes, room=room):
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode) and (
                next(writes) >= room if stays_full else next(writes) == room
            ):
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync)
            try:
                garden.undo() if undoing else garden.apply(several_files(garden))
                break
            except GardenError as error:
                assert "No space left" in str(error)
        in_force = [entry.state for entry in opened(root).history()] == ["done"]
        assert contents(root) == states[in_force]
        assert stays_full or in_force == undoing
    assert room >= 3


def test_no_file_changes_if_the_journal_has_no_room(folder):
    root = folder({"MEMORY.md": "".join(f"- {os.urandom(40).hex()}\n" for _ in range(1_000))})
    garden, before = opened(root), contents(root)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (90_000, limits[1]))
    try:
        with pytest.raises(GardenError, match=r"ledger\.db cannot be used"):
            garden.apply(actions.retire(garden.snapshot.memories[:1]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(root) == before
    assert opened(root).history() == []


def newer(path):
    with sqlite3.connect(path) as db:
        db.execute("PRAGMA user_version = 99")
    db.close()


DAMAGES = {
    "newer Memory Garden": newer,
    "not a database": lambda path: path.write_bytes(b"\x07" * 9_000),
    "malformed": lambda path: os.truncate(path, 6_000),
}


@pytest.mark.parametrize("reason", DAMAGES)
def test_a_damaged_or_newer_ledger_is_reported_and_never_written(folder, reason):
    garden = opened(root := folder({"a.md": "- One\n"}))
    garden.apply(actions.pin(garden.snapshot.memories))
    DAMAGES[reason](ledger := root / ".garden/ledger.db")
    damaged, garden = ledger.read_bytes(), opened(root)

    [problem] = garden.snapshot.corpus.problems
    assert reason in problem.reason and len(garden.snapshot.memories) == 1
    for change in (garden.undo, lambda: garden.apply(actions.retire(garden.snapshot.memories))):
        with pytest.raises(GardenError, match=reason):
            change()
    assert ledger.read_bytes() == damaged and (root / "a.md").read_text() == "- One\n"


@pytest.mark.parametrize(
    "harm", [shutil.rmtree, lambda cache: (cache / "cache.db").write_bytes(b"\x07" * 9_000)]
)
def test_losing_the_cache_loses_nothing(folder, tmp_path, monkeypatch, harm):
    monkeypatch.setenv("GARDEN_CACHE_DIR", str(tmp_path / "cache"))
    garden = opened(root := folder({"a.md": "- 2026-01-02: One\n- Two\n- Three\n"}))
    garden.apply(actions.pin([saying(garden, "One")]))
    garden.apply(actions.retire([saying(garden, "Two")]))

    harm(tmp_path / "cache")
    garden = opened(root)

    assert saying(garden, "One").pinned and saying(garden, "Two", retired=True)
    assert (tmp_path / "cache/cache.db").read_bytes().startswith(b"SQLite")
    garden.undo()
    assert len(garden.snapshot.memories) == 3
