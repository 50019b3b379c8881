"""Model answers to the written problems on splines."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P17.1",
    points=[
        "You wrote the difference as a cubic in x − κ.",
        "You used the three conditions to remove three of its four coefficients.",
        "You went from knot to knot, adding one cubed hinge at each.",
        "You saw that matching third derivatives leaves a single cubic.",
    ],
)
def one_column_for_each_knot() -> None:
    r"""The difference of two cubics is a cubic, and any cubic can be written in powers of
    $x - \kappa$:

    $$q(x) - p(x) = a + b\,(x - \kappa) + c\,(x - \kappa)^2 + \theta\,(x - \kappa)^3$$

    At $x = \kappa$ its value is $a$, its slope is $b$ and its second derivative is $2c$. The two
    cubics agree in all three, so $a = b = c = 0$. Only the last term is left.

    So the curve is $p(x)$ before the knot, and $p(x) + \theta\,(x - \kappa)^3$ after it. One
    formula covers both: $p(x) + \theta\,(x - \kappa)_+^3$. The first piece of a spline needs the
    four columns $1, x, x^2, x^3$. Moving right, each knot adds one cubed hinge by the same
    argument, and does not change the earlier pieces. That makes $K + 4$ columns.

    The third derivative of the difference is $6\theta$. If that were zero too, every piece would be
    the same cubic. So a cubic spline is as smooth as it can be, without becoming one polynomial.
    """


@exercise.problem(
    "P17.2",
    points=[
        "You said that one coefficient depends on the basis, and used predictions instead.",
        "You found that only [[rich_rows]] rows lie above 50,000 dollars, all from one country.",
        "You fitted again without that country, and the fall disappeared.",
        "You said that a curve through countries and years does not show what growth causes.",
    ],
)
def too_rich() -> None:
    r"""The second coefficient multiplies one column of an arbitrary basis. Another basis would give
    the same curve with other coefficients, so it is not the effect of anything. To describe middle
    incomes, compare predictions: the curve rises by [[middle:.1f]] years from 2,000 to 8,000
    dollars.

    Her curve does fall at the top, by [[fall:.1f]] years from 40,000 to 100,000 dollars. But only
    [[rich_rows]] rows lie above 50,000, and all are [[rich_country]], the latest in [[latest]].
    Life was shorter everywhere then, and her model leaves out the year. Without that country, the
    curve rises by [[rise:.1f]] years from 40,000 to 49,000 dollars, where the data end.

    So the fall describes one country, decades ago. Even a well-supported curve would only compare
    countries that differ in many ways. It would not show what growth does to any one of them.
    """
    rows = lt.load("gapminder")
    formula = "lifeExp ~ ns(gdpPercap, df = 4)"
    hers = lt.lm(formula, rows).predict({"gdpPercap": [2000, 8000, 40000, 100000]})
    middle = hers[1] - hers[0]
    fall = hers[2] - hers[3]

    rich = rows[rows["gdpPercap"] > 50000]
    rich_rows = len(rich)
    rich_country = " and ".join(rich["country"].unique())
    latest = rich["year"].max()

    others = rows[~rows["country"].isin(rich["country"])]
    again = lt.lm(formula, others).predict({"gdpPercap": [40000, 49000]})
    rise = again[1] - again[0]


@exercise.problem(
    "P17.3",
    points=[
        "You found that the spline with 3 df flattens the peak, with a bias of [[stiff_bias:.2f]].",
        "You found that the standard deviation grows with df.",
        "You found that coverage is very low when the bias is large.",
        "You said that a confidence interval allows for variance, and not for bias.",
    ],
)
def bias_at_a_peak() -> None:
    r"""With 3 degrees of freedom the bias is [[stiff_bias:.2f]], the standard deviation is
    [[stiff_sd:.2f]], and the coverage is [[stiff_held:.0%]]. This spline cannot make so narrow a
    peak, so it gives nearly the same wrong answer every time.

    With 8, the bias is [[middle_bias:.2f]], the standard deviation [[middle_sd:.2f]] and the
    coverage [[middle_held:.0%]]. With 24 they are [[loose_bias:.2f]], [[loose_sd:.2f]] and
    [[loose_held:.0%]]. There was hardly any bias left to remove, and each piece now rests on about
    three observations, so only the variance has grown.

    A confidence interval is centred on the fitted curve, and its width allows for variance alone.
    So too many columns give an interval that is wide but valid, and too few give one that is narrow
    and biased. When an interval matters, prefer too many columns to too few.
    """
    rng = np.random.default_rng(17)
    x = np.linspace(0, 1, 80)
    truth = np.exp(-50 * (x - 0.5) ** 2)
    samples = truth + rng.normal(0, 0.2, size=(150, 80))

    results = {}
    for df in (3, 8, 24):
        peaks = []
        for y in samples:
            fit = lt.lm(f"y ~ ns(x, df = {df})", {"x": x, "y": y})
            peaks.append(fit.predict({"x": [0.5]}, interval="confidence").iloc[0])
        estimate, lower, upper = np.array(peaks).T
        held = np.mean((lower <= 1) & (upper >= 1))
        results[df] = estimate.mean() - 1, estimate.std(ddof=1), held

    stiff_bias, stiff_sd, stiff_held = results[3]
    middle_bias, middle_sd, middle_held = results[8]
    loose_bias, loose_sd, loose_held = results[24]


@exercise.problem(
    "P17.4",
    points=[
        "You compared lines with curves, on left-out rows or by one F test.",
        "You drew each curve with its partial residuals.",
        "You gave differences between chosen values, and no spline coefficients.",
        "You checked the most influential day.",
        "You mentioned the [[missing]] missing days, the unequal spread, or the order in time.",
    ],
)
def ozone_curves() -> None:
    r"""Ozone is missing on [[missing]] days, which leaves [[count]]. That is enough for a few
    columns each, so we fix df at 3. The root mean square error on left-out days is
    [[line_error:.1f]] parts per billion for two lines, and [[curve_error:.1f]] for two curves. So
    the curves help. `lt.plot.terms(fit)` draws them.

    At a given wind, mean ozone rises by [[cool:.0f]] from 60 to 75 °F, and by [[hot:.0f]] from 75
    to 90. At a given temperature, it falls by [[calm:.0f]] from 5 to 10 mph, and by only
    [[windy:.0f]] from 10 to 15. High ozone goes with hot, still days.

    Only [[still_days]] days have a wind under 4 mph, so that end of the curve is uncertain. Without
    the day of largest Cook's distance, the fall from 5 to 10 mph is [[calm_again:.0f]]. So the
    direction is clear, but one day has a large influence on the size. The spread grows with the
    mean, and the days are consecutive, so the usual bands are not reliable. A model for log ozone
    is a good alternative, which would answer in percentages.
    """
    air = lt.load("airquality")
    missing = air["Ozone"].isna().sum()
    air = air.dropna(subset="Ozone")
    count = len(air)
    still_days = (air["Wind"] < 4).sum()

    formula = "Ozone ~ ns(Temp, df = 3) + ns(Wind, df = 3)"
    fit = lt.lm(formula, air)
    lines = lt.lm("Ozone ~ Temp + Wind", air)
    line_error, curve_error = np.sqrt(lt.cross_validate(lines, fit).tidy()["mse"])

    cool, hot = np.diff(fit.predict({"Temp": [60, 75, 90], "Wind": [10, 10, 10]}))
    winds = {"Temp": [80, 80, 80], "Wind": [5, 10, 15]}
    calm, windy = -np.diff(fit.predict(winds))

    worst = fit.influence()["cooks_d"].idxmax()
    calm_again = -np.diff(lt.lm(formula, air.drop(worst)).predict(winds))[0]
