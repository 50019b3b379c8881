"""How a model codes its predictors: the design matrix as an image, and coefficients as arrows."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from lmteach.errors import LmteachError
from lmteach.fit import Fit
from lmteach.formula.from_polars import from_polars
from lmteach.habits import with_advice
from lmteach.model import model_of
from lmteach.plot import marks, style
from lmteach.plot.intervals import columns_of
from lmteach.plot.style import BLUE, GREY, GUIDE, INK, RED, as_label, axes, name_ticks, side_legend
from lmteach.plot.variables import Variable, model_variables, unquoted

BLANK = "#F4F4F4"
SHADES = LinearSegmentedColormap.from_list("design", [RED, BLANK, BLUE], N=255)
MOST_IMAGE_ROWS = 2000
MOST_GROUPS = 30
FADED = "#BBBBBB"


@with_advice
def design(
    matrix_or_fit: Fit | pd.DataFrame | ArrayLike,
    *,
    sort: bool = False,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """A design matrix as an image: zero is pale, positive is blue and negative is red.

    R: `rafalib::imagemat`. Takes a fit, the result of `lt.model_matrix`, or any table of numbers.
    Each column is shaded against its own largest size. A small matrix shows its numbers too.
    `sort=True` brings equal rows together, which reveals the blocks of shuffled data. Past 2,000
    rows there are more rows than pixels, and evenly spaced ones are drawn.
    """
    table = numeric_table(matrix_or_fit)
    values = table.to_numpy()
    if sort:
        values = values[np.lexsort(values.T)]
    rows, columns = values.shape
    largest = np.abs(values).max(axis=0)
    shown = values[np.linspace(0, rows - 1, min(rows, MOST_IMAGE_ROWS)).round().astype(int)]
    shades = shown / np.where(largest > 0, largest, 1)

    ax = axes(ax, (float(np.clip(2.6 + 0.55 * columns, 4.2, 9)), 4.4))
    ax.imshow(
        shades,
        SHADES,
        vmin=-1,
        vmax=1,
        aspect="auto",
        interpolation="nearest",
        interpolation_stage="data",
        extent=(-0.5, columns - 0.5, rows - 0.5, -0.5),
    )
    if columns <= 60:
        ax.vlines(np.arange(columns - 1) + 0.5, -0.5, rows - 0.5, "white", linewidth=1.5)
    if rows <= 24 and columns <= 10:
        for (row, column), value in np.ndenumerate(values):
            color = "white" if abs(shades[row, column]) > 0.7 else INK
            text = f"{value if abs(shades[row, column]) > 1e-12 else 0:.3g}".replace("-", "−")
            ax.text(
                column, row, text, ha="center", va="center_baseline", fontsize="small", color=color
            )
    name_ticks(ax, [as_label(unquoted(str(name)), 28) for name in table.columns])
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[:].set_visible(False)
    ax.set(xlim=(-0.5, columns - 0.5), xlabel="Column", ylabel="Row, sorted" if sort else "Row")
    if legend:
        if np.isin(values, (-1, 0, 1)).all():
            keys = {BLUE: "1", BLANK: "0", RED: "−1"}
        else:
            keys = {BLUE: "column's\nlargest", BLANK: "0", RED: "negative"}
        if values.min() >= 0:
            del keys[RED]
        side_legend(ax, [(Patch(fc=color, ec=GREY, lw=0.5), text) for color, text in keys.items()])
    return ax


def numeric_table(source: object) -> pd.DataFrame:
    with suppress(TypeError, ValueError):
        matrix = source.model_matrix if isinstance(source, Fit) else from_polars(source)
        table = pd.DataFrame(matrix).astype(float)
        if table.size and np.isfinite(table.to_numpy()).all():
            return table
    raise LmteachError(
        "design needs a matrix of numbers, with none missing or infinite. Pass a fit, or the "
        "result of lt.model_matrix(formula, data)."
    )


@with_advice
def arrows(
    fit: Fit,
    *,
    highlight: str | Sequence[str] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Boxplots of the groups, with the coefficients as arrows that lead to each fitted value.

    For a model of one or two factors, with or without their interaction, in any coding.
    R: `boxplot` then `arrows`. The intercept, β̂₀, rises from zero to the dashed line. Beside each
    box, a chain of arrows starts from that line, one for each coefficient that the group's row of
    the design matrix uses, and ends at the fitted value.

    `highlight` names the coefficients or terms to keep in colour, such as
    `["typepush:legL2", "typepush:legL3"]` for a difference of differences.
    """
    model = model_of(fit)
    factors = factors_of(fit)
    coef = fit.coef.dropna()
    chosen = coef.index if highlight is None else coef.filter(columns_of(fit, highlight)).index
    # The first factor varies fastest, so that its levels stand side by side.
    cell = sum(f.codes * len(factors[0].levels) ** i for i, f in enumerate(factors))
    _, examples, box = np.unique(cell, return_index=True, return_inverse=True)
    if len(examples) > MOST_GROUPS:
        raise LmteachError(
            f"{fit.formula} has {len(examples)} groups, and arrows can show {MOST_GROUPS}. "
            "Use lt.plot.coefficients or lt.plot.interaction."
        )
    design_rows = model.design.matrix(model.source.variables, len(examples), examples)
    steps = pd.DataFrame(design_rows[:, model.kept], columns=coef.index)
    ax = axes(ax, (float(np.clip(4.4 + 0.65 * len(examples), 6.4, 11)), 4.2))
    y = model.y
    beyond = marks.boxes(ax, box.astype(float) - 0.27, y, 0.26, GREY)
    ax.plot(box[beyond] - 0.27, y[beyond], ".", color=GREY, markersize=3, gid="data")

    has_intercept = "(Intercept)" in coef.index
    numbered = enumerate(fit.coef.index, start=0 if has_intercept else 1)
    numbers = {name: number for number, name in numbered}
    colors = {
        name: look.color if name in chosen else FADED
        for name, look in zip(coef.index, style.looks(len(coef)), strict=True)
    }
    base = float(coef.get("(Intercept)", 0))
    ax.set_ymargin(0.08)
    ax.axhline(base, **GUIDE)
    ax.axhline(0, color=GREY, linewidth=0.6)
    for place, row in enumerate(steps.to_dict("records")):
        used = [n for n in coef.index if abs(row[n]) > 1e-9 and (place == 0 or n != "(Intercept)")]
        height, gap = base if place else 0.0, 0.57 / max(len(used), 3)
        for i, name in enumerate(used):
            at, end = place - 0.02 + i * gap, height + row[name] * coef[name]
            draw_arrow(ax, at, height, end, colors[name], name)
            if len(examples) <= 12 and gap > 0.14:
                mark_tail(ax, at, height, end, numbers[name], INK if name in chosen else GREY)
            if i:
                ax.plot([at - gap, at], [height, height], color=GREY, linewidth=0.6)
            height = end
        last = place - 0.02 + max(len(used) - 1, 0) * gap
        ax.plot([place - 0.27, last], [height, height], ":", color=INK, linewidth=0.8)
    centres, fitted = np.arange(len(examples)) - 0.27, model.fitted[examples]
    means = ax.plot(centres, fitted, "D", color=INK, mec="white", ms=7, gid="fitted")

    names = [np.array(factor.labels)[factor.codes[examples]] for factor in factors]
    name_ticks(ax, ["\n".join(parts) for parts in zip(*names, strict=True)])
    ax.set(
        xlabel=" and ".join(as_label(f.name, 30) for f in factors),
        ylabel=as_label(unquoted(model.response), 45),
    )
    entries: list[tuple[Any, str]] = [(means[0], "fitted value")]
    size = 1.2 * style.font_points("medium")
    for name in chosen:
        value = f"{coef[name]:.4g}" if abs(coef[name]) >= 10 else f"{coef[name]:#.3g}"
        text = f"{as_label(unquoted(name), 26)} = {value.replace('-', '−')}"
        line = Line2D([], [], color=colors[name], linewidth=2.2)
        key = Line2D([], [], color=INK, marker=symbol(numbers[name]), ms=size, mew=0, ls="none")
        entries.append(((line, key), text))
    side_legend(ax, entries if legend else [])
    return ax


def factors_of(fit: Fit) -> list[Variable]:
    variables = model_variables(fit)
    numeric = [x for x in variables if not x.is_factor and x.values.nunique() != 2]
    if numeric or len(variables) not in (1, 2) or model_of(fit).design.offsets:
        raise LmteachError(
            f"arrows draws models of one or two factors and nothing else, unlike {fit.formula}. "
            "Use lt.plot.coefficients, or wrap a number in factor() if its values are groups."
        )
    return [variable.grouped() for variable in variables]


def draw_arrow(ax: Axes, at: float, start: float, end: float, color: str, name: str) -> None:
    arrow = FancyArrowPatch(
        (at, start), (at, end), arrowstyle="-|>", mutation_scale=9, shrinkA=0, shrinkB=0
    )
    arrow.set(linewidth=1.8, color=color, zorder=3, gid=name, in_layout=False)
    ax.add_artist(arrow)
    ax.update_datalim([(at, start), (at, end)])


def symbol(number: int) -> str:
    return rf"$\hat\beta_{{{number}}}$"


def mark_tail(ax: Axes, at: float, start: float, end: float, number: int, color: str) -> None:
    """A coefficient's symbol, just beyond the tail of its arrow."""
    shift = (0, 0.88 * style.font_points("medium") * (1 if start > end else -1))
    label = ax.annotate(symbol(number), (at, start), shift, textcoords="offset points", color=color)
    label.set(ha="center", va="center", in_layout=False)
