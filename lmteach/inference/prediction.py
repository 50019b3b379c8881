"""Predictions for new rows, with confidence or prediction intervals."""

from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, lengths
from lmteach.errors import LmteachError, listing, require_choice, warn
from lmteach.formula.columns import Data, as_table, read_weights
from lmteach.frames import data_frame
from lmteach.inference.hypothesis import combine, t_multiplier, warn_if_perfect
from lmteach.model import Model, total_offset
from lmteach.problem import Problem


def predict(
    model: Model, new: Data | None, interval: str | None, level: float, weights: Any
) -> "pd.Series[float] | pd.DataFrame":
    """A row with a missing value, or one that the fit cannot estimate, gives NaN."""
    require_choice("interval", interval, (None, "confidence", "prediction"))
    multiplier = t_multiplier(level, model.df_residual) * model.sigma
    table = model.data if new is None else as_table(new)
    is_own = weights is None or (
        isinstance(weights, str) and weights == model.source.weights_column
    )
    if new is None and is_own:
        weights = model.source.weights
    own_error = _own_error(model, table, weights) if interval == "prediction" else 0.0
    with np.errstate(all="ignore"):
        fit, spread = _fit_and_spread(model, table, with_spread=interval is not None)
    if interval is None:
        return pd.Series(fit, index=table.index, name="fit")
    warn_if_perfect(model)
    margin = multiplier * np.hypot(spread, own_error)
    return data_frame({"fit": fit, "lower": fit - margin, "upper": fit + margin}, table.index)


def _own_error(model: Model, table: pd.DataFrame, weights: Any) -> Floats | float:
    """The standard deviation of each new row's own error, in units of σ."""
    if weights is None:
        if model.source.weights is not None:
            raise LmteachError(
                "A prediction interval from a weighted fit depends on the new rows' weights. "
                "Pass weights=, as values or as a column's name."
            )
        return 1.0
    if isinstance(weights, int | float | np.number):
        weights = np.full(len(table), weights)
    with np.errstate(divide="ignore"):
        return 1 / np.sqrt(read_weights(weights, table))


def _fit_and_spread(model: Model, table: pd.DataFrame, with_spread: bool) -> tuple[Floats, Floats]:
    source, solution, size = model.source, model.solution, len(table)
    needed = source.formula.predictors + source.formula.offsets
    variables, complete = source.evaluate_new(needed, source.read_new(table, needed), table.index)
    problem, shift = Problem(model.design, variables, np.zeros(size)), solution.triangle.shift
    fit = problem.times(solution) + shift[-1] + total_offset(source, variables)
    spread, estimable = np.empty(size), np.ones(size, dtype=bool)
    if with_spread or len(solution.aliased):
        for rows, block in problem.blocks(shift):
            _, whitened, estimable[rows] = combine(model, block[:-1].T)
            spread[rows] = lengths(whitened, axis=1)
    if complete is not None:
        fit[~complete], estimable[~complete] = np.nan, True
    if not estimable.all():
        aliased = listing([model.design.names[j] for j in solution.aliased])
        warn(
            f"The prediction is not estimable, and so NaN, in these rows: "
            f"{listing(table.index[~estimable])}. It would depend on {aliased}, which is aliased."
        )
        fit[~estimable] = np.nan
    return fit, spread
