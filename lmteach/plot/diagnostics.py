"""Plots that check a model's assumptions: R's four diagnostics, the line-up, and Box-Cox."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.special import ndtri

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, require_choice, require_count
from lmteach.fit import Fit
from lmteach.habits import with_advice
from lmteach.inference.boxcox import boxcox as estimate_power
from lmteach.model import model_of
from lmteach.model.submodels import weighted_residuals_of
from lmteach.plot import marks, style
from lmteach.plot.marks import label_rows, lowess
from lmteach.plot.style import BLUE, GREY, GUIDE, INK, RED, as_label, axes, dots, side_legend
from lmteach.plot.variables import Variable, find

TITLES = ("Residuals against fitted", "Normal Q-Q", "Scale-location", "Residuals against leverage")
MOST_POINTS = 1000


@with_advice
def residuals_fitted(
    fit: Fit,
    *,
    by: str | pd.Series | None = None,
    smooth: bool = True,
    labels: int = 3,
    ax: Axes | None = None,
) -> Axes:
    """Residuals against fitted values. A bend means a wrong shape, and a fan unequal variance.

    R: `plot(fit, which = 1)`. `smooth` draws a lowess curve, and the `labels` largest residuals
    carry their rows' labels. `by` colours the points by a predictor's name, or by a Series from
    outside the model, which can expose a lurking variable. A weighted fit shows √weight × residual.
    """
    model = model_of(fit)
    used, groups = model.weights.used, None if by is None else find(fit, by, "by").grouped()
    if groups:
        groups = Variable(groups.name, groups.values.iloc[used])
    ax = axes(ax)
    ax.axhline(0, **GUIDE)
    x, y = cloud(ax, model.fitted[used], model.weighted_residuals[used], smooth, groups)
    label_rows(ax, x, y, model.source.index[used], np.abs(y), labels)
    ax.set(xlabel="Fitted value", ylabel=residual_name(fit))
    return ax


@with_advice
def qq(fit: Fit | ArrayLike, *, labels: int = 3, ax: Axes | None = None) -> Axes:
    """A normal Q-Q plot of the standardised residuals. Normal errors stay near the line.

    R: `plot(fit, which = 2)`. Plain numbers in place of a fit give `qqnorm` with `qqline`. The
    line passes through the quartiles, and the `labels` most extreme rows are named.
    """
    is_fit = isinstance(fit, Fit)
    values = row_measures(fit)["std_resid"] if isinstance(fit, Fit) else sample(fit)
    ax, y = axes(ax), values.to_numpy()
    x, (low, high) = normal_scores(y), np.quantile(y, [0.25, 0.75])
    ends, slope = np.array([x.min(), x.max()]), (high - low) / (2 * ndtri(0.75))
    ax.plot(ends, (low + high) / 2 + slope * ends, gid="reference", **GUIDE)
    # The tails matter most, and however many rows there are, they hold few points.
    ax.scatter(x, y, color=BLUE, gid="data", **dots(min(len(y), 500)))
    label_rows(ax, x, y, values.index, np.abs(y if is_fit else y - np.median(y)), labels)
    name = "Standardised residual" if is_fit else "Sample quantile"
    ax.set(xlabel="Normal quantile", ylabel=name)
    return ax


@with_advice
def scale_location(
    fit: Fit, *, smooth: bool = True, labels: int = 3, ax: Axes | None = None
) -> Axes:
    """√|standardised residual| against fitted values. With constant variance, the curve is flat.

    R: `plot(fit, which = 3)`. `smooth` and `labels` are as in `residuals_fitted`.
    """
    rows = row_measures(fit)
    ax, fitted = axes(ax), rows["fitted"].to_numpy()
    ax.update_datalim([(fitted[0], 0)])
    x, y = cloud(ax, fitted, np.sqrt(np.abs(rows["std_resid"].to_numpy())), smooth)
    label_rows(ax, x, y, rows.index, y, labels)
    ax.set(xlabel="Fitted value", ylabel="√|Standardised residual|")
    return ax


@with_advice
def leverage(fit: Fit, *, smooth: bool = True, labels: int = 3, ax: Axes | None = None) -> Axes:
    """Standardised residuals against leverage, with contours where Cook's distance is 0.5 and 1.

    R: `plot(fit, which = 5)`. The `labels` rows with the largest Cook's distance are named. The
    contours show only where a point comes near them.
    """
    rows = row_measures(fit)
    ax, hat = axes(ax), rows["hat"].to_numpy()
    ax.axhline(0, **GUIDE)
    ax.set(xlim=(0, 1.08 * float(hat.max()) or 1.0), ymargin=0.12)
    x, y = cloud(ax, hat, rows["std_resid"].to_numpy(), smooth and bool(np.ptp(hat) > 1e-8))
    cook_contours(ax, fit.rank)
    label_rows(ax, x, y, rows.index, rows["cooks_d"].to_numpy(), labels)
    ax.set(xlabel="Leverage (hat value)", ylabel="Standardised residual")
    return ax


@with_advice
def diagnostics(fit: Fit, *, smooth: bool = True, labels: int = 3) -> Figure:
    """`residuals_fitted`, `qq`, `scale_location` and `leverage` in one figure. R: `plot(fit)`."""
    require_spread(fit)
    figure = style.new_panels((8, 5.8), 4, 2)
    first, second, third, fourth = figure.axes
    residuals_fitted(fit, smooth=smooth, labels=labels, ax=first)
    qq(fit, labels=labels, ax=second)
    scale_location(fit, smooth=smooth, labels=labels, ax=third)
    leverage(fit, smooth=smooth, labels=labels, ax=fourth)
    for ax, title in zip(figure.axes, TITLES, strict=True):
        ax.set_title(title, loc="center")
    return figure


def sample(numbers: Any) -> pd.Series:
    with suppress(TypeError, ValueError):
        values: pd.Series = pd.Series(numbers).astype(float).dropna()
        if len(values) > 1 and np.isfinite(values).all():
            return values
    raise LmteachError("qq needs a fit, or one column of at least two finite numbers.")


def cloud(
    ax: Axes, x: Floats, y: Floats, smooth: bool, groups: Variable | None = None
) -> tuple[Floats, Floats]:
    """The points and their smoother. Gives the coordinates that were drawn."""
    if np.ptp(x) <= 1e-13 * np.abs(x).max():
        x = np.full_like(x, x[0])  # The values differ only by rounding error.
    if groups:
        marks.points(ax, x, y, groups)
        side_legend(ax, marks.group_entries(groups, line=False), as_label(groups.name, 24))
    else:
        ax.scatter(x, y, color=BLUE, gid="data", **dots(len(x)))
    if smooth and np.ptp(x) > 0:
        ax.plot(*lowess(x, y), color=INK if groups else RED, linewidth=1.6, gid="smooth")
    return x, y


def cook_contours(ax: Axes, rank: int) -> None:
    """Curves of equal Cook's distance, D = r² h / (p (1 − h)), with their names."""
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    right = min(ax.get_xlim()[1], 0.999)
    hat, r = np.meshgrid(np.linspace(0, right, 100), np.linspace(*ax.get_ylim(), 100))
    distance = r**2 * hat / (rank * (1 - hat))
    curves = ax.contour(hat, r, distance, [0.5, 1], colors=GREY, linestyles=[":", "--"])
    curves.set(linewidth=0.9, gid="cook")
    for share, parts in zip((0.6, 0.8), curves.allsegs, strict=True):  # The names stand apart.
        # A short stretch of a curve has no room for a name.
        spots = [xy[xy[:, 0].argsort()[int(share * len(xy))]] for xy in parts if len(xy) > 50]
        ax.clabel(curves, manual=spots, fmt="D = %g", fontsize="small", colors="#555555")


def require_spread(fit: Fit) -> None:
    if model_of(fit).is_perfect or fit.df_residual == 0:
        raise LmteachError(
            f"{fit.formula} fits every row exactly, so its residuals have no spread to examine. "
            "Check that it has more rows than coefficients, and that no predictor was computed "
            "from the response."
        )


def row_measures(fit: Fit) -> pd.DataFrame:
    """`fit.influence()`, less any row of leverage 1, which has no standardised residual."""
    require_spread(fit)
    rows = fit.influence()
    return rows[np.isfinite(rows["std_resid"].to_numpy())]


def residual_name(fit: Fit) -> str:
    return "Weighted residual" if model_of(fit).weights.are_given else "Residual"


def normal_scores(values: Floats) -> Floats:
    """The normal quantile that each value's rank would have. R: `qqnorm(values)$x`."""
    n = len(values)
    shift = 3 / 8 if n <= 10 else 1 / 2
    ranks = values.argsort(kind="stable").argsort() + 1
    return np.asarray(ndtri((ranks - shift) / (n + 1 - 2 * shift)), dtype=float)


@with_advice
def lineup(
    fit: Fit, *, seed: int = 0, panels: int = 12, kind: str = "residuals", reveal: bool = False
) -> Figure:
    """The fit's residual plot, hidden among plots simulated with every assumption true.

    R: `nullabor::lineup(null_lm(...))`. If the model is right, you pick the real one with chance
    1 / `panels`. `kind` is "residuals" (against fitted values) or "qq". Repeat the call with
    `reveal=True` to mark the real panel, or get its number from `real_panel`.

    A decoy holds the residuals of normal noise on the same design, scaled to the same residual sum
    of squares. Past 1,000 rows, every panel shows the same random 1,000.
    """
    real = real_panel(fit, seed=seed, panels=panels)
    require_choice("kind", kind, ["residuals", "qq"])
    require_spread(fit)
    model, rng, n = model_of(fit), np.random.default_rng(seed), fit.nobs
    used, noise = model.weights.used, np.zeros((model.weights.size, panels))
    noise[used] = rng.standard_normal((n, panels)) / np.sqrt(model.weights.array[used, None])
    residuals = weighted_residuals_of(noise.T, model).T[used]
    residuals *= np.sqrt(model.rss) / np.linalg.norm(residuals, axis=0)
    residuals[:, real - 1] = model.weighted_residuals[used]
    shown = np.sort(rng.permutation(n)[:MOST_POINTS])
    fitted = model.fitted[used][shown]

    columns = math.ceil(math.sqrt(panels))
    size = (min(2 * columns + 0.4, 9), 1.6 * math.ceil(panels / columns) + 0.5)
    # All panels have one scale, as different scales could show which is the real one.
    figure = style.new_panels(size, panels, columns, sharex=True, sharey=True)
    for number, (ax, y) in enumerate(zip(figure.axes, residuals[shown].T, strict=True), start=1):
        x = normal_scores(y) if kind == "qq" else fitted
        marked = reveal and number == real
        if kind == "qq":
            ax.axline((0, 0), slope=math.sqrt(model.rss / n), **GUIDE)
        else:
            ax.axhline(0, **GUIDE)
        ax.scatter(x, y, color=RED if marked else BLUE, gid="data", **dots(6 * len(y)))
        title = f"{number}: the real data" if marked else str(number)
        ax.set_title(title, loc="left", pad=3, size="medium", weight="bold" if marked else "normal")
    name = "Normal quantile" if kind == "qq" else "Fitted value"
    figure.supxlabel(name if len(shown) == n else f"{name} ({len(shown):,} rows)", size="medium")
    figure.supylabel(residual_name(fit), size="medium")
    return figure


def real_panel(fit: Fit, *, seed: int = 0, panels: int = 12) -> int:
    """The real panel's number in the `lineup` of the same arguments. R: `nullabor::decrypt`."""
    model_of(fit)
    require_count("seed", seed, 0, 2**63 - 1)
    require_count("panels", panels, 2, 30)
    # The model is part of the seed, so that one answer does not give away the next.
    rng = np.random.default_rng([seed, fit.nobs, *fit.formula.encode()])
    return int(rng.integers(panels)) + 1


@with_advice
def boxcox(fit: Fit, *, level: float = 0.95, legend: bool = True, ax: Axes | None = None) -> Axes:
    """The profile log-likelihood of the Box-Cox power λ, with its peak and confidence interval.

    R: `MASS::boxcox`. The axis covers the interval and the nearest familiar powers: λ = 0 is the
    logarithm, and λ = 1 leaves the response alone.
    """
    power = estimate_power(fit, level=level)
    ends = np.array([power.conf_low, power.estimate, power.conf_high])
    ends = ends[np.isfinite(ends)]
    margin = max(0.25, float(np.ptp(ends)) / 2)
    grid = np.linspace(min(ends.min(), 0) - margin, max(ends.max(), 1) + margin, 61)
    lambdas = np.union1d(grid, ends)
    heights = np.asarray(power.log_likelihood(lambdas))

    ax = axes(ax)
    ax.plot(lambdas, heights, color=BLUE, linewidth=1.8, gid="profile")
    cutoff = ax.axhline(power.cutoff, gid="cutoff", **GUIDE)
    band = ax.axvspan(ends.min(), ends.max(), color=BLUE, alpha=0.15, lw=0.5, gid="interval")
    best = heights[np.searchsorted(lambdas, power.estimate)]
    peak = ax.plot(power.estimate, best, "o", color=RED, markersize=6, gid="estimate")
    ax.set(xlabel="Power λ", ylabel="Profile log-likelihood", xlim=(grid[0], grid[-1]))
    digits = 2 if np.ptp(ends) > 0.05 else 3
    limits = f"{power.conf_low:.{digits}f} to {power.conf_high:.{digits}f}"
    entries = [
        (peak[0], f"best λ = {power.estimate:.{digits}f}"),
        (band, f"{100 * level:g}% interval:\n{limits}"),
        (cutoff, "its cutoff"),
    ]
    side_legend(ax, [(mark, text.replace("-", "−")) for mark, text in entries] if legend else [])
    return ax
