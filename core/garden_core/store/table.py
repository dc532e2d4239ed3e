"""Memories beside their columns. A change costs Python work for the changed rows only."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np
from msgspec import structs

from garden_core.arrays import Flags, Ints, among
from garden_core.memory import Memory
from garden_core.store.columns import RECORD, Columns, Lens, hashed, hashes
from garden_core.store.people import People

_WHOLE = np.dtype((np.void, RECORD.itemsize))
"""NumPy copies records field by field, and plain bytes many times faster."""


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    memories: tuple[Memory, ...]
    columns: Columns
    lens: Lens

    @classmethod
    def of(cls, memories: Sequence[Memory], lens: Lens) -> "Table":
        return cls(tuple(memories), lens.columns(memories), lens)

    def holding(self, column: str, texts: Iterable[str]) -> Flags:
        """Which rows have one of these texts in a column of hashes."""
        return among(self.columns[column], hashes(texts))

    def picked(self, chosen: Flags) -> dict[int, Memory]:
        return {row: self.memories[row] for row in np.flatnonzero(chosen).tolist()}

    def values(self, column: str, value_of: Callable[[Memory], str]) -> tuple[list[str], Ints]:
        """The distinct texts behind a column of hashes, and which of them each row has."""
        # Not np.unique, which would make the hook import numpy.ma.
        keys = self.columns[column].copy()
        order = keys.argsort(kind="stable")
        opens, number = np.ones(len(keys), bool), np.empty(len(keys), int)
        opens[1:] = np.diff(keys[order]) != 0
        number[order] = opens.cumsum() - 1
        return [value_of(self.memories[row]) for row in order[opens].tolist()], number

    def spoken_by(self, people: People, newcomer: str) -> "Table":
        """With one more person known, who can speak only where they are named."""
        name = newcomer.casefold()
        named = {
            row: m
            for row, m in enumerate(self.memories)
            if m.speaker or name in f"{m.text}{m.title}{m.context}".casefold()
        }
        return Table(self.memories, self.columns, replace(self.lens, people=people)).edited(named)

    def edited(self, edits: Mapping[int, Memory]) -> "Table":
        table = self._with(edits)
        if edits:
            table.columns[list(edits)] = self.lens.columns(list(edits.values()))
        return table

    def numbered(self, copies: Mapping[int, Memory]) -> "Table":
        """As `edited`, where only the ids are new. A log can hold very many copies."""
        table, rows = self._with(copies), list(copies)
        if copies:
            columns, ids = table.columns, hashes(memory.id for memory in copies.values())
            columns["substance"][rows] ^= columns["id"][rows] ^ ids
            columns["id"][rows], columns["numbered"][rows] = ids, True
        return table

    def recalled(self, times: Mapping[int, Iterable[float]]) -> "Table":
        """With more recalls of some rows. They touch one column, so nothing is hashed again."""
        old = self.memories
        recalls = {row: tuple(sorted({*old[row].recalls, *more})) for row, more in times.items()}
        table = self._with({row: structs.replace(old[row], recalls=own) for row, own in recalls.items()})
        if times:
            table.columns["recalled"][list(times)] = True
        return table

    def without(self, dropped: Flags) -> "Table":
        if not dropped.any():
            return self
        memories = tuple(compress(self.memories, (~dropped).tolist()))
        return Table(memories, self.columns.view(_WHOLE)[~dropped].view(RECORD), self.lens)

    def spliced(self, cuts: Sequence[tuple[int, int, Sequence[Memory]]]) -> "Table":
        """Each run of rows, from a start to an end and in order, gives way to other memories."""
        fresh = Table.of([memory for _, _, memories in cuts for memory in memories], self.lens)
        runs, done, used = [], 0, 0
        for start, end, memories in cuts:
            runs += [(self, slice(done, start)), (fresh, slice(used, used + len(memories)))]
            done, used = end, used + len(memories)
        runs.append((self, slice(done, None)))
        return Table(
            tuple(chain.from_iterable(table.memories[run] for table, run in runs)),
            np.concatenate([table.columns[run].view(_WHOLE) for table, run in runs]).view(RECORD),
            self.lens,
        )

    def _with(self, edits: Mapping[int, Memory]) -> "Table":
        """Beside a copy of the old columns, for the caller to mend."""
        if not edits:
            return self
        memories = list(self.memories)
        for row, memory in edits.items():
            memories[row] = memory
        return Table(tuple(memories), self.columns.view(_WHOLE).copy().view(RECORD), self.lens)


class Rows(Mapping[str, int]):
    """The row of each id. Sorting the hashes takes a tenth of the time that a dict would."""

    def __init__(self, table: Table) -> None:
        self._memories, self._order = table.memories, table.columns["id"].argsort()
        self._rising = table.columns["id"][self._order]

    def __getitem__(self, id: str) -> int:
        place = self._rising.searchsorted(np.uint64(hashed(id)))
        if place == len(self) or self._memories[row := int(self._order[place])].id != id:
            raise KeyError(id)
        return row

    def __iter__(self) -> Iterator[str]:
        return (memory.id for memory in self._memories)

    def __len__(self) -> int:
        return len(self._memories)
