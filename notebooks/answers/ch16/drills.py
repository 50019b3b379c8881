"""Drawn questions on choosing a model: criteria, test error and cross-validation."""

import math
from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The response, the cases, and a typical residual standard deviation.
_FORECASTS = [
    ("delivery time (minutes)", "orders", 6.0),
    ("yield of apples (kg)", "trees", 8.0),
    ("daily use of gas (m³)", "homes", 2.5),
    ("exam mark (out of 100)", "students", 9.0),
]


def _small_and_large(rng: np.random.Generator) -> dict[str, object] | None:
    response, cases, noise = _FORECASTS[rng.integers(len(_FORECASTS))]
    n, few = int(rng.integers(40, 160)), int(rng.integers(2, 6))
    many = few + int(rng.integers(2, 6))
    rss_large = round(n * noise**2 * rng.uniform(0.8, 1.2))
    rss_small = round(rss_large * math.exp((many - few) * rng.uniform(0.8, 6) / n))
    gain = n * math.log(rss_small / rss_large)
    if any(abs(price * (many - few) - gain) < 1 for price in (2, math.log(n))):
        return None  # In a near tie, the subtraction leaves too few of the working's digits.
    table = exhibits.table({"Predictors": [few, many], "RSS": [rss_small, rss_large]}, ["A", "B"])
    return locals()


@exercise.drawn(
    "D16.1",
    draw=_small_and_large,
    question="""
    Two linear models for [[response]] are fitted to the same [[n]] [[cases]]. Each has an
    intercept, and its predictors are numerical.

    [[table]]

    Give B's AIC minus A's, and then B's BIC minus A's, each with its sign.
    """,
    labels=("difference in AIC", "difference in BIC"),
    hints=[
        r"Both criteria are $n \log(RSS / n)$ plus a penalty, with natural logs.",
        r"For each coefficient, AIC adds 2 and BIC adds $\log n$.",
    ],
)
def criteria_differences(n: int, few: int, many: int, rss_small: int, rss_large: int) -> object:
    r"""B's closer fit changes both criteria by
    $[[n]] \times \log([[rss_large]] / [[rss_small]]) = [[gain:.4f]]$.

    B has [[extra]] more coefficients. AIC adds 2 for each, so its difference is
    $[[gain:.4f]] + 2 \times [[extra]] = [[aic:.3f]]$.

    BIC adds $\log [[n]] = [[price:.4f]]$ for each, so its difference is
    $[[gain:.4f]] + [[price:.4f]] \times [[extra]] = [[bic:.3f]]$.

    Lower is better, so AIC prefers [[by_aic]], and BIC prefers [[by_bic]].
    """
    gain, extra, price = n * math.log(rss_large / rss_small), many - few, math.log(n)
    aic, bic = gain + 2 * extra, gain + price * extra
    by_aic, by_bic = ("B" if difference < 0 else "A" for difference in (aic, bic))
    return aic, bic


@criteria_differences.route
def _each_criterion(n: int, few: int, many: int, rss_small: int, rss_large: int) -> object:
    """Work out each model's criteria in full, and subtract."""
    a, b = n * math.log(rss_small / n), n * math.log(rss_large / n)
    aic = (b + 2 * (many + 1)) - (a + 2 * (few + 1))
    return aic, (b + math.log(n) * (many + 1)) - (a + math.log(n) * (few + 1))


criteria_differences.mistake(
    lambda gain, extra, n: (
        gain / math.log(10) + 2 * extra,
        gain / math.log(10) + math.log10(n) * extra,
    ),
    "You took logs to base 10. The criteria come from a likelihood, and use natural logs.",
    reread="Cp, AIC and BIC",
)
criteria_differences.mistake(
    lambda gain, price: (gain + 2, gain + price),
    "The penalty is added for each coefficient, and B has [[extra]] more than A.",
    reread="Cp, AIC and BIC",
)
criteria_differences.mistake(
    lambda aic, bic: (-aic, -bic),
    "That is A minus B. B's smaller RSS lowers its criteria, and its penalty raises them.",
    reread="Cp, AIC and BIC",
)


def _candidate_and_largest(rng: np.random.Generator) -> dict[str, object]:
    response, cases, noise = _FORECASTS[rng.integers(len(_FORECASTS))]
    n, p, p_all = int(rng.integers(40, 80)), int(rng.integers(4, 9)), int(rng.integers(13, 20))
    variance = noise**2 * rng.uniform(0.8, 1.2)
    rss_all = round((n - p_all) * variance)
    rss = round(rss_all + (p_all - p) * variance * rng.uniform(1.3, 2.6))
    return locals()


@exercise.drawn(
    "D16.2",
    draw=_candidate_and_largest,
    question="""
    A model for [[response]] has [[p]] coefficients, counting the intercept. On [[n]] [[cases]] its
    RSS is [[rss]]. The model with every available predictor has [[p_all]] coefficients and an RSS
    of [[rss_all]], and you may take it to have no bias.

    Give the smaller model's training mean squared error. Then estimate its mean squared error for
    new responses at the same values of the predictors, as Mallows's $C_p$ does.
    """,
    labels=("training MSE", "estimated test MSE"),
    hints=[
        "Estimate the variance of the noise from the model that has no bias.",
        r"On average, the training error is too low by $2 p \sigma^2 / n$.",
    ],
)
def corrected_training_error(n: int, p: int, rss: int, p_all: int, rss_all: int) -> object:
    r"""The training error is $[[rss]] / [[n]] = [[training:.3f]]$.

    The largest model estimates the noise:
    $\hat\sigma^2 = [[rss_all]] / ([[n]] - [[p_all]]) = [[variance:.3f]]$.

    Each coefficient lowers the training error by $\sigma^2 / n$, and raises the test error by as
    much. So the gap is $2 \times [[p]] \times [[variance:.3f]] / [[n]] = [[gap:.3f]]$.

    The estimated test error is $[[training:.3f]] + [[gap:.3f]] = [[test:.2f]]$.
    """
    training, variance = rss / n, rss_all / (n - p_all)
    gap = 2 * p * variance / n
    test = training + gap
    return training, test


corrected_training_error.mistake(
    lambda training, gap: (training, training + gap / 2),
    "Following the noise has two effects: it lowers the training error, and it raises the test "
    "error by as much.",
    reread="Cp, AIC and BIC",
)
corrected_training_error.mistake(
    lambda training, rss, n, p: (training, training + 2 * p * rss / (n - p) / n),
    "You estimated σ² from the smaller model, whose residuals hold its bias as well as the noise.",
    reread="Cp, AIC and BIC",
)
corrected_training_error.mistake(
    lambda rss, n, p, gap: (rss / (n - p), rss / (n - p) + gap),
    "A training error is the plain mean of the squared residuals. Dividing by n − p gives σ̂².",
    reread="Training error and test error",
)


def _validation_curve(rng: np.random.Generator) -> dict[str, object]:
    response, cases, noise = _FORECASTS[rng.integers(len(_FORECASTS))]
    chosen = int(rng.integers(4, 8))
    lowest = chosen + int(rng.integers(2, 4))
    # This option falls on either side, so that the right one has no fixed rank among the sizes.
    decoy, objection = [
        (lowest + 1, "is within one standard error, but is larger than the best, and not simpler"),
        (chosen - 2, "is simple, but its score is far more than one standard error from the best"),
    ][rng.integers(2)]
    sizes = np.arange(1, 13)
    # Heights above the lowest score, in standard errors. Each keeps well clear of 1.
    anchors = [1, chosen - 1, chosen, lowest - 1, lowest, lowest + 1, 12]
    heights = np.interp(sizes, anchors, [6, 1.65, 0.55, 0.35, 0, 0.4, rng.uniform(1.6, 2.2)])
    error = noise**2 * rng.uniform(0.07, 0.11)
    scores, top = noise**2 + error * heights, noise**2 + error

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.errorbar(sizes, scores, error, fmt="o-", linewidth=1, capsize=3)
        axes.set(xticks=sizes, xlabel="Number of predictors", ylabel="Cross-validated MSE")
        axes.grid(axis="y")

    picture = exhibits.figure(draw, "Cross-validated errors with bars, against the model's size.")
    return locals()


@exercise.drawn(
    "D16.3",
    draw=_validation_curve,
    question="""
    Twelve models for [[response]] are compared by ten-fold cross-validation. Each bar reaches one
    standard error either side of a model's score.

    [[picture]]

    Which model does the one-standard-error rule choose?
    """,
    hints=[
        "Find the lowest dot, and draw a level line through the top of its bar.",
        "The rule wants the simplest model whose dot is under that line.",
    ],
)
def one_standard_error(chosen: int) -> object:
    """The lowest score is at [[lowest]] predictors, and the top of its bar is at about [[top:.3g]].

    The score at [[chosen]] predictors is under that height, and the score of every smaller model is
    over it. The rule takes the simplest model that is under it.
    """
    return f"The one with {chosen} predictors"


one_standard_error.mistake(
    lambda lowest: f"The one with {lowest} predictors",
    "That has the lowest score, but other random folds could change which is lowest. The rule "
    "prefers a simpler model that is nearly as good.",
    reread="k-fold cross-validation",
)
one_standard_error.mistake(
    lambda chosen: f"The one with {chosen - 1} predictors",
    "Its bar overlaps the best model's, but that is not enough. Its score itself must be within "
    "one standard error of the lowest.",
    reread="k-fold cross-validation",
)
one_standard_error.mistake(
    lambda decoy: f"The one with {decoy} predictors",
    "That model [[objection]].",
    reread="k-fold cross-validation",
)

_PANELS = [
    ("sales", "shop", "week"),
    ("water use", "farm", "month"),
    ("number of admissions", "hospital", "week"),
]
# Each way to hold rows out, the task that it imitates, and what it would test.
_SPLITS = {
    "Hold out all the rows of some {unit}s at a time.": (
        "other {unit}s, which have no records of their own, over these same {period}s",
        "predictions for a {unit} that the fit has never seen",
    ),
    "Hold out the last {period}s, and fit to the earlier.": (
        "these same {unit}s, in the {period}s that are still to come",
        "forecasts, made with no knowledge of the {period} itself or of later ones",
    ),
    "Hold out a random tenth of the rows at a time.": (
        "a few records, scattered at random among these {unit}s and {period}s, that were lost",
        "predictions made with other rows of the same {unit} and the same {period} to hand",
    ),
}


def _panel_task(rng: np.random.Generator) -> dict[str, object]:
    response, unit, period = rng.choice(_PANELS)
    units, periods = int(rng.integers(20, 60)), int(rng.integers(30, 60))
    splits = [
        [text.format(unit=unit, period=period) for text in (split, *_SPLITS[split])]
        for split in rng.permutation(list(_SPLITS)).tolist()
    ]
    (split, task, tests), (rival, _, rival_tests), (other, _, other_tests) = splits
    return locals()


@exercise.drawn(
    "D16.4",
    draw=_panel_task,
    question="""
    A table has the [[response]] of [[units]] [[unit]]s in each of [[periods]] [[period]]s, one to a
    row, with some predictors. Rows of one [[unit]] are alike, and so are rows close in time.

    A model will be used to predict the [[response]] for [[task]]. Which check best estimates its
    error in that job?
    """,
    hints=[
        "In the real task, which related observations will have been used in the fit?",
        "Predicting the held-out rows must be like the real task.",
    ],
)
def imitate_the_task(split: str) -> object:
    """A check is fair when the fit has the same information about a held-out row as it will have
    about a real case.

    The real cases are [[task]]. So the check must test [[tests]].
    """
    return split


imitate_the_task.mistake(
    lambda rival: rival,
    "That tests [[rival_tests]], which is a different task.",
    reread="k-fold cross-validation",
)
imitate_the_task.mistake(
    lambda other: other,
    "That tests [[other_tests]], which is a different task.",
    reread="k-fold cross-validation",
)
imitate_the_task.mistake(
    lambda: "Fit to all the rows, and average the squared residuals.",
    "That is the training error. It is too low, because the model is scored on the rows that it "
    "was fitted to.",
    reread="Training error and test error",
)
