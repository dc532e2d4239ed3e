"""The filters that would match something, each with its count."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from garden_core.arrays import Ints
from garden_core.recall.filters import CHOICES, matching, write_filter
from garden_core.snapshot import Snapshot


def counted_filters(garden: Snapshot) -> list[tuple[str, int]]:
    """Facet by facet, the commonest first."""
    table, (people, voice) = garden.corpus.table, garden.planting.voices
    facets: dict[str, Counter[str]] = {
        facet: Counter({value: int(matching(garden, [(facet, value)]).sum()) for value in values})
        for facet, values in CHOICES.items()
    }
    facets["person"] = _counts(people, voice)
    facets["entity"] = _counts(*table.values("entity", attrgetter("entity")))
    facets["entity"] += _counts(people, voice[table.columns["entity"] == 0])
    facets["topic"] = Counter(garden.patterns.topics)
    facets["motif"] = _motifs(garden)
    facets["file"] = _counts(*table.values("file", attrgetter("file")))
    return [
        (write_filter(facet, value), count)
        for facet, counts in facets.items()
        for value, count in counts.most_common()
        if value and count
    ]


def _motifs(garden: Snapshot) -> Counter[str]:
    tagged = garden.corpus.columns["tagged"]
    counts = Counter(
        motif for row in np.flatnonzero(tagged).tolist() for motif in garden.planting.motifs(row)
    )
    if garden.web:
        _, held = garden.web.motifs.held.gathered(garden.planting.node[garden.scored & ~tagged])
        counts += _counts(garden.web.motifs.terms, held)
    return counts


def _counts(names: Sequence[str], numbers: Ints) -> Counter[str]:
    found, counts = np.unique(numbers, return_counts=True)
    return Counter(dict(zip(map(names.__getitem__, found.tolist()), counts.tolist(), strict=True)))
