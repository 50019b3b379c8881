"""The variables of a plot: what goes on each axis, and what sets the colours."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Integers
from lmteach.errors import LmteachError, listing, require_choice, suggestion
from lmteach.fit import Fit
from lmteach.formula.response_scale import ResponseScale, reversible_scale
from lmteach.formula.values import Basis
from lmteach.model import Model, model_of
from lmteach.plot.style import PALETTE, as_label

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
    def labels(self) -> list[str]:
        return [value_label(level) for level in self.levels]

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


def value_label(value: object) -> str:
    """A level or a held value, as a label."""
    return as_label(f"{value:.10g}" if isinstance(value, float) else value, 24)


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
        values = values[~values.index.duplicated(keep=False)].reindex(rows)
    if values.isna().any():
        raise LmteachError(
            f"{option} has no one value in rows {listing(rows[values.isna().to_numpy()])}. Pass a "
            "column of the data that were fitted, and give missing values a level like 'unknown'."
        )
    return typed(str(option if values.name is None else values.name), values)


def choose(fit: Fit, x: Choice, by: Choice) -> tuple[Variable, Variable]:
    """The variables for the x axis and the colours. With no `by`, all rows form one group."""
    model, data, variables = model_of(fit), fit.data, model_variables(fit)
    free = [natural_form(data[column], variables) for column in model.source.predictors]
    free = [variable for variable in free if not variable.name.startswith("offset(")]
    colours = None if by is None else find(fit, by, "by")
    across = None if x is None else find(fit, x, "x")
    across = across or max(apart_from(colours, free), key=axis_rank, default=one_group(model))
    colours = colours or default_groups(model, across, apart_from(across, free))
    if set(across.columns) & set(colours.columns):
        raise LmteachError(
            f"x and by both use {across.columns[0]}. Choose two different variables."
        )
    return across.grouped() if across.is_factor else across, colours.grouped()


def one_group(model: Model) -> Variable:
    """A nameless factor that puts every row in one group."""
    return Variable("", pd.Series("all rows", model.source.index, "category"))


def apart_from(taken: Variable | None, variables: list[Variable]) -> list[Variable]:
    return [other for other in variables if not taken or other.columns[0] not in taken.columns]


def axis_rank(variable: Variable) -> float:
    """A sort key for the x axis: numbers rank above factors, and many levels above few."""
    count = variable.values.nunique()
    return count if variable.is_factor or count <= 2 else np.inf


def default_groups(model: Model, across: Variable, others: list[Variable]) -> Variable:
    """The first factor, preferring one with few levels, and then one that interacts with x.

    Boxes need more room than lines, so a factor that would crowd them is passed over.
    """
    most = min(MOST_BOXES // len(across.levels), len(PALETTE)) if across.is_factor else MOST_GROUPS
    groups = [other.grouped() for other in others if axis_rank(other) <= most]
    terms = [model.source.formula.sources_of(term.codings) for term in model.design.terms]
    partners = {column for term in terms if term & set(across.columns) for column in term}

    def merit(group: Variable) -> tuple[bool, bool]:
        return len(group.levels) <= len(PALETTE), group.columns[0] in partners

    return max(groups, key=merit, default=one_group(model))


def response_axis(model: Model, scale: str) -> ResponseScale:
    """What a plot's `scale=` asks for. On the model's own scale, there is nothing to undo."""
    require_choice("scale", scale, ("model", "response"))
    if scale == "response":
        return reversible_scale(model.source)
    return ResponseScale(model.response, model.response, steps=())
