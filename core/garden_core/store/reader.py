"""Files to memories, reading again only what changed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress, count
from operator import attrgetter, ne
from typing import NamedTuple
from zlib import crc32

from msgspec.structs import replace

from garden_core.clock import EARLIEST, LATEST, ZONE_LEAD, parse_time
from garden_core.errors import GardenError
from garden_core.formats import Format
from garden_core.formats.markdown import DATE
from garden_core.memory import Memory
from garden_core.store.cache import Cache
from garden_core.store.columns import Lens
from garden_core.store.folder import Folder
from garden_core.store.table import Table

_FILE = attrgetter("file")
_LARGE = 100_000

Print = tuple[int, int]
"""The length of a text and its checksum."""


@lru_cache(maxsize=4)
def parse(format: Format, file: str, text: str) -> tuple[Memory, ...]:
    """Remembered, as a change reads its file for the preview, the write and the next snapshot."""
    return tuple(format.read(file, text))


class _Found(NamedTuple):
    memories: list[Memory]
    flaw: str = ""
    appended: bool = False
    """These come after the file's known memories, rather than in their place."""


class Reader:
    def __init__(self, folder: Folder, format: Format, table: Table) -> None:
        self.folder = folder
        self.format = format
        self.table = table
        """What the files say, in the order of their names and lines."""
        self.flaws: dict[str, str] = {}
        """What is wrong with each file that could not be read whole."""
        self.prints: dict[str, Print] = {}
        """Of each large file that was sound when last read."""
        self._twice = self._linked_twice()
        self._first_seen = Cache(f"first seen in {folder.root}")

    def read(self, changed: Iterable[str]) -> None:
        twice = self._linked_twice()
        files, self._twice = {*changed, *(twice ^ self._twice)}, twice
        held = (f for f in files if f in self.folder.files and f not in twice and self.format.holds(f))
        prints = {file: self.prints.pop(file) for file in files & self.prints.keys()}
        fresh = {file: self._parse(file, prints.get(file)) for file in held}
        self._guess_dates([found.memories for found in fresh.values()])
        self.flaws = {file: flaw for file, flaw in self.flaws.items() if file not in files}
        self.flaws |= {file: found.flaw for file, found in fresh.items() if found.flaw}
        old, cuts = self.table.memories, []
        for file in sorted(files):
            found, _, appended = fresh.get(file) or _Found([])
            end = bisect_right(old, file, key=_FILE)
            start = end if appended else bisect_left(old, file, key=_FILE)
            same = next(compress(count(), map(ne, found, old[start:end])), min(len(found), end - start))
            if same < max(len(found), end - start):
                cuts.append((start + same, end, found[same:]))
        if cuts:
            self.table = self.table.spliced(cuts)

    def look_through(self, lens: Lens) -> None:
        if lens.edition != self.table.lens.edition:
            self.table = Table.of(self.table.memories, lens)

    def as_of(self, now: float) -> Table:
        """A date in a text that still lies ahead is no guess at when it was written."""
        table, columns = self.table, self.table.columns
        early = table.picked(
            ~columns["undated"] & ~columns["stated"] & (columns["created"] > now + ZONE_LEAD)
        )
        seen = self._seen(list(early.values()))
        return table.edited({row: _dated(memory, seen[memory.id], now) for row, memory in early.items()})

    def _linked_twice(self) -> set[str]:
        """Each real file is read once, under its own name if that is a memory file's."""
        files, seen, twice = self.folder.files, set(), set()
        for file in sorted(filter(self.format.holds, files.keys() & self.folder.links.keys())):
            target = self.folder.links[file]
            if target in seen or (target in files and self.format.holds(target)):
                twice.add(file)
            seen.add(target)
        return twice

    def _parse(self, file: str, before: Print | None) -> _Found:
        try:
            text = self.folder.read(file)
            if before and (more := self._appended(file, text, before)) is not None:
                found = _Found(more, appended=True)
            else:
                memories = list(parse(self.format, file, text))
                found = _Found(memories, self.format.flaw(text, memories))
            if len(text) > _LARGE and not found.flaw:
                self.prints[file] = _print(text)
            return found
        except GardenError as error:
            if isinstance(error.__cause__, OSError):  # which may pass, and leave the stamp as it is
                self.folder.unsettled.add(file)
            return _Found([], str(error))

    def _appended(self, file: str, text: str, before: Print) -> list[Memory] | None:
        """None if more has happened to the file than the adding of whole lines."""
        known = text[: before[0]]
        if _print(known) != before:
            return None
        if len(known) == len(text):
            return []
        return self.format.read_appended(file, text, len(known)) if known.endswith("\n") else None

    def _guess_dates(self, files: list[list[Memory]]) -> None:
        """Date what states no date, in place."""
        undated = [(found, row) for found in files for row, m in enumerate(found) if m.dated == "file"]
        seen = self._seen([found[row] for found, row in undated])
        for found, row in undated:
            found[row] = _dated(found[row], seen[found[row].id], LATEST)

    def _seen(self, memories: list[Memory]) -> dict[str, float]:
        """The first file time of each stays: appends make nothing younger."""
        known = self._first_seen.get(memory.id for memory in memories)
        seen = {}
        for memory in memories:
            first = parse_time(known.get(memory.id, b"").decode(errors="replace"))
            modified = max(self.folder.files[memory.file].modified, EARLIEST + 1)
            seen[memory.id] = min(modified, LATEST if first is None else first)
        stored = {id: repr(time).encode() for id, time in seen.items()}
        self._first_seen.put({id: value for id, value in stored.items() if value != known.get(id)})
        return seen


def _print(text: str) -> Print:
    return len(text), crc32(text.encode(errors="surrogatepass"))


def _dated(memory: Memory, seen: float, now: float) -> Memory:
    mentioned = map(parse_time, DATE.findall(f"{memory.title} {memory.text}"))
    past = [time for time in mentioned if time is not None and time <= min(seen, now) + ZONE_LEAD]
    return replace(memory, created=max(past, default=seen), dated="text" if past else "file")
