"""Keep hold of a memory while its file changes under it."""

import numpy as np

from garden_core.arrays import among
from garden_core.memory import Memory
from garden_core.snapshot import Snapshot


def row_now(memory: Memory, before: Snapshot, after: Snapshot) -> int | None:
    """Its row now: by id, else renamed or edited, else None."""
    if (row := after.corpus.rows.get(memory.id)) is not None:
        return row
    new = _new(before, after, "id").items()
    renamed = (row for row, found in new if found.text == memory.text)
    edited = sorted((abs(found.line - memory.line), row) for row, found in new if found.file == memory.file)
    return next(renamed, edited[0][1] if edited else None)


def arrivals(before: Snapshot, after: Snapshot) -> list[str]:
    """The ids of the memories whose text is new."""
    return [memory.id for memory in _new(before, after, "text").values()]


def most_resonant(garden: Snapshot) -> int | None:
    """Where to start. Among the silent, the weightiest."""
    return int((garden.resonance + garden.weight / 100).argmax()) if garden.memories else None


def _new(before: Snapshot, after: Snapshot, column: str) -> dict[int, Memory]:
    old, now = before.corpus.columns[column], after.corpus.columns[column]
    # Most changes lie in one run of rows, so the rest need no looking up.
    shorter, new = min(len(old), len(now)), np.zeros(len(now), bool)
    doubtful = np.ones(len(now), bool)
    doubtful[:shorter] &= now[:shorter] != old[:shorter]
    doubtful[len(now) - shorter :] &= now[len(now) - shorter :] != old[len(old) - shorter :]
    new[doubtful] = ~among(now[doubtful], old)
    return after.corpus.table.picked(new)
