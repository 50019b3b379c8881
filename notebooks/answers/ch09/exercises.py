"""Exercises on interactions."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

ADDITIVE = "What the additive model cannot say"
PRODUCTS = "An interaction is a product of columns"
MEANS = "Eight coefficients for eight means"
SIMPLE = "Push against pull on one leg"
DIFFERENCES = "A difference of differences"
SLOPES = "A slope for each group"
MAIN_EFFECT = "A common mistake: reading a main effect on its own"
CENTRING = "Centring puts zero where the data are"


@exercise.choice(
    "9.1",
    hints=["Sketch each line as an interaction plot.", "Find wet minus dry for each variety."],
)
def parallel_means() -> str:
    """In (c), wet soil yields 10 more for both varieties, so the two lines are parallel. It does
    not matter that variety B is far above variety A: that is a main effect."""
    return "c"


parallel_means.option(
    "a", "The varieties have equal averages, but their gaps have opposite signs.", reread=ADDITIVE
)
parallel_means.option(
    "b",
    "Both yields double, but an additive model of yield needs equal differences, not equal ratios. "
    "These means are additive only after taking logarithms.",
    reread=ADDITIVE,
)
parallel_means.option(
    "d", "Soil matters to one variety and not the other, which is an interaction.", reread=ADDITIVE
)


@exercise.value(
    "9.2",
    hints=[
        "How many indicator columns does each factor have, once its baseline is left out?",
        "Each column of `a` is multiplied by each column of `b`. Then count the rest of the model.",
    ],
)
def count_the_columns() -> object:
    """The factors have 2 and 4 columns, which make 8 products. With the main effects and the
    intercept there are 15 coefficients: one for each of the 3 × 5 groups."""
    product_columns = (3 - 1) * (5 - 1)
    all_coefficients = 1 + 2 + 4 + product_columns
    return product_columns, all_coefficients


count_the_columns.mistake(
    lambda: (3 * 5, 1 + 2 + 4 + 3 * 5),
    "You multiplied the numbers of levels, but a baseline has no column to multiply.",
    reread=PRODUCTS,
)
count_the_columns.mistake(
    lambda: (3 * 5, 1 + 3 + 5 + 3 * 5),
    "You gave every level a column, but each factor's baseline has none.",
    reread=PRODUCTS,
)
count_the_columns.mistake(
    lambda product_columns: (product_columns, 2 + 4 + product_columns),
    "The intercept is a coefficient too.",
    reread=PRODUCTS,
)
count_the_columns.mistake(
    lambda all_coefficients: (3 * 5, all_coefficients),
    "The total is right, but it includes the intercept and main effects. Count only products.",
    reread=PRODUCTS,
)


@exercise.value(
    "9.3",
    hints=[
        "Each main effect is a comparison made at the other factor's baseline.",
        "The interaction is the drug's effect in the old, minus its effect in the young.",
    ],
)
def coefficients_from_means() -> object:
    """The drug's coefficient is its effect in the young, and that of age is its effect on placebo.
    The interaction is how much larger the drug's effect is in the old."""
    in_young, in_old = 26 - 20, 32 - 15
    drug, old, drug_by_old = in_young, 15 - 20, in_old - in_young
    return drug, old, drug_by_old


coefficients_from_means.mistake(
    lambda in_young, in_old: (in_young, 15 - 20, in_old),
    "Your interaction is the drug's whole effect in the old, not the extra effect.",
    reread=MEANS,
)
coefficients_from_means.mistake(
    lambda in_young: (in_young, 15 - 20, 32 - 20),
    "You compared the last group with the baseline, but the main effects explain part of that.",
    reread=MEANS,
)
coefficients_from_means.mistake(
    lambda in_young, in_old: ((in_young + in_old) / 2, (15 + 32 - 20 - 26) / 2, in_old - in_young),
    "You averaged over the other factor, but these coefficients apply at its baseline.",
    reread=MEANS,
)
coefficients_from_means.mistake(
    lambda drug, old, drug_by_old: (drug, -old, drug_by_old),
    "Check the sign for age. A coefficient is its own level minus the baseline.",
    reread=MEANS,
)


@exercise.value(
    "9.4",
    hints=[
        "No single coefficient answers this, because M is not the baseline tension.",
        "Give `lt.contrast` two settings that differ in wool and share a tension.",
    ],
)
def wool_at_medium_tension() -> object:
    """The simple effect is woolB + woolB:tensionM. Wool B has more breaks at medium tension, though
    by less than one standard error; at low tension it has far fewer."""
    yarn = lt.lm("breaks ~ wool * tension", lt.load("warpbreaks"))
    at_medium = lt.contrast(yarn, {"wool": "B", "tension": "M"}, {"wool": "A", "tension": "M"})
    only_row = at_medium.tidy().iloc[0]
    wool_gap = only_row["estimate"]
    wool_gap_se = only_row["std_error"]
    return wool_gap, wool_gap_se


wool_at_medium_tension.mistake(
    lambda yarn: tuple(yarn.tidy().loc[1, ["estimate", "std_error"]]),
    "That is the row woolB, which compares the wools at the baseline tension.",
    reread=SIMPLE,
)
wool_at_medium_tension.mistake(
    lambda yarn: tuple(yarn.tidy().loc[4, ["estimate", "std_error"]]),
    "That is the interaction: how far the gap at M is from the gap at L.",
    reread=SIMPLE,
)
wool_at_medium_tension.mistake(
    lambda yarn, answer: (answer[0], np.hypot(*yarn.tidy().loc[[1, 4], "std_error"])),
    "You added the two coefficients' variances, but left out their covariance.",
    reread=SIMPLE,
)
wool_at_medium_tension.mistake(
    lambda wool_gap, wool_gap_se: (-wool_gap, wool_gap_se),
    "That is A minus B. `lt.contrast` subtracts its second setting from its first.",
    reread=SIMPLE,
)


@exercise.function(
    "9.5",
    inputs=lambda rng: (rng.normal(20, 5, (2, 2)), rng.integers(4, 40, (2, 2)), rng.uniform(2, 6)),
    hints=[
        "The first row's gap is `means[0, 1] - means[0, 0]`.",
        "Each of the four means adds σ² over its own count to the variance.",
    ],
)
def double_difference(means: Array, counts: Array, sigma: float) -> object:
    """The four means are independent, so their variances add, whether we add or subtract them."""
    row_gaps = means[:, 1] - means[:, 0]
    return row_gaps[1] - row_gaps[0], sigma * np.sqrt((1 / counts).sum())


def _with_error(error: float, means: Array) -> object:
    return np.diff(np.diff(means).ravel())[0], error


double_difference.mistake(
    lambda means, counts, sigma: _with_error(sigma / np.sqrt(counts.sum()), means),
    "That is the standard error of one overall mean. Here there are four means.",
    reread=DIFFERENCES,
)
double_difference.mistake(
    lambda means, counts, sigma: _with_error((sigma / np.sqrt(counts)).sum(), means),
    "You added standard errors. It is variances that add.",
    reread=DIFFERENCES,
)
double_difference.mistake(
    lambda means, counts, sigma: double_difference(-means, counts, sigma),
    "The sign is reversed: take second minus first, within the rows and then between them.",
    reread=DIFFERENCES,
)


@exercise.choice(
    "9.6",
    hints=[
        "An interaction is a difference between two effects. How precisely is it known?",
        "What is the variance of a difference between independent estimates?",
    ],
)
def significant_in_one_group() -> str:
    """The difference is 1, with standard error √(1² + 2²), about 2.2. Its 95% interval runs from
    about −3 to 5, which holds both zero and differences as large as the effects themselves."""
    return "b"


significant_in_one_group.option(
    "a",
    "Two p-values can differ just because one estimate is less precise. Test the difference.",
    reread=DIFFERENCES,
)
significant_in_one_group.option(
    "c",
    "Failing to detect a difference does not show that there is none. How wide is its interval?",
    reread=DIFFERENCES,
)
significant_in_one_group.option(
    "d", "Standard errors do not subtract. What do independent variances do?", reread=DIFFERENCES
)


@exercise.value(
    "9.7",
    hints=[
        "Fit `Gas ~ Temp * Insul`, and see which level is the baseline.",
        "One slope is a coefficient. The other is a sum of two.",
    ],
    tolerance=0.001,  # Learners work from the summary's rounded coefficients.
)
def insulation_slopes() -> object:
    """Before is the baseline, so Temp is its slope, and the interaction is the change. Each degree
    colder went with about 390 more cubic feet a week before insulation, and 280 after."""
    house = lt.load("whiteside")
    gas = lt.lm("Gas ~ Temp * Insul", house).coef
    slope_before = gas["Temp"]
    slope_after = gas["Temp"] + gas["Temp:InsulAfter"]
    return slope_before, slope_after


insulation_slopes.mistake(
    lambda gas: (gas["Temp"], gas["Temp:InsulAfter"]),
    "The interaction is the change in the slope, not the second slope itself.",
    reread=SLOPES,
)
insulation_slopes.mistake(
    lambda gas: (gas["Temp"], gas["Temp"] + gas["InsulAfter"]),
    "InsulAfter changes the intercept. Another coefficient changes the slope.",
    reread=SLOPES,
)
insulation_slopes.mistake(
    lambda house: (lt.lm("Gas ~ Temp + Insul", house).coef["Temp"],) * 2,
    "A formula with + alone forces the lines to be parallel.",
    reread=SLOPES,
)
insulation_slopes.mistake(
    lambda slope_before, slope_after: (slope_after, slope_before),
    "The two slopes are swapped. Which level of `Insul` is the baseline?",
    reread=SLOPES,
)


@exercise.value(
    "9.8",
    hints=["Which leg does `typepush` describe?", "The chapter's first table has every leg's gap."],
)
def gap_at_a_new_baseline() -> object:
    """typepush is the gap, push minus pull, on the baseline leg. With L4 as the baseline, that is
    the old typepush plus the old typepush:legL4."""
    old_coef = lt.lm("friction ~ type * leg", lt.load("spider")).coef
    return old_coef["typepush"] + old_coef["typepush:legL4"]


gap_at_a_new_baseline.mistake(
    lambda old_coef: old_coef["typepush"],
    "It would stay the same in an additive model. Here it belongs to the baseline leg.",
    reread=MAIN_EFFECT,
)
gap_at_a_new_baseline.mistake(
    lambda old_coef: old_coef["typepush:legL4"],
    "That is how far L4's gap is from L1's, not the gap itself.",
    reread=MEANS,
)
gap_at_a_new_baseline.mistake(
    lambda answer: -answer,
    "Pulling is still the baseline type, so the gap is still push minus pull.",
    reread=MEANS,
)
gap_at_a_new_baseline.mistake(
    lambda: lt.lm("friction ~ type + leg", lt.load("spider")).coef["typepush"],
    "That is the additive model's gap, an average over the legs. Here it belongs to one leg.",
    reread=MAIN_EFFECT,
)


@exercise.function(
    "9.9",
    inputs=lambda rng: (rng.normal(0, 3, 4), rng.uniform(5, 50)),
    hints=[
        "The lines do not move, so which coefficients cannot change?",
        "The other two become the baseline's mean at x = a, and the groups' difference there.",
    ],
)
def recentre(beta: Array, a: float) -> object:
    """Both slope coefficients stay. The intercept moves along the baseline's line to x = a, and the
    group's coefficient moves along the difference between the lines."""
    return np.array([beta[0] + a * beta[1], beta[1], beta[2] + a * beta[3], beta[3]])


recentre.mistake(
    lambda beta, a: recentre(beta, -a),
    "You moved the wrong way. The new predictor is zero where x equals a, not −a.",
    reread=CENTRING,
)
recentre.mistake(
    lambda beta, a: [beta[0] + a * beta[1], *beta[1:]],
    "You moved the intercept only, but the difference between the groups also depends on x.",
    reread=CENTRING,
)


@exercise.value(
    "9.10",
    hints=[
        "Write out the fitted equation, and put 200 in place of hp.",
        "Two of its terms contain wt. Collect them.",
    ],
    tolerance=0.001,  # Learners work from the summary's rounded coefficients.
)
def slope_among_powerful_cars() -> object:
    """The slope on weight is its own coefficient plus hp times the interaction. At 200 horsepower,
    cars that are 1,000 lb heavier average about 2.6 fewer miles per gallon."""
    road_tests = lt.load("mtcars")
    economy = lt.lm("mpg ~ wt * hp", road_tests).coef
    return economy["wt"] + 200 * economy["wt:hp"]


slope_among_powerful_cars.mistake(
    lambda economy: economy["wt"],
    "That is the slope for a car with no horsepower at all.",
    reread=MAIN_EFFECT,
)
slope_among_powerful_cars.mistake(
    lambda economy: economy["wt"] + economy["wt:hp"],
    "That is the slope at 1 horsepower. The interaction is a change for each unit of hp.",
    reread=CENTRING,
)
slope_among_powerful_cars.mistake(
    lambda road_tests: lt.lm("mpg ~ wt + hp", road_tests).coef["wt"],
    "That is the additive model's slope, which is the same at every horsepower.",
    reread=CENTRING,
)
slope_among_powerful_cars.mistake(
    lambda economy: 200 * economy["wt:hp"],
    "That is how far the slope moves between 0 and 200 horsepower. Add the slope at 0.",
    reread=CENTRING,
)
