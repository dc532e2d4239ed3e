"""Which files a folder holds, without ever leaving it."""

import os
import stat
import time
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

from msgspec import Struct

from garden_core.errors import GardenError
from garden_core.formats.editing import split_lines
from garden_core.formats.header import read_header
from garden_core.memory import Problem
from garden_core.places import locate
from garden_core.store.encoding import read_text

_SECOND = 1_000_000_000
_TICK = _SECOND // 50


class Stamp(Struct, frozen=True, array_like=True, gc=False):
    """Differs whenever a file's bytes may."""

    modified: float
    changed: int
    size: int
    inode: int
    target: str | None = None
    """The real file, if a symlink leads to it."""

    @classmethod
    def of(cls, status: os.stat_result, target: str | None = None) -> "Stamp":
        return cls(status.st_mtime, status.st_ctime_ns, status.st_size, status.st_ino, target)

    def is_settled(self, since: int) -> bool:
        """A second write within one tick of the file system's clock would leave the same stamp."""
        return not since - (_TICK if self.changed % _SECOND else 2 * _SECOND) < self.changed < time.time_ns()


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
        self.folders: set[str] = set()
        self.problems: list[Problem] = []
        self.links: dict[str, str] = {}
        """For each path through a symlink, where in the folder it leads. Nothing need be there."""
        self._targets: frozenset[str] = frozenset()
        self.header_keys: dict[str, tuple[str, ...]] = {}
        self.unsettled: set[str] = set()
        """Files that count as changed at the next look, whatever their stamps say."""
        self._text_at = lru_cache(maxsize=32)(lambda file, _stamp: text_of(root, file))

    def scan(self, suspects: Iterable[str] | None = None) -> set[str]:
        """Look again at these paths, or at everything. Returns the paths that came, went or changed."""
        before, files, started = self.files, dict(self.files), time.time_ns()
        looked = None if suspects is None or self.links else {*suspects, *self.unsettled}
        if looked is not None and all(self._restat(file, files) for file in looked):
            changed = {file for file in looked if files.get(file) != before.get(file)}
        else:
            folders = self.folders
            files, self.folders, self.problems, self.links = {}, set(), [], {}
            self._walk("", None, files, {self.root})
            self._targets = frozenset(self.links.values())
            self.problems.sort(key=attrgetter("file"))
            changed = set() if files == before else {file for file, _ in files.items() ^ before.items()}
            changed |= folders ^ self.folders  # even an empty one may be the sign of a format
        if self.unsettled:
            self._text_at.cache_clear()
        changed |= self.unsettled
        self.unsettled = {file for file in changed if file in files and not files[file].is_settled(started)}
        for file in changed:
            self.header_keys.pop(file, None)
        self.files = files
        return changed

    def is_linked_to(self, path: str) -> bool:
        """Whether a symlink shows this path under another name. Any thread may ask."""
        return path in self._targets or path.rpartition("/")[0] in self._targets

    def has_folder(self, name: str) -> bool:
        return (self.root / name).is_dir()

    def read(self, file: str) -> str:
        return read_text(locate(self.root, file))

    def text(self, file: str) -> str:
        return self._text_at(file, self.files[file]) if file in self.files else ""

    def header(self, file: str) -> tuple[str, ...]:
        """The keys of a file's front matter."""
        if (keys := self.header_keys.get(file)) is None:
            keys = self.header_keys[file] = tuple(read_header(split_lines(self.text(file))).fields)
        return keys

    def _restat(self, file: str, files: dict[str, Stamp]) -> bool:
        """Update one ordinary file. False if the path is, or was, something else."""
        if any(map(is_ignored, file.split("/"))):
            return True
        parent = file.rpartition("/")[0]
        was_other = file in self.folders or any(problem.file == file for problem in self.problems)
        if was_other or (parent and parent not in self.folders) or not file.isprintable():
            return False
        try:
            status = (self.root / file).lstat()
        except OSError:
            files.pop(file, None)
            return True
        if not stat.S_ISREG(status.st_mode):
            return False
        files[file] = Stamp.of(status)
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
                if target:
                    self.links[file] = target.relative_to(self.root).as_posix()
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
                files[file] = Stamp.of(status, self.links.get(file))
            elif stat.S_ISDIR(status.st_mode) and target not in above:
                self.folders.add(file)
                self._walk(f"{file}/", target, files, above | {target or self.root / file})


def text_of(root: Path, file: str) -> str:
    """A file's text, or "" if it is missing or unreadable."""
    try:
        return read_text(locate(root, file))
    except GardenError:
        return ""
