"""Drawn questions on binary responses and counts that are answered in words."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import near, pick, whole

# The cases, what some of them were sent, and the event.
_EXPERIMENTS = [
    ("patients", "reminder", "attend their appointment"),
    ("customers", "voucher", "order again"),
    ("voters", "letter", "vote"),
    ("students", "invitation", "join a study group"),
]


def _logistic_output(rng: np.random.Generator) -> dict[str, object]:
    cases, sent, event = pick(rng, _EXPERIMENTS)
    intercept = round(pick(rng, [rng.uniform(-4.8, -4.2), rng.uniform(-0.3, 0.8)]), 2)
    slope = round(rng.uniform(0.6, 1.1), 2)
    size, log_odds = 1000 * whole(rng, 3, 6), np.array([intercept, intercept + slope])
    variances = (2 + 2 * np.cosh(log_odds)) / size  # This is 1 / (n p (1 − p)) for each group.
    errors = np.sqrt(np.cumsum(variances)).round(3).tolist()
    columns = {"Estimate": [intercept, slope], "Std. Error": errors}
    table = exhibits.table(columns, ["(Intercept)", sent])
    claimed = round(math.exp(slope), 1)
    return locals()


@exercise.drawn(
    "D21.21",
    draw=_logistic_output,
    question="""
    In a large experiment, half of the [[cases]], chosen at random, are sent one [[sent]] each. A
    logistic regression models whether they [[event]] (1 for yes). Its predictor is 1 for those who
    were sent the [[sent]], and 0 for the others.

    [[table]]

    A report says: “The [[sent]] makes [[cases]] about [[claimed]] times as likely to [[event]].”

    What does the number [[claimed]] measure? Find the fitted probability in each group. Is the
    report's sentence close to the truth, and why? Write a sentence that a reader cannot
    misunderstand.
    """,
    hints=[
        r"A probability is $1 / (1 + e^{-\eta})$, where $\eta$ is the log-odds.",
        "Divide one probability by the other. When is that close to the odds ratio?",
    ],
    scheme=[
        (1, "Identifies [[claimed]] as the odds ratio, $e^{[[slope]]}$."),
        (2, "Finds the probabilities, [[without:.3g]] and [[treated:.3g]] (1 point each)."),
        (
            1,
            "Says that the sentence is [[verdict]]. A verdict with no reason earns nothing.",
        ),
        (1, "Writes a sentence with both probabilities, or with one and their difference."),
    ],
)
def odds_ratio_in_a_report(intercept: float, slope: float) -> None:
    """The number [[claimed]] is $e^{[[slope]]}$, the odds ratio. “Times as likely” describes a
    ratio of probabilities.

    Without the [[sent]], the log-odds are $[[intercept]]$, so the probability is [[without:.3g]].
    With it they are $[[total:.2f]]$, so the probability is [[treated:.3g]]. The ratio of these is
    [[ratio:.2f]]. So the sentence is [[verdict]].

    A clear sentence is: “The [[sent]] raises the share of [[cases]] who [[event]] from about
    [[low:.1f]]% to about [[high:.1f]]%.” We may claim a cause, because it was randomised.
    """
    total = intercept + slope
    without, treated = 1 / (1 + math.exp(-intercept)), 1 / (1 + math.exp(-total))
    ratio, low, high = treated / without, 100 * without, 100 * treated
    if without < 0.05:
        verdict = "nearly right, because the two ratios are close when the outcome is rare"
    else:
        verdict = "an exaggeration, because the two ratios are far apart for a common outcome"


# The cases, the rare outcome, and what is done when it is predicted.
_SCREENS = [
    ("payments", "fraudulent", "checked"),
    ("machine parts", "faulty", "inspected"),
    ("water samples", "contaminated", "tested again"),
]


def _confusion_matrix(rng: np.random.Generator) -> dict[str, object]:
    cases, rare, action = pick(rng, _SCREENS)
    ones, n = 10 * whole(rng, 4, 8), 1000 * whole(rng, 1, 2)
    found, false_alarms = whole(rng, 0.3 * ones, 0.6 * ones), whole(rng, 10, 30)
    overlooked, cleared = ones - found, n - ones - false_alarms
    columns = {"Predicted 0": [cleared, overlooked], "Predicted 1": [false_alarms, found]}
    table = exhibits.table(columns, ["True 0", "True 1"])
    accuracy = round(100 * (cleared + found) / n, 1)
    must_find = pick(rng, [True, False])
    wish = f"to overlook fewer {rare} ones" if must_find else f"fewer good ones to be {action}"
    return locals()


@exercise.drawn(
    "D21.22",
    draw=_confusion_matrix,
    question="""
    A logistic regression predicts which [[cases]] are [[rare]] (coded 1). Those with a probability
    above one half are [[action]]. Here are its results on [[n]] new [[cases]].

    [[table]]

    A manager says: “It is right [[accuracy]]% of the time, so it finds nearly all the [[rare]]
    ones.” Explain why the accuracy is high, and use the table to judge the claim.

    The manager then wants [[wish]]. Which way should the threshold move, and what will get worse?
    What will that do to the area under the ROC curve?
    """,
    hints=[
        "How accurate is a rule that always predicts 0?",
        "The ROC curve already includes every threshold.",
    ],
    scheme=[
        (1, "Says that the outcome is rare, so even always predicting 0 is highly accurate."),
        (1, "Finds the sensitivity, [[sensitivity:.2f]], and so rejects the claim."),
        (2, "Would [[move]] the threshold (1 point), and says that [[loss]] (1 point)."),
        (1, "Says that the area does not change, because it covers every threshold."),
    ],
)
def accuracy_for_a_rare_outcome(n: int, overlooked: int, found: int, must_find: bool) -> None:
    """Only [[ones]] of the [[n]] [[cases]] are [[rare]]. A rule that always predicts 0 would be
    right [[baseline:.1f]]% of the time, and would find none of them. The claim is about the
    sensitivity, which is $[[found]] / [[ones]] = [[sensitivity:.2f]]$, so it is false.

    The manager should [[move]] the threshold. Then [[loss]].

    The area under the ROC curve does not change. The curve shows every threshold, so we only move
    to another point on it.
    """
    ones = overlooked + found
    baseline, sensitivity = 100 * (1 - ones / n), found / ones
    if must_find:
        move, loss = "lower", "there will be more false positives, so the specificity falls"
    else:
        move, loss = "raise", "there will be more false negatives, so the sensitivity falls"


# The cases, the count, and the two groups.
_COUNTS = [
    ("road junctions", "accidents in a year", "with traffic lights", "without them"),
    ("plants", "insects", "in the shade", "in the sun"),
    ("employees", "days of absence in a year", "on night shifts", "on day shifts"),
]


def _poisson_output(rng: np.random.Generator) -> dict[str, object]:
    cases, count, group, baseline = pick(rng, _COUNTS)
    n, dispersion = 10 * whole(rng, 10, 20), near(rng, 5, 1, 0.3)
    error = near(rng, 0.06, 3)
    z = pick(rng, [-1, 1]) * pick(rng, [rng.uniform(1.3, 1.6), rng.uniform(2.5, 3.2)])
    slope = round(z * error * math.sqrt(dispersion), 2)
    return locals()


@exercise.drawn(
    "D21.23",
    draw=_poisson_output,
    question="""
    A Poisson regression, with the log link, models the number of [[count]] for [[n]] independent
    [[cases]]. Its one predictor is 1 for those [[group]], and 0 for those [[baseline]]. The
    coefficient is $[[slope]]$, with a standard error of [[error]]. The dispersion, estimated from
    the residuals, is [[dispersion]].

    Say in words what the coefficient means. Explain what the dispersion tells you about the model.
    Then test the coefficient at the 5% level, in a way that allows for it.
    """,
    hints=[
        "Undo the link, to get a ratio of means.",
        "The dispersion multiplies a variance.",
    ],
    scheme=[
        (
            2,
            "Finds $e^{[[slope]]} = [[ratio:.2f]]$ (1 point), and reads it as the ratio of the two "
            "groups' mean counts (1 point). An odds ratio, or a cause, does not earn the second.",
        ),
        (
            1,
            "Says that the variance is about [[dispersion]] times the mean, while the Poisson "
            "family assumes that they are equal.",
        ),
        (1, "Multiplies the standard error by the dispersion's square root: [[corrected:.3g]]."),
        (1, "Finds a statistic of about $[[z:.1f]]$, and concludes that it [[verdict]]."),
    ],
)
def overdispersed_comparison(slope: float, error: float, dispersion: float) -> None:
    r"""The mean number of [[count]] for [[cases]] [[group]] is $e^{[[slope]]} = [[ratio:.2f]]$
    times the mean for those [[baseline]]. This compares two groups, and need not be an effect.

    The Poisson family assumes that the variance equals the mean. Here it is about [[dispersion]]
    times the mean, so the counts are overdispersed, and the printed standard error is too small.

    The quasi-Poisson standard error is $[[error]] \times \sqrt{[[dispersion]]} =
    [[corrected:.3g]]$. The coefficient divided by that is $[[z:.1f]]$. The critical value is about
    2, so the difference [[verdict]].
    """
    ratio, corrected = math.exp(slope), error * math.sqrt(dispersion)
    z = slope / corrected
    verdict = "is still significant" if abs(z) > 2 else "is not significant"
