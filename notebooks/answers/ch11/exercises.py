"""Exercises on collinearity."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

RANK = "Rank counts the columns that add something"
CONFOUNDED = "A confounded experiment"
MISSING = "A common mistake: reading NA as no effect"
ESTIMABLE = "What can still be estimated"
INFLATION = "Near collinearity inflates variance"
PREDICTIONS = "Imprecise coefficients, precise predictions"
REMEDIES = "What to do about it"


@exercise.value(
    "11.1",
    hints=[
        "Take the columns in order. Is each a sum of multiples of the earlier ones?",
        "Adding a constant is adding a multiple of the intercept. Is squaring a multiple?",
    ],
)
def rank_of_temperatures() -> object:
    """The difference is highest minus lowest, and °F is 32 times the column of ones plus 1.8 times
    °C, so those two add nothing. The square depends on the highest temperature, but is no sum of
    multiples of the other columns, so it counts."""
    low, extra = np.random.default_rng(0).uniform(0, 15, size=(2, 100))
    high = low + extra
    return lt.rank(np.column_stack([np.ones(100), low, high, high - low, 32 + 1.8 * high, high**2]))


rank_of_temperatures.mistake(
    lambda answer: answer - 1,
    "Too few. The intercept counts, and so does a column that is not a linear combination.",
    reread=RANK,
)
rank_of_temperatures.mistake(
    lambda answer: answer + 1,
    "There is another dependence. A combination may use several columns, the intercept among them.",
    reread=RANK,
)
rank_of_temperatures.mistake(
    lambda: 6, "That is the number of columns, but some can be built from others.", reread=RANK
)


@exercise.value(
    "11.2",
    hints=[
        "The fitted values 100 + 18 C must not change. Write C in terms of F.",
        "Or find a null vector from 32 + 1.8 C − F = 0, and add the multiple that cancels the 18.",
    ],
)
def another_solution() -> object:
    """Since 32 + 1.8 C − F = 0, the vector (32, 1.8, −1) is a null vector. Subtracting ten times it
    leaves every fitted value alone, and brings the Celsius coefficient to zero."""
    null_vector = np.array([32, 9 / 5, -1])
    in_fahrenheit = np.array([100, 18, 0]) - 10 * null_vector
    return in_fahrenheit.round(10)


another_solution.mistake(
    lambda answer: [100, 0, answer[2]],
    "The slope is right, but 0 °F is not 0 °C, so the intercept must change too.",
    reread=RANK,
)
another_solution.mistake(
    lambda answer: [200 - answer[0], 0, answer[2]],
    "The intercept moved the wrong way. Check that 0 °C, or 32 °F, still gives 100.",
    reread=RANK,
)
another_solution.mistake(
    lambda: [100, 0, 18],
    "The two columns are not identical, so the coefficient cannot just change places.",
    reread=RANK,
)
another_solution.mistake(
    lambda: [100, 0, 18 * 9 / 5],
    "A Fahrenheit degree is the smaller step, so its slope must be the smaller one.",
    reread=RANK,
)


@exercise.value(
    "11.3",
    hints=[
        "A model with the interaction fits one mean for each combination that has data.",
        "Count the columns, and then the cells of the table that are not empty.",
    ],
)
def empty_cells() -> object:
    """The model has 3 × 3 columns, but only five combinations of species and island occur. Five
    means can determine five coefficients, so the other four are aliased."""
    colonies = lt.lm("body_mass ~ species * island", lt.load("penguins"))
    penguin_rank = colonies.rank
    na_count = len(colonies.coef) - penguin_rank
    return penguin_rank, na_count


empty_cells.mistake(
    lambda colonies, na_count: (len(colonies.coef), na_count),
    "You gave the number of columns as the rank, but aliased columns do not count.",
    reread=RANK,
)
empty_cells.mistake(
    lambda colonies: (len(colonies.coef), 0),
    "That would need penguins in every cell. An empty cell has no mean to estimate.",
    reread=CONFOUNDED,
)
empty_cells.mistake(
    lambda penguin_rank, na_count: (penguin_rank - 1, na_count),
    "The intercept's column counts towards the rank.",
    reread=RANK,
)
empty_cells.mistake(
    lambda penguin_rank, na_count: (na_count, penguin_rank),
    "The two are swapped. The rank counts the means that can be estimated.",
    reread=CONFOUNDED,
)


@exercise.choice(
    "11.4",
    hints=["The two columns are identical.", "How does `lm` choose which column to leave out?"],
)
def order_decides_the_na() -> str:
    """lm keeps the earlier column and leaves out the later one. The 6 g belongs to diet and sex
    together, and is printed beside whichever comes first in the formula."""
    return "c"


order_decides_the_na.option(
    "a", "Nothing in the data favours diet. Why was it kept the first time?", reread=MISSING
)
order_decides_the_na.option(
    "b", "That fits equally well, but `lm` leaves a column out and shares nothing.", reread=MISSING
)
order_decides_the_na.option(
    "d", "The first fit did not find that sex has no effect. It could not tell.", reread=MISSING
)


def _design_and_contrast(rng: np.random.Generator) -> tuple[object, ...]:
    first, second = rng.integers(0, 9, (2, 8))
    X = np.column_stack([np.ones(8), first, second, first + second])
    return X, X[0] + X[1] + [0, 0, 0, rng.integers(2)]


@exercise.function(
    "11.5",
    inputs=_design_and_contrast,
    hints=["`np.vstack([X, c])` adds c as a row.", "Compare `lt.rank` before and after."],
)
def is_estimable(X: Array, c: Array) -> object:
    """If c is a combination of the rows, then cᵀβ is the same combination of fitted values, which
    every solution agrees on. If it is not, it brings a new direction and raises the rank."""
    return lt.rank(np.vstack([X, c])) == lt.rank(X)


is_estimable.mistake(
    lambda X, c: not is_estimable(X, c),
    "Your answers are reversed. A rise in rank means that c asks for something new.",
    reread=ESTIMABLE,
)
is_estimable.mistake(
    lambda X, c: lt.rank(X) == X.shape[1],
    "You said False every time, but some contrasts are estimable even without full rank.",
    reread=ESTIMABLE,
)
is_estimable.mistake(
    lambda X, c: True,
    "You said True every time, but without full rank some contrasts are not estimable.",
    reread=ESTIMABLE,
)


@exercise.value(
    "11.6",
    hints=[
        "With one other predictor, the side regression's R² is the squared correlation.",
        "The VIF multiplies the variance. What does that do to the standard error?",
    ],
    tolerance=0.001,  # On paper, the VIF is rounded before its root is taken.
)
def cost_of_a_correlation() -> object:
    """The VIF is 1 / (1 − r²), a little over 10, and the standard error grows by its square root.
    Recovering that precision would take about ten times as many observations."""
    variance_factor = 1 / (1 - 0.95**2)
    return np.sqrt(variance_factor)


cost_of_a_correlation.mistake(
    lambda variance_factor: variance_factor,
    "That is the factor for the variance, not for the standard error.",
    reread=INFLATION,
)
cost_of_a_correlation.mistake(
    lambda: np.sqrt(1 / (1 - 0.95)), "You used r where the formula has R².", reread=INFLATION
)
cost_of_a_correlation.mistake(
    lambda: 1 / (1 - 0.95),
    "Two mistakes: the formula has R², not r, and it gives the factor for the variance.",
    reread=INFLATION,
)


def _correlated_predictors(rng: np.random.Generator) -> tuple[object, ...]:
    return rng.normal(3, 1, (30, 4)).cumsum(axis=1), int(rng.integers(4))


@exercise.function(
    "11.7",
    inputs=_correlated_predictors,
    hints=[
        "`np.delete(X, j, axis=1)` gives the other columns. Put a column of ones beside them.",
        "Regress column j on those with `np.linalg.lstsq`. Then 1 / (1 − R²) is TSS / RSS.",
    ],
)
def inflation(X: Array, j: int) -> object:
    """The VIF is the column's variation about its mean, over what the other columns leave of it."""
    column = X[:, j]
    other_columns = np.delete(X, j, axis=1)
    rest = np.column_stack([np.ones(len(X)), other_columns])
    coefficients = np.linalg.lstsq(rest, column, rcond=None)[0]
    left_over = column - rest @ coefficients
    tss = np.sum((column - column.mean()) ** 2)
    rss = left_over @ left_over
    return tss / rss


inflation.mistake(
    lambda X, j: len(X) * X[:, j].var() * np.linalg.inv(X.T @ X)[j, j],
    "Your side regression has no intercept. Add a column of ones.",
    reread=INFLATION,
)
inflation.mistake(
    lambda X, j: inflation(X, j) * np.mean(X[:, j] ** 2) / X[:, j].var(),
    "You measured the column's total sum of squares from zero. Measure it from its mean.",
    reread=INFLATION,
)
inflation.mistake(
    lambda X, j: 1 / inflation(X, j),
    "That is 1 − R², the share that is left. The VIF is its reciprocal.",
    reread=INFLATION,
)
inflation.mistake(
    lambda X, j: np.sqrt(inflation(X, j)),
    "That is the factor for the standard error. The VIF is the factor for the variance.",
    reread=INFLATION,
)


@exercise.choice(
    "11.8",
    hints=[
        "Which two models does each t-test compare, and which two does F compare?",
        "Does collinearity break any assumption of the model?",
    ],
)
def large_f_and_small_t() -> str:
    """Each t-test asks whether one predictor adds anything to the other, and a similar one adds
    little. F asks whether both can be dropped, and they cannot."""
    return "b"


large_f_and_small_t.option(
    "a",
    "Each t-test keeps the other predictor. F is the test of dropping both.",
    reread="Comparing nested models",
    chapter=10,
)
large_f_and_small_t.option(
    "c", "The estimates are more variable, but still centred on the truth.", reread=PREDICTIONS
)
large_f_and_small_t.option(
    "d", "The standard errors already include the inflation, so the tests hold.", reread=REMEDIES
)


@exercise.value(
    "11.9",
    hints=[
        "The sum of the slopes is a contrast. What is its vector?",
        "Use `lt.glht`, or the square root of cᵀV̂c, with V̂ from `.vcov`.",
    ],
)
def two_hands() -> object:
    """The two spans are nearly equal, so each slope is imprecise. They have a large negative
    covariance, and the sum is over three times as precise as either slope."""
    hands = lt.lm("Height ~ Wr.Hnd + NW.Hnd", lt.load("survey"))
    tests = lt.glht(hands, [[0, 1, 0], [0, 1, 1]], adjust="none")
    se_one, se_sum = tests.tidy()["std_error"]
    return se_one, se_sum


two_hands.mistake(
    lambda hands, se_one: (se_one, np.hypot(*hands.tidy()["std_error"].iloc[1:])),
    "You added the two variances, but left out the covariance, which is large here.",
    reread=PREDICTIONS,
)
two_hands.mistake(
    lambda hands, se_one: (se_one, hands.tidy()["std_error"].iloc[1:].sum()),
    "Standard errors do not add. The two slopes' estimation errors tend to cancel.",
    reread=PREDICTIONS,
)
