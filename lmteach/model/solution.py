"""The coefficients from a problem's triangle, and the digits that QR loses on a hard problem.

At the exact solution Xᵀe = 0. For a computed one, RᵀR δ = Xᵀe gives the correction δ, but only
if e and Xᵀe are themselves computed with about twice the digits. So each is carried as a pair of
doubles, high + low, through sums and products whose rounding error is recovered exactly.
"""

import math
from functools import cached_property

import numpy as np

from lmteach import solve
from lmteach.arrays import EPSILON, Floats, Integers, lengths
from lmteach.model.rank_rule import Triangle
from lmteach.model.rows import Blocks, Rows

Pair = tuple[Floats, Floats]
_MOST_STEPS = 4
_SMALL_PROBLEM_CELLS = 200_000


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


def needs_refinement(solution: Solution) -> bool:
    """Whether the usual bound on QR's error puts a coefficient or the residual in doubt."""
    triangle, kept, residual = solution.triangle, solution.kept, solution.residual_norm
    if not len(kept):
        return False
    norms = lengths(solution.R)
    size = math.hypot(*solution.effects.tolist(), *(norms * solution.shifted_coef).tolist())
    condition = solution.condition
    error = solution.unscaled_errors * (size + condition * residual)
    error[0] += abs(triangle.shift[-1]) + np.abs(triangle.shift[kept] * solution.coef).sum()
    # Refining takes ten times as long as a fit, so a large problem asks for fewer digits.
    is_small = triangle.row_count * len(kept) <= _SMALL_PROBLEM_CELLS
    tolerance = (2e-14 if is_small else 1e-10) / EPSILON
    scale = np.abs(solution.coef)
    # In an easy fit, a coefficient near zero is judged beside its standard error.
    if condition < 10:
        scale = np.maximum(
            scale, solution.unscaled_errors * residual / math.sqrt(triangle.row_count)
        )
    return bool((error > tolerance * scale).any() or size > tolerance * residual)


def refine(problem: Rows, solution: Solution) -> Floats:
    """Correct the solution in place. Gives its residuals."""
    shift, norms = solution.triangle.shift, lengths(solution.R)
    coef, step = solution.shifted_coef, np.zeros(len(solution.kept))
    for _ in range(_MOST_STEPS):
        coef = coef + step
        residuals, gradient = _residuals_and_gradient(problem, solution, coef)
        step = solution.inverse @ (solution.inverse.T @ gradient)
        error_of_step = lengths(step * norms) * min(1, solution.condition**2 * EPSILON)
        if error_of_step <= EPSILON * lengths(coef * norms):
            break
    for rows, block in solution.blocks(problem):
        residuals[rows] -= step @ block
    # What is left of a coefficient that is exactly zero would differ from machine to machine.
    vanishing = EPSILON**1.75 * solution.unscaled_errors * lengths(solution.triangle.R[:, -1])
    shifted_coef = np.where(np.abs(coef + step) > vanishing, coef + step, 0.0)
    given = shifted_coef.copy()
    if problem.design.intercept:
        moved = [*_product(-shift[solution.kept], coef), -shift[solution.kept] * step]
        given[0] = math.fsum([shift[-1], coef[0], step[0], *np.concatenate(moved)])
        if abs(given[0]) <= vanishing[0]:
            given[0] = 0
    solution.shifted_coef, solution.coef = shifted_coef, given + 0.0
    solution.residual_norm = float(lengths(problem.weights.scale(residuals)))
    return residuals


def _residuals_and_gradient(problem: Rows, solution: Solution, coef: Floats) -> Pair:
    """e = y - Xβ, and XᵀWe, for the shifted columns."""
    columns = np.append(solution.kept, -1)
    shift = solution.triangle.shift[columns, None]
    # Powers of two bring every column near 1 without rounding, so that no product overflows.
    scale = np.ldexp(1.0, -np.frexp(lengths(solution.triangle.R[:, columns]))[1].clip(-1000, 1000))
    multipliers = (np.append(-coef, 1) * scale[-1] / scale)[:, None]
    residuals, parts = np.empty(problem.size), []
    for rows, block in problem.blocks(cells=2**14):
        x, x_low = _sum(block[columns], -shift)
        x, x_low = x * scale[:, None], x_low * scale[:, None]
        high, low = _product(x, multipliers)
        e, e_low = _total(high, low + x_low * multipliers, axis=0)
        residuals[rows] = e / scale[-1]
        if problem.weights.are_given:
            weights = problem.weights.array[rows]
            (e, low), e_low = _product(e, weights), e_low * weights
            e_low = e_low + low
        high, low = _product(x, e)
        parts.append(_total(high, low + x * e_low + x_low * e, axis=1))
    highs, lows = np.array(parts).swapaxes(0, 1)
    return residuals, _total(highs, lows, axis=0)[0][:-1] / scale[:-1] / scale[-1]


def _sum(a: Floats, b: Floats) -> Pair:
    """a + b, and exactly what rounding lost (Knuth)."""
    total = a + b
    b_as_added = total - a
    return total, (a - (total - b_as_added)) + (b - b_as_added)


def _halves(a: Floats) -> Pair:
    """Two 26-bit halves, whose products with other halves are exact."""
    high = ((a.view(np.int64) + (1 << 26)) & -(1 << 27)).view(np.float64)
    return high, a - high


def _product(a: Floats, b: Floats) -> Pair:
    """a × b, and exactly what rounding lost (Dekker)."""
    product, (a1, a2), (b1, b2) = a * b, _halves(a), _halves(b)
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _total(high: Floats, low: Floats, axis: int) -> Pair:
    """A sum of pairs. The high parts are rounded to a grid on which adding them is exact."""
    grid = np.ldexp(2.0, np.frexp(np.abs(high).sum(axis=axis, keepdims=True))[1])
    coarse = (high + grid) - grid
    return _sum(coarse.sum(axis=axis), ((high - coarse) + low).sum(axis=axis))
