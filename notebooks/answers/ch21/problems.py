"""Model answers to the written problems on responses that are yes or no."""

import numpy as np
import pandas as pd

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P21.1",
    points=[
        "You wrote one equation for each of the two columns.",
        "You showed that the residuals sum to zero within each group.",
        "You found that the intercept is a log-odds, and the slope the log of an odds ratio.",
        "You said that a group with no ones leaves no finite estimate.",
    ],
)
def two_groups() -> None:
    r"""The model gives one probability, $p_0$, to the $n_0$ observations whose indicator is 0, and
    another, $p_1$, to the other $n_1$. Write $\bar y_0$ and $\bar y_1$ for the two shares of ones.

    The indicator's column selects group 1. Its equation says that $y_i - p_1$ sums to zero over
    that group. So $n_1 \bar y_1 - n_1 p_1 = 0$, and $p_1 = \bar y_1$.

    The column of ones says that the residuals sum to zero over all observations. Those of group 1
    already do, so those of group 0 must too, and $p_0 = \bar y_0$.

    The groups' log-odds are $\beta_0$ and $\beta_0 + \beta_1$. Therefore

    $$
    \hat\beta_0 = \log \frac{\bar y_0}{1 - \bar y_0} , \qquad
    \hat\beta_1 = \log \frac{\bar y_1}{1 - \bar y_1} - \log \frac{\bar y_0}{1 - \bar y_0} .
    $$

    If a group has no ones, its equation asks for a probability of 0. The logistic function never
    reaches 0, so no finite coefficients solve it. That is separation.
    """


@exercise.problem(
    "P21.2",
    points=[
        "You gave both rates, [[white:.1%]] and [[black:.1%]].",
        "You explained that all three figures are right, and what each is compared with.",
        "You gave the random assignment of names as the reason to speak of a cause.",
        "You limited the claim to calls, to these names, and to that time and those places.",
    ],
)
def three_numbers() -> None:
    """All three are right. Résumés with white-sounding names got a call [[white:.1%]] of the time,
    and those with African-American names [[black:.1%]] of the time. Subtract, and the gap is
    [[points:.1f]] percentage points. Divide one way, and the second group got [[fewer:.0%]] fewer
    calls than the first. Divide the other way, and the first got [[more:.0%]] more than the second.
    It may be clearest to say that one call took about [[white_tries:.0f]] applications with one
    kind of name, and [[black_tries:.0f]] with the other.

    The names were assigned at random, so the résumés differed in nothing else except by chance,
    and the gap is too large for chance. The name is the cause. The study does not show what
    a name suggests to employers, nor who would have been hired. It covers advertised jobs in two
    cities in the early 2000s.
    """
    resumes = lt.load("resumes")
    called = resumes.call == "yes"
    white = called[resumes.ethnicity == "cauc"].mean()
    black = called[resumes.ethnicity == "afam"].mean()
    points = 100 * (white - black)
    fewer = 1 - black / white
    more = white / black - 1
    white_tries, black_tries = 1 / white, 1 / black


@exercise.problem(
    "P21.3",
    points=[
        "Your logistic coefficient was near 1 with health, and about half that without it.",
        "Your two linear coefficients were nearly equal.",
        "You said that health is no confounder, since a coin set the treatment.",
        "You said that the two odds ratios answer different questions.",
    ],
)
def moving_odds_ratio() -> None:
    """The logistic coefficient of `treated` is [[adjusted:.2f]] with health in the model, and
    [[alone:.2f]] without it. The linear ones are [[line_adjusted:.3f]] and [[line_alone:.3f]],
    which differ only by chance.

    A coin set the treatment, so nothing is confounded, and neither logistic model is biased. The
    first compares patients of the same health. The second compares the two whole groups. Many
    patients are nearly sure to recover, or nearly sure not to, and the treatment hardly changes
    their probabilities. So the groups' shares, which are averages of many S-shaped curves, move
    less in log-odds than any one patient does.

    The groups' difference in probability is the average of the patients' own differences. That is
    why the linear coefficients agree. But the groups' odds ratio is not the average of the
    patients' own odds ratios, and so an odds ratio is called *non-collapsible*. To compare logistic
    models, compare their average marginal effects.
    """
    rng = np.random.default_rng(21)
    n = 20_000
    patients = pd.DataFrame({"treated": rng.integers(0, 2, n), "health": rng.normal(size=n)})
    chance = 1 / (1 + np.exp(-(patients.treated + 3 * patients.health)))
    patients["recovered"] = rng.binomial(1, chance)

    logistic, linear = [], []
    for predictors in ["treated", "treated + health"]:
        eta = pd.Series(0.0, index=patients.index)
        for _ in range(10):
            p = 1 / (1 + np.exp(-eta))
            w = p * (1 - p)
            patients["z"] = eta + (patients.recovered - p) / w
            fit = lt.lm("z ~ " + predictors, patients, weights=w)
            eta = fit.fitted
        logistic.append(fit.coef["treated"])
        linear.append(lt.lm("recovered ~ " + predictors, patients).coef["treated"])
    alone, adjusted = logistic
    line_alone, line_adjusted = linear


@exercise.problem(
    "P21.4",
    points=[
        "You dropped the days with no reading, and did not count them as low.",
        "You found that heat raises the chance of a high day, and that wind lowers it.",
        "You gave probabilities at stated values of both predictors.",
        "You refitted without single days.",
        "You named two limits, such as the few high days and the dependence between days.",
    ],
)
def high_ozone() -> None:
    """A missing value is never "over 60", so drop those days before comparing. That leaves
    [[count:d]] days, of which [[high_days:d]] were high. A plot of wind against temperature,
    coloured by the outcome, puts the high days where it is hot and there is little wind.

    At equal wind, each degree multiplies the odds by [[per_degree:.2f]]. At equal temperature, each
    mile an hour of wind multiplies them by [[per_mph:.2f]]. With a wind of 8 mph, the chance of a
    high day is [[mild:.0%]] at 80°F, and [[hot:.0%]] at 90°F.

    Leaving out one day at a time, the odds ratio for a degree stays between [[degree_low:.2f]] and
    [[degree_high:.2f]], and that for wind between [[mph_low:.2f]] and [[mph_high:.2f]]. So no
    single day decides either direction, though one can change the sizes noticeably.

    The high days are only just enough for three coefficients, so intervals are rough.
    Each day's weather resembles that of the day before, so the days are not independent, and the
    usual intervals are probably too narrow.

    This is one summer, and the missing days may differ from the rest. Finally, cutting ozone at 60
    loses information: if the reading itself is of interest, model its logarithm with `lm`.
    """
    days = lt.load("airquality").dropna(subset="Ozone")
    days["high"] = np.where(days.Ozone > 60, 1, 0)
    count, high_days = len(days), days.high.sum()

    def coefficients(rows: pd.DataFrame) -> pd.Series:
        X = np.column_stack([np.ones(len(rows)), rows.Temp, rows.Wind])
        beta = np.zeros(3)
        for _ in range(12):
            p = 1 / (1 + np.exp(-X @ beta))
            w = p * (1 - p)
            z = X @ beta + (rows.high.to_numpy() - p) / w
            beta = np.linalg.solve((X.T * w) @ X, (X.T * w) @ z)
        return pd.Series(beta, index=["Intercept", "Temp", "Wind"])

    estimate = coefficients(days)
    per_degree, per_mph = np.exp(estimate[["Temp", "Wind"]])
    log_odds = estimate.Intercept + estimate.Temp * np.array([80, 90]) + estimate.Wind * 8
    mild, hot = 1 / (1 + np.exp(-log_odds))

    refits = pd.DataFrame([coefficients(days.drop(day)) for day in days.index])
    degree_low, degree_high = np.exp(refits.Temp.agg(["min", "max"]))
    mph_low, mph_high = np.exp(refits.Wind.agg(["min", "max"]))
