"""Model answers to the written problems on reading a fit."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P5.1",
    points=[
        "You gave the slope, [[slope:.2f]], in feet for each mile an hour, as an average.",
        "You distinguished the slope's uncertainty from the scatter of single stops.",
        "You said that 95% describes the method, not the cars or this one interval.",
        "You said that the p-value is computed by assuming the null hypothesis, a slope of zero.",
        "You kept to the range of speeds that was observed.",
    ],
)
def a_summary_in_words() -> None:
    """**Slope.** At speeds from [[slowest]] to [[fastest]] mph, cars going one mile an hour faster
    took on average [[slope:.2f]] feet more to stop.

    **Standard error.** Another set of stops at these speeds would give a different slope. Such
    slopes would typically differ from the true one by about [[std_error:.2f]] feet per mph.

    **Interval.** True slopes from [[low:.2f]] to [[high:.2f]] feet per mph are compatible with
    the data. If the model holds, ranges made this way contain the true slope in 95% of studies.

    **p-value.** If distance were unrelated to speed, a slope this far from zero would occur in far
    fewer than one study in a million (p = [[p_value:.0e]]).

    **Residual standard error.** A single stop typically lies about [[sigma:.0f]] feet from the
    line. More data would make the line more precise, but would not reduce this scatter.

    The scatter grows with speed, and the cars date from the 1920s. So the figures are
    approximate, and do not apply to a modern car.
    """
    cars = lt.load("cars")
    slowest = cars["speed"].min()
    fastest = cars["speed"].max()
    fit = lt.lm("dist ~ speed", cars)
    row = fit.tidy().iloc[1]
    slope = row["estimate"]
    std_error = row["std_error"]
    p_value = row["p_value"]
    limits = fit.confint().tidy().iloc[1]
    low = limits["conf_low"]
    high = limits["conf_high"]
    sigma = fit.sigma


@exercise.problem(
    "P5.2",
    points=[
        "You gave each $y_i$ one weight, with a part from the mean and a part from the slope.",
        "You squared and added, and said why the middle term is zero.",
        "You said that the band is narrowest at $\\bar x$, and widens on both sides.",
        "You got the intercept's variance by putting $x_0 = 0$.",
    ],
)
def why_the_band_is_curved() -> None:
    r"""The mean $\bar y$ gives every $y_i$ the weight $1/n$. The slope gives it the weight
    $(x_i - \bar x)/S_{xx}$. Write $D = x_0 - \bar x$. Then the fitted value is $\sum c_i y_i$, with

    $$c_i = \frac{1}{n} + \frac{D\,(x_i - \bar x)}{S_{xx}}.$$

    By the variance rule, equation (5.2), its variance is $\sigma^2 \sum c_i^2$. Square each weight,
    and add:

    $$\sum c_i^2 = \frac{n}{n^2} + \frac{2D}{n S_{xx}} \sum (x_i - \bar x)
    + \frac{D^2}{S_{xx}^2} \sum (x_i - \bar x)^2.$$

    The middle term is zero, because deviations add up to zero. The last sum is $S_{xx}$. What
    remains is $1/n + D^2/S_{xx}$, which is $h_0$.

    At $x_0 = \bar x$ the variance is $\sigma^2/n$, that of a mean. Further out, any estimation
    error in the slope is multiplied by the distance $D$. So the band is narrowest at the mean
    height, and widens on both sides.

    The intercept is the fitted value at $x_0 = 0$, so its variance is
    $\sigma^2 (1/n + \bar x^2/S_{xx})$. A height of zero is far from the data, which is why our
    intercept's standard error is so large.
    """


@exercise.problem(
    "P5.3",
    points=[
        "Each study made its own interval, from its own residuals.",
        "You found coverage near 95% in (a) and (b), and far below it in (c) and (d).",
        "You matched (b), (c) and (d) to assumptions 4, 2 and 3.",
        "You said that the slope stays unbiased, and that it is the standard error that fails.",
    ],
)
def which_assumptions_matter() -> None:
    """| Errors | Coverage | Average slope |
    |---|---|---|
    [[table]]

    Case (a) breaks nothing. Case (b) breaks assumption 4, normality, and hardly matters here. The
    slope is a sum of 40 weighted errors, and such a sum is nearly normal.

    Case (c) breaks assumption 2, constant variance. The errors vary most at the two ends, where
    observations affect the slope most. The single estimate of the variance is too small for them,
    so the intervals are too short. If the errors varied most in the middle, the intervals would be
    too long.

    Case (d) breaks assumption 3, uncorrelated errors, and is the worst. There are only ten
    independent errors, but the formula counts forty.

    The slope is unbiased in every case, since that needs only assumption 1. More observations would
    correct the coverage in (b), but not in (c) or (d).
    """
    rng = np.random.default_rng(53)
    x = np.linspace(-1, 1, 40)
    Sxx = np.sum(x**2)  # the mean of x is zero
    t_star = stats.t.ppf(0.975, 38)
    worlds = {  # each has a row of 40 errors for every study
        "(a) Normal": rng.normal(size=(4000, 40)),
        "(b) Skewed": rng.exponential(size=(4000, 40)) - 1,
        "(c) Unequal variance": rng.normal(size=(4000, 40)) * x**2,
        "(d) Shared": np.repeat(rng.normal(size=(4000, 10)), 4, axis=1),
    }

    rows = []
    for name, errors in worlds.items():
        slopes = np.zeros(4000)
        margins = np.zeros(4000)
        for study in range(4000):
            y = 1 + 2 * x + errors[study]
            slopes[study] = x @ y / Sxx
            e = y - y.mean() - slopes[study] * x
            sigma_hat = np.sqrt(e @ e / 38)
            margins[study] = t_star * sigma_hat / np.sqrt(Sxx)
        coverage = np.mean(np.abs(slopes - 2) <= margins)
        rows.append(f"| {name} | {coverage:.1%} | {slopes.mean():.2f} |")
    table = "\n".join(rows)


@exercise.problem(
    "P5.4",
    points=[
        "You gave a confidence interval for the average, and a prediction interval for one week.",
        "You checked that 2 °C lies within the data.",
        "You refitted without the most unusual week, and reported both results.",
        "You doubted that weeks in one house are independent, and said what that would do.",
    ],
)
def a_gas_bill() -> None:
    """Draw `lt.plot.fit(fit, interval="prediction")` first. The [[n]] weeks run from
    [[coldest:.1f]] to [[warmest:.1f]] °C, so 2 °C is no extrapolation.

    "In weeks at 2 °C you use about [[centre:.2f]] thousand cubic feet on average (95% interval
    [[mean_low:.2f]] to [[mean_high:.2f]]). In any one such week, expect between [[week_low:.1f]]
    and [[week_high:.1f]]."

    One mild week lies [[shortfall:.1f]] thousand cubic feet below the line. Without it, the
    estimate is [[centre_without:.2f]], and the range for one week is [[low_without:.1f]] to
    [[high_without:.1f]]. So the estimate hardly depends on that observation, though it makes the
    range somewhat wider. Nothing shows that it is a mistake, so we keep it.

    The main doubt is independence. These are weeks of one winter in one house, and wind or habits
    can last for several weeks. If so, the interval for the average is too narrow. The table gives
    no dates, so we cannot check. Nor do the results apply to any other house.
    """
    gas = lt.load("whiteside")
    after = gas[gas["Insul"] == "After"]
    n = len(after)
    coldest = after["Temp"].min()
    warmest = after["Temp"].max()

    fit = lt.lm("Gas ~ Temp", after)
    new = {"Temp": [2]}
    average = fit.predict(new, interval="confidence").iloc[0]
    centre, mean_low, mean_high = average["fit"], average["lower"], average["upper"]
    one_week = fit.predict(new, interval="prediction").iloc[0]
    week_low, week_high = one_week["lower"], one_week["upper"]

    furthest = fit.residuals.idxmin()  # the plot shows that it lies below the line
    shortfall = -fit.residuals.min()
    refit = lt.lm("Gas ~ Temp", after.drop(furthest))
    without = refit.predict(new, interval="prediction").iloc[0]
    centre_without, low_without, high_without = without["fit"], without["lower"], without["upper"]
