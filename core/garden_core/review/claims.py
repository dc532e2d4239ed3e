"""Cut a memory into claims: its sentences, without the Markdown that frames them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from garden_core.memory import Memory
from garden_core.prose import (
    COMMENT,
    FENCED,
    OPENING_DATE,
    SUPERSEDED,
    has_words,
    plain,
    sentence_spans,
    undated,
)
from garden_core.review.findings import Claim
from garden_core.review.wording import DATE

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
_MARKERS = re.compile(r"[ \t]*(?:(?:[-*+>]|\d{1,3}[.)]|\[[ xX]\])[ \t]+)*")
_RULE = re.compile(r"[-|:= \t]{3,}")
_LEAD = re.compile(r"\W{0,4}\*\*([^*]{2,60})\*\*")
_STRUCK = re.compile(r"~~[^~\n]+~~")
_ENDED = re.compile(r"[.!?:。！？：|][*_`)\"”]*$")
# Stops that `sentence_spans` passes over: before a name in lower case, and inside bold.
_QUIET_STOP = re.compile(r"(?<=[a-z\d`)]{2}\.)(?<!etc\.)(?<!vs\.)(?<!cf\.) +(?=[a-z])|(?<=[.!。]\*\*) +")
_WRAPPED_WIDTH = 55


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    above: tuple[str, ...]
    """The headings and parent items that lead to it within the text, outermost first."""
    whole: bool


def claims_of(memory: Memory) -> list[tuple[Claim, tuple[str, ...]]]:
    """Each claim, with all the headings above it."""
    if is_insight(memory):
        return []
    return [
        (Claim(memory, found.start, found.end, found.whole), memory.context + found.above)
        for found in split(memory.text)
    ]


def is_insight(memory: Memory) -> bool:
    """An insight only quotes its sources, whereas a promoted fact is one sentence of its own."""
    return bool(memory.sources) and (
        memory.sector == "reflective" or "Insights" in memory.context or len(split(memory.text)) > 1
    )


@lru_cache(maxsize=200_000)
def is_logged(memory: Memory) -> bool:
    """Whether it was written as the record of a day."""
    return (
        memory.history
        or memory.sector == "episodic"
        or bool(OPENING_DATE.match(memory.text))
        or any(map(DATE.search, memory.context))
    )


@lru_cache(maxsize=200_000)
def split(text: str) -> tuple[Sentence, ...]:
    visible = text
    for hidden in (FENCED, COMMENT, SUPERSEDED, _STRUCK):
        visible = hidden.sub(lambda found: re.sub(r"[^\n]", "\0", found[0]), visible)
    return tuple(
        Sentence(start, end, above, whole=not has_words(plain(undated(text[:start] + ".") + text[end:])))
        if len(text) - (end - start) < 40
        else Sentence(start, end, above, whole=False)
        for first, last, above in _paragraphs(visible)
        for start, end in _sentences(visible, first, last)
    )


def _paragraphs(text: str) -> list[tuple[int, int, tuple[str, ...]]]:
    """The runs of prose: a line each, unless a sentence was wrapped onto the next."""
    runs: list[tuple[int, int, tuple[str, ...]]] = []
    # Headings count from -6 and items by their indentation, so that an item never closes a heading.
    leads: list[tuple[int, str]] = []
    offset, previous = 0, ""
    for line in text.split("\n"):
        start, end = offset, offset + len(line)
        offset = end + 1
        marker = _MARKERS.match(line)
        assert marker
        body = line[marker.end() :]
        if heading := _HEADING.fullmatch(line):
            depth = len(line.lstrip()) - len(line.lstrip().lstrip("#")) - 7
            leads = [*(lead for lead in leads if lead[0] < depth), (depth, plain(heading[1]))]
            body = ""
        elif _RULE.fullmatch(line):
            if previous.startswith("|"):  # that was a table's header
                runs.pop()
            body = ""
        elif has_words(body) and not marker[0].strip() and _continues(previous, body):
            runs[-1] = (runs[-1][0], end, runs[-1][2])
        elif has_words(body):
            depth = len(line) - len(line.lstrip()) + bool(marker[0].strip())
            leads = [lead for lead in leads if lead[0] < depth]
            runs.append((start + marker.end(), end, tuple(title for _, title in leads)))
            if title := _title(body):
                leads.append((depth, title))
        previous = body.strip() if has_words(body) else ""
    return runs


def _continues(previous: str, line: str) -> bool:
    if not previous or _ENDED.search(previous) or line.startswith(("|", "**")):
        return False
    is_field = re.match(r"[^:：]{1,25}(?:: |：)", line)
    return not is_field and (len(previous) >= _WRAPPED_WIDTH or line[0].islower())


def _title(line: str) -> str:
    """What a line names, if the items under it are about that."""
    if lead := _LEAD.match(line):
        return plain(lead[1]).strip(":： ")
    return plain(line).strip(":： ") if len(line) <= 30 else ""


def _sentences(text: str, first: int, last: int) -> Iterator[tuple[int, int]]:
    for stretch in re.finditer(r"[^\0]+", text[first:last]):
        line, base = stretch[0].replace("\n", " "), first + stretch.start()
        opening = OPENING_DATE.match(line)
        skip = opening.end() if opening and _balanced(opening[0]) else 0
        ends = {end for _, end in sentence_spans(line)} | {gap.start() for gap in _QUIET_STOP.finditer(line)}
        start = skip
        for end in sorted(ends):
            piece = line[start:end]
            if has_words(piece) and (_balanced(piece) or end == max(ends) or len(piece) > 400):
                yield base + end - len(piece.lstrip()), base + start + len(piece.rstrip())
                start = end


def _balanced(text: str) -> bool:
    prose = re.sub(r"`[^`]*`", "", text)
    return (
        "`" not in prose
        and prose.count("**") % 2 == 0
        and all(prose.count(opener) <= prose.count(closer) for opener, closer in ("()", "[]", "（）"))
    )
