"""Array types, and the arithmetic that several parts share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

NOBODY = -1
"""An index that stands for none."""


def unit(vectors: Floats) -> Floats:
    """Each row at length 1; a zero row stays zero."""
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def saturate(amount: Floats, half: float) -> Floats:
    """Rises from 0 towards 1, and passes 0.5 at `half`."""
    return np.asarray(1 - np.exp2(-amount / half))


def places(keys: Ints, rising: Ints) -> Ints:
    """Where each key stands among sorted ones, or NOBODY."""
    if not len(rising):
        return np.full(len(keys), NOBODY)
    found = np.empty(len(keys), int)
    # Among many, looking the keys up in order keeps to the processor's cache.
    order = keys.argsort() if len(rising) > 10_000 else slice(None)
    found[order] = np.searchsorted(rising, keys[order]).clip(max=len(rising) - 1)
    return np.where(rising[found] == keys, found, NOBODY)


def among(keys: Ints, wanted: Ints) -> Flags:
    """Which of the keys are wanted."""
    return np.asarray(places(keys, np.sort(wanted)) != NOBODY)


def grouped(labels: Ints, values: Ints) -> dict[int, list[int]]:
    """The values under each label, in their order."""
    order = np.argsort(labels, kind="stable")
    found, starts = np.unique(labels[order], return_index=True)
    listed, edges = values[order].tolist(), [*starts.tolist(), len(order)]
    return {label: listed[edges[n] : edges[n + 1]] for n, label in enumerate(found.tolist())}


def spread(names: Sequence[str], numbers: Ints) -> list[str]:
    """The name for each number."""
    return list(np.array(names, object)[numbers].tolist())


def least(values: Floats, count: int) -> Ints:
    """The places of the smallest few, in order, without sorting the rest. The earlier wins a tie."""
    bound = np.partition(values, count)[count] if count < len(values) else np.inf
    some = np.flatnonzero(values <= bound)
    return some[np.argsort(values[some], kind="stable")][:count]


def ranks(owners: Ints) -> Ints:
    """For sorted owners, how many of the same come before each."""
    place = np.arange(len(owners))
    return place - np.maximum.accumulate(np.where(np.diff(owners, prepend=NOBODY) != 0, place, 0))


@dataclass(frozen=True, eq=False)
class Lists:
    """A list of numbers for each owner, laid end to end."""

    starts: Ints
    values: Ints

    @classmethod
    def of(cls, owners: Ints, values: Ints, size: int) -> "Lists":
        """Each owner's values keep their order."""
        starts = np.append(0, np.bincount(owners, minlength=size).cumsum())
        return cls(starts, values[np.argsort(owners, kind="stable")])

    def __getitem__(self, owner: int) -> list[int]:
        return list(self.values[self.starts[owner] : self.starts[owner + 1]].tolist())

    @property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def gathered(self, owners: Ints) -> tuple[Ints, Ints]:
        """The values of these owners, each beside the place of its owner among them."""
        starts, lengths = self.starts[owners], self.starts[owners + 1] - self.starts[owners]
        taken = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        return np.repeat(np.arange(len(owners)), lengths), self.values[taken]
