"""Drawn questions on a fit's summary that are answered in words."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole


def _inconclusive_row(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 10, 16)
    r, df = rng.uniform(0.3, 0.45), n - 2
    slope = near(rng, r * story.steepest, 3)
    error = round(abs(slope) * math.sqrt((1 - r**2) / df) / r, 3)
    p = round(2 * float(stdtr(df, -abs(slope / error))), 3)
    t_star = round(float(stdtrit(df, 0.975)), 3)
    columns = {"Estimate": [slope], "Std. Error": [error], "t value": [round(slope / error, 2)]}
    table = exhibits.table(columns | {"Pr(>|t|)": [p]}, [story.x.name])
    response, predictor, y_unit, x_unit = story.y.name, story.x.name, story.y.unit, story.x.unit
    return vars(story) | locals()


@exercise.drawn(
    "D5.21",
    draw=_inconclusive_row,
    question="""
    For a random sample of [[n]] [[cases]], a straight line predicts [[y]] from [[x]]. The model's
    assumptions hold. Here is the slope's row of the summary.

    [[table]]

    A colleague writes: “The p-value is above 0.05, so [[response]] is unrelated to [[predictor]].”

    Find the 95% confidence interval for the slope, and say what it means in the units of the data.
    Use it to explain whether your colleague's conclusion follows. Then suggest one change to the
    study that would give a clearer result, and say why it would. The 97.5% point of $t$ on [[df]]
    degrees of freedom is [[t_star]].
    """,
    hints=[
        "The interval holds every slope that a test at the 5% level would not reject.",
        "Zero is in the interval. What else is in it?",
        r"The slope's standard error is $\hat\sigma / \sqrt{S_{xx}}$. What makes that smaller?",
    ],
    scheme=[
        (1, "Finds the interval, from about $[[low:.3g]]$ to $[[high:.3g]]$."),
        (
            1,
            "Reads it as a range for the difference in mean [[response]], in [[y_unit]], for each "
            "unit of [[predictor]]. A claim about one [[case]], or about a cause, earns nothing.",
        ),
        (
            2,
            "Rejects the conclusion, because a large p-value does not show that the slope is zero "
            "(1 point), and the interval also holds slopes far from zero (1 point). A claim that "
            "the data show a relation earns neither.",
        ),
        (
            1,
            "Suggests more [[cases]], a wider spread of [[predictor]] or less scatter about the "
            "line, and says that this lowers the standard error.",
        ),
    ],
)
def no_evidence_is_not_no_effect(slope: float, error: float, t_star: float) -> None:
    r"""The interval is $[[slope]] \pm [[t_star]] \times [[error]]$, which runs from $[[low:.3g]]$
    to $[[high:.3g]]$. Compare [[cases]] whose [[predictor]] differs by 10 [[x_unit]]. With 95%
    confidence, the mean [[response]] at the larger value is between [[fall:.3g]] [[y_unit]] lower
    and [[rise:.3g]] [[y_unit]] higher.

    The conclusion does not follow. The interval contains zero, so these data do not rule out a
    slope of zero, and that is all that $p = [[p]]$ says. But they do not rule out a slope of
    $[[far:.3g]]$ either, which is more than twice the estimate. The study is too imprecise to show
    whether there is a relation.

    The slope's standard error is $\hat\sigma / \sqrt{S_{xx}}$. A larger sample, or one with a wider
    spread of [[predictor]], would raise $S_{xx}$ and so narrow the interval. Four times as many
    [[cases]] would roughly halve its width.
    """
    low, high = slope - t_star * error, slope + t_star * error
    fall, rise, far = -10 * low, 10 * high, max(low, high, key=abs)


def _an_interval_and_its_use(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 24, 45)
    score = pick(rng, (-1, 1)) * rng.uniform(0.5, 1.2)
    x_new = round(story.x.mean + score * story.x.sd)
    fitted = near(rng, story.y.mean + 0.75 * score * story.sign * story.y.sd, share=0.05)
    sigma = near(rng, 0.65 * story.y.sd, 2)
    error = round(sigma * math.sqrt(1 / n + score**2 / (n - 1)), 2)
    t_star = round(float(stdtrit(n - 2, 0.975)), 2)
    about_one = pick(rng, (True, False))
    target = f"the next such {story.case}" if about_one else f"the mean of all such {story.cases}"
    wrong_margin = t_star * (error if about_one else math.hypot(error, sigma))
    quoted = f"{fitted - wrong_margin:.1f} to {fitted + wrong_margin:.1f}"
    response, y_unit = story.y.name, story.y.unit
    return vars(story) | locals()


@exercise.drawn(
    "D5.22",
    draw=_an_interval_and_its_use,
    question="""
    A line predicts [[y]] from $x$, [[x]], for [[n]] [[cases]]. The model's assumptions hold, and
    the residual standard error is [[sigma]]. At $x = [[x_new]]$, the fitted value is [[fitted]],
    with standard error [[error]]. The 97.5% point of $t$ is [[t_star]].

    A report on the [[response]] at $x = [[x_new]]$ says: “The 95% interval for [[target]] is
    [[quoted]] [[y_unit]].”

    Work out which kind of interval the report has computed, and explain why it does not suit the
    claim. Give the right interval. What would happen to the width of each of the two intervals in a
    very large sample, and why?
    """,
    hints=[
        "Divide half of the report's width by the 97.5% point. Which standard deviation is that?",
        "Is the claim about a mean, or about one new observation?",
    ],
    scheme=[
        (
            1,
            "Identifies the report's interval as a [[used]] interval, from its width. The name "
            "with no calculation earns nothing.",
        ),
        (
            1,
            "Says that the claim needs a [[needed]] interval, because [[reason]]. The name without "
            "a reason earns nothing.",
        ),
        (
            1,
            "Gives the right interval, from about [[low:.1f]] to [[high:.1f]]. Adding the "
            "two standard deviations, and not their squares, earns nothing.",
        ),
        (
            1,
            "Says that the confidence interval's width tends to zero, because the line becomes "
            "known or its standard error vanishes. “It gets narrower” alone earns nothing.",
        ),
        (
            1,
            "Says that the prediction interval's width does not tend to zero, because one "
            "observation's own error remains. “It stays about the same”, with that reason, is "
            "enough.",
        ),
    ],
)
def which_interval(
    fitted: float, error: float, sigma: float, t_star: float, about_one: bool
) -> None:
    r"""A confidence interval has the margin $[[t_star]] \times [[error]] = [[for_mean:.2f]]$. A
    prediction interval has the margin
    $[[t_star]] \times \sqrt{[[error]]^2 + [[sigma]]^2} = [[for_one:.2f]]$. The report's width shows
    that it is a [[used]] interval.

    The claim needs a [[needed]] interval, because [[reason]]. That runs from [[low:.1f]] to
    [[high:.1f]] [[y_unit]].

    In a very large sample, the line is known almost exactly, so the confidence interval shrinks to
    a point. A new observation still has its own error, so the prediction interval keeps a margin of
    about $1.96\,\sigma$.
    """
    for_mean, for_one = t_star * error, t_star * math.hypot(error, sigma)
    if about_one:
        used, needed, margin = "confidence", "prediction", for_one
        reason = "one new observation varies around the mean, with an error of its own"
    else:
        used, needed, margin = "prediction", "confidence", for_mean
        reason = "it is about a mean, whose only uncertainty is the line's estimation error"
    low, high = fitted - margin, fitted + margin


def _two_of_four_points(rng: np.random.Generator) -> dict[str, object]:
    values = sorted(rng.choice(np.arange(1, 13), 4, replace=False).tolist())
    i, j = pick(rng, ((1, 4), (1, 3), (2, 4), (2, 3)))
    x_i, x_j, listed = values[i - 1], values[j - 1], ", ".join(map(str, values))
    return locals()


@exercise.drawn(
    "D5.23",
    draw=_two_of_four_points,
    question=r"""
    Four observations follow $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$. Their values of $x$ are,
    in order, [[listed]]. The errors are uncorrelated, with mean zero and variance $\sigma^2$.
    Someone estimates the slope from only two of the observations:

    $$b = \frac{y_{[[j]]} - y_{[[i]]}}{[[x_j]] - [[x_i]]}$$

    Show that $b$ is unbiased. Derive its variance, and say which assumptions you use. Compare it
    with the variance of the least-squares slope. Which theorem tells you, without any calculation,
    that $b$ cannot do better, and why does it apply?
    """,
    hints=[
        "Put the model in place of each of the two responses.",
        r"A weighted sum of the errors has variance $\sigma^2$ times the sum of squared weights.",
        r"The least-squares slope has variance $\sigma^2 / S_{xx}$.",
    ],
    scheme=[
        (1, r"Substitutes the model, so that $\beta_0$ cancels, and finds the mean $\beta_1$."),
        (1, r"Finds the variance $2\sigma^2/[[square]]$. Subtracting variances earns nothing."),
        (1, "Names constant variance and uncorrelated errors. Normality alone earns nothing."),
        (1, r"Finds $S_{xx} = [[sxx:g]]$, and so the smaller variance $\sigma^2/[[sxx:g]]$."),
        (1, "Names the Gauss-Markov theorem, and says that $b$ is both linear and unbiased."),
    ],
)
def slope_from_two_points(values: list[int], x_i: int, x_j: int) -> None:
    r"""Substitute the model. The intercept cancels, which leaves

    $$b = \beta_1 + \frac{\varepsilon_{[[j]]} - \varepsilon_{[[i]]}}{[[run]]}$$

    The errors have mean zero, so $b$ has mean $\beta_1$. They are uncorrelated, and each has
    variance $\sigma^2$, so their difference has variance $2\sigma^2$. The variance of $b$ is
    therefore $2\sigma^2/[[square]]$.

    The mean of $x$ is [[mean:g]], and $S_{xx} = [[sxx:g]]$, so the least-squares slope has variance
    $\sigma^2/[[sxx:g]]$. The variance of $b$ is [[ratio:.2f]] times as large.

    The estimator $b$ is a weighted sum of the responses, and it is unbiased. By the Gauss-Markov
    theorem, no such estimator has a smaller variance than least squares.
    """
    run, mean = x_j - x_i, sum(values) / 4
    square, sxx = run**2, sum((x - mean) ** 2 for x in values)
    ratio = 2 * sxx / square
