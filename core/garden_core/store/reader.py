"""Files to memories, reading again only what changed."""

from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from garden_core.clock import LATEST, ZONE_LEAD, parse_time
from garden_core.errors import GardenError
from garden_core.formats import Format
from garden_core.formats.markdown import DATE
from garden_core.memory import Memory, Problem
from garden_core.store.cache import Cache
from garden_core.store.folder import Folder, Stamp


@lru_cache(maxsize=4)
def parse(format: Format, file: str, text: str) -> tuple[Memory, ...]:
    """Remembered, as a change reads its file for the preview, the write and the next snapshot."""
    return tuple(format.read(file, text))


class Reader:
    def __init__(self, folder: Folder, format: Format) -> None:
        self.folder = folder
        self.format = format
        self._parsed: dict[str, tuple[Stamp, list[Memory], str]] = {}
        self._first_seen = Cache(f"first seen in {folder.root}")

    def read(self, now: float) -> tuple[list[Memory], list[Problem]]:
        stamps = self._memory_files()
        parsed = {file: known for file, known in self._parsed.items() if stamps.get(file) == known[0]}
        fresh = {file: self._parse(file) for file in stamps if file not in parsed}
        self._guess_dates([memories for memories, _ in fresh.values()], now)
        self._parsed = parsed | {file: (stamps[file], *found) for file, found in fresh.items()}
        results = sorted(self._parsed.items())
        memories = [memory for _, (_, found, _) in results for memory in found]
        return memories, [Problem(file, flaw) for file, (_, _, flaw) in results if flaw]

    def _memory_files(self) -> dict[str, Stamp]:
        """Each real file once, under its own name if that is a memory file's."""
        held = {file: stamp for file, stamp in self.folder.files.items() if self.format.holds(file)}
        seen: set[Path] = set()
        for file, target in sorted((file, stamp.target) for file, stamp in held.items() if stamp.target):
            if target in seen or target.relative_to(self.folder.root).as_posix() in held:
                del held[file]
            seen.add(target)
        return held

    def _parse(self, file: str) -> tuple[list[Memory], str]:
        """A file's memories, and what is wrong with it."""
        try:
            text = self.folder.read(file)
            memories = list(parse(self.format, file, text))
            return memories, self.format.flaw(text, memories)
        except GardenError as error:
            return [], str(error)

    def _guess_dates(self, files: list[list[Memory]], now: float) -> None:
        """Date what states no date, in place. The first file time stays: appends make nothing younger."""
        undated = [(found, row) for found in files for row, m in enumerate(found) if m.dated == "file"]
        known = self._first_seen.get(found[row].id for found, row in undated)
        learned = {}
        for found, row in undated:
            memory = found[row]
            first = parse_time(known.get(memory.id, b"").decode(errors="replace")) or LATEST
            seen = min(self.folder.files[memory.file].modified, first)
            if (value := repr(seen).encode()) != known.get(memory.id):
                learned[memory.id] = value
            horizon = min(seen, now) + ZONE_LEAD
            mentioned = map(parse_time, DATE.findall(f"{memory.title} {memory.text}"))
            past = [time for time in mentioned if time is not None and time <= horizon]
            found[row] = replace(memory, created=max(past, default=seen), dated="text" if past else "file")
        self._first_seen.put(learned)
