"""Regressing other columns on a model's design, which also shows whether two models are nested."""

from dataclasses import replace

import numpy as np

from lmteach.arrays import EPSILON, Floats, are_close, lengths
from lmteach.model.model import Model
from lmteach.model.rank_rule import ALIASING_TOLERANCE, Precision, Triangle
from lmteach.model.solution import Solution
from lmteach.model.weights import Weights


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
