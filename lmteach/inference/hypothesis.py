"""The linear hypothesis Lβ = c. Every test and interval for coefficients comes through here.

With Var(β̂) = FFᵀ, the estimates Lβ̂ have the covariance (LF)(LF)ᵀ. So a standard error is the
length of a row of LF, and no covariance matrix is formed or inverted.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmteach.arrays import Floats, Integers
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, listing, require_level, warn
from lmteach.inference.covariance import Covariance
from lmteach.model import Model
from lmteach.model.model import Combination
from lmteach.model.rank_rule import independent_columns
from lmteach.model.submodels import wald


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
        return t_tails(self.statistic, self.df)

    def interval(self, multiplier: Floats | float) -> dict[str, Floats]:
        margin = multiplier * self.std_error
        return {"conf_low": self.estimate - margin, "conf_high": self.estimate + margin}

    def table(self, **more: Floats | int) -> pd.DataFrame:
        """The tidy table, with any further or replacement columns."""
        columns = {"estimate": self.estimate, "std_error": self.std_error}
        columns |= {"statistic": self.statistic, "p_value": self.p_value}
        return pd.DataFrame({"term": self.labels, **columns, **more})


def t_tails(statistic: Floats | float, df: int) -> Floats:
    """The two-sided p-value of a t statistic."""
    return np.asarray(2 * special.stdtr(df or math.nan, -np.abs(statistic)))


def t_multiplier(level: float, df: int) -> float:
    """How many standard errors a two-sided interval reaches."""
    require_level(level)
    return float(-special.stdtrit(df or math.nan, (1 - level) / 2))


def f_tail(statistic: Floats | float, df: Floats | int, df_residual: int) -> Floats:
    return np.asarray(special.fdtrc(df, df_residual or math.nan, statistic))


def f_statistic(whitened: Floats, departure: Floats, errors: Covariance, given: int = 0) -> float:
    """F for the independent estimates `whitened @ effects`, which lie `departure` from their nulls.

    The first `given` of them are taken to be at their nulls, and the rest are tested.
    """
    if errors.why_no_joint_test(whitened):
        return math.nan
    return wald(errors.unchecked_factor(whitened), departure, given) / (len(departure) - given)


def selection_note(*models: Model, names: Sequence[str] = ()) -> list[str]:
    """Lines for under a table of tests or intervals, if a search chose any of these models.

    Of several models, the note says which. They are "model 1" and so on, unless they have `names`.
    """
    names = names or [f"model {number}" for number in range(1, len(models) + 1)]
    selected = [name for name, model in zip(names, models, strict=True) if model.was_selected]
    if not selected:
        return []
    terms = "these terms" if len(models) == 1 else f"the terms of {' and '.join(selected)}"
    return [
        f"Note: {terms} were selected using the same rows. Standard errors,",
        "tests and intervals ignore that selection, so they overstate the evidence.",
    ]


def warn_of_selection(*models: Model) -> None:
    """Give that note as a warning, for a data frame, which has no place to print it."""
    if note := selection_note(*models):
        warn(" ".join(note))


def coefficient_estimates(model: Model, errors: Covariance) -> Estimates:
    """The case L = I, with NaN for an aliased column."""
    std_error = model.with_aliased(errors.std_errors(model.root))
    return Estimates(model.design.names, model.with_aliased(model.coef), std_error, errors.df)


class LinearHypothesis(Combination):
    """Rows of L, their labels, and the values `null` that they are tested against.

    `offset` is added to each estimate.
    """

    def __init__(
        self,
        model: Model,
        matrix: Floats,
        labels: Sequence[str],
        errors: Covariance,
        null: Floats | float = 0.0,
        offset: Floats | float = 0.0,
    ) -> None:
        super().__init__(model, matrix)
        self.matrix, self.labels, self.errors = matrix, list(labels), errors
        self.null, self.offset = np.zeros(len(matrix)) + null, np.zeros(len(matrix)) + offset
        self.estimate = np.where(self.estimable, self.estimate + offset, np.nan)

    def inestimable(self) -> str | None:
        """A sentence that names the rows that the data cannot answer, if there are any."""
        if self.estimable.all():
            return None
        rows = [self.labels[i] for i in np.flatnonzero(~self.estimable)]
        return (
            f"Not estimable: {listing(rows)}. The data say nothing about "
            f"{self.model.aliased_names}, which is aliased (an empty cell or an exact "
            "collinearity), and the answer would depend on it."
        )

    def require_estimable(self) -> "LinearHypothesis":
        if problem := self.inestimable():
            raise LmteachError(f"{problem} Ask about settings like those in the data.")
        return self

    @cached_property
    def estimates(self) -> Estimates:
        std_error = self.errors.std_errors(np.where(self.estimable[:, None], self.whitened, np.nan))
        return Estimates(self.labels, self.estimate, std_error, self.errors.df, self.null)

    def joint(self) -> tuple[Integers, float]:
        """The independent rows, and the F statistic of them all at once."""
        rows = independent_columns(self.matrix.T)
        if len(independent_columns(np.vstack([self.matrix.T, self.null]))) > len(rows):
            raise LmteachError(f"These hypotheses contradict one another: {listing(self.labels)}.")
        if reason := self.errors.why_no_joint_test(self.whitened[rows]):
            raise LmteachError(f"There is no F test of {listing(self.labels)}, because {reason}.")
        departure = (self.estimate - self.null)[rows]
        return rows, f_statistic(self.whitened[rows], departure, self.errors)


class HypothesisResult(Result):
    """A result that rests on a matrix of hypotheses."""

    def __init__(self, hypothesis: LinearHypothesis) -> None:
        self.hypothesis, self.model, self.errors = hypothesis, hypothesis.model, hypothesis.errors

    @property
    def estimates(self) -> Estimates:
        return self.hypothesis.estimates

    @property
    def footnotes(self) -> list[str]:
        return [*self.errors.note, *selection_note(self.model)]

    @property
    def matrix(self) -> pd.DataFrame:
        """The weight that each row gives to each coefficient."""
        hypothesis = self.hypothesis
        return pd.DataFrame(hypothesis.matrix + 0.0, hypothesis.labels, self.model.design.names)


class Intervals(Result):
    """What `confint` returns: each estimate, plus and minus `multiplier` standard errors."""

    def __init__(self, model: Model, estimates: Estimates, level: float, multiplier: float) -> None:
        self.model, self.estimates, self.level = model, estimates, level
        self.limits = estimates.interval(multiplier)

    def tidy(self) -> pd.DataFrame:
        return pd.DataFrame({"term": self.estimates.labels, **self.limits})

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """The two columns of limits, as R's matrix."""
        return np.array(list(self.limits.values()), dtype).T

    def page(self) -> Page:
        tails = [f"{percent:.6g} %" for percent in (50 - 50 * self.level, 50 + 50 * self.level)]
        columns = dict(zip(tails, self.limits.values(), strict=True))
        return [plain_table(self.estimates.labels, columns), *selection_note(self.model)]
