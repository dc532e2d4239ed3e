"""What the agent never sees, and the plan that puts each right."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from math import log2
from typing import Literal

from garden_core.clock import DAY
from garden_core.formats.base import IndexFault, Unloaded
from garden_core.memory import Memory
from garden_core.plan import Evict, Plan
from garden_core.prose import OPENING_DATE, counted
from garden_core.snapshot import Snapshot
from garden_core.store.folder import text_of

_HALF_LIFE = 30 * DAY
_OPEN_TASK = re.compile(r"^\W*(?:\d+[.)] )?\[ \]|^\W*TODO\b", re.M)
_DONE_TASK = re.compile(r"\[[xX]\]")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_STANDING = re.compile(r"\b(?:identity|preferences?|rules?|conventions?)\b|身份|偏好|规则|约定", re.I)
"""Headings under which the agent is told who it is and how to behave."""
_RECORD, _OTHER, _CURRENT, _LASTING = range(4)
"""The order in which entries leave an overlong file."""


@dataclass(frozen=True)
class Repair:
    kind: Literal["overlong", "dead_pointer", "unlisted"]
    file: str
    reason: str
    memories: tuple[Memory, ...]
    plan: Plan


def repairs(snapshot: Snapshot, sparing: Collection[str] = (), lasting: Collection[str] = ()) -> list[Repair]:
    """An overlong file in which nothing may move has no repair; `corpus.unloaded` still names it."""
    corpus = snapshot.corpus
    waiting = {patch.file for _, patch in corpus.pending}
    overlong = (
        _overlong(snapshot, gap, sparing, lasting) for gap in corpus.unloaded if gap.file not in waiting
    )
    notes = {memory.file: memory for memory in corpus.memories} if corpus.index_faults else {}
    return [*filter(None, overlong), *(_index(snapshot, f, notes.get(f.note)) for f in corpus.index_faults)]


def _overlong(
    snapshot: Snapshot, gap: Unloaded, sparing: Collection[str], lasting: Collection[str]
) -> Repair | None:
    corpus, weight = snapshot.corpus, snapshot.weight

    newest = max((_day(memory) for memory in corpus.memories if memory.file == gap.file), default="")

    def claim_to_stay(row: int) -> tuple[int, str, float]:
        memory, worth = corpus.memories[row], log2(weight[row] + 1e-9)
        if memory.file != gap.file:
            return _OTHER if memory.core else _RECORD, "", worth
        rank = _LASTING if memory.id in lasting else _rank(memory, newest)
        if rank == _RECORD:
            return rank, "", worth + memory.created / _HALF_LIFE
        # A rule is short and echoes little, so weight counts for its size. An undated task may be today's.
        return rank, (_day(memory) or newest) if rank == _CURRENT else "", worth - log2(len(memory.text))

    rows = sorted((row for row, m in enumerate(corpus.memories) if not m.pinned), key=claim_to_stay)
    lightest = [corpus.memories[row] for row in rows if corpus.memories[row].id not in sparing]
    moved = tuple(corpus.format.to_evict(gap, text_of(corpus.root, gap.file), lightest))
    if not moved:
        return None
    count = counted(len(moved), "memory")
    reason = (
        f"The agent never loads lines {gap.first_line} to {gap.last_line} of {gap.file}. "
        f"Moving out {count} makes room; search still finds them. Dated records and what weighs least go"
        " first, and open tasks and the newest entries only after them."
    )
    if tasks := sum(m.file == gap.file and bool(_OPEN_TASK.search(m.text)) for m in moved):
        reason += f" That takes {counted(tasks, 'open task')} too."
    plan = Plan(f"Move {count} out of {gap.file}", tuple(Evict(memory, gap.file) for memory in moved))
    return Repair("overlong", gap.file, reason, moved, plan)


def _day(memory: Memory) -> str:
    """The date that opens an entry, or else that of its nearest dated heading."""
    if opening := OPENING_DATE.match(memory.text):
        return opening[1]
    return next(reversed(_DAY.findall(" ".join(memory.context))), "")


def _rank(memory: Memory, newest: str) -> int:
    if _OPEN_TASK.search(memory.text):
        return _CURRENT
    if _DONE_TASK.match(memory.text):
        return _RECORD
    is_record = any(map(OPENING_DATE.match, (memory.text, *memory.context)))
    if not is_record and any(map(_STANDING.search, memory.context[-2:])):
        return _LASTING
    if newest and _day(memory) == newest:
        return _CURRENT
    return _RECORD if is_record else _OTHER


def _index(snapshot: Snapshot, fault: IndexFault, memory: Memory | None) -> Repair:
    steps = (snapshot.corpus.format.mend(fault, memory),)
    if fault.kind == "dead_pointer":
        reason = f"{fault.index} points to {fault.note}, which does not exist."
        return Repair(fault.kind, fault.index, reason, (), Plan(f"Drop the pointer to {fault.note}", steps))
    reason = f"Nothing leads from {fault.index} to {fault.note}, so the agent never finds it."
    plan = Plan(f"List {fault.note} in {fault.index}", steps)
    return Repair(fault.kind, fault.note, reason, (memory,) if memory else (), plan)


def all_at_once(found: list[Repair]) -> Plan:
    summary = found[0].plan.summary if len(found) == 1 else f"Make {counted(len(found), 'repair')}"
    return Plan.joined(summary, (repair.plan for repair in found))
