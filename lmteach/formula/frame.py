"""R's model frame: a formula's variables, evaluated on the rows where none is missing."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Flags, Floats
from lmteach.errors import LmteachError, listing, suggestion
from lmteach.formula.columns import (
    Data,
    as_table,
    dates_from_text,
    read_column,
    read_weights,
)
from lmteach.formula.evaluate import (
    CONSTANTS,
    Learnt,
    evaluate,
    refuse_unknown_functions,
    undefined_rows,
)
from lmteach.formula.stray_words import refuse_disguised_numbers
from lmteach.formula.terms import Formula, read_formula
from lmteach.formula.values import (
    Basis,
    Factor,
    Numbers,
    Value,
    as_factor,
    extend_levels,
    is_missing,
    not_finite,
    take_rows,
    used_levels,
    with_levels,
)
from lmteach.frames import PANDAS_VERSION

# pandas 3 copies a column before anyone edits it, so holding on to the column is safe.
_COPY_ON_WRITE = PANDAS_VERSION >= (3, 0)
Columns = dict[str, Numbers | Factor]


class Frame:
    """The data that a model is fitted to, and what it takes to read new rows the same way."""

    def __init__(self, text: str, data: Data, weights: Any = None) -> None:
        table = as_table(data) if isinstance(text, str) else pd.DataFrame()
        self.formula = formula = read_formula(text, table.columns)
        refuse_unknown_functions(formula)
        self.series = _find_columns(formula, formula.variables, table)
        if not len(table):
            raise LmteachError("The data has no rows.")
        self.columns = {name: read_column(column, name) for name, column in self.series.items()}
        self.index = self.all_rows = table.index
        self.weights_column = weights if isinstance(weights, str) else None
        self.learnt: Learnt = {}
        self.logical: set[str] = set()  # the predictors that are TRUE or FALSE, and so factors
        self.weights = None if weights is None else read_weights(weights, table)
        self._refuse_disguised_numbers()
        self.variables, self.complete = self._evaluate(
            formula.variables, self.columns, table.index, self.weights
        )
        if self.complete is not None:
            if not self.complete.any():
                where = listing(self.incomplete()) or "the weights"
                raise LmteachError(f"No rows are left once missing values in {where} are dropped.")
            self.index = table.index[self.complete]
            self.variables = {v: take_rows(x, self.complete) for v, x in self.variables.items()}
            self.weights = None if self.weights is None else self.weights[self.complete]
        for variable in formula.predictors:
            self.variables[variable] = self._as_predictor(variable)

    def incomplete(self) -> list[str]:
        """The columns that have missing values."""
        return [name for name, column in self.columns.items() if is_missing(column).any()]

    def _refuse_disguised_numbers(self) -> None:
        for name, value in self.columns.items():
            if isinstance(value, Factor) and value.is_text and name in self.formula.undeclared:
                refuse_disguised_numbers(value, name, self.index)

    def _evaluate(
        self,
        names: Iterable[str],
        columns: Mapping[str, Numbers | Factor],
        index: "pd.Index[Any]",
        weights: Floats | None = None,
    ) -> tuple[dict[str, Value], Flags | None]:
        """The variables, and which rows are complete (None where all are)."""
        with np.errstate(all="ignore"):
            values = {
                name: evaluate(self.formula, name, columns, self.learnt, index) for name in names
            }
            gaps = {
                name: not_finite(value) for name, value in values.items() if _may_have_gaps(value)
            }
        dropped = None if weights is None or not np.isnan(weights).any() else np.isnan(weights)
        for name, rows in gaps.items():
            inputs = [columns[source] for source in self.formula.sources[name] if source in columns]
            explained = rows & np.logical_or.reduce([is_missing(column) for column in inputs])
            dropped = explained if dropped is None else dropped | explained
        if dropped is None:
            return values, None
        for name, rows in gaps.items():
            if (broken := rows & ~dropped).any():
                raise undefined_rows(name, values[name], index[broken])
        return values, ~dropped if dropped.any() else None

    def _as_predictor(self, variable: str) -> Value:
        value = self.variables[variable]
        if isinstance(value, Numbers) and value.logical:
            self.logical.add(variable)
            return as_factor(value)
        if isinstance(value, Factor):
            if not (value.is_text and self.complete is None):  # text has no unused levels
                value = with_levels(value, used_levels(value))
            if len(value.levels) < 2:
                raise LmteachError(
                    f"{variable} has only one level, {value.levels[0]!r}, "
                    "in the rows that are used, "
                    "so there is nothing to compare. Take it out of the formula."
                )
        return value

    def read_new(self, table: pd.DataFrame, variables: Iterable[str]) -> Columns:
        """The columns that `variables` need from new rows, of the kinds that the fit saw."""
        found = _find_columns(self.formula, variables, table, only=self.columns)
        return {name: self.conform(name, column) for name, column in found.items()}

    def conform(self, name: str, column: "pd.Series[Any]") -> Numbers | Factor:
        """New values for one column, as numbers or levels like the fitted ones."""
        value, fitted = read_column(column, name), self.columns[name]
        if isinstance(fitted, Factor):
            levels = extend_levels(as_factor(value), fitted.levels)
            return levels._replace(ordered=fitted.ordered, is_text=fitted.is_text)
        if fitted.is_date and isinstance(value, Factor):
            return dates_from_text(value, name)
        if isinstance(value, Numbers):
            if value.is_date != fitted.is_date and not is_missing(value).all():
                kinds = ["numbers", "dates"]
                raise LmteachError(
                    f"{name} held {kinds[fitted.is_date]} in the fit, but here it holds "
                    f"{kinds[value.is_date]}. Give it the same kind of values."
                )
            is_flag = fitted.logical and np.isin(value.array[~is_missing(value)], (0, 1)).all()
            if is_flag or not fitted.logical:
                return value._replace(logical=fitted.logical)
        # The levels of factor(cyl), or of a logical column, may be given by name.
        factor = with_levels(as_factor(value), used_levels(as_factor(value)))
        known = {"FALSE": 0, "TRUE": 1} if fitted.logical else {}
        try:
            if known or name in self.formula.as_groups or not factor.levels:
                numbers = [known[level] if known else float(level) for level in factor.levels]
                return Numbers(np.array([*numbers, np.nan])[factor.codes], fitted.logical)
        except (KeyError, ValueError):
            pass
        kind = "True or False" if fitted.logical else "numeric"
        raise LmteachError(
            f"{name} was {kind} in the fit, but here it holds {listing(factor.levels)}."
        )

    def evaluate_new(
        self, variables: Iterable[str], columns: Columns, index: "pd.Index[Any]"
    ) -> tuple[dict[str, Value], Flags | None]:
        """Variables on new rows, with the fit's levels, means and polynomials."""
        values, complete = self._evaluate(variables, columns, index)
        for name, value in values.items():
            fitted = self.variables[name]
            if isinstance(fitted, Factor) and not isinstance(value, Basis):
                values[name] = factor = extend_levels(as_factor(value), fitted.levels)
                if unseen := factor.levels[len(fitted.levels) :]:
                    raise LmteachError(
                        f"{name} has a level that the fit never saw: {listing(unseen)}. "
                        f"Its levels are: {listing(fitted.levels, 20)}."
                    )
        return values, complete


def _may_have_gaps(value: Value) -> bool:
    if isinstance(value, Factor):
        return bool(value.codes.min(initial=0) < 0)
    return not math.isfinite(value.array.sum())


def _find_columns(
    formula: Formula, variables: Iterable[str], table: pd.DataFrame, only: Columns | None = None
) -> "dict[str, pd.Series[Any]]":
    keys = {str(key): key for key in table.columns.tolist()}
    found = {}
    for variable in variables:
        for name in formula.sources[variable]:
            if name in found or (
                name in CONSTANTS and name not in (keys if only is None else only)
            ):
                continue
            if name not in keys:
                advice = suggestion(name, keys, "columns")
                raise formula.error(
                    f"The data has no column {name!r}. {advice}", formula.variables[variable]
                )
            if len(keys) < len(table.columns) and list(map(str, table.columns)).count(name) > 1:
                raise LmteachError(
                    f"The column name {name!r} is repeated in the data. Rename the duplicate."
                )
            found[name] = table[keys[name]] if _COPY_ON_WRITE else table[keys[name]].copy()
    return found


def numeric_variables(formula: str, data: Data) -> dict[str, Floats]:
    """The variables of a one-sided formula, such as "~ x + y", on their complete rows."""
    frame = Frame(formula, data)
    if frame.formula.response or frame.formula.labels != list(frame.variables):
        raise LmteachError(f'Name the variables after a ~, as in "~ x + y", not {formula!r}.')
    return {name: numeric_array(value, name) for name, value in frame.variables.items()}


def numeric_array(value: Value, name: str) -> Floats:
    if isinstance(value, Basis):
        raise LmteachError(f"{name} must be one numeric column, but it is several.")
    if isinstance(value, Factor):
        raise LmteachError(
            f"{name} must be numeric, but it holds the levels {listing(value.levels)}."
        )
    return value.array
