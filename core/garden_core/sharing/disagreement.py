"""What the words alone show when memories of several gardens meet. A prompt cannot wait for Review."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from garden_core.memory import Memory
from garden_core.prose import folded, plain, undated
from garden_core.recall.candidates import Candidate, Rival
from garden_core.review.claims import claims_of
from garden_core.review.findings import Claim
from garden_core.review.wording import FUNCTION_WORDS, Wording, tokens, wording

_FEWEST_TERMS = 2


def against(
    shared: Sequence[Candidate], own: Sequence[Memory] = (), retired: Iterable[Memory] = ()
) -> list[Candidate]:
    """Without those that repeat what is held, retired or offered already, and with their plain disputes."""
    known = {_said(memory.text) for memory in (*own, *retired)}
    by_subject: dict[tuple[str, ...], list[tuple[str, Claim]]] = defaultdict(list)

    def hold(garden: str, claims: Iterable[Claim]) -> None:
        for claim in claims:
            known.add(_said(claim.text))
            by_subject[_subject(claim)].append((garden, claim))

    hold("", (claim for memory in own for claim, _ in claims_of(memory)))
    kept = []
    for candidate in shared:
        assert candidate.memory
        garden = candidate.memory.id.partition("/")[0]
        claims = [claim for claim, _ in claims_of(candidate.memory)]
        if _said(candidate.text) in known or (claims and all(_said(claim.text) in known for claim in claims)):
            continue
        rivals = tuple(
            Rival(claim.text, other.text, other.memory, other.whole)
            for claim in claims
            if len(subject := _subject(claim)) >= _FEWEST_TERMS
            for origin, other in by_subject[subject]
            if origin != garden and _clash(_wording(claim.text), _wording(other.text))
        )
        kept.append(replace(candidate, rivals=rivals))
        hold(garden, claims)
    return kept


def _wording(text: str) -> Wording:
    return wording(plain(undated(text)))


def _said(text: str) -> str:
    return folded(plain(undated(text)))


def _subject(claim: Claim) -> tuple[str, ...]:
    """Its telling words, but for the numbers. One that comes second names a thing, as in "Gate 7"."""
    words = tokens(plain(undated(claim.text)))
    name = [word for word in words if word not in FUNCTION_WORDS][:2]
    return tuple(
        term for word in words if word in name or not wording(word).numbers for term in wording(word).terms
    )


def _clash(one: Wording, other: Wording) -> bool:
    """Of one subject: standing facts that differ in a number or a "not". Two events may both be true."""
    if one.event or other.event or one.tentative or other.tentative or one.dates != other.dates:
        return False
    if one.negated != other.negated:
        return one.numbers == other.numbers
    return not one.negated and len(one.numbers - other.numbers) == 1 == len(other.numbers - one.numbers)
