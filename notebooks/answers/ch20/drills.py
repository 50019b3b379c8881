"""Drawn questions on dependent data: clusters, fixed effects and rows in time order."""

import math
from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits
from lmteach.practice.exercise import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SURVEYS = [
    ("reading score", "pupils", "classes", "class", 12.0),
    ("weight (g)", "salmon", "tanks", "tank", 90.0),
    ("daily use of water (litres)", "homes", "villages", "village", 60.0),
]


def _clustered_survey(rng: np.random.Generator) -> dict[str, object]:
    response, cases, clusters, cluster, spread = _SURVEYS[rng.integers(len(_SURVEYS))]
    groups, size = int(rng.integers(12, 40)), int(rng.integers(6, 26))
    rho = round(rng.uniform(0.08, 0.4), 2)
    naive = round(spread * rng.uniform(0.8, 1.2) / math.sqrt(groups * size), 2)
    return locals()


@exercise.drawn(
    "D20.1",
    draw=_clustered_survey,
    question="""
    A survey estimates the mean [[response]] from [[groups]] independent [[clusters]], with [[size]]
    [[cases]] in each. Any two [[cases]] in the same [[cluster]] have errors with correlation
    [[rho]]. Treating all the [[cases]] as independent gives a standard error of [[naive]].

    Give the effective sample size, and then the standard error that allows for the clustering.
    """,
    labels=("effective sample size", "standard error"),
    hints=[
        r"Clusters of $m$ rows multiply the variance by $1 + (m - 1) \rho$.",
        "That factor divides the sample size, and its square root multiplies the standard error.",
    ],
)
def design_effect(groups: int, size: int, rho: float, naive: float) -> object:
    r"""Each row is correlated with the others in its cluster, which multiplies the variance by
    $1 + ([[size]] - 1) \times [[rho]] = [[factor:.2f]]$.

    The [[n]] rows are worth $[[n]] / [[factor:.2f]] = [[effective:.2f]]$ independent ones.

    The standard error is $[[naive]] \times \sqrt{[[factor:.2f]]} = [[error:.3f]]$.
    """
    n, factor = groups * size, 1 + (size - 1) * rho
    effective, error = n / factor, naive * math.sqrt(factor)
    return effective, error


design_effect.mistake(
    lambda effective, naive, factor: (effective, naive * factor),
    "The design effect multiplies the variance, so the standard error grows by its square root.",
    reread="What dependence does to a standard error",
)
design_effect.mistake(
    lambda n, groups, rho, naive: (
        n / (1 + (groups - 1) * rho),
        naive * math.sqrt(1 + (groups - 1) * rho),
    ),
    "You used the number of clusters. What counts is how many rows share each cluster.",
    reread="What dependence does to a standard error",
)
design_effect.mistake(
    lambda groups, size, naive: (groups, naive * math.sqrt(size)),
    "That counts each cluster as one row, as if its rows were copies. They are only partly alike.",
    reread="What dependence does to a standard error",
)

_PANELS = [
    ("shop", "its weekly sales (thousands of euros)", "its number of staff"),
    ("farm", "its harvest (tonnes)", "the fertiliser used (tonnes)"),
    ("workshop", "its daily output (chairs)", "its number of machines"),
]


def _two_years(rng: np.random.Generator) -> dict[str, object]:
    unit, response, predictor = rng.choice(_PANELS)
    start, change = rng.integers([3, 8, 14], [7, 13, 19]), rng.choice(range(1, 6), 3, replace=False)
    level = 20 + 5 * start + rng.integers(-6, 7, 3)
    x = np.column_stack([start, start + change])
    y = np.column_stack([level, level + rng.integers(2, 4) * change + rng.integers(-3, 4, 3)])
    columns = {
        "x, year 1": x[:, 0],
        "y, year 1": y[:, 0],
        "x, year 2": x[:, 1],
        "y, year 2": y[:, 1],
    }
    rows = [f"{unit} {letter}" for letter in "ABC"]
    table = exhibits.table({name: column.tolist() for name, column in columns.items()}, rows)
    return locals()


@exercise.drawn(
    "D20.2",
    draw=_two_years,
    question="""
    Three [[unit]]s are each observed in two years. For each, $y$ is [[response]], and $x$ is
    [[predictor]].

    [[table]]

    The six rows are fitted with a fixed effect for each [[unit]], one common slope on $x$, and
    nothing else. Find that slope.
    """,
    labels=("slope",),
    hints=[
        "Subtract each unit's own means from its $x$ and its $y$.",
        "Then fit a line through the origin to the six centred rows.",
    ],
)
def within_slope(x: Array, y: Array) -> object:
    r"""The fixed effects remove each [[unit]]'s level, so only its changes count. Centred, its two
    rows are plus and minus half of its change, and the halves cancel from the slope.

    The changes in $x$ are [[dx1]], [[dx2]] and [[dx3]], and those in $y$ are [[dy1]], [[dy2]] and
    [[dy3]].

    A line through the origin divides the sum of their products by the sum of the squared changes in
    $x$, which gives $[[products]] / [[squares]] = [[answer:.3f]]$.
    """
    dx1, dx2, dx3 = dx = x[:, 1] - x[:, 0]
    dy1, dy2, dy3 = dy = y[:, 1] - y[:, 0]
    products, squares = dx @ dy, dx @ dx
    return products / squares


within_slope.mistake(
    lambda x, y: np.sum((x - x.mean()) * y) / np.sum((x - x.mean()) ** 2),
    "That is one line through all six rows, which mostly compares one [[unit]] with another.",
    reread="Fixed effects",
)
within_slope.mistake(
    lambda dx, dy: np.mean(dy / dx),
    "That counts the three slopes equally. Least squares trusts a slope more where x changed more.",
    reread="Fixed effects",
)
within_slope.mistake(
    lambda dx, dy: dy.sum() / dx.sum(),
    "That divides one total change by the other. Least squares uses products and squares.",
    reread="Fixed effects",
)

_CLUSTERED_FITS = [
    ("recovery time on dose", "wards"),
    ("test score on hours of homework", "schools"),
    ("milk yield on feed", "herds"),
]


def _cluster_products(rng: np.random.Generator) -> dict[str, object] | None:
    regression, clusters = rng.choice(_CLUSTERED_FITS)
    groups = int(rng.integers(4, 7))
    tenths = rng.integers(-5, 6, (groups, 1)) + rng.integers(-3, 4, (groups, 3))
    tenths -= tenths.sum() // tenths.size
    # The residuals are orthogonal to the multipliers, so the products must add up to zero.
    tenths.flat[: tenths.sum()] -= 1
    if not tenths.sum(axis=1).any():
        return None
    products = tenths / 10
    columns = {f"Row {k}": column for k, column in enumerate(products.T.tolist(), 1)}
    rows = [f"{clusters.removesuffix('s')} {letter}" for letter in "ABCDEF"[:groups]]
    table = exhibits.table(columns, rows)
    return locals()


@exercise.drawn(
    "D20.3",
    draw=_cluster_products,
    question=r"""
    A small pilot study fits a line of [[regression]], with three rows from each of [[groups]]
    [[clusters]]. The slope is a weighted sum of the responses, $\sum a_i y_i$. The table gives each
    row's multiplier times its residual, $a_i e_i$.

    [[table]]

    Give the slope's cluster-robust standard error, and then the degrees of freedom for its t
    statistic. Multiply the variance by the usual correction for $G$ clusters, $n$ rows and $p$
    coefficients, which is $G (n - 1) / ((G - 1)(n - p))$.
    """,
    labels=("standard error", "degrees of freedom"),
    hints=[
        "Add within each cluster first, and square afterwards.",
        "The standard error rests on one number from each cluster, "
        "and so do its degrees of freedom.",
    ],
)
def clustered_error(products: Array) -> object:
    r"""The clusters' subtotals are [[listed]], and their
    squares add up to [[squares:.2f]].

    With [[groups]] clusters, [[n]] rows and 2 coefficients, the correction is
    $[[groups]] \times ([[n]] - 1) / ([[df]] \times ([[n]] - 2)) = [[correction:.4f]]$.

    The standard error is $\sqrt{[[correction:.4f]] \times [[squares:.2f]]} = [[error:.3f]]$.

    It rests on [[groups]] subtotals, so it has [[df]] degrees of freedom.
    """
    subtotals = products.sum(axis=1)
    listed = ", ".join(f"{u:z.1f}" for u in subtotals)
    squares, n, df = subtotals @ subtotals, products.size, len(products) - 1
    correction = len(products) * (n - 1) / (df * (n - 2))
    error = math.sqrt(correction * squares)
    return error, df


clustered_error.mistake(
    lambda correction, products, df: (math.sqrt(correction * np.sum(products**2)), df),
    "Squaring each row separately treats the rows as independent. Squaring a cluster's subtotal is "
    "what brings in their covariances.",
    reread="Cluster-robust standard errors",
)
clustered_error.mistake(
    lambda error, n: (error, n - 2),
    "Those are the degrees of freedom of independent rows. Here only the clusters are independent.",
    reread="Cluster-robust standard errors",
)
clustered_error.mistake(
    lambda error, df: (error**2, df),
    "That is the slope's variance. Its standard error is the square root.",
    reread="Cluster-robust standard errors",
)
clustered_error.mistake(
    lambda error, n, df: (error * math.sqrt(n / (n - 1)), df),
    "Your correction has n where it should have n − 1.",
    reread="Cluster-robust standard errors",
    optional=True,
)
clustered_error.mistake(
    lambda error, df: (error * math.sqrt(df / (df + 1)), df),
    "Your correction leaves out G / (G − 1), which matters when there are few clusters.",
    reread="Cluster-robust standard errors",
    optional=True,
)

_SERIES = [
    ("a reservoir's level", "Week"),
    ("a factory's orders", "Month"),
    ("a kiln's temperature", "Hour"),
]
# Each correlation between neighbours, how it looks, and what it does to a trend's usual error.
_DEPENDENCES = {
    0.8: ("stay on one side of zero for long runs", "too small"),
    0.0: ("change sign about half of the time, with no pattern", "about right"),
    -0.8: ("change sign at most steps, in a zigzag", "too large"),
}


def _residual_series(rng: np.random.Generator) -> dict[str, object] | None:
    response, period = rng.choice(_SERIES)
    rho, rival, other = rng.permutation(list(_DEPENDENCES)).tolist()
    rival_look, other_look = _DEPENDENCES[rival][0], _DEPENDENCES[other][0]
    time = np.arange(1, 61)
    errors = np.convolve(rng.normal(size=60), rho ** np.arange(60))[:60]
    residuals = errors - np.polyval(np.polyfit(time, errors, 1), time)
    r = residuals[1:] @ residuals[:-1] / (residuals @ residuals)
    if abs(r - rho) > 0.1:
        return None

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.plot(time, residuals, "o-", linewidth=0.8, markersize=3)
        axes.axhline(0, color="0.5", linewidth=0.8)
        axes.set(xlabel=period, ylabel="Residual", yticks=[0])

    picture = exhibits.figure(draw, "Residuals in time order.", (5.5, 2.4))
    return locals()


def _reading(rho: float, effect_of: float) -> str:
    """The statistic for one correlation, and the fault of the standard error for another."""
    return f"About {2 - 2 * rho:.1f}, and the usual standard error is {_DEPENDENCES[effect_of][1]}."


@exercise.drawn(
    "D20.4",
    draw=_residual_series,
    question="""
    A straight trend is fitted to [[response]] over time. Here are its residuals, in order.

    [[picture]]

    Roughly what is the Durbin-Watson statistic, and what follows for the trend's slope?
    """,
    hints=[
        "The statistic is about $2 - 2r$, where $r$ correlates each residual with the one before.",
        "Neighbours have similar multipliers. Do their errors add up, or cancel?",
    ],
)
def read_a_series(rho: float) -> object:
    r"""The residuals [[look]], so neighbours have a correlation near [[rho]].

    The statistic is about $2 - 2 \times [[rho:()]] = [[d:.1f]]$.

    Neighbours have similar multipliers in the slope, so their covariances add to its variance if
    they are positive, and take from it if they are negative. The usual standard error leaves them
    out, so here it is [[fault]].
    """
    (look, fault), d = _DEPENDENCES[rho], 2 - 2 * rho
    return _reading(rho, rho)


read_a_series.mistake(
    lambda rival: _reading(rival, rival),
    "That would fit residuals that [[rival_look]].",
    reread="Rows in time order",
)
read_a_series.mistake(
    lambda other: _reading(other, other),
    "That would fit residuals that [[other_look]].",
    reread="Rows in time order",
)
read_a_series.mistake(
    lambda rho, rival: _reading(rho, rival),
    "The standard error does not follow from that statistic. It is off by the covariances between "
    "neighbours that it leaves out, so ask what sign those have, if any.",
    reread="What dependence does to a standard error",
)
read_a_series.mistake(
    lambda rho, other: _reading(other, rho),
    "The statistic measures the steps between neighbours, and is 2 for independent errors. That "
    "value would need residuals that [[other_look]].",
    reread="Rows in time order",
)
# With this option each half appears twice, so counting the halves does not point to the answer.
read_a_series.mistake(
    lambda rival, other: _reading(rival, other),
    "Those halves disagree. That statistic would need residuals that [[rival_look]], and that "
    "standard error would need ones that [[other_look]].",
    reread="What dependence does to a standard error",
)
