"""Model answers to the written problems on the least-squares line."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P2.1",
    points=[
        "You reached $\\hat\\beta = \\sum x_i y_i / \\sum x_i^2$, with no means subtracted.",
        "You showed that it is a minimum, and unique unless every $x_i$ is zero.",
        "You proved that $\\sum x_i e_i = 0$ by substituting the slope.",
        "Your example has residuals whose sum is not zero.",
    ],
)
def through_the_origin() -> None:
    r"""Write $A = \sum x_i^2$, $B = \sum x_i y_i$ and $C = \sum y_i^2$. Multiply out each square
    and add. Then, if $A > 0$, complete the square:

    $$\text{RSS}(b) = C - 2bB + b^2 A = C - \frac{B^2}{A} + A\left(b - \frac{B}{A}\right)^2.$$

    Only the last term depends on $b$. It is zero at $\hat\beta = B/A$, and positive everywhere
    else. So that is the only minimum. If every $x_i$ is zero, then $A = 0$ and all slopes have the
    same RSS.

    The residuals are $e_i = y_i - \hat\beta x_i$. Multiply each by $x_i$, and add:

    $$\sum x_i e_i = B - \hat\beta A = 0.$$

    Take the points $(1, 3)$ and $(2, 1)$. Then $A = 5$ and $B = 5$, so the slope is $1$. The
    residuals are $2$ and $-1$. They satisfy $1 \times 2 + 2 \times (-1) = 0$, but their sum is
    $1$. Only a line with an intercept is certain to have residuals that sum to zero.
    """


@exercise.problem(
    "P2.2",
    points=[
        "You gave the slope in grams per millimetre, as a comparison of different birds' means.",
        "You said that the intercept describes no real bird.",
        "You described $R^2$ as a share of variance, not of birds or of mass.",
        "You declined to predict for the chick, and gave the range of the data.",
    ],
)
def a_line_in_words() -> None:
    """**The slope.** "Among these adult penguins, birds whose flippers are a millimetre longer
    are on average [[slope:.0f]] g heavier. That compares different birds, of three species, and
    does not describe how one bird grows."

    **The intercept.** "The line would give [[intercept:,.0f]] g for a bird with no flippers. That
    number only sets the line at the right level, and has no meaning by itself."

    **R².** "Flipper length accounts for [[r_squared:.0%]] of the variance in these birds' masses. A
    bird's mass typically differs from the overall average by about [[before:.0f]] g, but from the
    line's prediction by only about [[after:.0f]] g."

    **The chick.** "These data cannot say. They cover adults with flippers from [[shortest:.0f]] to
    [[longest:.0f]] mm. At 100 mm the line gives [[chick:.0f]] g, which is impossible. You would
    need to measure chicks."
    """
    birds = lt.load("penguins").dropna(subset=["body_mass", "flipper_len"])
    fit = lt.lm("body_mass ~ flipper_len", birds)
    intercept = fit.coef["(Intercept)"]
    slope = fit.coef["flipper_len"]
    r_squared = fit.r_squared
    before = birds["body_mass"].std()
    after = fit.residuals.std()
    shortest = birds["flipper_len"].min()
    longest = birds["flipper_len"].max()
    chick = intercept + slope * 100


@exercise.problem(
    "P2.3",
    points=[
        "You kept each student's skill, and drew fresh luck for the second test.",
        "You found a gain with no coaching effect, which grows with the role of luck.",
        "You predicted it as $1 - r$ times the group's distance below the mean.",
        "You split the bottom tenth at random, and found a difference near zero.",
    ],
)
def coaching_that_does_nothing() -> None:
    r"""The two tests have the same mean and spread, so the line has slope $r$. A group that was
    $D$ marks below the mean is predicted to be $rD$ below it next time. Its gain is $(1 - r)D$.

    | Luck's SD | r | Gain | Predicted gain | Coached minus uncoached |
    |---|---|---|---|---|
    [[table]]

    The larger the role of luck, the lower $r$ is, and the better useless coaching looks.

    For the last column, chance decides which half of the bottom tenth is coached. Both halves
    regress to the mean equally, so that cancels when we subtract their gains. What remains is the
    true effect, zero, plus random variation from the split: the table gives the mean and standard
    deviation over 1,000 splits. Comparing with the rest of the class would not work, because they
    were not chosen for low marks.
    """
    rng = np.random.default_rng(1)
    rows = []
    for luck in [2, 8, 16]:
        skill = rng.normal(55, 8, size=10_000)
        first = skill + rng.normal(0, luck, size=10_000)
        second = skill + rng.normal(0, luck, size=10_000)
        bottom = first < np.quantile(first, 0.1)
        gains = second[bottom] - first[bottom]

        r = np.corrcoef(first, second)[0, 1]
        predicted = (1 - r) * (first.mean() - first[bottom].mean())

        differences = np.zeros(1000)
        for split in range(1000):
            shuffled = rng.permutation(gains)
            differences[split] = shuffled[:500].mean() - shuffled[500:].mean()
        fair = f"{differences.mean():z.1f} ± {differences.std():.1f}"
        rows.append(f"| {luck} | {r:.2f} | {gains.mean():.1f} | {predicted:.1f} | {fair} |")
    table = "\n".join(rows)


@exercise.problem(
    "P2.4",
    points=[
        "You gave the slope, [[slope:.1f]], in miles per gallon for each thousand pounds.",
        "You noticed the curve in the residuals, which a high $R^2$ does not rule out.",
        "You refitted without single cars, and reported how far the slope moved.",
        "You kept to cars like these, and claimed no cause.",
    ],
)
def weight_and_fuel() -> None:
    """Draw `lt.plot.residuals(fit)`, and then `fit.residuals` against weight.

    "Among these [[n]] cars from a 1974 motoring magazine, those that are a thousand pounds heavier
    average [[fall:.1f]] fewer miles per gallon. Weight accounts for [[r_squared:.0%]] of the
    variance. The result does not depend on any one car: leaving out each in turn gives slopes from
    [[steepest:.1f]] to [[flattest:.1f]].

    "The trend is somewhat curved, though. The mean residual is [[light:+.1f]] for cars under 2,250
    pounds, [[heavy:+.1f]] for the few over 5,000, and [[middle:+.1f]] for those between. The line
    reaches zero at [[zero_at:,.0f]] pounds, so it should not be used beyond the data, or for modern
    cars. Heavy cars also have bigger engines, so the slope is not the effect of weight alone."
    """
    cars = lt.load("mtcars")
    n = len(cars)
    fit = lt.lm("mpg ~ wt", cars)
    slope = fit.coef["wt"]
    fall = -slope
    r_squared = fit.r_squared
    zero_at = 1000 * fit.coef["(Intercept)"] / fall

    slopes = []
    for label in cars.index:
        refit = lt.lm("mpg ~ wt", cars.drop(label))
        slopes.append(refit.coef["wt"])
    steepest = min(slopes)
    flattest = max(slopes)

    light = fit.residuals[cars["wt"] < 2.25].mean()
    middle = fit.residuals[cars["wt"].between(2.25, 5)].mean()
    heavy = fit.residuals[cars["wt"] > 5].mean()
