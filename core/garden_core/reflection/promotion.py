"""Lasting facts that lie in the logs, where the agent would have to search for them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from math import inf

from garden_core.clock import day_of
from garden_core.meaning.language import foreign
from garden_core.memory import Memory, digest
from garden_core.plan import Add, Plan
from garden_core.prose import counted, mask, quoted
from garden_core.reflection import gate
from garden_core.reflection.entailment import Judge, bare
from garden_core.reflection.lines import Line, left_core
from garden_core.reflection.proposal import Proposal
from garden_core.review.claims import claims_of
from garden_core.review.statements import as_prose
from garden_core.review.wording import wording
from garden_core.snapshot import Snapshot

_LEAST_COSINE = 0.6
_MOST_COMPARED, _MOST_FACTS = 500, 40
BEYOND_DOUBT = 0.9
"""Mistakes that nobody sees pile up in core, so a less sure fact waits for a person."""


@dataclass(frozen=True)
class Fact:
    text: str
    chance: float
    """That it is lasting, by the local gate."""
    lines: tuple[Line, ...]
    """Each time that it was said, in any words."""
    rival: str = ""
    """A sentence that may disagree with it, though Review did not queue the two."""

    @property
    def sureness(self) -> float:
        """Core memory has no context, so a sentence that may need one must be much surer."""
        return float(self.chance ** (1 + 2 * min(line.ties for line in self.lines)))

    @property
    def last_said(self) -> float:
        return max(line.memory.created for line in self.lines)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(digest("promote", bare(line.text)) for line in self.lines))


def is_logged(memory: Memory) -> bool:
    """Written in passing, on a known day. A note with a description is curated already."""
    return memory.dated == "stated" and not (memory.core or memory.title or left_core(memory))


def lasting_facts(snapshot: Snapshot, lines: Sequence[Line], judge: Judge, least: float) -> list[Fact]:
    """What passes the gate, is not in core yet and was never decided on. The surest first."""
    said = defaultdict(list)
    for line in lines:
        said[line.text].append(line)
    chances = gate.weigh(list(said), judge.models, judge.progress)[:, gate.LASTING].tolist()
    weighed = [Fact(text, chance, tuple(said[text])) for text, chance in zip(said, chances, strict=True)]
    passed = sorted((f for f in weighed if f.sureness >= least), key=lambda f: (-f.sureness, f.text))
    verdicts, core = snapshot.corpus.verdicts, _sentences(snapshot.memories)
    facts = [fact for fact in passed if verdicts.isdisjoint(fact.keys)][:_MOST_COMPARED]
    # What a person rejected or retired must not come back in other words.
    decided = [
        *(f.text for f in passed if not verdicts.isdisjoint(f.keys)),
        *_sentences(snapshot.corpus.retired),
    ]
    known = {row for row, _ in _said_by([fact.text for fact in facts], [*core, *decided], judge)}
    new = _joined([fact for row, fact in enumerate(facts) if row not in known][:_MOST_FACTS], judge)
    current = _still_true(new, {f.text: f.last_said for f in weighed} | dict.fromkeys(core, inf), judge)
    return sorted(current, key=lambda fact: bool(fact.rival))


def _sentences(memories: Sequence[Memory]) -> list[str]:
    claims = (claim for memory in memories if memory.core for claim, _ in claims_of(memory))
    return list(dict.fromkeys(as_prose(mask(claim.text)) for claim in claims))


def _said_by(texts: Sequence[str], others: Sequence[str], judge: Judge) -> Iterator[tuple[int, int]]:
    texts = list(map(gate.unframed, texts))
    # The multilingual judge takes one person or food for another, so there it may only confirm the words.
    unreadable, unreadable_other = foreign(texts), foreign(others)
    pairs = [
        (row, other)
        for row, other in judge.close(texts, others, _LEAST_COSINE)
        if not (unreadable[row] or unreadable_other[other])
        or set(wording(texts[row]).terms) <= set(wording(others[other]).terms)
    ]
    return compress(pairs, judge.follows([(others[other], texts[row]) for row, other in pairs]))


def _joined(facts: list[Fact], judge: Judge) -> list[Fact]:
    """A fact that another one states as well becomes evidence for that one."""
    texts, kept = [fact.text for fact in facts], dict(enumerate(facts))
    for row, other in reversed(list(_said_by(texts, texts, judge))):
        if row != other and row in kept and other in kept:
            kept[other] = replace(kept[other], lines=kept[other].lines + kept.pop(row).lines)
    return list(kept.values())


def _still_true(facts: list[Fact], said: Mapping[str, float], judge: Judge) -> Iterator[Fact]:
    """A warier look than that of Review, at core and at later sentences. A plain update rules a fact out."""
    others = list(said)
    close = judge.close([fact.text for fact in facts], others, _LEAST_COSINE)
    pairs = [(facts[row].text, others[n]) for row, n in close if said[others[n]] > facts[row].last_said]
    pairs = [pair for pair in pairs if _mostly_alike(*pair)]
    rivals = dict(reversed(list(compress(pairs, judge.clashes(pairs)))))
    for fact in facts:
        rival = rivals.get(fact.text, "")
        if not rival or not (wording(rival).updates or wording(rival).negated != wording(fact.text).negated):
            yield replace(fact, rival=rival)


def _mostly_alike(one: str, other: str) -> bool:
    """The judge takes any two people with different tastes for a contradiction."""
    first, second = set(wording(one).terms), set(wording(other).terms)
    return 2 * len(first & second) > len(first | second)


def promotion(fact: Fact, *, by_language_model: bool) -> Proposal:
    sources = tuple(dict.fromkeys(line.memory for line in fact.lines))
    days = sorted({day_of(memory.created) for memory in sources})
    when = f"on {days[0]}" if len(days) == 1 else f"on {counted(len(days), 'day')}, last on {days[-1]}"
    judged = "The language model takes it for" if by_language_model else "It reads as"
    doubt = f"Check it against {quoted(fact.rival, 120)}" if fact.rival else "Nothing disputes it."
    title = f"Promote {quoted(fact.text)}"
    # It keeps its own date, so that a later correction still counts as the newer.
    add = Add(fact.text, fact.last_said, "promotion", tuple(memory.id for memory in sources))
    return Proposal(
        id=fact.keys[0],
        kind="promote",
        title=title,
        reason=f"{judged} a lasting fact or rule, logged {when}, which core lacks. {doubt}",
        memories=sources,
        plan=Plan(title, (add,)),
        text=fact.text,
        safe=fact.sureness >= BEYOND_DOUBT and not fact.rival,
        keys=fact.keys,
    )
