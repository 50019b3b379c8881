"""Drawn questions on transforms that are answered in words."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import pick, whole

# The cases, a response, and a predictor that measures their size.
_POWER_LAWS = [
    ("towns", "water use", "population"),
    ("farms", "harvest", "area"),
    ("hospitals", "running cost", "number of beds"),
    ("firms", "energy use", "workforce"),
]


def _power_law(rng: np.random.Generator) -> dict[str, object]:
    cases, response, predictor = pick(rng, _POWER_LAWS)
    slope = round(pick(rng, [0.7, 1.0, 1.3]) + rng.uniform(-0.05, 0.05), 2)
    margin, k = round(rng.uniform(0.08, 0.16), 2), whole(rng, 3, 5)
    low, high = round(slope - margin, 2), round(slope + margin, 2)
    columns = {"Estimate": [slope], "2.5 %": [low], "97.5 %": [high]}
    table = exhibits.table(columns, [f"log({predictor})"])
    return locals()


@exercise.drawn(
    "D13.21",
    draw=_power_law,
    question="""
    For a random sample of [[cases]], the log of the [[response]] is regressed on the log of the
    [[predictor]]. The residuals show no fault. Here is the slope, with its 95% interval.

    [[table]]

    Two [[cases]] differ in [[predictor]] by a factor of [[k]]. Derive the ratio of their fitted
    values in the original units, and state it in words, with a 95% interval. Then say whether the
    data agree with the claim that [[response]] is proportional to [[predictor]], and why.
    """,
    hints=[
        "Write the fitted equation for each of the two, and subtract.",
        "If $y = cx$, what is the slope of the line on log-log axes?",
    ],
    scheme=[
        (1, "Subtracts the two fitted equations, and reaches the ratio $[[k]]^b$."),
        (
            1,
            "Gives about [[ratio:.3g]], as a ratio of typical values, medians or geometric means. "
            "The number alone, or a claim about a cause, earns nothing.",
        ),
        (1, "Transforms both ends of the interval, to about [[least:.3g]] and [[most:.3g]]."),
        (1, "Says that proportionality means a slope of 1."),
        (
            1,
            "Concludes that [[verdict]]. The right yes or no, from whether 1 is in the interval, "
            "is enough. Comparing the interval with zero earns nothing.",
        ),
    ],
)
def read_a_power_law(slope: float, low: float, high: float, k: int) -> None:
    r"""Write $\log \hat y = a + b \log x$ for each, and subtract. The intercepts cancel, which
    leaves $\log(\hat y_2 / \hat y_1) = b \log [[k]]$. So the ratio is
    $[[k]]^{[[slope]]} = [[ratio:.3g]]$.

    Among [[cases]] whose [[predictor]] is [[k]] times as large, the typical (geometric mean)
    [[response]] is [[ratio:.3g]] times as large. The 95% interval runs from
    $[[k]]^{[[low]]} = [[least:.3g]]$ to $[[k]]^{[[high]]} = [[most:.3g]]$.

    If $y = cx$, then $\log y = \log c + \log x$, so proportionality means a slope of 1. Here
    [[verdict]].
    """
    ratio, least, most = k**slope, k**low, k**high
    verdict = "the interval contains 1, so the data agree with the claim but do not prove it"
    if not low <= 1 <= high:
        pace = "faster" if low > 1 else "more slowly"
        verdict = f"the interval excludes 1, so the response grows {pace} than in proportion"


_AMOUNTS = [
    ("An insurer", "claims", "cost in euros"),
    ("A repair shop", "jobs", "duration in minutes"),
    ("A courier", "parcels", "weight in grams"),
]


def _undone_log(rng: np.random.Generator) -> dict[str, object]:
    who, cases, amount = pick(rng, _AMOUNTS)
    fitted, sigma = round(rng.uniform(4, 6.5), 2), round(rng.uniform(0.6, 1.1), 2)
    count, plain = 100 * whole(rng, 3, 9), round(math.exp(fitted))
    is_total = bool(rng.integers(2))
    claim = f"About half of these {cases} will be above {plain}."
    if is_total:
        claim = f"Together, these {cases} will come to about {count * plain}."
    return locals()


@exercise.drawn(
    "D13.22",
    draw=_undone_log,
    question=r"""
    [[who]] has a linear model for $\log y$, where $y$ is the [[amount]] of each of its [[cases]].
    The log is natural. The model's errors are normal, with $\hat\sigma = [[sigma]]$. Next year it
    expects [[count]] [[cases]] of one kind, whose fitted value is [[fitted]].

    An analyst finds that $\exp([[fitted]])$ is about [[plain]], and writes: “[[claim]]”

    Explain what $\exp([[fitted]])$ estimates, and whether the statement is right. Estimate the mean
    of $y$ for this kind, and explain why it differs. Say how you would estimate that mean if the
    errors were not normal, and what your method assumes.
    """,
    hints=[
        "The exponential keeps values in order. Does it keep their average?",
        r"For normal errors, $\exp(\varepsilon)$ has the mean $\exp(\sigma^2 / 2)$.",
    ],
    scheme=[
        (1, "Says that the back-transformed fit estimates the median, or the geometric mean."),
        (1, "Says that the statement is [[verdict]]. A verdict with no reason earns nothing."),
        (1, "Multiplies by about [[factor:.3g]], to get a mean of about [[mean:.0f]]."),
        (1, "Explains that undoing the log stretches the upper tail more than the lower."),
        (1, "Proposes the mean of the exponentials of the residuals as the factor."),
        (1, "Says that the errors must have one distribution, or one spread, for all kinds."),
    ],
)
def median_or_mean(fitted: float, sigma: float, is_total: bool) -> None:
    r"""The errors are symmetric, so [[fitted]] estimates the median of $\log y$. The exponential
    keeps values in order, so [[plain]] estimates the median of $y$. The statement is therefore
    [[verdict]].

    The mean is larger by the factor $\exp([[sigma]]^2 / 2) = [[factor:.3g]]$, which gives about
    [[mean:.0f]]. The reason is that a positive error raises $y$ by more than an equal negative
    error lowers it.

    Without normality, use the smearing factor, which is the mean of $\exp(e_i)$ over the residuals.
    It assumes that the errors have the same distribution for every kind.
    """
    factor = math.exp(sigma**2 / 2)
    mean = math.exp(fitted) * factor
    verdict = "right, because it is a statement about the median"
    if is_total:
        verdict = "wrong, because a total depends on the mean, which is larger"
