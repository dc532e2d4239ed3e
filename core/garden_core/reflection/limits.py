"""What may be applied together, and what with nobody watching."""

from collections import Counter
from collections.abc import Iterable, Sequence

from garden_core.formats.header import Header, read_header
from garden_core.memory import Memory
from garden_core.plan import Plan
from garden_core.reflection.proposal import Proposal
from garden_core.store.corpus import Corpus
from garden_core.store.draft import Draft

_UNATTENDED_SHARE = 0.25


class _Drafted:
    """A folder as it would be after a plan."""

    def __init__(self, corpus: Corpus, plan: Plan) -> None:
        self._draft = Draft(corpus.root, corpus.format, plan, indexed=corpus.core_room is not None)
        self.files = {memory.file for memory in corpus.memories} | {*self._draft.admitted()}

    def has_folder(self, name: str) -> bool:
        return any(file.startswith(f"{name}/") for file in self.files)

    def text(self, file: str) -> str:
        return "".join(self._draft.lines(file))

    def header(self, file: str) -> Header:
        return read_header(self._draft.lines(file))


def room_after(corpus: Corpus, proposals: Iterable[Proposal]) -> int | None:
    """How much more the agent would load after these; None for no limit. Raises if they cannot apply."""
    plan = Plan.joined("", (proposal.plan for proposal in proposals))
    return corpus.format.core_room(_Drafted(corpus, plan))


def _listed_in(memory: Memory) -> str:
    """Where each memory is a file of its own, all of them count as the entries of one index."""
    return "" if memory.unit == "note" else memory.file


def unattended(corpus: Corpus, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Those that lose no fact, take at most a quarter of a core file, and grow core only by lasting facts."""
    entries = Counter(_listed_in(memory) for memory in corpus.memories)
    taken: Counter[str] = Counter()
    chosen, growth = set(), 0
    for proposal in sorted(proposals, key=lambda proposal: proposal.kind == "insight"):
        leaving = proposal.memories if proposal.kind == "trim" else proposal.taken
        more = taken + Counter(map(_listed_in, leaving))
        too_much = any(count > _UNATTENDED_SHARE * entries[file] for file, count in more.items())
        grows = proposal.kind == "insight" and growth + proposal.growth > 0
        if proposal.safe and not too_much and not grows:
            chosen.add(proposal.id)
            taken = more
            growth += proposal.growth if proposal.kind != "promote" else 0
    return [proposal for proposal in proposals if proposal.id in chosen]
