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

from lmteach.arrays import Integers
from lmteach.errors import (
    LmteachError,
    LmteachWarning,
    listing,
    require_choice,
    require_level,
    warn,
)
from lmteach.fit import Fit
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import Estimates, LinearHypothesis, t_multiplier
from lmteach.inference.reference_grid import MAX_MEANS, ReferenceGrid
from lmteach.model import Model, model_of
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

    Other factors are averaged equally, as in `lt.means`, and other numbers are at their means. The
    plot says so. `interval` is "confidence" or "prediction". A prediction interval is for one row,
    so it holds other factors at their commonest levels. `vcov` is as in `fit.predict`.
    `scale="response"` undoes a transform of the response, such as the log.
    """
    model = model_of(fit)
    across, groups = choose(fit, x, by)
    response = response_axis(model, scale)
    table, note = fitted_values(fit, across, groups, interval, level, vcov)
    y, table = response.place(model.y), response.place_table(table)
    ax = axes(ax)
    entries = marks.group_entries(groups, line=has_own_lines(across, groups))
    if across.is_factor:
        marks.boxed_points(ax, across, y, groups)
        entries += draw_means(ax, table, groups)
    else:
        marks.points(ax, across.values.to_numpy(), y, groups)
        marks.draw_curves(ax, table, groups)
    if interval:
        band = Line2D([], [], color=INK) if across.is_factor else Patch(color=GREY, alpha=0.25)
        entries.append((band, f"{100 * level:g}% {interval}\ninterval"))
    marks.label_axes(ax, across, response.name, groups, entries if legend else [])
    footnote(ax, note, *marks.interval_notes(model, table), vcov=vcov)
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
    entries = marks.group_entries(groups, line=has_lines and has_own_lines(across, groups))
    if not has_lines:
        dashes = ax.plot(along, fitted, "_", color=INK, markersize=5, gid="fitted")
        entries.append((dashes[0], "fitted value"))
    else:
        table = response.place_table(fitted_values(fit, across, groups, None, 0.95, None)[0])
        if across.is_factor:
            left = marks.dodge(table["x"], table["group"], groups) - width / 2
            ax.hlines(table["fit"], left, left + width, INK, linewidth=1.8, gid="fitted")
        else:
            marks.draw_curves(ax, table, groups)
    marks.label_axes(ax, across, response.name, groups, entries if legend else [])
    return ax


def has_own_lines(across: Variable, groups: Variable) -> bool:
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

    R: `emmeans::emmip`, or `interaction.plot` for a model with every interaction. Other predictors
    are treated as in `lt.plot.fit`, and so are `scale` and `vcov`. `interval=None` leaves out the
    confidence intervals.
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
    footnote(ax, note, *marks.interval_notes(model_of(fit), table), vcov=vcov)
    return ax


def fitted_values(
    fit: Fit, across: Variable, groups: Variable, interval: str | None, level: float, vcov: Vcov
) -> tuple[pd.DataFrame, str]:
    """A table of `x`, `group` and `fit`, and a note on what became of the other predictors.

    An interval adds `lower` and `upper`. Other factors are averaged as in `means`. Where that is
    impossible, and for a prediction interval, they are held at their commonest levels.
    """
    require_choice("interval", interval, [None, "confidence", "prediction"])
    require_level(level)
    if interval == "prediction" and model_of(fit).weights.are_given:
        raise LmteachError(
            "In a weighted fit, a prediction interval depends on the new row's weight, so no one "
            'band shows it. Use interval="confidence", or fit.predict with weights=.'
        )
    if vcov is not None and interval is None:
        raise LmteachError('vcov changes only the intervals. Add interval="confidence".')
    others, (places, new) = held(fit, across, groups), settings(fit, across, groups)
    can_average = others and interval != "prediction" and len(across.columns) == 1
    if can_average and len(groups.columns) <= 1:
        shown = new[[*across.columns, *groups.columns]]
        if average := averages(model_of(fit), shown, places["group"], vcov):
            estimates, averaged = average
            table = places.assign(fit=estimates.estimate)
            if interval:
                limits = estimates.interval(t_multiplier(level, estimates.df))
                table = table.assign(lower=limits["conf_low"], upper=limits["conf_high"])
            names = listing([as_label(name, 20) for name in averaged], 4)
            at_means = held_note({x: others[x] for x in others if x not in averaged})
            return table, ". ".join(filter(None, [f"Averaged over {names}", at_means]))
    return places.join(predictions(fit, across, new, interval, level, vcov)), held_note(others)


def averages(
    model: Model, shown: pd.DataFrame, groups: pd.Series, vcov: Vcov
) -> tuple[Estimates, list[str]] | None:
    """The marginal mean at each row of `shown`, and the predictors that it averages over.

    It is None if there is nothing to average, or if some mean does not exist.
    """
    columns, matrices, offsets = list(shown.columns), [], []
    for _, rows in shown.groupby(groups.to_numpy()):
        try:
            grid = ReferenceGrid(model, {x: list(rows[x].drop_duplicates()) for x in columns})
            averaged = [x for x in grid.levels if len(grid.levels[x]) > 1 and x not in columns]
            if not averaged or grid.with_outer_factors(columns) != columns:
                return None
            _, matrix, offset = grid.averages(columns)
        except LmteachError:  # The grid is too large, or a predictor has no levels or mean.
            return None
        matrices.append(matrix)
        offsets.append(offset)
    matrix, offset = np.vstack(matrices), np.concatenate(offsets)
    if len(matrix) != len(shown) or not model.combine(matrix).estimable.all():
        return None
    errors, labels = covariance(model, vcov), [""] * len(matrix)
    return LinearHypothesis(model, matrix, labels, errors, offset=offset).estimates, averaged


def predictions(
    fit: Fit, across: Variable, new: pd.DataFrame, interval: str | None, level: float, vcov: Vcov
) -> pd.DataFrame:
    """`fit.predict`, with messages that speak of the plot."""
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
            raise LmteachError(f"{problem} lt.plot.residuals shows each row's fitted value.")
        warn(f"{problem} They are left out of the plot.")
    return predicted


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
            if len(distinct) > MAX_MEANS:
                some = np.linspace(0, len(distinct) - 1, MAX_MEANS).round().astype(np.intp)
                distinct, first = distinct[some], first[some]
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
