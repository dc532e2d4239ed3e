"""Garden, the one entry point to the engine."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from garden_core.arrays import Flags
from garden_core.curation.export import export
from garden_core.curation.migration import migration, old_log
from garden_core.keeper import Keeper
from garden_core.meaning.vectors import forget
from garden_core.memory import Memory
from garden_core.plan import Plan
from garden_core.progress import Progress, quiet
from garden_core.recall.search import Ranking, Searcher
from garden_core.reflection.cycle import Cycle, Phase, reflect
from garden_core.snapshot import Snapshot
from garden_core.store.draft import Draft
from garden_core.store.ledger import Entry
from garden_core.store.patch import Patch
from garden_core.store.purging import Purge, retired_memory
from garden_core.store.writer import Change


class Garden(Keeper):
    """A memory folder, opened in place. Looking never writes to it. Safe to share between threads."""

    def reflect(self, progress: Progress = quiet, on_phase: Callable[[Phase], None] | None = None) -> Cycle:
        """Review, then run one cycle. Nothing is written until its plan is applied."""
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

    def preview(self, plan: Plan) -> list[Patch]:
        """Exactly what `apply` would write now."""
        return Draft(self.root, self.snapshot.corpus.format, plan).patches()

    def apply(self, plan: Plan) -> Change:
        change = self._writer.apply(self.snapshot.corpus.format, plan, self.clock())
        self.refresh()
        return change

    def undo(self, entry: int | None = None) -> Change:
        """Take back an entry of the journal, or the latest, keeping what others have written since."""
        change = self._writer.undo(self.refresh().corpus.format, entry)
        self.refresh()
        return change

    def purge(self, id: str) -> Memory:
        """Erase a retired memory from the ledger, the journal and the cache. This cannot be undone."""
        retired_memory(self.refresh().corpus, id)
        with self._writer.turn(self.snapshot.corpus.format):
            corpus = self.refresh().corpus
            memory = retired_memory(corpus, id)
            purge = Purge(self._source.ledger, corpus, memory)
            purge.run()
        forget(memory, purge.wordings, self.models)
        self.refresh()
        return memory

    def migrate(self, progress: Progress = quiet) -> Change:
        """Child1's log from version 1 to version 2."""
        old_log(self.refresh().corpus)
        return self.apply(migration(self.settle(progress)))

    def export(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        return export(self.refresh(), self._source.ledger)

    def history(self) -> list[Entry]:
        """The journal, newest first."""
        return self._source.ledger.entries()

    def patches(self, entry: int) -> list[Patch]:
        """What an entry of the journal did to each file."""
        return self._source.ledger.patches(entry)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.root, self.models)
