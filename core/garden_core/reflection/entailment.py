"""Whether one text already says what another does, or says the opposite."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from garden_core.arrays import Flags, Floats
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.wording import wording

_CONTRADICTION, _ENTAILMENT = 0, 1
_LEAST_CHANCE = 0.8
_NEAREST = 4

Pairs = Sequence[tuple[str, str]]


class Judge:
    def __init__(self, models: Models, progress: Progress) -> None:
        self.models, self.progress = models, progress

    def follows(self, pairs: Pairs) -> Flags:
        """For each premise and statement, whether the statement adds nothing."""
        same = np.array([bare(premise) == bare(statement) for premise, statement in pairs], bool)
        unsure = np.array([_keeps_to(*pair) for pair in pairs], bool) & ~same
        same[unsure] = self._finds(_ENTAILMENT, list(compress(pairs, unsure)))
        return same

    def clashes(self, pairs: Pairs) -> Flags:
        return self._finds(_CONTRADICTION, pairs)

    def vectors(self, texts: Sequence[str]) -> Floats:
        """From one encoder that reads all of them."""
        names = self.models.names
        model = names.multilingual_encoder if foreign(texts).any() else names.encoder
        return self.models.encode(model, texts, self.progress)

    def close(self, texts: Sequence[str], others: Sequence[str], least: float) -> Iterator[tuple[int, int]]:
        """Each text with the few others that are nearest to it, at a cosine of `least` or more."""
        if texts and others:
            vectors = self.vectors([*texts, *others])
            for row, vector in enumerate(vectors[: len(texts)]):
                self.progress("Comparing", row, len(texts))
                cosine = vectors[len(texts) :] @ vector
                near = np.flatnonzero(cosine >= least)
                nearest = near[np.argsort(-cosine[near], kind="stable")[:_NEAREST]]
                yield from ((row, other) for other in nearest.tolist())

    def _finds(self, label: int, pairs: Pairs) -> Flags:
        found, names = np.zeros(len(pairs), bool), self.models.names
        unreadable = foreign([" ".join(pair) for pair in pairs])
        for model, wanted in ((names.nli, ~unreadable), (names.multilingual_nli, unreadable)):
            if asked := list(compress(pairs, wanted)):
                found[wanted] = self.models.judge(model, asked, self.progress)[:, label] >= _LEAST_CHANCE
        return found


def bare(text: str) -> str:
    return text.casefold().rstrip(".。")


def _keeps_to(premise: str, statement: str) -> bool:
    """The models overlook a number or a name that comes from nowhere, so those are compared outright."""
    known, said = wording(premise), wording(statement)
    # The first word has its capital whether or not it is a name.
    names = (name for name in said.names if not statement.casefold().startswith(name))
    return said.numbers <= known.numbers and all(name in premise.casefold() for name in names)
