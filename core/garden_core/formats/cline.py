"""Cline's memory bank: a handful of Markdown files, all read whole at every task."""

from dataclasses import dataclass

from garden_core.formats.base import Files, Format, Listing
from garden_core.formats.markdown import Page, append_entry
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory
from garden_core.plan import Add

_SIGNS = ("projectbrief.md", "activeContext.md")
_LASTING = ("projectbrief.md", "productContext.md", "systemPatterns.md", "techContext.md")


@dataclass(unsafe_hash=True)
class Cline(Format):
    name = "cline"
    title = "Cline memory bank"
    core_file = None
    bank: str = ""

    def recognises(self, folder: Listing) -> bool:
        return any(bank + sign in folder.files for bank in ("", "memory-bank/") for sign in _SIGNS)

    def at(self, folder: Listing) -> Format:
        nested = any(f"memory-bank/{sign}" in folder.files for sign in _SIGNS)
        return Cline("memory-bank/" if nested else "")

    def holds(self, file: str) -> bool:
        return file.startswith(self.bank) and file.endswith(".md")

    def read(self, file: str, text: str) -> list[Memory]:
        core = file.removeprefix(self.bank) in _LASTING
        return Page(file, text).blocks(core=core, priority=CORE_PRIORITY if core else 1)

    def add(self, files: Files, new: Add) -> str:
        file = self.bank + ("activeContext.md" if new.kind == "memory" else "systemPatterns.md")
        append_entry(files.lines(file), new)
        return file
