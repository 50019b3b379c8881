"""Drawn questions on splines: hinges, counting columns, flexibility and lack of fit."""

from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STICKS = [
    ("a lamb's weight (kg)", "its age in weeks", 4, 1.6),
    ("a river's depth (cm)", "the hours since a storm began", 60, 4.0),
    ("a worker's output (items a day)", "the weeks in the job", 25, 2.4),
]


def _two_hinges(rng: np.random.Generator) -> dict[str, object]:
    response, predictor, start, rise = _STICKS[rng.integers(len(_STICKS))]
    first = int(rng.integers(5, 10))
    second = first + int(rng.integers(6, 11))
    x, far = int(rng.integers(first + 2, second - 1)), second + int(rng.integers(2, 7))
    b0, b1 = round(start * rng.uniform(0.8, 1.2), 1), round(rise * rng.uniform(0.8, 1.2), 2)
    b2, b3 = round(-b1 * rng.uniform(0.25, 0.5), 2), round(-b1 * rng.uniform(0.2, 0.4), 2)
    rows = ["(Intercept)", "x", f"max(x - {first}, 0)", f"max(x - {second}, 0)"]
    table = exhibits.table({"Estimate": [b0, b1, b2, b3]}, rows)
    return locals()


@exercise.drawn(
    "D17.1",
    draw=_two_hinges,
    question="""
    A linear spline describes [[response]] in terms of $x$, [[predictor]].

    [[table]]

    Give the fitted value at $x = [[x]]$, and then the slope of the curve at $x = [[far]]$.
    """,
    labels=("fitted value", "slope"),
    hints=[
        "A hinge is zero up to its knot, and after that is the distance past the knot.",
        "A hinge's coefficient is the change of slope at its knot.",
    ],
)
def broken_stick(b0: float, b1: float, b2: float, b3: float, first: int, x: int) -> object:
    r"""At $x = [[x]]$ the first hinge is $[[x]] - [[first]] = [[past]]$, and the second is still 0.

    The fitted value is
    $[[b0]] + [[b1]] \times [[x]] + [[b2:()]] \times [[past]] = [[value:.2f]]$.

    At $x = [[far]]$ both knots have been passed, so both changes of slope apply:
    $[[b1]] + [[b2:()]] + [[b3:()]] = [[slope:.2f]]$.
    """
    past = x - first
    value = b0 + b1 * x + b2 * past
    slope = b1 + b2 + b3
    return value, slope


broken_stick.mistake(
    lambda value, b3: (value, b3),
    "A hinge's coefficient is not the slope of its piece. It is the change from the piece before.",
    reread="Broken sticks",
)
broken_stick.mistake(
    lambda value, b1, b3: (value, b1 + b3),
    "The first hinge does not stop at the second knot. It goes on growing, so its change stays.",
    reread="Broken sticks",
)
broken_stick.mistake(
    lambda value, slope, b3, x, second: (value + b3 * (x - second), slope),
    "Before its knot a hinge is zero. It is never negative.",
    reread="Broken sticks",
)
broken_stick.mistake(
    lambda value, slope, b2, first: (value + b2 * first, slope),
    "A hinge's coefficient multiplies the distance past its knot, and not the whole of x.",
    reread="Broken sticks",
)

_ADDITIVE = [
    ("the demand for electricity", "days", "temperature", "wind speed", "the type of day"),
    ("hourly pay", "workers", "age", "years in the job", "the industry"),
    ("the number of plant species", "plots", "altitude", "rainfall", "the type of soil"),
]


def _additive_model(rng: np.random.Generator) -> dict[str, object]:
    response, cases, first, second, factor = rng.choice(_ADDITIVE)
    n, levels = int(rng.integers(120, 400)), int(rng.integers(3, 7))
    cubic_knots, natural_knots = rng.integers(2, 8, 2).tolist()
    return locals()


@exercise.drawn(
    "D17.2",
    draw=_additive_model,
    question="""
    An additive model for [[response]] is fitted to [[n]] [[cases]]. It has an intercept and three
    terms: a cubic spline in [[first]], with [[cubic_knots]] inner knots; a natural cubic spline in
    [[second]], with [[natural_knots]] inner knots and two boundary knots; and [[factor]], a factor
    with [[levels]] levels.

    An F test compares it with the model in which both splines are replaced by straight lines. Give
    the test's numerator and denominator degrees of freedom, in that order.
    """,
    labels=("numerator df", "denominator df"),
    hints=[
        "Besides the intercept, a cubic has three columns, and each inner knot adds one.",
        "A natural spline has two columns fewer, since it is straight beyond its boundary knots.",
    ],
)
def count_spline_columns(n: int, cubic_knots: int, natural_knots: int, levels: int) -> object:
    """Besides the intercept, the cubic spline has $3 + [[cubic_knots]] = [[cubic]]$ columns.

    The natural spline has two fewer than a cubic one would:
    $3 + [[natural_knots]] - 2 = [[natural]]$.

    Each line keeps one column, so the test removes $[[cubic]] + [[natural]] - 2 = [[removed]]$.

    With the intercept and the factor's [[indicators]] indicators, the larger model has [[p]]
    coefficients, which leaves $[[n]] - [[p]] = [[df]]$.
    """
    cubic, natural, indicators = cubic_knots + 3, natural_knots + 1, levels - 1
    removed, p = cubic + natural - 2, 1 + cubic + natural + indicators
    df = n - p
    return removed, df


count_spline_columns.mistake(
    lambda removed, df: (removed + 2, df),
    "That tests whether the two predictors matter at all. "
    "The smaller model keeps a slope for each.",
    reread="A common mistake: pruning a spline by its p-values",
)
count_spline_columns.mistake(
    lambda removed, df: (removed + 2, df - 2),
    "You counted the natural spline as an ordinary one. Being straight at the ends saves columns.",
    reread="Natural splines",
)
count_spline_columns.mistake(
    lambda removed, df: (removed, df + removed),
    "The denominator is the larger model's residual mean square, and has its degrees of freedom.",
    reread="A common mistake: pruning a spline by its p-values",
)

_REPLICATED = [
    ("the strength of a glue", "curing temperatures"),
    ("the yield of a reaction", "pressures"),
    ("the growth of a yeast", "concentrations of sugar"),
]
_CURVES = [("A straight line", 2), ("A parabola", 3), ("A linear spline with two knots", 4)]


def _replicates(rng: np.random.Generator) -> dict[str, object]:
    response, settings = rng.choice(_REPLICATED)
    curve, p = _CURVES[rng.integers(len(_CURVES))]
    m, runs = int(rng.integers(6, 11)), int(rng.integers(3, 6))
    variance = rng.uniform(1.5, 9)
    pure = round(m * (runs - 1) * variance, 1)
    rss = round(pure + (m - p) * variance * rng.uniform(0.6, 6), 1)
    return locals()


@exercise.drawn(
    "D17.3",
    draw=_replicates,
    question="""
    An experiment measures [[response]] in [[runs]] independent runs at each of [[m]] [[settings]].
    [[curve]], with [[p]] coefficients, leaves an RSS of [[rss]]. The squared deviations of the runs
    from the means of their own settings add up to [[pure]].

    Find the F statistic for lack of fit.
    """,
    labels=("F statistic",),
    hints=[
        "The RSS is pure error plus lack of fit.",
        "Pure error loses a degree of freedom for each setting. Lack of fit has the rest.",
    ],
)
def lack_of_fit(runs: int, m: int, p: int, rss: float, pure: float) -> object:
    r"""Pure error is [[pure]], on $[[n]] - [[m]] = [[df_pure]]$ degrees of freedom.

    Lack of fit is the rest of the RSS, $[[rss]] - [[pure]] = [[lack:.1f]]$, on
    $[[m]] - [[p]] = [[df_lack]]$ degrees of freedom.

    $$F = \frac{([[lack:.1f]] / [[df_lack]])}{([[pure]] / [[df_pure]])} = [[answer:.3f]]$$

    If the curve had the right shape, F would tend to be near 1.
    """
    n, lack = m * runs, rss - pure
    df_pure, df_lack = n - m, m - p
    return (lack / df_lack) / (pure / df_pure)


lack_of_fit.mistake(
    lambda lack, df_lack, rss, n, p: (lack / df_lack) / (rss / (n - p)),
    "The curve's own residuals include any lack of fit. Only the replicates measure noise alone.",
    reread="Lack of fit against pure error",
)
lack_of_fit.mistake(
    lambda rss, n, p, pure, df_pure: (rss / (n - p)) / (pure / df_pure),
    "The RSS holds the pure error too. Take that out, to leave the lack of fit.",
    reread="Lack of fit against pure error",
)
lack_of_fit.mistake(
    lambda answer, df_lack, m: answer * df_lack / (m - 1),
    "The curve has used [[p]] coefficients to follow the [[m]] means, and each takes one degree "
    "of freedom from the lack of fit.",
    reread="Lack of fit against pure error",
)

_WAVES = [("Hour", "Traffic"), ("Week", "Pollen"), ("Depth", "Oxygen"), ("Time", "Hormone")]
# What is asked for, the knots of the fit that has it, and how that fit looks.
_FLEXIBILITIES = {
    "has the largest bias": (2, "is not flexible enough to follow the rise and fall of the points"),
    "should predict new rows best": (6, "follows the broad shape, and ignores single points"),
    "would change most in a new sample": (26, "is so flexible that it follows single points"),
}


def _three_splines(rng: np.random.Generator) -> dict[str, object]:
    x_name, y_name = rng.choice(_WAVES)
    x = np.linspace(0, 1, 40)
    y = np.sin(rng.uniform(7, 8.5) * x + rng.uniform(0, 6)) + rng.normal(0, 0.35, 40)
    letters = dict(zip(_FLEXIBILITIES, rng.permutation(list("abc")).tolist(), strict=True))
    wanted = str(rng.choice(list(_FLEXIBILITIES)))

    def draw(ax: "Axes", letter: str) -> None:
        from scipy.interpolate import CubicSpline

        (knots,) = (k for quality, (k, _) in _FLEXIBILITIES.items() if letters[quality] == letter)
        basis = CubicSpline(np.linspace(0, 1, knots), np.eye(knots), bc_type="natural")
        grid = np.linspace(0, 1, 300)
        ax.scatter(x, y, s=8, color="0.55")
        ax.plot(grid, basis(grid) @ np.linalg.lstsq(basis(x), y, rcond=None)[0])
        ax.set(xticks=[], yticks=[])

    description = "Three curves, fitted to the same points."
    picture = exhibits.panels(draw, description, x=x_name, y=y_name, letters="abc")
    return locals()


@exercise.drawn(
    "D17.4",
    draw=_three_splines,
    question="""
    Three natural splines, with different degrees of freedom, are fitted to the same data. The true
    mean is smooth, and the errors are independent.

    [[picture]]

    Which fit [[wanted]]?
    """,
    hints=[
        "Imagine new points about the same true curve. Which features of each fit would stay?",
        "Too few columns give bias, and too many give variance. Both harm a prediction.",
    ],
)
def judge_flexibility(wanted: str, letters: dict[str, str]) -> object:
    """A curve with too few columns differs from the true mean in the same way in every sample,
    which is bias. One with too many follows the noise, which is new in each sample. The best
    predictions come from between the two.

    Fit ([[answer]]) [[look]], so it [[wanted]].
    """
    look = _FLEXIBILITIES[wanted][1]
    rival, other = (quality for quality in _FLEXIBILITIES if quality != wanted)
    rival_look, other_look = _FLEXIBILITIES[rival][1], _FLEXIBILITIES[other][1]
    return letters[wanted]


judge_flexibility.mistake(
    lambda letters, rival: letters[rival],
    "That fit [[rival_look]], so it [[rival]].",
    reread="Choosing the degrees of freedom",
)
judge_flexibility.mistake(
    lambda letters, other: letters[other],
    "That fit [[other_look]], so it [[other]].",
    reread="Choosing the degrees of freedom",
)
