"""What it means where two statements stand. The models see only their words."""

import numpy as np

from garden_core.arrays import Floats
from garden_core.review.candidates import Candidates
from garden_core.review.wording import is_headline, wording

_LEAST_ODDS = 0.5
"""From the model itself: cues alone never make a contradiction."""
# What is said in passing is often qualified nearby. If both statements are, the model must be sure, and
# surer still of two that are not close in meaning.
_BY_COUNT_IN_PASSING = np.array([0, -0.4, -2.2])
_SURE, _CLOSE, _ODDS_PER_COSINE = 3.5, 0.65, 10
_UNLIKELY = -3.0
_CERTAIN, _NEAR = 6, 0.6
_SAME_REPORT = -1.5
_DENIAL, _WORD_FOR_WORD = 1.8, 0.85
_MULTILINGUAL = -0.5
"""Its adapter saw fewer pairs, and suspects more."""
_SAME_MATTER = 0.6
"""The share of rare words at which two statements are plainly about one thing."""


def by_place(candidates: Candidates, cues: dict[str, Floats]) -> tuple[Floats, Floats]:
    """For each pair, what to add to its log-odds, and the least that the model must give it."""
    statements, pairs = candidates.statements, candidates.pairs
    flags = [(own.firm, own.logged, own.narrates, wording(own.text).updates) for own in statements]
    firm, logged, event, update = np.array(flags).T[:, pairs]
    files = np.array([own.claims[0].memory.file for own in statements], object)[pairs]
    core = np.array([own.claims[0].memory.core for own in statements])[pairs]

    # An event disputes a fact only if it reports a change, or tells the same thing differently.
    idle = (event & ~update).any(1) & (cues["least_covered"] < _SAME_MATTER)
    loose = ~firm.all(1) & ~(firm & ~logged).any(1) & (cues["most_covered"] < _SAME_MATTER)
    headline = np.array([is_headline(own.text) for own in statements])[pairs] & (logged | ~firm)
    vague = (
        headline.any(1) & (cues["least_covered"] < _SAME_MATTER) & ~(firm.all(1) & (cues["same_opening"] > 0))
    )
    denial = (
        (cues["one_negated"] > 0) & (cues["most_covered"] > _WORD_FOR_WORD) & (candidates.cosine > _CLOSE)
    )
    one_report = (files[:, 0] == files[:, 1]) & (logged & ~core).all(1)
    unlikely, in_passing = idle | loose | vague, ~firm.any(1)
    # Long notes are terse, so the signs above misread them. A model that is certain may overrule those.
    appeal = unlikely & ~vague & in_passing & (candidates.cosine > _NEAR)
    prior = (
        _BY_COUNT_IN_PASSING[(~firm).sum(1)]
        + _UNLIKELY * (unlikely & ~appeal)
        + _SAME_REPORT * one_report
        + _DENIAL * (denial & in_passing)
        + _MULTILINGUAL * (candidates.multilingual & ~core.all(1))
    )
    sure = _SURE + _ODDS_PER_COSINE * (_CLOSE - candidates.cosine).clip(0)
    # A bare topic listed under a heading asserts nothing, however sure the model is.
    topic = (headline & ~firm & np.array([own.leans for own in statements])[pairs]).any(1) & vague
    return prior, np.select([topic, appeal, in_passing], [np.inf, _CERTAIN, sure], _LEAST_ODDS)
