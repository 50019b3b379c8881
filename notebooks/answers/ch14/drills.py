"""Drawn questions on robust errors, weights, permutation tests and the choice among them."""

import itertools
import math

import numpy as np

from lmteach.practice import exercise, exhibits

_TWO_GROUPS = [
    ("commuting time (minutes)", "bus", "train"),
    ("weight of a melon crop (kg)", "outdoors", "glasshouse"),
    ("time to mend a fault (hours)", "rural", "urban"),
]


def _unequal_groups(rng: np.random.Generator) -> dict[str, object]:
    response, first, second = rng.choice(_TWO_GROUPS)
    n1, n2 = int(rng.integers(6, 13)), int(rng.integers(25, 50))
    sds = rng.permutation([rng.uniform(2, 4), rng.uniform(7, 11)])
    rss1, rss2 = round((n1 - 1) * sds[0] ** 2), round((n2 - 1) * sds[1] ** 2)
    columns = {"Rows": [n1, n2], "Sum of squared residuals": [rss1, rss2]}
    table = exhibits.table(columns, [first, second])
    return locals()


@exercise.drawn(
    "D14.1",
    draw=_unequal_groups,
    question="""
    The [[response]] is regressed on an intercept and an indicator, so the slope is the difference
    between two groups' means. A row in a group of $m$ rows has leverage $1 / m$.

    [[table]]

    Give the slope's usual standard error, and then its HC3 robust standard error.
    """,
    labels=("usual standard error", "HC3 standard error"),
    hints=[
        "The slope is a weighted sum of the responses, with multipliers $1 / m$ or $-1 / m$.",
        "HC3 adds up the squares of multiplier times $e / (1 - h)$. Do it a group at a time.",
    ],
)
def robust_difference(n1: int, n2: int, rss1: int, rss2: int) -> object:
    r"""The usual standard error pools the groups, with
    $\hat\sigma^2 = ([[rss1]] + [[rss2]]) / [[df]] = [[variance:.3f]]$:

    $$\sqrt{[[variance:.3f]] \times (1 / [[n1]] + 1 / [[n2]])} = [[usual:.3f]]$$

    HC3 multiplies each residual by $1 / m$ and divides it by $1 - 1 / m$, which is the same as
    dividing it by $m - 1$. Square these and add:

    $$\sqrt{[[rss1]] / ([[n1]] - 1)^2 + [[rss2]] / ([[n2]] - 1)^2} = [[robust:.3f]]$$

    The small group counts most in the difference, and pooling [[verdict]] its noise.
    """
    df = n1 + n2 - 2
    variance = (rss1 + rss2) / df
    usual = math.sqrt(variance * (1 / n1 + 1 / n2))
    robust = math.sqrt(rss1 / (n1 - 1) ** 2 + rss2 / (n2 - 1) ** 2)
    verdict = "understates" if rss1 / (n1 - 1) > variance else "overstates"
    return usual, robust


robust_difference.mistake(
    lambda usual, n1, n2, rss1, rss2: (usual, math.sqrt(rss1 / n1**2 + rss2 / n2**2)),
    "That is HC0, which takes the residuals as they are. They are smaller than the errors, so HC3 "
    "first divides each by 1 − h.",
    reread="Robust standard errors",
)
robust_difference.mistake(
    lambda usual, n1, n2, rss1, rss2: (
        usual,
        math.sqrt(rss1 / n1 / (n1 - 1) + rss2 / n2 / (n2 - 1)),
    ),
    "That uses each group's own sample variance, which divides a squared residual by 1 − h once. "
    "HC3 divides the residual before it is squared.",
    reread="Robust standard errors",
)
robust_difference.mistake(
    lambda usual, n1, n2, rss1, rss2: (usual, rss1**0.5 / (n1 - 1) + rss2**0.5 / (n2 - 1)),
    "You added the two means' standard errors. It is their variances that add.",
    reread="Robust standard errors",
)

_QUANTITIES = [
    ("the nitrate in one sample of water", "mg/l", "laboratories", 45),
    ("the thickness of one coating", "micrometres", "gauges", 80),
    ("the depth of one well", "metres", "instruments", 60),
]


def _three_means(rng: np.random.Generator) -> dict[str, object]:
    quantity, unit, sources, truth = _QUANTITIES[rng.integers(len(_QUANTITIES))]
    counts = rng.choice(range(2, 11), 3, replace=False).tolist()
    sds = rng.choice([2, 3, 4, 5, 8], 3, replace=False).tolist()
    means = rng.normal(truth, 1.3 * np.divide(sds, np.sqrt(counts))).round(1).tolist()
    columns = {"Readings": counts, "Mean": means, "SD of one reading": sds}
    table = exhibits.table(columns, list("ABC"))
    return locals()


@exercise.drawn(
    "D14.2",
    draw=_three_means,
    question="""
    Three [[sources]] measure [[quantity]], in [[unit]]. All the readings are unbiased and
    independent, and their standard deviations are known from long experience.

    [[table]]

    Combine the three means by weighted least squares. Give the estimate, and then its standard
    error, from the known standard deviations.
    """,
    labels=("estimate", "standard error"),
    hints=[
        "Each weight is one over the variance of that mean.",
        "With those weights, the estimate's variance is one over their sum.",
    ],
)
def weighted_estimate(counts: list[int], means: list[float], sds: list[int]) -> object:
    r"""A mean of $m$ readings has variance $\sigma^2 / m$, so its weight is $m / \sigma^2$.

    The weights are [[w1:.4f]], [[w2:.4f]] and [[w3:.4f]], and they add up to [[total:.4f]].

    The weighted sum of the means is [[weighted:.3f]], so the estimate is
    $[[weighted:.3f]] / [[total:.4f]] = [[estimate:.2f]]$.

    Each weight is exactly one over a variance, so the standard error is
    $1 / \sqrt{[[total:.4f]]} = [[error:.3f]]$.
    """
    w1, w2, w3 = weights = np.divide(counts, np.square(sds))
    total, weighted = weights.sum(), weights @ means
    estimate, error = weighted / total, 1 / math.sqrt(total)
    return estimate, error


def _combined(means: list[float], weights: list[float]) -> tuple[float, float]:
    """A weighted mean, and its standard error if the weights were inverse variances."""
    return float(np.average(means, weights=weights)), 1 / math.sqrt(sum(weights))


weighted_estimate.mistake(
    lambda means, sds: _combined(means, [1 / sd**2 for sd in sds]),
    "Those are the weights of single readings. A mean of several readings is more precise.",
    reread="Weighted least squares",
)
weighted_estimate.mistake(
    lambda means, weights: _combined(means, np.sqrt(weights)),
    "You weighted by one over each standard error. A weight is one over a variance.",
    reread="Weighted least squares",
)
weighted_estimate.mistake(
    lambda estimate, total: (estimate, 1 / total),
    "One over the sum of the weights is the estimate's variance. Take its square root.",
    reread="Weighted least squares",
)

_TINY_TRIALS = [
    ("seedlings", "a fertiliser", "growth (cm)"),
    ("piglets", "a new feed", "gain in weight (kg)"),
    ("volunteers", "a memory lesson", "number of words recalled"),
]


def _tiny_trial(rng: np.random.Generator) -> dict[str, object] | None:
    cases, treatment, response = rng.choice(_TINY_TRIALS)
    n = int(rng.integers(5, 8))
    values = sorted(rng.choice(range(5, 28), n, replace=False).tolist())
    treated = sorted(rng.choice(values[-4:], 2, replace=False).tolist())
    controls = [x for x in values if x not in treated]
    if sum(treated) * n <= 2 * sum(values):
        return None
    treated_text, control_text = " and ".join(map(str, treated)), ", ".join(map(str, controls))
    return locals()


@exercise.drawn(
    "D14.3",
    draw=_tiny_trial,
    question="""
    Two of [[n]] [[cases]] are chosen at random to get [[treatment]]. The response is the
    [[response]]. It is [[treated_text]] for those two, and [[control_text]] for the others.

    Find the exact two-sided p-value of the permutation test of the difference in means, using every
    possible choice of the two. Give it as a decimal.
    """,
    labels=("p-value",),
    hints=[
        "The difference in means depends only on the sum of the chosen pair.",
        "Count the pairs whose sum is at least as far from twice the overall mean, on either side.",
    ],
)
def exact_permutation(treated: list[int], controls: list[int]) -> object:
    r"""There are [[choices]] ways to choose the pair, all equally likely if the treatment does
    nothing.

    The difference in means is zero when the pair's sum is twice the overall mean, [[centre:.2f]],
    and grows in proportion to the distance from that. The real sum is [[real]].

    So a pair is at least as extreme if its sum is [[real]] or more, or [[mirror:.2f]] or less.

    The first holds for [[above]] of the pairs, counting the real one, and the second for [[below]].
    The p-value is $([[above]] + [[below]]) / [[choices]] = [[answer:.4f]]$.
    """
    values = treated + controls
    sums = [a + b for a, b in itertools.combinations(values, 2)]
    choices, real, centre = len(sums), sum(treated), 2 * sum(values) / len(values)
    mirror = 4 * sum(values) / len(values) - real
    above, below = sum(x >= real for x in sums), sum(x <= mirror for x in sums)
    return (above + below) / choices


exact_permutation.mistake(
    lambda above, choices: above / choices,
    "That counts one direction only. A gap as large the other way is just as extreme.",
    reread="Permutation tests",
)
exact_permutation.mistake(
    lambda above, below, choices: (above + below + 1) / (choices + 1),
    "Adding 1 puts the real labelling among random shuffles. A full list already holds it.",
    reread="Permutation tests",
)

_STUDIES = [
    ("electricity use", "floor area", "homes", "street"),
    ("milk yield", "daily feed", "cows", "herd"),
    ("test score", "hours of teaching", "pupils", "class"),
]
# Each remedy, the finding that calls for it, and what it does. No remedy names the story's cases,
# as it could then be picked by matching words.
_REMEDIES = {
    "Add a squared term, and use the usual errors.": (
        "The rows are single {cases}, sampled independently. The residuals form an arch of even "
        "width.",
        "changes the shape of the mean, which helps when the residuals bend",
    ),
    "Keep the fitted line, and use HC3 errors.": (
        "The rows are single {cases}, sampled independently. The residuals are level, but their "
        "spread varies widely, in a way that nobody can give a formula for.",
        "keeps the estimate, and allows each independent row an unknown variance of its own",
    ),
    "Use weighted least squares, with known weights.": (
        "Each row is the mean of a known number of independent, equally variable {cases}, from 2 "
        "to 60. The residuals are level, and are largest where that number is small.",
        "gives the most precise estimate when rows are means, so that their variances are known up "
        "to a common factor",
    ),
    "Average related rows, and fit to those means.": (
        "The rows are single {cases}, ten from each {cluster}. Those in one {cluster} have the "
        "same {predictor}, and similar residuals. Overall the residuals are level and even.",
        "leaves one row for each independent unit, which helps when rows share their errors",
    ),
}


def _faulty_study(rng: np.random.Generator) -> dict[str, object]:
    response, predictor, cases, cluster = rng.choice(_STUDIES)
    n = 10 * int(rng.integers(12, 40))
    remedy, *others = rng.permutation(list(_REMEDIES)).tolist()
    words = {"cases": cases, "cluster": cluster, "predictor": predictor}
    finding = _REMEDIES[remedy][0].format(**words)
    return locals()


@exercise.drawn(
    "D14.4",
    draw=_faulty_study,
    question="""
    A straight line for [[response]] against [[predictor]] is fitted to [[n]] rows. [[finding]]

    The aim is a confidence interval for the mean response at any given [[predictor]], which can be
    trusted and is no wider than it need be. What is the best next step?
    """,
    hints=[
        "Which assumption fails: the mean's shape, the constant variance, or independence?",
        "If it is the variance, ask whether you know how it differs from row to row.",
    ],
)
def choose_a_remedy(remedy: str, others: list[str]) -> object:
    """Start from what is known. [[finding]]

    The step that corrects this fault is the one that [[does]].
    """
    does = _REMEDIES[remedy][1]
    first, second, third = (_REMEDIES[other][1] for other in others)
    return remedy


choose_a_remedy.mistake(
    lambda others: others[0],
    "That step [[first]]. Another step suits these data better.",
    reread="Choosing a remedy",
)
choose_a_remedy.mistake(
    lambda others: others[1],
    "That step [[second]]. Another step suits these data better.",
    reread="Choosing a remedy",
)
choose_a_remedy.mistake(
    lambda others: others[2],
    "That step [[third]]. Another step suits these data better.",
    reread="Choosing a remedy",
)
