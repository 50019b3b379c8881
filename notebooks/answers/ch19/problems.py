"""Model answers to the written problems on causes and the design of studies."""

import numpy as np
import pandas as pd

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P19.1",
    points=[
        "You used $x_i$ and $1 - x_i$ to pick out the two groups.",
        "You treated only the $x_i$ as random, each with mean $n_1 / n$.",
        "You reached the average effect, without assuming that it is the same for everyone.",
        "You said that unequal chances weight the pupils differently in the two sums.",
    ],
)
def why_a_lottery_works() -> None:
    r"""Multiplying by $x_i$ keeps the treated pupils, and multiplying by $1 - x_i$ keeps the
    others. So the gap is

    $$
    D = \frac{1}{n_1} \sum_{i=1}^n x_i \, y_i(1) - \frac{1}{n_0} \sum_{i=1}^n (1 - x_i) \, y_i(0) .
    $$

    The potential outcomes are fixed, so only the $x_i$ are random. Each is 1 with chance $n_1/n$.
    So $E(x_i) = n_1/n$, and $E(1 - x_i) = n_0/n$. The expected value of a sum is the sum of the
    expected values, which gives

    $$
    E(D) = \frac{1}{n_1} \sum \frac{n_1}{n} y_i(1) - \frac{1}{n_0} \sum \frac{n_0}{n} y_i(0)
    = \frac{1}{n} \sum ( y_i(1) - y_i(0) ) .
    $$

    We needed no normal errors and no straight line. We did assume that a pupil's outcomes do not
    depend on who else is picked, which is only roughly true of classmates.

    If the chances differ between schools, $E(x_i)$ is no longer $n_1/n$ for everyone. Schools with
    a high chance then count more in the first sum, and less in the second. So differences between
    schools enter the gap. The proof still holds within each school, which is why we compare there.
    """


@exercise.problem(
    "P19.2",
    points=[
        "You said that a small p-value rules out chance, but not confounding.",
        "You named a confounder, and gave the adjusted gain of about [[gain:.0f]] points.",
        "You gave the smaller gains when county or spending is held fixed too.",
        "You said that every adjusted figure still rests on assumptions.",
        "You used STAR as evidence of an effect, without carrying its points over to California.",
    ],
)
def note_to_the_board() -> None:
    """Districts with fewer pupils per teacher do score higher, and that is not chance. But they
    also have richer families, and fewer children who are learning English. Hiring teachers will not
    change our families. Among districts with similar families, four pupils fewer per teacher goes
    with about [[gain:.0f]] points more, with a 95% interval from [[least:.1f]] to [[most:.1f]].
    Other reasonable comparisons give less. Within one county, the gain is about [[county_gain:.1f]]
    points. At equal spending per pupil it is about [[budget_gain:.1f]], which could be chance,
    though that compares districts that pay for teachers by spending less on other things.

    Any of these figures is an effect only if the districts compared are alike in every other way
    that matters. The interval does not allow for what nobody measured, such as the parents'
    interest. Tennessee assigned pupils to classes at random, and found that smaller classes really
    did help. But its children were in kindergarten, its cut was about twice ours, and its test was
    different. We have reason to expect some gain, and none to promise 10 points.
    """
    districts = lt.load("caschools")
    districts["ratio"] = districts.students / districts.teachers
    fit = lt.lm("read ~ ratio + english + lunch + log(income)", districts)
    interval = fit.confint(vcov="HC3").tidy().set_index("term").loc["ratio"]
    gain = -4 * fit.coef["ratio"]
    most, least = -4 * interval
    county_gain = -4 * fit.update(". ~ . + county", districts).coef["ratio"]
    budget_gain = -4 * fit.update(". ~ . + expenditure", districts).coef["ratio"]


@exercise.problem(
    "P19.3",
    points=[
        "You found a true total effect of 6, and a true direct effect of 2.",
        "Your unadjusted estimate was near 6, and your adjusted one near [[adjusted:.0f]].",
        "You named the path small → attention ← eagerness → read.",
        "You said that the coin randomised the class, but not the attention.",
    ],
)
def mediator_and_collider() -> None:
    """The direct effect is 2, and attention carries 2 × 2 more, so the total is 6. Randomisation
    leaves no back-door path, and `read ~ small` gives [[total:.1f]].

    But `read ~ small + attention` gives [[adjusted:.1f]], which has the wrong sign. Attention is a
    mediator on one path, and a collider on another: small → attention ← eagerness → read. Adjusting
    for it blocks the first and opens the second. A pupil who gets plenty of attention in a regular
    class is probably eager, and eager pupils read well.

    Adding eagerness blocks that path again, and gives [[repaired:.1f]]. A real study could not do
    that, since eagerness was not recorded. So randomising the treatment is enough for the total
    effect. For a direct effect, we must also adjust for whatever affects both the mediator and the
    response.
    """
    rng = np.random.default_rng(19)
    n = 20_000
    small = rng.integers(0, 2, size=n)
    eagerness = rng.normal(size=n)
    attention = 2 * small + eagerness + rng.normal(size=n)
    read = 430 + 2 * small + 2 * attention + 8 * eagerness + rng.normal(0, 10, size=n)
    pupils = pd.DataFrame({"small": small, "eagerness": eagerness, "attention": attention})
    pupils["read"] = read
    total = lt.lm("read ~ small", pupils).coef["small"]
    adjusted = lt.lm("read ~ small + attention", pupils).coef["small"]
    repaired = lt.lm("read ~ small + attention + eagerness", pupils).coef["small"]


@exercise.problem(
    "P19.4",
    points=[
        "You fitted an interaction, with the schools as blocks and as clusters.",
        "You found effects of about [[poorer:.1f]] with a free lunch, and [[others:.1f]] without.",
        "You judged the difference by its own interval, and not by two separate p-values.",
        "You refitted without each school, or without the most extreme.",
        "You said that class size was randomised, and that poverty was not.",
    ],
)
def who_gains_most() -> None:
    """Boxplots of the scores, by lunch and by class, show a large gap between the lunch groups and
    a modest gain from small classes in each. Family income was fixed before the lottery, so it is
    safe to use. Fit `read ~ small * lunch + school`, and cluster by school.

    A small class added [[poorer:.1f]] points for pupils with a free lunch, and [[others:.1f]] for
    the rest. The difference is [[difference:.1f]], with a 95% interval from [[low:.1f]] to
    [[high:.1f]]. So the data allow a larger gain for either group, and establish
    neither. Leaving out one school at a time gives differences from [[smallest:.1f]] to
    [[largest:.1f]], so no one school decides its sign. A difference between two effects is much
    less precise than their average, and needs a far larger study.

    Each group's effect is causal, since the lottery ran within both. But nobody randomised
    poverty. If the effects do differ, the reason could be anything that goes with it, such as
    the kind of school.
    """
    pupils = lt.load("star").dropna(subset=["read", "lunch"])
    pupils["small"] = np.where(pupils["class"] == "small", 1, 0)
    formula = "read ~ small * lunch + school"
    fit = lt.lm(formula, pupils)
    others = fit.coef["small"]
    difference = fit.coef["small:lunchfree"]
    poorer = others + difference
    picks_interaction = np.where(fit.coef.index == "small:lunchfree", 1, 0)
    tested = lt.glht(fit, [picks_interaction], vcov=lt.cluster(pupils.school))
    low, high = tested.confint().tidy().loc[0, ["conf_low", "conf_high"]]

    differences = []
    for school in pupils.school.unique():
        refit = lt.lm(formula, pupils[pupils.school != school])
        differences.append(refit.coef["small:lunchfree"])
    smallest, largest = min(differences), max(differences)
