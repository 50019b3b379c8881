"""R's model frame: a formula's variables, evaluated on the rows where none is missing."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from lmteach.arrays import Flags, Floats
from lmteach.errors import LmteachError, listing, suggestion
from lmteach.formula.columns import (
    Data,
    as_table,
    dates_from_text,
    read_column,
    refuse_disguised_text,
)
from lmteach.formula.evaluate import (
    CONSTANTS,
    Learnt,
    evaluate,
    refuse_unknown_functions,
    undefined_rows,
)
from lmteach.formula.matrices import Matrices, matrices_in
from lmteach.formula.terms import Formula, read_formula, require_formula_text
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

Columns = dict[str, Numbers | Factor]
_LONG_COLUMN = 50_000


class Frame:
    """The data that a model is fitted to, and the means of reading new rows in the same way.

    `originals` are copies of the data's columns, and `columns` are those as numbers or factors.
    `variables` are the formula's, such as log(x), on the `complete` rows alone.
    `no_weight` marks rows to drop because their weight is missing.
    `matrices` names the columns that belong together, where `data` is no longer the user's dict.
    """

    def __init__(
        self, text: str, data: Data, no_weight: Flags | None = None, matrices: Matrices = ()
    ) -> None:
        require_formula_text(text)
        table = as_table(data)
        self.matrices = matrices or matrices_in(data)
        self.formula = formula = read_formula(text, table.columns, self.matrices)
        refuse_unknown_functions(formula)
        self.originals = _copied(_find_columns(formula, formula.variables, table), len(table))
        if not len(table):
            raise LmteachError("The data has no rows.")
        self.columns = {name: read_column(x, name) for name, x in self.originals.items()}
        self.index = self.all_rows = table.index
        self.learnt: Learnt = {}
        self.logical: set[str] = set()  # the predictors that are TRUE or FALSE, and so factors
        for name, value in self.columns.items():
            if isinstance(value, Factor) and value.is_text and name in formula.undeclared:
                refuse_disguised_text(value, name, self.index)
        self._no_weight = no_weight
        self.variables, self.complete = self._evaluate(
            formula.variables, self.columns, table.index, no_weight
        )
        if self.complete is not None:
            self._refuse_rows_lost_to_removed_terms(self.complete)
            self.index = table.index[self.complete]
            if not len(self.index):
                raise LmteachError(f"No rows are left to fit. {self.dropped_note()}")
            self.variables = {v: take_rows(x, self.complete) for v, x in self.variables.items()}
        for variable in formula.predictors:
            self.variables[variable] = self._as_predictor(variable)

    def _refuse_rows_lost_to_removed_terms(self, complete: Flags) -> None:
        """In `y ~ . - x`, R drops the rows where x is missing, though the model has no x."""
        used = [self.formula.response, *self.formula.inputs]
        removed = [name for name in self.variables if name not in used]
        if not removed:
            return
        gaps = [not_finite(value) for name, value in self.variables.items() if name in used]
        gaps += [] if self._no_weight is None else [self._no_weight]
        if (lost := ~complete & ~np.any(gaps, axis=0)).any():
            names = sorted(self.formula.sources_of(removed) & self.columns.keys())
            names = [name for name in names if is_missing(self.columns[name])[lost].any()]
            raise LmteachError(
                f"The formula removes {listing(names)}, but missing values there would still cost "
                f"{lost.sum()} of the {len(lost)} rows. To keep those rows, take {listing(names)} "
                f"out of the formula, and pass data.drop(columns={names}). To leave them out, as "
                f"for a comparison with the larger model, pass data.dropna(subset={names})."
            )

    @property
    def predictors(self) -> list[str]:
        """The columns of the data that a prediction needs."""
        names = (name for variable in self.formula.inputs for name in self.columns_of(variable))
        return list(dict.fromkeys(names))

    def columns_of(self, variable: str) -> list[str]:
        """The columns of the data that a variable reads. A constant such as pi is not one."""
        return [name for name in self.formula.sources[variable] if name in self.columns]

    def fitted_column(self, name: str) -> Numbers | Factor:
        """One of the data's own columns, on the complete rows."""
        column = self.columns[name]
        return column if self.complete is None else take_rows(column, self.complete)

    def data(self) -> pd.DataFrame:
        """The columns that the formula reads, untransformed, on the complete rows."""
        table = pd.DataFrame(self.originals, self.all_rows)
        return table if self.complete is None else table[self.complete]

    def table(self) -> pd.DataFrame:
        """The variables as a data frame. R's `model.frame`."""
        columns: dict[str, Any] = {}
        for name, value in self.variables.items():
            if isinstance(value, Basis):
                columns |= {
                    name + (k or "1"): x for k, x in zip(value.suffixes, value.array, strict=True)
                }
            elif isinstance(value, Factor):
                levels = pd.Index(value.levels)
                columns[name] = pd.Categorical.from_codes(value.codes, levels, value.ordered)
            else:
                columns[name] = value.array
        return pd.DataFrame(columns, index=self.index)

    def total_offset(self, variables: Mapping[str, Value]) -> Floats | float:
        return sum((numeric_array(variables[name], name) for name in self.formula.offsets), 0.0)

    def gaps(self) -> dict[str, int]:
        """The columns whose gaps removed rows, with how many values each lacks, most first."""
        if self.complete is None:
            return {}
        missing = {name: is_missing(column) for name, column in self.columns.items()}
        # A column that has gaps in the fitted rows too, as with is.na(x), removed no row.
        counts = {name: int(x.sum()) for name, x in missing.items() if not x[self.complete].any()}
        if self._no_weight is not None:
            counts["the weight"] = int(self._no_weight.sum())
        return {name: n for name, n in sorted(counts.items(), key=lambda pair: -pair[1]) if n}

    def dropped_note(self) -> str:
        """Sentences on the columns whose gaps removed rows, or nothing if none did."""
        if self.complete is None:
            return ""
        total, gaps = len(self.all_rows), self.gaps()
        causes = listing([f"{name} is missing in {n} of {total} rows" for name, n in gaps.items()])
        return (
            f"Rows with missing values are dropped, and {causes}. "
            f"Find the missing values of {next(iter(gaps), 'the data')}, or fit without it."
        )

    def _evaluate(
        self,
        names: Iterable[str],
        columns: Mapping[str, Numbers | Factor],
        index: "pd.Index[Any]",
        dropped: Flags | None = None,
    ) -> tuple[dict[str, Value], Flags | None]:
        """The variables, and which rows are complete (None where all are)."""
        trees = self.formula.variables
        with np.errstate(all="ignore"):
            values = {
                name: evaluate(self.formula, trees[name], columns, self.learnt, index)
                for name in names
            }
            gaps = {
                name: not_finite(value) for name, value in values.items() if _may_have_gaps(value)
            }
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
                raise self._one_level(variable, value.levels[0])
        return value

    def _one_level(self, variable: str, level: str) -> LmteachError:
        """The refusal of a factor with one level. It says so if missing values removed others."""
        tree = self.formula.variables[variable]
        with np.errstate(all="ignore"):
            whole = evaluate(self.formula, tree, self.columns, self.learnt, self.all_rows)
        if isinstance(whole, Factor) and len(used_levels(whole)) > 1:
            return LmteachError(
                f"{self.dropped_note()} As it is, too few rows are left: they hold only one level "
                f"of {variable}, {level!r}."
            )
        return LmteachError(
            f"{variable} has only one level, {level!r}, so there is nothing to compare. "
            "Take it out of the formula."
        )

    def read_new(self, table: pd.DataFrame, variables: Iterable[str]) -> Columns:
        """The columns that `variables` need from new rows, of the kinds that the fit saw."""
        found = _find_columns(self.formula, variables, table, only=self.columns)
        return {name: self.conform(name, column) for name, column in found.items()}

    def conform(self, name: str, column: "pd.Series[Any]") -> Numbers | Factor:
        """New values for one column, as numbers or levels like the fitted ones."""
        value, fitted = read_column(column.array, name), self.columns[name]
        if isinstance(fitted, Factor):
            levels = extend_levels(as_factor(value), fitted.levels)
            return levels._replace(ordered=fitted.ordered, is_text=fitted.is_text)
        if fitted.is_date and isinstance(value, Factor):
            return dates_from_text(value, name)
        if isinstance(value, Numbers):
            if value.is_date != fitted.is_date and not is_missing(value).all():
                fitted_kind, kind = ("dates", "numbers") if fitted.is_date else ("numbers", "dates")
                raise LmteachError(
                    f"{name} held {fitted_kind} in the fit, but here it holds {kind}. "
                    "Give it the same kind of values."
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


def _copied(columns: "dict[str, pd.Series[Any]]", size: int) -> dict[str, ExtensionArray]:
    """Copies of the columns, so that no later edit to the data can change a fit."""
    shared = {}
    if size > _LONG_COLUMN:  # The system provides one large array much faster than many smaller.
        floats = [name for name, column in columns.items() if column.dtype == np.float64]
        for name, place in zip(floats, np.empty((len(floats), size)), strict=True):
            place[:] = np.asarray(columns[name])
            shared[name] = pd.arrays.NumpyExtensionArray(place)
    return {name: shared[name] if name in shared else x.array.copy() for name, x in columns.items()}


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
            found[name] = table[keys[name]]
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
