"""A line that was copied and changed in one place. However dense it is, a model can read that change."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import scipy
from rapidfuzz.distance import Indel, Postfix, Prefix

from garden_core.arrays import Flags, Ints
from garden_core.review.sets import shared
from garden_core.review.statements import Statement
from garden_core.review.wording import tokens, wording

_PIECE = re.compile(r"[!-~]+\s*|[^!-~]{1,2}")
_SMALL_CHANGE, _AROUND = 4, 3
_LEAST_ALIKE = 0.66
_FEWEST_KEPT = 7
"""Words before and after the change. Shorter lines are fields, which every report fills anew."""


def twins_among(statements: Sequence[Statement], terms: "scipy.sparse.csr_array", pairs: Ints) -> Flags:
    """For each pair, whether it is such a copy, and at least one of the two is deep in a long note."""
    twins = np.asarray(~np.array([own.brief for own in statements])[pairs].all(1))
    held = terms.astype(bool).astype(float)
    twins[twins] = 2 * shared(held, held, pairs[twins]) >= np.diff(held.indptr)[pairs[twins]].min(1) + 2
    twins[twins] = [_are_twins(statements[a], statements[b]) for a, b in pairs[twins].tolist()]
    return twins


def close_up(one: str, other: str) -> tuple[str, str]:
    """Both, cut to the words round a small change. Much shared text makes a model overlook it."""
    old, new = _PIECE.findall(one), _PIECE.findall(other)
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    if max(len(old), len(new)) - start - end > _SMALL_CHANGE:
        return one, other
    first, second = ("".join(own[max(0, start - _AROUND) : len(own) - end + _AROUND]) for own in (old, new))
    return first.strip(), second.strip()


def _are_twins(one: Statement, other: Statement) -> bool:
    texts = (own.text.removeprefix(f"{own.subject}: ") for own in (one, other))
    if not _is_edited(*texts):
        return False
    # In logs, the same event or the same part of a report is about another day.
    reported = one.subject == other.subject and one.claims[0].memory.file != other.claims[0].memory.file
    return not (one.logged and other.logged and (reported or (one.traits.narrates and other.traits.narrates)))


@lru_cache(maxsize=200_000)
def _is_edited(one: str, other: str) -> bool:
    first, second = wording(one), wording(other)
    # Running counts, dated lines and the rows of a table are alike by design.
    if first.tally or second.tally or first.dates != second.dates or " | " in one + other:
        return False
    old, new = tokens(one), tokens(other)
    start = Prefix.similarity(old, new)
    return (
        old != new
        and start + Postfix.similarity(old[start:], new[start:]) >= _FEWEST_KEPT
        and Indel.normalized_similarity(old, new) >= _LEAST_ALIKE
    )
