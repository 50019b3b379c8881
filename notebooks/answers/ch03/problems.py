"""Model answers to the written problems on least squares with matrices."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P3.1",
    points=[
        "You found the intercept from the first equation, and substituted it into the second.",
        "You proved the short form of $S_{xy}$, and used it for $S_{xx}$ too.",
        "You said that dividing by $S_{xx}$ needs the $x_i$ not to be all equal.",
        "You linked that to full rank: a constant $x$ is a multiple of the ones.",
    ],
)
def back_to_the_straight_line() -> None:
    r"""Since $\sum x_i = n\bar x$ and $\sum y_i = n\bar y$, the two equations are

    $$n\hat\beta_0 + n\bar x\,\hat\beta_1 = n\bar y, \qquad
    n\bar x\,\hat\beta_0 + \hat\beta_1 \sum x_i^2 = \sum x_i y_i.$$

    Divide the first by $n$, to get $\hat\beta_0 = \bar y - \hat\beta_1 \bar x$. Substitute that
    into the second, and collect the terms in $\hat\beta_1$:

    $$\hat\beta_1 \left(\sum x_i^2 - n\bar x^2\right) = \sum x_i y_i - n\bar x\bar y.$$

    Now multiply out $S_{xy}$. Each of its last three terms is $n\bar x\bar y$, so

    $$S_{xy} = \sum x_i y_i - \bar y \sum x_i - \bar x \sum y_i + n\bar x\bar y
    = \sum x_i y_i - n\bar x\bar y.$$

    With $x$ in place of $y$, the same steps give $S_{xx} = \sum x_i^2 - n\bar x^2$. So the
    equation says $\hat\beta_1 S_{xx} = S_{xy}$.

    The last step is to divide by $S_{xx}$, which fails if all the $x_i$ are equal. That happens
    exactly when the column $x$ is a multiple of the ones, and $X$ lacks full rank.
    """


@exercise.problem(
    "P3.2",
    points=[
        "You moved brackets, but never changed the order of a product.",
        "You cancelled $(X^\\top X)^{-1}$ against $X^\\top X$, and did not invert $X$ itself.",
        "You used each result to prove the next, or proved it directly.",
        "You gave each result its meaning in the picture.",
    ],
)
def projecting_twice() -> None:
    r"""**$HX = X$.** Move the brackets, so that $X^\top X$ is multiplied by its inverse:

    $$HX = X\,\big[(X^\top X)^{-1} (X^\top X)\big] = XI = X.$$

    The columns of $X$ already lie in the plane, so projecting does not move them. (We cannot
    split the inverse into $X^{-1}$ and the rest. $X$ is not square, so it has no inverse.)

    **$HH = H$.** Write out the second $H$, and use the first result:

    $$HH = (HX)(X^\top X)^{-1} X^\top = X (X^\top X)^{-1} X^\top = H.$$

    The fitted vector lies in the plane, so projecting it again does not change it.

    **$He = 0$.** Multiply out, and use the second result:

    $$He = Hy - HHy = Hy - Hy = 0.$$

    The residual vector is orthogonal to the plane, so its projection is zero. Fitting
    the same model to the residuals gives coefficients of zero.
    """


@exercise.problem(
    "P3.3",
    points=[
        "You gave both slopes, [[alone:.2f]] and [[together:.2f]], in cubic feet per foot.",
        "You said which trees each slope compares, and called neither one wrong.",
        "You explained the difference: taller trees also tend to be thicker.",
        "You matched the model to what the forester has measured.",
    ],
)
def two_slopes_for_height() -> None:
    """Both are correct, for different questions.

    Alone, height has a slope of [[alone:.2f]]. Of two trees a foot apart in height, about which
    we know nothing else, the taller is predicted to hold that many more cubic feet. With diameter
    in the model, the slope is [[together:.2f]]. That compares two trees *of the same diameter*.

    They differ because taller trees tend to be thicker, by [[thickening:.3f]] inches for each foot.
    Each inch is associated with [[per_inch:.2f]] ft³ more timber. So a foot of height is associated
    with [[through_diameter:.2f]] ft³ through diameter, and that is exactly the difference between
    the two slopes.

    If she has measured only the height, she should use the first model. If she has both
    measurements, she should use the second. Neither says how one tree will grow.
    """
    trees = lt.load("trees")
    alone = lt.lm("Volume ~ Height", trees).coef["Height"]
    both = lt.lm("Volume ~ Girth + Height", trees)
    together = both.coef["Height"]
    per_inch = both.coef["Girth"]
    thickening = lt.lm("Girth ~ Height", trees).coef["Height"]
    through_diameter = per_inch * thickening


@exercise.problem(
    "P3.4",
    points=[
        "You kept the three real columns, and drew new noise for each try.",
        "You found that the average RSS falls steadily to zero.",
        "You explained that a larger column space still contains the old fit.",
        "You said that 31 columns fill all 31 dimensions, and that such a fit predicts badly.",
    ],
)
def columns_of_noise() -> None:
    """| Columns of noise | Average RSS |
    |---|---|
    [[table]]

    Giving the new columns coefficients of zero restores the old fit. So the new column space
    contains the old one, and its nearest point to $y$ cannot be further away.

    The residual vector has 31 entries, but must be orthogonal to 3 columns. That leaves it
    $31 - 3 = 28$ dimensions to lie in. Each column of noise takes away one of them, and on average
    an equal share of the RSS. At $k = 28$ the columns fill all 31 dimensions. Then $y$ itself is in
    the column space, and the RSS is zero.

    That model is useless. A new tree's random numbers have nothing to do with its volume, so they
    only increase the prediction error. This is called overfitting. A fall in RSS does not by itself
    show that a column helps.
    """
    trees = lt.load("trees")
    y = trees["Volume"].to_numpy()
    X = np.column_stack([np.ones(31), trees["Girth"], trees["Height"]])

    rng = np.random.default_rng(34)
    rows = []
    for k in [0, 7, 14, 21, 28]:
        rss = np.zeros(200)
        for attempt in range(200):
            wider = np.column_stack([X, rng.normal(size=(31, k))])
            b = np.linalg.solve(wider.T @ wider, wider.T @ y)
            e = y - wider @ b
            rss[attempt] = e @ e
        rows.append(f"| {k} | {rss.mean():.0f} |")
    table = "\n".join(rows)


@exercise.problem(
    "P3.5",
    points=[
        "You made one column from diameter squared times height.",
        "You found a smaller RSS with fewer coefficients.",
        "You looked at the residuals, and saw the curve that the lesson's model leaves.",
        "You checked that the gain does not depend on the largest tree.",
        "You said that a model is linear in its coefficients, whatever its columns are.",
    ],
)
def a_better_column() -> None:
    """Take two columns: the ones, and diameter squared times height, all in feet. The fit has
    intercept [[intercept:.1f]] ft³, close to the zero that geometry suggests, and slope
    [[slope:.3f]]. A perfect cone would have [[cone:.3f]], and a cylinder three times that.

    The RSS is [[new_rss:.0f]], against [[old_rss:.0f]] for the lesson's model, and with one
    coefficient fewer. Without the largest tree, the two are [[new_without:.0f]] and
    [[old_without:.0f]]. So that tree increases the difference, but the new model is better without
    it too.

    Plotted against diameter, the old residuals form a U: the smallest and largest trees lie above
    the fit. The new ones show no such curve, though they spread out among the larger trees.

    Give the forester the new model, for black cherries of these sizes. It is still linear,
    because its predictions are a linear combination of the columns. How we computed a column
    does not matter.
    """
    trees = lt.load("trees")
    y = trees["Volume"].to_numpy()
    diameter_ft = trees["Girth"] / 12
    old = np.column_stack([np.ones(31), trees["Girth"], trees["Height"]])
    new = np.column_stack([np.ones(31), diameter_ft**2 * trees["Height"]])

    def least_rss(X: exercise.Array, y: exercise.Array) -> float:
        b = np.linalg.solve(X.T @ X, X.T @ y)
        return float(np.sum((y - X @ b) ** 2))

    coefficients = np.linalg.solve(new.T @ new, new.T @ y)
    intercept = coefficients[0]
    slope = coefficients[1]
    cone = np.pi / 12
    old_rss = least_rss(old, y)
    new_rss = least_rss(new, y)
    old_without = least_rss(old[:30], y[:30])  # the largest tree is the last
    new_without = least_rss(new[:30], y[:30])
