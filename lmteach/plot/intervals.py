"""Estimates with their confidence intervals, one to a row: coefficients, means and differences."""

import math
from collections.abc import Callable, Mapping, Sequence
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
from lmteach.plot import style
from lmteach.plot.marks import interval_notes
from lmteach.plot.style import BLUE, GREY, GUIDE, PALE, Look, as_label, axes, footnote
from lmteach.plot.variables import loosely, response_axis, unquoted

#: The stepwise methods have no intervals of their own, and borrow Bonferroni's.
ADJUSTMENTS = {"tukey": "Adjusted by Tukey's method", "none": "Not adjusted"}
ADJUSTMENTS["single-step"] = "Adjusted by the single-step method"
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
    quantity = "Estimate"
    if response.is_transformed:
        quantity = f"Ratio of {as_label(unquoted(response.original), 24)}"
        if not response.log_base:
            raise LmteachError(
                f"A coefficient of {response.transformed} has no one size on the response's "
                'scale, as only a logarithm turns it into a ratio. Leave out scale="response".'
            )
        with np.errstate(over="ignore"):
            table = table.rpow(response.log_base)
    ax = named_rows(ax, [unquoted(name) for name in names])
    draw_intervals(ax, table)
    mark_no_effect(ax, ratios=response.is_transformed)
    ax.set(xlabel=with_interval(quantity, level), ylabel="Coefficient")
    footnote(ax, *interval_notes(model_of(fit), table, vcov))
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
        raise LmteachError(f"{fit.formula} has no coefficients to draw. Add or keep at least one.")
    return names


def columns_of(fit: Fit, wanted: str | Sequence[str]) -> list[str]:
    """The coefficients that some names stand for. A term's name stands for all of its own."""
    refuse_column(wanted, fit.predictors)
    known = {name: [name] for name in fit.coef.index} | fit.term_columns
    # An interaction's parts may come in any order.
    loose = {frozenset(loosely(name).split(":")): columns for name, columns in known.items()}
    found: list[str] = []
    for name in wanted if is_list_like(wanted) else [wanted]:
        columns = known.get(str(name)) or loose.get(frozenset(loosely(name).split(":")))
        if not columns:
            hint = suggestion(name, known, "terms and coefficients")
            raise LmteachError(f"{name!r} is not in {fit.formula}. {hint}")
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
    rows, names = pd.Index([result.label(row, [first]) for row in result.rows]).factorize()
    groups, group_names = pd.Index([result.label(row, others) for row in result.rows]).factorize()
    ax, looks = named_rows(ax, list(names), len(group_names)), style.looks(len(group_names))
    places = rows + 0.7 * ((groups + 0.5) / len(looks) - 0.5)
    for group, look in enumerate(looks):
        draw_intervals(ax, table[groups == group], places[groups == group], look)
    if legend and others:
        keys = [style.legend_key(look, line=False) for look in looks]
        entries = list(zip(keys, (as_label(name, 24) for name in group_names), strict=True))
        style.side_legend(ax, entries, as_label(", ".join(others), 24))
    ax.set_ylabel(as_label(first, 24))
    describe(ax, "Estimated" if result.is_undone else "Mean", result, table)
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
    ax = named_rows(ax, [name.replace(" - ", " − ") for name in table["term"]])
    draw_intervals(ax, table)
    mark_no_effect(ax, ratios=compared.is_undone)
    ax.set_ylabel(as_label(", ".join(result.compared), 24))
    method = ADJUSTMENTS.get(result.adjust, "Adjusted by Bonferroni's method")
    adjustment = f"{method} for {result.most_tests} comparisons" if result.most_tests > 1 else ""
    describe(ax, "Ratio of" if compared.is_undone else "Difference in", compared, table, adjustment)
    return ax


def computed(
    result: object, kind: type[Result], estimate: Callable[..., Result], options: dict[str, Any]
) -> Result:
    """The caller's result, or that of `estimate` on a fit. A model of one factor needs no `by`."""
    options = {name: value for name, value in options.items() if value is not None}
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
    if options or not isinstance(result, kind):
        raise LmteachError(
            f"lt.plot.{estimate.__name__} needs the result of lt.{estimate.__name__} by itself, "
            "since that is already computed, or else a fit with a factor's name and any options."
        )
    return result


def describe(
    ax: Axes, quantity: str, means: MarginalMeans, table: pd.DataFrame, *notes: str
) -> None:
    """Name the x axis, and say what the means are averaged over or held at, and what they hide."""
    name = means.scale.original if means.is_undone else means.scale.transformed
    ax.set_xlabel(with_interval(f"{quantity} {as_label(unquoted(name), 40)}", means.level))
    lists = {
        "Averaged over": means.averaged,
        "At": [f"{name} = {value}" for name, value in means.held.items()],
        "May mislead, because of the interaction": [unquoted(x) for x in means.interactions],
    }
    lines = [f"{lead} {as_label(listing(items, 4), 80)}" for lead, items in lists.items() if items]
    footnote(ax, *notes, *lines, *interval_notes(means.model, table, means.errors.option))


def named_rows(ax: Axes | None, names: Sequence[str], marks_per_row: int = 1) -> Axes:
    """Axes with a row for each name, from the top down. Past 50 rows, only some are named."""
    named = range(0, len(names), math.ceil(len(names) / MOST_NAMES))
    short, long = ([as_label(names[row], most) for row in named] for most in (44, 110))
    labels = short if len(set(short)) == len(set(long)) else long  # Cutting must not merge two.
    width = 6.4 + 0.1 * max(max(map(len, labels)) - 44, 0)
    height = float(np.clip(1.1 + (0.16 + 0.12 * marks_per_row) * len(names), 1.9, 8))
    ax = axes(ax, (width, height + 0.12 * max(style.font_points("medium") - 10, 0)))
    ax.set_yticks(named, labels, size="small")
    ax.grid(axis="y", color=PALE, linewidth=0.6)
    ax.set(axisbelow=True, ylim=(len(names) - 0.4, -0.6))
    return ax


def draw_intervals(
    ax: Axes, table: pd.DataFrame, rows: Floats | None = None, look: Look = ONE_GROUP
) -> None:
    """A point and a bar for each row of a tidy table. A missing estimate is marked NA."""
    rows = np.arange(float(len(table))) if rows is None else rows
    width, size = (2, 6) if len(table) <= MOST_NAMES else (1, 2)
    ax.hlines(rows, table["conf_low"], table["conf_high"], look.color, lw=width, gid="interval")
    ax.plot(table["estimate"], rows, look.marker, color=look.color, ms=size, gid="estimate")
    for row in rows[table["estimate"].isna()][:MOST_NAMES]:
        note = ax.text(0.01, row, "NA (aliased)", va="center", size="small", color=GREY)
        note.set_transform(ax.get_yaxis_transform())


def mark_no_effect(ax: Axes, *, ratios: bool) -> None:
    """A line at a difference of 0, or at a ratio of 1 on an axis where ½ is as far off as 2."""
    ax.axvline(1 if ratios else 0, **GUIDE)
    if ratios:
        ax.set_xscale("log")
        low, high = ax.get_xlim()
        ticks = LogLocator(subs=(1, 2, 5) if high / low < 1000 else (1,))
        ax.xaxis.set_major_locator(ticks if high / low > 6 else MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.xaxis.set(major_formatter="{x:g}", minor_locator=NullLocator())


def with_interval(quantity: str, level: float) -> str:
    """The label of the axis that the intervals lie along."""
    gap = " " if len(quantity) <= 26 else "\n"
    return f"{quantity},{gap}with {100 * level:g}% confidence interval"
