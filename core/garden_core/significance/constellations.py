"""Communities of memories that echo one another."""

from collections import Counter
from dataclasses import dataclass

from garden_core.meaning.motifs import Motifs
from garden_core.significance.echoes import Edges

_SMALLEST = 3
# Above 1, Louvain keeps apart themes that only a few echoes join.
_RESOLUTION = 2.2


@dataclass(frozen=True)
class Constellation:
    motifs: tuple[str, ...]
    members: tuple[int, ...]


def constellations(motifs: Motifs, *edges: Edges) -> list[Constellation]:
    """The largest first."""
    import networkx  # a fifth of a second that a first frame should not wait for

    weights: Counter[tuple[int, int]] = Counter()
    for kind in edges:
        for a, b, strength in kind:
            weights[min(a, b), max(a, b)] += round(100 * strength**2) + 1
    graph = networkx.Graph()
    graph.add_weighted_edges_from((a, b, weight) for (a, b), weight in sorted(weights.items()))
    groups = networkx.community.louvain_communities(graph, resolution=_RESOLUTION, seed=0) if weights else []
    # Where one theme is all that there is, Louvain shatters it; what it left in splinters is joined again.
    splinters = graph.subgraph(node for group in groups if len(group) < _SMALLEST for node in group)
    groups = [
        *(group for group in groups if len(group) >= _SMALLEST),
        *networkx.connected_components(splinters),
    ]
    large = sorted((sorted(group) for group in groups if len(group) >= _SMALLEST), key=lambda g: (-len(g), g))
    return [Constellation(tuple(motifs.names(group)), tuple(group)) for group in large]
