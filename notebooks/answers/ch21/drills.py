"""Drawn questions on a response of yes or no: log-odds, odds ratios, deviance and calibration."""

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from lmteach.practice import exercise, exhibits

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The event, the predictor's name and meaning, an indicator's, and a typical value and slope.
_EVENTS = [
    ("a seed sprouts", "warmth", "the soil's temperature in °C", "soaked", "was soaked", 16, 0.25),
    ("a learner passes", "lessons", "the number of lessons", "retake", "has tried before", 25, 0.1),
    ("a parcel is late", "distance", "its journey in km", "bulky", "is bulky", 60, 0.03),
]


def _logistic_fit(rng: np.random.Generator) -> dict[str, object]:
    event, name, meaning, flag, flagged, centre, typical = _EVENTS[rng.integers(len(_EVENTS))]
    slope, shift = round(typical * rng.uniform(0.8, 1.2), 3), round(rng.uniform(0.3, 0.9), 2)
    intercept = round(-slope * centre + rng.uniform(-1.2, 0.2), 2)
    x = round(centre * rng.uniform(0.7, 1.3))
    table = exhibits.table({"Estimate": [intercept, slope, shift]}, ["(Intercept)", name, flag])
    return locals()


@exercise.drawn(
    "D21.1",
    draw=_logistic_fit,
    question="""
    A logistic regression models the chance that [[event]]. Here `[[name]]` is [[meaning]], and
    `[[flag]]` is 1 for one that [[flagged]], and otherwise 0.

    [[table]]

    Take two cases with `[[name]]` equal to [[x]]. Give the fitted probability for the one with
    `[[flag]]` equal to 0, and then for the one with 1, as decimals.
    """,
    labels=("probability at 0", "probability at 1"),
    hints=[
        "The coefficients add up to the log-odds.",
        r"Log-odds of $\eta$ are a probability of $1 / (1 + \exp(-\eta))$.",
    ],
)
def two_probabilities(intercept: float, slope: float, shift: float, x: int) -> object:
    r"""With the indicator at 0, the log-odds are
    $[[intercept]] + [[slope]] \times [[x]] = [[low:z.3f]]$. At 1 they are [[shift]] higher, which
    is [[high:z.3f]].

    Their exponentials are the odds, [[odds0:.4f]] and [[odds1:.4f]].

    A probability is the odds over one plus the odds, which gives [[p0:.4f]] and [[p1:.4f]].
    """
    low = intercept + slope * x
    high = low + shift
    odds0, odds1 = math.exp(low), math.exp(high)
    p0, p1 = odds0 / (1 + odds0), odds1 / (1 + odds1)
    return p0, p1


two_probabilities.mistake(
    lambda odds0, odds1: (odds0, odds1),
    "Those are the odds, the chance of yes over the chance of no. "
    "One more step gives probabilities.",
    reread="Odds and log-odds",
)
two_probabilities.mistake(
    lambda p0, p1: (1 - p0, 1 - p1),
    "Those are the chances of no. "
    "Check the sign in the exponent: higher log-odds mean more likely.",
    reread="Odds and log-odds",
)
two_probabilities.mistake(
    lambda p0, shift: (p0, p0 * math.exp(shift)),
    "The exponential of a coefficient multiplies the odds, and not the probability.",
    reread="A common mistake: reading odds as probabilities",
)

_TRIALS = [
    ("patients", "attend their appointment", "a reminder"),
    ("cuttings", "take root", "a hormone powder"),
    ("customers", "renew their contract", "a discount"),
]


def _two_by_two(rng: np.random.Generator) -> dict[str, object]:
    cases, event, treatment = rng.choice(_TRIALS)
    n0, n1 = (10 * rng.integers(8, 25, 2)).tolist()
    share = rng.uniform(0.35, 0.65)
    yes0, yes1 = round(n0 * share), round(n1 * (share + rng.uniform(0.1, 0.25)))
    table = exhibits.table({"Yes": [yes0, yes1], "Total": [n0, n1]}, ["control", "treated"])
    return locals()


@exercise.drawn(
    "D21.2",
    draw=_two_by_two,
    question="""
    In a trial, some [[cases]] are chosen at random to get [[treatment]]. The table counts those
    that go on to [[event]].

    [[table]]

    The outcome, 1 for yes and 0 for no, is regressed on an intercept and an indicator of treatment.
    Give the slope of the linear probability model, and then the slope of the logistic regression.
    """,
    labels=("linear slope", "logistic slope"),
    hints=[
        "With one indicator, both models fit each group's share of yeses exactly.",
        "One slope is a difference in probability, and the other a difference in natural log-odds.",
    ],
)
def slopes_from_counts(yes0: int, n0: int, yes1: int, n1: int) -> object:
    r"""Both models fit the two shares, $[[yes0]] / [[n0]] = [[p0:.4f]]$ and
    $[[yes1]] / [[n1]] = [[p1:.4f]]$.

    The linear slope is their difference, [[gap:.4f]].

    The odds are yeses over noes: $[[yes0]] / [[no0]]$ for the controls, and $[[yes1]] / [[no1]]$
    for the treated. The second is [[ratio:.4f]] times the first.

    The logistic slope is the difference in log-odds, $\log [[ratio:.4f]] = [[slope:.4f]]$.
    """
    p0, p1, no0, no1 = yes0 / n0, yes1 / n1, n0 - yes0, n1 - yes1
    gap, ratio = p1 - p0, (yes1 / no1) / (yes0 / no0)
    slope = math.log(ratio)
    return gap, slope


slopes_from_counts.mistake(
    lambda gap, ratio: (gap, ratio),
    "That is the odds ratio. The coefficient is on the scale of the log-odds.",
    reread="Reading the coefficients",
)
slopes_from_counts.mistake(
    lambda gap, p0, p1: (gap, math.log(p1 / p0)),
    "That is the log of the risk ratio. Odds divide the yeses by the noes, and not by the total.",
    reread="A common mistake: reading odds as probabilities",
)
slopes_from_counts.mistake(
    lambda gap, yes1, no1: (gap, math.log(yes1 / no1)),
    "That is the treated group's own log-odds. The slope compares it with the controls'.",
    reread="Reading the coefficients",
)

_ADDED_FACTORS = [
    ("a loan is repaid", "loans", "the borrower's income", "region"),
    ("a nest raises a chick", "nests", "its height above the ground", "habitat"),
    ("a weld cracks", "welds", "the plate's thickness", "supplier"),
]


def _nested_likelihoods(rng: np.random.Generator) -> dict[str, object]:
    event, cases, predictor, factor = rng.choice(_ADDED_FACTORS)
    n, levels = int(rng.integers(300, 900)), int(rng.integers(3, 7))
    small = round(-n * rng.uniform(0.45, 0.62), 1)
    large = round(small + (levels - 1) * rng.uniform(0.8, 4), 1)
    return locals()


@exercise.drawn(
    "D21.3",
    draw=_nested_likelihoods,
    question="""
    For [[n]] [[cases]], a logistic regression models whether [[event]], from [[predictor]]. Its
    log-likelihood is $[[small]]$. A second model adds [[factor]], a factor with [[levels]] levels,
    and lets the slope differ among those levels too. Its log-likelihood is $[[large]]$.

    Give the likelihood ratio statistic for comparing the models, and then the degrees of freedom of
    its chi-squared distribution.
    """,
    labels=("likelihood ratio statistic", "degrees of freedom"),
    hints=[
        "The statistic is the drop in deviance, and a deviance is $-2$ times a log-likelihood.",
        "Count the coefficients that the second model has and the first lacks.",
    ],
)
def drop_in_deviance(small: float, large: float, levels: int) -> object:
    r"""The deviances are $-2$ times the log-likelihoods: [[before:.1f]] and [[after:.1f]]. The drop
    is [[drop:.1f]].

    The factor adds [[indicators]] indicators, and its interaction adds [[indicators]] differences
    in slope, so there are [[df]] degrees of freedom.

    If the extra coefficients were all zero, the drop would average about [[df]].
    """
    before, after, indicators = -2 * small, -2 * large, levels - 1
    drop, df = before - after, 2 * indicators
    return drop, df


drop_in_deviance.mistake(
    lambda drop, df: (drop / 2, df),
    "That is the gain in log-likelihood. It is twice the gain that has a chi-squared distribution.",
    reread="Deviance",
)
drop_in_deviance.mistake(
    lambda drop, indicators: (drop, indicators),
    "Each level but the baseline gains a slope of its own, as well as an intercept.",
    reread="Deviance",
)
drop_in_deviance.mistake(
    lambda drop, levels: (drop, 2 * levels),
    "The first model already has one intercept and one slope, which serve for the baseline level.",
    reread="Deviance",
)

_FORECASTS = ["a flight is delayed", "a customer leaves", "it rains", "a patient is readmitted"]
# Each fault, the intercept and slope of the true log-odds on the predicted, and where the dots lie.
_CALIBRATIONS = {
    "They are too high throughout.": (-0.9, 1.0, "below the line all along"),
    "They are too low throughout.": (0.9, 1.0, "above the line all along"),
    "They are too close to 0 and 1.": (
        0.0,
        0.4,
        "above the line on the left, and below on the right",
    ),
    "They are too close to one half.": (
        0.0,
        2.3,
        "below the line on the left, and above on the right",
    ),
}


def _calibration_plot(rng: np.random.Generator) -> dict[str, object]:
    event = rng.choice(_FORECASTS)
    fault, *others = rng.permutation(list(_CALIBRATIONS)).tolist()
    intercept, slope, look = _CALIBRATIONS[fault]
    first, second, third = (_CALIBRATIONS[other][2] for other in others)
    predicted = np.linspace(0.12, 0.88, 8) + rng.uniform(-0.02, 0.02, 8)
    size = 100 * int(rng.integers(6, 12))
    shares = rng.binomial(size, special.expit(intercept + slope * special.logit(predicted))) / size

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], color="0.5", linewidth=1, linestyle="--")
        axes.scatter(predicted, shares)
        axes.set(xlabel="Mean predicted probability", ylabel="Observed share")

    picture = exhibits.figure(draw, "Observed shares against predicted probabilities.", (3.6, 3.2))
    return locals()


@exercise.drawn(
    "D21.4",
    draw=_calibration_plot,
    question="""
    A model gives the probability that [[event]]. New cases are sorted by that probability into
    eight bands of [[size]]. Each dot shows the share of a band in which the event happened, and the
    dashed line marks equality.

    [[picture]]

    What is wrong with the model's probabilities?
    """,
    hints=[
        "Take one dot. What did the model promise, and what happened?",
        "A dot below the line had fewer events than predicted. Check each end of the plot.",
    ],
)
def read_calibration(fault: str) -> object:
    """Where a dot is above the line, the event happened more often than predicted, so the
    probability was too low. Where it is below, the probability was too high.

    These dots lie [[look]].
    """
    return fault


read_calibration.mistake(
    lambda others: others[0], "That would put the dots [[first]].", reread="Calibration"
)
read_calibration.mistake(
    lambda others: others[1], "That would put the dots [[second]].", reread="Calibration"
)
read_calibration.mistake(
    lambda others: others[2], "That would put the dots [[third]].", reread="Calibration"
)
