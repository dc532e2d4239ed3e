"""Exact nearest neighbours, in blocks so that memory stays small."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from garden_core.arrays import Flags, Floats, Ints

_CELLS_PER_BLOCK = 8_000_000
NOBODY = -1


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A row for each vector, nearest first. Where there are too few, the rest are NOBODY at cosine 0."""

    index: Ints
    cosine: Floats


def nearest(vectors: Floats, count: int, allowed: Callable[[Ints], Flags] | None = None) -> Neighbours:
    """`allowed` gives, for some rows, which of all the vectors each may have as a neighbour."""
    total = len(vectors)
    index, cosine = np.full((total, count), NOBODY), np.zeros((total, count), np.float32)
    taken = min(count, total)
    step = max(1, _CELLS_PER_BLOCK // max(total, 1))
    for start in range(0, total, step):
        rows = np.arange(start, min(start + step, total))
        block = vectors[rows] @ vectors.T
        block[rows - start, rows] = 0
        if allowed:
            block *= allowed(rows)
        best = np.sort(np.argpartition(block, -taken)[:, -taken:])
        scores = np.take_along_axis(block, best, 1)
        order = np.argsort(-scores, kind="stable")
        best, scores = np.take_along_axis(best, order, 1), np.take_along_axis(scores, order, 1)
        index[rows, :taken] = np.where(scores > 0, best, NOBODY)
        cosine[rows, :taken] = scores.clip(0, 1)
    return Neighbours(index, cosine)
