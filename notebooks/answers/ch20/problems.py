"""Model answers to the written problems on dependent data."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P20.1",
    points=[
        "You added the two variances, and said that independence allows it.",
        "You solved for the errors' variance, σ² / (1 − ρ²).",
        "You showed that each further step multiplies the covariance by ρ.",
        "You showed that the rescaled first error has the variance of a shock.",
    ],
)
def first_row() -> None:
    r"""Call the errors' common variance $V$. The shock $u_t$ is independent of
    $\varepsilon_{t-1}$, so the variances of the two parts add:

    $$V = \rho^2 V + \sigma^2, \qquad\text{so}\qquad V = \frac{\sigma^2}{1 - \rho^2}$$

    This needs $-1 < \rho < 1$. Next, take the covariance of both sides of the model with
    $\varepsilon_{t-k}$, for $k \ge 1$. The shock comes later, and contributes nothing:

    $$\text{Cov}(\varepsilon_t, \varepsilon_{t-k})
    = \rho\,\text{Cov}(\varepsilon_{t-1}, \varepsilon_{t-k})$$

    So the covariance at lag $k$ is $\rho$ times that at lag $k - 1$. At lag 0 it is $V$, so at lag
    $k$ it is $\rho^k V$. Dividing by $V$ gives the correlation, $\rho^k$.

    After whitening, rows 2 to $n$ have the errors $u_2, \dots, u_n$, each with variance $\sigma^2$.
    The first row's error is independent of those later shocks, but has the larger variance $V$.
    Multiplying that row by $\sqrt{1 - \rho^2}$ makes it $(1 - \rho^2) V = \sigma^2$. This is
    weighted least squares, applied to one observation.
    """


@exercise.problem(
    "P20.2",
    points=[
        "You said that the data come from [[count]] countries, and are dependent within each.",
        "You gave the clustered margin, about [[clustered:.1f]] years.",
        "You said that fixed effects remove only the differences that stay constant.",
        "You named time as a confounder, and gave the slope with year effects, [[with_years:.1f]].",
        "You did not call either slope the effect of income.",
    ],
)
def income_headline() -> None:
    r"""**The interval.** The slope is [[slope:.1f]] years, and the usual 95% margin is indeed only
    [[usual:.1f]]. But the data are twelve observations of each of [[count]] countries. A country
    that is above its line in one year is likely to be above it five years later. Clustered by
    country, the margin is [[clustered:.1f]] years. Even that assumes that neighbouring countries
    are independent.

    **The estimate.** This is the larger fault. An intercept for each country removes only those
    differences that stayed the same for 55 years. Over that time most countries grew richer, and
    vaccines and clean water spread to rich and poor alike. The slope for income includes their
    effects. With an intercept for each year too, it is [[with_years:.1f]], far outside either
    interval.

    That is not the effect of income either. Health may raise income, and a war lowers both. A fair
    sentence is: "Countries whose incomes grew faster than others' gained slightly more life
    expectancy, though the evidence is weak."
    """
    panel = lt.load("gapminder")
    count = panel["country"].nunique()
    fit = lt.lm("lifeExp ~ log2(gdpPercap) + country", panel)
    slope = fit.coef.iloc[1]
    usual = fit.confint().tidy()["conf_high"][1] - slope
    clustered = fit.confint(vcov=lt.cluster(panel["country"])).tidy()["conf_high"][1] - slope

    both = lt.lm("lifeExp ~ log2(gdpPercap) + country + factor(year)", panel)
    with_years = both.coef.iloc[1]


@exercise.problem(
    "P20.3",
    points=[
        "You drew the two walks independently, so that the true slope is zero.",
        "You found the usual test significant in most pairs: about [[usual:.0%]].",
        "You found that Newey-West helps, but leaves about [[newey_west:.0%]].",
        "You found a rate near 5% for the steps, and saw that differencing is whitening.",
    ],
)
def unrelated_walks() -> None:
    r"""The walks are independent, yet the usual test finds a relationship in
    [[usual:.0%]] of the pairs. Each walk moves far from its start, and so appears to have a trend.
    Any two series with trends are correlated. This is called **spurious regression**.

    Newey-West lowers the rate only to [[newey_west:.0%]]. It assumes that distant observations are
    nearly independent, but a shock stays in a walk for ever. No short lag covers its dependence.

    Whitening with $\rho = 1$ means taking the steps, $y_t - y_{t-1}$, and dropping the first row.
    The steps are the independent shocks, so the usual test is valid for them. It rejects in
    [[differenced:.0%]] of the pairs, which is as near to 5% as we can expect from 200 tries.
    """
    rng = np.random.default_rng(20)
    p_values = []
    for _ in range(200):
        x = np.cumsum(rng.normal(size=100))
        y = np.cumsum(rng.normal(size=100))
        levels = lt.lm("y ~ x", {"x": x, "y": y})
        steps = lt.lm("y ~ x", {"x": np.diff(x), "y": np.diff(y)})
        tables = [levels.tidy(), levels.tidy(vcov=lt.newey_west(8)), steps.tidy()]
        p_values.append([table["p_value"][1] for table in tables])
    usual, newey_west, differenced = np.mean(np.array(p_values) < 0.05, axis=0)


@exercise.problem(
    "P20.4",
    points=[
        "You compared classes within schools, as the randomisation did.",
        "You saw that classmates stay dependent after the schools' intercepts are removed.",
        "You reported about [[gain:.1f]] points, with limits near [[low:.0f]] and [[high:.0f]].",
        "You checked the result without each school, or school by school.",
        "You mentioned the [[missing]] pupils who have no score.",
    ],
)
def small_classes() -> None:
    r"""Pupils were randomised within schools, so we give each school a fixed effect. Class size
    varies within a school, so the schools' mean scores would not answer the question.

    The fixed effects do not end the dependence. Classmates share a teacher, and small classes may
    help more in some schools than in others. The file does not identify classrooms, but each lies
    inside one school. So clustering by school covers both, and [[count]] schools are enough.

    Small classes score [[gain:.1f]] points higher, with a 95% interval from [[low:.1f]] to
    [[high:.1f]]. That is about [[in_sds:.1f]] of the pupils' standard deviation. The usual standard
    error, [[usual_error:.2f]], is little more than half the clustered [[error:.2f]]. Leaving out
    each school in turn gives estimates from [[least:.1f]] to [[most:.1f]], so none decides it.
    Chapter 19's estimate is a little lower, because it counts the classes with an aide as regular.

    Because of the randomisation we may call this an effect of the class, with one caution:
    [[missing]] pupils have no score, and we have assumed that losing them favoured neither group.
    """
    pupils = lt.load("star").rename(columns={"class": "kind"})
    missing = pupils["read"].isna().sum()
    pupils = pupils.dropna(subset="read")
    count = pupils["school"].nunique()

    fit = lt.lm("read ~ kind + school", pupils)
    schools = lt.cluster(pupils["school"])
    gain = fit.coef["kindsmall"]
    in_sds = gain / pupils["read"].std()
    usual_error = fit.tidy()["std_error"][1]
    error = fit.tidy(vcov=schools)["std_error"][1]
    limits = fit.confint(vcov=schools).tidy().iloc[1]
    low, high = limits["conf_low"], limits["conf_high"]

    gains = []
    for school in pupils["school"].unique():
        others = pupils[pupils["school"] != school]
        gains.append(lt.lm("read ~ kind + school", others).coef["kindsmall"])
    least, most = min(gains), max(gains)
