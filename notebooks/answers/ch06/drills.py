"""Drawn questions on factors and their codings."""

import math
from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, group_means, near, pick, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _treatment_table(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, *others = sorted(rng.choice(story.levels, 4, replace=False).tolist())
    intercept, *means = group_means(rng, story.y, 4)
    gaps = [round(mean - intercept, 1) for mean in means]
    new, asked = rng.permutation(3)[:2]
    new_level, new_gap, asked_level, asked_gap = others[new], gaps[new], others[asked], gaps[asked]
    rows = ["(Intercept)", *(story.factor + level for level in others)]
    table = exhibits.table({"Estimate": [intercept, *gaps]}, rows)
    return vars(story) | locals()


@exercise.drawn(
    "D6.1",
    draw=_treatment_table,
    question="""
    In an experiment on [[cases]], [[y]] is fitted to one factor, [[factor]]. The coding is
    treatment coding, with “[[baseline]]” as the baseline.

    [[table]]

    The model is fitted again with “[[new_level]]” as the baseline. Give the new intercept, then the
    new coefficient for “[[asked_level]]”, and then that for “[[baseline]]”.
    """,
    labels=("new intercept", "coefficient for [[asked_level]]", "coefficient for [[baseline]]"),
    hints=[
        "Work out the group means. A new baseline does not change them.",
        "The intercept is the baseline's mean, and each other coefficient is a difference from it.",
    ],
)
def change_the_baseline(intercept: float, new_gap: float, asked_gap: float) -> object:
    """The mean for “[[baseline]]” is the old intercept, [[intercept]].

    The mean for “[[new_level]]” is $[[intercept]] + [[new_gap:()]] = [[new_mean]]$, and that is the
    new intercept.

    The mean for “[[asked_level]]” is $[[intercept]] + [[asked_gap:()]] = [[asked_mean]]$, so its
    new coefficient is $[[asked_mean]] - [[new_mean]] = [[difference]]$.

    The old baseline's coefficient is $[[intercept]] - [[new_mean]] = [[back]]$.
    """
    new_mean, asked_mean = intercept + new_gap, intercept + asked_gap
    difference, back = asked_gap - new_gap, -new_gap
    return new_mean, difference, back


change_the_baseline.mistake(
    lambda new_mean, asked_gap, back: (new_mean, asked_gap, back),
    "You left one coefficient as it was. Every comparison is now with the new baseline.",
    reread="Choosing the baseline",
)
change_the_baseline.mistake(
    lambda new_mean, asked_mean, intercept: (new_mean, asked_mean, intercept),
    "Those are three group means. Under treatment coding, only the intercept is a mean.",
    reread="Six feeds need five indicators",
)
change_the_baseline.mistake(
    lambda new_mean, difference, back: (new_mean, -difference, -back),
    "The signs are reversed. Each is a level's mean minus the baseline's.",
    reread="Choosing the baseline",
)


def _sum_table(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    levels = sorted(rng.choice(story.levels, 4, replace=False).tolist())
    listed, first, last = ", ".join(levels), levels[0], levels[-1]
    means = group_means(rng, story.y, 4)
    intercept = round(sum(means) / 4, 1)
    steps = [round(mean - intercept, 1) for mean in means[:3]]
    rows = ["(Intercept)", *(f"{story.factor}{number}" for number in (1, 2, 3))]
    table = exhibits.table({"Estimate": [intercept, *steps]}, rows)
    return vars(story) | locals()


@exercise.drawn(
    "D6.2",
    draw=_sum_table,
    question="""
    For some [[cases]], [[y]] is fitted to [[factor]], whose levels are, in order: [[listed]]. The
    coding is sum coding, in which the last level has $-1$ in each of the factor's columns.

    [[table]]

    Give the mean for “[[first]]”, and then the mean for “[[last]]”.
    """,
    labels=("mean for [[first]]", "mean for [[last]]"),
    hints=[
        "The intercept is the unweighted average of the four means.",
        "The four distances from that average add up to zero.",
    ],
)
def undo_sum_coding(intercept: float, steps: list[float]) -> object:
    """The first level has a 1 in the first of the factor's columns, so its mean is
    $[[intercept]] + [[step:()]] = [[first_mean]]$.

    The last level has $-1$ in all three. Their coefficients add up to $[[total]]$, so its mean is
    $[[intercept]] - [[total:()]] = [[last_mean]]$.
    """
    step, total = steps[0], round(sum(steps), 1)
    first_mean, last_mean = intercept + step, intercept - total
    return first_mean, last_mean


undo_sum_coding.mistake(
    lambda intercept, steps: (intercept, intercept + steps[-1]),
    "You read the table as treatment coding. Here the intercept is the average of the four means.",
    reread="Other codings of the same model",
)
undo_sum_coding.mistake(
    lambda first_mean, intercept: (first_mean, intercept),
    "The level with no row is not a baseline here. It has −1 in every one of the factor's columns.",
    reread="Other codings of the same model",
)
undo_sum_coding.mistake(
    lambda first_mean, intercept, total: (first_mean, intercept + total),
    "You added the coefficients for the last level. Its distance must cancel the other three.",
    reread="Other codings of the same model",
)


def _three_groups(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    levels = sorted(rng.choice(story.levels, 3, replace=False).tolist())
    baseline, level = levels[:2]
    sizes = rng.choice(np.arange(4, 15), 3, replace=False).tolist()
    sds = [near(rng, story.y.sd * share, share=0.06) for share in rng.permutation([0.7, 1, 1.3])]
    table = exhibits.table({"n": sizes, "mean": group_means(rng, story.y, 3), "SD": sds}, levels)
    return vars(story) | locals()


@exercise.drawn(
    "D6.3",
    draw=_three_groups,
    question="""
    This table summarises [[y]] in three groups of [[cases]], by [[factor]].

    [[table]]

    One linear model is fitted to all three groups, with “[[baseline]]” as the baseline. Give its
    residual standard error, and then the standard error of the coefficient for “[[level]]”.
    """,
    labels=("residual standard error", "standard error for [[level]]"),
    hints=[
        "Each group adds $(n - 1) s^2$ to the residual sum of squares.",
        "The coefficient is a difference of two independent means, with one pooled variance.",
    ],
)
def pooled_standard_error(sizes: list[int], sds: list[float]) -> object:
    r"""All three groups contribute to the residuals: $RSS = [[terms]] = [[rss]]$.

    Three means leave $[[n]] - 3 = [[df]]$ degrees of freedom, so
    $\hat\sigma = \sqrt{[[rss]] / [[df]]} = [[sigma:.4f]]$.

    The coefficient compares the mean of [[n_1]] observations with the mean of [[n_0]] others:

    $$SE = [[sigma:.4f]] \times \sqrt{1/[[n_0]] + 1/[[n_1]]} = [[error:.4f]]$$
    """
    terms = " + ".join(rf"{m - 1} \times {s}^2" for m, s in zip(sizes, sds, strict=True))
    rss = sum((m - 1) * s**2 for m, s in zip(sizes, sds, strict=True))
    n, n_0, n_1 = sum(sizes), sizes[0], sizes[1]
    df = n - 3
    sigma, scale = math.sqrt(rss / df), math.sqrt(1 / n_0 + 1 / n_1)
    error = sigma * scale
    return sigma, error


pooled_standard_error.mistake(
    lambda sigma, n_1: (sigma, sigma / math.sqrt(n_1)),
    "That is the standard error of one mean. The baseline's mean is uncertain too.",
    reread="The two-sample t-test is a linear model",
)
pooled_standard_error.mistake(
    lambda sigma, sds, n_0, n_1: (sigma, math.sqrt(sds[0] ** 2 / n_0 + sds[1] ** 2 / n_1)),
    "You gave each group its own variance, as Welch's test does. The model has one for them all.",
    reread="Fitted values are group means",
)
pooled_standard_error.mistake(
    lambda rss, n, scale: (math.sqrt(rss / (n - 1)), math.sqrt(rss / (n - 1)) * scale),
    "You divided by n − 1. The model estimates three means, and each takes a degree of freedom.",
    reread="Fitted values are group means",
)
pooled_standard_error.mistake(
    lambda sizes, sds, df, scale: tuple(
        math.sqrt(np.dot(sizes, np.square(sds)) / df) * factor for factor in (1, scale)
    ),
    "You multiplied each group's variance by its n. Its sum of squares is n − 1 times it.",
    reread="Fitted values are group means",
    optional=True,
)

_ORDERED = (
    ("noise", "score in a memory test", 60),
    ("kiln heat", "strength of tiles", 45),
    ("salt", "taste rating of a soup", 55),
    ("shade", "height of ferns", 40),
)
_LINEAR, _QUADRATIC = np.array([-3, -1, 1, 3]) / math.sqrt(20), np.array([1, -1, -1, 1]) / 2


def _ordered_means(rng: np.random.Generator) -> dict[str, object]:
    factor, y, typical = pick(rng, _ORDERED)
    intercept = near(rng, typical)
    linear, quadratic = (pick(rng, (-1, 1)) * whole(rng, 90, 140) / 10 for _ in range(2))
    right, wrong_trend, wrong_bend, both_wrong = map(str, rng.permutation(list("abcd")))
    signs = {right: (1, 1), wrong_trend: (-1, 1), wrong_bend: (1, -1), both_wrong: (-1, -1)}
    rows = ["(Intercept)", *(f"{factor.split()[-1]}.{shape}" for shape in "LQC")]
    table = exhibits.table({"Estimate": [intercept, linear, quadratic, 0]}, rows)

    def draw(ax: "Axes", letter: str) -> None:
        trend, bend = signs[letter]
        ax.plot(intercept + trend * linear * _LINEAR + bend * quadratic * _QUADRATIC, "o-")
        ax.set(xticks=[0, 3], xticklabels=["lowest", "highest"])
        ax.margins(0.2)

    description = "Four plots, (a) to (d), of four group means."
    picture = exhibits.panels(draw, description, x=factor, y="group mean")
    return locals()


@exercise.drawn(
    "D6.4",
    draw=_ordered_means,
    question="""
    The [[y]] is fitted to [[factor]], an ordered factor with four levels from lowest to highest.
    Under polynomial coding, the linear, quadratic and cubic coefficients are as follows.

    [[table]]

    Which panel shows the four group means?

    [[picture]]
    """,
    hints=[
        "The linear column rises from the first level to the last.",
        "The quadratic column is a U: high at both ends, and low in the middle.",
    ],
)
def read_the_shapes(right: str, linear: float, quadratic: float) -> object:
    """The linear column is a rising line, which a negative coefficient makes into a falling one.
    With $[[linear]]$, the means [[trend]] from the first level to the last.

    The quadratic column is a U. With $[[quadratic]]$, the two middle means lie [[side]] the line
    that joins the ends.

    Only panel ([[right]]) does both.
    """
    trend = "rise" if linear > 0 else "fall"
    side = "below" if quadratic > 0 else "above"
    return right


read_the_shapes.mistake(
    lambda wrong_trend: wrong_trend,
    "The bend fits, but the overall trend does not. A positive linear coefficient means a rise.",
    reread="Ordered factors",
)
read_the_shapes.mistake(
    lambda wrong_bend: wrong_bend,
    "The trend fits, but the bend does not. A positive quadratic coefficient means a U.",
    reread="Ordered factors",
)
read_the_shapes.mistake(
    lambda both_wrong: both_wrong,
    "That pattern is upside down. Positive coefficients add a rising line and a U.",
    reread="Ordered factors",
)
