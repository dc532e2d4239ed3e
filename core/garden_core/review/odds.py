"""The log-odds that each candidate is a conflict, before and after the model has read it.

A pair has up to three cases to make, and the best counts: as stated facts (`cues.py`, `places.py`), as a
plain sentence against a long note (`passing.py`), and as a changed copy (`twins.py`).
"""

import numpy as np

from garden_core.arrays import Floats, Ints
from garden_core.review.candidates import Candidates
from garden_core.review.cues import cues_of, score
from garden_core.review.passing import in_passing, prose_discount, with_verdict
from garden_core.review.places import by_place
from garden_core.review.shorthand import spelled_out
from garden_core.review.twins import close_up

LEAST_ODDS_IN_PASSING = 2.0
_LEAST_ODDS = 0.5
"""From the model itself: cues alone never make a contradiction."""
_SAME_SUBJECT = -1.0
"""The least that the screen gives two statements about one thing, however few words they share."""
_EVEN_FOR_TWINS, _WEIGHT_FOR_TWINS = 2.5, 0.5


class Odds:
    def __init__(self, candidates: Candidates) -> None:
        cues, spelled = cues_of(candidates), spelled_out(candidates)
        self._screen, self._prior = score("screen", cues), by_place(candidates, cues)
        self._screen[list(spelled)] = self._screen[list(spelled)].clip(_SAME_SUBJECT)
        self._passing, self._signs = in_passing(candidates, cues)
        self._discount, self._twins = prose_discount(candidates), candidates.twins
        self.reworded = spelled | {
            row: close_up(*(candidates.statements[side].text for side in candidates.pairs[row]))
            for row in np.flatnonzero(self._twins).tolist()
        }
        """By row, a second wording for the model to read."""

    def before(self) -> Floats:
        odds = self._screen + self._prior
        odds[self._passing] = odds[self._passing].clip(score("passing_screen", self._signs))
        odds[self._twins] = odds[self._twins].clip(0)
        return odds

    def after(self, rows: Ints, judged: Floats, *, adapted: bool) -> Floats:
        odds = score("adapted" if adapted else "plain", {"evidence": self._screen[rows] + judged})
        odds += self._prior[rows]
        # Plain NLI finds a contradiction in most pairs of a long note, so only an adapter is heard there.
        if adapted:
            heard, twins = np.isin(rows, self._passing) & (judged >= LEAST_ODDS_IN_PASSING), self._twins[rows]
            places = np.searchsorted(self._passing, rows[heard])
            signs = with_verdict({name: own[places] for name, own in self._signs.items()}, judged[heard])
            odds[heard] = odds[heard].clip(score("passing", signs) - self._discount)
            odds[twins] = odds[twins].clip(_WEIGHT_FOR_TWINS * (judged[twins] - _EVEN_FOR_TWINS))
        return np.where(judged >= _LEAST_ODDS, odds, -np.inf)
