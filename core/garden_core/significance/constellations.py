"""Communities of memories that echo one another."""

import numpy as np
import scipy

from garden_core.arrays import Ints, grouped
from garden_core.significance.echoes import Edges

_SMALLEST = 3
# Above 1, Louvain keeps apart themes that only a few echoes join.
_RESOLUTION = 2.2
_MOST_FOR_LOUVAIN = 2_000
"""Beyond this, each memory first joins the one that it is most tied to, which leaves a fifth as many."""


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

    size = ties.shape[0]
    clump = np.arange(size)
    if size > _MOST_FOR_LOUVAIN:
        owner = np.repeat(clump, np.diff(ties.indptr))
        closest = ties.indices[np.lexsort((-ties.data, owner))[ties.indptr[:-1]]]
        clump = _components(scipy.sparse.csr_array((np.ones(size), (clump, closest)), shape=ties.shape))
    joins = scipy.sparse.csr_array((np.ones(size), (np.arange(size), clump)))
    between = scipy.sparse.triu(joins.T @ ties @ joins, format="coo")
    # A tie within a clump has been counted from both of its ends.
    weights = between.data / np.where(between.row == between.col, 2, 1)
    graph = networkx.Graph()
    graph.add_weighted_edges_from(
        sorted(zip(between.row.tolist(), between.col.tolist(), weights.tolist(), strict=True))
    )
    label = np.zeros(joins.shape[1], int)
    for number, group in enumerate(
        networkx.community.louvain_communities(graph, resolution=_RESOLUTION, seed=0)
    ):
        label[list(group)] = number
    return label[clump]


def _components(ties: "scipy.sparse.csr_array") -> Ints:
    return np.asarray(scipy.sparse.csgraph.connected_components(ties, directed=False)[1])
