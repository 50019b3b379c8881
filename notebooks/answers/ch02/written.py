"""Drawn questions on the least-squares line that are answered in words."""

import numpy as np

from lmteach.practice import exercise

from ..stories import SURVEYS, near, pick, whole


def _line_to_explain(rng: np.random.Generator) -> dict[str, object]:
    story, n, percent = pick(rng, SURVEYS), whole(rng, 40, 120), whole(rng, 35, 70)
    slope = near(rng, (percent / 100) ** 0.5 * story.steepest, 2, share=0.05)
    intercept = round(story.y.mean - slope * story.x.mean, 1)
    line = f"{intercept} {'+' if slope > 0 else '-'} {abs(slope)} x"
    least, most = (round(story.x.mean + k * story.x.sd) for k in (-2, 2))
    is_inside = pick(rng, (True, False))
    new_x = round(story.x.mean + story.x.sd * (rng.uniform(-1, 1) if is_inside else 5))
    if is_inside:
        verdict = "is reasonable as a mean, because that value is within the range of the data"
    else:
        verdict = "cannot be trusted, because it is an extrapolation far beyond the data"
    response, predictor, y_unit, x_unit = story.y.name, story.x.name, story.y.unit, story.x.unit
    direction = "higher" if slope > 0 else "lower"
    return vars(story) | locals()


@exercise.drawn(
    "D2.21",
    draw=_line_to_explain,
    question=r"""
    In a survey of [[n]] [[cases]], $y$ is [[y]] and $x$ is [[x]], which ranges from [[least]] to
    [[most]]. The least-squares line is $\hat y = [[line]]$, with $R^2$ equal to [[percent]]%. The
    points show no curve.

    (a) Explain the slope in one sentence, with its units. (2 points)

    (b) A reader says that the line predicts [[percent]]% of the [[cases]] correctly. What does
    $R^2$ really mean? (1 point)

    (c) Find the prediction at $x = [[new_x]]$, and say whether you would trust it, and why.
    (2 points)
    """,
    hints=[
        "A slope compares the mean responses of different observations.",
        "Write $R^2$ in terms of sums of squares. Then compare the new $x$ with the data's range.",
    ],
    scheme=[
        (
            2,
            "(a) Gives [[size]] [[y_unit]] [[direction]] for each unit of [[predictor]] (1 point), "
            "as a difference in means or predictions (1 point). The second point needs a word such "
            "as “average” or “predicted”, and no claim that [[predictor]] causes the difference.",
        ),
        (
            1,
            "(b) Describes a share of the variance, variation or total sum of squares of "
            "[[response]]. A share of the [[cases]], or of [[response]] itself, earns nothing.",
        ),
        (1, "(c) Predicts about $[[prediction:.1f]]$ [[y_unit]]."),
        (
            1,
            "(c) Says that the prediction [[verdict]]. The reason must mention the range of $x$: "
            "an appeal to $R^2$ alone earns nothing. A warning that one [[case]] may lie far from "
            "the line costs nothing.",
        ),
    ],
)
def line_in_plain_words(intercept: float, slope: float, new_x: int) -> None:
    r"""(a) Among these [[cases]], the mean [[response]] is [[size]] [[y_unit]] [[direction]] for
    each extra unit of [[x]]. This compares different [[cases]], and does not show a cause.

    (b) $R^2$ does not count correct predictions. The line accounts for [[percent]]% of the variance
    in [[response]]: its sum of squared residuals is [[percent]]% smaller than that from predicting
    the mean for every [[case]].

    (c) The prediction is $[[intercept]] + [[slope:()]] \times [[new_x]] = [[prediction:.1f]]$
    [[y_unit]]. The data run from [[least]] to [[most]] [[x_unit]], so the prediction at [[new_x]]
    [[verdict]].
    """
    size, prediction = abs(slope), intercept + slope * new_x


# Each has the cases, the measurement, its usual mean, the side that is chosen, and the treatment.
_PROGRAMMES = (
    ("factories", "yearly number of accidents", 60, 1, "a safety course"),
    ("students", "test mark", 62, -1, "a study workshop"),
    ("bus routes", "monthly number of late arrivals", 80, 1, "a new timetable"),
    ("sales staff", "monthly number of sales", 70, -1, "a training day"),
)


def _before_and_after(rng: np.random.Generator) -> dict[str, object]:
    cases, measure, usual, side, treatment = pick(rng, _PROGRAMMES)
    mean, r, gap = whole(rng, usual - 6, usual + 6), pick(rng, (0.4, 0.6, 0.7)), pick(rng, (20, 30))
    extra = pick(rng, (0, whole(rng, 5, 7)))
    before, after = mean + side * gap, mean + side * (round(r * gap) - extra)
    change, extreme = abs(after - before), "highest" if side > 0 else "lowest"
    verdict = "regression to the mean accounts for the whole change, so no benefit is shown"
    if extra:
        verdict = f"only about {extra} of the change of {change} may be due to the treatment"
    return locals()


@exercise.drawn(
    "D2.22",
    draw=_before_and_after,
    question="""
    The [[measure]] is recorded for many [[cases]] in two periods. Without any treatment, both
    periods have mean [[mean]] and the same standard deviation, and they are linearly related, with
    correlation [[r]].

    The tenth with the [[extreme]] values in the first period are given [[treatment]]. Their mean
    changes from [[before]] to [[after]]. A manager says that the treatment caused an improvement
    of [[change]].

    Explain why this group would change without any treatment. Find the mean that you would then
    expect, and judge the manager's claim. Describe a better study.
    """,
    hints=[
        "How was the group chosen? Which part of an extreme value is not repeated?",
        "With equal standard deviations, the slope of the second value on the first is $r$.",
    ],
    scheme=[
        (
            1,
            "Explains that the extreme first values were partly chance, which is not repeated. "
            "Only naming regression to the mean earns nothing.",
        ),
        (1, "Finds an expected mean of [[expected]] without treatment."),
        (
            1,
            "Compares [[after]] with that, and concludes that [[verdict]]. A conclusion that "
            "follows from a wrong expected mean earns this too.",
        ),
        (
            2,
            "Proposes an untreated group that is chosen for being equally extreme (1 point), with "
            "the treatment assigned at random (1 point). A larger sample alone earns neither.",
        ),
    ],
)
def treatment_or_regression(mean: int, r: float, before: int) -> None:
    r"""Each value is partly a lasting level and partly chance. This group was chosen for its
    extreme values, so chance had, on average, moved it away from the mean. That chance is not
    repeated, so we expect the group to be nearer the mean next time. This is regression to the
    mean.

    The standard deviations are equal, so the slope is $r$. Without treatment, we expect
    $[[mean]] + [[r]] \times ([[before]] - [[mean]]) = [[expected]]$. The group reached [[after]].
    So the manager's claim is not justified: [[verdict]].

    A better study would take the same tenth, and treat a random half of it. Both halves regress to
    the mean equally, so the difference between them estimates the effect of the treatment.
    """
    expected = round(mean + r * (before - mean))


def _one_known_coefficient(rng: np.random.Generator) -> dict[str, object]:
    task = pick(rng, ("a repair", "a delivery", "a gardening job", "a cleaning job"))
    n, fee, rate = whole(rng, 8, 15), whole(rng, 5, 20), whole(rng, 20, 40)
    xs = rng.integers(1, 7, n)
    ys = np.round(fee + rate * xs + rng.normal(0, 6, n))
    sum_x, sum_xx, sum_xy = int(xs.sum()), int(xs @ xs), int(xs @ ys)
    return locals()


@exercise.drawn(
    "D2.23",
    draw=_one_known_coefficient,
    question=r"""
    The bill $y$ for [[task]] is known to be [[fee]] euros, plus an amount for each of the $x$ hours
    worked, plus an error. So we fit the line $[[fee]] + bx$, in which only $b$ is unknown.

    Write down the RSS, and derive the $b$ that minimises it, by calculus or by completing the
    square. Say why it is a minimum. Evaluate it for [[n]] bills with $\sum x_i = [[sum_x]]$,
    $\sum x_i^2 = [[sum_xx]]$ and $\sum x_i y_i = [[sum_xy]]$. Must the residuals sum to zero?
    Give a reason.
    """,
    hints=[
        "Multiply out the square. The RSS is a quadratic in $b$.",
        "Which coefficient makes the residuals of an ordinary line sum to zero?",
    ],
    scheme=[
        (1, r"Writes the RSS as $\sum (y_i - [[fee]] - b x_i)^2$."),
        (
            2,
            r"Differentiates or completes the square correctly (1 point), and reaches "
            r"$b = \sum x_i (y_i - [[fee]]) / \sum x_i^2$ (1 point). "
            r"Quoting $S_{xy}/S_{xx}$ earns neither.",
        ),
        (1, "Notes that the coefficient of $b^2$, or the second derivative, is positive."),
        (1, "Finds a slope of about [[slope:.1f]] euros an hour."),
        (1, "Says no, because the intercept is not estimated. “No” alone earns nothing."),
    ],
)
def slope_with_a_known_intercept(fee: int, sum_x: int, sum_xx: int, sum_xy: int) -> None:
    r"""Write $w_i = y_i - [[fee]]$. Then the RSS is

    $$\sum (w_i - b x_i)^2 = \sum w_i^2 - 2b \sum x_i w_i + b^2 \sum x_i^2$$

    Its derivative, $-2 \sum x_i w_i + 2b \sum x_i^2$, is zero at $b = \sum x_i w_i / \sum x_i^2$.
    This is the minimum, because the RSS is a quadratic whose coefficient of $b^2$ is positive.

    Here $\sum x_i w_i = [[sum_xy]] - [[fee]] \times [[sum_x]] = [[top]]$, so the slope is
    $[[top]] / [[sum_xx]] = [[slope:.2f]]$ euros an hour.

    The residuals need not sum to zero. That property comes from choosing the best intercept, and
    this intercept was fixed. Only $\sum x_i e_i = 0$ must hold.
    """
    top = sum_xy - fee * sum_x
    slope = top / sum_xx
