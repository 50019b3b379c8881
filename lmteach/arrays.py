"""The array types that the library passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)


def lengths(array: Floats, axis: int = 0) -> Floats:
    """Euclidean norms along an axis, even where the squares would overflow or underflow."""
    if array.size < 2000:
        return np.asarray(np.hypot.reduce(array, axis=axis, initial=0.0))
    largest = np.abs(array).max(axis=axis, keepdims=True, initial=1e-300)
    return np.asarray(np.linalg.norm(array / largest, axis=axis) * largest.squeeze(axis))
