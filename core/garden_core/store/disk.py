"""Put patches on disk atomically, beside an agent that writes whenever it likes and takes no lock."""

import os
import signal
import stat
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from garden_core.errors import Conflict, GardenError
from garden_core.places import locate
from garden_core.store.encoding import read_whole
from garden_core.store.patch import Patch

_OPENING_SECONDS = 0.02
"""How long a program may take to open a file that it has just found."""
_WRITING_SECONDS = 0.1
"""How long it may then take to write, where the system cannot tell whether it has finished."""
_PATIENCE_SECONDS = 3
_OPEN_AT_ONCE = 100
_TRIES = 20
# Only the holder of the folder's lock writes, so one name is enough, and recovery knows what to clear.
_TEMPORARY = ".garden-write.tmp"


def read_bytes(root: Path, file: str) -> bytes | None:
    path = locate(root, file)
    try:
        return read_whole(path) if os.path.lexists(path) else None
    except GardenError as error:
        raise GardenError(f"{file} cannot be changed: {error}.") from error


def require_writable(root: Path, file: str) -> None:
    """A rename would replace a read-only file without complaint, so its mode is honoured here."""
    path = locate(root, file)
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    for place in (folder, path) if os.path.lexists(path) else (folder,):
        if not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
            raise GardenError(
                f"{place} is read-only, so nothing was changed. Make it writable, or open a copy."
            )


def write_patches(root: Path, patches: Sequence[Patch]) -> None:
    for start in range(0, len(patches), _OPEN_AT_ONCE):
        with ExitStack() as open_files:
            replaced = []
            try:
                for patch in patches[start : start + _OPEN_AT_ONCE]:
                    if old := _write(locate(root, patch.file), patch, open_files):
                        replaced.append((patch, *old))
            finally:
                if replaced:
                    time.sleep(_WRITING_SECONDS if _is_written(replaced[0][1]) is None else _OPENING_SECONDS)
                for patch, file, seen in replaced:
                    _rescue(root, patch, file, seen)


def clear_litter(root: Path, patch: Patch) -> None:
    """Remove what an interrupted write leaves, and the folders that were made for a file that is gone."""
    path = locate(root, patch.file)
    with suppress(OSError):
        path.with_name(_TEMPORARY).unlink()
    for folder in path.parents[: min(patch.new_folders, len(path.parts) - len(root.parts) - 1)]:
        with suppress(OSError):
            folder.rmdir()


def _write(path: Path, patch: Patch, open_files: ExitStack) -> tuple[BinaryIO, bytes] | None:
    """Returns the file that was replaced, still open, and what had been read from it."""
    temporary = path.with_name(_TEMPORARY)
    for _ in range(_TRIES):
        old = open_files.enter_context(path.open("rb")) if path.exists() else None
        if old and not _wait_for_writers(old) and _grants_leases(temporary):
            raise Conflict(
                f"Another program keeps {patch.file} open for writing. Try again when it has finished."
            )
        status = os.fstat(old.fileno()) if old else None
        seen = old.read() if old else None
        data = patch.onto(seen)
        try:
            if data is not None:
                _stage(temporary, data, status, patch.mode)
            # Staging takes long enough for someone to save by renaming.
            if (path.stat().st_ino if path.exists() else None) != (status and status.st_ino):
                continue
            if data is None:
                path.unlink(missing_ok=True)
            else:
                temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
        _sync(path.parent)
        return (old, seen) if old and seen is not None else None
    raise Conflict(f"Another program keeps replacing {patch.file}. Try again when it has finished.")


def _stage(temporary: Path, data: bytes, old: os.stat_result | None, mode: int | None) -> None:
    _make_folder(temporary.parent)
    temporary.unlink(missing_ok=True)
    with temporary.open("xb") as file:
        _give_like(temporary, old or temporary.parent.stat())
        if (mode := stat.S_IMODE(old.st_mode) if old else mode) is not None:
            temporary.chmod(mode)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _give_like(folder, folder.parent.stat())


def _give_like(path: Path, model: os.stat_result) -> None:
    """Under sudo, the agent must still be able to write its own files."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, model.st_uid, model.st_gid)


def _rescue(root: Path, patch: Patch, old: BinaryIO, seen: bytes) -> None:
    """Carry over what was written to the replaced file after we read it."""
    _wait_for_writers(old)
    old.seek(0)
    final = old.read()
    if final == seen:
        return
    if final.startswith(seen):
        with locate(root, patch.file).open("ab") as file:
            file.write(final[len(seen) :])
        return
    try:
        write_patches(root, [Patch(patch.file, None if patch.after is None else seen, final, patch.mode)])
    except Conflict:
        # It rewrote the very lines that we changed. Its version stands, and our change is taken back.
        write_patches(root, [Patch(patch.file, read_bytes(root, patch.file), final, patch.mode)])
        raise


def _grants_leases(temporary: Path) -> bool:
    """A network file system may refuse a lease even on a file that nobody is writing."""
    try:
        _stage(temporary, b"", None, None)
        with temporary.open("rb") as file:
            return _is_written(file) is False
    finally:
        temporary.unlink(missing_ok=True)


def _wait_for_writers(file: BinaryIO) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _is_written(file):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True


def _is_written(file: BinaryIO) -> bool | None:
    """Whether any program has this file open for writing, when Linux refuses a lease. None if unknown."""
    if sys.platform != "linux":
        return None
    import fcntl

    try:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease would send SIGIO, which kills
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return True
    except OSError:
        return None
    return False


def _sync(folder: Path) -> None:
    with suppress(OSError):  # not every file system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
