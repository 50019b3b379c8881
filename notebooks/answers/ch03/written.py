"""Drawn questions on least squares with matrices that are answered in words."""

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, SURVEYS, group_means, pick, whole


def _two_groups(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    zero, one = map(str, rng.choice(story.levels, 2, replace=False))
    n0, n1 = whole(rng, 4, 7), whole(rng, 8, 12)
    mean0, mean1 = (round(mean) for mean in group_means(rng, story.y, 2))
    total0, total1, unit = n0 * mean0, n1 * mean1, story.y.unit
    return vars(story) | locals()


@exercise.drawn(
    "D3.21",
    draw=_two_groups,
    question=r"""
    An experiment on [[cases]] measures [[y]]. For the [[n0]] whose [[factor]] is “[[zero]]”, the
    responses add up to [[total0]]. For the [[n1]] whose [[factor]] is “[[one]]”, they add up to
    [[total1]]. The design matrix $X$ has a column of ones, and a column that is 1 for “[[one]]” and
    0 for “[[zero]]”.

    Find $X^\top X$ and $X^\top y$. Solve the normal equations, and say what each coefficient means.
    Then use $X^\top e = 0$ to prove that the residuals sum to zero within each group.
    """,
    hints=[
        "The dot product of an indicator with a vector adds up that vector over one group.",
        r"$X^\top e = 0$ is two equations, one for each column. Subtract one from the other.",
    ],
    scheme=[
        (1, r"Finds $X^\top X$, with rows $([[n]], [[n1]])$ and $([[n1]], [[n1]])$."),
        (1, r"Finds $X^\top y = ([[total]], [[total1]])$."),
        (
            1,
            "Solves the equations, to get $[[b0:g]]$ and $[[b1:g]]$. A right solution of wrong "
            "equations earns this too. Quoting the means, without the equations, earns nothing.",
        ),
        (
            1,
            "Identifies the mean for “[[zero]]”, and the mean for “[[one]]” minus that. Calling "
            "the second coefficient a group's mean, or saying only “intercept and slope”, earns "
            "nothing.",
        ),
        (
            2,
            "Uses the indicator's column for the group “[[one]]” (1 point), and subtracts that "
            "from the equation of the ones for the other group (1 point). Showing only that all "
            "the residuals together sum to zero earns neither.",
        ),
    ],
)
def groups_by_normal_equations(n0: int, n1: int, total0: int, total1: int) -> None:
    r"""The dot products of the columns count observations, and those with $y$ add up responses:

    [[products]]

    Subtracting the second normal equation from the first gives $[[n0]] b_0 = [[total0]]$. So
    $b_0 = [[b0:g]]$ [[unit]], the mean for “[[zero]]”. The second equation then gives
    $b_0 + b_1 = [[mean1]]$. So $b_1 = [[b1:g]]$ [[unit]], the mean for “[[one]]” minus the mean for
    “[[zero]]”.

    The residuals are orthogonal to both columns. Their dot product with the indicator is their sum
    over the group “[[one]]”, so that sum is zero. Their dot product with the ones is their sum over
    both groups, which is also zero. The difference is their sum over the group “[[zero]]”, so that
    is zero too.
    """
    n, total = n0 + n1, total0 + total1
    b0 = total0 / n0
    b1 = total1 / n1 - b0
    products = exhibits.matrices(**{r"X^\top X": [[n, n1], [n1, n1]], r"X^\top y": [total, total1]})


def _proposed_column(rng: np.random.Generator) -> dict[str, object]:
    story, n, k = pick(rng, SURVEYS), whole(rng, 30, 90), whole(rng, 2, 9)
    rss = round((n - 3) * story.y.sd**2 * rng.uniform(0.3, 0.6))
    centre = round(story.x.mean)
    if pick(rng, (True, False)):
        column = pick(rng, (f"{k}(x - {centre})", f"x + {k}z", f"{k}z - x + {centre}"))
        kind = "is a linear combination of the old columns"
        space = "stays the same"
        fit = f"stays at {rss}, because the nearest point to the response is the same"
        unique = "are not unique, because the new design matrix lacks full rank"
    else:
        column = pick(rng, (f"(x - {centre})^2", f"{k}xz", f"{k}x / z"))
        kind = "is computed from the old columns, but is not a linear combination of them"
        space = "gains one dimension, and still contains the old one"
        fit = f"cannot exceed {rss} and will usually fall, because the old fit is still possible"
        unique = "are unique, because the new design matrix has full rank"
    return vars(story) | locals()


@exercise.drawn(
    "D3.22",
    draw=_proposed_column,
    question="""
    For [[n]] [[cases]], [[y]] is fitted to an intercept, $x$ for [[x]], and $z$ for [[z]]. Both
    predictors take many different values, and neither determines the other. The RSS is [[rss]].

    An analyst adds the column $[[column]]$, and says: “With one more column the RSS must fall, and
    a smaller RSS proves that the model is better.”

    Explain what the new column does to the column space, and so to the RSS. Are the new model's
    coefficients unique? Finally, judge the claim that a smaller RSS proves that a model is better.
    """,
    hints=[
        "Can you make the new column by multiplying the old ones by constants, and adding?",
        "The RSS is the squared distance from the response to the column space.",
    ],
    scheme=[
        (1, "Says that the new column [[kind]]."),
        (1, "Says that the column space [[space]]."),
        (1, "Says that the RSS [[fit]]. The result without a reason earns nothing."),
        (1, "Says that the coefficients [[unique]]."),
        (
            1,
            "Rejects the last claim, because even an irrelevant column usually lowers the RSS. "
            "Only naming overfitting earns nothing.",
        ),
    ],
)
def what_a_column_adds() -> None:
    """The old columns are the ones, $x$ and $z$. The column $[[column]]$ [[kind]]. So the column
    space [[space]].

    The fitted values are the projection of the response on the column space, and the RSS is the
    squared distance to it. So the RSS [[fit]]. The coefficients [[unique]].

    A smaller RSS would not prove that the model is better. Even a column of random numbers almost
    always lowers the RSS, although it tends to make predictions for new [[cases]] worse.
    """


def _other_coefficients(rng: np.random.Generator) -> dict[str, object]:
    story, n, step = pick(rng, SURVEYS), whole(rng, 20, 60), whole(rng, 2, 5)
    rss = round((n - 3) * story.y.sd**2 * rng.uniform(0.3, 0.6))
    verb = pick(rng, ("raises", "lowers"))
    return vars(story) | locals()


@exercise.drawn(
    "D3.23",
    draw=_other_coefficients,
    question=r"""
    A model for the [[y]] of [[n]] [[cases]] has a design matrix $X$, whose first column is the
    ones. The coefficients $\hat\beta$ satisfy $X^\top X \hat\beta = X^\top y$, and the residuals
    $e$ have an RSS of [[rss]].

    Show that $X^\top e = 0$. Use this to prove that any coefficients $b$ have
    $RSS(b) = e^\top e + v^\top v$, where $v = X(\hat\beta - b)$. What does that say about
    $\hat\beta$? Find the RSS if someone [[verb]] the intercept by [[step]], and keeps the slopes.
    """,
    hints=[
        r"Subtract and add $X\hat\beta$ in $y - Xb$.",
        "Transposing a product reverses its order. For the last part, what are the entries of $v$?",
    ],
    scheme=[
        (1, r"Substitutes $e = y - X\hat\beta$, and uses the normal equations."),
        (1, "Writes $y - Xb = e + v$, and multiplies out its squared length."),
        (
            1,
            r"Shows that $v^\top e = 0$ from $X^\top e = 0$. Only stating that the two are "
            "orthogonal earns nothing.",
        ),
        (1, r"Concludes that $\hat\beta$ minimises the RSS, as $v^\top v$ cannot be negative."),
        (1, "Finds the new RSS, [[new_rss]]."),
    ],
)
def minimum_by_pythagoras(n: int, step: int, rss: int) -> None:
    r"""Since $e = y - X\hat\beta$, we have $X^\top e = X^\top y - X^\top X \hat\beta = 0$.

    For any $b$, the residuals are $y - Xb = e + v$. Their squared length is

    $$RSS(b) = e^\top e + 2 v^\top e + v^\top v$$

    The middle term is zero, because $v^\top e = (\hat\beta - b)^\top X^\top e = 0$. The last term
    is a sum of squares, which cannot be negative. So no $b$ has a smaller RSS than $\hat\beta$.

    If only the intercept changes, each of the [[n]] entries of $v$ has size [[step]]. The RSS
    becomes $[[rss]] + [[n]] \times [[step]]^2 = [[new_rss]]$.
    """
    new_rss = rss + n * step**2
