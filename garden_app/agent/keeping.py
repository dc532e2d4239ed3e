"""A garden behind a server: always current, and never making a call wait long for the models."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Lock, Thread
from typing import TYPE_CHECKING, TypeVar

from garden_core.clock import Clock
from garden_core.errors import GardenError

if TYPE_CHECKING:
    from garden_core.garden import Garden
    from garden_core.reflection.cycle import Cycle
    from garden_core.snapshot import Snapshot
    from garden_core.store.corpus import Corpus

T = TypeVar("T")
PATIENCE_SECONDS = 20
"""Clients give up on a call after about a minute."""


class Keeping:
    def __init__(self, opening: Callable[[], "Garden"], clock: Clock) -> None:
        self._opening, self._clock, self._lock = opening, clock, Lock()
        self._garden = _in_background(opening)
        self._tended = _in_background(self._tend)
        self._waited_for: Future[None] | None = None
        self._cycle: Future[Cycle] | None = None

    @property
    def garden(self) -> "Garden":
        with self._lock:
            if self._garden.done() and self._garden.exception():
                self._garden = _in_background(self._opening)  # the cause may have been put right since
        return _awaited(self._garden, "The folder is still being read.")

    def now(self) -> "Snapshot":
        """The files as they are, with the scores that are known."""
        return self.garden.refresh().at(self._clock())

    def reviewed(self) -> tuple["Snapshot", str]:
        """Scored and reviewed, or else as far as that has come, with a note that says so."""
        garden = self.garden
        if not (garden.refresh().reviewed and garden.warm):
            with self._lock:
                if self._tended.done():
                    self._tended = _in_background(self._tend)
                tended, first = self._tended, self._waited_for is not self._tended
                self._waited_for = tended
            # A first reading can take minutes, and only one call should be held up by it.
            wait([tended], PATIENCE_SECONDS if first else PATIENCE_SECONDS / 10)
        snapshot, tended = garden.snapshot.at(self._clock()), self._tended
        if snapshot.reviewed and (garden.warm or not snapshot.memories):
            return snapshot, ""
        failure = tended.exception() if tended.done() else None
        cause = str(failure) if failure else "The models are still reading the garden; ask again shortly."
        return snapshot, f"This is from what is known so far, so matches and disputes may be missing. {cause}"

    def reflection(self) -> "Cycle":
        """A long cycle goes on between calls, and a later one collects it."""
        garden, corpus = self.garden, self.now().corpus
        with self._lock:
            cycle = self._cycle
            if cycle is None or (cycle.done() and not _reflects(cycle, corpus)):
                cycle = self._cycle = _in_background(garden.reflect)
        found = _awaited(cycle, "The reflection is still running.")
        self._cycle = None
        return found

    def _tend(self) -> None:
        garden = self._garden.result()
        while garden.prepare_context().corpus.edition != garden.snapshot.corpus.edition:
            pass  # the files changed meanwhile
        garden.warm_up()


def _reflects(finished: "Future[Cycle]", corpus: "Corpus") -> bool:
    return not finished.exception() and finished.result().snapshot.corpus == corpus


def _in_background(work: Callable[[], T]) -> Future[T]:
    """On a thread that does not keep the process alive once the client has gone, as an executor's would."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _awaited(future: Future[T], otherwise: str) -> T:
    if not wait([future], PATIENCE_SECONDS).done:
        raise GardenError(f"{otherwise} Call again in a moment.")
    return future.result()
