"""The proposals that write no new words: merging, flagging and moving."""

from collections.abc import Collection, Iterator, Sequence

from garden_core.clock import DAY, day_of
from garden_core.curation.repairs import repairs
from garden_core.meaning.vectors import reading
from garden_core.memory import Memory, digest
from garden_core.plan import Mark, Plan, Shelve
from garden_core.prose import counted, gist, mask, quoted, sentences
from garden_core.reflection import gate
from garden_core.reflection.entailment import Judge
from garden_core.reflection.lines import Lines
from garden_core.reflection.proposal import Kind, Proposal
from garden_core.review import resolve
from garden_core.review.queue import Item
from garden_core.snapshot import Snapshot
from garden_core.store.corpus import CROWDED
from garden_core.store.folder import text_of

_SURE = 0.9
_LONGEST_FACT = 400
_MOST_FORMATIVE = 2
_FEWEST_RETURNS = 3


def merges(snapshot: Snapshot, lines: Lines) -> Iterator[Proposal]:
    for item in snapshot.queue:
        # The copies of a disputed claim are its evidence: how often it was said, and when last.
        if item.kind == "duplicate" and _is_plain(item) and not any(map(lines.in_dispute, item.memories)):
            keeper = item.keeper
            yield Proposal(
                id=digest("merge", item.id),
                kind="merge",
                title=f"Merge {len(item.memories):,} copies of {quoted(keeper.text)}",
                reason=f"{item.reason.rpartition('. ')[0]}. The one at {keeper.place} stays.",
                memories=(keeper, *(memory for memory in item.memories if memory != keeper)),
                plan=resolve.keep(item, item.suggested, snapshot.now),
                text=keeper.text if mask(keeper.text) == keeper.text else "",
                home=keeper,
                safe=item.exact and not _spans_days(item),
            )


def _is_plain(item: Item) -> bool:
    """A document repeats itself on purpose, and would have a hole. Such repeats stay in Review."""
    copies = [memory for memory in item.memories if memory != item.keeper]
    # Under two headings of core, like words may serve two ends: a list of projects and a dated record.
    if not item.exact and any(m.core and m.context != item.keeper.context for m in copies):
        return False
    entries = all(m.core or m.history or m.unit == "note" or m.sector for m in copies)
    return entries and item.confidence >= _SURE


def _spans_days(item: Item) -> bool:
    """The same words in two days' logs may be two doses, or a task that is still open."""
    logged = (m for m in item.memories if m.history or (m.dated == "stated" and not m.core))
    return len({day_of(memory.created) for memory in logged}) > 1


def formative(snapshot: Snapshot, memories: Sequence[Memory]) -> Iterator[Proposal]:
    """Among these, the resonant memories that began something which keeps coming back."""
    least, found = snapshot.corpus.settings.resonance.resonant, 0
    rows = (
        snapshot.corpus.rows[memory.id] for memory in memories if not memory.core and not memory.formative
    )
    for row in sorted(rows, key=lambda row: -snapshot.resonance[row]):
        memory = snapshot.memories[row]
        if snapshot.resonance[row] < least or found == _MOST_FORMATIVE:
            break
        followers = [snapshot.memories[echo.row] for echo in snapshot.patterns.echoes(row, forwards=True)]
        days = {day_of(later.created) for later in followers if later.dated == "stated"}
        id = digest("formative", memory.text)
        is_first = memory.dated == "stated" and not snapshot.patterns.echoes(row)
        if is_first and len(days) >= _FEWEST_RETURNS and id not in snapshot.corpus.verdicts:
            found += 1
            title = f"Mark as formative: {quoted(gist(memory))}"
            reason = (
                f"It was the first of its kind, and {len(days)} later days echo it, up to {max(days)}."
                " A formative memory fades more slowly."
            )
            yield Proposal(
                id, "formative", title, reason, (memory,), Plan(title, (Mark("formative", memory),))
            )


def trims(snapshot: Snapshot, sparing: Collection[str], judge: Judge) -> Iterator[Proposal]:
    overlong = {gap.file for gap in snapshot.corpus.unloaded}
    entries = [m for m in snapshot.memories if m.file in overlong and len(m.text) <= _LONGEST_FACT]
    lasting = _lasting(entries, judge, snapshot.corpus.settings.reflection.gate)
    for repair in repairs(snapshot, sparing, lasting):
        if repair.kind == "overlong":
            # A rejection holds until the file changes.
            id = digest("trim", text_of(snapshot.corpus.root, repair.file))
            yield Proposal(id, "trim", repair.plan.summary, repair.reason, repair.memories, repair.plan)


def shelving(snapshot: Snapshot, candidates: Sequence[Memory], judge: Judge) -> Iterator[Proposal]:
    """Move what has faded, and then the least weighty if the garden is still near its limit."""
    corpus, memories = snapshot.corpus, snapshot.memories
    if not corpus.format.has_shelf:
        return
    active = corpus.active
    movable = [corpus.rows[memory.id] for memory in _passing(snapshot, candidates, judge)]
    salience, settings = snapshot.decay.salience, corpus.settings
    faded = [row for row in movable if salience[row] < settings.decay.active]
    if faded:
        days = int((snapshot.now - snapshot.decay.since[faded].max()) / DAY)
        why = f"Salience is below {settings.decay.active:g}, with no recall for {counted(days, 'day')}."
        yield _move("fade", [memories[row] for row in faded], why)
    limit = settings.reflection.active_limit
    excess = active - len(faded) - int(limit * CROWDED)
    recently = snapshot.now - settings.reflection.recent_days * DAY
    rest = {row for row in movable if snapshot.decay.since[row] < recently}.difference(faded)
    if excess > 0 and rest:
        lightest = sorted(rest, key=lambda row: (snapshot.weight[row] * salience[row], row))[:excess]
        why = f"{active:,} memories are active and the limit is {limit:,}. These weigh least."
        yield _move("limit", [memories[row] for row in lightest], why)


def _passing(snapshot: Snapshot, memories: Sequence[Memory], judge: Judge) -> list[Memory]:
    """The active ones that may move. A guessed date never justifies it, and an allergy never fades."""
    formative, corpus = snapshot.planting.traits["formative"], snapshot.corpus
    free = [
        memory
        for memory in memories
        if memory.dated == "stated"
        and not (memory.shelved or memory.core or memory.pinned or formative[corpus.rows[memory.id]])
        and _stays(memory) not in corpus.verdicts
    ]
    lasting = _lasting(free, judge, gate.MAYBE)
    # The gate can miss, and a fact about someone's health is the costliest to miss.
    return [m for m in free if m.id not in lasting and not gate.touches_health(reading(m))]


def _lasting(memories: Sequence[Memory], judge: Judge, least: float) -> set[str]:
    """The ids of those with a sentence that has this chance of being a lasting fact."""
    said = [(memory.id, sentence) for memory in memories for sentence in sentences(reading(memory))]
    chances = gate.weigh([sentence for _, sentence in said], judge.models, judge.progress)[:, gate.LASTING]
    return {id for (id, _), chance in zip(said, chances, strict=True) if chance >= least}


def _stays(memory: Memory) -> str:
    return digest("stay active", memory.id)


def _move(kind: Kind, memories: list[Memory], why: str) -> Proposal:
    what = quoted(gist(memories[0])) if len(memories) == 1 else counted(len(memories), "memory")
    title = f"Move {what} to fading" + (" to keep the size limit" if kind == "limit" else "")
    keys = tuple(sorted(map(_stays, memories)))
    reason = f"{why} Nothing is deleted, and search still finds what moves."
    plan = Plan(title, tuple(map(Shelve, memories)))
    return Proposal(digest(kind, *keys), kind, title, reason, tuple(memories), plan, keys=keys)
