"""The five phases. Each adds to the proposals, and says in one line what it found."""

from collections import Counter
from collections.abc import Iterable
from math import inf

from garden_core.clock import DAY
from garden_core.errors import GardenError
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.prose import counted
from garden_core.reflection import limits, upkeep
from garden_core.reflection.history import REST, past_cycles
from garden_core.reflection.proposal import Proposal
from garden_core.snapshot import Snapshot

_NOUNS = {
    "trim": "trim",
    "promote": "promotion",
    "insight": "insight",
    "distil": "distillation",
    "limit": "move for the size limit",
    "merge": "merge",
    "fade": "move to fading",
    "formative": "formative flag",
}
"""In the order in which they matter."""


class Reflection:
    def __init__(self, snapshot: Snapshot, models: Models, progress: Progress) -> None:
        self.proposals: list[Proposal] = []
        self.deferred: list[Proposal] = []
        self.notes: list[str] = []
        self._snapshot, self._models, self._progress = snapshot, models, progress
        self._corpus = snapshot.corpus
        self._changed: set[str] = set()
        self._last = next(reversed(past_cycles(self._corpus)), None)
        recently = snapshot.now - self._corpus.settings.reflection.recent_days * DAY
        self._since = min(recently, self._last.resume) if self._last else -inf

    def orient(self) -> str:
        memories = self._corpus.memories
        core = sum(memory.core for memory in memories)
        groups = counted(len(self._snapshot.patterns.constellations), "constellation")
        return f"{counted(len(memories), 'memory')}, {core:,} of them core, in {groups}"

    def signal(self) -> str:
        recent = sum(not memory.core and memory.created >= self._since for memory in self._corpus.memories)
        return f"{counted(recent, 'memory')} to read"

    def consolidate(self) -> str:
        made = self._offer(upkeep.merges(self._snapshot))
        rows = [row for row, m in enumerate(self._corpus.memories) if not m.core and not m.formative]
        made += self._offer(upkeep.formative(self._snapshot, rows))
        if disputes := sum(item.kind == "contradiction" for item in self._snapshot.queue):
            self.notes.append(f"Left for you in Review: {counted(disputes, 'contradiction')}.")
        return _tally(made) or "nothing to merge, promote or distil"

    def prune(self) -> str:
        made = self._offer(upkeep.trims(self._snapshot, self._changed))
        made += self._offer(upkeep.shelving(self._snapshot, lambda memory: memory.id in self._changed))
        return _tally(made) or "nothing to move"

    def evaluate(self) -> str:
        self.proposals.sort(key=lambda proposal: list(_NOUNS).index(proposal.kind))
        if not self.proposals:
            return "nothing to propose"
        growth = sum(proposal.growth for proposal in self.proposals)
        change = f"{'grow' if growth > 0 else 'shrink'} by {counted(abs(growth), 'character')}"
        return (
            f"{counted(len(self.proposals), 'proposal')}; core would {change if growth else 'keep its size'}"
        )

    def _offer(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Take those that are wanted now and that can be applied with any of the others."""
        made = []
        for proposal in proposals:
            self._progress("Weighing proposals", 0, 0)
            if proposal.id in self._corpus.verdicts or proposal.changed & (
                self._changed | self._corpus.awaiting
            ):
                continue
            if self._is_too_soon(proposal) or (proposal.added and not self._fits(proposal)):
                self.deferred.append(proposal)
                continue
            made.append(proposal)
            self.proposals.append(proposal)
            self._changed |= proposal.changed
        return made

    def _is_too_soon(self, proposal: Proposal) -> bool:
        """Whether only the last cycle's own changes, or the places that it freed, bring this one up."""
        last = self._last
        if not last or not 0 <= self._snapshot.now - last.at < REST or proposal.kind in ("trim", "limit"):
            return False
        return proposal.id not in last.left and not any(map(last.missed, proposal.memories))

    def _fits(self, proposal: Proposal) -> bool:
        """Room that another proposal would free does not count, because that one may be rejected."""
        growing = [other for other in self.proposals if other.growth > 0]
        try:
            return (limits.room_after(self._corpus, [*growing, proposal]) or 0) >= 0
        except GardenError as error:
            self.notes.append(f"Not proposed: {proposal.title}. {error}")
            return False


def _tally(proposals: Iterable[Proposal]) -> str:
    counts = Counter(proposal.kind for proposal in proposals)
    return ", ".join(counted(count, _NOUNS[kind]) for kind, count in counts.items())
