"""Keep a garden current in the background: one thread watches, one runs the models, one reports."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Thread

import msgspec

from garden_core.errors import GardenError
from garden_core.keeper import Keeper
from garden_core.progress import Cancelled
from garden_core.snapshot import Snapshot
from garden_core.tending import start_tender

_RETRY_SECONDS = 60
_LEAST_GAP_SECONDS = 0.03
_TENDER_SECONDS = 5.0
"""How long a tender may say that all is done, while its work has not arrived."""
_LONGEST_PATIENCE = 15
"""In seconds. New memories wait this long at most for their scores."""
_LARGEST_TENDED_HERE = 300
"""More memories go to another process, as their work would hold this one's interpreter from the screen."""


@dataclass(frozen=True)
class Activity:
    doing: str = ""
    """Empty when all is done."""
    done: int = 0
    total: int = 0
    failure: str = ""


class Live:
    def __init__(
        self,
        garden: Keeper,
        report: Callable[[Snapshot, Activity], None],
        *,
        delegate: bool = True,
        on_scored: Callable[[], None] = lambda: None,
    ) -> None:
        """`report` is called from another thread with the latest; what it was too slow for is skipped.

        `on_scored` is further work for the thread that tends, between each scoring and its review.
        """
        self._on_scored = on_scored
        self._garden, self._report, self._delegate = garden, report, delegate and garden.is_folder
        self._dismiss_tender: Callable[[], None] = lambda: None
        self._activity = Activity("Opening")
        self._tender_said: Activity | None = None
        """None while there is no tender."""
        self._unread = ""
        """Why the last look at the folder failed."""
        self._patience = 0.0
        """How long a review runs before it gives way to a change. It grows until one is finished."""
        self._stopped, self._changed, self._untended = Event(), Event(), Event()
        self._watcher = Thread(target=self._watch, daemon=True)
        self._edition = garden.snapshot.corpus.edition

    def start(self) -> None:
        self._garden.on_change = self._note_change
        self._untended.set()
        self._watcher.start()
        for work in (self._tend, self._present):
            Thread(target=work, daemon=True).start()

    def stop(self) -> None:
        for event in (self._stopped, self._changed, self._untended):
            event.set()
        self._dismiss_tender()
        # Native code must not outlive the interpreter.
        if self._watcher.is_alive():
            self._watcher.join(2)

    def _note_change(self) -> None:
        if self._garden.snapshot.corpus.edition != self._edition:
            self._edition = self._garden.snapshot.corpus.edition
            self._untended.set()
        self._changed.set()

    def _announce(self, activity: Activity) -> None:
        self._activity = activity
        self._changed.set()

    def _watch(self) -> None:
        for changed in self._garden.changes(self._stopped):
            unread = self._unread
            try:
                self._garden.refresh(None if unread else changed)
                self._unread = ""
            except Exception as error:  # a dead thread would leave an old garden looking current
                self._unread = _told(error, "Reading")
            if self._unread != unread:
                self._changed.set()
                if not self._unread:
                    self._untended.set()

    def _tend(self) -> None:
        while True:
            self._untended.wait(_RETRY_SECONDS if self._activity.failure else None)
            self._untended.clear()
            if self._stopped.is_set():
                return
            if self._delegate and len(self._garden.snapshot.memories) > _LARGEST_TENDED_HERE:
                self._delegate, self._tender_said = False, Activity("Opening")
                Thread(target=self._listen_to_tender, daemon=True).start()
            try:
                if not self._is_left_to_tender():
                    self._tend_here()
            except Exception as error:  # a dead thread would leave a partial queue looking complete
                self._announce(Activity(failure=_told(error, "Scoring")))

    def _tend_here(self) -> None:
        """An agent that never stops writing starves neither the scoring nor the review."""

        def until_changed(doing: str, done: int, total: int) -> None:
            if self._untended.is_set() and time.monotonic() >= began + self._patience:
                self._patience = min(2 * self._patience + 1, _LONGEST_PATIENCE)
                raise Cancelled
            self._progress(doing, done, total)

        with suppress(Cancelled):
            self._garden.settle(self._progress)
            self._on_scored()
            began = time.monotonic()
            self._garden.review(until_changed)
            self._patience = 0
            self._announce(Activity())

    def _is_left_to_tender(self) -> bool:
        """False if there is none, or if its work does not arrive: the cache may be full, say."""
        while said := self._tender_said:
            if said.failure or self._garden.snapshot.reviewed or self._stopped.wait(_TENDER_SECONDS):
                return True
            if self._tender_said is said and not said.doing:
                return self._garden.take_over().reviewed
        return False

    def _listen_to_tender(self) -> None:
        """Until it stops. If it fails, this process takes over."""
        garden = self._garden
        with (
            suppress(OSError, msgspec.DecodeError),
            start_tender(garden.root, garden.chosen_format, garden.clock, follow=True) as tender,
        ):
            self._dismiss_tender = tender.kill
            for line in tender.stdout or ():
                if self._stopped.is_set():
                    break
                self._tender_said = said = msgspec.json.decode(line, type=Activity)
                if not garden.take_over().reviewed and said == Activity():
                    self._untended.set()
                self._announce(said)
        self._tender_said = None
        self._untended.set()

    def _progress(self, doing: str, done: int, total: int) -> None:
        if self._stopped.is_set():
            raise Cancelled
        self._announce(Activity(doing, done, total, self._activity.failure if not done else ""))

    def _present(self) -> None:
        while not self._stopped.is_set():
            self._changed.clear()
            activity = Activity(failure=self._unread) if self._unread else self._activity
            self._report(self._garden.snapshot, activity)
            time.sleep(_LEAST_GAP_SECONDS)
            self._changed.wait()


def _told(error: Exception, work: str) -> str:
    if isinstance(error, GardenError):
        return str(error)
    return f"{work} stopped on a fault in the garden: {error!r}."
