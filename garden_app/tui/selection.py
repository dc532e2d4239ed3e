"""Keep hold of a memory while its file changes under it."""

from garden_core.memory import Memory
from garden_core.snapshot import Snapshot


def find_again(memory: Memory, before: Snapshot, after: Snapshot) -> int | None:
    """Its row now: by id, else renamed or edited, else None."""
    if memory.id in after.corpus.rows:
        return after.corpus.rows[memory.id]
    new = [(row, found) for row, found in enumerate(after.memories) if found.id not in before.corpus.rows]
    renamed = (row for row, found in new if found.text == memory.text)
    edited = sorted((abs(found.line - memory.line), row) for row, found in new if found.file == memory.file)
    return next(renamed, edited[0][1] if edited else None)


def arrivals(before: Snapshot, after: Snapshot) -> list[str]:
    """The ids of the memories whose text is new."""
    known = {memory.text for memory in before.memories}
    return [memory.id for memory in after.memories if memory.text not in known]


def most_resonant(garden: Snapshot) -> int | None:
    """Where to start. Among the silent, the weightiest."""
    return int((garden.resonance + garden.weight / 100).argmax()) if garden.memories else None
