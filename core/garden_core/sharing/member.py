"""A folder whose context also draws on the shared gardens."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from garden_core.errors import GardenError
from garden_core.garden import Garden
from garden_core.recall.candidates import Candidate
from garden_core.recall.servable import Servable
from garden_core.settings import SharingSettings
from garden_core.sharing.consulting import LEFT_OUT, Advice, Consultation, advise
from garden_core.sharing.disagreement import against

_PATIENCE_SECONDS = 2
_MOST_COMPARED = 20


class Member(Garden):
    def __init__(self, path: Path, sharing: SharingSettings, **options: Any) -> None:
        super().__init__(path, **options)
        self._sharing = sharing

    def _consult(
        self, query: str, *, quick: bool, by_meaning: bool
    ) -> Callable[[], tuple[list[Candidate], str]]:
        """A server that is down or slow gives only a note. If `quick`, so does a model that is not loaded."""
        url, now = self._sharing.url, self.clock()
        without = [self._sharing.name, *(name for name, trust in self._sharing.trust.items() if not trust)]
        if quick:
            asked = Consultation(url, query, self.models, now, without=without)
            return lambda: self._weighed(asked.advice(), query)
        models = self.models if by_meaning else None
        try:
            advice = advise(url, query, models, now, without=without, seconds=_PATIENCE_SECONDS)
        except GardenError as error:
            advice = Advice([], f"{LEFT_OUT} {error}")
        return lambda: self._weighed(advice, query)

    def _weighed(self, advice: Advice, query: str) -> tuple[list[Candidate], str]:
        """By the trust in their gardens, and against what this one says on the subject."""
        snapshot, sharing = self.snapshot.at(self.clock()), self._sharing
        corpus = snapshot.corpus
        offered = advice.candidates(
            corpus.settings.context, snapshot.now, lambda name: sharing.trust.get(name, sharing.unknown_trust)
        )
        if offered:
            rows = self.search(query, by_meaning=False, within=snapshot).rows
            near = (corpus.memories[row] for row in rows[snapshot.born[rows]][:_MOST_COMPARED].tolist())
            offered = against(offered, [*filter(Servable(corpus).stands, near)], corpus.retired)
        return offered, advice.shortfall
