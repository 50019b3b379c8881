"""Drawn questions on interactions that are answered in words."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, SURVEYS, near, pick, whole


def _two_lines(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    centre = round(near(rng, story.x.mean))
    slope = near(rng, 0.5 * story.steepest, 2)
    product = round(slope * rng.uniform(0.5, 0.8), 2)
    # The gap at the centre may have the sign of the main effect, or the opposite one.
    main = round(pick(rng, [-0.5, 0.5]) * centre * product - centre * product, 1)
    intercept = round(story.y.mean - slope * centre, 1)
    group = f"{story.factor}: {story.second}"
    rows = ["(Intercept)", story.x.name, group, f"{story.x.name} × {story.second}"]
    table = exhibits.table({"Estimate": [intercept, slope, main, product]}, rows)
    response, predictor, y_unit = story.y.name, story.x.name, story.y.unit
    size, direction = abs(main), "higher" if main > 0 else "lower"
    actual = "higher" if main + centre * product > 0 else "lower"
    fault = "the wrong size" if actual == direction else "the wrong sign"
    return vars(story) | locals()


@exercise.drawn(
    "D9.21",
    draw=_two_lines,
    question="""
    For some [[cases]], a model predicts [[y]] from [[x]], [[factor]] and their interaction. The
    baseline is “[[first]]”. In both groups, [[predictor]] is typically near [[centre]], and never
    near zero.

    [[table]]

    A report says: “At equal [[predictor]], mean [[response]] is [[size]] [[y_unit]] [[direction]]
    in the ‘[[second]]’ group.”

    Explain what is wrong, and replace the sentence with one about typical [[cases]]. Say what the
    last coefficient means. How could you refit the model so that one row gave your comparison?
    """,
    hints=[
        "Write down each group's line, and subtract one from the other.",
        "At which value of the predictor does the difference equal the group's coefficient?",
    ],
    scheme=[
        (
            2,
            "Says that the difference between the groups depends on [[predictor]] (1 point), and "
            "that the quoted coefficient applies only where it is zero (1 point).",
        ),
        (
            1,
            "Says that at [[centre]], the mean is about [[distance:.3g]] [[y_unit]] [[actual]] in "
            "the “[[second]]” group. The direction must be clear.",
        ),
        (
            1,
            "Reads the last coefficient as the “[[second]]” slope minus the “[[first]]” slope. "
            "Calling it the slope of a group earns nothing.",
        ),
        (1, "Centres [[predictor]] at [[centre]]. Dropping the interaction earns nothing."),
    ],
)
def main_effect_in_words(main: float, product: float, centre: int) -> None:
    r"""With an interaction, the lines are not parallel, so there is no single difference between
    the groups. Where [[predictor]] is $x$, the difference is $[[main]] + [[product:()]] x$. The
    report quotes its value at $x = 0$, far outside the data.

    At $x = [[centre]]$, it is $[[main]] + [[product:()]] \times [[centre]] = [[gap:.3g]]$, so the
    report's figure has [[fault]] for typical [[cases]]. It should say: “Where [[predictor]] is
    [[centre]], mean [[response]] is [[distance:.3g]] [[y_unit]] [[actual]] in the ‘[[second]]’
    group.”

    The last coefficient is a difference in slopes: that of “[[second]]” minus that of “[[first]]”.

    If we subtract [[centre]] from [[predictor]] and refit, the lines stay the same, and the row for
    the group gives our comparison, with its standard error.
    """
    gap = main + product * centre
    distance = abs(gap)


def _two_simple_effects(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, level = (story.levels[i] for i in rng.permutation(len(story.levels))[:2])
    one, another = (story.settings[i] for i in rng.permutation(len(story.settings))[:2])
    se_one, se_another = near(rng, 0.3 * story.y.sd, 2), near(rng, 0.4 * story.y.sd, 2)
    differ = pick(rng, [True, False])
    effect_one = near(rng, (5 if differ else 2.7) * se_one, 2, share=0.1)
    effect_another = near(rng, (-0.5 if differ else 1.3) * se_another, 2)
    columns = {"Estimate": [effect_one, effect_another], "Std. Error": [se_one, se_another]}
    table = exhibits.table(columns, [one, another])
    verdict = "good evidence of an interaction" if differ else "little evidence of an interaction"
    interval = (
        "excludes zero, so the conclusion is right, although the argument was not"
        if differ
        else "includes zero, but also large differences, so the effects may or may not be equal"
    )
    return vars(story) | locals()


@exercise.drawn(
    "D9.22",
    draw=_two_simple_effects,
    question="""
    A large experiment on [[cases]] measures [[y]]. The table gives the effect of [[factor]],
    “[[level]]” minus “[[baseline]]”, at two levels of [[other]]. The two estimates are independent.

    [[table]]

    A colleague argues: “The effect is significant for ‘[[one]]’ but not for ‘[[another]]’, so
    [[factor]] and [[other]] interact.”

    Explain why this argument is not valid. Then make a suitable test, give a 95% confidence
    interval, and state your conclusion. Use 1.96 as the critical value.
    """,
    hints=[
        "An interaction is a difference between two effects.",
        "The variances of independent estimates add, even when we subtract the estimates.",
    ],
    scheme=[
        (
            1,
            "Says that equal effects can have different p-values, or that a result which is not "
            "significant does not show a zero effect.",
        ),
        (
            1,
            "Finds the difference, [[change:.2f]], with a standard error of about [[error:.3g]]. "
            "Adding or subtracting the standard errors earns nothing.",
        ),
        (1, "Finds the interval from about $[[low:.3g]]$ to $[[high:.3g]]$, or its negative."),
        (
            1,
            "Concludes from that interval, or from $t = [[t:.2f]]$, that there is [[verdict]]. A "
            "claim that the effects have been shown to be equal earns nothing.",
        ),
    ],
)
def two_p_values_are_no_test(
    effect_one: float, effect_another: float, se_one: float, se_another: float
) -> None:
    r"""Each p-value compares one effect with zero, and neither compares the effects with each
    other. Two equal effects can fall on different sides of the threshold, by chance or because one
    is estimated less precisely.

    We must test their difference, which is $[[effect_one]] - [[effect_another:()]] =
    [[change:.2f]]$. The variances add, so its standard error is
    $\sqrt{[[se_one]]^2 + [[se_another]]^2} = [[error:.3g]]$, and $t = [[t:.2f]]$. There is
    [[verdict]]. The 95% interval, from $[[low:.3g]]$ to $[[high:.3g]]$, [[interval]].
    """
    change = effect_one - effect_another
    error = math.hypot(se_one, se_another)
    t, low, high = change / error, change - 1.96 * error, change + 1.96 * error


def _four_means(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, level = (story.levels[i] for i in rng.permutation(len(story.levels))[:2])
    one, another = (story.settings[i] for i in rng.permutation(len(story.settings))[:2])
    a = 10 * round(0.07 * story.y.mean)
    c = a + 10 * whole(rng, 1, max(2, a / 20))
    b = a + a * whole(rng, 2, 5) // 10
    d, removes = pick(rng, [(b * c // a, True), (c - (b - a), False)])
    table = exhibits.table({baseline: [a, c], level: [b, d]}, [one, another])
    in_logs = (
        "the ratios are equal, so there is no interaction in the logarithms"
        if removes
        else "the ratios are on opposite sides of 1, so the interaction remains in the logarithms"
    )
    any_scale = (
        "So this interaction depends on the scale, and a report must say which scale it uses"
        if removes
        else "No transformation that keeps numbers in order can remove a change of direction"
    )
    return vars(story) | locals()


@exercise.drawn(
    "D9.23",
    draw=_four_means,
    question=r"""
    The table gives the true mean [[y]] of [[cases]], by [[other]] (rows) and [[factor]] (columns).

    [[table]]

    Let $u$ be 1 for “[[level]]”, and $w$ be 1 for “[[another]]”. Each is 0 otherwise. For the mean
    $\beta_0 + \beta_1 u + \beta_2 w + \beta_3 u w$, show that $\beta_3$ is a difference of
    differences, and find its value. Would there be an interaction if the table held the logarithms
    of these means? Explain without calculating any logarithm.
    """,
    hints=[
        "Put each group's zeros and ones into the formula for the mean.",
        "A difference between two logarithms is the logarithm of a ratio.",
    ],
    scheme=[
        (
            2,
            r"Writes the four means in terms of the coefficients (1 point), and subtracts to leave "
            r"$\beta_3$ (1 point).",
        ),
        (1, r"Finds $\beta_3 = [[product]]$, with its sign."),
        (1, "Says that differences between logarithms correspond to ratios of the means."),
        (1, "Concludes that [[in_logs]]. A conclusion with no reason earns nothing."),
    ],
)
def interaction_on_two_scales(a: int, b: int, c: int, d: int) -> None:
    r"""In the first row, $w = 0$, and the means are $\beta_0$ and $\beta_0 + \beta_1$, which differ
    by $\beta_1$. In the second row, they are $\beta_0 + \beta_2$ and
    $\beta_0 + \beta_1 + \beta_2 + \beta_3$, which differ by $\beta_1 + \beta_3$. The second
    difference minus the first is therefore

    $$\beta_3 = ([[d]] - [[c]]) - ([[b]] - [[a]]) = [[product]].$$

    A difference between logarithms is the logarithm of a ratio, so we compare
    $[[b]] / [[a]] = [[upper:.2f]]$ with $[[d]] / [[c]] = [[lower:.2f]]$. Here [[in_logs]].
    [[any_scale]].
    """
    product = (d - c) - (b - a)
    upper, lower = b / a, d / c
