"""The pointers in Claude Code's index. One line may hold several, each with a remark."""

import re
from collections.abc import Callable
from urllib.parse import quote

from garden_core.formats import editing
from garden_core.formats.markdown import FILE_LINK, link_target

INDEX = "MEMORY.md"
_NEXT_PART = re.compile(r"\s+[·|•](?:\s+|$)")
_POINTER = re.compile(
    r"\[(?P<title>.*?)(?P<link>\]\(.*?\)[\s—–:-]*)(?P<remark>.*?)(?=\s+[·|•](?:\s|$)|[\s;,]*$)"
)
_SEPARATOR = re.compile(r"(?:\s+[·|•]|[;,])\s+$")


def targets(text: str) -> list[str]:
    return [link_target(INDEX, link) for link in FILE_LINK.findall(text)]


def add_pointer(lines: list[str], note: str, title: str, heading: str = "## Notes") -> None:
    if note not in targets("".join(lines)):
        # The agent opens the name as it is written, so only what would end the link is escaped.
        link = re.sub(r"[\s()<>#%:]", lambda found: quote(found[0]), note)
        editing.append_under(lines, heading, f"- [{re.sub(r'[][]', '', title)}]({link})")


def reword_pointers(lines: list[str], note: str, reword: Callable[[str], str]) -> None:
    """Pass the title and the remark of each pointer to this note through a function."""
    for number, line in enumerate(lines):
        end = len(line.rstrip("\r\n"))
        for link in reversed(list(FILE_LINK.finditer(line))):
            if link_target(INDEX, link[1]) == note and (parts := _POINTER.match(line, link.start(), end)):
                title, remark = (reword(parts[name]) for name in ("title", "remark"))
                if (title, remark) != (parts["title"], parts["remark"]):
                    title, remark = (re.sub(r"[][]", "", text) for text in (title, remark))
                    line = f"{line[: parts.start()]}[{title}{parts['link']}{remark}{line[parts.end() :]}"
            end = link.start()
        lines[number] = line


def drop_pointers(lines: list[str], note: str) -> None:
    for number in reversed(range(len(lines))):
        line = lines[number]
        if set(found := targets(line)) == {note}:
            editing.cut(lines, number, _end_of_item(lines, number))
        elif note in found:
            body = line.rstrip("\r\n")
            while note in targets(body):
                body = _without_first(body, note)
            lines[number] = body + editing.ending(line)


def _end_of_item(lines: list[str], start: int) -> int:
    """A pointer's remark may run on over indented lines."""
    indent = lines[start].removesuffix(lines[start].lstrip(" \t"))
    runs_on = re.compile(rf"{indent}[ \t]+(?![-*+] |\d+[.)] )\S")
    ends = (n for n in range(start + 1, len(lines)) if not runs_on.match(lines[n]) or targets(lines[n]))
    return next(ends, len(lines))


def _without_first(line: str, note: str) -> str:
    """A line of several pointers without the first to this note, its remark and one separator."""
    links = list(FILE_LINK.finditer(line))
    at = targets(line).index(note)
    link, limit = links[at], links[at + 1].start() if at + 1 < len(links) else len(line)
    head = line[: link.start()]
    separator = _SEPARATOR.search(head)
    if at and not separator:  # it is a part of another pointer's remark
        return head.rstrip() + line[link.end() :]
    part = _NEXT_PART.search(line, link.end(), limit)
    if part or limit < len(line):
        return head + line[part.end() if part else limit :]
    return head[: separator.start()] if separator else head
