"""Ask the shared gardens what bears on a prompt."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from threading import Thread

from msgspec.structs import replace

from garden_core.clock import ZONE_LEAD
from garden_core.errors import GardenError, ModelsUnavailable
from garden_core.meaning.models import Models
from garden_core.recall.candidates import Candidate
from garden_core.recall.fidelity import fidelity_at
from garden_core.settings import ContextSettings
from garden_core.sharing.address import Address
from garden_core.sharing.reading import plots
from garden_core.sharing.search import Found, encoders, find, query_vectors, search
from garden_core.sharing.server import PATIENCE_SECONDS, connect

LEFT_OUT = "The shared gardens are left out."
_MARGIN = 0.05
"""Many gardens hold more chance matches than one, so a shared memory must bear a little more on a prompt."""


@dataclass(frozen=True)
class Advice:
    found: list[Found]
    shortfall: str = ""
    """A sentence that says why this is not all, if it is not."""

    def candidates(
        self, settings: ContextSettings, now: float, trust: Callable[[str], float] = lambda _: 1
    ) -> list[Candidate]:
        """Those that bear on the prompt, each labelled with its garden and weighted by the trust in it."""
        offered, least = [], settings.relevant + _MARGIN
        for hit in self.found:
            garden, memory = hit.shared.garden, hit.shared.memory
            if hit.relevance >= least and trust(garden) and memory.created <= now + ZONE_LEAD:
                # It must not pass for a file of the asker's own.
                labelled = replace(memory, file=f"shared by {garden}: {memory.file.partition('/')[2]}")
                score = settings.semantic * hit.score * trust(garden)
                fidelity = fidelity_at(now - memory.created, settings)
                offered.append(
                    Candidate(labelled, memory.text, "semantic", score, fidelity=fidelity, title=memory.title)
                )
        return sorted(offered, key=lambda candidate: -candidate.score)


def advise(
    url: str,
    query: str,
    models: Models | None,
    now: float,
    *,
    limit: int = 10,
    without: Collection[str] = (),
    seconds: float = PATIENCE_SECONDS,
) -> Advice:
    """For a caller who can wait for the models. Raises GardenError if the server fails."""
    ask = partial(find, Address(url), query, limit=limit, now=now, without=without, seconds=seconds)
    try:
        return Advice(ask(models))
    except ModelsUnavailable as error:
        return Advice(ask(None), _by_keyword(str(error)))


class Consultation:
    """For a prompt that waits: whatever the server does, the answer comes on time, and nothing is raised.

    It starts at once, on a thread of its own, so that the local search can run meanwhile.
    """

    def __init__(
        self,
        url: str,
        query: str,
        models: Models,
        now: float,
        *,
        limit: int = 10,
        without: Collection[str] = (),
        seconds: float = 0.4,
    ) -> None:
        """`without` names the gardens to leave out: the asker's own, and those trusted at 0."""
        self._deadline = time.monotonic() + seconds
        self._advice = Advice([], f"{LEFT_OUT} They did not answer within {seconds * 1000:.0f} ms.")

        def ask() -> None:
            # The line is cut a little after the deadline, which ends this thread.
            with connect(Address(url), seconds + 1) as db:
                gardens = [plot for plot in plots(db) if plot.name not in without]
                found = search(db, query, gardens, {}, limit, now)
                self._advice = Advice(found, _by_keyword("Searching by meaning took too long."))
                wanted = encoders(gardens, models)
                warm = set(filter(models.warm, wanted))
                if vectors := query_vectors(query, warm, models):
                    found = search(db, query, gardens, vectors, limit, now)
                self._advice = Advice(found, _by_keyword("A model is not loaded yet.") * (warm != wanted))
            for cold in wanted - warm:  # for the next prompt
                models.warm_up(cold, wait=False)

        def ask_safely() -> None:
            try:
                ask()
            except Exception as error:  # a prompt must go ahead whatever went wrong
                why = str(error) if isinstance(error, GardenError) else f"A fault: {type(error).__name__}."
                found = self._advice.found
                self._advice = Advice(found, _by_keyword(why) if found else f"{LEFT_OUT} {why}")

        self._thread = Thread(target=ask_safely, daemon=True)
        self._thread.start()

    def advice(self) -> Advice:
        """What there is by the deadline, which counts from the start and includes connecting."""
        self._thread.join(max(0, self._deadline - time.monotonic()))
        return self._advice


def _by_keyword(why: str) -> str:
    return f"Shared gardens were searched by keyword only. {why}"
