"""A set of words for each statement, as a sparse matrix, so that all pairs are compared at once."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
import scipy

from garden_core.arrays import Flags, Floats, Ints
from garden_core.progress import Progress

_PAIRS_PER_BLOCK, _ROWS_PER_BLOCK = 100_000, 4_000
_COMMONEST_TERM = 300


def as_matrix(sets: Sequence[Collection[object]]) -> "scipy.sparse.csr_array":
    """A row for each set, with a 1 in the column of each member."""
    matrix = _rows(sets, np.ones(sum(map(len, sets))))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def as_matrices(
    some: Sequence[Collection[object]], others: Sequence[Collection[object]]
) -> tuple["scipy.sparse.csr_array", "scipy.sparse.csr_array"]:
    """Two matrices whose columns agree."""
    both = as_matrix([*some, *others])
    return both[: len(some)], both[len(some) :]


def as_weighted(bags: Sequence[Mapping[str, float]]) -> "scipy.sparse.csr_array":
    """A row for each bag, with each member's weight in its column."""
    matrix = _rows(bags, np.fromiter(chain.from_iterable(bag.values() for bag in bags), float))
    matrix.sort_indices()
    return matrix


def _rows(sets: Sequence[Collection[object]], weights: Floats) -> "scipy.sparse.csr_array":
    members = list(chain.from_iterable(sets))
    columns = {member: column for column, member in enumerate(dict.fromkeys(members))}
    indices = np.fromiter(map(columns.__getitem__, members), np.int32, len(members))
    starts = np.cumsum([0, *map(len, sets)], dtype=np.int32)
    return scipy.sparse.csr_array((weights, indices, starts), (len(sets), len(columns) + 1))


def rarity_of(matrix: "scipy.sparse.csr_array") -> Floats:
    """For each column. The prior keeps a folder of three notes from calling every shared word common."""
    return np.asarray(np.log((matrix.shape[0] + 100) / (_holders(matrix) + 1)))


def _holders(matrix: "scipy.sparse.csr_array") -> Ints:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def sharing(
    asked: "scipy.sparse.csr_array", held: "scipy.sparse.csr_array", least: float, progress: Progress
) -> Iterator[tuple[Ints, Floats]]:
    """Block by block, the pairs of different rows whose product reaches `least`, and those products."""
    telling = _holders(scipy.sparse.csr_array(held)) <= _COMMONEST_TERM
    asked, holders = asked[:, telling], scipy.sparse.csr_array(held)[:, telling].T.tocsr()
    for start in range(0, asked.shape[0], _ROWS_PER_BLOCK):
        progress("Pairing claims", start, asked.shape[0])
        block = asked[start : start + _ROWS_PER_BLOCK] @ holders
        near = np.flatnonzero(block.data >= least)
        pairs = np.column_stack(
            [np.searchsorted(block.indptr, near, "right") - 1 + start, block.indices[near]]
        )
        apart = pairs[:, 0] != pairs[:, 1]
        yield pairs[apart], block.data[near[apart]]


def best_few(pairs: Ints, scores: Floats, count: int) -> tuple[Ints, Ints]:
    """The rows of the best pairs that each first member has, and their ranks."""
    order = np.argsort(pairs[:, 0] - scores / (1 + scores.max(initial=0)), kind="stable")
    counts = np.bincount(pairs[:, 0])
    rank = np.arange(len(pairs)) - np.repeat(np.cumsum(counts) - counts, counts)
    return order[rank < count], rank[rank < count]


def alike(values: Sequence[object], pairs: Ints) -> Flags:
    """For each pair, whether both have the same value."""
    first, second = as_matrix([(value,) for value in values]).indices[pairs].T
    return np.asarray(first == second)


def shared(one: "scipy.sparse.csr_array", other: "scipy.sparse.csr_array", pairs: Ints) -> Floats:
    """For each pair, the product of its first row in one matrix and its second in the other."""
    blocks = np.array_split(pairs, 1 + len(pairs) // _PAIRS_PER_BLOCK)
    return np.concatenate([one[block[:, 0]].multiply(other[block[:, 1]]).sum(1) for block in blocks])


def differ(matrix: "scipy.sparse.csr_array", pairs: Ints) -> Flags:
    """For each pair, whether both have a member that the other lacks."""
    return np.asarray(np.diff(matrix.indptr)[pairs].min(1) > shared(matrix, matrix, pairs))
