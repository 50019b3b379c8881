"""Least squares by QR: X = QR, so Rβ = Qᵀy, and back-substitution gives β.

Factor [X y] as one matrix. Its triangle then holds everything that a fit needs, and Q is never
formed:

    ┌ R   Qᵀy ┐
    └ 0   ‖e‖ ┘

Rows are folded into the triangle a block at a time, so X is never held whole either. Every
column first has a value near its mean taken off (its shift). With an intercept that changes no
slope, and it keeps the digits of data that sit far from zero, such as years and timestamps.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from lmteach.arrays import EPSILON, Floats, Integers, lengths

ALIASING_TOLERANCE = 1e-7


def fold(R: Floats, rows: Floats) -> Floats:
    """The triangle of R stacked on more rows, by Householder reflections. Overwrites both."""
    panel = min(len(R), 32 if len(R) > 100 else 16 if len(R) > 40 else 6)
    folded: Floats = lapack.dtpqrt(0, panel, R, rows, overwrite_a=True, overwrite_b=True)[0]
    return folded


def triangle_of(matrix: Floats) -> Floats:
    """The R of a matrix's QR decomposition."""
    width = matrix.shape[1]
    return fold(np.zeros((width, width), order="F"), np.array(matrix, order="F"))


def _leave_out(R: Floats, j: int) -> None:
    """Give column j's row back to the later columns, as if j had never been there."""
    R[j + 1 :, j + 1 :] = fold(R[j + 1 :, j + 1 :], R[j : j + 1, j + 1 :].copy())
    R[j, j + 1 :] = 0


@dataclass(frozen=True)
class Triangle:
    """The triangle of the shifted [X y], and what the rank rule needs to know of each column."""

    R: Floats
    shift: Floats
    floor: Floats  # a column is aliased when the earlier ones leave no more of it than this
    noise: Floats  # the length of each column's rounding error
    rows: int

    @classmethod
    def from_folded(
        cls,
        R: Floats,
        shift: Floats,
        rows: int,
        intercept: bool,
        rounding: Floats,
        tolerance: Floats,
    ) -> "Triangle":
        """From a triangle that starts with a column of ones, wanted in the model or not."""
        spread = lengths(R[1:])
        unshifted = R[0] + R[0, 0] * shift
        size = np.hypot(spread, unshifted)
        if not intercept:
            R[0] = unshifted
            _leave_out(R, 0)
            R, shift, spread, size = R[1:, 1:], np.zeros(len(R) - 1), spread[1:], size[1:]
        noise = (rounding + EPSILON) * size + 32 * EPSILON * spread
        floor = np.maximum(noise, tolerance * ALIASING_TOLERANCE * spread)
        return cls(R, shift, floor, noise, rows)

    def select(self, columns: Sequence[int]) -> "Triangle":
        """The triangle of a model with these columns only, with no new pass over the rows."""
        chosen = [*columns, -1]
        R = triangle_of(self.R[:, chosen])
        return Triangle(R, self.shift[chosen], self.floor[chosen], self.noise[chosen], self.rows)


@dataclass(frozen=True)
class Solution:
    """Arrays here cover the kept columns, and refer to the shifted ones unless they say not."""

    triangle: Triangle
    reduced: Floats  # the triangle once the aliased columns have been left out
    kept: Integers
    R: Floats
    inverse: Floats
    effects: Floats  # Qᵀy
    shifted_coef: Floats
    coef: Floats  # for the columns as they were given
    residual_norm: float

    @cached_property
    def root(self) -> Floats:
        """A square root of (XᵀX)⁻¹, for the columns as they were given."""
        root = self.inverse.copy()
        root[:1] -= self.triangle.shift[self.kept] @ self.inverse
        return root

    @cached_property
    def unscaled_errors(self) -> Floats:
        """The standard errors if σ were 1."""
        return lengths(self.root, axis=1)

    @cached_property
    def aliased(self) -> Integers:
        return np.delete(np.arange(len(self.reduced) - 1), self.kept)

    @cached_property
    def aliases(self) -> Floats:
        """Each aliased column as a combination of the kept ones."""
        return np.asarray(self.inverse @ self.reduced[np.ix_(self.kept, self.aliased)])


def solve(triangle: Triangle) -> Solution:
    """Take the columns in order, leave out the aliased ones, and back-substitute."""
    reduced, kept = _reduce(triangle)
    R = reduced[:-1, :-1] if len(kept) == len(reduced) - 1 else reduced[np.ix_(kept, kept)]
    residual_norm = abs(float(reduced[-1, -1]))
    if not len(kept):
        none = np.zeros(0)
        return Solution(triangle, reduced, kept, R, R, none, none, none, residual_norm)
    inverse = lapack.dtrtri(R)[0]
    # Column j of R⁻¹ says how much of each earlier column's rounding error reaches what is left
    # of column j. Where that is all that is left, j is aliased too.
    is_noise = ~(triangle.noise[kept] @ np.abs(inverse) < 1)
    if is_noise.any():
        floor = triangle.floor.copy()
        floor[kept[is_noise.argmax()]] = np.inf
        return solve(replace(triangle, floor=floor))
    effects = reduced[kept, -1]
    shifted_coef = lapack.dtrtrs(R, effects)[0]
    coef = shifted_coef.copy()
    coef[0] += triangle.shift[-1] - triangle.shift[kept] @ shifted_coef
    return Solution(triangle, reduced, kept, R, inverse, effects, shifted_coef, coef, residual_norm)


def _reduce(triangle: Triangle) -> tuple[Floats, Integers]:
    R, width = triangle.R, len(triangle.R) - 1
    if width <= triangle.rows and (np.abs(R.diagonal()) > triangle.floor)[:-1].all():
        return R, np.arange(width)
    R = R.copy(order="F")
    kept: list[int] = []
    for j in range(width):
        if abs(R[j, j]) > triangle.floor[j] and len(kept) < triangle.rows:
            kept.append(j)
        else:
            _leave_out(R, j)
    return R, np.array(kept, dtype=int)


def independent_columns(
    matrix: Floats, rounding: Floats | float = EPSILON, tolerance: Floats | float = 1
) -> Integers:
    """The columns of any matrix that the rank rule keeps."""
    rows, width = matrix.shape
    table, shift = np.zeros((rows, width + 2), order="F"), np.zeros(width + 2)
    shift[1:-1] = np.einsum("i,ij", np.full(rows, 1 / rows), matrix)
    table[:, 0] = 1
    np.subtract(matrix, shift[1:-1], out=table[:, 1:-1])
    R = fold(np.zeros((width + 2, width + 2), order="F"), table)
    precision, share = np.zeros((2, width + 1))
    precision[:-1], share[:-1] = rounding, tolerance
    with np.errstate(all="ignore"):
        return solve(Triangle.from_folded(R, shift, rows, False, precision, share)).kept
