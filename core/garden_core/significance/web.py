"""All that the vectors say about a corpus, apart from the clock and the recalls.

Repetition is not significance: texts that differ only in digits, case or punctuation are one node.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from garden_core.arrays import NOBODY, Flags, Floats, Ints
from garden_core.meaning.motifs import Motifs
from garden_core.meaning.neighbours import Both
from garden_core.meaning.terms import Words
from garden_core.meaning.vectors import Vectors
from garden_core.settings import Settings
from garden_core.significance.echoes import Edges
from garden_core.significance.following import Following, following
from garden_core.significance.novelty import Novelty
from garden_core.significance.timeline import Timeline
from garden_core.store.columns import Columns

_MOMENTS_KEPT = 8


@dataclass(frozen=True, eq=False, repr=False)
class Web:
    edition: str
    """Of the corpus that it was woven from."""
    settings: Settings
    nodes: Ints
    """The likeness of each node, rising, so that the names of files cannot break a tie."""
    substance: Ints
    """Of the memory that stands for each."""
    vectors: Vectors
    words: Words
    neighbours: Both
    motifs: Motifs
    timeline: Timeline
    novelty: Novelty
    kin: Edges
    by_meaning: Edges
    """From each node to the earlier ones that it echoes. Reversed, these are its followers."""
    links: Edges
    echoes: Edges
    """By meaning or by a stated link."""
    constellation: Ints
    """Of each node, the largest being 0, or NOBODY."""
    constellation_motifs: list[tuple[str, ...]]
    valence: Floats
    _followings: dict[int, Following] = field(default_factory=dict)

    def following(self, born: Flags) -> Following:
        """The same at every moment at which the same memories exist, so it is remembered."""
        if (known := self._followings.get(count := int(born.sum()))) is None:
            known = following(self.by_meaning, self.kin, self.links, self.timeline, born)
            for oldest in list(self._followings)[1:-_MOMENTS_KEPT]:
                self._followings.pop(oldest, None)
            self._followings[count] = known
        return known

    def components(self, present: Flags) -> Ints:
        """For each node, a number that it shares with all that echoes between these nodes join it to."""
        return self.all_components if present.all() else self.echoes.among(present).components(len(present))

    @cached_property
    def all_components(self) -> Ints:
        return self.echoes.components(len(self.nodes))

    @cached_property
    def significant(self) -> Flags:
        return self.motifs.carrying(map(str.lower, self.settings.decay.significant_motifs))


def originals(columns: Columns, node: Ints, size: int) -> Ints:
    """For each node, the row that stands for it: the first that was written. NOBODY if it has none."""
    first = np.full(size + 1, NOBODY)
    first[node] = np.arange(len(node))
    copies = np.flatnonzero(np.bincount(node + 1)[node + 1] > 1)
    age = np.where(columns["undated"][copies], np.inf, columns["created"][copies])
    juniors_first = copies[np.lexsort((age, columns["derived"][copies]))][::-1]
    first[node[juniors_first]] = juniors_first
    return first[:size]
