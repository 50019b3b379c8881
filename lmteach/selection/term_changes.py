"""What dropping or adding one term does to a model that lies within a larger one.

The larger model's triangle stands in for the rows, so their number does not matter to the time.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lmteach.arrays import Floats, lengths
from lmteach.formula.terms import Term
from lmteach.formula.update import narrowed
from lmteach.model.folding import triangle_of
from lmteach.model.model import Model
from lmteach.model.rank_rule import Triangle
from lmteach.model.rounding_error import response_noise
from lmteach.model.solution import Solution
from lmteach.model.submodels import wald
from lmteach.model.update import design_like


class Change(NamedTuple):
    """The rank and the RSS after a term has been dropped or added."""

    rank: int
    rss: float


class Submodel:
    """Some of the largest model's terms, in the order given, solved on the same rows."""

    def __init__(self, largest: Model, terms: Sequence[Term]) -> None:
        self._largest, self.terms = largest, list(terms)
        self._triangle, self._columns = _locate(largest, terms)
        self._solution = _solve(self._triangle, self._chosen(self._columns))
        self.rank = len(self._solution.kept)
        self.rss = self._rss_at(self.rank, self._solution.residual_norm**2)

    @property
    def is_perfect(self) -> bool:
        return self._largest.is_perfect and self.rss <= response_noise(self._largest) ** 2

    def _rss_at(self, rank: int, rss: float) -> float:
        return rss if rank < self._largest.nobs else 0.0

    def _chosen(self, columns: dict[Term, range], without: Term = ()) -> list[int]:
        slopes = (j for term in self.terms if term != without for j in columns[term])
        return [*range(self._largest.design.first_slope), *slopes]

    def without_each(self, terms: Sequence[Term]) -> list[Change]:
        """The fit without each term's columns."""
        solution, chosen = self._solution, np.array(self._chosen(self._columns))
        row_of = {j: row for row, j in enumerate(chosen[solution.kept].tolist())}
        tied = set(chosen[_tied(solution)].tolist())
        # The rise in RSS from dropping one column is its t², times σ².
        rises = np.square(solution.coef / solution.unscaled_errors).tolist()
        changes = []
        for term in terms:
            own = self._columns[term]
            if tied.isdisjoint(own):
                rows = slice(row_of[own[0]], row_of[own[-1]] + 1)
                rise = rises[rows.start]
                if len(own) > 1:
                    rise = wald(solution.root[rows], solution.coef[rows])
                changes.append(Change(self.rank - len(own), self.rss + rise))
            else:
                rest = _solve(self._triangle, self._chosen(self._columns, without=term))
                changes.append(Change(len(rest.kept), rest.residual_norm**2))
        return changes

    def with_each(self, terms: Sequence[Term]) -> list[Change]:
        """The fit with each term's columns too."""
        if not terms:
            return []
        triangle, columns = _locate(self._largest, sorted([*self.terms, *terms], key=len))
        chosen, solution = self._chosen(columns), self._solution
        if triangle is not self._triangle:
            solution = _solve(triangle, chosen)
        kept = [chosen[j] for j in solution.kept]
        left = _new_parts(triangle, solution, kept, [j for term in terms for j in columns[term]])
        is_new, sums = _one_at_a_time(left)
        changes, start = [], 0
        for term in terms:
            width = len(columns[term])
            gained, rss = is_new[start], sums[start]
            if width > 1:
                part = _solve(left, range(start, start + width))
                gained, rss = len(part.kept), part.residual_norm**2
            changes.append(Change(len(kept) + gained, self._rss_at(len(kept) + gained, rss)))
            start += width
        return changes


def _solve(triangle: Triangle, columns: Sequence[int]) -> Solution:
    with np.errstate(all="ignore"):
        return Solution.of(triangle.select(columns))


def _locate(largest: Model, terms: Sequence[Term]) -> tuple[Triangle, dict[Term, range]]:
    """A triangle that holds these terms' columns, and each term's places in it.

    It is the largest model's, unless the terms would be coded differently by themselves: in
    `y ~ a + b - 1`, b gains a column when a goes. Only then are the rows read again.
    """
    holder = largest
    coded = dict(zip(largest.source.formula.terms, largest.design.terms, strict=True))
    if largest.design.contrasts:
        source = narrowed(largest.source, terms)
        design = design_like(largest, source)
        own = dict(zip(terms, design.terms, strict=True))
        if any(own[term].kinds != coded[term].kinds for term in terms):
            holder, coded = Model(source, design, largest.data_weights), own
    places = range(len(holder.design.names))
    return holder.solution.triangle, {term: places[coded[term].columns] for term in terms}


def _tied(solution: Solution) -> list[int]:
    """The aliased columns, and the kept ones whose absence might free one of them."""
    aliased = solution.aliased
    if not len(aliased):
        return []
    freed = np.abs(solution.aliases) / lengths(solution.inverse, axis=1)[:, None]
    might_free = (freed > solution.triangle.floor[aliased] / 100).any(axis=1)
    return [*aliased.tolist(), *solution.kept[might_free].tolist()]


def _new_parts(
    triangle: Triangle, fitted: Solution, kept: list[int], others: list[int]
) -> Triangle:
    """The triangle of what the kept columns leave of the others, and of y."""
    rank, later = len(kept), [*others, -1]
    R = triangle_of(triangle.R[:, kept + later])
    # As in the rank rule, a column inherits rounding error from those that are taken out of it.
    noise = triangle.noise[later] + triangle.noise[kept] @ np.abs(fitted.inverse @ R[:rank, rank:])
    return replace(
        triangle,
        R=R[rank:, rank:],
        shift=np.zeros(len(later)),
        floor=np.maximum(triangle.floor[later], noise),
        noise=noise,
        row_count=triangle.row_count - rank,
    )


def _one_at_a_time(left: Triangle) -> tuple[list[int], list[float]]:
    """For each column by itself, 1 if it has a new part, and the RSS that it leaves."""
    columns, y = left.R[:, :-1], left.R[:, -1]
    sizes = lengths(columns)
    is_new = (sizes > left.floor[:-1]) & (left.row_count > 0)
    units: Floats = columns / np.where(is_new, sizes, np.inf)
    residuals = y[:, None] - units * (y @ units)
    return is_new.astype(int).tolist(), np.einsum("ij,ij->j", residuals, residuals).tolist()
