"""What it means where two statements stand, if one was written for its own sake. Set by inspection."""

import numpy as np

from garden_core.arrays import Floats
from garden_core.review.candidates import Candidates

_IN_PASSING = -0.4
"""What is said in passing is often qualified nearby."""
_UNLIKELY = -3.0
_SAME_REPORT = -1.5
_OTHER_DAY = -0.7
"""Two logged lines that share few words are mostly about different occasions."""
_MULTILINGUAL = -0.5
"""Its adapter saw fewer pairs, and suspects more."""
_SAME_MATTER = 0.6
"""The share of rare words at which two statements are plainly about one thing."""


def by_place(candidates: Candidates, cues: dict[str, Floats]) -> Floats:
    """For each pair, what to add to its log-odds. Minus infinity makes it no stated conflict."""
    sides, firm = candidates.sides, candidates.sides.firm
    core = np.array([own.core for own in candidates.statements])[candidates.pairs]
    other_matter = cues["least_covered"] < _SAME_MATTER

    # An event disputes a fact only if it reports a change, or tells the same thing differently.
    idle = (sides.narrates & ~sides.updates).any(1) & other_matter
    loose = ~firm.all(1) & ~(firm & ~sides.logged).any(1) & (cues["most_covered"] < _SAME_MATTER)
    headline = sides.headline & (sides.logged | ~firm)
    vague = headline.any(1) & other_matter & ~(firm.all(1) & (cues["same_opening"] > 0))
    # One report often says a thing twice, as a finding and as a task. A correction is a simple sentence.
    one_report = candidates.one_file & (sides.logged & ~core).all(1)
    prior = (
        _IN_PASSING * ~firm.all(1)
        + _UNLIKELY * (idle | loose | vague)
        + np.where(sides.simple.any(1), _SAME_REPORT, _UNLIKELY) * one_report
        + _OTHER_DAY * (sides.logged.all(1) & other_matter)
        + _MULTILINGUAL * (candidates.multilingual & ~core.all(1))
    )
    # A bare topic listed under a heading asserts nothing, however sure the model is.
    topic = (headline & ~firm & sides.leans).any(1) & vague
    return np.where(topic, -np.inf, prior)
