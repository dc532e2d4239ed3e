"""All that the vectors say about a corpus, apart from the clock.

Repetition is not significance: texts that differ only in digits, case or punctuation are one node.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from garden_core.arrays import Floats
from garden_core.meaning.models import Models
from garden_core.meaning.motifs import Motifs, find_motifs
from garden_core.meaning.neighbours import nearest
from garden_core.meaning.vectors import Vectors, embed, reading
from garden_core.memory import Memory
from garden_core.progress import Progress
from garden_core.prose import SUPERSEDED
from garden_core.settings import Settings
from garden_core.significance.constellations import Constellation, constellations
from garden_core.significance.echoes import Edges, kin_among, stated_links
from garden_core.significance.novelty import Novelty, novelty
from garden_core.significance.timeline import Timeline

_NOT_A_LETTER = re.compile(r"[\W\d_]+")


@dataclass(frozen=True, eq=False)
class Web:
    memories: tuple[Memory, ...]
    settings: Settings
    """What it was woven from."""
    nodes: dict[str, int]
    """Each likeness with its node."""
    vectors: Vectors
    motifs: Motifs
    timeline: Timeline
    novelty: Novelty
    kin: Edges
    by_meaning: Edges
    """From each node to the earlier ones that it echoes. Reversed, these are its followers."""
    links: Edges
    recalls: list[tuple[int, float]]
    valence: Floats

    @cached_property
    def echoes(self) -> Edges:
        """By meaning or by a stated link."""
        strengths = {
            (source, target): strength for source, target, strength in (*self.links, *self.by_meaning)
        }
        return Edges.of((*pair, strength) for pair, strength in strengths.items())

    @cached_property
    def constellations(self) -> list[Constellation]:
        return constellations(self.motifs, self.echoes, self.kin)


@lru_cache(maxsize=200_000)
def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", SUPERSEDED.sub(r"\g<old>", text).casefold())


def likeness(memory: Memory) -> str:
    return _letters(memory.text)


def originals(memories: Sequence[Memory]) -> dict[str, int]:
    """For each likeness, the row that stands for it: the first that was written."""
    first: dict[str, int] = {}
    for row, memory in enumerate(memories):
        key = likeness(memory)
        if key not in first or _seniority(memory) < _seniority(memories[first[key]]):
            first[key] = row
    return first


def _seniority(memory: Memory) -> tuple[bool, float]:
    return bool(memory.sources), np.inf if memory.dated == "file" else memory.created


def _name(memory: Memory) -> str:
    """A note's name is its writer's own summary of its subject."""
    return re.sub("[-_]", " ", memory.names[0]) if memory.unit == "note" and memory.names else ""


def weave(memories: tuple[Memory, ...], settings: Settings, models: Models, progress: Progress) -> Web:
    first = originals(memories)
    # In the order of their text, so that the names of files cannot break a tie.
    nodes = {key: node for node, key in enumerate(sorted(first))}
    own = [memories[first[key]] for key in nodes]
    texts = [reading(memory) for memory in own]
    vectors = embed(texts, models, progress)
    progress("Listening for echoes", 0, 0)
    # A derived memory is no echo of its sources, and no evidence for them.
    evidence = vectors.whole * np.array([not memory.sources for memory in own])[:, None]
    named = [f"{_name(memory)}\n{text}" for memory, text in zip(own, texts, strict=True)]
    motifs = find_motifs(named, [memory.tags for memory in own], evidence, settings.echoes)
    timeline = Timeline(np.array([m.created for m in own]), np.array([m.dated == "file" for m in own], bool))
    near = nearest(evidence, settings.echoes.neighbours)
    earlier = nearest(evidence, settings.echoes.neighbours, timeline.earlier_than)
    node_of_row = [nodes[likeness(memory)] for memory in memories]
    return Web(
        memories=memories,
        settings=settings,
        nodes=nodes,
        vectors=vectors,
        motifs=motifs,
        timeline=timeline,
        novelty=novelty(earlier, near, motifs.concepts, timeline, settings.weight),
        kin=kin_among(near, motifs, settings.echoes),
        by_meaning=kin_among(earlier, motifs, settings.echoes, settings.echoes.echoes),
        links=stated_links(memories, node_of_row, vectors.whole),
        recalls=[(node, time) for m, node in zip(memories, node_of_row, strict=True) for time in m.recalls],
        valence=np.array([memory.valence for memory in own]),
    )
