"""The middle matrix of a sandwich estimator: a square root of the effects' estimated covariance.

The effects Qᵀy are a sum with one term for each row: its row of Q, times its error. With a residual
in place of the error, that term is the row's score. Each function here takes the weighted
residuals, adjusted in any way, and gives a matrix S such that SSᵀ estimates the covariance.
"""

import numpy as np
from scipy.linalg import svd

from lmteach.arrays import Floats, Integers, times_triangle
from lmteach.model.folding import empty_triangle, fold, triangle_of
from lmteach.model.model import Model
from lmteach.progress_bar import each


def of_independent_rows(model: Model, residuals: Floats) -> Floats:
    """S for errors that are independent, each with its own variance."""
    triangle = empty_triangle(model.rank)
    for stretch, Q in model.basis_blocks():
        triangle = fold(triangle, (Q * residuals[stretch]).T)
    return triangle.T


def of_clusters(model: Model, residuals: Floats, cluster: Integers) -> Floats:
    """S for independent clusters, numbered from 0. The scores are summed within each."""
    sums, multipliers = np.zeros((model.rank, cluster.max() + 1)), model.weights.scale(residuals)
    for stretch, X in model.solution.blocks(model.rows):
        X *= multipliers[stretch]
        for total, column in zip(sums, X, strict=True):
            np.add.at(total, cluster[stretch], column)
    return triangle_of(times_triangle(sums.T, model.solution.inverse)).T


def directions_within_one_cluster(model: Model, cluster: Integers) -> Floats:
    """Orthonormal columns that span the effects which are lost when some one cluster is left out.

    Such a direction v has all of Qv in one cluster, so that cluster's rows of Q have the singular
    value 1. Its leverages then sum to 1 or more, which only `rank` clusters can do.
    """
    nearly_all, found = 1 - 1e-9 - model.hat_rounding, [np.zeros((0, model.rank))]
    for g in each(
        np.flatnonzero(np.bincount(cluster, model.hat) > nearly_all).tolist(), "clusters"
    ):
        Q = model.basis(np.flatnonzero(cluster == g))
        _, values, directions = svd(triangle_of(Q) if len(Q) > model.rank else Q, False)
        found.append(directions[values**2 > nearly_all])
    return np.vstack(found).T


def of_a_series(model: Model, residuals: Floats, lag: int) -> Floats:
    """S for a series, in which scores k rows apart covary with the weight 1 − k / (lag + 1).

    That is the share of all windows of lag + 1 rows that hold both, so sums over every window give
    Newey and West's estimate as a sum of squares.
    """
    scores = (model.basis() * residuals[:, None])[model.weights.used]
    running = np.pad(scores, ((lag + 1, lag), (0, 0))).cumsum(axis=0)
    windows = running[lag + 1 :] - running[: -(lag + 1)]
    return np.asarray(triangle_of(windows).T / np.sqrt(lag + 1))
