"""Columns whose combinations are curves: orthogonal polynomials, and R's `bs` and `ns`.

For a polynomial, multiply the last column by x, take away its overlap with every earlier column,
and scale what is left to length 1. The overlaps are a recipe that gives it at new points too.

A spline is a piecewise polynomial that joins smoothly. `bs` and `ns` start from B-splines, which
scipy evaluates. Their sum is 1 everywhere, so the first is left out unless `intercept = TRUE`. A
natural spline keeps only the combinations that do not bend at the two boundary knots, and goes on
from there in straight lines.
"""

from typing import Any

import numpy as np

from lmteach.arrays import Floats, lengths
from lmteach.errors import LmteachError, warn
from lmteach.formula.operators import Learn, Operand, Option, numeric, present, scalar, whole
from lmteach.formula.values import Basis


def orthogonalise(x: Floats, degree: int) -> tuple[Floats, Floats]:
    """The polynomials of degree 0 to `degree` at x, one in each row, and their recipe."""
    basis, recipe = np.ones((degree + 1, len(x))), np.zeros((degree + 1, degree + 1))
    recipe[0, 0] = np.sqrt(len(x))
    basis[0] /= recipe[0, 0]
    for k in range(1, degree + 1):
        column = x * basis[k - 1]
        for _ in range(2):  # the second pass removes the rounding error of the first
            overlap = basis[:k] @ column
            column -= overlap @ basis[:k]
            recipe[k, :k] += overlap
        recipe[k, k] = lengths(column)
        basis[k] = column / recipe[k, k]
    return basis, recipe


def follow_recipe(x: Floats, recipe: Floats) -> Floats:
    """The same polynomials at any points."""
    basis = np.full((len(recipe), len(x)), 1 / recipe[0, 0])
    for k in range(1, len(recipe)):
        basis[k] = (x * basis[k - 1] - recipe[k, :k] @ basis[:k]) / recipe[k, k]
    return basis


MAX_SPLINE_DEGREE = 20
MAX_COLUMNS = 500


def bs(
    learn: Learn,
    x: Operand,
    df: Operand | None = None,
    knots: Operand | None = None,
    degree: Option = 3,
    intercept: Option = 0,
    Boundary_knots: Operand | None = None,
) -> Basis:
    power = whole(degree, "degree", 1, MAX_SPLINE_DEGREE)
    left_out = 0 if scalar(intercept, "intercept") else 1

    def functions() -> Any:
        inner, ends = _knots(x, df, knots, Boundary_knots, power + 1 - left_out)
        return _spline(inner, ends, power, np.eye(len(inner) + power + 1)[:, left_out:])

    spline, values = learn(functions), np.atleast_1d(numeric(x).array)
    ends = spline.t[[0, -1]]
    if beyond := np.count_nonzero((values < ends[0]) | (values > ends[1])):
        warn(
            f"{beyond} of {len(values)} values lie outside the boundary knots, {ends[0]:g} and "
            f"{ends[1]:g}, where the curve is an extrapolated polynomial. ns() goes on straight."
        )
    return _basis(spline(values))


def ns(
    learn: Learn,
    x: Operand,
    df: Operand | None = None,
    knots: Operand | None = None,
    intercept: Option = 0,
    Boundary_knots: Operand | None = None,
) -> Basis:
    left_out = 0 if scalar(intercept, "intercept") else 1

    def functions() -> Any:
        inner, ends = _knots(x, df, knots, Boundary_knots, 2 - left_out)
        cubics = np.eye(len(inner) + 4)[:, left_out:]
        bends = _spline(inner, ends, 3, cubics)(ends, 2).T + 0.0
        # The last columns of Q are orthogonal to both bends. R's columns are the same ones.
        return _spline(inner, ends, 3, cubics @ np.linalg.qr(bends, "complete")[0][:, 2:])

    natural, values = learn(functions), np.atleast_1d(numeric(x).array)
    within = values.clip(natural.t[0], natural.t[-1])
    columns = natural(within)
    if (beyond := np.flatnonzero(np.abs(values - within) > 0)).size:
        columns[beyond] += natural(within[beyond], 1) * (values - within)[beyond, None]
    return _basis(columns)


def _basis(columns: Floats) -> Basis:
    return Basis(np.ascontiguousarray(columns.T), "spline")


def _spline(inner: Floats, ends: Floats, degree: int, combinations: Floats) -> Any:
    from scipy.interpolate import BSpline

    knots = np.concatenate([np.full(degree + 1, ends[0]), inner, np.full(degree + 1, ends[1])])
    return BSpline.construct_fast(knots, np.ascontiguousarray(combinations), degree)


def _constants(given: Operand, name: str) -> Floats:
    items = given if isinstance(given, list) else [given]
    return np.sort([scalar(item, f"each of {name}") for item in items])


def _knots(
    x: Operand, df: Operand | None, knots: Operand | None, boundary: Operand | None, fewest: int
) -> tuple[Floats, Floats]:
    """The inner knots and the two boundary knots. With no inner knot there are `fewest` columns."""
    values = present(x)
    ends = np.array([values.min(), values.max()])
    if boundary is not None:
        ends = _constants(boundary, "Boundary.knots")
    if len(ends) != 2 or ends[0] == ends[1]:
        raise LmteachError("a spline needs two different boundary knots, and values that vary.")
    if knots is not None:
        inner = _constants(knots, "knots")
        if df is not None and scalar(df, "df") != len(inner) + fewest:
            raise LmteachError(f"these knots give df = {len(inner) + fewest}. Give df or knots.")
        if not (ends[0] < inner[0] <= inner[-1] < ends[1] and len(inner) + fewest <= MAX_COLUMNS):
            raise LmteachError(
                f"knots must lie strictly between {ends[0]:g} and {ends[1]:g}, the boundary knots, "
                f"and give at most {MAX_COLUMNS} columns."
            )
        return inner, ends
    count = 0 if df is None else whole(df, "df", fewest, MAX_COLUMNS) - fewest
    inside = values[(values >= ends[0]) & (values <= ends[1])]
    if not len(inside):
        raise LmteachError("no value lies between the boundary knots.")
    # These are np.quantile's values, in a tenth of its time on a small table.
    places = np.arange(1, count + 1) / (count + 1) * (len(inside) - 1)
    inner = np.interp(places, np.arange(len(inside)), np.sort(inside))
    return _moved_inside(inner, ends), ends


def _moved_inside(inner: Floats, ends: Floats) -> Floats:
    """Tied values can put a quantile on the boundary. As in R, it moves 1/8 way to the next."""
    for end in ends:
        if not (on_end := inner == end).any():
            continue
        if on_end.all():
            raise LmteachError(
                f"so many values are {end:g} that every knot falls there. Give knots."
            )
        nearest = inner[~on_end][np.abs(inner[~on_end] - end).argmin()]
        inner = np.where(on_end, end + (nearest - end) / 8, inner)
        warn(f"so many values are {end:g} that knots fell there. They were moved just inside.")
    return inner
