"""Drawn questions on dependent data that are answered in words."""

import math
from typing import Any

import numpy as np
from scipy.special import fdtri, stdtrit

from lmteach.practice import exercise, exhibits

from ..stories import near, pick, whole

# The clusters, their members, the treatment and the response.
_TRIALS = [
    ("classes", "pupils", "a new textbook", "test score"),
    ("clinics", "patients", "a new booking system", "waiting time"),
    ("farms", "cows", "a new feed", "milk yield"),
    ("offices", "workers", "brighter lighting", "typing speed"),
]


def _cluster_trial(rng: np.random.Generator) -> dict[str, object]:
    clusters, members, treatment, response = pick(rng, _TRIALS)
    count, m, rho = 2 * whole(rng, 8, 15), whole(rng, 16, 40), whole(rng, 10, 30) / 100
    true_t = pick(rng, [rng.uniform(1.3, 1.7), rng.uniform(2.6, 3.4)])
    n, t = count * m, round(true_t * math.sqrt(1 + (m - 1) * rho), 1)
    df = count - 2
    t_star = round(float(stdtrit(df, 0.975)), 2)
    return locals()


@exercise.drawn(
    "D20.21",
    draw=_cluster_trial,
    question="""
    Half of [[count]] [[clusters]], chosen at random, get [[treatment]]. The [[response]] is
    recorded for [[m]] [[members]] in each. An analyst regresses all [[n]] values on the treatment,
    finds $t = [[t]]$, and writes: “The trial was randomised and I used HC3, so this test is valid.”

    Explain why the test is not valid, and whether the estimate is biased. The intraclass
    correlation is [[rho]]. Correct $t$ approximately, and say what you conclude at the 5% level.
    Then name an analysis that would be valid. The 97.5% point of $t$ on [[df]] degrees of freedom
    is [[t_star]].
    """,
    hints=[
        "Which units were randomised? Which covariances does HC3 include?",
        r"The design effect, $1 + (m - 1)\rho$, multiplies a variance.",
    ],
    scheme=[
        (
            1,
            "Says that [[members]] in one cluster have correlated errors, which HC3 ignores, so "
            "the standard error is too small. The word pseudo-replication alone earns nothing.",
        ),
        (1, "Says that the estimate is not biased."),
        (1, "Finds the design effect, [[effect:.3g]]."),
        (1, "Divides $t$ by its square root, to get about [[corrected:.2f]]."),
        (1, "Concludes that [[verdict]]. A claim that there is no effect earns nothing."),
        (
            1,
            "Proposes comparing the means of the [[clusters]], clustered standard errors, or a "
            "mixed model. Fixed effects for the [[clusters]] earn nothing.",
        ),
    ],
)
def counting_members_as_clusters(m: int, rho: float, t: float, t_star: float) -> None:
    r"""The [[members]] in one cluster share more than their treatment, so their errors are
    positively correlated. HC3 allows unequal variances, but no covariances, so its standard error
    is too small. The estimate is not biased, because the treatment was randomised.

    The design effect is $1 + ([[m]] - 1) \times [[rho]] = [[effect:.3g]]$. It multiplies the
    variance, so $t$ becomes $[[t]] / \sqrt{[[effect:.3g]]} = [[corrected:.2f]]$. Comparing that
    with [[t_star]], we find that [[verdict]].

    A valid analysis finds the mean [[response]] in each of the [[count]] [[clusters]], and compares
    the two groups of means.
    """
    effect = 1 + (m - 1) * rho
    corrected = t / math.sqrt(effect)
    if corrected > t_star:
        verdict = "the effect is still significant, with weaker evidence than was claimed"
    else:
        verdict = "the effect is no longer significant, so the trial does not establish it"


# The whole plots, one whole plot, its parts, the factor given to each, and the response.
_SPLIT_PLOTS = [
    ("ovens", "oven", "trays", "temperature", "recipe", "height of the bread"),
    ("greenhouses", "greenhouse", "beds", "humidity", "variety", "crop"),
    ("ponds", "pond", "cages", "aeration", "diet", "growth of the fish"),
    ("kilns", "kiln", "shelves", "firing time", "clay", "strength of the tiles"),
]


def _split_plot_table(rng: np.random.Generator) -> dict[str, object]:
    units, unit, parts, large, small, response = pick(rng, _SPLIT_PLOTS)
    count, m = 2 * whole(rng, 3, 5), whole(rng, 3, 4)
    df = count - 2
    f_star = round(float(fdtri(1, df, 0.95)), 2)
    within = near(rng, 4, 1, 0.4)
    between = round(within * rng.uniform(5, 9), 1)
    ms_large = round(between * f_star * pick(rng, [0.4, 1.8]) * rng.uniform(0.8, 1.2), 1)
    squares = [ms_large, between, near(rng, 8 * within), near(rng, within), within]
    columns: dict[str, list[Any]] = {
        "Df": [1, df, m - 1, m - 1, df * (m - 1)],
        "Mean Sq": squares,
        "F value": [*(round(square / within, 1) for square in squares[:-1]), None],
    }
    table = exhibits.table(columns, [large, unit, small, f"{large}:{small}", "Residuals"])
    return locals()


@exercise.drawn(
    "D20.22",
    draw=_split_plot_table,
    question="""
    Two levels of [[large]] are assigned at random to [[count]] [[units]], half to each. Every
    [[unit]] has [[m]] [[parts]], which get the [[m]] levels of [[small]] in random order. The
    response is the [[response]]. Software prints this sequential ANOVA table.

    [[table]]

    Which of the F values for [[large]] and for [[small]] is not valid? Explain why it is not, and
    why the other is. Carry out the valid test in its place, at the 5% level. The 95% point of $F$
    on 1 and [[df]] degrees of freedom is [[f_star]].
    """,
    hints=[
        "To which units was each factor assigned?",
        "What does each mean square estimate, if its factor has no effect?",
    ],
    scheme=[
        (1, "Identifies the F value for [[large]] as not valid."),
        (
            1,
            "Explains that its mean square includes the variation between [[units]], which the "
            "residual mean square does not.",
        ),
        (1, "Explains that differences between [[units]] cancel from comparisons of [[small]]."),
        (1, "Finds $F = [[ms_large]] / [[between]] = [[f:.3g]]$."),
        (1, "Concludes that the effect of [[large]] [[verdict]]. “No effect” earns nothing."),
    ],
)
def denominator_in_a_split_plot(ms_large: float, between: float, f_star: float) -> None:
    """The F value for [[large]] is not valid. That factor was assigned to whole [[units]], so its
    mean square includes the variation between [[units]], even if it has no effect. The table
    divides it by the residual mean square, which measures only the variation within one [[unit]].

    Every level of [[small]] appears in every [[unit]], so the differences between [[units]] cancel
    from its comparisons. The residual mean square is the right denominator for it.

    The valid test of [[large]] divides by the mean square for [[units]]:
    $F = [[ms_large]] / [[between]] = [[f:.3g]]$, on 1 and [[df]] degrees of freedom. The critical
    value is [[f_star]], so the effect of [[large]] [[verdict]].
    """
    f = ms_large / between
    verdict = "is still significant" if f > f_star else "is not significant"


_SERIES = [
    ("a river's mean flow", "years"),
    ("a shop's sales", "weeks"),
    ("the water level in a well", "months"),
]


def _trend_in_time(rng: np.random.Generator) -> dict[str, object]:
    response, periods = pick(rng, _SERIES)
    n = whole(rng, 60, 120)
    d = round(pick(rng, [rng.uniform(0.4, 1), rng.uniform(0.4, 1), rng.uniform(3, 3.4)]), 2)
    return locals()


@exercise.drawn(
    "D20.23",
    draw=_trend_in_time,
    question=r"""
    A straight line in time is fitted to [[response]], over [[n]] consecutive [[periods]]. Its shape
    is right, but the residuals $e_t$ have a Durbin-Watson statistic of
    $d = \sum (e_t - e_{t-1})^2 / \sum e_t^2 = [[d]]$.

    Show that $d \approx 2 - 2r$, where $r = \sum e_t e_{t-1} / \sum e_t^2$, and estimate $r$. Is
    the slope's usual standard error too small or too large? Explain why, from the variance of its
    estimation error, $\sum a_t \varepsilon_t$, where $a_t$ is proportional to $t - \bar t$.
    Name one remedy.
    """,
    hints=[
        "Expand the square in the numerator.",
        "Neighbouring times have similar multipliers. What sign has their covariance term?",
    ],
    scheme=[
        (
            1,
            r"Expands the square, and notes that the sums of $e_t^2$ and of $e_{t-1}^2$ are each "
            "nearly the denominator.",
        ),
        (1, "Finds $r = [[r:.2f]]$, or close to it."),
        (
            2,
            "Says that the usual standard error is too [[size]] (1 point), because it omits "
            "covariance terms that are [[sign]], as neighbours' multipliers have the same sign "
            "(1 point).",
        ),
        (1, "Names GLS (whitening) or Newey-West standard errors. HC3 earns nothing."),
    ],
)
def direction_of_autocorrelation(d: float) -> None:
    r"""The numerator is $\sum e_t^2 + \sum e_{t-1}^2 - 2\sum e_t e_{t-1}$. Each of the first two
    sums lacks only one term of the denominator, so $d \approx 1 + 1 - 2r$. Here
    $r \approx 1 - [[d]] / 2 = [[r:.2f]]$.

    The slope's variance includes $2 a_t a_{t-1} \text{Cov}(\varepsilon_t, \varepsilon_{t-1})$ for
    each pair of neighbours. Neighbouring [[periods]] have similar multipliers, so their product is
    almost always positive, and these terms are [[sign]]. The usual standard error omits them, so it
    is too [[size]].

    One remedy is generalised least squares, with AR(1) errors. Another is a Newey-West standard
    error.
    """
    r = 1 - d / 2
    sign, size = ("positive", "small") if r > 0 else ("negative", "large")
