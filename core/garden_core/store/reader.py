"""Files to memories, reading again only what changed."""

from pathlib import Path

from msgspec.structs import replace

from garden_core.clock import ZONE_LEAD, parse_time
from garden_core.errors import GardenError
from garden_core.formats import Format
from garden_core.formats.markdown import DATE
from garden_core.memory import Memory, Problem
from garden_core.store.cache import Cache
from garden_core.store.folder import Folder, Stamp


class Reader:
    def __init__(self, folder: Folder, format: Format) -> None:
        self.folder = folder
        self.format = format
        self._parsed: dict[str, tuple[Stamp, list[Memory] | Problem]] = {}
        self._first_seen = Cache(f"first seen in {folder.root}")

    def read(self, now: float) -> tuple[list[Memory], list[Problem]]:
        stamps = self._memory_files()
        parsed = {file: known for file, known in self._parsed.items() if stamps.get(file) == known[0]}
        fresh = {file: self._parse(file) for file in stamps if file not in parsed}
        self._guess_dates([found for found in fresh.values() if isinstance(found, list)], now)
        self._parsed = parsed | {file: (stamps[file], found) for file, found in fresh.items()}
        results = [self._parsed[file][1] for file in sorted(stamps)]
        memories = [memory for found in results if isinstance(found, list) for memory in found]
        return _with_unique_ids(memories), [found for found in results if isinstance(found, Problem)]

    def _memory_files(self) -> dict[str, Stamp]:
        """Each real file once, under its own name if that is a memory file's."""
        held = {file: stamp for file, stamp in self.folder.files.items() if self.format.holds(file)}
        seen: set[Path] = set()
        for file, target in sorted((file, stamp.target) for file, stamp in held.items() if stamp.target):
            if target in seen or target.relative_to(self.folder.root).as_posix() in held:
                del held[file]
            seen.add(target)
        return held

    def _parse(self, file: str) -> list[Memory] | Problem:
        try:
            return self.format.read(file, self.folder.read(file))
        except GardenError as error:
            return Problem(file, str(error))

    def _guess_dates(self, files: list[list[Memory]], now: float) -> None:
        """Date what states no date, in place. The first file time is kept, so appends make nothing younger."""
        undated = [(found, row) for found in files for row, m in enumerate(found) if m.dated == "file"]
        known = self._first_seen.get(found[row].id for found, row in undated)
        learned = {}
        for found, row in undated:
            memory = found[row]
            seen = min(self.folder.files[memory.file].modified, float(known.get(memory.id, "inf")))
            if (value := repr(seen).encode()) != known.get(memory.id):
                learned[memory.id] = value
            horizon = min(seen, now) + ZONE_LEAD
            mentioned = map(parse_time, DATE.findall(f"{memory.title} {memory.text}"))
            past = [time for time in mentioned if time is not None and time <= horizon]
            found[row] = replace(memory, created=max(past, default=seen), dated="text" if past else "file")
        self._first_seen.put(learned)


def _with_unique_ids(memories: list[Memory]) -> list[Memory]:
    """A copied file repeats its id; the copy is then known by its path."""
    seen: set[str] = set()
    for row, memory in enumerate(memories):
        if memory.id in seen:
            memories[row] = replace(memory, id=f"{memory.id}@{memory.file}")
        seen.add(memory.id)
    return memories
