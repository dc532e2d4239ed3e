"""A correction seldom repeats the whole name: "The van is electric" is about "The delivery van"."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from garden_core.review.candidates import Candidates
from garden_core.review.wording import wording

_AUXILIARY = r"(?:is|are|has|have|can|cannot|must|should|does|do|will)(?:n?['’]t)?\b"
_VERB = (
    rf"(?:{_AUXILIARY}|(?:always|never|only|now|no longer)\b"
    r"|(?:use|run|live|work|need|take|keep|go|listen|require|open|close|start|cost|expire|belong|come|stay"
    r"|get|hold|hang|sit|leave|meet)(?:e?s)?\b|[a-z]+[^\Wsu]s(?= (?:the|an?|from|every|\d+)\b))"
)
_DEFINITE = re.compile(rf"(?:The|Our) ((?:[\w'’-]+ ){{1,7}}?)(?<!\bthe )({_VERB}(?! {_AUXILIARY}).*)")
_AMOUNT = re.compile(r"(?<= )(?:\d+(?:[.,:]\d+)*|(?:once|twice) an? \w+|every (?:day|week|month|year))\b")
_BOUND = re.compile(r"\b(over|under|above|below|at least|at most|up to) (?=\d)")
_OWNER = re.compile(
    r"(?P<name>[A-Z]\w+(?: [A-Z]\w+)?) (?:now )?"
    r"(?P<role>(?:is in charge of|is responsible for|(?:is|owns|leads|manages|chairs) the)"
    r" (?!.*\b(?:his|her|their|an?)\b)[^.]+)\.?"
)
_ROLE_FIRST = r"The one who \g<role> is \g<name>."
_NARROWING = re.compile(r" (?:to|for|of|in|on|at|by) ")
_AFTERTHOUGHT = re.compile(r", (?:who|which|because|so|or|and|but)\b|[:;] | because ")
_NEXT_PREDICATE = re.compile(r" and (?=[a-z]+s \w)")


class _Match(NamedTuple):
    texts: tuple[str, str]
    meaning: frozenset[str]
    """The words of what the shorthand was taken for."""


class _Reading(NamedTuple):
    subject: str
    noun: str
    """The stem of the word that says what kind of thing the subject is."""
    terms: frozenset[str]
    predicates: list[str]


def spelled_out(candidates: Candidates) -> dict[int, tuple[str, str]]:
    """By row, the pairs in which a core line is shorthand, reworded to name their subject alike.

    Only core is read so: there a few words point at something that the folder knows well.
    """
    found: dict[int, tuple[int, _Match]] = {}
    meanings: defaultdict[int, set[frozenset[str]]] = defaultdict(set)
    statements, pairs, sides = candidates.statements, candidates.pairs, candidates.sides
    stated = (sides.firm & ~sides.narrates & ~sides.leans).all(1)
    core = np.array([own.core for own in statements])
    for row in np.flatnonzero(stated & core[pairs].any(1)).tolist():
        pair = pairs[row].tolist()
        for a, b in (pair, pair[::-1]):
            if core[a]:
                short, full = statements[a].text, statements[b].text
                if match := _by_subject(short, full) or _by_value(short, full):
                    found[row] = a, match
                    meanings[a].add(match.meaning)
    # Beside a staging and a production database, "the database" could be either.
    clear = {a for a, names in meanings.items() if frozenset().union(*names) in names}
    return {row: match.texts for row, (a, match) in found.items() if a in clear and len(set(match.texts)) > 1}


def _by_subject(*texts: str) -> _Match | None:
    """Both with the longer name, and without what they add after the main point."""
    short, full = map(_read, texts)
    if not (short and full and short.noun == full.noun and short.terms <= full.terms):
        return None
    new = short.predicates[0]
    old = next((own for own in full.predicates if own.split()[0] == new.split()[0]), full.predicates[0])
    return _Match((f"The {full.subject} {new}.", f"The {full.subject} {old}."), full.terms)


@lru_cache(maxsize=200_000)
def _by_value(short: str, full: str) -> _Match | None:
    """If the full text holds all of the short one but for an amount: the short one with either amount."""
    new, old = _AMOUNT.findall(short), _AMOUNT.findall(full := _AFTERTHOUGHT.split(full)[0])
    if not len(new) == len(old) == 1 or wording(short).negated != wording(full).negated:
        return None
    (before, after), (full_before, full_after) = (
        [wording(side).terms for side in _AMOUNT.split(text)] for text in (short, full)
    )
    # What follows an amount narrows it ("6 euros for children"), so that must be the same.
    if len(before) < 2 or after != full_after or not set(before) <= set(full_before):
        return None
    # "Over 60" entails "over 40", yet a rule has only one threshold. As a field it reads so.
    exact = _BOUND.sub(r"\1, limit: ", short)
    return _Match((exact, _AMOUNT.sub(old[0], exact)), frozenset(full_before))


def by_role(candidates: Candidates) -> dict[int, tuple[str, str]]:
    """By row, two people in one role, with the role as the subject. Else the model sees two strangers."""
    owners = [_OWNER.fullmatch(own.text) for own in candidates.statements]
    found = {}
    for row in np.flatnonzero(np.array(list(map(bool, owners)))[candidates.pairs].all(1)).tolist():
        one, other = (owners[side] for side in candidates.pairs[row])
        if one and other and one["role"] == other["role"]:
            found[row] = one.expand(_ROLE_FIRST), other.expand(_ROLE_FIRST)
    return found


@lru_cache(maxsize=200_000)
def _read(text: str) -> _Reading | None:
    if not (found := _DEFINITE.match(text)):
        return None
    subject, predicate = found[1].strip(), _AFTERTHOUGHT.split(found[2])[0].rstrip(".")
    named = wording(_NARROWING.split(subject)[0]).terms
    if not named:
        return None
    return _Reading(subject, named[-1], frozenset(wording(subject).terms), _NEXT_PREDICATE.split(predicate))
