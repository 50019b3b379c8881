"""The difference between the model's means at two settings of the predictors."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from lmteach.arrays import Floats
from lmteach.display.page import Page
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, listing, refuse_column, suggestion
from lmteach.formula.frame import Columns
from lmteach.formula.values import Factor, Numbers, is_missing, label
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import (
    HypothesisResult,
    LinearHypothesis,
    t_multiplier,
    warn_of_selection,
)
from lmteach.model import Fitted, Model, model_of

MAX_SETTINGS = 100_000
Setting = Mapping[str, Any]
_HEADINGS = {"estimate": "Contrast", "std_error": "S.E.", "conf_low": "Lower", "conf_high": "Upper"}
_HEADINGS |= {"statistic": "t", "df": "df", "p_value": "Pr(>|t|)"}


class Contrast(HypothesisResult):
    """What `contrast` returns. `.matrix` holds the contrast vectors."""

    def __init__(self, hypothesis: LinearHypothesis, level: float) -> None:
        super().__init__(hypothesis)
        self.level, self.multiplier = level, t_multiplier(level, self.estimates.df)
        self.limits = self.estimates.interval(self.multiplier)
        self._table = self.estimates.table(df=self.estimates.df, **self.limits)

    def tidy(self) -> pd.DataFrame:
        warn_of_selection(self.model)
        return self._table.copy()

    def page(self) -> Page:
        tidy = self._table.round({"statistic": 2})
        columns = {heading: tidy[name] for name, heading in _HEADINGS.items()}
        table = plain_table(self.estimates.labels, columns)
        return ["lm model parameter contrast", "", table, *self.footnotes]


@with_advice
def contrast(
    fit: Fitted, a: Setting, b: Setting, *, level: float = 0.95, vcov: Vcov = None
) -> Contrast:
    """The mean response at setting `a` minus that at setting `b`. R's `contrast::contrast`.

    A setting is a dict from columns of the data to values, and list values give several rows.
    A column may be left out of both where it cancels.
    """
    model = model_of(fit)
    first = _expand(model, a, [])
    second = _expand(model, b, list(first))
    sizes = [len(next(iter(setting.values()))) for setting in (first, second)]
    size = max(sizes)
    if min(sizes) not in (1, size):
        raise LmteachError(f"The settings give {sizes[0]} and {sizes[1]} rows. Make them match.")
    first, second = ({name: x * (size // len(x)) for name, x in s.items()} for s in (first, second))
    if unpaired := first.keys() ^ second.keys():
        raise LmteachError(f"Give {listing(sorted(unpaired))} a value in both settings.")
    columns = {x: conformed(model, x, pd.Series(first[x] + second[x])) for x in first}
    changed = [name for name in first if first[name] != second[name]]
    matrix, offset = _difference(model, columns, changed, size)
    labels = [_label(first, second, row) for row in range(size)]
    hypothesis = LinearHypothesis(model, matrix, labels, covariance(model, vcov), offset=offset)
    return Contrast(hypothesis.require_estimable(), level)


def _expand(model: Model, setting: Setting, order: list[str]) -> dict[str, list[Any]]:
    """Every combination of a setting's values, with the first column varying fastest."""
    choices = read_setting(model, setting)
    names = sorted(choices, key=lambda name: [*order, name].index(name))
    if not choices:
        raise LmteachError('A setting is empty. Give a predictor and its value, as in {"dose": 2}.')
    if math.prod(map(len, choices.values())) > MAX_SETTINGS:
        raise LmteachError(f"A setting must give from 1 to {MAX_SETTINGS:,} rows.")
    rows = list(product(*(choices[name] for name in reversed(names))))
    return {name: [row[-1 - i] for row in rows] for i, name in enumerate(names)}


def read_setting(model: Model, setting: Setting) -> dict[str, list[Any]]:
    """The values that a user gave for each predictor, whether as one value or as several."""
    if not isinstance(setting, Mapping):
        raise LmteachError(f'Give the values in a dict, such as {{"dose": 2}}, not {setting!r}.')
    choices = {}
    for key, given in setting.items():
        values = list(given) if is_list_like(given) and np.iterable(given) else [given]
        if not values or any(map(is_list_like, values)):
            raise LmteachError(f"Give {key} a single value, or a flat list of one or more.")
        choices[source_column(model, key)] = values
    return choices


def conformed(model: Model, name: str, values: "pd.Series[Any]") -> Numbers | Factor:
    """A predictor's chosen values, as numbers or levels like the fitted ones."""
    column = model.source.conform(name, values)
    if is_missing(column).any():
        raise LmteachError(f"There is a missing value among those given for {name}.")
    return column


def source_column(model: Model, key: object) -> str:
    """The column of the data that `key` means: "cyl" may also be written "factor(cyl)"."""
    if isinstance(key, str) and key in model.source.predictors:
        return key
    refuse_column(key, model.source.predictors)
    formula = model.source.formula
    if str(key) in model.design.contrasts:
        name, *others = formula.sources[str(key)]
        if not others and (name in formula.as_groups or key == f"`{name}`"):
            return name
    advice = suggestion(key, model.source.predictors, "predictors")
    raise LmteachError(f"{key!r} is not a column that the model's predictors use. {advice}")


def _difference(
    model: Model, columns: Columns, changed: list[str], size: int
) -> tuple[Floats, Floats]:
    """The contrast vectors and the change in the offset. `columns` holds a's rows, then b's."""
    formula, given = model.source.formula, columns.keys()
    known = [x for x in formula.inputs if given >= set(model.source.columns_of(x))]
    row_numbers = pd.RangeIndex(size).append(pd.RangeIndex(size))
    values = model.source.evaluate_new(known, columns, row_numbers)[0]
    matrix, offset = np.zeros((len(model.design.names), size)), np.zeros(size)
    for term in model.design.terms + model.design.offsets:
        used = formula.sources_of(term.codings) & model.source.columns.keys()
        if used.isdisjoint(changed):
            continue
        if not used <= given:
            raise LmteachError(
                f"Through {term.label}, this contrast depends on {listing(sorted(used - given))}. "
                "Give that a value in both settings."
            )
        block = term.block(values)
        if term.label in formula.offsets:
            offset += block[0, :size] - block[0, size:]
        else:
            matrix[term.columns] = block[:, :size] - block[:, size:]
    return matrix.T, offset


def _label(first: dict[str, list[Any]], second: dict[str, list[Any]], row: int) -> str:
    """Such as "push - pull at leg L2"."""
    a, b = ({name: label(x[row]) for name, x in setting.items()} for setting in (first, second))
    moved = [name for name in a if a[name] != b[name]] or list(a)
    held = [f"{name} {a[name]}" for name in a if name not in moved]
    # A number alone would be unclear, so its column's name goes before it.
    named = {name: "" if a[name][:1].isalpha() else f"{name} " for name in moved}
    sides = [" ".join(named[name] + side[name] for name in moved) for side in (a, b)]
    return " - ".join(sides) + (f" at {', '.join(held)}" if held else "")
