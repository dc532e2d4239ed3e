"""Change some lines of a file and leave every other byte as it is."""

import json
import re
from collections.abc import Sequence

from garden_core.formats.blocks import Block, read_blocks
from garden_core.formats.header import read_header
from garden_core.memory import Memory
from garden_core.prose import unix_line_ends

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_INTERRUPTS = re.compile(r" {0,3}(?:[-*+]|1[.)]|#{1,6})[ \t]+\S")
_KIND_OF_LINE = re.compile(r"\s*(?:(\d+[.)] )|([-*+] )|(\|))")


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, only CR and LF end a line."""
    return _LINE.findall(text)


def bare_lines(text: str) -> list[str]:
    """The same lines without their endings."""
    lines = unix_line_ends(text).split("\n")
    return lines if lines[-1] else lines[:-1]


def ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def bare(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def shared_runs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """Each run of lines that stays the same: its start in the old, in the new, and its length.

    The last one is empty, and lies at the end of both.
    """
    from rapidfuzz.distance import Indel

    return [(run.a, run.b, run.size) for run in Indel.opcodes(old, new).as_matching_blocks()]


def blocks_of(lines: list[str]) -> list[Block]:
    return read_blocks(bare(lines), read_header(lines).length)


def newline(lines: list[str]) -> str:
    """The line ending that a file uses."""
    return (lines and ending(lines[0])) or "\n"


def cut(lines: list[str], start: int, end: int) -> None:
    """Take out a block, leaving a blank line where its neighbours would otherwise become one."""
    before, after = lines[start - 1] if start else "", lines[end] if end < len(lines) else ""
    one, other = _KIND_OF_LINE.match(before), _KIND_OF_LINE.match(after)
    siblings = one and other and one.lastindex == other.lastindex
    under_heading = re.match(r"#{1,6} ", before)
    would_join = (
        before.strip() and after.strip() and not (siblings or under_heading or _INTERRUPTS.match(after))
    )
    in_table = all("|" in line for line in (before, lines[start], after)) and not (other and not other[3])
    lines[start:end] = [newline(lines)] if would_join and not in_table else []


def rewrite(lines: list[str], memory: Memory, text: str) -> None:
    """Replace a memory's text, keeping its marker, its indentation and the lines that stay the same."""
    start, end = memory.line - 1, memory.last_line
    if memory.unit == "section" and not re.match(r" {0,3}##[ \t]|.*\n-+$", text, re.M):
        text = memory.text.partition("\n")[0] + "\n\n" + text  # or it would join the section above
    source, old, new = lines[start:end], memory.text.split("\n"), text.split("\n")
    marker = source[0].rstrip().removesuffix(old[0])
    indent = marker if ">" in marker else " " * len(marker)
    eol = ending(source[0]) or newline(lines)
    result = [(indent + line).rstrip() + eol for line in new]
    for was, at, size in shared_runs(old[1:], new[1:]):
        result[at + 1 : at + 1 + size] = source[was + 1 : was + 1 + size]
    result[0] = source[0] if old[0] == new[0] else marker + new[0] + eol
    result = [line if ending(line) else line + eol for line in result]
    result[-1] = result[-1].rstrip("\r\n") + ending(source[-1])
    lines[start:end] = result


def insert(lines: list[str], at: int, text: str) -> None:
    eol = newline(lines)
    if at and not ending(lines[at - 1]):
        lines[at - 1] += eol
    lines[at:at] = [line + eol for line in text.split("\n")]


def replace_all(lines: list[str], text: str) -> None:
    """Give a file new content. Lines that stay keep their endings, and new ones take the file's."""
    eol, new = newline(lines), split_lines(text)
    result = [line.rstrip("\r\n") + eol * bool(ending(line)) for line in new]
    for was, at, size in shared_runs(bare(lines), bare(new)):
        for step in range(size):
            if ending(lines[was + step]) and ending(new[at + step]):
                result[at + step] = lines[was + step]
    lines[:] = result


def json_like(model: str, value: object) -> str:
    """JSON that is laid out as the model is. An empty model has the layout of the native index."""
    indented = re.search(r"[\r\n]([ \t]+)\S", model)
    indent = indented[1] if indented else None if '"' in model else "  "
    separators = (",", ":") if indent is None and '": ' not in model else None
    text = json.dumps(value, indent=indent, separators=separators, ensure_ascii=model.isascii())
    return text.replace("\n", newline(split_lines(model))) + model[len(model.rstrip()) :]


def bullet(text: str) -> str:
    return "- " + re.sub(r"\n(?=.)", "\n  ", text)


def append_under(lines: list[str], heading: str, text: str) -> None:
    """Add a list item at the end of a section, which is opened at the end of the file if need be."""
    last = None
    for block in blocks_of(lines):
        if last and block.kind == "heading":
            break
        if (last and block.kind != "rule") or (block.kind == "heading" and block.text == heading):
            last = block
    if last:
        insert(lines, last.end, text if last.kind == "item" else f"\n{text}")
    else:
        gap = "\n" if lines and lines[-1].strip() else ""
        insert(lines, len(lines), f"{gap}{heading}\n\n{text}")
