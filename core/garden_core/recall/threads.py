"""Which memories are read together: neighbouring lines, and all that was written at one sitting."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from garden_core.arrays import Flags, Floats, Ints
from garden_core.clock import DAY

_LOOSE_BOND = 0.15


@dataclass(frozen=True, eq=False)
class Threads:
    sitting: Ints
    """For each row, its run of rows from one file and one day."""
    starts: Ints
    """For each sitting, its first row."""
    spoken: Flags
    """A turn of a conversation, which leans on those round it. Most neighbouring bullets are strangers."""
    bond: Floats
    """How much a row's neighbours say about it."""
    joined: dict[int, Flags]
    """By distance, whether the row so far above is of the same sitting."""

    @classmethod
    def of(cls, columns: NDArray[Any], labels: Ints) -> "Threads":
        file, day = columns["file"], np.floor(columns["created"] / DAY)
        opens = np.append(True, (file[1:] != file[:-1]) | (day[1:] != day[:-1]))
        sitting = np.cumsum(opens) - 1
        joined = {step: _shifted(sitting + 1, step) == sitting + 1 for step in (1, 2, 3, -1, -2, -3)}
        near = {step: _shifted(labels, step) * same for step, same in joined.items()}
        speaks_again = np.any([label == labels for label in near.values()], axis=0)
        is_answered = np.any([(label != labels) & (label > 0) for label in near.values()], axis=0)
        spoken = (labels > 0) & speaks_again & is_answered
        bond = np.where(spoken, 1, _LOOSE_BOND).astype(np.float32)
        return cls(sitting, np.flatnonzero(opens), spoken, bond, joined)

    def above(self, values: Floats, step: int = 1) -> Floats:
        """The value of the row so far above, or below if negative; 0 past the end of the sitting."""
        return np.asarray(_shifted(values, step) * self.joined[step])

    def around(self, values: Floats, shares: dict[int, float]) -> Floats:
        """What each row's neighbours lend it, by their distance."""
        lent = sum(share * self.above(values, step) for step, share in shares.items())
        return np.asarray(self.bond * lent)

    def towards(self, own: Floats, by_sitting: Floats) -> Floats:
        """Each row's value, drawn towards its sitting's as far as its bond goes."""
        return np.asarray(own + self.bond * (by_sitting[self.sitting] - own))


def _shifted(values: NDArray[Any], step: int) -> NDArray[Any]:
    shifted = np.zeros_like(values)
    if step > 0:
        shifted[step:] = values[:-step]
    else:
        shifted[:step] = values[-step:]
    return shifted
