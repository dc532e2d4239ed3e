"""Lay the ledger's marks over the memories, following each through renames and small edits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
from msgspec.structs import asdict, replace

from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory
from garden_core.store.ledger import StoredMark, damaged
from garden_core.store.table import Table

SMALL_EDIT = 80
"""The least likeness, out of 100, at which changed text is still the same memory."""
_JOURNAL_ONLY = ("added", "retired", "restored", "label", "superseded")


class Follower:
    """Finds today's row of a memory that was marked some time ago."""

    def __init__(self, table: Table, marks: Sequence[StoredMark], retired: Sequence[Memory]) -> None:
        self._table, self._memories = table, table.memories
        present = table.picked(table.holding("id", {mark.memory for mark in marks}))
        self._by_id = {memory.id: row for row, memory in present.items()}
        self._lost = [mark for mark in marks if mark.memory not in self._by_id]
        self._rewritten = {mark.text: mark.value for mark in marks if mark.kind == "rewritten"}
        self._retired = {memory.id for memory in retired}
        self._retired_texts = {memory.text for memory in retired}
        self._found: dict[tuple[str, str], int | None] = {}

    def find(self, mark: StoredMark) -> int | None:
        if (mark.memory, mark.text) not in self._found:
            self._found[mark.memory, mark.text] = self._look_for(mark)
        return self._found[mark.memory, mark.text]

    def _look_for(self, mark: StoredMark) -> int | None:
        if mark.memory in self._by_id or mark.memory in self._retired:
            return self._by_id.get(mark.memory)
        text = mark.text
        for _ in self._rewritten:
            stays = any(self._memories[row].file == mark.file for row in self._by_text.get(text, ()))
            if stays or text not in self._rewritten:
                break
            text = self._rewritten[text]
        if rows := self._by_text.get(text):
            return min(rows, key=lambda row: self._memories[row].file != mark.file)
        if text in self._retired_texts:
            return None
        # A file that is gone may have been renamed as well as edited. Recalls are too many to look that far.
        nearby = self._by_file.get(mark.file) or (None if mark.kind == "recall" else self._texts)
        return _most_alike(text, nearby) if nearby else None

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {row: memory.text for row, memory in enumerate(self._memories)}

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        sought = {*(mark.text for mark in self._lost), *self._rewritten.values()}
        rows = defaultdict(list)
        for row, memory in self._table.picked(self._table.holding("text", sought)).items():
            rows[memory.text].append(row)
        return rows

    @cached_property
    def _by_file(self) -> dict[str, dict[int, str]]:
        sought = self._table.holding("file", {mark.file for mark in self._lost})
        texts: dict[str, dict[int, str]] = defaultdict(dict)
        for row, memory in self._table.picked(sought).items():
            texts[memory.file][row] = memory.text
        return texts


def _most_alike(text: str, others: dict[int, str]) -> int | None:
    from rapidfuzz import fuzz, process

    alike = process.extractOne(text, others, scorer=fuzz.ratio, score_cutoff=SMALL_EDIT)
    return alike[2] if alike else None


@dataclass(frozen=True)
class Marks:
    """The marks in force."""

    deeds: tuple[StoredMark, ...]
    recalls: Mapping[StoredMark, list[float]]

    def laid_over(self, table: Table, retired: Sequence[Memory]) -> Table:
        deeds = self.deeds
        table = table.without(table.holding("id", (mark.memory for mark in deeds if mark.kind == "label")))
        # Recalls come last, since the others look further for their memory.
        marks = [*deeds, *self.recalls]
        follower = Follower(table, marks, retired)
        about = (mark for mark in marks if mark.memory and mark.kind not in _JOURNAL_ONLY)
        found = [(mark, row) for mark in about if (row := follower.find(mark)) is not None]
        ids_now = {mark.memory: table.memories[row].id for mark, row in found}
        superseded = {mark.memory for mark in deeds if mark.kind == "superseded"}
        marked: dict[int, Memory] = {}
        recalls: dict[int, list[float]] = defaultdict(list)
        for mark, row in found:
            if mark.kind == "recall":
                recalls[row] += self.recalls[mark]
                continue
            # A source that lost a contradiction keeps the id under which it lost.
            follows = mark.kind == "link" or (mark.kind == "source" and mark.value not in superseded)
            value = ids_now.get(mark.value, mark.value) if follows else mark.value
            marked[row] = _with_mark(marked.get(row, table.memories[row]), mark, value)
        return table.edited(marked).recalled(recalls)


def _with_mark(memory: Memory, mark: StoredMark, value: str) -> Memory:
    match mark.kind:
        case "pin":
            return replace(memory, pinned=value != "off")
        case "verify":
            return replace(memory, verified=max(mark.at, memory.verified or mark.at))
        case "authored":
            return replace(memory, self_authored=True)
        case "formative":
            return replace(memory, formative=True)
        case "link" if value not in memory.links:
            return replace(memory, links=(*memory.links, value))
        case "tag" if value not in memory.tags:
            return replace(memory, tags=(*memory.tags, value))
        case "source":
            priority = max(memory.priority, CORE_PRIORITY)
            return replace(memory, sources=(*memory.sources, value), core=True, priority=priority)
        case "fields":
            try:
                given = msgspec.json.decode(value, type=dict[str, str | float])
                return msgspec.convert(asdict(memory) | given | {"file": memory.file}, Memory)
            except msgspec.DecodeError as error:
                raise damaged(error) from error
    return memory
