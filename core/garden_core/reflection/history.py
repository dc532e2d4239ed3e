"""What the ledger remembers of the cycles that were applied."""

import msgspec
from msgspec import Struct

from garden_core.clock import DAY
from garden_core.memory import Memory, digest
from garden_core.significance.patterns import Health
from garden_core.store.corpus import Corpus
from garden_core.store.folder import text_of

REST = DAY / 2
"""For so long after a cycle, only new memories bring new proposals."""
_LATELY = 2 * DAY
"""A memory that is written now can be dated this far back: a log is dated from its midnight, in any zone."""


class Vitals(Struct, frozen=True):
    memories: int
    core_size: int
    """In characters."""
    health: Health


class PastCycle(Struct, frozen=True):
    at: float
    report: str
    """A relative file."""
    before: Vitals
    after: Vitals
    applied: int
    resume: float
    """The next cycle looks back at least to here, so that nothing undecided is lost."""
    left: frozenset[str]
    """The names of the proposals that were neither accepted nor rejected."""
    read: frozenset[str]
    """The fingerprints of the newest memories, and of those that it moved."""

    def missed(self, memory: Memory) -> bool:
        """Whether a memory was written after this cycle."""
        return is_late(memory, self.at) and fingerprint(memory) not in self.read


def is_late(memory: Memory, now: float) -> bool:
    return memory.created > now - _LATELY and not memory.sources


def fingerprint(memory: Memory) -> str:
    return digest(memory.text)


def past_cycles(corpus: Corpus) -> list[PastCycle]:
    """Oldest first. A cycle that was undone is not among them."""
    return [msgspec.json.decode(mark.value, type=PastCycle) for mark in corpus.marks if mark.kind == "cycle"]


def report_of(corpus: Corpus, entry: int) -> str:
    """The report that a journal entry wrote, or "" if it is no cycle in force."""
    for mark in corpus.marks:
        if mark.kind == "cycle" and mark.entry == entry:
            return text_of(corpus.root, msgspec.json.decode(mark.value, type=PastCycle).report)
    return ""
