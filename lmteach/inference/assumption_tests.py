"""Tests of a fit's assumptions: equal variance, independence along the rows, and no outlier."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from lmteach.display.digits import format_number, p_value_clause, steady
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, require_choice
from lmteach.habits import with_advice
from lmteach.inference.distributions.durbin_watson import durbin_watson_below
from lmteach.inference.hypothesis import selection_note, t_tails
from lmteach.inference.influence import scaled_residuals
from lmteach.model import Fitted, Model, model_of
from lmteach.model.projection import plain_r_squared

_RELATIONS = {"greater": "greater than", "less": "less than", "two.sided": "not"}


def _tested_model(fit: Fitted) -> Model:
    model = model_of(fit)
    if model.df_residual < 2 or model.is_perfect:
        raise LmteachError(
            f"{model.formula} leaves no residuals to test: that takes a fit that is not exact, "
            "with 2 or more residual degrees of freedom. Use more rows or fewer terms."
        )
    return model


def _test_page(title: str, model: Model, numbers: str, p_value: float, *more: str) -> Page:
    result = f"{numbers}, {p_value_clause(p_value)}"
    return [f"\n\t{title}\n", f"data:  {model.formula}", result, *more, *selection_note(model), ""]


def _shown(statistic: float) -> str:
    return format_number(steady([statistic])[0], 5)


@dataclass(frozen=True, repr=False, eq=False)
class BreuschPagan(Result):
    """What `bp_test` returns. The statistic is n times the squared residuals' `r_squared`."""

    model: Model
    r_squared: float
    statistic: float
    df: int
    p_value: float

    def tidy(self) -> pd.DataFrame:
        return self._one_row("statistic", "p_value", "df")

    def page(self) -> Page:
        numbers = f"BP = {_shown(self.statistic)}, df = {self.df}"
        return _test_page("studentized Breusch-Pagan test", self.model, numbers, self.p_value)


@with_advice
def bp_test(fit: Fitted) -> BreuschPagan:
    """Test whether the errors' variance changes with the predictors. R's `lmtest::bptest`.

    This is Koenker's studentised form, which does not assume normal errors. In a weighted fit, it
    asks whether the weights have made the variance equal.
    """
    model = _tested_model(fit)
    squares = np.square(model.weighted_residuals / model.sigma)
    r_squared, df = plain_r_squared(model, squares)
    if not df:
        raise LmteachError(f"{model.formula} has no predictor for the variance to change with.")
    statistic = model.nobs * r_squared
    return BreuschPagan(model, r_squared, statistic, df, float(special.chdtrc(df, statistic)))


@dataclass(frozen=True, repr=False, eq=False)
class DurbinWatson(Result):
    """What `dw_test` returns. The statistic is near 2 × (1 − `autocorrelation`)."""

    model: Model
    alternative: str
    autocorrelation: float
    statistic: float
    p_value: float

    def tidy(self) -> pd.DataFrame:
        return self._one_row("statistic", "p_value", "autocorrelation")

    def page(self) -> Page:
        claim = f"alternative hypothesis: true autocorrelation is {_RELATIONS[self.alternative]} 0"
        numbers = f"DW = {_shown(self.statistic)}"
        return _test_page("Durbin-Watson test", self.model, numbers, self.p_value, claim)


@with_advice
def dw_test(fit: Fitted, *, alternative: str = "greater") -> DurbinWatson:
    """Test whether each row's error resembles the one before it. R's `lmtest::dwtest`.

    The rows must be in time order. The p-value is exact for normal errors. `alternative` is
    "greater", for positive autocorrelation, "less" or "two.sided".
    """
    require_choice("alternative", alternative, _RELATIONS)
    model = _tested_model(fit)
    residuals = (model.weighted_residuals / model.residual_norm)[model.weights.used]
    statistic = float(np.square(np.diff(residuals)).sum())
    below = durbin_watson_below(statistic, model.basis()[model.weights.used])
    p_values = {"greater": below, "less": 1 - below, "two.sided": 2 * min(below, 1 - below)}
    autocorrelation = float(residuals[1:] @ residuals[:-1])
    return DurbinWatson(model, alternative, autocorrelation, statistic, p_values[alternative])


@dataclass(frozen=True, repr=False, eq=False)
class OutlierTest(Result):
    """What `outlier_test` returns. `row` is the label of the worst of `count` rows."""

    model: Model
    row: object
    position: int
    count: int
    statistic: float
    p_unadjusted: float
    p_value: float

    def tidy(self) -> pd.DataFrame:
        return self._one_row("statistic", "p_value", "p_unadjusted", term=str(self.row))

    def page(self) -> Page:
        columns = {"rstudent": [self.statistic], "p.value, unadjusted": [self.p_unadjusted]}
        columns["p.value, Bonferroni"] = [self.p_value]
        title = f"The largest studentised residual of {self.count} rows"
        return [title, "", plain_table([str(self.row)], columns, 5), *selection_note(self.model)]


@with_advice
def outlier_test(fit: Fitted) -> OutlierTest:
    """Test the row with the largest studentised residual. R's `car::outlierTest`.

    The p-value is multiplied by the number of rows, since that row was picked as the worst of them.
    """
    model = _tested_model(fit)
    student = np.where(model.weights.array > 0, scaled_residuals(model).student, np.nan)
    worst, count = int(np.nanargmax(np.abs(student))), int(np.count_nonzero(~np.isnan(student)))
    statistic = float(student[worst])
    p = float(t_tails(statistic, model.df_residual - 1))
    row = model.source.index[worst : worst + 1].tolist()[0]
    return OutlierTest(model, row, worst, count, statistic, p, min(1.0, count * p))
