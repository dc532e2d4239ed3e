"""Keeps the latest snapshot of a folder: read, then scored, then reviewed."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from threading import Event, RLock
from typing import Any, Literal, NamedTuple, get_args

import msgspec

from garden_core.clock import Clock
from garden_core.formats import format_named
from garden_core.meaning.models import Models
from garden_core.memory import digest
from garden_core.places import existing_folder
from garden_core.progress import Progress, quiet
from garden_core.snapshot import Snapshot
from garden_core.store.corpus import read_user_settings
from garden_core.store.shelf import Shelf
from garden_core.store.source import Source
from garden_core.store.writer import Writer
from garden_core.tending import start_tender, turn

_FIRST_STAGE = 4_000
"""Where many times more are unscored, this many are scored first, so that there is soon something to see."""

_Kind = Literal["web", "findings"]


class _Look(NamedTuple):
    """When the folder was read, by the wall clock and by the shelf's eras."""

    at: float
    era: bytes


class _Work(NamedTuple):
    kind: _Kind
    result: Any
    edition: str
    """Of the corpus for which it is complete."""
    look: _Look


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
        self.user_settings = read_user_settings()
        self.models = Models(self.user_settings.models)
        self.on_change: Callable[[], None] = lambda: None
        """Called after each new snapshot, on the thread that made it."""
        self._shelf = Shelf(self.root)
        self._look = _Look(time.time(), self._shelf.era())
        self._source = Source(self.root, format_named(format) if format else None)
        self._writer = Writer(self._source.ledger)
        self._newest = {"web": 0.0, "findings": 0.0}
        """The time of the latest look from which each has been adopted."""
        self._models_edition = digest(msgspec.json.encode(self.models.names).decode())
        self._lock = RLock()
        self._writer.recover()
        self.snapshot = Snapshot.of(
            self._source.read(clock(), () if watched and self._source.is_vast else None), clock()
        )
        """The latest. It has full scores after `settle`, and a full queue after `review`."""
        self._source.shelve(self._look.era)
        self.take_over()

    def refresh(self, changed: Iterable[str] | None = None) -> Snapshot:
        """Read again these relative paths, or all that changed. Known scores are kept until `settle`."""
        with self._lock:
            self._read(changed)
            return self.take_over()

    def changes(self, stop: Event) -> Iterator[set[str] | None]:
        """Yield what to refresh, whenever there may be something."""
        return self._source.changes(stop)

    def take_over(self) -> Snapshot:
        """Adopt the scores and findings that another process has worked out since."""
        with self._lock:
            for kind in get_args(_Kind):
                if not self._has(kind) and (work := self._shelf.take_new(self._name(kind))):
                    self._adopt(work)
            return self.snapshot

    def settle(self, progress: Progress = quiet) -> Snapshot:
        """Score every memory. Raises ModelsUnavailable if the encoder cannot be had.

        What it returns is settled, and so is not the latest if the folder has been refreshed meanwhile.
        """
        if (before := self.take_over()).settled:
            return before
        from garden_core.significance.weaving import most_urgent, weave

        with turn(self.root, "scoring", progress) as told:
            look, before = self._look, self.take_over()
            if before.settled:
                return before
            if before.web is None and len(before.memories) > 4 * _FIRST_STAGE:
                web = weave(most_urgent(before.corpus, _FIRST_STAGE), self.models, told)
                self._share(_Work("web", web, web.edition, look))
            web = weave(before.corpus, self.models, told, before.web)
            self._share(_Work("web", web, web.edition, look))
        with self._lock:
            self._source.shelve(self._look.era)
            return self.snapshot if self.snapshot.settled else before.over(before.corpus, web)

    def review(self, progress: Progress = quiet) -> Snapshot:
        """Score every memory, then look for contradictions and duplicates. What it returns is reviewed."""
        if (before := self.settle(progress)).reviewed:
            return before
        from garden_core.review.finder import find

        with turn(self.root, "reviewing", progress) as told:
            look, before = self._look, self.settle(told)
            if before.reviewed:
                return before
            corpus, findings = before.corpus, before.findings
            # What was found before stays until this search has had its chance to find it.
            earlier = [old for old in findings if all(corpus.holds(claim.memory) for claim in old.claims)]
            for found in find(corpus, self.models, told):
                findings = tuple(found)
                if (so_far := tuple(dict.fromkeys((*findings, *earlier)))) != self.snapshot.findings:
                    self._share(_Work("findings", so_far, "", look))
            self._share(_Work("findings", findings, corpus.edition, look))
        latest = self.snapshot
        return latest if latest.reviewed else replace(before, findings=findings, searched=corpus.edition)

    def tend_later(self) -> None:
        """Have another process score and review the garden, which also warms the models. Returns at once."""
        start_tender(self.root, self.chosen_format, self.clock, follow=False)

    def clear_shelf(self) -> None:
        """Forget all that was worked out about this folder, since it holds the folder's text."""
        self._shelf.clear()

    def _read(self, changed: Iterable[str] | None) -> None:
        """A cleared shelf may mean a purge, so it is filled again only from a full look."""
        look = _Look(time.time(), self._shelf.era())
        cleared = look.era != self._look.era
        corpus = self._source.read(self.clock(), None if cleared else changed)
        if corpus is not self.snapshot.corpus:
            self._publish(self.snapshot.over(corpus, self.snapshot.web))
        self._look = look
        if cleared:
            self._source.shelve(look.era)
            for kind in filter(self._has, get_args(_Kind)):
                self._put(_Work(kind, getattr(self.snapshot, kind), corpus.edition, look))

    def _has(self, kind: _Kind) -> bool:
        """Whether this is complete for the latest corpus."""
        snapshot = self.snapshot
        return snapshot.settled if kind == "web" else snapshot.searched == snapshot.corpus.edition

    def _is_news(self, work: _Work) -> bool:
        return not self._has(work.kind) and work.look.at >= self._newest[work.kind]

    def _adopt(self, work: _Work) -> None:
        """Older work is taken only if it is complete for the latest corpus."""
        snapshot = self.snapshot
        if self._is_news(work) or work.edition == snapshot.corpus.edition:
            if self._newest[work.kind] < work.look.at <= time.time():  # the clock may have been set back
                self._newest[work.kind] = work.look.at
            if work.kind == "web":
                self._publish(snapshot.over(snapshot.corpus, work.result))
            else:
                self._publish(replace(snapshot, findings=work.result, searched=work.edition))

    def _share(self, work: _Work) -> None:
        with self._lock:
            if self._shelf.era() != self._look.era:
                self._read(None)
            if work.edition == self.snapshot.corpus.edition:
                work = work._replace(look=self._look)
            news = self._is_news(work)
        # Shelved first, so that whoever hears of the new snapshot finds it there.
        if news:
            self._put(work)
        with self._lock:
            self._adopt(work)

    def _put(self, work: _Work) -> None:
        self._shelf.put(self._name(work.kind), work, work.look.era)

    def _name(self, kind: _Kind) -> str:
        return f"{kind}-{self._models_edition}"

    def _publish(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot.at(self.clock())
        self.on_change()
