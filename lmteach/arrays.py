"""Array types and products that the library shares.

numpy and scipy each bring a pool of threads, and the two slow each other badly when a loop
alternates between them. The solver is scipy's, so large products use scipy's too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Sizes = Callable[[Floats], Floats]  # gives a length for each row of a matrix

EPSILON = float(np.finfo(float).eps)


def lengths(array: Floats, axis: int = 0) -> Floats:
    """Euclidean norms along an axis, even where the squares would overflow or underflow."""
    if array.size < 2000:
        return np.asarray(np.hypot.reduce(array, axis=axis, initial=0.0))
    squares = np.einsum("...i,...i", *[np.moveaxis(array, axis, -1)] * 2)
    if 1e-280 < squares.min() <= squares.max() < np.inf:
        return np.asarray(np.sqrt(squares))
    largest = np.abs(array).max(axis=axis, keepdims=True, initial=1e-300)
    return np.asarray(np.linalg.norm(array / largest, axis=axis) * largest.squeeze(axis))


def are_close(a: Floats | float, b: Floats | float) -> bool:
    """Whether two columns are the same but for rounding."""
    return bool(np.all(a == b) or np.allclose(a, b, rtol=4 * EPSILON, atol=0))


def times_triangle(rows: Floats, upper: Floats) -> Floats:
    """`rows @ upper`, for an upper triangular matrix."""
    return np.asarray(blas.dtrmm(1.0, upper, rows, side=1)) if rows.size else rows.copy()


def dot_rows(a: Floats, b: Floats) -> Floats:
    """`a @ b.T`."""
    return np.asarray(blas.dgemm(1.0, b.T, a.T, trans_a=True).T)
