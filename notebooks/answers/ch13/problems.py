"""Model answers to the written problems on transforms."""

import numpy as np
import pandas as pd

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P13.1",
    points=[
        "You turned each multiplication into the addition of a constant.",
        "You found that the slope is unchanged, and gave the new intercept.",
        "You said that the residuals and their standard error are unchanged.",
        "You showed that log(cy + 1) is not log(y + 1) plus a constant.",
    ],
)
def change_of_units() -> None:
    r"""Call the new values $x' = ax$ and $y' = cy$. Then $\log x' = \log a + \log x$ and
    $\log y' = \log c + \log y$. Start from the old fit, and substitute for $\log x$ and $\log y$:

    $$
    \begin{aligned}
    \log y_i &= \hat\beta_0 + \hat\beta_1 \log x_i + e_i \\
    \log y'_i - \log c &= \hat\beta_0 + \hat\beta_1 (\log x'_i - \log a) + e_i \\
    \log y'_i &= (\hat\beta_0 + \log c - \hat\beta_1 \log a) + \hat\beta_1 \log x'_i + e_i
    \end{aligned}
    $$

    The same steps turn *any* line in the old units into one in the new, with the same residuals.
    So the best old line becomes the best new one. The slope is still $\hat\beta_1$, and the
    intercept is $\hat\beta_0 + \log c - \hat\beta_1 \log a$. The residuals and $\hat\sigma$ do not
    change. An elasticity has no units.

    With an added 1, the change of units adds $\log(cy + 1) - \log(y + 1)$. That is 0 at $y = 0$,
    and nears $\log c$ for large $y$. It is not a constant, so the intercept cannot absorb it, and
    the slope depends on the units.
    """


@exercise.problem(
    "P13.2",
    points=[
        "You exponentiated, and found ratios of [[alone:.2f]] and [[same_weight:.2f]].",
        "You said that only the second compares stones of the same weight.",
        "You showed that the flawless stones in this list tend to be small.",
        "You spoke of typical prices, or geometric means, and not of means.",
    ],
)
def flawless_in_words() -> None:
    r"""To the shopper: "In this list, a typical flawless stone costs only [[alone:.0%]] as much as
    a typical stone of the worst grade. That does not make them cheap, because the flawless ones are
    mostly tiny. Their median weight is [[clear_size:.2f]] carats, against [[flawed_size:.2f]] for
    the worst grade. Compare two stones *of the same weight*, and the flawless one typically costs
    [[same_weight:.2f]] times as much."

    Both ratios are right, for different questions. The first mixes the effect of clarity with that
    of size, and size matters more. Someone who has chosen a size wants the second. Each is a ratio
    of geometric means, and neither holds colour or cut fixed.
    """
    diamonds = lt.load("diamonds")
    coding = {"clarity": "treatment"}
    short = lt.lm("log(price) ~ clarity", diamonds, contrasts=coding)
    full = lt.lm("log(price) ~ log(carat) + clarity", diamonds, contrasts=coding)
    alone = np.exp(short.coef["clarityIF"])
    same_weight = np.exp(full.coef["clarityIF"])

    sizes = diamonds.groupby("clarity", observed=True)["carat"].median()
    clear_size = sizes["IF"]
    flawed_size = sizes["I1"]


@exercise.problem(
    "P13.3",
    points=[
        "You found that the plain back-transform is too low in every case.",
        "You found that smearing works when the spreads are equal.",
        "With unequal spreads, you found it too high for one group and too low for the other.",
        "You proposed a factor for each group, or a model on the original scale.",
    ],
)
def when_smearing_fails() -> None:
    r"""Your figures will differ a little with the seed.

    | Spreads | Group | Mean of y | Plain | Smeared |
    |---|---|---|---|---|
    | Equal | A | [[mean_a:.1f]] | [[plain_a:.1f]] | [[smeared_a:.1f]] |
    | Equal | B | [[mean_b:.1f]] | [[plain_b:.1f]] | [[smeared_b:.1f]] |
    | Unequal | Small SD | [[mean_quiet:.1f]] | [[plain_quiet:.1f]] | [[smeared_quiet:.1f]] |
    | Unequal | Large SD | [[mean_noisy:.1f]] | [[plain_noisy:.1f]] | [[smeared_noisy:.1f]] |

    The plain back-transform estimates the median, $\exp(3)$, every time. With equal spreads, one
    smearing factor raises it to the mean.

    A group's true mean is $\exp(3 + \sigma^2/2)$, so with unequal spreads the groups need different
    factors. The single factor is their average: far too large for the group with the small SD, and
    too small for the other. Worse, the log model reports no difference between two groups whose
    means differ greatly.

    Use each group's own residuals for its factor. Or, if the question is about means, fit $y$
    itself and allow for the unequal spread, as chapter 14 does.
    """
    rng = np.random.default_rng(13)
    group = np.repeat(["A", "B"], 5000)
    tables = []
    for spreads in ([1, 1], [0.5, 1.5]):
        y = np.exp(rng.normal(3, np.repeat(spreads, 5000)))
        study = pd.DataFrame({"group": group, "y": y})
        fit = lt.lm("log(y) ~ group", study)
        study["plain"] = np.exp(fit.fitted)
        study["smeared"] = study["plain"] * np.exp(fit.residuals).mean()
        tables.append(study.groupby("group").mean())

    equal, unequal = tables
    mean_a, mean_b = equal.loc["A", "y"], equal.loc["B", "y"]
    plain_a, plain_b = equal.loc["A", "plain"], equal.loc["B", "plain"]
    smeared_a, smeared_b = equal.loc["A", "smeared"], equal.loc["B", "smeared"]
    mean_quiet, mean_noisy = unequal.loc["A", "y"], unequal.loc["B", "y"]
    plain_quiet, plain_noisy = unequal.loc["A", "plain"], unequal.loc["B", "plain"]
    smeared_quiet, smeared_noisy = unequal.loc["A", "smeared"], unequal.loc["B", "smeared"]


@exercise.problem(
    "P13.4",
    points=[
        "You took logs of all three variables.",
        "You compared the slopes with 2 and 1, and not with zero.",
        "You checked the residuals, and the most influential tree.",
        "You back-transformed a prediction interval, to about [[lower:.0f]] to [[upper:.0f]].",
        "You did not claim that the powers prove a tree to be a cone.",
    ],
)
def tree_as_a_cone() -> None:
    r"""If $V = k D^2 H$, then $\log V = \log k + 2 \log D + \log H$. So we fit the log of the
    volume to the logs of the diameter and the height, and expect slopes of 2 and 1.

    The slope for diameter is [[diameter:.2f]], and that for height [[height:.2f]]. One F test of
    both values gives p = [[p_value:.2f]], so the data agree with them. The second is estimated
    imprecisely: its interval runs from [[height_low:.2f]] to [[height_high:.2f]]. The residuals
    show no clear bend or fan, and the largest Cook's distance is [[largest:.2f]].

    The new tree lies within the data. Its predicted median volume is [[volume:.1f]] cubic feet,
    with a 95% prediction interval from [[lower:.1f]] to [[upper:.1f]].

    The powers do not prove that a tree is a cone. A cylinder has the same ones, and differs only in
    $k$. These trees hold about [[filled:.0%]] of the cylinder around them, where a cone would hold
    a third.
    """
    trees = lt.load("trees")
    fit = lt.lm("log(Volume) ~ log(Girth) + log(Height)", trees)
    diameter = fit.coef["log(Girth)"]
    height = fit.coef["log(Height)"]
    p_value = lt.f_test(fit, [[0, 1, 0], [0, 0, 1]], rhs=[2, 1]).p_value
    ends = fit.confint().tidy().set_index("term").loc["log(Height)"]
    height_low, height_high = ends["conf_low"], ends["conf_high"]
    largest = fit.influence()["cooks_d"].max()

    new_tree = {"Girth": [15], "Height": [80]}
    in_feet = fit.predict(new_tree, interval="prediction", scale="response").iloc[0]
    volume, lower, upper = in_feet["fit"], in_feet["lower"], in_feet["upper"]

    radius = trees["Girth"] / 12 / 2  # in feet
    cylinder = np.pi * radius**2 * trees["Height"]
    filled = (trees["Volume"] / cylinder).mean()
