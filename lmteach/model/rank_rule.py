"""When a column is aliased: the floors that `solve.drop_aliased` is given, and `lt.rank`.

A column is aliased when the earlier ones leave less of it than

- 1e-7 of its length about its mean (a share of that for a product, and none for a power), or
- its rounding error, together with the rounding error that the earlier columns pass on to it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from lmteach import solve
from lmteach.arrays import EPSILON, Floats, Integers, lengths
from lmteach.errors import LmteachError
from lmteach.formula.columns import read_column
from lmteach.formula.design import MAX_COLUMNS, Design
from lmteach.formula.frame import Frame, numeric_array
from lmteach.formula.from_polars import from_polars
from lmteach.formula.syntax import variables_in_name
from lmteach.formula.terms import polynomial_parts
from lmteach.formula.values import Factor, Numbers
from lmteach.model.rows import triangle_of

ALIASING_TOLERANCE = 1e-7


class Precision(NamedTuple):
    """For each column of [X y], how finely it was stored, and its share of the usual tolerance."""

    rounding: Floats
    share: Floats

    @classmethod
    def of_design(cls, design: Design, source: Frame) -> "Precision":
        width, polynomial = len(design.names) + 1, source.formula.polynomial
        rounding, share = [EPSILON] * width, [1.0] * width
        numeric = {name: x for name, x in source.variables.items() if not isinstance(x, Factor)}
        arrays = {name: x.array for name, x in numeric.items() if isinstance(x, Numbers)}
        for term in design.terms:
            if names := [name for name in term.codings if name in numeric]:
                stored = (numeric[name].rounding for name in names if name not in polynomial)
                rounding[term.columns] = [max(stored, default=EPSILON)] * term.width
                own_share = tolerance_share(term.codings, polynomial, arrays)
                share[term.columns] = [own_share] * term.width
        return cls(*np.array([rounding, share]))


def tolerance_share(
    parts: Collection[str], is_power: Mapping[str, bool], numbers: Mapping[str, Floats]
) -> float:
    """The share of the usual tolerance for a column that is the product of `parts`.

    A power is judged by rounding error alone, and a product as if its numbers were centred.
    """
    if any(is_power.get(part) for part in parts):
        return 0.0
    share = 1.0
    if len(parts) > 1:
        for values in (numbers[part] for part in parts if part in numbers):
            low, high = float(values.min()), float(values.max())
            share *= min(1, (high - low) / (max(-low, high) or 1))
    return share


@dataclass(frozen=True)
class Triangle:
    """The triangle of the shifted [X y], and what the rank rule needs to know of each column."""

    R: Floats
    shift: Floats
    floor: Floats
    noise: Floats  # the length of each column's rounding error
    row_count: int

    @classmethod
    def from_folded(
        cls, R: Floats, shift: Floats, row_count: int, intercept: bool, precision: Precision
    ) -> "Triangle":
        """From a triangle that starts with a column of ones, wanted in the model or not."""
        spread = lengths(R[1:])
        unshifted = R[0] + R[0, 0] * shift
        size = np.hypot(spread, unshifted)
        if not intercept:
            R[0] = unshifted
            solve.leave_out(R, 0)
            R, shift, spread, size = R[1:, 1:], np.zeros(len(R) - 1), spread[1:], size[1:]
        noise = (precision.rounding + EPSILON) * size + 32 * EPSILON * spread
        floor = np.maximum(noise, precision.share * ALIASING_TOLERANCE * spread)
        return cls(R, shift, floor, noise, row_count)

    def select(self, columns: Sequence[int]) -> "Triangle":
        """The triangle of a model with these columns only, with no new pass over the rows."""
        chosen = [*columns, -1]
        R, shift = triangle_of(self.R[:, chosen]), self.shift[chosen]
        return Triangle(R, shift, self.floor[chosen], self.noise[chosen], self.row_count)

    def reduce(self) -> tuple[Floats, Integers, Floats, Floats]:
        """Apply the rule. Gives the new triangle, the kept columns, and their R and R⁻¹."""
        width = len(self.R) - 1
        kept: Integers
        if width <= self.row_count and (np.abs(self.R.diagonal()) > self.floor)[:-1].all():
            reduced, kept, R = self.R, np.arange(width), self.R[:-1, :-1]
        else:
            reduced, kept = solve.drop_aliased(self.R, self.floor, self.row_count)
            R = reduced[np.ix_(kept, kept)]
        inverse = lapack.dtrtri(R)[0] if len(kept) else R
        # Column j of R⁻¹ says how much of each earlier column's rounding error reaches what is left
        # of column j. Where that is all that is left, j is aliased too.
        is_noise = ~(self.noise[kept] @ np.abs(inverse) < 1)
        if not is_noise.any():
            return reduced, kept, R, inverse
        floor = self.floor.copy()
        floor[kept[is_noise.argmax()]] = np.inf
        return replace(self, floor=floor).reduce()


def independent_columns(
    matrix: Floats, rounding: Floats | float = EPSILON, share: Floats | float = 1
) -> Integers:
    """The columns of any matrix that the rank rule keeps."""
    row_count, width = matrix.shape
    table = np.zeros((row_count, width + 2), order="F")  # ones, the matrix, and zeros for y
    table[:, 0], table[:, 1:-1] = 1, matrix
    precision = Precision(*np.zeros((2, width + 1)))
    precision.rounding[:-1], precision.share[:-1] = rounding, share
    with np.errstate(all="ignore"):
        shift = solve.choose_shift(table, np.ones(row_count))
        table -= shift
        R = triangle_of(table)
        return Triangle.from_folded(R, shift, row_count, False, precision).reduce()[1]


def rank(X: Any) -> int:
    """How many columns `lm` would keep. R's `qr(X)$rank`.

    In a data frame from `model_matrix`, the names mark powers and interactions, as they do in `lm`.

    >>> import lmteach as lt
    >>> lt.rank([[1, 1, 2], [1, 2, 3], [1, 3, 4], [1, 5, 6]])
    2
    """
    try:
        table = pd.DataFrame(from_polars(X))
    except (ValueError, TypeError):
        raise LmteachError("X must be a data frame, a 2-D array or a list of rows.") from None
    if table.shape[1] > MAX_COLUMNS:
        raise LmteachError(f"X has {table.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if table.empty:
        return 0
    names = [str(name) for name in table.columns]
    values = [read_column(column.array, f"Column {name}") for name, column in table.items()]
    columns = np.array(
        [numeric_array(x, f"Column {n}") for n, x in zip(names, values, strict=True)]
    )
    if not (finite := np.isfinite(columns).all(axis=1)).all():
        raise LmteachError(f"Column {names[finite.argmin()]} has missing or infinite values.")
    rounding = np.array([getattr(value, "rounding", 0) for value in values])
    return len(independent_columns(columns.T, rounding, _tolerance_shares(names, columns)))


def _tolerance_shares(names: list[str], columns: Floats) -> Floats:
    parts = [variables_in_name(name) for name in names]
    is_power = polynomial_parts({text: tree for found in parts for text, tree in found.items()})
    numbers = dict(zip(names, columns, strict=True))
    for found, column in zip(parts, columns, strict=True):
        # In y ~ g/x, no column holds x alone, but the entries of gA:x that are not zero are x's.
        if len(absent := found.keys() - numbers.keys()) and len(found) > 1 and column.any():
            numbers[max(absent, key=list(found).index)] = column[column != 0]
    return np.array([tolerance_share(found, is_power, numbers) for found in parts])
