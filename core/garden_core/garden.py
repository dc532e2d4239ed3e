"""Garden, the one entry point to the engine."""

# The prompt hook imports this before every prompt, so what it does not use is imported where it is used.
from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import msgspec

from garden_core.arrays import Flags
from garden_core.errors import GardenError, ModelsUnavailable
from garden_core.keeper import Keeper
from garden_core.memory import Memory
from garden_core.plan import Plan
from garden_core.progress import Progress, quiet
from garden_core.recall.chatter import chatter
from garden_core.recall.context import LEAST_LINE, Context, fit, query_of
from garden_core.recall.loaded import loaded_by
from garden_core.recall.search import Ranking, Searcher
from garden_core.recall.sources import Sources, ranked
from garden_core.snapshot import Snapshot
from garden_core.store.ledger import FILE, Entry
from garden_core.store.patch import Patch
from garden_core.store.writer import Change

if TYPE_CHECKING:
    from garden_core.authoring.autographer import Verdict
    from garden_core.authoring.fragment import Fragment
    from garden_core.recall.candidates import Candidate
    from garden_core.recall.decisions import Decision
    from garden_core.reflection.cycle import Cycle, Phase

_MOST_COMPARED = 40


class Garden(Keeper):
    """A memory folder, opened in place. Looking never writes to it. Safe to share between threads."""

    consult: Callable[[str], Callable[[], tuple[list[Candidate], str]]] | None = None
    """Starts to ask other gardens. What it returns gives their candidates, and why some may be missing."""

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
        answer = self.consult(query) if self.consult else lambda: ([], "")
        search = partial(self.search, by_meaning=by_meaning, rerank=not quick, within=snapshot)
        try:
            ranking = ranked(snapshot, query, search)
            sources = Sources(
                snapshot, query, ranking, loaded_by(agent, snapshot.corpus), budget // LEAST_LINE + 20
            )
            closeness = partial(self._closeness, snapshot, query) if by_meaning and not quick else None
            own, (shared, shortfall) = sources.candidates(), answer()
            candidates = sorted([*own, *shared], key=lambda candidate: -candidate.score) if shared else own
            found = fit(candidates, query, budget, settings, closeness)
            return replace(found, notes=(shortfall,) if shortfall else ())
        except ModelsUnavailable as error:
            if not by_meaning:
                raise
            found = self.context(prompt, budget=budget, agent=agent, by_meaning=False, within=snapshot)
            return replace(found, notes=(f"Matched by keyword only. {error}", *found.notes))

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
        return self._carry_out(
            judge((within or self.settle(progress)).at(self.clock()), self.models, fragment)
        )

    def remember(self, text: str, why: str = "", **fields: Any) -> Decision:
        """Keep a memory of the agent's own choosing, with its tags, entity, topic, valence or speaker."""
        from garden_core.authoring.autographer import by_choice

        return self._carry_out(by_choice(self.refresh().at(self.clock()), text, why, **fields))

    def decisions(self, most: int = 10) -> list[Decision]:
        """The latest fragments that were kept or declined, newest first."""
        from garden_core.recall.decisions import declined_decisions, kept_decisions

        corpus, ledger = self.snapshot.corpus, self._source.ledger
        refusals = ledger.refusals(most) if all(problem.file != FILE for problem in corpus.problems) else []
        found = [*reversed(kept_decisions(corpus)), *declined_decisions(corpus, refusals)]
        return sorted(found, key=lambda decision: -decision.at)[:most]

    def manifest(self, decisions: int = 10) -> dict[str, Any]:
        """What was authored on each day, with totals and the latest decisions, ready for JSON."""
        from garden_core.records import manifest_record

        return manifest_record(self.snapshot.at(self.clock()), self.decisions(decisions))

    def preview(self, plan: Plan) -> list[Patch]:
        """Exactly what `apply` would write now."""
        from garden_core.store.draft import Draft

        return Draft(self.root, self.snapshot.corpus.format, plan).patches()

    def apply(self, plan: Plan) -> Change:
        change = self._writer.apply(self.snapshot.corpus.format, plan, self.clock())
        self.refresh([patch.file for patch in change.patches] if self.watched else None)
        return change

    def undo(self, entry: int | None = None) -> Change:
        """Take back an entry of the journal, or the latest, keeping what others have written since."""
        change = self._writer.undo(self.refresh(() if self.watched else None).corpus.format, entry)
        self.refresh([patch.file for patch in change.patches] if self.watched else None)
        return change

    def purge(self, id: str) -> Memory:
        """Erase a retired memory from the ledger, the journal and the cache. This cannot be undone."""
        from garden_core.meaning.vectors import forget
        from garden_core.store.purging import Purge, retired_memory

        retired_memory(self.refresh().corpus, id)
        with self._writer.turn(self.snapshot.corpus.format):
            corpus = self.refresh().corpus
            memory = retired_memory(corpus, id)
            purge = Purge(self._source.ledger, corpus, memory)
            purge.run()
        forget(memory, purge.wordings, self.models)
        self.clear_shelf()
        self.refresh()
        return memory

    def migrate(self, progress: Progress = quiet) -> Change:
        """Child1's log from version 1 to version 2."""
        from garden_core.curation.migration import migration, old_log

        old_log(self.refresh().corpus)
        return self.apply(migration(self.settle(progress)))

    def export(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        from garden_core.curation.export import export

        return export(self.refresh(), self._source.ledger)

    def history(self) -> list[Entry]:
        """The journal, newest first."""
        return self._source.ledger.entries()

    def patches(self, entry: int) -> list[Patch]:
        """What an entry of the journal did to each file."""
        return self._source.ledger.patches(entry)

    def _carry_out(self, verdict: Verdict) -> Decision:
        from garden_core.curation.handover import handover
        from garden_core.recall.decisions import Decision, preview

        now, authorship = self.clock(), verdict.authorship
        if verdict.plan is None:
            known, record = (
                verdict.known.id if verdict.known else "",
                msgspec.json.encode(authorship).decode(),
            )
            # What was retired is not written down again.
            text = "" if verdict.known and verdict.known.retired else preview(verdict.text)
            self._writer.note_refusal(now, known, text, record)
            return Decision(now, "declined", text, authorship)
        change = self.apply(verdict.plan)
        if asked := [handover(patch) for patch in change.patches if patch.handed_over]:
            return Decision(now, "pending", verdict.text, authorship, instruction="\n\n".join(asked))
        snapshot = self.snapshot
        return Decision(
            now, "kept", verdict.text, authorship, snapshot.memories[snapshot.row(change.added[0])]
        )

    def _closeness(self, snapshot: Snapshot, query: str, sentences: Sequence[str]) -> list[float]:
        """The cosine of each sentence to a query. A very long memory is left to its words."""
        if snapshot.web is None or len(sentences) > _MOST_COMPARED:
            return [0.0] * len(sentences)
        vectors = self.models.encode(snapshot.web.vectors.model, [query, *sentences])
        return [float(cosine) for cosine in vectors[1:] @ vectors[0]]

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.root, self.models)
