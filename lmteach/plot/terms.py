"""One predictor at a time: its contribution to the fit, and its added-variable plot.

A contribution is R's `predict(type = "terms")`. The terms that use only one predictor are added up,
so `x + I(x^2)` gives one curve. In a term that it shares, the other predictors are averaged.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas.api.types import is_list_like

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, listing, refuse_column, suggestion
from lmteach.fit import Fit
from lmteach.formula.design import CodedTerm
from lmteach.formula.response_scale import ResponseScale
from lmteach.formula.values import Basis, Value
from lmteach.habits import with_advice
from lmteach.inference.covariance import Covariance, Vcov, covariance
from lmteach.inference.hypothesis import t_multiplier
from lmteach.model import Model, model_of
from lmteach.plot import marks
from lmteach.plot.fitted import settings, undone
from lmteach.plot.intervals import columns_of
from lmteach.plot.style import BLUE, GUIDE, INK, RED, as_label, axes, dots, footnote, new_panels
from lmteach.plot.variables import Variable, find, loosely, one_group, response_axis, unquoted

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
        raise LmteachError(f"One ax holds one predictor. Name it, as in terms={chosen[0]!r}.")
    errors = covariance(model, vcov)
    multiplier = t_multiplier(level, errors.df)
    effects = [Effect(fit, name, scale == "response", errors, multiplier) for name in chosen]
    columns = 2 if len(chosen) == 4 else min(len(chosen), 3)
    size = 2.2 + 2.4 * columns, 0.4 + 2.8 * math.ceil(len(chosen) / columns)
    grid = new_panels(size, len(chosen), columns, sharey=True).axes if columns > 1 else [axes(ax)]
    for number, (effect, panel) in enumerate(zip(effects, grid, strict=True)):
        draw_effect(panel, effect, response, residuals, smooth)
        footnote(panel, *effect.notes(), *marks.interval_notes(model, effect.curve, vcov))
        if number % columns:
            panel.set_ylabel("")
    return grid[0] if ax is not None or isinstance(terms, str) else cast(Figure, grid[0].figure)


class Effect:
    """A predictor's contribution, measured from its average if the model has an intercept.

    With `at_average`, the average fitted value is added back, which gives values of the response.
    `in_rows` holds it for each row of the data, and `curve` is a table of it along `across`.
    """

    def __init__(
        self, fit: Fit, name: str, at_average: bool, errors: Covariance, multiplier: float
    ) -> None:
        self.model = model = model_of(fit)
        source, design = model.source, model.design
        self.variables, self.at_average = predictors_of(model)[name], at_average
        self.terms = [term for term in design.terms if term.codings.keys() & set(self.variables)]
        self.places = np.r_[tuple(term.columns for term in self.terms)]
        self.base = np.zeros(len(design.names))
        self.base[: design.first_slope] = at_average
        for term in design.terms:
            if at_average and term not in self.terms:
                self.base[term.columns] = average_columns(model, term)
            elif design.intercept and not at_average and term in self.terms:
                self.base[term.columns] = -average_columns(model, term)
        self.offset = float(np.mean(model.offset)) if at_average else 0.0
        if name not in source.predictors and isinstance(source.variables[self.variables[0]], Basis):
            # A matrix has no one value to draw its contribution against.
            self.in_rows = x = self.at(source.variables)
            self.across = Variable(f"Fitted contribution of {name}", pd.Series(x))
            self.curve = pd.DataFrame({"x": [x.min(), x.max()], "estimate": [x.min(), x.max()]})
            return
        across = find(fit, name, "terms")
        self.across = across = across.grouped() if across.is_factor else across
        table, new = settings(fit, across, one_group(model))
        new_columns = source.read_new(new, self.variables)
        values = source.evaluate_new(self.variables, new_columns, new.index)[0]
        matrix = np.tile(self.base, (len(new), 1))
        matrix[:, self.places] += self.columns(values).T
        # A contribution may rest on leaving out an aliased column, which its panel then says.
        margin, y = multiplier * errors.std_errors(model.combine(matrix).whitened), self.at(values)
        self.curve = table.assign(estimate=y, conf_low=y - margin, conf_high=y + margin)
        self.in_rows = y[across.codes] if across.is_factor else self.at(source.variables)

    def columns(self, values: Mapping[str, Value]) -> Floats:
        """The predictor's columns of the design at these values, one in each row of the result."""
        own = {name: values[name] for name in self.variables}
        return np.vstack([averaged_block(self.model, term, own) for term in self.terms])

    def at(self, values: Mapping[str, Value]) -> Floats:
        coef = np.nan_to_num(self.model.with_aliased(self.model.coef))
        return np.asarray(coef[self.places] @ self.columns(values) + coef @ self.base + self.offset)

    def notes(self) -> Iterator[str]:
        """What a reader must know of the panel: its interactions, and any aliasing."""
        variables = {name: None for term in self.terms for name in term.codings}
        if partners := [as_label(unquoted(x), 20) for x in variables if x not in self.variables]:
            yield f"Averaged over its interaction with {listing(partners, 3)}"
        if aliased := self.model.aliased_names:
            yield f"May depend on leaving out the aliased {as_label(unquoted(aliased))}"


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


def draw_effect(
    ax: Axes, effect: Effect, response: ResponseScale, residuals: bool, smooth: bool
) -> None:
    """One predictor's panel."""
    model, across, table = effect.model, effect.across, undone(effect.curve, response)
    x: Any = across.values.to_numpy()
    if across.is_factor:
        x = marks.spread(across.codes.astype(float), 0.5)
    used = model.weights.used
    x, y = x[used], response.undo(effect.in_rows + model.residuals)[used]
    if not effect.at_average:
        ax.axhline(0, **GUIDE)
    if residuals:
        ax.scatter(x, y, color=BLUE, gid="data", **dots(3 * len(y)))
    if across.is_factor:
        at, low = table["x"], table["conf_low"]
        ax.use_sticky_edges = False  # The bars are bands, which need a margin at both ends.
        ax.bar(at, table["conf_high"] - low, 0.7, low, color=INK, alpha=0.15, gid="interval")
        ax.hlines(table["estimate"], at - 0.35, at + 0.35, INK, linewidth=1.8, gid="fitted")
    else:
        marks.draw_curves(ax, table, one_group(model))
    if smooth and across.values.dtype.kind in "iuf":
        curve = marks.lowess(x.astype(float), y, SMOOTH_SPAN)
        ax.plot(*curve, "--", color=RED, linewidth=1.6, gid="smooth")
    name = response.original if effect.at_average else f"Effect on {response.original}"
    marks.label_axes(ax, across, name, one_group(model), [])


def predictors_of(model: Model) -> dict[str, list[str]]:
    """Each column of the data, with the formula's variables that read it alone.

    A variable that reads several columns, such as `I(x / z)` or a matrix, is a predictor by itself.
    """
    found: dict[str, list[str]] = {}
    for variable in model.source.formula.predictors:
        columns = model.source.columns_of(variable)
        name = columns[0] if len(columns) == 1 else unquoted(variable)
        found.setdefault(name, []).append(variable)
    return found


def chosen_predictors(model: Model, wanted: str | Sequence[str] | None) -> list[str]:
    """The predictors that the caller named, or else all that have a coefficient."""
    terms = [term for term in model.design.terms if any(map(term.holds, model.kept))]
    estimated = {variable for term in terms for variable in term.codings}
    predictors = {name: own for name, own in predictors_of(model).items() if estimated & set(own)}
    spellings = {loosely(x): name for name, own in predictors.items() for x in (name, *own)}
    refuse_column(wanted, model.source.predictors)
    names: Any = predictors if wanted is None else wanted if is_list_like(wanted) else [wanted]
    if unknown := [name for name in names if loosely(name) not in spellings]:
        raise LmteachError(
            f"{unknown[0]!r} is not a predictor with a coefficient in {model.formula}. "
            f"{suggestion(unknown[0], predictors, 'predictors')} An interaction has no one curve: "
            "use lt.plot.interaction."
        )
    if not 0 < len(names) <= MOST_PANELS:
        raise LmteachError(
            f"That is {len(names)} predictors of {model.formula}, and a figure shows from 1 to "
            f"{MOST_PANELS}. Name some, with terms=."
        )
    return [name if name in predictors else spellings[loosely(name)] for name in map(str, names)]


@with_advice
def added_variable(fit: Fit, term: str, *, labels: int = 0, ax: Axes | None = None) -> Axes:
    """What the other terms leave of the response, against what they leave of one column.

    R: `car::avPlot`. The line's slope is that column's coefficient in the full model: this is
    what "holding the others fixed" means. `term` is a coefficient's name, or a term with one
    column. The `labels` rows with the largest residuals are named.
    """
    model = model_of(fit)
    refuse_column(term, fit.predictors)
    column, *others = columns = [term] if str(term) in fit.coef else columns_of(fit, str(term))
    if others:
        raise LmteachError(f"{term} has {len(columns)} columns. Name one: {listing(columns)}.")
    if pd.isna(fit.coef[column]):
        raise LmteachError(f"{column} is aliased: the other columns leave nothing of it to plot.")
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
    marks.label_rows(ax, x, y, residuals.index, np.abs(residuals.to_numpy()), labels)
    ax.set(
        xlabel=f"{as_label(unquoted(column), 35)} | others",
        ylabel=f"{as_label(unquoted(model.response), 35)} | others",
    )
    return ax
