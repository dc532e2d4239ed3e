"""Clashes with a line that was written down for its own sake."""

from collections.abc import Sequence

import numpy as np

from garden_core.arrays import Floats, Ints
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.candidates import shortlist
from garden_core.review.cues import cues_of, score
from garden_core.review.places import by_place
from garden_core.review.shorthand import by_role, spelled_out
from garden_core.review.statements import Statement

_LEAST_ODDS = 0.5
"""From the model itself: cues alone never make a contradiction."""
_SAME_SUBJECT = -1.0
"""The least that the screen gives two statements about one thing, however few words they share."""
_SPARE_PASSES = 900


class Stated:
    least_promise = 0.01

    def __init__(self, statements: Sequence[Statement], models: Models, progress: Progress) -> None:
        candidates = shortlist(statements, models, progress)
        self.pairs, self.multilingual = candidates.pairs, candidates.multilingual
        self.budget = _SPARE_PASSES + int(candidates.traits.brief.sum())
        self._adapted = models.adapted(self.multilingual)
        self._spelled = spelled_out(candidates) | by_role(candidates)
        cues, spelled = cues_of(candidates), list(self._spelled)
        self._screen, self._prior = score("screen", cues), by_place(candidates, cues)
        self._screen[spelled] = self._screen[spelled].clip(_SAME_SUBJECT)

    def before(self) -> Floats:
        return self._screen + self._prior

    def reworded(self, row: int) -> tuple[str, str] | None:
        return self._spelled.get(row)

    def after(self, rows: Ints, judged: Floats) -> Floats:
        signs = {"screen": self._screen[rows], "judged": judged}
        odds = np.where(self._adapted[rows], score("adapted", signs), score("plain", signs))
        return np.where(judged >= _LEAST_ODDS, odds + self._prior[rows], -np.inf)
