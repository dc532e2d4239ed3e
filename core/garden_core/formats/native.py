"""The layout of meaningful-memory 0.4, and of new gardens: one file a memory, and an index."""

import json
import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import msgspec

from garden_core.clock import parse_time
from garden_core.errors import GardenError
from garden_core.formats import editing
from garden_core.formats.base import Files, Format, IndexFault, Listing
from garden_core.formats.markdown import Page
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory
from garden_core.plan import Add, Revise

INDEX = "index.json"
PLACES = ("active", "fading", "reflections", "pruned")
SECTORS = ("episodic", "semantic", "procedural", "emotional", "reflective")


class Native(Format):
    name = "native"
    title = "Native garden"
    core_file = None
    wake_up_file = "wake_up.md"
    has_shelf = True

    def recognises(self, folder: Listing) -> bool:
        if not folder.has_folder("active"):
            return False
        headers = (
            folder.header(file) for file in folder.files if file.startswith("active/") and self.holds(file)
        )
        return INDEX in folder.files or any("id" in header and "sector" in header for header in headers)

    def holds(self, file: str) -> bool:
        return file.endswith(".md") and file.partition("/")[0] in PLACES

    def read(self, file: str, text: str) -> list[Memory]:
        page = Page(file, text, yaml_header=False)
        header, place = page.header, file.partition("/")[0]
        created = header.time("created_at")
        recalls = {*map(parse_time, header.items("access_history"))}
        if header.text("access_count") not in ("", "0"):
            recalls.add(header.time("last_accessed"))
        return page.note(
            id=header.text("id") or file.removesuffix(".md"),
            **({} if created is None else {"created": created, "dated": "stated"}),
            core=place == "reflections",
            priority=CORE_PRIORITY if place == "reflections" else 1,
            shelved=place == "fading",
            retired=place == "pruned",
            sector=header.text("sector"),
            entity=header.text("entity"),
            topic=header.text("topic"),
            valence=header.signed_share("valence"),
            links=header.items("connections"),
            recalls=tuple(sorted(time for time in recalls if time is not None)),
            verified=header.time("verified_at"),
            formative=header.text("is_formative").lower() == "true",
        )

    def index_faults(self, folder: Listing, memories: Sequence[Memory]) -> list[IndexFault]:
        if (listed := _listed(folder.text(INDEX))) is None:
            return []
        files = folder.files
        unlisted = (memory for memory in memories if memory.file not in listed)
        # A note without an id gets a new one from the owner at each read, so no entry can be right.
        notes = (m.file for m in unlisted if not m.retired and m.id != m.file.removesuffix(".md"))
        return [
            *(IndexFault("dead_pointer", INDEX, file) for file in listed if file not in files),
            *(IndexFault("unlisted", INDEX, file) for file in notes),
        ]

    def mend(self, fault: IndexFault, note: Memory | None) -> Revise:
        return Revise(INDEX, lambda text: _updated(text, [note] if note else [], {fault.note}))

    def add(self, files: Files, new: Add) -> str:
        usual = {"memory": "episodic", "insight": "reflective", "promotion": "semantic"}[new.kind]
        if new.sector and new.sector not in SECTORS:
            raise GardenError(f"There is no sector {new.sector!r}. Choose from {', '.join(SECTORS)}.")
        fields = {
            "id": new.id,
            "sector": new.sector or usual,
            "created_at": new.created,
            "last_accessed": new.created,
            "access_count": 0,
            "salience": "1.0000",
            "is_formative": False,
            "decay_state": "active",
            "consolidated": False,
            "entity": new.entity,
            "topic": new.topic,
            "valence": f"{new.valence:.4f}" if new.valence else "",
            "tags": json.dumps(new.tags, ensure_ascii=False) if new.tags else "",
            "connections": json.dumps(new.sources, ensure_ascii=False) if new.sources else "",
        }
        # The owner's parser ends the header at the next three dashes, even inside a value.
        header = "".join(f"{key}: {re.sub('-{3,}', '-', str(v))}\n" for key, v in fields.items() if v != "")
        place = _active_place(new.entity, new.topic) if new.kind == "memory" else "reflections"
        file = f"{place}/{new.id}.md"
        editing.insert(files.lines(file), 0, f"---\n{header}---\n\n{new.text}")
        return file

    def retire(self, files: Files, memory: Memory) -> None:
        _move(files, memory, "pruned")

    def shelve(self, files: Files, memory: Memory) -> None:
        if not memory.shelved:
            _move(files, memory, "fading")

    def revive(self, files: Files, memory: Memory, original: str) -> None:
        if memory.file.startswith("pruned/") and files.exists(memory.file):
            _move(files, memory, _active_place(memory.entity, memory.topic))
        else:
            self.add(files, Add(memory.text, memory.created, entity=memory.entity, topic=memory.topic))

    def reindex(self, files: Files, changed: Sequence[str]) -> None:
        changed = [file for file in changed if self.holds(file)]
        if changed and files.exists(INDEX):
            notes = [note for file in changed for note in self.read(file, "".join(files.lines(file)))]
            live = [n for n in notes if not n.retired and n.id != n.file.removesuffix(".md")]
            gone = {file for file in changed if not files.exists(file)}
            editing.replace_all(files.lines(INDEX), _updated("".join(files.lines(INDEX)), live, gone))


def _active_place(entity: str, topic: str) -> str:
    """The header keeps an entity and a topic as they are; their folders get names that lead nowhere else."""
    names = [re.sub(r"[^\w-]+", "-", name).strip("-")[:60] for name in (entity, topic if entity else "")]
    return "/".join(["active", *(name for name in names if name and name != "node_modules")])


def _move(files: Files, memory: Memory, place: str) -> None:
    stem = posixpath.basename(memory.file).removesuffix(".md")
    names = (f"{place}/{stem}{f'-{number}' if number > 1 else ''}.md" for number in count(1))
    files.move(memory.file, next(name for name in names if not files.exists(name)))


def _parse_index(text: str) -> dict[str, dict[str, Any]] | None:
    """None for a missing or invalid index, which the owner rebuilds by itself."""
    try:
        return msgspec.json.decode(text, type=dict[str, dict[str, Any]])
    except (msgspec.DecodeError, RecursionError):
        return None


@lru_cache(maxsize=1)
def _listed(text: str) -> dict[str, None] | None:
    index = _parse_index(text)
    return None if index is None else dict.fromkeys(str(entry.get("file")) for entry in index.values())


def _updated(text: str, notes: Sequence[Memory], gone: set[str]) -> str:
    """The index with these notes in it, and without these files."""
    if (old := _parse_index(text)) is None:
        return text
    index = dict(old)
    for note in notes:
        place = {"state": note.file.partition("/")[0], "file": note.file}
        fresh = {"sector": note.sector, "weight": 0.0, "salience": 1.0, **place}
        fresh |= {"entity": note.entity, "topic": note.topic, "valence": note.valence}
        index[note.id] = index.get(note.id, fresh) | place
    placed = {note.id for note in notes}
    index = {id: entry for id, entry in index.items() if id in placed or str(entry.get("file")) not in gone}
    return text if index == old else editing.json_like(text, index)
