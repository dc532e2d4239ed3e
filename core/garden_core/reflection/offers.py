"""The proposals of one cycle: those that are wanted now, and that can be applied in any combination."""

from collections.abc import Iterable

from garden_core.errors import GardenError
from garden_core.progress import Progress
from garden_core.reflection.history import REST, PastCycle
from garden_core.reflection.limits import room_after
from garden_core.reflection.proposal import Proposal
from garden_core.snapshot import Snapshot


class Offers:
    def __init__(self, snapshot: Snapshot, last: PastCycle | None, progress: Progress) -> None:
        self.made: list[Proposal] = []
        self.deferred: list[Proposal] = []
        """Held over for a later cycle."""
        self.crowded_out: list[Proposal] = []
        """Those of the deferred for which core memory has no room."""
        self.problems: list[str] = []
        self.changed: set[str] = set()
        """The ids of the memories that are spoken for."""
        self._editable: set[str] = set()
        self._corpus, self._progress = snapshot.corpus, progress
        self._just_applied = last if last and 0 <= snapshot.now - last.at < REST else None

    def consider(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        first = len(self.made)
        for proposal in proposals:
            self._progress("Weighing proposals", 0, 0)
            clashes = proposal.changed & self.changed or proposal.changed & self._corpus.awaiting
            if clashes or not self._corpus.verdicts.isdisjoint(proposal.names):
                continue
            if self.is_too_soon(proposal) or not self._can_apply(proposal):
                self.deferred.append(proposal)
            else:
                self.made.append(proposal)
                self.changed |= proposal.changed
        return self.made[first:]

    def is_too_soon(self, proposal: Proposal) -> bool:
        """Whether only the last cycle's own changes, or the places that it freed, bring this one up."""
        last = self._just_applied
        if not last or proposal.kind == "trim":
            return False
        return last.left.isdisjoint(proposal.names) and not any(map(last.missed, proposal.memories))

    def _can_apply(self, proposal: Proposal) -> bool:
        """A file may be closed to edits, or core memory full."""
        changed = proposal.changed
        files = {memory.file for memory in proposal.memories if memory.id in changed}
        if not proposal.added and files <= self._editable:
            return True
        # Room that another proposal would free does not count, because that one may be rejected.
        growing = [other for other in self.made if proposal.added and other.added and other.growth > 0]
        try:
            room = room_after(self._corpus, [*growing, proposal])
        except GardenError as error:
            self.problems.append(f"Not proposed: {proposal.title}. {error}")
            return False
        self._editable |= files
        if full := bool(proposal.added) and room is not None and room < 0:
            self.crowded_out.append(proposal)
        return not full
