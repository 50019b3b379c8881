"""Checks of a fit: each row's influence, variance inflation, and tests of its assumptions."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from lmteach.arrays import Floats
from lmteach.display.digits import format_number, format_numbers, p_value_clause, steady
from lmteach.display.page import NamedVector, Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, require_choice, warn
from lmteach.habits import with_advice
from lmteach.inference.hypothesis import selection_note, t_tails
from lmteach.model import Fitted, Model, model_of
from lmteach.model.submodels import unweighted_r_squared, variance_inflation
from lmteach.progress_bar import tally

_STEP = 0.15  # The trapezoid rule then errs by about exp(−π² / (2 × step)).
_MOST_STEPS = 300


def scaled_residuals(model: Model) -> tuple[Floats, Floats, Floats]:
    """1 − leverage, the standardised residuals, and the studentised ones."""
    model.warn_if_perfect()
    hat, df = model.hat, model.df_residual
    # A row of leverage 1 has a residual of 0 whatever its response, so it cannot be scaled.
    room = np.where(hat < 1, 1 - hat, np.nan)
    with np.errstate(all="ignore"):
        standard = model.weighted_residuals / (model.sigma * np.sqrt(room))
        rest = np.maximum(df - standard**2, 0)  # the RSS without this row, in units of σ²
        student = standard * np.sqrt((df - 1 if df > 1 else np.nan) / rest)
    return room, standard, student


def influence(model: Model) -> pd.DataFrame:
    """Leverage, scaled residuals, Cook's D and DFFITS. As in R, no row of weight 0 is shown."""
    room, standard, student = scaled_residuals(model)
    columns = {"fitted": model.fitted, "resid": model.residuals, "hat": model.hat}
    columns |= {"std_resid": standard, "student_resid": student}
    with np.errstate(all="ignore"):
        columns["cooks_d"] = standard**2 * model.hat / (room * model.rank)
        columns["dffits"] = student * np.sqrt(model.hat / room)
    return _on_used_rows(model, np.array(list(columns.values())).T, list(columns))


def dfbetas(model: Model) -> pd.DataFrame:
    """Each coefficient with a row minus that without it, in standard errors. R's `dfbetas`."""
    room, _, student = scaled_residuals(model)
    unit = model.root / model.unscaled_errors[:, None]
    with np.errstate(all="ignore"):
        changes = model.basis() @ unit.T * (student / np.sqrt(room))[:, None]
    return _on_used_rows(model, changes, [model.design.names[j] for j in model.kept])


def _on_used_rows(model: Model, values: Floats, names: list[str]) -> pd.DataFrame:
    used = model.weights.used
    return pd.DataFrame(values[used], model.source.index[used], names, copy=False)


class Inflation(Result):
    """What `vif` returns: each term's variance inflation, and its number of columns."""

    def __init__(self, model: Model) -> None:
        self.terms, self.vif = list(model.terms), variance_inflation(model)
        self.df = np.array([term.width for term in model.design.terms])

    def tidy(self) -> pd.DataFrame:
        return pd.DataFrame({"term": self.terms, "vif": self.vif, "df": self.df})

    def page(self) -> Page:
        if (self.df == 1).all():
            return [NamedVector(self.terms, format_numbers(steady(self.vif), 7), line_width=80)]
        per_dimension = self.vif ** (1 / (2 * self.df))
        columns = {"GVIF": self.vif, "Df": self.df, "GVIF^(1/(2*Df))": per_dimension}
        return [plain_table(self.terms, columns)]


@with_advice
def vif(fit: Fitted) -> Inflation:
    """How far the other terms inflate each term's variance. R's `car::vif`.

    For a term with several columns it is Fox and Monette's generalised VIF: the squared volume of
    the term's confidence region, over what that would be if the terms were uncorrelated.
    """
    model = model_of(fit)
    if not model.terms:
        raise LmteachError(f"{model.formula} has no terms, so it has no variance inflation.")
    if len(model.aliased):
        raise LmteachError(
            f"{model.aliased_names} is aliased, so the inflation is infinite. Drop that term."
        )
    if not model.design.intercept:
        warn("With no intercept, a VIF counts a shared distance from zero as collinearity.")
    return Inflation(model)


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


class BreuschPagan(Result):
    """What `bp_test` returns. The statistic is n times the squared residuals' `r_squared`."""

    def __init__(self, model: Model) -> None:
        squares = np.square(model.weighted_residuals / model.sigma)
        self.r_squared, self.df = unweighted_r_squared(model, squares)
        if not self.df:
            raise LmteachError(f"{model.formula} has no predictor for the variance to change with.")
        self.model, self.statistic = model, model.nobs * self.r_squared
        self.p_value = float(special.chdtrc(self.df, self.statistic))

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
    return BreuschPagan(_tested_model(fit))


class DurbinWatson(Result):
    """What `dw_test` returns. The statistic is near 2 × (1 − `autocorrelation`)."""

    def __init__(self, model: Model, alternative: str) -> None:
        self.model, self.alternative, used = model, alternative, model.weights.used
        residuals = model.weighted_residuals[used] / model.residual_norm
        self.statistic = float(np.square(np.diff(residuals)).sum())
        self.autocorrelation = float(residuals[1:] @ residuals[:-1])
        with tally("points", "A few dozen are usually needed") as report:
            below = _durbin_watson_below(self.statistic, model.basis()[used], report)
        p_values = {"greater": below, "less": 1 - below, "two.sided": 2 * min(below, 1 - below)}
        self.p_value = p_values[alternative]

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
    return DurbinWatson(_tested_model(fit), alternative)


def _durbin_watson_below(d: float, basis: Floats, report: Callable[[int], None]) -> float:
    """P(statistic ≤ d), for normal errors and a design with this orthonormal basis.

    The statistic is eᵀAe / eᵀe, where eᵀAe sums the squared differences of neighbouring residuals.
    It is under d when the quadratic form eᵀ(A − d)e is negative, and that chance comes from
    integrating the form's moment generating function M along a line in the complex plane.

    A cosine transform makes A diagonal. M is then a product over that diagonal, corrected by one
    p × p determinant for the columns that the residuals are orthogonal to, so nothing is n × n.
    `report` is told of each evaluation of M.
    """
    from scipy import fft, optimize

    n = len(basis)
    diagonal = 4 * np.sin(np.arange(n) * np.pi / (2 * n)) ** 2 - d
    Q = fft.dct(basis, axis=0, norm="ortho") if basis.size else basis

    def log_mgf(s: complex) -> complex:
        report(1)
        real, imaginary = 1 - 2 * s.real * diagonal, -2 * s.imag * diagonal
        size = real**2 + imaginary**2
        log_product = complex(np.log(size).sum() / 2, np.arctan2(imaginary, real).sum())
        # The correction is the determinant of B − iC. With B = LLᵀ, that is det(L)² times a product
        # of terms 1 − iμ, whose logarithms never jump by 2π.
        scaled = Q.T * np.sqrt(real / size)
        L = np.linalg.cholesky(scaled @ scaled.T)
        log_correction = complex(2 * np.log(L.diagonal()).sum())
        if s.imag:
            inverse = np.linalg.inv(L)
            C = (Q.T * (imaginary / size)) @ Q
            log_correction += np.log(1 - 1j * np.linalg.eigvalsh(inverse @ C @ inverse.T)).sum()
        return complex(-(log_product + log_correction) / 2)

    # The line crosses the real axis where the integrand is least. Nothing then cancels, so a tiny
    # chance keeps its digits. M's first pole is at −1 / 2d.
    pole = 1 / (2 * d)
    least = optimize.minimize_scalar(
        lambda x: log_mgf(-math.exp(x)).real - x,
        bounds=(math.log(min(0.01 / math.sqrt(n), pole / 4)), math.log(0.98 * pole)),
        options={"xatol": 0.02},
    )
    crossing = -math.exp(least.x)
    height = least.fun + least.x
    if height < -750:  # The chance is at most M, which underflows.
        return 0.0
    spread = math.sqrt(2 * np.square(diagonal / (1 - 2 * crossing * diagonal)).sum())
    width = min(-crossing, pole + crossing, 1 / spread)
    total = width / -crossing / 2
    for step in range(1, _MOST_STEPS + 1):
        u = _STEP * step
        s = complex(crossing, width * math.sinh(u))
        term = np.exp(log_mgf(s) - height) / -s * width * math.cosh(u)
        total += term.real
        if abs(term) < 1e-12 * abs(total):
            break
    return float(np.clip(math.exp(height) * total * _STEP / math.pi, 0, 1))


class OutlierTest(Result):
    """What `outlier_test` returns. `row` is the label of the worst of `count` rows."""

    def __init__(self, model: Model) -> None:
        student = np.where(model.weights.array > 0, scaled_residuals(model)[2], np.nan)
        self.model, self.count = model, int(np.count_nonzero(~np.isnan(student)))
        self.position = int(np.nanargmax(np.abs(student)))
        self.row = model.source.index[[self.position]].tolist()[0]
        self.statistic = float(student[self.position])
        self.p_unadjusted = float(t_tails(self.statistic, model.df_residual - 1))
        self.p_value = min(1.0, self.count * self.p_unadjusted)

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
    return OutlierTest(_tested_model(fit))
