"""Model answers to the written problems on failed assumptions."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P14.1",
    points=[
        "You saw that the mean holds G shared parts, and n individual parts.",
        "You added the two variances, as the parts are independent.",
        "You divided by the variance for independent rows, and reached 1 + (m − 1)ρ.",
        "You found that 100 stones are worth about [[worth:.0f]].",
    ],
)
def worth_of_a_cluster() -> None:
    r"""Each shared part is counted $m$ times among the $Gm$ observations. So the error of the mean
    is the mean of the $G$ shared parts, plus the mean of the $n$ individual parts. All are
    independent, so the variances add. Since $1/G = m/n$,

    $$
    \operatorname{Var}(\bar y) = \frac{\tau^2}{G} + \frac{\sigma^2}{n}
    = \frac{m\tau^2 + \sigma^2}{n}.
    $$

    One observation has variance $\tau^2 + \sigma^2$, so $n$ independent ones would give
    $(\tau^2 + \sigma^2)/n$. Divide, and split $m\tau^2$ into $\tau^2 + (m - 1)\tau^2$:

    $$
    \frac{m\tau^2 + \sigma^2}{\tau^2 + \sigma^2}
    = 1 + (m - 1)\frac{\tau^2}{\tau^2 + \sigma^2} = 1 + (m - 1)\rho.
    $$

    This factor is called the *design effect*, and $\rho$ is the *intraclass correlation*. For the
    dealers, $\rho = 1/2$ and $m = 10$, so it is [[factor:.1f]]. The 100 stones are worth about
    [[worth:.0f]] independent ones. No number of stones from the same ten dealers could remove the
    term $\tau^2/G$: only more dealers can.
    """
    factor = 1 + (10 - 1) / 2
    worth = 100 / factor


@exercise.problem(
    "P14.2",
    points=[
        "You said that a robust standard error aims to be right, and may be larger or smaller.",
        "You said that the usual one pools the variances of groups outside the comparison.",
        "You found about [[own:.3f]] from the two groups alone.",
        "You said that HC3 still assumes independent rows, which the original data put in doubt.",
    ],
)
def robust_error_in_words() -> None:
    r"""A robust standard error is meant to be right under unequal spread, not to be large. The
    usual one, [[usual:.4f]], pools the variances of all eight groups, though six of them play no
    part in this difference. These two vary least, with standard deviations of [[sd_l2:.3f]] and
    [[sd_l3:.3f]]. Each mean has variance $s^2/n$, and the two variances add:

    $$
    \sqrt{\frac{[[sd_l2:.3f]]^2}{[[n_l2]]} + \frac{[[sd_l3:.3f]]^2}{[[n_l3]]}} \approx [[own:.3f]]
    $$

    HC3 gives [[robust:.4f]], almost the same. There is no mistake.

    The second point claims too much. HC3 allows for unequal variances, but still treats the
    observations as independent. In the original data, neighbouring observations tend to resemble
    each other, and the file does not say which measurements share an animal. If a few animals gave
    them all, the difference might belong to those few, and the true standard error could be far
    larger.
    """
    spider = lt.load("spider")
    pushed = spider[spider["type"] == "push"]
    l2 = pushed.loc[pushed["leg"] == "L2", "friction"]
    l3 = pushed.loc[pushed["leg"] == "L3", "friction"]
    sd_l2, n_l2 = l2.std(), len(l2)
    sd_l3, n_l3 = l3.std(), len(l3)
    own = np.sqrt(sd_l2**2 / n_l2 + sd_l3**2 / n_l3)

    fit = lt.lm("friction ~ type * leg", spider)
    first = {"type": "push", "leg": "L3"}
    second = {"type": "push", "leg": "L2"}
    usual = lt.contrast(fit, first, second).tidy().loc[0, "std_error"]
    robust = lt.contrast(fit, first, second, vcov="HC3").tidy().loc[0, "std_error"]


@exercise.problem(
    "P14.3",
    points=[
        "You found the usual interval too narrow when the small group is the noisy one.",
        "You found it too wide when the large group is the noisy one.",
        "You found HC3 near 95% both times.",
        "You explained that the large group dominates the pooled σ, but the small one the true SE.",
    ],
)
def direction_of_failure() -> None:
    r"""With 300 studies, your shares may differ from these by a few percentage points.

    | The noisy group is | Usual | HC3 |
    |---|---|---|
    | The small one | [[usual_small:.0%]] | [[robust_small:.0%]] |
    | The large one | [[usual_large:.0%]] | [[robust_large:.0%]] |

    The true variance of the difference is $\sigma_1^2/10 + \sigma_2^2/40$, in which the *small*
    group's variance counts most. The pooled $\hat\sigma^2$ averages over observations, so in it the
    *large* group's counts most. When the small group is noisy, the usual interval is therefore too
    narrow. When the large one is, it is too wide, and real differences will often go undetected.

    HC3 gives each group its own variance, and is near 95% both times. Its coverage can be a little
    low when most of the variance is estimated from ten observations.
    """
    rng = np.random.default_rng(14)
    group = np.repeat([0, 1], [10, 40])
    shares = []
    for spreads in ([3, 1], [1, 3]):
        held = {None: 0, "HC3": 0}
        for _ in range(300):
            y = rng.normal(0, np.repeat(spreads, [10, 40]))
            fit = lt.lm("y ~ group", {"y": y, "group": group})
            for vcov in held:
                # The 95% interval holds zero exactly when the p-value is above 5%.
                held[vcov] += fit.tidy(vcov=vcov)["p_value"].iloc[1] > 0.05
        shares.append({"usual": held[None] / 300, "HC3": held["HC3"] / 300})

    usual_small, robust_small = shares[0]["usual"], shares[0]["HC3"]
    usual_large, robust_large = shares[1]["usual"], shares[1]["HC3"]


@exercise.problem(
    "P14.4",
    points=[
        "You compared the groups' spreads before choosing a method.",
        "You let the difference between the wools depend on the tension.",
        "You reported about [[gap:.0f]] breaks, with an interval that allows for unequal spread.",
        "You said that nine rows to a group make any such interval rough.",
        "You asked whether the rows are independent, and how the wools were assigned.",
    ],
)
def breaks_report() -> None:
    r"""There are nine observations in each of six groups, and their spreads are far from equal.
    Wool A at low tension has a standard deviation of [[noisiest:.1f]] breaks, and the least
    variable group [[quietest:.1f]]. Counts often spread more as their mean grows. A logarithm might
    make the spreads equal, but the question asks for a number of breaks. So we keep the scale, fit
    `breaks ~ wool * tension`, and use HC3.

    At low tension, wool A averaged [[gap:.1f]] more breaks, with a 95% interval from [[low:.1f]] to
    [[high:.1f]]. The usual interval, [[usual_low:.1f]] to [[usual_high:.1f]], is too narrow, since
    it pools in the smaller variances of other groups. Even ours is approximate: it rests on two
    variances from nine observations each, and yet uses all the model's residual degrees of freedom.
    Fitted to the low-tension rows alone, the HC3 interval is [[alone_low:.1f]] to
    [[alone_high:.1f]]. So A probably breaks more, by an amount that these data leave very
    uncertain.

    We would want to know whether each row is a separate loom and batch of yarn, and whether the
    wools were given to the looms at random. Rows that share a batch would be a cluster.
    """
    yarn = lt.load("warpbreaks")
    spreads = yarn.groupby(["wool", "tension"], observed=True)["breaks"].std()
    noisiest = spreads.max()
    quietest = spreads.min()

    fit = lt.lm("breaks ~ wool * tension", yarn)
    wool_a = {"wool": "A", "tension": "L"}
    wool_b = {"wool": "B", "tension": "L"}
    robust = lt.contrast(fit, wool_a, wool_b, vcov="HC3").tidy().iloc[0]
    gap = robust["estimate"]
    low, high = robust["conf_low"], robust["conf_high"]
    usual = lt.contrast(fit, wool_a, wool_b).tidy().iloc[0]
    usual_low, usual_high = usual["conf_low"], usual["conf_high"]

    slack = lt.lm("breaks ~ wool", yarn[yarn["tension"] == "L"])
    alone = lt.contrast(slack, {"wool": "A"}, {"wool": "B"}, vcov="HC3").tidy().iloc[0]
    alone_low, alone_high = alone["conf_low"], alone["conf_high"]
