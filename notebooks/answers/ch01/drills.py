"""Drawn questions on correlation."""

import math
from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _three_sums(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 10, 26)
    sxx, syy = (round(near(rng, m.sd) ** 2 * (n - 1)) for m in (story.x, story.y))
    sxy = round(story.sign * rng.uniform(0.35, 0.8) * math.sqrt(sxx * syy))
    return vars(story) | locals()


@exercise.drawn(
    "D1.1",
    draw=_three_sums,
    question=r"""
    For [[n]] [[cases]], $x$ is [[x]] and $y$ is [[y]]. The sums of squares and products of the
    deviations from the means are $S_{xx} = [[sxx]]$, $S_{yy} = [[syy]]$ and $S_{xy} = [[sxy]]$.

    Give Pearson's correlation $r$, and then the $t$ statistic that tests whether the population's
    correlation is zero.
    """,
    labels=("correlation", "t statistic"),
    hints=[
        "The denominator of $r$ must cancel the units of $S_{xy}$.",
        r"$t = r \sqrt{n - 2} / \sqrt{1 - r^2}$. Keep all the digits of $r$.",
    ],
)
def correlation_and_t(n: int, sxx: int, syy: int, sxy: int) -> object:
    r"""Divide the sum of products by the root of the product of the other two sums.

    $$r = \frac{[[sxy]]}{\sqrt{[[sxx]] \times [[syy]]}} = [[r:.4f]]$$

    A line passes through any two points, so the test has $[[n]] - 2 = [[df]]$ degrees of freedom.

    $$t = \frac{[[r:.4f]] \times \sqrt{[[df]]}}{\sqrt{1 - [[r:().4f]]^2}} = [[t:.3f]]$$
    """
    r, df = sxy / math.sqrt(sxx * syy), n - 2
    t = r * math.sqrt(df / (1 - r**2))
    return r, t


correlation_and_t.mistake(
    lambda r, n: (r, r * math.sqrt(n / (1 - r**2))),
    "Your t counts all [[n]] points. Any two points lie on a line, so two give no evidence.",
    reread="Could it be chance?",
)
correlation_and_t.mistake(
    lambda r, df: (r, r * math.sqrt(df) / (1 - r**2)),
    "Your t divides by 1 − r². That is a share of a variance, and t needs its square root.",
    reread="Could it be chance?",
)
correlation_and_t.mistake(
    lambda r, n: (r, r * math.sqrt((n - 1) / (1 - r**2))),
    "Your t uses n − 1. Any two points lie on a line, so there are n − 2 degrees of freedom.",
    reread="Could it be chance?",
    optional=True,
)


def _reported_r(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 12, 30)
    r = story.sign * whole(rng, 55, 85) / 100
    return vars(story) | locals()


@exercise.drawn(
    "D1.2",
    draw=_reported_r,
    question=r"""
    In a random sample of [[n]] [[cases]], the correlation of [[x]] with [[y]] is $r = [[r]]$. The
    scatter plot is an ellipse with no outliers.

    Use Fisher's $z = \operatorname{atanh}(r)$ to find a 95% confidence interval for the
    population's correlation. The normal quantile is 1.96. Give the lower limit, then the upper.
    """,
    labels=("lower limit", "upper limit"),
    hints=[
        r"The standard error of $z$ is $1 / \sqrt{n - 3}$.",
        r"Build the interval for $z$, and transform each end back with $\tanh$.",
    ],
)
def fisher_interval(n: int, r: float) -> object:
    r"""On Fisher's scale, the estimate is $z = \operatorname{atanh}([[r]]) = [[fisher:.4f]]$.

    The margin on that scale is $1.96 / \sqrt{[[n]] - 3} = [[margin:.4f]]$, so the interval for $z$
    runs from $[[low:.4f]]$ to $[[high:.4f]]$.

    Take $\tanh$ of each end to return to correlations. The interval is not symmetric: it
    extends further from $r$ on the side nearer zero.
    """
    fisher, margin = math.atanh(r), 1.96 / math.sqrt(n - 3)
    low, high = fisher - margin, fisher + margin
    return math.tanh(low), math.tanh(high)


@fisher_interval.route
def _by_logarithms(r: float, n: int) -> object:
    """Use logarithms and exponentials, as on a calculator with no tanh."""
    fisher, margin = math.log((1 + r) / (1 - r)) / 2, 1.96 * (1 / math.sqrt(n - 3))
    low, high = math.exp(2 * (fisher - margin)), math.exp(2 * (fisher + margin))
    return (low - 1) / (low + 1), (high - 1) / (high + 1)


fisher_interval.mistake(
    lambda low, high: (low, high),
    "Those are the limits for Fisher's z. They still have to be turned back into correlations.",
    reread="An interval for the correlation",
)
fisher_interval.mistake(
    lambda r, margin: (r - margin, r + margin),
    "You put the margin around r itself. It belongs to z, whose distribution is nearly symmetric.",
    reread="An interval for the correlation",
)
fisher_interval.mistake(
    lambda r, margin: (math.tanh(r - margin), math.tanh(r + margin)),
    "You applied tanh at the end, but never turned r into z at the start.",
    reread="An interval for the correlation",
)
fisher_interval.mistake(
    lambda fisher, n: tuple(math.tanh(fisher + z / math.sqrt(n)) for z in (-1.96, 1.96)),
    "You divided by √n, as for a mean. The standard error of Fisher's z uses n − 3.",
    reread="An interval for the correlation",
    optional=True,
)


def _four_clouds(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    r = story.sign * whole(rng, 90, 97) / 100
    u = np.linspace(-1.7, 1.7, 40)
    noise = rng.normal(size=40)
    # Noise that is uncorrelated with u, and as widely spread, gives each cloud its exact r.
    noise -= noise.mean() + u * (u @ noise) / (u @ u)
    noise *= u.std() / noise.std()
    tight, loose, opposite, arch = map(str, rng.permutation(list("abcd")))
    clouds = {
        tight: 0.5 * (r * u + math.sqrt(1 - r**2) * noise),
        loose: 1.4 * (0.6 * story.sign * u + 0.8 * noise),
        opposite: -r * u + math.sqrt(1 - r**2) * noise,
        arch: 1 - u**2 + 0.1 * noise,
    }

    def draw(ax: "Axes", letter: str) -> None:
        ax.plot(u, clouds[letter], ".")
        ax.set(xticks=[], yticks=[])

    description = "Four scatter plots, (a) to (d), on one scale."
    picture = exhibits.panels(draw, description, x=story.x.name, y=story.y.name)
    return vars(story) | locals()


@exercise.drawn(
    "D1.3",
    draw=_four_clouds,
    question="""
    A report on 40 [[cases]] gives the correlation of [[x]] with [[y]] as $r = [[r]]$. One of these
    plots, which share their scales, shows its data. Which?

    [[picture]]
    """,
    hints=["The sign gives the direction.", "The size says how closely the points follow a line."],
)
def match_the_cloud(tight: str, r: float) -> object:
    """A correlation of $[[r]]$ needs points that keep close to a straight line that [[goes]].

    That is panel ([[tight]]). Its line is shallow, but $r$ does not measure steepness.

    Panel ([[loose]]) is steeper but far more scattered, ([[opposite]]) runs the other way, and the
    arch in ([[arch]]) has a correlation near zero.
    """
    goes = "rises" if r > 0 else "falls"
    return tight


match_the_cloud.mistake(
    lambda loose: loose,
    "That trend is steep, but r measures closeness to a line, and those points are scattered.",
    reread="How large can r be?",
)
match_the_cloud.mistake(
    lambda opposite: opposite,
    "Those points keep close to a line, but its direction does not match the sign of r.",
    reread="From a cloud to a number",
)
match_the_cloud.mistake(
    lambda arch: arch,
    "That relation is strong but not straight. Its rising and falling halves cancel in r.",
    reread="One number, four shapes",
)


def _six_pairs(rng: np.random.Generator) -> dict[str, object] | None:
    story = pick(rng, SURVEYS)
    u = rng.permutation(np.linspace(-1.6, 1.6, 6)) + rng.uniform(-0.15, 0.15, 6)
    v = 0.8 * story.sign * u + rng.uniform(-1.1, 1.1, 6)
    xs = [round(story.x.mean + story.x.sd * score) for score in u]
    ys = [round(float(story.y.mean + story.y.sd * score), 1) for score in v]
    ys[int(np.argmax(ys))] = near(rng, story.y.mean + 4 * story.y.sd, share=0.03)
    if len(set(ys)) < 6:
        return None
    table = exhibits.table({str(story.x): xs, str(story.y): ys})
    return vars(story) | locals()


@exercise.drawn(
    "D1.4",
    draw=_six_pairs,
    question="""
    One of these six [[cases]] has an unusually large value in the second column, so the
    analyst wants a correlation that uses only the order of the values. Find
    Spearman's correlation.

    [[table]]
    """,
    labels=("Spearman's correlation",),
    hints=[
        "Rank each column separately, from 1 for its smallest value.",
        r"With no ties, $r_s = 1 - 6S / (n(n^2 - 1))$, where $S$ adds up the squared differences.",
    ],
)
def spearman_by_hand(xs: list[int], ys: list[float]) -> object:
    r"""Replace each value by its rank within its own column.

    [[ranks]]

    The squared differences between the ranks add up to $S = [[total]]$. There are no ties, so

    $$r_s = 1 - \frac{6 \times [[total]]}{6 \times (6^2 - 1)} = [[answer:.4f]]$$
    """
    x_ranks, y_ranks = (np.argsort(np.argsort(values)) + 1 for values in (xs, ys))
    gaps = x_ranks - y_ranks
    ranks = exhibits.table({"first": [*x_ranks], "second": [*y_ranks], "difference": [*gaps]})
    total = int(gaps @ gaps)
    return 1 - total / 35


spearman_by_hand.mistake(
    lambda xs, ys: np.corrcoef(xs, ys)[0, 1],
    "That is Pearson's correlation, which the large value affects strongly. Find the ranks first.",
    reread="Correlating ranks",
)
spearman_by_hand.mistake(
    lambda total: total / 35,
    "That fraction is zero when the two orders agree perfectly, so it measures disagreement.",
    reread="Correlating ranks",
)
