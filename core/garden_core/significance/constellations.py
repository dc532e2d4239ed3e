"""Communities of memories that echo one another."""

import numpy as np
import scipy

from garden_core.arrays import Ints, grouped
from garden_core.significance.echoes import Edges

_SMALLEST = 3
# Above 1, Louvain keeps apart themes that only a few echoes join.
_RESOLUTION = 2.2
_MOST_FOR_LOUVAIN = 3_000
"""While there are more, each first joins the one that it is most tied to, which leaves a fifth as many."""


def constellations(size: int, echoes: Edges, kin: Edges) -> list[list[int]]:
    """The nodes of each, the largest first."""
    edges = echoes.joined(kin)
    weights = np.round(100 * edges.strength**2) + 1
    ties = scipy.sparse.csr_array((weights, (edges.source, edges.target)), shape=(size, size))
    ties += ties.T
    nodes = np.flatnonzero(np.diff(ties.indptr))
    if not len(nodes):
        return []
    ties = ties[nodes][:, nodes]
    label = _louvain(ties)
    # Where one theme is all that there is, Louvain shatters it; what it left in splinters is joined again.
    splinters = np.flatnonzero(np.bincount(label)[label] < _SMALLEST)
    label[splinters] = label.max() + 1 + _components(ties[splinters][:, splinters])
    groups = (group for group in grouped(label, nodes).values() if len(group) >= _SMALLEST)
    return sorted(groups, key=lambda group: (-len(group), group))


def _louvain(ties: "scipy.sparse.csr_array") -> Ints:
    import networkx

    clump = np.arange(ties.shape[0])
    while (size := ties.shape[0]) > _MOST_FOR_LOUVAIN and (merged := _with_closest(ties)).max() + 1 < size:
        joins = scipy.sparse.csr_array((np.ones(size), (np.arange(size), merged)))
        clump, ties = merged[clump], scipy.sparse.csr_array(joins.T @ ties @ joins)
    between = scipy.sparse.triu(ties, format="coo")
    # A tie within a clump has been counted from both of its ends.
    weights = between.data / np.where(between.row == between.col, 2, 1)
    graph = networkx.Graph()
    graph.add_weighted_edges_from(
        sorted(zip(between.row.tolist(), between.col.tolist(), weights.tolist(), strict=True))
    )
    label = np.zeros(size, int)
    for number, group in enumerate(
        networkx.community.louvain_communities(graph, resolution=_RESOLUTION, seed=0)
    ):
        label[list(group)] = number
    return label[clump]


def _with_closest(ties: "scipy.sparse.csr_array") -> Ints:
    """Closest for its size, or large clumps would swallow all."""
    own = np.arange(ties.shape[0])
    owner = np.repeat(own, np.diff(ties.indptr))
    pull = ties.data / ties.sum(axis=1)[ties.indices] ** 0.5 * (owner != ties.indices)
    closest = ties.indices[np.lexsort((-pull, owner))[ties.indptr[:-1]]]
    return _components(scipy.sparse.csr_array((np.ones(len(own)), (own, closest)), shape=ties.shape))


def _components(ties: "scipy.sparse.csr_array") -> Ints:
    return np.asarray(scipy.sparse.csgraph.connected_components(ties, directed=False)[1])
