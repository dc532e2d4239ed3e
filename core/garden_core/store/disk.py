"""Put patches on disk atomically, beside an agent that writes whenever it likes and takes no lock."""

import os
import stat
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from garden_core.errors import GardenError
from garden_core.store.folder import locate
from garden_core.store.patch import Patch

LATE_WRITE_SECONDS = 0.05
"""How long a program that opened a file just before it was replaced may take to write."""


def read_bytes(root: Path, file: str) -> bytes | None:
    try:
        return locate(root, file).read_bytes()
    except FileNotFoundError:
        return None


def require_writable(root: Path, file: str) -> None:
    """A rename would replace a read-only file without complaint, so its mode is honoured here."""
    path = locate(root, file)
    folder = next(parent for parent in path.parents if parent.exists())
    for place in (folder, path) if path.exists() else (folder,):
        if not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
            raise GardenError(
                f"{place} is read-only, so nothing was changed. Make it writable, or open a copy."
            )


def write_patches(root: Path, patches: list[Patch]) -> None:
    with ExitStack() as stack:
        replaced = []
        try:
            for patch in patches:
                path = locate(root, patch.file)
                old = stack.enter_context(path.open("rb")) if path.exists() else None
                seen = old.read() if old else None
                _put(path, patch.onto(seen), patch)
                if old and seen is not None:
                    replaced.append((patch, old, seen))
        finally:
            if replaced:
                time.sleep(LATE_WRITE_SECONDS)
            for patch, old, seen in replaced:
                _rescue(root, patch, old, seen)


def _put(path: Path, data: bytes | None, patch: Patch) -> None:
    if data is None:
        path.unlink(missing_ok=True)
        _sync(path.parent)
        with suppress(OSError):
            for folder in path.parents[: patch.new_folders]:
                folder.rmdir()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    mode = stat.S_IMODE(old.st_mode) if old else patch.mode
    # Only the holder of the folder's lock writes, so one name is enough, and a crash leaves no litter for long.
    temporary = path.with_name(".garden-write.tmp")
    temporary.unlink(missing_ok=True)
    try:
        with temporary.open("xb") as file:
            if mode is not None:
                temporary.chmod(mode)
            if old:
                with suppress(PermissionError):
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    _sync(path.parent)


def _rescue(root: Path, patch: Patch, old: BinaryIO, seen: bytes) -> None:
    """Carry over what was written to the replaced file after we read it."""
    old.seek(0)
    final = old.read()
    if final == seen:
        return
    if final.startswith(seen):
        with locate(root, patch.file).open("ab") as file:
            file.write(final[len(seen) :])
    else:
        write_patches(root, [Patch(patch.file, None if patch.after is None else seen, final, patch.mode)])


def _sync(folder: Path) -> None:
    with suppress(FileNotFoundError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
