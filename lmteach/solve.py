"""Least squares by QR, as in chapter 04: X = QR, so Rβ = Qᵀy, and back-substitution gives β.

Put y beside X, and take the QR decomposition of that table, [X y]. Its triangle holds all that a
fit needs, so Q is never formed:

    ┌ R   Qᵀy  ┐
    └ 0   √RSS ┘

There are four steps: shift, fold, drop aliased columns, back-substitute. In this small case the
columns are ones, a year, the same year in months, and y, which rises by 2 a year.

>>> table = np.array([[1, 2001, 24012, 3.0], [1, 2002, 24024, 6.0], [1, 2003, 24036, 7.0]])
>>> shift = choose_shift(table, weights=np.ones(3))
>>> triangle = fold(np.zeros((4, 4)), table - shift)
>>> triangle, kept = drop_aliased(triangle, floor=np.full(3, 1e-7), row_count=3)
>>> kept  # the months add nothing to the years
array([0, 1])
>>> shifted_coef = back_substitute(triangle, kept)
>>> undo_shift(shifted_coef, shift, kept).round(2).tolist()
[-3998.67, 2.0]

`lmteach/model/` calls these steps. It supplies the rows a block at a time, and sets the floors.
`Floats` and `Integers` are numpy arrays, and EPSILON is the rounding error of one operation.
"""

import numpy as np
from scipy.linalg import lapack

from lmteach.arrays import EPSILON, Floats, Integers
from lmteach.progress_bar import each  # `each(items)` loops, with a progress bar if that is slow.


def choose_shift(table: Floats, weights: Floats) -> Floats:
    """The value to take off each column of [X y]: its mean, or 0 for the first column, of ones.

    The intercept makes up for any shift, so no slope changes. Data that sit far from zero, such
    as years, then keep their digits. Without weights, every row has the weight 1.
    """
    means = np.einsum("i,ij", weights / weights.sum(), table)  # each column's weighted mean
    # A constant column must shift to exactly zero, or rounding would pass for a new part. So where
    # a mean is within rounding error of one row's value, that value is taken in its place.
    one_row = table[weights.argmax()]  # any row would do, unless its weight is 0
    is_constant = np.abs(means - one_row) < len(table) * EPSILON * np.abs(one_row)
    shift: Floats = np.where(is_constant, one_row, means)
    shift[0] = 0
    return shift


def fold(triangle: Floats, rows: Floats, panel: int = 6) -> Floats:
    """Stack a triangle on more rows, and make a triangle of the stack again.

    A triangle has the same lengths and dot products of columns as the rows that it came from, so
    it can stand in for them. Start from zeros, fold in one block of rows after another, and the
    whole table need never be in memory. Both arguments may be overwritten.
    """
    # dtpqrt is LAPACK's quick way to np.linalg.qr(np.vstack([triangle, rows]), mode="r").
    # Its 0 says that the rows have no special shape, and `panel` affects only its speed.
    panel = min(panel, len(triangle))
    folded: Floats = lapack.dtpqrt(0, panel, triangle, rows, overwrite_a=True, overwrite_b=True)[0]
    return folded


def drop_aliased(triangle: Floats, floor: Floats, row_count: int) -> tuple[Floats, Integers]:
    """Go through X's columns in order. Gives the new triangle, and the positions of those kept.

    The diagonal entry of column j is the length of its new part: what the earlier columns cannot
    reproduce. If that is no more than `floor[j]`, the column is aliased, and gets no coefficient.
    """
    triangle = triangle.copy(order="F")  # stored column by column, as LAPACK prefers
    kept: list[int] = []
    for j in each(range(len(triangle) - 1), "columns"):  # The last column is y.
        if len(kept) == row_count:  # n rows can never determine more than n coefficients.
            break
        new_part = abs(triangle[j, j])
        if new_part > floor[j]:
            kept.append(j)
        else:
            leave_out(triangle, j)
    return triangle, np.array(kept, dtype=int)


def leave_out(triangle: Floats, j: int) -> None:
    """Change the triangle to what it would be, to the right of column j, had j never been there.

    Row j holds each later column's projection on the j-th q. With no such q, that projection is
    still part of what is new in the column, so row j is folded into the rows below it.
    """
    later = slice(j + 1, None)
    row_j = triangle[j : j + 1, later].copy()
    triangle[later, later] = fold(triangle[later, later], row_j)
    triangle[j, later] = 0


def back_substitute(triangle: Floats, kept: Integers) -> Floats:
    """Solve Rβ = Qᵀy for the kept columns, from the last coefficient up to the first."""
    R = triangle[kept][:, kept]
    effects = triangle[kept, -1]  # Qᵀy
    coef: Floats = lapack.dtrtrs(R, effects)[0]  # LAPACK's back-substitution
    return coef


def undo_shift(coef: Floats, shift: Floats, kept: Integers) -> Floats:
    """The coefficients of the columns as they were given. Only the intercept changes.

    y − ȳ = a + b(x − x̄) is the line y = (a + ȳ − b x̄) + b x.
    """
    unshifted = coef.copy()
    unshifted[0] += shift[-1] - shift[kept] @ coef
    return unshifted
