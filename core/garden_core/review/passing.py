"""Clashes inside long notes and logs, where much is said in passing, and qualified or undone nearby."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from garden_core.arrays import Flags, Floats, Ints
from garden_core.meaning.language import foreign, is_multilingual
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.cues import score
from garden_core.review.overlap import overlapping
from garden_core.review.sets import alike, as_matrices, as_matrix, differ, shared
from garden_core.review.statements import DENSE, LABEL, Statement, template, traits_of
from garden_core.review.subjects import mentions, with_subject
from garden_core.review.surroundings import surroundings_of
from garden_core.review.wording import has_predicate, tokens, wording

_CONDITION = re.compile(r"(?:^|: )(?:if|when|unless|once)\b|\b(?:would|if)\b|如果", re.I)
_BYGONE = re.compile(r"\b(?:was|were|had|did)(?:n['’]t)?\b")
_HEAD = re.compile(r"[a-z_][\w.]*(?=\(|: )", re.A)
_MOST_SMALL_WORDS = 3
LEAST_ODDS = 1.0
"""From the model itself: signs alone never make a contradiction."""
_TELLING = ("one_file", "one_negated", "numbers_differ")
_TELLING_SIDES = ("simple", "predicate", "conditional", "trouble", "logged", "length")
_SPARE_PASSES, _STATEMENTS_PER_PASS = 200, 3


class _Grammar(NamedTuple):
    length: float
    prose: float
    """From 0 in a telegram to 1."""
    sentence: bool
    predicate: bool
    conditional: bool
    bygone: bool
    event: bool
    tally: bool
    numbered: bool
    dated: bool
    labelled: bool
    dense: bool
    table: bool


class Passing:
    """The pairs of which at least one side was not written down for its own sake."""

    least_promise = 0.035

    def __init__(self, statements: Sequence[Statement], models: Models, progress: Progress) -> None:
        traits, unreadable = traits_of(statements), foreign([own.text for own in statements])
        pairs, signs = overlapping(statements, progress)
        # A foreign phrase deep in an English note is no reason to load another model.
        stray = unreadable & ~traits.brief & ~is_multilingual(unreadable)
        kept = ~traits.firm[pairs].all(1) & ~stray[pairs].any(1) & _comparable(statements, traits, pairs)
        # Plain NLI finds a contradiction in most pairs of a long note, so only an adapter is asked.
        kept &= models.adapted(multilingual := np.asarray(unreadable[pairs].any(1)))
        self.pairs, self.multilingual = pairs[kept], multilingual[kept]
        self.signs = {name: own[kept] for name, own in signs.items()} | _signs(statements, traits, self.pairs)
        self.signs["multilingual"] = self.multilingual.astype(float)
        self.budget = _SPARE_PASSES + len(statements) // _STATEMENTS_PER_PASS
        self._statements = statements

    def before(self) -> Floats:
        return score("passing_screen", self.signs)

    def reworded(self, row: int) -> tuple[str, str] | None:
        """If one names the subject that the other takes from its heading or file: both with that subject."""
        pair = [self._statements[side] for side in self.pairs[row].tolist()]
        for own, other in (pair, pair[::-1]):
            if own.subject and mentions(other.text, own.subject) and not mentions(own.text, own.subject):
                return with_subject(own.text, own.subject), other.text
        return None

    def after(self, rows: Ints, judged: Floats) -> Floats:
        signs = {name: own[rows] for name, own in self.signs.items()}
        odds = score("passing", with_verdict(signs, score("passing_screen", signs), judged))
        return np.where(judged >= LEAST_ODDS, odds, -np.inf)


def with_verdict(signs: dict[str, Floats], screen: Floats, judged: Floats) -> dict[str, Floats]:
    """What still tells a conflict from a false alarm, once the model suspects one."""
    sides = {name: signs[f"first_{name}"] + signs[f"second_{name}"] for name in _TELLING_SIDES}
    return {"judged": judged, "screen": screen} | {name: signs[name] for name in _TELLING} | sides


@lru_cache(maxsize=400_000)
def _grammar(text: str) -> _Grammar:
    own = wording(text)
    return _Grammar(
        length=float(np.log1p(len(own.terms))),
        prose=min(1, (len(tokens(text)) - len(own.terms)) / _MOST_SMALL_WORDS),
        sentence=text.endswith((".", "。")),
        predicate=has_predicate(text),
        conditional=bool(_CONDITION.search(text)),
        bygone=bool(_BYGONE.search(text)),
        event=own.event,
        tally=own.tally,
        numbered=bool(own.numbers),
        dated=bool(own.dates),
        labelled=bool(LABEL.match(text)),
        dense=bool(DENSE.search(text)),
        table=" | " in text,
    )


def _is_bygone(text: str) -> bool:
    """Whether it tells how things used to be, as in "the cache didn't expire"."""
    return _grammar(text).bygone and _grammar(text).event


def _comparable(statements: Sequence[Statement], traits: "np.recarray[Any, Any]", pairs: Ints) -> Flags:
    sides, texts = traits[pairs], [own.text for own in statements]
    one_memory = alike([own.claims[0].memory.id for own in statements], pairs)
    one_line = one_memory & alike([surroundings_of(own).line for own in statements], pairs)
    one_file = alike([own.claims[0].memory.file for own in statements], pairs)
    trouble = np.array([surroundings_of(own).trouble for own in statements])[pairs]
    reported = sides["logged"].all(1) & ~one_file & alike([own.subject for own in statements], pairs)
    return np.asarray(
        ~(
            _one_quotes_the_other(texts, pairs)
            | (sides["scrap"] | np.array([_is_bygone(text) for text in texts])[pairs]).any(1)
            # Sentences that were written together qualify each other.
            | one_line
            | (one_memory & sides["brief"].all(1))
            # A problem is told in the present tense, and then its own note or a later log solves it.
            | (trouble & (one_file[:, None] | sides["logged"])).any(1)
            | _are_siblings(statements, pairs)
            # Running counts are progress, and each day's report fills the same lines anew.
            | np.array([wording(text).tally for text in texts])[pairs].all(1)
            | (reported & (sides["leans"].all(1) | alike(list(map(template, texts)), pairs)))
        )
    )


def _one_quotes_the_other(texts: Sequence[str], pairs: Ints) -> Flags:
    """Word for word, and adding no denial or change."""
    spelled = list(map(_spelled, texts))
    quoted = [spelled[a] in spelled[b] or spelled[b] in spelled[a] for a, b in pairs.tolist()]
    stance = [(own.negated, own.updates) for own in map(wording, texts)]
    return np.asarray(np.array(quoted, bool) & alike(stance, pairs))


@lru_cache(maxsize=400_000)
def _spelled(text: str) -> str:
    return f" {' '.join(text.casefold().rstrip('.。').split())} "


def _are_siblings(statements: Sequence[Statement], pairs: Ints) -> Flags:
    """Whether each opens with a call or a label that the other never mentions."""
    heads = [_head(own.text.removeprefix(f"{own.subject}: ")) for own in statements]
    head, held = as_matrices(heads, [wording(own.text).terms for own in statements])
    mentioned = shared(head, held, pairs) + shared(held, head, pairs)
    return np.asarray(np.array(list(map(bool, heads)))[pairs].all(1) & (mentioned == 0))


@lru_cache(maxsize=400_000)
def _head(text: str) -> tuple[str, ...]:
    found = _HEAD.match(text)
    return wording(found[0]).terms if found else ()


def _signs(
    statements: Sequence[Statement], traits: "np.recarray[Any, Any]", pairs: Ints
) -> dict[str, Floats]:
    texts = [own.text for own in statements]
    words, around = list(map(wording, texts)), list(map(surroundings_of, statements))
    phrases, names = as_matrix([_phrases(text) for text in texts]), as_matrix([own.names for own in words])
    openings, held = as_matrices([own.terms[:2] for own in words], [own.terms for own in words])
    negated = np.array([own.negated for own in words])[pairs]
    one_file = alike([own.claims[0].memory.file for own in statements], pairs)
    lines = np.array([own.line for own in around])[pairs]
    likeness = cpdist(*np.array(texts, object)[pairs].T, scorer=Indel.normalized_similarity)
    each = dict(zip(_Grammar._fields, np.array(list(map(_grammar, texts)), float).T, strict=True))
    each |= {name: traits[name] for name in ("logged", "leans", "firm", "headline", "simple", "updates")}
    each["trouble"] = np.array([own.trouble for own in around])
    signs = {
        "phrases": np.log1p(shared(phrases, phrases, pairs)),
        "share_a_name": shared(names, names, pairs) > 0,
        "names_differ": differ(names, pairs),
        "numbers_differ": differ(as_matrix([own.numbers for own in words]), pairs),
        "dates_differ": differ(as_matrix([own.dates for own in words]), pairs),
        "first_opening_shared": shared(openings, held, pairs),
        "second_opening_shared": shared(held, openings, pairs),
        "likeness": likeness,
        "near_copy": (likeness - 0.6).clip(0),
        "one_negated": negated.sum(1) == 1,
        "one_file": one_file,
        "close_by": one_file / np.sqrt(1 + abs(lines[:, 0] - lines[:, 1])),
        "reported": ~one_file & alike([own.subject for own in statements], pairs),
        **{f"first_{name}": values[pairs[:, 0]] for name, values in each.items()},
        **{f"second_{name}": values[pairs[:, 1]] for name, values in each.items()},
    }
    return {name: np.array(values, np.float32) for name, values in signs.items()}


@lru_cache(maxsize=400_000)
def _phrases(text: str) -> tuple[str, ...]:
    return tuple(map(" ".join, pairwise(wording(text).terms)))
