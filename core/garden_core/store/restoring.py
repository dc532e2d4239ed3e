"""Put a retired memory back: retire it again from the files as they were then, and apply the reverse."""

from collections import Counter
from contextlib import suppress

from garden_core.errors import GardenError
from garden_core.formats import Format, format_named
from garden_core.formats.blocks import ends_like_a_label
from garden_core.memory import Memory
from garden_core.store.census import Grave
from garden_core.store.ledger import Ledger
from garden_core.store.patch import Patch, lines_of
from garden_core.store.workspace import Workspace


def restore(files: Workspace, ledger: Ledger, format: Format, memory: Memory, grave: Grave | None) -> None:
    then = (
        {patch.file: patch.before for patch in ledger.patches(grave.entry)} if grave and grave.entry else {}
    )
    if grave and grave.memory.file in then:
        # Retiring the last note can change what a folder looks like.
        owner = format if format.name == grave.format else format_named(grave.format)
        with suppress(GardenError):
            replay = Workspace(ledger.root, then.get)
            _reverse(files, owner, grave.memory, _retirement(replay, owner, grave.memory))
            return
    format.revive(files, memory, "".join(lines_of(then.get(memory.file))))


def nearest_copy(candidates: list[Memory], wanted: Memory) -> Memory:
    """Of the memories with the wanted text, the one that it most likely is."""
    return min(
        candidates, key=lambda m: (m.context != wanted.context, m.id != wanted.id, abs(m.line - wanted.line))
    )


def _retirement(replay: Workspace, format: Format, memory: Memory) -> list[Patch]:
    copies = [m for m in format.read(memory.file, replay.text(memory.file)) if m.text == memory.text]
    if not copies:
        raise GardenError("The journal no longer holds it.")
    format.retire(replay, nearest_copy([m for m in copies if m.line == memory.line] or copies, memory))
    format.reindex(replay, replay.changed())
    return replay.patches()


def _reverse(files: Workspace, format: Format, memory: Memory, patches: list[Patch]) -> None:
    """Changes nothing unless exactly this memory comes back."""
    merged = {patch.file: patch.reversed().onto(files.data(patch.file)) for patch in patches}
    before, after = (
        Counter(found.text for found in format.read(memory.file, text))
        for text in (files.text(memory.file), "".join(lines_of(merged[memory.file])))
    )
    if after - before != Counter([memory.text]) or not all(map(ends_like_a_label, before - after)):
        raise GardenError("Its old place has changed too much.")
    for file, data in merged.items():
        files.put(file, data)
