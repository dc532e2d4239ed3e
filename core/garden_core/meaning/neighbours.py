"""Nearest neighbours: exact while that is quicker, and through a graph index beyond."""

from dataclasses import dataclass

import numpy as np

from garden_core.arrays import NOBODY, Flags, Floats, Ints, grouped

TIMELESS = -(2**40)
"""The day of what is both earlier and later than every other."""
LARGEST_EXACT = 15_000
_CELLS_PER_BLOCK = 8_000_000
_ASKED_AT_ONCE = 4_000
_GRID = 2048
"""On this grid every sum of products is exact, so a cosine is the same in whatever block it is computed."""
_LINKS, _BUILD_BREADTH, _SEARCH_BREADTH = 16, 48, 64


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A row for each vector, nearest first. Where there are too few, the rest are NOBODY at cosine 0."""

    index: Ints
    cosine: Floats

    @classmethod
    def none(cls, total: int, count: int) -> "Neighbours":
        return cls(np.full((total, count), NOBODY, np.int32), np.zeros((total, count), np.float32))

    def take_best(self, rows: Ints, others: Ints, cosines: Floats) -> None:
        """For each of these rows, the nearest of some candidates. The lower index wins a tie."""
        cosines = np.where((others == rows[:, None]) | (others == NOBODY), 0, cosines)
        order = np.lexsort((others, -cosines))[:, : self.index.shape[1]]
        others, cosines = np.take_along_axis(others, order, 1), np.take_along_axis(cosines, order, 1)
        self.index[rows], self.cosine[rows] = NOBODY, 0  # there may be fewer than before
        self.index[rows, : order.shape[1]] = np.where(cosines > 0, others, NOBODY)
        self.cosine[rows, : order.shape[1]] = cosines.clip(0)


Both = tuple[Neighbours, Neighbours]
"""The nearest of all, and the nearest from earlier days."""


def to_grid(vectors: Floats) -> Floats:
    """In place. It moves a cosine by about 0.0002."""
    vectors *= _GRID
    vectors.round(out=vectors)
    vectors /= _GRID
    return vectors


def near_and_earlier(
    vectors: Floats, count: int, days: Ints, before: tuple[Both, Ints] | None = None
) -> Both:
    """Of vectors on the grid. `before` is an earlier answer, with the row that each has now, or NOBODY."""
    both = Neighbours.none(len(vectors), count), Neighbours.none(len(vectors), count)
    rows = _carry_over(both, *before, vectors, days) if before else np.arange(len(vectors))
    if len(rows) * len(vectors) > LARGEST_EXACT**2 and len(rows) > LARGEST_EXACT // 3:
        _search_graph(both, vectors, days)
    else:
        _scan(both, vectors, days, rows)
    return both


def _is_earlier(other: Ints, own: Ints) -> Flags:
    return np.asarray((other < own) | (own == TIMELESS))


def _blocks(rows: Ints, total: int) -> list[Ints]:
    step = max(1, _CELLS_PER_BLOCK // max(total, 1))
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def _scan(both: Both, vectors: Floats, days: Ints, wanted: Ints) -> None:
    near, earlier = both
    taken = min(near.index.shape[1] + 3, len(vectors))  # itself, and room for ties

    def keep(found: Neighbours, rows: Ints, block: Floats) -> None:
        best = np.argpartition(block, -taken)[:, -taken:]
        found.take_best(rows, best, np.take_along_axis(block, best, 1))

    for rows in _blocks(wanted, len(vectors)):
        block = vectors[rows] @ vectors.T
        keep(near, rows, block)
        if (days[rows] == TIMELESS).all():
            earlier.index[rows], earlier.cosine[rows] = near.index[rows], near.cosine[rows]
        else:
            # Shifted rather than zeroed: selection slows tenfold among equal values.
            block -= np.float32(2) * ~_is_earlier(days, days[rows, None])
            keep(earlier, rows, block)


def _search_graph(both: Both, vectors: Floats, days: Ints) -> None:
    """Each day asks the graph for its earlier neighbours, and then joins it."""
    import faiss

    near, earlier = both
    graph = faiss.IndexHNSWFlat(vectors.shape[1], _LINKS, faiss.METRIC_INNER_PRODUCT)
    graph.hnsw.efConstruction, graph.hnsw.efSearch = _BUILD_BREADTH, _SEARCH_BREADTH
    readable = np.flatnonzero(vectors.any(axis=1))
    by_day = [np.array(rows) for rows in grouped(days[readable], readable).values()]
    row_at = np.concatenate([*by_day, [NOBODY]])

    def ask(found: Neighbours, rows: Ints) -> None:
        cosines, places = graph.search(vectors[rows], found.index.shape[1] + 1)
        found.take_best(rows, row_at[places], cosines)

    for rows in by_day:
        if graph.ntotal:
            ask(earlier, rows)
        graph.add(vectors[rows])
    for start in range(0, len(readable), _ASKED_AT_ONCE):
        ask(near, readable[start : start + _ASKED_AT_ONCE])
    timeless = days == TIMELESS
    earlier.index[timeless], earlier.cosine[timeless] = near.index[timeless], near.cosine[timeless]


def _carry_over(both: Both, old: Both, moved_to: Ints, vectors: Floats, days: Ints) -> Ints:
    """Copy what still holds. Returns the rows that are new, lost a neighbour, or may gain one."""
    stayed, rows = moved_to != NOBODY, moved_to[moved_to != NOBODY]
    new = np.ones(len(vectors), bool)
    new[rows] = False
    if new.sum() > min(len(rows), LARGEST_EXACT) // 10:
        return np.arange(len(vectors))
    doubtful = new.copy()
    for now, then in zip(both, old, strict=True):
        now.index[rows] = np.append(moved_to, NOBODY)[then.index[stayed]]
        now.cosine[rows] = then.cosine[stayed]
        doubtful[rows] |= ((now.index[rows] == NOBODY) & (then.index[stayed] != NOBODY)).any(axis=1)
    near, earlier = (found.cosine[:, -1].clip(1e-9) for found in both)
    for some in _blocks(np.flatnonzero(new), len(vectors)):
        block = vectors[some] @ vectors.T
        doubtful |= ((block >= near) | ((block >= earlier) & _is_earlier(days[some, None], days))).any(axis=0)
    return np.flatnonzero(doubtful)
