"""The solver's four steps, run on a problem's rows, and their results."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lmteach import solve
from lmteach.arrays import Flags, Floats, Integers, lengths, times_triangle
from lmteach.errors import LmteachError
from lmteach.model.folding import fold_all
from lmteach.model.rank_rule import ALIASING_TOLERANCE, Precision, Triangle
from lmteach.model.rows import Blocks, Rows
from lmteach.model.weights import Weights


class Combination(NamedTuple):
    """Linear combinations Lβ of the coefficients, one for each row of L."""

    estimate: Floats
    whitened: Floats  # LR⁻¹, whose rows' lengths are the standard errors if σ is 1
    estimable: Flags


@dataclass(frozen=True)
class Solution:
    """A solved problem. Its arrays are for the kept columns, shifted, unless a comment differs."""

    triangle: Triangle
    reduced: Floats  # the triangle once the aliased columns have been left out
    kept: Integers
    R: Floats
    inverse: Floats
    effects: Floats  # Qᵀy
    shifted_coef: Floats
    coef: Floats  # for the columns as they were given
    residual_norm: float

    @classmethod
    def of_rows(cls, rows: Rows, precision: Precision) -> "Solution":
        design = rows.design
        R, shift = fold_all(rows)
        if not np.isfinite(R).all():
            column = int(np.isfinite(R).all(axis=0).argmin()) - (0 if design.intercept else 1)
            raise LmteachError(
                f"{[*design.names, 'The response'][column]} is too large to compute with: "
                "its values overflow. Rescale it, as with larger units."
            )
        return cls.of(
            Triangle.from_folded(R, shift, rows.weights.count, design.intercept, precision)
        )

    @classmethod
    def of(cls, triangle: Triangle) -> "Solution":
        reduced, kept, R, inverse = triangle.reduce()
        shifted_coef = coef = np.zeros(0)
        if len(kept):
            shifted_coef = solve.back_substitute(reduced, kept)
            coef = solve.undo_shift(shifted_coef, triangle.shift, kept)
        effects, residual_norm = reduced[kept, -1], abs(float(reduced[-1, -1]))
        return cls(triangle, reduced, kept, R, inverse, effects, shifted_coef, coef, residual_norm)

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
    def condition(self) -> float:
        """An estimate of the condition number, with every column scaled to length 1."""
        return float(np.abs(lengths(self.R)[:, None] * self.inverse).max(initial=1))

    @cached_property
    def aliased(self) -> Integers:
        is_aliased = np.ones(len(self.reduced) - 1, dtype=bool)
        is_aliased[self.kept] = False
        return is_aliased.nonzero()[0]

    @cached_property
    def aliases(self) -> Floats:
        """Each aliased column as a combination of the kept ones."""
        return np.asarray(self.inverse @ self.reduced[np.ix_(self.kept, self.aliased)])

    def blocks(self, rows: Rows) -> Blocks:
        """Blocks of X as this solution saw it: shifted, and without the aliased columns."""
        for stretch, block in rows.blocks(self.triangle.shift):
            yield stretch, block[self.kept] if len(self.aliased) else block[:-1]

    def shifted_fit(self, rows: Rows) -> Floats:
        """Xβ̂ on any rows, less the shift of y."""
        coef = np.zeros(len(self.reduced) - 1)
        coef[self.kept] = self.shifted_coef
        return rows.times(self.triangle.shift, coef)

    def combine(self, shifted: Floats, weights: Weights) -> Combination:
        """Lβ̂, for rows of L that are in shifted columns. `weights` are those of the fit.

        Each aliased column of X is a combination of the kept ones. A row of L is estimable when its
        aliased entries are the same combinations of its kept entries.
        """
        aliased, triangle = self.aliased, self.triangle
        kept = shifted[:, self.kept] if len(aliased) else shifted
        estimate = np.einsum("ij,j", kept, self.shifted_coef)
        whitened = times_triangle(kept, self.inverse)
        if not len(aliased):
            return Combination(estimate, whitened, np.ones(len(shifted), dtype=bool))
        gaps = np.abs(shifted[:, aliased] - kept @ self.aliases)
        # X's own rows obey those combinations only this closely.
        slack = np.abs(self.reduced.diagonal()[aliased]) + triangle.noise[aliased]
        slack *= 2 * np.sqrt(weights.total / weights.lightest)
        slack += ALIASING_TOLERANCE * lengths(triangle.R[:, aliased])
        is_tied = gaps <= lengths(whitened, axis=1)[:, None] * slack
        return Combination(estimate, whitened, np.asarray(is_tied.all(axis=1)))
