"""`lm`, and the fit that it returns. Start reading here."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.digits import format_numbers, steady
from lmteach.display.page import NamedVector, Page, Result
from lmteach.formula.columns import Data
from lmteach.formula.design import Design
from lmteach.formula.frame import Frame
from lmteach.formula.values import Factor
from lmteach.habits import WrongArgumentsError, with_advice
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.diagnostics import dfbetas, influence
from lmteach.inference.hypothesis import (
    Intervals,
    coefficient_estimates,
    t_multiplier,
    warn_of_selection,
)
from lmteach.inference.prediction import predict
from lmteach.inference.summary import Summary, call_lines, glance
from lmteach.model import Fitted, Model
from lmteach.model.model import QR
from lmteach.model.update import update


@with_advice
def lm(
    formula: str, data: Data, *, weights: Any = None, contrasts: Mapping[str, str] | None = None
) -> "Fit":
    """Fit a linear model by least squares. R's `lm`.

    `data` is a data frame or a dict of columns, and rows with missing values are dropped.
    `weights` is a column's name or one value for each row. `contrasts` maps a factor to
    `"treatment"`, `"sum"`, `"helmert"` or `"poly"`.

    >>> import lmteach as lt
    >>> lt.lm("y ~ x", {"x": [1, 2, 3, 4], "y": [3, 5, 6, 10]})
    <BLANKLINE>
    Call:
    lm(formula = y ~ x)
    <BLANKLINE>
    Coefficients:
    (Intercept)            x
            0.5          2.2
    <BLANKLINE>
    """
    return Fit(Model.from_data(formula, data, weights, contrasts))


@with_advice
def model_matrix(
    formula: str, data: Data, contrasts: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """The design matrix that `lm` would fit. R's `model.matrix`.

    >>> import lmteach as lt
    >>> lt.model_matrix("~ diet", {"diet": ["chow", "hf"]})
       (Intercept)  diethf
    0          1.0     0.0
    1          1.0     1.0
    """
    source = Frame(formula, data)
    return Design(source, contrasts).table(source)


class Fit(Fitted, Result):
    """A fitted linear model: R's `lm` object.

    Its Series and data frames are built afresh each time, so editing one never alters the fit.
    Wherever it is offered, `vcov` asks for other standard errors: `"HC0"` to `"HC3"` allow each row
    its own variance, and `lt.cluster` and `lt.newey_west` allow rows to be dependent.
    """

    def __getitem__(self, key: object) -> NoReturn:
        name = key if isinstance(key, str) else "x"
        instead = f"For a coefficient, write fit.coef[{name!r}]. For its test, see fit.tidy()."
        if name in self._model.source.originals and name not in self._model.design.names:
            instead = f"For that column, write fit.data[{name!r}]. The coefficients are fit.coef."
        elif name in dir(self) and name not in self._model.design.names:
            instead = f"Write fit.{name}."
        raise WrongArgumentsError(f"A fit cannot be indexed with [ ]. {instead}")

    # Tests and tables

    def page(self) -> Page:
        model = self._model
        if not model.design.names:
            return [*call_lines(model), "No coefficients", ""]
        cells = format_numbers(steady(model.with_aliased(model.coef)), 4, "NA")
        vector = NamedVector(model.design.names, cells, gap=2, line_width=80)
        return [*call_lines(model), "Coefficients:", vector, ""]

    @with_advice
    def summary(self, vcov: Vcov = None) -> Summary:
        """The coefficient table, with the residuals' spread, R² and F. R's `summary`."""
        return Summary(self._model, vcov)

    @with_advice
    def tidy(self, vcov: Vcov = None) -> pd.DataFrame:
        """The coefficient table at full precision. R's `broom::tidy`."""
        warn_of_selection(self._model)
        return coefficient_estimates(self._model, covariance(self._model, vcov)).table()

    @with_advice
    def glance(self) -> pd.DataFrame:
        """One row of statistics for the whole model. R's `broom::glance`."""
        return glance(self._model)

    @with_advice
    def confint(self, level: float = 0.95, vcov: Vcov = None) -> Intervals:
        """A confidence interval for each coefficient. R's `confint`."""
        estimates = coefficient_estimates(self._model, covariance(self._model, vcov))
        return Intervals(self._model, estimates, level, t_multiplier(level, estimates.df))

    @with_advice
    def influence(self) -> pd.DataFrame:
        """Each row's fitted value, residual and leverage, and measures of its influence.

        R's `hatvalues`, `rstandard`, `rstudent`, `cooks.distance` and `dffits`.
        """
        return influence(self._model)

    @with_advice
    def dfbetas(self) -> pd.DataFrame:
        """How far each row moves each coefficient, in standard errors. R's `dfbetas`."""
        return dfbetas(self._model)

    @with_advice
    def predict(
        self,
        new: Data | None = None,
        interval: str | None = None,
        level: float = 0.95,
        weights: Any = None,
        *,
        std_error: bool = False,
        vcov: Vcov = None,
        scale: str = "model",
    ) -> Any:
        """A Series of predictions for new rows, or for the fitted ones. R's `predict`.

        With `interval="confidence"` (for the mean) or `"prediction"` (for one new observation),
        it is a data frame of `fit`, `lower` and `upper`. A prediction interval from a
        weighted fit needs the new rows' `weights`. `std_error=True` adds the mean's standard error.
        `scale="response"` undoes a transform on the formula's left side. Undoing a log gives the
        geometric mean, which is lower than the mean.
        """
        return predict(self._model, new, interval, level, weights, std_error, vcov, scale)

    @with_advice
    def update(self, formula: str = ". ~ .", data: Data | None = None) -> "Fit":
        """A new fit with a changed formula, where a dot stands for what was there. R's `update`.

        The weights and contrasts carry over. `data` replaces the fit's own, and is needed only for
        other rows, or for a column that the fit did not read.
        """
        return Fit(update(self._model, formula, data))

    # The coefficients

    @property
    def coef(self) -> "pd.Series[float]":
        """The coefficients, with NaN for an aliased column. R's `coef`."""
        model = self._model
        coef = model.with_aliased(model.coef)
        return pd.Series(coef, model.design.names, name="estimate", copy=False)

    @property
    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients. R's `vcov`."""
        model = self._model
        root = model.with_aliased(model.sigma * model.root)
        with np.errstate(over="ignore"):
            return pd.DataFrame(root @ root.T, model.design.names, model.design.names)

    @property
    def qr(self) -> QR:
        """`Q, R = fit.qr`, as R's `qr.Q(fit$qr)` and `qr.R(fit$qr)`."""
        return self._model.qr()

    @property
    def effects(self) -> "pd.Series[float]":
        """Qᵀy: an entry for each coefficient, then those of the residual. R's `effects`."""
        model = self._model
        names = [model.design.names[j] for j in model.kept] + [""] * model.df_residual
        return pd.Series(model.all_effects(), names, name="effects")

    # The rows

    def _by_row(self, values: Floats, name: str) -> "pd.Series[float]":
        return pd.Series(values, index=self._model.source.index, name=name, copy=True)

    @property
    def fitted(self) -> "pd.Series[float]":
        """The fitted values, under the data's row labels. R's `fitted`."""
        return self._by_row(self._model.fitted, "fitted")

    @property
    def residuals(self) -> "pd.Series[float]":
        """Observed minus fitted, under the data's row labels. R's `resid`."""
        return self._by_row(self._model.residuals, "resid")

    @property
    def weights(self) -> "pd.Series[float] | None":
        """The weights of the fitted rows, if there are any."""
        weights = self._model.weights
        return self._by_row(weights.array, "weights") if weights.are_given else None

    @property
    def data(self) -> pd.DataFrame:
        """The columns that the formula reads, untransformed, on the fitted rows."""
        return self._model.source.data()

    @property
    def frame(self) -> pd.DataFrame:
        """The evaluated variables on the fitted rows. R's `model.frame`."""
        return self._model.source.table()

    @property
    def model_matrix(self) -> pd.DataFrame:
        """The design matrix. R's `model.matrix`."""
        return self._model.design.table(self._model.source)

    # The formula

    @property
    def formula(self) -> str:
        """The formula, as R writes it."""
        return self._model.formula

    @property
    def predictors(self) -> list[str]:
        """The columns of the data that a prediction needs."""
        return self._model.source.predictors

    @property
    def terms(self) -> list[str]:
        """The terms' labels, in the model's order."""
        return list(self._model.terms)

    @property
    def term_columns(self) -> dict[str, list[str]]:
        """The names of each term's coefficients."""
        design = self._model.design
        return {term.label: design.names[term.columns] for term in design.terms}

    @property
    def levels(self) -> dict[str, list[str]]:
        """Each factor's levels. R's `xlevels`."""
        model = self._model
        values = {name: model.source.variables[name] for name in model.design.contrasts}
        return {name: list(x.levels) for name, x in values.items() if isinstance(x, Factor)}

    # Single numbers

    @property
    def nobs(self) -> int:
        """How many rows were fitted. R's `nobs`."""
        return self._model.nobs

    @property
    def rank(self) -> int:
        """How many coefficients were estimated."""
        return self._model.rank

    @property
    def df_residual(self) -> int:
        """The rows, less the coefficients. R's `df.residual`."""
        return self._model.df_residual

    @property
    def rss(self) -> float:
        """The (weighted) residual sum of squares. R's `deviance`."""
        return self._model.rss

    @property
    def sigma(self) -> float:
        """The residual standard error. R's `sigma`."""
        return self._model.sigma

    @property
    def r_squared(self) -> float:
        """The share of the variation explained: about the mean, or with no intercept about 0."""
        return self._model.r_squared

    @property
    def adj_r_squared(self) -> float:
        """R², adjusted for the degrees of freedom that the terms use."""
        return self._model.adj_r_squared
