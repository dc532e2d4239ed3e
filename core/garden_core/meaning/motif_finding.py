"""Choose each memory's motifs, by how well they tell the memories of this garden apart."""

from collections.abc import Sequence

import numpy as np
import scipy

from garden_core.arrays import Flags, Floats, Ints, Lists, ranks
from garden_core.meaning.motifs import Motifs
from garden_core.meaning.terms import Uses, Vocabulary, Words, count_terms, distinct
from garden_core.settings import EchoSettings

_COMMON_IN_ANY_GARDEN = 20
"""A word in no more memories than this is never too common, so a small garden's themes count."""
_LEAST_FOCUS = 0.04
_LEAD = 10
"""A text names its subject within its first so many subject words."""

Pairs = tuple[Ints, Ints]
"""Memories, each beside one of its terms."""


def find_motifs(
    words: Words, tags: Sequence[Sequence[str]], vectors: Floats, settings: EchoSettings
) -> Motifs:
    vocabulary, size = Vocabulary(words.vocabulary), len(tags)
    uses = count_terms(words.used, vocabulary)
    tagged, tag = vocabulary.numbered([[tag.lower() for tag in own] for own in tags])
    terms = sorted(vocabulary)
    alphabetical = np.argsort([vocabulary[term] for term in terms])
    text, term, tag = uses.text, alphabetical[uses.term], alphabetical[tag]

    holding = _joined((text, term), (tagged, tag))
    holders = np.bincount(holding.term, minlength=len(terms))
    focus = _focus(holding, holders > 1, vectors)
    subject = (holders > 1) & ((focus >= _LEAST_FOCUS) | (np.bincount(tag, minlength=len(terms)) > 0))
    telling = subject & (holders <= max(_COMMON_IN_ANY_GARDEN, settings.commonest_motif * size))
    # A word that few share is rare rather than a theme, so it gains a little with each that shares it.
    strength = (
        telling * np.log1p(size / holders.clip(1)) * np.log1p(holders) * focus.clip(_LEAST_FOCUS) ** 0.5
    )

    opening, strong_tags = (ranks(text) < _LEAD) & subject[term], (tagged[telling[tag]], tag[telling[tag]])
    leading = opening | np.isin(text * len(terms) + term, tagged * len(terms) + tag)
    order = np.lexsort((term, -(1 + np.log(uses.times) + leading) * strength[term], text))
    best = order[(ranks(text[order]) < settings.motifs) & telling[term[order]]]
    held = _joined(strong_tags, (text[best], term[best]), (tagged, tag))
    lead = _joined((text[opening], term[opening]), strong_tags)
    return Motifs(
        terms,
        strength,
        held=Lists.of(held.text, held.term, size),
        concepts=Lists.of(text, term, size),
        lead=Lists.of(lead.text, lead.term, size),
    )


def _joined(*parts: Pairs) -> Uses:
    return distinct(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _focus(holding: Uses, shared: Flags, vectors: Floats) -> Floats:
    """How much closer in meaning each term's memories are than any two of the garden.

    The memories that hold a subject lie together; those that hold a filler word lie anywhere.
    """
    focus = np.ones(len(shared))
    readable = np.asarray(vectors.any(axis=1))
    if len(vectors) <= _COMMON_IN_ANY_GARDEN or not readable.any():
        return focus
    # Each vector is centred and scaled to length 1, but only within the sums: a copy of all would be large.
    centre = vectors.sum(axis=0, dtype=float) / readable.sum()
    squares = (
        np.einsum("ij,ij->i", vectors, vectors) - 2 * (vectors @ centre.astype(np.float32)) + centre @ centre
    )
    scale = (readable / np.sqrt(squares.clip(1e-6))).astype(np.float32)
    members = scipy.sparse.csr_array(
        (scale[holding.text], (holding.term, holding.text)), (len(shared), len(vectors))
    )[shared]
    counted = np.bincount(holding.term, readable[holding.text], len(shared))[shared]
    sums = members @ vectors - np.outer(members.sum(axis=1), centre.astype(np.float32))
    pair_sums = np.square(sums).sum(axis=1) - counted
    focus[shared] = np.where(counted > 1, pair_sums / (counted * (counted - 1)).clip(1), _LEAST_FOCUS)
    return focus
