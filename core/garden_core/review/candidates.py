"""The pairs of statements worth a second look: near in meaning, or sharing rare words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from garden_core.arrays import Flags, Floats, Ints
from garden_core.meaning.language import foreign, is_multilingual
from garden_core.meaning.models import Models
from garden_core.meaning.neighbours import NOBODY, nearest
from garden_core.progress import Progress
from garden_core.review.statements import Statement
from garden_core.review.subjects import are_rivals, mentions
from garden_core.review.wording import wording

_NUMBERED = re.compile(r"[*_]*([^\W\d]+) ?#?(\d+)[*_]*(?::[* ]|：)")
_BY_MEANING = 8
_LEAST_COSINE = 0.35
_BY_WORDS = 5
_LEAST_OVERLAP = 0.2
_LEAST_COVERED = 0.5
"""Between long notes, how much of the shorter statement the other must share."""
_COMMONEST_TERM = 300
_ROWS_PER_BLOCK = 4_000


@dataclass(frozen=True, eq=False)
class Candidates:
    statements: Sequence[Statement]
    terms: "scipy.sparse.csr_array"
    """For each statement, the rarity of each of its terms."""
    names: Sequence[frozenset[str]]
    """For each statement, the people, places and identifiers in it."""
    pairs: Ints
    multilingual: Flags
    """For each pair, whether the English models cannot read it."""
    cosine: Floats


class _Names:
    """A word with a capital is a name only if the folder never writes it in lower case."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._ordinary = frozenset[str]().union(*(wording(text).ordinary for text in texts))

    def within(self, text: str) -> frozenset[str]:
        return frozenset(
            name for name in wording(text).names if not self._ordinary.issuperset(wording(name).terms)
        )

    def is_one(self, subject: str) -> bool:
        return self.within(subject) == {subject.lower()}


def shortlist(statements: Sequence[Statement], models: Models, progress: Progress) -> Candidates:
    texts = [statement.text for statement in statements]
    brief = np.array([statement.brief for statement in statements], bool)
    unreadable = foreign(texts)
    terms = _rarities(texts)
    found = [*_sharing_words(terms, brief, progress)]

    def encode(rows: Ints, multilingual: bool) -> Floats:
        model = models.names.multilingual_encoder if multilingual else models.names.encoder
        return models.encode(model, [texts[row] for row in rows], progress, "Reading claims")

    # Encoding every sentence of every long note would take minutes, so those are found by their words.
    mixed = is_multilingual(unreadable)
    for multilingual, pool in ((False, brief & ~unreadable), (True, brief & (unreadable | mixed))):
        if len(rows := np.flatnonzero(pool)) > 1:
            near = nearest(encode(rows, multilingual), _BY_MEANING)
            row, rank = np.nonzero((near.index != NOBODY) & (near.cosine >= _LEAST_COSINE))
            close = rows[np.column_stack([row, near.index[row, rank]])]
            found.append(close[unreadable[close].any(1) == multilingual])

    pairs = np.unique(np.sort(np.concatenate([np.zeros((0, 2), int), *found])), axis=0)
    names = _Names(texts)
    comparable = [_comparable(statements[a], statements[b], names) for a, b in pairs.tolist()]
    pairs = pairs[np.array(comparable, bool)]
    # A foreign phrase deep in an English note is no reason to load two more models.
    pairs = pairs[~(unreadable & ~brief & ~mixed)[pairs].any(1) | (unreadable & brief)[pairs].any(1)]
    needs, cosine = unreadable[pairs].any(1), np.zeros(len(pairs), np.float32)
    for multilingual in np.unique(needs):
        rows, where = np.unique(pairs[needs == multilingual], return_inverse=True)
        vectors, (first, second) = encode(rows, multilingual), where.reshape(-1, 2).T
        cosine[needs == multilingual] = np.einsum("ij,ij->i", vectors[first], vectors[second])
    return Candidates(statements, terms, [names.within(text) for text in texts], pairs, needs, cosine)


def _rarities(texts: Sequence[str]) -> "scipy.sparse.csr_array":
    columns: dict[str, int] = {}
    held = [
        sorted({columns.setdefault(term, len(columns)) for term in wording(text).terms}) for text in texts
    ]
    indices = np.array([column for own in held for column in own], int)
    # The prior keeps a folder of three notes from calling every shared word common.
    rarity = np.log((len(texts) + 100) / (np.bincount(indices) + 1))
    starts = np.cumsum([0, *map(len, held)])
    return scipy.sparse.csr_array((rarity[indices], indices, starts), shape=(len(texts), len(columns)))


def _sharing_words(terms: "scipy.sparse.csr_array", brief: Flags, progress: Progress) -> Iterator[Ints]:
    """For each statement, the few whose words overlap most with its own."""
    size = np.sqrt(terms.power(2).sum(1)).clip(1e-9)
    unit = scipy.sparse.csr_array(terms / size[:, None])
    unit = unit[:, np.bincount(terms.indices, minlength=terms.shape[1]) <= _COMMONEST_TERM]
    for start in range(0, len(brief), _ROWS_PER_BLOCK):
        progress("Pairing claims", start, len(brief))
        block = (unit[start : start + _ROWS_PER_BLOCK] @ unit.T).tocoo()
        near = block.data >= _LEAST_OVERLAP
        row, column, overlap = block.row[near] + start, block.col[near], block.data[near]
        covered = overlap * np.maximum(size[row] / size[column], size[column] / size[row])
        kept = (row != column) & (brief[row] | brief[column] | (covered >= _LEAST_COVERED))
        pairs = np.column_stack([row, column])[kept]
        pairs = pairs[np.lexsort((pairs[:, 1], -overlap[kept], pairs[:, 0]))]
        rank = np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])
        yield pairs[rank < _BY_WORDS]


def _are_numbered_apart(*texts: str) -> bool:
    """Whether they open as "Step 1:" and "Step 2:" do, and so are about different things."""
    one, other = (_NUMBERED.match(text) for text in texts)
    return bool(one and other and one[1] == other[1] and one[2] != other[2])


def _comparable(one: Statement, other: Statement, names: _Names) -> bool:
    """Whether two statements come from different memories and may be about the same thing."""
    if one.text == other.text or _are_numbered_apart(one.claims[0].text, other.claims[0].text):
        return False
    if one.claims[0].memory is one.claims[-1].memory is other.claims[0].memory is other.claims[-1].memory:
        return False
    if (one.narrates and other.narrates) or one.is_scrap or other.is_scrap:
        return False
    if not (one.firm or other.firm or one.is_plain or other.is_plain):
        return False  # two dense lines of long notes: the models cannot tell a clash from a qualification
    if (
        one.leans
        and other.leans
        and one.logged
        and other.logged
        and not (one.firm and other.firm and one.subject == other.subject != "")
    ):
        return False  # reports repeat their fields, such as "Status:", each about its own day's work
    if not one.subject or not other.subject or one.subject == other.subject:
        return True
    rivals = are_rivals(one.subject, other.subject)
    joined = any(
        mentions(one.text, own.subject) and mentions(other.text, own.subject) for own in (one, other)
    )
    if one.leans and other.leans:
        return joined and not rivals
    if names.is_one(one.subject) and names.is_one(other.subject):
        rivals = rivals or not names.within(one.text) & names.within(other.text)
    # A line is often appended under whichever heading comes last, so only a rival heading counts against it.
    return joined or not rivals
