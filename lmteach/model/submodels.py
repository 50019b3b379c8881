"""The fit of some of a model's columns without the rest, computed from its triangle."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from lmteach.arrays import Floats, lengths
from lmteach.formula.design import CodedTerm
from lmteach.model.model import Model
from lmteach.model.rows import triangle_of
from lmteach.model.solution import Solution


class Gain(NamedTuple):
    """Two nested sets of independent columns, by their places in the design, and their fits."""

    smaller: list[int]
    added: list[int]
    sum_sq: float  # how far the added columns lower the RSS
    rss: float  # of the larger set

    @property
    def df(self) -> int:
        return len(self.added)


def sequential_gains(model: Model) -> list[Gain]:
    """Each term after those before it. An effect, squared, is the fall in RSS from its column."""
    kept, squares = model.kept.tolist(), np.square(model.effects).tolist()
    ends = model.kept.searchsorted([term.columns.stop for term in model.design.terms]).tolist()
    starts = [model.design.first_slope, *ends]
    rss_without = list(accumulate(reversed(squares), initial=model.rss))[::-1]
    return [
        Gain(kept[:start], kept[start:end], sum(squares[start:end]), rss_without[end])
        for start, end in zip(starts, ends, strict=False)
    ]


def gain(model: Model, term: CodedTerm, absent: Sequence[CodedTerm] = ()) -> Gain:
    """What a term explains after all the others, apart from the `absent` ones."""
    everything = range(len(model.design.names))
    own = list(everything[term.columns])
    left_out = {j for other in (term, *absent) for j in everything[other.columns]}
    given = [j for j in everything if j not in left_out]
    if not absent and not len(model.aliased):
        return Gain(given, own, wald(model.root[term.columns], model.coef[term.columns]), model.rss)
    with np.errstate(all="ignore"):
        part = Solution(model.solution.triangle.select(given + own))
    kept = np.take(given + own, part.kept).tolist()
    start = int(part.kept.searchsorted(len(given)))
    effects = part.effects[start:]
    return Gain(kept[:start], kept[start:], float(effects @ effects), part.residual_norm**2)


def directions_beyond(model: Model, found: Gain) -> tuple[Floats, Floats]:
    """Orthonormal columns, in the effects' coordinates, for the space beyond the smaller set.

    The first array spans what only the added columns reach, so `model.effects @ added` has the
    squared length `found.sum_sq`. The second spans what neither set reaches.
    """
    columns = model.solution.reduced[model.kept][:, found.smaller + found.added]
    basis = np.linalg.qr(columns, "complete")[0][:, len(found.smaller) :]
    return basis[:, : found.df], basis[:, found.df :]


def wald(factor: Floats, departure: Floats, given: int = 0) -> float:
    """dᵀ(FFᵀ)⁻¹d, for a departure d whose covariance is FFᵀ. NaN where that is singular.

    The share of the first `given` entries is left out, which tests the rest given those.
    """
    R = triangle_of(factor.T)
    if not (np.abs(R.diagonal()) > 1e-13 * lengths(R)).all():
        return np.nan
    scores = solve_triangular(R, departure, trans="T", check_finite=False)[given:]
    return float(scores @ scores)


def variance_inflation(model: Model) -> Floats:
    """Each term's generalised VIF, in a model without aliased columns."""
    centred, inverse = model.solution.R[model.design.first_slope :], model.solution.inverse.T
    logs = []
    for term in model.design.terms:
        sides = [triangle_of(part[:, term.columns]).diagonal() for part in (centred, inverse)]
        logs.append(2 * np.log(np.abs(sides)).sum())
    with np.errstate(over="ignore"):
        return np.exp(logs)


def tied_columns(model: Model, j: int) -> list[int]:
    """The aliased columns whose effect the coefficient of kept column j has taken up."""
    solution, aliased, place = model.solution, model.aliased, int(model.kept.searchsorted(j))
    shares, triangle = solution.aliases[place], solution.triangle
    if model.design.intercept and j == 0:
        shares = shares + triangle.shift[aliased] - triangle.shift[model.kept] @ solution.aliases
    slack = 1e-6 * lengths(triangle.R[:, aliased]) + triangle.noise[aliased]
    return list(aliased[np.abs(shares) > slack * model.unscaled_errors[place]].tolist())
