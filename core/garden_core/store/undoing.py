"""The patches that take a change back from files that may have moved on since."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from garden_core.errors import Conflict, GardenError
from garden_core.formats import Format
from garden_core.formats.blocks import ends_like_a_label
from garden_core.memory import Memory
from garden_core.store.disk import read_bytes
from garden_core.store.patch import Patch, lines_of
from garden_core.store.workspace import Workspace


def reversal(root: Path, format: Format, patch: Patch) -> Patch | None:
    """From the file as it is now. None if it no longer shows the change."""
    current = read_bytes(root, patch.file)
    if current == patch.after:
        return patch.reversed()
    if not patch.share_in(current) and (current is None) == (patch.before is None):
        return None
    if patch.file == format.wake_up_file:
        return None  # it has been generated afresh since
    if format.holds(patch.file) and current and patch.after is not None:
        target = _keeping_others(root, format, patch, current)
    else:
        target = patch.reversed().onto(current)
    format.admit(patch.file, "".join(lines_of(current)), "".join(lines_of(target)))
    return replace(patch, before=current, after=target)


def _keeping_others(root: Path, format: Format, patch: Patch, current: bytes) -> bytes | None:
    """Merge by lines if later memories come through whole; else take out just those that were added."""

    def read(data: bytes | None) -> list[Memory]:
        return format.read(patch.file, "".join(lines_of(data))) if data else []

    before, after, now = read(patch.before), read(patch.after), read(current)
    old, new = (Counter(memory.text for memory in side) for side in (before, after))
    try:
        merged = patch.reversed().onto(current)
        result = read(merged)
    except GardenError:
        pass
    else:
        contexts = {memory.text: memory.context for memory in result}
        later = (memory for memory in now if memory.text not in new)
        undisturbed = all(contexts.get(memory.text, memory.context) == memory.context for memory in later)
        # A block may differ only if it is one that this change wrote, and that has grown since.
        blocks = {m.text for m in now if m.unit == "block" and not ends_like_a_label(m.text)}
        intact = len(blocks - {*contexts, *(new - old)}) <= len({*(new - old)} - blocks)
        whole = patch.before is not None and intact and len(result) - len(now) >= len(before) - len(after)
        # Where the change also removed memories, only the merge can bring them back.
        if whole and (undisturbed or old - new):
            return merged
    added, files = new - old, Workspace(root, lambda _: current)
    if old - new or not added or added - Counter(memory.text for memory in now):
        raise Conflict(
            f"The same memory in {patch.file} has been changed since. Undo that first, or edit it."
        )
    if now[0].unit == "note":
        return None
    for memory in reversed(now):
        if added[memory.text]:
            added[memory.text] -= 1
            format.retire(files, memory)
    return files.data(patch.file)
