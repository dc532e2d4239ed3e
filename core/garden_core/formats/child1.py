"""Child1's TOML log: `[[<type>.entries]]` in version 1, `[[memories]]` in version 2."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from garden_core.clock import iso
from garden_core.errors import Unreadable
from garden_core.formats import editing
from garden_core.formats.base import Files, Format, Listing
from garden_core.formats.dates import read_date
from garden_core.formats.toml_tables import table_end, table_headers
from garden_core.memory import Memory, digest
from garden_core.plan import Add, Authorship

V1, V2 = "memory_log.toml", "memory_log_v2.toml"
MANIFEST = "memory_manifest.toml"
_LOGS = (V2, f"memory/{V2}", V1, f"memory/{V1}")
_OPENS_AN_ENTRY = re.compile(r"\s*\[\[memories\]\]")

Entry = dict[str, Any]
Key = tuple[str, ...]


@dataclass(unsafe_hash=True)
class Child1(Format):
    name = "child1"
    title = "Child1 memory log"
    core_file = None
    log: str = V2

    def __post_init__(self) -> None:
        home = self.log.removesuffix(V2).removesuffix(V1)
        self.echo_maps, self.manifest = f"{home}echo_maps", f"{home}{MANIFEST}"

    def recognises(self, folder: Listing) -> bool:
        return any(log in folder.files for log in _LOGS)

    def at(self, folder: Listing) -> Format:
        return Child1(next((log for log in _LOGS if log in folder.files), V2))

    def holds(self, file: str) -> bool:
        return file == self.log

    def read(self, file: str, text: str) -> list[Memory]:
        document = parse(text)
        starts = defaultdict(list)
        for header in table_headers(text):
            starts[header.key].append(header.line + 1)
        memories = [
            memory_of(file, starts[key][index] if starts[key] else 1, key, entry)
            for key, entries in entry_lists(document)
            for index, entry in enumerate(entries)
        ]
        return sorted((memory for memory in memories if memory.text), key=lambda memory: memory.line)

    def read_appended(self, file: str, text: str, start: int) -> list[Memory] | None:
        tail = text[start:]
        keys = {header.key for header in table_headers(tail)} if _OPENS_AN_ENTRY.match(tail) else set()
        # Anything but more entries of the log's own kind could clash with what stands above.
        if {key[0] for key in keys} != {"memories"} or text.find("[[memories]]", 0, start) < 0:
            return None
        try:
            found, above = self.read(file, tail), text.count("\n", 0, start)
        except Unreadable:
            return None
        unclear = any(memory.dated != "stated" for memory in found)
        return None if unclear else [replace(memory, line=memory.line + above) for memory in found]

    def flaw(self, text: str, memories: Sequence[Memory]) -> str:
        if all(memory.dated == "stated" for memory in memories):
            return ""
        stamps = (str(e.get("timestamp", "")) for _, entries in entry_lists(parse(text)) for e in entries)
        unclear = next((stamp for stamp in stamps if stamp.strip() and read_date(stamp) is None), "")
        return unclear and f"the timestamp {unclear!r} is unclear, so its date is guessed; write YYYY-MM-DD"

    def add(self, files: Files, new: Add) -> str:
        import tomlkit

        kind = (new.sector or "memory") if new.kind == "memory" else "reflection"
        stated = {"speaker": new.speaker, "motifs": list(new.tags)}
        entry: Entry = {"id": new.id, "timestamp": iso(new.created), "type": kind, "author": "system"}
        entry |= {"content": new.text} | {name: value for name, value in stated.items() if value}
        if new.authorship:
            entry |= _authored(new.text, new.authorship)
            kind = entry["type"]
        key = ("memories",) if self.log.endswith(V2) else (kind, "entries")
        lines = files.lines(self.log)
        text = "".join(lines)
        if all(h.key != key for h in table_headers(text)) and key in dict(entry_lists(parse(text))):
            with _document(lines, 0, len(lines)) as document:
                dict(entry_lists(document))[key].append(entry)
        else:
            table = tomlkit.dumps({key[0]: [entry] if len(key) == 1 else {key[1]: [entry]}})
            editing.insert(lines, len(lines), "\n" * bool(lines) + table.rstrip())
        return self.log

    def rewrite(self, files: Files, memory: Memory, text: str) -> None:
        lines = files.lines(memory.file)
        with _document(lines, *(_own_table(lines, memory) or (0, len(lines)))) as document:
            entries, index = _find(document, memory)
            places = _text_places(entries[index])
            old = [_text(table[name]) for table, name in places]
            for (table, name), was, new in zip(places, old, _share_out(text, old), strict=True):
                if new != was:
                    table[name] = new

    def retire(self, files: Files, memory: Memory) -> None:
        lines = files.lines(memory.file)
        if span := _own_table(lines, memory):
            del lines[slice(*span)]
        else:
            with _document(lines, 0, len(lines)) as document:
                entries, index = _find(document, memory)
                del entries[index]


def parse(text: str) -> Entry:
    import rtoml  # ten times as fast as tomllib, and a log can be many megabytes

    try:
        return rtoml.loads(text)
    except ValueError as error:
        raise Unreadable(f"it is not valid TOML: {error}") from error


def entry_lists(document: Entry) -> Iterator[tuple[Key, list[Entry]]]:
    """Each list of entries, of either version, with its key."""
    for name, value in document.items():
        if isinstance(value, dict) and _is_entries(value.get("entries")):
            yield (name, "entries"), value["entries"]
        elif name == "memories" and _is_entries(value):
            yield (name,), value


def memory_of(file: str, line: int, key: Key, entry: Entry) -> Memory:
    text = _text_of(entry)
    fields = {**nested, **entry} if isinstance(nested := entry.get("metadata"), dict) else entry
    created = read_date(str(entry.get("timestamp", "")))
    motifs = entry.get("motifs")
    return Memory(
        id=str(entry.get("id", "")).strip() or digest(file, text),
        file=file,
        line=line,
        text=text,
        created=created or 0.0,
        dated="file" if created is None else "stated",
        sector=_text(entry.get("type")) or (key[0] if len(key) > 1 else ""),
        speaker=_text(fields.get("speaker")),
        self_authored=entry.get("author") == "child1",
        tags=tuple(
            filter(None, map(_text, motifs if isinstance(motifs, list) else _text(motifs).split(",")))
        ),
        signature=_text(fields.get("echo_signature")),
    )


def _authored(surface: str, authorship: Authorship) -> Entry:
    content = {"surface": surface, "depth": authorship.depth, "echo": " ".join(authorship.echoes)}
    fields = {
        "type": "dream" if authorship.type == "dream" else "authored_memory",
        "author": "child1",
        "resonance_score": authorship.resonance,
        "echo_signature": authorship.signature,
        "symbolic_gate": next(iter(authorship.gates), ""),
        "content": {name: value for name, value in content.items() if value},
    }
    return {name: value for name, value in fields.items() if value}


def _is_entries(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(entry, dict) for entry in value)


def _text(value: object) -> str:
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""


def _text_places(entry: Entry) -> list[tuple[Entry, str]]:
    """The one or two strings that make up an entry's text."""
    content = entry.get("content")
    parts = [(content, "surface"), (content, "depth")] if isinstance(content, dict) else [(entry, "content")]
    for places in (parts, [(entry, "text")], [(entry, "prompt"), (entry, "response")]):
        if filled := [(table, name) for table, name in places if _text(table.get(name))]:
            return filled
    return []


def _text_of(entry: Entry) -> str:
    return "\n".join(_text(table[name]) for table, name in _text_places(entry))


def _share_out(text: str, old: list[str]) -> list[str]:
    """Divide a new text between the strings that held the old one."""
    if len(old) == 1:
        return [text]
    if text.endswith(f"\n{old[1]}"):
        return [text.removesuffix(f"\n{old[1]}"), old[1]]
    lines, first = text.split("\n"), old[0].count("\n") + 1
    return ["\n".join(lines[:first]), "\n".join(lines[first:])]


def _own_table(lines: list[str], memory: Memory) -> tuple[int, int] | None:
    """The entry's lines, or None if it is an item of an inline array."""
    start = memory.line - 1
    if not lines[start].lstrip().startswith("[["):
        return None
    end = table_end(lines, start)
    entries = (entry for _, found in entry_lists(parse("".join(lines[start:end]))) for entry in found)
    return (start, end) if memory.text in map(_text_of, entries) else None


def _find(document: Entry, memory: Memory) -> tuple[list[Entry], int]:
    places = [
        (found, n)
        for _, found in entry_lists(document)
        for n, e in enumerate(found)
        if _text_of(e) == memory.text
    ]
    return min(places, key=lambda place: str(place[0][place[1]].get("id")) != memory.id)


@contextmanager
def _document(lines: list[str], start: int, end: int) -> Iterator[Entry]:
    """Some lines as a document to change. tomlkit keeps comments, but is too slow for a whole log."""
    import tomlkit

    document = tomlkit.parse("".join(lines[start:end]))
    yield document
    lines[start:end] = editing.split_lines(tomlkit.dumps(document))
