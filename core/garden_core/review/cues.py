"""Cheap signs that two statements clash, and the weights that turn them into a chance."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from garden_core.arrays import Floats, Ints
from garden_core.review.candidates import Candidates
from garden_core.review.sets import as_matrices, as_matrix, differ, shared
from garden_core.review.wording import wording

_CROWD = 3
_LONELY_COSINE = 0.35


def cues_of(candidates: Candidates) -> dict[str, Floats]:
    """For each cue, its value for each pair. None depends on the order within a pair."""
    pairs, cosine, terms = candidates.pairs, candidates.cosine, candidates.terms
    words = [wording(statement.text) for statement in candidates.statements]

    def sides(values: Sequence[float]) -> Floats:
        return np.array(values, float)[pairs]

    names = as_matrix(candidates.names)
    held, openings = as_matrices([own.terms for own in words], [own.terms[:1] for own in words])
    mass = terms.power(2).sum(1)[pairs].clip(1e-9)
    common = shared(terms, terms, pairs)
    ranks = _ranks(pairs, cosine)
    margin = cosine[:, None] - _crowding(pairs, cosine, ranks)
    past, negated = sides([own.past for own in words]), sides([own.negated for own in words])
    cues = {
        "cosine": cosine,
        "near_copy": (cosine - 0.85).clip(0),
        "least_margin": margin.min(1),
        "most_margin": margin.max(1),
        "least_covered": common / mass.max(1),
        "most_covered": common / mass.min(1),
        "contained": common / mass.min(1) > 0.999,
        "share_a_name": shared(names, names, pairs) > 0,
        "names_differ": differ(names, pairs),
        "same_opening": shared(openings, openings, pairs),
        "openings_differ": shared(openings, held, pairs) + shared(held, openings, pairs) == 0,
        "numbers_differ": differ(as_matrix([own.numbers for own in words]), pairs),
        "events_differ": differ(as_matrix([own.dates for own in words]), pairs) * past.max(1),
        "exclusive": sides([own.exclusive for own in words]).sum(1),
        "tentative": sides([own.tentative for own in words]).sum(1),
        "mutual": ranks.max(1) == 0,
        "nearest": ranks.min(1) == 0,
        "one_negated": negated.sum(1) == 1,
        "updates": sides([own.updates for own in words]).max(1),
        "both_past": past.min(1),
        "length": np.log(sides([len(own.terms) for own in words])).mean(1),
    }
    return {name: np.array(values, float) for name, values in cues.items()}


def score(stage: str, signs: dict[str, Floats]) -> Floats:
    """The log-odds of a conflict, by the regression that `training/` fits for this stage."""
    return odds_by(_weights()[stage], signs)


def odds_by(weights: dict[str, float], signs: dict[str, Floats]) -> Floats:
    return np.asarray(weights["bias"] + sum(weights[name] * values for name, values in signs.items()))


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))


def _ranks(pairs: Ints, cosine: Floats) -> Ints:
    """For both statements of each pair, how many nearer partners they have."""
    rows = pairs.ravel()
    order = np.lexsort((-np.repeat(cosine, 2), rows))
    ranks = np.empty_like(rows)
    ranks[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    return ranks.reshape(-1, 2)


def _crowding(pairs: Ints, cosine: Floats, ranks: Ints) -> Floats:
    """For both statements of each pair, the mean cosine of their nearest partners after the first."""
    excess = (cosine[:, None] - _LONELY_COSINE).clip(0) * ((ranks >= 1) & (ranks <= _CROWD))
    return np.asarray(_LONELY_COSINE + np.bincount(pairs.ravel(), excess.ravel())[pairs] / _CROWD)
