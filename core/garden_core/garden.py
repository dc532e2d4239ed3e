"""Garden, the one entry point to the engine."""

# The prompt hook imports this before every prompt, so what it does not use is imported where it is used.
from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from garden_core.arrays import Flags
from garden_core.curator import Curator
from garden_core.errors import GardenError, ModelsUnavailable
from garden_core.memory import Memory
from garden_core.progress import Progress, quiet
from garden_core.recall.chatter import chatter
from garden_core.recall.context import LEAST_LINE, Context, fit, query_of
from garden_core.recall.loaded import loaded_by
from garden_core.recall.search import Ranking, Searcher
from garden_core.recall.sources import Sources, closeness_to, ranked
from garden_core.snapshot import Snapshot
from garden_core.store.ledger import FILE

if TYPE_CHECKING:
    from garden_core.authoring.fragment import Fragment
    from garden_core.authoring.verdict import Verdict
    from garden_core.recall.candidates import Candidate
    from garden_core.recall.decisions import Decision
    from garden_core.reflection.cycle import Cycle, Phase

_LARGEST_REVIEW_AWAITED = 5_000


class Garden(Curator):
    """A memory folder, opened in place. Looking never writes to it. Safe to share between threads."""

    _delegated = ""
    """The edition for which a tender was last started."""

    def reflect(self, progress: Progress = quiet, on_phase: Callable[[Phase], None] | None = None) -> Cycle:
        """Review, then run one cycle. Nothing is written until its plan is applied."""
        from garden_core.reflection.cycle import reflect

        snapshot = self.review(progress).at(self.clock())
        return reflect(snapshot, self.models, progress, on_phase, self.user_settings.language_model)

    def search(
        self,
        query: str,
        *,
        by_meaning: bool = True,
        rerank: bool = True,
        among: Flags | None = None,
        within: Snapshot | None = None,
    ) -> Ranking:
        """Rows of the latest snapshot, or of the one given, best first. Meaning needs a settled garden."""
        snapshot = within or self.snapshot
        return self._searcher.search(snapshot, query, by_meaning=by_meaning, rerank=rerank, among=among)

    def prepare_context(self, progress: Progress = quiet) -> Snapshot:
        """Score and review it. A review that could take many minutes is left to another process."""
        snapshot = self.settle(progress)
        if len(snapshot.memories) <= _LARGEST_REVIEW_AWAITED or not self.is_folder:
            return self.review(progress)
        if not snapshot.reviewed and self._delegated != snapshot.corpus.edition:
            self._delegated = snapshot.corpus.edition
            self.tend_later()
        return snapshot

    def index(self) -> None:
        """Bring the keyword index up to date, so that no search has to."""
        self._searcher.prepare(self.snapshot)

    def warm_up(self) -> None:
        """Load the models that a search of this garden needs."""
        web = self.snapshot.web
        self.models.warm_up(web.vectors.model if web else None)

    @property
    def warm(self) -> bool:
        """Whether a search by meaning would be answered at once."""
        web = self.snapshot.web
        return web is not None and self.models.warm(web.vectors.model)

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
        """What to tell an agent with this prompt, from what is known so far: `review` first to know all.

        `agent` leaves out what "claude-code" or "openclaw" loads itself. `quick` asks the models for
        nothing but the prompt's vector. No recall is recorded.
        """
        snapshot, query = within or self.snapshot.at(self.clock()), query_of(prompt)
        settings = snapshot.corpus.settings.context
        budget = settings.budget if budget is None else budget
        if chatter(query):
            return Context("", budget)
        await_others = self._consult(query, quick=quick, by_meaning=by_meaning)
        notes = [f"The marks were not read: {p.reason}" for p in snapshot.corpus.problems if p.file == FILE]
        search = partial(self.search, rerank=not quick, within=snapshot)
        by_meaning = by_meaning and snapshot.web is not None
        try:
            ranking = ranked(snapshot, query, search, by_meaning=by_meaning)
        except ModelsUnavailable as error:
            notes.append(f"Matched by keyword only. {error}")
            by_meaning = False
            ranking = ranked(snapshot, query, search, by_meaning=False)
        loaded, most = loaded_by(agent, snapshot.corpus), budget // LEAST_LINE + 20
        own = Sources(snapshot, query, ranking, loaded, most).candidates()
        shared, shortfall = await_others()
        candidates = sorted([*own, *shared], key=lambda candidate: -candidate.score)
        closeness = closeness_to(query, snapshot, self.models) if by_meaning and not quick else None
        found = fit(candidates, query, budget, settings, closeness)
        return replace(found, notes=tuple(filter(None, (*notes, shortfall))))

    def synthesise(self, context: Context) -> Context:
        """The same as one paragraph, by the language model in the user's settings."""
        from garden_core.reflection.entailment import Judge
        from garden_core.reflection.language_model import LanguageModel
        from garden_core.reflection.synthesis import synthesised

        if not (endpoint := self.user_settings.language_model):
            raise GardenError("Synthesis needs a language model. Add [language_model] to your own settings.")
        return synthesised(context, LanguageModel(endpoint), Judge(self.models, quiet))

    def note_recalls(self, memories: Sequence[Memory]) -> bool:
        """Record that these were served, which the next `refresh` shows. It never waits and never fails."""
        return self._writer.note_recalls(memories, self.clock())

    def wake_up(self) -> str:
        """Identity, then the weightiest current memories, as Markdown."""
        from garden_core.recall.wake_up import wake_up

        return wake_up(self.snapshot.at(self.clock()))

    def consider(
        self, fragment: Fragment, progress: Progress = quiet, *, within: Snapshot | None = None
    ) -> Decision:
        """Keep a fragment or decline it, and log why. The garden is scored first, unless one is given."""
        from garden_core.authoring.autographer import judge

        if within is None:
            self.refresh()
            within = self.settle(progress)
        return self._carry_out(judge(within.at(self.clock()), self.models, fragment))

    def remember(self, text: str, why: str = "", **fields: Any) -> Decision:
        """Keep a memory of the agent's own choosing, with its tags, entity, topic, valence or speaker."""
        from garden_core.authoring.autographer import by_choice

        return self._carry_out(by_choice(self.refresh().at(self.clock()), text, why, **fields))

    def decisions(self, most: int = 10) -> list[Decision]:
        """The latest fragments that were kept or declined, newest first."""
        from garden_core.recall.decisions import latest_decisions

        return latest_decisions(self.snapshot.corpus, self._source.ledger, most)

    def manifest(self, decisions: int = 10) -> dict[str, Any]:
        """What was authored on each day, with totals and the latest decisions, ready for JSON."""
        from garden_core.records import manifest_record

        return manifest_record(self.snapshot.at(self.clock()), self.decisions(decisions))

    def _carry_out(self, verdict: Verdict) -> Decision:
        if verdict.plan is None:
            self._writer.note_refusal(self.clock(), *verdict.refusal())
            return verdict.declined(self.clock())
        return verdict.kept(self.clock(), self.apply(verdict.plan), self.snapshot)

    def _consult(
        self, query: str, *, quick: bool, by_meaning: bool
    ) -> Callable[[], tuple[list[Candidate], str]]:
        """Start to ask other gardens. What it returns gives their candidates, and why some may be missing."""
        return lambda: ([], "")

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.root, self.models)
