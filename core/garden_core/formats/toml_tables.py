"""Where the tables of a valid TOML text lie, which no quick parser tells."""

import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

_STRING = r'''"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*\''''
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|(?P<line>^[ \t]*)?(?P<bracket>\[)|\]", re.M | re.S)


class TableHeader(NamedTuple):
    line: int
    """From 0."""
    key: tuple[str, ...]


def table_headers(text: str) -> Iterator[TableHeader]:
    depth = line = counted = 0
    for token in _TOKEN.finditer(text):
        if token["bracket"] and token["line"] is not None and not depth:
            line += text.count("\n", counted, token.start())
            counted = token.start()
            end = text.find("\n", counted)
            yield TableHeader(line, _key(text[counted : end if end >= 0 else None].strip()))
        depth += bool(token["bracket"]) - (token[0] == "]")


def table_end(lines: list[str], start: int) -> int:
    """The line after the table that opens at `start`, with its subtables but not the comments that follow."""
    headers = table_headers("".join(lines[start:]))
    own = next(headers).key
    others = (header.line for header in headers if header.key == own or header.key[: len(own)] != own)
    end = start + next(others, len(lines) - start)
    # Such a line is part of a string if it closes one.
    while re.fullmatch(r"\s*(?:#(?!.*(?:\"\"\"|''')).*)?\s*", lines[end - 1]):
        end -= 1
    return end


@lru_cache(maxsize=1_000)
def _key(header: str) -> tuple[str, ...]:
    key: list[str] = []
    table: Any = tomllib.loads(header)
    while isinstance(table, dict) and table:
        [(name, table)] = table.items()
        key.append(name)
    return tuple(key)
