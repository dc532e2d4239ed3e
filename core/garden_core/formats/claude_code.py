"""Claude Code's auto-memory: one note a memory, and an index that is all the agent loads."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate

from garden_core.clock import iso
from garden_core.formats import editing
from garden_core.formats.base import Files, Format, IndexFault, Listing, Unloaded
from garden_core.formats.claude_index import INDEX, add_pointer, drop_pointers, reword_pointers, targets
from garden_core.formats.markdown import FILE_LINK, Page
from garden_core.formats.overflow import move_blocks, slug
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.formats.summaries import LONGEST, refreshed, summary_of
from garden_core.memory import Memory
from garden_core.plan import Add, Revise
from garden_core.prose import gist

_LOADED_LINES, _LOADED_BYTES = 200, 25_000
_CORE_TYPES = ("user", "feedback")
_MORE = "more-memories.md"
_MORE_TITLE = "More memories, for which the index has no room"
_DESCRIPTION = re.compile(r"^([ \t]*)description:[^\r\n]*(?:\r?\n\1[ \t]+[^\r\n]*)*", re.M)
_POINTER_LINES, _POINTER_BYTES = 4, 100
"""The room that the index keeps for its pointer to what has overflowed."""


class ClaudeCode(Format):
    name = "claude-code"
    title = "Claude Code memory"

    def recognises(self, folder: Listing) -> bool:
        headers = (folder.header(file) for file in folder.files if "/" not in file and self.holds(file))
        return bool(FILE_LINK.search(folder.text(INDEX))) or any(
            "name" in header and "description" in header for header in headers
        )

    def read(self, file: str, text: str) -> list[Memory]:
        page = Page(file, text)
        if file == INDEX:
            blocks = page.blocks(core=True, priority=CORE_PRIORITY)
            return [block for block in blocks if not FILE_LINK.search(block.text)]
        kind = page.header.text("type")
        core = kind in _CORE_TYPES
        return page.note(
            sector=kind, tags=(kind,) if kind else (), core=core, priority=CORE_PRIORITY if core else 1
        )

    def unloaded(self, folder: Listing) -> list[Unloaded]:
        index = folder.text(INDEX).rstrip()
        first = editing.split_lines(index[: _LOADED_BYTES + 1])[:_LOADED_LINES]
        loaded = sum(size <= _LOADED_BYTES for size in accumulate(len(line.encode()) for line in first))
        lines = len(editing.bare_lines(index))
        return [Unloaded(INDEX, loaded + 1, lines, lines - loaded)] if loaded < lines else []

    def core_room(self, folder: Listing) -> int | None:
        index = folder.text(INDEX)
        spare_lines = _LOADED_LINES - len(editing.bare_lines(index))
        return min(_LOADED_BYTES - len(index.encode()), spare_lines * _LOADED_BYTES // _LOADED_LINES)

    def to_evict(self, gap: Unloaded, text: str, lightest: Sequence[Memory]) -> list[Memory]:
        lines = editing.split_lines(text)
        spare_lines = _LOADED_LINES - _POINTER_LINES - len(lines)
        spare_bytes = _LOADED_BYTES - _POINTER_BYTES - len(text.encode())
        evicted: list[int] = []
        # A line is as weighty as the weightiest note on it.
        for ranks, start, end in sorted(_movable(lines, lightest), key=lambda block: max(block[0])):
            if spare_lines >= 0 and spare_bytes >= 0:
                break
            evicted += ranks
            spare_lines += end - start
            spare_bytes += len("".join(lines[start:end]).encode())
        return [lightest[rank] for rank in dict.fromkeys(evicted)]

    def index_faults(self, folder: Listing, memories: Sequence[Memory]) -> list[IndexFault]:
        pointed = _pointed(folder.text(INDEX))
        # What is hidden or outside the folder is not looked at, so it is not judged.
        dead = [note for note in pointed if note not in folder.files and "/." not in f"/{note}"]
        unseen = {m.file: m for m in memories if m.file not in pointed and m.file != INDEX}
        reached = [link for m in memories if m.file in pointed and m.file != INDEX for link in m.links]
        while reached:
            if note := unseen.pop(reached.pop(), None):
                reached += note.links
        return [
            *(IndexFault("dead_pointer", INDEX, note) for note in dead),
            *(IndexFault("unlisted", INDEX, note) for note in unseen),
        ]

    def mend(self, fault: IndexFault, note: Memory | None) -> Revise:
        def revise(text: str) -> str:
            lines = editing.split_lines(text)
            if note:
                add_pointer(lines, note.file, _title(note))
            else:
                drop_pointers(lines, fault.note)
            return "".join(lines)

        return Revise(INDEX, revise)

    def add(self, files: Files, new: Add) -> str:
        summary = summary_of(new.text)
        name = f"{slug(summary)}-{new.id[:6]}".lstrip("-")
        file = f"{name}.md"
        header = f"name: {name}\ndescription: {json.dumps(summary, ensure_ascii=False)}\ntype: project"
        editing.insert(
            files.lines(file), 0, f"---\n{header}\nmodified: {iso(new.created)}\n---\n\n{new.text}"
        )
        add_pointer(files.lines(INDEX), file, summary, "## Insights" if new.kind == "insight" else "## Notes")
        return file

    def rewrite(self, files: Files, memory: Memory, text: str) -> None:
        """The agent loads the index and picks notes by their descriptions, so neither may lag behind."""
        super().rewrite(files, memory, text)
        if memory.unit != "note":
            return
        reword, lines = partial(refreshed, old=memory.text, new=text), files.lines(memory.file)
        for index in filter(files.exists, {INDEX, _MORE} - {memory.file}):
            reword_pointers(files.lines(index), memory.file, reword)
        if (title := reword(memory.title)) != memory.title:
            header = "".join(lines[: memory.line - 1])
            value = json.dumps(title, ensure_ascii=False)
            header = _DESCRIPTION.sub(lambda found: f"{found[1]}description: {value}", header, count=1)
            lines[: memory.line - 1] = editing.split_lines(header)

    def retire(self, files: Files, memory: Memory) -> None:
        if memory.file == INDEX:
            super().retire(files, memory)
        else:
            files.delete(memory.file)

    def reindex(self, files: Files, changed: Sequence[str]) -> None:
        gone = {file for file in changed if not files.exists(file)}
        for index in (INDEX, _MORE) if gone else ():
            for note in gone.intersection(targets("".join(files.lines(index)))):
                drop_pointers(files.lines(index), note)

    def revive(self, files: Files, memory: Memory, original: str) -> None:
        if files.exists(memory.file) or not original:
            super().revive(files, memory, original)
        else:
            files.lines(memory.file)[:] = editing.split_lines(original)
            add_pointer(files.lines(INDEX), memory.file, _title(memory))

    def evict(self, files: Files, out_of: str, memories: Sequence[Memory]) -> None:
        if starts := {start for _, start, _ in _movable(files.lines(INDEX), memories)}:
            if not files.exists(_MORE):
                header = f"name: {_MORE.removesuffix('.md')}\ndescription: {_MORE_TITLE}\ntype: reference"
                editing.insert(files.lines(_MORE), 0, f"---\n{header}\n---")
            move_blocks(files, INDEX, starts, lambda _: _MORE)
            add_pointer(files.lines(INDEX), _MORE, _MORE_TITLE)


@lru_cache(maxsize=1)
def _pointed(index: str) -> dict[str, None]:
    return dict.fromkeys(targets(index))


def _title(note: Memory) -> str:
    return summary_of(note.title) or gist(note, LONGEST)


def _movable(index: list[str], memories: Sequence[Memory]) -> list[tuple[list[int], int, int]]:
    """The lines of each block that is one of these memories or points only to them, after their positions."""
    notes = {memory.file: n for n, memory in enumerate(memories) if memory.file not in (INDEX, _MORE)}
    facts = {memory.line - 1: n for n, memory in enumerate(memories) if memory.file == INDEX}
    movable = []
    for block in editing.blocks_of(index):
        pointed = targets(block.text) if block.is_memory else []
        if block.start in facts:
            movable.append(([facts[block.start]], block.start, block.end))
        elif pointed and all(note in notes for note in pointed):
            movable.append(([notes[note] for note in pointed], block.start, block.end))
    return movable
