"""Memories as vectors, passage by passage, because the encoders read only the start of a long text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from garden_core.arrays import Floats, Ints, Lists, unit
from garden_core.meaning.language import foreign, is_multilingual
from garden_core.meaning.models import Models
from garden_core.meaning.neighbours import to_grid
from garden_core.memory import Memory
from garden_core.progress import Progress, quiet
from garden_core.prose import current, has_words, plain, sentences, undated

_PASSAGE_BYTES = 600


@dataclass(frozen=True, eq=False)
class Vectors:
    model: str
    multilingual: bool
    passages: Floats
    owners: Ints
    """For each passage, the index of its memory."""
    whole: Floats
    """One for each memory: zero if the model can read none of it."""
    pieces: Ints
    """For each memory, how many passages it has, and how many of them are foreign."""

    @property
    def needs_multilingual(self) -> bool:
        total, unreadable = self.pieces.sum(axis=0)
        return is_multilingual(np.arange(total) < unreadable)

    def merged(self, more: "Vectors", sources: Ints) -> "Vectors":
        """Some of these memories and some more, which are numbered on from these."""
        size, count = len(self.whole), len(self.owners)
        both = np.append(self.owners, more.owners + size)
        owners, taken = Lists.of(both, np.arange(len(both)), size + len(more.whole)).gathered(sources)
        passages = self.passages[taken.clip(max=count - 1)]
        if len(more.owners):
            passages[taken >= count] = more.passages[taken[taken >= count] - count]
        whole = _summed(passages, owners, len(sources))
        pieces = np.vstack([self.pieces, more.pieces])[sources]
        return Vectors(self.model, self.multilingual, passages, owners, whole, pieces)


def reading(memory: Memory) -> str:
    """What a memory says, as prose. One that is wholly superseded keeps its place in the past."""
    text = undated(current(memory.text))
    return f"{memory.title}\n{plain(text if has_words(text) else memory.text)}".strip()


def passages_of(text: str) -> tuple[str, ...]:
    if len(text.encode()) <= _PASSAGE_BYTES:
        return (" ".join(text.split()),)
    passages, size = [""], 0
    for sentence in sentences(text):
        step = _PASSAGE_BYTES * len(sentence) // len(sentence.encode())
        for piece in (sentence[start : start + step] for start in range(0, len(sentence), step)):
            if size and size + len(piece.encode()) > _PASSAGE_BYTES:
                passages.append("")
                size = 0
            passages[-1] += f" {piece}"
            size += len(piece.encode())
    return tuple(passage.strip() for passage in passages)


def forget(memory: Memory, wordings: Iterable[str], models: Models) -> None:
    """Drop the cached vectors of a memory's passages and sentences, in each of these wordings."""
    texts = [reading(replace(memory, text=wording)) for wording in wordings]
    models.forget([part for text in texts for part in (*passages_of(text), *sentences(text))])


def embed(
    texts: Sequence[str], models: Models, progress: Progress = quiet, *, multilingual: bool | None = None
) -> Vectors:
    """Unless it is given, the texts decide which encoder reads them."""
    split = [passages_of(text) for text in texts]
    passages = [passage for own in split for passage in own]
    owners = np.repeat(np.arange(len(texts)), [len(own) for own in split])
    unreadable = foreign(passages)
    multilingual = is_multilingual(unreadable) if multilingual is None else multilingual
    pieces = np.column_stack([np.bincount(of, minlength=len(texts)) for of in (owners, owners[unreadable])])
    model = models.names.multilingual_encoder if multilingual else models.names.encoder
    kept = np.flatnonzero(~unreadable | multilingual)
    vectors = to_grid(models.encode(model, [passages[index] for index in kept], progress))
    owners = owners[kept]
    return Vectors(model, multilingual, vectors, owners, _summed(vectors, owners, len(texts)), pieces)


def _summed(vectors: Floats, owners: Ints, size: int) -> Floats:
    if len(owners) == size and (owners == np.arange(size)).all():
        return vectors  # one array serves as both, in memory and on the shelf
    whole = np.zeros((size, vectors.shape[1]), np.float32)
    passages = np.bincount(owners, minlength=size)
    only = passages[owners] == 1
    whole[owners[only]] = vectors[only]
    np.add.at(whole, owners[~only], vectors[~only])
    whole[passages > 1] = to_grid(unit(whole[passages > 1]))
    return whole
