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
        self, garden: Keeper, report: Callable[[Snapshot, Activity], None], *, delegate: bool = True
    ) -> None:
        """`report` is called from another thread with the latest; what it was too slow for is skipped."""
        self._garden, self._report, self._delegate = garden, report, delegate and garden.is_folder
        self._dismiss_tender: Callable[[], None] = lambda: None
        self._activity = Activity("Opening")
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
        failed = False
        for changed in self._garden.changes(self._stopped):
            try:
                self._garden.refresh(changed)
                if failed:
                    failed = False
                    self._untended.set()
            except GardenError as error:
                failed = True
                self._announce(Activity(failure=str(error)))

    def _tend(self) -> None:
        while True:
            self._untended.wait(_RETRY_SECONDS if self._activity.failure else None)
            if self._stopped.is_set():
                return
            self._untended.clear()
            snapshot = self._garden.snapshot
            if self._delegate and len(snapshot.memories) > _LARGEST_TENDED_HERE:
                self._listen_to_tender()
                self._untended.set()
                continue
            try:
                with suppress(Cancelled):
                    # Scoring runs to its end, so that an agent that never stops writing cannot starve it.
                    self._garden.settle(self._progress)
                    self._garden.review(self._progress_until_changed)
                    self._announce(Activity())
            except GardenError as error:
                self._announce(Activity(failure=str(error)))
            except Exception as error:  # a dead thread would leave a partial queue looking complete
                self._announce(Activity(failure=f"Scoring stopped on a fault in the garden: {error!r}."))

    def _listen_to_tender(self) -> None:
        """Until it stops. If it fails, this process takes over."""
        garden, self._delegate = self._garden, False
        with (
            suppress(OSError),
            start_tender(garden.root, garden.chosen_format, garden.clock, follow=True) as tender,
        ):
            self._dismiss_tender = tender.kill
            for line in tender.stdout or ():
                if self._stopped.is_set():
                    break
                garden.take_over()
                self._announce(msgspec.json.decode(line, type=Activity))

    def _progress(self, doing: str, done: int, total: int) -> None:
        if self._stopped.is_set():
            raise Cancelled
        self._announce(Activity(doing, done, total, self._activity.failure if not done else ""))

    def _progress_until_changed(self, doing: str, done: int, total: int) -> None:
        if self._untended.is_set():
            raise Cancelled
        self._progress(doing, done, total)

    def _present(self) -> None:
        while not self._stopped.is_set():
            self._changed.clear()
            self._report(self._garden.snapshot, self._activity)
            time.sleep(_LEAST_GAP_SECONDS)
            self._changed.wait()
