"""The signs of a clash inside long notes, where much is said in passing and qualified nearby."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from garden_core.arrays import Floats, Ints
from garden_core.review.candidates import Candidates
from garden_core.review.sets import as_matrix, shared
from garden_core.review.wording import has_predicate, tokens, wording

_CONDITION = re.compile(r"(?:^|: )(?:if|when|unless|once)\b|如果", re.I)
_BYGONE = re.compile(r"\b(?:was|were|had|did)(?:n['’]t)?\b")
_CUES = ("cosine", "least_margin", "most_margin", "most_covered", "least_covered", "nearest")
_WORD_CUES = ("numbers_differ", "one_negated", "exclusive", "tentative", "openings_differ", "length")
_MOST_SMALL_WORDS = 3
_SIMPLE_SHARE = 0.15
"""Of the statements in the notes that the weights were fitted on."""
_PRIOR_STATEMENTS = 200


class _Grammar(NamedTuple):
    terms: int
    negated: bool
    conditional: bool
    bygone: bool
    predicate: bool
    small_words: float
    """From 0 in a telegram to 1 in prose."""


@lru_cache(maxsize=200_000)
def _grammar(text: str) -> _Grammar:
    own = wording(text)
    return _Grammar(
        len(own.terms),
        own.negated,
        bool(_CONDITION.search(text)),
        bool(_BYGONE.search(text)),
        has_predicate(text),
        min(1, (len(tokens(text)) - len(own.terms)) / _MOST_SMALL_WORDS),
    )


def in_passing(candidates: Candidates, cues: dict[str, Floats]) -> tuple[Ints, dict[str, Floats]]:
    """The rows that set a plain sentence against something in a long note, and the signs of each."""
    sides = candidates.sides
    rows = np.flatnonzero(~sides.firm.all(1) & sides.plain.any(1) & ~sides.topic.any(1))
    used, pairs = np.unique(candidates.pairs[rows], return_inverse=True)
    pairs = pairs.reshape(-1, 2)
    texts = [candidates.statements[row].text for row in used.tolist()]
    terms = [wording(text).terms for text in texts]
    phrases = as_matrix([list(pairwise(own)) for own in terms])
    grammar = np.array(list(map(_grammar, texts)), [(name, float) for name in _Grammar._fields])[pairs]
    # A correction is as a rule the shorter of the two.
    each, shorter = np.arange(len(rows)), grammar["terms"].argmin(1)
    ordered = zip(pairs[each, shorter].tolist(), pairs[each, 1 - shorter].tolist(), strict=True)
    signs = {
        **{name: cues[name][rows] for name in _CUES + _WORD_CUES},
        "shared_phrases": np.log1p(shared(phrases, phrases, pairs)),
        "both_negated": grammar["negated"].all(1),
        "conditional": grammar["conditional"].any(1),
        "bygone": grammar["bygone"].any(1),
        "simple": sides.simple[rows].any(1),
        "shorter_is_simple": sides.simple[rows, shorter],
        "shorter_has_predicate": grammar["predicate"][each, shorter],
        "shorter_is_prose": grammar["small_words"][each, shorter],
        "shorter_opening_is_shared": [terms[short][0] in terms[long] for short, long in ordered],
        "firm": sides.firm[rows].any(1),
        "logged": sides.logged[rows].all(1),
        "narrates": sides.narrates[rows].sum(1),
        "one_memory": candidates.one_memory[rows],
        "one_file": candidates.one_file[rows],
        "multilingual": candidates.multilingual[rows],
    }
    return rows, {name: np.array(values, float) for name, values in signs.items()}


def prose_discount(candidates: Candidates) -> float:
    """A simple sentence stands out among terse notes. In prose it is that much less of a sign."""
    simple = candidates.traits.simple[~candidates.traits.firm]
    share = (simple.sum() + _SIMPLE_SHARE * _PRIOR_STATEMENTS) / (len(simple) + _PRIOR_STATEMENTS)
    return max(0.0, float(np.log(share / _SIMPLE_SHARE)))


def with_verdict(signs: dict[str, Floats], judged: Floats) -> dict[str, Floats]:
    """The multilingual model is the more often certain, so its log-odds count for less."""
    return signs | {"judged": judged, "judged_multilingual": judged * signs["multilingual"]}
