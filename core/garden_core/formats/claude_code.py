"""Claude Code's auto-memory: one note a memory, and an index that is all the agent loads."""

import json
import re
from itertools import accumulate
from urllib.parse import quote

from garden_core.clock import iso
from garden_core.formats import editing
from garden_core.formats.base import Files, Format, Listing, Unloaded
from garden_core.formats.markdown import FILE_LINK, Page, link_target
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory
from garden_core.plan import Add
from garden_core.prose import has_words, plain, shorten, undated

INDEX = "MEMORY.md"
_LOADED_LINES, _LOADED_BYTES = 200, 25_000
_CORE_TYPES = ("user", "feedback")
_BETWEEN_POINTERS = re.compile(r"(\s+[·|]\s+|[;,]\s+)(?=\[)")
_LINE_START = re.compile(r"\s*(?:[-*+]|\d+[.)])?\s*")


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

    def add(self, files: Files, new: Add) -> str:
        summary = shorten(plain(undated(new.text)), 120)
        name = "-".join([*re.findall(r"[^\W_]+", summary.lower())[:5], new.id[:6]])[-60:]
        file = f"{name}.md"
        header = f"name: {name}\ndescription: {json.dumps(summary, ensure_ascii=False)}\ntype: project"
        editing.insert(
            files.lines(file), 0, f"---\n{header}\nmodified: {iso(new.created)}\n---\n\n{new.text}"
        )
        pointer = f"- [{re.sub(r'[][]', '', summary)}]({quote(file)})"
        heading = "## Insights" if new.kind == "insight" else "## Notes"
        editing.append_under(files.lines(INDEX), heading, pointer)
        return file

    def retire(self, files: Files, memory: Memory) -> None:
        if memory.file == INDEX:
            return super().retire(files, memory)
        files.delete(memory.file)
        if files.exists(INDEX):
            index = files.lines(INDEX)
            index[:] = filter(None, (_without_pointer(line, memory.file) for line in index))
        return None

    def unloaded(self, folder: Listing) -> list[Unloaded]:
        lines = editing.split_lines(folder.text(INDEX).rstrip())
        sizes = accumulate(len(line.encode()) for line in lines[:_LOADED_LINES])
        loaded = sum(size <= _LOADED_BYTES for size in sizes)
        return [Unloaded(INDEX, loaded + 1, len(lines))] if loaded < len(lines) else []

    def core_room(self, folder: Listing) -> int | None:
        index = folder.text(INDEX)
        spare_lines = _LOADED_LINES - len(editing.split_lines(index))
        return min(_LOADED_BYTES - len(index.encode()), spare_lines * _LOADED_BYTES // _LOADED_LINES)


def _without_pointer(line: str, note: str) -> str:
    """An index line without the pointer to this note and that pointer's own remark."""

    def targets(text: str) -> list[str]:
        return [link_target(INDEX, link) for link in FILE_LINK.findall(text)]

    def unlink(link: re.Match[str]) -> str:
        return "" if link_target(INDEX, link[1]) == note else link[0]

    if note not in targets(line):
        return line
    if set(targets(line)) == {note}:
        return ""
    body = line.rstrip("\r\n")
    marker = _LINE_START.match(body)[0]  # type: ignore[index]
    pieces = ["", *_BETWEEN_POINTERS.split(body[len(marker) :])]
    kept: list[str] = []
    for separator, part in zip(pieces[::2], pieces[1::2], strict=True):
        rest = FILE_LINK.sub(unlink, part)
        if set(targets(part)) != {note} and has_words(rest):
            kept.append(separator + rest if kept else rest)
    return marker + "".join(kept) + editing.ending(line)
