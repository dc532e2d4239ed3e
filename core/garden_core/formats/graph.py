"""The knowledge graph of the MCP reference server: one JSON object a line, one memory an observation."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import Struct, field

from garden_core.formats import editing
from garden_core.formats.base import Files, Format, Listing
from garden_core.memory import Memory, digest
from garden_core.plan import Add

_ENTITY_LINE = re.compile(r'"type"\s*:\s*"entity"', re.I)
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}]')


class _Record(Struct, rename="camel"):
    """An entity or a relation."""

    type: Literal["entity", "relation"]
    name: str = ""
    entity_type: str = ""
    observations: list[str] = []
    source: str = field(name="from", default="")
    to: str = ""


@dataclass(unsafe_hash=True)
class Graph(Format):
    name = "mcp-graph"
    title = "MCP knowledge graph"
    core_file = None
    graphs: tuple[str, ...] = ("memory.jsonl",)

    def recognises(self, folder: Listing) -> bool:
        return bool(_graphs(folder))

    def at(self, folder: Listing) -> Format:
        return Graph(graphs) if (graphs := _graphs(folder)) else self

    def holds(self, file: str) -> bool:
        return file in self.graphs

    def read(self, file: str, text: str) -> list[Memory]:
        records = [(line, record) for line, record in _records(editing.split_lines(text)) if record]
        related = defaultdict(list)
        for _, record in records:
            if record.type == "relation":
                related[record.source].append(record.to)
        return [
            Memory(
                id=digest(file, record.name, observation),
                file=file,
                line=line,
                text=observation,
                context=(record.name,),
                names=(record.name,),
                entity=record.name,
                tags=tuple(filter(None, [record.entity_type])),
                links=tuple(related[record.name]),
            )
            for line, record in records
            if record.type == "entity"
            for observation in record.observations
            if observation.strip()
        ]

    def flaw(self, text: str, memories: Sequence[Memory]) -> str:
        bad = next((line for line, record in _records(editing.split_lines(text)) if record is None), None)
        return f"line {bad} is not one entity or relation, as the server needs; repair it" if bad else ""

    def add(self, files: Files, new: Add) -> str:
        name = new.entity or ("Notes" if new.kind == "memory" else "Insights")
        for file in self.graphs:
            lines = files.lines(file)
            for number, record in _records(lines):
                line = lines[number - 1]
                if record and (record.type, record.name) == ("entity", name) and (found := _strings(line)):
                    at = found[-2].end()
                    lines[number - 1] = line[:at] + "," * (len(found) > 2) + _json(new.text) + line[at:]
                    return file
        lines = files.lines(self.graphs[0])
        entity = {"type": "entity", "name": name, "entityType": "note", "observations": [new.text]}
        editing.insert(lines, len(lines), _json(entity))
        return self.graphs[0]

    def rewrite(self, files: Files, memory: Memory, text: str) -> None:
        lines = files.lines(memory.file)
        line = lines[memory.line - 1]
        _, old, _ = _find(line, memory)
        lines[memory.line - 1] = line[: old.start()] + _json(text) + line[old.end() :]

    def retire(self, files: Files, memory: Memory) -> None:
        lines = files.lines(memory.file)
        line = lines[memory.line - 1]
        before, old, after = _find(line, memory)
        start, end = (old.start(), after.start()) if before[0] == "[" else (before.end(), old.end())
        lines[memory.line - 1] = line[:start] + line[end:]


def _graphs(folder: Listing) -> tuple[str, ...]:
    named = [f for f in folder.files if f.endswith(".jsonl") and "/" not in f] + ["memory.json"]
    return tuple(sorted(file for file in named if _ENTITY_LINE.search(folder.text(file))))


def _records(lines: list[str]) -> Iterator[tuple[int, _Record | None]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, msgspec.json.decode(line, type=_Record)
            except (msgspec.DecodeError, RecursionError):
                yield number, None


def _strings(line: str) -> list[re.Match[str]]:
    """The tokens of an entity's list of observations, both brackets included. Of two, the last counts."""
    tokens, depth, found = list(_TOKEN.finditer(line)), 0, []
    for at, token in enumerate(tokens):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth == 2 and token[0] == "[" and json.loads(tokens[at - 1][0]) == "observations":
            found = tokens[at : next(end for end in range(at, len(tokens)) if tokens[end][0] == "]") + 1]
    return found


def _find(line: str, memory: Memory) -> list[re.Match[str]]:
    """An observation's token, between its two neighbours."""
    tokens = _strings(line)
    at = [json.loads(token[0]) for token in tokens[1:-1]].index(memory.text)
    return tokens[at : at + 3]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
