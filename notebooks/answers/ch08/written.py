"""Drawn questions on contrasts and families of tests that are answered in words."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, near, pick, whole


def _a_shared_baseline(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, first, second = sorted(rng.choice(story.levels, 3, replace=False).tolist())
    n_0, size = whole(rng, 4, 6), whole(rng, 18, 28)
    sigma = near(rng, story.y.sd)
    error = round(sigma * math.sqrt(1 / n_0 + 1 / size), 2)
    t = pick(rng, (rng.uniform(0.8, 1.5), rng.uniform(2.5, 3.3)))
    b_1 = near(rng, 0.6 * story.y.sd, share=0.5)
    b_2 = round(b_1 + t * sigma * math.sqrt(2 / size), 1)
    columns = {"Estimate": [b_1, b_2], "Std. Error": [error, error]}
    table = exhibits.table(columns, [story.factor + first, story.factor + second])
    naive = round(math.sqrt(2) * error, 2)
    return vars(story) | locals()


@exercise.drawn(
    "D8.21",
    draw=_a_shared_baseline,
    question=r"""
    The [[y]] of some [[cases]] is fitted to [[factor]]. The baseline, “[[baseline]]”, has [[n_0]]
    observations, and each of the other two levels has [[size]]. The residual standard error is
    [[sigma]].

    [[table]]

    To compare “[[second]]” with “[[first]]”, an analyst subtracts the two estimates, and gives the
    result the standard error $\sqrt{[[error]]^2 + [[error]]^2} = [[naive]]$.

    What does that calculation assume, and why is the assumption false? Write each estimate as a
    difference of group means, and so derive their covariance. Find the right standard error, and
    say whether the two levels differ significantly. Take the critical value as 2.
    """,
    hints=[
        "Which group's mean appears in both estimates?",
        "The variance of a difference is the sum of the variances, minus twice the covariance.",
    ],
    scheme=[
        (1, "Says that adding the variances assumes that the estimates are uncorrelated."),
        (1, "Writes both as differences from the mean for “[[baseline]]”, which they share."),
        (1, "Finds the covariance as the variance of that mean, about [[covariance:.3g]]."),
        (1, "Finds the standard error, about [[right:.2g]], by either route."),
        (
            1,
            "Concludes, from a $t$ of about [[t_right:.1f]], that the difference [[verdict]]. "
            "A conclusion that follows from a slip in the arithmetic earns this too, but one from "
            "the analyst's standard error does not.",
        ),
    ],
)
def forgotten_covariance(b_1: float, b_2: float, sigma: float, n_0: int, size: int) -> None:
    r"""Adding the variances assumes that the two estimates are uncorrelated. But they are
    $\bar y_1 - \bar y_0$ and $\bar y_2 - \bar y_0$, so both contain the baseline's mean,
    $\bar y_0$. If that happens to be low, both are high.

    The three means are independent, so only the shared one contributes to the covariance. That is
    therefore the variance of $\bar y_0$, estimated by $[[sigma]]^2/[[n_0]] = [[covariance:.3g]]$.

    We must subtract twice this from the sum of the variances. Equivalently, the baseline cancels
    from the difference, which is $\bar y_2 - \bar y_1$. Its standard error is
    $[[sigma]] \times \sqrt{2/[[size]]} = [[right:.3g]]$, much less than the analyst's.

    The estimate is [[difference:.1f]], so $t = [[t_right:.2f]]$, and the difference [[verdict]].
    """
    covariance, right = sigma**2 / n_0, sigma * math.sqrt(2 / size)
    difference = b_2 - b_1
    t_right = difference / right
    verdict = "is significant" if t_right > 2 else "is not significant"


def _one_reported_test(rng: np.random.Generator) -> dict[str, object]:
    story, groups = pick(rng, EXPERIMENTS), whole(rng, 5, 8)
    first, second = rng.choice(story.levels, 2, replace=False).tolist()
    with_control = pick(rng, (True, False))
    if with_control:
        method = (
            f"Our plan was to compare each other level with the control, {second}. The largest "
            f"difference was for {first}"
        )
    else:
        method = f"We plotted the means, and saw that {first} was highest and {second} lowest"
    family = groups - 1 if with_control else math.comb(groups, 2)
    p = round(pick(rng, (rng.uniform(0.01, 0.035), rng.uniform(0.09, 0.19))) / family, 4)
    return vars(story) | locals()


@exercise.drawn(
    "D8.22",
    draw=_one_reported_test,
    question="""
    An experiment on [[cases]] compares [[groups]] levels of [[factor]]. The report says:

    “[[method]]. We tested only that pair, and found $p = [[p:.4f]]$. As we ran just one test, it
    needs no adjustment.”

    Explain what is wrong with this argument. How many comparisons are in the family? Adjust the
    p-value by Bonferroni's method, and state the conclusion at the 5% level. Say exactly what that
    method guarantees, and what it costs.
    """,
    hints=[
        "With other data, which other pairs might have been tested?",
        "Bonferroni's method multiplies a p-value by the number of tests in the family.",
    ],
    scheme=[
        (
            1,
            "Says that the pair was chosen from the data, as the most extreme, so that a false "
            "positive is more likely than the p-value suggests.",
        ),
        (1, "Counts [[m]] comparisons: [[which]]."),
        (
            1,
            "Multiplies the p-value by that count, which gives about [[adjusted:.3f]], and finds "
            "that the difference [[verdict]]. Right working from a wrong count above 1 earns this.",
        ),
        (
            1,
            "Says that the probability of any false positive in the family is at most 5%. “5% of "
            "the significant results are false” earns nothing.",
        ),
        (1, "Says that power is lost, so that real differences are detected less often."),
    ],
)
def chosen_after_looking(groups: int, p: float, with_control: bool) -> None:
    r"""The pair was chosen because its difference was the largest, so the other comparisons were
    made too, by eye. Even when no levels differ, the largest of several differences has a p-value
    below 0.05 much more often than 5% of the time.

    The family is every comparison that could have been reported. Here that is [[which]], which
    makes [[m]]. The adjusted p-value is $[[m]] \times [[p:.4f]] = [[adjusted:.3f]]$, so the
    difference [[verdict]]. [[remark]]

    The method guarantees that the probability of at least one false positive in the family is at
    most 5%. The cost is power: a real difference is less likely to be detected.
    """
    m = groups - 1 if with_control else math.comb(groups, 2)
    which = "each other level against the control" if with_control else "all pairs of levels"
    adjusted = m * p
    if adjusted < 0.05:
        verdict, remark = "is still significant", "The report's argument was wrong even so."
    else:
        verdict, remark = "is not significant", "That does not show that the two levels are equal."
