"""Drawn questions on a coefficient's meaning beside other predictors."""

import math
from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _raw_means(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    slope = near(rng, 0.6 * story.steepest, 2)
    x_1, y_1 = near(rng, story.x.mean, share=0.05), near(rng, story.y.mean, share=0.05)
    x_2 = round(x_1 + pick(rng, (-1, 1)) * near(rng, story.x.sd), 1)
    y_2 = round(y_1 + slope * (x_2 - x_1) + pick(rng, (-0.9, -0.3, 0.3, 0.9)) * story.y.sd, 1)
    columns = {str(story.x): [x_1, x_2], str(story.y): [y_1, y_2]}
    table = exhibits.table(columns, [story.first, story.second])
    return vars(story) | locals()


@exercise.drawn(
    "D7.1",
    draw=_raw_means,
    question="""
    Here are the means of two groups of [[cases]], by [[factor]].

    [[table]]

    An additive model fits [[y]] to [[x]] and [[factor]], with “[[first]]” as the baseline. The
    slope that its two lines share is $[[slope]]$. Find its coefficient for “[[second]]”.
    """,
    labels=("coefficient for [[second]]",),
    hints=[
        "Each group's line passes through that group's point of means.",
        "How much of the raw difference does the slope account for?",
    ],
)
def adjusted_gap(slope: float, x_1: float, x_2: float, y_1: float, y_2: float) -> object:
    r"""The raw difference in the response is $[[y_2]] - [[y_1]] = [[raw]]$.

    The groups differ in the predictor by $[[x_2]] - [[x_1]] = [[apart]]$, which accounts for
    $[[slope]] \times [[apart:()]] = [[borrowed]]$.

    The coefficient is the difference at equal values of the predictor, which is what remains:
    $[[raw]] - [[borrowed:()]] = [[answer]]$.
    """
    raw, apart = round(y_2 - y_1, 1), round(x_2 - x_1, 1)
    borrowed = slope * apart
    return raw - borrowed


adjusted_gap.mistake(
    lambda raw: raw,
    "That is the raw difference, which a model with the factor alone would give.",
    reread="Why a coefficient changes",
)
adjusted_gap.mistake(
    lambda raw, borrowed: raw + borrowed,
    "The raw difference already includes the part that goes with the predictor. Adjusting "
    "removes it.",
    reread="Why a coefficient changes",
)
adjusted_gap.mistake(
    lambda borrowed: borrowed,
    "That is the part of the difference that the predictor accounts for. The coefficient is the "
    "rest.",
    reread="Two parallel lines",
)


def _two_sets_of_residuals(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 12, 22)
    xx, yy = (round(near(rng, 0.75 * m.sd) ** 2 * (n - 2)) for m in (story.x, story.y))
    xy = round(story.sign * rng.uniform(0.5, 0.8) * math.sqrt(xx * yy))
    return vars(story) | locals()


@exercise.drawn(
    "D7.2",
    draw=_two_sets_of_residuals,
    question=r"""
    For [[n]] [[cases]], $y$ is [[y]], $x$ is [[x]] and $z$ is [[z]]. Let $u$ hold the residuals of
    $x$ regressed on $z$, and $v$ those of $y$ regressed on $z$. Every fit has an intercept. Then
    $\sum u_i^2 = [[xx]]$, $\sum u_i v_i = [[xy]]$ and $\sum v_i^2 = [[yy]]$.

    For the regression of $y$ on both $x$ and $z$, give the coefficient of $x$, and then its
    standard error.
    """,
    labels=("coefficient of x", "standard error"),
    hints=[
        "The line of $v$ on $u$ has the full model's coefficient, and the full model's residuals.",
        r"The standard error is the full model's $\hat\sigma$, divided by the length of $u$.",
    ],
)
def from_added_variables(n: int, xx: int, xy: int, yy: int) -> object:
    r"""The coefficient is the slope of $v$ on $u$, $[[xy]] / [[xx]] = [[slope:.4f]]$.

    That line has the full model's residuals, so
    $RSS = [[yy]] - [[xy:()]]^2 / [[xx]] = [[rss:.2f]]$.

    The full model has 3 coefficients, so
    $\hat\sigma = \sqrt{[[rss:.2f]] / ([[n]] - 3)} = [[sigma:.4f]]$.

    The standard error is $[[sigma:.4f]] / \sqrt{[[xx]]} = [[error:.4f]]$.
    """
    slope, rss = xy / xx, yy - xy**2 / xx
    sigma = math.sqrt(rss / (n - 3))
    error = sigma / math.sqrt(xx)
    return slope, error


from_added_variables.mistake(
    lambda slope, yy, n, xx: (slope, math.sqrt(yy / (n - 3) / xx)),
    "You took v for the full model's residuals. It still holds the part that x explains.",
    reread="What holding fixed means",
)
from_added_variables.mistake(
    lambda slope, rss, n, xx: (slope, math.sqrt(rss / (n - 2) / xx)),
    "You used n − 2, as for a single line. Removing z took a degree of freedom too.",
    reread="Two parallel lines",
)
from_added_variables.mistake(
    lambda slope, rss, n, xx: (slope, math.sqrt(rss / n / xx)),
    "You divided the RSS by n. Each of the three coefficients takes a degree of freedom.",
    reread="Two parallel lines",
    optional=True,
)


# Each has the cases, the cause, the response, and a third variable with its story for each role.
_CAUSES = (
    ("workers", "a training course", "monthly pay, in euros", 120, (
        ("seniority", "Senior workers are paid more, and were more often sent on the course"),
        ("skill", "The course raises skill, and skill raises pay"),
        ("nomination", "Both the course and high pay later get a worker nominated for a prize"),
    )),
    ("orchards", "irrigation", "the crop, in kg a tree", 14, (
        ("soil depth", "Deep soil gives larger crops, and owners with it more often irrigate"),
        ("leaf area", "Irrigation gives the trees more leaves, which feed the fruit"),
        ("sale price", "After the harvest, both irrigation and a large crop raise the sale price"),
    )),
    ("pupils", "a homework club", "the final mark, in points", 9, (
        ("earlier marks", "Pupils with good earlier marks more often join, and do better anyway"),
        ("study time", "The club makes pupils study for longer, which raises their marks"),
        ("reference", "Both membership and a high final mark improve a pupil's later reference"),
    )),
)  # fmt: skip
_ROLES = (
    "a confounder, a common cause of the two",
    "a mediator, on the way from one to the other",
    "a collider, a common effect of the two",
)


def _third_variable(rng: np.random.Generator) -> dict[str, object]:
    cases, cause, y, typical, thirds = pick(rng, _CAUSES)
    role = whole(rng, 0, 2)
    (z, account), description = thirds[role], _ROLES[role]
    alone, adjusted = near(rng, typical), near(rng, 0.5 * typical)
    return locals()


@exercise.drawn(
    "D7.3",
    draw=_third_variable,
    question="""
    A survey of [[cases]] is to estimate the total effect of [[cause]] on the response, which is
    [[y]]. With [[cause]] as the only predictor, its coefficient is [[alone]]. With “[[z]]” in the
    model too, it is [[adjusted]].

    [[account]]. No other variable distorts the comparison. Which estimate should be reported?
    """,
    hints=[
        "Draw an arrow from each cause to what it affects.",
        "Adjust for a common cause. What would adjusting do to an intermediate cause, or to a "
        "common effect?",
    ],
)
def choose_the_estimate(description: str, alone: float, adjusted: float) -> object:
    """The two coefficients cannot decide this. The account of what causes what must.

    It makes “[[z]]” [[description]]. [[consequence]]
    """
    role = _ROLES.index(description)
    consequence = (
        "Leaving it out would cause omitted-variable bias, so we adjust for it.",
        "Adjusting would remove a real part of the effect, so we leave it out.",
        "Adjusting would create a false relation, so we leave it out.",
    )[role]
    return _verdict(role, alone, adjusted)


def _verdict(role: int, alone: float, adjusted: float) -> str:
    return f"{adjusted if role == 0 else alone}, as the third variable is {_ROLES[role]}."


choose_the_estimate.mistake(
    lambda role, alone, adjusted: _verdict(1 if role == 0 else 0, alone, adjusted),
    "Check the arrow between “[[z]]” and [[cause]]: which of them affects the other?",
    reread="What to adjust for",
)
choose_the_estimate.mistake(
    lambda role, alone, adjusted: _verdict(1 if role == 2 else 2, alone, adjusted),
    "Check the arrow between “[[z]]” and the response: which of them affects the other?",
    reread="What to adjust for",
)
choose_the_estimate.mistake(
    lambda adjusted: f"{adjusted}, as the third variable changes the estimate, and so must stay.",
    "A confounder, a mediator and a collider all change the estimate, so that cannot decide it.",
    reread="What to adjust for",
)


def _three_clouds(rng: np.random.Generator) -> dict[str, object]:
    x, y, groups = pick(
        rng,
        (
            ("shell length", "shell thickness", "species of snail"),
            ("leaf length", "leaf thickness", "varieties of vine"),
            ("body length", "call length", "species of frog"),
        ),
    )
    within = pick(rng, (-1, 1))
    between = within * pick(rng, (-1, -1, 1))
    centres = np.array([[-3.0], [0.0], [3.0]])
    offsets = rng.uniform(-1.4, 1.4, (3, 20))
    heights = 1.3 * between * centres + 2 * within * offsets + rng.normal(0, 0.6, (3, 20))

    def draw(figure: "Figure") -> None:
        ax = figure.subplots()
        for across, up, marker, name in zip(centres + offsets, heights, "o^s", "ABC", strict=True):
            ax.plot(across, up, marker, markersize=4, label=name)
        ax.set(xlabel=x, ylabel=y, xticks=[], yticks=[])
        figure.legend(loc="outside right upper")

    picture = exhibits.figure(draw, f"A scatter plot of {y} against {x}, in three groups.")
    return locals()


@exercise.drawn(
    "D7.4",
    draw=_three_clouds,
    question="""
    The plot shows three [[groups]]. One model fits [[y]] to [[x]] alone, and a second adds the
    group as a factor. What sign does the slope have in each?

    [[picture]]
    """,
    hints=[
        "The first model draws one line through all the points.",
        "The second draws parallel lines, one through each group.",
    ],
)
def pooled_and_within(between: int, within: int) -> object:
    """One line through all the points follows the groups' centres, which are far apart. So alone,
    the slope is [[pooled]].

    With the factor, points are compared only within their own group, where the slope is [[inside]].
    """
    pooled, inside = _SIGNS[between], _SIGNS[within]
    return _signs(between, within)


_SIGNS = {1: "positive", -1: "negative"}


def _signs(alone: int, adjusted: int) -> str:
    return f"It is {_SIGNS[alone]} alone, and {_SIGNS[adjusted]} with the factor."


pooled_and_within.mistake(
    lambda between, within: _signs(between, -within),
    "With the factor in the model, the slope is the trend within each group.",
    reread="What holding fixed means",
)
pooled_and_within.mistake(
    lambda between, within: _signs(-between, within),
    "The first model ignores the groups. Its one line must pass near all three.",
    reread="A common mistake: ignoring the groups",
)
pooled_and_within.mistake(
    lambda between, within: _signs(-between, -within),
    "Neither sign fits. Look across the groups for the first model, and within one for the second.",
    reread="A common mistake: ignoring the groups",
)
