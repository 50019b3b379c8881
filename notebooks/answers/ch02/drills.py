"""Drawn questions on the least-squares line."""

from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _five_summaries(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    x_mean, x_sd = near(rng, story.x.mean), near(rng, story.x.sd)
    y_mean, y_sd = near(rng, story.y.mean), near(rng, story.y.sd)
    r = story.sign * whole(rng, 45, 85) / 100
    score = pick(rng, (-1, 1)) * rng.uniform(0.8, 1.8)
    x_case = round(x_mean + score * x_sd)
    y_case = round(y_mean + y_sd * (r * score + pick(rng, (-1, 1)) * rng.uniform(0.4, 0.9)))
    columns = {"mean": [x_mean, y_mean], "SD": [x_sd, y_sd]}
    table = exhibits.table(columns, [str(story.x), str(story.y)])
    return vars(story) | locals()


@exercise.drawn(
    "D2.1",
    draw=_five_summaries,
    question="""
    In a survey of [[cases]], the correlation of these two variables is $[[r]]$.

    [[table]]

    A least-squares line predicts [[y]] from [[x]]. Give its slope, and then the residual of the
    [[case]] with $x = [[x_case]]$ and $y = [[y_case]]$, where $y$ is the response.
    """,
    labels=("slope", "residual"),
    hints=[
        "The slope is the correlation, times a ratio of standard deviations that gives it units.",
        "The line passes through the point of means. A residual is observed minus fitted.",
    ],
)
def residual_from_summaries(
    x_mean: float, x_sd: float, y_mean: float, y_sd: float, r: float, x_case: int, y_case: int
) -> object:
    r"""The slope is $r s_y / s_x = [[r]] \times [[y_sd]] / [[x_sd]] = [[slope:.4f]]$.

    The line passes through the point of means, so the fitted value is

    $$[[y_mean]] + [[slope:().4f]] \times ([[x_case]] - [[x_mean]]) = [[fitted:.3f]]$$

    The residual is observed minus fitted: $[[y_case]] - [[fitted:.3f]] = [[residual:.3f]]$.
    """
    slope, distance = r * y_sd / x_sd, x_case - x_mean
    fitted = y_mean + slope * distance
    residual = y_case - fitted
    return slope, residual


@residual_from_summaries.route
def _by_the_intercept(
    r: float, x_mean: float, x_sd: float, y_mean: float, y_sd: float, x_case: float, y_case: float
) -> object:
    """Find the intercept, and then the fitted value."""
    slope = r * y_sd / x_sd
    intercept = y_mean - slope * x_mean
    return slope, y_case - (intercept + slope * x_case)


residual_from_summaries.mistake(
    lambda slope, residual: (slope, -residual),
    "You found fitted minus observed. A point above the line has a positive residual.",
    reread="Fitted values and residuals",
)
residual_from_summaries.mistake(
    lambda r, x_sd, y_sd, y_case, y_mean, distance: (
        r * x_sd / y_sd,
        y_case - y_mean - r * x_sd / y_sd * distance,
    ),
    "The standard deviations are upside down. A slope is in units of y for each unit of x.",
    reread="The slope is the correlation, with units",
)
residual_from_summaries.mistake(
    lambda r, y_case, y_mean, distance: (r, y_case - y_mean - r * distance),
    "The slope equals the correlation only when both variables are in standard units.",
    reread="The slope is the correlation, with units",
)


def _slope_and_sums(rng: np.random.Generator) -> dict[str, object] | None:
    story, n = pick(rng, SURVEYS), whole(rng, 15, 40)
    sxx, syy = (round(near(rng, m.sd) ** 2 * (n - 1)) for m in (story.x, story.y))
    slope = round(story.sign * rng.uniform(0.45, 0.9) * (syy / sxx) ** 0.5, 2)
    if round(slope**2 * sxx, 6) % 1 == 0:
        return None  # A whole RSS would be judged as a count, which may not be rounded.
    return vars(story) | locals()


@exercise.drawn(
    "D2.2",
    draw=_slope_and_sums,
    question="""
    For [[n]] [[cases]], $x$ is [[x]] and $y$ is [[y]]. The least-squares line of $y$ on $x$ has an
    intercept, and its slope is $[[slope]]$. The sums of squared deviations from the means are
    $S_{xx} = [[sxx]]$ and $S_{yy} = [[syy]]$.

    Give the residual sum of squares, and then $R^2$ as a number between 0 and 1.
    """,
    labels=("residual sum of squares", "R²"),
    hints=[
        "A fitted value's distance from the mean of $y$ is the slope times a deviation of $x$.",
        "Square those distances and add them, for the explained sum. The total is $S_{yy}$.",
    ],
)
def split_the_total(slope: float, sxx: int, syy: int) -> object:
    r"""Each fitted value lies $\hat\beta_1 (x_i - \bar x)$ from the mean, so the explained sum of
    squares is $[[slope:()]]^2 \times [[sxx]] = [[ess:.2f]]$.

    The total is $S_{yy}$, which leaves $RSS = [[syy]] - [[ess:.2f]] = [[rss:.2f]]$.

    The explained share is $R^2 = [[ess:.2f]] / [[syy]] = [[share:.4f]]$.
    """
    ess = slope**2 * sxx
    rss, share = syy - ess, ess / syy
    return rss, share


@split_the_total.route
def _by_the_correlation(slope: float, sxx: float, syy: float) -> object:
    """Find r from the slope, and square it."""
    r = slope * (sxx / syy) ** 0.5
    return syy * (1 - r**2), r**2


split_the_total.mistake(
    lambda ess, share: (ess, share),
    "Your first number is the part that the line explains. The residuals hold the rest.",
    reread="How much does the line explain?",
)
split_the_total.mistake(
    lambda rss, share: (rss, 1 - share),
    "Your second number is the share that is left in the residuals, not the share explained.",
    reread="How much does the line explain?",
)
split_the_total.mistake(
    lambda slope, sxx, syy: (syy - abs(slope) * sxx, abs(slope) * sxx / syy),
    "The slope was not squared. It multiplies each deviation of x before that is squared.",
    reread="How much does the line explain?",
)


def _line_to_reverse(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    x_mean, y_mean = near(rng, story.x.mean), near(rng, story.y.mean)
    r_squared = whole(rng, 30, 65) / 100
    slope = near(rng, r_squared**0.5 * story.steepest, 2)
    y_case = round(y_mean + pick(rng, (-1, 1)) * rng.uniform(1, 1.8) * story.y.sd)
    return vars(story) | locals()


@exercise.drawn(
    "D2.3",
    draw=_line_to_reverse,
    question="""
    In a sample of [[cases]], the mean of $x$, [[x]], is [[x_mean]], and the mean of $y$, [[y]], is
    [[y_mean]]. The least-squares line that predicts $y$ from $x$ has slope $[[slope]]$, and
    $R^2 = [[r_squared]]$.

    Another [[case]] has $y = [[y_case]]$. Give the least-squares prediction of $x$.
    """,
    labels=("predicted x",),
    hints=[
        "Predicting $x$ needs a line of its own, which also passes through the point of means.",
        "The two lines have slopes $r s_y / s_x$ and $r s_x / s_y$. What is their product?",
    ],
)
def predict_the_other_way(
    x_mean: float, y_mean: float, slope: float, r_squared: float, y_case: int
) -> object:
    r"""The given line minimises the residuals in $y$, so we need the other line, of $x$ on $y$.

    The two slopes multiply to $r^2$, so its slope is
    $[[r_squared]] / [[slope:()]] = [[reverse:.4f]]$. It passes through the point of means:

    $$[[x_mean]] + [[reverse:().4f]] \times ([[y_case]] - [[y_mean]]) = [[answer:.2f]]$$
    """
    reverse, distance = r_squared / slope, y_case - y_mean
    return x_mean + reverse * distance


predict_the_other_way.mistake(
    lambda x_mean, distance, slope: x_mean + distance / slope,
    "You solved the given line for x. It was fitted to predict y, so your x is too extreme.",
    reread="A common mistake: running the line backwards",
)
predict_the_other_way.mistake(
    lambda x_mean, distance, slope: x_mean + distance * slope,
    "You used the same slope in both directions. Unlike a correlation, a slope has units.",
    reread="The slope is the correlation, with units",
)
predict_the_other_way.mistake(
    lambda x_mean, distance, slope, r_squared: x_mean + distance * r_squared**0.5 / slope,
    "Each of the two slopes has a factor of r, so their product is r², and not r.",
    reread="A common mistake: running the line backwards",
)

# Each has the cases, the measurement, its usual mean, the side that is chosen, and the remedy.
_REMEDIES = (
    ("pupils", "reading score", 100, -1, "extra tuition"),
    ("patients", "blood pressure in mmHg", 135, 1, "a new diet"),
    ("call centres", "waiting time in seconds", 120, 1, "new software"),
    ("shops", "weekly number of orders", 150, -1, "a new window display"),
)


def _extreme_group(rng: np.random.Generator) -> dict[str, object]:
    cases, measure, usual, side, remedy = pick(rng, _REMEDIES)
    mean, r = whole(rng, usual - 8, usual + 8), pick(rng, (0.3, 0.4, 0.6, 0.7, 0.8))
    gap = pick(rng, (20, 30))
    before = mean + side * gap
    after = round(mean + side * (r * gap - pick(rng, (-3, -2, 3, 4, 5))))
    extreme = "highest" if side > 0 else "lowest"
    return locals()


@exercise.drawn(
    "D2.4",
    draw=_extreme_group,
    question="""
    For each of many [[cases]], the [[measure]] is recorded twice, a month apart. When nothing is
    done in between, both records have mean [[mean]] and the same spread. Their scatter plot is an
    ellipse, with correlation [[r]].

    This time, the [[cases]] with the [[extreme]] first records are given [[remedy]]. Their mean
    moves from [[before]] to [[after]]. Which is the best reading of that change?
    """,
    hints=[
        "What would you predict for this group's second record if nothing were done?",
        "With equal spreads, the line from the first record to the second has slope $r$.",
    ],
)
def allow_for_regression(mean: int, r: float, before: int, after: int) -> object:
    r"""The group was chosen for being extreme, partly by luck, and luck does not repeat.

    With equal spreads the slope is $r$, so with no remedy we expect a second mean of
    $[[mean]] + [[r]] \times ([[before]] - [[mean]]) = [[expected]]$.

    The group reached [[after]]. The remedy should be judged against [[expected]], and not against
    the group's first record.
    """
    expected = round(mean + r * (before - mean))
    return _reading(expected, after, before)


def _reading(untreated: int, after: int, before: int) -> str:
    verb = "helped" if abs(after - before) >= abs(untreated - before) else "harmed"
    size = abs(after - untreated)
    return f"Left alone they would average {untreated}, so the remedy {verb} by about {size}."


allow_for_regression.mistake(
    lambda before, after: _reading(before, after, before),
    "That expects an extreme group to stay as extreme. Part of its first record was luck.",
    reread="Regression to the mean",
)
allow_for_regression.mistake(
    lambda mean, before, after: _reading(mean, after, before),
    "That expects a return all the way to the mean, which needs a correlation of zero.",
    reread="Regression to the mean",
)
allow_for_regression.mistake(
    lambda mean, r, before, after: _reading(round(before - r * (before - mean)), after, before),
    "The correlation is the share of the distance from the mean that is kept, not the share lost.",
    reread="Regression to the mean",
)


def _four_plots_of_misses(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    u = np.linspace(-1, 1, 24)
    bend = pick(rng, (-1, 1)) * (u**2 - np.mean(u**2))
    noise = rng.normal(0, 0.2, (4, 24))
    noise -= noise.mean(axis=1, keepdims=True) + np.outer(noise @ u, u) / (u @ u)
    right, shifted, tilted, both = map(str, rng.permutation(list("abcd")))
    shift, tilt = pick(rng, (-0.6, 0.6)), pick(rng, (-0.8, 0.8)) * u
    shapes = {right: 1.6 * bend, shifted: shift - bend, tilted: tilt, both: -shift - 0.7 * tilt}

    def draw(ax: "Axes", letter: str) -> None:
        ax.axhline(0, color="grey", linewidth=0.8)
        ax.plot(u, shapes[letter] + noise["abcd".index(letter)], ".")
        ax.set(xticks=[], yticks=[0])

    description = "Four plots, (a) to (d), of misses from a line."
    picture = exhibits.panels(draw, description, x=story.x.name, y="observed − line")
    return vars(story) | locals()


@exercise.drawn(
    "D2.5",
    draw=_four_plots_of_misses,
    question="""
    Four analysts each draw a straight line to predict [[y]] from [[x]], for their own sample of
    [[cases]]. Only one uses least squares, with an intercept. Which plot shows that line's misses?

    [[picture]]
    """,
    hints=[
        "Least-squares residuals always obey two rules, even when a line suits the data badly.",
        "Could the line be improved by raising it, or by tilting it?",
    ],
)
def spot_least_squares(right: str) -> object:
    """Least-squares residuals sum to zero, and are uncorrelated with the predictor.

    The residuals in ([[shifted]]) do not average zero, those in ([[tilted]]) have a trend, and
    those in ([[both]]) have both faults.

    Panel ([[right]]) obeys both rules. Its bend shows that a straight line suits those data badly,
    but no other straight line would do better.
    """
    return right


spot_least_squares.mistake(
    lambda shifted: shifted,
    "Those residuals have no trend, but most have one sign. Another intercept would fit better.",
    reread="Fitted values and residuals",
)
spot_least_squares.mistake(
    lambda tilted: tilted,
    "Those residuals sum to zero, but are correlated with x. Another slope would fit better.",
    reread="Fitted values and residuals",
)
spot_least_squares.mistake(
    lambda both: both,
    "Those residuals follow a line. Adding that line to the analyst's would give a better fit.",
    reread="Minimising the RSS",
)
