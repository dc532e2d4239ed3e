"""Which short texts say the same in other words. A wrong merge loses a fact, so every doubt keeps both."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from garden_core.arrays import Floats
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.nearby import nearby
from garden_core.review.qualifiers import qualified_alike
from garden_core.review.wording import FUNCTION_WORDS, tokens, wording

_INNER_NAME = re.compile(r"(?<=[^.!?:] )[A-Z][a-z]+|\w+(?:[_./]\w+)+", re.A)
_JOINED = re.compile(r"\w+ and \w+")
_ARTICLES = {"a", "an", "the", "s"}
_WORDS_PER_SLIP = 7
_FREELY_ORDERED = 7
"""In a text with more shared words than this, the models lose track of which belongs to which."""
_MOVABLE = {"on", "in", "at", "every", "each", "during", "if", "when"}
_COPULA = re.compile(r" (?:is|are|=) ")
_NEIGHBOURS = 4
_FEW_CHANGED_WORDS = 4
_MOST_CHANGED_WORDS = 7
Pair = tuple[int, int]
Ask = Callable[[Sequence[tuple[str, str]]], Floats]


class _Proof(NamedTuple):
    """The least that a pair must reach. More changed words need more."""

    cosine: float
    same: float
    """From the adapted model, both ways."""
    entailed: float
    """From the plain model, both ways."""
    entailed_one_way: float = 0
    same_one_way: float = 0


_FOR_FEW = _Proof(0.7, 0.6, 0.3)
# With all else equal, the models take a related word ("teaches", "studies") for the same.
_FOR_A_WORD = _Proof(0.7, 0.6, 0.95)
_FOR_MANY = _Proof(0.7, 0.75, 0.3)
_FOR_SURE = _Proof(0.55, 0.97, 0.8)
"""Where both readings are sure, the encoder need not be."""
_FOR_REORDERED = _Proof(0.7, 0.95, 0.9)
# One phrase for another of the same length ("rides the bus", "travels by coach") leaves no room for a detail,
# yet the encoder and plain entailment often miss it.
_FOR_A_PHRASE = _Proof(0.45, 0.7, 0, 0.95)
# The adapted model takes a sentence that is turned round and spelled out for one with a detail added.
_FOR_SPELLED_OUT = _Proof(0.85, 0, 0.85, same_one_way=0.95)


def rewordings(
    texts: Sequence[str], allowed: Callable[[int, int], bool], models: Models, progress: Progress
) -> Iterator[tuple[Pair, float]]:
    """Pairs of rows, the lower first, each with its confidence."""
    unreadable, names = foreign(texts), models.names
    for multilingual in (False, True):
        rows = np.flatnonzero(unreadable == multilingual)
        if len(rows) < 2:
            continue
        encoder = names.multilingual_encoder if multilingual else names.encoder
        pool = [texts[row] for row in rows.tolist()]
        near = nearby(pool, models.encode(encoder, pool, progress), _NEIGHBOURS, models, f"repeats {encoder}")
        row, rank = np.nonzero(near.cosine >= _FOR_A_PHRASE.cosine)
        close = np.sort(rows[np.column_stack([row, near.index[row, rank]])]).tolist()
        needs = {
            (a, b): proofs
            for (a, b), cosine in zip(close, near.cosine[row, rank].tolist(), strict=True)
            if (proofs := [own for own in _proofs(texts[a], texts[b]) if cosine >= own.cosine])
            and allowed(a, b)
        }
        model = names.multilingual_nli if multilingual else names.nli
        compare, judge = (
            partial(ask, model, progress=progress, doing="Comparing repeats")
            for ask in (models.compare, models.judge)
        )
        yield from _proven(texts, needs, compare, judge)


def _proven(
    texts: Sequence[str], needs: dict[Pair, list[_Proof]], compare: Ask, judge: Ask
) -> Iterator[tuple[Pair, float]]:
    """Each reading sees only what the one before let through."""

    def read(ask: Ask, pairs: Iterable[Pair], *, backwards: bool) -> list[float]:
        ordered = (sorted((texts[a], texts[b]), reverse=backwards) for a, b in pairs)
        return [float(same) for _, same, _ in ask([(one, other) for one, other in ordered])]

    chances = zip(needs, read(compare, needs, backwards=False), strict=True)
    forwards = {pair: chance for pair, chance in chances if any(chance >= own.same for own in needs[pair])}
    same = {
        pair: (min(ways), proofs)
        for pair, *ways in zip(
            forwards, forwards.values(), read(compare, forwards, backwards=True), strict=True
        )
        if (proofs := [own for own in needs[pair] if min(ways) >= own.same and max(ways) >= own.same_one_way])
    }
    entailed = zip(read(judge, same, backwards=False), read(judge, same, backwards=True), strict=True)
    for (pair, (sure, proofs)), ways in zip(same.items(), entailed, strict=True):
        if met := [own for own in proofs if min(ways) >= own.entailed and max(ways) >= own.entailed_one_way]:
            yield pair, sure if any(own.same for own in met) else min(ways)


# Room for every neighbour of 200,000 memories: a cache that one search overruns is of no use to the next.
@lru_cache(maxsize=200_000 * _NEIGHBOURS)
def _proofs(one: str, other: str) -> tuple[_Proof, ...]:
    """What would do, if anything. The models can overlook a changed number, name or detail."""
    first, second = wording(one), wording(other)
    dropped, added = set(first.terms) - set(second.terms), set(second.terms) - set(first.terms)
    changed = len(dropped) + len(added)
    # The models take any two moods for the same, whatever else is said with them.
    most = _FEW_CHANGED_WORDS if first.tentative or second.tentative else _MOST_CHANGED_WORDS
    if changed > most or first.numbers != second.numbers or not (_keeps(one, other) and _keeps(other, one)):
        return ()
    if _is_turned_whole(one, other):
        return (_FOR_REORDERED,)
    if not qualified_alike(one, other) or _swaps(one, other) or _is_shuffled(first.terms, second.terms):
        return ()
    if len(dropped) == len(added) == 1 and len(set(tokens(one)) ^ set(tokens(other))) == 2:
        return (_FOR_A_WORD,)
    if not changed and first.terms != second.terms:
        return (_FOR_REORDERED,)
    if len(dropped) == len(added) == 2 and first.terms[0] == second.terms[0]:
        return _FOR_FEW, _FOR_A_PHRASE
    if changed > _FEW_CHANGED_WORDS:
        return _FOR_MANY, _FOR_SURE
    turned = first.terms[:1] != second.terms[:1] and changed < _FEW_CHANGED_WORDS
    return (_FOR_FEW, _FOR_SPELLED_OUT) if turned else (_FOR_FEW, _FOR_SURE)


def _is_turned_whole(*texts: str) -> bool:
    """Whether only the two sides of "is" have changed places, or a phrase such as "on Fridays" has moved."""
    sides, other_sides = ([tokens(side) for side in _COPULA.split(text)] for text in texts)
    if len(sides) == 2 and sides == other_sides[::-1]:
        return True
    one, other = map(tokens, texts)
    return any(
        fronted[0] in _MOVABLE and plain[0] not in _MOVABLE and fronted[cut:] + fronted[:cut] == plain
        for fronted, plain in ((one, other), (other, one))
        for cut in range(2, len(fronted))
    )


def _is_shuffled(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether the words of a long text have moved, other than by its opening going to the end."""
    # By their first letters, since a moved word often changes its ending.
    one, other = ([term[:4] for term in terms] for terms in (one, other))
    first, second = [term for term in one if term in other], [term for term in other if term in one]
    if len(set(first)) <= _FREELY_ORDERED:
        return False
    return not any(first[cut:] + first[:cut] == second for cut in range(len(first)))


def _swaps(*texts: str) -> bool:
    """Whether two words take each other's place, as in "from Ghent to Lyon" and "from Lyon to Ghent"."""
    one, other = (["", *(word for word in tokens(text) if word not in _ARTICLES), ""] for text in texts)
    # With the same words, only their order can tell.
    if len(set(one) ^ set(other)) <= min(len(one), len(other)) // _WORDS_PER_SLIP:
        return [word for word in one if word in other] != [word for word in other if word in one]
    once = [word for word in one if one.count(word) == other.count(word) == 1 and word not in FUNCTION_WORDS]

    def replaces(word: str, by: str) -> bool:
        return any(one[one.index(word) + side] == other[other.index(by) + side] for side in (-1, 1))

    crossed = ((a, b) for a, b in combinations(once, 2) if other.index(a) > other.index(b))
    swapped = [(a, b) for a, b in crossed if replaces(a, b) and replaces(b, a)]
    # A new verb may turn a sentence round ("Storms scare Ada", "Ada fears storms"), but not two names.
    turned = (
        swapped == [(one[1], one[-2])]
        and one[2] != other[2]
        and len(wording(texts[0]).names + wording(texts[1]).names) < 4
    )
    return bool(swapped) and not turned


def _keeps(text: str, other: str) -> bool:
    """Whether the other text holds this one's names, and is not just this one cut short."""
    own, kept = set(wording(text).terms), set(wording(other).terms)
    if kept < own and len(own - kept) > 1:
        return False
    # "Warm and dry" cannot be kept by one other word.
    if "and" not in tokens(other) and any(
        len(set(wording(both).terms) - kept) == 2 for both in _JOINED.findall(text)
    ):
        return False
    bare = "".join(tokens(other))
    return all(
        # A day or a month may be cut to three letters, and any name may lose its plural.
        (name[:3] if name.endswith(("day", "days", "ber", "uary")) else name.removesuffix("s")) in bare
        for name in ("".join(tokens(found)) for found in _INNER_NAME.findall(text))
    )
