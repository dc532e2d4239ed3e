"""Keeps the latest snapshot of a folder: read, then scored, then reviewed."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from threading import Event, RLock

import msgspec

from garden_core.clock import Clock
from garden_core.formats import format_named
from garden_core.meaning.models import Models
from garden_core.memory import digest
from garden_core.places import config_dir, existing_folder
from garden_core.progress import Progress, quiet
from garden_core.review.findings import Finding
from garden_core.settings import UserSettings
from garden_core.significance.web import Web
from garden_core.snapshot import Snapshot
from garden_core.store.corpus import read_settings
from garden_core.store.shelf import Shelf
from garden_core.store.source import Source
from garden_core.store.writer import Writer
from garden_core.tending import start_tender, turn

_FIRST_STAGE = 4_000
"""Where many times more are unscored, this many are scored first, so that there is soon something to see."""


class Keeper:
    """Processes that keep the same folder share their work through its shelf."""

    is_folder = True
    """Whether another process could open the same garden by its root."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        clock: Clock = time.time,
        watched: bool = False,
    ) -> None:
        """With `watched`, the caller reports each change to `refresh`, and begins with a full look.

        A vast folder then opens as it was last seen.
        """
        self.root = existing_folder(path)
        self.clock, self.chosen_format, self.watched = clock, format, watched
        self.user_settings = read_settings(UserSettings, config_dir() / "config.toml")
        self.models = Models(self.user_settings.models)
        self.on_change: Callable[[], None] = lambda: None
        """Called after each new snapshot, on the thread that made it."""
        self._source = Source(self.root, format_named(format) if format else None)
        self._writer = Writer(self._source.ledger)
        self._shelf = Shelf(self.root)
        self._models_edition = digest(msgspec.json.encode(self.models.names).decode())
        self._lock = RLock()
        self._writer.recover()
        self.snapshot = Snapshot.of(
            self._source.read(clock(), () if watched and self._source.is_vast else None), clock()
        )
        """The latest. It has full scores after `settle`, and a full queue after `review`."""
        self._source.shelve()
        self.take_over()

    def refresh(self, changed: Iterable[str] | None = None) -> Snapshot:
        """Read again these relative paths, or all that changed. Known scores are kept until `settle`."""
        with self._lock:
            corpus = self._source.read(self.clock(), changed)
            if corpus is not self.snapshot.corpus:
                self._publish(self.snapshot.over(corpus, self.snapshot.web))
            return self.take_over()

    def changes(self, stop: Event) -> Iterator[set[str] | None]:
        """Yield what to refresh, whenever there may be something."""
        from garden_core.store.watcher import watch

        return watch(self.root, stop)

    def take_over(self) -> Snapshot:
        """Adopt the scores and findings that another process has worked out since."""
        with self._lock:
            snapshot = self.snapshot
            if not snapshot.settled and (web := self._shelf.take_new(f"web-{self._models_edition}")):
                snapshot = snapshot.over(snapshot.corpus, web)
            if not snapshot.reviewed and (found := self._shelf.take_new(f"findings-{self._models_edition}")):
                snapshot = replace(snapshot, findings=found[0], searched=found[1])
            if snapshot is not self.snapshot:
                self._publish(snapshot)
            return self.snapshot

    def settle(self, progress: Progress = quiet) -> Snapshot:
        """Score every memory. Raises ModelsUnavailable if the encoder cannot be had."""
        if not self.take_over().settled:
            from garden_core.significance.weaving import most_urgent, weave

            with turn(self.root, "scoring", progress) as told:
                before = self.take_over()
                if not before.settled:
                    if before.web is None and len(before.memories) > 4 * _FIRST_STAGE:
                        self._lay(weave(most_urgent(before.corpus, _FIRST_STAGE), self.models, told))
                    self._lay(weave(before.corpus, self.models, told, before.web))
        return self.snapshot

    def review(self, progress: Progress = quiet) -> Snapshot:
        """Score every memory, then look for contradictions and duplicates."""
        if not self.settle(progress).reviewed:
            from garden_core.review.finder import find

            with turn(self.root, "reviewing", progress) as told:
                before = self.take_over()
                if before.searched != before.corpus.edition:
                    findings = before.findings
                    for found in find(before.corpus, self.models, told):
                        findings = tuple(found)
                        # What was found before stays until this search has had its chance to find it.
                        self._note(tuple(dict.fromkeys((*findings, *before.findings))), "")
                    self._note(findings, before.corpus.edition)
        return self.snapshot

    def tend_later(self) -> None:
        """Have another process score and review the garden, which also warms the models. Returns at once."""
        start_tender(self.root, self.chosen_format, self.clock, follow=False)

    def clear_shelf(self) -> None:
        """Forget all that was worked out about this folder, since it holds the folder's text."""
        self._shelf.clear()

    def _lay(self, web: Web) -> None:
        self._shelf.put(f"web-{self._models_edition}", web)
        with self._lock:
            self._publish(self.snapshot.over(self.snapshot.corpus, web))
            self._source.shelve()

    def _note(self, findings: tuple[Finding, ...], searched: str) -> None:
        if searched or findings != self.snapshot.findings:
            self._shelf.put(f"findings-{self._models_edition}", (findings, searched))
            with self._lock:
                self._publish(replace(self.snapshot, findings=findings, searched=searched))

    def _publish(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot.at(self.clock())
        self.on_change()
