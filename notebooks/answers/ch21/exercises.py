"""Exercises on responses that are yes or no."""

import numpy as np
import pandas as pd
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

LINEAR = "The linear probability model"
FAILS = "Where the straight line fails"
ODDS = "Odds and log-odds"
REPEATED = "Iteratively reweighted least squares"
READING = "Reading the coefficients"
MISREADING = "A common mistake: reading odds as probabilities"
DEVIANCE = "Deviance"
CALIBRATION = "Calibration"
CONFUSION = "The confusion matrix and the ROC curve"
POISSON = "Link functions and Poisson regression"


@exercise.value(
    "21.1",
    hints=[
        'Keep the rows where `quality == "high"`, and fit the same model as before.',
        "The slope is a difference of two shares. Multiply it by 100.",
    ],
)
def gap_among_good_resumes() -> object:
    """The slope is the share of calls for African-American names minus that for white ones. A
    better résumé does not remove the gap."""
    sent = lt.load("resumes")
    sent["called"] = np.where(sent.call == "yes", 1, 0)
    good_fit = lt.lm("called ~ ethnicity", sent[sent.quality == "high"])
    return 100 * good_fit.coef["ethnicityafam"]


gap_among_good_resumes.mistake(
    lambda answer: answer / 100,
    "That is a difference of shares. Multiply by 100 for percentage points.",
    reread=LINEAR,
)
gap_among_good_resumes.mistake(
    lambda sent: 100 * lt.lm("called ~ ethnicity", sent).coef["ethnicityafam"],
    "That is for all the résumés. Keep only those of high quality.",
    reread=LINEAR,
)


@exercise.choice(
    "21.2",
    hints=["Which columns of a summary does `vcov=` change?", "Fitted values are X times β̂."],
)
def robust_errors_and_the_line() -> str:
    """Robust standard errors change only our measure of uncertainty. The coefficients, and so the
    fitted values, stay as they were. A wrong shape needs another model."""
    return "c"


robust_errors_and_the_line.option(
    "a", "The fitted values come from the coefficients, and those do not change.", reread=FAILS
)
robust_errors_and_the_line.option(
    "b", "Weights would change the line. Robust standard errors do not.", reread=FAILS
)


@exercise.value(
    "21.3",
    hints=["Turn the probability into odds first.", "To go back, p = odds / (1 + odds)."],
)
def tripled_odds() -> object:
    """One chance in five is one yes for every four noes. Tripling the odds makes that three for
    every four, which is three in seven."""
    odds_before = 0.2 / (1 - 0.2)
    odds_after = 3 * odds_before
    return odds_after / (1 + odds_after)


tripled_odds.mistake(lambda: 3 * 0.2, "You tripled the probability, not the odds.", reread=ODDS)
tripled_odds.mistake(
    lambda odds_after: odds_after,
    "Those are the new odds. Turn them back into a probability.",
    reread=ODDS,
)


def _a_round_in_progress(rng: np.random.Generator) -> tuple[Array, ...]:
    X = np.column_stack([np.ones(40), rng.normal(size=(40, 2))])
    return X, rng.integers(0, 2, size=40).astype(float), rng.normal(0, 0.7, size=3)


@exercise.function(
    "21.4",
    inputs=_a_round_in_progress,
    hints=[
        "Compute η = X @ beta, then p, then w, then z.",
        "`X.T * w` is XᵀW. Use it on both sides of `np.linalg.solve`.",
    ],
)
def one_round(X: Array, y: Array, beta: Array) -> object:
    """The guess gives the log-odds, and they give the weights and the working response. The
    weighted normal equations then give the next guess."""
    eta = X @ beta
    p = 1 / (1 + np.exp(-eta))
    w = p * (1 - p)
    z = eta + (y - p) / w
    XtW = X.T @ np.diag(w)
    return np.linalg.solve(XtW @ X, XtW @ z)


def _round_without_weights(X: Array, y: Array, beta: Array) -> object:
    p = 1 / (1 + np.exp(-X @ beta))
    z = X @ beta + (y - p) / (p * (1 - p))
    return np.linalg.solve(X.T @ X, X.T @ z)


def _round_with_y_for_z(X: Array, y: Array, beta: Array) -> object:
    p = 1 / (1 + np.exp(-X @ beta))
    XtW = X.T * (p * (1 - p))
    return np.linalg.solve(XtW @ X, XtW @ y)


one_round.mistake(
    _round_with_y_for_z,
    "Your weights are right, but you regressed y itself. Use the working response, "
    "z = η + (y − p) / w, which is on the scale of the log-odds.",
    reread=REPEATED,
)
one_round.mistake(
    _round_without_weights,
    "Your working response is right, but you fitted it without the weights.",
    reread=REPEATED,
)
one_round.mistake(
    lambda X, y, beta: one_round(X, y, beta) - beta,
    "That is the change in the coefficients. The working response includes η itself.",
    reread=REPEATED,
)


@exercise.value(
    "21.5",
    hints=[
        'With the cars in `motors`, call `logistic(motors.am, "wt", motors)`.',
        "A probability of one half is log-odds of zero. Solve β₀ + β₁x = 0.",
    ],
    tolerance=0.002,
)
def weight_at_even_odds() -> object:
    """This loop does what the lesson's `logistic` does. The probability is one half where the
    log-odds are zero, which is at minus the intercept over the slope."""
    motors = lt.load("mtcars")
    log_odds = pd.Series(0.0, index=motors.index)
    for _ in range(10):
        chance = 1 / (1 + np.exp(-log_odds))
        weight = chance * (1 - chance)
        motors["z"] = log_odds + (motors.am - chance) / weight
        gearbox_fit = lt.lm("z ~ wt", motors, weights=weight)
        log_odds = gearbox_fit.fitted
    intercept, slope = gearbox_fit.coef
    return -intercept / slope


weight_at_even_odds.mistake(
    lambda intercept, slope: (0.5 - intercept) / slope,
    "You set the log-odds to one half. A probability of one half has log-odds of zero.",
    reread=ODDS,
)
weight_at_even_odds.mistake(
    lambda slope: slope,
    "That is the slope. Use both coefficients to find where the log-odds are zero.",
    reread=REPEATED,
)


@exercise.value(
    "21.6",
    hints=["Ten years add ten times the coefficient to the log-odds.", "Then undo the logarithm."],
    tolerance=0.001,  # The answer may be worked from a fit's printed digits.
)
def ten_more_years() -> object:
    """The loop refits the lesson's model. Log-odds add, so odds multiply: ten years multiply them
    by the odds ratio for one year, ten times over."""
    sent = lt.load("resumes")
    log_odds = pd.Series(0.0, index=sent.index)
    for _ in range(8):
        chance = 1 / (1 + np.exp(-log_odds))
        weight = chance * (1 - chance)
        sent["z"] = log_odds + ((sent.call == "yes") - chance) / weight
        last_fit = lt.lm("z ~ ethnicity + experience + honors + city", sent, weights=weight)
        log_odds = last_fit.fitted
    per_year = last_fit.coef["experience"]
    return np.exp(10 * per_year)


ten_more_years.mistake(
    lambda per_year: 10 * per_year,
    "That is what is added to the log-odds. Take its exponential.",
    reread=READING,
)
ten_more_years.mistake(
    lambda per_year: 10 * np.exp(per_year),
    "Multiply by ten before you take the exponential, not after.",
    reread=READING,
)


@exercise.choice(
    "21.7",
    hints=["What are the odds when half recover?", "Multiply them by 4, and turn them back."],
)
def odds_ratio_of_four() -> str:
    """Without the drug the odds are 1. With it they are 4: four recoveries for each failure. The
    probability rises from a half to four fifths, which is far from fourfold."""
    return "b"


odds_ratio_of_four.option(
    "a", "Four times a half is more than 1. It is the odds that are multiplied.", reread=MISREADING
)
odds_ratio_of_four.option("c", "Three in four is odds of 3, and we need odds of 4.", reread=ODDS)


@exercise.value(
    "21.8",
    hints=[
        'Give `logistic` the predictors `predictors + " + ethnicity:city"`.',
        "Subtract its deviance from `full_deviance`. The larger model has one more coefficient.",
    ],
)
def one_odds_ratio_for_both_cities() -> object:
    """The loops do what the lesson's `logistic` and `deviance` do. The drop is less than the 1
    that a useless coefficient gives on average, so there is no sign that the cities differ. That
    does not prove them equal."""
    sent = lt.load("resumes")
    got_call = sent.call == "yes"
    additive = "z ~ ethnicity + experience + honors + city"
    deviances = []
    for formula in [additive, additive + " + ethnicity:city"]:
        log_odds = pd.Series(0.0, index=sent.index)
        for _ in range(8):
            chance = 1 / (1 + np.exp(-log_odds))
            weight = chance * (1 - chance)
            sent["z"] = log_odds + (got_call - chance) / weight
            log_odds = lt.lm(formula, sent, weights=weight).fitted
        deviances.append(-2 * np.log(np.where(got_call, chance, 1 - chance)).sum())
    deviance_drop = deviances[0] - deviances[1]
    drop_p_value = stats.chi2.sf(deviance_drop, df=1)
    return deviance_drop, drop_p_value


one_odds_ratio_for_both_cities.mistake(
    lambda deviance_drop, drop_p_value: (deviance_drop, 1 - drop_p_value),
    "That is the chance of a smaller drop. The p-value is the upper tail, from `sf`.",
    reread=DEVIANCE,
)
one_odds_ratio_for_both_cities.mistake(
    lambda deviance_drop: (deviance_drop / 2, stats.chi2.sf(deviance_drop / 2, df=1)),
    "That is the gain in log-likelihood. The drop in deviance is twice as much.",
    reread=DEVIANCE,
)


@exercise.choice(
    "21.9",
    hints=["On what share of her one-in-five days does it rain?", "Do her forecasts ever differ?"],
)
def the_constant_forecast() -> str:
    """It rains on a fifth of the days to which she gives one chance in five, so she is calibrated.
    But wet and dry days get the same forecast, so she has no discrimination."""
    return "a"


the_constant_forecast.option(
    "b", "Calibration is about the share over many days, not about one day.", reread=CALIBRATION
)
the_constant_forecast.option(
    "c", "That accuracy comes only from rain being rare.", reread=CALIBRATION
)


@exercise.value(
    "21.10",
    hints=[
        "Write the confusion matrix: ill or healthy, against positive or negative.",
        "Divide by the number who are ill, then by the healthy, then by all the positive tests.",
    ],
)
def screening_test() -> object:
    """The test finds 40 of the 50 ill people, and is negative for 855 of the 950 healthy ones. But
    the illness is rare, so only 40 of the 135 positive tests are true. That last share is called
    the precision, or positive predictive value."""
    test_sensitivity = 40 / 50
    test_specificity = (950 - 95) / 950
    share_ill = 40 / (40 + 95)
    return test_sensitivity, test_specificity, share_ill


screening_test.mistake(
    lambda test_sensitivity, share_ill: (test_sensitivity, 95 / 950, share_ill),
    "Your second number is the false positive rate. The specificity is 1 minus that.",
    reread=CONFUSION,
)
screening_test.mistake(
    lambda test_sensitivity, test_specificity: (test_sensitivity, test_specificity, 40 / 50),
    "Your last number is the share of the ill who test positive. Divide by all the positive "
    "tests, including those of healthy people.",
    reread=CONFUSION,
)


@exercise.value(
    "21.11",
    hints=[
        "The link is the logarithm, so undo it to get a ratio of means.",
        "The dispersion multiplies a variance. What does that do to a standard error?",
    ],
)
def overdispersed_counts() -> object:
    """Adding 0.4 to the logarithm of the mean multiplies the mean by exp(0.4). The variance is nine
    times what the Poisson family assumes, so the standard error is three times as large."""
    rate_ratio = np.exp(0.4)
    corrected_se = 0.1 * np.sqrt(9)
    return rate_ratio, corrected_se


overdispersed_counts.mistake(
    lambda rate_ratio: (rate_ratio, 0.1 * 9),
    "The dispersion multiplies the variance. Multiply the standard error by its square root.",
    reread=POISSON,
)
overdispersed_counts.mistake(
    lambda corrected_se: (1 + 0.4, corrected_se),
    "1 + β is close to the rate ratio only when β is small. Take the exponential.",
    reread=POISSON,
)
