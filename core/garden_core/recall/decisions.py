"""What the agent chose to remember, what was declined, and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import msgspec

from garden_core.memory import Memory
from garden_core.plan import Authorship
from garden_core.prose import abridged
from garden_core.recall.servable import Servable
from garden_core.store.corpus import Corpus
from garden_core.store.ledger import Ledger, StoredMark, damaged, was_read
from garden_core.store.marks import Follower
from garden_core.store.traces import may_repeat

_PREVIEW = 100


@dataclass(frozen=True)
class Decision:
    at: float
    fate: Literal["kept", "pending", "gone", "declined"]
    """A pending memory waits for the agent to write it. One that is gone was retired or superseded since."""
    text: str
    """As it is now; empty if it may no longer be served."""
    authorship: Authorship
    memory: Memory | None = None
    instruction: str = ""
    """The edit that the agent must make itself, on a decision that has just been made."""

    @property
    def kept(self) -> bool:
        return self.fate != "declined"

    @property
    def reasons(self) -> tuple[str, ...]:
        return self.authorship.reasons

    @property
    def preview(self) -> str:
        return preview(self.text.removesuffix(self.authorship.depth))


def preview(text: str) -> str:
    return abridged(text, _PREVIEW)


def latest_decisions(corpus: Corpus, ledger: Ledger, most: int) -> list[Decision]:
    """Kept or declined, newest first."""
    refusals = ledger.refusals(most) if was_read(corpus.problems) else []
    found = [*reversed(kept_decisions(corpus)), *_declined(corpus, refusals)]
    return sorted(found, key=lambda decision: -decision.at)[:most]


def kept_decisions(corpus: Corpus) -> list[Decision]:
    """Oldest first, each with its memory as it is now."""
    marks = [mark for mark in corpus.marks if mark.kind == "authored"]
    if not marks:
        return []
    follower, servable = Follower(corpus.table, corpus.marks, corpus.retired), Servable(corpus)
    lost = {mark.memory for mark in corpus.marks if mark.kind == "superseded"}
    decisions = []
    for mark in marks:
        row, authorship = follower.find(mark), _authorship(mark)
        if mark in corpus.pending_marks:
            decisions.append(Decision(mark.at, "pending", mark.text, authorship))
        elif row is not None and (text := servable.text(corpus.memories[row])):
            if mark.memory in lost:
                authorship = _overruled(authorship, "superseded one of its claims")
            decisions.append(Decision(mark.at, "kept", text, authorship, corpus.memories[row]))
        else:
            decisions.append(Decision(mark.at, "gone", "", _overruled(authorship, "put it aside")))
    return decisions


def _declined(corpus: Corpus, refusals: Iterable[StoredMark]) -> Iterator[Decision]:
    """One that repeated a memory shows its words only for as long as that memory does."""
    servable = Servable(corpus)
    put_aside = [mark.text for mark in corpus.marks if mark.kind in ("retired", "rewritten")]
    for mark in refusals:
        row = corpus.rows.get(mark.memory)
        stands = not mark.memory or (row is not None and servable.stands(corpus.memories[row]))
        text = mark.text if stands and not may_repeat(mark.text, put_aside) else ""
        yield Decision(mark.at, "declined", text, _authorship(mark))


def _overruled(authorship: Authorship, how: str) -> Authorship:
    """The agent's own reasons often repeat the fact."""
    reasons = (f"It was kept, and a person has since {how}.",)
    return msgspec.structs.replace(authorship, reasons=reasons, depth="", motifs=(), signature="")


def _authorship(mark: StoredMark) -> Authorship:
    try:
        return msgspec.json.decode(mark.value, type=Authorship)
    except msgspec.DecodeError as error:
        raise damaged(error) from error
