"""Screen the pairs that might clash by cheap signs, and have the NLI model judge the rest."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Protocol

import numpy as np
import scipy

from garden_core.arrays import Flags, Floats, Ints
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.findings import Finding
from garden_core.review.passing import Passing
from garden_core.review.stated import Stated
from garden_core.review.statements import Statement, statements_of
from garden_core.store.corpus import Corpus

_PAIRS_PER_STEP, _MOST_PAIRS_PER_STEP = 128, 1024
_STEPS = 4
"""Later steps grow, so that a search that is all in the cache does not report thousands of times."""
Texts = tuple[str, str]


class Suspects(Protocol):
    """Pairs of statements, and the log-odds of a conflict before and after the model has read them."""

    pairs: Ints
    multilingual: Flags
    """For each pair, whether the English model cannot read it."""
    budget: int
    least_promise: float
    """The model reads at most that many pairs, and none that the screen gives less than this chance."""

    def before(self) -> Floats: ...

    def reworded(self, row: int) -> Texts | None:
        """A second wording for the model to read."""

    def after(self, rows: Ints, judged: Floats) -> Floats: ...


def contradictions(corpus: Corpus, models: Models, progress: Progress) -> Iterator[list[Finding]]:
    """Each step's findings: stated facts first, and in each kind core and recent claims first."""
    statements, found = statements_of(corpus.memories), set[frozenset[int]]()
    for suspects in _suspects(statements, models, progress):
        for rows, confidence in _judged(statements, suspects, models, progress):
            queued = (confidence >= corpus.settings.review.confidence) & (confidence > 0)
            step: list[Finding] = []
            for (a, b), sure in compress(zip(suspects.pairs[rows].tolist(), confidence, strict=True), queued):
                if frozenset((a, b)) not in found:
                    found.add(frozenset((a, b)))
                    step += _findings(statements[a], statements[b], float(sure))
            yield step


def _suspects(statements: Sequence[Statement], models: Models, progress: Progress) -> Iterator[Suspects]:
    firm = {own.traits.firm for own in statements} if len(statements) > 1 else set()
    if True in firm:
        yield Stated(statements, models, progress)
    if False in firm:
        yield Passing(statements, models, progress)


def _judged(
    statements: Sequence[Statement], suspects: Suspects, models: Models, progress: Progress
) -> Iterator[tuple[Ints, Floats]]:
    """Step by step, some rows and their chances of being a conflict."""
    chosen, done = _most_promising(statements, suspects), 0
    for multilingual in (False, True):
        model = models.names.multilingual_nli if multilingual else models.names.nli
        waiting = chosen[suspects.multilingual[chosen] == multilingual]
        while len(waiting):
            rows, waiting = np.split(
                waiting, [np.clip(done // _STEPS, _PAIRS_PER_STEP, _MOST_PAIRS_PER_STEP)]
            )
            progress("Comparing claims", done, len(chosen))
            ask = partial(models.compare, model, progress=_within(progress, done, len(chosen)))
            texts = [(statements[a].text, statements[b].text) for a, b in suspects.pairs[rows].tolist()]
            judged = conflict_odds(texts, ask, list(map(suspects.reworded, rows.tolist())))
            done += len(rows)
            yield rows, scipy.special.expit(suspects.after(rows, judged))


def _most_promising(statements: Sequence[Statement], suspects: Suspects) -> Ints:
    """The rows to judge, in order."""
    pairs, promise = suspects.pairs, scipy.special.expit(suspects.before())
    core = np.array([own.core for own in statements])[pairs].max(1)
    newest = np.array([max(claim.memory.created for claim in own.claims) for own in statements])[pairs].max(1)
    rows = np.argsort(-promise * (1 + 2 * core), kind="stable")[: suspects.budget]
    rows = rows[promise[rows] >= suspects.least_promise]
    return np.asarray(rows[np.lexsort((-newest[rows], ~core[rows]))])


def conflict_odds(
    pairs: Sequence[Texts], ask: Callable[[Sequence[Texts]], Floats], reworded: Sequence[Texts | None] = ()
) -> Floats:
    """The model's log-odds for each pair, or for its other wording if those are higher."""
    again = {row: texts for row, texts in enumerate(reworded) if texts}
    # It does best with the longer text first, and that order is the same wherever the two stand.
    ordered = [(a, b) if (len(a), a) > (len(b), b) else (b, a) for a, b in (*pairs, *again.values())]
    chances = ask(ordered).reshape(len(ordered), 3)[:, 0]
    odds, others = np.split(scipy.special.logit(chances.clip(0.001, 0.999)), [len(pairs)])
    odds[list(again)] = odds[list(again)].clip(others)
    return np.asarray(odds)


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
