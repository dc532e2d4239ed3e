"""What a corpus asserts: each distinct claim once, worded to stand alone, with all its copies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from garden_core.memory import Memory
from garden_core.prose import plain, without_symbols
from garden_core.review.claims import claims_of, is_logged
from garden_core.review.findings import Claim
from garden_core.review.subjects import antecedent, leans, mentions, subject_of, with_subject
from garden_core.review.wording import has_predicate, is_headline, is_lasting, wording

_MOST_CLAIMS_OF_A_BRIEF = 4
_RULE_OF_A_NOTE = 2
"""A core note opens with its rule, in about this many sentences, and then gives its reasons."""
_MOST_VALUES = 5
_LONG_SENTENCE = 160
_LONGEST_READING = 320
_CLAUSE_END = re.compile(r"(?:; |；|(?<=[^\x00-\x7f]);|;(?=[^\x00-\x7f])| — | · )(?![^(]*\))")
_PLAIN_TERMS = range(3, 16)
_FEW_TERMS = 6
_POINTS = re.compile(
    r"\b(?:those|these|here)\b|\b(?:above|below)\b(?! \w)|^(?:this|that|neither|both|either)\b", re.I
)
LABEL = re.compile(r"[^,，]{1,40}?(?::\s|：|:(?=[^\x00-\x7f])| [-—–|] )")
DENSE = re.compile(r"→|->| [|—+=>] |[(（][^)）]{4,}|\d/\d")
_POINTER = re.compile(r"\[\[[^\]]*\]\]|https?://\S+")


class Traits(NamedTuple):
    brief: bool
    """Some copy is in a memory of a few sentences or opens a core note, rather than deep in a long one."""
    logged: bool
    leans: bool
    """It means nothing without its subject."""
    narrates: bool
    """It tells what happened, in a log or a long note. That is history, whatever came after."""
    firm: bool
    """It was written down for its own sake: not in passing in a long note, nor as a logged headline."""
    scrap: bool
    """A few words in passing, or words that point at what is around them."""
    simple: bool
    """A short, whole sentence with no label, aside or arrow."""
    headline: bool
    updates: bool


@dataclass(eq=False, slots=True)
class Statement:
    text: str
    """As the models read it."""
    subject: str
    """What its heading or file is about, if anything."""
    leans: bool
    claims: list[Claim] = field(default_factory=list)
    brief: bool = False
    logged: bool = True
    core: bool = False

    @property
    def traits(self) -> Traits:
        first = self.claims[0]
        return _traits(self.text, self.leans, self.brief, self.logged, first.end - first.start)


@lru_cache(maxsize=400_000)
def _traits(text: str, leaning: bool, brief: bool, logged: bool, claim_length: int) -> Traits:
    own = wording(text)
    firm = brief and (not logged or text.endswith((".", "。")) or own.updates or is_lasting(text))
    short = max(claim_length, len(text.encode())) <= _LONG_SENTENCE and len(own.terms) in _PLAIN_TERMS
    sentence = text.endswith(".") or has_predicate(text)
    whole = short and sentence and not leaning and not (logged and own.tally)
    return Traits(
        brief=brief,
        logged=logged,
        leans=leaning,
        narrates=own.event and (logged or not brief),
        firm=firm,
        scrap=not firm and (len(set(own.terms)) < 3 or bool(_POINTS.search(text))),
        simple=whole and not LABEL.match(text) and not DENSE.search(text),
        headline=is_headline(text),
        updates=own.updates,
    )


def traits_of(statements: Sequence[Statement]) -> "np.recarray[Any, Any]":
    columns = [(name, bool) for name in Traits._fields]
    return np.array([statement.traits for statement in statements], columns).view(np.recarray)


def statements_of(memories: Sequence[Memory]) -> list[Statement]:
    found: dict[tuple[str, str, bool], Statement] = {}
    for memory in memories:
        logged = is_logged(memory)
        for key, claim, brief in _read(memory):
            if not (statement := found.get(key)):
                statement = found[key] = Statement(*key)
            statement.claims.append(claim)
            statement.brief |= brief
            statement.logged &= logged
            statement.core |= memory.core
    # Many lines that differ only in their digits are a series of readings, not rival values.
    series = Counter(template(text) for text in {key[0] for key in found})
    return [statement for statement in found.values() if series[template(statement.text)] <= _MOST_VALUES]


def as_prose(markdown: str) -> str:
    return " ".join(without_symbols(plain(_POINTER.sub(_tail, markdown))).split()).strip("| ")


@lru_cache(maxsize=400_000)
def template(text: str) -> str:
    """The same for texts that differ only in their digits."""
    return re.sub(r"\d+", "0", text)


def _tail(pointer: re.Match[str]) -> str:
    return "" if pointer[0].startswith("[[") else pointer[0].split("//", 1)[1]


@lru_cache(maxsize=200_000)
def _read(memory: Memory) -> tuple[tuple[tuple[str, str, bool], Claim, bool], ...]:
    claims, found, before = claims_of(memory), [], ""
    opening = _RULE_OF_A_NOTE if memory.core and memory.unit == "note" else 0
    for place, (claim, headings) in enumerate(claims):
        brief = len(claims) <= _MOST_CLAIMS_OF_A_BRIEF or place < opening
        subject, sentence = subject_of(memory, headings), as_prose(claim.text)
        for text in _clauses(sentence):
            leaning = leans(text)
            if person := antecedent(text, before):
                text, leaning = with_subject(text, person), False
            elif leaning and subject and (brief or not _says_much(text)) and not mentions(text, subject):
                text = with_subject(text, subject)
            found.append(((text, subject, leaning), claim, brief))
        before = sentence
    return tuple(found)


def _says_much(text: str) -> bool:
    """Whether it has words enough to name its own subject, which a heading would only blur."""
    return len(wording(text).terms) > _FEW_TERMS


def _clauses(sentence: str) -> Iterator[str]:
    """The parts that assert something. A long sentence holds several, which the models would blur."""
    for clause in _CLAUSE_END.split(sentence) if len(sentence.encode()) > _LONG_SENTENCE else [sentence]:
        if len(wording(clause).terms) >= 2 and not clause.endswith(("?", "？", ":", "：")):
            yield clause[:_LONGEST_READING]
