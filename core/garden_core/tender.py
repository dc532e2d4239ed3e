"""Scores and reviews a garden in a process of its own, so that neither a screen nor a prompt waits.

`tending.start_tender` runs it.
"""

import os
import sys
import time
from collections import deque
from contextlib import suppress
from threading import Event, Thread

import msgspec
from filelock import FileLock, Timeout

from garden_core.background import lower_priority
from garden_core.errors import GardenError
from garden_core.garden import Garden
from garden_core.live import Activity, Live
from garden_core.places import garden_cache
from garden_core.progress import quiet
from garden_core.review.finder import find
from garden_core.snapshot import Snapshot
from garden_core.tending import turn

_LARGEST_REHEARSED = 20_000


def follow(garden: Garden) -> None:
    def report(_: Snapshot, activity: Activity) -> None:
        os.write(sys.stdout.fileno(), msgspec.json.encode(activity) + b"\n")

    Live(garden, report, delegate=False, on_scored=lambda: _index(garden)).start()
    Thread(target=_rehearse, args=(garden,), daemon=True).start()
    sys.stdin.read()
    os._exit(0)  # at once, whatever native code is running


def _index(garden: Garden) -> None:
    """Not beside other work, for which SQLite would wait at every row while it holds the index's lock."""
    with suppress(GardenError):  # the next search meets the same failure, and can say so
        garden.index()


def _rehearse(garden: Garden) -> None:
    """The finder is several times quicker the second time, so the first new line finds it ready."""
    snapshot = garden.snapshot
    if snapshot.reviewed and len(snapshot.memories) <= _LARGEST_REHEARSED:
        _index(garden)
        with suppress(GardenError), turn(garden.root, "reviewing", quiet):
            deque(find(snapshot.corpus, garden.models, quiet), maxlen=0)


def catch_up(garden: Garden) -> None:
    """However many prompts ask for this, one process does it."""
    with suppress(Timeout), FileLock(garden_cache(garden.root) / "tender.lock", blocking=False):
        garden.index()
        garden.settle()
        garden.warm_up()
        if not garden.refresh().reviewed:
            _tend_until_reviewed(garden)


def _tend_until_reviewed(garden: Garden) -> None:
    """A first review can take hours, and what is written meanwhile must not wait for its scores."""

    def report(snapshot: Snapshot, activity: Activity) -> None:
        if activity.failure or snapshot.reviewed:
            done.set()

    done, live = Event(), Live(garden, report, delegate=False)
    live.start()
    done.wait()
    live.stop()


def main() -> None:
    format, now, following = msgspec.json.decode(sys.argv[2], type=tuple[str | None, float | None, bool])
    lower_priority()
    garden = Garden(sys.argv[1], format=format, clock=time.time if now is None else lambda: now)
    (follow if following else catch_up)(garden)


if __name__ == "__main__":
    main()
