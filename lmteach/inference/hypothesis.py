"""The linear hypothesis Lβ = c. Every test and interval for coefficients comes through here.

With Var(β̂) = FFᵀ, the estimates Lβ̂ have the covariance (LF)(LF)ᵀ. So a standard error is the
length of a row of LF, and no covariance matrix is formed or inverted.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special
from scipy.linalg import solve_triangular

from lmteach.arrays import Flags, Floats, Integers, lengths, times_triangle
from lmteach.errors import LmteachError, listing, require_level, warn
from lmteach.frames import data_frame
from lmteach.inference.robust import sandwich_root
from lmteach.model import Model
from lmteach.solve import ALIASING_TOLERANCE, independent_columns, triangle_of


@dataclass(frozen=True)
class Estimates:
    """Estimates of linear combinations, with a t test of each against its `null`."""

    labels: Sequence[str]
    estimate: Floats
    std_error: Floats
    df: int
    null: Floats | float = 0.0

    @cached_property
    def statistic(self) -> Floats:
        with np.errstate(all="ignore"):
            return (self.estimate - self.null) / self.std_error

    @cached_property
    def p_value(self) -> Floats:
        return np.asarray(2 * special.stdtr(self.df or math.nan, -np.abs(self.statistic)))

    @property
    def df_column(self) -> Integers:
        return np.full(len(self.labels), self.df)

    def interval(self, multiplier: float) -> dict[str, Floats]:
        margin = multiplier * self.std_error
        return {"conf_low": self.estimate - margin, "conf_high": self.estimate + margin}

    def table(self, **more: Floats | Integers) -> pd.DataFrame:
        """The tidy table, with any further or replacement columns."""
        columns = {
            "term": list(self.labels),
            "estimate": self.estimate,
            "std_error": self.std_error,
        }
        return data_frame(columns | {"statistic": self.statistic, "p_value": self.p_value} | more)


def t_multiplier(level: float, df: int) -> float:
    """How many standard errors a two-sided interval reaches."""
    require_level(level)
    return float(-special.stdtrit(df or math.nan, (1 - level) / 2))


def f_tail(statistic: Floats | float, df: Floats | int, df_residual: int) -> Floats:
    return np.asarray(special.fdtrc(df, df_residual or math.nan, statistic))


def warn_if_perfect(model: Model) -> None:
    if not model.df_residual:
        warn(
            f"The fit is perfect only because its {model.nobs} rows leave no residual degrees of "
            "freedom, so there are no standard errors or tests. Use fewer terms or more rows."
        )
    elif model.is_perfect:
        warn(
            "This is an essentially perfect fit: the residuals are only rounding error, so its "
            f"tests mean nothing. Is {model.response} constant, or computed from the predictors?"
        )


def _with_errors(model: Model, whitened: Floats, vcov: str | None) -> Floats:
    """LF, from LR⁻¹."""
    warn_if_perfect(model)
    return whitened * model.sigma if vcov is None else whitened @ sandwich_root(model, vcov)


def coefficient_estimates(model: Model, vcov: str | None = None) -> Estimates:
    """The case L = I, with NaN for an aliased column."""
    errors = lengths(_with_errors(model, model.solution.root, vcov), axis=1)
    estimate, std_error = model.with_aliased(model.solution.coef), model.with_aliased(errors)
    return Estimates(model.design.names, estimate, std_error, model.df_residual)


def combine(model: Model, shifted: Floats) -> tuple[Floats, Floats, Flags]:
    """For rows of L in shifted columns: Lβ̂, LR⁻¹, and which rows are estimable.

    A row is estimable when it ties its aliased entries to its kept ones as the design's rows do.
    """
    solution, triangle = model.solution, model.solution.triangle
    aliased = solution.aliased
    kept = shifted[:, solution.kept] if len(aliased) else shifted
    estimate = np.einsum("ij,j", kept, solution.shifted_coef)
    whitened = times_triangle(kept, solution.inverse)
    if not len(aliased):
        return estimate, whitened, np.ones(len(shifted), dtype=bool)
    gaps = np.abs(shifted[:, aliased] - kept @ solution.aliases)
    # The design's own rows obey the tie only this closely.
    slack = np.abs(solution.reduced.diagonal()[aliased]) + triangle.noise[aliased]
    weights = model.problem.weights
    reach = math.sqrt(model.nobs if weights is None else weights.sum() / weights[weights > 0].min())
    slack = 2 * reach * slack + ALIASING_TOLERANCE * lengths(triangle.R[:, aliased])
    is_tied = gaps <= lengths(whitened, axis=1)[:, None] * slack
    return estimate, whitened, np.asarray(is_tied.all(axis=1))


class LinearHypothesis:
    """Rows of L, their labels, and the values `null` that they are tested against."""

    def __init__(
        self,
        model: Model,
        matrix: Floats,
        labels: Sequence[str],
        null: Floats | float = 0.0,
        vcov: str | None = None,
        offset: Floats | float = 0.0,
    ) -> None:
        self.model, self.matrix, self.labels = model, matrix, list(labels)
        self.null, self.vcov, self.offset = np.zeros(len(matrix)) + null, vcov, offset
        shift = model.solution.triangle.shift
        constant = matrix[:, :1].sum(axis=1)
        estimate, whitened, self.estimable = combine(model, matrix - constant[:, None] * shift[:-1])
        self.estimate = np.where(self.estimable, estimate + constant * shift[-1] + offset, np.nan)
        self.factor = _with_errors(model, whitened, vcov)

    def inestimable(self) -> str | None:
        """A sentence that names the rows that the data cannot answer, if there are any."""
        if self.estimable.all():
            return None
        rows = [self.labels[i] for i in np.flatnonzero(~self.estimable)]
        aliased = [self.model.design.names[j] for j in self.model.solution.aliased]
        return (
            f"Not estimable: {listing(rows)}. The data say nothing about {listing(aliased)}, which "
            "is aliased (an empty cell or an exact collinearity), "
            "and the answer would depend on it."
        )

    def require_estimable(self) -> "LinearHypothesis":
        if problem := self.inestimable():
            raise LmteachError(f"{problem} Ask about settings like those in the data.")
        return self

    @cached_property
    def estimates(self) -> Estimates:
        errors = np.where(self.estimable, lengths(self.factor, axis=1), np.nan)
        return Estimates(self.labels, self.estimate, errors, self.model.df_residual, self.null)

    def differences(self) -> Estimates:
        """Each row minus each earlier one. A difference can be estimable when neither row is."""
        names, size = self.labels, len(self.labels)
        if not self.estimable.all():
            labels = [f"{name} - {names[0]}" for name in names]
            matrix = self.matrix - self.matrix[0]
            base = LinearHypothesis(self.model, matrix, labels, vcov=self.vcov, offset=self.offset)
            estimate, factor = base.require_estimable().estimate, base.factor
        else:
            estimate, factor = self.estimate, self.factor - self.factor[0]
        earlier, later = np.triu_indices(size, 1)
        covariance = factor @ factor.T
        sums = covariance.diagonal()[earlier] + covariance.diagonal()[later]
        errors = np.sqrt(np.maximum(sums - 2 * covariance[earlier, later], 0))
        # Two rows that are close to each other but far from the first have cancelled above.
        close = np.flatnonzero(errors**2 < 1e-6 * sums)[:10_000]
        errors[close] = lengths(factor[later[close]] - factor[earlier[close]], axis=1)
        labels = [f"{b} - {a}" for i, a in enumerate(names) for b in names[i + 1 :]]
        return Estimates(
            labels, estimate[later] - estimate[earlier], errors, self.model.df_residual
        )

    def joint(self) -> tuple[int, float]:
        """The degrees of freedom and F statistic of all rows at once. Repeated rows count once."""
        rows = independent_columns(self.matrix.T)
        if len(independent_columns(np.vstack([self.matrix.T, self.null]))) > len(rows):
            raise LmteachError(f"These hypotheses contradict one another: {listing(self.labels)}.")
        return len(rows), wald(self.factor[rows], (self.estimate - self.null)[rows]) / len(rows)


def wald(factor: Floats, departure: Floats) -> float:
    """dᵀ(FFᵀ)⁻¹d."""
    R = triangle_of(factor.T)
    if not (np.abs(R.diagonal()) > 1e-13 * lengths(R)).all():
        return math.nan
    scores = solve_triangular(R, departure, trans="T", check_finite=False)
    return float(scores @ scores)
