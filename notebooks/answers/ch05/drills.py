"""Drawn questions on reading a fit's summary."""

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import stdtr, stdtrit

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _smudged_row(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 12, 24)
    r = rng.uniform(0.6, 0.85)
    slope = near(rng, r * story.steepest, 3)
    t = round(story.sign * r * math.sqrt((n - 2) / (1 - r**2)), 2)
    df, step = n - 2, pick(rng, (5, 10, 15))
    t_star = round(float(stdtrit(df, 0.975)), 3)
    name = story.x.name
    table = exhibits.table({"Estimate": [slope], "Std. Error": ["?"], "t value": [t]}, [name])
    return vars(story) | locals()


@exercise.drawn(
    "D5.1",
    draw=_smudged_row,
    question="""
    A straight line predicts [[y]] from $x$, [[x]], for [[n]] [[cases]]. One entry in the slope's
    row of the summary is missing.

    [[table]]

    Find a 95% confidence interval for the difference in mean response between [[cases]] whose $x$
    differs by [[step]], as the larger $x$ minus the smaller. The 97.5% point of $t$ on [[df]]
    degrees of freedom is [[t_star]]. Give the lower limit, then the upper.
    """,
    labels=("lower limit", "upper limit"),
    hints=[
        "The $t$ value is the estimate divided by its standard error.",
        "Find the interval for the slope, and then scale both of its ends.",
    ],
)
def interval_for_a_step(slope: float, t: float, t_star: float, step: int) -> object:
    r"""Since $t$ is the estimate over its standard error,
    $SE = [[slope]] / [[t:()]] = [[error:.5f]]$.

    The slope's margin is $[[t_star]] \times [[error:.5f]] = [[margin:.5f]]$.

    A difference of [[step]] in $x$ multiplies the estimate and the margin alike, so the interval is
    $[[centre]] \pm [[wide:.4f]]$.
    """
    error = slope / t
    margin = t_star * error
    centre, wide = step * slope, step * margin
    return centre - wide, centre + wide


interval_for_a_step.mistake(
    lambda slope, margin: (slope - margin, slope + margin),
    "That is the interval for a difference of 1 in x, and the question asks about [[step]].",
    reread="Confidence intervals, and what 95% means",
)
interval_for_a_step.mistake(
    lambda centre, margin: (centre - margin, centre + margin),
    "You scaled the estimate but not its margin. The estimation error is multiplied too.",
    reread="How much would the slope vary?",
)
interval_for_a_step.mistake(
    lambda centre, step, error: (centre - step * error, centre + step * error),
    "One standard error each way covers the truth only about two times in three.",
    reread="Confidence intervals, and what 95% means",
)


def _newcomer(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 10, 18)
    score = pick(rng, (-1, 1)) * rng.uniform(1.2, 1.9)
    x_new = round(story.x.mean + score * story.x.sd)
    fitted = near(rng, story.y.mean + 0.75 * score * story.sign * story.y.sd, share=0.05)
    sigma = near(rng, 0.65 * story.y.sd, 2)
    error = round(sigma * math.sqrt(1 / n + score**2 / (n - 1)), 2)
    df = n - 2
    t_star = round(float(stdtrit(df, 0.975)), 3)
    return vars(story) | locals()


@exercise.drawn(
    "D5.2",
    draw=_newcomer,
    question="""
    A line is fitted to [[y]] against $x$, [[x]], for [[n]] [[cases]]. The residual standard error
    is [[sigma]]. At $x = [[x_new]]$ the fitted value is [[fitted]], with standard error [[error]].

    One more [[case]] with $x = [[x_new]]$ is about to be measured. Find the 95% interval for that
    one response. The 97.5% point of $t$ on [[df]] degrees of freedom is [[t_star]]. Give the lower
    limit, then the upper.
    """,
    labels=("lower limit", "upper limit"),
    hints=[
        "A prediction error has two parts. One is the line's estimation error. What is the other?",
        "The two sources of error are independent, so their variances add.",
    ],
)
def interval_for_a_newcomer(fitted: float, error: float, sigma: float, t_star: float) -> object:
    r"""One new [[case]] needs a prediction interval. Add the variance of the fitted value to that
    of the new observation's own error, and take the square root:

    $$\sqrt{[[error]]^2 + [[sigma]]^2} = [[spread:.4f]]$$

    The margin is $[[t_star]] \times [[spread:.4f]] = [[margin:.3f]]$, on each side of [[fitted]].
    """
    spread = math.hypot(error, sigma)
    margin = t_star * spread
    return fitted - margin, fitted + margin


interval_for_a_newcomer.mistake(
    lambda fitted, t_star, error: (fitted - t_star * error, fitted + t_star * error),
    "That is the confidence interval for the mean. One [[case]] also varies around that mean.",
    reread="A common mistake: using it for one person",
)
interval_for_a_newcomer.mistake(
    lambda fitted, t_star, sigma: (fitted - t_star * sigma, fitted + t_star * sigma),
    "That allows for the scatter about the line, but treats the line itself as known exactly.",
    reread="Predicting a mean, and predicting a person",
)
interval_for_a_newcomer.mistake(
    lambda fitted, t_star, error, sigma: (
        fitted - t_star * (error + sigma),
        fitted + t_star * (error + sigma),
    ),
    "You added standard deviations. For independent errors, it is the variances that add.",
    reread="A common mistake: using it for one person",
)


def _foot_of_summary(rng: np.random.Generator) -> dict[str, object]:
    story, slopes, df = pick(rng, SURVEYS), whole(rng, 3, 5), whole(rng, 12, 28)
    y_sd = near(rng, story.y.sd, 2)
    sigma = round(y_sd * rng.uniform(0.55, 0.85), 2)
    return vars(story) | locals()


@exercise.drawn(
    "D5.3",
    draw=_foot_of_summary,
    question="""
    In a sample of [[cases]], the standard deviation of [[y]] is [[y_sd]]. That response is
    fitted to an intercept and [[slopes]] numeric predictors. The summary reports a residual
    standard error of [[sigma]] on [[df]] degrees of freedom.

    Give the number of [[cases]], then $R^2$, and then adjusted $R^2$.
    """,
    labels=("number of [[cases]]", "R²", "adjusted R²"),
    hints=[
        "The residuals have $n - p$ degrees of freedom, where $p$ counts the intercept.",
        "Turn each standard deviation back into a sum of squares, with its own degrees of freedom.",
    ],
)
def rebuild_r_squared(y_sd: float, sigma: float, slopes: int, df: int) -> object:
    r"""There are [[p]] coefficients with the intercept, so $n = [[df]] + [[p]] = [[n]]$.

    The sums of squares are $RSS = [[df]] \times [[sigma]]^2 = [[rss:.2f]]$ and
    $TSS = ([[n]] - 1) \times [[y_sd]]^2 = [[tss:.2f]]$.

    So $R^2 = 1 - [[rss:.2f]] / [[tss:.2f]] = [[r_squared:.4f]]$.

    The adjusted version compares the variances: $1 - [[sigma]]^2 / [[y_sd]]^2 = [[adjusted:.4f]]$.
    """
    p = slopes + 1
    n = df + p
    rss, tss = df * sigma**2, (n - 1) * y_sd**2
    r_squared, adjusted = 1 - rss / tss, 1 - sigma**2 / y_sd**2
    return n, r_squared, adjusted


rebuild_r_squared.mistake(
    lambda n, rss, y_sd, adjusted: (n - 1, 1 - rss / ((n - 2) * y_sd**2), adjusted),
    "You counted only the slopes. The intercept takes a degree of freedom too.",
    reread="Estimating σ",
)
rebuild_r_squared.mistake(
    lambda n, r_squared, adjusted: (n, adjusted, r_squared),
    "The two are swapped. R² compares sums of squares, and the adjusted one compares variances.",
    reread="R² and the overall F-test",
)
rebuild_r_squared.mistake(
    lambda n, rss, tss, adjusted: (n, rss / tss, 1 - adjusted),
    "Those are the shares that the model leaves unexplained.",
    reread="R² and the overall F-test",
)
rebuild_r_squared.mistake(
    lambda n, rss, y_sd, adjusted: (n, 1 - rss / (n * y_sd**2), adjusted),
    "You multiplied the variance of y by n. It was divided by n − 1, so multiply by that.",
    reread="R² and the overall F-test",
    optional=True,
)


def _one_p_value(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 20, 60)
    error = near(rng, abs(story.steepest) / math.sqrt(n), 3)
    slope = round(story.sign * rng.uniform(1.1, 2.6) * error, 3)
    t = round(slope / error, 2)
    p = round(2 * float(stdtr(n - 2, -abs(slope / error))), 3)
    columns = {"Estimate": [slope], "Std. Error": [error], "t value": [t], "Pr(>|t|)": [p]}
    table = exhibits.table(columns, [story.x.name])
    return vars(story) | locals()


@exercise.drawn(
    "D5.4",
    draw=_one_p_value,
    question="""
    For a random sample of [[n]] [[cases]], a straight line predicts [[y]] from [[x]]. The model's
    assumptions hold. Here is the slope's row of the summary.

    [[table]]

    Which statement does the row support?
    """,
    hints=[
        "A p-value is computed by assuming something. What?",
        "Ask of each statement whether it is about samples, or about the true slope.",
    ],
)
def read_a_p_value(t: float, p: float) -> object:
    """The p-value starts by assuming that the true slope is zero. It is then the chance of a $t$ at
    least [[size]] from zero, in either direction: [[p]], or [[share]] of samples.

    So it is a statement about samples. It gives no probability that the slope is zero, and it does
    not say how much the predictor explains.
    """
    size, share = abs(t), f"{p:.1%}"
    return f"With a true slope of zero, {share} of samples would give $|t|$ of {size} or more."


read_a_p_value.mistake(
    lambda share, size: (
        f"Given that $|t|$ is {size}, there is a {share} chance that the true slope is zero."
    ),
    "That reverses the condition. The p-value assumes that the slope is zero, so it cannot give "
    "the probability of that.",
    reread="Testing a hypothesis: t and p",
)
read_a_p_value.mistake(
    lambda share, size: (
        f"With a true slope of zero, {share} of samples would give $t$ of $+{size}$ or more."
    ),
    "That counts one tail. The summary's p-value counts a large t of either sign.",
    reread="Testing a hypothesis: t and p",
)
read_a_p_value.mistake(
    lambda p, size: (
        f"If the study were repeated, {1 - p:.1%} of samples would give $|t|$ of {size} or more."
    ),
    "A p-value is not the chance that a result fails to repeat. That depends on the true slope.",
    reread="Testing a hypothesis: t and p",
)


def _four_samples(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    right, narrow, noisy, few = map(str, rng.permutation(list("abcd")))
    # Each panel has a number of rows, a half-width in x, a residual spread and a slope.
    designs = {right: (36, 1, 0.2, 0.4), narrow: (36, 0.3, 0.2, 0.4), few: (6, 1, 0.2, 0.4)}
    designs[noisy] = (36, 1, 0.55, 1.1)
    points = {}
    for letter, (n, width, sigma, slope) in designs.items():
        u, noise = np.linspace(-width, width, n), rng.normal(size=n)
        noise -= noise.mean() + u * (u @ noise) / (u @ u)
        points[letter] = u, story.sign * slope * u + sigma * noise / noise.std(ddof=2)

    def draw(ax: "Axes", letter: str) -> None:
        ax.plot(*points[letter], ".", markersize=4)
        ax.set(xlim=(-1.15, 1.15), xticks=[], yticks=[])

    description = "Four samples, (a) to (d), on the same scales."
    picture = exhibits.panels(draw, description, x=story.x.name, y=story.y.name)
    return vars(story) | locals()


@exercise.drawn(
    "D5.5",
    draw=_four_samples,
    question="""
    A line is fitted to each of these four samples of [[cases]], which are drawn on the same scales.
    Which sample gives the slope with the smallest standard error?

    [[picture]]
    """,
    hints=[
        r"The slope's standard error is $\hat\sigma / \sqrt{S_{xx}}$.",
        "Compare the scatter about the line, the spread of the predictor, and the sample size.",
    ],
)
def steadiest_slope(right: str) -> object:
    r"""The standard error is $\hat\sigma / (s_x \sqrt{n - 1})$, whatever the slope itself may be.

    Panel ([[right]]) has little scatter, a wide spread of the predictor, and many observations.

    Each of the others lacks one of these: ([[noisy]]) has more scatter, ([[narrow]]) has a narrow
    spread, and ([[few]]) has few observations.
    """
    return right


steadiest_slope.mistake(
    lambda noisy: noisy,
    "That slope is the steepest, but steepness does not enter its standard error. Scatter does.",
    reread="How much would the slope vary?",
)
steadiest_slope.mistake(
    lambda narrow: narrow,
    "Points that are close together in x estimate the line's level well, but not its slope.",
    reread="How much would the slope vary?",
)
steadiest_slope.mistake(
    lambda few: few,
    "With the same scatter, more observations give the slope a smaller standard error.",
    reread="How much would the slope vary?",
)
