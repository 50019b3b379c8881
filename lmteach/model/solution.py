"""The solver's last steps, run on a problem's triangle, and their results."""

from functools import cached_property

import numpy as np

from lmteach import solve
from lmteach.arrays import Floats, Integers, lengths
from lmteach.model.rank_rule import Triangle
from lmteach.model.rows import Blocks, Rows


class Solution:
    """A solved problem. `reduced` is its triangle once the aliased columns have been left out.

    The other arrays cover the `kept` columns. They are for the shifted columns, apart from `coef`
    and `root`, which are for the columns as they were given.
    """

    def __init__(self, triangle: Triangle) -> None:
        self.triangle = triangle
        self.reduced, self.kept, self.R, self.inverse = triangle.reduce()
        self.shifted_coef = self.coef = np.zeros(0)
        if len(self.kept):
            self.shifted_coef = solve.back_substitute(self.reduced, self.kept)
            self.coef = solve.undo_shift(self.shifted_coef, triangle.shift, self.kept)
        self.effects = self.reduced[self.kept, -1]  # Qᵀy
        self.residual_norm = abs(float(self.reduced[-1, -1]))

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
