"""What is to be done with a fragment, and the decision that this becomes once it is done."""

from dataclasses import dataclass

import msgspec

from garden_core.curation.handover import handover
from garden_core.memory import Memory
from garden_core.plan import Authorship, Plan
from garden_core.recall.decisions import Decision, preview
from garden_core.snapshot import Snapshot
from garden_core.store.writer import Change


@dataclass(frozen=True)
class Verdict:
    text: str
    authorship: Authorship
    plan: Plan | None = None
    """None if it is declined."""
    known: Memory | None = None
    """The memory that says it already."""

    def refusal(self) -> tuple[str, str, str]:
        """As the ledger logs it: the memory that it repeats, its opening, and the reasons."""
        return (
            self.known.id if self.known else "",
            self._opening,
            msgspec.json.encode(self.authorship).decode(),
        )

    def declined(self, now: float) -> Decision:
        return Decision(now, "declined", self._opening, self.authorship)

    def kept(self, now: float, change: Change, after: Snapshot) -> Decision:
        if asked := [handover(patch) for patch in change.patches if patch.handed_over]:
            return Decision(now, "pending", self.text, self.authorship, instruction="\n\n".join(asked))
        return Decision(now, "kept", self.text, self.authorship, after.memories[after.row(change.added[0])])

    @property
    def _opening(self) -> str:
        """What was retired is not written down again."""
        return "" if self.known and self.known.retired else preview(self.text)
