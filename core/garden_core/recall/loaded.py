"""What an agent puts in its own prompt at the start, and so need not be told again."""

from collections.abc import Sequence
from dataclasses import dataclass

from garden_core.formats import format_named
from garden_core.formats.base import Unloaded
from garden_core.memory import Memory
from garden_core.store.corpus import Corpus
from garden_core.store.folder import Folder

# By the name of each agent's format: how the names of the files that it loads begin.
_LOADS = {
    "claude-code": ("MEMORY.md",),
    "openclaw": ("SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md", "memory.md"),
    "hermes": ("",),
    "cline": ("",),
    "letta": ("system/",),
}


@dataclass(frozen=True)
class Loaded:
    files: tuple[str, ...] = ()
    gaps: Sequence[Unloaded] = ()

    def has_file(self, file: str) -> bool:
        return file.startswith(self.files)

    def __contains__(self, memory: Memory) -> bool:
        return self.has_file(memory.file) and not any(
            gap.file == memory.file and gap.first_line <= memory.last_line and memory.line <= gap.last_line
            for gap in self.gaps
        )


def loaded_by(agent: str, corpus: Corpus) -> Loaded:
    """An agent loads only its own folder. A young one has no signs yet, and reads as plain Markdown."""
    if agent == corpus.format.name:
        return Loaded(_LOADS.get(agent, ()), corpus.unloaded)
    in_a_project = corpus.root.match("projects/*/memory")
    if not (agent == "openclaw" or (agent == "claude-code" and in_a_project)):
        return Loaded()
    folder = Folder(corpus.root)
    folder.scan()
    return Loaded(_LOADS[agent], format_named(agent).unloaded(folder))
