"""The coefficient table and the model's overall statistics."""

import math

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.digits import (
    format_general,
    format_number,
    format_numbers,
    format_p_values,
    steady,
    zap_small,
)
from lmteach.display.page import NamedVector, Page, Result
from lmteach.display.tables import COEFFICIENT_HEADINGS, coefficient_table
from lmteach.errors import listing
from lmteach.inference.covariance import Covariance, Vcov, covariance
from lmteach.inference.hypothesis import (
    coefficient_estimates,
    f_statistic,
    f_tail,
    selection_note,
    warn_of_selection,
)
from lmteach.model import Model


def overall_test(model: Model, errors: Covariance) -> tuple[float, int, float]:
    """F, its degrees of freedom and p, for the hypothesis that no term matters."""
    start = model.design.first_slope
    df = model.rank - start
    if not df:
        return math.nan, 0, math.nan
    if errors.root is None:
        with np.errstate(all="ignore"):
            statistic = float(np.float64(model.explained) / df / model.sigma**2)
    else:
        # Rβ = Qᵀy, so the slopes are zero exactly when their effects are.
        statistic = f_statistic(np.eye(model.rank)[start:], model.effects[start:], errors)
    return statistic, df, float(f_tail(statistic, df, errors.df))


def call_lines(model: Model) -> Page:
    """R's Call, with what its formula does not say about the columns and rows that were fitted."""
    lines = [f"lm(formula = {model.formula})"]
    if not model.design.has_whole_terms:
        lines.append("Only some columns of these terms were chosen.")
    if gaps := [f"{name} ({count})" for name, count in model.source.gaps().items()]:
        lines.append(f"Rows dropped for missing values in: {listing(gaps)}")
    return ["", "Call:", *lines, ""]


class Summary(Result):
    """What `fit.summary()` returns. R's `summary.lm`."""

    def __init__(self, model: Model, vcov: Vcov = None) -> None:
        self.model, self.errors = model, covariance(model, vcov)
        self.estimates = coefficient_estimates(model, self.errors)
        self.sigma = model.sigma
        self.r_squared, self.adj_r_squared = model.r_squared, model.adj_r_squared
        self.statistic, self.df, self.p_value = overall_test(model, self.errors)

    def tidy(self) -> pd.DataFrame:
        warn_of_selection(self.model)
        return self.estimates.table()

    def page(self) -> Page:
        parts = [self._residuals(), self._coefficients(), self._scale(), self._overall()]
        if self.model.was_selected:
            parts.append(["", *selection_note(self.model)])
        return [*call_lines(self.model), *(block for part in parts for block in part), ""]

    def _residuals(self) -> Page:
        model, values = self.model, self.model.weighted_residuals
        heading = "Weighted Residuals:" if model.weights.vary else "Residuals:"
        if model.df_residual == 0:
            return [heading, f"ALL {model.rank} residuals are 0: no residual degrees of freedom!"]
        if model.df_residual <= 5:
            # A row that is fitted exactly leaves rounding error, which would set the notation.
            values = np.where(np.abs(values) > 1e-11 * np.abs(values).max(), values, 0)
            labels = list(map(str, model.source.index))
            return [heading, NamedVector(labels, format_numbers(steady(values), 4))]
        cells = format_numbers(zap_small(steady(_five_numbers(values)), 5), 4)
        return [heading, NamedVector(["Min", "1Q", "Median", "3Q", "Max"], cells)]

    def _coefficients(self) -> Page:
        tests, option = self.estimates, self.errors.option
        if not tests.labels:
            return ["", "No Coefficients"]
        heading = f"Coefficients ({option} standard errors):" if option else "Coefficients:"
        aliased = self.model.aliased.tolist()
        if aliased:
            heading += f" ({len(aliased)} not defined because of singularities)"
        columns = [
            x.tolist() for x in (tests.estimate, tests.std_error, tests.statistic, tests.p_value)
        ]
        table = dict(zip(COEFFICIENT_HEADINGS, columns, strict=True))
        return ["", heading, *coefficient_table(tests.labels, table, aliased)]

    def _scale(self) -> Page:
        df, source = self.model.df_residual, self.model.source
        shown = format_number(float(f"{steady([self.sigma])[0]:.3e}"), 7)
        lines: Page = ["", f"Residual standard error: {shown} on {df} degrees of freedom"]
        if dropped := len(source.all_rows) - len(source.index):
            noun = "observations" if dropped > 1 else "observation"
            lines.append(f"  ({dropped} {noun} deleted due to missingness)")
        return lines

    def _overall(self) -> Page:
        if not self.df:
            return []
        numbers = steady([self.r_squared, self.adj_r_squared, self.statistic])
        # R pads these to five characters when they are shorter.
        r_squared, adjusted, f = (format_general(value, 4).rjust(5) for value in numbers)
        p = format_p_values([self.p_value], 4)[0]
        test = f"F-statistic: {f} on {self.df} and {self.errors.df} DF,  p-value: {p}"
        if self.errors.option is not None and math.isnan(self.statistic):
            slopes = np.eye(self.model.rank)[self.model.design.first_slope :]
            reason = self.errors.why_no_joint_test(slopes) or "the covariance matrix is singular"
            test = f"No F-statistic, because {reason}."
        return [f"Multiple R-squared:  {r_squared},\tAdjusted R-squared:  {adjusted} ", test]


def _five_numbers(values: Floats) -> list[float]:
    """The same as np.quantile, whose overhead is a fifth of a small summary's time."""
    ordered, last = np.sort(values), len(values) - 1
    places = [divmod(last * quarter, 4) for quarter in range(5)]
    return [(ordered.item(i) * (4 - k) + ordered.item(min(i + 1, last)) * k) / 4 for i, k in places]


def glance(model: Model) -> pd.DataFrame:
    """One row of statistics for the whole model. R's `broom::glance`."""
    n, parameters = model.nobs, model.rank + 1
    statistic, df, p_value = overall_test(model, covariance(model, None))
    log_variance = math.log(model.rss / n) if model.rss else -math.inf
    log_weights = float(np.log(model.weights.array[model.weights.used]).sum())
    log_lik = (log_weights - n * (math.log(2 * math.pi) + 1 + log_variance)) / 2
    row = {
        "r_squared": model.r_squared,
        "adj_r_squared": model.adj_r_squared,
        "sigma": model.sigma,
        "statistic": statistic,
        "p_value": p_value,
        "df": df,
        "log_lik": log_lik,
        "aic": 2 * parameters - 2 * log_lik,
        "bic": math.log(n) * parameters - 2 * log_lik,
        "deviance": model.rss,
        "df_residual": model.df_residual,
        "nobs": n,
    }
    return pd.DataFrame({name: np.array([value]) for name, value in row.items()}, copy=False)
