"""How the candidates in a choice of model compare: by step, by size, or in cross-validation."""

import re
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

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
RING: dict[str, Any] = {"color": RED, "mfc": "none", "markersize": 11, "mew": 1.6, "gid": "best"}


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
        return stepwise_path(result, criterion or result.criterion, ax)
    if isinstance(result, Subsets):
        return by_size(result, criterion or "bic", ax)
    if isinstance(result, CrossValidation):
        require_choice("criterion", criterion, (None, "mse"))
        return held_out_errors(result, ax)
    raise LmteachError(
        "lt.plot.selection needs the result of lt.step, lt.best_subsets or lt.cross_validate, not "
        f"a {type(result).__name__}. For a fit, try lt.plot.selection(lt.step(fit))."
    )


def stepwise_path(result: Stepwise, criterion: str, ax: Axes | None) -> Axes:
    require_choice("criterion", criterion, (result.criterion, "rss"))
    ax = draw_path(ax, result.tidy()[criterion], best=len(result.path) - 1)
    changes = [re.sub("^-", "−", unquoted(stage.change)) for stage in result.path[1:]]
    name_ticks(ax, ["start", *(as_label(change, 24) for change in changes)])
    ax.set_xlabel("Change at each step")
    return ax


def by_size(result: Subsets, criterion: str, ax: Axes | None) -> Axes:
    require_choice("criterion", criterion, ("bic", "cp", "adj_r_squared", "r_squared", "rss"))
    values = result.tidy().set_index("size")[criterion]
    if values.isna().all():
        raise LmteachError(
            f"The full model is a perfect fit, which leaves {criterion} undefined. "
            'Draw criterion="rss", or start from fewer terms.'
        )
    # R² and the RSS improve with every column, so they choose nothing.
    best = {"bic": values.idxmin(), "cp": values.idxmin(), "adj_r_squared": values.idxmax()}
    ax = draw_path(ax, values, best.get(criterion))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.set_xlabel("Number of columns")
    if criterion in best:
        footnote(ax, f"The ring marks the best size, {best[criterion]}")
    return ax


def held_out_errors(result: CrossValidation, ax: Axes | None) -> Axes:
    mse, best = result.mse, int(result.mse.argmin())
    low, high = mse - result.std_error, mse + result.std_error
    sides = [unquoted(model.source.formula.expanded).split("~", 1)[1] for model in result.models]
    ax = named_rows(ax, [f"{number}: {side}" for number, side in enumerate(sides, 1)])
    ax.axvline(high[best], gid="threshold", **GUIDE)
    draw_intervals(ax, result.tidy().assign(estimate=mse, conf_low=low, conf_high=high))
    ax.plot(mse[best], best, "o", **RING)
    ax.set(xlabel=f"{result.scheme} mean squared error", ylabel="Model")
    footnote(ax, "Bars: ± 1 standard error. Dashed: 1 standard error above the lowest")
    return ax


def draw_path(ax: Axes | None, values: pd.Series, best: Any) -> Axes:
    """A criterion against its index, with a ring at the place `best` unless that is None."""
    ax = axes(ax)
    ax.plot(values, "o-", color=BLUE, lw=1.5, ms=5 if len(values) <= 40 else 2.5, gid="criterion")
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.set_ylabel(TITLES[str(values.name)])
    if best is not None:
        ax.plot(best, values[best], "o", **RING)
    return ax
