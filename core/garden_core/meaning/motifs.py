"""Motifs: the distinctive words and phrases that a memory shares with others."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from garden_core.arrays import Flags, Floats, Ints, Lists

_IDENTIFIER = re.compile(r"[._]|[a-z]{15}")


@dataclass(frozen=True, eq=False)
class Motifs:
    terms: list[str]
    """In alphabetical order. The lists hold places in it."""
    strengths: Floats
    """How well each term tells memories apart. Tags that nearly all share have none."""
    held: Lists
    """Each memory's motifs, the most telling first."""
    concepts: Lists
    """All of each memory's subject words, shared or not."""
    lead: Lists
    """The subjects that each memory opens with, common ones too."""

    @cached_property
    def strength(self) -> dict[str, float]:
        """Of the terms that have any."""
        telling = np.flatnonzero(self.strengths)
        return dict(zip(self._worded(telling.tolist()), self.strengths[telling].tolist(), strict=True))

    def of(self, node: int) -> tuple[str, ...]:
        return self._worded(self.held[node])

    def numbers(self, words: Iterable[str]) -> list[int]:
        """Of those that are terms."""
        found = ((bisect_left(self.terms, word), word) for word in words)
        return [place for place, word in found if self.terms[place : place + 1] == [word]]

    def carrying(self, words: Iterable[str]) -> Flags:
        """Which memories have one of these among their motifs."""
        wanted = np.zeros(len(self.terms), bool)
        wanted[self.numbers(words)] = True
        carriers = np.searchsorted(self.held.starts, np.flatnonzero(wanted[self.held.values]), "right") - 1
        return np.bincount(carriers, minlength=len(self.held.starts) - 1) > 0

    def shared(self, one: int, other: int) -> list[str]:
        theirs = self.held[other]
        return [self.terms[term] for term in self.held[one] if term in theirs and self.strengths[term]]

    def count_shared(self, ones: Ints, others: Ints) -> Ints:
        """For each pair, as many as `shared` gives."""
        keys = np.concatenate([self._telling(ones), self._telling(others)])
        keys.sort()
        return np.bincount(keys[1:][keys[1:] == keys[:-1]] // len(self.terms), minlength=len(ones))

    def pattern(self, members: Sequence[int]) -> list[str]:
        """The motifs in most of these memories."""
        held = Counter(term for member in members for term in self.held[member])
        common = (term for term in held if 2 * held[term] > len(members) and self.strengths[term])
        return _distinct(self._worded(sorted(common, key=lambda t: (-held[t], -self.strengths[t], t))), 3)

    def names(self, members: Sequence[int]) -> list[str]:
        """The subjects that many of these memories open with, and few others do."""
        held = Counter(term for member in members for term in self.lead[member])
        fit = {
            term: count**2 / self._openings[term] * (0.5 if _IDENTIFIER.search(self.terms[term]) else 1)
            for term, count in held.items()
            if count > 1
        }
        return _distinct([*self._worded(sorted(fit, key=lambda t: (-fit[t], t))), *self.pattern(members)], 6)

    def _worded(self, terms: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.terms[term] for term in terms)

    def _telling(self, nodes: Ints) -> Ints:
        place, terms = self.held.gathered(nodes)
        return (place * len(self.terms) + terms)[self.strengths[terms] > 0]

    @cached_property
    def _openings(self) -> Ints:
        return np.bincount(self.lead.values)


def _distinct(ranked: Iterable[str], count: int) -> list[str]:
    """The first few, no one a part of another."""
    names: dict[str, str] = {}
    for name in ranked:
        bare = name.replace("-", "")
        if len(names) < count and not any(bare in other or other in bare for other in names):
            names[bare] = name
    return list(names.values())
