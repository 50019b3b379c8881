"""Exercises on factors and their codings."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

INDICATORS = "Indicator (dummy) variables"
T_TEST = "The two-sample t-test is a linear model"
BASELINE = "Choosing the baseline"
SIX_FEEDS = "Six feeds need five indicators"
GROUP_MEANS = "Fitted values are group means"
CODINGS = "Other codings of the same model"
ORDERED = "Ordered factors"
NUMBERS = "A common mistake: numbers that are really groups"


@exercise.value(
    "6.1",
    hints=[
        "The indicator is 0 in the shade and 1 in the sun.",
        "What must be added to the intercept to reach the mean in the sun?",
    ],
)
def seedling_coefficients() -> object:
    """The intercept is the baseline's mean. The other coefficient is the difference of the other
    level's mean from it: sun minus shade."""
    shade, sun = 14, 19
    intercept = shade
    light_sun = sun - shade
    return intercept, light_sun


seedling_coefficients.mistake(
    lambda shade, sun: (shade, sun),
    "Those are the two means, but the indicator's coefficient is added to the intercept.",
    reread=INDICATORS,
)
seedling_coefficients.mistake(
    lambda shade, sun: (shade, shade - sun),
    "The sign is reversed. The coefficient is the mean in the sun minus the baseline's mean.",
    reread=INDICATORS,
)
seedling_coefficients.mistake(
    lambda shade, sun: ((shade + sun) / 2, sun - shade),
    "The intercept is the mean where the indicator is 0, not the average of both groups.",
    reread=INDICATORS,
)
seedling_coefficients.mistake(
    lambda shade, sun: (sun, shade - sun),
    "Those are the coefficients with the sun as the baseline. The baseline is the shade.",
    reread=INDICATORS,
)


@exercise.value(
    "6.2",
    hints=[
        "The model has one variance for both groups. Estimate that first.",
        "Weight each group's variance by its size minus one, then use √(1/n₀ + 1/n₁).",
    ],
)
def pooled_standard_error() -> object:
    """Pool the variances, weighting each by its degrees of freedom. Each mean has that variance
    divided by its group's size, and the two add."""
    pooled = (4 * 2**2 + 14 * 5**2) / (5 + 15 - 2)
    return np.sqrt(pooled * (1 / 5 + 1 / 15))


pooled_standard_error.mistake(
    lambda: np.sqrt(2**2 / 5 + 5**2 / 15),
    "That is Welch's standard error, which gives each group its own variance. `lm` pools them.",
    reread=T_TEST,
)
pooled_standard_error.mistake(
    lambda: np.sqrt((2**2 + 5**2) / 2 * (1 / 5 + 1 / 15)),
    "You averaged the variances equally, but the larger group should have more weight.",
    reread=T_TEST,
)
pooled_standard_error.mistake(
    lambda pooled: np.sqrt(pooled),
    "That is σ̂, the spread of single values. A difference of means varies less.",
    reread=T_TEST,
)
pooled_standard_error.mistake(
    lambda answer: answer**2,
    "That is the variance of the difference. A standard error is its square root.",
    reread=T_TEST,
)
pooled_standard_error.mistake(
    lambda: (4 * 2 + 14 * 5) / 18 * np.sqrt(1 / 5 + 1 / 15),
    "You pooled the standard deviations. It is their squares, the variances, that are pooled.",
    reread=T_TEST,
)
pooled_standard_error.mistake(
    lambda: np.sqrt((5 * 2**2 + 15 * 5**2) / 20 * (1 / 5 + 1 / 15)),
    "You weighted each variance by its n. Its weight is its degrees of freedom, n − 1.",
    reread=T_TEST,
)


@exercise.value(
    "6.3",
    hints=[
        "The group means do not depend on the baseline. Recover the two that you need.",
        "Each mean is the old intercept plus that feed's old coefficient.",
    ],
)
def horsebean_baseline() -> object:
    """The new intercept is the horsebean mean. Linseed minus horsebean is the difference of their
    old coefficients, because the casein mean cancels."""
    old = lt.lm("weight ~ feed", lt.load("chickwts")).coef
    intercept = old["(Intercept)"] + old["feedhorsebean"]
    feed_linseed = old["feedlinseed"] - old["feedhorsebean"]
    return intercept, feed_linseed


horsebean_baseline.mistake(
    lambda answer, old: (answer[0], old["feedlinseed"]),
    "That still compares linseed with casein. Every difference is measured from the new baseline.",
    reread=BASELINE,
)
horsebean_baseline.mistake(
    lambda answer: (answer[0], -answer[1]),
    "You have horsebean minus linseed. A coefficient is its own level minus the baseline.",
    reread=BASELINE,
)
horsebean_baseline.mistake(
    lambda answer: (answer[0], sum(answer)),
    "Your second number is the linseed mean, but the coefficient is a difference of means.",
    reread=SIX_FEEDS,
)
horsebean_baseline.mistake(
    lambda answer, old: (old["(Intercept)"], answer[1]),
    "Your intercept is still the casein mean. It should be the new baseline's mean.",
    reread=BASELINE,
)
horsebean_baseline.mistake(
    lambda answer, old: (old["feedhorsebean"], answer[1]),
    "Your intercept is horsebean's difference from casein, not the horsebean mean.",
    reread=SIX_FEEDS,
)


def shuffled_groups(rng: np.random.Generator) -> tuple[object, ...]:
    levels = rng.permutation(["ash", "beech", "elm", "oak", "yew"])[: rng.integers(3, 6)]
    return rng.permutation(np.repeat(levels, 3)), levels.tolist()


@exercise.function(
    "6.4",
    inputs=shuffled_groups,
    hints=[
        "`groups == level` is True in that level's rows, and True counts as 1.",
        "Make a list of columns that starts with `np.ones`, and pass it to `np.column_stack`.",
    ],
)
def treatment_matrix(groups: Array, levels: list[str]) -> object:
    """The first column is the intercept's column of ones. Each level after the baseline gets one
    indicator."""
    columns = [np.ones(len(groups))]
    for level in levels[1:]:  # every level but the baseline
        columns.append(groups == level)
    return np.column_stack(columns)


treatment_matrix.mistake(
    lambda groups, levels: np.column_stack([np.ones(len(groups)), groups[:, None] == levels]),
    "The baseline has an indicator too, so the indicators add up to the column of ones.",
    reread=SIX_FEEDS,
)
treatment_matrix.mistake(
    lambda groups, levels: 1.0 * (groups[:, None] == levels),
    "That is cell-means coding. Here the first column should be 1 in every row.",
    reread=SIX_FEEDS,
)
treatment_matrix.mistake(
    lambda groups, levels: treatment_matrix(groups, levels)[:, 1:],
    "The indicators are right, but the intercept's column is missing.",
    reread=SIX_FEEDS,
)
treatment_matrix.mistake(
    lambda groups, levels: treatment_matrix(groups, sorted(levels)),
    "You took the levels in alphabetical order. Keep the order of `levels`.",
    reread=BASELINE,
)


@exercise.choice(
    "6.5",
    hints=[
        "A row tests whether its coefficient is zero.",
        "For which chicks is every indicator 0?",
    ],
)
def what_a_row_tests() -> str:
    """The coefficient is the meatmeal mean minus the baseline's, and the baseline is casein. It
    is zero exactly when those two means are equal."""
    return "c"


what_a_row_tests.option(
    "a", "Treatment coding compares with one level, not with an overall mean.", reread=SIX_FEEDS
)
what_a_row_tests.option(
    "b",
    "Every row compares its level with the baseline, and not with the row above.",
    reread=SIX_FEEDS,
)
what_a_row_tests.option(
    "d", "No mean weight could be −46.7 g. The coefficient is a difference.", reread=INDICATORS
)


@exercise.value(
    "6.6",
    hints=[
        "Do the group sizes appear in the equations of sum coding?",
        "Find the intercept first. The last level has no coefficient of its own.",
    ],
)
def sum_coefficients() -> object:
    """The intercept is the unweighted average of the group means, whatever the groups' sizes. The
    other two coefficients are the distances of A and B from it."""
    abc = np.array([12, 18, 27])
    average = abc.mean()
    return [average, abc[0] - average, abc[1] - average]


def centred_on_everyone(abc: Array) -> list[float]:
    overall = np.average(abc, weights=[10, 10, 30])
    return [overall, *(abc[:2] - overall)]


sum_coefficients.mistake(
    centred_on_everyone,
    "You centred on the mean of all 50 members. Sum coding counts each group once.",
    reread=CODINGS,
)
sum_coefficients.mistake(
    lambda abc: [abc.mean(), *(abc[1:] - abc.mean())],
    "Those are the distances of B and C. Sum coding leaves out the last level, not the first.",
    reread=CODINGS,
)
sum_coefficients.mistake(
    lambda abc: [abc[0], *(abc[1:] - abc[0])],
    "That is treatment coding, with A as the baseline.",
    reread=CODINGS,
)
sum_coefficients.mistake(
    lambda abc: [abc.mean(), *(abc.mean() - abc[:2])],
    "The signs are reversed. Each coefficient is a level's mean minus the intercept.",
    reread=CODINGS,
)


@exercise.choice(
    "6.7",
    hints=[
        "Look at the `.Q` shape in Figure 6.5.",
        "A negative coefficient turns its shape upside down.",
    ],
)
def negative_quadratic() -> str:
    """With no linear part, the first and last means are equal. The quadratic shape is lowest in the
    middle, so a negative coefficient makes the middle mean the highest."""
    return "b"


negative_quadratic.option(
    "a", "Those means lie on a rising line: `.L` is positive, and `.Q` is zero.", reread=ORDERED
)
negative_quadratic.option(
    "c", "Those means lie on a falling line: it is `.L` that is negative.", reread=ORDERED
)
negative_quadratic.option(
    "d", "Those means follow the `.Q` shape itself, so its coefficient is positive.", reread=ORDERED
)


@exercise.value(
    "6.8",
    hints=[
        "Three groups should give three coefficients.",
        "Replace `cyl` by `lt.relevel` of that column, with 8 as the second argument.",
    ],
)
def cylinders_as_groups() -> object:
    """`relevel` makes the numbers a factor whose first level is 8. The intercept is then the mean
    for eight cylinders, and the others say how much further the smaller engines go on a gallon."""
    motors = lt.load("mtcars")
    eight_first = motors.assign(cyl=lt.relevel(motors["cyl"], 8))
    return lt.lm("mpg ~ cyl", eight_first)


cylinders_as_groups.mistake(
    lambda motors: lt.lm("mpg ~ cyl", motors),
    "There is one coefficient for `cyl`, so it was fitted as a number, with a straight line.",
    reread=NUMBERS,
)
cylinders_as_groups.mistake(
    lambda motors: lt.lm("mpg ~ factor(cyl)", motors),
    "The groups are right, but the baseline is still four cylinders.",
    reread=BASELINE,
)
cylinders_as_groups.mistake(
    lambda motors: lt.lm("mpg ~ 0 + cyl", motors.assign(cyl=lt.relevel(motors["cyl"], 8))),
    "That is cell-means coding, which has no baseline. Keep the intercept.",
    reread=CODINGS,
)


@exercise.value(
    "6.9",
    hints=[
        "Every row of the table is a comparison with the baseline.",
        "Relevel `tension`, refit, and read one row of `.tidy()`.",
    ],
)
def high_against_medium() -> object:
    """With M as the baseline, the row `tensionH` is high minus medium. High tension had fewer
    breaks on average, but a difference of this size is common when the true means are equal."""
    looms = lt.load("warpbreaks")
    medium_first = looms.assign(tension=lt.relevel(looms["tension"], "M"))
    tension_fit = lt.lm("breaks ~ tension", medium_first)
    by_term = tension_fit.tidy().set_index("term")  # label each row by its coefficient's name
    row = by_term.loc["tensionH"]
    estimate, p_value = row["estimate"], row["p_value"]
    return estimate, p_value


high_against_medium.mistake(
    lambda looms: tuple(lt.lm("breaks ~ tension", looms).tidy().loc[2, ["estimate", "p_value"]]),
    "That is high minus low, because the baseline is still L.",
    reread=BASELINE,
)
high_against_medium.mistake(
    lambda answer: (-answer[0], answer[1]),
    "That is medium minus high. A coefficient is its own level minus the baseline.",
    reread=BASELINE,
)
high_against_medium.mistake(
    lambda answer, looms: (
        answer[0],
        stats.ttest_ind(*(looms.breaks[looms.tension == level] for level in "HM")).pvalue,
    ),
    "Your p-value uses two groups only. The model estimates the error variance from all three.",
    reread=GROUP_MEANS,
)
high_against_medium.mistake(
    lambda answer: (answer[0], answer[1] / 2),
    "That p-value counts one tail. A difference as large in the other direction counts too.",
    reread=T_TEST,
)
high_against_medium.mistake(
    lambda answer, looms: (answer[0], lt.lm("breaks ~ tension", looms).tidy().loc[2, "p_value"]),
    "The estimate is right, but that p-value compares high with low. Change the baseline.",
    reread=BASELINE,
)
