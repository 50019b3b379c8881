"""What the `vcov=` option means: how the errors' variances and covariances are estimated.

The effects Qᵀy are a sum with one term for each row: its row of Q, times its error. With a residual
in place of the error, that term is the row's score. A sandwich estimator adds up products of
scores, so the triangle of the scores is a square root of the effects' covariance.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import svd

from lmteach.arrays import Flags, Floats, Integers, Sizes, lengths
from lmteach.errors import LmteachError, listing, require_count, warn
from lmteach.formula.columns import as_series, column_for_rows
from lmteach.habits import with_advice
from lmteach.model import Model, triangle_of
from lmteach.progress_bar import each

ROBUST = ("HC0", "HC1", "HC2", "HC3")
FEW_CLUSTERS = 20
MAX_LAG = 100_000
_GROUP_AS_TERM = (
    "To compare groups of clusters, such as treatments that each cluster had one of, leave the "
    "cluster's own term out of the formula and keep the clustered errors. Each group then needs "
    "several clusters."
)


@dataclass(frozen=True, eq=False, repr=False)
class Cluster:
    """What `cluster` returns: the group of each row, within which errors may be dependent."""

    labels: Any

    def __repr__(self) -> str:
        name = getattr(self.labels, "name", None)
        return f"clustered by {name}" if name else "clustered"


@dataclass(frozen=True, repr=False)
class NeweyWest:
    """What `newey_west` returns: how many rows apart errors may still be dependent."""

    lag: int

    def __repr__(self) -> str:
        return f"Newey-West, lag {self.lag}"


Vcov = str | Cluster | NeweyWest | None
row_lengths: Sizes = partial(lengths, axis=1)


@with_advice
def cluster(labels: Any) -> Cluster:
    """For `vcov=`: errors may be dependent within a group. R's `sandwich::vcovCL(type = "HC1")`.

    `labels` gives the group of each row of the data, such as `data["school"]`. Tests have one
    degree of freedom fewer than there are groups.
    """
    if isinstance(labels, str):
        raise LmteachError(f"Pass the column itself, as in lt.cluster(data[{labels!r}]).")
    column = as_series(labels, "The cluster labels").copy()
    return Cluster(column if isinstance(labels, pd.Series) else column.array)


@with_advice
def newey_west(lag: int) -> NeweyWest:
    """For `vcov=`: errors up to `lag` rows apart may be dependent, so rows must be in time order.

    R's `sandwich::NeweyWest(prewhite = FALSE, adjust = TRUE)`.
    """
    require_count("lag", lag, 0, MAX_LAG)
    return NeweyWest(int(lag))


class Covariance(NamedTuple):
    """The estimated covariance of a model's effects Qᵀy, and the degrees of freedom of its tests.

    It is σ²I if `root` is None, and otherwise `root @ root.T`.
    """

    option: Vcov
    sigma: float
    df: int
    root: Floats | None = None
    clusters: Integers | None = None  # each row's cluster, from 0
    lost: Floats | None = None  # the directions of the effects that rest on one cluster

    def unchecked_factor(self, whitened: Floats) -> Floats:
        """A matrix F such that FFᵀ is the estimated covariance of `whitened @ effects`."""
        return whitened * self.sigma if self.root is None else whitened @ self.root

    def rests_on_one_cluster(self, whitened: Floats, sizes: Sizes = row_lengths) -> Flags:
        """Which estimates cannot be made when some one cluster is left out.

        The estimates are `whitened @ effects`. To ask about other combinations of those rows, give
        a `sizes` that finds the combinations' lengths.
        """
        if self.lost is None or not self.lost.size:
            return np.zeros(1, dtype=bool)
        return sizes(whitened @ self.lost) > 1e-6 * sizes(whitened)

    def std_errors(self, whitened: Floats, sizes: Sizes = row_lengths) -> Floats:
        """The estimates' standard errors, with NaN for any that rests on one cluster."""
        is_unknown = self.rests_on_one_cluster(whitened, sizes)
        if is_unknown.any():
            warn(
                "Some clustered standard errors are NaN, and so are their tests. Those estimates "
                "cannot be made with one of the clusters left out, and one cluster cannot show how "
                f"clusters vary. {_GROUP_AS_TERM}"
            )
        return np.where(is_unknown, math.nan, sizes(self.unchecked_factor(whitened)))

    def why_no_joint_test(self, whitened: Floats) -> str | None:
        """The reason, if there is one, that these independent estimates have no F test."""
        if self.rests_on_one_cluster(whitened).any():
            return "it tests an estimate that cannot be made without one of the clusters"
        if self.clusters is not None and len(whitened) > self.df:
            return f"{self.df + 1} clusters can test at most {self.df} hypotheses at once"
        return None

    @property
    def note(self) -> list[str]:
        """A line for under a printed table, unless the errors are the usual ones."""
        return [] if self.option is None else [f"Standard errors: {self.option}"]


def covariance(model: Model, vcov: Vcov) -> Covariance:
    """The covariance that a user's `vcov=` asks for."""
    is_robust = isinstance(vcov, str) and vcov in ROBUST
    if not (is_robust or isinstance(vcov, Cluster | NeweyWest | None)):
        raise LmteachError(
            f"vcov must be one of {', '.join(map(repr, ROBUST))}, lt.cluster(labels) or "
            f"lt.newey_west(lag), not {vcov if isinstance(vcov, str) else type(vcov).__name__!r}."
        )
    model.warn_if_perfect()
    usual = Covariance(vcov, model.sigma, model.df_residual)
    if vcov is None:
        return usual
    if not (model.df_residual and model.rank):
        return usual._replace(root=np.full((model.rank, model.rank), math.nan))
    if isinstance(vcov, Cluster):
        return _clustered(model, vcov)
    if (is_exact := model.hat == 1).any():
        problem = (
            "The fit passes exactly through these rows (leverage 1): "
            f"{listing(model.source.index[is_exact])}. "
            "Their residuals say nothing of their variance"
        )
        if vcov in ("HC2", "HC3"):
            raise LmteachError(f"{problem}, so {vcov} is undefined. Is each alone in its level?")
        warn(f"{problem}, so {vcov} understates the standard errors that depend on them.")
    if isinstance(vcov, NeweyWest):
        return usual._replace(root=_newey_west_root(model, vcov.lag))
    return usual._replace(root=_robust_root(model, vcov))


def _robust_root(model: Model, kind: str) -> Floats:
    """R's `sandwich::vcovHC`, which allows each row its own variance."""
    residuals = model.weighted_residuals
    if kind == "HC1":
        residuals = residuals * math.sqrt(model.nobs / model.df_residual)
    elif kind != "HC0":
        residuals = residuals / (1 - model.hat) ** (0.5 if kind == "HC2" else 1)
    triangle = np.zeros((0, model.rank))
    for _, scores in model.scores(residuals):
        triangle = triangle_of(np.vstack([triangle, scores.T]))
    return triangle.T


def _newey_west_root(model: Model, lag: int) -> Floats:
    """Scores k rows apart covary with the weight 1 − k / (lag + 1).

    That is the share of all windows of lag + 1 rows that hold both, so sums over every window give
    Newey and West's estimate as a sum of squares.
    """
    if lag >= model.nobs:
        raise LmteachError(f"The lag, {lag}, must be less than the fit's {model.nobs} rows.")
    scores = (model.basis() * model.weighted_residuals[:, None])[model.weights.used]
    running = np.pad(scores, ((lag + 1, lag), (0, 0))).cumsum(axis=0)
    windows = running[lag + 1 :] - running[: -(lag + 1)]
    return triangle_of(windows).T * math.sqrt(model.nobs / model.df_residual / (lag + 1))


def group_numbers(model: Model, labels: Any, name: str) -> Integers:
    """Labels given for the data's rows, as numbers from 0 for the fit's rows.

    A row of weight 0 takes no part in the fit, so its own label counts for nothing.
    """
    source, used = model.source, model.weights.used
    # A Series from `fit.data`, or from the data's complete rows, says by its index which it covers.
    is_for_fitted_rows = isinstance(labels, pd.Series) and labels.index.equals(source.index)
    series = labels if is_for_fitted_rows else column_for_rows(labels, source.all_rows, name)
    column = series.array
    if source.complete is not None and not is_for_fitted_rows:
        column = column[source.complete]
    try:
        codes = column[used].factorize()[0]
    except TypeError:
        raise LmteachError(f"The {name} must hold one number or word for each row.") from None
    if codes.min() < 0:
        raise LmteachError(
            f"The {name} are missing in these rows: {listing(source.index[used][codes < 0])}. "
            "Find out their groups, or fit without those rows."
        )
    numbers = np.zeros(len(column), dtype=np.intp)
    numbers[used] = codes
    return numbers


def _clustered(model: Model, option: Cluster) -> Covariance:
    clusters = group_numbers(model, option.labels, "cluster labels")
    count = int(clusters.max()) + 1
    if count < 2:
        raise LmteachError("All the rows are in one cluster, and clustered errors need several.")
    lost = _directions_within_one_cluster(model, clusters)
    if lost.shape[1] >= model.rank:
        raise LmteachError(
            f"The model fits each of these {count} clusters separately, so clustered errors would "
            f"all be zero: one cluster cannot show how clusters vary. {_GROUP_AS_TERM}"
        )
    if count < FEW_CLUSTERS:
        warn(
            f"There are only {count} clusters. With fewer than about {FEW_CLUSTERS}, clustered "
            "standard errors tend to be too small."
        )
    sums = np.zeros((model.rank, count))
    for stretch, block in model.scores(model.weighted_residuals):
        for total, scores in zip(sums, block, strict=True):
            np.add.at(total, clusters[stretch], scores)
    adjustment = math.sqrt(count / (count - 1) * (model.nobs - 1) / model.df_residual)
    root = triangle_of(sums.T).T * adjustment
    return Covariance(option, model.sigma, count - 1, root, clusters, lost)


def _directions_within_one_cluster(model: Model, clusters: Integers) -> Floats:
    """Orthonormal columns that span the effects which are lost when some one cluster is left out.

    Such a direction v has all of Qv in one cluster, so that cluster's rows of Q have the singular
    value 1. Its leverages then sum to 1 or more, which only `rank` clusters can do.
    """
    nearly_all, found = 1 - 1e-9 - model.hat_rounding, [np.zeros((0, model.rank))]
    candidates = np.flatnonzero(np.bincount(clusters, model.hat) > nearly_all)
    for number in each(candidates.tolist(), "clusters"):
        Q = model.basis(np.flatnonzero(clusters == number))
        _, values, directions = svd(triangle_of(Q) if len(Q) > model.rank else Q, False)
        found.append(directions[values**2 > nearly_all])
    return np.vstack(found).T
