"""Sliders on lines and their residuals: fitting by eye, interaction, outliers and Box-Cox."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import boxcox as power_transform

from lmteach.arrays import Floats
from lmteach.fit import Fit, lm
from lmteach.inference.boxcox import boxcox as estimate_power
from lmteach.model import model_of
from lmteach.model.submodels import weighted_residuals_of
from lmteach.plot.diagnostics import cook_contours, normal_scores, require_spread
from lmteach.plot.marks import lowess, sticks
from lmteach.plot.sliders.scene import Scene, Slider, diamonds, headline, points, signed
from lmteach.plot.style import BLUE, GREEN, GREY, GUIDE, INK, RED, as_label, dots, looks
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
    scene = Scene(
        static,
        Slider("intercept", "Intercept", intercept, -60, 40, 0.5),
        Slider("slope", "Slope", slope, 0, 7, 0.05),
    )
    cars = load("cars")
    x, y = cars["speed"].to_numpy(dtype=float), cars["dist"].to_numpy(dtype=float)

    def rss(intercept: Any, slope: Any) -> Any:
        return ((y - intercept - slope * x) ** 2).sum(axis=-1)

    best_slope, best_intercept = np.polyfit(x, y, 1)
    least, ends = rss(best_intercept, best_slope), np.array([0, 26])
    left, right = scene.panels()
    left.set(xlim=ends, ylim=(-25, 130), xlabel="Speed (mph)", ylabel="Stopping distance (ft)")
    intercepts, slopes = np.meshgrid(np.linspace(-62, 42, 105), np.linspace(-0.15, 7.15, 147))
    surface = rss(intercepts[..., None], slopes[..., None])
    heights = [12_000, 15_000, 25_000, 50_000, 100_000, 200_000]
    contours = right.contour(intercepts, slopes, surface, heights, colors=GREY, linewidths=0.7)
    right.clabel(contours, heights[2:], fmt="{:,.0f}".format, fontsize="x-small")
    right.set(xlabel="Intercept (ft)", ylabel="Slope (ft per mph)")
    if reveal:
        style: dict[str, Any] = {"color": GREEN, "gid": "best"}
        left.plot(ends, best_intercept + best_slope * ends, "--", label="least squares", **style)
        right.plot(best_intercept, best_slope, "*", markersize=11, **style)

    def move(intercept: float, slope: float) -> None:
        yours, residuals = rss(intercept, slope), sticks(x, intercept + slope * x, y)
        left.plot(*residuals, color=RED, lw=0.8, alpha=0.7, label="residuals", gid="residuals")
        points(left, x, y, ms=5, alpha=1)
        left.plot(ends, intercept + slope * ends, color=INK, lw=1.8, label="your line", gid="line")
        diamonds(right, intercept, slope, INK, ms=7, label="your intercept and slope")
        headline(left, f"Your RSS = {yours:,.0f}: {yours / least - 1:,.1%} too high")
        headline(right, f"Contours of RSS. The least is {least:,.0f}")

    return scene.show(move)


def interaction(*, size: float = 0.8, static: bool = False) -> Any:
    """Set the true difference in slope between two synthetic groups of 30, A and B.

    The truth is y = 2 + 0.5 x + 2 B + size × x × B, with errors of SD 1.5. Left: the lines of
    `y ~ x * group`, with the interaction's estimate and p-value, and the parallel lines of
    `y ~ x + group`. Right: what those parallel lines leave in their residuals. `size` runs from
    −1.5 to 1.5. `static=True` gives a figure in place of a widget.
    """
    scene = Scene(static, Slider("size", "Interaction", size, -1.5, 1.5, 0.05))
    x, in_b = np.tile(np.linspace(0, 10, 30), 2), np.repeat([0.0, 1.0], 30)
    noise = np.random.default_rng(2).normal(0, 1.5, len(x))
    left, right = scene.panels()
    left.set(xlim=(-0.3, 10.3), ylim=(-10, 28), xlabel="x", ylabel="y")
    right.set(xlim=(-0.3, 10.3), ylim=(-8, 8), xlabel="x", ylabel="Residual")
    right.axhline(0, **GUIDE)
    left.plot([], [], color=INK, linewidth=1.8, label="y ~ x * group")
    left.plot([], [], "--", color=GREY, linewidth=1.2, label="y ~ x + group")

    def move(size: float) -> None:
        y = 2 + 0.5 * x + 2 * in_b + size * x * in_b + noise
        data = {"y": y, "x": x, "B": in_b}
        crossed, additive = lm("y ~ x * B", data), lm("y ~ x + B", data)
        for number, (color, marker, _) in enumerate(looks(2)):
            rows, label = in_b == number, f"group {'AB'[number]}"
            left.plot(x[rows], additive.fitted[rows], "--", color=GREY, lw=1.2, gid="parallel")
            points(left, x[rows], y[rows], color, marker, label=label, gid="data")
            left.plot(x[rows], crossed.fitted[rows], color=color, lw=1.8, gid="fitted")
            points(right, x[rows], additive.residuals[rows], color, marker, gid="residuals")
        test = crossed.tidy().iloc[-1]
        p = "p < 0.001" if test["p_value"] < 0.001 else f"p = {test['p_value']:.3f}"
        headline(left, f"Estimated interaction = {signed(test['estimate'])}, {p}")
        headline(right, "Residuals of y ~ x + group")

    return scene.show(move)


def outlier(*, x: float = 7.0, y: float = -5.0, static: bool = False) -> Any:
    """Move one point among 50 synthetic ones: Pearson's correlation swings, and Spearman's holds.

    Left: the values, with r. Right: their ranks, with rₛ. The 50 alone have r = 0.80. `x` and `y`
    run from −10 to 10. `static=True` gives a figure in place of a widget.
    """
    scene = Scene(
        static,
        Slider("x", "Outlier's x", x, -10, 10, 0.1),
        Slider("y", "Outlier's y", y, -10, 10, 0.1),
    )
    xs, ys = correlated_pairs(50)
    left, right = scene.panels()
    left.set(xlim=(-10.6, 10.6), ylim=(-10.6, 10.6), xlabel="x", ylabel="y")
    right.set(xlim=(0, 53), ylim=(0, 53), xlabel="Rank of x", ylabel="Rank of y")
    alone = pd.DataFrame({"x": xs, "y": ys})
    r, rho = (signed(alone.corr(method).to_numpy()[0, 1]) for method in ("pearson", "spearman"))
    points(left, xs, ys, ms=4.5, label="50 synthetic points")

    def move(x: float, y: float) -> None:
        data = pd.DataFrame({"x": np.append(xs, x), "y": np.append(ys, y)})
        ranks = data.rank().to_numpy().T
        diamonds(left, x, y, label="the outlier", gid="point")
        points(right, *ranks[:, :-1])
        diamonds(right, *ranks[:, -1])
        headline(left, f"Pearson's r = {signed(np.corrcoef(data.T)[0, 1])} ({r} without it)")
        headline(right, f"Spearman's rₛ = {signed(np.corrcoef(ranks)[0, 1])} ({rho} without it)")

    return scene.show(move)


def leverage(*, x: float = 5.0, y: float = 0.0, static: bool = False) -> Any:
    """Move one point among 20 synthetic ones: it drags the line only when it is far out and off it.

    Left: the lines with and without the point. Right: standardised residuals against leverage,
    with the point's hat value and Cook's distance. `x` and `y` run from −8 to 8. `static=True`
    gives a figure in place of a widget.
    """
    sliders = [Slider("x", "Point's x", x, -8, 8, 0.1), Slider("y", "Point's y", y, -8, 8, 0.1)]
    scene = Scene(static, *sliders)
    xs, ys = correlated_pairs(20)
    ends = np.array([-8.5, 8.5])
    left, right = scene.panels()
    left.set(xlim=ends, ylim=ends, xlabel="x", ylabel="y")
    right.set(xlim=(0, 0.85), ylim=(-4.7, 4.7))
    right.set(xlabel="Leverage (hat value)", ylabel="Standardised residual")
    right.axhline(0, **GUIDE)
    cook_contours(right, rank=2)
    points(left, xs, ys, label="20 synthetic points", gid="data")
    before = np.polyfit(xs, ys, 1)
    left.plot(ends, np.polyval(before, ends), "--", color=GREY, lw=1.4, label="line without it")

    def move(x: float, y: float) -> None:
        fit = lm("y ~ x", {"x": np.append(xs, x), "y": np.append(ys, y)})
        (a, b), rows = fit.coef, fit.influence()
        hat, std_resid, cooks = rows[["hat", "std_resid", "cooks_d"]].to_numpy().T
        left.plot(ends, a + b * ends, color=INK, lw=1.8, label="line with it", gid="fitted")
        diamonds(left, x, y, label="the moving point", gid="data")
        points(right, hat[:-1], std_resid[:-1])
        diamonds(right, hat[-1], std_resid[-1], gid="measures")
        headline(left, f"Slope = {signed(b)} with it, {signed(before[0])} without")
        headline(right, f"Hat value = {hat[-1]:.2f}, Cook's D = {cooks[-1]:.2f}")

    return scene.show(move)


def standardise(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / values.std(ddof=1), dtype=float)


def correlated_pairs(n: int, r: float = 0.8) -> tuple[Floats, Floats]:
    """Two standardised samples whose correlation is exactly r."""
    # Evenly spaced normal quantiles have no outliers of their own.
    first = standardise(normal_scores(np.arange(float(n))))
    noise = np.random.default_rng(1).permutation(first)
    noise = standardise(noise - first * (first @ noise) / (n - 1))
    return first, r * first + np.sqrt(1 - r**2) * noise


def boxcox(fit: Fit | None = None, *, power: float = 1.0, static: bool = False) -> Any:
    """Set the Box-Cox power λ, and watch the residuals of the transformed response settle.

    Left to right: residuals against fitted values with a smoother, their normal Q-Q plot, and the
    profile log-likelihood. The default `fit` is `brain ~ log(body)` on `mammals`; any fit with a
    positive response will do. Past 1,500 rows, all are fitted and a random 1,500 drawn. `power`
    runs from −2 to 2. `static=True` gives a figure in place of a widget.
    """
    fit = lm("brain ~ log(body)", load("mammals")) if fit is None else fit
    require_spread(fit)  # Both refuse before an empty figure is opened.
    profile = estimate_power(fit)
    scene = Scene(static, Slider("power", "Power λ", power, -2, 2, 0.05))
    used = model_of(fit).weights.used
    y = fit.frame.iloc[:, 0].to_numpy(dtype=float)
    y = y / np.exp(np.log(y[used]).mean())  # A scale near 1 keeps large powers finite.
    shown = np.random.default_rng(0).permutation(fit.nobs)[:MOST_POINTS]

    def cloud(power: float) -> tuple[Floats, Floats]:
        """The drawn rows' fitted values, scaled from 0 to 1, and their residuals in SDs."""
        transformed = np.zeros(len(y))
        transformed[used] = power_transform(y[used], power)
        residuals = weighted_residuals_of(transformed, model_of(fit))[used]
        fitted = transformed[used] - residuals
        x = (fitted - fitted.min()) / max(np.ptp(fitted), 1e-9 * np.abs(transformed).max())
        return x[shown], standardise(residuals)[shown]

    # The axes stay still as the slider moves, so they must suit the residuals at every power.
    largest = max(np.abs(cloud(power)[1]).max() for power in (-2, -1, 0, 1, 2))
    reach = float(np.clip(1.05 * largest, 2, WIDEST_SCALE))

    left, middle, right = scene.panels((3, 2, 2))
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
    style: dict[str, Any] = {"ms": look["s"] ** 0.5, "alpha": look["alpha"], "gid": "data"}
    right.set_title(f"Best λ = {signed(profile.estimate)}", loc="right", fontsize="medium")
    scene.figure.supxlabel(as_label(fit.formula, 80), fontsize="small")

    def move(power: float) -> None:
        x, z = cloud(power)
        points(left, x, z, **style)
        left.plot(*lowess(x, z), color=RED, linewidth=1.6, gid="smooth")
        points(middle, normal_scores(z), z, **style)
        diamonds(right, power, np.interp(power, lambdas, heights), ms=7, gid="place")
        name = {-1: ": reciprocal", 0: ": logarithm", 0.5: ": square root", 1: ": no change"}
        headline(left, f"λ = {signed(power)}{name.get(round(power, 6), '')}")
        beyond = int((np.abs(z) > reach).sum())
        headline(middle, f"{beyond} off the scale" if beyond else "Normal Q-Q")

    return scene.show(move)
