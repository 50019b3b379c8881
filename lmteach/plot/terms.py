"""One predictor at a time: its contribution to the fit, and its added-variable plot.

A contribution is R's `predict(type = "terms")`. The terms that use only one predictor are added up,
so `x + I(x^2)` gives one curve. In a term that it shares, the other predictors are averaged.
"""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas.api.types import is_list_like

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, listing, refuse_column, require_level, suggestion
from lmteach.fit import Fit
from lmteach.formula.design import CodedTerm
from lmteach.formula.values import Basis, Factor, Numbers, Value, take_rows
from lmteach.habits import with_advice
from lmteach.inference.covariance import Covariance, Vcov, covariance
from lmteach.inference.hypothesis import t_multiplier
from lmteach.model import Model, model_of
from lmteach.model.submodels import tied_columns
from lmteach.plot import marks
from lmteach.plot.fitted import CURVE_POINTS
from lmteach.plot.intervals import columns_of
from lmteach.plot.marks import lowess
from lmteach.plot.row_labels import label_rows, require_labels
from lmteach.plot.style import BLUE, GUIDE, INK, RED, as_label, axes, dots, footnote, new_panels
from lmteach.plot.variables import (
    ResponseAxis,
    Variable,
    find,
    loosely,
    one_group,
    response_axis,
    unquoted,
)

MOST_PANELS = 24
SMOOTH_SPAN = 0.3  # Narrow enough to follow the bends of a spline.


@with_advice
def terms(
    fit: Fit,
    terms: str | Sequence[str] | None = None,
    *,
    residuals: bool = True,
    smooth: bool = False,
    level: float = 0.95,
    scale: str = "model",
    vcov: Vcov = None,
    ax: Axes | None = None,
) -> Axes | Figure:
    """What each predictor adds to the fit, with a confidence band and the partial residuals.

    R: `termplot(fit, partial.resid = TRUE, se = TRUE)`. A partial residual is the predictor's
    contribution plus the row's residual, so points that stray from the curve call for another
    shape. `smooth=True` draws a lowess curve through them, and `residuals=False` hides them.

    `terms` names predictors, as columns ("age") or as the formula writes them ("ns(age, 4)"). One
    name, or `ax=`, gives axes. Otherwise it gives a figure, with a panel for each on one scale.
    The terms of one column, such as `x + I(x^2)`, make one curve. A predictor in an interaction is
    averaged over its partners, which the panel says. A matrix is drawn against its contribution.

    Contributions are measured from their average. `scale="response"` adds the average fitted value
    and undoes a transform such as the log. `vcov` is as in `fit.confint`.
    """
    model = model_of(fit)
    chosen, response = chosen_predictors(model, terms), response_axis(model, scale)
    if ax is not None and len(chosen) > 1:
        raise LmteachError(f"One ax holds one predictor. Name it, as in terms={chosen[0].name!r}.")
    require_level(level)
    errors = covariance(model, vcov)
    effects = [Effect(fit, predictor, scale == "response", errors, level) for predictor in chosen]
    is_single = ax is not None or isinstance(terms, str)
    figure, grid = (None, [axes(ax)]) if is_single else panel_grid(effects)
    for effect, place in zip(effects, grid, strict=True):
        table = draw_effect(place, effect, response, residuals, smooth)
        cautions = marks.interval_notes(model, table)
        footnote(place, *notes(model, effect.predictor), *cautions, vcov=vcov)
    for number, place in enumerate(grid):
        if number % panel_columns(len(grid)):
            place.set_ylabel("")
            place.tick_params(labelleft=False)
    return figure or grid[0]


class Predictor(NamedTuple):
    """A column of the data, with the formula's variables that read it alone.

    A variable that reads several columns, such as `I(x / z)` or a matrix, is a predictor by itself,
    and has no `column`.
    """

    name: str
    variables: list[str]
    column: str | None

    def terms(self, model: Model) -> list[CodedTerm]:
        return [term for term in model.design.terms if term.codings.keys() & set(self.variables)]

    def places(self, model: Model) -> list[int]:
        """The positions of its terms' columns in the design."""
        everything = range(len(model.design.names))
        return [j for term in self.terms(model) for j in everything[term.columns]]


class Effect:
    """A predictor's contribution, measured from its average if the model has an intercept.

    With `at_average`, the average fitted value is added back, which gives values of the response.
    `in_rows` holds it for each row of the data, and `curve` is a table of it along `across`.
    """

    def __init__(
        self, fit: Fit, predictor: Predictor, at_average: bool, errors: Covariance, level: float
    ) -> None:
        self.model = model = model_of(fit)
        self.predictor, self.at_average = predictor, at_average
        self.places = predictor.places(model)
        self.base, self.offset = np.zeros(len(model.design.names)), 0.0
        if at_average:
            self.base[: model.design.first_slope] = 1
            for term in model.design.terms:
                self.base[term.columns] = average_columns(model, term)
            self.offset = float(np.mean(model.offset))
        if at_average or model.design.intercept:
            averages = [average_columns(model, term) for term in predictor.terms(model)]
            self.base[self.places] -= np.concatenate(averages)
        values = {name: model.source.variables[name] for name in predictor.variables}
        if predictor.column is None and isinstance(values[predictor.variables[0]], Basis):
            # A matrix has no one value to draw its contribution against.
            self.in_rows = x = self.at(values)
            self.across = Variable(f"Fitted contribution of {predictor.name}", pd.Series(x))
            self.curve = pd.DataFrame(dict.fromkeys(["x", "fit"], np.linspace(x.min(), x.max())))
        else:
            across = find(fit, predictor.name, "terms")
            self.across = across.grouped() if across.is_factor else across
            self.in_rows, self.curve = self.along(self.across, errors, level)

    def columns(self, values: Mapping[str, Value]) -> Floats:
        """The predictor's columns of the design at these values, one in each row of the result."""
        terms = self.predictor.terms(self.model)
        return np.vstack([averaged_block(self.model, term, values) for term in terms])

    def at(self, values: Mapping[str, Value]) -> Floats:
        coef = np.nan_to_num(self.model.with_aliased(self.model.coef))
        return np.asarray(coef[self.places] @ self.columns(values) + coef @ self.base + self.offset)

    def table(self, values: Mapping[str, Value], errors: Covariance, level: float) -> pd.DataFrame:
        """`fit`, `lower` and `upper` at these values."""
        columns = self.columns(values)
        matrix = np.tile(self.base, (columns.shape[1], 1))
        matrix[:, self.places] += columns.T
        # A contribution may rest on leaving out an aliased column, which its panel then says.
        found = self.model.combine(matrix)
        margin = t_multiplier(level, errors.df) * errors.std_errors(found.whitened)
        fit = found.estimate + self.offset
        return pd.DataFrame({"fit": fit, "lower": fit - margin, "upper": fit + margin})

    def along(
        self, across: Variable, errors: Covariance, level: float
    ) -> tuple[Floats, pd.DataFrame]:
        """The effect in each row of the data, and its `table` along `across`, with an `x`."""
        source, (_, names, column) = self.model.source, self.predictor
        x = across.codes if across.is_factor else across.values.to_numpy()
        distinct, examples, row_of = np.unique(x, return_index=True, return_inverse=True)
        values = {name: take_rows(source.variables[name], examples) for name in names}
        in_rows = self.at(values)[row_of]
        has_levels = any(isinstance(value, Factor) for value in values.values())
        if column and x.dtype.kind in "iuf" and not (has_levels or across.is_factor):
            distinct = np.linspace(distinct[0], distinct[-1], CURVE_POINTS)
            grid = {column: Numbers(distinct)}
            values = source.evaluate_new(names, dict(grid), pd.RangeIndex(CURVE_POINTS))[0]
        elif len(distinct) > CURVE_POINTS and not across.is_factor:
            some = np.linspace(0, len(distinct) - 1, CURVE_POINTS).round().astype(np.intp)
            distinct, values = distinct[some], {v: take_rows(values[v], some) for v in names}
        return in_rows, self.table(values, errors, level).assign(x=distinct)


def draw_effect(
    ax: Axes, effect: Effect, response: ResponseAxis, residuals: bool, smooth: bool
) -> pd.DataFrame:
    """One predictor's panel. Gives the table that was drawn."""
    model, across, table = effect.model, effect.across, response.place_table(effect.curve)
    x: Any = across.values.to_numpy()
    if across.is_factor:
        x = marks.spread(across.codes.astype(float), 0.5)
    used = model.weights.used
    x, y = x[used], response.place(effect.in_rows + model.residuals)[used]
    if not effect.at_average:
        ax.axhline(0, **GUIDE)
    if residuals:
        ax.scatter(x, y, color=BLUE, gid="data", **dots(3 * len(y)))
    if across.is_factor:
        at, height = table["x"], table["upper"] - table["lower"]
        for band in ax.bar(at, height, 0.7, table["lower"], color=INK, alpha=0.15, gid="interval"):
            band.sticky_edges.y.clear()
        ax.hlines(table["fit"], at - 0.35, at + 0.35, INK, linewidth=1.8, gid="fitted")
    else:
        marks.draw_curves(ax, table, one_group(model))
    if smooth and x.dtype.kind in "iuf" and not across.is_factor:
        ax.plot(*lowess(x.astype(float), y, SMOOTH_SPAN), "--", color=RED, lw=1.6, gid="smooth")
    name = response.name if effect.at_average else f"Effect on {response.name}"
    marks.label_axes(ax, across, name, one_group(model), [])
    ax.set_ylabel(textwrap.fill(ax.get_ylabel(), 30, break_long_words=False))
    return table


def panel_columns(count: int) -> int:
    return 2 if count == 4 else min(count, 3)


def panel_grid(effects: list[Effect]) -> tuple[Figure, list[Axes]]:
    count, columns = len(effects), panel_columns(len(effects))
    lines = math.ceil(count / columns)
    levels = [x for e in effects if e.across.is_factor for x in marks.level_labels(e.across)]
    slanted_names = 0.045 * max(map(len, levels), default=0)
    size = (6.4, 3.9) if count == 1 else (2.2 + 2.4 * columns, 0.4 + (2.8 + slanted_names) * lines)
    return new_panels(size, count, columns, share="y")


def chosen_predictors(model: Model, wanted: str | Sequence[str] | None) -> list[Predictor]:
    """The predictors that the caller named, or else all that have a coefficient."""
    everything, aliased = predictors_of(model), set(model.aliased.tolist())
    estimated = [found for found in everything if set(found.places(model)) - aliased]
    chosen = estimated
    if wanted is not None:
        refuse_column(wanted, model.source.predictors)
        names = wanted if is_list_like(wanted) else [wanted]
        chosen = [predictor_named(model, everything, name) for name in names]
    if lost := [found.name for found in chosen if found not in estimated]:
        raise LmteachError(f"{lost[0]} is aliased, so it adds nothing to the fit. Choose another.")
    if not chosen:
        raise LmteachError(f"There is no predictor of {model.formula} to draw. Add or name one.")
    if len(chosen) > MOST_PANELS:
        raise LmteachError(
            f"That is {len(chosen)} predictors, and a figure has room for {MOST_PANELS}. "
            f"Name some, as in terms={[found.name for found in chosen[:2]]}."
        )
    return chosen


def predictor_named(model: Model, predictors: list[Predictor], wanted: object) -> Predictor:
    for predictor in predictors:
        if loosely(wanted) in map(loosely, [predictor.name, *predictor.variables]):
            return predictor
    if loosely(wanted) in map(loosely, model.terms):
        raise LmteachError(
            f"{wanted} is an interaction, which has no one curve. Use lt.plot.interaction."
        )
    advice = suggestion(wanted, [predictor.name for predictor in predictors], "predictors")
    raise LmteachError(f"{wanted!r} is not a predictor in {model.formula}. {advice}")


def notes(model: Model, predictor: Predictor) -> list[str]:
    """What a reader must know of a panel: its interactions, and any aliasing that shapes it."""
    variables = {name: None for term in predictor.terms(model) for name in term.codings}
    partners = [as_label(unquoted(x), 20) for x in variables if x not in predictor.variables]
    places = predictor.places(model)
    lines = [f"Averaged over its interaction with {listing(partners, 3)}"] if partners else []
    tied = (j for j in places if j in model.aliased or tied_columns(model, j))
    if len(model.aliased) and next(tied, None) is not None:
        lines.append(
            f"Depends on leaving out the aliased {as_label(unquoted(model.aliased_names))}"
        )
    return lines


@with_advice
def added_variable(fit: Fit, term: str, *, labels: int = 0, ax: Axes | None = None) -> Axes:
    """What the other terms leave of the response, against what they leave of one column.

    R: `car::avPlot`. The line's slope is that column's coefficient in the full model: this is
    what "holding the others fixed" means. `term` is a coefficient's name, or a term with one
    column. The `labels` rows with the largest residuals are named.
    """
    model = model_of(fit)
    column = single_column(fit, term)
    require_labels(labels)
    place, used = list(fit.coef.dropna().index).index(column), model.weights.used
    # Column j of X(XᵀWX)⁻¹ is orthogonal to every other column of X. Divided by entry (j, j) of
    # that inverse, it is what those columns leave of column j.
    size = model.unscaled_errors[place]
    weighted = model.basis() @ (model.root[place] / size) / size
    x = weighted[used] / np.sqrt(model.weights.array[used])
    # By the Frisch-Waugh-Lovell theorem, this regression has the full model's residuals.
    slope, residuals = float(model.coef[place]), fit.residuals.iloc[used]
    y = slope * x + residuals.to_numpy()

    ax = axes(ax)
    ax.axhline(0, **GUIDE)
    ax.axvline(0, **GUIDE)
    ax.scatter(x, y, color=BLUE, gid="data", **dots(len(x)))
    ends = np.array([x.min(), x.max()])
    ax.plot(ends, slope * ends, color=INK, linewidth=1.8, gid="fitted")
    ax.set_title(f"slope = {slope:.4g}".replace("-", "−"), loc="right", fontsize="small")
    label_rows(ax, x, y, residuals.index, np.abs(residuals.to_numpy()), labels)
    ax.set(
        xlabel=f"{as_label(unquoted(column), 35)} | others",
        ylabel=f"{as_label(unquoted(model.response), 35)} | others",
    )
    return ax


def single_column(fit: Fit, term: str) -> str:
    """The name of the one coefficient that `term` stands for."""
    refuse_column(term, fit.predictors)
    columns = [term] if str(term) in fit.coef.index else columns_of(fit, str(term))
    if len(columns) > 1:
        raise LmteachError(f"{term} has {len(columns)} columns. Name one: {listing(columns)}.")
    if pd.isna(fit.coef[columns[0]]):
        raise LmteachError(
            f"{columns[0]} is aliased: the other columns leave nothing of it to plot. "
            "Choose a coefficient that is not NA."
        )
    return str(columns[0])


def predictors_of(model: Model) -> list[Predictor]:
    found: dict[str, Predictor] = {}
    for variable in model.source.formula.predictors:
        columns = model.source.columns_of(variable)
        column = columns[0] if len(columns) == 1 else None
        name = column or unquoted(variable)
        found.setdefault(name, Predictor(name, [], column)).variables.append(variable)
    return list(found.values())


def average_columns(model: Model, term: CodedTerm) -> Floats:
    """The mean of each of a term's columns. As in R, it takes no account of weights."""
    if factor := term.lone_factor(model.source.variables):
        coding, codes = factor
        counts = np.bincount(codes)
        return np.asarray(coding.columns(np.arange(len(counts))) @ counts / len(codes))
    return np.asarray(term.block(model.source.variables).mean(axis=1))


def averaged_block(model: Model, term: CodedTerm, values: Mapping[str, Value]) -> Floats:
    """A term's columns at the `values` of some of its variables, averaged over its others."""
    own = [name for name in term.codings if name in values]
    others = [name for name in term.codings if name not in values]

    def part(names: list[str]) -> CodedTerm:
        return term._replace(codings={name: term.codings[name] for name in names}, picked=None)

    if not others:
        return term.block(values)
    block = part(own).block(values)
    product = average_columns(model, part(others))[:, None, None] * block
    # In a block the first variable varies fastest, so its axis comes last.
    order = (own + others)[::-1]
    widths = [len(part([name]).block(model.source.variables, slice(1))) for name in order]
    axes = [order.index(name) for name in reversed(term.codings)]
    whole = product.reshape(*widths, -1).transpose(*axes, -1).reshape(math.prod(widths), -1)
    return whole if term.picked is None else whole[list(term.picked)]
