"""How a text resonates on arrival, before anything has had time to follow it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from garden_core.arrays import Floats, saturate, unit
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.meaning.words import singular, subject_words
from garden_core.prose import SPACED, UNSPACED, plain, sentences
from garden_core.snapshot import Snapshot

_NEAREST = 5
_NEAR, _APART = 0.38, 0.3
"""A text bridges two memories if it is this near to both, and they are this far from each other."""
_BEING_NEW = 0.35
_PULLS = {"bridging": 0.35, "echoes": 0.55, "desires": 0.6, "valence": 0.65}
"""How much of what is left each signal adds at its fullest."""


@dataclass(frozen=True)
class Arrival:
    signals: dict[str, float]
    motifs: tuple[str, ...]
    """Those of the garden that it carries, the most telling first."""
    nearest: tuple[int, ...]
    echoes: tuple[int, ...]
    """Rows, the closest first."""
    desire: str
    """The one that it is nearest to."""

    @property
    def resonance(self) -> float:
        """Being new is needed, and is never enough: something must also draw it in."""
        left = (1 - _BEING_NEW) * np.prod([1 - pull * self.signals[name] for name, pull in _PULLS.items()])
        return float(np.sqrt(self.signals["novelty"]) * (1 - left))


def arrive(garden: Snapshot, models: Models, text: str, desires: Sequence[str], valence: float) -> Arrival:
    words = subject_words(text, bool(foreign([text])[0]))
    motifs = _motifs(garden, text, words)
    # A passing remark is near whatever shares its one subject, which says nothing of its worth.
    subjects = {word for word in words if word and not garden.corpus.people.get(word)}
    substance = np.interp(len(subjects), [1, 3], [0, 1])
    nearest, cosines, vectors = _neighbours(garden, models, text)
    settings = garden.corpus.settings.echoes
    kin = {
        row: cosine
        for row, cosine in zip(nearest, cosines.tolist(), strict=True)
        if (shared := len(set(motifs).intersection(garden.planting.motifs(row))))
        and cosine >= (settings.kin_with_two_motifs if shared > 1 else settings.kin_with_one_motif)
        and not garden.memories[row].sources
    }
    echoes = list(kin)[: settings.echoes]
    near = vectors[:_NEAREST][cosines[:_NEAREST] >= _NEAR]
    apart = (near @ near.T)[np.triu_indices(len(near), 1)] < _APART
    wanted = _nearness(models, text, desires)
    signals = {
        "novelty": np.interp(cosines.max(initial=0), [0.65, 0.95], [1, 0.3]),
        "bridging": substance * apart.sum() / max(len(apart), 3),
        "echoes": saturate(np.array(sum(kin[row] * garden.weight[row] for row in echoes)), 0.5),
        "desires": substance * np.interp(wanted.max(initial=0), [0.15, 0.45], [0, 1]),
        "valence": abs(valence),
    }
    return Arrival(
        {name: round(float(value), 4) for name, value in signals.items()},
        motifs,
        tuple(nearest[:_NEAREST]),
        tuple(echoes),
        desires[int(wanted.argmax())] if desires else "",
    )


def carried(motifs: Iterable[str], text: str) -> list[str]:
    """Those of these motifs that the text has, in the singular or the plural. A phrase hides its parts."""

    def bare(words: str) -> str:
        return " ".join(map(singular, re.findall(rf"[{UNSPACED}]|{SPACED}+", words.casefold())))

    def is_within(part: str, whole: str) -> bool:
        return f" {part} " in f" {whole} "

    said = bare(text)
    found = {words: motif for motif in motifs if (words := bare(motif)) and is_within(words, said)}
    return [
        motif for words, motif in found.items() if not any(is_within(words, o) for o in found if o != words)
    ]


def _motifs(garden: Snapshot, text: str, words: Sequence[str]) -> tuple[str, ...]:
    strength = garden.web.motifs.strength if garden.web else {}
    terms = {*words, *(gap.join(pair) for pair in pairwise(words) if all(pair) for gap in (" ", ""))}
    forms = {form for term in terms if term for form in (term, singular(term), f"{term}s", f"{term}es")}
    found = sorted(forms & strength.keys(), key=lambda motif: (-strength[motif], motif))
    return tuple(carried(found, text)[: garden.corpus.settings.echoes.motifs])


def _neighbours(garden: Snapshot, models: Models, text: str) -> tuple[list[int], Floats, Floats]:
    """The nearest rows, with their cosines and their vectors."""
    vectors = garden.web and garden.web.vectors
    if not vectors or not vectors.whole.size or (foreign([text])[0] and not vectors.multilingual):
        return [], np.zeros(0), np.zeros((0, 1))
    rows = garden.planting.row_of_node
    cosines = vectors.whole @ _vector(models, vectors.model, text)
    present = np.flatnonzero((rows >= 0) & (cosines > 0))
    nodes = present[np.argsort(-cosines[present], kind="stable")[: garden.corpus.settings.echoes.neighbours]]
    return rows[nodes].tolist(), cosines[nodes], vectors.whole[nodes].astype(np.float32)


def _nearness(models: Models, text: str, desires: Sequence[str]) -> Floats:
    if not desires:
        return np.zeros(0)
    said = [desire.replace("_", " ") for desire in desires]
    model = models.names.multilingual_encoder if foreign([text, *said]).any() else models.names.encoder
    return np.asarray(models.encode(model, said) @ _vector(models, model, text))


def _vector(models: Models, model: str, text: str) -> Floats:
    """An encoder reads only the start of a long text, so that goes sentence by sentence."""
    line = " ".join(plain(text).split())
    return unit(models.encode(model, [line] if len(line) < 600 else sentences(plain(text))).sum(axis=0))
