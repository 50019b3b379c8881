"""A student's fit as the arguments of `lm` that make it again, in follow-through's own sandbox.

A least-squares fit from statsmodels is put in our terms, so that the master's code can use it.
"""

import re
import sys
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError
from lmteach.fit import Fit, lm
from lmteach.model.model import model_of

PATSY_FACTOR = re.compile(r"\bC\(\s*(\w+)\s*\)")


class Arguments(NamedTuple):
    """What to pass to `lm`."""

    formula: str
    data: Any
    options: dict[str, Any]


def is_fit(value: object) -> bool:
    """Whether this is a fit of ours, or one of statsmodels' regressions if that is in use."""
    regression = sys.modules.get("statsmodels.regression.linear_model")
    return isinstance(value, (Fit, regression.RegressionResultsWrapper) if regression else Fit)


def arguments_of(fit: Any) -> Arguments:
    """The arguments that give this fit, or a `TypeError` if `lm` cannot give it."""
    if isinstance(fit, Fit):
        return _of_our_fit(fit)
    for translate in (_from_formula, _from_columns):
        with suppress(LmteachError, AttributeError, KeyError, ValueError):
            formula, data = translate(fit.model)
            weights = np.broadcast_to(fit.model.weights, len(data))
            options: dict[str, Any] = {} if (weights == 1).all() else {"weights": weights}
            if np.allclose(lm(formula, data, **options).residuals, fit.resid):
                return Arguments(formula, data, options)
    raise TypeError("not a least-squares fit")


def _of_our_fit(fit: Fit) -> Arguments:
    """The arguments as read from the fit, which may come from `lm`, `update` or `step`."""
    model = model_of(fit)
    source, weights = model.source, model.data_weights
    table = pd.DataFrame({name: x.array for name, x in source.series.items()}, source.all_rows)
    if weights.column is not None:
        table[weights.column] = weights.array
    if model.was_selected:  # A search keeps the rows of its largest model.
        weights = model.weights
        table = table if source.complete is None else table[source.complete]
    data: Any = table
    if source.matrices:
        data = dict(table.items())
        for name, suffixes in source.matrices:
            if all(name + suffix in data for suffix in suffixes):
                data[name] = pd.DataFrame({suffix: data.pop(name + suffix) for suffix in suffixes})
    values = weights.array if weights.are_given else None
    options = {"weights": weights.column or values, "contrasts": model.design.contrasts}
    return Arguments(model.formula, data, options)


def _from_formula(model: Any) -> tuple[str, pd.DataFrame]:
    """`C(soil)` becomes a categorical `soil`, so that the coefficients get the master's names."""
    table = model.data.frame.loc[model.data.row_labels]
    factors = dict.fromkeys(PATSY_FACTOR.findall(model.formula), "category")
    formula = PATSY_FACTOR.sub(r"\1", model.formula).replace("np.", "").replace("**", "^")
    return formula, table.astype(factors)


def _from_columns(model: Any) -> tuple[str, pd.DataFrame]:
    """The design matrix as a table, for a fit made from arrays or a formula that we cannot read."""
    table = pd.DataFrame(model.exog, model.data.row_labels, model.exog_names)
    is_constant = (table == 1).all()
    table = table.loc[:, ~is_constant]
    terms = ["1" if is_constant.any() else "0", *(f"`{name}`" for name in table)]
    table[model.endog_names] = model.endog
    return f"`{model.endog_names}` ~ {' + '.join(terms)}", table
