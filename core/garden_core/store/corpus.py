"""Everything that a folder says at one moment, before any model has read it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import msgspec

from garden_core.errors import GardenError, Unreadable
from garden_core.formats import Format
from garden_core.formats.base import IndexFault, Unloaded
from garden_core.formats.plain import Plain
from garden_core.memory import Memory, Problem
from garden_core.places import STATE, config_dir
from garden_core.settings import S, Settings, UserSettings, parse_settings
from garden_core.store.columns import Columns, Lens
from garden_core.store.encoding import read_text
from garden_core.store.ledger import StoredMark
from garden_core.store.patch import Patch
from garden_core.store.people import People
from garden_core.store.table import Rows, Table

SETTINGS_FILE = f"{STATE}/config.toml"
CROWDED = 0.9
"""The share of the size limit at which room is made."""


# No repr: debuggers and crash reports would print every memory.
@dataclass(frozen=True, repr=False)
class Corpus:
    root: Path
    format: Format
    settings: Settings
    table: Table
    retired: tuple[Memory, ...]
    people: People
    problems: tuple[Problem, ...]
    unloaded: tuple[Unloaded, ...]
    core_room: int | None
    marks: tuple[StoredMark, ...]
    """Those in force, but for the recalls, which each memory has itself."""
    pending: tuple[tuple[int, Patch], ...]
    """Edits that the agent has yet to make, each with its journal entry."""
    find_index_faults: Callable[[], list[IndexFault]] = field(default=list, compare=False)

    @classmethod
    def of(cls, memories: Sequence[Memory], settings: Settings, people: People) -> "Corpus":
        """Memories that come from no folder."""
        table = Table.of(memories, Lens.of(people, settings))
        return cls(Path(), Plain(), settings, table, (), people, (), (), None, (), ())

    @property
    def memories(self) -> tuple[Memory, ...]:
        """In the order of their files and lines. A memory's index here is its row everywhere."""
        return self.table.memories

    @property
    def columns(self) -> Columns:
        return self.table.columns

    @cached_property
    def edition(self) -> str:
        """Changes with all that the models' work depends on, and not with a pin or a recall."""
        substance = self.columns["substance"].tobytes() + msgspec.msgpack.encode(self.settings)
        return blake2b(substance, digest_size=16).hexdigest()

    @property
    def active(self) -> int:
        """How many count towards the size limit."""
        return int((~self.columns["shelved"] & ~self.columns["core"]).sum())

    @property
    def is_crowded(self) -> bool:
        """Whether the garden is so near its size limit that a cycle is due."""
        return self.format.has_shelf and self.active >= CROWDED * self.settings.reflection.active_limit

    @cached_property
    def index_faults(self) -> tuple[IndexFault, ...]:
        return tuple(self.find_index_faults())

    @cached_property
    def rows(self) -> Mapping[str, int]:
        return Rows(self.table)

    @cached_property
    def retired_by_id(self) -> dict[str, Memory]:
        return {memory.id: memory for memory in self.retired}

    @cached_property
    def verdicts(self) -> frozenset[str]:
        """The keys of the questions that a person has settled."""
        return frozenset(mark.value for mark in self.marks if mark.kind == "verdict")

    @cached_property
    def pending_marks(self) -> list[StoredMark]:
        """The marks of the edits that the agent has yet to make."""
        edits = {(entry, patch.file) for entry, patch in self.pending}
        return [mark for mark in self.marks if (mark.entry, mark.file) in edits] if edits else []

    @cached_property
    def awaiting(self) -> frozenset[str]:
        """The ids of the memories that a pending edit will change."""
        changing = ("retired", "rewritten", "fields")
        return frozenset(mark.memory for mark in self.pending_marks if mark.kind in changing)

    @cached_property
    def withheld(self) -> frozenset[str]:
        """The ids of derived memories that nobody has verified since one of their sources was superseded."""
        lost = {mark.memory: mark.at for mark in self.marks if mark.kind == "superseded"}
        return frozenset(
            memory.id
            for memory in self.table.picked(self.columns["derived"]).values()
            for source in memory.sources
            if source in lost and (memory.verified is None or memory.verified < lost[source])
        )

    def retired_memory(self, id: str) -> Memory:
        if id in self.retired_by_id:
            return self.retired_by_id[id]
        if id in self.rows:
            raise GardenError(f"{id} is not retired. Retire it first.")
        raise GardenError(f"No retired memory has the id {id}. `garden list --retired` gives the ids.")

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


def read_user_settings() -> UserSettings:
    return read_settings(UserSettings, config_dir() / "config.toml")
