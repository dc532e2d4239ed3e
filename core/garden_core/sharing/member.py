"""A folder whose context also draws on the shared gardens."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from garden_core.errors import GardenError
from garden_core.garden import Garden
from garden_core.recall.candidates import Candidate
from garden_core.recall.context import Context
from garden_core.recall.servable import Servable
from garden_core.settings import SharingSettings
from garden_core.sharing.consulting import LEFT_OUT, Advice, Consultation, advise
from garden_core.sharing.disagreement import against

_PATIENCE_SECONDS = 2
_MOST_COMPARED = 20
_options: ContextVar[dict[str, Any]] = ContextVar("options")
"""Those of the call to `context` that is under way."""


class Member(Garden):
    def __init__(self, path: Path, sharing: SharingSettings, **options: Any) -> None:
        super().__init__(path, **options)
        self._sharing, self.consult = sharing, self._consult

    def context(self, prompt: str, **options: Any) -> Context:
        """A server that is down or slow gives only a note. If `quick`, so does a model that is not loaded."""
        _options.set(options)
        return super().context(prompt, **options)

    def _consult(self, query: str) -> Callable[[], tuple[list[Candidate], str]]:
        url, now, options = self._sharing.url, self.clock(), _options.get()
        without = [self._sharing.name, *(name for name, trust in self._sharing.trust.items() if not trust)]
        if options.get("quick"):
            asked = Consultation(url, query, self.models, now, without=without)
            return lambda: self._weighed(asked.advice(), query)
        models = self.models if options.get("by_meaning", True) else None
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
