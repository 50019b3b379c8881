"""Exercises on contrasts, marginal means and families of tests."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

VECTOR = "A comparison is a vector"
STANDARD_ERROR = "The standard error of a contrast"
COVARIANCE = "A common mistake: forgetting the covariance"
HYPOTHESIS = "Any linear hypothesis"
MARGINAL = "Marginal means"
MANY_TESTS = "Multiple comparisons and false positives"
TUKEY = "Tukey's method"
HOLM = "Bonferroni and Holm"


@exercise.value(
    "8.1",
    hints=[
        "Write each group's row of the design matrix.",
        "The columns are the intercept, push, L2, L3 and L4. Subtract entry by entry.",
    ],
)
def fourth_pushed_against_second_pulled() -> object:
    """Subtract the two rows. The intercept cancels, but the coefficient for pushing stays, because
    only one of the groups was pushed."""
    l4_push = np.array([1, 1, 0, 0, 1])
    l2_pull = np.array([1, 0, 1, 0, 0])
    return l4_push - l2_pull


fourth_pushed_against_second_pulled.mistake(
    lambda answer: -answer, "That is L2 pulled minus L4 pushed. Reverse the signs.", reread=VECTOR
)
fourth_pushed_against_second_pulled.mistake(
    lambda answer: answer - [0, 1, 0, 0, 0],
    "That compares the legs in the same direction. Here the directions differ too.",
    reread=VECTOR,
)
fourth_pushed_against_second_pulled.mistake(
    lambda answer: np.r_[1, answer[1:]],
    "Both groups' rows include the intercept, so it cancels.",
    reread=VECTOR,
)
fourth_pushed_against_second_pulled.mistake(
    lambda l4_push: l4_push,
    "That is the row of L4 pushed, which gives its mean. Subtract the other group's row.",
    reread=VECTOR,
)


@exercise.value(
    "8.2",
    hints=[
        "Work with variances, and take the square root last.",
        "With weights 1 and −1, the double sum has four terms.",
    ],
)
def error_of_a_difference() -> object:
    """The variance of a difference is the sum of the variances minus twice the covariance. Any
    estimation error that the two estimates share cancels."""
    variances, covariance = 3**2 + 4**2, 8
    return np.sqrt(variances - 2 * covariance)


error_of_a_difference.mistake(
    lambda variances: np.sqrt(variances),
    "Adding the variances is right only for uncorrelated estimates.",
    reread=COVARIANCE,
)
error_of_a_difference.mistake(
    lambda variances, covariance: np.sqrt(variances - covariance),
    "The covariance appears twice in the double sum, once on each side of the diagonal.",
    reread=STANDARD_ERROR,
)
error_of_a_difference.mistake(
    lambda variances, covariance: np.sqrt(variances + 2 * covariance),
    "That is the standard error of the sum. In a difference, the two weights have opposite signs.",
    reread=STANDARD_ERROR,
)
error_of_a_difference.mistake(
    lambda answer: answer**2, "That is the variance. Take its square root.", reread=STANDARD_ERROR
)
error_of_a_difference.mistake(
    lambda: 4 - 3,
    "Standard errors neither add nor subtract. Work with the variances and the covariance.",
    reread=STANDARD_ERROR,
)


def contrast_and_estimates(rng: np.random.Generator) -> tuple[object, ...]:
    root = rng.normal(size=(4, 6))
    return rng.permutation([1, -0.5, -0.5, 0]), rng.normal(0, 5, size=4), root @ root.T


@exercise.function(
    "8.3",
    inputs=contrast_and_estimates,
    hints=[
        "A t statistic is an estimate divided by its standard error.",
        "`@` gives both the weighted sum and the double sum.",
    ],
)
def contrast_t(c: Array, beta: Array, V_hat: Array) -> object:
    """The estimate is cᵀβ̂, and its estimated variance is cᵀV̂c. Divide the estimate by the square
    root of that."""
    return (c @ beta) / np.sqrt(c @ V_hat @ c)


contrast_t.mistake(
    lambda c, beta, V_hat: (c @ beta) / np.sqrt(c**2 @ np.diag(V_hat)),
    "You used only the diagonal of V̂, which leaves out the covariances.",
    reread=COVARIANCE,
)
contrast_t.mistake(
    lambda c, beta, V_hat: (c @ beta) / (c @ V_hat @ c),
    "You divided by the variance. The standard error is its square root.",
    reread=STANDARD_ERROR,
)
contrast_t.mistake(
    lambda c, beta, V_hat: abs(contrast_t(c, beta, V_hat)),
    "That is |t|. The statistic keeps the sign of the estimate.",
    reread=STANDARD_ERROR,
)


@exercise.value(
    "8.4",
    hints=[
        "Measured from casein, each feed's mean is its own coefficient, and casein's is 0.",
        "An animal feed has weight 1/2, and a plant feed −1/4. What is left of the intercept?",
        "Check the order of the fit's `.coef`, then pass your vector to `lt.glht`.",
    ],
)
def animal_against_plant() -> object:
    """Every mean includes the intercept, and the six weights sum to zero, so it cancels. Casein
    has no other coefficient. That leaves 1/2 for meatmeal, and −1/4 for each plant feed."""
    growth = lt.lm("weight ~ feed", lt.load("chickwts"))
    animal_plant = np.array([0, -1 / 4, -1 / 4, 1 / 2, -1 / 4, -1 / 4])
    result = lt.glht(growth, [animal_plant]).tidy()
    estimate, std_error = result["estimate"][0], result["std_error"][0]
    return estimate, std_error


def estimate_and_error(fit: lt.Fit, c: Array) -> tuple[float, ...]:
    return tuple(lt.glht(fit, [c]).tidy().iloc[0][["estimate", "std_error"]])


animal_against_plant.mistake(
    lambda growth, animal_plant: estimate_and_error(growth, np.r_[1 / 2, animal_plant[1:]]),
    "You put casein's weight on the intercept. But every feed's mean includes the intercept.",
    reread=HYPOTHESIS,
)
animal_against_plant.mistake(
    lambda growth, animal_plant: estimate_and_error(growth, np.sign(animal_plant)),
    "Weights of 1 and −1 add the feeds up. An average divides by the number of feeds.",
    reread=HYPOTHESIS,
)
animal_against_plant.mistake(
    lambda estimate, growth, animal_plant: (
        estimate,
        np.sqrt(animal_plant**2 @ np.diag(growth.vcov)),
    ),
    "The estimate is right, but your standard error leaves out the covariances.",
    reread=COVARIANCE,
)
animal_against_plant.mistake(
    lambda estimate, std_error: (-estimate, std_error),
    "That is plant minus animal. Reverse the sign.",
    reread=HYPOTHESIS,
)


@exercise.value(
    "8.5",
    hints=[
        "Four groups were pushed. Write their four rows of the design matrix.",
        "Average those rows, giving each leg the same weight.",
    ],
)
def marginal_row_for_pushing() -> object:
    """Average the four pushed groups' rows. All have the intercept and the indicator for pushing,
    and each leg's indicator is 1 in one row of the four."""
    pushed = np.array([[1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [1, 1, 0, 1, 0], [1, 1, 0, 0, 1]])
    return pushed.mean(axis=0)


marginal_row_for_pushing.mistake(
    lambda pushed: pushed[0], "That is L1 pushed. Average over all the legs.", reread=MARGINAL
)
marginal_row_for_pushing.mistake(
    lambda: [1, 1, 1 / 3, 1 / 3, 1 / 3],
    "You averaged over three legs. L1 has no column, but it counts as a fourth.",
    reread=MARGINAL,
)
marginal_row_for_pushing.mistake(
    lambda pushed: np.average(pushed, axis=0, weights=[34, 15, 52, 40]),
    "Weighting the legs by their counts gives the raw mean. A marginal mean weights them equally.",
    reread=MARGINAL,
)
marginal_row_for_pushing.mistake(
    lambda answer: np.r_[0, answer[1:]],
    "This is a mean and not a difference, so the intercept does not cancel.",
    reread=MARGINAL,
)
marginal_row_for_pushing.mistake(
    lambda: [0, 1, 0, 0, 0],
    "That is push minus pull, a difference between two marginal means. Give the one mean.",
    reread=MARGINAL,
)


@exercise.value(
    "8.6",
    hints=[
        "It is easier to find the chance of no false positive at all.",
        "The chances of independent events multiply.",
    ],
)
def at_least_one_false_positive() -> object:
    """Each test avoids a false positive with probability 0.95, so all ten do with probability
    0.95¹⁰. Subtract that from 1. The chapter's 15 tests shared their groups, so they were not
    independent, and it used a simulation instead."""
    all_quiet = 0.95**10
    return 1 - all_quiet


at_least_one_false_positive.mistake(
    lambda: 10 * 0.05,
    "Adding the chances gives only an upper bound: it counts a study with two false positives "
    "twice.",
    reread=HOLM,
)
at_least_one_false_positive.mistake(
    lambda all_quiet: all_quiet, "That is the chance of no false positive.", reread=MANY_TESTS
)
at_least_one_false_positive.mistake(
    lambda: 0.05, "That is the rate for one test, not for the family.", reread=MANY_TESTS
)
at_least_one_false_positive.mistake(
    lambda answer: 100 * answer,
    "That is a percentage. Give the probability, between 0 and 1.",
    reread=MANY_TESTS,
)


@exercise.choice(
    "8.7",
    hints=[
        "What quantity is the interval for?",
        "Every value inside the interval is compatible with the data. Look at both ends.",
    ],
)
def reading_a_wide_interval() -> str:
    """The interval holds the plausible differences between the two means. It includes zero, but
    also a loss of a third of a chick's weight, so the data do not decide the question."""
    return "b"


reading_a_wide_interval.option(
    "a",
    "Zero is in the interval, but so are large differences. A test that finds no difference "
    "does not show that there is none.",
    reread=STANDARD_ERROR,
)
reading_a_wide_interval.option(
    "c", "The interval is for a difference of means, not for single chicks.", reread=TUKEY
)
reading_a_wide_interval.option(
    "d", "The estimate is unchanged. The adjustment widens the interval around it.", reread=TUKEY
)


@exercise.value(
    "8.8",
    hints=[
        "Sort the p-values, and multiply them by 4, 3, 2 and 1.",
        "No result may be below the one before it. Then undo the sorting.",
    ],
)
def holm_by_hand() -> object:
    """Sorted and multiplied, they are 0.016, 0.09, 0.07 and 0.2. The third is raised to 0.09,
    since a larger p-value must not get a smaller adjusted value."""
    unadjusted = np.array([0.030, 0.004, 0.200, 0.035])
    order = np.argsort(unadjusted)  # the tests' positions, smallest p-value first
    multiplied = unadjusted[order] * [4, 3, 2, 1]
    raised = np.maximum.accumulate(multiplied)  # the largest so far, like cummax
    places = np.argsort(order)  # where each test stands in the sorted list
    return raised[places]


holm_by_hand.mistake(
    lambda unadjusted: 4 * unadjusted,
    "That is Bonferroni's method. Holm's multiplier falls by one at each step.",
    reread=HOLM,
)
holm_by_hand.mistake(
    lambda multiplied, order: multiplied[np.argsort(order)],
    "One result is now below that of a smaller p-value. Raise it to keep the order.",
    reread=HOLM,
)
holm_by_hand.mistake(
    lambda answer: np.sort(answer),
    "The values are right, but still sorted. Put them back in the order of the question.",
    reread=HOLM,
)
holm_by_hand.mistake(
    lambda unadjusted: unadjusted * [4, 3, 2, 1],
    "Sort first. The largest multiplier goes to the smallest p-value.",
    reread=HOLM,
)


@exercise.value(
    "8.9",
    hints=[
        "The model needs both factors, joined by `+`.",
        "Pass the fit and the factor's name to `lt.pairwise`, and find the row `M - L`.",
    ],
)
def medium_against_low() -> object:
    """`pairwise` compares the three tensions, averaged over the wools. Medium tension had 10 fewer
    breaks than low, and that stays significant after allowing for three comparisons."""
    looms = lt.load("warpbreaks")
    weaving = lt.lm("breaks ~ wool + tension", looms)
    tension_pairs = lt.pairwise(weaving, "tension").tidy().set_index("term")
    return tension_pairs.loc["M - L", "p_value"]


medium_against_low.mistake(
    lambda weaving: weaving.tidy().set_index("term").loc["tensionM", "p_value"],
    "That is the summary's p-value, which makes no allowance for the other pairs.",
    reread=TUKEY,
)
medium_against_low.mistake(
    lambda looms: lt.pairwise(lt.lm("breaks ~ tension", looms), "tension").tidy()["p_value"][0],
    "Your model leaves out `wool`, so the difference between wools is part of the residuals.",
    reread="Two factors at once",
    chapter=7,
)
medium_against_low.mistake(
    lambda looms: lt.pairwise(lt.lm("breaks ~ wool * tension", looms), "tension").tidy()["p_value"][
        0
    ],
    "Your model has `*`, which adds an interaction. An additive model joins its terms with `+`.",
    reread="Two factors at once",
    chapter=7,
)
