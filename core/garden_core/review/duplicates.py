"""Whole memories that say the same, so that dropping all but one loses nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from garden_core.clock import day_of
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.meaning.neighbours import nearest
from garden_core.memory import Memory
from garden_core.progress import Progress
from garden_core.prose import has_words, undated
from garden_core.review.claims import is_insight
from garden_core.review.findings import Claim, Finding
from garden_core.review.statements import as_prose
from garden_core.review.subjects import are_rivals, leans, mentions, subject_of
from garden_core.review.wording import DATE, is_lasting, tokens, wording

# Emphasis and the punctuation between words. Signs inside or before a word (-5, C++, a.py) carry meaning.
_DRESSING = re.compile(r"\*\*|[`\"“”()，。、；：！]|(?<!\w)[*_](?=\w)|[*_.,;:!]+(?=\W|$)|(?:^|\s)[-–—](?=\s)")
_INNER_NAME = re.compile(r"(?<=[^.!?:] )[A-Z][a-z]+|\w+(?:[_./]\w+)+", re.A)
_LONGEST_REWORDED = 300
_NEIGHBOURS = 4
_LEAST_COSINE = 0.7
_LEAST_CHANCE = 0.8


@dataclass(frozen=True)
class _Setting:
    """What a memory says through its place rather than its words."""

    subject: str
    bound: bool
    """It says nothing outside that place."""
    day: str
    """When it happened, if it is a logged event."""


@dataclass(frozen=True, eq=False)
class Copies:
    """Memories with the same words in settings that agree. Most have one member."""

    memories: list[Memory]
    settings: set[_Setting]


def copies_in(memories: Sequence[Memory]) -> list[Copies]:
    by_words: defaultdict[str, dict[_Setting, list[Memory]]] = defaultdict(dict)
    for memory in memories:
        if not memory.sources and not is_insight(memory) and "~~" not in memory.text:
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
    same = dict(_same_pairs(short, models, progress))
    teams = {row: [row] for pair in same for row in pair}
    for first, second in sorted(same, key=lambda pair: -same[pair]):
        one, other = teams[first], teams[second]
        if one is not other and all((min(a, b), max(a, b)) in same for a in one for b in other):
            one += other
            teams.update(dict.fromkeys(other, one))
    findings, merged = [], set()
    for row, team in teams.items():
        if row == team[0] and len(team) > 1:
            merged.update(short[member] for member in team)
            confidence = min(same[a, b] for a in team for b in team if a < b)
            findings.append(_finding([m for member in team for m in short[member].memories], confidence))
    return exact([group for group in groups if group not in merged]) + findings


def _same_pairs(
    groups: Sequence[Copies], models: Models, progress: Progress
) -> Iterator[tuple[tuple[int, int], float]]:
    texts = [_prose(group.memories[0].text) for group in groups]
    unreadable = foreign(texts)
    for multilingual in (False, True):
        rows = np.flatnonzero(unreadable == multilingual)
        if len(rows) < 2:
            continue
        encoder = models.names.multilingual_encoder if multilingual else models.names.encoder
        near = nearest(models.encode(encoder, [texts[row] for row in rows], progress), _NEIGHBOURS)
        row, rank = np.nonzero(near.cosine >= _LEAST_COSINE)
        close = np.unique(np.sort(rows[np.column_stack([row, near.index[row, rank]])]), axis=0).tolist()
        pairs = [
            (a, b)
            for a, b in close
            if _agree(groups[a].settings, groups[b].settings) and _same_details(texts[a], texts[b])
        ]
        if pairs:
            judge = models.names.multilingual_nli if multilingual else models.names.nli
            asked = [(texts[x], texts[y]) for a, b in pairs for x, y in ((a, b), (b, a))]
            sure = models.compare(judge, asked, progress, "Comparing repeats")[:, 1].reshape(-1, 2).min(1)
            yield from ((pair, float(c)) for pair, c in zip(pairs, sure, strict=True) if c >= _LEAST_CHANCE)


def _same_details(one: str, other: str) -> bool:
    """The models can overlook a changed number or name, an added detail or swapped roles."""
    first, second = wording(one), wording(other)
    if first.numbers != second.numbers or not (_keeps(one, other) and _keeps(other, one)):
        return False
    shared = [
        [name for name in own.names if name in first.names and name in second.names]
        for own in (first, second)
    ]
    return sorted(tokens(one)) != sorted(tokens(other)) or shared[0] == shared[1]


def _keeps(text: str, other: str) -> bool:
    """Whether the other text holds this one's names, and is not just this one cut short."""
    own, kept = wording(text), set(wording(other).terms)
    if kept < set(own.terms) and len(set(own.terms) - kept) > 1:
        return False
    bare = "".join(tokens(other))
    return all("".join(tokens(name))[:-1] in bare for name in _INNER_NAME.findall(text))


def _agree(some: set[_Setting], others: set[_Setting]) -> bool:
    return all(
        one.day == other.day
        and (
            one.subject == other.subject
            or not (one.bound or other.bound or are_rivals(one.subject, other.subject))
        )
        for one in some
        for other in others
    )


def _setting(memory: Memory) -> _Setting:
    text, subject = _prose(memory.text), subject_of(memory, memory.context)
    if subject and mentions(text, subject):
        subject = ""
    logged = (
        memory.history
        or memory.sector == "episodic"
        or undated(memory.text) != memory.text
        or any(map(DATE.search, memory.context))
    )
    day = day_of(memory.created) if logged and not is_lasting(text) else ""
    return _Setting(subject, bool(subject) and leans(text), day)


@lru_cache(maxsize=200_000)
def _prose(text: str) -> str:
    return as_prose(undated(text)[: 2 * _LONGEST_REWORDED])


@lru_cache(maxsize=200_000)
def _bare(text: str) -> str:
    return " ".join(_DRESSING.sub(" ", undated(text)).casefold().split())


def _finding(memories: Sequence[Memory], confidence: float) -> Finding:
    claims = tuple(Claim(memory, 0, len(memory.text), whole=True) for memory in memories)
    return Finding("duplicate", claims, confidence, exact=len({memory.text for memory in memories}) == 1)
