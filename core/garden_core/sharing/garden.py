"""All the shared gardens as one, which can be looked at and never changed."""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Lock
from typing import NoReturn

from msgspec import structs

from garden_core.clock import Clock
from garden_core.errors import GardenError
from garden_core.formats.plain import Plain
from garden_core.garden import Garden
from garden_core.memory import Memory, Problem, digest
from garden_core.places import cache_dir
from garden_core.progress import Progress, quiet
from garden_core.prose import counted
from garden_core.recall.chatter import chatter
from garden_core.recall.context import LEAST_LINE, Context, fit, query_of
from garden_core.sharing.address import Address
from garden_core.sharing.consulting import Consultation, advise
from garden_core.sharing.disagreement import against
from garden_core.sharing.reading import SETTINGS, Plot, Shared, foremost, plots, stream
from garden_core.sharing.search import MOST_HITS, Found, find
from garden_core.sharing.server import connect
from garden_core.snapshot import Snapshot
from garden_core.store.corpus import Corpus
from garden_core.store.people import People, Person
from garden_core.store.source import Source

MOST_HELD = 5_000
"""A snapshot is scored and reviewed on this machine, which takes minutes at this size."""
_WHY_A_PART = "only each garden's newest and weightiest are held. `search`, `context` and `list` reach all."
_POLL_SECONDS = 5


@dataclass(frozen=True)
class _Meeting(Plain):
    title: str
    name = "shared"


class _Fetched(Source):
    """Gives what was last fetched, in place of the files of an empty folder."""

    def __init__(self, empty: Corpus) -> None:
        super().__init__(empty.root, None)
        self.corpus = empty

    def read(self, now: float, suspects: Iterable[str] | None = None) -> Corpus:
        return self.corpus


class SharedGarden(Garden):
    """Opens empty, without touching the server; `refresh` and `settle` fetch.

    The snapshot holds a share of the memories, and `search` looks among those. `find` and `stream` reach all.
    """

    is_folder = False

    def __init__(self, url: str, *, clock: Clock = time.time, most: int = MOST_HELD) -> None:
        self.address = Address(url)
        self.plots: list[Plot] | None = None
        """The gardens at the last fetch. None before the first, and after one that failed."""
        self._most, self._fetching = most, Lock()
        self._held: set[str] | None = None
        super().__init__(_empty_folder(self.address), clock=clock)
        self._source = self._fetched = _Fetched(replace(self.snapshot.corpus, format=_Meeting("Shared")))
        super().refresh()

    def refresh(self, changed: Iterable[str] | None = None) -> Snapshot:
        """Fetch again if a garden has published since."""
        with self._fetching:
            known, self.plots = self.plots, None
            with connect(self.address) as db:
                latest = plots(db)
                held = foremost(db, self._most) if latest and latest != known else []
            if latest != known:
                self._fetched.corpus = _corpus(self.root, latest, held, self._most)
                self._forget_all_but(self._fetched.corpus)
            self.plots = latest
            return super().refresh()

    def _forget_all_but(self, corpus: Corpus) -> None:
        """What a garden has taken back must not live on in this reader's cache."""

        def mark(memory: Memory) -> str:
            return digest(memory.id, memory.title, memory.text)

        held = set(map(mark, corpus.memories))
        with self._lock:
            before = self._shelf.take_new("held") or self._held
            if before is None or before - held:
                self.clear_shelf()
                findings = self.snapshot.findings
                kept = (each for each in findings if all(mark(c.memory) in held for c in each.claims))
                self.snapshot = replace(self.snapshot, findings=tuple(kept), searched="")
            self._held = held
            self._shelf.put("held", held)

    def changes(self, stop: Event) -> Iterator[None]:
        """Yield whenever it is time to refresh."""
        while not stop.wait(_POLL_SECONDS):
            yield None

    def settle(self, progress: Progress = quiet) -> Snapshot:
        if self.plots is None:
            progress("Connecting", 0, 0)
            self.refresh()
        return super().settle(progress)

    def review(self, progress: Progress = quiet) -> Snapshot:
        self.settle(progress)
        return super().review(progress)

    def find(
        self, query: str, limit: int = 10, *, gardens: Collection[str] = (), by_meaning: bool = True
    ) -> list[Found]:
        """Search the database. Raises ModelsUnavailable if meaning is wanted and cannot be had."""
        models = self.models if by_meaning else None
        return find(self.address, query, models, limit, self.clock(), only=gardens)

    def context(
        self,
        prompt: str,
        *,
        budget: int | None = None,
        agent: str = "",
        by_meaning: bool = True,
        quick: bool = False,
        within: Snapshot | None = None,
    ) -> Context:
        """From a search of the database. If `quick`, a server that is down or slow gives only a note."""
        query, settings, now = query_of(prompt), SETTINGS.context, self.clock()
        budget = settings.budget if budget is None else budget
        if chatter(query):
            return Context("", budget)
        limit = min(budget // LEAST_LINE + 1, MOST_HITS)
        if quick:
            advice = Consultation(self.address.url, query, self.models, now, limit=limit).advice()
        else:
            advice = advise(self.address.url, query, self.models if by_meaning else None, now, limit=limit)
        context = fit(against(advice.candidates(settings, now)), query, budget, settings)
        return replace(context, notes=(advice.shortfall,) if advice.shortfall else ())

    def stream(self, gardens: Collection[str] = ()) -> Iterator[Shared]:
        return stream(self.address, gardens)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise GardenError("Shared gardens are read-only. Change a memory in its own garden's folder.")

    preview = apply = undo = purge = migrate = reflect = consider = remember = _refuse

    def note_recalls(self, memories: Sequence[Memory]) -> bool:
        """A memory is recalled only at home."""
        return False

    def wake_up(self) -> NoReturn:
        raise GardenError("An agent wakes up from its own folder. Give that in place of the URL.")

    def export(self) -> NoReturn:
        raise GardenError("Only a folder can be exported. `garden list URL --json` gives all that is shared.")

    def tend_later(self) -> None:
        """Each garden is tended at home, so there are only the models to warm."""
        self.models.warm_up(wait=False)


def _empty_folder(address: Address) -> Path:
    folder = cache_dir() / "shared" / digest(address.label) / re.sub(r"\W+", "-", address.label)[:80]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _corpus(root: Path, gardens: Sequence[Plot], held: Sequence[Shared], most: int) -> Corpus:
    ids, size = {shared.memory.id for shared in held}, sum(plot.size for plot in gardens)
    memories = sorted((_spoken(shared, ids) for shared in held), key=lambda m: (m.file, m.line, m.id))
    title = counted(len(gardens), "shared garden") + f", part of {size:,}" * (size > most)
    people = People(tuple(Person(plot.name, None, f"Shared by {plot.owner}") for plot in gardens))
    left = Problem(f"{size - most:,} of {size:,} shared memories", _WHY_A_PART)
    corpus = Corpus.of(memories, SETTINGS, people)
    return replace(corpus, root=root, format=_Meeting(title), problems=(left,) * (size > most))


def _spoken(shared: Shared, ids: Collection[str]) -> Memory:
    """With its garden as its speaker, so that tunnels join gardens.

    An entity would take the speaker's place in a tunnel, so it becomes the outermost heading, which tells
    Review just as well what a terse line is about.
    """
    memory = shared.memory

    def placed(targets: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(own if (own := f"{shared.garden}/{target}") in ids else target for target in targets)

    return structs.replace(
        memory,
        speaker=shared.garden,
        entity="",
        context=(memory.entity, *memory.context) if memory.entity else memory.context,
        links=placed(memory.links),
        sources=placed(memory.sources),
    )
