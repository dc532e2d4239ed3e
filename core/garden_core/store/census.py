"""Tell the living from the retired, and give each an id of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from garden_core.arrays import among
from garden_core.errors import Conflict
from garden_core.formats import Format, format_named
from garden_core.memory import Memory
from garden_core.store.ledger import StoredMark, damaged
from garden_core.store.table import Table


class Grave(Struct, frozen=True):
    """What the ledger keeps of a retired memory."""

    memory: Memory
    format: str
    copies: int
    """How many with this text its file had, retired ones included. When all are there, none is retired."""
    entry: int | None = None

    def owner(self, present: Format) -> Format:
        """The format that retired it, which the folder may no longer look like."""
        return present if present.name == self.format else format_named(self.format)


def graves_in(marks: Sequence[StoredMark]) -> list[Grave]:
    """Those that were not restored, oldest first."""
    graves: dict[tuple[str, str], Grave] = {}
    for mark in marks:
        if mark.kind in ("retired", "restored"):
            graves.pop((mark.memory, mark.text), None)
        if mark.kind == "retired":
            try:
                grave = msgspec.json.decode(mark.value, type=Grave)
            except msgspec.DecodeError as error:
                raise damaged(error) from error
            graves[mark.memory, mark.text] = replace(grave, entry=mark.entry)
    return list(graves.values())


class Census:
    """Copies are numbered in order, passing over retired numbers, so that retiring one renames no other."""

    def __init__(self, found: Sequence[Memory], graves: Sequence[Grave]) -> None:
        standing = _standing(found, graves)
        buried = {(grave.memory.id, grave.memory.text) for grave in standing}
        self._taken: set[str] = set()
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        self.living = [self._named(memory, buried) for memory in found if not memory.retired]
        # A format with a place for retired memories has the better copy of those that lie there.
        lying = [memory for memory in found if memory.retired]
        claimed = {memory.id for memory in lying}
        kept = [replace(g.memory, retired=True) for g in reversed(standing) if g.memory.id not in claimed]
        self.retired = [self._named(memory, set()) for memory in (*lying, *kept)]

    def _named(self, memory: Memory, reserved: set[tuple[str, str]]) -> Memory:
        id = memory.id
        while id in self._taken or (reserved and (id, memory.text) in reserved):
            id = f"{memory.id}~{next(self._numbers[memory.id])}"
        self._taken.add(id)
        return memory if id == memory.id else replace(memory, id=id)


def living_and_retired(found: Table, graves: Sequence[Grave]) -> tuple[Table, list[Memory]]:
    """A census of the few rows whose id or life is in question."""
    ids, retired = found.columns["id"], found.columns["retired"]
    rising = np.sort(ids)
    contested = retired | found.columns["numbered"] | among(ids, rising[1:][rising[1:] == rising[:-1]])
    contested |= found.holding("id", (grave.memory.id for grave in graves))
    contested |= found.holding("text", (grave.memory.text for grave in graves))
    asked = found.picked(contested)
    census = Census(list(asked.values()), graves)
    living = zip((row for row, memory in asked.items() if not memory.retired), census.living, strict=True)
    renamed = {row: memory for row, memory in living if memory is not asked[row]}
    return found.numbered(renamed).without(retired), census.retired


def _standing(found: Sequence[Memory], graves: Sequence[Grave]) -> list[Grave]:
    """A memory that is in its file, by a `git checkout` say, is not retired."""
    groups = defaultdict(list)
    for grave in graves:
        groups[grave.memory.file, grave.memory.text].append(grave)
    present = Counter((m.file, m.text) for m in found) if graves else Counter()
    return [g for key, group in groups.items() for g in group[: max(0, group[-1].copies - present[key])]]


def find_again(present: Sequence[Memory], wanted: Sequence[Memory]) -> list[Memory]:
    """Each wanted memory in a fresh reading, known by its text. Among copies, the likeliest."""
    copies: dict[tuple[str, str], dict[int, Memory]] = defaultdict(dict)
    for position, memory in enumerate(present):
        copies[memory.file, memory.text][position] = memory
    found, positions = [], {memory.id: position for position, memory in enumerate(present)}
    for memory in wanted:
        if not (own := copies[memory.file, memory.text]):
            raise Conflict(
                f"The memory at {memory.place} has changed or gone since it was read. Look at it again."
            )
        same = own.get(positions.get(memory.id, -1))
        if same and (same.context, same.line) == (memory.context, memory.line):
            found.append(own.pop(positions[memory.id]))
            continue
        distances = {position: _distance(memory, copy) for position, copy in own.items()}
        found.append(own.pop(min(distances, key=distances.__getitem__)))
    return found


def _distance(memory: Memory, copy: Memory) -> tuple[bool, bool, bool, int]:
    moved = abs(copy.line - memory.line)
    return copy.context != memory.context, bool(moved), copy.id != memory.id, moved
