"""Sliders on lines and their residuals: fitting by eye, interaction, outliers and Box-Cox."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from scipy.special import boxcox as power_transform

from lmteach.arrays import Floats
from lmteach.fit import Fit, lm
from lmteach.inference.boxcox import boxcox as estimate_power
from lmteach.model import model_of
from lmteach.model.projection import Projection
from lmteach.plot.diagnostics import cook_contours, normal_scores, row_measures
from lmteach.plot.marks import lowess, sticks
from lmteach.plot.sliders.scene import (
    Move,
    Slider,
    dot_line,
    headline,
    legend_below,
    panels,
    present,
    signed,
    standardise,
)
from lmteach.plot.style import BLUE, GREEN, GREY, GUIDE, INK, RED, as_label, axes, dots, looks
from lmteach.tables.bundled import load

MOST_POINTS = 1500
#: The residual axes reach no further than this many SDs, or an outlier would flatten the rest.
WIDEST_SCALE = 7


def beat_the_line(
    *, intercept: float = 15.0, slope: float = 1.5, reveal: bool = False, static: bool = False
) -> Any:
    """Choose a line for the `cars` data (stopping distance on speed); try to beat least squares.

    Left: your line, its residuals and their sum of squares. Right: where it lies on the contours
    of that sum. `intercept` runs from −60 to 40 and `slope` from 0 to 7. `reveal=True` draws the
    least-squares line too. `static=True` gives a figure in place of a widget.
    """
    sliders = [
        Slider("intercept", "Intercept", intercept, -60, 40, 0.5),
        Slider("slope", "Slope", slope, 0, 7, 0.05),
    ]
    return present(partial(beat_the_line_scene, reveal=reveal), sliders, static)


def interaction(*, size: float = 0.8, static: bool = False) -> Any:
    """Set the true difference in slope between two synthetic groups of 30, A and B.

    The truth is y = 2 + 0.5 x + 2 B + size × x × B, with errors of SD 1.5. Left: the lines of
    `y ~ x * group`, with the interaction's estimate and p-value, and the parallel lines of
    `y ~ x + group`. Right: what those parallel lines leave in their residuals. `size` runs from
    −1.5 to 1.5. `static=True` gives a figure in place of a widget.
    """
    slider = Slider("size", "Interaction", size, -1.5, 1.5, 0.05)
    return present(interaction_scene, [slider], static)


def beat_the_line_scene(figure: Figure, reveal: bool) -> Move:
    cars = load("cars")
    x, y = cars["speed"].to_numpy(dtype=float), cars["dist"].to_numpy(dtype=float)

    def rss(intercept: Any, slope: Any) -> Any:
        return ((y - intercept - slope * x) ** 2).sum(axis=-1)

    best_slope, best_intercept = np.polyfit(x, y, 1)
    least, ends = rss(best_intercept, best_slope), np.array([0, 26])
    left, right = panels(figure)
    left.set(xlim=ends, ylim=(-25, 130), xlabel="Speed (mph)", ylabel="Stopping distance (ft)")
    intercepts, slopes = np.meshgrid(np.linspace(-62, 42, 105), np.linspace(-0.15, 7.15, 147))
    surface = rss(intercepts[..., None], slopes[..., None])
    heights = [12_000, 15_000, 25_000, 50_000, 100_000, 200_000]
    contours = right.contour(intercepts, slopes, surface, heights, colors=GREY, linewidths=0.7)
    right.clabel(contours, heights[2:], fmt="{:,.0f}".format, fontsize="x-small")
    right.set(xlabel="Intercept (ft)", ylabel="Slope (ft per mph)")
    (residuals,) = left.plot(
        [], [], color=RED, lw=0.8, alpha=0.7, label="residuals", gid="residuals"
    )
    data = dot_line(left, markersize=5, alpha=1)
    data.set_data(x, y)
    (line,) = left.plot([], [], color=INK, linewidth=1.8, label="your line", gid="line")
    if reveal:
        style: dict[str, Any] = {"color": GREEN, "gid": "best"}
        left.plot(ends, best_intercept + best_slope * ends, "--", label="least squares", **style)
        right.plot(best_intercept, best_slope, "*", markersize=11, **style)
    place = dot_line(right, INK, "D", markersize=7, alpha=1, label="your intercept and slope")
    score, target = headline(left), headline(right)
    target.set_text(f"Contours of RSS. The least is {least:,.0f}")
    legend_below(figure)

    def move(intercept: float, slope: float) -> list[Artist]:
        yours = rss(intercept, slope)
        line.set_data(ends, intercept + slope * ends)
        residuals.set_data(*sticks(x, intercept + slope * x, y))
        place.set_data([intercept], [slope])
        score.set_text(f"Your RSS = {yours:,.0f}: {yours / least - 1:,.1%} too high")
        return [residuals, data, line, place, score]

    return move


def interaction_scene(figure: Figure) -> Move:
    x, in_b = np.tile(np.linspace(0, 10, 30), 2), np.repeat([0.0, 1.0], 30)
    noise = np.random.default_rng(2).normal(0, 1.5, len(x))
    left, right = panels(figure)
    left.set(xlim=(-0.3, 10.3), ylim=(-10, 28), xlabel="x", ylabel="y")
    right.set(xlim=(-0.3, 10.3), ylim=(-8, 8), xlabel="x", ylabel="Residual")
    right.axhline(0, **GUIDE)
    groups = [
        (
            in_b == number,
            left.plot([], [], "--", color=GREY, linewidth=1.2, gid="parallel")[0],
            dot_line(left, color, marker, label=f"group {'AB'[number]}", gid="data"),
            left.plot([], [], color=color, linewidth=1.8, gid="fitted")[0],
            dot_line(right, color, marker, gid="residuals"),
        )
        for number, (color, marker, _) in enumerate(looks(2))
    ]
    left.plot([], [], color=INK, linewidth=1.8, label="y ~ x * group")
    left.plot([], [], "--", color=GREY, linewidth=1.2, label="y ~ x + group")
    estimate = headline(left)
    headline(right).set_text("Residuals of y ~ x + group")
    legend_below(figure)

    def move(size: float) -> list[Artist]:
        y = 2 + 0.5 * x + 2 * in_b + size * x * in_b + noise
        data = {"y": y, "x": x, "B": in_b}
        crossed, additive = lm("y ~ x * B", data), lm("y ~ x + B", data)
        for rows, parallel, points, line, residuals in groups:
            parallel.set_data(x[rows], additive.fitted[rows])
            points.set_data(x[rows], y[rows])
            line.set_data(x[rows], crossed.fitted[rows])
            residuals.set_data(x[rows], additive.residuals[rows])
        test = crossed.tidy().iloc[-1]
        p = "p < 0.001" if test["p_value"] < 0.001 else f"p = {test['p_value']:.3f}"
        estimate.set_text(f"Estimated interaction = {signed(test['estimate'])}, {p}")
        return [*(artist for _, *artists in groups for artist in artists), estimate]

    return move


def outlier(*, x: float = 7.0, y: float = -5.0, static: bool = False) -> Any:
    """Move one point among 50 synthetic ones: Pearson's correlation swings, and Spearman's holds.

    Left: the values, with r. Right: their ranks, with rₛ. The 50 alone have r = 0.80. `x` and `y`
    run from −10 to 10. `static=True` gives a figure in place of a widget.
    """
    sliders = [
        Slider("x", "Outlier's x", x, -10, 10, 0.1),
        Slider("y", "Outlier's y", y, -10, 10, 0.1),
    ]
    return present(outlier_scene, sliders, static)


def leverage(*, x: float = 5.0, y: float = 0.0, static: bool = False) -> Any:
    """Move one point among 20 synthetic ones: it drags the line only when it is far out and off it.

    Left: the lines with and without the point. Right: standardised residuals against leverage,
    with the point's hat value and Cook's distance. `x` and `y` run from −8 to 8. `static=True`
    gives a figure in place of a widget.
    """
    sliders = [Slider("x", "Point's x", x, -8, 8, 0.1), Slider("y", "Point's y", y, -8, 8, 0.1)]
    return present(leverage_scene, sliders, static)


def correlated_pairs(n: int, r: float = 0.8) -> tuple[Floats, Floats]:
    """Two standardised samples whose correlation is exactly r."""
    # Evenly spaced normal quantiles have no outliers of their own.
    first = standardise(normal_scores(np.arange(float(n))))
    noise = np.random.default_rng(1).permutation(first)
    noise = standardise(noise - first * (first @ noise) / (n - 1))
    return first, r * first + np.sqrt(1 - r**2) * noise


def outlier_scene(figure: Figure) -> Move:
    xs, ys = correlated_pairs(50)
    left, right = panels(figure)
    left.set(xlim=(-10.6, 10.6), ylim=(-10.6, 10.6), xlabel="x", ylabel="y")
    right.set(xlim=(0, 53), ylim=(0, 53), xlabel="Rank of x", ylabel="Rank of y")
    alone = pd.DataFrame({"x": xs, "y": ys})
    r, rho = (signed(alone.corr(method).to_numpy()[0, 1]) for method in ("pearson", "spearman"))
    dot_line(left, markersize=4.5, label="50 synthetic points").set_data(xs, ys)
    point = dot_line(left, RED, "D", markersize=8, alpha=1, label="the outlier", gid="point")
    ranks, point_rank = dot_line(right), dot_line(right, RED, "D", markersize=8, alpha=1)
    pearson, spearman = headline(left), headline(right)
    legend_below(figure)

    def move(x: float, y: float) -> list[Artist]:
        data = pd.DataFrame({"x": np.append(xs, x), "y": np.append(ys, y)})
        ranked = data.rank().to_numpy().T
        point.set_data([x], [y])
        ranks.set_data(ranked[:, :-1])
        point_rank.set_data(ranked[:, -1:])
        pearson.set_text(f"Pearson's r = {signed(np.corrcoef(data.T)[0, 1])} ({r} without it)")
        now = signed(np.corrcoef(ranked)[0, 1])
        spearman.set_text(f"Spearman's rₛ = {now} ({rho} without it)")
        return [point, ranks, point_rank, pearson, spearman]

    return move


def leverage_scene(figure: Figure) -> Move:
    xs, ys = correlated_pairs(20)
    ends = np.array([-8.5, 8.5])
    left, right = panels(figure)
    left.set(xlim=ends, ylim=ends, xlabel="x", ylabel="y")
    right.set(xlim=(0, 0.85), ylim=(-4.7, 4.7))
    right.set(xlabel="Leverage (hat value)", ylabel="Standardised residual")
    right.axhline(0, **GUIDE)
    cook_contours(right, rank=2)
    dot_line(left, label="20 synthetic points").set_data(xs, ys)
    point = dot_line(left, RED, "D", markersize=8, alpha=1, label="the moving point", gid="point")
    (line,) = left.plot([], [], color=INK, linewidth=1.8, label="line with it", gid="fitted")
    before = np.polyfit(xs, ys, 1)
    left.plot(ends, np.polyval(before, ends), "--", color=GREY, lw=1.4, label="line without it")
    others = dot_line(right)
    moved = dot_line(right, RED, "D", markersize=8, alpha=1, gid="measures")
    slopes, measures = headline(left), headline(right)
    legend_below(figure)

    def move(x: float, y: float) -> list[Artist]:
        all_x, all_y = np.append(xs, x), np.append(ys, y)
        n, centred = len(all_x), all_x - all_x.mean()
        coef = np.polyfit(all_x, all_y, 1)
        residuals = all_y - np.polyval(coef, all_x)
        hat = 1 / n + centred**2 / (centred @ centred)
        standardised = residuals / np.sqrt(residuals @ residuals / (n - 2) * (1 - hat))
        cooks = standardised**2 * hat / (2 * (1 - hat))
        point.set_data([x], [y])
        line.set_data(ends, np.polyval(coef, ends))
        others.set_data(hat[:-1], standardised[:-1])
        moved.set_data(hat[-1:], standardised[-1:])
        slopes.set_text(f"Slope = {signed(coef[0])} with it, {signed(before[0])} without")
        measures.set_text(f"Hat value = {hat[-1]:.2f}, Cook's D = {cooks[-1]:.2f}")
        return [line, point, others, moved, slopes, measures]

    return move


def boxcox(fit: Fit | None = None, *, power: float = 1.0, static: bool = False) -> Any:
    """Set the Box-Cox power λ, and watch the residuals of the transformed response settle.

    Left to right: residuals against fitted values with a smoother, their normal Q-Q plot, and the
    profile log-likelihood. The default `fit` is `brain ~ log(body)` on `mammals`; any fit with a
    positive response will do. Past 1,500 rows, all are fitted and a random 1,500 drawn. `power`
    runs from −2 to 2. `static=True` gives a figure in place of a widget.
    """
    fit = lm("brain ~ log(body)", load("mammals")) if fit is None else fit
    row_measures(fit)  # Both refuse before an empty figure is opened.
    profile = estimate_power(fit)
    slider = Slider("power", "Power λ", power, -2, 2, 0.05)
    return present(partial(boxcox_scene, fit=fit, profile=profile), [slider], static)


def boxcox_scene(figure: Figure, fit: Fit, profile: Any) -> Move:
    used = row_measures(fit, standardised=False)["position"].to_numpy()
    projection = Projection(model_of(fit))
    y = fit.frame.iloc[:, 0].to_numpy(dtype=float)
    y = y / np.exp(np.log(y[used]).mean())  # A scale near 1 keeps large powers finite.
    shown = np.random.default_rng(0).permutation(len(used))[:MOST_POINTS]

    def points(power: float) -> tuple[Floats, Floats]:
        """The drawn rows' fitted values, scaled from 0 to 1, and their residuals in SDs."""
        transformed = np.zeros(len(y))
        transformed[used] = power_transform(y[used], power)
        residuals = projection.weighted_residuals(transformed)[used]
        fitted = transformed[used] - residuals
        x = (fitted - fitted.min()) / max(np.ptp(fitted), 1e-9 * np.abs(transformed).max())
        return x[shown], standardise(residuals)[shown]

    # The axes stay still as the slider moves, so they must suit the residuals at every power.
    largest = max(np.abs(points(power)[1]).max() for power in (-2, -1, 0, 1, 2))
    reach = float(np.clip(1.05 * largest, 2, WIDEST_SCALE))

    left, middle, right = (axes(ax) for ax in figure.subplots(1, 3, width_ratios=[3, 2, 2]))
    left.set(xlim=(-0.05, 1.05), xticks=[0, 1], xticklabels=["least", "most"])
    left.set(xlabel="Fitted value")
    middle.set(xlim=(-3.6, 3.6), xlabel="Normal quantile")
    for ax in (left, middle):
        ax.set(ylim=(-reach, reach), ylabel="Residual, in SDs")
    left.axhline(0, **GUIDE)
    middle.axline((0, 0), slope=1, **GUIDE)
    lambdas = np.linspace(-2, 2, 81)
    heights = np.asarray(profile.log_likelihood(lambdas))
    right.plot(lambdas, heights, color=BLUE, linewidth=1.8)
    right.set(xlabel="Power λ", ylabel="Profile log-likelihood")
    right.ticklabel_format(axis="y", scilimits=(-3, 4))
    look = dots(3 * len(shown))
    cloud, quantiles = (
        dot_line(ax, markersize=look["s"] ** 0.5, alpha=look["alpha"], gid="data")
        for ax in (left, middle)
    )
    (smoother,) = left.plot([], [], color=RED, linewidth=1.6, gid="smooth")
    place = dot_line(right, RED, "D", markersize=7, alpha=1, gid="place")
    setting, warning = headline(left), headline(middle)
    right.set_title(f"Best λ = {signed(profile.estimate)}", loc="right", fontsize="medium")
    figure.supxlabel(as_label(fit.formula, 80), fontsize="small")

    def move(power: float) -> list[Artist]:
        x, z = points(power)
        cloud.set_data(x, z)
        smoother.set_data(*lowess(x, z))
        quantiles.set_data(normal_scores(z), z)
        place.set_data([power], [np.interp(power, lambdas, heights)])
        name = {-1: ": reciprocal", 0: ": logarithm", 0.5: ": square root", 1: ": no change"}
        setting.set_text(f"λ = {signed(power)}{name.get(round(power, 6), '')}")
        beyond = int((np.abs(z) > reach).sum())
        warning.set_text(f"{beyond} off the scale" if beyond else "Normal Q-Q")
        return [cloud, smoother, quantiles, place, setting, warning]

    return move
