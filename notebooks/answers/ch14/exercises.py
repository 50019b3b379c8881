"""Exercises on weights, robust standard errors and resampling."""

from itertools import combinations

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

COVERAGE = "Measuring coverage by simulation"
ROBUST = "Robust standard errors"
WEIGHTS = "Weighted least squares"
BOOTSTRAP = "The bootstrap"
PERMUTATION = "Permutation tests"
CHOOSING = "Choosing a remedy"


@exercise.value(
    "14.1",
    hints=[
        "How many true standard errors does the interval reach on each side?",
        "Find the normal probability between minus that number and plus it.",
    ],
)
def coverage_of_half() -> object:
    """The interval reaches only 0.98 true standard errors each way, and a normal estimate is that
    close to the truth about two times in three."""
    reach = 1.96 / 2
    return stats.norm.cdf(reach) - stats.norm.cdf(-reach)


coverage_of_half.mistake(
    lambda: 0.95 / 2,
    "Half the width keeps more than half the coverage: the normal density is highest at its "
    "centre.",
    reread=COVERAGE,
)
coverage_of_half.mistake(
    lambda reach: stats.norm.cdf(reach),
    "You removed one tail, but the true value can lie on either side of the interval.",
    reread=COVERAGE,
)
coverage_of_half.mistake(
    lambda answer: 100 * answer, "That is a percentage. Give it as a proportion.", reread=COVERAGE
)
coverage_of_half.mistake(
    lambda answer: 1 - answer,
    "That is how often the interval excludes the true value.",
    reread=COVERAGE,
)


@exercise.value(
    "14.2",
    hints=[
        "Centre x, and divide by its sum of squares to get the multipliers a.",
        "Multiply each residual by its a. Then square, add, and take the root.",
    ],
)
def hc0_by_hand() -> object:
    """The multipliers are (−2, −1, 0, 1, 2) / 10, so the sum of a²e² is 34/100. The middle residual
    does not count at all, because its multiplier is zero."""
    multipliers = np.array([-2, -1, 0, 1, 2]) / 10
    residuals = np.array([2, -1, -2, -1, 2])
    return np.sqrt((multipliers**2 * residuals**2).sum())


hc0_by_hand.mistake(
    lambda answer: answer**2, "That is the variance. Take its square root.", reread=ROBUST
)
hc0_by_hand.mistake(
    lambda multipliers, residuals: np.sqrt(residuals @ residuals / 3 * multipliers @ multipliers),
    "That is the usual standard error, which pools the residuals. Pair each with its own a.",
    reread=ROBUST,
)
hc0_by_hand.mistake(
    lambda multipliers, residuals: np.linalg.norm(
        multipliers * residuals / (0.8 - 10 * multipliers**2)
    ),
    "That is HC3. HC0 makes no correction for leverage.",
    reread=ROBUST,
)


def _fan(rng: np.random.Generator) -> tuple[Array, Array]:
    X = np.column_stack([np.ones(15), rng.uniform(1, 5, size=(15, 2))])
    return X, X @ [4, 2, -1] + X[:, 1] * rng.normal(size=15)


def _sandwich(X: Array, y: Array, power: float) -> object:
    """Robust standard errors from the residuals over (1 − h) to this power."""
    A = np.linalg.pinv(X)
    return np.linalg.norm(A * (y - X @ A @ y) / (1 - np.diag(X @ A)) ** power, axis=1)


@exercise.function(
    "14.3",
    inputs=_fan,
    hints=[
        "Find the matrix A first. The coefficients are Ay, and the hat matrix is XA.",
        "Each variance is a row of A, squared, times the squared leave-one-out prediction errors.",
    ],
)
def hc3_errors(X: Array, y: Array) -> object:
    """With X = QR, the multipliers are A = R⁻¹Qᵀ. Only the sandwich's diagonal is needed, and each
    entry of it is the sum of a² times the squared leave-one-out prediction error."""
    Q, R = np.linalg.qr(X)
    A = np.linalg.solve(R, Q.T)
    e = y - X @ (A @ y)
    h = (Q**2).sum(axis=1)
    left_out = e / (1 - h)
    return np.sqrt(A**2 @ left_out**2)


hc3_errors.mistake(
    lambda X, y: _sandwich(X, y, 0),
    "That is HC0. HC3 enlarges each residual to allow for its leverage.",
    reread=ROBUST,
)
hc3_errors.mistake(
    lambda X, y: _sandwich(X, y, 0.5),
    "That is HC2. For HC3, divide each residual by 1 − h before you square it.",
    reread=ROBUST,
)
hc3_errors.mistake(
    lambda X, y: hc3_errors(X, y) ** 2,
    "Those are the variances. Take their square roots.",
    reread=ROBUST,
)


@exercise.value(
    "14.4",
    hints=["`confint` takes the same `vcov=` as `tidy`.", "Read the row for education."],
    tolerance=0.001,  # The answer may be worked from a fit's printed digits.
)
def robust_income_interval() -> object:
    """Incomes scatter more among the well-educated occupations, so the HC3 interval is wider than
    the usual one, about the same estimate."""
    earnings = lt.lm("income ~ education", lt.load("prestige"))
    education = earnings.confint(vcov="HC3").tidy().iloc[1]
    lower, upper = education["conf_low"], education["conf_high"]
    return lower, upper


robust_income_interval.mistake(
    lambda earnings: tuple(earnings.confint().tidy().iloc[1][["conf_low", "conf_high"]]),
    "That is the usual interval, which assumes one variance for every occupation.",
    reread=ROBUST,
)
robust_income_interval.mistake(
    lambda earnings: tuple(earnings.confint(vcov="HC0").tidy().iloc[1][["conf_low", "conf_high"]]),
    "That is the HC0 interval, which tends to be a little too narrow.",
    reread=ROBUST,
)


@exercise.value(
    "14.5",
    hints=[
        "The most precise instrument should count most. By how much?",
        "Each weight is one over a variance, and you were given standard deviations.",
    ],
)
def three_instruments() -> object:
    """The variances are 1, 4 and 16, so the weights are 1, 1/4 and 1/16. The estimate stays close
    to the reading of the most precise instrument."""
    readings, sds = np.array([10, 20, 16]), np.array([1, 2, 4])
    return np.average(readings, weights=1 / sds**2)


three_instruments.mistake(
    lambda readings, sds: np.average(readings, weights=1 / sds),
    "You weighted by one over the standard deviation. A weight is one over the variance.",
    reread=WEIGHTS,
)
three_instruments.mistake(
    lambda readings, sds: np.average(readings, weights=sds**2),
    "You gave the noisiest instrument the most weight.",
    reread=WEIGHTS,
)
three_instruments.mistake(
    lambda readings: readings.mean(),
    "That is the plain mean, which gives all three the same weight.",
    reread=WEIGHTS,
)


@exercise.value(
    "14.6",
    hints=[
        'Group by speed, and use `.agg(["mean", "size"])` on `dist`.',
        "A mean of m readings has variance σ²/m, and a weight is one over a variance.",
    ],
)
def means_with_weights() -> object:
    """Each mean is weighted by its count. The slope is then exactly that of all 50 cars, because
    the scatter within a speed adds the same amount to the RSS of every line."""
    at_each_speed = lt.load("cars").groupby("speed", as_index=False)
    per_speed = at_each_speed.agg(dist=("dist", "mean"), count=("dist", "size"))
    return lt.lm("dist ~ speed", per_speed, weights="count").coef["speed"]


means_with_weights.mistake(
    lambda per_speed: lt.lm("dist ~ speed", per_speed, weights=per_speed["count"] ** 0.5).coef.iloc[
        1
    ],
    "√m is what multiplies the row, and `lm` takes that root itself. Give it the weight.",
    reread=WEIGHTS,
)
means_with_weights.mistake(
    lambda per_speed: lt.lm("dist ~ speed", per_speed).coef["speed"],
    "Without weights, a mean of five cars counts no more than a single car.",
    reread=WEIGHTS,
)
means_with_weights.mistake(
    lambda per_speed: lt.lm("dist ~ speed", per_speed, weights=1 / per_speed["count"]).coef.iloc[1],
    "1/m is the mean's relative variance. The weight is one over that.",
    reread=WEIGHTS,
)


@exercise.value(
    "14.7",
    tolerance=0.06,
    hints=[
        "Which kind of resampling keeps each car's residual with its own horsepower?",
        "Call `lt.bootstrap`, and take the standard deviation of the `hp` column of `.draws`.",
    ],
)
def bootstrap_of_cars() -> object:
    """Resampling cases keeps each car's values together. The result is well above the usual
    standard error, since the slope depends heavily on whether the most powerful car is drawn."""
    economy = lt.lm("mpg ~ hp", lt.load("mtcars"))
    return lt.bootstrap(economy, 5000, kind="cases", seed=1).draws["hp"].std()


bootstrap_of_cars.mistake(
    lambda economy: economy.tidy()["std_error"][1],
    "That matches the usual standard error, as resampling residuals does. Resample whole cars.",
    reread=BOOTSTRAP,
)
bootstrap_of_cars.mistake(
    lambda economy: economy.tidy(vcov="HC3")["std_error"][1],
    "That matches HC3, which is larger here. Use the spread of the resampled slopes.",
    reread=BOOTSTRAP,
)
bootstrap_of_cars.mistake(
    lambda answer: answer / np.sqrt(5000),
    "The draws' standard deviation is already the standard error. Do not divide it again.",
    reread=BOOTSTRAP,
)


@exercise.value(
    "14.8",
    hints=[
        "The five values total 35, so the gap depends only on the sum of the fed pair.",
        "A pair that sums to 14 gives no gap. Count the pairs as far from 14 as the real one is.",
    ],
)
def exact_permutation() -> object:
    """The real pair sums to 21, which is 7 above the no-gap sum of 14. The pair 1 and 6 is just as
    far below, and no other is as extreme. With so few plants, p can never be below 1/10."""
    excess = np.array([sum(pair) - 14 for pair in combinations([1, 6, 7, 9, 12], 2)])
    return np.mean(np.abs(excess) >= 7)


exact_permutation.mistake(
    lambda excess: np.mean(excess >= 7),
    "You counted one labelling. Count the real one, and equal gaps in the other direction too.",
    reread=PERMUTATION,
)
exact_permutation.mistake(
    lambda excess: np.mean(np.abs(excess) > 7),
    "Ties count, and the real labelling ties with itself, so the p-value cannot be zero.",
    reread=PERMUTATION,
)
exact_permutation.mistake(
    lambda excess: (1 + np.sum(np.abs(excess) >= 7)) / 11,
    "Adding 1 is for random shuffles. A complete list already holds the real labelling.",
    reread=PERMUTATION,
)


@exercise.choice(
    "14.9",
    hints=[
        "Which of the chapter's simulated worlds is like this experiment?",
        "What was assigned at random: fish, or tanks?",
    ],
)
def fish_in_tanks() -> str:
    """Fish in one tank share its conditions, so the experiment has eight independent units. The
    other three analyses all treat it as having 200."""
    return "d"


fish_in_tanks.option(
    "a", "HC3 allows unequal variances, but still needs uncorrelated errors.", reread=CHOOSING
)
fish_in_tanks.option(
    "b", "Drawing fish one at a time treats those in one tank as independent.", reread=CHOOSING
)
fish_in_tanks.option(
    "c",
    "A shuffle must imitate the real assignment, which gave diets to whole tanks.",
    reread=PERMUTATION,
)


@exercise.choice(
    "14.10",
    hints=[
        "Which numbers in the table change with `vcov=`, and which stay?",
        "The jeweller's prices curved too. What did her robust interval cover?",
    ],
)
def what_the_sandwich_mends() -> str:
    """HC3 changes only the standard errors. With randomly sampled observations, they describe how
    the best straight line varies between samples, but that line is as far from the curve as
    before."""
    return "b"


what_the_sandwich_mends.option(
    "a", "That is what weights do. HC3 leaves every coefficient as it was.", reread=ROBUST
)
what_the_sandwich_mends.option(
    "c", "The intervals surround a line, and more data will shrink them onto it.", reread=ROBUST
)
what_the_sandwich_mends.option(
    "d",
    "HC3 concerns the coefficients. It gives no variance for a new observation's error.",
    reread=ROBUST,
)
