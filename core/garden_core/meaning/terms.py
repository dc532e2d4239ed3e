"""The terms of many texts at once: words in their commonest number, and phrases. All as arrays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress, count

import numpy as np

from garden_core.arrays import Ints, Lists
from garden_core.meaning.language import foreign
from garden_core.meaning.words import BREAK, singular, subject_words

_FEWEST_FOR_A_PHRASE = 3
_PHRASE_SHARE = 0.6


class Vocabulary(defaultdict[str, int]):
    """Numbers words as it meets them. BREAK is 0."""

    def __init__(self, known: Sequence[str] = (BREAK,)) -> None:
        super().__init__(count(len(known)).__next__, zip(known, count()))

    def numbered(self, texts: Sequence[Sequence[str]]) -> tuple[Ints, Ints]:
        """For each word of these texts in turn, which text it is in, and its number."""
        owners = np.repeat(np.arange(len(texts)), [len(words) for words in texts])
        return owners, np.fromiter(map(self.__getitem__, chain.from_iterable(texts)), int, len(owners))


@dataclass(frozen=True, eq=False)
class Words:
    """The subject words of some texts, in order."""

    vocabulary: list[str]
    used: Lists

    @classmethod
    def of(cls, texts: Sequence[str], known: Sequence[str] = (BREAK,)) -> "Words":
        vocabulary = Vocabulary(known)
        words = list(map(subject_words, texts, foreign(texts).tolist()))
        used = Lists.of(*vocabulary.numbered(words), len(texts))
        return cls(list(vocabulary), used)

    def merged(self, texts: Sequence[str], sources: Ints) -> "Words":
        """Those of some known texts and of some more, which are numbered on from the known."""
        more, own = Words.of(texts, self.vocabulary), self.used
        both = Lists(
            np.append(own.starts, more.used.starts[1:] + own.starts[-1]),
            np.append(own.values, more.used.values),
        )
        owners, words = both.gathered(sources)
        # A word that no text has any more is dropped, as it may be a purged memory's.
        kept = np.bincount(np.append(words, 0), minlength=len(more.vocabulary)) > 0
        vocabulary = list(compress(more.vocabulary, kept.tolist()))
        return Words(vocabulary, Lists.of(owners, (kept.cumsum() - 1)[words], len(sources)))


@dataclass(frozen=True, eq=False)
class Uses:
    """Each text's distinct terms, in the order in which it first uses them."""

    text: Ints
    term: Ints
    times: Ints


def distinct(owners: Ints, terms: Ints) -> Uses:
    _, first, times = np.unique(
        owners * (terms.max(initial=0) + 1) + terms, return_index=True, return_counts=True
    )
    order = np.argsort(first)
    return Uses(owners[first[order]], terms[first[order]], times[order])


def count_terms(used: Lists, vocabulary: Vocabulary) -> Uses:
    """The vocabulary gains the phrases."""
    owners, words = used.owners, used.values
    owners, terms = _join_phrases(owners, _commonest_forms(words, list(vocabulary))[words], vocabulary)
    return distinct(owners[terms != 0], terms[terms != 0])


def _commonest_forms(used: Ints, words: list[str]) -> Ints:
    uses = np.bincount(used, minlength=len(words)).tolist()
    commonest: dict[str, int] = {}
    for number in sorted(range(len(words)), key=lambda number: (-uses[number], words[number])):
        commonest.setdefault(singular(words[number]), number)
    return np.array([commonest[singular(word)] for word in words])


def _join_phrases(owners: Ints, terms: Ints, vocabulary: Vocabulary) -> tuple[Ints, Ints]:
    """Two words that nearly always go together become one term."""
    words, left, right = list(vocabulary), terms[:-1], terms[1:]
    at = np.flatnonzero((owners[:-1] == owners[1:]) & (left != 0) & (right != 0) & (left != right))
    pairs, pair_at = np.unique(left[at] * len(words) + right[at], return_inverse=True)
    firsts, seconds = np.divmod(pairs, len(words))
    alone = np.bincount(distinct(owners, terms).term, minlength=len(words))
    together = np.bincount(distinct(owners[at], pair_at).term, minlength=len(pairs))
    least = np.maximum(_FEWEST_FOR_A_PHRASE, _PHRASE_SHARE * np.maximum(alone[firsts], alone[seconds]))
    phrase = np.zeros(len(pairs), int)
    for pair in np.flatnonzero(together >= least).tolist():
        a, b = words[firsts[pair]], words[seconds[pair]]
        phrase[pair] = vocabulary[a + b if min(a[-1], b[0]) >= "\u3400" else f"{a} {b}"]
    at, phrases = at[phrase[pair_at] != 0], phrase[pair_at][phrase[pair_at] != 0]
    # Of pairs that overlap, every other one is joined, from the first.
    run_start = np.maximum.accumulate(np.where(np.diff(at, prepend=-2) > 1, at, 0))
    joined = (at - run_start) % 2 == 0
    terms = terms.copy()
    terms[at[joined]], terms[at[joined] + 1] = phrases[joined], 0
    return owners, terms
