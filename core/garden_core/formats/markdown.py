"""The three ways that Markdown holds memories: as blocks, as log sections, or as one note."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from garden_core.clock import day_of, parse_time
from garden_core.formats.blocks import Block, read_blocks
from garden_core.formats.editing import append_under, bare_lines, bullet
from garden_core.formats.header import read_header
from garden_core.memory import Memory, digest
from garden_core.plan import Add
from garden_core.prose import FENCED, OPENING_DATE

DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
FILE_LINK = re.compile(
    r"\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]"
    r"\(<?(?![a-zA-Z][\w+.-]*:|/)([^()<>#\n]+\.md)(?:#[^()\n]*?)?>?(?: \"[^\"\n]*\")?\)"
)
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]++)[^\[\]\n]*\]\]")
_HEADINGS = {"memory": "## Notes", "insight": "## Insights", "promotion": "## Lasting facts"}
_INLINE_CODE = re.compile(r"`[^`\n]*`")
_TAG = re.compile(r"(?<!\S)#(?![0-9a-fA-F]{3}(?:[0-9a-fA-F]{3})?\b)([^\W\d_][\w/-]*)")


def link_target(file: str, link: str) -> str:
    """The file that a relative link in this file means. It is a name to look up, never a path to open."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), unquote(link)))


def log_date(file: str) -> float | None:
    named = DATE.match(posixpath.basename(file))
    return parse_time(named[0]) if named else None


def append_entry(lines: list[str], new: Add) -> None:
    """Add a list item under the heading for its kind. What the garden derived says when."""
    text = new.text if new.kind == "memory" else f"{day_of(new.created)}: {new.text}"
    append_under(lines, _HEADINGS[new.kind], bullet(text))


class Page:
    """One Markdown file. Keyword arguments of its methods are fields for each memory."""

    def __init__(self, file: str, text: str, *, yaml_header: bool = True) -> None:
        self.file = file
        self.lines = bare_lines(text)
        self.header = header = read_header(self.lines, as_yaml=yaml_header)
        created = header.time("created", "date", "modified")
        self._tags = header.items("tags")
        self._stated: dict[str, Any] = {
            "file": file,
            "created": created or 0.0,
            "dated": "file" if created is None else "stated",
            "speaker": header.text("speaker", "author"),
            "names": tuple(filter(None, (header.text("name"), header.text("title")))),
        }

    def blocks(self, **fields: Any) -> list[Memory]:
        blocks = read_blocks(self.lines, self.header.length)
        return [self._from_block(block, fields) for block in blocks if block.is_memory]

    def log(self, created: float, **fields: Any) -> list[Memory]:
        fields |= {"created": created, "dated": "stated", "history": True}
        memories = []
        for first, *rest in self._sections():
            if first.is_memory:
                memories.append(self._from_block(first, fields))
            elif any(block.is_memory for block in rest):
                end = max(block.end for block in rest if block.kind != "rule")
                section = {"unit": "section", "context": first.context[:-1]}
                memories.append(self._memory(first.start, self._between(first.start, end), fields | section))
        return memories

    def note(self, **fields: Any) -> list[Memory]:
        body = range(self.header.length, len(self.lines))
        filled = [number for number in body if self.lines[number].strip()]
        if not filled:
            return []
        own = {"id": self.file.removesuffix(".md"), "unit": "note", "title": self.header.text("description")}
        return [self._memory(filled[0], self._between(filled[0], filled[-1] + 1), own | fields)]

    def _sections(self) -> Iterator[list[Block]]:
        """Each `##` heading with the blocks under it, and each block outside a section alone."""
        group: list[Block] = []
        for block in read_blocks(self.lines, self.header.length):
            if group and (group[0].depth != 2 or block.depth in (1, 2)):
                yield group
                group = []
            group.append(block)
        if group:
            yield group

    def _between(self, start: int, end: int) -> str:
        return "\n".join(line.rstrip() for line in self.lines[start:end])

    def _from_block(self, block: Block, fields: dict[str, Any]) -> Memory:
        created = None if "created" in fields else _date_of(block)
        dated = {} if created is None else {"created": created, "dated": "stated"}
        return self._memory(block.start, block.text, {"context": block.context} | dated | fields)

    def _memory(self, start: int, text: str, fields: dict[str, Any]) -> Memory:
        tags, links = (*fields.get("tags", ()), *self._tags), fields.get("links", ())
        if "#" in text or "[" in text:
            prose = _INLINE_CODE.sub("", FENCED.sub("", text))
            tags += (*_TAG.findall(prose),)
            links += (
                *_WIKI_LINK.findall(prose),
                *(link_target(self.file, to) for to in FILE_LINK.findall(prose)),
            )
        own = {"line": start + 1, "text": text, "tags": _unique(tags), "links": _unique(links)}
        return Memory(**{"id": digest(self.file, text), **self._stated, **fields, **own})


def _date_of(block: Block) -> float | None:
    opening = OPENING_DATE.match(block.text)
    own = parse_time(opening[1]) if opening else None
    return _heading_date(block.context) if own is None else own


@lru_cache(maxsize=1)
def _heading_date(context: tuple[str, ...]) -> float | None:
    dates = (date for heading in reversed(context) for date in DATE.findall(heading))
    return next((time for time in map(parse_time, dates) if time is not None), None)


def _unique(names: tuple[str, ...]) -> tuple[str, ...]:
    return names and tuple(dict.fromkeys(names))
