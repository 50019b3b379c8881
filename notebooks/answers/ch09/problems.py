"""Model answers to the written problems on interactions."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P9.1",
    points=[
        r"You set the gap to zero, and found $x = -\beta_2 / \beta_3$.",
        "You noted that parallel lines have no single crossing point.",
        "Your variance has the covariance term, $2 x V_{23}$.",
        "You found its minimum at $x = -V_{23} / V_{33}$.",
    ],
)
def where_lines_cross() -> None:
    r"""The gap between the lines is $\beta_2 + \beta_3 x$, which is zero at
    $x = -\beta_2 / \beta_3$. If $\beta_3 = 0$, the lines are parallel, and there is no such point.

    The estimated gap is a contrast, with $c = (0, 0, 1, x)$. So its variance is

    $$
    c^\top V c = V_{22} + 2 x V_{23} + x^2 V_{33} .
    $$

    This is a parabola in $x$ that opens upwards. Its derivative, $2 V_{23} + 2 x V_{33}$, is zero
    at $x = -V_{23} / V_{33}$, so the gap is most precise there.

    For Davis's data, that is at [[most_precise:.1f]] cm, between the two sexes' mean heights. The
    fitted lines cross at [[crossing:.0f]] cm. The shortest man is [[shortest_man]] cm tall, so the
    crossing is an extrapolation, and no evidence that short men are lighter than short women.
    """
    people = lt.load("davis")
    people.loc[11, ["weight", "height"]] = [57, 166]
    fit = lt.lm("weight ~ height * sex", people)
    crossing = -fit.coef["sexM"] / fit.coef["height:sexM"]
    V = fit.vcov.to_numpy()
    most_precise = -V[2, 3] / V[3, 3]
    shortest_man = people.loc[people["sex"] == "M", "height"].min()


@exercise.problem(
    "P9.2",
    points=[
        "You gave the differences: one day saved for the young, and three for the old.",
        "You gave the ratios: three quarters at both ages.",
        "You said that there is an interaction in days, and none in log days.",
        "You chose differences for the clinic, and gave the reason.",
    ],
)
def better_for_the_old() -> None:
    r"""The drug saves the young $4 - 3 = 1$ day, and the old $12 - 9 = 3$ days. Measured in days,
    treatment and age interact, and the first doctor is right.

    The drug also multiplies the length of the illness by $3/4$ among the young, and by $9/12 = 3/4$
    among the old. The logarithm of the mean falls by the same amount at both ages, so on that scale
    there is no interaction, and the second doctor is right. More data could not resolve their
    disagreement, because it is about the scale, and not about the facts.

    A clinic that wants to prevent as many days of illness as it can needs the differences. A dose
    saves three times as many days when it goes to an old patient. The constant ratio may be more
    useful to someone who asks how the drug works, or who must predict its effect in a new group.
    """


@exercise.problem(
    "P9.3",
    points=[
        "You found the average effect about [[average_power:.0%]] of the time.",
        "You found the interaction only about [[interaction_power:.0%]] of the time.",
        "You saw that the difference has twice the standard error of the average.",
        "You found that exactly one significant effect is common even with no interaction.",
    ],
)
def interactions_need_data() -> None:
    r"""Each simple effect has standard error $\sigma\sqrt{2/20}$. Their average has $1/\sqrt{2}$
    times that, and their difference has $\sqrt{2}$ times that, or twice the average's.

    The average effect is significant in [[average_power:.0%]] of the experiments. The interaction
    is significant in only [[interaction_power:.0%]], although one effect is double the other. So a
    study that is large enough to find an effect may say very little about an interaction, and a
    large p-value for one is weak evidence that there is none.

    Exactly one simple effect is significant in [[split_unequal:.0%]] of these experiments. But that
    also happens in [[split_equal:.0%]] of the experiments whose two effects are identical. Used as
    a test of interaction, it would have that rate of false positives, in place of 5%.
    """
    rng = np.random.default_rng(9)
    # The errors of 2,000 experiments, each with 4 groups of 20 observations.
    errors = rng.normal(size=(2000, 4, 20))
    mean_errors = errors.mean(axis=2)
    sigma_hat = np.sqrt(errors.var(axis=2, ddof=1).mean(axis=1))
    se = sigma_hat * np.sqrt(2 / 20)
    cut_off = stats.t.ppf(0.975, 80 - 4)

    first = 0.5 + mean_errors[:, 1] - mean_errors[:, 0]
    second = 1 + mean_errors[:, 3] - mean_errors[:, 2]
    average = (first + second) / 2
    average_power = np.mean(np.abs(average) > cut_off * se / np.sqrt(2))
    interaction_power = np.mean(np.abs(second - first) > cut_off * se * np.sqrt(2))

    first_found = np.abs(first) > cut_off * se
    second_found = np.abs(second) > cut_off * se
    split_unequal = np.mean(first_found != second_found)
    # The same experiments, with the second effect lowered to equal the first.
    equal_found = np.abs(second - 0.5) > cut_off * se
    split_equal = np.mean(first_found != equal_found)


@exercise.problem(
    "P9.4",
    points=[
        "You drew an interaction plot, and made dose a factor.",
        "You gave juice minus acid at each dose, with a standard error or an interval.",
        "You tested a difference between those effects, and did not just compare their p-values.",
        "You repeated the test with HC3, and with the logarithm of the response.",
        "You did not claim that the two methods are equal at the highest dose.",
    ],
)
def juice_against_acid() -> None:
    """`sns.pointplot(teeth, x="dose", y="len", hue="supp")` shows two rising lines that meet at the
    highest dose. Juice minus acid is [[low:.2f]] at the lowest dose, [[middle:.2f]] at the middle
    one, and [[high:.2f]] at the highest. Each has a standard error of [[se:.2f]], so at the highest
    dose a difference of about three units either way is still plausible.

    To ask whether the advantage changes, test a difference of differences. It is smaller by
    [[change:.2f]] at the highest dose than at the lowest, with p = [[usual_p:.3f]]. Allowing for
    unequal spread with HC3 gives p = [[robust_p:.3f]]. For `log(len)`, p = [[log_p:.4f]]. So the
    conclusion does not depend on equal variances, nor on the scale: logarithms strengthen it,
    because the same gap is a larger *ratio* when the cells are short.

    Juice gives longer cells at the two lower doses, and there is moderate evidence that its
    advantage is smaller at the highest. Three doses make three pairs, and we tested only one. If we
    chose that pair after seeing the plot, we should adjust for all three, for example by
    multiplying its p-values by three (Bonferroni's method). Chapter 10 tests all the doses at once.
    """
    teeth = lt.load("toothgrowth")
    teeth["supp"] = lt.relevel(teeth["supp"], "VC")
    fit = lt.lm("len ~ supp * factor(dose)", teeth)
    doses = [0.5, 1, 2]
    effects = lt.contrast(fit, {"supp": "OJ", "dose": doses}, {"supp": "VC", "dose": doses}).tidy()
    low = effects["estimate"].iloc[0]
    middle = effects["estimate"].iloc[1]
    high = effects["estimate"].iloc[2]
    se = effects["std_error"].iloc[0]

    # The last coefficient is the highest dose's effect minus the lowest's.
    change = -fit.coef.iloc[-1]
    usual_p = fit.tidy()["p_value"].iloc[-1]
    robust_p = fit.tidy(vcov="HC3")["p_value"].iloc[-1]
    log_fit = lt.lm("log(len) ~ supp * factor(dose)", teeth)
    log_p = log_fit.tidy()["p_value"].iloc[-1]
