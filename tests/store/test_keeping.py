"""An open garden, a reopened one and one with no shelf agree, whatever happens to the folder."""

import errno
import os
import random
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pytest

from garden_core.clock import DAY, day_of
from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.garden import Garden
from garden_core.places import garden_cache
from garden_core.store import folder as folders
from garden_core.store import reader
from garden_core.store.ledger import Ledger
from support import FORMS, NOW, copy_form, opened, saying, texts, write_files

NAMES = sorted(path.name for path in FORMS.iterdir() if path.is_dir())
LINES = (
    "- Ines waters the beans.\n",
    "\nTomas said the pump leaks on 2026-08-03. #identity\n",
    "\n- Sown in 2999-12-30, or 1901-01-01, [[a]].\n",
    '\n[[memories]]\ntimestamp = "2026-08-01"\ncontent = "The gate is green."\n',
)
STRAYS = {
    "USER.md": "- Ines keeps bees.\n",
    "memory/2026-08-01.md": LINES[0] * 2,
    "memory_log_v2.toml": LINES[3],
    "odd.md": '---\nname: "\\ud800"\ndescription: "half \\udc00"\ntags: ["\\ud800"]\n---\nA note.\n',
    "people.toml": "[people.Ines]\ntrust = 0.9\n",
    ".garden/people.toml": "[people.Tomas\n",
    ".garden/config.toml": "[decay]\nsignificant_motifs = ['bees']\n",
}


@pytest.fixture(autouse=True)
def stamps_settle_at_once(monkeypatch):
    """Or nearly every file would be read again at each look, which hides what was kept."""
    monkeypatch.setattr(folders, "_TICK", 0)


def what_is_read(garden):
    corpus = garden.snapshot.corpus
    parts = "memories", "retired", "edition", "problems", "unloaded", "core_room", "index_faults", "pending"
    return {part: getattr(corpus, part) for part in parts} | {
        "columns": corpus.columns.tobytes(),
        "format": corpus.format.name,
    }


def disturb(root, chance):
    """Returns the paths that a watcher would name."""
    paths = sorted(p for p in root.rglob("*") if ".garden" not in p.parts) or [root / "a.md"]
    path, other = chance.choice(paths), root / chance.choice(["a.md", "b", "b/c.md", "memory", "active"])
    with suppress(OSError):
        match chance.randrange(9):
            case 0:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
            case 1:
                path.rename(other)
            case 2:
                other.symlink_to(chance.choice([path, root / "a.md", root.parent / "outside"]))
            case 3:
                other.mkdir()
            case 4:
                path = root / (name := chance.choice(list(STRAYS)))
                write_files(root, {name: STRAYS[name]})
            case 5:
                path.write_bytes(path.read_bytes().replace(b"e", b"oo", 2)[: chance.choice([None, None, 60])])
            case 6:
                other.write_bytes(chance.choice([b"\0\xff\0", LINES[0].encode()]))
            case _:
                with path.open("a") as file:
                    file.write(chance.choice(LINES))
    return [each.relative_to(root).as_posix() for each in (path, other)]


def curate(garden, chance):
    snapshot = garden.snapshot
    living, retired = snapshot.memories, snapshot.corpus.retired
    with suppress(GardenError):
        match chance.randrange(7):
            case 0 if retired:
                garden.apply(actions.restore(snapshot, [chance.choice(retired)]))
            case 1 if retired:
                garden.purge(chance.choice(retired).id)
            case 2:
                garden.undo()
            case 3 if living:
                garden.apply(actions.edit(chance.choice(living), "Ines sold the pump."))
            case 4 if living:
                garden.note_recalls(chance.choices(living, k=3))
            case _ if living:
                garden.apply(chance.choice([actions.retire, actions.pin])([chance.choice(living)]))


@pytest.mark.parametrize("name", NAMES)
def test_whatever_happens_all_three_read_the_same(name, tmp_path, monkeypatch, seed=0, steps=10):
    monkeypatch.setattr(reader, "_LARGE", 0)
    chance, root, now = random.Random(f"{name} {seed}"), copy_form(name, tmp_path), NOW
    (tmp_path / "outside").mkdir()
    garden = Garden(root, clock=lambda: now, watched=True)
    for _ in range(steps):
        now = NOW - chance.choice([0, 0, 100 * DAY])
        garden.refresh(disturb(root, chance))
        if chance.random() < 0.4:
            curate(garden, chance)
            garden.refresh(lock.relative_to(root).as_posix() for lock in root.rglob("*.lock"))
        assert what_is_read(opened(root, now)) == what_is_read(garden)
    shutil.rmtree(garden_cache(root))
    assert what_is_read(opened(root, now)) == what_is_read(garden)


def test_a_folder_that_gives_way_to_a_file_takes_its_notes_along(folder, tmp_path):
    garden = opened(folder({"b/a.md": "Old."}))
    (garden.root / "b").rename(tmp_path / "away")
    (garden.root / "b").touch()
    garden.refresh(["b"])
    assert not texts(garden)


def test_an_empty_folder_can_change_the_format(tmp_path):
    root = copy_form("meaningful-memory", tmp_path)
    native = opened(root).snapshot.corpus.format.name
    shutil.rmtree(root / "active")
    assert opened(root).snapshot.corpus.format.name != native
    (root / "active").mkdir()
    assert opened(root).snapshot.corpus.format.name == native


def test_a_file_that_could_not_be_read_is_tried_again_in_this_run_and_the_next(folder, monkeypatch):
    def fail(path):
        raise OSError(errno.EIO, "Input/output error")

    root, read = folder({"a.md": "Newts."}), Path.read_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", lambda path: fail(path) if path.name == "a.md" else read(path))
        garden = opened(root)
    assert garden.snapshot.corpus.problems
    assert what_is_read(opened(root))["memories"] == garden.refresh(()).memories != ()


def test_a_file_time_before_any_calendar_still_gives_a_date(folder, monkeypatch):
    monkeypatch.setattr(folders.Stamp, "of", lambda *_: folders.Stamp(-1e11, 1, 6, 1))
    assert day_of(opened(folder({"a.md": "Newts."})).snapshot.memories[0].created) == "1900-01-01"


def test_a_note_from_the_first_second_of_1970_grows_no_younger(folder):
    root = folder({"a.md": "- Old.\n- Older.\n"})
    os.utime(root / "a.md", (0, 0))
    opened(root)
    (root / "a.md").touch()
    assert [memory.created for memory in opened(root).snapshot.memories] == [0, 0]


def test_a_pin_is_found_after_a_rename_and_an_edit_though_a_recall_came_first(folder):
    garden = opened(folder({"a.md": "- Bram likes night shifts at the mill\n- Newts\n"}))
    garden.note_recalls([saying(garden, "Bram")])
    garden.apply(actions.pin([saying(garden, "Bram")]))
    (garden.root / "a.md").unlink()
    write_files(garden.root, {"b.md": "- Bram likes night shifts at the old mill\n- Newts\n"})
    garden.refresh()
    assert saying(garden, "Bram").pinned and saying(garden, "Bram").recalls == (NOW,)


def test_the_ledger_is_read_again_only_once_it_has_changed(folder, monkeypatch):
    garden = opened(folder({"a.md": "Newts."}))
    for days in (1, 2):
        opened(garden.root, NOW - days * DAY).note_recalls(garden.snapshot.memories)
        time.sleep(0.03)
        assert len(garden.refresh().memories[0].recalls) == days
    monkeypatch.delattr(Ledger, "recalls")
    assert garden.refresh().corpus.columns["recalled"].all()
