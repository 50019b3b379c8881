"""Exercises on normal theory."""

import numpy as np
from scipy import stats

from lmteach.practice import exercise

VECTORS = "Random vectors and their covariance"
NORMAL = "The multivariate normal distribution"
PROJECTIONS = "Projection matrices"
FORMS = "Quadratic forms"
RSS = "The distribution of the RSS"
F_STATISTIC = "The F statistic"
UNCORRELATED = "A common mistake: taking uncorrelated for independent"


@exercise.value(
    "D.1",
    hints=[
        "Write the covariance matrix, with the variances on its diagonal.",
        "The matrix A is the single row (2, −1).",
    ],
)
def variance_of_a_combination() -> object:
    """With A = (2, −1), the product A Var(z) Aᵀ is 2² × 4 + (−1)² × 9 + 2 × 2 × (−1) × 3."""
    covariance = np.array([[4, 3], [3, 9]])
    a = np.array([2, -1])
    return a @ covariance @ a


variance_of_a_combination.mistake(
    lambda a, covariance: a**2 @ np.diag(covariance),
    "You left out the covariance. That is right only for uncorrelated variables.",
    reread=VECTORS,
)
variance_of_a_combination.mistake(
    lambda a, covariance: abs(a) @ covariance @ abs(a),
    "That is the variance of 2z₁ + z₂. The minus sign makes the covariance term negative.",
    reread=VECTORS,
)
variance_of_a_combination.mistake(
    lambda answer, a, covariance: answer - a[0] * a[1] * covariance[0, 1],
    "The covariance appears twice in the matrix, so its term is counted twice.",
    reread=VECTORS,
)


@exercise.choice(
    "D.2",
    hints=[
        "Apart from a constant factor, the sum and the difference are a rotation of the errors.",
        "Compare the two rotated samples in Figure D.1.",
    ],
)
def sum_and_difference() -> str:
    """Their covariance is the difference of the two variances, which is zero. Independence follows
    from the rotation theorem, and that theorem needs normal errors."""
    return "b"


sum_and_difference.option(
    "a", "For uniform errors, a large sum forces the difference to be near zero.", reread=NORMAL
)
sum_and_difference.option(
    "c", "Their covariance is Var(ε₁) − Var(ε₂), which is zero here.", reread=VECTORS
)


@exercise.function(
    "D.3",
    inputs=lambda rng: (int(rng.integers(3, 8)),),
    hints=[
        "Which matrix replaces every entry of y by the mean of y?",
        "Every entry of that matrix is 1/n. Subtract it from `np.eye(n)`.",
    ],
)
def centring_matrix(n: int) -> object:
    """With only an intercept, every fitted value is the mean, so each entry of H is 1/n. The trace
    of I − H is n − 1, the degrees of freedom of a sample variance."""
    H = np.ones((n, n)) / n
    return np.eye(n) - H


centring_matrix.mistake(
    lambda n: np.ones((n, n)) / n,
    "That is H, which gives the means. The deviations come from I − H.",
    reread=PROJECTIONS,
)
centring_matrix.mistake(
    lambda n: np.eye(n) - np.ones((n, n)),
    "That subtracts the sum of y from each entry. Divide the ones by n.",
    reread=PROJECTIONS,
)


@exercise.value(
    "D.4",
    hints=[
        "Subtracting the mean is a projection. What is its rank?",
        "The sum is σ² times a chi-squared variable. A factor c multiplies a variance by c².",
    ],
)
def moments_of_a_sum_of_squares() -> object:
    """The common mean cancels from the deviations, which are a projection of the errors with rank
    9. So the sum is σ² times a chi-squared variable that has mean 9 and variance 18."""
    sd, rank = 3, 10 - 1
    expected_value = sd**2 * rank
    variance = sd**4 * 2 * rank
    return expected_value, variance


moments_of_a_sum_of_squares.mistake(
    lambda sd: (sd**2 * 10, sd**4 * 2 * 10),
    "The deviations sum to zero, so they have n − 1 degrees of freedom, and not n.",
    reread=PROJECTIONS,
)
moments_of_a_sum_of_squares.mistake(
    lambda sd, rank: (sd**2 * rank, sd**2 * 2 * rank),
    "Multiplying a variable by σ² multiplies its variance by σ⁴.",
    reread=FORMS,
)
moments_of_a_sum_of_squares.mistake(
    lambda rank: (rank, 2 * rank),
    "Those belong to the sum of squares divided by σ².",
    reread=FORMS,
)


@exercise.value(
    "D.5",
    hints=[
        "With probability 0.95, RSS / σ² lies between two quantiles of a chi-squared distribution.",
        "Solve both inequalities for σ². The larger quantile gives the lower limit.",
    ],
)
def interval_for_the_variance() -> object:
    """RSS / σ² lies between the quantiles 0.025 and 0.975 with probability 0.95. Solving for σ²
    divides the RSS by each quantile. The interval is not symmetric about the estimate, 4."""
    residual_ss, df = 48, 15 - 3
    lower = residual_ss / stats.chi2.ppf(0.975, df)
    upper = residual_ss / stats.chi2.ppf(0.025, df)
    return lower, upper


interval_for_the_variance.mistake(
    lambda residual_ss: tuple(residual_ss / stats.chi2.ppf([0.975, 0.025], 14)),
    "You used n − 1 degrees of freedom. This model has 3 coefficients.",
    reread=RSS,
)
interval_for_the_variance.mistake(
    lambda residual_ss: tuple(residual_ss / stats.chi2.ppf([0.975, 0.025], 15)),
    "You used n degrees of freedom. The RSS has n − p.",
    reread=RSS,
)
interval_for_the_variance.mistake(
    lambda lower, upper: (np.sqrt(lower), np.sqrt(upper)),
    "That is the interval for σ. The question asks for σ².",
    reread=RSS,
)


@exercise.value(
    "D.6",
    hints=[
        "Split the seven coordinates into blocks of p − q, q and n − p.",
        "Each sum of squares adds the squares of one block. Divide each by the size of its block.",
    ],
)
def f_from_coordinates() -> object:
    """The first coordinate belongs to both models. The next two give the fall in the RSS, and the
    last four give the RSS of the larger model."""
    tested = np.array([6, -3])
    residual = np.array([1, -2, 2, 3])
    return (np.sum(tested**2) / 2) / (np.sum(residual**2) / 4)


f_from_coordinates.mistake(
    lambda tested, residual: np.sum(tested**2) / np.sum(residual**2),
    "Divide each sum of squares by its degrees of freedom.",
    reread=F_STATISTIC,
)
f_from_coordinates.mistake(
    lambda tested, residual: (20**2 + np.sum(tested**2)) / 3 / np.mean(residual**2),
    "That tests all three coefficients. The first coordinate belongs to both models.",
    reread=F_STATISTIC,
)


@exercise.choice(
    "D.7",
    hints=[
        "Which of these results did we prove before we defined the normal distribution?",
        "The rules for means and covariances hold for any distribution.",
    ],
)
def without_normality() -> str:
    """The covariance matrix follows from the rule for a linear function of a random vector. The
    other three statements depend on the rotation theorem, which needs normal errors."""
    return "c"


without_normality.option(
    "a", "A chi-squared variable is a sum of squared normal variables.", reread=FORMS
)
without_normality.option(
    "b", "With skewed errors, the estimate and σ̂ were strongly correlated.", reread=UNCORRELATED
)
without_normality.option(
    "d", "That is only an approximation, and it can be poor in small samples.", reread=UNCORRELATED
)
