"""Estimates with their confidence intervals, one to a row: coefficients, means and differences."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from pandas.api.types import is_list_like

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, listing, refuse_column, suggestion
from lmteach.fit import Fit
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov
from lmteach.inference.means import MarginalMeans, Names
from lmteach.inference.means import means as estimate_means
from lmteach.inference.pairwise import PairwiseDifferences
from lmteach.inference.pairwise import pairwise as estimate_differences
from lmteach.inference.reference_grid import ReferenceGrid
from lmteach.model import model_of
from lmteach.plot.marks import interval_notes
from lmteach.plot.style import (
    BLUE,
    GREY,
    GUIDE,
    PALE,
    PALETTE,
    Look,
    as_label,
    axes,
    font_points,
    footnote,
    legend_key,
    looks,
    side_legend,
)
from lmteach.plot.variables import ResponseAxis, loosely, response_axis, unquoted

MOST_ROWS = 500
ADJUSTMENTS = {"tukey": "Tukey's", "single-step": "the single-step"}
MOST_NAMES = 50
ONE_GROUP = Look(BLUE, "o", "-")
Result = TypeVar("Result")


@with_advice
def coefficients(
    fit: Fit,
    terms: Names | None = None,
    *,
    omit: Names | None = None,
    level: float = 0.95,
    intercept: bool = False,
    scale: str = "model",
    vcov: Vcov = None,
    ax: Axes | None = None,
) -> Axes:
    """Each coefficient with its confidence interval, beside a line at zero.

    R: `confint(fit)`, drawn as by `arm::coefplot`. `terms` chooses what to draw, in that order, and
    `omit` what to leave out. Each takes names of terms or of coefficients. The intercept often
    dwarfs the rest, so it is left out unless `intercept=True` or it stands alone. An aliased
    coefficient keeps its row, marked NA. `vcov` is as in `fit.confint`. For a log response,
    `scale="response"` draws the factor by which one unit of each column multiplies the response.
    """
    response = response_axis(model_of(fit), scale)
    names = chosen_names(fit, terms, omit, intercept)
    limits = fit.confint(level=level, vcov=vcov).tidy().assign(estimate=fit.coef.to_numpy())
    table = limits.set_index("term").loc[names]
    if response.is_undone:
        if not response.scale.log_base:
            raise LmteachError(
                f"A coefficient of {response.scale.transformed} has no one size on the response's "
                'scale, as only a logarithm turns it into a ratio. Leave out scale="response".'
            )
        with np.errstate(over="ignore"):
            table = table.rpow(response.scale.log_base)
    ax = named_rows(ax, [unquoted(name) for name in table.index])
    draw_intervals(ax, table)
    mark_no_effect(ax, ratios=response.is_undone)
    quantity = f"Ratio of {as_label(response.name, 24)}" if response.is_undone else "Estimate"
    ax.set(xlabel=with_interval(quantity, level), ylabel="Coefficient")
    footnote(ax, *interval_notes(model_of(fit), table), vcov=vcov)
    return ax


def chosen_names(fit: Fit, terms: Names | None, omit: Names | None, intercept: bool) -> list[str]:
    """The coefficients to draw, from the top down."""
    everything = list(fit.coef.index)
    slopes = [name for name in everything if name != "(Intercept)"]
    names = (slopes or everything) if terms is None else columns_of(fit, terms)
    if intercept and "(Intercept)" in everything:
        names = ["(Intercept)", *names]
    unwanted = set() if omit is None else set(columns_of(fit, omit))
    names = [name for name in dict.fromkeys(names) if name not in unwanted]
    if not names:
        advice = "Choose or keep at least one." if everything else "Add a term."
        raise LmteachError(f"{fit.formula} has no coefficients to draw. {advice}")
    return names


def columns_of(fit: Fit, wanted: str | Sequence[str]) -> list[str]:
    """The coefficients that some names stand for. A term's name stands for all of its own."""
    refuse_column(wanted, fit.predictors)
    exact = {name: [name] for name in fit.coef.index} | fit.term_columns
    loose = {loosely(name): columns for name, columns in exact.items()}
    found: list[str] = []
    for name in wanted if is_list_like(wanted) else [wanted]:
        columns = exact.get(str(name)) or loose.get(loosely(name))
        with suppress(LmteachError):  # A term's variables may come in any order.
            columns = columns or exact[model_of(fit).design.term_named(name).label]
        if not columns:
            known = dict.fromkeys([*fit.terms, *exact])
            raise LmteachError(
                f"{name!r} is not in {fit.formula}. {suggestion(name, known, 'terms')}"
            )
        found += columns
    return found


@with_advice
def means(
    result: MarginalMeans | Fit,
    by: Names | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    scale: str | None = None,
    level: float | None = None,
    vcov: Vcov = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Marginal means with their confidence intervals. R: `plot(emmeans(fit, by))`.

    Takes the result of `lt.means`, or a fit with the arguments of `lt.means`. The first factor has
    a row for each level, and any others set the colours. Two intervals can overlap though their
    means differ, so judge differences with `lt.plot.pairwise`.
    """
    options = {"by": by, "at": at, "scale": scale, "level": level, "vcov": vcov}
    result = computed(result, MarginalMeans, estimate_means, options)
    table, (first, *others) = result.tidy(), result.by
    require_room(len(table), "Choose some levels with at=.")
    settings = result.grid.to_numpy().tolist()
    groups, group_names = pd.Index([result.label(row, others) for row in settings]).factorize()
    if others and len(group_names) <= len(PALETTE) and not result.reference.nesting.get(first):
        rows, names = pd.Index([result.label(row, [first]) for row in settings]).factorize()
        ax, styles = named_rows(ax, list(names), len(group_names)), looks(len(group_names))
        places = rows + 0.7 * ((groups + 0.5) / len(styles) - 0.5)
        for group, look in enumerate(styles):
            draw_intervals(ax, table[groups == group], places[groups == group], look)
        keys = [legend_key(look, line=False) for look in styles]
        entries = list(zip(keys, (as_label(name, 24) for name in group_names), strict=True))
        side_legend(ax, entries if legend else [], as_label(", ".join(others), 24))
        ax.set_ylabel(as_label(first, 24))
    else:
        ax = named_rows(ax, list(table["term"]))
        draw_intervals(ax, table)
        ax.set_ylabel(as_label(", ".join(result.by), 24))
    name = as_label(ResponseAxis(result.scale, result.is_undone).name, 40)
    quantity = f"Estimated {name}" if result.is_undone else f"Mean {name}"
    ax.set_xlabel(with_interval(quantity, result.level))
    footnote(ax, *notes(result), *interval_notes(result.model, table), vcov=result.errors.option)
    return ax


@with_advice
def pairwise(
    result: PairwiseDifferences | Fit,
    by: Names | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    scale: str | None = None,
    within: Names | None = None,
    adjust: str | None = None,
    against: object = None,
    level: float | None = None,
    vcov: Vcov = None,
    ax: Axes | None = None,
) -> Axes:
    """Differences of means with their intervals, beside a line at zero. R: `plot(TukeyHSD(fit))`.

    Takes the result of `lt.pairwise`, or a fit with the arguments of `lt.pairwise`. Ratios are
    drawn on a logarithmic axis, beside a line at 1.
    """
    options: dict[str, Any] = {"by": by, "at": at, "scale": scale, "level": level, "vcov": vcov}
    options |= {"within": within, "adjust": adjust, "against": against}
    result = computed(result, PairwiseDifferences, estimate_differences, options)
    table, compared = result.table(), result.means
    require_room(len(table), "Compare each level with one, by against=, or choose some with at=.")
    ax = named_rows(ax, [name.replace(" - ", " − ") for name in table["term"]])
    draw_intervals(ax, table)
    mark_no_effect(ax, ratios=compared.is_undone)
    name = as_label(ResponseAxis(compared.scale, compared.is_undone).name, 40)
    quantity = f"Ratio of {name}" if compared.is_undone else f"Difference in {name}"
    ax.set_xlabel(with_interval(quantity, compared.level))
    ax.set_ylabel(as_label(", ".join(result.compared), 24))
    cautions = interval_notes(result.model, table)
    footnote(ax, adjustment_note(result), *notes(compared), *cautions, vcov=result.errors.option)
    return ax


def computed(
    result: object, kind: type[Result], estimate: Callable[..., Result], options: dict[str, Any]
) -> Result:
    """The caller's result, or that of `estimate` on a fit. A model of one factor needs no `by`."""
    options = {name: value for name, value in options.items() if value is not None}
    function = estimate.__name__
    if isinstance(result, Fit):
        if "by" not in options:
            factors = ReferenceGrid(model_of(result), None).factors
            if len(factors) != 1:
                raise LmteachError(
                    f"Name the factor to compare, with by=. Those of {result.formula} are: "
                    f"{listing(factors) or 'none'}."
                )
            options["by"] = factors[0]
        return estimate(result, **options)
    if not isinstance(result, kind):
        raise LmteachError(
            f"lt.plot.{function} needs the result of lt.{function}, or a fit and a factor's name, "
            f"not a {type(result).__name__}."
        )
    if options:
        raise LmteachError(
            f"This result is already computed, so the plot cannot apply {listing(options)}. "
            f"Pass that to lt.{function}, or give the plot the fit itself."
        )
    return result


def require_room(count: int, advice: str) -> None:
    if count > MOST_ROWS:
        raise LmteachError(f"That is {count:,} intervals, and a plot shows {MOST_ROWS}. {advice}")


def adjustment_note(result: PairwiseDifferences) -> str:
    count = result.most_tests
    if count == 1:
        return ""
    if result.adjust == "none":
        return f"Not adjusted for making {count} comparisons"
    # The stepwise methods have no intervals of their own, and borrow Bonferroni's.
    method = ADJUSTMENTS.get(result.adjust, "Bonferroni's")
    return f"Adjusted for {count} comparisons by {method} method"


def notes(result: MarginalMeans) -> list[str]:
    """What the means are averaged over or held at, and any interaction that they hide."""
    lists = {
        "Averaged over": result.averaged,
        "At": [f"{name} = {value}" for name, value in result.held.items()],
        "May mislead, because of the interaction": [unquoted(x) for x in result.interactions],
    }
    return [f"{lead} {as_label(listing(items, 4), 80)}" for lead, items in lists.items() if items]


def named_rows(ax: Axes | None, names: Sequence[str], marks_per_row: int = 1) -> Axes:
    """Axes with a row for each name, from the top down. Past 50 rows, only some are named."""
    named = range(0, len(names), math.ceil(len(names) / MOST_NAMES))
    labels = row_names([names[row] for row in named])
    lines = [label.split("\n") for label in labels]
    longest = max(len(line) for label in lines for line in label)
    width = 6.4 + 0.06 * max(longest - 36, 0)
    row_height = 0.16 + 0.12 * max(marks_per_row, *map(len, lines))
    height = float(np.clip(1.1 + row_height * len(names), 1.9, 8))
    ax = axes(ax, (width, height + 0.12 * max(font_points("medium") - 10, 0)))
    ax.set_yticks(named, labels, size="small")
    ax.grid(axis="y", color=PALE, linewidth=0.6)
    ax.set(axisbelow=True, ylim=(len(names) - 0.4, -0.6))
    return ax


def row_names(names: list[str]) -> list[str]:
    """Long names are wrapped if the rows are few. Otherwise they are cut, but kept distinct."""
    if len(names) <= 16:
        return [textwrap.fill(as_label(name, 110), 44, break_long_words=False) for name in names]
    shortened = ([as_label(name, most) for name in names] for most in (36, 60, 110))
    return max(shortened, key=lambda labels: len(set(labels)))


def draw_intervals(
    ax: Axes, table: pd.DataFrame, rows: Floats | None = None, look: Look = ONE_GROUP
) -> None:
    """A point and a bar for each row of a tidy table. A missing estimate is marked NA."""
    rows = np.arange(float(len(table))) if rows is None else rows
    width, size = (2, 6) if len(table) <= MOST_NAMES else (1, 2)
    ax.hlines(rows, table["conf_low"], table["conf_high"], look.color, lw=width, gid="interval")
    ax.plot(table["estimate"], rows, look.marker, color=look.color, ms=size, gid="estimate")
    unknown = table["conf_low"].isna().to_numpy() & table["estimate"].notna().to_numpy()
    if unknown.any():  # A solid point with no bar would look exact.
        hollow: dict[str, Any] = {"mec": look.color, "mfc": "white", "ms": size, "gid": "no error"}
        ax.plot(table["estimate"][unknown], rows[unknown], look.marker, **hollow)
    across_the_axes = ax.get_yaxis_transform()
    for row in rows[table["estimate"].isna()][:MOST_NAMES]:
        ax.text(
            0.01,
            row,
            "NA (aliased)",
            va="center",
            size="small",
            color=GREY,
            transform=across_the_axes,
        )


def mark_no_effect(ax: Axes, *, ratios: bool) -> None:
    """A line at a difference of 0, or at a ratio of 1 on an axis where ½ is as far off as 2."""
    ax.axvline(1 if ratios else 0, **GUIDE)
    if not ratios:
        return
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    if high / low < 6:
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    elif high / low < 1000:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_locator(NullLocator())


def with_interval(quantity: str, level: float) -> str:
    """The label of the axis that the intervals lie along."""
    gap = " " if len(quantity) <= 26 else "\n"
    return f"{quantity},{gap}with {100 * level:g}% confidence interval"
