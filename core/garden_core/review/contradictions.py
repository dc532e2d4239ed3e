"""Screen the candidates by their cues, and have the NLI model judge the rest."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np
import scipy

from garden_core.arrays import Floats, Ints
from garden_core.meaning.adapters import adapter_of
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.candidates import Candidates, shortlist
from garden_core.review.findings import Finding
from garden_core.review.odds import Odds
from garden_core.review.statements import Statement, statements_of
from garden_core.store.corpus import Corpus

LEAST_PROMISE = 0.01
_SECOND_LOOK = 0.05
"""A pair that the model suspects this much is also read the other way round."""
_SPARE_PASSES = 900
_PAIRS_PER_STEP, _MOST_PAIRS_PER_STEP = 128, 1024
_STEPS = 4
"""Later steps grow, so that a search that is all in the cache does not report thousands of times."""


def contradictions(corpus: Corpus, models: Models, progress: Progress) -> Iterator[list[Finding]]:
    """Each step's findings: core and recent claims first."""
    statements = statements_of(corpus.memories)
    if len(statements) < 2:
        return
    candidates = shortlist(statements, models, progress)
    odds = Odds(candidates)
    chosen, done = _most_promising(candidates, scipy.special.expit(odds.before())), 0
    for multilingual in (False, True):
        model = models.names.multilingual_nli if multilingual else models.names.nli
        waiting = chosen[candidates.multilingual[chosen] == multilingual]
        while len(waiting):
            rows, waiting = np.split(
                waiting, [np.clip(done // _STEPS, _PAIRS_PER_STEP, _MOST_PAIRS_PER_STEP)]
            )
            pairs = [(statements[a], statements[b]) for a, b in candidates.pairs[rows].tolist()]
            progress("Comparing claims", done, len(chosen))
            ask = partial(models.compare, model, progress=_within(progress, done, len(chosen)))
            judged = conflict_odds([(one.text, other.text) for one, other in pairs], ask)
            if again := [place for place, row in enumerate(rows.tolist()) if row in odds.reworded]:
                reworded = [odds.reworded[row] for row in rows[again].tolist()]
                judged[again] = judged[again].clip(conflict_odds(reworded, ask))
            done += len(rows)
            confidence = scipy.special.expit(odds.after(rows, judged, adapted=bool(adapter_of(model))))
            queued = (confidence >= corpus.settings.review.confidence) & (confidence > 0)
            yield [
                finding
                for pair, sure in compress(zip(pairs, confidence.tolist(), strict=True), queued)
                for finding in _findings(*pair, sure)
            ]


def _most_promising(candidates: Candidates, promise: Floats) -> Ints:
    """The pairs to judge, in order: about one for each brief statement, and some more."""
    statements, pairs = candidates.statements, candidates.pairs
    core = np.array([own.core for own in statements])[pairs].max(1)
    budget = _SPARE_PASSES + candidates.traits.brief.sum()
    newest = np.array([max(claim.memory.created for claim in own.claims) for own in statements])[pairs].max(1)
    rows = np.argsort(-promise * (1 + 2 * core), kind="stable")[:budget]
    rows = rows[promise[rows] >= LEAST_PROMISE]
    return rows[np.lexsort((-newest[rows], ~core[rows]))]


def conflict_odds(
    pairs: Sequence[tuple[str, str]], ask: Callable[[Sequence[tuple[str, str]]], Floats]
) -> Floats:
    """The model's log-odds. A pair is read in the order of its texts, which no edit elsewhere changes."""
    ordered = [(min(pair), max(pair)) for pair in pairs]
    conflict = ask(ordered)[:, 0]
    odds = _log_odds(conflict)
    if len(again := np.flatnonzero(conflict >= _SECOND_LOOK)):
        odds[again] = (odds[again] + _log_odds(ask([ordered[row][::-1] for row in again])[:, 0])) / 2
    return odds


def _log_odds(chances: Floats) -> Floats:
    return np.asarray(scipy.special.logit(chances.clip(0.002, 0.998)))


def _within(progress: Progress, done: int, total: int) -> Progress:
    """Report a step's work as its place in the whole."""
    return lambda *_: progress("Comparing claims", done, total)


def _findings(one: Statement, other: Statement, confidence: float) -> Iterator[Finding]:
    """Every copy of each side, against one copy of the other."""
    pairs = [(claim, other.claims[0]) for claim in one.claims]
    pairs += [(one.claims[0], claim) for claim in other.claims[1:]]
    for first, second in pairs:
        if first != second:
            yield Finding("contradiction", (first, second), confidence)
