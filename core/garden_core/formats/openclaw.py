"""An OpenClaw workspace: curated files that are injected, and logs that are searched."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from garden_core.formats.base import Files, Listing, Unloaded
from garden_core.formats.blocks import Block
from garden_core.formats.editing import split_lines
from garden_core.formats.header import read_header
from garden_core.formats.overflow import move_blocks, slug
from garden_core.formats.plain import Plain
from garden_core.memory import Memory

_PRIORITIES = {
    "SOUL.md": 5,
    "IDENTITY.md": 5,
    "SPECTRAL_MARKERS.md": 5,
    "MEMORY.md": 3,
    "memory.md": 3,
    "USER.md": 3,
}
# In UTF-16 units, and in the order in which they use up the overall cap.
_CAPS = {
    "AGENTS.md": 20_000,
    "SOUL.md": 20_000,
    "TOOLS.md": 20_000,
    "IDENTITY.md": 20_000,
    "USER.md": 4_000,
    "HEARTBEAT.md": 20_000,
    "BOOTSTRAP.md": 20_000,
    "MEMORY.md": 20_000,
}
_OVERALL_CAP = 60_000
_KEPT_START = 0.75


class OpenClaw(Plain):
    name = "openclaw"
    title = "OpenClaw workspace"
    log_folder = "memory"

    def recognises(self, folder: Listing) -> bool:
        logs = (file.startswith("memory/") and file.endswith(".md") for file in folder.files)
        return any(file in folder.files for file in ("SOUL.md", "IDENTITY.md", "USER.md")) or (
            folder.has_folder("memory") and any(logs)
        )

    def holds(self, file: str) -> bool:
        nested = file.startswith(("memory/", "fieldnotes/")) and not file.startswith("memory/dreaming/")
        return file in _PRIORITIES or (nested and file.endswith(".md"))

    def priority(self, file: str) -> int:
        return _PRIORITIES.get(file, 2 if file.startswith("fieldnotes/") else 1)

    def read(self, file: str, text: str) -> list[Memory]:
        memories = super().read(file, text)
        return [m for m in memories if m.unit != "section" or "<!-- openclaw:dreaming:" not in m.text]

    def unloaded(self, folder: Listing) -> list[Unloaded]:
        gaps = []
        for file, text, cap in _injected(folder):
            if (size := _units(text)) > cap and self.holds(file):
                ends = list(accumulate(map(_units, split_lines(text))))
                head, tail = cap * _KEPT_START, size - cap * (1 - _KEPT_START)
                gaps.append(
                    Unloaded(file, bisect_right(ends, head) + 1, bisect_left(ends, tail) + 1, size - cap)
                )
        return gaps

    def core_room(self, folder: Listing) -> int | None:
        *_, (_, text, cap) = _injected(folder)
        return cap - _units(text)

    def to_evict(self, gap: Unloaded, text: str, lightest: Sequence[Memory]) -> list[Memory]:
        evicted, freed = [], 0
        for memory in lightest:
            if memory.file == gap.file and freed < gap.excess:
                evicted.append(memory)
                freed += _units(memory.text)
        return evicted

    def evict(self, files: Files, out_of: str, memories: Sequence[Memory]) -> None:
        def topic_file(block: Block) -> str:
            topic = next((above.text for above in block.above if above.depth > 1), "")
            file = f"memory/topics/{slug(f'{out_of[:-3]} {topic}')}.md"
            if not files.exists(file):
                files.lines(file)[:] = header  # which may give the entries their date and speaker
            return file

        header = files.lines(out_of)[: read_header(files.lines(out_of)).length]
        move_blocks(files, out_of, {memory.line - 1 for memory in memories}, topic_file)


def _injected(folder: Listing) -> Iterator[tuple[str, str, int]]:
    """Each file of the prompt, with its text and how much of it is loaded."""
    left = _OVERALL_CAP
    for name, cap in _CAPS.items():
        file = "memory.md" if name == "MEMORY.md" and name not in folder.files else name
        text = folder.text(file).rstrip()
        yield file, text, min(cap, left)
        left -= min(cap, left, _units(text))


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
