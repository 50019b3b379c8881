"""Model answers to the written problems on normal theory."""

import numpy as np
from scipy import stats

from lmteach.practice import exercise


@exercise.problem(
    "PD.1",
    points=[
        "You wrote the residuals as a fixed matrix times $y$, and applied the covariance rule.",
        "You used both the symmetry and the idempotence of $I - H$.",
        "You read the variances from the diagonal, and the covariances from the other entries.",
        "You showed that each residual has mean zero, and added the variances with the trace.",
    ],
)
def covariance_of_the_residuals() -> None:
    r"""The residuals are $e = (I - H)y$, and $I - H$ is symmetric and idempotent. By the rule for
    the covariance of a linear function,

    $$\text{Var}(e) = (I - H)\,\sigma^2 I\,(I - H)^\top = \sigma^2 (I - H).$$

    So residual $i$ has variance $\sigma^2 (1 - h_{ii})$, which is smaller where the leverage
    $h_{ii}$ is larger. Two different residuals have covariance $-\sigma^2 h_{ij}$, which is not
    zero in general, because both are measured from the same fitted model.

    Since $HX = X$, we have $\text{E}(e) = (I - H)X\beta = 0$. So the expected square of each
    residual is its variance, and the sum of the variances is a trace:

    $$\text{E}(\text{RSS}) = \sum_i \sigma^2 (1 - h_{ii}) = \sigma^2 (n - p).$$

    We used only the mean and the covariance matrix of the errors.
    """


@exercise.problem(
    "PD.2",
    points=[
        "You showed that the prediction error is normal, with mean zero.",
        "You added the two variances, and said why they may be added.",
        "You showed that the prediction error is independent of the RSS.",
        "You used the definition of the t distribution, and cancelled $\\sigma$.",
    ],
)
def prediction_interval() -> None:
    r"""In the rotated coordinates, $\hat\beta = \beta + R^{-1} w_1$. So the prediction error is

    $$y_0 - x_0^\top \hat\beta = \varepsilon_0 - x_0^\top R^{-1} w_1.$$

    This is a weighted sum of independent normal variables with mean zero, so it is normal with mean
    zero. Its two terms are independent. The first has variance $\sigma^2$. By the covariance rule,
    the second has variance $\sigma^2 x_0^\top R^{-1} (R^{-1})^\top x_0$, which is $\sigma^2 h_0$,
    since $X^\top X = R^\top R$. The variances add, and therefore

    $$Z = \frac{y_0 - x_0^\top \hat\beta}{\sigma \sqrt{1 + h_0}}$$

    is standard normal. It depends only on $\varepsilon_0$ and $w_1$, while the RSS depends only on
    $w_2$. So $Z$ is independent of $W = \text{RSS}/\sigma^2$, which is chi-squared with $n - p$
    degrees of freedom.

    By definition, $Z / \sqrt{W/(n - p)}$ has the t distribution with $n - p$ degrees of freedom.
    Its denominator is $\hat\sigma/\sigma$, so $\sigma$ cancels, and the ratio is the required one.
    """


@exercise.problem(
    "PD.3",
    points=[
        "You said that the line is chosen to be close to these very observations.",
        "You explained that two observations give no information about the error variance.",
        "You explained that, with three observations, one residual determines the other two.",
        "You said that dividing by the number of observations would give too small an estimate.",
    ],
)
def degrees_of_freedom_in_words() -> None:
    """We choose the line to be as close as possible to our own observations. So the sum of the
    squared residuals is smaller than the sum of the squared true errors.

    With two observations, the line passes through both. The residuals are zero however large the
    errors are, so they tell us nothing about the error variance.

    With three observations there are three residuals, but they must sum to zero, and be
    uncorrelated with the predictor. So they always have the same pattern, and only one number, the
    size of that pattern, is free to vary. We have one independent piece of information about the
    errors.

    In general, each coefficient uses one such piece. We divide by the number that remain, and
    dividing by the number of observations would underestimate the variance on average.
    """


@exercise.problem(
    "PD.4",
    points=[
        "Your interval for the variance divides the RSS by the two chi-squared quantiles.",
        "You found that the coverage for the mean rises, to about [[mean_large:.0%]].",
        "You found that the coverage for the variance stays low, at about [[variance_large:.0%]].",
        "You explained the first result by the central limit theorem.",
        "You said that the spread of a sample variance depends on the tails of the distribution.",
    ],
)
def which_interval_needs_normality() -> None:
    """The interval for the mean covers the truth in [[mean_small:.0%]] of the small samples, and in
    [[mean_large:.0%]] of the large ones. By the central limit theorem, a mean of many observations
    is nearly normal, and its standard error is estimated accurately. So a large sample gives this
    interval nearly the right coverage.

    The interval for the variance covers the truth in [[variance_small:.0%]] of the small samples,
    and in only [[variance_large:.0%]] of the large ones. The chi-squared distribution assumes that
    squared errors vary as much as squared normal variables do. Exponential errors have a long tail,
    so their squares vary much more. The interval is therefore too short by a factor that does not
    disappear as the sample grows.
    """
    rng = np.random.default_rng(4)

    def coverages(n: int) -> tuple[float, float]:
        samples = rng.exponential(1, size=(4000, n))
        variances = samples.var(axis=1, ddof=1)
        t = (samples.mean(axis=1) - 1) / np.sqrt(variances / n)
        rss = (n - 1) * variances
        lower = rss / stats.chi2.ppf(0.975, n - 1)
        upper = rss / stats.chi2.ppf(0.025, n - 1)
        mean_is_covered = np.abs(t) < stats.t.ppf(0.975, n - 1)
        variance_is_covered = (lower < 1) & (upper > 1)
        return mean_is_covered.mean(), variance_is_covered.mean()

    mean_small, variance_small = coverages(10)
    mean_large, variance_large = coverages(200)
