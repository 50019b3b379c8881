"""Drawn questions on correlation that are answered in words."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import stdtr

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, Measure, pick, whole


def _strength_or_evidence(rng: np.random.Generator) -> dict[str, object]:
    story, is_large = pick(rng, SURVEYS), pick(rng, (True, False))
    n = whole(rng, 900, 1300) if is_large else whole(rng, 8, 10)
    r = story.sign * (whole(rng, 9, 10) if is_large else whole(rng, 45, 58)) / 100
    p = round(2 * float(stdtr(n - 2, -abs(r) * math.sqrt((n - 2) / (1 - r**2)))), 4)
    z, margin = math.atanh(r), 1.96 / math.sqrt(n - 3)
    low, high = round(math.tanh(z - margin), 2), round(math.tanh(z + margin), 2)
    if is_large:
        claim = "The p-value is far below 0.05, so the two are closely related"
        verdict = "there is good evidence of a correlation, but it is weak"
        reason = "In a large sample, even a weak correlation has a small p-value"
        lesson = "every value in it is near zero"
    else:
        claim = "The p-value is above 0.05, so the two are unrelated"
        verdict = "the sample is too small to show whether there is a correlation"
        reason = "In a small sample, even a strong correlation can have a large p-value"
        lesson = "it includes strong correlations as well as zero"
    return vars(story) | locals()


@exercise.drawn(
    "D1.21",
    draw=_strength_or_evidence,
    question="""
    In a random sample of [[n]] [[cases]], the correlation of [[x]] with [[y]] is $r = [[r]]$. The
    two-sided p-value is [[p:.4f]], and the 95% confidence interval runs from $[[low:.2f]]$ to
    $[[high:.2f]]$. The scatterplot shows no curve and no outlier. A report says: “[[claim]].”

    Say exactly what this p-value is the probability of. Explain whether the report's conclusion
    follows, using the sample size and the interval. Then write a conclusion of your own.
    """,
    hints=[
        "A p-value is computed by assuming something. What?",
        "The p-value depends on both $r$ and $n$. Which correlations does the interval include?",
    ],
    scheme=[
        (
            2,
            "Says that the p-value assumes no relationship (1 point), and is the probability of "
            "an $r$ at least this far from zero (1 point). “The probability that there is no "
            "relationship” earns neither.",
        ),
        (1, "Rejects the conclusion, with this reason or its equivalent: “[[reason]].”"),
        (1, "Uses the interval, and notes that [[lesson]]. Only quoting it earns nothing."),
        (1, "Concludes that [[verdict]]. A claim about a cause earns nothing."),
    ],
)
def strength_is_not_evidence(r: float) -> None:
    """Suppose that the two variables were unrelated among all such [[cases]]. Then a sample of
    [[n]] would give a correlation at least [[size]] from zero, in either direction, with
    probability [[p:.4f]].

    The report's conclusion does not follow. A p-value measures the evidence against a correlation
    of zero, and not the strength of the correlation. [[reason]]. The interval, from $[[low:.2f]]$
    to $[[high:.2f]]$, shows which strengths are compatible with the data, and [[lesson]].

    A fair conclusion is that, for these [[cases]], [[verdict]].
    """
    size = abs(r)


# For each shape: what the plot shows, how that affects r, and what to do next.
_SHAPES = {
    "outlier": (
        "one outlier, far from a clear trend in the other points",
        "the outlier's deviations are large, and their product has the opposite sign to most of "
        "the others, so it cancels much of their sum",
        "check the outlier's record and, unless it is a mistake, report the correlation with and "
        "without it (or report Spearman's correlation)",
    ),
    "groups": (
        "two separate groups, with almost no trend within either",
        "the groups differ in both means, so nearly all the products of deviations have the same "
        "sign, whatever happens within a group",
        "find out what distinguishes the groups, and report a correlation for each",
    ),
    "curve": (
        "a strong relationship that follows a curve, with one rising and one falling half",
        "the products of deviations from the two halves have opposite signs and cancel, since a "
        "correlation measures only linear association",
        "show the plot and describe or fit the curve (ranks do not help here)",
    ),
}


# Each has the cases, a predictor, and a response that is highest for middle values of it.
_PEAKS = (
    ("fields", Measure("fertiliser", "kg", 120, 45), Measure("yield", "tonnes", 7, 1)),
    ("days", Measure("temperature", "°C", 22, 9), Measure("park visitors", "hundreds", 30, 8)),
    ("car journeys", Measure("speed", "km/h", 75, 30), Measure("economy", "km per litre", 16, 3)),
)


def _misleading_plot(rng: np.random.Generator) -> dict[str, object] | None:
    story, shape, n = pick(rng, SURVEYS), pick(rng, list(_SHAPES)), 2 * whole(rng, 12, 16)
    u, noise = np.linspace(-1.5, 1.5, n), rng.normal(size=n)
    if shape == "outlier":
        v = 0.6 * u + 0.2 * noise
        u[-1], v[-1] = 3.5, -3
    elif shape == "groups":
        centres, within = np.repeat([-1.3, 1.3], n // 2), np.linspace(-0.6, 0.6, n // 2)
        halves = noise.reshape(2, -1)
        halves -= np.outer(halves @ within, within) / (within @ within)  # No trend in a group.
        u, v = centres + np.tile(within, 2), centres + 0.35 * halves.ravel()
    else:
        cases, x, y = pick(rng, _PEAKS)
        story = replace(story, cases=cases, x=x, y=y, sign=1)
        v = 1 - u**2 + 0.2 * noise
    xs, ys = story.x.mean + story.x.sd * u, story.y.mean + story.sign * story.y.sd * v
    r = round(float(np.corrcoef(xs, ys)[0, 1]), 2)
    if shape != "groups" and not 0 < abs(r) < 0.25:
        return None
    claim = "these two are almost unrelated"
    if shape == "groups":
        claim = f"these two are closely related in every kind of {story.case}"
    seen, cause, remedy = _SHAPES[shape]
    picture = exhibits.figure(
        lambda figure: figure.add_subplot(xlabel=str(story.x), ylabel=str(story.y)).scatter(xs, ys),
        f"A scatterplot of {story.y.name} against {story.x.name}.",
    )
    return vars(story) | locals()


@exercise.drawn(
    "D1.22",
    draw=_misleading_plot,
    question="""
    For [[n]] [[cases]], an analyst finds that [[x]] and [[y]] have the correlation $r = [[r]]$.
    Without making a plot, the analyst concludes that [[claim]]. Here is the plot of these
    synthetic data.

    [[picture]]

    Describe what the plot shows, and judge the conclusion. Use the products of the deviations from
    the means to explain why $r$ has this value. What should the analyst do next?
    """,
    hints=[
        "Draw a line at each mean. In which quarters is the product of the deviations positive?",
        "Look for an outlier, a mixture of groups, or a curve.",
    ],
    scheme=[
        (1, "Describes [[seen]]."),
        (1, "Rejects the conclusion because of that feature. “Always plot first” is not enough."),
        (
            2,
            "Explains that [[cause]]. An explanation that links the feature to $r$, but does not "
            "use the products, earns 1 point.",
        ),
        (1, "Advises the analyst to [[remedy]]. Deleting points without a reason earns nothing."),
    ],
)
def plot_before_concluding() -> None:
    """The plot shows [[seen]]. So it does not support the conclusion that [[claim]].

    The numerator of $r$ is the sum of the products of the deviations from the two means. Here
    [[cause]]. That is why $r = [[r]]$.

    The analyst should [[remedy]].
    """


def _change_of_scale(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 20, 60)
    r = story.sign * whole(rng, 40, 85) / 100
    a, size, sign = 100 * whole(rng, 2, 9), whole(rng, 2, 9), pick(rng, (-1, 1))
    b, rule = sign * size, f"{a} {'+' if sign > 0 else '-'} {size}x"
    ranks = "keeps their order" if sign > 0 else "reverses their order"
    outcome = "does not change" if sign > 0 else "changes only its sign"
    return vars(story) | locals()


@exercise.drawn(
    "D1.23",
    draw=_change_of_scale,
    question=r"""
    For [[n]] [[cases]], $x$ is [[x]] and $y$ is [[y]]. Their correlation is $r = [[r]]$. Each $x$
    is now converted to a score, $w = [[rule]]$.

    Starting from $r = S_{xy} / \sqrt{S_{xx} S_{yy}}$, derive the correlation of $w$ with $y$. Show
    what happens to the deviations and to each sum. Then say, with a reason, what the conversion
    does to Spearman's correlation.
    """,
    hints=[
        r"Find $\bar w$, and subtract it from $w_i$.",
        "Take the constant outside each sum. A square root is never negative.",
    ],
    scheme=[
        (1, r"Shows that $w_i - \bar w = [[b]](x_i - \bar x)$."),
        (1, "Finds $S_{wy} = [[b]] S_{xy}$."),
        (1, "Finds $S_{ww} = [[square]] S_{xx}$."),
        (
            1,
            "Substitutes, with a positive root, to get $[[new_r]]$. The value alone earns nothing.",
        ),
        (1, "Says that Spearman's correlation [[outcome]], because of the order of the values."),
    ],
)
def correlation_of_a_score(r: float, b: int) -> None:
    r"""The mean score is $\bar w = [[a]] + [[b:()]] \bar x$. The constant cancels when we subtract
    it, so $w_i - \bar w = [[b]](x_i - \bar x)$.

    Each term of $S_{wy}$ has one such deviation, and each term of $S_{ww}$ has two. So
    $S_{wy} = [[b]] S_{xy}$ and $S_{ww} = [[square]] S_{xx}$, while $S_{yy}$ is unchanged. The new
    correlation is

    $$\frac{[[b]] S_{xy}}{\sqrt{[[square]] S_{xx} S_{yy}}} = \frac{[[b]]}{[[size]]} r = [[new_r]]$$

    Spearman's correlation depends only on the ranks of the values. The conversion [[ranks]], so
    Spearman's correlation [[outcome]].
    """
    square, new_r = b**2, r * b / abs(b)
