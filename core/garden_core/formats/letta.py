"""Letta Code: a git repository of Markdown, of which `system/` is always in the prompt."""

from collections.abc import Sequence
from pathlib import Path

from garden_core.errors import GardenError
from garden_core.formats import editing
from garden_core.formats.base import Files, Format, Listing
from garden_core.formats.markdown import Page, append_entry
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory
from garden_core.plan import Add

_NOTES, _INSIGHTS = "reference/notes.md", "system/insights.md"
# Letta's commit hook refuses a file without a description.
_DESCRIPTIONS = {_NOTES: "Notes that the user added", _INSIGHTS: "Insights and lasting facts"}


class Letta(Format):
    name = "letta"
    title = "Letta Code memory"
    core_file = _INSIGHTS

    def recognises(self, folder: Listing) -> bool:
        system = (file for file in folder.files if file.startswith("system/") and self.holds(file))
        return folder.has_folder("system") and any("description" in folder.header(file) for file in system)

    def holds(self, file: str) -> bool:
        return file.endswith(".md") and not file.startswith("skills/")

    def read(self, file: str, text: str) -> list[Memory]:
        core = file.startswith("system/")
        return Page(file, text).blocks(core=core, priority=CORE_PRIORITY if core else 1)

    def add(self, files: Files, new: Add) -> str:
        file = _NOTES if new.kind == "memory" else _INSIGHTS
        lines = files.lines(file)
        if not lines:
            editing.insert(lines, 0, f"---\ndescription: {_DESCRIPTIONS[file]}\n---")
        append_entry(lines, new)
        return file

    def admit(self, file: str, before: str, after: str) -> None:
        old, new = Page(file, before), Page(file, after)
        if old.header.text("read_only").lower() == "true":
            raise GardenError(f"Letta marks {file} as read_only. Ask whoever set that to change it.")
        limit, size = old.header.text("limit"), len("\n".join(new.lines[new.header.length :]).strip())
        if limit.isdecimal() and size > int(limit) and len(after) > len(before):
            raise GardenError(
                f"{file} would pass its limit of {limit} characters. Shorten or retire something."
            )

    def publish(self, root: Path, files: Sequence[str], summary: str) -> None:
        from garden_core.formats.git import commit  # slow to import, and only this owner needs it

        commit(root, [file for file in files if self.holds(file)], summary)
