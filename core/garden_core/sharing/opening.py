"""Open a folder or a server, whichever is named."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from garden_core.clock import Clock
from garden_core.garden import Garden
from garden_core.recall.candidates import Candidate
from garden_core.settings import SharingSettings
from garden_core.sharing.address import is_url


def open_garden(
    place: str | Path, *, format: str | None = None, clock: Clock = time.time, watched: bool = False
) -> Garden:
    """A folder for which the user's settings name a server draws on the gardens there for its context."""
    if is_url(str(place)):
        from garden_core.sharing.garden import SharedGarden

        return SharedGarden(str(place), clock=clock)
    garden = Garden(place, format=format, clock=clock, watched=watched)
    for folder, sharing in garden.user_settings.sharing.items():
        if Path(os.path.realpath(os.path.expanduser(folder))) == garden.root:  # noqa: PTH111 - never raises
            garden.consult = partial(_consult, garden, sharing)
    return garden


def _consult(
    garden: Garden, sharing: SharingSettings, query: str
) -> Callable[[], tuple[list[Candidate], str]]:
    from garden_core.sharing.consulting import Consultation

    without = [sharing.name, *(name for name, trust in sharing.trust.items() if not trust)]
    asked = Consultation(sharing.url, query, garden.models, garden.clock(), without=without)

    def answer() -> tuple[list[Candidate], str]:
        advice, settings = asked.advice(), garden.snapshot.corpus.settings.context
        trusted = advice.candidates(
            settings, garden.clock(), lambda name: sharing.trust.get(name, sharing.unknown_trust)
        )
        return trusted, advice.shortfall

    return answer
