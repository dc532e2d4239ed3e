"""Keeps the latest snapshot of a folder: read, then scored, then reviewed."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import RLock

from garden_core.clock import Clock
from garden_core.errors import GardenError
from garden_core.formats import format_named
from garden_core.meaning.models import Models
from garden_core.places import config_dir
from garden_core.progress import Progress, quiet
from garden_core.review.finder import find
from garden_core.review.findings import Finding
from garden_core.settings import UserSettings
from garden_core.significance.web import weave
from garden_core.snapshot import Snapshot
from garden_core.store.corpus import Corpus, Source, read_settings
from garden_core.store.writer import Writer


class Keeper:
    def __init__(
        self, path: str | os.PathLike[str], *, format: str | None = None, clock: Clock = time.time
    ) -> None:
        self.root = _existing_folder(path)
        self.clock = clock
        self.user_settings = read_settings(UserSettings, config_dir() / "config.toml")
        self.models = Models(self.user_settings.models)
        self.on_change: Callable[[], None] = lambda: None
        """Called after each new snapshot, on the thread that made it."""
        self._source = Source(self.root, format_named(format) if format else None)
        self._writer = Writer(self._source.ledger)
        self._lock, self._models_turn = RLock(), RLock()
        self._writer.recover()
        self.snapshot = Snapshot.of(self._source.read(clock()), clock())
        """The latest. It has scores after `settle`, and a full queue after `review`."""

    def refresh(self, changed: Iterable[str] | None = None) -> Snapshot:
        """Read again these relative paths, or all that changed. Known scores are kept until `settle`."""
        with self._lock:
            corpus = self._source.read(self.clock(), changed)
            if corpus != self.snapshot.corpus:
                self._publish(self.snapshot.over(corpus, self.snapshot.web))
            return self.snapshot

    def settle(self, progress: Progress = quiet) -> Snapshot:
        """Score every memory. Raises ModelsUnavailable if the encoder cannot be had."""
        with self._tending(progress):
            before = self.snapshot
            if not before.settled:
                web = weave(before.memories, before.corpus.settings, self.models, progress)
                with self._lock:
                    self._publish(self.snapshot.over(self.snapshot.corpus, web))
            return self.snapshot

    def review(self, progress: Progress = quiet) -> Snapshot:
        """Score every memory, then look for contradictions and duplicates."""
        with self._tending(progress):
            before = self.settle(progress)
            if not before.reviewed:
                findings = before.findings
                for found in find(before.corpus, self.models, progress):
                    findings = tuple(found)
                    # What was found before stays until this search has had its chance to find it.
                    self._note(tuple(dict.fromkeys((*findings, *before.findings))), None)
                self._note(findings, before.corpus)
            return self.snapshot

    def tend_later(self) -> None:
        """Have another process score and review the garden, which also warms the models. Returns at once."""
        import subprocess
        import sys

        command = [sys.executable, "-P", "-m", "garden_core.tender", str(self.root)]
        nowhere = subprocess.DEVNULL
        subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)

    @contextmanager
    def _tending(self, progress: Progress) -> Iterator[None]:
        """One thread runs the models at a time; the next then finds the work done."""
        while not self._models_turn.acquire(timeout=0.1):
            progress("Waiting for the models", 0, 0)
        try:
            yield
        finally:
            self._models_turn.release()

    def _note(self, findings: tuple[Finding, ...], searched: Corpus | None) -> None:
        with self._lock:
            if searched or findings != self.snapshot.findings:
                self._publish(replace(self.snapshot, findings=findings, searched=searched))

    def _publish(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot.at(self.clock())
        self.on_change()


def _existing_folder(path: str | os.PathLike[str]) -> Path:
    root = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    try:
        next(root.iterdir(), None)
    except FileNotFoundError:
        raise GardenError(
            f"{path} does not exist. Check the path, or make a garden there with `garden init`."
        ) from None
    except NotADirectoryError:
        raise GardenError(f"{path} is a file. Give the folder that holds it.") from None
    except OSError as error:
        raise GardenError(f"{path} cannot be opened: {error.strerror}. Check its permissions.") from error
    return root
