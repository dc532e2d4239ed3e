"""The texts that are nearest in meaning. After an edit, only the rows that it touches are searched again."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from garden_core.arrays import NOBODY, Floats, Ints
from garden_core.meaning.models import Models
from garden_core.meaning.neighbours import TIMELESS, Both, Neighbours, near_and_earlier, to_grid

# Each open garden has its own `Models`, so what is remembered here goes with the garden.
_LAST: WeakKeyDictionary[Models, dict[tuple[str, int], tuple[Sequence[str], Both]]] = WeakKeyDictionary()


def nearby(texts: Sequence[str], vectors: Floats, count: int, models: Models, search: str) -> Neighbours:
    """`search` names the question, and so the earlier answer to build on."""
    answers, before = _LAST.setdefault(models, {}), None
    if last := answers.get((search, count)):
        before = last[1], _moved(last[0], texts)
    both = near_and_earlier(to_grid(vectors.copy()), count, np.full(len(texts), TIMELESS), before)
    answers[search, count] = texts, both
    return both[0]


def _moved(old: Sequence[str], new: Sequence[str]) -> Ints:
    """For each old text its new row, or NOBODY. Copies keep their order."""
    rows: dict[str, list[int]] = {}
    for row in reversed(range(len(new))):
        rows.setdefault(new[row], []).append(row)
    return np.array([own.pop() if (own := rows.get(text)) else NOBODY for text in old], int)
