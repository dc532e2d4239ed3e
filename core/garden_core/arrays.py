"""Array types, and the arithmetic that several parts share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Each row at length 1; a zero row stays zero."""
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def saturate(amount: Floats, half: float) -> Floats:
    """Rises from 0 towards 1, and passes 0.5 at `half`."""
    return np.asarray(1 - np.exp2(-amount / half))
