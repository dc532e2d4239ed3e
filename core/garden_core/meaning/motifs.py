"""Motifs: the distinctive words and phrases that a memory shares with others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from math import log

import numpy as np
import scipy

from garden_core.arrays import Floats, unit
from garden_core.meaning.language import foreign
from garden_core.meaning.words import singular, subject_words
from garden_core.settings import EchoSettings

_COMMON_IN_ANY_GARDEN = 20
"""A word in no more memories than this is never too common, so a small garden's themes count."""
_LEAST_FOCUS = 0.04
_IDENTIFIER = re.compile(r"[._]|[a-z]{15}")
_LEAD = 10
"""A text names its subject within its first so many subject words."""


@dataclass(frozen=True, eq=False)
class Motifs:
    of: list[tuple[str, ...]]
    """Each memory's motifs, the most telling first."""
    strength: dict[str, float]
    """How well each motif tells memories apart. Tags that nearly all share have none."""
    concepts: list[frozenset[str]]
    """All of each memory's subject words, shared or not."""

    lead: list[frozenset[str]]
    """The subjects that each memory opens with, common ones too."""

    def shared(self, one: int, other: int) -> list[str]:
        return [motif for motif in self.of[one] if motif in self.of[other] and motif in self.strength]

    def pattern(self, members: Sequence[int]) -> list[str]:
        """The motifs in most of these memories."""
        held = Counter(motif for member in members for motif in self.of[member] if motif in self.strength)
        common = (motif for motif in held if 2 * held[motif] > len(members))
        return _distinct(sorted(common, key=lambda motif: (-held[motif], -self.strength[motif], motif)), 3)

    def names(self, members: Sequence[int]) -> list[str]:
        """The subjects that many of these memories open with, and few others do."""
        held = Counter(term for member in members for term in self.lead[member])
        fit = {term: count**2 / self._openings[term] for term, count in held.items() if count > 1}
        ranked = sorted(fit, key=lambda term: (-fit[term] * (0.5 if _IDENTIFIER.search(term) else 1), term))
        return _distinct([*ranked, *self.pattern(members)], 6)

    @cached_property
    def _openings(self) -> Counter[str]:
        return Counter(term for terms in self.lead for term in terms)


def _distinct(ranked: Iterable[str], count: int) -> list[str]:
    """The first few, no one a part of another."""
    names: dict[str, str] = {}
    for name in ranked:
        bare = name.replace("-", "")
        if len(names) < count and not any(bare in other or other in bare for other in names):
            names[bare] = name
    return list(names.values())


def find_motifs(
    texts: Sequence[str], tags: Sequence[Sequence[str]], vectors: Floats, settings: EchoSettings
) -> Motifs:
    words = [subject_words(text, bool(other)) for text, other in zip(texts, foreign(texts), strict=True)]
    counts = _count_terms(words)
    stated = [[tag.lower() for tag in own] for own in tags]
    holders = defaultdict(list)
    for index, (terms, own) in enumerate(zip(counts, stated, strict=True)):
        for term in {*terms, *own}:
            holders[term].append(index)
    shared = {term: held for term, held in holders.items() if len(held) > 1}
    all_tags = {tag for own in stated for tag in own}
    focus = dict(zip(shared, _focus(list(shared.values()), vectors), strict=True))
    subjects = {term for term in shared if focus[term] >= _LEAST_FOCUS or term in all_tags}
    most = max(_COMMON_IN_ANY_GARDEN, settings.commonest_motif * len(texts))
    strength = {
        # A word that few share is rare rather than a theme, so it gains a little with each that shares it.
        term: log(1 + len(texts) / len(shared[term]))
        * log(1 + len(shared[term]))
        * max(focus[term], _LEAST_FOCUS) ** 0.5
        for term in subjects
        if len(shared[term]) <= most
    }
    motifs, leads = [], []
    for terms, own in zip(counts, stated, strict=True):
        lead = subjects.intersection([*islice(terms, _LEAD), *(tag for tag in own if tag in strength)])
        scores = {t: (1 + log(n) + (t in lead)) * strength[t] for t, n in terms.items() if t in strength}
        best = sorted(scores, key=lambda term: (-scores[term], term))[: settings.motifs]
        motifs.append(tuple(dict.fromkeys([*(t for t in own if t in strength), *best, *own])))
        leads.append(frozenset(lead))
    return Motifs(motifs, strength, [frozenset(terms) for terms in counts], leads)


def _count_terms(texts: list[tuple[str, ...]]) -> list[Counter[str]]:
    """Count words in their commonest number, and as one phrase those that nearly always go together."""
    uses = Counter(word for words in texts for word in words)
    commonest: dict[str, str] = {}
    for word in sorted(uses, key=lambda word: (-uses[word], word)):
        commonest.setdefault(singular(word), word)
    form = {word: commonest[singular(word)] for word in uses}
    terms = [[form[word] for word in words] for words in texts]
    alone = Counter(term for own in terms for term in set(own))
    together = Counter(
        pair for own in terms for pair in set(pairwise(own)) if all(pair) and pair[0] != pair[1]
    )
    phrases = {(a, b) for (a, b), n in together.items() if n >= 3 and n >= 0.6 * max(alone[a], alone[b])}
    return [Counter(filter(None, _join_phrases(own, phrases))) for own in terms]


def _join_phrases(terms: list[str], phrases: set[tuple[str, str]]) -> list[str]:
    joined: list[str] = []
    for term in terms:
        if joined and (joined[-1], term) in phrases:
            joined[-1] += term if min(term[0], joined[-1][-1]) >= "\u3400" else f" {term}"
        else:
            joined.append(term)
    return joined


def _focus(groups: list[list[int]], vectors: Floats) -> list[float]:
    """How much closer in meaning each group's memories are than any two of the garden.

    The memories that hold a subject lie together; those that hold a filler word lie anywhere.
    """
    if not groups or len(vectors) <= _COMMON_IN_ANY_GARDEN or not vectors.size:
        return [1.0] * len(groups)
    readable = np.linalg.norm(vectors, axis=1, keepdims=True) > 0
    centred = unit(vectors - vectors.sum(axis=0) / readable.sum()) * readable
    sizes = np.array([len(group) for group in groups])
    members = scipy.sparse.csr_array(
        (np.ones(sizes.sum(), np.float32), np.concatenate(groups), np.append(0, sizes.cumsum())),
        shape=(len(groups), len(vectors)),
    )
    counted = members @ readable[:, 0]
    pair_sums = np.square(members @ centred).sum(axis=1) - counted
    return list(np.where(counted > 1, pair_sums / (counted * (counted - 1)).clip(1), _LEAST_FOCUS).tolist())
