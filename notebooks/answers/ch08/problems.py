"""Model answers to the written problems on contrasts."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P8.1",
    points=[
        "You added the variances of two independent means for each coefficient.",
        "You found that the covariance is the variance of the baseline's mean.",
        "You subtracted twice the covariance, and $n_A$ cancelled.",
        "You found a correlation of one half for equal groups.",
    ],
)
def baseline_drops_out() -> None:
    r"""The three means are independent, and a mean of $n$ observations has variance $\sigma^2/n$.
    So

    $$
    V_{BB} = \frac{\sigma^2}{n_B} + \frac{\sigma^2}{n_A}, \qquad
    V_{CC} = \frac{\sigma^2}{n_C} + \frac{\sigma^2}{n_A} .
    $$

    Let $d_A$, $d_B$ and $d_C$ be the estimation errors of the three means. The covariance is the
    expected value of $(d_B - d_A)(d_C - d_A)$. Expand this product. The product of two independent
    estimation errors has expected value zero, so only $d_A^2$ remains, and $V_{BC} = \sigma^2/n_A$.
    Then

    $$
    \operatorname{Var}(\hat\beta_C - \hat\beta_B) = V_{BB} + V_{CC} - 2V_{BC}
    = \frac{\sigma^2}{n_B} + \frac{\sigma^2}{n_C} .
    $$

    This is as we should expect, since $\hat\beta_C - \hat\beta_B = \bar y_C - \bar y_B$ uses no
    observation from A.

    The correlation is $V_{BC} / \sqrt{V_{BB} V_{CC}}$. With $n$ observations in every group, that
    is $(\sigma^2/n) / (2\sigma^2/n) = 1/2$.
    """


@exercise.problem(
    "P8.2",
    points=[
        "You said that the family is the 15 comparisons looked at, not the one reported.",
        "You gave an adjusted p-value, such as Tukey's [[adjusted:.2f]].",
        "You gave the interval, and did not conclude that the feeds are equal.",
        "You said that a single comparison, named before seeing the data, needs no adjustment.",
    ],
)
def chosen_afterwards() -> None:
    """What matters is how many comparisons could have been reported, and that was 15. The chapter's
    simulation found that about a third of experiments with identical feeds have at least one pair
    with p < 0.05. Not reporting the other 14 does not change that.

    Allowing for the search, Tukey's p-value is [[adjusted:.2f]]. The mean on linseed is higher by
    [[estimate:.0f]] g, with an interval from [[low:.0f]] to [[high:.0f]] g. It may well be the
    better feed, but this experiment has not established that.

    The unadjusted p-value would be right if this one comparison had been named as *the* question
    before the data were seen. It would also be right in a new experiment, run to test it.
    """
    fit = lt.lm("weight ~ feed", lt.load("chickwts"))
    pairs = lt.pairwise(fit, "feed").tidy().set_index("term")
    row = pairs.loc["linseed - horsebean"]
    estimate = row["estimate"]
    adjusted = row["p_value"]
    low = row["conf_low"]
    high = row["conf_high"]


@exercise.problem(
    "P8.3",
    points=[
        "You counted false positives only among the 15 true null hypotheses.",
        "Without adjustment, your family-wise error rate was about [[plain_error:.0%]].",
        "Both adjustments held it to about 5% or less.",
        "You found that adjustment reduces power, and that Holm's method reduces it less.",
    ],
)
def price_of_protection() -> None:
    """The results of one simulation:

    | Method | Family-wise error rate | Real effects detected |
    |---|---|---|
    | None | [[plain_error:.1%]] | [[plain_power:.0%]] |
    | Bonferroni | [[bonferroni_error:.1%]] | [[bonferroni_power:.0%]] |
    | Holm | [[holm_error:.1%]] | [[holm_power:.0%]] |

    Without adjustment, more than half of the studies report a false positive. Either method
    controls that rate, but then fails to detect about half of the real effects. Holm's gives the
    same guarantee as Bonferroni's and never finds less, though here its gain is small.

    The way to keep more power is to ask fewer questions, and to choose them in advance.
    """
    rng = np.random.default_rng(8)
    # Each row is a study, and its first five tests have real effects.
    z = rng.normal(size=(2000, 20))
    z[:, :5] += 3
    p = 2 * stats.norm.sf(np.abs(z))

    plain = p < 0.05
    bonferroni = 20 * p < 0.05
    holm = np.zeros((2000, 20), dtype=bool)
    for study in range(2000):
        multiplier = 20
        for test in np.argsort(p[study]):
            if multiplier * p[study, test] >= 0.05:
                break
            holm[study, test] = True
            multiplier -= 1

    plain_error = plain[:, 5:].any(axis=1).mean()
    bonferroni_error = bonferroni[:, 5:].any(axis=1).mean()
    holm_error = holm[:, 5:].any(axis=1).mean()
    plain_power = plain[:, :5].mean()
    bonferroni_power = bonferroni[:, :5].mean()
    holm_power = holm[:, :5].mean()


@exercise.problem(
    "P8.4",
    points=[
        "You drew the data by species and sex, and used only birds with both recorded.",
        "You gave three marginal means, in millimetres.",
        "You gave all three differences, with Tukey's intervals.",
        "You saw that each species is about half male, so that adjusting changes little.",
        "You said what question equal numbers of each sex answer.",
    ],
)
def penguin_flippers() -> None:
    """`sns.boxplot(birds, x="species", y="flipper_len", hue="sex")` shows longer flippers in males
    of every species. For the [[count]] birds of known sex, the marginal means are [[adelie:.1f]] mm
    for Adelies, [[chinstrap:.1f]] mm for Chinstraps and [[gentoo:.1f]] mm for Gentoos.

    | Difference | Estimate (mm) | Tukey's 95% interval |
    |---|---|---|
    | Chinstrap − Adelie | [[first:.1f]] | [[first_low:.1f]] to [[first_high:.1f]] |
    | Gentoo − Adelie | [[second:.1f]] | [[second_low:.1f]] to [[second_high:.1f]] |
    | Gentoo − Chinstrap | [[third:.1f]] | [[third_low:.1f]] to [[third_high:.1f]] |

    All three species differ. No raw mean is more than [[largest_shift:.2f]] mm from its marginal
    mean, because each species' sample is already almost exactly half male. Having sex in the model
    still helps, since it reduces the residual variance and so narrows the intervals.

    Making sex equal is reasonable here. The share of males in a sample depends on which birds were
    caught, and is no part of the difference between species that we want to describe. The model
    assumes that the sexes differ by the same amount in each species, which chapter 09 can check.
    """
    birds = lt.load("penguins").dropna(subset=["flipper_len", "sex"])
    count = len(birds)
    fit = lt.lm("flipper_len ~ species + sex", birds)
    marginal = lt.means(fit, "species").tidy()["estimate"].to_numpy()
    adelie = marginal[0]
    chinstrap = marginal[1]
    gentoo = marginal[2]

    pairs = lt.pairwise(fit, "species").tidy()
    first = pairs.loc[0, "estimate"]
    first_low = pairs.loc[0, "conf_low"]
    first_high = pairs.loc[0, "conf_high"]
    second = pairs.loc[1, "estimate"]
    second_low = pairs.loc[1, "conf_low"]
    second_high = pairs.loc[1, "conf_high"]
    third = pairs.loc[2, "estimate"]
    third_low = pairs.loc[2, "conf_low"]
    third_high = pairs.loc[2, "conf_high"]

    raw = birds.groupby("species", observed=True)["flipper_len"].mean().to_numpy()
    largest_shift = np.abs(raw - marginal).max()
