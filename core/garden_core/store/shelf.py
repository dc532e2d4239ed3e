"""What has been worked out about one folder, kept between runs. Arrays are mapped, not read."""

import mmap
import os
import pickle
import shutil
import struct
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import get_ident
from typing import Any, BinaryIO

import numpy as np

from garden_core.memory import digest
from garden_core.places import garden_cache

_HEAD = struct.Struct("12sIQ")
"""The edition of the code, then the checksum and the length of the contents."""
_ALIGNMENT = 64
_ERA, _OWNER = "era", "folder"


class Shelf:
    """It lies in the user's private cache, so its pickles are as much their own as their programs."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._seen: dict[str, tuple[int, int]] = {}

    def era(self) -> bytes:
        """A name that lasts until the shelf is cleared. Empty if the cache cannot be written."""
        with suppress(OSError):
            folder = garden_cache(self._root)
            with suppress(FileNotFoundError):
                if era := (folder / _ERA).read_bytes():
                    return era
            _sweep(folder.parent)
            (folder / _OWNER).write_bytes(os.fsencode(self._root))
            (folder / _ERA).write_bytes(era := os.urandom(16))
            return era
        return b""

    def take_new(self, name: str) -> Any:
        """None if it is missing, damaged, from other code, or as it was when last put or taken."""
        with (
            suppress(OSError, ValueError, struct.error),
            (garden_cache(self._root) / name).open("rb") as file,
        ):
            if self._seen.get(name) != (version := _version(file.fileno())):
                self._seen[name] = version
                return _unpacked(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)))
        return None

    def put(self, name: str, thing: object, era: bytes | None = None) -> None:
        """What was read in an earlier era may hold a purged text, and is dropped.

        A full or read-only cache costs only time.
        """
        era = self.era() if era is None else era
        if not era or era != self.era():
            return
        with suppress(OSError):
            folder = garden_cache(self._root)
            for abandoned in folder.glob(f"{name}.*"):  # by a process that was killed
                abandoned.unlink(missing_ok=True)
            draft = folder / f"{name}.{os.getpid()}-{get_ident()}"
            try:
                with draft.open("wb") as file:
                    _pack(thing, file)
                    version = _version(file.fileno())
                if era == self.era():
                    draft.replace(folder / name)
                    self._seen[name] = version
            finally:
                draft.unlink(missing_ok=True)

    def clear(self) -> None:
        """The era ends first, and a draft that takes its name during one pass goes in the next."""
        with suppress(OSError):
            folder = garden_cache(self._root)
            (folder / _ERA).unlink(missing_ok=True)
            for _ in range(2):
                shutil.rmtree(folder, ignore_errors=True)


def _sweep(shelves: Path) -> None:
    """Remove the shelves whose folders are gone, as they hold those folders' text."""
    for owner in shelves.glob(f"*/{_OWNER}"):
        with suppress(OSError):
            if (root := owner.read_bytes()) and not Path(os.fsdecode(root)).exists():
                shutil.rmtree(owner.parent)


def _version(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_ino, status.st_mtime_ns


def _pack(thing: object, file: BinaryIO) -> None:
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(thing, protocol=5, buffer_callback=buffers.append)
    contents = pickle.dumps((pickled, [buffer.raw().nbytes for buffer in buffers]))
    file.write(_HEAD.pack(_edition(), zlib.crc32(contents), len(contents)) + contents)
    for buffer in buffers:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        file.write(buffer.raw())
    file.flush()
    os.fsync(file.fileno())  # the arrays have no checksum, so a crash must not tear them


def _unpacked(data: memoryview) -> Any:
    edition, checksum, length = _HEAD.unpack_from(data)
    contents = data[_HEAD.size : (end := _HEAD.size + length)]
    if (edition, checksum) != (_edition(), zlib.crc32(contents)):
        return None
    pickled, sizes = pickle.loads(contents)
    buffers = []
    for size in sizes:
        start = end + -end % _ALIGNMENT
        buffers.append(data[start : (end := start + size)])
    return pickle.loads(pickled, buffers=buffers) if end == len(data) else None


@cache
def _edition() -> bytes:
    """Changes with any file of the engine, so that nothing is ever read by other rules than wrote it."""
    stamps = [np.__version__]
    for folder, _, names in os.walk(Path(__file__).parents[1]):
        if not folder.endswith("__pycache__"):
            statuses = (os.stat(f"{folder}/{name}") for name in names)  # noqa: PTH116 - pathlib is slow
            stamps += [f"{status.st_size} {status.st_mtime_ns}" for status in statuses]
    return digest(*sorted(stamps)).encode()
