"""Drawn questions on factors that are answered in words."""

import math

import numpy as np
from scipy.special import stdtr

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, group_means, near, pick, whole


def _one_significant_row(rng: np.random.Generator) -> dict[str, object]:
    story, size = pick(rng, EXPERIMENTS), whole(rng, 12, 20)
    baseline, *others = sorted(rng.choice(story.levels, 3, replace=False).tolist())
    clear, unclear = rng.permutation(others).tolist()
    error = near(rng, story.y.sd * math.sqrt(2 / size), 2)
    sign, same_side = pick(rng, (-1, 1)), pick(rng, (1, 1, -1))
    clear_gap = round(sign * rng.uniform(2.3, 2.8) * error, 1)
    unclear_gap = round(sign * same_side * rng.uniform(1.2, 1.7) * error, 1)
    gaps = [clear_gap if level == clear else unclear_gap for level in others]
    intercept = near(rng, story.y.mean)
    p_values = [f"{2 * stdtr(3 * size - 3, -abs(gap / error)):.3f}" for gap in gaps]
    columns: dict[str, list[float | str]] = {
        "Estimate": [intercept, *gaps],
        "Std. Error": [round(error / math.sqrt(2), 2), error, error],
        "Pr(>|t|)": ["< 0.001", *p_values],
    }
    table = exhibits.table(columns, ["(Intercept)", *(story.factor + level for level in others)])
    response, unit = story.y.name, story.y.unit
    return vars(story) | locals()


@exercise.drawn(
    "D6.21",
    draw=_one_significant_row,
    question="""
    An experiment compares the [[y]] of [[cases]] under three levels of [[factor]], with [[size]] in
    each group. The baseline is “[[baseline]]”.

    [[table]]

    A colleague writes: “The row for [[clear]] is significant, and the row for [[unclear]] is not.
    So those two levels differ from each other.”

    Say in words what the row for “[[clear]]” estimates, and what it tests. Explain why your
    colleague's argument is not valid. Then give the estimate and standard error of “[[clear]]”
    minus “[[unclear]]”, and say whether the data show a difference. Take the critical value as 2.
    """,
    hints=[
        "With which level is each row compared?",
        "The groups have equal sizes, so every difference of two means has one standard error.",
    ],
    scheme=[
        (
            1,
            "Says that the row estimates the mean for “[[clear]]” minus that for “[[baseline]]”, "
            "and tests that they are equal. “The effect of [[clear]]” alone earns nothing.",
        ),
        (1, "Says that neither row compares the two levels, so their p-values cannot decide it."),
        (1, "Finds the difference, $[[difference:.1f]]$."),
        (1, "Gives its standard error as [[error]], because the groups have equal sizes."),
        (
            1,
            "Concludes, from a $t$ of about $[[t:.1f]]$, that [[verdict]]. A conclusion "
            "that follows from a wrong standard error earns this too.",
        ),
    ],
)
def two_rows_are_not_a_comparison(clear_gap: float, unclear_gap: float, error: float) -> None:
    r"""The row for “[[clear]]” estimates its mean [[response]] minus the mean for “[[baseline]]”,
    as $[[clear_gap]]$ [[unit]]. It tests the null hypothesis that those two means are equal.

    Both rows are comparisons with the baseline, so neither tests “[[clear]]” against “[[unclear]]”.
    Two estimates can be close together, although only one of them is significant.

    Their difference is $[[clear_gap]] - [[unclear_gap:()]] = [[difference:.1f]]$. Any difference of
    two of these means has the standard error $\hat\sigma \sqrt{2/[[size]]}$, which the table gives
    as [[error]]. So $t = [[t:.2f]]$, and [[verdict]]. [[remark]]
    """
    difference = clear_gap - unclear_gap
    t = difference / error
    if abs(t) > 2:
        verdict = "the data do show a difference"
        remark = "The colleague's conclusion is right, but only this test establishes it."
    else:
        verdict = "the data do not show a difference"
        remark = "That does not prove that the two means are equal."


def _numbered_levels(rng: np.random.Generator) -> dict[str, object] | None:
    story, size = pick(rng, EXPERIMENTS), whole(rng, 6, 12)
    levels = sorted(rng.choice(story.levels, 3, replace=False).tolist())
    first, second, third = levels
    means = group_means(rng, story.y, 3)
    if min(means) < means[1] < max(means):
        return None  # These means are too close to a straight line to show the mistake.
    slope = round((means[2] - means[0]) / 2, 2)
    intercept = round(sum(means) / 3 - 2 * slope, 2)
    table = exhibits.table({"code": [1, 2, 3], "mean": means}, levels)
    response, unit, direction = story.y.name, story.y.unit, "rises" if slope > 0 else "falls"
    change = abs(slope)
    return vars(story) | locals()


@exercise.drawn(
    "D6.22",
    draw=_numbered_levels,
    question="""
    An experiment measures the [[y]] of [[cases]], with [[size]] for each of three levels of
    [[factor]]. The file stores the level as a number, in the column `code`.

    [[table]]

    An analyst fits `y ~ code`, and gets the intercept [[intercept]] and one other coefficient,
    $[[slope]]$. The report says: “The [[response]] [[direction]] by [[change]] [[unit]] from each
    level to the next.”

    What has gone wrong, and what in the output shows it? Compare the model's fitted value for
    “[[second]]” with the data. Then write the formula that should be used, and give all of its
    coefficients, with what they mean.
    """,
    hints=[
        "How many coefficients does a factor with three levels need?",
        "With one factor, the fitted values are the group means.",
    ],
    scheme=[
        (1, "Says that the codes are only labels, but were fitted as a number, with a line."),
        (1, "Notes that three levels need two coefficients after the intercept, and not one."),
        (1, "Finds the fitted value [[fitted:.1f]], and compares it with the mean, [[middle]]."),
        (1, "Writes `y ~ factor(code)`, or any formula that makes the codes a factor."),
        (
            2,
            "Gives [[start]], $[[to_second:.1f]]$ and $[[to_third:.1f]]$ (1 point), as the "
            "baseline's mean and the differences from it (1 point). Another coding is acceptable "
            "if it is named.",
        ),
    ],
)
def labels_fitted_as_numbers(means: list[float], intercept: float, slope: float) -> None:
    r"""The codes are only labels, but the model treats them as a number. It forces the three means
    onto a straight line, in an arbitrary order. The output shows this, because three levels need
    two coefficients after the intercept, and it has only one.

    The fitted value for “[[second]]” is $[[intercept]] + 2 \times [[slope:()]] = [[fitted:.1f]]$,
    but that group's mean is [[middle]], the [[extreme]] of the three.

    The formula should be `y ~ factor(code)`. Its intercept is the mean for “[[first]]”, [[start]].
    The other two coefficients are differences from that mean: $[[to_second:.1f]]$ for “[[second]]”,
    and $[[to_third:.1f]]$ for “[[third]]”.
    """
    start, middle, end = means
    fitted, to_second, to_third = intercept + 2 * slope, middle - start, end - start
    extreme = "highest" if middle == max(means) else "lowest"


def _two_small_groups(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, level = sorted(rng.choice(story.levels, 2, replace=False).tolist())
    n_0, n_1 = rng.choice(np.arange(3, 10), 2, replace=False).tolist()
    mean_0, mean_1 = (round(mean) for mean in group_means(rng, story.y, 2))
    total_0, total_1 = n_0 * mean_0, n_1 * mean_1
    return vars(story) | locals()


@exercise.drawn(
    "D6.23",
    draw=_two_small_groups,
    question=r"""
    The response is the [[y]] of some [[cases]]. There are [[n_0]] with the [[factor]]
    “[[baseline]]”, whose responses add up to [[total_0]], and [[n_1]] with “[[level]]”, whose
    responses add up to [[total_1]]. The design matrix has a column of ones, and an indicator of
    “[[level]]”.

    Write out the two normal equations, $X^\top X \hat\beta = X^\top y$, with numbers. Solve them,
    and show how each coefficient is related to the group means. What would happen to the normal
    equations if we added an indicator of “[[baseline]]” as a third column, and why?
    """,
    hints=[
        "Each entry is a dot product. A dot product with an indicator adds over one group.",
        "Subtract one equation from the other.",
    ],
    scheme=[
        (1, r"Finds $X^\top X$, with the rows $([[n]], [[n_1]])$ and $([[n_1]], [[n_1]])$."),
        (1, r"Finds $X^\top y = ([[total]], [[total_1]])$."),
        (
            1,
            "Solves the equations, to get [[start:g]] and $[[gap:g]]$. Quoting these from the "
            "means, without using the equations, earns nothing.",
        ),
        (1, "Identifies them as the baseline's mean, and the other mean minus the baseline's."),
        (1, "Says that the indicators add up to the column of ones, so no solution is unique."),
    ],
)
def normal_equations_for_two_groups(n_0: int, n_1: int, total_0: int, total_1: int) -> None:
    r"""A dot product with the column of ones adds over all [[n]] observations. A dot product with
    the indicator adds over the [[n_1]] in its group. So the equations are

    $$[[n]] \hat\beta_0 + [[n_1]] \hat\beta_1 = [[total]]$$

    $$[[n_1]] \hat\beta_0 + [[n_1]] \hat\beta_1 = [[total_1]]$$

    Subtracting gives $[[n_0]] \hat\beta_0 = [[total_0]]$, so $\hat\beta_0 = [[start:g]]$, the mean
    for “[[baseline]]”. The second equation gives $\hat\beta_0 + \hat\beta_1 = [[other_mean:g]]$,
    the mean for “[[level]]”. So $\hat\beta_1 = [[gap:g]]$ is the difference between the means.

    With a third column, the two indicators would add up to the column of ones. The first equation
    would then be the sum of the other two, so there would be infinitely many solutions, all with
    the same fitted values. This is the dummy variable trap.
    """
    n, total = n_0 + n_1, total_0 + total_1
    start, other_mean = total_0 / n_0, total_1 / n_1
    gap = other_mean - start
