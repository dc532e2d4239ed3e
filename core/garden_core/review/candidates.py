"""The pairs of statements worth a second look: near in meaning, or sharing rare words."""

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
from garden_core.review.sets import as_matrix
from garden_core.review.statements import Statement, Traits, template
from garden_core.review.subjects import are_rivals, mentions
from garden_core.review.twins import twins_among
from garden_core.review.wording import wording

_NUMBERED = re.compile(r"[*_]*([^\W\d]+) ?#?(\d+)[*_]*(?::[* ]|：)")
_BY_MEANING = 8
_LEAST_COSINE = 0.35
_BY_WORDS = 5
_LEAST_OVERLAP = 0.2
_LEAST_COVERED = 0.4
"""Between long notes, how much of the shorter statement the other must share."""
_COMMONEST_TERM = 300
_ROWS_PER_BLOCK = 4_000
_TRAITS = np.dtype([(name, bool) for name in Traits._fields])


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
    twins: Flags
    """For each pair, whether one is a copy of the other with a change."""

    @cached_property
    def sides(self) -> "np.recarray[Any, Any]":
        """The traits of both statements of each pair."""
        return self.traits[self.pairs].view(np.recarray)

    @cached_property
    def one_memory(self) -> Flags:
        return _in_one_memory(self.statements, self.pairs)

    @cached_property
    def one_file(self) -> Flags:
        return _alike([own.claims[0].memory.file for own in self.statements], self.pairs)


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
    traits = np.array([statement.traits for statement in statements], _TRAITS).view(np.recarray)
    brief, unreadable, terms = traits.brief, foreign(texts), _rarities(texts)
    found = [*_sharing_words(terms, brief, progress)]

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
    twins = twins_among(statements, terms, pairs)
    kept = _comparable(statements, traits, pairs, twins, names)
    pairs, twins = pairs[kept], twins[kept]
    needs, cosine = np.asarray(unreadable[pairs].any(1)), np.zeros(len(pairs), np.float32)
    for multilingual in np.unique(needs).tolist():
        own = pairs[needs == multilingual]
        parts = [known.pop(multilingual)] if multilingual in known else []
        if len(rows := np.setdiff1d(own, parts[0][0] if parts else [])):
            parts.append((rows, encode(rows, multilingual)))
        cosine[needs == multilingual] = _cosines(own, *map(np.concatenate, zip(*parts, strict=True)))
    return Candidates(statements, traits, terms, list(map(names.within, texts)), pairs, needs, cosine, twins)


def _cosines(pairs: Ints, rows: Ints, vectors: Floats) -> Floats:
    """`vectors` are those of `rows`."""
    place = np.zeros(rows.max() + 1, int)
    place[rows] = np.arange(len(rows))
    blocks = np.array_split(place[pairs], 1 + len(pairs) // _ROWS_PER_BLOCK)
    return np.concatenate([np.einsum("ij,ij->i", vectors[own[:, 0]], vectors[own[:, 1]]) for own in blocks])


def _rarities(texts: Sequence[str]) -> "scipy.sparse.csr_array":
    terms = as_matrix([wording(text).terms for text in texts])
    # The prior keeps a folder of three notes from calling every shared word common.
    terms.data = np.log((len(texts) + 100) / (np.bincount(terms.indices) + 1))[terms.indices]
    return terms


def _sharing_words(terms: "scipy.sparse.csr_array", brief: Flags, progress: Progress) -> Iterator[Ints]:
    """For each statement, the few whose words overlap most with its own."""
    size = np.sqrt(terms.power(2).sum(1)).clip(1e-9)
    unit = scipy.sparse.csr_array(terms / size[:, None])
    unit = unit[:, np.bincount(terms.indices, minlength=terms.shape[1]) <= _COMMONEST_TERM]
    holders = unit.T.tocsr()
    for start in range(0, len(brief), _ROWS_PER_BLOCK):
        progress("Pairing claims", start, len(brief))
        block = unit[start : start + _ROWS_PER_BLOCK] @ holders
        near = np.flatnonzero(block.data >= _LEAST_OVERLAP)
        row = np.searchsorted(block.indptr, near, "right") - 1 + start
        column, overlap = block.indices[near], block.data[near]
        covered = overlap * np.maximum(size[row] / size[column], size[column] / size[row])
        kept = (row != column) & (brief[row] | brief[column] | (covered >= _LEAST_COVERED))
        pairs = np.column_stack([row, column])[kept]
        pairs = pairs[np.lexsort((pairs[:, 1], -overlap[kept], pairs[:, 0]))]
        rank = np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])
        yield pairs[rank < _BY_WORDS]


def _alike(values: Sequence[object], pairs: Ints) -> Flags:
    first, second = as_matrix([(value,) for value in values]).indices[pairs].T
    return np.asarray(first == second)


def _in_one_memory(statements: Sequence[Statement], pairs: Ints) -> Flags:
    """Whether every copy of both is in the same memory."""
    homes = ((own.claims[0].memory, own.claims[-1].memory) for own in statements)
    return _alike([first.id if first is last else row for row, (first, last) in enumerate(homes)], pairs)


def _comparable(
    statements: Sequence[Statement], traits: "np.recarray[Any, Any]", pairs: Ints, twins: Flags, names: _Names
) -> Flags:
    """For each pair, whether their places let them be about the same thing."""
    sides = traits[pairs]
    subjects = [own.subject for own in statements]
    has_subject, one_subject = np.array(subjects, bool)[pairs].all(1), _alike(subjects, pairs)
    one_memory = _in_one_memory(statements, pairs)
    apart = ~twins & (
        _alike([own.text for own in statements], pairs)
        | sides["scrap"].any(1)
        # Two events are history. In a note that is no log, a past participle is seldom an event.
        | (sides["narrates"].all(1) & (sides["logged"].all(1) | ~sides["simple"].any(1)))
        # Two dense lines of long notes: the models cannot tell a clash from a qualification.
        | ~(sides["firm"] | sides["plain"]).any(1)
        # A few sentences that were written together qualify each other.
        | (one_memory & (sides["brief"].all(1) | ~sides["simple"].any(1)))
        # Reports repeat their fields, such as "Status:", each about its own day's work.
        | ((sides["leans"] & sides["logged"]).all(1) & ~(sides["firm"].all(1) & has_subject & one_subject))
    )
    # So does any line that is logged again under the same heading with new figures.
    refilled = _alike([template(own.text) for own in statements], pairs) & one_subject
    apart |= refilled & (sides["logged"] & ~sides["firm"]).all(1) & ~one_memory
    opens_numbered = np.array([bool(_NUMBERED.match(own.claims[0].text)) for own in statements])
    numbered = np.asarray(opens_numbered[pairs].all(1))
    for row in np.flatnonzero(~apart & (numbered | (has_subject & ~one_subject))).tolist():
        one, other = (statements[side] for side in pairs[row].tolist())
        siblings = numbered[row] and _are_numbered_apart(one, other)
        apart[row] = siblings or not _may_share_a_subject(one, other, names, twins=twins[row])
    return np.asarray(~apart)


def _are_numbered_apart(*statements: Statement) -> bool:
    """Whether they open as "Step 1:" and "Step 2:" do, and so are about different things."""
    one, other = (_NUMBERED.match(own.claims[0].text) for own in statements)
    return bool(one and other and one[1] == other[1] and one[2] != other[2])


def _may_share_a_subject(one: Statement, other: Statement, names: _Names, *, twins: bool) -> bool:
    if not one.subject or not other.subject or one.subject == other.subject:
        return True
    rivals = are_rivals(one.subject, other.subject)

    def joined() -> bool:
        return any(
            mentions(one.text, own.subject) and mentions(other.text, own.subject) for own in (one, other)
        )

    if one.leans and other.leans and not twins:
        return not rivals and joined()
    if names.is_one(one.subject) and names.is_one(other.subject):
        rivals = rivals or not names.within(one.text) & names.within(other.text)
    # A line is often appended under whichever heading comes last, so only a rival heading counts against it.
    return not rivals or joined()
