"""Which files a folder holds, without ever leaving it."""

import os
import stat
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from garden_core.errors import GardenError
from garden_core.formats.editing import split_lines
from garden_core.formats.header import Header, read_header
from garden_core.memory import Problem
from garden_core.places import locate
from garden_core.store.encoding import read_text


class Stamp(NamedTuple):
    """Differs whenever a file's bytes may."""

    modified: float
    changed: int
    size: int
    target: Path | None = None
    """The real file, if a symlink leads to it."""


def is_ignored(name: str) -> bool:
    """Hidden files, and what editors and sync tools leave behind."""
    return (
        name.startswith((".", "~$"))
        or name == "node_modules"
        or ".sync-conflict-" in name
        or "conflicted copy" in name
    )


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, Stamp] = {}
        self.problems: list[Problem] = []
        self._headers: dict[str, tuple[Stamp, Header]] = {}
        self._text_at = lru_cache(maxsize=32)(lambda file, _stamp: text_of(root, file))

    def scan(self, changed: Iterable[str] | None = None) -> None:
        """Look again at these paths, or at everything."""
        files = dict(self.files)
        linked = any(stamp.target for stamp in files.values())
        if changed is None or linked or not all(self._restat(file, files) for file in changed):
            files, self.problems = {}, []
            self._walk("", None, files, {self.root})
        self.files = files

    def has_folder(self, name: str) -> bool:
        return (self.root / name).is_dir()

    def read(self, file: str) -> str:
        return read_text(locate(self.root, file))

    def text(self, file: str) -> str:
        return self._text_at(file, self.files[file]) if file in self.files else ""

    def header(self, file: str) -> Header:
        stamp, known = self.files[file], self._headers.get(file)
        if known is None or known[0] != stamp:
            known = self._headers[file] = stamp, read_header(split_lines(self.text(file)))
        return known[1]

    def _restat(self, file: str, files: dict[str, Stamp]) -> bool:
        """Update one ordinary file. False if the path is, or was, something else."""
        if any(map(is_ignored, file.split("/"))):
            return True
        try:
            status = (self.root / file).lstat()
        except OSError:
            return files.pop(file, None) is not None or not any(f.startswith(f"{file}/") for f in files)
        if not stat.S_ISREG(status.st_mode) or not file.isprintable():
            return False
        files[file] = Stamp(status.st_mtime, status.st_ctime_ns, status.st_size)
        return True

    def _walk(self, prefix: str, real: Path | None, files: dict[str, Stamp], above: set[Path]) -> None:
        try:
            with os.scandir(self.root / prefix) as found:
                entries = [entry for entry in found if not is_ignored(entry.name)]
        except OSError as error:
            self.problems.append(Problem(prefix or ".", f"it cannot be listed: {error.strerror}"))
            return
        for entry in entries:
            file = prefix + entry.name
            try:
                file.encode()
                target = locate(self.root, file) if real or entry.is_symlink() else None
                status = entry.stat()
            except UnicodeError:
                self.problems.append(Problem(ascii(file)[1:-1], "its name is not valid text; rename it"))
                continue
            except GardenError:
                if entry.name.endswith(".md") or entry.is_dir():
                    self.problems.append(Problem(file, "it is a link that leads outside the folder"))
                continue
            except OSError:
                continue  # gone since the listing, or a link to nothing
            if stat.S_ISREG(status.st_mode):
                files[file] = Stamp(status.st_mtime, status.st_ctime_ns, status.st_size, target)
            elif stat.S_ISDIR(status.st_mode) and target not in above:
                self._walk(f"{file}/", target, files, above | {target or self.root / file})


def text_of(root: Path, file: str) -> str:
    """A file's text, or "" if it is missing or unreadable."""
    try:
        return read_text(locate(root, file))
    except GardenError:
        return ""
