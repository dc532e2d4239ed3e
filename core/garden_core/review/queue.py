"""The questions for a person, most urgent first, each with a suggestion and its reason."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from garden_core.clock import DAY, day_of
from garden_core.errors import GardenError
from garden_core.memory import Memory, digest
from garden_core.prose import counted, undated
from garden_core.review.findings import Claim, Finding
from garden_core.review.updates import reads_as_update
from garden_core.significance.standing import Standing

Side = tuple[Claim, ...]
"""One position: a claim, the newest first if it has copies."""


@dataclass(frozen=True)
class Item:
    id: str
    """Stays the same until one of the texts changes."""
    kind: Literal["contradiction", "duplicate", "stale"]
    sides: tuple[Side, ...]
    """Oldest first."""
    suggested: int
    """The side to keep."""
    confidence: float
    reason: str
    exact: bool = False

    @property
    def memories(self) -> list[Memory]:
        return list({claim.memory.id: claim.memory for side in self.sides for claim in side}.values())

    @property
    def keeper(self) -> Memory:
        return self.sides[self.suggested][0].memory

    def side_of(self, id: str) -> int:
        """The side that a memory is on. One memory can hold both; it then means the suggested one."""
        sides = [
            index for index, side in enumerate(self.sides) if any(claim.memory.id == id for claim in side)
        ]
        if not sides:
            raise GardenError(
                f"{id} is not in this item. Keep {' or '.join(m.id for m in self.memories[:4])}."
            )
        return self.suggested if self.suggested in sides else sides[0]


def build_queue(standing: Standing, findings: Sequence[Finding]) -> list[Item]:
    corpus = standing.corpus
    contradictions, duplicates = [], []
    for finding in findings:
        # Findings may be older than the corpus, so each claim is given its memory as it is now.
        claims = [
            Claim(corpus.memories[corpus.rows[claim.memory.id]], claim.start, claim.end, claim.whole)
            for claim in finding.claims
            if corpus.holds(claim.memory) and claim.memory.id not in corpus.awaiting
        ]
        if len(claims) < 2:
            continue
        if finding.kind == "duplicate":
            duplicates.append(_duplicate(standing, claims, finding))
        elif question_key("contradiction", claims) not in corpus.verdicts:
            contradictions.append((claims[0], claims[1], finding.confidence))
    disputes = [
        _contradiction(standing, sides, confidence) for sides, confidence in _disputes(contradictions)
    ]
    repeats = [item for item in duplicates if item.id not in corpus.verdicts]
    return [
        *sorted(disputes, key=lambda item: (-item.confidence, item.id)),
        *sorted(repeats, key=lambda item: (-item.confidence, item.id)),
        *_stale(standing),
    ]


def question_key(kind: str, claims: Iterable[Claim]) -> str:
    return digest(kind, *sorted({_wording(claim) for claim in claims}))


def _wording(claim: Claim) -> str:
    return " ".join(undated(claim.text).casefold().split())


def _disputes(pairs: list[tuple[Claim, Claim, float]]) -> Iterator[tuple[list[Side], float]]:
    """Group the wordings that all contradict one another: three values are one question."""
    opposed: dict[str, dict[str, set[Claim]]] = defaultdict(lambda: defaultdict(set))
    confidence: dict[frozenset[str], float] = defaultdict(float)
    for one, other, sure in pairs:
        a, b = _wording(one), _wording(other)
        if a != b:
            opposed[a][b].add(one)
            opposed[b][a].add(other)
            confidence[frozenset((a, b))] = max(sure, confidence[frozenset((a, b))])
    asked: set[frozenset[str]] = set()
    for pair in sorted(confidence, key=lambda pair: (-confidence[pair], sorted(pair))):
        if pair in asked:
            continue
        group = sorted(pair)
        for third in sorted(opposed[group[0]]):
            if all(member in opposed[third] for member in group):
                group.append(third)
        asked |= {frozenset((a, b)) for a in group for b in group}
        sides = [{claim for b in group if b != a for claim in opposed[a][b]} for a in group]
        yield [tuple(sorted(side, key=_age_order, reverse=True)) for side in sides], confidence[pair]


def _age_order(claim: Claim) -> tuple[float, str, int, int]:
    return claim.memory.created, claim.memory.file, claim.memory.line, claim.start


def _contradiction(standing: Standing, sides: list[Side], confidence: float) -> Item:
    sides.sort(key=lambda side: _age_order(side[0]))
    suggested, reason = _suggest(standing, sides)
    key = question_key("contradiction", (side[0] for side in sides))
    return Item(key, "contradiction", tuple(sides), suggested, confidence, reason)


def _suggest(standing: Standing, sides: list[Side]) -> tuple[int, str]:
    """For an update the newer; else the pinned, the verified, the trusted, the newer, the resonant."""
    memories = [side[0].memory for side in sides]
    rows = [standing.corpus.rows[memory.id] for memory in memories]
    # A guessed date never picks a resolution.
    stated = [
        max((c.memory.created for c in side if c.memory.dated == "stated"), default=None) for side in sides
    ]
    known = [date for date in stated if date is not None]
    newest = _sole_best(known) if len(known) == len(sides) else None
    updating = _sole_best([reads_as_update(side[0].text) for side in sides])
    speakers = [standing.speakers[row] for row in rows]
    trust = [float(standing.decay.trust[row]) for row in rows]
    # Verifying counts only if it came after the rival claims were made.
    verified = [m.verified if m.verified and m.verified >= max(known, default=0) else 0 for m in memories]

    def dates() -> str:
        latest, *others = map(day_of, sorted(known, reverse=True))
        return f"{latest} against {' and '.join(others)}"

    rules: list[tuple[int | None, Callable[[int], str]]] = [
        (
            newest if newest is not None and reads_as_update(sides[newest][0].text) else None,
            lambda _: f"It reads as an update and is newer: {dates()}.",
        ),
        (_sole_best([any(c.memory.pinned for c in side) for side in sides]), lambda _: "It is pinned."),
        (_sole_best(verified), lambda side: f"It was verified last, on {day_of(verified[side])}."),
        (
            _sole_best(trust) if all(speakers) else None,
            lambda side: f"{speakers[side]} is trusted more: {trust[side]:.2f} against {min(trust):.2f}.",
        ),
        (newest, lambda _: f"It is newer: {dates()}."),
        (updating, lambda _: "No stated dates decide, but it reads as an update."),
        (
            _sole_best([float(standing.resonance[row]) for row in rows]),
            lambda _: "No stated dates decide, so check this one. It resonates more.",
        ),
        (
            _sole_best([memory.priority for memory in memories]),
            lambda _: "No stated dates decide, so check this one. Its file ranks higher.",
        ),
    ]
    for side, reason in rules:
        if side is not None:
            return side, reason(side)
    last = max(range(len(sides)), key=lambda side: (memories[side].core, *_age_order(sides[side][0])[1:]))
    return last, "Nothing in the files tells them apart, so check this one."


def _sole_best(values: Sequence[float]) -> int | None:
    best = max(values)
    return values.index(best) if values.count(best) == 1 else None


def _duplicate(standing: Standing, claims: list[Claim], finding: Finding) -> Item:
    claims.sort(key=_age_order)

    def standing_of(side: int) -> tuple[int, float, bool]:
        memory = claims[side].memory
        weight = float(standing.weight[standing.corpus.rows[memory.id]])
        return memory.priority if memory.core else 0, weight, memory.dated == "stated"

    anchor = max(range(len(claims)), key=standing_of)
    if claims[anchor].memory.core and not all(claim.memory.core for claim in claims):
        why = "It is in core memory."
    else:
        why = (
            "It weighs most."
            if len({standing_of(s)[1] for s in range(len(claims))}) > 1
            else "It came first."
        )
    same = f"{len(claims):,} exact copies." if finding.exact else "They say the same."
    sides = tuple((claim,) for claim in claims)
    key = question_key("duplicate", claims)
    return Item(key, "duplicate", sides, anchor, finding.confidence, f"{same} {why}", finding.exact)


def _stale(standing: Standing) -> Iterator[Item]:
    """Core memories to verify: those whose source fell first, then the weightiest."""
    corpus = standing.corpus
    withheld, awaiting = (corpus.table.holding("id", ids) for ids in (corpus.withheld, corpus.awaiting))
    due = corpus.table.picked(corpus.columns["core"] & (standing.stale | withheld) & ~awaiting)
    for row in sorted(due, key=lambda row: (not withheld[row], -standing.weight[row])):
        memory = due[row]
        days = counted(int((standing.now - (memory.verified or memory.created)) / DAY), "day")
        if withheld[row]:
            reason = "One of its sources was superseded, so it is withheld until you verify it."
        elif memory.verified:
            reason = f"Last verified {days} ago."
        else:
            reason = f"Never verified in {'' if memory.dated == 'stated' else 'about '}{days}."
        claim = Claim(memory, 0, len(memory.text), whole=True)
        yield Item(digest("stale", memory.id), "stale", ((claim,),), 0, 1.0, reason)
