"""Exercises on splines, lack of fit and additive models."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

STICKS = "Broken sticks"
CUBIC = "Cubic splines"
PRUNING = "A common mistake: pruning a spline by its p-values"
NATURAL = "Natural splines"
CHOOSING = "Choosing the degrees of freedom"
READING = "Reading the curve"
LACK_OF_FIT = "Lack of fit against pure error"
ADDITIVE = "Additive models and partial residuals"


@exercise.value(
    "17.1",
    hints=[
        "At x = 7, which hinges are still zero?",
        "The slope is that of x, plus the coefficient of every knot that has been passed.",
    ],
)
def read_a_stick() -> object:
    """At 7 only the first hinge is active. At 12 both are, so the slope has changed twice: from 2
    to −1, and then to 3."""
    value = 5 + 2 * 7 - 3 * (7 - 4)
    slope = 2 - 3 + 4
    return value, slope


read_a_stick.mistake(
    lambda value: (value, 4),
    "A hinge's coefficient is the change of slope. Add it to the slope before the knot.",
    reread=STICKS,
)
read_a_stick.mistake(
    lambda value, slope: (value + 4 * (7 - 10), slope),
    "Before its knot a hinge is zero, and never negative.",
    reread=STICKS,
)


@exercise.function(
    "17.2",
    inputs=lambda rng: (rng.uniform(0, 10, 12), np.sort(rng.uniform(2, 8, rng.integers(2, 5)))),
    hints=[
        "Start a list with the ones and x. Append one column for each knot.",
        "A hinge is `np.maximum(x - knot, 0)`, and `np.column_stack` joins the list.",
    ],
)
def stick_matrix(x: Array, knots: Array) -> object:
    """The first two columns make a line. Each hinge is zero up to its knot and then grows with x,
    so it changes the slope there without a jump."""
    columns = [np.ones(len(x)), x]
    for knot in knots:
        columns.append(np.maximum(x - knot, 0))
    return np.column_stack(columns)


stick_matrix.mistake(
    lambda x, knots: np.column_stack([np.ones(len(x)), x, *(x - knot for knot in knots)]),
    "Those columns are lines, so they are aliased. Replace their negative values by zero.",
    reread=STICKS,
)
stick_matrix.mistake(
    lambda x, knots: np.column_stack([np.ones(len(x)), x, *(x * (x > knot) for knot in knots)]),
    "Those columns jump at the knot. A hinge starts from zero: subtract the knot.",
    reread=STICKS,
)


@exercise.value(
    "17.3",
    hints=["How many coefficients has one cubic?", "Each knot adds one cubed hinge."],
)
def count_coefficients() -> object:
    """One cubic has four coefficients, and each knot adds one. Equally, six cubics have 24, and
    each of the five joins imposes three conditions."""
    return 4 + 5


count_coefficients.mistake(
    lambda: 24, "That is for six separate cubics. Ours must join smoothly.", reread=CUBIC
)
count_coefficients.mistake(
    lambda: 8, "That is the number of columns from `bs`. Count the intercept too.", reread=CUBIC
)


@exercise.value(
    "17.4",
    hints=[
        "The larger model is `prestige ~ bs(income, knots = 8000)`.",
        "Give `lt.anova` both fits, with the line first.",
    ],
)
def does_prestige_bend() -> object:
    """The spline has three more coefficients than the line, and F tests them together. It is far
    above 1, so the relationship bends."""
    jobs = lt.load("prestige")
    as_line = lt.lm("prestige ~ income", jobs)
    as_curve = lt.lm("prestige ~ bs(income, knots = 8000)", jobs)
    return lt.anova(as_line, as_curve).tidy()["statistic"][1]


does_prestige_bend.mistake(
    lambda as_curve: lt.anova(as_curve).tidy()["statistic"][0],
    "That compares the spline with no predictor at all. Compare it with the line.",
    reread=PRUNING,
)
does_prestige_bend.mistake(
    lambda as_line, as_curve: lt.anova(as_line, as_curve).tidy()["p_value"][1],
    "That is the p-value. Give the F statistic.",
    reread=PRUNING,
)


@exercise.choice(
    "17.5",
    hints=[
        "The last boundary knot is at age 12. What rule holds beyond it?",
        "Straight is not the same as flat.",
    ],
)
def beyond_the_boundary() -> str:
    """Beyond its last knot a natural spline keeps the slope that it had there. That gives an adult
    of about three metres: the extrapolation is straight, and still wrong."""
    return "b"


beyond_the_boundary.option(
    "a", "It is the bending that stops at the boundary, and not the slope.", reread=NATURAL
)
beyond_the_boundary.option(
    "c",
    "No cubic piece goes beyond the boundary, and no data say that growth ends.",
    reread=NATURAL,
)


@exercise.value(
    "17.6",
    hints=[
        'The leverages are the column `"hat"` of `influence()`.',
        "Divide each residual by 1 − h. Then square, average, and take the root.",
    ],
)
def left_out_prestige() -> object:
    """Each observation pulls the curve towards itself, so its residual is smaller than its
    prediction error would be if it were left out. Dividing by 1 − h corrects for that."""
    by_income = lt.lm("prestige ~ ns(income, df = 3)", lt.load("prestige"))
    left_out = by_income.residuals / (1 - by_income.influence()["hat"])
    return np.sqrt(np.mean(left_out**2))


left_out_prestige.mistake(
    lambda by_income: np.sqrt(np.mean(by_income.residuals**2)),
    "That uses the residuals. Divide each residual by 1 − h first.",
    reread=CHOOSING,
)
left_out_prestige.mistake(
    lambda answer: answer**2, "That is the mean square. Take its root.", reread=CHOOSING
)


@exercise.value(
    "17.7",
    hints=[
        "No coefficient answers this. Use `predict` at the four incomes.",
        "Subtract the fitted value at the lower income of each pair from that at the higher.",
    ],
    tolerance=0.003,
)
def two_rises() -> object:
    """A curve has no single slope, so we report differences between chosen values. The same 5,000
    dollars go with far more prestige at low incomes than at high ones, where there are few
    observations."""
    by_income = lt.lm("prestige ~ ns(income, df = 3)", lt.load("prestige"))
    heights = by_income.predict({"income": [5000, 10000, 15000, 20000]}).to_numpy()
    poorer = heights[1] - heights[0]
    richer = heights[3] - heights[2]
    return poorer, richer


two_rises.mistake(
    lambda heights: (heights[1], heights[3]),
    "Those are heights of the curve. Subtract its height at the lower income from each.",
    reread=READING,
)
two_rises.mistake(
    lambda poorer, richer: (-poorer, -richer),
    "Subtract the other way round: the higher income's value comes first.",
    reread=READING,
)


@exercise.value(
    "17.8",
    hints=[
        "The means are 2, 8 and 8, and the line gives 3, 6 and 9. Each applies to two rows.",
        "Lack of fit has 3 − 2 degrees of freedom, and pure error has 6 − 3.",
    ],
)
def lack_of_fit_by_hand() -> object:
    """Every row is 1 from its own mean, so the pure error is 6. The means differ from the line by
    −1, 2 and −1, and each counts for two rows, so the lack of fit is 12."""
    pure = 6 * 1**2
    lack = 2 * (1**2 + 2**2 + 1**2)
    return (lack / (3 - 2)) / (pure / (6 - 3))


lack_of_fit_by_hand.mistake(
    lambda answer: answer / 2,
    "The sum runs over rows, so each mean's distance from the line counts twice.",
    reread=LACK_OF_FIT,
)
lack_of_fit_by_hand.mistake(
    lambda lack, pure: lack / pure,
    "Divide each sum by its degrees of freedom before you take the ratio.",
    reread=LACK_OF_FIT,
)


@exercise.value(
    "17.9",
    hints=[
        "The larger model gives each dose a mean of its own.",
        "Compare `len ~ dose` with `len ~ factor(dose)`, on the 30 rows.",
    ],
)
def juice_lack_of_fit() -> object:
    """Ten animals at each dose give a good estimate of pure error. The line is much further from
    their means than noise can explain, because the gain slows at the highest dose."""
    animals = lt.load("toothgrowth")
    juice = animals[animals["supp"] == "OJ"]
    as_line = lt.lm("len ~ dose", juice)
    as_means = lt.lm("len ~ factor(dose)", juice)
    return lt.anova(as_line, as_means).tidy()["statistic"][1]


juice_lack_of_fit.mistake(
    lambda as_line: lt.anova(as_line).tidy()["statistic"][0],
    "That tests whether the line has a slope. Compare the line with a mean for each dose.",
    reread=LACK_OF_FIT,
)
juice_lack_of_fit.mistake(
    lambda animals: lt.anova(
        lt.lm("len ~ dose", animals), lt.lm("len ~ factor(dose)", animals)
    ).tidy()["statistic"][1],
    "That uses all 60 animals. Keep those that had orange juice.",
    reread=LACK_OF_FIT,
)


@exercise.value(
    "17.10",
    hints=[
        "Subtract from y every part of the fit except that of x₁.",
        "Or find the ordinary residual, and add the part of x₁ to it.",
    ],
)
def partial_by_hand() -> object:
    """The fitted value is 66, so the residual is 5. The row is drawn that far above the curve for
    x₁, whose height there is 8."""
    residual = 71 - (60 + 8 - 2)
    return 8 + residual


partial_by_hand.mistake(
    lambda residual: residual,
    "That is the ordinary residual. Add the part of x₁ back.",
    reread=ADDITIVE,
)
partial_by_hand.mistake(
    lambda residual: residual - 2, "That is the partial residual for x₂.", reread=ADDITIVE
)
