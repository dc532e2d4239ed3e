"""Keep a garden's shared copy current while its folder changes and the server comes and goes."""

from collections.abc import Collection, Iterator
from threading import Event
from time import monotonic

from garden_core.errors import GardenError
from garden_core.garden import Garden
from garden_core.live import Activity, Live
from garden_core.sharing.parcel import pack
from garden_core.sharing.publishing import Difference, Publisher
from garden_core.snapshot import Snapshot

_GLANCE_SECONDS = 0.1
_SCORING_SECONDS = 10
"""Scores can lag for ever behind an agent that never pauses, and a retirement must not wait for them."""
_RESCORE_SECONDS = 3_600
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 0.5, 30.0


def keep_published(
    garden: Garden, publisher: Publisher, core: Collection[str], stop: Event
) -> Iterator[Difference | GardenError]:
    """Of a garden that was settled once. Yields what each round published, or why it will be tried again."""
    failure = ""

    def note(_: Snapshot, activity: Activity) -> None:
        nonlocal failure
        failure = activity.failure

    live = Live(garden, note)
    live.start()
    try:
        delay = _FIRST_RETRY_SECONDS
        while not stop.is_set():
            snapshot = garden.snapshot
            try:
                yield _round(garden, snapshot, publisher, core)
            except GardenError as error:
                yield error
                stop.wait(delay)
                delay = min(2 * delay, _LAST_RETRY_SECONDS)
                continue
            delay = _FIRST_RETRY_SECONDS
            if failure:
                yield GardenError(failure)
            _wait_for_news(garden, snapshot, stop)
    finally:
        live.stop()


def _round(garden: Garden, snapshot: Snapshot, publisher: Publisher, core: Collection[str]) -> Difference:
    if not garden.root.is_dir():
        raise GardenError(f"{garden.root} is gone. The shared copy stays as it is until the folder is back.")
    return publisher.publish(pack(snapshot.at(garden.clock()), core), garden.models)


def _wait_for_news(garden: Garden, sent: Snapshot, stop: Event) -> None:
    due = monotonic() + _RESCORE_SECONDS
    while not stop.wait(_GLANCE_SECONDS) and monotonic() < due:
        latest = garden.snapshot
        if latest.corpus is not sent.corpus or latest.web is not sent.web:
            if latest.settled:
                return
            due = min(due, monotonic() + _SCORING_SECONDS)
