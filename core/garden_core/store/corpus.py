"""Everything that a folder says at one moment, before any model has read it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from garden_core.errors import GardenError, Unreadable
from garden_core.formats import FORMATS, Format, recognise
from garden_core.formats.base import IndexFault, Unloaded
from garden_core.memory import Memory, Problem
from garden_core.places import STATE, locate
from garden_core.settings import S, Settings, parse_settings
from garden_core.store import ledger
from garden_core.store.census import Census, graves_in
from garden_core.store.encoding import read_text
from garden_core.store.folder import Folder
from garden_core.store.ledger import Ledger, StoredMark
from garden_core.store.marks import with_marks
from garden_core.store.patch import Patch
from garden_core.store.people import People, read_people
from garden_core.store.reader import Reader

SETTINGS_FILE = f"{STATE}/config.toml"


@dataclass(frozen=True)
class Corpus:
    root: Path
    format: Format
    settings: Settings
    memories: tuple[Memory, ...]
    """In the order of their files and lines. A memory's index here is its row everywhere."""
    retired: tuple[Memory, ...]
    people: People
    problems: tuple[Problem, ...]
    unloaded: tuple[Unloaded, ...]
    index_faults: tuple[IndexFault, ...]
    core_room: int | None
    marks: tuple[StoredMark, ...]
    pending: tuple[tuple[int, Patch], ...]
    """Edits that the agent has yet to make, each with its journal entry."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return {memory.id: row for row, memory in enumerate(self.memories)}

    @cached_property
    def verdicts(self) -> frozenset[str]:
        """The keys of the questions that a person has settled."""
        return frozenset(mark.value for mark in self.marks if mark.kind == "verdict")

    @cached_property
    def awaiting(self) -> frozenset[str]:
        """The ids of the memories that a pending edit will change."""
        edits = {(entry, patch.file) for entry, patch in self.pending}
        changed = (mark for mark in self.marks if mark.kind in ("retired", "rewritten", "fields"))
        return frozenset(mark.memory for mark in changed if (mark.entry, mark.file) in edits)

    @cached_property
    def withheld(self) -> frozenset[str]:
        """The ids of derived memories that nobody has verified since one of their sources was superseded."""
        lost = {mark.memory: mark.at for mark in self.marks if mark.kind == "superseded"}
        return frozenset(
            memory.id
            for memory in self.memories
            for source in memory.sources
            if source in lost and (memory.verified is None or memory.verified < lost[source])
        )

    def holds(self, memory: Memory) -> bool:
        """Whether a memory from an earlier reading is still here with the same text."""
        row = self.rows.get(memory.id)
        return row is not None and self.memories[row].text == memory.text


def read_settings(kind: type[S], path: Path) -> S:
    try:
        return parse_settings(kind, read_text(path) if path.exists() else "", str(path))
    except (OSError, Unreadable) as error:
        raise GardenError(
            f"The settings in {path} cannot be used: {error}. Repair or remove the file."
        ) from error


class Source:
    """Reads a folder again and again. A changed file costs that file's parsing."""

    def __init__(self, root: Path, format: Format | None) -> None:
        self.ledger = Ledger(root)
        self._folder = Folder(root)
        self._chosen_format = format
        self._reader: Reader | None = None
        self._settings = self._read_settings()

    def read(self, now: float, changed: Iterable[str] | None = None) -> Corpus:
        folder = self._folder
        folder.scan(changed)
        format = (self._chosen_format or self._recognise()).at(folder)
        if self._reader is None or self._reader.format != format:
            self._reader = Reader(folder, format)
        found, problems = self._reader.read(now)
        people, people_problems = read_people(folder.root)
        problems += [*folder.problems, *people_problems]
        try:
            self._settings = self._read_settings()
        except GardenError as error:
            problems.append(Problem(SETTINGS_FILE, str(error)))
        try:
            marks, pending = self.ledger.marks(), self.ledger.pending()
            census = Census(found, graves_in(marks))
            memories = with_marks(census.living, marks, census.retired)
        except GardenError as error:
            marks, pending, census = [], [], Census(found, [])
            memories = census.living
            problems.append(Problem(ledger.FILE, str(error).replace(ledger.FILE, "it", 1)))
        return Corpus(
            root=folder.root,
            format=format,
            settings=self._settings,
            memories=tuple(memories),
            retired=tuple(census.retired),
            people=people,
            problems=tuple(problems),
            unloaded=tuple(format.unloaded(folder)),
            index_faults=tuple(format.index_faults(folder, found)),
            core_room=format.core_room(folder),
            marks=tuple(marks),
            pending=tuple(pending),
        )

    def _recognise(self) -> Format:
        """A folder whose notes have all been retired has lost its signs, but not its owner."""
        format = recognise(self._folder)
        if format is FORMATS[-1]:
            with suppress(GardenError):
                notes = (grave for grave in graves_in(self.ledger.marks()) if grave.memory.unit == "note")
                return next((grave.owner(format) for grave in notes), format)
        return format

    def _read_settings(self) -> Settings:
        return read_settings(Settings, locate(self._folder.root, SETTINGS_FILE))
