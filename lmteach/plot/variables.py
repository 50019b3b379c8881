"""The variables of a plot: what goes on each axis, and what sets the colours."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, Integers
from lmteach.errors import LmteachError, listing, require_choice, suggestion
from lmteach.fit import Fit
from lmteach.formula.response_scale import ResponseScale, response_scale, reversible_scale
from lmteach.formula.values import Basis
from lmteach.model import Model, model_of
from lmteach.plot.style import PALETTE

MOST_GROUPS = 500
Choice = str | pd.Series | None
MOST_BOXES = 24


@dataclass(frozen=True)
class Variable:
    """A variable on the fitted rows, and the model's data columns that it is computed from."""

    name: str
    values: pd.Series
    columns: tuple[str, ...] = ()

    @property
    def is_factor(self) -> bool:
        return isinstance(self.values.dtype, pd.CategoricalDtype)

    @property
    def levels(self) -> list[Any]:
        return list(self.values.cat.categories)

    @property
    def codes(self) -> Integers:
        return self.values.cat.codes.to_numpy(dtype=np.intp)

    def grouped(self) -> "Variable":
        """As a factor. Each of many numbers joins the nearest of three that were observed."""
        values = self.values
        if not self.is_factor and values.nunique() > 6:
            marks = values.quantile([0.1, 0.5, 0.9], interpolation="nearest").unique()
            distances = np.abs(values.to_numpy()[:, None] - np.asarray(marks))
            values = pd.Series(marks[distances.argmin(axis=1)], index=values.index)
        values = values.astype("category").cat.remove_unused_categories()
        if len(values.cat.categories) > MOST_GROUPS:
            raise LmteachError(
                f"{self.name} has {len(values.cat.categories)} levels, and a plot can show "
                f"{MOST_GROUPS}. Choose another variable."
            )
        return Variable(self.name, values, self.columns)


def level_name(level: object) -> str:
    """A level or a held value, as text."""
    return f"{level:.10g}" if isinstance(level, float) else str(level)


def model_variables(fit: Fit) -> list[Variable]:
    """The variables on the formula's right side, such as log(carat) and clarity."""
    source, frame = model_of(fit).source, fit.frame
    found = []
    for label in source.formula.inputs:
        columns = tuple(source.columns_of(label))
        if isinstance(source.variables[label], Basis):
            # A polynomial, a spline or a matrix has no one value, so its data columns stand in.
            data = fit.data
            found += [Variable(column, data[column], (column,)) for column in columns]
        else:
            found.append(Variable(unquoted(label), frame[label], columns))
    return found


def unquoted(label: str) -> str:
    """A variable's name without the backticks that only a formula needs."""
    return re.sub("`([^`]+)`", r"\1", label)


def loosely(name: object) -> str:
    """A name without its backticks or spaces, which a caller need not type as the formula does."""
    return unquoted(str(name)).replace(" ", "")


def natural_form(raw: "pd.Series[Any]", variables: list[Variable]) -> Variable:
    """A data column as the model sees it, unless the model sees it in several ways."""
    column = str(raw.name)
    uses = [variable for variable in variables if column in variable.columns]
    if len(uses) == 1 and uses[0].columns == (column,) and raw.dtype.kind != "M":
        return uses[0]
    return typed(column, raw, (column,))


def typed(name: str, values: pd.Series, columns: tuple[str, ...] = ()) -> Variable:
    """Numbers and dates stay as they are, and anything else becomes a factor."""
    is_continuous = values.dtype.kind in "iufM"
    return Variable(name, values if is_continuous else values.astype("category"), columns)


def find(fit: Fit, wanted: str | pd.Series, option: str) -> Variable:
    """The variable that the caller named, or gave as a Series from outside the model."""
    predictors = model_of(fit).source.predictors
    if isinstance(wanted, pd.Series):
        given = outside_variable(fit, wanted, option)
        if given.name not in predictors or list(given.values) != list(fit.data[given.name]):
            return given
        wanted = given.name
    if not isinstance(wanted, str):
        raise LmteachError(
            f"{option} must be a variable's name or a Series, not {type(wanted).__name__}."
        )
    variables = model_variables(fit)
    if wanted in predictors:
        raw = fit.data[wanted]
        seen = natural_form(raw, variables)
        if raw.dtype.kind not in "iuf" or (seen.is_factor and len(seen.levels) == raw.nunique()):
            return seen
        return Variable(wanted, raw, (wanted,))
    for variable in variables:
        if variable.name.replace(" ", "") == loosely(wanted):
            return variable
    known = dict.fromkeys([*predictors, *(variable.name for variable in variables)])
    raise LmteachError(
        f"{option}={wanted!r} is not a predictor in {fit.formula}. "
        f"{suggestion(wanted, known, 'predictors')} "
        f"For a column outside the model, pass the column itself: {option}=data[{wanted!r}]."
    )


def outside_variable(fit: Fit, values: pd.Series, option: str) -> Variable:
    """A Series matched to the fitted rows by its labels."""
    rows = model_of(fit).source.index
    if not values.index.equals(rows):
        if not (values.index.is_unique and rows.isin(values.index).all()):
            raise LmteachError(
                f"The labels of {option} do not match the fitted rows one to one. "
                "Pass a column of the data frame that the model was fitted to."
            )
        values = values.reindex(rows)
    if values.isna().any():
        raise LmteachError(
            f"{option} is missing in rows {listing(rows[values.isna().to_numpy()])}. "
            "To draw a factor's missing values as a group, give them a level such as 'unknown'."
        )
    return typed(str(option if values.name is None else values.name), values)


def choose(fit: Fit, x: Choice, by: Choice) -> tuple[Variable, Variable]:
    """The variables for the x axis and the colours. With no `by`, all rows form one group."""
    model = model_of(fit)
    colours = None if by is None else find(fit, by, "by")
    across = None if x is None else find(fit, x, "x")
    if across is None or colours is None:
        data, variables = fit.data, model_variables(fit)
        free = [natural_form(data[column], variables) for column in model.source.predictors]
        free = [variable for variable in free if not variable.name.startswith("offset(")]
        across = across or max(apart_from(colours, free), key=axis_rank, default=one_group(model))
        colours = colours or default_groups(model, across, apart_from(across, free))
    if set(across.columns) & set(colours.columns):
        raise LmteachError(
            f"x and by both use {across.columns[0]}. Choose two different variables."
        )
    return across.grouped() if across.is_factor else across, colours.grouped()


def one_group(model: Model) -> Variable:
    """A nameless factor that puts every row in one group."""
    rows = model.source.index
    one_level = pd.Categorical.from_codes(np.zeros(len(rows), np.int8), pd.Index(["all rows"]))
    return Variable("", pd.Series(one_level, rows))


def apart_from(taken: Variable | None, variables: list[Variable]) -> list[Variable]:
    return [other for other in variables if not taken or other.columns[0] not in taken.columns]


def axis_rank(variable: Variable) -> tuple[bool, int]:
    """A sort key for the x axis: numbers rank above factors, and many levels above few."""
    if variable.is_factor:
        return False, len(variable.levels)
    return (True, 0) if variable.values.nunique() > 2 else (False, 2)


def default_groups(model: Model, across: Variable, others: list[Variable]) -> Variable:
    """The first factor, preferring one with few levels, and then one that interacts with x.

    Boxes need more room than lines, so a factor that would crowd them is passed over.
    """
    groups = [other.grouped() for other in others if is_grouping(other)]
    if across.is_factor:
        most = min(MOST_BOXES // len(across.levels), len(PALETTE))
        groups = [group for group in groups if len(group.levels) <= most]
    terms = [model.source.formula.sources_of(term.codings) for term in model.design.terms]
    partners = {column for term in terms if term & set(across.columns) for column in term}

    def merit(group: Variable) -> tuple[bool, bool]:
        return len(group.levels) <= len(PALETTE), group.columns[0] in partners

    return max(groups, key=merit, default=one_group(model))


def is_grouping(variable: Variable) -> bool:
    if variable.is_factor:
        return len(variable.levels) <= MOST_GROUPS
    return variable.values.nunique() == 2


class ResponseAxis(NamedTuple):
    """What a plot's `scale=` asks for. If `is_undone`, log(mass) is drawn as mass."""

    scale: ResponseScale
    is_undone: bool

    @property
    def name(self) -> str:
        return unquoted(self.scale.original if self.is_undone else self.scale.transformed)

    def place(self, values: Floats) -> Floats:
        """Where values of the formula's left side lie on this axis."""
        return self.scale.undo(values) if self.is_undone else values

    def place_table(self, table: pd.DataFrame) -> pd.DataFrame:
        """The same for a table's `fit`, and for its `lower` and `upper` if it has them."""
        if not self.is_undone:
            return table
        table = table.assign(fit=self.place(table["fit"].to_numpy()))
        if "lower" in table:
            # A falling transform, such as 1 / y, swaps the ends.
            ends = self.place(table[["lower", "upper"]].to_numpy())
            table = table.assign(lower=np.min(ends, axis=1), upper=np.max(ends, axis=1))
        return table


def response_axis(model: Model, scale: str) -> ResponseAxis:
    require_choice("scale", scale, ("model", "response"))
    if scale == "model":
        return ResponseAxis(response_scale(model.source), is_undone=False)
    found = reversible_scale(model.source)
    return ResponseAxis(found, found.is_transformed)
