"""A kept folder that can be changed: every write, and the journal of them."""

# The prompt hook imports this, so what only a write needs is imported where it is used.
from typing import Any

from garden_core.keeper import Keeper
from garden_core.memory import Memory
from garden_core.plan import Plan
from garden_core.progress import Progress, quiet
from garden_core.store.ledger import Entry
from garden_core.store.patch import Patch
from garden_core.store.writer import Change


class Curator(Keeper):
    def preview(self, plan: Plan) -> list[Patch]:
        """Exactly what `apply` would write now."""
        from garden_core.store.draft import Draft

        return Draft(self.root, self.snapshot.corpus.format, self._whole(plan)).patches()

    def apply(self, plan: Plan) -> Change:
        return self._seen(self._writer.apply(self.snapshot.corpus.format, self._whole(plan), self.clock()))

    def undo(self, entry: int | None = None) -> Change:
        """Take back an entry of the journal, or the latest, keeping what others have written since."""
        format = self.refresh(() if self.watched else None).corpus.format
        return self._seen(self._writer.undo(format, entry))

    def purge(self, id: str) -> Memory:
        """Erase a retired memory from the ledger, the journal and the cache. This cannot be undone."""
        from garden_core.meaning.vectors import forget
        from garden_core.store.purging import Purge

        self.refresh().corpus.retired_memory(id)  # a refusal must leave no trace in the folder
        with self._writer.turn(self.snapshot.corpus.format):
            corpus = self.refresh().corpus
            memory = corpus.retired_memory(id)
            purge = Purge(self._source.ledger, corpus, memory)
            purge.run()
        forget(memory, purge.wordings, self.models)
        self.clear_shelf()
        self.refresh()
        return memory

    def migrate(self, progress: Progress = quiet) -> Change:
        """Child1's log from version 1 to version 2."""
        from garden_core.curation.migration import migration, old_log

        old_log(self.refresh().corpus)  # refuses before the models run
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

    def _seen(self, change: Change) -> Change:
        self.refresh([patch.file for patch in change.patches] if self.watched else None)
        return change

    def _whole(self, plan: Plan) -> Plan:
        from garden_core.curation.generated import with_generated_files

        return with_generated_files(plan, self.snapshot)
