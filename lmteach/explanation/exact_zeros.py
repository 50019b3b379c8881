"""A model's numbers as they are shown: what is only rounding error becomes an exact zero."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lmteach.arrays import Floats, lengths
from lmteach.inference.hypothesis import Estimates
from lmteach.model import Model


def zap(values: ArrayLike, noise: ArrayLike) -> Floats:
    """Values, with 0 for those no larger than their rounding error."""
    return np.where(np.abs(values) <= np.asarray(noise), 0.0, values)


def coefficients(model: Model) -> Floats:
    """The coefficients of the kept columns."""
    return zap(model.coef, model.response_noise * model.unscaled_errors)


def rss(model: Model) -> float:
    return 0.0 if model.is_perfect else model.rss


def sum_of_squares(model: Model, value: float) -> float:
    return float(zap(value, model.response_noise**2))


def vectors(model: Model, C: Floats) -> Floats:
    """Rows of weights on the coefficients, which came from averaging or subtracting columns."""
    return zap(C, np.minimum(1e-13 * np.abs(C).max(initial=0), model.column_noise[:-1]))


def covariances(root: Floats) -> Floats:
    """The matrix FFᵀ, from its root F."""
    sizes = lengths(root, axis=1)
    return zap(root @ root.T, 1e-11 * np.outer(sizes, sizes))


def estimates(model: Model, found: Estimates, unscaled_errors: Floats) -> Estimates:
    """Estimates with their tests. `unscaled_errors` are the classical standard errors at σ = 1."""
    noise = model.response_noise * unscaled_errors
    is_null = np.abs(found.estimate - found.null) <= noise
    estimate = np.where(is_null, found.null, zap(found.estimate, noise))
    return replace(found, estimate=estimate, std_error=zap(found.std_error, noise))
