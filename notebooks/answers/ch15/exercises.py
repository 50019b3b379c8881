"""Exercises on one whole analysis, from cleaning to the conclusion."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise

CLEAN = "Clean it, in code"
UNITS = "Estimate, in units that people use"
CONCLUSION = "Write the conclusion"


@exercise.choice(
    "15.1",
    hints=[
        "Is this value impossible, as the nurses' share of women was, or only unusual?",
        "A reader should be able to tell how much the answer depends on one row.",
    ],
)
def unusual_income() -> str:
    """The value is possible and agrees with the source, so it is data. Keep it, and show what
    happens without it, so that the reader can see whether the conclusion rests on one row.
    """
    return "c"


unusual_income.option(
    "a",
    "Unusual is not the same as wrong. Deleting true values makes a model look better than it is.",
    reread=CLEAN,
)
unusual_income.option(
    "b",
    "That swaps a recorded income for an invented one, about ten times as large.",
    reread=CLEAN,
)
unusual_income.option(
    "d",
    "A p-value that was picked for being the smaller of two overstates the evidence.",
    reread="Plan before you fit",
)


@exercise.function(
    "15.2",
    inputs=lambda rng: (rng.choice([-1, 1]) * rng.uniform(0.05, 0.2), rng.uniform(2, 8)),
    hints=[
        "Steps add on the log scale. Find the whole difference there before you leave it.",
        "`np.exp` turns a difference of logs into a ratio. A ratio of 1 is a difference of 0%.",
    ],
)
def percent_difference(coefficient: float, step: float) -> object:
    """The log response differs by step × coefficient, so the response is multiplied by the
    exponential of that. Subtracting 1 leaves the change, and 100 makes it a percentage.
    """
    return 100 * (np.exp(step * coefficient) - 1)


percent_difference.mistake(
    lambda coefficient, step: 100 * step * coefficient,
    "That is the difference in logs times 100, which is close only when the difference is small.",
    reread=UNITS,
)
percent_difference.mistake(
    lambda coefficient, step: step * 100 * (np.exp(coefficient) - 1),
    "Percentages compound, and do not add. Multiply by the step before taking the exponential.",
    reread=UNITS,
)
percent_difference.mistake(
    lambda coefficient, step: 100 * np.exp(step * coefficient),
    "That is one response as a percentage of the other. The difference is 100 less.",
    reread=UNITS,
)
percent_difference.mistake(
    lambda coefficient, step: np.exp(step * coefficient) - 1,
    "That is the difference as a fraction. Multiply by 100 for a percentage.",
    reread=UNITS,
)


@exercise.value(
    "15.3",
    hints=[
        'Start from the row for education in `model.confint(vcov="HC3").tidy()`.',
        "Treat each end as you would the coefficient: double it, then convert to a percentage.",
    ],
    tolerance=0.001,  # The answer may be worked from a fit's printed digits.
)
def two_more_years() -> object:
    """Find the interval on the log scale, where it is symmetric. Double both ends for two years,
    and only then convert each to a percentage.
    """
    occupations = lt.load("prestige").drop_duplicates("census")
    income_fit = lt.lm("log(income) ~ women + education", occupations)
    limits = income_fit.confint(vcov="HC3").tidy().set_index("term")
    ends = limits.loc["education"].to_numpy()
    low, high = 100 * (np.exp(2 * ends) - 1)
    return low, high


two_more_years.mistake(
    lambda income_fit: tuple(
        100 * np.expm1(2 * income_fit.confint().tidy().set_index("term").loc["education"])
    ),
    'That interval uses the ordinary standard error. Pass `vcov="HC3"`.',
    reread=UNITS,
)
two_more_years.mistake(
    lambda ends: tuple(100 * np.expm1(ends)),
    "That is the interval for one more year, and the question asks about two.",
    reread=UNITS,
)
two_more_years.mistake(
    lambda ends: tuple(200 * np.expm1(ends)),
    "You doubled the percentages for one year. They compound, so double on the log scale.",
    reread=UNITS,
)
two_more_years.mistake(
    lambda ends: tuple(200 * ends),
    "Those are differences in log income, times 100. They still need the exponential.",
    reread=UNITS,
)
two_more_years.mistake(
    lambda ends: tuple(100 * np.exp(2 * ends)),
    "Those give one income as a percentage of the other. The difference is 100 less.",
    reread=UNITS,
)


@exercise.choice(
    "15.4",
    hints=[
        "What is one row of the data? Did anyone set the share of women and watch what followed?",
        "A regression compares the typical values of rows that differ in a predictor.",
    ],
)
def headline() -> str:
    """The rows are occupations, the data are observational, and the model describes typical
    incomes. So the sentence must compare occupations, claim no cause, and allow exceptions.
    """
    return "d"


headline.option(
    "a",
    "The rows are occupations. They hold no comparison of a woman with a man in the same job.",
    reread=CONCLUSION,
)
headline.option(
    "b",
    "That says what a change would cause. We only compared occupations that already differed.",
    reread=CONCLUSION,
)
headline.option(
    "c",
    "The model describes typical incomes. Single occupations lie far above and below it.",
    reread="Check the model",
)


@exercise.value(
    "15.5",
    hints=[
        "The logarithm goes on a predictor this time, so the answer is in points of the score.",
        'Take the row for women from `tidy(vcov="HC3")`. Ten times an estimate has ten times its '
        "standard error.",
    ],
)
def prestige_and_women() -> object:
    """The response is not logged, so multiply the coefficient and its standard error by 10. At
    the same education and income, occupations with 10 points more women scored about half a point
    higher, on a scale where the scores run from 15 to 87. The estimate is under two standard
    errors from zero, so the true difference may be zero, or a small advantage. There is no sign
    of less respect. That is at equal income: we know that such occupations tended to pay less.
    """
    occupations = lt.load("prestige")
    score_fit = lt.lm("prestige ~ women + education + log(income)", occupations)
    per_point = score_fit.tidy(vcov="HC3").set_index("term").loc["women"]
    difference, difference_se = 10 * per_point["estimate"], 10 * per_point["std_error"]
    return difference, difference_se


def _for_ten_points(formula: str, vcov: str | None, *, complete: bool = False) -> object:
    rows = lt.load("prestige").dropna() if complete else lt.load("prestige")
    row = lt.lm(formula, rows).tidy(vcov=vcov).set_index("term").loc["women"]
    return 10 * row["estimate"], 10 * row["std_error"]


prestige_and_women.mistake(
    lambda per_point: (per_point["estimate"], per_point["std_error"]),
    "Those are for one percentage point. The question asks about ten.",
    reread=UNITS,
)
prestige_and_women.mistake(
    lambda difference, per_point: (difference, per_point["std_error"]),
    "You multiplied the estimate by 10. Its standard error must be multiplied too.",
    reread=UNITS,
)
prestige_and_women.mistake(
    lambda score_fit: _for_ten_points(score_fit.formula, None),
    'The estimate is right, but that is the ordinary standard error. Pass `vcov="HC3"`.',
    reread=UNITS,
)
prestige_and_women.mistake(
    lambda: _for_ten_points("prestige ~ women + education + income", "HC3"),
    "That model has income in dollars. Write `log(income)` in the formula.",
    reread="Choose a scale",
)
prestige_and_women.mistake(
    lambda score_fit: _for_ten_points(score_fit.formula, "HC3", complete=True),
    "You dropped the four occupations with no `type`. This model does not use it, so they stay.",
    reread=CLEAN,
)
