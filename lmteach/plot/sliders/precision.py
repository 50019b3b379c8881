"""Sliders on the precision of estimates: sample size, collinearity and rounding error."""

from typing import Any

import numpy as np

from lmteach.arrays import Floats
from lmteach.plot.sliders.lines import correlated_pairs
from lmteach.plot.sliders.scene import Scene, Slider, headline, points
from lmteach.plot.style import BLUE, GREY, GUIDE, INK, RED

LARGEST_N = 200


def sample_size(*, n: int = 20, sigma: float = 3.0, static: bool = False) -> Any:
    """Set n and σ: the slope's standard error grows with σ, and halves when n is four times as big.

    The truth is y = 2 + 0.5 x, with x evenly spread over 0 to 10. Left: one synthetic sample, and
    the lines of 40. Right: the slopes of 2,000 samples, under the normal curve that theory gives.
    `n` runs from 5 to 200 and `sigma` from 0.5 to 5. `static=True` gives a figure, not a widget.
    """
    scene = Scene(
        static,
        Slider("n", "Sample size n", n, 5, LARGEST_N, 1),
        Slider("sigma", "Error SD σ", sigma, 0.5, 5, 0.1),
    )
    # The same errors are reused, so that the picture changes smoothly under the sliders.
    errors = np.random.default_rng(5).standard_normal((LARGEST_N, 2000))
    ends, z = np.array([0.0, 10.0]), np.linspace(-4, 4, 161)
    left, right = scene.panels()
    left.set(xlim=ends, ylim=(-11, 20), xlabel="x", ylabel="y")
    right.set(xlim=(-1.3, 2.3), ylim=(0, 1.2), yticks=[])
    right.set(xlabel="Estimated slope", ylabel="Frequency, scaled to fit")
    right.axvline(0.5, color=RED, linestyle="--", linewidth=1.2)

    def move(n: int, sigma: float) -> None:
        x = 10 * (np.arange(n) + 0.5) / n
        samples = (2 + 0.5 * x)[:, None] + sigma * errors[:n]
        centred = x - x.mean()
        slopes = centred @ samples / (centred @ centred)
        intercepts = samples.mean(axis=0) - slopes * x.mean()
        error = sigma / np.sqrt(centred @ centred)
        lines = intercepts[:40] + np.outer(ends, slopes[:40])
        left.plot(ends, lines, color=GREY, lw=0.7, alpha=0.4)[0].set_label("fitted lines")
        points(left, x, samples[:, 0], ms=4.5, label="one sample", gid="data")
        left.plot(ends, 2 + 0.5 * ends, "--", color=RED, linewidth=1.8, label="the truth")
        density, edges = np.histogram(slopes, 0.5 + error * z[::8], density=True)
        heights, theory = density * error * np.sqrt(2 * np.pi), np.exp(-(z**2) / 2)
        right.stairs(heights, edges, fill=True, color=BLUE, alpha=0.45, label="2,000 slopes")
        right.plot(0.5 + error * z, theory, color=INK, linewidth=1.3, label="theory", gid="theory")
        headline(left, f"n = {n}, σ = {sigma:.1f}: the lines of 40 samples")
        headline(right, f"SD of slopes = {slopes.std(ddof=1):.3f}; theory: {error:.3f}")

    return scene.show(move)


def collinearity(*, correlation: float = 0.9, static: bool = False) -> Any:
    """Set the correlation of two predictors: each slope grows vague, while their sum stays sharp.

    The truth is y = x₁ + x₂, with 50 synthetic rows and errors of SD 1. Left: the predictors, with
    the VIF. Right: both estimates in 400 samples, with the standard errors of one slope and of the
    sum. `correlation` runs from 0 to 0.99. `static=True` gives a figure in place of a widget.
    """
    scene = Scene(static, Slider("correlation", "Correlation", correlation, 0, 0.99, 0.01))
    n = 50
    errors = np.random.default_rng(11).standard_normal((n, 400))
    left, right = scene.panels()
    left.set(xlim=(-3.8, 3.8), ylim=(-3.8, 3.8), xlabel="x₁", ylabel="x₂")
    right.set(xlim=(-2.4, 4.4), ylim=(-2.4, 4.4))
    right.set(xlabel="Estimated slope of x₁", ylabel="Estimated slope of x₂")
    right.axhline(0, color=GREY, linewidth=0.6)
    right.axvline(0, color=GREY, linewidth=0.6)

    def move(correlation: float) -> None:
        first, second = correlated_pairs(n, correlation)
        # The predictors are centred, so an intercept would not change their slopes.
        solver = np.linalg.pinv(np.column_stack([first, second]))
        one, both = np.linalg.norm(solver[0]), np.linalg.norm(solver.sum(axis=0))
        b1, b2 = solver @ ((first + second)[:, None] + errors)
        points(left, first, second, label="50 synthetic rows", gid="data")
        points(right, b1, b2, INK, ms=3, alpha=0.35, label="400 samples", gid="estimates")
        points(right, 1, 1, RED, "+", ms=11, mew=2, alpha=1, label="the true slopes")
        headline(left, f"Correlation = {correlation:.2f}, VIF = {1 / (1 - correlation**2):.1f}")
        headline(right, f"SE of each = {one:.2f}, of their sum = {both:.2f}")

    return scene.show(move)


def conditioning(*, exponent: float = -4.0, static: bool = False) -> Any:
    """Shrink δ = 10^exponent in Läuchli's matrix: the normal equations fail, and QR does not.

    X has the rows (1, 1), (δ, 0) and (0, δ), and each method must recover β from y = Xβ. Rounding
    is sometimes lucky, so a method is scored by its worst of 50 random β. Left: correct digits.
    Right: the diagonal of XᵀX as the computer stores it, and each method's error. `exponent` runs
    from −12 to 0. `static=True` gives a figure in place of a widget.
    """
    scene = Scene(static, Slider("exponent", "log₁₀ δ", exponent, -12, 0, 0.1))
    left, right = scene.panels((5, 3))
    exponents = np.linspace(-12, 0, 121)
    digits = correct_digits(np.array([worst_errors(10**exponent) for exponent in exponents]))
    methods = (("normal equations", RED, "o", "--"), ("QR", BLUE, "^", "-"))
    for column, (name, color, _, dashes) in zip(digits.T, methods, strict=True):
        left.plot(exponents, column, dashes, color=color, linewidth=1.6, label=name)
    left.set(xlim=(-12.4, 0.4), ylim=(-0.8, 17), yticks=range(0, 17, 4))
    left.set(xlabel="log₁₀ δ", ylabel="Correct digits")
    right.set_axis_off()

    def move(exponent: float) -> None:
        delta = 10.0**exponent
        errors = worst_errors(delta)
        left.axvline(exponent, **GUIDE)
        for height, (_, color, marker, _) in zip(correct_digits(errors), methods, strict=True):
            points(left, exponent, height, color, marker, ms=9, alpha=1, gid="digits")
        condition = np.sqrt(2 + delta**2) / delta
        headline(left, f"δ = {delta:.2g}; condition number of X = {condition:.2g}")
        normal = "XᵀX is singular" if np.isnan(errors[0]) else f"relative error {errors[0]:.0e}"
        report = (
            f"1 + δ², as stored\n  {1 + delta**2:.16f}\n\n"
            f"Normal equations\n  {normal}\n\nQR\n  relative error {errors[1]:.0e}"
        )
        right.text(
            0.06, 0.95, report, va="top", family="monospace", linespacing=1.5, in_layout=False
        )

    return scene.show(move)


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
