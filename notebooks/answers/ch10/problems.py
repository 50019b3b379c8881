"""Model answers to the written problems on the analysis of variance."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P10.1",
    points=[
        "You said that the RSS of `y ~ 1` is TSS, and that there are $p - 1$ extra coefficients.",
        "You divided the numerator and the denominator by TSS.",
        "Your formula gave [[F:.2f]] for the chicks.",
        "You said that a large F need not mean a strong relation.",
    ],
)
def f_from_r_squared() -> None:
    r"""The model `y ~ 1` fits the overall mean, so its RSS is TSS. The larger model has $p - 1$
    more coefficients. So

    $$
    F = \frac{(\text{TSS} - \text{RSS})/(p - 1)}{\text{RSS}/(n - p)} .
    $$

    Divide the numerator and the denominator by TSS. By definition, $(\text{TSS} -
    \text{RSS})/\text{TSS}$ is $R^2$, and $\text{RSS}/\text{TSS}$ is $1 - R^2$. That gives the
    formula.

    The chicks have $R^2 = [[r_squared:.4f]]$, $n = [[n]]$ and $p = [[p]]$, so $F = [[F:.2f]]$, as
    in their table.

    For a fixed $R^2$, F grows in proportion to $n - p$. With one predictor, 100,000 observations
    and an $R^2$ of only 0.001, F is about [[large_sample:.0f]]. So F measures the evidence that
    there is *some* relation. It does not measure how strong the relation is.
    """
    fit = lt.lm("weight ~ feed", lt.load("chickwts"))
    r_squared = fit.r_squared
    n = fit.nobs
    p = fit.rank
    F = (r_squared / (p - 1)) / ((1 - r_squared) / (n - p))
    large_sample = (0.001 / 1) / ((1 - 0.001) / (100_000 - 2))


@exercise.problem(
    "P10.2",
    points=[
        "You said that the first student compared all manual cars with all automatics.",
        "You said that the second compared cars with the same number of cylinders.",
        "You explained the difference: most manual cars had small engines.",
        "You gave the two differences, [[overall:.1f]] and [[alike:.1f]] miles a gallon.",
        "You said that neither has shown what a gearbox causes, nor that it does nothing.",
    ],
)
def two_tables() -> None:
    """Both have calculated correctly, but they asked different questions. The first compared
    all the manual cars with all the automatics. The manuals went [[overall:.1f]] miles further on a
    gallon, which is far too much to be chance.

    But most of the manuals had small engines, and most of the automatics had big ones. The second
    student compared only cars with the same number of cylinders. The difference is then
    [[alike:.1f]] miles a gallon, and with so few cars, a difference of that size could be chance.
    It could also be real: the second student has not shown that there is none.

    Neither has shown what would happen if you changed one car's gearbox. The cars differ in other
    ways too, such as their weight. To find out, we would test the same models with both gearboxes.
    """
    cars = lt.load("mtcars")
    overall = lt.lm("mpg ~ am", cars).coef["am"]
    alike = lt.lm("mpg ~ am + factor(cyl)", cars).coef["am"]


@exercise.problem(
    "P10.3",
    points=[
        "With equal sizes, your rate was somewhat above 5%: about [[equal:.0%]].",
        "With the most variable group small, it was far too high: about [[noisy_small:.0%]].",
        "With the most variable group large, it was nearly zero.",
        "You explained that the mean square within groups gives more weight to large groups.",
    ],
)
def unequal_spreads() -> None:
    """All three true means are equal, so the test should reject 5% of the time.

    | Sizes, with the most variable group last | Rejected |
    |---|---|
    | 15, 15, 15 | [[equal:.1%]] |
    | 20, 20, 5 | [[noisy_small:.1%]] |
    | 5, 5, 35 | [[noisy_large:.1%]] |

    The mean square *within* groups is an average of their variances in which large groups have the
    most weight. The mean square *between* groups gives more weight to the variances of small
    groups, because a large group's mean largely determines the overall mean, and so stays close to
    it.

    When the most variable group is small, it increases the numerator of F and adds little to the
    denominator, so the test rejects too often. When it is large, it increases the denominator, and
    the test rejects too seldom. With equal sizes the two mean squares have the same average, and
    the rate is much nearer 5%, though still above it. That is a good reason to plan an experiment
    with equal groups.
    """
    rng = np.random.default_rng(10)
    rates = []
    for sizes in [(15, 15, 15), (20, 20, 5), (5, 5, 35)]:
        # Each column is one experiment, and scipy tests column by column.
        first = rng.normal(0, 1, size=(sizes[0], 4000))
        second = rng.normal(0, 1, size=(sizes[1], 4000))
        third = rng.normal(0, 3, size=(sizes[2], 4000))
        p_values = stats.f_oneway(first, second, third).pvalue
        rates.append(np.mean(p_values < 0.05))
    equal = rates[0]
    noisy_small = rates[1]
    noisy_large = rates[2]


@exercise.problem(
    "P10.4",
    points=[
        "You drew the data, and looked at the interaction first.",
        "You said that the order does not matter, because the design is balanced.",
        "You noticed that the groups with more breaks are more spread out.",
        "You reported the interaction on both scales, with its p-values.",
        "Your conclusion gave numbers of breaks, and did not name one wool as better throughout.",
    ],
)
def wool_and_tension() -> None:
    """`sns.swarmplot(yarn, x="tension", y="breaks", hue="wool", dodge=True)` shows one unusual
    group: wool A at low tension. Every group has nine observations, so the design is balanced, and
    the order of the terms makes no difference.

    Look at the interaction first. It has F = [[raw_f:.2f]] and p = [[raw_p:.3f]]. But the groups'
    standard deviations run from [[least_sd:.1f]] to [[most_sd:.1f]] breaks, and the group with the
    most breaks varies most, as is usual for counts. Logarithms make the spreads more equal. On that
    scale the interaction has p = [[log_p:.3f]], and leaving out one observation can move that
    anywhere from [[least_p:.2f]] to [[most_p:.2f]]. So the evidence for it is modest. Tension is
    clear on either scale: in logs, p = [[tension_p:.4f]].

    For the weaver: avoid wool A at low tension, where it averaged [[a_low:.0f]] breaks against
    [[b_low:.0f]] for wool B. High tension did well with both wools, at [[a_high:.0f]] breaks for A
    and [[b_high:.0f]] for B. Neither wool was better at every tension, and nine looms to a group
    are too few to rank the settings with similar means.
    """
    yarn = lt.load("warpbreaks")
    raw = lt.anova(lt.lm("breaks ~ wool * tension", yarn)).tidy().set_index("term")
    raw_f = raw.loc["wool:tension", "statistic"]
    raw_p = raw.loc["wool:tension", "p_value"]
    logged = lt.anova(lt.lm("log(breaks) ~ wool * tension", yarn)).tidy().set_index("term")
    log_p = logged.loc["wool:tension", "p_value"]
    tension_p = logged.loc["tension", "p_value"]

    p_values = []
    for label in yarn.index:
        refit = lt.lm("log(breaks) ~ wool * tension", yarn.drop(label))
        p_values.append(lt.anova(refit).tidy()["p_value"].iloc[2])  # the interaction's row
    least_p = min(p_values)
    most_p = max(p_values)

    groups = yarn.groupby(["wool", "tension"], observed=True)["breaks"]
    least_sd = groups.std().min()
    most_sd = groups.std().max()
    means = groups.mean()
    a_low = means["A", "L"]
    b_low = means["B", "L"]
    a_high = means["A", "H"]
    b_high = means["B", "H"]
