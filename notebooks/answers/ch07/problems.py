"""Model answers to the written problems on several variables."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P7.1",
    points=[
        "You showed that removing $z$ from $x$ only subtracts the mean of $x$.",
        "You reached the formula for the slope of `y ~ x`.",
        r"You saw that $\tilde x^\top \tilde x$ is the same in both models, but not $\hat\sigma$.",
        "You said that the standard error falls if $z$ predicts $y$ well.",
    ],
)
def uncorrelated_predictors() -> None:
    r"""To find $\tilde x$, regress $x$ on $z$ and keep the residuals. The correlation is zero, so
    that line has slope zero, and its fitted values all equal $\bar x$. So
    $\tilde x_i = x_i - \bar x$. The chapter showed that the theorem's numerator can be written
    $\tilde x^\top y$, which gives

    $$
    \hat\beta_x = \frac{\sum (x_i - \bar x) \, y_i}{\sum (x_i - \bar x)^2} .
    $$

    The deviations $x_i - \bar x$ sum to zero, so replacing $y_i$ by $y_i - \bar y$ changes nothing.
    This is then the slope of `y ~ x`.

    In both models, the standard error is $\hat\sigma / \sqrt{\sum (x_i - \bar x)^2}$. Only
    $\hat\sigma$ differs. If $z$ predicts $y$ well, adding it reduces the RSS, and so the standard
    error. If $z$ does not, the standard error hardly changes, and may rise a little. That is why
    experimenters adjust for good predictors that were measured before the treatment, even when
    those are balanced between the groups.
    """


@exercise.problem(
    "P7.2",
    points=[
        "You said that these men really are [[whole:.1f]] kg heavier, on average.",
        "You said that [[adjusted:.1f]] kg compares men and women of the same height.",
        "You called height a mediator, and not a confounder.",
        "You limited the claim to people like those measured.",
    ],
)
def two_gaps() -> None:
    """The men in this study really are [[whole:.1f]] kg heavier than the women, on average. Someone
    who sets the load limit of a lift needs that figure.

    The smaller difference, [[adjusted:.1f]] kg, answers another question: how much heavier is a man
    than a woman *of the same height*? The other [[through_height:.1f]] kg is accounted for by the
    men's being [[taller:.1f]] cm taller. That part is real too. Height does not cause a person's
    sex, so it is not a confounder. It is a mediator: one of the ways in which sex affects weight.

    Both figures come from adults who exercise, and need not hold for everyone.
    """
    people = lt.load("davis")
    people.loc[11, ["weight", "height"]] = [57, 166]
    whole = lt.lm("weight ~ sex", people).coef["sexM"]
    adjusted = lt.lm("weight ~ height + sex", people).coef["sexM"]
    through_height = whole - adjusted
    taller = lt.lm("height ~ sex", people).coef["sexM"]


@exercise.problem(
    "P7.3",
    points=[
        "You named the roles, in order: confounder, mediator, collider.",
        "With the confounder, only the adjusted model was near 1.",
        "With the mediator and the collider, only the unadjusted model was near 1.",
        "You said that the choice comes from how the data arose, not from the fit.",
    ],
)
def three_third_variables() -> None:
    """The total effect of $x$ is 1 each time. Here is its estimated coefficient.

    | Role of $z$ | `y ~ x` | `y ~ x + z` |
    |---|---|---|
    | 1. Confounder | [[confounder_out:.2f]] | [[confounder_in:.2f]] |
    | 2. Mediator | [[mediator_out:.2f]] | [[mediator_in:.2f]] |
    | 3. Collider | [[collider_out:.2f]] | [[collider_in:.2f]] |

    1. $z$ causes both. Leaving it out causes omitted-variable bias, so we must adjust.
    2. All of the effect of $x$ passes through $z$. Holding $z$ fixed blocks it.
    3. $z$ is caused by both. Among observations with the same $z$, a larger $x$ must be offset by a
       smaller $y$. Here that happens to cancel the real effect.

    In every case $z$ predicts $y$ well, and adding it raises $R^2$. So a better fit is no reason to
    adjust. Only knowing how the data arose can decide.
    """
    rng = np.random.default_rng(7)

    z = rng.normal(size=5000)
    x = z + rng.normal(size=5000)
    y = x + 2 * z + rng.normal(size=5000)
    data = {"x": x, "y": y, "z": z}
    confounder_out = lt.lm("y ~ x", data).coef["x"]
    confounder_in = lt.lm("y ~ x + z", data).coef["x"]

    x = rng.normal(size=5000)
    z = x + rng.normal(size=5000)
    y = z + rng.normal(size=5000)
    data = {"x": x, "y": y, "z": z}
    mediator_out = lt.lm("y ~ x", data).coef["x"]
    mediator_in = lt.lm("y ~ x + z", data).coef["x"]

    x = rng.normal(size=5000)
    y = x + rng.normal(size=5000)
    z = x + y + rng.normal(size=5000)
    data = {"x": x, "y": y, "z": z}
    collider_out = lt.lm("y ~ x", data).coef["x"]
    collider_in = lt.lm("y ~ x + z", data).coef["x"]


@exercise.problem(
    "P7.4",
    points=[
        "You gave both slopes, [[alone:.2f]] and [[adjusted:.2f]] points per year of education.",
        "You found the difference as income's coefficient times its slope on education.",
        "You refitted without the most extreme occupations, or without each in turn.",
        "You saw that income may be a mediator, and tied each slope to a question.",
        "You spoke of occupations, not of people, and did not claim to have shown a cause.",
    ],
)
def education_and_prestige() -> None:
    """`sns.scatterplot(jobs, x="education", y="prestige", hue="income")` shows a strong, roughly
    straight rise. Occupations with one more year of education average [[alone:.2f]] points more
    prestige. Among occupations of equal income, the figure is [[adjusted:.2f]].

    A year of education is associated with [[dollars_per_year:.0f]] dollars more income, and each
    thousand dollars with [[per_thousand:.2f]] points at equal education. Their product is
    [[borrowed:.2f]] points, which is exactly the difference between the two slopes.

    Leaving out each occupation in turn moves the adjusted slope only between [[least:.2f]] and
    [[most:.2f]], so no single one decides the result. A few very high incomes do suggest a log
    scale for income, as chapter 13 explains.

    If schooling raises an occupation's pay, and pay raises its prestige, then income is a mediator.
    Report the first slope for the whole association, and the second to ask whether education
    matters apart from pay. Neither says what another year of school would do for one person: the
    observations are occupations, and there may be common causes that nobody measured.
    """
    jobs = lt.load("prestige")
    alone = lt.lm("prestige ~ education", jobs).coef["education"]
    both = lt.lm("prestige ~ education + income", jobs)
    adjusted = both.coef["education"]
    dollars_per_year = lt.lm("income ~ education", jobs).coef["education"]
    per_thousand = 1000 * both.coef["income"]
    borrowed = both.coef["income"] * dollars_per_year

    slopes = []
    for label in jobs.index:
        refit = lt.lm("prestige ~ education + income", jobs.drop(label))
        slopes.append(refit.coef["education"])
    least = min(slopes)
    most = max(slopes)
