"""Sliders on underfitting and overfitting: polynomials, splines and the ridge penalty."""

from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander

from lmteach.arrays import Floats
from lmteach.fit import lm
from lmteach.plot.sliders.scene import Scene, Slider, diamonds, headline, points
from lmteach.plot.style import BLUE, GREEN, GREY, GUIDE, INK, RED
from lmteach.tables.bundled import load

HIGHEST_DEGREE = 15
MOST_ROWS = 200
OTHER_SAMPLES = 12
SIGMA = 0.5
MOST_DF = 30
LOWEST, HIGHEST = -10, 4
#: The split of chapter 18, so that the slider's errors are the chapter's.
SEED, TRAINING_ROWS = 18, 120


def complexity(*, degree: int = 1, n: int = 25, static: bool = False) -> Any:
    """Set a polynomial's degree and the number of rows, and compare training with test error.

    Left: one synthetic sample with its fit, and the fits to 12 others. Right: the two mean squared
    errors, averaged over all possible samples. The test rows are new responses at the same values
    of x. `static=True` gives a figure in place of a widget.
    """
    scene = Scene(
        static,
        Slider("degree", "Degree", degree, 0, HIGHEST_DEGREE, 1),
        Slider("n", "Rows n", n, 20, MOST_ROWS, 5),
    )
    noise = np.random.default_rng(16).normal(0, SIGMA, (MOST_ROWS, 1 + OTHER_SAMPLES))
    grid = np.linspace(-1, 1, 161)
    degrees = np.arange(HIGHEST_DEGREE + 1)

    left, right = scene.panels()
    left.set(xlim=(-1.05, 1.05), ylim=(-2.6, 2.6), xlabel="x", ylabel="y")
    right.set(xlim=(-0.5, HIGHEST_DEGREE + 0.5), ylim=(0, 0.85), xticks=degrees[::3])
    right.set(xlabel="Degree", ylabel="Expected mean squared error")
    right.axhline(SIGMA**2, **GUIDE)
    right.annotate("σ²", (0, SIGMA**2), xytext=(0, 3), textcoords="offset points", color=GREY)

    def move(degree: int, n: int) -> None:
        x = np.linspace(-1, 1, n)
        responses = true_mean(x)[:, np.newaxis] + noise[:n]
        coefficients = np.linalg.lstsq(legvander(x, degree), responses, rcond=None)[0]
        heights = legvander(grid, degree) @ coefficients
        left.plot(grid, heights[:, 1:], color=BLUE, linewidth=0.7, alpha=0.3)
        left.plot(grid, true_mean(grid), "--", color=INK, linewidth=1.2, label="True mean")
        points(left, x, responses[:, 0], GREY, ms=4.5, gid="data")
        left.plot(grid, heights[:, 0], color=BLUE, linewidth=2.2, label="Fit", gid="fitted")
        headline(left, f"Degree {degree}, fitted to {n} rows")

        training, test = expected_errors(x)
        right.plot(degrees, training, "-.", color=GREEN, label="Training error", gid="training")
        right.plot(degrees, test, color=RED, label="Test error", gid="test")
        diamonds(right, [degree] * 2, [training[degree], test[degree]], INK, ms=5.5, gid="place")
        headline(right, f"Training {training[degree]:.3f}, test {test[degree]:.3f}")

    return scene.show(move)


def true_mean(x: Floats) -> Floats:
    return np.asarray(np.sin(3.5 * x + 0.6), dtype=float)


def expected_errors(x: Floats) -> tuple[Floats, Floats]:
    """The expected training and test MSE of each degree, by the formulas of chapter 16."""
    Q, _ = np.linalg.qr(legvander(x, HIGHEST_DEGREE))
    truth = true_mean(x)
    squared_bias = (truth @ truth - np.cumsum((Q.T @ truth) ** 2)) / len(x)
    variance = SIGMA**2 * np.arange(1, HIGHEST_DEGREE + 2) / len(x)
    return SIGMA**2 + squared_bias - variance, SIGMA**2 + squared_bias + variance


def spline(*, df: int = 3, static: bool = False) -> Any:
    """Set a natural spline's degrees of freedom, and watch it go from too stiff to too wiggly.

    Left: `accel ~ ns(times, df)` on `mcycle`, with its inner knots. Right: the root mean square
    error on the fit's own rows, and on rows left out one at a time with the knots held still.
    `df` runs from 1 to 30. `static=True` gives a figure in place of a widget.
    """
    scene = Scene(static, Slider("df", "Degrees of freedom", df, 1, MOST_DF, 1))
    crash = load("mcycle")
    times = crash["times"].to_numpy()
    grid = np.linspace(times.min(), times.max(), 400)
    curves, own, left_out = {}, {}, {}
    for df in range(1, MOST_DF + 1):
        fit = lm(f"accel ~ ns(times, df = {df})", crash)
        curves[df] = np.asarray(fit.predict({"times": grid}))
        own[df] = np.sqrt(np.mean(fit.residuals**2))
        left_out[df] = np.sqrt(np.mean((fit.residuals / (1 - fit.influence()["hat"])) ** 2))

    left, right = scene.panels()
    points(left, times, crash["accel"], ms=4, alpha=0.5)
    left.set(xlabel="Time after impact (ms)", ylabel="Acceleration (g)")
    left.set(xlim=(0, 60), ylim=(-155, 90))
    right.plot(list(left_out), list(left_out.values()), color=GREEN, label="Left-out rows")
    right.plot(list(own), list(own.values()), color=BLUE, linestyle="--", label="Own rows")
    right.set(xlabel="Degrees of freedom", ylabel="Root mean square error (g)")

    def move(df: int) -> None:
        knots = np.quantile(times, np.arange(1, df) / df)
        left.plot(grid, curves[df], color=RED, linewidth=2, gid="curve")
        points(left, knots, np.full(len(knots), -149), INK, "^", label="Knots", gid="knots")
        diamonds(right, [df, df], [own[df], left_out[df]], ms=6, gid="place")
        headline(left, f"df = {df}")
        headline(right, f"Own rows {own[df]:.1f} g, left-out rows {left_out[df]:.1f} g")

    return scene.show(move)


def ridge(*, exponent: float = -9.0, static: bool = False) -> Any:
    """Set the ridge penalty, λ = 10^exponent, for predicting fat from the spectra in `meats`.

    Left to right: the 100 coefficients as shares of the largest, the predictions for the test
    samples, and the training and test errors at every λ. `exponent` runs from −10 to 4.
    `static=True` gives a figure in place of a widget.
    """
    scene = Scene(static, Slider("exponent", "log₁₀ λ", exponent, LOWEST, HIGHEST, 0.25))
    meats = load("meats").drop_duplicates()
    spectra = meats.filter(like="x_").to_numpy(dtype=float)
    fat = meats["fat"].to_numpy(dtype=float)
    train, test = np.split(np.random.default_rng(SEED).permutation(len(fat)), [TRAINING_ROWS])
    Z = (spectra - spectra[train].mean(axis=0)) / spectra[train].std(axis=0)
    mean_fat = fat[train].mean()
    U, d, Vt = np.linalg.svd(Z[train], full_matrices=False)

    def coefficients(exponent: float) -> Floats:
        along_components = d / (d**2 + 10.0**exponent) * (U.T @ (fat[train] - mean_fat))
        return np.asarray(Vt.T @ along_components, dtype=float)

    def errors(exponent: float) -> list[float]:
        """The root mean squared error on the training rows, and on the test rows."""
        squares = (fat - mean_fat - Z @ coefficients(exponent)) ** 2
        return [float(np.sqrt(squares[rows].mean())) for rows in (train, test)]

    left, middle, right = scene.panels((1, 1, 1))
    left.set(xlim=(0, 101), ylim=(-1.1, 1.1), xlabel="Channel", ylabel="Coefficient ÷ the largest")
    left.axhline(0, **GUIDE)
    middle.set(xlim=(0, 55), ylim=(-15, 70), xlabel="Measured fat (%)", ylabel="Predicted fat (%)")
    middle.axline((0, 0), slope=1, **GUIDE)
    exponents = np.linspace(LOWEST, HIGHEST, 57)
    training_error, test_error = np.transpose([errors(exponent) for exponent in exponents])
    right.plot(exponents, training_error, "-.", color=GREEN, label="Training error")
    right.plot(exponents, test_error, color=RED, label="Test error")
    right.set(xlabel="log₁₀ λ", ylabel="Root MSE (points of fat)", ylim=(0, 14))

    def move(exponent: float) -> None:
        beta, (on_training, on_test) = coefficients(exponent), errors(exponent)
        largest, channels = np.abs(beta).max(), np.arange(1, len(beta) + 1)
        left.plot(channels, beta / largest, color=BLUE, linewidth=1.2, gid="coefficients")
        headline(left, f"Largest: {largest:,.2f}")
        predicted, (low, high) = mean_fat + Z[test] @ beta, middle.get_ylim()
        points(middle, fat[test], predicted, ms=4.5, gid="predictions")
        beyond = int(((predicted < low) | (predicted > high)).sum())
        headline(middle, f"Test set: {beyond} off the scale" if beyond else "Test set")
        diamonds(right, [exponent] * 2, [on_training, on_test], INK, ms=5.5, gid="place")
        headline(right, f"Training {on_training:.2f}, test {on_test:.2f}")

    return scene.show(move)
