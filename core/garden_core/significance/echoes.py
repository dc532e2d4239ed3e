"""Which memories are kin, and which earlier ones each echoes."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from garden_core.arrays import NOBODY, Flags, Floats, Ints, among, ranks
from garden_core.meaning.motifs import Motifs
from garden_core.meaning.neighbours import Neighbours
from garden_core.memory import Memory
from garden_core.settings import EchoSettings


@dataclass(frozen=True, eq=False)
class Edges:
    """Directed edges between nodes, as columns."""

    source: Ints
    target: Ints
    strength: Floats

    @classmethod
    def of(cls, edges: Iterable[tuple[int, int, float]]) -> "Edges":
        source, target, strength = np.array(list(edges), float).reshape(-1, 3).T
        return cls(source.astype(int), target.astype(int), strength)

    def __iter__(self) -> "zip[tuple[int, int, float]]":
        return zip(self.source.tolist(), self.target.tolist(), self.strength.tolist(), strict=True)

    def only(self, kept: Flags) -> "Edges":
        return self if kept.all() else Edges(self.source[kept], self.target[kept], self.strength[kept])

    def among(self, nodes: Flags) -> "Edges":
        return self if nodes.all() else self.only(nodes[self.source] & nodes[self.target])

    def joined(self, other: "Edges") -> "Edges":
        return Edges(
            np.append(self.source, other.source),
            np.append(self.target, other.target),
            np.append(self.strength, other.strength),
        )

    def overlaid(self, other: "Edges") -> "Edges":
        """Both, with the other's strength where they have the same edge."""
        own, theirs = (edges.source << 32 | edges.target for edges in (self, other))
        return self.only(~among(own, theirs)).joined(other)

    def components(self, size: int) -> Ints:
        import scipy

        graph = scipy.sparse.coo_array((self.strength + 1, (self.source, self.target)), shape=(size, size))
        return np.asarray(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])

    def out_of(self, node: int) -> list[tuple[int, float]]:
        """Each target with its strength, the strongest first."""
        kept = self.source == node
        found = zip(self.target[kept].tolist(), self.strength[kept].tolist(), strict=True)
        return sorted(found, key=lambda edge: -edge[1])

    @cached_property
    def reversed(self) -> "Edges":
        return Edges(self.target, self.source, self.strength)


def kin_among(
    neighbours: Neighbours, motifs: Motifs, settings: EchoSettings, most: int | None = None
) -> Edges:
    """The neighbours that share enough motifs for their cosine."""
    close = neighbours.cosine >= min(settings.kin_with_two_motifs, settings.kin_with_one_motif)
    close &= neighbours.index != NOBODY
    source, target, cosine = close.nonzero()[0], neighbours.index[close].astype(int), neighbours.cosine[close]
    shared = motifs.count_shared(source, target)
    least = np.where(shared > 1, settings.kin_with_two_motifs, settings.kin_with_one_motif)
    kin = Edges(source, target, cosine.clip(max=1).astype(float)).only((shared > 0) & (cosine >= least))
    return kin if most is None else kin.only(ranks(kin.source) < most)


def stated_links(memories: Sequence[Memory], nodes: Sequence[int], vectors: Floats) -> Edges:
    """Links that the files or a person state. A link to a file means its first memory."""
    called: dict[str, int] = {}
    for naming in _NAMINGS if any(memory.links for memory in memories) else ():
        for memory, node in zip(memories, nodes, strict=True):
            for name in naming(memory):
                called.setdefault(name.casefold(), node)
    pairs = set()
    signed = defaultdict(list)
    for memory, node in zip(memories, nodes, strict=True):
        if memory.links and not memory.sources:
            pairs |= {(node, called.get(link.strip().casefold(), node)) for link in memory.links}
        if memory.signature:
            signed[memory.signature].append((memory.created, node))
    for group in signed.values():
        pairs |= {(later, earlier) for (_, earlier), (_, later) in pairwise(sorted(group))}
    return Edges.of((a, b, max(0.0, float(vectors[a] @ vectors[b]))) for a, b in sorted(pairs) if a != b)


# From the surest name to the loosest.
_NAMINGS: tuple[Callable[[Memory], Iterable[str]], ...] = (
    lambda memory: (memory.id, memory.file, memory.file.removesuffix(".md")),
    lambda memory: memory.names,
    lambda memory: (posixpath.basename(memory.file).removesuffix(".md"),),
)


def follow(edges: Edges, start: int, length: int) -> list[int]:
    """The chain that takes the strongest edge at each hop and never revisits a node."""
    chain = [start]
    while len(chain) < length:
        onward = [node for node, _ in edges.out_of(chain[-1]) if node not in chain]
        if not onward:
            break
        chain.append(onward[0])
    return chain
