"""Model answers to the written problems on diagnostics."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P12.1",
    points=[
        "You wrote a diagonal entry of HH as a sum, and used symmetry to make its terms squares.",
        "You deduced both limits from h ≥ h².",
        "You showed that a leverage of 1 makes the rest of that row of H zero.",
        "You concluded that the residual is zero, whatever the response.",
    ],
)
def limits_of_leverage() -> None:
    r"""Entry $i$ on the diagonal of $HH$ is row $i$ of $H$ times column $i$, which is
    $\sum_j H_{ij} H_{ji}$. Since $H^\top = H$, each term is $H_{ij}^2$. Since $HH = H$, the sum is
    $H_{ii} = h_i$. Take out the term with $j = i$:

    $$
    h_i = h_i^2 + \sum_{j \ne i} H_{ij}^2.
    $$

    Squares are never negative, so $h_i \ge h_i^2$, or $h_i(1 - h_i) \ge 0$. That product is
    negative for any $h_i$ below 0 or above 1, so $0 \le h_i \le 1$.

    If $h_i = 1$, the other squares add up to zero, so every other $H_{ij}$ is zero. Then $\hat y_i
    = \sum_j H_{ij} y_j = y_i$, and the residual is zero *whatever $y_i$ is*. No mistake in that
    response could show in the residuals. It happens, for example, to the only observation in one
    level of a factor. An observation with leverage near 1 hides most of a mistake in the same way,
    which is why we look at leverages as well as residuals.
    """


@exercise.problem(
    "P12.2",
    points=[
        "You judged the mean first, and found little bend.",
        "You saw that the spread grows with the fitted value, and that row 20 stands out.",
        "You said that one pooled σ is too large for the women.",
        "You concluded that both intervals are too wide for them.",
        "You asked whether people who exercise are like the doctor's patients.",
    ],
)
def four_plots_in_words() -> None:
    r"""The residuals show little bend, so a line for each sex is a fair model of the mean. No
    observation is very influential: the largest Cook's distance is [[largest:.2f]]. But the
    scale-location plot rises, and the Q-Q plot has a long upper tail, which ends in row 20.

    The spread matters most here. The residuals' standard deviation is [[sd_women:.1f]] kg among
    the women and [[sd_men:.1f]] kg among the men, and the model uses [[sigma:.1f]] kg for all.

    The estimated mean at 165 cm, [[mean:.1f]] kg, is reliable, since it comes from the women's own
    line. Both intervals are too wide. The prediction interval runs from [[lower:.1f]] to
    [[upper:.1f]] kg, where a fit to the women alone gives [[own_lower:.1f]] to [[own_upper:.1f]].
    The interval for the mean is too wide in the same proportion. The doctor would do better with
    the women's own fit.

    No plot shows the greater risk: Davis measured people who exercise, and the doctor's patients
    may be quite unlike them.
    """
    people = lt.load("davis")
    people.loc[11, "weight"] = 57
    people.loc[11, "height"] = 166
    fit = lt.lm("weight ~ height * sex", people)
    largest = fit.influence()["cooks_d"].max()
    sigma = fit.sigma
    is_woman = people["sex"] == "F"
    sd_women = fit.residuals[is_woman].std()
    sd_men = fit.residuals[~is_woman].std()

    patient = {"height": [165], "sex": ["F"]}
    pooled = fit.predict(patient, interval="prediction").iloc[0]
    mean = pooled["fit"]
    lower, upper = pooled["lower"], pooled["upper"]

    women_alone = lt.lm("weight ~ height", people[is_woman])
    own = women_alone.predict(patient, interval="prediction").iloc[0]
    own_lower, own_upper = own["lower"], own["upper"]


@exercise.problem(
    "P12.3",
    points=[
        "You used the t distribution on 197 degrees of freedom, and both tails.",
        "You found an uncorrected p-value below 0.05 in all, or nearly all, of the sets.",
        "You found a corrected one below 0.05 in about 5% of them.",
        "You explained the difference by the choice of the most extreme of 200 observations.",
    ],
)
def largest_of_200() -> None:
    r"""The largest absolute studentised residual was typically [[typical:.1f]], with no outlier in
    the data. Its own p-value was below 0.05 in [[naive:.0%]] of the sets. That is to be expected:
    each observation has a 5% chance, so about 10 of the 200 are significant in a set, and the most
    extreme is almost sure to be among them.

    The Bonferroni p-value was below 0.05 in [[corrected:.1%]] of the sets. Theory says at most 5%,
    and with 400 sets a simulation can be wrong by about two percentage points either way. So the
    corrected test has the stated type I error rate, while the uncorrected one finds an "outlier"
    every time.
    """
    people = lt.load("davis")
    people.loc[11, "weight"] = 57
    people.loc[11, "height"] = 166
    fit = lt.lm("weight ~ height", people)

    rng = np.random.default_rng(12)
    worst = np.zeros(400)
    for i in range(400):
        weight = fit.fitted + rng.normal(0, fit.sigma, 200)
        refit = lt.lm("weight ~ height", {"weight": weight, "height": people["height"]})
        worst[i] = refit.influence()["student_resid"].abs().max()

    p_values = 2 * stats.t.sf(worst, 197)
    typical = np.median(worst)
    naive = np.mean(p_values < 0.05)
    corrected = np.mean(200 * p_values < 0.05)


@exercise.problem(
    "P12.4",
    points=[
        "You reported that the fit uses [[used]] of the [[days]] days.",
        "You found the bend, and the long upper tail.",
        "You looked up row [[worst]], refitted without it, and did not simply delete it.",
        "You considered that the rows are days in order.",
        "You proposed to correct the mean first.",
    ],
)
def ozone_report() -> None:
    r"""**Observations.** The fit uses [[used]] of the [[days]] days. Only [[june]] of June's 30 are
    among them, so it says little about that month.

    **The mean.** The residuals make a U against the fitted values, and [[negative]] fitted values
    are negative, which no concentration can be. This is the main fault.

    **Single days.** The Q-Q plot has a long upper tail. Row [[worst]], with [[ozone:.0f]] ppb, has
    the largest Cook's distance, [[distance:.2f]]. It was a very still day, and nothing suggests a
    recording mistake, so we keep it. Without it the slope for wind moves from [[wind:.2f]] to
    [[wind_without:.2f]] ppb for each mile an hour: the same conclusion, with a slightly smaller
    slope.

    **Order.** The rows are days, and weather persists. But the correlation between one day's
    residual and the next day's is only [[lag_one:.2f]], so the predictors seem to account for most
    of that.

    **Next.** Correct the mean before trusting any interval. A logarithm of ozone would keep the
    predictions positive, and could reduce both the bend and the tail. Then draw the plots again.
    """
    air = lt.load("airquality")
    fit = lt.lm("Ozone ~ Solar.R + Wind + Temp", air)
    days = len(air)
    used = fit.nobs
    june = (air.loc[fit.fitted.index, "Month"] == 6).sum()
    negative = (fit.fitted < 0).sum()

    cooks = fit.influence()["cooks_d"]
    worst = cooks.nlargest(1).index[0]
    distance = cooks.max()
    ozone = air.loc[worst, "Ozone"]
    wind = fit.coef["Wind"]
    wind_without = lt.lm(fit.formula, air.drop(worst)).coef["Wind"]

    every_day = fit.residuals.reindex(air.index)  # missing days stay as gaps
    lag_one = every_day.corr(every_day.shift(1))
