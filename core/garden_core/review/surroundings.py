"""What stands round a statement in its note, and so may name the subject that it leaves out."""

import re
from functools import lru_cache
from typing import NamedTuple

from garden_core.memory import Memory
from garden_core.review.claims import claims_of
from garden_core.review.statements import Statement, as_prose
from garden_core.review.wording import wording

_JOINED_WORDS = re.compile(r"(?<![A-Za-z])[A-Za-z]*[a-z][A-Z]\w*")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NEW_BLOCK = re.compile(r"\n\s*\n|\n\s*(?:[-*+]|\d+[.)]|#+) ")
_LEAD_IN, _OPENING, _LONGEST = 200, 30, 600
_PART, _HEADING, _TITLE, _NEARBY = 0.5, 0.7, 0.5, 0.3
# As a whole label: "Bug tracker" and "Baseline config" are subjects like any other.
_TROUBLE = re.compile(
    r"\W*(?:(?:the|real|original|known) ){0,2}"
    r"(?:root cause|(?:problem|cause|symptom|bug|defect|gap|baseline|hypothesis|attempt)s?\b(?![ -][a-z]))"
    r"|.{0,4}(?:问题|根因|现象)\W*$",
    re.I,
)
Weighted = dict[str, float]


class Surroundings(NamedTuple):
    terms: Weighted
    """The nearer a word stands, the more it weighs."""
    trouble: bool
    """It is part of the account of a problem, which the same note as a rule goes on to solve."""
    line: int


@lru_cache(maxsize=400_000)
def terms_of(text: str) -> Weighted:
    """Its words; and for less the parts of `maxLoadedPages`, which another sentence may spell apart."""
    parts = _JOINT.sub(" ", " ".join(_JOINED_WORDS.findall(text)))
    return dict.fromkeys(wording(parts).terms, _PART) | dict.fromkeys(wording(text).terms, 1.0)


def surroundings_of(statement: Statement) -> Surroundings:
    claim = statement.claims[0]
    return _by_start(claim.memory)[claim.start]


@lru_cache(maxsize=200_000)
def _by_start(memory: Memory) -> dict[int, Surroundings]:
    text, found = memory.text, dict[int, Surroundings]()
    title = dict.fromkeys(terms_of(f"{memory.title[:_LONGEST]} {memory.file.removesuffix('.md')}"), _TITLE)
    line, counted, earlier, opening = memory.line, 0, list[tuple[int, Weighted]](), ""
    for claim, headings in claims_of(memory):
        if not found or _NEW_BLOCK.search(text, counted, claim.start):
            opening = re.split("[:：]", claim.text[:_OPENING])[0]
        line, counted = line + text.count("\n", counted, claim.start), claim.start
        earlier = [(end, terms) for end, terms in earlier if end > claim.start - _LEAD_IN]
        earlier.append((claim.end, terms_of(as_prose(claim.text[:_LONGEST]))))
        nearby = {term: _NEARBY for _, terms in earlier for term in terms}
        found[claim.start] = Surroundings(
            nearby | title | dict.fromkeys(terms_of(" ".join(headings)[-_LONGEST:]), _HEADING),
            any(map(_TROUBLE.match, (*headings[-2:], opening))),
            line,
        )
    return found
