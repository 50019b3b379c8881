"""How the candidates in a choice of model compare: by step, by size, or in cross-validation."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, require_choice
from lmteach.habits import with_advice
from lmteach.plot.intervals import draw_intervals, named_rows
from lmteach.plot.style import BLUE, GUIDE, RED, as_label, axes, footnote, name_ticks
from lmteach.plot.variables import unquoted
from lmteach.selection.best_subsets import Subsets
from lmteach.selection.cross_validate import CrossValidation
from lmteach.selection.step import Stepwise

TITLES = {"aic": "AIC", "bic": "BIC", "cp": "Mallows's Cp", "rss": "Residual sum of squares"}
TITLES |= {"r_squared": "R²", "adj_r_squared": "Adjusted R²"}


@with_advice
def selection(
    result: Stepwise | Subsets | CrossValidation,
    criterion: str | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """A criterion for each candidate model, with a ring on the best.

    Takes the result of `lt.step`, `lt.best_subsets` or `lt.cross_validate`. `criterion` names a
    column of its `tidy()`. A stepwise path shows its own criterion, or "rss". Subsets show "bic",
    or "cp", "adj_r_squared", "r_squared" or "rss". Cross-validated errors have bars of one standard
    error, and a dashed line one standard error above the lowest.
    """
    if isinstance(result, Stepwise):
        return stepwise_path(result, criterion, ax)
    if isinstance(result, Subsets):
        return by_size(result, criterion, ax)
    if isinstance(result, CrossValidation):
        require_choice("criterion", criterion, (None, "mse"))
        return held_out_errors(result, ax)
    raise LmteachError(
        "lt.plot.selection needs the result of lt.step, lt.best_subsets or lt.cross_validate, not "
        f"a {type(result).__name__}. For a fit, try lt.plot.selection(lt.step(fit))."
    )


def stepwise_path(result: Stepwise, criterion: str | None, ax: Axes | None) -> Axes:
    criterion = result.criterion if criterion is None else criterion
    require_choice("criterion", criterion, (result.criterion, "rss"))
    values = result.tidy()[criterion].to_numpy()
    ax = axes(ax)
    draw_path(ax, np.arange(float(len(values))), values, best=len(values) - 1)
    changes = [re.sub("^-", "−", unquoted(stage.change)) for stage in result.path[1:]]
    name_ticks(ax, ["start", *(as_label(change, 24) for change in changes)])
    ax.set(xlabel="Change at each step", ylabel=TITLES[criterion])
    return ax


def by_size(result: Subsets, criterion: str | None, ax: Axes | None) -> Axes:
    criterion = "bic" if criterion is None else criterion
    require_choice("criterion", criterion, ("bic", "cp", "adj_r_squared", "r_squared", "rss"))
    sizes, values = result.columns["size"], result.columns[criterion]
    if np.isnan(values).all():
        raise LmteachError(
            f"The full model is a perfect fit, which leaves {criterion} undefined. "
            'Draw criterion="rss", or start from fewer terms.'
        )
    # R² and the RSS improve with every column, so they choose nothing.
    best = None
    if criterion not in ("r_squared", "rss"):
        best = int(np.nanargmax(values) if criterion == "adj_r_squared" else np.nanargmin(values))
    ax = axes(ax)
    draw_path(ax, sizes, values, best)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.set(xlabel="Number of columns", ylabel=TITLES[criterion])
    if best is not None:
        footnote(ax, f"The ring marks the best size, {sizes[best]}")
    return ax


def held_out_errors(result: CrossValidation, ax: Axes | None) -> Axes:
    mse, best = result.mse, int(result.mse.argmin())
    low, high, places = mse - result.std_error, mse + result.std_error, np.arange(float(len(mse)))
    formulas = [unquoted(model.source.formula.expanded) for model in result.models]
    quantity = f"{result.scheme} mean squared error"
    if family := varying_number(formulas):
        pattern, numbers = family
        ax = axes(ax)
        ax.axhline(high[best], gid="threshold", **GUIDE)
        ax.vlines(places, low, high, BLUE, linewidth=1.2, gid="interval")
        draw_path(ax, places, mse, best)
        name_ticks(ax, numbers)
        ax.set(xlabel=f"k in {as_label(pattern)}", ylabel=quantity)
    else:
        sides = [f"{i}: {text.split('~', 1)[1]}" for i, text in enumerate(formulas, 1)]
        ax = named_rows(ax, sides)
        ax.axvline(high[best], gid="threshold", **GUIDE)
        draw_intervals(ax, result.tidy().assign(estimate=mse, conf_low=low, conf_high=high))
        ring(ax, mse[best], best)
        ax.set(xlabel=quantity, ylabel="Model")
    footnote(ax, "Bars: ± 1 standard error. Dashed: 1 standard error above the lowest")
    return ax


def varying_number(formulas: Sequence[str]) -> tuple[str, list[str]] | None:
    """The pattern and the numbers, if the formulas differ only in one number.

    >>> varying_number(["y ~ poly(x1, 2)", "y ~ poly(x1, 10)"])
    ('y ~ poly(x1, k)', ['2', '10'])
    """
    pieces = [re.split(r"\b(\d+(?:\.\d+)?)\b", formula) for formula in formulas]
    if len({tuple(split[::2]) for split in pieces}) > 1:
        return None
    varying = [i for i, column in enumerate(zip(*pieces, strict=True)) if len(set(column)) > 1]
    if len(varying) != 1:
        return None
    (place,), first = varying, pieces[0]
    return "".join([*first[:place], "k", *first[place + 1 :]]), [split[place] for split in pieces]


def draw_path(ax: Axes, x: Floats, values: Floats, best: int | None) -> None:
    size = 5 if len(x) <= 40 else 2.5
    ax.plot(x, values, "o-", color=BLUE, linewidth=1.5, markersize=size, gid="criterion")
    ax.ticklabel_format(axis="y", useOffset=False)
    if best is not None:
        ring(ax, x[best], values[best])


def ring(ax: Axes, x: float, y: float) -> None:
    ax.plot(x, y, "o", color=RED, markerfacecolor="none", markersize=11, mew=1.6, gid="best")
