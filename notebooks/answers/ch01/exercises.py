"""Exercises on correlation."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

DEFINITION = "From a cloud to a number"
SCALE = "How large can r be?"
TEST = "Could it be chance?"
INTERVAL = "An interval for the correlation"
RANKS = "Correlating ranks"
KENDALL = "Kendall's tau"
GROUPS = "Women and men apart"


@exercise.value(
    "1.1",
    hints=[
        "Find the two means, and write down each point's two deviations from them.",
        "The deviations of x are −2, −1, 1 and 2. Find those of y, and then Sxy, Sxx and Syy.",
    ],
)
def four_points() -> object:
    """The means are 3 and 5. The products of the deviations are 6, −1, −1 and 6, so Sxy = 10.
    With Sxx = 10 and Syy = 20, r = 10 / √200.
    """
    xs, ys = np.array([1, 2, 4, 5]), np.array([2, 6, 4, 8])
    dx, dy = xs - xs.mean(), ys - ys.mean()
    return np.sum(dx * dy) / np.sqrt(np.sum(dx**2) * np.sum(dy**2))


four_points.mistake(
    lambda dx, dy: np.sum(dx * dy) / 3,
    "That is the covariance. Divide it by both standard deviations to remove the units.",
    reread=DEFINITION,
)
four_points.mistake(
    lambda dx, dy: np.sum(dx * dy) / (np.sum(dx**2) * np.sum(dy**2)),
    "The denominator is the square root of Sxx × Syy, and you left out the root.",
    reread=DEFINITION,
)
four_points.mistake(
    lambda xs, ys: np.sum(xs * ys) / np.sqrt(np.sum(xs**2) * np.sum(ys**2)),
    "You multiplied the values themselves. The sums are of deviations from the means.",
    reread=DEFINITION,
)
four_points.mistake(
    lambda dx, dy: np.sum(dx * dy),
    "That is Sxy, the numerator. It still has to be divided by √(Sxx × Syy).",
    reread=DEFINITION,
)
four_points.mistake(
    lambda answer: answer * 4 / 3,
    "Your standard deviations divide by n, and your covariance by n − 1. Use n − 1 in both.",
    reread=DEFINITION,
)
four_points.mistake(
    lambda answer: answer * 3 / 4,
    "Your covariance divides by n, and your standard deviations by n − 1. Use n − 1 in both.",
    reread=DEFINITION,
)


@exercise.value(
    "1.2",
    hints=[
        "Take the steps one at a time: dividing by 100, changing the sign, and adding 2.",
        "A student is one standard deviation above the mean height. What is the gap's z-score?",
    ],
)
def doorway_gap() -> object:
    """Adding a constant changes no deviation, and dividing by 100 changes no z-score. The minus
    sign reverses every z-score, so r keeps its size and changes its sign.
    """
    survey = lt.load("survey")
    gap = 2 - survey["Height"] / 100
    return survey["Wr.Hnd"].corr(gap)


doorway_gap.mistake(
    lambda answer: -answer,
    "Units do not matter, but direction does: a taller student has a smaller gap.",
    reread=DEFINITION,
)
doorway_gap.mistake(
    lambda answer: answer / 100,
    "The covariance is divided by 100, but so is the standard deviation in the denominator.",
    reread=DEFINITION,
)
doorway_gap.mistake(
    lambda answer: 2 + answer / 100,
    "You converted r as if it were a height. It has no units, and cannot exceed 1.",
    reread=SCALE,
)


def _paired_sample(rng: np.random.Generator) -> tuple[Array, Array]:
    x = rng.normal(20, 3, size=rng.integers(8, 15))
    return x, 100 + rng.choice([-2, 2]) * x + rng.normal(0, 6, size=len(x))


@exercise.function(
    "1.3",
    inputs=_paired_sample,
    hints=[
        "Start with the two arrays of deviations, such as `x - x.mean()`.",
        "The form Sxy / √(Sxx × Syy) has no n in it, so there is no divisor to get wrong.",
    ],
)
def correlation(x: Array, y: Array) -> object:
    """Sum the products of the deviations, and divide by the root of the two sums of squares."""
    dx, dy = x - x.mean(), y - y.mean()
    return np.sum(dx * dy) / np.sqrt(np.sum(dx**2) * np.sum(dy**2))


correlation.mistake(
    lambda x, y: correlation(x, y) * len(x) / (len(x) - 1),
    "Your standard deviations divide by n, and your sum by n − 1. numpy's `std` needs `ddof=1`.",
    reread=DEFINITION,
)
correlation.mistake(
    lambda x, y: correlation(x, y) * (len(x) - 1) / len(x),
    "You divided the sum of products by n, but the standard deviations use n − 1.",
    reread=DEFINITION,
)
correlation.mistake(
    lambda x, y: np.cov(x, y)[0, 1],
    "That is the covariance, which still has the units of x and y.",
    reread=DEFINITION,
)
correlation.mistake(
    lambda x, y: np.sum(x * y) / np.sqrt(np.sum(x**2) * np.sum(y**2)),
    "You multiplied the values themselves. Subtract each mean first.",
    reread=DEFINITION,
)


@exercise.value(
    "1.4",
    hints=[
        "The statistic needs only r and n. How many degrees of freedom do 20 pairs leave?",
        "`stats.t.sf(t, df)` is the area of one tail. A two-sided p-value counts both.",
    ],
)
def small_study_test() -> object:
    """With 18 degrees of freedom, t = 0.4 × √18 / √0.84. The p-value is above 0.05: unrelated
    variables give a correlation this far from zero in about one such study in twelve.
    The evidence is weak, but that does not show that the true correlation is zero.
    """
    r_study, n_study = 0.4, 20
    t_study = r_study * np.sqrt(n_study - 2) / np.sqrt(1 - r_study**2)
    p_study = 2 * stats.t.sf(abs(t_study), df=n_study - 2)
    return t_study, p_study


# The p-value may come from t as it is written down, with three digits.
small_study_test.accept(lambda t_study: (t_study, 2 * stats.t.sf(round(t_study, 2), df=18)))
small_study_test.mistake(
    lambda t_study, p_study: (t_study, p_study / 2),
    "That p-value is one tail. A correlation as far below zero would be just as surprising.",
    reread=TEST,
)
small_study_test.mistake(
    lambda t_study: (t_study, 2 * stats.norm.sf(t_study)),
    "You used the normal distribution. Student's t has heavier tails, which matters when n is 20.",
    reread=TEST,
)
small_study_test.mistake(
    lambda t_study: (t := t_study * np.sqrt(19 / 18), 2 * stats.t.sf(t, 19)),
    "You used n − 1. Any two points lie on a line, so a correlation has n − 2 degrees of freedom.",
    reread=TEST,
)
small_study_test.mistake(
    lambda t_study: (t_study, 2 * stats.t.sf(t_study, 19)),
    "Your t is right, but its p-value uses n − 1 degrees of freedom. A correlation has n − 2.",
    reread=TEST,
)
small_study_test.mistake(
    lambda t_study, p_study: (t_study, 2 - p_study),
    "A probability cannot exceed 1. You doubled the area below t: `sf` gives the area above it.",
    reread=TEST,
)
small_study_test.mistake(
    lambda t_study: (t := t_study * np.sqrt(20 / 18), 2 * stats.t.sf(t, 18)),
    "Your numerator has √n. It should have the root of the degrees of freedom, n − 2.",
    reread=TEST,
)


@exercise.value(
    "1.5",
    hints=[
        "Move to Fisher's scale with `np.arctanh`, and build the interval there.",
        "The margin is 1.96 / √(n − 3). Transform both ends back with `np.tanh`.",
    ],
    tolerance=0.004,  # 1.96 may stand for the exact quantile.
)
def small_study_interval() -> object:
    """Add and subtract the margin on Fisher's scale, and then transform the ends back. The
    interval includes zero, which agrees with a p-value above 0.05. It includes strong correlations
    too, so a sample of twenty gives a very imprecise estimate.
    """
    r_study, n_study = 0.4, 20
    z_study = np.arctanh(r_study)
    z_margin = stats.norm.ppf(0.975) / np.sqrt(n_study - 3)
    lower, upper = np.tanh(z_study - z_margin), np.tanh(z_study + z_margin)
    return lower, upper


small_study_interval.mistake(
    lambda z_study, z_margin: (z_study - z_margin, z_study + z_margin),
    "Those ends are still on Fisher's scale. Turn them back into correlations with tanh.",
    reread=INTERVAL,
)
small_study_interval.mistake(
    lambda r_study, z_margin: (r_study - z_margin, r_study + z_margin),
    "You put the margin around r. That standard error belongs to z = atanh(r).",
    reread=INTERVAL,
)
small_study_interval.mistake(
    lambda z_study: tuple(np.tanh(z_study + np.array([-1.96, 1.96]) / np.sqrt(18))),
    "The test uses n − 2, but the standard error of Fisher's z uses n − 3.",
    reread=INTERVAL,
)
small_study_interval.mistake(
    lambda z_study: tuple(np.tanh(z_study + np.array([-1.96, 1.96]) / np.sqrt(20))),
    "You divided by √n, as for a mean. The standard error of Fisher's z uses n − 3.",
    reread=INTERVAL,
)
small_study_interval.mistake(
    lambda r_study, z_margin: (np.tanh(r_study - z_margin), np.tanh(r_study + z_margin)),
    "You applied tanh at the end, but did not apply atanh first. Start from z = atanh(r).",
    reread=INTERVAL,
)


@exercise.value(
    "1.6",
    hints=[
        "Five runners make ten pairs. In how many did the two runners change order?",
        "For each number in 3, 1, 2, 5, 4, count the smaller numbers to its right. Together "
        "those are the discordant pairs.",
    ],
)
def two_races() -> object:
    """Three of the ten pairs changed order: runner 1 with runners 2 and 3, and runner 4 with
    runner 5. The other seven are concordant, and there are no ties.
    """
    same_order, changed_order = 7, 3
    return (same_order - changed_order) / (same_order + changed_order)


two_races.mistake(
    lambda same_order, changed_order: same_order / (same_order + changed_order),
    "That is the share of concordant pairs. Tau subtracts the share of discordant ones.",
    reread=KENDALL,
)
two_races.mistake(
    lambda: np.corrcoef([1, 2, 3, 4, 5], [3, 1, 2, 5, 4])[0, 1],
    "That is Spearman's correlation, or else a miscount. Check the order of all ten pairs.",
    reread=KENDALL,
)
two_races.mistake(
    lambda answer: -answer,
    "The sign is reversed. A pair is concordant when it has the same order in both races.",
    reread=KENDALL,
)
two_races.mistake(
    lambda same_order, changed_order: same_order - changed_order,
    "That is C − D. Divide it by the number of pairs.",
    reread=KENDALL,
)


@exercise.choice(
    "1.7",
    hints=[
        "If one animal is heavier than another, is its logarithm larger too?",
        "Ask what a logarithm does to the ranks, and then what it does to the z-scores.",
    ],
)
def taking_logs() -> str:
    """A logarithm keeps values in order, so the ranks and Spearman's correlation stay the same.
    It changes their spacing, and brings the largest animals closer to the rest, so the z-scores
    and Pearson's r change.
    """
    return "c"


taking_logs.option(
    "a", "A logarithm changes the values, but does it change their order?", reread=RANKS
)
taking_logs.option("b", "It is the opposite. Which one depends only on the order?", reread=RANKS)
taking_logs.option(
    "d",
    "A change of units does not change z-scores, but a logarithm is not a linear change.",
    reread=DEFINITION,
)


@exercise.choice(
    "1.8",
    hints=[
        "Sketch a long, rising cloud, and cover all but its right-hand end.",
        "Compare the length of what is left with its width.",
    ],
)
def admitted_students() -> str:
    """Selection removes most of the cloud's length, but leaves the scatter about the trend.
    What remains is rounder, so r is nearer zero, though the relationship has not changed.
    """
    return "a"


admitted_students.option(
    "b",
    "Deviations are taken from the group's own means, so high scores on both do not raise r.",
    reread=GROUPS,
)
admitted_students.option(
    "c",
    "Rescaling keeps every point. Selecting removes points, and changes the cloud's shape.",
    reread=GROUPS,
)
admitted_students.option(
    "d",
    "A random tenth would give about the same r, less precisely. This tenth is not random.",
    reread=GROUPS,
)


@exercise.value(
    "1.9",
    hints=[
        "The points make a U. Which of the four quarters do they fall in?",
        "Compare the product of deviations at x = −2 with the one at x = 2.",
    ],
)
def parabola() -> object:
    """Each product on the left of the U cancels its mirror image on the right, so Sxy = 0.
    A correlation of zero means no straight-line trend. It does not mean no relationship.
    """
    xs = np.array([-2, -1, 0, 1, 2])
    return round(np.corrcoef(xs, xs**2)[0, 1], 10)


parabola.mistake(
    lambda: 1,
    "The relationship is perfect, but r is 1 only for points on a rising straight line.",
    reread=SCALE,
)
parabola.mistake(
    lambda: -1,
    "Only the left half falls, and r is −1 only for points on a falling straight line.",
    reread=SCALE,
)


@exercise.value(
    "1.10",
    hints=[
        "Choose the two columns first, and only then drop the rows with missing values.",
        '`lt.cor_test(...).estimate` is the correlation. Pass `method="spearman"` for the ranks.',
    ],
)
def wind_and_ozone() -> object:
    """Ozone is missing on 37 of the 153 days. On the rest, windier days tend to have less of it.
    A plot shows a curve that falls steeply and then flattens, which neither number reveals.
    """
    air = lt.load("airquality")
    readings = air[["Wind", "Ozone"]].dropna()
    days = len(readings)
    pearson_r = lt.cor_test("~ Wind + Ozone", data=readings).estimate
    spearman_r = lt.cor_test("~ Wind + Ozone", data=readings, method="spearman").estimate
    return days, pearson_r, spearman_r


wind_and_ozone.mistake(
    lambda air, pearson_r, spearman_r: (len(air), pearson_r, spearman_r),
    "You counted every day, but a day with no ozone reading is not a complete pair.",
    reread="The pandas you need",
    chapter=0,
)
wind_and_ozone.mistake(
    lambda days, pearson_r, spearman_r: (days - 2, pearson_r, spearman_r),
    "Your count is the degrees of freedom, which are two fewer than the pairs.",
    reread=TEST,
)
wind_and_ozone.mistake(
    lambda air: (
        len(whole := air.dropna()),
        whole["Wind"].corr(whole["Ozone"]),
        whole["Wind"].corr(whole["Ozone"], method="spearman"),
    ),
    "Calling `dropna` on every column also dropped days that lack only a sunshine reading.",
    reread="The pandas you need",
    chapter=0,
)
wind_and_ozone.mistake(
    lambda days, pearson_r, spearman_r: (days, spearman_r, pearson_r),
    "The two correlations are swapped. Spearman's is the one computed on ranks.",
    reread=RANKS,
)
