"""Exercises on the analysis of variance."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

QUESTION = "From many t-tests to one question"
SPLIT = "Between plus within equals total"
STATISTIC = "The F statistic"
NESTED = "Comparing nested models"
SEQUENCE = "Three models in one table"
EFFECTS = "One idea behind both tables"
ORDER = "A common mistake: ignoring the order of terms"
TYPES = "Types I, II and III"


@exercise.value(
    "10.1",
    hints=[
        "Find the three group means and the overall mean first.",
        "Both sums have six terms, one for each value. Together they make the total.",
    ],
)
def split_the_total() -> object:
    """The group means are 2, 5 and 8, about an overall mean of 5, and each stands for two values.
    Every value is 1 away from its own group's mean."""
    ss_between = 2 * (2 - 5) ** 2 + 2 * (5 - 5) ** 2 + 2 * (8 - 5) ** 2
    ss_within = 6 * 1**2
    return ss_between, ss_within


split_the_total.mistake(
    lambda ss_between, ss_within: (ss_between / 2, ss_within),
    "You counted each group's mean once. It counts once for each of its observations.",
    reread=SPLIT,
)
split_the_total.mistake(
    lambda ss_between, ss_within: (ss_between / 2, ss_within / 3),
    "Those are mean squares. A sum of squares is not divided by its degrees of freedom.",
    reread=SPLIT,
)
split_the_total.mistake(
    lambda ss_between, ss_within: (ss_between + ss_within, ss_within),
    "Your first number is the total. For between, replace each value by its group's mean.",
    reread=SPLIT,
)
split_the_total.mistake(
    lambda ss_between, ss_within: (ss_within, ss_between),
    "The two are swapped. Within measures each value from its own group's mean.",
    reread=SPLIT,
)


def _unequal_groups(rng: np.random.Generator) -> tuple[object, ...]:
    sizes = rng.choice(np.arange(3, 16), size=rng.integers(3, 6), replace=False)
    return ([rng.normal(rng.uniform(10, 20), 3, size) for size in sizes],)


@exercise.function(
    "10.2",
    inputs=_unequal_groups,
    hints=[
        "`np.concatenate(groups)` gives all the observations, and so n and the overall mean.",
        "A group adds its size times its squared distance from the overall mean to ESS.",
        "Divide each sum of squares by its degrees of freedom before taking the ratio.",
    ],
)
def one_way_f(groups: list[Array]) -> object:
    """F is the between mean square, on k − 1 degrees of freedom, over the within mean square, on
    n − k. The overall mean is that of all the rows, so large groups count for more."""
    rows = np.concatenate(groups)
    ess = 0.0
    rss = 0.0
    for group in groups:
        ess += len(group) * (np.mean(group) - rows.mean()) ** 2
        rss += np.sum((group - np.mean(group)) ** 2)
    mean_square_between = ess / (len(groups) - 1)
    mean_square_within = rss / (len(rows) - len(groups))
    return mean_square_between / mean_square_within


def _ratio_of_sums(groups: list[Array]) -> object:
    return one_way_f(groups) * (len(groups) - 1) / (sum(map(len, groups)) - len(groups))


def _about_the_mean_of_means(groups: list[Array]) -> object:
    means, sizes = np.array([(group.mean(), len(group)) for group in groups]).T
    wrong, right = (sizes @ (means - np.average(means, weights=w)) ** 2 for w in (None, sizes))
    return one_way_f(groups) * wrong / right


one_way_f.mistake(
    _ratio_of_sums, "You divided the sums of squares. F divides the mean squares.", reread=STATISTIC
)
one_way_f.mistake(
    lambda groups: one_way_f(groups) * (len(groups) - 1) / len(groups),
    "You divided ESS by k, but k means about their own centre have k − 1 degrees of freedom.",
    reread=STATISTIC,
)
one_way_f.mistake(
    _about_the_mean_of_means,
    "You averaged the group means. With unequal groups, that is not the overall mean.",
    reread=SPLIT,
)


@exercise.choice(
    "10.3",
    hints=["Write down the null hypothesis.", "What is the least that would make it false?"],
)
def what_f_shows() -> str:
    """The null hypothesis is that all six means are equal, and one difference is enough to break
    it. To learn which feeds differ, follow up with the comparisons of chapter 08."""
    return "d"


what_f_shows.option(
    "a", "One unusual feed can make F large. Look at casein and sunflower.", reread=QUESTION
)
what_f_shows.option(
    "b",
    "Despite its name, ANOVA tests means. It assumes that the groups share one variance.",
    reread=STATISTIC,
)
what_f_shows.option(
    "c", "F has no baseline, and does not say that every coefficient is non-zero.", reread=QUESTION
)


@exercise.value(
    "10.4",
    hints=[
        "How many coefficients does the factor add, and how many has the larger model?",
        "The p-value is `stats.f.sf(F, d, n - p)`.",
    ],
)
def f_from_two_fits() -> object:
    """Four levels add 3 coefficients, making 6 in all and leaving 44 degrees of freedom. The RSS
    falls by 40 for each new coefficient, and an irrelevant one would remove about 10."""
    f_statistic = ((560 - 440) / 3) / (440 / 44)
    p_value = stats.f.sf(f_statistic, 3, 44)
    return f_statistic, p_value


def _f_test(extra: int, variance: float, df: int) -> object:
    statistic = (560 - 440) / extra / variance
    return statistic, stats.f.sf(statistic, extra, df)


f_from_two_fits.mistake(
    lambda: _f_test(4, 440 / 43, 43),
    "You counted a coefficient for each level, but the baseline has none.",
    reread=NESTED,
)
f_from_two_fits.mistake(
    lambda: _f_test(3, 440 / 47, 47),
    "You used the smaller model's degrees of freedom. The factor's coefficients reduce them.",
    reread=NESTED,
)
f_from_two_fits.mistake(
    lambda: _f_test(3, 560 / 47, 47),
    "You divided by the smaller model's variance. Use the larger model's.",
    reread=NESTED,
)
f_from_two_fits.mistake(
    lambda f_statistic, p_value: (f_statistic, 2 * p_value),
    "You doubled the tail. The upper tail of F already covers differences in every direction.",
    reread=STATISTIC,
)
f_from_two_fits.mistake(
    lambda f_statistic, p_value: (f_statistic, 1 - p_value),
    "That is the area to the left of F. The p-value is the area to its right.",
    reread=STATISTIC,
)


@exercise.value(
    "10.5",
    hints=[
        "`factor(dose)` gives each dose its own mean.",
        "Three free means can lie on a line, so the models are nested. Give `lt.anova` both.",
    ],
)
def is_a_line_enough() -> object:
    """The factor has one more coefficient than the line, and can bend at the middle dose. F is
    far above 1, so a straight line is not enough: length rises less steeply at higher doses."""
    teeth = lt.load("toothgrowth")
    straight = lt.lm("len ~ supp + dose", teeth)
    free = lt.lm("len ~ supp + factor(dose)", teeth)
    return lt.anova(straight, free).tidy()["statistic"].iloc[1]


is_a_line_enough.mistake(
    lambda free: lt.anova(free).tidy()["statistic"].iloc[1],
    "That F compares the factor with no dose at all, not with the straight line.",
    reread=NESTED,
)
is_a_line_enough.mistake(
    lambda straight, free: (straight.rss - free.rss) / straight.sigma**2,
    "You divided by the straight line's variance. Use the larger model's.",
    reread=NESTED,
)
is_a_line_enough.mistake(
    lambda straight: lt.anova(straight).tidy()["statistic"].iloc[1],
    "That F asks whether the line has a slope, not whether a line is enough.",
    reread=NESTED,
)
is_a_line_enough.mistake(
    lambda straight, free: lt.anova(straight, free).tidy()["p_value"].iloc[1],
    "That is the p-value of the right comparison. Give its F.",
    reread=NESTED,
)


@exercise.value(
    "10.6",
    hints=[
        "Which is the largest model in that table?",
        "Divide height's sum of squares by that model's variance.",
    ],
    tolerance=0.001,  # The question asks for a ratio of two rounded numbers.
)
def height_in_a_shorter_table() -> object:
    """Height still comes first, so its sum of squares is unchanged. The largest model is now the
    one with parallel lines, whose variance is a little greater, so F is a little smaller."""
    adults = lt.load("davis")
    adults.loc[11, ["weight", "height"]] = [57, 166]  # the swapped row, put right
    height_ss = lt.lm("weight ~ 1", adults).rss - lt.lm("weight ~ height", adults).rss
    return height_ss / lt.lm("weight ~ height + sex", adults).sigma ** 2


height_in_a_shorter_table.mistake(
    lambda adults, height_ss: height_ss / lt.lm("weight ~ height * sex", adults).sigma ** 2,
    "That divides by the variance of f3, which plays no part in the new table.",
    reread=SEQUENCE,
)
height_in_a_shorter_table.mistake(
    lambda adults, height_ss: height_ss / lt.lm("weight ~ height", adults).sigma ** 2,
    "That divides by the variance of f1, but every row uses the table's largest model.",
    reread=SEQUENCE,
)


def _overlapping_columns(rng: np.random.Generator) -> tuple[object, ...]:
    X = np.column_stack([np.ones(20), rng.normal(2, 1, (20, 3)).cumsum(axis=1)])
    return X, X @ rng.normal(size=4) + rng.normal(size=20)


@exercise.function(
    "10.7",
    inputs=_overlapping_columns,
    hints=["One QR decomposition is enough.", "What does each entry of Qᵀy say about the RSS?"],
)
def sequential_ss(X: Array, y: Array) -> object:
    """Each squared effect is the fall in RSS as its column joins. The first is the intercept's."""
    Q = np.linalg.qr(X).Q
    effects = Q.T @ y
    return effects[1:] ** 2


sequential_ss.mistake(
    lambda X, y: (np.linalg.qr(X).Q.T @ y)[1:],
    "Those are the effects, which are signed lengths. Sums of squares are their squares.",
    reread=EFFECTS,
)
sequential_ss.mistake(
    lambda X, y: (np.linalg.qr(X[:, 1:]).Q.T @ y) ** 2,
    "You removed the intercept's column. Keep it in X, and leave its effect out afterwards.",
    reread=EFFECTS,
)
sequential_ss.mistake(
    lambda X, y: (np.linalg.qr(X).Q.T @ y) ** 2,
    "Your first entry belongs to the intercept. Return only the later ones.",
    reread=EFFECTS,
)


@exercise.choice(
    "10.8",
    hints=[
        "Each order builds a sequence of nested models. Which models are in both sequences?",
        "What is `b` tested after, in each order?",
    ],
)
def what_order_leaves_alone() -> str:
    """Both orders start at the intercept and end at the same full model, so the sums add up to
    the same TSS − RSS. Order decides only how that total is shared out."""
    return "a"


what_order_leaves_alone.option(
    "b", "It was tested after `a`, and is now tested after `c`: another comparison.", reread=ORDER
)
what_order_leaves_alone.option(
    "c", "Shared variation goes to the earlier term, which can change the ranking.", reread=ORDER
)


@exercise.value(
    "10.9",
    hints=[
        "The groups are unequal, so the types differ. Which one does the question describe?",
        "Pass `type=` to `lt.anova`, or change the order of the terms.",
    ],
)
def status_after_authoritarianism() -> object:
    """This is the type II test. The same table shows some evidence of an interaction, so a report
    should also give the gap between high- and low-status partners within each category."""
    conforming = lt.lm("conformity ~ partner.status * fcategory", lt.load("moore"))
    return lt.anova(conforming, type=2).tidy()["statistic"].iloc[0]


status_after_authoritarianism.mistake(
    lambda conforming: lt.anova(conforming).tidy()["statistic"].iloc[0],
    "That is the first row of the sequential table, which takes no account of fcategory.",
    reread=ORDER,
)
status_after_authoritarianism.mistake(
    lambda conforming: lt.anova(conforming, type=3).tidy()["statistic"].iloc[0],
    "That is type III, which tests the term after the interaction as well.",
    reread=TYPES,
)
status_after_authoritarianism.mistake(
    lambda conforming: (
        lt.anova(lt.lm("conformity ~ fcategory + partner.status", conforming.data))
        .tidy()["statistic"]
        .iloc[1]
    ),
    "The sum of squares is right, but you divided by the additive model's variance.",
    reread=SEQUENCE,
)
