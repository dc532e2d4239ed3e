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
from typing import Any

import numpy as np

from garden_core.memory import digest
from garden_core.places import garden_cache

_HEAD = struct.Struct("12sIQ")
"""The edition of the code, then the checksum and the length of the contents."""
_ALIGNMENT = 64


class Shelf:
    """It lies in the user's private cache, so its pickles are as much their own as their programs."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._seen: dict[str, tuple[int, int]] = {}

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

    def put(self, name: str, thing: object) -> None:
        """A full or read-only cache costs only time."""
        buffers: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(thing, protocol=5, buffer_callback=buffers.append)
        contents = pickle.dumps((pickled, [buffer.raw().nbytes for buffer in buffers]))
        with suppress(OSError):
            draft = self._folder() / f"{name}.{os.getpid()}-{get_ident()}"
            try:
                with draft.open("wb") as file:
                    file.write(_HEAD.pack(_edition(), zlib.crc32(contents), len(contents)) + contents)
                    for buffer in buffers:
                        file.write(bytes(-file.tell() % _ALIGNMENT))
                        file.write(buffer.raw())
                    file.flush()
                    os.fsync(file.fileno())  # the arrays have no checksum, so a crash must not tear them
                    self._seen[name] = _version(file.fileno())
                draft.replace(draft.with_name(name))
            finally:
                draft.unlink(missing_ok=True)

    def clear(self) -> None:
        shutil.rmtree(garden_cache(self._root), ignore_errors=True)

    def _folder(self) -> Path:
        """A new shelf takes the place of those whose folders are gone, as they hold those folders' text."""
        folder = garden_cache(self._root)
        if not (folder / "folder").exists():
            for other in folder.parent.glob("*/folder"):
                with suppress(OSError):
                    if (root := other.read_bytes()) and not Path(os.fsdecode(root)).exists():
                        shutil.rmtree(other.parent)
            (folder / "folder").write_bytes(os.fsencode(self._root))
        return folder


def _version(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_ino, status.st_mtime_ns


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
