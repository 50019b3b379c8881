"""Sliders on the precision of estimates: sample size, collinearity and rounding error."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from lmteach.arrays import Floats
from lmteach.plot.sliders.lines import correlated_pairs
from lmteach.plot.sliders.scene import (
    Move,
    Slider,
    dot_line,
    headline,
    legend_below,
    panels,
    present,
)
from lmteach.plot.style import BLUE, GREY, GUIDE, INK, RED, axes

LARGEST_N = 200


def sample_size(*, n: int = 20, sigma: float = 3.0, static: bool = False) -> Any:
    """Set n and σ: the slope's standard error grows with σ, and halves when n is four times as big.

    The truth is y = 2 + 0.5 x, with x evenly spread over 0 to 10. Left: one synthetic sample, and
    the lines of 40. Right: the slopes of 2,000 samples, under the normal curve that theory gives.
    `n` runs from 5 to 200 and `sigma` from 0.5 to 5. `static=True` gives a figure, not a widget.
    """
    sliders = [
        Slider("n", "Sample size n", n, 5, LARGEST_N, 1),
        Slider("sigma", "Error SD σ", sigma, 0.5, 5, 0.1),
    ]
    return present(sample_size_scene, sliders, static)


def collinearity(*, correlation: float = 0.9, static: bool = False) -> Any:
    """Set the correlation of two predictors: each slope grows vague, while their sum stays sharp.

    The truth is y = x₁ + x₂, with 50 synthetic rows and errors of SD 1. Left: the predictors, with
    the VIF. Right: both estimates in 400 samples, with the standard errors of one slope and of the
    sum. `correlation` runs from 0 to 0.99. `static=True` gives a figure in place of a widget.
    """
    slider = Slider("correlation", "Correlation", correlation, 0, 0.99, 0.01)
    return present(collinearity_scene, [slider], static)


def sample_size_scene(figure: Figure) -> Move:
    # The same errors are reused, so that the picture changes smoothly under the sliders.
    errors = np.random.default_rng(5).standard_normal((LARGEST_N, 2000))
    ends, z = np.array([0.0, 10.0]), np.linspace(-4, 4, 161)
    left, right = panels(figure)
    left.set(xlim=ends, ylim=(-11, 20), xlabel="x", ylabel="y")
    right.set(xlim=(-1.3, 2.3), ylim=(0, 1.2), yticks=[])
    right.set(xlabel="Estimated slope", ylabel="Frequency, scaled to fit")
    lines = LineCollection([], colors=GREY, linewidths=0.7, alpha=0.4, label="fitted lines")
    left.add_collection(lines, autolim=False)
    points = dot_line(left, markersize=4.5, label="one sample", gid="data")
    (truth,) = left.plot(ends, 2 + 0.5 * ends, "--", color=RED, linewidth=1.8, label="the truth")
    bars = right.stairs([0], [0, 1], fill=True, color=BLUE, alpha=0.45, label="2,000 slopes")
    (curve,) = right.plot([], [], color=INK, linewidth=1.3, label="theory", gid="theory")
    right.axvline(0.5, color=RED, linestyle="--", linewidth=1.2)
    setting, spread = headline(left), headline(right)
    legend_below(figure)

    def move(n: int, sigma: float) -> list[Artist]:
        n = int(n)
        x = 10 * (np.arange(n) + 0.5) / n
        samples = (2 + 0.5 * x)[:, None] + sigma * errors[:n]
        centred = x - x.mean()
        slopes = centred @ samples / (centred @ centred)
        intercepts = samples.mean(axis=0) - slopes * x.mean()
        error = sigma / np.sqrt(centred @ centred)
        points.set_data(x, samples[:, 0])
        first = zip(intercepts[:40], slopes[:40], strict=True)
        lines.set_segments([np.column_stack([ends, a + b * ends]) for a, b in first])
        density, edges = np.histogram(slopes, 0.5 + error * z[::8], density=True)
        bars.set_data(density * error * np.sqrt(2 * np.pi), edges)
        curve.set_data(0.5 + error * z, np.exp(-(z**2) / 2))
        setting.set_text(f"n = {n}, σ = {sigma:.1f}: the lines of 40 samples")
        spread.set_text(f"SD of slopes = {slopes.std(ddof=1):.3f}; theory: {error:.3f}")
        return [lines, points, truth, bars, curve, setting, spread]

    return move


def collinearity_scene(figure: Figure) -> Move:
    n = 50
    errors = np.random.default_rng(11).standard_normal((n, 400))
    left, right = panels(figure)
    left.set(xlim=(-3.8, 3.8), ylim=(-3.8, 3.8), xlabel="x₁", ylabel="x₂")
    right.set(xlim=(-2.4, 4.4), ylim=(-2.4, 4.4))
    right.set(xlabel="Estimated slope of x₁", ylabel="Estimated slope of x₂")
    right.axhline(0, color=GREY, linewidth=0.6)
    right.axvline(0, color=GREY, linewidth=0.6)
    rows = dot_line(left, label="50 synthetic rows", gid="data")
    cloud = dot_line(right, INK, markersize=3, alpha=0.35, label="400 samples", gid="estimates")
    truth = dot_line(
        right, RED, "+", markersize=11, markeredgewidth=2, alpha=1, label="the true slopes"
    )
    truth.set_data([1], [1])
    inflation, precision = headline(left), headline(right)
    legend_below(figure)

    def move(correlation: float) -> list[Artist]:
        first, second = correlated_pairs(n, correlation)
        # The predictors are centred, so an intercept would not change their slopes.
        solver = np.linalg.pinv(np.column_stack([first, second]))
        one, both = np.linalg.norm(solver[0]), np.linalg.norm(solver.sum(axis=0))
        rows.set_data(first, second)
        cloud.set_data(solver @ ((first + second)[:, None] + errors))
        inflation.set_text(f"Correlation = {correlation:.2f}, VIF = {1 / (1 - correlation**2):.1f}")
        precision.set_text(f"SE of each = {one:.2f}, of their sum = {both:.2f}")
        return [rows, cloud, truth, inflation, precision]

    return move


def conditioning(*, exponent: float = -4.0, static: bool = False) -> Any:
    """Shrink δ = 10^exponent in Läuchli's matrix: the normal equations fail, and QR does not.

    X has the rows (1, 1), (δ, 0) and (0, δ), and each method must recover β from y = Xβ. Rounding
    is sometimes lucky, so a method is scored by its worst of 50 random β. Left: correct digits.
    Right: the diagonal of XᵀX as the computer stores it, and each method's error. `exponent` runs
    from −12 to 0. `static=True` gives a figure in place of a widget.
    """
    slider = Slider("exponent", "log₁₀ δ", exponent, -12, 0, 0.1)
    return present(conditioning_scene, [slider], static)


def worst_errors(delta: float) -> Floats:
    """The largest relative error of the normal equations (NaN if singular), and of QR."""
    matrix = np.array([[1, 1], [delta, 0], [0, delta]])
    beta = np.random.default_rng(0).uniform(1, 2, (2, 50))
    y, gram = matrix @ beta, matrix.T @ matrix
    is_singular = gram[0, 0] == gram[0, 1]
    normal = np.nan * beta if is_singular else np.linalg.solve(gram, matrix.T @ y)
    q, r = np.linalg.qr(matrix)
    return np.array([np.abs(b / beta - 1).max() for b in (normal, np.linalg.solve(r, q.T @ y))])


def correct_digits(errors: Floats) -> Floats:
    return np.asarray(-np.log10(np.clip(np.nan_to_num(errors, nan=1), 1e-16, 1)))


def conditioning_scene(figure: Figure) -> Move:
    left, right = (axes(ax) for ax in figure.subplots(1, 2, width_ratios=[5, 3]))
    exponents = np.linspace(-12, 0, 121)
    digits = correct_digits(np.array([worst_errors(10**exponent) for exponent in exponents]))
    places = []
    methods = (("normal equations", RED, "o", "--"), ("QR", BLUE, "^", "-"))
    for column, (name, color, marker, dashes) in zip(digits.T, methods, strict=True):
        left.plot(exponents, column, dashes, color=color, linewidth=1.6, label=name)
        places.append(dot_line(left, color, marker, markersize=9, alpha=1, gid="digits"))
    left.set(xlim=(-12.4, 0.4), ylim=(-0.8, 17), yticks=range(0, 17, 4))
    left.set(xlabel="log₁₀ δ", ylabel="Correct digits")
    cursor, setting = left.axvline(0, **GUIDE), headline(left)
    right.set_axis_off()
    report = right.text(
        0.06, 0.95, "", va="top", family="monospace", size="medium", linespacing=1.5
    )
    report.set_in_layout(False)
    legend_below(figure)

    def move(exponent: float) -> list[Artist]:
        delta = 10.0**exponent
        errors = worst_errors(delta)
        for place, height in zip(places, correct_digits(errors), strict=True):
            place.set_data([exponent], [height])
        cursor.set_xdata([exponent, exponent])
        condition = np.sqrt(2 + delta**2) / delta
        setting.set_text(f"δ = {delta:.2g}; condition number of X = {condition:.2g}")
        normal = "XᵀX is singular" if np.isnan(errors[0]) else f"relative error {errors[0]:.0e}"
        report.set_text(
            f"1 + δ², as stored\n  {1 + delta**2:.16f}\n\n"
            f"Normal equations\n  {normal}\n\nQR\n  relative error {errors[1]:.0e}"
        )
        return [cursor, *places, setting, report]

    return move
