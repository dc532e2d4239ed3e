import shutil
import time
from threading import Event, Thread

import pytest

from garden_core.curation import actions
from support import opened, texts, write_files


@pytest.fixture
def watched(folder):
    garden, stop, started = opened(folder({"pond.md": "The pond has newts in it.\n"})), Event(), Event()

    def follow():
        for changed in garden.changes(stop):
            garden.refresh(changed)
            started.set()

    thread = Thread(target=follow)
    thread.start()
    assert started.wait(20)
    yield garden
    stop.set()
    thread.join()


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_saving_by_rename_keeps_the_note_and_its_marks_and_a_deletion_shows(watched):
    opened(watched.root).apply(actions.pin(watched.snapshot.memories))
    until(lambda: watched.snapshot.memories[0].pinned)

    for text in ("The pond has 2 newts in it.", "The pond has 3 newts in it.", "The pond has 3 newts in it."):
        write_files(watched.root, {".pond.md.swp": "swap", "pond.md~": "backup", "pond.md.tmp": text})
        (watched.root / "pond.md.tmp").replace(watched.root / "pond.md")
        until(lambda text=text: texts(watched) == [text])
    assert watched.snapshot.memories[0].pinned

    (watched.root / "pond.md").unlink()
    until(lambda: not texts(watched))


def test_a_hidden_file_is_watched_once_a_link_shows_it(watched):
    write_files(watched.root, {".agent/memory.md": "Before."})
    (watched.root / "shown.md").symlink_to(".agent/memory.md")
    until(lambda: "Before." in texts(watched))
    time.sleep(0.1)  # for the link's own events to pass
    write_files(watched.root, {".agent/memory.md": "After."})
    until(lambda: "After." in texts(watched))


def test_5000_files_at_once_all_show(watched):
    write_files(watched.root, {f"{number % 10}/{number}.md": f"Note {number}" for number in range(5_000)})
    until(lambda: len(watched.snapshot.memories) == 5_001)


def test_the_folder_may_be_deleted_and_made_again(watched):
    shutil.rmtree(watched.root)
    until(lambda: not texts(watched))
    write_files(watched.root, {"new.md": "Made again."})
    until(lambda: texts(watched) == ["Made again."])
    write_files(watched.root, {"new.md": "Still watched."})
    until(lambda: texts(watched) == ["Still watched."])
