"""Drawn questions on the analysis of variance that are answered in words."""

import numpy as np
from scipy.special import fdtri

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, SURVEYS, near, pick, whole


def _one_way_table(rng: np.random.Generator) -> dict[str, object]:
    story, k, size = pick(rng, EXPERIMENTS), whole(rng, 3, 5), whole(rng, 5, 10)
    df, df_residual = k - 1, k * (size - 1)
    critical = round(float(fdtri(df, df_residual, 0.95)), 2)
    rejects = pick(rng, [True, False])
    rss = near(rng, df_residual * story.y.sd**2)
    ess = near(rng, (2.5 if rejects else 0.5) * critical * df * rss / df_residual)
    table = exhibits.table({"Sum Sq": [ess, rss]}, [story.factor, "Residuals"])
    claim = "all have different means" if rejects else "all have the same mean"
    finding = (
        "there is evidence that at least two of the true means differ"
        if rejects
        else "there is no clear evidence that the true means differ"
    )
    flaw = (
        "one unusual level is enough to make F large, so F does not show that all the means differ"
        if rejects
        else "a small experiment can fail to detect real differences, so F does not show equality"
    )
    return vars(story) | locals()


@exercise.drawn(
    "D10.21",
    draw=_one_way_table,
    question="""
    An experiment assigns [[size]] [[cases]] at random to each of [[k]] levels of [[factor]], and
    measures [[y]]. The model's assumptions hold.

    [[table]]

    Find $F$ and its degrees of freedom. Explain why $F$ should be near 1 if [[factor]] has no
    effect. The 5% critical value is [[critical]]: what do you conclude? A colleague says that the
    test shows that the levels “[[claim]]”. Comment on this.
    """,
    hints=[
        "Divide each sum of squares by its degrees of freedom.",
        "What does each mean square estimate, if the true means are equal?",
    ],
    scheme=[
        (1, "Finds $F$ of about [[f:.3g]], on [[df]] and [[df_residual]] degrees of freedom."),
        (
            1,
            r"Says that both mean squares estimate $\sigma^2$ when the true means are equal. "
            "Saying that the sums of squares are then equal earns nothing.",
        ),
        (1, "Compares $F$ with [[critical]], and concludes that [[finding]]."),
        (1, "Rejects the colleague's claim, because [[flaw]]."),
    ],
)
def what_f_shows(ess: float, rss: float, k: int, size: int) -> None:
    r"""There are [[n]] observations in [[k]] groups, so the degrees of freedom are [[df]] and
    [[df_residual]].

    $$F = \frac{[[ess]] / [[df]]}{[[rss]] / [[df_residual]]} = [[f:.3g]]$$

    The denominator estimates the error variance, $\sigma^2$, from the spread within groups. If the
    true means are equal, the sample means differ only by chance, and the numerator estimates
    $\sigma^2$ too. Their ratio should then be near 1.

    Comparing $F$ with [[critical]], [[finding]]. The colleague claims too much, because [[flaw]].
    Confidence intervals for the differences would show how large each could be.
    """
    n = k * size
    f = (ess / (k - 1)) / (rss / (n - k))


def _two_orders(rng: np.random.Generator) -> dict[str, object]:
    story, df = pick(rng, SURVEYS), whole(rng, 30, 60)
    predictor, rival = story.x.name, story.z.name
    variance = near(rng, 0.4 * story.y.sd**2)
    needed = pick(rng, [True, False])
    alone, rival_alone = near(rng, 35 * variance), near(rng, 50 * variance)
    after = near(rng, (11 if needed else 1.2) * variance)
    rival_after = round(rival_alone + after - alone, 1)
    sums = [
        exhibits.table({"Df": [1, 1], "Sum Sq": [alone, rival_after]}, [predictor, rival]),
        exhibits.table({"Df": [1, 1], "Sum Sq": [rival_alone, after]}, [rival, predictor]),
    ]
    which, (upper, lower) = pick(rng, [("second", sums), ("first", sums[::-1])])
    critical = round(float(fdtri(1, df, 0.95)), 2)
    evidence = "good evidence" if needed else "little evidence"
    return vars(story) | locals()


@exercise.drawn(
    "D10.22",
    draw=_two_orders,
    question="""
    In a survey of [[cases]], two analysts model [[y]] by [[predictor]] and [[rival]]. They use the
    same data, and get these sequential sums of squares.

    [[upper]]

    [[lower]]

    Both have a residual mean square of [[variance]], on [[df]] degrees of freedom. Explain why the
    tables differ, and give one total that they share. Then test whether [[predictor]] helps to
    predict the response among [[cases]] of equal [[rival]], naming the two models that you compare.
    The 5% critical value of $F$ is [[critical]].
    """,
    hints=[
        "Each row is the fall in RSS when its term joins the terms above it.",
        "To hold a predictor fixed, it must already be in the smaller model.",
    ],
    scheme=[
        (
            2,
            "Says that each row is measured after the terms above it (1 point), and that the "
            "predictors are correlated, so the first gets the variation that they share (1 point).",
        ),
        (1, "Says that the two terms add up to [[both:.1f]] in either table."),
        (1, "Compares the model that has [[rival]] alone with the model that has both."),
        (
            1,
            "Finds $F$ of about [[f:.3g]], and concludes that there is [[evidence]] that "
            "[[predictor]] helps. Using the row in which it comes first earns nothing.",
        ),
    ],
)
def two_orders_of_terms(after: float, rival_alone: float, variance: float) -> None:
    r"""A sequential sum of squares is the fall in RSS when a term is added to those above it. The
    two predictors are correlated, so either can explain some of the same variation, and the one
    that comes first receives it. Both orders end at the same model, so in both tables the two sums
    add up to [[both:.1f]].

    The question compares the model that has [[rival]] alone with the model that has both
    predictors. That is the last row of the [[which]] table, so
    $F = [[after]] / [[variance]] = [[f:.3g]]$, on 1 and [[df]] degrees of freedom. Comparing this
    with [[critical]], there is [[evidence]] that [[predictor]] helps once [[rival]] is known.
    """
    both, f = rival_alone + after, after / variance


def _added_columns(rng: np.random.Generator) -> dict[str, object]:
    story, n, d = pick(rng, SURVEYS), whole(rng, 30, 50), whole(rng, 6, 10)
    df = n - d - 2
    critical = round(float(fdtri(d, df, 0.95)), 2)
    real = pick(rng, [True, False])
    full = round(near(rng, 0.4 * story.y.sd**2 * df))
    reduced = full + round(near(rng, (2 * critical if real else 1) * d * full / df))
    verdict = (
        "is more than chance explains, so at least one new coefficient seems not to be zero"
        if real
        else "is about what irrelevant predictors would give, so it is no evidence that they help"
    )
    return vars(story) | locals()


@exercise.drawn(
    "D10.23",
    draw=_added_columns,
    question=r"""
    For [[n]] [[cases]], a straight line that predicts [[y]] from [[x]] has an RSS of [[reduced]].
    An analyst adds [[d]] numerical predictors, and the RSS falls to [[full]]. The analyst says:
    “The RSS fell, so the new predictors are useful.”

    When a column joins a model, the RSS falls by $(q^\top y)^2$, where $q$ has length 1 and is
    orthogonal to the earlier columns. Suppose that the straight line is the true mean, and that the
    errors are independent with variance $\sigma^2$. Show that each new column lowers the RSS by
    $\sigma^2$ on average. Then assess the analyst's claim. The 5% critical value of the relevant
    $F$ is [[critical]].
    """,
    hints=[
        r"Put $y = X\beta + \varepsilon$ into $q^\top y$. Which part is zero?",
        "For a quantity with mean zero, the average square is the variance.",
    ],
    scheme=[
        (1, r"Uses orthogonality to show that $q^\top y = q^\top \varepsilon$."),
        (1, r"Finds its variance, $\sigma^2 q^\top q = \sigma^2$."),
        (1, "Uses its mean of zero to equate the average square with the variance."),
        (
            1,
            "Finds $F$ of about [[f:.3g]], with [[d]] and [[df]] degrees of freedom. Estimating "
            r"$\sigma^2$ from the smaller model earns nothing.",
        ),
        (1, "Concludes that the fall [[verdict]]."),
    ],
)
def irrelevant_columns_lower_the_rss(reduced: int, full: int, n: int, d: int) -> None:
    r"""The true mean, $X\beta$, is a combination of the earlier columns, so $q^\top X\beta = 0$.
    That leaves $q^\top y = q^\top \varepsilon$, a weighted sum of independent errors. Its mean is
    zero, and its variance is $\sigma^2 q^\top q = \sigma^2$. With a mean of zero, the average
    square equals the variance, so the average fall in RSS is $\sigma^2$.

    A fall in RSS therefore shows nothing by itself. The larger model gives
    $\hat\sigma^2 = [[full]] / [[df]] = [[variance:.4g]]$, and the fall for each new column is
    $[[fall]] / [[d]] = [[each:.4g]]$. Their ratio is $F = [[f:.3g]]$, on [[d]] and [[df]] degrees
    of freedom, and the critical value is [[critical]]. The fall [[verdict]].
    """
    fall, variance = reduced - full, full / (n - d - 2)
    each = fall / d
    f = each / variance
