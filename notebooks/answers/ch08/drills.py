"""Drawn questions on contrasts, marginal means and many tests."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, group_means, near, pick, whole


def _comparison_in_words(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, *others = story.levels
    order = ", ".join(others)
    partner, *rivals = rng.permutation(others)[:3].tolist()
    pairs = [[baseline, partner], sorted(rivals)]
    plus, minus = pairs if rng.random() < 0.5 else pairs[::-1]
    plus_words, minus_words = (f"“{a}” and “{b}”" for a, b in (plus, minus))
    return vars(story) | locals()


@exercise.drawn(
    "D8.1",
    draw=_comparison_in_words,
    question=r"""
    For some [[cases]], [[y]] is fitted to [[factor]], under treatment coding with “[[baseline]]” as
    the baseline. The coefficients are the intercept and then, in order: [[order]].

    Which vector $c$ makes $c^\top\beta$ the average of the means for [[plus_words]], minus the
    average of those for [[minus_words]]?
    """,
    hints=[
        "Write down each group's row of the design matrix. Every row starts with a 1.",
        "Average the first two rows, average the other two, and subtract.",
    ],
)
def write_the_contrast(others: list[str], plus: list[str], minus: list[str]) -> object:
    """A group's mean is its row of the design matrix times the coefficients. The baseline's row has
    only the intercept's 1.

    The rows for [[plus_words]] average to [[first]], and those for [[minus_words]] to [[second]].

    Subtract the second from the first. The intercept cancels.
    """
    rows = [np.array([1, *(0.5 * (level in pair) for level in others)]) for pair in (plus, minus)]
    first, second = map(_vector, rows)
    c = rows[0] - rows[1]
    return _vector(c)


def _vector(weights: exercise.Array) -> str:
    return f"$({', '.join(f'{weight:zg}' for weight in weights)})$"


write_the_contrast.mistake(
    lambda c: _vector(np.array([-c.sum(), *c[1:]])),
    "Those weights suit the five group means. The intercept is part of every mean, so it cancels.",
    reread="Any linear hypothesis",
)
write_the_contrast.mistake(
    lambda c: _vector(2 * c),
    "That compares two sums of means. An average of two gives each a weight of one half.",
    reread="Any linear hypothesis",
)
write_the_contrast.mistake(
    lambda c: _vector(-c),
    "The signs are reversed. The groups that are named first get the plus sign.",
    reread="A comparison is a vector",
)


def _covariance_table(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, first, second = sorted(rng.choice(story.levels, 3, replace=False).tolist())
    intercept, *means = group_means(rng, story.y, 3)
    b_1, b_2 = (round(mean - intercept, 1) for mean in means)
    variance = near(rng, story.y.sd) ** 2
    shared, own_1, own_2 = (round(variance / whole(rng, 5, 12), 2) for _ in range(3))
    v_1, v_2 = round(shared + own_1, 2), round(shared + own_2, 2)
    names = ["(Intercept)", story.factor + first, story.factor + second]
    estimates = exhibits.table({"Estimate": [intercept, b_1, b_2]}, names)
    matrix = [[shared, -shared, -shared], [-shared, v_1, shared], [-shared, shared, v_2]]
    covariances = exhibits.matrices(V=matrix)
    return vars(story) | locals()


@exercise.drawn(
    "D8.2",
    draw=_covariance_table,
    question="""
    For some [[cases]], [[y]] is fitted to [[factor]], with “[[baseline]]” as the baseline. Here are
    the estimates, and their estimated covariance matrix in the same order.

    [[estimates]]

    [[covariances]]

    Estimate the mean for “[[second]]” minus that for “[[first]]”. Give the estimate, and then its
    standard error.
    """,
    labels=("estimate", "standard error"),
    hints=[
        "The contrast vector is $(0, -1, 1)$.",
        "The variance of a difference is the sum of the two variances, minus twice the covariance.",
    ],
)
def error_of_a_difference(b_1: float, b_2: float, v_1: float, v_2: float, shared: float) -> object:
    r"""The intercept cancels, so the estimate is $[[b_2]] - [[b_1:()]] = [[estimate]]$.

    Both coefficients are measured from the same baseline, so they are correlated. The variance of
    their difference is $[[v_1]] + [[v_2]] - 2 \times [[shared]] = [[variance]]$.

    The standard error is its square root, $[[error:.4f]]$.
    """
    estimate, variance = b_2 - b_1, v_1 + v_2 - 2 * shared
    error = math.sqrt(variance)
    return estimate, error


error_of_a_difference.mistake(
    lambda estimate, v_1, v_2: (estimate, math.sqrt(v_1 + v_2)),
    "Variances simply add only for uncorrelated estimates, and these two share the baseline.",
    reread="A common mistake: forgetting the covariance",
)
error_of_a_difference.mistake(
    lambda estimate, variance, shared: (estimate, math.sqrt(variance + shared)),
    "The covariance counts twice, as it appears on both sides of the diagonal.",
    reread="The standard error of a contrast",
)
error_of_a_difference.mistake(
    lambda estimate, variance, shared: (estimate, math.sqrt(variance + 4 * shared)),
    "That is the standard error of the sum. In a difference, shared estimation error cancels.",
    reread="The standard error of a contrast",
)


def _unequal_counts(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, level = sorted(rng.choice(story.levels, 2, replace=False).tolist())
    usual, *later = story.settings
    intercept = near(rng, story.y.mean)
    gap = pick(rng, (-1, 1)) * near(rng, story.y.sd, share=0.4)
    steps = [near(rng, size * story.y.sd) for size in (1.5, 3)]
    counts = sorted([whole(rng, 3, 5), whole(rng, 6, 9), whole(rng, 16, 24)], reverse=True)
    names = ["(Intercept)", story.factor + level, *(story.other + setting for setting in later)]
    estimates = exhibits.table({"Estimate": [intercept, gap, *steps]}, names)
    columns = {name: [whole(rng, 6, 14), counts[k]] for k, name in enumerate(story.settings)}
    sizes = exhibits.table(columns, [baseline, level])
    return vars(story) | locals()


@exercise.drawn(
    "D8.3",
    draw=_unequal_counts,
    question="""
    An additive model fits [[y]] to [[factor]] and [[other]], with the baselines “[[baseline]]” and
    “[[usual]]”. Here are its coefficients, and the number of [[cases]] in each group.

    [[estimates]]

    [[sizes]]

    Find the estimated marginal mean for “[[level]]”, as `lt.means` would give it.
    """,
    labels=("marginal mean",),
    hints=[
        "Predict for that level at each of the three levels of the other factor.",
        "A marginal mean makes the other factor the same for all groups, by equal weights.",
    ],
)
def marginal_mean(intercept: float, gap: float, steps: list[float]) -> object:
    r"""For “[[level]]”, the model predicts $[[intercept]] + [[gap:()]] = [[start]]$ at “[[usual]]”,
    and [[second]] and [[third]] at the other two levels of [[other]].

    A marginal mean gives these equal weight, whatever the counts:

    $$\frac{[[start]] + [[second]] + [[third]]}{3} = [[answer:.3f]]$$
    """
    start = intercept + gap
    second, third = (start + step for step in steps)
    return (start + second + third) / 3


marginal_mean.mistake(
    lambda start, second, third, counts: np.average([start, second, third], weights=counts),
    "Weighting by the group's own counts gives its raw mean, which mixes in the other factor.",
    reread="Marginal means",
)
marginal_mean.mistake(
    lambda start: start,
    "That is the prediction at the other factor's baseline. A marginal mean averages over it.",
    reread="Marginal means",
)
marginal_mean.mistake(
    lambda second, third: (second + third) / 2,
    "You averaged over the two levels that have coefficients. The baseline is a level too.",
    reread="Marginal means",
)


def _family_of_tests(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    control, *others = rng.permutation(story.levels).tolist()
    # The third is so near the second that its own product falls below the second's.
    second = whole(rng, 12, 30)
    ordered = [
        whole(rng, 2, 9),
        second,
        second + whole(rng, 1, second // 2 - 2),
        whole(rng, 95, 400),
    ]
    places = rng.permutation(4)
    p_values = [ordered[place] / 1000 for place in places]
    table = exhibits.table({"p-value": p_values}, others)
    return vars(story) | locals()


@exercise.drawn(
    "D8.4",
    draw=_family_of_tests,
    question="""
    An experiment on [[cases]] compares four levels of [[factor]] with a control, “[[control]]”.
    These are the four tests that were planned, with their unadjusted p-values.

    [[table]]

    Give the four p-values adjusted by Holm's method, in the order of the table.
    """,
    labels=("first p-value", "second p-value", "third p-value", "fourth p-value"),
    hints=[
        "Sort the p-values, and multiply the smallest by 4, the next by 3, and so on.",
        "An adjusted p-value may not be below the one before it in the sorted list.",
    ],
)
def holm_by_hand(p_values: list[float]) -> object:
    """Sort the p-values, and multiply them by 4, 3, 2 and 1. Then raise any product that is below
    an earlier one to that level.

    [[working]]

    Last, put the adjusted values back in the order of the question's table.
    """
    ordered, ranks = np.sort(p_values), np.argsort(np.argsort(p_values))
    products = (ordered * [4, 3, 2, 1]).round(3)
    adjusted = np.maximum.accumulate(products)
    working = exhibits.table({"sorted": [*ordered], "product": [*products], "Holm": [*adjusted]})
    return tuple(adjusted[ranks].tolist())


holm_by_hand.mistake(
    lambda products, ranks: tuple(products[ranks]),
    "One of your results is below that of a test with a smaller p-value. Holm's method keeps "
    "the order.",
    reread="Bonferroni and Holm",
)
holm_by_hand.mistake(
    lambda p_values: tuple(min(1.0, 4 * p) for p in p_values),
    "That is Bonferroni's method. Holm's multiplier falls by one at each step of the sorted list.",
    reread="Bonferroni and Holm",
)
holm_by_hand.mistake(
    lambda ordered, ranks: tuple(np.minimum(1, ordered * [1, 2, 3, 4])[ranks]),
    "The multipliers are in reverse order. The smallest p-value gets the largest.",
    reread="Bonferroni and Holm",
)
