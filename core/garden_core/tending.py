"""How the processes that work on one folder take turns, and how a background one is started."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from garden_core.clock import Clock
from garden_core.errors import unusable_cache
from garden_core.places import garden_cache
from garden_core.progress import Progress

if TYPE_CHECKING:
    from subprocess import Popen

_GLANCE_SECONDS = 0.1


@contextmanager
def turn(root: Path, work: str, progress: Progress) -> Iterator[Progress]:
    """One thread of one process does this work at a time. Those that wait see its progress as their own."""
    from filelock import FileLock, Timeout

    def told(doing: str, done: int, total: int) -> None:
        with suppress(OSError):
            notice.write_bytes(msgspec.json.encode((doing, done, total)))
        progress(doing, done, total)

    try:
        heard = ("Waiting for the models", 0, 0)
        while True:
            notice = garden_cache(root) / work
            try:
                (lock := FileLock(f"{notice}.lock")).acquire(_GLANCE_SECONDS)
                break
            except (Timeout, FileNotFoundError):  # a purge may have cleared the cache under the lock
                with suppress(OSError, msgspec.DecodeError):
                    heard = msgspec.json.decode(notice.read_bytes(), type=tuple[str, int, int])
                progress(*heard)
    except OSError as error:
        raise unusable_cache(error) from error
    try:
        yield told
    finally:
        lock.release()


def start_tender(root: Path, format: str | None, clock: Clock, *, follow: bool) -> "Popen[bytes]":
    """One that follows writes a line for each step, and lasts until its input is closed."""
    from subprocess import DEVNULL, PIPE

    from garden_core.background import start_module

    pipe = PIPE if follow else DEVNULL
    order = msgspec.json.encode((format, None if clock is time.time else clock(), follow)).decode()
    return start_module("garden_core.tender", str(root), order, stdin=pipe, stdout=pipe, stderr=DEVNULL)
