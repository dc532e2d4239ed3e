"""Whole memories that say the same, so that dropping all but one loses nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from garden_core.clock import day_of
from garden_core.meaning.models import Models
from garden_core.memory import Memory
from garden_core.progress import Progress
from garden_core.prose import has_words, undated
from garden_core.review.claims import is_logged
from garden_core.review.findings import Claim, Finding
from garden_core.review.rewordings import rewordings
from garden_core.review.statements import as_prose
from garden_core.review.subjects import are_rivals, leans, mentions, named_by, opens_with_a_name, subject_of
from garden_core.review.wording import is_lasting, wording

# Emphasis and the punctuation between words. Signs inside or before a word (-5, C++, a.py) carry meaning.
_DRESSING = re.compile(r"\*\*|[`\"“”()，。、；：！]|(?<!\w)[*_](?=\w)|[*_.,;:!]+(?=\W|$)|(?:^|\s)[-–—](?=\s)")
# What the models cannot see or weigh: flags, link targets, signs and marks.
_LITERAL = re.compile(
    r"(?<![\w-])--?[a-zA-Z][\w-]*|\]\([^)]*\)|\[\[.*?\]\]|\b[A-Z][+#]+|[<>≤≥✅❌]|\[[ xX]\]"
)
_LONGEST_REWORDED = 300


@dataclass(frozen=True)
class _Setting:
    """What a memory says through its place rather than its words."""

    subject: str
    above: str
    """What the headings above that one name."""
    bound: bool
    """It says nothing outside that place."""
    named: bool
    """It opens with the name of its own subject."""
    day: str
    """When it happened, if it is a logged event."""

    def agrees_with(self, other: "_Setting") -> bool:
        if self.day != other.day:
            return False
        if self.subject == other.subject:
            return self.above == other.above or not (self.above and other.above)
        if self.bound or other.bound:
            return False
        if self.subject and other.subject:
            return self.named and other.named and not are_rivals(self.subject, other.subject)
        return True


@dataclass(frozen=True, eq=False)
class Copies:
    """Memories with the same words in settings that agree. Most have one member."""

    memories: list[Memory]
    settings: set[_Setting]


def copies_in(memories: Sequence[Memory]) -> list[Copies]:
    by_words: defaultdict[str, dict[_Setting, list[Memory]]] = defaultdict(dict)
    for memory in memories:
        if not memory.sources and "~~" not in memory.text:
            by_words[_bare(memory.text)].setdefault(_setting(memory), []).append(memory)
    groups: list[Copies] = []
    for words, by_setting in by_words.items():
        alike: list[Copies] = []
        for setting, same in by_setting.items() if has_words(words) else ():
            free = not setting.bound and not setting.day
            home = next((group for group in alike[:8] if free and _agree(group.settings, {setting})), None)
            if home is None:
                alike.append(home := Copies([], set()))
            home.memories.extend(same)
            home.settings.add(setting)
        groups += alike
    return groups


def exact(groups: Sequence[Copies]) -> list[Finding]:
    return [_finding(group.memories, 1.0) for group in groups if len(group.memories) > 1]


def reworded(groups: Sequence[Copies], models: Models, progress: Progress) -> list[Finding]:
    """All duplicates. Each two members of a group were judged the same, so that no chain drifts."""
    short = [group for group in groups if len(group.memories[0].text) <= _LONGEST_REWORDED]

    def may_merge(a: int, b: int) -> bool:
        one, other = short[a], short[b]
        signs = _literals(one.memories[0].text) == _literals(other.memories[0].text)
        return signs and _agree(one.settings, other.settings)

    same = dict(rewordings([_prose(group.memories[0].text) for group in short], may_merge, models, progress))
    teams = {row: [row] for pair in same for row in pair}
    for first, second in sorted(same, key=lambda pair: -same[pair]):
        one, other = teams[first], teams[second]
        if one is not other and all((min(a, b), max(a, b)) in same for a in one for b in other):
            one += other
            teams.update(dict.fromkeys(other, one))
    findings: list[Finding] = []
    merged: set[Copies] = set()
    for row, team in teams.items():
        if row == team[0] and len(team) > 1:
            merged.update(short[member] for member in team)
            confidence = min(same[a, b] for a in team for b in team if a < b)
            findings.append(_finding([m for member in team for m in short[member].memories], confidence))
    return exact([group for group in groups if group not in merged]) + findings


def _agree(some: set[_Setting], others: set[_Setting]) -> bool:
    return all(one.agrees_with(other) for one in some for other in others)


@lru_cache(maxsize=200_000)
def _setting(memory: Memory) -> _Setting:
    text = _prose(memory.text)
    subject = (
        subject_of(memory, memory.context) if leans(text) else named_by((memory.entity, *memory.context))
    )
    if subject and wording(subject).terms[:1] == wording(text).terms[:1] and mentions(text, subject):
        subject = ""
    day = day_of(memory.created) if is_logged(memory) and not is_lasting(text) else ""
    named = [name for heading in memory.context if (name := named_by((heading,)))]
    above = "\n".join(named[:-1]) if subject else ""
    return _Setting(subject, above, bool(subject) and leans(text), opens_with_a_name(text), day)


@lru_cache(maxsize=200_000)
def _prose(text: str) -> str:
    return as_prose(undated(text)[: 2 * _LONGEST_REWORDED])


@lru_cache(maxsize=200_000)
def _bare(text: str) -> str:
    return " ".join([*_DRESSING.sub(" ", undated(text)).casefold().split(), *_literals(text)])


@lru_cache(maxsize=200_000)
def _literals(text: str) -> tuple[str, ...]:
    return tuple(sorted(_LITERAL.findall(text)))


def _finding(memories: Sequence[Memory], confidence: float) -> Finding:
    claims = tuple(Claim(memory, 0, len(memory.text), whole=True) for memory in memories)
    return Finding("duplicate", claims, confidence, exact=len({memory.text for memory in memories}) == 1)
