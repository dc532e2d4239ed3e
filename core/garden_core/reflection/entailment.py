"""Whether one text already says what another does, or says the opposite."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from garden_core.arrays import Flags, Floats
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.prose import UNSPACED
from garden_core.reflection.gate import unframed
from garden_core.review.wording import wording

_CONTRADICTION, _ENTAILMENT = 0, 1
_LEAST_CHANCE = 0.8
_NEAREST = 4
_HEADING = re.compile(r"^(?:lesson|rule|note|reminder|important|decision|教训|规则|注意)\s*[:：]\s*", re.I)
_UNSPACED_NAME = re.compile(f"[{UNSPACED}]{{2}}")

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

    def borne_out(self, written: Sequence[str], sources: Sequence[str]) -> list[str]:
        """Those of a language model's sentences that their sources entail."""
        # The judge misses in a long premise what it sees in a short one, so each source is tried alone too.
        premises = [" ".join(sources), *sources]
        return [said for said in written if self.follows([(premise, said) for premise in premises]).any()]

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
    # A capital does not tell whether the first word is a name, and Chinese has none, so it is taken for one.
    body = _HEADING.sub("", unframed(statement))
    names = [
        *wording(body).terms[:1],
        *(term for name in wording(body).names for term in wording(name).terms),
    ]
    opening = _UNSPACED_NAME.match(body)
    return (
        said.numbers <= known.numbers
        and set(names) <= set(known.terms)
        and (not opening or opening[0] in premise)
    )
