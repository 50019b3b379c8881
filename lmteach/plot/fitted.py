"""A model drawn over its data, and the fitted values that are drawn."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from lmteach.errors import LmteachError, LmteachWarning, listing, require_choice, warn
from lmteach.fit import Fit
from lmteach.formula.response_scale import ResponseScale
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import LinearHypothesis, t_multiplier
from lmteach.inference.reference_grid import MAX_MEANS, ReferenceGrid
from lmteach.model import Model, model_of
from lmteach.plot import marks
from lmteach.plot.style import GREY, INK, RED, as_label, axes, footnote
from lmteach.plot.variables import Choice, Variable, choose, find, response_axis, value_label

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
    table, notes = fitted_values(fit, across, groups, interval, level, vcov)
    ax, y, table = axes(ax), response.undo(model.y), undone(table, response)
    entries = marks.group_entries(groups, line=not across.is_factor)
    if across.is_factor:
        marks.boxed_points(ax, across, y, groups)
        at, size = marks.dodge(table["x"], table["group"], groups), 8 if len(table) <= 16 else 4
        means = ax.plot(at, table["estimate"], "D", color=INK, mec="white", ms=size, gid="fitted")
        entries.append((means[0], "fitted value"))
        if interval:
            ax.vlines(at, table["conf_low"], table["conf_high"], INK, linewidth=2, gid="interval")
    else:
        marks.points(ax, across.values.to_numpy(), y, groups)
        marks.draw_curves(ax, table, groups)
    if interval:
        band = Line2D([], [], color=INK) if across.is_factor else Patch(color=GREY, alpha=0.25)
        entries.append((band, f"{100 * level:g}% {interval}\ninterval"))
    marks.label_axes(ax, across, response.original, groups, entries if legend else [])
    footnote(ax, *notes)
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
    y, fitted = response.undo(model.y), response.undo(model.fitted)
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
    entries = marks.group_entries(groups, line=has_lines and not across.is_factor)
    if not has_lines:
        dashes = ax.plot(along, fitted, "_", color=INK, markersize=5, gid="fitted")
        entries.append((dashes[0], "fitted value"))
    else:
        table = undone(fitted_values(fit, across, groups, None, 0.95, None)[0], response)
        if across.is_factor:
            left = marks.dodge(table["x"], table["group"], groups) - width / 2
            ax.hlines(table["estimate"], left, left + width, INK, linewidth=1.8, gid="fitted")
        else:
            marks.draw_curves(ax, table, groups)
    marks.label_axes(ax, across, response.original, groups, entries if legend else [])
    return ax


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
    table, notes = fitted_values(fit, across, groups, interval, level, vcov)
    ax, table = axes(ax), undone(table, response)
    if across.is_factor:
        for group, look in enumerate(marks.group_looks(groups)):
            line = table[table["group"] == group].set_index("x")
            line = line.reindex(range(len(across.levels)))
            at = marks.dodge(line.index, group, groups, width=0.12 if interval else 0)
            style = {"color": look.color, "marker": look.marker, "linestyle": look.dashes}
            ax.plot(at, line["estimate"], markersize=6, gid="fitted", **style)
            if interval:
                ax.vlines(at, line["conf_low"], line["conf_high"], look.color, gid="interval")
    else:
        marks.draw_curves(ax, table, groups)
    entries = marks.group_entries(groups, line=True) if legend else []
    quantity = "Fitted" if response.is_transformed else "Fitted mean of"
    marks.label_axes(ax, across, f"{quantity} {response.original}", groups, entries)
    footnote(ax, *notes)
    return ax


def undone(table: pd.DataFrame, response: ResponseScale) -> pd.DataFrame:
    """A table of estimates on the response's axis. A falling transform leaves `conf_low` on top."""
    columns = table.columns.intersection(["estimate", "conf_low", "conf_high"])
    return table.assign(**{name: response.undo(table[name].to_numpy()) for name in columns})


def fitted_values(
    fit: Fit, across: Variable, groups: Variable, interval: str | None, level: float, vcov: Vcov
) -> tuple[pd.DataFrame, list[str]]:
    """A table of `x`, `group`, `estimate` and any limits, and the notes that go under it.

    Other factors are averaged as in `means`. Where that is impossible, and for a prediction
    interval, they are held at their commonest levels.
    """
    model = model_of(fit)
    require_choice("interval", interval, [None, "confidence", "prediction"])
    if interval == "prediction" and model.weights.are_given:
        raise LmteachError(
            "In a weighted fit, a prediction interval depends on the new row's weight, so no one "
            'band shows it. Use interval="confidence", or fit.predict with weights=.'
        )
    if vcov is not None and interval is None:
        raise LmteachError('vcov changes only the intervals. Add interval="confidence".')
    others, (table, new) = held(fit, across, groups), settings(fit, across, groups)
    can_average = interval != "prediction" and len(across.columns) == 1 and len(groups.columns) < 2
    if others and can_average and (found := averages(model, new, table["group"], vcov)):
        means, averaged = found[0].estimates, found[1]
        limits = means.interval(t_multiplier(level, means.df))
        table = table.assign(estimate=means.estimate, **(limits if interval else {}))
    else:
        new, averaged = pd.DataFrame(dict(new) | others, new.index), []
        table = table.join(predictions(fit, new, interval, level, vcov))
    rounded = {name: float(f"{x:.4g}") if isinstance(x, float) else x for name, x in others.items()}
    fixed = [f"{as_label(x, 20)} = {value_label(rounded[x])}" for x in others if x not in averaged]
    lists = {"Averaged over": [as_label(name, 20) for name in averaged], "Fitted at": fixed}
    note = ". ".join(f"{lead} {listing(items, 5)}" for lead, items in lists.items() if items)
    return table, [note, *marks.interval_notes(model, table, vcov)]


def averages(
    model: Model, shown: pd.DataFrame, groups: pd.Series, vcov: Vcov
) -> tuple[LinearHypothesis, list[str]] | None:
    """The marginal mean at each row of `shown`, and the predictors that it averages over.

    It is None if there is nothing to average, or if some mean does not exist.
    """
    columns, parts = list(shown.columns), []
    for _, rows in shown.groupby(groups):
        try:
            grid = ReferenceGrid(model, {x: list(rows[x].drop_duplicates()) for x in columns})
            averaged = [x for x in grid.levels if len(grid.levels[x]) > 1 and x not in columns]
            if not averaged or grid.with_outer_factors(columns) != columns:
                return None
            parts.append(grid.averages(columns)[1:])
        except LmteachError:  # The grid is too large, or a predictor has no levels or mean.
            return None
    matrix, offset = map(np.concatenate, zip(*parts, strict=True))
    labels = [""] * len(matrix)
    means = LinearHypothesis(model, matrix, labels, covariance(model, vcov), offset=offset)
    return (means, averaged) if len(matrix) == len(shown) and means.estimable.all() else None


def predictions(
    fit: Fit, new: pd.DataFrame, interval: str | None, level: float, vcov: Vcov
) -> pd.DataFrame:
    """`fit.predict`, with messages that speak of the plot."""
    with warnings.catch_warnings():
        # Its row numbers would be those of the plot's own grid, which the caller never sees.
        warnings.filterwarnings("ignore", "The prediction is not estimable", LmteachWarning)
        predicted = pd.DataFrame(fit.predict(new, interval, level, vcov=vcov))
    if predicted["fit"].isna().any():
        warn(
            "With the other predictors held fixed, some fitted values cannot be estimated, because "
            f"of aliasing ({model_of(fit).aliased_names}). They are left out of the plot. "
            "lt.plot.residuals shows each row's fitted value."
        )
    return predicted.rename(columns={"fit": "estimate", "lower": "conf_low", "upper": "conf_high"})


def held(fit: Fit, x: Variable, by: Variable) -> dict[str, Any]:
    """A value for each predictor that the plot leaves out: its mean, or its commonest level."""
    values, in_factors = {}, model_of(fit).source.formula.sources_of(fit.levels)
    for name, column in fit.data[fit.predictors].drop(columns=[*x.columns, *by.columns]).items():
        has_mean = column.dtype.kind in "iufM" and name not in in_factors
        values[str(name)] = column.mean() if has_mean else column.mode().iloc[0]
    return values


def settings(fit: Fit, x: Variable, by: Variable) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Where to predict: a table of `x` and `group`, and one of the data columns behind them.

    Each group is followed only as far as its own data go.
    """
    places, rows, codes, data = [], [], by.codes, fit.data
    along = x.codes if x.is_factor else x.values.to_numpy()
    in_factors = model_of(fit).source.formula.sources_of(fit.levels)
    is_raw_number = x.columns == (x.name,) and x.values.dtype.kind in "iuf"
    ungrouped = find(fit, by.name, "by").values if by.columns else by.values
    for group, level in enumerate(by.levels):
        members = np.flatnonzero(codes == group)
        if is_raw_number and x.name not in in_factors:
            distinct = np.linspace(along[members].min(), along[members].max(), CURVE_POINTS)
            columns: dict[str, Any] = {x.name: distinct}
        else:
            # A transform cannot be undone in general, so observed rows supply its columns.
            first = members[np.unique(along[members], return_index=True)[1]]
            first = first[np.linspace(0, len(first) - 1, min(len(first), MAX_MEANS), dtype=int)]
            distinct, columns = along[first], {c: data[c].array[first] for c in x.columns}
        # Among numbers that were grouped, the one that names the group stands for it.
        example = members[(ungrouped.iloc[members] == level).argmax()]
        columns |= {column: data[column].iloc[example] for column in by.columns}
        rows.append(pd.DataFrame(columns, index=range(len(distinct))))
        places.append(pd.DataFrame({"x": distinct, "group": group}))
    return pd.concat(places, ignore_index=True), pd.concat(rows, ignore_index=True)
