"""Other regressions on a model's columns: on only some of them, or of other values."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from lmteach.arrays import EPSILON, Floats, are_close, lengths
from lmteach.formula.design import CodedTerm
from lmteach.model.model import Model
from lmteach.model.rank_rule import ALIASING_TOLERANCE, Precision, Triangle
from lmteach.model.rows import triangle_of
from lmteach.model.solution import Solution
from lmteach.model.weights import Weights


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


def weighted_residuals_of(columns: Floats, model: Model) -> Floats:
    """What the design leaves of other columns, times √w. Each row of either array is one column."""
    solution, left = model.solution, np.array(columns, dtype=float)
    if model.design.intercept:
        left -= left.mean(axis=-1, keepdims=True)
    weighted = left * model.weights.array
    products = sum(weighted[..., stretch] @ X.T for stretch, X in solution.blocks(model.rows))
    coef = products @ solution.inverse @ solution.inverse.T
    for stretch, X in solution.blocks(model.rows):
        left[..., stretch] -= coef @ X
    return model.weights.scale(left)


def unweighted_r_squared(model: Model, values: Floats) -> tuple[float, int]:
    """R² and its degrees of freedom, for other values regressed on the design and a constant.

    The model's weights only choose the rows, which all count equally.
    """
    zeros_and_ones = np.sign(model.weights.array) if model.nobs < len(values) else None
    rows = replace(model.rows, target=values, weights=Weights(len(values), zeros_and_ones))
    precision = model.precision
    if not model.design.intercept:  # The constant is then one more column.
        precision = Precision(*(np.append(EPSILON, x) for x in precision))
    with np.errstate(all="ignore"):
        solution = Solution(Triangle.from_folded(*rows.folded(), model.nobs, True, precision))
    explained, df = float(np.square(solution.effects[1:]).sum()), len(solution.kept) - 1
    total = explained + solution.residual_norm**2
    # Values that are all equal but for rounding have nothing to explain.
    return explained / total if total > 1e-24 * float(values @ values) else 0.0, df


def is_nested(small: Model, large: Model) -> bool:
    """Whether the large model fits, exactly, whatever the small one can produce."""
    probes, noise = [], []
    if not are_close(small.offset, large.offset):
        probes.append(np.zeros(small.weights.size) + small.offset - large.offset)
        noise.append(0.0)
    if small.rank:
        # If any column lies outside the large model, so does almost every random mix of them.
        mixes = np.random.default_rng(0).normal(size=(3, small.rank)) @ small.solution.inverse.T
        probes += list(np.hstack([mixes @ X for _, X in small.solution.blocks(small.rows)]))
        noise += list(np.abs(mixes) @ small.solution.triangle.noise[small.kept])
    if not probes:
        return True
    sizes = lengths(large.weights.scale(np.array(probes)), axis=1)
    left = lengths(weighted_residuals_of(np.array(probes), large), axis=1)
    solution = large.solution
    blur = (solution.triangle.noise[solution.kept] @ np.abs(solution.inverse)).max(initial=0)
    return bool((left <= (ALIASING_TOLERANCE + blur) * sizes + noise).all())
