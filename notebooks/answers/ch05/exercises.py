"""Exercises on reading a fit."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

FORMULAS = "Formulas, fits and summaries"
VARY = "How much would the slope vary?"
SIGMA = "Estimating σ"
TESTS = "Testing a hypothesis: t and p"
INTERVALS = "Confidence intervals, and what 95% means"
PREDICTING = "Predicting a mean, and predicting a person"
ONE_PERSON = "A common mistake: using it for one person"
GAUSS_MARKOV = "Why least squares? The Gauss-Markov theorem"
LIKELIHOOD = "Why least squares? Maximum likelihood"


@exercise.value(
    "5.1",
    hints=["Count the columns of X, written or not.", "What does + mean inside `I()`?"],
)
def counting_coefficients() -> object:
    """Outside `I()`, a + adds a column, while `I()` computes a single one. Both models have an
    intercept."""
    people = lt.load("davis")
    first = len(lt.lm("weight ~ height + repht", people).coef)
    second = len(lt.lm("weight ~ I(height + repht)", people).coef)
    return first, second


counting_coefficients.mistake(
    lambda first, second: (first - 1, second - 1),
    "The column of ones is there unless the formula removes it.",
    reread=FORMULAS,
)
counting_coefficients.mistake(
    lambda first: (first, first),
    "Inside `I()`, the + is arithmetic: it adds the two variables together.",
    reread=FORMULAS,
)


@exercise.value(
    "5.2",
    hints=[
        "Write the slope's standard error in terms of σ, n and the standard deviation of x.",
        "Only one of the two changes comes under a square root.",
    ],
)
def a_better_study() -> object:
    """The standard error is σ/(sₓ√n). Four times as many observations divide it by 2, and three
    times the spread divides it by 3."""
    return 0.12 / (3 * np.sqrt(4))


a_better_study.mistake(
    lambda: 0.12 / (3 * 4),
    "The standard error falls with the square root of n, not with n.",
    reread=VARY,
)
a_better_study.mistake(
    lambda: 0.12 / np.sqrt(3 * 4),
    "The standard deviation of x is already a square root, and needs no second one.",
    reread=VARY,
)
a_better_study.mistake(
    lambda: 0.12 * 3 / 2,
    "A wider spread of x makes the standard error smaller, not larger.",
    reread=VARY,
)
a_better_study.mistake(lambda: 0.12 / 2, "The spread of x matters as well as n.", reread=VARY)
a_better_study.mistake(
    lambda: 0.12 / 3, "The number of observations matters as well as the spread of x.", reread=VARY
)


@exercise.function(
    "5.3",
    inputs=lambda rng: (
        np.column_stack([np.ones(10), rng.normal(5, 2, size=(10, 2))]),
        rng.normal(20, 4, size=10),
    ),
    hints=[
        "Fit the model, and get σ̂ from its residuals. `X.shape` gives n and p.",
        "The variances are σ̂² times the diagonal of (XᵀX)⁻¹.",
    ],
)
def standard_errors(X: Array, y: Array) -> object:
    """The covariance matrix is σ̂²(XᵀX)⁻¹ = σ̂²R⁻¹(R⁻¹)ᵀ. Take the roots of its diagonal."""
    n, p = X.shape
    Q, R = np.linalg.qr(X)
    e = y - Q @ (Q.T @ y)
    variance = e @ e / (n - p)
    R_inverse = np.linalg.inv(R)
    covariance = variance * R_inverse @ R_inverse.T
    return np.sqrt(np.diag(covariance))


standard_errors.mistake(
    lambda X, y: standard_errors(X, y) * np.sqrt(1 - X.shape[1] / len(y)),
    "You divided the RSS by n, but p coefficients leave only n − p degrees of freedom.",
    reread=SIGMA,
)
standard_errors.mistake(
    lambda X, y: standard_errors(X, y) * np.sqrt((len(y) - X.shape[1]) / (len(y) - 1)),
    "Dividing by n − 1 allows for one coefficient. This model has p of them.",
    reread=SIGMA,
)
standard_errors.mistake(
    lambda X, y: standard_errors(X, y) * np.sqrt((len(y) - X.shape[1]) / (len(y) - 2)),
    "Dividing by n − 2 suits a straight line only. Take p from the shape of X.",
    reread=SIGMA,
)
standard_errors.mistake(
    lambda X, y: standard_errors(X, y) ** 2,
    "Those are the variances. A standard error is a standard deviation.",
    reread=VARY,
)


@exercise.value(
    "5.4",
    hints=[
        "The degrees of freedom are the number of observations minus the number of coefficients.",
        "`stats.t.sf(abs(t), df)` is the area of one tail.",
    ],
)
def t_and_p() -> object:
    """Four coefficients leave 8 degrees of freedom. A ratio this far from zero is common when the
    null hypothesis is true."""
    t_value = -3 / 2
    p_value = 2 * stats.t.sf(abs(t_value), 12 - 4)
    return t_value, p_value


t_and_p.mistake(
    lambda t_value, p_value: (t_value, p_value / 2),
    "That is one tail. A ratio as far from zero in the other direction counts too.",
    reread=TESTS,
)
t_and_p.mistake(
    lambda t_value: (t_value, 2 * stats.norm.sf(abs(t_value))),
    "You used the normal curve. With σ estimated, the tails are those of Student's t.",
    reread=TESTS,
)
t_and_p.mistake(
    lambda t_value: (t_value, 2 * stats.t.sf(abs(t_value), 12 - 3)),
    "The intercept is a coefficient too, so subtract one more degree of freedom.",
    reread=SIGMA,
)
t_and_p.mistake(
    lambda t_value, p_value: (t_value, 2 - p_value),
    "A probability cannot exceed 1. With a negative t, take its absolute value first.",
    reread=TESTS,
)
t_and_p.mistake(
    lambda t_value, p_value: (-t_value, p_value),
    "Only the p-value ignores the sign. The t keeps the sign of the estimate.",
    reread=TESTS,
)
t_and_p.mistake(
    lambda t_value: (t_value, 2 * stats.t.sf(abs(t_value), 12 - 2)),
    "n − 2 degrees of freedom suit a straight line only. Count the coefficients here.",
    reread=SIGMA,
)
t_and_p.mistake(
    lambda t_value: (t_value, 2 * stats.t.sf(abs(t_value), 12 - 1)),
    "n − 1 degrees of freedom suit a single mean. Subtract one for every coefficient.",
    reread=SIGMA,
)


@exercise.choice(
    "5.5",
    hints=[
        "In Figure 5.5, what changes from study to study, and what is fixed?",
        "What did we count to get a figure near 95%?",
    ],
)
def meaning_of_confidence() -> str:
    """The true slope is fixed, and the interval varies from sample to sample. The 95% is the
    proportion of samples whose interval contains the true slope."""
    return "d"


meaning_of_confidence.option(
    "a",
    "The slope compares the mean weights of different people. It does not describe one person's "
    "growth.",
    reread=INTERVALS,
)
meaning_of_confidence.option(
    "b",
    "New estimates are centred on the true slope, but our interval is centred on our estimate.",
    reread=INTERVALS,
)
meaning_of_confidence.option(
    "c", "The interval is about the slope. People scatter far more widely.", reread=ONE_PERSON
)


@exercise.value(
    "5.6",
    hints=[
        "Is the question about the average of many cars, or about one?",
        "`predict` takes the new row as a dict, then the kind of interval, then the level.",
    ],
)
def the_next_car() -> object:
    """The prediction error for one car includes its own error as well as the line's estimation
    error, so we need a prediction interval.

    The interval assumes one variance at every speed. Distances vary more at higher speeds, so at 20
    mph it is probably somewhat too narrow.
    """
    stopping = lt.lm("dist ~ speed", lt.load("cars"))
    next_car = stopping.predict({"speed": [20]}, interval="prediction", level=0.9)
    lower = next_car["lower"].iloc[0]
    upper = next_car["upper"].iloc[0]
    return lower, upper


the_next_car.mistake(
    lambda stopping: tuple(stopping.predict({"speed": [20]}, "confidence", 0.9).iloc[0, 1:]),
    "That interval is for the mean distance at this speed. One car varies around the mean.",
    reread=ONE_PERSON,
)
the_next_car.mistake(
    lambda stopping: tuple(stopping.predict({"speed": [20]}, "prediction").iloc[0, 1:]),
    "That is the right kind of interval, at the default level of 95%.",
    reread=PREDICTING,
)
the_next_car.mistake(
    lambda stopping: tuple(stopping.predict({"speed": [20]}, "confidence").iloc[0, 1:]),
    "That is the 95% interval for the mean distance. Check both the kind and the level.",
    reread=ONE_PERSON,
)


@exercise.choice(
    "5.7",
    hints=[
        "Which of the four assumptions did each derivation use?",
        "With which other estimators does the proof compare least squares?",
    ],
)
def without_normality() -> str:
    """The Gauss-Markov theorem uses only the means and covariances of the errors. It compares least
    squares with every other linear unbiased estimator."""
    return "a"


without_normality.option(
    "b",
    "The proof covers only unbiased weighted sums of y. A biased or non-linear estimator may "
    "have a smaller variance.",
    reread=GAUSS_MARKOV,
)
without_normality.option(
    "c", "The t distribution, and so exact coverage, comes from normal errors.", reread=TESTS
)
without_normality.option("d", "Being unbiased needs only errors that average zero.", reread=VARY)


@exercise.function(
    "5.8",
    inputs=lambda rng: ((errors := rng.normal(0, 3, size=9)) - errors.mean(),),
    hints=[
        "The residuals give you n and the RSS. Which σ² makes ℓ greatest?",
        "Put that σ² into both terms of ℓ. The second becomes very simple.",
    ],
)
def log_likelihood(residuals: Array) -> object:
    """The maximum is at σ² = RSS/n, where the second term of the log-likelihood is just −n/2."""
    n = len(residuals)
    variance = residuals @ residuals / n
    return -n / 2 * np.log(2 * np.pi * variance) - n / 2


log_likelihood.mistake(
    lambda residuals: stats.norm.logpdf(residuals, scale=residuals.std(ddof=2)).sum(),
    "You used the summary's σ̂. The likelihood is greatest when the RSS is divided by n.",
    reread=LIKELIHOOD,
)
log_likelihood.mistake(
    lambda residuals: log_likelihood(residuals) + len(residuals) / 2,
    "The second term, −RSS/(2σ²), is missing. It becomes simple, but not zero.",
    reread=LIKELIHOOD,
)
log_likelihood.mistake(
    lambda residuals: log_likelihood(residuals) + len(residuals) / 2 * np.log(residuals.std()),
    "The logarithm has σ in it where it needs the variance, σ².",
    reread=LIKELIHOOD,
)


@exercise.value(
    "5.9",
    hints=[
        "Fit both predictors together, and look at `confint().tidy()`.",
        "A coefficient is per unit. Its limits scale in the same way as it does.",
    ],
    tolerance=0.001,  # The answer may be worked from a fit's printed digits.
)
def hundred_horsepower() -> object:
    """The coefficient and its limits are per horsepower, so multiply all three by 100.

    At equal weight, more powerful cars go fewer miles on a gallon, but the size is uncertain.
    """
    economy = lt.lm("mpg ~ wt + hp", lt.load("mtcars"))
    estimate = 100 * economy.coef["hp"]
    intervals = economy.confint().tidy()
    by_term = intervals.set_index("term")  # label each row by its coefficient's name
    lower = 100 * by_term["conf_low"]["hp"]
    upper = 100 * by_term["conf_high"]["hp"]
    return estimate, lower, upper


def _horsepower_alone() -> object:
    alone = lt.lm("mpg ~ I(hp / 100)", lt.load("mtcars"))
    return alone.coef.iloc[1], *alone.confint().tidy().iloc[1, 1:]


hundred_horsepower.mistake(
    lambda answer: tuple(np.divide(answer, 100)),
    "Those figures are for one horsepower, and the question asks about 100.",
    reread=INTERVALS,
)
hundred_horsepower.mistake(
    _horsepower_alone,
    "Weight must be in the model if the comparison is among cars of equal weight.",
    reread="Solving for the coefficients",
    chapter=3,
)
hundred_horsepower.mistake(
    lambda estimate, economy: (
        estimate,
        *(estimate + 100 * economy.tidy()["std_error"][2] * np.array([-1.96, 1.96])),
    ),
    "1.96 comes from the normal curve. With so few observations, t* is noticeably larger.",
    reread=INTERVALS,
)
