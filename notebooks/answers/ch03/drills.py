"""Drawn questions on least squares with matrices."""

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole

# Each has the cases, a predictor in small whole numbers, the response, and its usual line.
_SMALL_STUDIES = (
    ("deliveries", "the number of stops", "the time taken in minutes", 14, 6),
    ("tomato plants", "the number of feeds", "the number of fruit", 12, 3),
    ("repairs", "the number of parts replaced", "the bill in euros", 40, 15),
    ("phones", "the hours of video played", "the percentage of charge left", 92, -8),
)


def _cross_products(rng: np.random.Generator) -> dict[str, object]:
    cases, x, y, level, rate = pick(rng, _SMALL_STUDIES)
    xs = np.array([1, 6, *rng.integers(1, 7, whole(rng, 3, 8))])
    ys = np.round(level + rate * (xs + rng.uniform(-1, 1, len(xs))))
    n, sum_x, sum_xx = len(xs), int(xs.sum()), int(xs @ xs)
    sum_y, sum_xy = int(ys.sum()), int(xs @ ys)
    products = exhibits.matrices(
        **{r"X^\top X": [[n, sum_x], [sum_x, sum_xx]], r"X^\top y": [sum_y, sum_xy]}
    )
    return locals()


@exercise.drawn(
    "D3.1",
    draw=_cross_products,
    question="""
    For some [[cases]], the response $y$ is [[y]]. The design matrix $X$ has a column of ones, and
    then [[x]]. Only the cross-products were kept.

    [[products]]

    Give the least-squares intercept, and then the slope.
    """,
    labels=("intercept", "slope"),
    hints=[
        r"The normal equations are $X^\top X \hat\beta = X^\top y$.",
        "Write out the two rows as equations, and eliminate the intercept.",
    ],
)
def solve_normal_equations(n: int, sum_x: int, sum_xx: int, sum_y: int, sum_xy: int) -> object:
    r"""The normal equations are $[[n]] b_0 + [[sum_x]] b_1 = [[sum_y]]$ and
    $[[sum_x]] b_0 + [[sum_xx]] b_1 = [[sum_xy]]$.

    Subtract [[sum_x]] times the first from [[n]] times the second, which leaves
    $[[bottom]] b_1 = [[top]]$. So the slope is $[[slope:.4f]]$.

    The first equation then gives the intercept:

    $$b_0 = \frac{[[sum_y]] - [[sum_x]] \times [[slope:().4f]]}{[[n]]} = [[intercept:.3f]]$$
    """
    top, bottom = n * sum_xy - sum_x * sum_y, n * sum_xx - sum_x**2
    slope = top / bottom
    intercept = (sum_y - sum_x * slope) / n
    return intercept, slope


@solve_normal_equations.route
def _by_the_inverse(n: int, sum_x: int, sum_xx: int, sum_y: int, sum_xy: int) -> object:
    """Write out the inverse, and multiply by it."""
    determinant = n * sum_xx - sum_x**2
    first, shared, last = sum_xx / determinant, -sum_x / determinant, n / determinant
    return first * sum_y + shared * sum_xy, shared * sum_y + last * sum_xy


@solve_normal_equations.route
def _by_the_means(n: int, sum_x: int, sum_xx: int, sum_y: int, sum_xy: int) -> object:
    """Centre the sums, as for a simple regression."""
    x_mean, y_mean = sum_x / n, sum_y / n
    slope = (sum_xy - n * x_mean * y_mean) / (sum_xx - n * x_mean**2)
    return y_mean - slope * x_mean, slope


solve_normal_equations.mistake(
    lambda n, sum_xx, sum_y, sum_xy: (sum_y / n, sum_xy / sum_xx),
    "You divided by the diagonal alone. That works only when the columns are orthogonal.",
    reread="Solving for the coefficients",
)
solve_normal_equations.mistake(
    lambda n, sum_y, slope: (sum_y / n, slope),
    "Your intercept is the mean response, which is the line's height at the mean of x, not at 0.",
    reread="What is inside the cross-products",
)


def _candidate_residuals(rng: np.random.Generator) -> dict[str, object] | None:
    cases, x, y, level, rate = pick(rng, _SMALL_STUDIES)
    xs = sorted(rng.choice(np.arange(1, 8), 4, replace=False).tolist())
    grid = rng.integers(-5, 6, (3000, 4))
    grid = grid[np.count_nonzero(grid, axis=1) >= 3]
    balanced, orthogonal = grid.sum(axis=1) == 0, grid @ xs == 0
    pools = [
        grid[balanced & orthogonal],
        grid[balanced & ~orthogonal],
        grid[~balanced & orthogonal],
    ]
    if not all(map(len, pools)):
        return None
    right, tilted, shifted = map(str, rng.permutation(list("abc")))
    vectors = dict(zip((right, tilted, shifted), (pool[0].tolist() for pool in pools), strict=True))
    residuals = vectors[right]
    design = exhibits.matrices(X=[[1, value] for value in xs], **dict(sorted(vectors.items())))
    return locals()


@exercise.drawn(
    "D3.2",
    draw=_candidate_residuals,
    question="""
    For four [[cases]], [[y]] is fitted by least squares to the design matrix $X$. Its second column
    is [[x]].

    [[design]]

    Which of the vectors $a$, $b$ and $c$ could hold the residuals?
    """,
    hints=[
        r"The normal equations can be written $X^\top e = 0$.",
        "Take the dot product of each candidate with each of the two columns.",
    ],
)
def possible_residuals(xs: list[int], residuals: list[int], right: str) -> object:
    r"""The residuals must be orthogonal to every column of $X$.

    For the ones, that means that they add up to zero, which rules out $[[shifted]]$.

    Their dot product with the second column must be zero too, which rules out $[[tilted]]$.

    Only $[[right]]$ passes both tests. It sums to zero, and $[[products]] = 0$.
    """
    products = " + ".join(rf"{x} \times ({e})" for x, e in zip(xs, residuals, strict=True))
    return right


possible_residuals.mistake(
    lambda tilted: tilted,
    "These sum to zero, but are not orthogonal to the predictor. Another slope would fit better.",
    reread="Least squares is a projection",
)
possible_residuals.mistake(
    lambda shifted: shifted,
    "These are orthogonal to the predictor, but the ones are a column of X too.",
    reread="A common mistake: leaving out the ones",
)


def _leverages(rng: np.random.Generator) -> dict[str, object] | None:
    story, n = pick(rng, SURVEYS), whole(rng, 6, 8)
    basis = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, 2))])).Q
    known = [round(float(h), 2) for h in np.sort((basis**2).sum(axis=1))[:-1]]
    known = rng.permutation(known).tolist()
    if not max(known) <= 3 - sum(known) < 0.95:
        return None
    old_fit = near(rng, story.y.mean)
    old_y = near(rng, old_fit, share=0.04)
    new_y = round(old_y + pick(rng, (-1, 1)) * near(rng, story.y.sd), 1)
    table = exhibits.table({"row": list(range(1, n + 1)), "leverage": [*known, "?"]})
    return vars(story) | locals()


@exercise.drawn(
    "D3.3",
    draw=_leverages,
    question="""
    For [[n]] [[cases]], [[y]] is fitted to an intercept, [[x]] and [[z]]. Here is the diagonal of
    the hat matrix.

    [[table]]

    The last row's fitted value is [[old_fit]]. Its response was typed as [[old_y]], and should have
    been [[new_y]]. Give that row's leverage, and then its fitted value once the response is
    corrected and the model is refitted.
    """,
    labels=("leverage", "new fitted value"),
    hints=[
        "The leverages add up to the number of coefficients.",
        "A leverage is the weight that a response has in its own fitted value.",
    ],
)
def refit_by_leverage(known: list[float], old_fit: float, old_y: float, new_y: float) -> object:
    r"""There are 3 coefficients, so the leverages add up to 3. The missing one is
    $3 - [[total]] = [[leverage]]$.

    The hat matrix depends on $X$ alone, so the correction does not alter it. The response changes
    by $[[change]]$, and its own fitted value changes by the leverage times that:

    $$[[old_fit]] + [[leverage]] \times [[change:()]] = [[new_fit]]$$
    """
    total, change = sum(known), new_y - old_y
    leverage = 3 - total
    new_fit = old_fit + leverage * change
    return leverage, new_fit


refit_by_leverage.mistake(
    lambda leverage, old_fit, change: (leverage - 1, old_fit + (leverage - 1) * change),
    "The leverages add up to the number of coefficients, and the intercept is one of those.",
    reread="The hat matrix",
)
refit_by_leverage.mistake(
    lambda leverage, old_fit, change: (leverage, old_fit + change),
    "A fitted value changes as much as its own response only if the leverage is 1.",
    reread="The hat matrix",
)
refit_by_leverage.mistake(
    lambda leverage, new_y: (leverage, leverage * new_y),
    "That is only the row's own part of its fitted value. The other responses contribute too.",
    reread="The hat matrix",
)


def _extra_column(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 40, 120)
    centre, scale = round(near(rng, story.x.mean)), whole(rng, 2, 9)
    redundant, recipe = pick(
        rng,
        (
            (f"$x - {centre}$", f"$x$ minus {centre} times the ones"),
            (f"$(x + z) / {scale}$", f"$1/{scale}$ times $x$, plus $1/{scale}$ times $z$"),
            (f"${scale}z - x$", f"{scale} times $z$, minus $x$"),
            (f"${scale}(1 - g)$", f"{scale} times the ones, minus {scale} times $g$"),
        ),
    )
    return vars(story) | locals()


@exercise.drawn(
    "D3.4",
    draw=_extra_column,
    question=r"""
    A design matrix for [[n]] [[cases]] has full rank. Its columns are the ones, $x$ for [[x]], $z$
    for [[z]], and $g$, which is 1 where [[factor]] is “[[second]]” and 0 elsewhere.

    A fifth column is to be computed from these, row by row. Which choice is certain to leave
    $X^\top X$ with no inverse?
    """,
    hints=[
        "The inverse exists unless one column is a linear combination of the others.",
        "A linear combination multiplies each column, the ones included, by a constant, and adds.",
    ],
)
def lose_full_rank(redundant: str) -> object:
    r"""$X^\top X$ has no inverse exactly when one column is a linear combination of the others.

    The column [[redundant]] is [[recipe]], so it adds nothing to the column space.

    A square, a product or a ratio is computed from the old columns too, but not by scaling them
    with constants and adding. So each of those can add something new.
    """
    return redundant


lose_full_rank.mistake(
    lambda centre: f"$(x - {centre})^2$",
    "A square is determined by x, but it is curved, so no multiple of x plus a constant equals it.",
    reread="When does the inverse exist?",
)
lose_full_rank.mistake(
    lambda scale: f"${scale}gx$",
    "That multiplies x by a number that differs between rows. A linear combination uses constants.",
    reread="From numbers to vectors",
)
lose_full_rank.mistake(
    lambda scale: f"${scale}x / z$",
    "A ratio may be correlated with its parts, but only an exact linear combination loses rank.",
    reread="When does the inverse exist?",
)
