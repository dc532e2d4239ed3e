"""Any folder of Markdown files."""

import posixpath
import re

from garden_core.clock import day_of
from garden_core.formats import editing
from garden_core.formats.base import Files, Format, Listing
from garden_core.formats.markdown import Page, append_entry, log_date
from garden_core.memory import Memory
from garden_core.plan import Add

CORE_PRIORITY = 3
_SIGN_OF_SECTION = re.compile(r" {0,3}(?:##|-+\s*$)")


class Plain(Format):
    name = "markdown"
    title = "Plain Markdown"
    log_folder = ""

    def recognises(self, folder: Listing) -> bool:
        return True

    def priority(self, file: str) -> int:
        return CORE_PRIORITY if file in ("MEMORY.md", "memory.md", "USER.md") else 1

    def read(self, file: str, text: str) -> list[Memory]:
        page, priority, logged = Page(file, text), self.priority(file), log_date(file)
        if logged is not None:
            return page.log(logged, priority=priority)
        return page.blocks(priority=priority, core=priority >= CORE_PRIORITY)

    def revive(self, files: Files, memory: Memory, original: str) -> None:
        """At the end of its own file, under its own heading."""
        lines = files.lines(memory.file)
        if memory.unit == "section":
            editing.insert(lines, len(lines), "\n" * bool(lines) + memory.text)
        else:
            heading = "# Restored" if memory.history else f"## {('Restored', *memory.context)[-1]}"
            editing.append_under(lines, heading, editing.bullet(memory.text))

    def add(self, files: Files, new: Add) -> str:
        day = day_of(new.created)
        if new.kind != "memory":
            file = "memory.md" if files.exists("memory.md") and not files.exists("MEMORY.md") else "MEMORY.md"
            append_entry(files.lines(file), new)
            return file
        file = posixpath.join(self.log_folder, f"{day}.md")
        lines = files.lines(file)
        # Below a `##` heading the text would join that section, so it takes a top-level heading first.
        if not lines or _has_section(lines):
            editing.append_under(lines, f"# Notes for {day}", editing.bullet(new.text))
        else:
            editing.insert(lines, len(lines), editing.bullet(new.text))
        return file


def _has_section(lines: list[str]) -> bool:
    """Most logs show by a glance that they have none, which spares parsing them."""
    return any(map(_SIGN_OF_SECTION.match, lines)) and any(b.depth == 2 for b in editing.blocks_of(lines))
