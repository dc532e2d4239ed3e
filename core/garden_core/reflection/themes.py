"""Themes that keep coming back, each told through the few sentences that carry it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import log

import numpy as np

from garden_core.arrays import Floats
from garden_core.clock import day_of
from garden_core.meaning.words import singular
from garden_core.memory import Memory, digest
from garden_core.reflection import gate
from garden_core.reflection.entailment import Judge
from garden_core.reflection.lines import Line, Lines, left_core
from garden_core.review.claims import is_insight
from garden_core.review.wording import FUNCTION_WORDS
from garden_core.significance.patterns import Group
from garden_core.snapshot import Snapshot

_QUOTES = 3
_LEAST_TELLING = 0.4
_LEAST_WORTH = 0.3
_FILED_AS_FINDING = 0.9
_ALIKE, _SAME = 0.4, 0.85
"""Cosines. Below the first a sentence is about something else; above the second it is a repeat."""
_FULL_SENTENCE = 100
"""In bytes. A shorter sentence seldom tells much."""
_NAMES = 3
_MOST_THEMES = 40
_MOST_MEMBERS = 200


@dataclass(frozen=True)
class Theme:
    motifs: tuple[str, ...]
    size: int
    """How many memories speak of it."""
    lines: tuple[Line, ...]
    """Those that carry it, the most telling first."""
    worth: float

    @property
    def quotes(self) -> list[Line]:
        return sorted(self.lines[:_QUOTES], key=lambda line: (line.memory.created, line.memory.place))

    @property
    def keys(self) -> tuple[str, ...]:
        """By which it is known again when newer memories have changed its quotations."""
        return tuple(
            digest("insight", part) for part in (singular(self.motifs[0]), *(q.text for q in self.quotes))
        )

    @property
    def name(self) -> str:
        """Each motif as the quotations spell it, with the neighbouring words on which they agree."""
        names: list[str] = []
        for motif in self.motifs:
            phrases = [set(_phrases(line.text, motif)) for line in self.quotes]
            agreed = sorted(set.intersection(*phrases)) or [min(sorted(phrases[0]), key=len)]
            if not any(_names(name, motif) for name in names):
                names.append(max(agreed, key=len))
        return ", ".join(names[:2])


def _phrases(text: str, motif: str) -> Iterator[str]:
    for found in re.finditer(rf"(?:([a-z]+) )??({_pattern(motif)})(?=(?: ([a-z]+))?)", text, re.I):
        before, after = (
            "" if not word or word.lower() in FUNCTION_WORDS else word for word in (found[1], found[3])
        )
        yield from {f"{left} {found[2]} {right}".strip() for left in ("", before) for right in ("", after)}


def _pattern(motif: str) -> str:
    return rf"(?<![a-z])(?:{re.escape(motif)}|{re.escape(singular(motif))}s?)(?![a-z])"


def _names(text: str, motif: str) -> bool:
    return bool(re.search(_pattern(motif), text, re.I))


def find(snapshot: Snapshot, lines: Lines, judge: Judge, since: float) -> list[Theme]:
    """Those that came up again since then and have no insight yet. The worthiest first."""
    cited = {source for memory in snapshot.memories if is_insight(memory) for source in memory.sources}
    found = []
    for group in snapshot.patterns.constellations[:_MOST_THEMES]:
        judge.progress("Looking for themes", 0, 0)
        born = (snapshot.memories[row] for row in group.rows if snapshot.born[row])
        members = [memory for memory in born if not memory.core and not left_core(memory)]
        if any(m.created >= since for m in members) and cited.isdisjoint(m.id for m in members):
            said = lines.of(members[-_MOST_MEMBERS:])
            tried = (_theme(snapshot, subject, group, said, judge) for subject in group.about[:_NAMES])
            theme = max(filter(None, tried), key=lambda theme: theme.worth, default=None)
            if theme and theme.worth >= _LEAST_WORTH and snapshot.corpus.verdicts.isdisjoint(theme.keys):
                found.append(theme)
    best = {theme.motifs[0]: theme for theme in sorted(found, key=lambda theme: theme.worth)}
    return sorted(best.values(), key=lambda theme: -theme.worth)


def _theme(
    snapshot: Snapshot, subject: str, group: Group, lines: Sequence[Line], judge: Judge
) -> Theme | None:
    about = [line for line in lines if _names(line.text, subject)]
    size = len({line.memory.id for line in about})
    telling = gate.weigh([line.text for line in about], judge.models, judge.progress)[:, gate.TELLING]
    telling = np.maximum(telling, [_FILED_AS_FINDING * line.is_finding for line in about])
    rows = np.flatnonzero(telling >= _LEAST_TELLING)
    if len(rows) < _QUOTES:
        return None
    about, telling = [about[row] for row in rows], telling[rows]
    resonance = snapshot.resonance[[snapshot.corpus.rows[line.memory.id] for line in about]]
    substance = np.array([min(1, len(line.text.encode()) / _FULL_SENTENCE) for line in about])
    vectors = judge.vectors([line.text for line in about])
    picked = _pick(about, vectors @ vectors.T, telling * substance * (1 + resonance))
    chosen = list(islice(picked, snapshot.corpus.settings.reflection.largest_cluster))
    if len(chosen) < _QUOTES:
        return None
    quotes = chosen[:_QUOTES]
    shared = (m for m in group.about if m != subject and all(_names(about[row].text, m) for row in quotes))
    closeness = (vectors[quotes] @ vectors[quotes].T)[np.triu_indices(_QUOTES, 1)].mean()
    worth = float(telling[quotes].mean() * closeness) ** 2 * log(1 + len({line.memory.id for line in about}))
    return Theme((subject, *shared), size, tuple(about[row] for row in chosen), worth)


def _pick(lines: Sequence[Line], cosine: Floats, merit: Floats) -> Iterator[int]:
    """The sentence at the heart of them, then those that belong with it: from other times, where they can."""
    belonging = np.where((cosine >= _ALIKE) & (cosine < _SAME), cosine, 0)
    times = np.array([line.memory.created for line in lines])
    taken = [int(np.argmax(merit * np.sort(belonging, axis=1)[:, -_QUOTES:].sum(1)))]
    while True:
        yield taken[-1]
        used = Counter(_occasion(lines[row].memory) for row in taken)
        free = np.array([used[_occasion(line.memory)] <= line.is_finding for line in lines])
        fit = free * (cosine[taken].max(0) < _SAME) * belonging[taken[0]]
        if fit.max() <= 0:
            return
        # The last quotation should tell how things stand now.
        later = (times - times.min()) / max(np.ptp(times), 1) if len(taken) == _QUOTES - 1 else 0
        taken.append(int(np.argmax(merit * fit * (1 + later))))


def _occasion(memory: Memory) -> str:
    """Each day of a log, and each document, gives one sentence, or two findings."""
    return day_of(memory.created) if memory.history else memory.file
