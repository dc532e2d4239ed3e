"""What a corpus asserts: each distinct claim once, worded to stand alone, with all its copies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from garden_core.memory import Memory
from garden_core.prose import UNSPACED, plain, without_symbols
from garden_core.review.claims import claims_of, is_logged
from garden_core.review.findings import Claim
from garden_core.review.subjects import antecedent, leans, mentions, subject_of, with_subject
from garden_core.review.wording import is_lasting, wording

_MOST_CLAIMS_OF_A_BRIEF = 4
_RULE_OF_A_NOTE = 2
"""A core note opens with its rule, in about this many sentences, and then gives its reasons."""
_MOST_VALUES = 5
_LONG_SENTENCE = 160
_LONGEST_READING = 320
_CLAUSE_END = re.compile(r"(?:; |；|(?<=[^\x00-\x7f]);|;(?=[^\x00-\x7f])| — | · )(?![^(]*\))")
_PLAIN_TERMS = range(4, 16)
_POINTS = re.compile(r"\b(?:those|these|here|above|below)\b|^(?:this|that)\b", re.I)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_POINTER = re.compile(r"\[\[[^\]]*\]\]|https?://\S+")


@dataclass(eq=False)
class Statement:
    text: str
    """As the models read it."""
    subject: str
    """What its heading or file is about, if anything."""
    leans: bool
    """It means nothing without that subject."""
    claims: list[Claim] = field(default_factory=list)
    brief: bool = False
    """Some copy is in a memory of a few sentences or opens a core note, rather than deep in a long one."""

    @cached_property
    def logged(self) -> bool:
        return all(is_logged(claim.memory) for claim in self.claims)

    @cached_property
    def narrates(self) -> bool:
        """It tells what happened, in a log or a long note. That is history, whatever came after."""
        return wording(self.text).event and (self.logged or not self.brief)

    @cached_property
    def firm(self) -> bool:
        """It was written down for its own sake: not in passing in a long note, nor as a logged headline."""
        stated = self.text.endswith((".", "。")) or wording(self.text).updates or is_lasting(self.text)
        return self.brief and (stated or not self.logged)

    @cached_property
    def is_scrap(self) -> bool:
        """A few words in passing, or words that point at what is around them."""
        return not self.firm and (len(set(wording(self.text).terms)) < 3 or bool(_POINTS.search(self.text)))

    @cached_property
    def is_plain(self) -> bool:
        """A short, whole sentence, rather than a clause, a field or a line of a change log."""
        ended = is_lasting(self.text) if _UNSPACED.search(self.text) else self.text.endswith(".")
        whole = ended and len(self.claims[0].text.encode()) <= _LONG_SENTENCE and not self.leans
        return whole and len(wording(self.text).terms) in _PLAIN_TERMS


def statements_of(memories: Sequence[Memory]) -> list[Statement]:
    found: dict[tuple[str, str, bool], Statement] = {}
    for memory in memories:
        for key, claim, brief in _read(memory):
            if key not in found:
                found[key] = Statement(*key)
            found[key].claims.append(claim)
            found[key].brief |= brief
    # Many lines that differ only in their digits are a series of readings, not rival values.
    series = Counter(_template(text) for text in {key[0] for key in found})
    return [statement for statement in found.values() if series[_template(statement.text)] <= _MOST_VALUES]


def as_prose(markdown: str) -> str:
    return " ".join(without_symbols(plain(_POINTER.sub(_tail, markdown))).split()).strip("| ")


@lru_cache(maxsize=400_000)
def _template(text: str) -> str:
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
            elif leaning and subject and not mentions(text, subject):
                text = with_subject(text, subject)
            found.append(((text, subject, leaning), claim, brief))
        before = sentence
    return tuple(found)


def _clauses(sentence: str) -> Iterator[str]:
    """The parts that assert something. A long sentence holds several, which the models would blur."""
    for clause in _CLAUSE_END.split(sentence) if len(sentence.encode()) > _LONG_SENTENCE else [sentence]:
        if len(wording(clause).terms) >= 2 and not clause.endswith(("?", "？", ":", "：")):
            yield clause[:_LONGEST_READING]
