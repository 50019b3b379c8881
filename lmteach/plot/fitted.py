"""A model drawn over its data, and the fitted values that are drawn."""

import warnings
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from lmteach.arrays import Flags, Integers
from lmteach.errors import (
    LmteachError,
    LmteachWarning,
    listing,
    require_choice,
    require_level,
    warn,
)
from lmteach.fit import Fit
from lmteach.formula.values import as_factor
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov
from lmteach.inference.means import MarginalMeans, means
from lmteach.inference.reference_grid import MAX_MEANS
from lmteach.model import model_of
from lmteach.plot import marks
from lmteach.plot.style import GREY, INK, RED, as_label, axes, footnote
from lmteach.plot.variables import (
    Choice,
    Variable,
    choose,
    find,
    level_name,
    model_variables,
    response_axis,
)

CURVE_POINTS = 201


@with_advice
def fit(
    fit: Fit,
    x: Choice = None,
    by: Choice = None,
    *,
    interval: str | None = None,
    level: float = 0.95,
    scale: str = "model",
    vcov: Vcov = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The data with the fitted lines or curves; for a factor, boxplots with the fitted means.

    R: `plot` then `abline`, or `geom_smooth(method = "lm")`.

    `x` is a predictor, as a column ("carat") or as the formula writes it ("log(carat)"). The
    default is the first numeric one, or else the factor with the most levels. `by` gives each group
    a colour and a line. It defaults to another factor, by preference one that interacts with `x`,
    unless that would crowd the boxes. A numeric `by` gets lines at its 10th, 50th and 90th
    percentiles. A column outside the model is passed as a Series: `by=davis["sex"]`.

    The plot says what became of the other predictors. A factor's means are averaged over them, as
    in `lt.means`, and a line holds each at its mean or commonest level. `interval` is "confidence"
    or "prediction", and `vcov` is as in `fit.predict`. The y axis is the response as the formula
    writes it, and `scale="response"` undoes a transform such as the log.
    """
    model = model_of(fit)
    across, groups = choose(fit, x, by)
    response = response_axis(model, scale)
    table, note = fitted_values(fit, across, groups, interval, level, vcov)
    y, table = response.place(model.y), response.place_table(table)
    ax = axes(ax)
    entries = marks.group_entries(groups, line=splits(across, groups))
    if across.is_factor:
        marks.boxed_points(ax, across, y, groups)
        entries += draw_means(ax, table[has_rows(table, across, groups)], groups)
    else:
        marks.points(ax, across.values.to_numpy(), y, groups)
        marks.draw_curves(ax, table, groups)
    if interval:
        band = Line2D([], [], color=INK) if across.is_factor else Patch(color=GREY, alpha=0.25)
        entries.append((band, f"{100 * level:g}% {interval}\ninterval"))
    marks.label_axes(ax, across, response.name, groups, entries if legend else [])
    footnote(ax, note, vcov=vcov)
    return ax


@with_advice
def residuals(
    fit: Fit,
    x: Choice = None,
    by: Choice = None,
    *,
    scale: str = "model",
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The data, with each residual drawn as a stick from the fitted value to the point.

    R: `segments(x, fitted(fit), x, y)`. `x`, `by` and `scale` are as in `lt.plot.fit`. The rows of
    a factor's level stand side by side, so `y ~ 1` with `x=data["feed"]` shows the total variation,
    and `y ~ feed` what is left within groups. Where the model has predictors that the plot leaves
    out, no one line holds the fitted values, and each is marked with a dash.
    """
    model = model_of(fit)
    across, groups = choose(fit, x, by)
    response = response_axis(model, scale)
    y, fitted = response.place(model.y), response.place(model.fitted)
    ax = axes(ax)
    along: NDArray[Any] = across.values.to_numpy()
    width = 0.75 / len(groups.levels)
    if across.is_factor:
        along = marks.spread(marks.dodge(across.codes, groups.codes, groups), width)
    styles, codes = marks.group_looks(groups), groups.codes
    for group, look in enumerate(styles):
        rows = codes == group
        ax.plot(
            *marks.sticks(along[rows], fitted[rows], y[rows]),
            color=look.color if groups.name else RED,
            linewidth=0.9 if len(y) <= 1000 else 0.3,
            alpha=0.7 if len(y) <= 1000 else 0.3,
            zorder=0.9,
            gid="residuals",
        )
    marks.points(ax, along, y, groups)
    has_lines = not held(fit, across, groups)
    entries = marks.group_entries(groups, line=has_lines and splits(across, groups))
    if not has_lines:
        dashes = ax.plot(along, fitted, "_", color=INK, markersize=5, gid="fitted")
        entries.append((dashes[0], "fitted value"))
    elif across.is_factor:
        table = response.place_table(predictions(fit, across, groups))
        centres = marks.dodge(table["x"], table["group"], groups)
        ax.hlines(table["fit"], centres - width / 2, centres + width / 2, INK, lw=1.8, gid="fitted")
    else:
        marks.draw_curves(ax, response.place_table(predictions(fit, across, groups)), groups)
    marks.label_axes(ax, across, response.name, groups, entries if legend else [])
    return ax


def splits(across: Variable, groups: Variable) -> bool:
    """Whether each group has a line of its own."""
    return bool(groups.columns) and not across.is_factor


def draw_means(ax: Axes, table: pd.DataFrame, groups: Variable) -> list[tuple[Any, str]]:
    """A diamond at each group's fitted value. Gives its legend entry."""
    centres = marks.dodge(table["x"], table["group"], groups)
    size = 8 if len(table) <= 16 else 4
    means = ax.plot(centres, table["fit"], "D", color=INK, mec="white", ms=size, gid="fitted")
    if "lower" in table:
        ax.vlines(centres, table["lower"], table["upper"], INK, linewidth=2, gid="interval")
    return [(means[0], "fitted value")]


@with_advice
def interaction(
    fit: Fit,
    x: str,
    by: str,
    *,
    interval: str | None = "confidence",
    level: float = 0.95,
    scale: str = "model",
    vcov: Vcov = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Fitted means along `x`, one line for each level of `by`. No interaction: parallel lines.

    R: `emmeans::emmip`, or `interaction.plot` for a model with every interaction. Two factors are
    drawn at their marginal means, as `lt.means` gives them. With a numeric variable, the lines are
    those of `lt.plot.fit`. `interval=None` leaves out the confidence intervals. `scale` and
    `vcov` are as in `lt.plot.fit`.
    """
    across, groups = choose(fit, x, by)
    require_choice("interval", interval, [None, "confidence"])
    response = response_axis(model_of(fit), scale)
    table, note = fitted_values(fit, across, groups, interval, level, vcov)
    table = response.place_table(table)
    ax = axes(ax)
    if across.is_factor:
        for group, look in enumerate(marks.group_looks(groups)):
            line = table[table["group"] == group].set_index("x")
            line = line.reindex(range(len(across.levels)))
            places = marks.dodge(line.index, group, groups, width=0.12 if interval else 0)
            style = {"color": look.color, "marker": look.marker, "linestyle": look.dashes}
            ax.plot(places, line["fit"], markersize=6, gid="fitted", **style)
            if interval:
                ax.vlines(places, line["lower"], line["upper"], look.color, lw=1.3, gid="interval")
    else:
        marks.draw_curves(ax, table, groups)
    entries = marks.group_entries(groups, line=True) if legend else []
    quantity = "Fitted" if response.is_undone else "Fitted mean of"
    marks.label_axes(ax, across, f"{quantity} {response.name}", groups, entries)
    footnote(ax, note, vcov=vcov)
    return ax


def fitted_values(
    fit: Fit, across: Variable, groups: Variable, interval: str | None, level: float, vcov: Vcov
) -> tuple[pd.DataFrame, str]:
    """The table of `predictions`, and a note on what became of the other predictors.

    The levels of factors are drawn at their marginal means. Otherwise the others are held fixed.
    """
    others = held(fit, across, groups)
    factors = [across, groups] if groups.name else [across]
    can_average = bool(others) and all(is_model_factor(fit, factor) for factor in factors)
    can_average = can_average and len(across.levels) * len(groups.levels) <= MAX_MEANS
    if can_average and (interval == "confidence" or (interval is None and vcov is None)):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Not estimable", LmteachWarning)
            result = means(fit, [factor.columns[0] for factor in factors], level=level, vcov=vcov)
        table = means_table(fit, result, factors)
        # An average over an empty cell is unknown, where a prediction at one level may not be.
        # A nested factor brings its outer factors along, and the plot has no place for them.
        is_drawable = table["fit"][has_rows(table, across, groups)].notna().all()
        if is_drawable and len(result.by) == len(factors):
            table = table.dropna(subset="fit")
            averaged = listing([as_label(name, 20) for name in result.averaged], 4)
            at_means = held_note({x: others[x] for x in others if x not in result.averaged})
            note = ". ".join(filter(None, [averaged and f"Averaged over {averaged}", at_means]))
            return (table if interval else table.drop(columns=["lower", "upper"])), note
    return predictions(fit, across, groups, interval, level, vcov), held_note(others)


def has_rows(table: pd.DataFrame, across: Variable, groups: Variable) -> Flags:
    """For each row of a table of two factors' levels, whether the data have that combination."""
    count = len(groups.levels)
    return np.isin(table["x"] * count + table["group"], across.codes * count + groups.codes)


def predictions(
    fit: Fit,
    across: Variable,
    groups: Variable,
    interval: str | None = None,
    level: float = 0.95,
    vcov: Vcov = None,
) -> pd.DataFrame:
    """A table of `x`, `group` and `fit`, with `lower` and `upper` for an interval."""
    require_choice("interval", interval, [None, "confidence", "prediction"])
    require_level(level)
    if interval == "prediction" and model_of(fit).weights.are_given:
        raise LmteachError(
            "In a weighted fit, a prediction interval depends on the new row's weight, so no one "
            'band shows it. Use interval="confidence", or fit.predict with weights=.'
        )
    if vcov is not None and interval is None:
        raise LmteachError('vcov changes only the intervals. Add interval="confidence".')
    places, new = settings(fit, across, groups)
    with warnings.catch_warnings():
        # Its row numbers would be those of the plot's own grid, which the caller never sees.
        warnings.filterwarnings("ignore", "The prediction is not estimable", LmteachWarning)
        predicted = pd.DataFrame(fit.predict(new, interval, level, vcov=vcov))
    if predicted["fit"].isna().any():
        problem = (
            f"Some fitted values along {across.name} cannot be estimated with the other predictors "
            f"held fixed, because of aliasing ({listing(fit.coef.index[fit.coef.isna()])})."
        )
        if predicted["fit"].count() < 2:
            raise LmteachError(f"{problem} Drop what is aliased, or use lt.plot.residuals.")
        warn(f"{problem} They are left out of the plot.")
    return places.join(predicted)


def is_model_factor(fit: Fit, variable: Variable) -> bool:
    """Whether the variable's levels are the values of one column, which `means` can compare."""
    if not variable.is_factor or len(variable.columns) != 1:
        return False
    (column,) = variable.columns
    raw = fit.data[column]
    is_grouping = raw.dtype.kind not in "iufM" or column in model_of(fit).source.formula.as_groups
    return len(variable.levels) == raw.nunique() and (is_grouping or raw.nunique() == 2)


def means_table(fit: Fit, result: MarginalMeans, factors: list[Variable]) -> pd.DataFrame:
    """Marginal means, with the columns that `predictions` gives."""
    names = {"estimate": "fit", "conf_low": "lower", "conf_high": "upper"}
    table = result.tidy().rename(columns=names).assign(group=0)
    for name, factor in zip(("x", "group"), factors, strict=False):
        (column,) = factor.columns
        examples = np.unique(factor.codes, return_index=True)[1]
        raw = as_factor(result.model.source.conform(column, fit.data[column].iloc[examples]))
        places = {raw.levels[code]: place for place, code in enumerate(raw.codes)}
        table[name] = result.grid[column].map(places)
    return table


def held_note(values: dict[str, Any]) -> str:
    """A sentence that gives the values of `held`."""
    rounded = [float(f"{v:.4g}") if isinstance(v, float) else v for v in values.values()]
    shown = zip(values, map(level_name, rounded), strict=True)
    pairs = [f"{as_label(name, 20)} = {as_label(value, 20)}" for name, value in shown]
    return f"Fitted at {listing(pairs, 5)}" if pairs else ""


def held(fit: Fit, *shown: Variable) -> dict[str, Any]:
    """A value for each predictor that the plot leaves out: its mean, or its commonest level."""
    in_factors = {c for v in model_variables(fit) if v.is_factor for c in v.columns}
    values, data = {}, fit.data
    for column in model_of(fit).source.predictors:
        if not any(column in variable.columns for variable in shown):
            raw = data[column]
            has_mean = raw.dtype.kind in "iufM" and column not in in_factors
            values[column] = raw.mean() if has_mean else raw.mode().iloc[0]
    return values


def settings(fit: Fit, x: Variable, by: Variable) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Where to predict: a table of `x` and `group`, and the same rows as the model's columns.

    Each group is followed only as far as its own data go.
    """
    places, rows = [], []
    along = x.codes if x.is_factor else x.values.to_numpy()
    is_raw_number = x.columns == (x.name,) and x.values.dtype.kind in "iuf"
    is_smooth = is_raw_number and not any(
        variable.is_factor and x.name in variable.columns for variable in model_variables(fit)
    )
    codes, fixed, data = by.codes, held(fit, x, by), fit.data
    for group, level in enumerate(by.levels):
        members = np.flatnonzero(codes == group)
        distinct, first = np.unique(along[members], return_index=True)
        if is_smooth:
            distinct = np.linspace(float(distinct[0]), float(distinct[-1]), CURVE_POINTS)
            columns: dict[str, Any] = {x.name: distinct}
        else:
            # A transform cannot be undone in general, so observed rows supply its columns.
            columns = {c: data[c].array[members[first]] for c in x.columns}
        example = example_row(fit, by, level, members)
        columns |= {column: data[column].iloc[example] for column in by.columns}
        rows.append(pd.DataFrame(columns | fixed, index=range(len(distinct))))
        places.append(pd.DataFrame({"x": distinct, "group": group}))
    return pd.concat(places, ignore_index=True), pd.concat(rows, ignore_index=True)


def example_row(fit: Fit, by: Variable, level: object, members: Integers) -> int:
    """A row that stands for its group. Among grouped numbers, the one that names the group."""
    if by.columns and isinstance(level, Real | pd.Timestamp):
        exact = (find(fit, by.name, "by").values.iloc[members] == level).to_numpy(dtype=bool)
        return int(members[exact.argmax()])
    return int(members[0])
