"""Model answers to the written problems on collinearity."""

import numpy as np
import pandas as pd

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P11.1",
    points=[
        "You multiplied the two matrices, and got the identity.",
        "You found σ²/(1 − r²) for one slope, and recognised the VIF in it.",
        "You found 2σ²/(1 + r) for the sum, and 2σ²/(1 − r) for the difference.",
        "You said that the sum stays precise as r nears 1, while the other two do not.",
    ],
)
def sum_and_difference() -> None:
    r"""First the inverse. Multiplying row by column,

    $$
    \begin{pmatrix} 1 & r \\ r & 1 \end{pmatrix}
    \begin{pmatrix} 1 & -r \\ -r & 1 \end{pmatrix}
    = \begin{pmatrix} 1 - r^2 & 0 \\ 0 & 1 - r^2 \end{pmatrix},
    $$

    and dividing by $1 - r^2$ leaves the identity. So for any $c = (c_1, c_2)$,

    $$
    \operatorname{Var}(c^\top\hat\beta) = \sigma^2\, \frac{c_1^2 - 2 r c_1 c_2 + c_2^2}{1 - r^2}.
    $$

    Put in each $c$, and use $1 - r^2 = (1 - r)(1 + r)$.

    - One slope has $c = (1, 0)$, which gives $\sigma^2 / (1 - r^2)$: that is $\sigma^2$ times
      the VIF.
    - The sum has $c = (1, 1)$. The numerator is $2(1 - r)$, which leaves $2\sigma^2 / (1 + r)$.
    - The difference has $c = (1, -1)$. The numerator is $2(1 + r)$, which leaves $2\sigma^2 / (1 -
      r)$.

    As $r$ approaches 1, the variances of one slope and of the difference grow without limit. That
    of the sum *falls*, from $2\sigma^2$ at $r = 0$ towards $\sigma^2$. The data show well what
    happens when both predictors rise together, because they nearly always vary together.
    """


@exercise.problem(
    "P11.2",
    points=[
        "You said that each t test holds the other two engine measures fixed.",
        "You showed the multicollinearity, by VIFs or correlations.",
        "You tested the three together, and found F = [[f_value:.2f]] with p = [[p_value:.4f]].",
        "You concluded that the engine is related to economy, without choosing one measure.",
    ],
)
def engine_in_words() -> None:
    r"""It is true that none of the three reaches 5%: the smallest p-value is [[smallest_p:.3f]].
    But each t test asks whether one measure adds anything *when the other two are already in the
    model*. Large engines tend to have more cylinders and more power, so each can nearly replace the
    others. The VIFs run from [[least_vif:.1f]] to [[most_vif:.1f]].

    The colleague's claim is about all three at once, so it needs an F test against the model with
    weight alone. That gives $F = [[f_value:.2f]]$ and p = [[p_value:.4f]]. Among cars of one
    weight, the engine is associated with fuel economy. These 32 cars cannot say which of its three
    measures accounts for this.
    """
    cars = lt.load("mtcars")
    full = lt.lm("mpg ~ wt + disp + hp + cyl", cars)
    engine = ["disp", "hp", "cyl"]
    smallest_p = full.tidy().set_index("term").loc[engine, "p_value"].min()
    vifs = lt.vif(full).tidy().set_index("term").loc[engine, "vif"]
    least_vif = vifs.min()
    most_vif = vifs.max()

    weight_alone = lt.lm("mpg ~ wt", cars)
    together = lt.anova(weight_alone, full).tidy().iloc[1]
    f_value = together["statistic"]
    p_value = together["p_value"]


@exercise.problem(
    "P11.3",
    points=[
        "You kept the predictors fixed, and drew new noise each time.",
        "With both predictors, your slopes averaged about 1, and coverage was about 95%.",
        "With x2 dropped, your slopes varied less, but averaged about [[mean_short:.1f]].",
        "You explained that the short model estimates a different quantity.",
    ],
)
def dropping_a_predictor() -> None:
    r"""Your figures will differ a little with the seed.

    | Model | Mean slope | SD | Coverage of 1 |
    |---|---|---|---|
    | `y ~ x1 + x2` | [[mean_both:.2f]] | [[sd_both:.2f]] | [[covered_both:.0%]] |
    | `y ~ x1` | [[mean_short:.2f]] | [[sd_short:.2f]] | [[covered_short:.0%]] |

    The full model's slope is imprecise but unbiased. The short model's is precise, but far from 1.
    By the formula for omitted-variable bias in chapter 07, its slope is that of `x1` plus that of
    `x2` times the slope of `x2` on `x1`, which comes to [[target:.2f]] for these predictors.

    So dropping `x2` solved nothing. It replaced our question with an easier one: how does `y`
    change with `x1`, when `x2` is allowed to move along with it?
    """
    rng = np.random.default_rng(11)
    x1 = rng.normal(size=50)
    x2 = 0.9 * x1 + np.sqrt(1 - 0.9**2) * rng.normal(size=50)
    target = 1 + lt.lm("x2 ~ x1", {"x1": x1, "x2": x2}).coef["x1"]

    records = []
    for _ in range(200):
        study = {"x1": x1, "x2": x2, "y": x1 + x2 + rng.normal(size=50)}
        for formula in ("y ~ x1 + x2", "y ~ x1"):
            fit = lt.lm(formula, study)
            ends = fit.confint().tidy().iloc[1]
            held = ends["conf_low"] <= 1 <= ends["conf_high"]
            records.append({"model": formula, "slope": fit.coef["x1"], "held": held})

    results = pd.DataFrame(records)
    both = results[results["model"] == "y ~ x1 + x2"]
    short = results[results["model"] == "y ~ x1"]
    mean_both, sd_both = both["slope"].mean(), both["slope"].std()
    mean_short, sd_short = short["slope"].mean(), short["slope"].std()
    covered_both, covered_short = both["held"].mean(), short["held"].mean()


@exercise.problem(
    "P11.4",
    points=[
        "You tabulated species against island before fitting.",
        "You saw that only the Adelies can compare islands.",
        "You gave an interval for the differences, and not only a p-value.",
        "You said that nothing can be learnt about islands for the other two species.",
    ],
)
def islands_and_species() -> None:
    r"""The table of counts shows that all the Gentoos are from Biscoe, and all the Chinstraps from
    Dream. Only the Adelies were weighed on more than one island, so all the information about
    islands comes from those [[birds]] birds.

    Ignoring species, Biscoe's birds are [[raw_gap:.0f]] g heavier than Dream's. That is because the
    Gentoos, which are heavy, all come from Biscoe. Among the Adelies, the F test of island gives p
    = [[p_value:.2f]]. The three Tukey intervals all lie within [[widest:.0f]] g of zero, for birds
    that average [[mean_mass:.0f]] g. So any difference between islands is small, for Adelies in
    these years.

    `body_mass ~ species + island` has full rank, and will predict the mass of a Gentoo on Dream.
    It can do so only by assuming that islands affect every species alike. The model with the
    interaction drops that assumption, and has `NA` for all [[missing]] interaction coefficients:
    the data cannot check it.
    """
    penguins = lt.load("penguins").dropna(subset="body_mass")
    counts = pd.crosstab(penguins["species"], penguins["island"])
    raw_gap = -lt.lm("body_mass ~ island", penguins).coef["islandDream"]

    adelies = penguins[penguins["species"] == "Adelie"]
    birds = len(adelies)
    mean_mass = adelies["body_mass"].mean()
    fit = lt.lm("body_mass ~ island", adelies)
    p_value = lt.anova(fit).tidy().loc[0, "p_value"]
    ends = lt.pairwise(fit, "island").tidy()[["conf_low", "conf_high"]]
    widest = np.ceil(ends.abs().to_numpy().max())

    missing = lt.lm("body_mass ~ species * island", penguins).coef.isna().sum()
