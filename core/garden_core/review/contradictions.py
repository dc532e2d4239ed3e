"""Screen the candidates by their cues, and have the NLI model judge the rest."""

from collections.abc import Iterator, Sequence

import numpy as np

from garden_core.arrays import Floats
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.candidates import shortlist
from garden_core.review.cues import chance, cues_of, log_odds
from garden_core.review.findings import Finding
from garden_core.review.statements import Statement, statements_of
from garden_core.store.corpus import Corpus

_LEAST_PROMISE = 0.1


def contradictions(corpus: Corpus, models: Models, progress: Progress) -> Iterator[list[Finding]]:
    statements = statements_of(corpus.memories)
    if len(statements) < 2:
        return
    candidates = shortlist(statements, models, progress)
    cues = cues_of(candidates)
    brief = np.array([s.brief for s in statements])[candidates.pairs].any(1)
    promising = (chance("screen", cues) >= _LEAST_PROMISE) & brief
    for multilingual in (False, True):
        rows = np.flatnonzero(promising & (candidates.multilingual == multilingual))
        if not len(rows):
            continue
        pairs = [(statements[a], statements[b]) for a, b in candidates.pairs[rows]]
        model = models.names.multilingual_nli if multilingual else models.names.nli
        judged = models.judge(model, [(a.text, b.text) for a, b in pairs], progress)[:, 0]
        sure = chance("plain", {n: v[rows] for n, v in cues.items()} | {"judge": log_odds(judged)})
        yield [
            Finding("contradiction", (a.claims[0], b.claims[0]), float(confidence))
            for (a, b), confidence in zip(pairs, sure, strict=True)
            if confidence >= corpus.settings.review.confidence
        ]
