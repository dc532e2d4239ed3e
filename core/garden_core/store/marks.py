"""Lay the ledger's marks over the memories, following each through renames and small edits."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace
from rapidfuzz import fuzz, process

from garden_core.clock import parse_time
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory
from garden_core.store.ledger import StoredMark

_SMALL_EDIT = 85
"""The least likeness, out of 100, at which changed text is still the same memory."""


class Follower:
    """Finds today's row of a memory that was marked some time ago."""

    def __init__(self, memories: Sequence[Memory], marks: Sequence[StoredMark]) -> None:
        self._memories = memories
        self._rewritten = {(m.file, m.text): m.value for m in marks if m.kind == "rewritten"}
        self._retired = {mark.memory for mark in marks if mark.kind == "retired"}

    def find(self, mark: StoredMark) -> int | None:
        if mark.memory in self._by_id:
            return self._by_id[mark.memory]
        if mark.memory in self._retired:
            return None
        text = mark.text
        for _ in self._rewritten:
            if text in self._by_text or (mark.file, text) not in self._rewritten:
                break
            text = self._rewritten[mark.file, text]
        if rows := self._by_text.get(text):
            return min(rows, key=lambda row: self._memories[row].file != mark.file)
        alike = process.extractOne(
            text, self._by_file[mark.file], scorer=fuzz.ratio, score_cutoff=_SMALL_EDIT
        )
        return alike[2] if alike else None

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {memory.id: row for row, memory in enumerate(self._memories)}

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, memory in enumerate(self._memories):
            rows[memory.text].append(row)
        return rows

    @cached_property
    def _by_file(self) -> dict[str, dict[int, str]]:
        texts: dict[str, dict[int, str]] = defaultdict(dict)
        for row, memory in enumerate(self._memories):
            texts[memory.file][row] = memory.text
        return texts


def with_marks(memories: list[Memory], marks: Sequence[StoredMark]) -> list[Memory]:
    follower, marked = Follower(memories, marks), list(memories)
    for mark in marks:
        if (
            mark.memory
            and mark.kind not in ("retired", "rewritten")
            and (row := follower.find(mark)) is not None
        ):
            marked[row] = _with_mark(marked[row], mark)
    return marked


def _with_mark(memory: Memory, mark: StoredMark) -> Memory:
    match mark.kind:
        case "pin":
            return replace(memory, pinned=mark.value != "off")
        case "verify":
            return replace(memory, verified=max(mark.at, memory.verified or mark.at))
        case "formative":
            return replace(memory, formative=True)
        case "link":
            return replace(memory, links=(*memory.links, mark.value))
        case "tag":
            return replace(memory, tags=(*memory.tags, mark.value))
        case "recall":
            return replace(
                memory, recalls=tuple(sorted({*memory.recalls, parse_time(mark.value) or mark.at}))
            )
        case "source":
            priority = max(memory.priority, CORE_PRIORITY)
            return replace(memory, sources=(*memory.sources, mark.value), core=True, priority=priority)
    return memory
