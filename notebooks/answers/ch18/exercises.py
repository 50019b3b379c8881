"""Exercises on shrinkage."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

OVERFITTING = "Least squares overfits"
TRADE = "Trading bias for variance"
RIDGE = "Ridge regression"
SCALING = "A common mistake: forgetting to standardise"
COMPONENTS = "Principal components: what ridge shrinks"
CHOOSING = "Choosing λ by cross-validation"
LASSO = "The lasso"
CAUTIONS = "Which method, and what it cannot tell you"
CONSTRAINTS = "The two constraints"
PIPELINE = "Shrinkage with scikit-learn"


@exercise.value(
    "18.1",
    hints=[
        "The variance v is the square of the standard error.",
        "The best factor is β² / (β² + v). Put it into (1 − c)²β² + c²v.",
    ],
)
def best_shrinkage() -> object:
    """The factor is 9 / (9 + 4). Shrinking by it adds some squared bias but removes more
    variance, so the MSE falls below the unbiased estimate's 4."""
    best_factor = 3**2 / (3**2 + 2**2)
    best_mse = (1 - best_factor) ** 2 * 3**2 + best_factor**2 * 2**2
    return best_factor, best_mse


best_shrinkage.mistake(
    lambda: (9 / 11, 18 / 11), "You used the standard error as v. Square it first.", reread=TRADE
)
best_shrinkage.mistake(
    lambda best_factor: (best_factor, best_factor**2 * 4),
    "The factor is right, but that is only the variance. Add the squared bias.",
    reread=TRADE,
)


def ridge_problem(rng: np.random.Generator) -> tuple[Array, Array, float]:
    Z = rng.normal(size=(15, rng.integers(2, 6)))
    Z = (Z - Z.mean(axis=0)) / Z.std(axis=0)
    y = Z.sum(axis=1) + rng.normal(size=15)
    return Z, y - y.mean(), rng.uniform(3, 9)


@exercise.function(
    "18.2",
    inputs=ridge_problem,
    hints=[
        "`Z.shape[1]` is the number of columns, and so of extra rows.",
        "Put √λ times the identity below Z, and zeros below y. Fit with no intercept.",
    ],
)
def ridge_by_rows(Z: Array, y: Array, lam: float) -> object:
    """Each extra row has the squared residual λβ², so the RSS of all the rows is the ridge
    criterion."""
    p = Z.shape[1]
    stacked = np.vstack([Z, np.sqrt(lam) * np.eye(p)])
    padded = np.concatenate([y, np.zeros(p)])
    return lt.lm("y ~ 0 + Z", {"y": padded, "Z": stacked}).coef.to_numpy()


ridge_by_rows.mistake(
    lambda Z, y, lam: ridge_by_rows(Z, y, lam**2),
    "A residual gets squared, so the extra rows must hold √λ, not λ.",
    reread=RIDGE,
)
ridge_by_rows.mistake(
    lambda Z, y, lam: ridge_by_rows(Z, y, 0),
    "Those are the least squares coefficients. Fit to the extra rows too.",
    reread=RIDGE,
)


@exercise.choice(
    "18.3",
    hints=[
        "Which λ gives the smallest possible RSS?",
        "A larger λ accepts a worse fit in return for smaller coefficients.",
    ],
)
def raising_the_penalty() -> str:
    """Least squares has the smallest RSS. Each rise in λ accepts a larger RSS in return for smaller
    coefficients. So the training error cannot be used to choose λ."""
    return "b"


raising_the_penalty.option(
    "a", "The test error usually falls at first, which is why we use ridge.", reread=RIDGE
)
raising_the_penalty.option(
    "c", "That sum is what is penalised, so it falls as λ rises.", reread=RIDGE
)


@exercise.value(
    "18.4",
    hints=[
        "Use `standardise` and `ridge`. After `.to_numpy()`, `std` divides by n, as they do.",
        "The coefficient is for one standard deviation of `wt`. Divide it by that.",
    ],
)
def ridge_in_original_units() -> object:
    """Ridge works in standard units. Dividing by the column's standard deviation turns the change
    for one standard deviation into the change for 1,000 pounds."""
    motors = lt.load("mtcars")
    raw = motors[["wt", "hp", "disp"]].to_numpy()
    scaled = (raw - raw.mean(axis=0)) / raw.std(axis=0)
    economy = motors["mpg"].to_numpy() - motors["mpg"].mean()
    per_sd = np.linalg.solve(scaled.T @ scaled + 5 * np.eye(3), scaled.T @ economy)
    return per_sd[0] / raw[:, 0].std()


def _ridge_with_sample_deviations(raw: Array, economy: Array) -> object:
    spread = raw.std(axis=0, ddof=1)
    scaled = (raw - raw.mean(axis=0)) / spread
    return np.linalg.solve(scaled.T @ scaled + 5 * np.eye(3), scaled.T @ economy)[0] / spread[0]


ridge_in_original_units.mistake(
    _ridge_with_sample_deviations,
    "You standardised with the divisor n − 1, as pandas does. This chapter divides by n.",
    reread=OVERFITTING,
)
ridge_in_original_units.mistake(
    lambda answer: answer * np.sqrt(31 / 32),
    "In the last step, you divided by a standard deviation with the divisor n − 1, as pandas "
    "gives. Use the same one that you standardised with, whose divisor is n.",
    reread=SCALING,
)
ridge_in_original_units.mistake(
    lambda per_sd: per_sd[0],
    "That is for one standard deviation of weight, which is a little under 1,000 pounds.",
    reread=SCALING,
)
ridge_in_original_units.mistake(
    lambda per_sd, raw: per_sd[0] * raw[:, 0].std(),
    "You multiplied by the standard deviation. Divide by it.",
    reread=SCALING,
)
ridge_in_original_units.mistake(
    lambda motors: lt.lm("mpg ~ wt + hp + disp", motors).coef["wt"],
    "That is the least squares coefficient, with no penalty.",
    reread=RIDGE,
)


@exercise.value(
    "18.5",
    hints=["Each component has the factor d² / (d² + λ).", "Add the three factors."],
)
def effective_degrees_of_freedom() -> object:
    """The factors are 36/40, 4/8 and 1/5. The first component's slope is hardly changed, and the
    last is shrunk almost to zero."""
    singular = np.array([6, 2, 1])
    return np.sum(singular**2 / (singular**2 + 4))


effective_degrees_of_freedom.mistake(
    lambda singular: np.sum(singular / (singular + 4)),
    "Square the singular values before you compare them with λ.",
    reread=COMPONENTS,
)
effective_degrees_of_freedom.mistake(
    lambda answer: 3 - answer,
    "That is how much is taken away. Add up the shares that are kept.",
    reread=COMPONENTS,
)


@exercise.value(
    "18.6",
    hints=[
        "Standardise the six columns, and give them to `np.linalg.svd`.",
        "A component's sum of squares is the square of its singular value.",
    ],
)
def first_component_of_longley() -> object:
    """Most of these six series rise together over the years, so one direction holds about three
    quarters of their spread."""
    series = lt.load("longley").drop(columns="Employed").to_numpy()
    scaled = (series - series.mean(axis=0)) / series.std(axis=0)
    singular = np.linalg.svd(scaled)[1]
    return singular[0] ** 2 / np.sum(singular**2)


first_component_of_longley.mistake(
    lambda singular: singular[0] / singular.sum(),
    "The shares are of sums of squares, so square the singular values.",
    reread=COMPONENTS,
)
first_component_of_longley.mistake(
    lambda series: np.linalg.eigvalsh(np.cov(series.T))[-1] / series.var(axis=0, ddof=1).sum(),
    "You centred the columns but did not scale them, so those with large values dominate.",
    reread=SCALING,
)


@exercise.choice(
    "18.7",
    hints=[
        "Is choosing λ a part of fitting the model?",
        "Each of the 50 scores is partly chance. Which one was kept?",
    ],
)
def tuning_on_the_test_set() -> str:
    """Choosing λ is part of the fitting, and the lowest of many scores is low partly by chance.
    Choose it by cross-validation within the training set, and then use the test set once."""
    return "b"


tuning_on_the_test_set.option(
    "a", "The coefficients depend on λ, and the test rows chose λ.", reread=CHOOSING
)
tuning_on_the_test_set.option(
    "c", "The training error always chooses the smallest λ that is tried.", reread=CHOOSING
)


@exercise.value(
    "18.8",
    hints=["Move each slope towards zero by λ.", "A slope that reaches zero stays there."],
)
def thresholded_slopes() -> object:
    """Soft thresholding takes 2 from the size of each slope. The middle one is smaller than
    that, so it becomes exactly zero."""
    unpenalised = np.array([5, -1, -3])
    return np.sign(unpenalised) * np.maximum(np.abs(unpenalised) - 2, 0)


thresholded_slopes.mistake(
    lambda: [5, 0, -3],
    "That is selection, which keeps or drops. The lasso also shrinks what it keeps.",
    reread=LASSO,
)
thresholded_slopes.mistake(
    lambda: [3, 1, -1], "The middle slope stops at zero. It does not cross it.", reread=LASSO
)


@exercise.value(
    "18.9",
    hints=[
        "While every coefficient is zero, each partial residual is y itself.",
        "A coefficient stays at zero if its slope zᵀy / n is no larger in size than λ.",
    ],
)
def penalty_that_empties_the_model() -> object:
    """Nothing moves in the first sweep if λ is at least the size of every column's own slope. So
    the answer is the largest of those sizes, and a grid of λ need go no higher."""
    motors = lt.load("mtcars")
    raw = motors[["wt", "hp", "disp"]].to_numpy()
    scaled = (raw - raw.mean(axis=0)) / raw.std(axis=0)
    economy = motors["mpg"].to_numpy() - motors["mpg"].mean()
    own_slopes = scaled.T @ economy / len(economy)
    return np.abs(own_slopes).max()


penalty_that_empties_the_model.mistake(
    lambda own_slopes: np.abs(own_slopes).min(),
    "That is enough only for the smallest slope. λ must reach the largest.",
    reread=LASSO,
)
penalty_that_empties_the_model.mistake(
    lambda scaled, economy: np.abs(np.linalg.lstsq(scaled, economy, rcond=None)[0]).max(),
    "That is from the fit to all three together. The first sweep sees each column alone.",
    reread=LASSO,
)
penalty_that_empties_the_model.mistake(
    lambda answer: answer * np.sqrt(31 / 32),
    "You standardised with the divisor n − 1, as pandas does. This chapter divides by n.",
    reread=OVERFITTING,
)
penalty_that_empties_the_model.mistake(
    lambda answer: 32 * answer, "A slope is zᵀy divided by n.", reread=LASSO
)


@exercise.choice(
    "18.10",
    hints=[
        "What would happen to that coefficient with a smaller λ?",
        "Does anything in the lasso's criterion mention a cause, or a level of 5%?",
    ],
)
def meaning_of_a_zero() -> str:
    """A zero is a fact about this sample, these other columns and this λ. Change any of the three,
    and the lot may be kept."""
    return "c"


meaning_of_a_zero.option(
    "a", "A real effect gets a zero if it is modest, or if others replace it.", reread=CAUTIONS
)
meaning_of_a_zero.option(
    "b", "The lasso makes no test: λ is not a significance level.", reread=CAUTIONS
)


@exercise.value(
    "18.11",
    hints=[
        "Soft thresholding takes the same λ from the size of each slope.",
        "The sizes add up to 6, and must add up to 3. Solve (4 − λ) + (2 − λ) = 3.",
    ],
)
def lasso_under_a_constraint() -> object:
    """Each size falls by λ, and together they must fall by 3, so λ is 1.5. Neither slope reaches
    zero, so this solution is on a side of the region. A limit of 2 or less would give a corner."""
    threshold = (4 + 2 - 3) / 2
    first = 4 - threshold
    second = -2 + threshold
    return first, second


lasso_under_a_constraint.mistake(
    lambda: (2, -1),
    "You multiplied both slopes by one factor, as ridge does. The lasso subtracts one amount.",
    reread=LASSO,
)
lasso_under_a_constraint.mistake(
    lambda: (3, 0),
    "That corner meets the limit, but a point on the side has a smaller RSS. Take the same "
    "amount from the size of each slope.",
    reread=CONSTRAINTS,
)


@exercise.choice(
    "18.12",
    hints=[
        "Which observations does the pipeline's scaler see in each fold?",
        "Cross-validation should treat a held-out fold as it would treat new data.",
    ],
)
def scaling_before_cross_validation() -> str:
    """New data could not have helped to set the scales, so held-out data must not. This leakage is
    usually small for standardising. It can be very large for a step that uses the response, such
    as selecting predictors. A pipeline prevents both."""
    return "b"


scaling_before_cross_validation.option(
    "a",
    "That usually keeps the difference small, but the scales still depend on the held-out fold.",
    reread=PIPELINE,
)
scaling_before_cross_validation.option(
    "c", "`Lasso` fits an unpenalised intercept, however the predictors are scaled.", reread=RIDGE
)
