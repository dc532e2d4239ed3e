"""For each stated fact, the statements worth a second look: near in meaning, or sharing rare words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy

from garden_core.arrays import NOBODY, Flags, Floats, Ints
from garden_core.meaning.language import foreign, is_multilingual
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.nearby import nearby
from garden_core.review.sets import alike, as_matrix, best_few, rarity_of, sharing
from garden_core.review.statements import Statement, traits_of
from garden_core.review.subjects import are_rivals, mentions
from garden_core.review.wording import wording

_NUMBERED = re.compile(r"[*_]*([^\W\d]+) ?#?(\d+)[*_]*(?::[* ]|：)")
_BY_MEANING = 8
_LEAST_COSINE = 0.35
_BY_WORDS = 5
_LEAST_OVERLAP = 0.2
_PAIRS_PER_BLOCK = 4_000


@dataclass(frozen=True, eq=False)
class Candidates:
    statements: Sequence[Statement]
    traits: "np.recarray[Any, Any]"
    """For each statement, its `Traits`."""
    terms: "scipy.sparse.csr_array"
    """For each statement, the rarity of each of its terms."""
    names: Sequence[frozenset[str]]
    """For each statement, the people, places and identifiers in it."""
    pairs: Ints
    multilingual: Flags
    """For each pair, whether the English models cannot read it."""
    cosine: Floats

    @cached_property
    def sides(self) -> "np.recarray[Any, Any]":
        """The traits of both statements of each pair."""
        return self.traits[self.pairs].view(np.recarray)

    @cached_property
    def one_file(self) -> Flags:
        return alike([own.claims[0].memory.file for own in self.statements], self.pairs)


class _Names:
    """A word with a capital is a name only if the folder never writes it in lower case."""

    def __init__(self, texts: Sequence[str]) -> None:
        ordinary = frozenset[str]().union(*(wording(text).ordinary for text in texts))
        self._is_name = lru_cache(None)(lambda name: not ordinary.issuperset(wording(name).terms))

    def within(self, text: str) -> frozenset[str]:
        return frozenset(filter(self._is_name, wording(text).names))

    def is_one(self, subject: str) -> bool:
        return self.within(subject) == {subject.lower()}


def shortlist(statements: Sequence[Statement], models: Models, progress: Progress) -> Candidates:
    texts = [statement.text for statement in statements]
    traits = traits_of(statements)
    brief, unreadable, terms = traits.brief, foreign(texts), _rarities(texts)
    found = [*_sharing_words(terms, traits.firm, progress)]

    known: dict[bool, tuple[Ints, Floats]] = {}

    def encode(rows: Ints, multilingual: bool) -> Floats:
        model = models.names.multilingual_encoder if multilingual else models.names.encoder
        return models.encode(model, [texts[row] for row in rows.tolist()], progress, "Reading claims")

    # Encoding every sentence of every long note would take minutes, so those are found by their words.
    mixed = is_multilingual(unreadable)
    for multilingual, pool in ((False, brief & ~unreadable), (True, brief & (unreadable | mixed))):
        if len(rows := np.flatnonzero(pool)) > 1:
            pooled = [texts[row] for row in rows.tolist()]
            known[multilingual] = rows, encode(rows, multilingual)
            near = nearby(pooled, known[multilingual][1], _BY_MEANING, models, f"claims {multilingual}")
            row, rank = np.nonzero((near.index != NOBODY) & (near.cosine >= _LEAST_COSINE))
            close = rows[np.column_stack([row, near.index[row, rank]])]
            found.append(close[unreadable[close].any(1) == multilingual])

    first, second = np.sort(np.concatenate([np.zeros((0, 2), int), *found])).T
    pairs = np.column_stack(np.divmod(np.unique(first * len(texts) + second), len(texts)))
    # A foreign phrase deep in an English note is no reason to load two more models.
    pairs = pairs[~(unreadable & ~brief & ~mixed)[pairs].any(1) | (unreadable & brief)[pairs].any(1)]
    names = _Names(texts)
    pairs = pairs[traits.firm[pairs].any(1)]
    pairs = pairs[_comparable(statements, traits, pairs, names)]
    needs, cosine = np.asarray(unreadable[pairs].any(1)), np.zeros(len(pairs), np.float32)
    for multilingual in np.unique(needs).tolist():
        own = pairs[needs == multilingual]
        parts = [known.pop(multilingual)] if multilingual in known else []
        if len(rows := np.setdiff1d(own, parts[0][0] if parts else [])):
            parts.append((rows, encode(rows, multilingual)))
        cosine[needs == multilingual] = _cosines(own, *map(np.concatenate, zip(*parts, strict=True)))
    return Candidates(statements, traits, terms, list(map(names.within, texts)), pairs, needs, cosine)


def _cosines(pairs: Ints, rows: Ints, vectors: Floats) -> Floats:
    """`vectors` are those of `rows`."""
    place = np.zeros(rows.max() + 1, int)
    place[rows] = np.arange(len(rows))
    blocks = np.array_split(place[pairs], 1 + len(pairs) // _PAIRS_PER_BLOCK)
    return np.concatenate([np.einsum("ij,ij->i", vectors[own[:, 0]], vectors[own[:, 1]]) for own in blocks])


def _rarities(texts: Sequence[str]) -> "scipy.sparse.csr_array":
    terms = as_matrix([wording(text).terms for text in texts])
    terms.data = rarity_of(terms)[terms.indices]
    return terms


def _sharing_words(terms: "scipy.sparse.csr_array", firm: Flags, progress: Progress) -> Iterator[Ints]:
    """For each stated fact, the few statements whose words overlap most with its own."""
    unit = scipy.sparse.csr_array(terms / np.sqrt(terms.power(2).sum(1)).clip(1e-9)[:, None])
    asked = scipy.sparse.csr_array(unit * firm[:, None])
    asked.eliminate_zeros()
    for pairs, overlap in sharing(asked, unit, _LEAST_OVERLAP, progress):
        yield pairs[best_few(pairs, overlap, _BY_WORDS)[0]]


def _comparable(
    statements: Sequence[Statement], traits: "np.recarray[Any, Any]", pairs: Ints, names: _Names
) -> Flags:
    """For each pair, whether their places let them be about the same thing."""
    sides = traits[pairs]
    subjects = [own.subject for own in statements]
    has_subject, one_subject = np.array(subjects, bool)[pairs].all(1), alike(subjects, pairs)
    homes = ((own.claims[0].memory, own.claims[-1].memory) for own in statements)
    apart = (
        alike([own.text for own in statements], pairs)
        | sides["scrap"].any(1)
        # Two events are history. In a note that is no log, a past participle is seldom an event.
        | (sides["narrates"].all(1) & (sides["logged"].all(1) | ~sides["simple"].any(1)))
        # Sentences that were written together qualify each other.
        | alike([first.id if first is last else row for row, (first, last) in enumerate(homes)], pairs)
        # Reports repeat their fields, such as "Status:", each about its own day's work.
        | ((sides["leans"] & sides["logged"]).all(1) & ~(sides["firm"].all(1) & has_subject & one_subject))
    )
    opens_numbered = np.array([bool(_NUMBERED.match(own.claims[0].text)) for own in statements])
    numbered = np.asarray(opens_numbered[pairs].all(1))
    for row in np.flatnonzero(~apart & (numbered | (has_subject & ~one_subject))).tolist():
        one, other = (statements[side] for side in pairs[row].tolist())
        siblings = numbered[row] and _are_numbered_apart(one, other)
        apart[row] = siblings or not _may_share_a_subject(one, other, names)
    return np.asarray(~apart)


def _are_numbered_apart(*statements: Statement) -> bool:
    """Whether they open as "Step 1:" and "Step 2:" do, and so are about different things."""
    one, other = (_NUMBERED.match(own.claims[0].text) for own in statements)
    return bool(one and other and one[1] == other[1] and one[2] != other[2])


def _may_share_a_subject(one: Statement, other: Statement, names: _Names) -> bool:
    if not one.subject or not other.subject or one.subject == other.subject:
        return True
    rivals = are_rivals(one.subject, other.subject)

    def joined() -> bool:
        return any(
            mentions(one.text, own.subject) and mentions(other.text, own.subject) for own in (one, other)
        )

    if one.leans and other.leans:
        return not rivals and joined()
    if names.is_one(one.subject) and names.is_one(other.subject):
        rivals = rivals or not names.within(one.text) & names.within(other.text)
    # A line is often appended under whichever heading comes last, so only a rival heading counts against it.
    return not rivals or joined()
