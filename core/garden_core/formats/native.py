"""The layout of meaningful-memory 0.4, and of new gardens: one file a memory, and an index."""

import json
import posixpath
import re
from typing import Any

from garden_core.clock import parse_time
from garden_core.errors import GardenError
from garden_core.formats import editing
from garden_core.formats.base import Files, Format, Listing
from garden_core.formats.markdown import Page
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory
from garden_core.plan import Add

INDEX = "index.json"
PLACES = ("active", "fading", "reflections", "pruned")


class Native(Format):
    name = "native"
    title = "Native garden"
    core_file = None
    wake_up_file = "wake_up.md"
    has_shelf = True

    def recognises(self, folder: Listing) -> bool:
        if INDEX in folder.files and folder.has_folder("active"):
            return True
        headers = (
            folder.header(file) for file in folder.files if file.startswith("active/") and self.holds(file)
        )
        return any("id" in header and "sector" in header for header in headers)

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
            valence=header.share("valence"),
            links=header.items("connections"),
            recalls=tuple(sorted(time for time in recalls if time is not None)),
            verified=header.time("verified_at"),
            formative=header.text("is_formative").lower() == "true",
        )

    def add(self, files: Files, new: Add) -> str:
        place = "active" if new.kind == "memory" else "reflections"
        sector = {"memory": "episodic", "insight": "reflective", "promotion": "semantic"}[new.kind]
        fields = {
            "id": new.id,
            "sector": sector,
            "created_at": new.created,
            "last_accessed": new.created,
            "access_count": 0,
            "salience": "1.0000",
            "is_formative": False,
            "decay_state": "active",
            "consolidated": False,
            "tags": json.dumps(new.tags, ensure_ascii=False),
            "connections": json.dumps(new.sources, ensure_ascii=False),
        }
        # The owner's parser ends the header at the next three dashes, even inside a value.
        header = "\n".join(f"{key}: {re.sub('-{3,}', '-', str(value))}" for key, value in fields.items())
        file = f"{place}/{new.id}.md"
        editing.insert(files.lines(file), 0, f"---\n{header}\n---\n\n{new.text}")
        _index(files, new.id, file, {"sector": sector, "entity": "", "topic": "", "valence": 0.0})
        return file

    def retire(self, files: Files, memory: Memory) -> None:
        self._move(files, memory, "pruned")

    def shelve(self, files: Files, memory: Memory) -> None:
        self._move(files, memory, "fading")

    def _move(self, files: Files, memory: Memory, place: str) -> None:
        file = f"{place}/{posixpath.basename(memory.file)}"
        if files.exists(file):
            raise GardenError(f"{memory.file} cannot move to {file}, which exists. Rename one of them.")
        files.move(memory.file, file)
        fields = {key: getattr(memory, key) for key in ("sector", "entity", "topic", "valence")}
        _index(files, memory.id, file, fields)


def _index(files: Files, id: str, file: str, fields: dict[str, Any]) -> None:
    """Keep the owner's index true. It rebuilds a missing or invalid one by itself."""
    if not files.exists(INDEX):
        return
    lines = files.lines(INDEX)
    try:
        index = json.loads("".join(lines))
    except ValueError:
        return
    if not isinstance(index, dict):
        return
    place = file.partition("/")[0]
    if place == "pruned":
        index.pop(id, None)
    else:
        fresh = {"weight": 0.0, "salience": 1.0, **fields}
        index[id] = (index.get(id) or fresh) | {"state": place, "file": file}
    last = editing.ending(lines[-1])
    editing.replace_all(lines, json.dumps(index, indent=2, ensure_ascii=all(map(str.isascii, lines))) + last)
