"""Tests of hypotheses that the user writes: each by itself (`glht`), or all at once (`f_test`)."""

from typing import Any

import numpy as np
import pandas as pd

from lmteach.display.digits import format_number
from lmteach.display.page import Page
from lmteach.display.tables import COEFFICIENT_HEADINGS, coefficient_table
from lmteach.errors import require_choice
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import HypothesisResult, LinearHypothesis, f_tail
from lmteach.inference.hypothesis_text import read_hypotheses
from lmteach.inference.intervals import Intervals
from lmteach.inference.multiplicity import STEPWISE, Family, require_single_step_size
from lmteach.inference.nested_models import comparison_table
from lmteach.model import Fitted, model_of


class SimultaneousTests(HypothesisResult):
    """What `glht` returns. `p_value` holds the adjusted p-values."""

    def __init__(self, hypothesis: LinearHypothesis, adjust: str) -> None:
        super().__init__(hypothesis)
        if adjust == "single-step":
            instead = 'adjust="holm", or pairwise() for all pairs'
            require_single_step_size(len(hypothesis.labels), instead)
        factor = self.errors.plain_factor(hypothesis.whitened)
        self.adjust, self._family = adjust, Family(self.estimates, adjust, factor)
        self.p_value = self._family.p_values()

    def confint(self, level: float = 0.95) -> Intervals:
        """Intervals that hold all at once, unless `adjust` was "none". R's `confint`."""
        return Intervals(self.model, self.estimates, level, self._family.multiplier(level))

    def tidy(self) -> pd.DataFrame:
        return self.estimates.table(p_value=self.p_value)

    def page(self) -> Page:
        tests = self.estimates
        columns = [tests.estimate, tests.std_error, tests.statistic, self.p_value]
        table = dict(zip(COEFFICIENT_HEADINGS, columns, strict=True))
        kind = f"Adjusted p values reported -- {self.adjust} method"
        return [
            "",
            "\t Simultaneous Tests for General Linear Hypotheses",
            "",
            f"Fit: lm(formula = {self.model.formula})",
            "",
            "Linear Hypotheses:",
            *coefficient_table(_equations(self.hypothesis, "=="), table),
            "(Univariate p values reported)" if self.adjust == "none" else f"({kind})",
            *self.footnotes,
            "",
        ]


class JointTest(HypothesisResult):
    """What `f_test` returns. `independent` holds the rows that repeat no earlier ones."""

    def __init__(self, hypothesis: LinearHypothesis) -> None:
        super().__init__(hypothesis)
        self.independent, self.statistic = hypothesis.joint()
        self.df, self.df_residual = len(self.independent), self.errors.df
        self.p_value = float(f_tail(self.statistic, self.df, self.df_residual))

    def tidy(self) -> pd.DataFrame:
        return self._one_row("df", "df_residual", "statistic", "p_value")

    def page(self) -> Page:
        columns = {
            name: np.array([np.nan, getattr(self, name)]) for name in ("df", "statistic", "p_value")
        }
        columns["df_residual"] = self.df_residual + np.array([self.df, 0.0])
        if self.errors.option is None:
            extra = self.statistic * self.df * self.model.sigma**2
            columns["rss"] = self.model.rss + np.array([extra, 0])
            columns["sum_sq"] = np.array([np.nan, extra])
        return [
            "",
            "Linear hypothesis test:",
            *_equations(self.hypothesis, "="),
            "",
            "Model 1: restricted model",
            f"Model 2: {self.model.formula}",
            "",
            *comparison_table(columns),
            *self.footnotes,
        ]


def _equations(hypothesis: LinearHypothesis, sign: str) -> list[str]:
    pairs = zip(hypothesis.labels, hypothesis.null, strict=True)
    return [f"{text} {sign} {format_number(value, 7)}" for text, value in pairs]


def _hypothesis(fit: Fitted, hypotheses: Any, rhs: Any, vcov: Vcov) -> LinearHypothesis:
    model = model_of(fit)
    matrix, null, labels = read_hypotheses(hypotheses, rhs, model.design.names)
    errors = covariance(model, vcov)
    return LinearHypothesis(model, matrix, labels, errors, null).require_estimable()


@with_advice
def glht(
    fit: Fitted, hypotheses: Any, rhs: Any = 0, adjust: str = "single-step", *, vcov: Vcov = None
) -> SimultaneousTests:
    """A t test of each linear hypothesis, adjusted for their number. R's `multcomp::glht`.

    A hypothesis is a row with a number for each coefficient, or text such as
    `"legL3 - legL2 = 0"`. `adjust` is `"single-step"`, `"none"`, `"bonferroni"`, `"holm"`
    or `"BH"`.
    """
    require_choice("adjust", adjust, ("single-step", *STEPWISE))
    return SimultaneousTests(_hypothesis(fit, hypotheses, rhs, vcov), adjust)


@with_advice
def f_test(fit: Fitted, hypotheses: Any, rhs: Any = 0, *, vcov: Vcov = None) -> JointTest:
    """One F test that all the hypotheses hold. R's `car::linearHypothesis`.

    Hypotheses are written as for `glht`.
    """
    return JointTest(_hypothesis(fit, hypotheses, rhs, vcov))
