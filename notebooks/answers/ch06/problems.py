"""Model answers to the written problems on factors."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P6.1",
    points=[
        "You used the fact that the three indicators add up to the column of ones.",
        "Your new intercept is the mean of B.",
        "A's coefficient is minus B's old one, and C's is its old one minus B's old one.",
        "You said that the fitted values were only rewritten, and are still the best fit.",
    ],
)
def new_baseline() -> None:
    r"""Every observation is in exactly one level, so $x_A + x_B + x_C = \mathbf 1$. That gives
    $x_B = \mathbf 1 - x_A - x_C$. Substitute it, and collect the terms in each column:

    $$
    \begin{aligned}
    \hat y &= \hat\beta_0 \mathbf 1 + \hat\beta_1 (\mathbf 1 - x_A - x_C) + \hat\beta_2 x_C \\
    &= (\hat\beta_0 + \hat\beta_1) \mathbf 1 - \hat\beta_1 x_A + (\hat\beta_2 - \hat\beta_1) x_C .
    \end{aligned}
    $$

    These are the columns of the model with B as its baseline. The intercept is B's mean, and the
    other two coefficients are A minus B and C minus B.

    The same substitution works for any coefficients, and it can be reversed. So the two models can
    produce exactly the same sets of fitted values. The set with the smallest RSS under one is
    therefore the set with the smallest RSS under the other.
    """


@exercise.problem(
    "P6.2",
    points=[
        "You said that each row compares one feed with casein.",
        "You read horsebean's sign: its chicks are [[shortfall:.0f]] g lighter.",
        "You gave sunflower's interval, [[low:.0f]] to [[high:.0f]] g, and did not claim equality.",
        "You noticed that no group went without a supplement.",
    ],
)
def reading_the_table_aloud() -> None:
    """Each row compares one feed with casein, and its stars show how clear that difference is, not
    how good the feed is. Horsebean's stars mark a clear *loss*: its chicks average
    [[shortfall:.0f]] g less than casein's, and have the lowest mean of the six.

    Sunflower has no stars because it did about as well as casein. Its mean, [[sunflower:.0f]] g, is
    the highest of all, though by a margin that one chick could reverse. The 95% interval for
    sunflower minus casein runs from [[low:.0f]] to [[high:.0f]] g, so either could be somewhat
    the better.

    Whether a feed "does nothing" is a question that this experiment cannot answer, because every
    chick had a supplement.
    """
    fit = lt.lm("weight ~ feed", lt.load("chickwts"))
    shortfall = -fit.coef["feedhorsebean"]
    sunflower = fit.coef["(Intercept)"] + fit.coef["feedsunflower"]
    intervals = fit.confint().tidy().set_index("term")
    low = intervals.loc["feedsunflower", "conf_low"]
    high = intervals.loc["feedsunflower", "conf_high"]


@exercise.problem(
    "P6.3",
    points=[
        "You found the chicks' ratio, [[observed:.2f]].",
        "You kept the six group sizes, and gave every group the same variance.",
        "Your simulated ratios reached the chicks' about [[fraction:.0%]] of the time.",
        "You concluded that the data fit equal variances, but do not prove them.",
    ],
)
def equal_spreads_look_unequal() -> None:
    """The chicks' largest standard deviation is [[observed:.2f]] times their smallest. When the six
    true variances are exactly equal, the ratio is at least that large in [[fraction:.0%]] of
    experiments. So these data give no evidence against equal variances.

    They do not prove that the variances are equal. One simulated experiment in twenty has a ratio
    above [[unusual:.1f]], so with groups this small, a real difference in spread could easily pass
    unnoticed. The common mean and variance that you chose do not matter: neither affects the ratio.
    """
    groups = lt.load("chickwts").groupby("feed", observed=True)["weight"]
    observed = groups.std().max() / groups.std().min()
    sizes = groups.size()

    rng = np.random.default_rng(6)
    ratios = np.zeros(2000)
    for experiment in range(2000):
        spreads = []
        for size in sizes:
            spreads.append(rng.normal(size=size).std(ddof=1))
        ratios[experiment] = max(spreads) / min(spreads)
    fraction = np.mean(ratios >= observed)
    unusual = np.quantile(ratios, 0.95)


@exercise.problem(
    "P6.4",
    points=[
        "With the small group more variable, pooling rejected about [[bold:.0%]] of the time.",
        "With the large group more variable, it almost never rejected.",
        "Welch's test stayed near 5% both times.",
        "You said that pooling follows the large group, but the small one's mean is less precise.",
    ],
)
def when_pooling_misleads() -> None:
    """The true means are equal, so a valid test rejects the null hypothesis 5% of the time.

    | The more variable group | Pooled test | Welch's test |
    |---|---|---|
    | The small one | [[bold:.1%]] | [[welch_small:.1%]] |
    | The large one | [[cautious:.1%]] | [[welch_large:.1%]] |

    The pooled variance weights each group by its degrees of freedom, so it mostly reflects the
    large group. But the variance of the difference comes mostly from the small group's mean. When
    the small group is the more variable one, pooling underestimates that variance, and the test
    rejects too often. When it is the less variable one, pooling overestimates the variance, and the
    test rejects too seldom. Welch's test gives each mean its own variance.
    """
    rng = np.random.default_rng(6)
    # Each column is one study, and scipy tests column by column.
    small = rng.normal(size=(6, 5000))
    large = rng.normal(size=(30, 5000))

    bold = np.mean(stats.ttest_ind(3 * small, large).pvalue < 0.05)
    cautious = np.mean(stats.ttest_ind(small, 3 * large).pvalue < 0.05)
    welch_small = np.mean(stats.ttest_ind(3 * small, large, equal_var=False).pvalue < 0.05)
    welch_large = np.mean(stats.ttest_ind(small, 3 * large, equal_var=False).pvalue < 0.05)


@exercise.problem(
    "P6.5",
    points=[
        "You drew the data, and named your baseline.",
        "You gave the differences in grams, with intervals.",
        "You did not say that Chinstraps and Adelies have been shown to be equal.",
        "You compared the standard deviations, [[least_sd:.0f]] to [[most_sd:.0f]] g.",
        "You named a limit: the birds sampled, or the mixing of the sexes.",
    ],
)
def penguin_masses() -> None:
    """`sns.boxplot(penguins, x="species", y="body_mass")` shows two similar species and one much
    heavier. The model uses the [[birds]] birds that were weighed. With Adelie as the baseline:

    - Adelies average [[adelie:.0f]] g.
    - Chinstraps average [[chinstrap:.0f]] g more, with a 95% interval from [[chinstrap_low:.0f]] to
      [[chinstrap_high:.0f]] g. Any difference is small compared with the weight of a bird.
    - Gentoos average [[gentoo:.0f]] g more, with an interval from [[gentoo_low:.0f]] to
      [[gentoo_high:.0f]] g.

    The three standard deviations run from [[least_sd:.0f]] to [[most_sd:.0f]] g. They are not
    equal, but they differ far too little to affect either conclusion.

    These are differences between means, and the masses of individual birds overlap. They describe
    adults near one Antarctic station, not the species everywhere. Males are heavier than females,
    so some of the spread within each species is due to sex, which chapter 07 shows how to add.
    """
    penguins = lt.load("penguins")
    fit = lt.lm("body_mass ~ species", penguins)
    birds = fit.nobs
    adelie = fit.coef["(Intercept)"]
    chinstrap = fit.coef["speciesChinstrap"]
    gentoo = fit.coef["speciesGentoo"]
    intervals = fit.confint().tidy().set_index("term")
    chinstrap_low = intervals.loc["speciesChinstrap", "conf_low"]
    chinstrap_high = intervals.loc["speciesChinstrap", "conf_high"]
    gentoo_low = intervals.loc["speciesGentoo", "conf_low"]
    gentoo_high = intervals.loc["speciesGentoo", "conf_high"]

    spreads = penguins.groupby("species", observed=True)["body_mass"].std()
    least_sd = spreads.min()
    most_sd = spreads.max()
