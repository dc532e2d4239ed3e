"""For each statement, the few that say most of its rare words, themselves or through their surroundings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from garden_core.arrays import Floats, Ints
from garden_core.progress import Progress
from garden_core.review.sets import as_weighted, best_few, rarity_of, shared, sharing
from garden_core.review.statements import Statement
from garden_core.review.surroundings import surroundings_of, terms_of

_PARTNERS, _CONSIDERED = 6, 24
_LEAST_SCORE = 0.27
"""Half of it must come from its own words."""


class Overlap(NamedTuple):
    pairs: Ints
    """A statement, then one that may answer to it. A pair can occur both ways round."""
    signs: dict[str, Floats]


def overlapping(statements: Sequence[Statement], progress: Progress) -> Overlap:
    count = len(statements)
    both = as_weighted(
        [*(terms_of(own.text) for own in statements), *(surroundings_of(own).terms for own in statements)]
    )
    said, around = both[:count], both[count:]
    asked = scipy.sparse.csr_array(said * rarity_of(said) ** 1.5)
    mass = asked.sum(1).clip(1e-9)
    # A long answer is only a little worse than a short one: most of a dense line is about something else.
    asked_share = scipy.sparse.csr_array(asked / mass[:, None] ** 0.75)
    near = [
        pairs[best_few(pairs, scores, _CONSIDERED)[0]]
        for pairs, scores in sharing(asked_share, said / mass[:, None] ** 0.25, _LEAST_SCORE / 2, progress)
    ]
    pairs, hinted = np.concatenate(near), said.maximum(around)
    covered = shared(asked, hinted, pairs)
    scores = covered / mass[pairs[:, 0]] ** 0.75 / mass[pairs[:, 1]] ** 0.25
    best, rank = best_few(pairs, scores, _PARTNERS)
    crowd = np.bincount(pairs[best, 0], scores[best] * (rank > 0), count) / (_PARTNERS - 1)
    best, rank = best[scores[best] >= _LEAST_SCORE], rank[scores[best] >= _LEAST_SCORE]
    pairs, scores, covered = pairs[best], scores[best], covered[best]
    first, second = pairs.T
    common = shared(asked, said, pairs)
    return Overlap(
        pairs,
        {
            "score": scores,
            "rank": np.log1p(rank),
            "first_crowd": crowd[first],
            "second_crowd": crowd[second],
            "first_covered": common / mass[first],
            "second_covered": common / mass[second],
            "covered_around": (covered - common) / mass[first],
            "common": np.log1p(common),
            "missing": np.log1p((mass[first] - covered).clip(0)),
        },
    )
