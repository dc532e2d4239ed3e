"""Work that is shared between threads and processes."""

import shutil
import sqlite3
import time
from contextlib import closing, contextmanager, suppress
from itertools import count

import pytest
from filelock import FileLock

from garden_core import live
from garden_core.clock import DAY
from garden_core.curation import actions
from garden_core.live import Activity, Live
from garden_core.meaning.keywords import FILE
from garden_core.places import garden_cache
from garden_core.review import finder
from garden_core.store.shelf import Shelf
from support import opened, texts, write_files

ROOMS = {"MEMORY.md": "- The Fenwick demo is in room 4.\n- The Fenwick demo is in room 12.\n"}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


@contextmanager
def kept_current(garden):
    """Gives the activities that have been reported."""
    heard = []
    watching = Live(garden, lambda _, activity: heard.append(activity))
    watching.start()
    try:
        yield heard
    finally:
        watching.stop()


def once(act):
    """A progress report that does this in the middle of the work."""
    calls = count()
    return lambda *_: next(calls) or act()


@pytest.fixture
def tenders(monkeypatch):
    """Every garden gets one. Gives those that were started."""
    started, start = [], live.start_tender
    monkeypatch.setattr(live, "_LARGEST_TENDED_HERE", 0)
    monkeypatch.setattr(live, "start_tender", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    return started


def test_a_tender_scores_and_reviews_for_a_garden_that_does_neither(folder, tenders):
    garden = opened(folder({"MEMORY.md": "- The Fenwick demo is in room 4.\n"}))
    garden.settle = garden.review = None
    with kept_current(garden) as heard:
        until(lambda: garden.snapshot.reviewed)
        shutil.rmtree(garden_cache(garden.root))
        write_files(garden.root, {"USER.md": "- The Fenwick demo is in room 12.\n"})
        until(lambda: any(item.kind == "contradiction" for item in garden.snapshot.queue))
    assert not any(activity.failure for activity in heard)
    until(lambda: tenders[0].poll() is not None)


def test_a_tender_indexes_what_is_written_before_anyone_searches(folder, tenders):
    def is_indexed(word):
        index = f"{(garden_cache(garden.root) / FILE).as_uri()}?mode=ro"
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(index, uri=True)) as db:
            return db.execute("SELECT 1 FROM words(?)", (word,)).fetchone()

    garden = opened(folder(ROOMS))
    with kept_current(garden):
        until(lambda: is_indexed("Fenwick"))
        write_files(garden.root, {"a.md": "The pond has newts."})
        until(lambda: is_indexed("newts"))


@pytest.mark.parametrize("mishap", ["killed", "unheard"])
def test_a_garden_does_the_work_itself_if_its_tender_fails_it(mishap, folder, tenders, monkeypatch):
    monkeypatch.setattr(live, "_TENDER_SECONDS", 0.1)
    if mishap == "unheard":
        monkeypatch.setattr(Shelf, "take_new", lambda *_: None)
    garden = opened(folder(ROOMS))
    with kept_current(garden) as heard:
        until(lambda: tenders)
        if mishap == "killed":
            tenders[0].kill()
        until(lambda: garden.snapshot.reviewed and heard[-1] == Activity())


def test_a_folder_that_could_not_be_read_says_so_and_then_catches_up(folder, monkeypatch):
    garden = opened(folder(ROOMS))
    with kept_current(garden) as heard:
        with monkeypatch.context() as patch:
            patch.delattr("garden_core.store.source.read_people")
            write_files(garden.root, {"a.md": "Missed."})
            until(lambda: garden.snapshot.reviewed and heard and "fault" in heard[-1].failure)
        write_files(garden.root, {"b.md": "Seen."})
        until(lambda: {"Missed.", "Seen."} < set(texts(garden)) and heard[-1] == Activity())


def test_an_agent_that_never_stops_writing_does_not_starve_the_review(folder, monkeypatch):
    garden, find, numbers = opened(folder(ROOMS)), finder.find, count()

    def find_amid_writing(corpus, models, progress):
        write_files(garden.root, {"log.md": f"Tick {next(numbers)}."})
        garden.refresh()
        progress("Comparing", 0, 0)
        return find(corpus, models, progress)

    monkeypatch.setattr(finder, "find", find_amid_writing)
    with kept_current(garden):
        until(lambda: any(item.kind == "contradiction" for item in garden.snapshot.queue))


def test_what_is_returned_is_complete_though_the_folder_moves_on(folder):
    garden = opened(folder(ROOMS))

    def write(*_):
        write_files(garden.root, {f"{len(texts(garden))}.md": "More."})
        garden.refresh()

    assert garden.settle(write).settled and not garden.snapshot.settled
    assert garden.review(write).reviewed


def test_older_work_does_not_replace_newer(folder):
    behind = opened(folder({"a.md": "The gate is green."}))
    write_files(behind.root, {"b.md": "The pond has newts."})
    ahead = opened(behind.root)
    ahead.review()
    assert behind.review().reviewed
    assert opened(ahead.root).snapshot.reviewed


def test_work_is_still_shared_after_the_clock_was_set_back(folder, monkeypatch):
    root, tomorrow = folder(ROOMS), time.time() + DAY
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: tomorrow)
        opened(root).settle()
    opened(write_files(root, {"a.md": "More."})).settle()
    assert opened(root).snapshot.settled


def test_nothing_that_was_read_before_a_purge_comes_back_to_the_shelf(folder):
    root = folder({"MEMORY.md": "- The quillwort key is lost.\n" * 2 + "- Newts.\n"})
    reviewed, scoring = opened(root), opened(root)

    def purge():
        other = opened(root)
        other.apply(actions.retire(other.snapshot.memories[:2]))
        for memory in other.snapshot.corpus.retired:
            other.purge(memory.id)

    def traces():
        return [path.name for path in garden_cache(root).iterdir() if b"quillwort" in path.read_bytes()]

    assert reviewed.review().findings
    shutil.rmtree(garden_cache(root))
    scoring.settle(once(purge))
    assert not traces()
    reviewed.refresh(())
    reviewed.review(lambda *_: traces() and pytest.fail("It is back."))
    assert not traces()


def test_a_turn_outlasts_the_clearing_of_the_cache(folder, monkeypatch):
    garden, acquire, tries = opened(folder(ROOMS)), FileLock.acquire, count()

    def acquire_amid_clearing(lock, *args):
        if not next(tries):
            raise FileNotFoundError(lock.lock_file)
        return acquire(lock, *args)

    monkeypatch.setattr(FileLock, "acquire", acquire_amid_clearing)
    assert garden.settle().settled


def test_tending_later_leaves_the_garden_reviewed(folder):
    garden = opened(folder({"MEMORY.md": "- The gate is green.\n"}))
    garden.tend_later()
    garden.tend_later()
    until(lambda: garden.refresh().reviewed)


def test_context_does_not_wait_for_the_review_of_a_large_garden(folder, monkeypatch):
    garden = opened(folder({"MEMORY.md": "- The shed is blue.\n- The pond is dry.\n"}))
    monkeypatch.setattr("garden_core.garden._LARGEST_REVIEW_AWAITED", 1)
    prepared = garden.prepare_context()
    assert prepared.settled
    assert not prepared.reviewed
    until(lambda: garden.refresh().reviewed)
