"""A set of words for each statement, as a sparse matrix, so that all pairs are compared at once."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
import scipy

from garden_core.arrays import Flags, Floats, Ints

_PAIRS_PER_BLOCK = 100_000


def as_matrix(sets: Sequence[Collection[object]]) -> "scipy.sparse.csr_array":
    """A row for each set, with a 1 in the column of each member."""
    members = list(chain.from_iterable(sets))
    columns = {member: column for column, member in enumerate(dict.fromkeys(members))}
    indices = np.fromiter(map(columns.__getitem__, members), np.int32, len(members))
    starts = np.cumsum([0, *map(len, sets)], dtype=np.int32)
    matrix = scipy.sparse.csr_array((np.ones(len(indices)), indices, starts), (len(sets), len(columns) + 1))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def shared(one: "scipy.sparse.csr_array", other: "scipy.sparse.csr_array", pairs: Ints) -> Floats:
    """For each pair, the product of its first row in one matrix and its second in the other."""
    blocks = np.array_split(pairs, 1 + len(pairs) // _PAIRS_PER_BLOCK)
    return np.concatenate([one[block[:, 0]].multiply(other[block[:, 1]]).sum(1) for block in blocks])


def differ(matrix: "scipy.sparse.csr_array", pairs: Ints) -> Flags:
    """For each pair, whether both have a member that the other lacks."""
    return np.asarray(np.diff(matrix.indptr)[pairs].min(1) > shared(matrix, matrix, pairs))
