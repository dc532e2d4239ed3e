"""Hermes Agent: two short files of entries, with a section sign between them."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from garden_core.errors import GardenError
from garden_core.formats import editing
from garden_core.formats.base import Files, Format, Listing
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory, digest
from garden_core.places import locate
from garden_core.plan import Add

_LIMITS = {"MEMORY.md": 2_200, "USER.md": 1_375}
_SIGN = "§"
_WAIT_SECONDS = 10


@dataclass(unsafe_hash=True)
class Hermes(Format):
    name = "hermes"
    title = "Hermes Agent memory"
    home: str = ""

    def __post_init__(self) -> None:
        self.core_file = f"{self.home}MEMORY.md"

    def recognises(self, folder: Listing) -> bool:
        return _has_sign(folder, "") or _has_sign(folder, "memories/")

    def at(self, folder: Listing) -> Format:
        nested = any(f"memories/{name}" in folder.files for name in _LIMITS) and not _has_sign(folder, "")
        return Hermes("memories/" if nested else "")

    def holds(self, file: str) -> bool:
        return file in (self.home + name for name in _LIMITS)

    def read(self, file: str, text: str) -> list[Memory]:
        return [
            Memory(
                id=digest(file, entry), file=file, line=line, text=entry, core=True, priority=CORE_PRIORITY
            )
            for line, entry in _entries(text)
        ]

    def core_room(self, folder: Listing) -> int | None:
        return _LIMITS["MEMORY.md"] - _size(folder.text(f"{self.home}MEMORY.md"))

    def add(self, files: Files, new: Add) -> str:
        return _append(files, f"{self.home}MEMORY.md", new.text)

    def revive(self, files: Files, memory: Memory, original: str) -> None:
        _append(files, memory.file, memory.text)

    def rewrite(self, files: Files, memory: Memory, text: str) -> None:
        super().rewrite(files, memory, _one_entry(text))

    def retire(self, files: Files, memory: Memory) -> None:
        """An entry leaves with the sign after it; the last one, with the sign before it."""
        lines = files.lines(memory.file)
        signs = [number for number, line in enumerate(lines) if _is_sign(line)]
        if later := [number for number in signs if number >= memory.last_line]:
            del lines[memory.line - 1 : later[0] + 1]
        else:
            del lines[signs[-1] if signs else memory.line - 1 : memory.last_line]

    def admit(self, file: str, before: str, after: str) -> None:
        if not self.holds(file):
            return
        limit = _LIMITS[file.removeprefix(self.home)]
        if _size(after) > max(limit, _size(before)):
            raise GardenError(
                f"Hermes allows {limit:,} characters in {file}, and this makes {_size(after):,}. "
                "Shorten or retire an entry first."
            )

    @contextmanager
    def turn(self, root: Path) -> Iterator[None]:
        with ExitStack() as stack:
            for name in _LIMITS:
                lock = locate(root, f"{self.home}{name}.lock")
                made = not lock.exists()
                descriptor = os.open(lock, os.O_RDONLY | os.O_CREAT, 0o666)
                stack.callback(os.close, descriptor)
                _wait_for(descriptor, lock)
                if made:
                    stack.callback(_tidy, lock)
            yield


def _wait_for(descriptor: int, lock: Path) -> None:
    # Not a FileLock, which may delete a lock file on which Hermes is waiting.
    from filelock import lock_descriptor

    deadline = time.monotonic() + _WAIT_SECONDS
    while not lock_descriptor(descriptor, blocking=False):
        if time.monotonic() > deadline:
            raise GardenError(f"Hermes holds {lock.name}. Try again when it has finished.")
        time.sleep(0.005)


def _tidy(lock: Path) -> None:
    """Remove a lock file that Hermes never made, unless it is all that still shows whose folder this is."""
    files = [path for name in _LIMITS if (path := lock.with_name(name)).is_file()]
    other_locks = {path.with_name(f"{path.name}.lock") for path in files} - {lock}
    if any(map(Path.exists, other_locks)) or any(_SIGN.encode() in path.read_bytes() for path in files):
        lock.unlink(missing_ok=True)


def _has_sign(folder: Listing, home: str) -> bool:
    files = [home + name for name in _LIMITS if home + name in folder.files]
    texts = (text for text in map(folder.text, files) if _SIGN in text)
    return any(f"{file}.lock" in folder.files for file in files) or any(
        _is_sign(line) for text in texts for line in editing.bare_lines(text)
    )


def _is_sign(line: str) -> bool:
    return line.strip() == _SIGN


def _entries(text: str) -> Iterator[tuple[int, str]]:
    numbered = enumerate((line.rstrip() for line in editing.split_lines(text)), 1)
    for is_sign, group in groupby(numbered, lambda pair: _is_sign(pair[1])):
        lines = dict(group)
        if not is_sign and (entry := "\n".join(lines.values()).strip()):
            yield next(number for number, line in lines.items() if line), entry


def _size(text: str) -> int:
    return len(f"\n{_SIGN}\n".join(entry for _, entry in _entries(text)))


def _one_entry(text: str) -> str:
    if any(map(_is_sign, text.split("\n"))):
        raise GardenError(f"To Hermes a line with only {_SIGN} ends an entry. Remove that line.")
    return text


def _append(files: Files, file: str, text: str) -> str:
    lines = files.lines(file)
    end = max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)
    sign = f"{_SIGN}\n" if end and not _is_sign(lines[end - 1]) else ""
    editing.insert(lines, end, sign + _one_entry(text))
    return file
