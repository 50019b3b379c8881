"""Predictions for new rows, with standard errors and confidence or prediction intervals."""

from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, listing, require_choice, require_level, warn
from lmteach.formula.columns import Data, as_table
from lmteach.formula.response_scale import reversible_scale
from lmteach.inference.covariance import Covariance, Vcov, covariance
from lmteach.inference.hypothesis import t_multiplier, warn_of_selection
from lmteach.model import Model
from lmteach.model.weights import Weights


def predict(
    model: Model,
    new: Data | None,
    interval: str | None,
    level: float,
    weights: Any,
    std_error: bool,
    vcov: Vcov,
    scale: str,
) -> "pd.Series[float] | pd.DataFrame":
    """The predictions of `fit.predict`. An incomplete or inestimable row gives NaN."""
    require_choice("interval", interval, (None, "confidence", "prediction"))
    require_choice("std_error", std_error, (False, True))
    require_level(level)
    require_choice("scale", scale, ("model", "response"))
    back = reversible_scale(model.source) if scale == "response" else None
    table = model.source.data() if new is None else as_table(new)
    if interval is None and not std_error:
        fit = _means(model, table, None)[0]
        return pd.Series(back.undo(fit) if back else fit, index=table.index, name="fit")
    if interval == "prediction" and isinstance(vcov, str):
        raise LmteachError(
            f"{vcov} lets every row have its own variance, so a new row's is unknown. "
            'Use interval="confidence", or model the variance with weights.'
        )
    own_error = _own_error(model, table, new, weights) if interval == "prediction" else 0.0
    errors = covariance(model, vcov)
    fit, spread = _means(model, table, errors)
    margin = t_multiplier(level, errors.df) * np.hypot(spread, own_error)
    lower, upper = fit - margin, fit + margin
    if back:
        fit, spread, lower, upper = back.undo_estimates(fit, spread, lower, upper)
    warn_of_selection(model)
    columns = {"fit": fit} | ({"lower": lower, "upper": upper} if interval else {})
    if std_error:
        columns["std_error"] = spread
    return pd.DataFrame(columns, table.index, copy=False)


def _own_error(model: Model, table: pd.DataFrame, new: Data | None, weights: Any) -> Floats:
    """The standard deviation of each new row's own error."""
    if isinstance(weights, int | float | np.number):
        weights = np.full(len(table), weights)
    is_own = isinstance(weights, str | None) and weights in (None, model.weights.column)
    theirs = model.weights if new is None and is_own else Weights.read(weights, table)
    if model.weights.are_given and not theirs.are_given:
        raise LmteachError(
            "A prediction interval from a weighted fit depends on the new rows' weights. "
            "Pass weights=, as values or as a column's name."
        )
    with np.errstate(divide="ignore"):
        return np.asarray(model.sigma / np.sqrt(theirs.array))


def _means(model: Model, table: pd.DataFrame, errors: Covariance | None) -> tuple[Floats, Floats]:
    """The mean in each row and, if `errors` are given, its standard error."""
    source, needed = model.source, model.source.formula.inputs
    variables, complete = source.evaluate_new(needed, source.read_new(table, needed), table.index)
    errors_from = None if errors is None else errors.std_errors
    with np.errstate(all="ignore"):
        fit, spread, estimable = model.means_at(variables, len(table), errors_from)
    if complete is not None:
        fit[~complete], spread[~complete], estimable[~complete] = np.nan, np.nan, True
    if not estimable.all():
        warn(
            "The prediction is not estimable, and so NaN, in these rows: "
            f"{listing(table.index[~estimable])}. It would depend on {model.aliased_names}, "
            "which is aliased."
        )
        fit[~estimable] = spread[~estimable] = np.nan
    return fit, spread
