"""Exercises on the named tests as linear models."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

ONE_MEAN = "One mean: the one-sample t-test"
PAIRED = "Two measurements each: the paired t-test"
FORGETTING = "A common mistake: forgetting the pairs"
TWO_GROUPS = "Two groups: Student's and Welch's t-tests"
ONE_WAY = "Several groups: one-way ANOVA"
ANCOVA = "Groups and a number: ANCOVA"
RANKS = "Ranks: Mann-Whitney and Kruskal-Wallis"


def _student_t(first: Array, second: Array) -> object:
    """Student's two-sample statistic, for the mean of `second` minus that of `first`."""
    is_second = np.repeat([0, 1], [len(first), len(second)])
    fit = lt.lm("y ~ g", {"y": np.concatenate([first, second]), "g": is_second})
    return fit.tidy()["statistic"].iloc[1]


@exercise.value(
    "A.1",
    hints=[
        "Keep only the Gentoos. Which model has one mean and nothing else?",
        "A summary tests against zero, so subtract 5000 from the response, inside `I()`.",
    ],
)
def gentoo_mass() -> object:
    """The intercept of a model with no predictor is the mean. With 5000 subtracted from the
    response, its t statistic is that of the one-sample test."""
    penguins = lt.load("penguins")
    gentoos = penguins[penguins["species"] == "Gentoo"]
    shifted = lt.lm("I(body_mass - 5000) ~ 1", gentoos)
    return shifted.tidy()["statistic"].iloc[0]


gentoo_mass.mistake(
    lambda gentoos: lt.lm("body_mass ~ 1", gentoos).tidy()["statistic"].iloc[0],
    "That tests whether the mean mass is zero.",
    reread=ONE_MEAN,
)
gentoo_mass.mistake(
    lambda penguins: lt.lm("I(body_mass - 5000) ~ 1", penguins).tidy()["statistic"].iloc[0],
    "You used all three species. The question is about the Gentoos.",
    reread=ONE_MEAN,
)
gentoo_mass.mistake(
    lambda answer, shifted: answer * np.sqrt(1 + 1 / shifted.df_residual),
    "Your standard deviation divides by n. The t statistic needs the one that divides by n − 1.",
    reread=ONE_MEAN,
)


@exercise.value(
    "A.2",
    hints=[
        "Each row holds both hands of one student, so the values come in pairs.",
        "Make the difference the response, and fit an intercept alone.",
    ],
)
def writing_hand() -> object:
    """The paired test is the one-sample test of the differences. Each student's own size cancels,
    which lets a very small mean difference show. The evidence is slight, though: leaving out one
    student can take t below 2."""
    students = lt.load("survey")
    paired = lt.lm("I(Wr.Hnd - NW.Hnd) ~ 1", students)
    return paired.tidy()["statistic"].iloc[0]


writing_hand.mistake(
    lambda students: _student_t(students["NW.Hnd"], students["Wr.Hnd"]),
    "That is the two-sample test, which forgets that each pair of hands is one student's.",
    reread=FORGETTING,
)
writing_hand.mistake(
    lambda students: lt.lm("Wr.Hnd ~ NW.Hnd", students).tidy()["statistic"].iloc[1],
    "That tests whether the two spans are correlated, not whether their means differ.",
    reread=PAIRED,
)


@exercise.function(
    "A.3",
    inputs=lambda rng: (rng.normal(10, 1, size=14), rng.normal(13, 4, size=6)),
    hints=[
        "Each group's mean has its own variance: the group's variance over its size.",
        "Add the two, and take the square root. `np.var` needs `ddof=1`.",
    ],
)
def welch_t(first: Array, second: Array) -> object:
    """The two means are independent, so the variance of their difference is the sum of their
    variances. Each is estimated from its own group alone."""
    first_variance = np.var(first, ddof=1) / len(first)
    second_variance = np.var(second, ddof=1) / len(second)
    return (np.mean(second) - np.mean(first)) / np.sqrt(first_variance + second_variance)


welch_t.mistake(
    _student_t,
    "That is Student's statistic, which pools the two variances.",
    reread=TWO_GROUPS,
)
welch_t.mistake(
    lambda first, second: (
        (second.mean() - first.mean())
        / np.sqrt(first.var() / len(first) + second.var() / len(second))
    ),
    "numpy's variance divides by n unless it is told otherwise.",
    reread=TWO_GROUPS,
)


@exercise.value(
    "A.4",
    hints=[
        "`Month` is stored as a number, but here it names five groups.",
        "Write `factor(Month)`, and read F from `lt.anova`.",
    ],
)
def wind_by_month() -> object:
    """One-way ANOVA compares one mean with a mean for each group. The months are stored as numbers,
    so `factor` is needed to give each its own mean."""
    air = lt.load("airquality")
    monthly = lt.lm("Wind ~ factor(Month)", air)
    return lt.anova(monthly).tidy()["statistic"].iloc[0]


wind_by_month.mistake(
    lambda air: lt.anova(lt.lm("Wind ~ Month", air)).tidy()["statistic"].iloc[0],
    "You fitted a straight line in the month's number, which has one degree of freedom, not four.",
    reread=ONE_WAY,
)
wind_by_month.mistake(
    lambda monthly: lt.anova(monthly).tidy()["p_value"].iloc[0],
    "That is the p-value. Give the F statistic.",
    reread=ONE_WAY,
)


@exercise.value(
    "A.5",
    hints=[
        "The covariate is the hand span, and the groups are the two sexes.",
        "`lt.anova` adds the terms in order, so put `Wr.Hnd` first.",
    ],
)
def height_at_equal_span() -> object:
    """With the span first, the row for `Sex` tests the gap between two parallel lines. It compares
    men and women whose hands are equally wide."""
    students = lt.load("survey")
    adjusted = lt.lm("Height ~ Wr.Hnd + Sex", students)
    return lt.anova(adjusted).tidy()["statistic"].iloc[1]


height_at_equal_span.mistake(
    lambda students: lt.anova(lt.lm("Height ~ Sex + Wr.Hnd", students)).tidy()["statistic"].iloc[0],
    "With sex first in the formula, its sum of squares does not allow for the span.",
    reread=ANCOVA,
)
height_at_equal_span.mistake(
    lambda students: lt.anova(lt.lm("Height ~ Sex", students)).tidy()["statistic"].iloc[0],
    "That is the two-sample test, with no covariate.",
    reread=ANCOVA,
)


@exercise.value(
    "A.6",
    hints=[
        "Rank all the counts together, and fit the ranks by tension.",
        "The statistic is n − 1 times that fit's R².",
    ],
)
def breaks_by_ranks() -> object:
    """The Kruskal-Wallis statistic is n − 1 times the share of the ranks' variation that the groups
    explain. Tied counts share their mean rank."""
    yarn = lt.load("warpbreaks")
    rank_fit = lt.lm("rank(breaks) ~ tension", yarn)
    return (len(yarn) - 1) * rank_fit.r_squared


breaks_by_ranks.mistake(
    lambda yarn: (len(yarn) - 1) * lt.lm("breaks ~ tension", yarn).r_squared,
    "You fitted the counts themselves. Replace them by their ranks first.",
    reread=RANKS,
)
breaks_by_ranks.mistake(
    lambda rank_fit: lt.anova(rank_fit).tidy()["statistic"].iloc[0],
    "That is the F statistic of the ranks. Kruskal and Wallis's comes from R².",
    reread=RANKS,
)
breaks_by_ranks.mistake(
    lambda yarn, rank_fit: len(yarn) * rank_fit.r_squared,
    "You multiplied R² by n. The statistic is n − 1 times R².",
    reread=RANKS,
)


@exercise.choice(
    "A.7",
    hints=[
        "Which values come in pairs, and which groups are separate people?",
        "Reduce each patient to one number, and then compare the groups.",
    ],
)
def change_in_two_groups() -> str:
    """Each patient gives one change, and the changes of different patients are independent. The
    coefficient of the group is the difference between the two mean changes."""
    return "c"


change_in_two_groups.option(
    "a",
    "That asks whether pressure changed on average, which it might do with no drug at all.",
    reread=PAIRED,
)
change_in_two_groups.option(
    "b",
    "That measures how the two readings go together, and never compares the groups.",
    reread=TWO_GROUPS,
)
change_in_two_groups.option(
    "d",
    "That compares the groups before anyone was treated.",
    reread=TWO_GROUPS,
)
