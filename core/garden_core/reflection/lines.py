"""The sentences that a cycle may repeat: whole, able to stand alone, and neither disputed nor superseded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from garden_core.memory import Memory
from garden_core.prose import MASK, mask
from garden_core.review.claims import claims_of
from garden_core.review.findings import Claim
from garden_core.review.statements import as_prose
from garden_core.review.subjects import leans, mentions, subject_of
from garden_core.snapshot import Snapshot

_SHORTEST, _LONGEST = 12, 330
"""In bytes, which are fairer to Chinese than characters are."""
_MOST_LINKS = 10
"""A note with more is an index of other notes."""
_SCORE = r"(?:score|confidence|weight|salience|importance) ?[=:] ?(?:0\.\d+|1\.0+)"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m| UTC)?"
_MARKERS = re.compile(
    rf"\s*[\[(][^\[\]()]*{_SCORE}[^\[\]()]*[\])]|\s+{_SCORE}$|^(?:\[{_TIME}\]|{_TIME}(?: [-–—]|:))\s+", re.I
)
"""What a logger put around a sentence: a score, or the time of day."""
_FINDINGS = re.compile(
    r"\b(?:finding|insight|lesson|learning|takeaway|root cause)s?\b"
    r"|(?:关键|核心|主要|重要)发现|洞察|教训|启发|根因",
    re.I,
)
_LABEL = re.compile(r"[^:：]{1,30}(?::\s|：)\s*")
_NOT_PROSE = re.compile(r"&&|\|\||\s\|\s|=>|[{}\t]|\s--?[a-z]|[:：,，、?？]$")


@dataclass(frozen=True)
class Line:
    memory: Memory
    text: str
    """One line of plain words, with secrets masked and without scores or markers."""
    ties: int = 0
    """How many things it may lean on: a sentence before it, and a heading whose subject it does not name."""
    is_finding: bool = False
    """Its writer filed it as a finding or a lesson."""


class Lines:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def of(self, memories: Iterable[Memory]) -> list[Line]:
        return [line for memory in memories for line in self._read(memory)]

    def in_dispute(self, memory: Memory) -> bool:
        return memory.id in self._disputed

    @cached_property
    def _disputed(self) -> dict[str, list[Claim]]:
        claims = defaultdict(list)
        for item in self._snapshot.queue:
            for claim in (claim for side in item.sides for claim in side if item.kind == "contradiction"):
                claims[claim.memory.id].append(claim)
        return dict(claims)

    def _read(self, memory: Memory) -> Iterator[Line]:
        if memory.title:
            # A note's description sums up all of it, the parts that have fallen too.
            if not self.in_dispute(memory) and "~~" not in memory.text and len(memory.links) <= _MOST_LINKS:
                yield Line(memory, as_prose(mask(memory.title)))
            return
        rivals, end = self._disputed.get(memory.id, ()), None
        for claim, headings in claims_of(memory):
            follows, end = end is not None and "\n" not in memory.text[end : claim.start], claim.end
            text = _MARKERS.sub("", as_prose(mask(claim.text))).strip()
            if _stands_alone(text) and not any(r.start < claim.end and claim.start < r.end for r in rivals):
                subject = subject_of(memory, headings)
                needs_heading = bool(subject) and not (mentions(text, subject) or _FINDINGS.search(subject))
                labels = (*headings[-1:], text.removesuffix(unlabelled(text)))
                yield Line(memory, text, follows + needs_heading, any(map(_FINDINGS.search, labels)))


def left_core(memory: Memory) -> bool:
    """Whether it lies where a trim moves entries, from which it must not come back."""
    return memory.file.startswith("memory/topics/")


def unlabelled(text: str) -> str:
    """Without an opening such as "Lesson:"."""
    label = _LABEL.match(text)
    return text[label.end() :] if label else text


def _stands_alone(text: str) -> bool:
    body = unlabelled(text)
    fits = len(body.encode()) >= _SHORTEST and len(text.encode()) <= _LONGEST
    return fits and MASK not in text and not _NOT_PROSE.search(text) and not leans(body)
