"""Work that is left to another process."""

import time

from garden_core import live
from garden_core.live import Live
from support import opened, write_files


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


def test_a_tender_scores_and_reviews_for_a_garden_that_does_neither(folder, monkeypatch):
    garden = opened(folder({"MEMORY.md": "- The Fenwick demo is in room 4.\n"}))
    monkeypatch.setattr(live, "_LARGEST_TENDED_HERE", 0)
    garden.settle = garden.review = None
    heard = []
    watching = Live(garden, lambda _, activity: heard.append(activity))
    watching.start()
    try:
        until(lambda: garden.snapshot.reviewed)
        write_files(garden.root, {"USER.md": "- The Fenwick demo is in room 12.\n"})
        until(lambda: any(item.kind == "contradiction" for item in garden.snapshot.queue))
    finally:
        watching.stop()
    assert not any(activity.failure for activity in heard)


def test_tending_later_leaves_the_garden_reviewed(folder):
    garden = opened(folder({"MEMORY.md": "- The gate is green.\n"}))
    garden.tend_later()
    garden.tend_later()
    until(lambda: garden.refresh().reviewed)
