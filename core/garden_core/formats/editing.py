"""Change some lines of a file and leave every other byte as it is."""

import re

from rapidfuzz.distance import Indel

from garden_core.memory import Memory

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_OPENS_A_BLOCK = re.compile(r"[-*+] |\d+[.)] |#+ |\|")


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, only CR and LF end a line."""
    return _LINE.findall(text)


def ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def newline(lines: list[str]) -> str:
    """The line ending that a file uses."""
    return (lines and ending(lines[0])) or "\n"


def cut(lines: list[str], memory: Memory) -> None:
    start, end = memory.line - 1, memory.last_line
    before, after = lines[start - 1] if start else "", lines[end] if end < len(lines) else ""
    would_join = before.strip() and after.strip() and not _OPENS_A_BLOCK.match(after.lstrip())
    lines[start:end] = [newline(lines)] if would_join else []


def rewrite(lines: list[str], memory: Memory, text: str) -> None:
    """Replace a memory's text, keeping its marker, its indentation and the lines that stay the same."""
    start, end = memory.line - 1, memory.last_line
    source, old, new = lines[start:end], memory.text.split("\n"), text.split("\n")
    marker = source[0].rstrip().removesuffix(old[0])
    indent = marker if ">" in marker else " " * len(marker)
    eol = ending(source[0]) or newline(lines)
    result = [(indent + line).rstrip() + eol for line in new]
    for same in Indel.opcodes(old[1:], new[1:]).as_matching_blocks():
        result[same.b + 1 : same.b + 1 + same.size] = source[same.a + 1 : same.a + 1 + same.size]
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
    """Give a file new content, in its own line ending."""
    lines[:] = split_lines(re.sub(r"\r\n|\r|\n", newline(lines), text))


def bullet(text: str) -> str:
    return "- " + re.sub(r"\n(?=.)", "\n  ", text)


def append_under(lines: list[str], heading: str, text: str) -> None:
    """Add a block at the end of a section, which is opened at the end of the file if need be."""
    bare = [line.strip() for line in lines]
    if heading not in bare:
        gap = "\n" if bare and bare[-1] else ""
        insert(lines, len(lines), f"{gap}{heading}\n\n{text}")
        return
    start = bare.index(heading)
    end = next((n for n in range(start + 1, len(lines)) if re.match(r"#+ ", lines[n])), len(lines))
    while not bare[end - 1]:
        end -= 1
    insert(lines, end, text)
