"""Tell which paths of a folder changed. Events are hints: the reader looks for itself."""

from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

import watchfiles

from garden_core.places import STATE
from garden_core.store.folder import is_ignored

_RETRY_SECONDS = 0.3


def watch(
    root: Path, stop: Event, shown: Callable[[str], bool] = lambda _: False
) -> Iterator[set[str] | None]:
    """Yield the relative paths of each burst of changes, or None when anything may have changed.

    Hidden paths count only if they are `shown`.
    """
    while not stop.is_set():
        try:
            yield from _watch_until_replaced(root, stop, shown)
        except (OSError, RuntimeError):
            # The folder is gone, or the system has no watches left: looking again covers both.
            stop.wait(_RETRY_SECONDS)
        yield None


def _watch_until_replaced(root: Path, stop: Event, shown: Callable[[str], bool]) -> Iterator[set[str] | None]:
    def matters(_: watchfiles.Change, path: str) -> bool:
        parts = Path(path).relative_to(root).parts
        return parts[:1] == (STATE,) or not any(map(is_ignored, parts)) or shown("/".join(parts))

    inode = root.stat().st_ino
    bursts = watchfiles.watch(
        root,
        watch_filter=matters,
        step=20,
        debounce=200,
        rust_timeout=300,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    for number, burst in enumerate(bursts):
        changed = {Path(path).relative_to(root).as_posix() for _, path in burst}
        if "." in changed or root.stat().st_ino != inode:
            return
        if number == 0:
            yield None  # for what was written before the watch began
        elif changed:
            yield {file for file in changed if not file.startswith(STATE)}
