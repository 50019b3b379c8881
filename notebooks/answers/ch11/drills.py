"""Drawn questions on collinearity: inflated variances, empty cells and what can be estimated."""

import math
from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits
from lmteach.practice.exercise import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OVERLAPS = [
    ("a lamb's weight (kg)", "its girth (cm)", "its length and its height"),
    ("a flat's weekly rent (euros)", "its floor area (m²)", "its numbers of rooms and windows"),
    ("a tree's crop (kg)", "its trunk's girth (cm)", "its age and its height"),
    ("a rower's time (s)", "body weight (kg)", "height and arm span"),
]


def _side_regression(rng: np.random.Generator) -> dict[str, object]:
    response, predictor, others = rng.choice(_OVERLAPS)
    n = int(rng.integers(30, 90))
    spread, sigma = round(n * rng.uniform(40, 120)), round(rng.uniform(3, 9), 1)
    side, overall = round(rng.uniform(0.75, 0.97), 2), round(rng.uniform(0.4, 0.7), 2)
    return locals()


@exercise.drawn(
    "D11.1",
    draw=_side_regression,
    question=r"""
    A regression on [[n]] cases predicts [[response]] from [[predictor]], together with [[others]].
    It has $R^2 = [[overall]]$ and $\hat\sigma = [[sigma]]$.

    The squared deviations of the first predictor from its mean add up to [[spread]]. Regressing
    that predictor on the other two gives $R^2 = [[side]]$.

    Give the first predictor's variance inflation factor, and then the standard error of its
    coefficient.
    """,
    labels=("variance inflation factor", "standard error"),
    hints=[
        "The inflation depends on the predictors alone.",
        "Find the variance that the slope would have with no collinearity, and multiply it.",
    ],
)
def inflated_error(side: float, sigma: float, spread: int) -> object:
    r"""The inflation comes from the regression among the predictors, so it is
    $1 / (1 - [[side]]) = [[vif:.5g]]$.

    With no collinearity, the slope's variance would be $[[sigma]]^2 / [[spread]] = [[alone:.6f]]$.

    The VIF multiplies that variance, and the standard error is the square root:

    $$SE = \sqrt{[[alone:.6f]] \times [[vif:.5g]]} = [[error:.4g]]$$
    """
    vif = 1 / (1 - side)
    alone = sigma**2 / spread
    error = math.sqrt(alone * vif)
    return vif, error


inflated_error.mistake(
    lambda vif, alone: (vif, vif * math.sqrt(alone)),
    "The factor multiplies the variance. The standard error grows only by its square root.",
    reread="Near collinearity inflates variance",
)
inflated_error.mistake(
    lambda overall, alone: (1 / (1 - overall), math.sqrt(alone / (1 - overall))),
    "You used the R² of the response. Inflation measures how well the other predictors explain "
    "this one, and the response plays no part in it.",
    reread="Near collinearity inflates variance",
)
inflated_error.mistake(
    lambda side, alone: (1 / (1 - side**2), math.sqrt(alone / (1 - side**2))),
    "[[side]] is already a square, the share of variation explained. Do not square it again.",
    reread="Near collinearity inflates variance",
)

_CROSSINGS = [
    ("yield", "plots", "variety", ["early", "middle", "late"], "soil", "clay loam sand peat"),
    ("length", "trout", "lake", ["upper", "middle", "lower"], "season", "spring summer autumn"),
    ("pay", "workers", "grade", ["junior", "senior", "chief"], "site", "north south east west"),
]


def _counts_with_gaps(rng: np.random.Generator) -> dict[str, object] | None:
    response, cases, first, rows, second, levels = _CROSSINGS[rng.integers(len(_CROSSINGS))]
    counts = rng.integers(2, 10, (len(rows), len(levels.split())))
    counts.flat[rng.choice(counts.size, rng.integers(1, 5), replace=False)] = 0
    if not (counts.any(axis=0).all() and counts.any(axis=1).all()):
        return None
    table = exhibits.table(dict(zip(levels.split(), counts.T.tolist(), strict=True)), rows)
    return locals()


@exercise.drawn(
    "D11.2",
    draw=_counts_with_gaps,
    question="""
    The table counts the [[cases]] in a study, by [[first]] (rows) and [[second]] (columns).

    [[table]]

    A linear model for [[response]] has an intercept, both factors and their interaction. Give the
    rank of its design matrix, the number of its coefficients that are reported as `NA`, and its
    residual degrees of freedom, in that order.
    """,
    labels=("rank", "number of NA coefficients", "residual df"),
    hints=[
        "The model offers each combination of levels a mean of its own.",
        "A mean can be estimated only where there are data. The rank counts those means.",
    ],
)
def empty_cells(counts: Array) -> object:
    """With the interaction there is a column for each of the table's [[columns]] cells.

    Only [[rank]] cells have data, and the model fits one mean to each, so the rank is [[rank]].

    The number of columns that add nothing, and get `NA`, is $[[columns]] - [[rank]] = [[lost]]$.

    The counts add up to [[n]], which leaves $[[n]] - [[rank]] = [[df]]$ degrees of freedom.
    """
    n, columns, rank = int(counts.sum()), counts.size, int(np.count_nonzero(counts))
    lost, df = columns - rank, n - rank
    return rank, lost, df


empty_cells.mistake(
    lambda rank, lost, n, columns: (rank, lost, n - columns),
    "A column that is left out uses up no degree of freedom. Subtract the rank from the number of "
    "rows, and not the number of columns.",
    reread="A confounded experiment",
)
empty_cells.mistake(
    lambda n, columns: (columns, 0, n - columns),
    "That would hold if every combination occurred. An empty cell has no data to estimate a mean.",
    reread="A confounded experiment",
)
empty_cells.mistake(
    lambda rank, lost, df: (rank - 1, lost, df + 1),
    "The intercept's column of ones counts towards the rank too.",
    reread="Rank counts the columns that add something",
)

_TOTALS = [
    ("a courier's time on a round", "small parcels", "large parcels", "the fee in euros"),
    ("a pupil's later exam mark", "short answers right", "long answers right", "the quiz score"),
    ("a café's daily waste", "teas sold", "sandwiches sold", "what these earn in euros"),
]


def _total_of_two(rng: np.random.Generator) -> dict[str, object]:
    response, first, second, total = rng.choice(_TOTALS)
    a, b = sorted(rng.choice(range(2, 10), 2, replace=False).tolist())
    part, own, other = [("1", a, b), ("2", b, a)][rng.integers(2)]
    estimable = [
        (rf"\beta_1 + {a} \beta_3", 1, 0, a),
        (rf"\beta_2 + {b} \beta_3", 0, 1, b),
        (rf"{b} \beta_1 - {a} \beta_2", b, -a, 0),
    ]
    combination, c1, c2, c3 = estimable[rng.integers(3)]
    return locals()


@exercise.drawn(
    "D11.3",
    draw=_total_of_two,
    question=r"""
    A model for [[response]] has the mean $\beta_0 + \beta_1 x_1 + \beta_2 x_2 + \beta_3 x_3$. Here
    $x_1$ counts the [[first]], $x_2$ counts the [[second]], and $x_3$ is [[total]]. In every row,
    $x_3 = [[a]] x_1 + [[b]] x_2$. The two counts vary freely.

    Which of these can the data estimate?
    """,
    hints=[
        "Find a change to the coefficients that alters no fitted value.",
        "A combination is estimable if that change leaves it as it was.",
    ],
)
def estimable_sum(combination: str) -> object:
    r"""Since $[[a]] x_1 + [[b]] x_2 - x_3 = 0$, adding $(0, [[a]], [[b]], -1)$ to the coefficients
    changes no fitted value.

    It changes $[[combination]]$ by
    $[[c1]] \times [[a]] + [[c2:()]] \times [[b]] + [[c3]] \times (-1) = 0$, so that combination is
    the same in every solution.

    Each of the other options changes, so the data cannot fix its value.
    """
    return f"${combination}$"


estimable_sum.mistake(
    lambda part, own: rf"$\beta_{part} - {own} \beta_3$",
    "Those signs are the null vector's. An estimable combination is perpendicular to the null "
    "vector: multiply their entries in pairs, and the sum must be zero.",
    reread="What can still be estimated",
)
estimable_sum.mistake(
    lambda part, own: rf"${own} \beta_{part} + \beta_3$",
    "A column's multiplier does not carry over to its own coefficient. Substitute for x₃ in the "
    "model, and collect the terms.",
    reread="What can still be estimated",
)
estimable_sum.mistake(
    lambda a, b: rf"${a} \beta_1 + {b} \beta_2$",
    "That copies the relation among the columns, which the coefficients need not obey. Software "
    "prints β₁ and β₂ only by assuming that β₃ is zero.",
    reread="A common mistake: reading NA as no effect",
)

# A response, and then each predictor with its mean and standard deviation, and their direction.
_PAIRS = [
    ("a sheep's weight", "Girth (cm)", 90, 7, "Length (cm)", 75, 5, 1),
    ("a car's price", "Age (years)", 8, 2, "Distance (1000 km)", 120, 30, 1),
    ("a meadow's growth", "Altitude (m)", 900, 200, "Temperature (°C)", 11, 1.3, -1),
]


def _thin_cloud(rng: np.random.Generator) -> dict[str, object]:
    response, x_name, x_mean, x_sd, y_name, y_mean, y_sd, sign = _PAIRS[rng.integers(len(_PAIRS))]
    along = np.linspace(-2, 2, 50)
    across = rng.normal(0, 0.12, 50)
    odd, centre, end, beyond = rng.permutation(list("abcd")).tolist()
    side, direction = rng.choice([-1, 1], 2)
    marks = {
        odd: (rng.uniform(-0.3, 0.3), side * rng.uniform(0.9, 1.2)),
        centre: (0, 0),
        end: (1.8 * direction, 0),
        beyond: (-2.5 * direction, 0),
    }

    def place(along: Array | float, across: Array | float) -> tuple[Array | float, Array | float]:
        return x_mean + x_sd * (along + across), y_mean + sign * y_sd * (along - across)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.scatter(*place(along, across), s=12, color="0.65")
        for letter, mark in marks.items():
            x, y = map(float, place(*mark))
            axes.text(
                x, y, letter, ha="center", va="center", bbox={"fc": "w", "boxstyle": "circle"}
            )
            axes.update_datalim([(x, y)])
        axes.margins(0.08)
        axes.set(xlabel=x_name, ylabel=y_name)

    picture = exhibits.figure(draw, "A scatter plot of two predictors, with four lettered points.")
    return locals()


@exercise.drawn(
    "D11.4",
    draw=_thin_cloud,
    question="""
    A linear model predicts [[response]] from the two variables below. The grey dots are the cases
    to which it was fitted, and the letters mark four new cases.

    [[picture]]

    For which new case is the confidence interval for the mean response widest?
    """,
    hints=[
        "In which direction do the data spread least?",
        "Judge each distance from the centre against the cloud's spread in that direction.",
    ],
)
def hidden_extrapolation(odd: str) -> object:
    """The two predictors move together, so the data fix the fitted plane well along the cloud, and
    poorly across it.

    Case ([[odd]]) is ordinary in each predictor alone, but lies many times the cloud's width away
    from it. There the errors in the two slopes no longer cancel, so its interval is the widest.
    """
    return odd


hidden_extrapolation.mistake(
    lambda beyond: beyond,
    "That case is a little beyond the data, but it keeps to the predictors' usual pattern, along "
    "which the errors in the two slopes largely cancel.",
    reread="Imprecise coefficients, precise predictions",
)
hidden_extrapolation.mistake(
    lambda end: end,
    "That case is far from the centre, but in the direction in which the data spread most. The fit "
    "is precise in that direction.",
    reread="Imprecise coefficients, precise predictions",
)
hidden_extrapolation.mistake(
    lambda centre: centre,
    "Collinearity makes the slopes imprecise, but at the centre of the data the prediction "
    "does not depend on them. It is at its most precise there.",
    reread="Imprecise coefficients, precise predictions",
)
