"""Drawn questions on interactions."""

import math
from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, SURVEYS, near, pick, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _signed(rng: np.random.Generator, size: float, decimals: int = 1) -> float:
    return pick(rng, (-1, 1)) * near(rng, size, decimals, share=0.3)


def _two_by_three(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, level = sorted(rng.choice(story.levels, 2, replace=False).tolist())
    usual, *later = story.settings
    intercept, main = near(rng, story.y.mean), _signed(rng, 1.5 * story.y.sd)
    steps = [_signed(rng, size * story.y.sd) for size in (1, 2)]
    products = [_signed(rng, story.y.sd) for _ in later]
    asked = whole(rng, 0, 1)
    setting, step, product = later[asked], steps[asked], products[asked]
    term, terms = story.factor + level, [story.other + name for name in later]
    names = ["(Intercept)", term, *terms, *(f"{term}:{name}" for name in terms)]
    table = exhibits.table({"Estimate": [intercept, main, *steps, *products]}, names)
    return vars(story) | locals()


@exercise.drawn(
    "D9.1",
    draw=_two_by_three,
    question="""
    For some [[cases]], [[y]] is fitted to [[factor]], [[other]] and their interaction. The coding
    is treatment coding, with the baselines “[[baseline]]” and “[[usual]]”.

    [[table]]

    Where [[other]] is “[[setting]]”, give the fitted mean for “[[level]]”, and then the difference
    “[[level]]” minus “[[baseline]]”.
    """,
    labels=("fitted mean", "difference"),
    hints=[
        "An interaction's column is 1 only where both of its conditions hold.",
        "Write each of the two means as a sum of coefficients, and see what cancels.",
    ],
)
def simple_effect(intercept: float, main: float, step: float, product: float) -> object:
    """At “[[setting]]”, the mean for “[[baseline]]” is $[[intercept]] + [[step:()]] = [[lower]]$.

    Moving to “[[level]]” adds its own coefficient, and the interaction too. So the
    difference is $[[main]] + [[product:()]] = [[difference]]$.

    The mean for “[[level]]” is $[[lower]] + [[difference:()]] = [[mean]]$.
    """
    lower, difference = intercept + step, round(main + product, 1)
    mean = lower + difference
    return mean, difference


simple_effect.mistake(
    lambda mean, main: (mean, main),
    "The main effect's coefficient is the difference at the other factor's baseline only.",
    reread="A common mistake: reading a main effect on its own",
)
simple_effect.mistake(
    lambda mean, product: (mean, product),
    "The interaction says how much the difference changes from the baseline's, not what it is.",
    reread="Push against pull on one leg",
)
simple_effect.mistake(
    lambda lower, main: (lower + main, main),
    "You left out the interaction. Its column is 1 for this group, as both conditions hold.",
    reread="An interaction is a product of columns",
)


def _two_lines(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    centre = round(near(rng, story.x.mean))
    slope, product = near(rng, 0.6 * story.steepest, 2), _signed(rng, 0.3 * story.steepest, 2)
    intercept = round(near(rng, story.y.mean) - slope * centre, 1)
    main = round(_signed(rng, 0.6 * story.y.sd) - product * centre, 1)
    term = story.factor + story.second
    names = ["(Intercept)", "x", term, f"x:{term}"]
    table = exhibits.table({"Estimate": [intercept, slope, main, product]}, names)
    return vars(story) | locals()


@exercise.drawn(
    "D9.2",
    draw=_two_lines,
    question="""
    For some [[cases]], [[y]] is fitted to $x$, which is [[x]], with a separate line for each
    [[factor]]. The baseline is “[[first]]”.

    [[table]]

    The model is fitted again with $x - [[centre]]$ in place of $x$. Give its four coefficients, in
    the order of the table.
    """,
    labels=("intercept", "slope of x", "coefficient of [[factor]]", "interaction"),
    hints=[
        "The two lines stay where they are. Only the place that is called zero moves.",
        "Which coefficients describe the lines at zero, and which describe their slopes?",
    ],
)
def move_the_zero(
    intercept: float, slope: float, main: float, product: float, centre: int
) -> object:
    r"""The lines do not change, so the slope, $[[slope]]$, and the difference in slopes,
    $[[product]]$, stay as they are.

    The intercept becomes the height of the baseline's line at $x = [[centre]]$:
    $[[intercept]] + [[centre]] \times [[slope:()]] = [[height]]$.

    The coefficient for “[[second]]” becomes the gap between the lines there:
    $[[main]] + [[centre]] \times [[product:()]] = [[gap]]$.
    """
    height, gap = intercept + centre * slope, round(main + centre * product, 2)
    return height, slope, gap, product


move_the_zero.mistake(
    lambda height, slope, main, product: (height, slope, main, product),
    "The lines are not parallel, so the gap between them depends on where it is measured.",
    reread="A common mistake: reading a main effect on its own",
)
move_the_zero.mistake(
    lambda intercept, slope, main, product, centre: (
        intercept - centre * slope,
        slope,
        main - centre * product,
        product,
    ),
    "You moved the wrong way. The new predictor is zero where x is [[centre]], not −[[centre]].",
    reread="Centring puts zero where the data are",
)
move_the_zero.mistake(
    lambda height, slope, gap, product, centre: (height, slope, gap + centre * slope, product),
    "The gap grows by the difference in slopes, and not by the second group's whole slope.",
    reread="A slope for each group",
)


def _four_means(rng: np.random.Generator) -> dict[str, object]:
    story, size = pick(rng, EXPERIMENTS), whole(rng, 5, 14)
    baseline, level = sorted(rng.choice(story.levels, 2, replace=False).tolist())
    usual, setting = story.settings[0], story.settings[-1]
    sigma = near(rng, story.y.sd)
    starts = [near(rng, story.y.mean, share=0.08) for _ in range(2)]
    gap = _signed(rng, 1.2 * sigma)
    ends = [round(starts[0] + gap, 1), round(starts[1] + gap + _signed(rng, 1.3 * sigma), 1)]
    table = exhibits.table({baseline: starts, level: ends}, [usual, setting])
    return vars(story) | locals()


@exercise.drawn(
    "D9.3",
    draw=_four_means,
    question="""
    The table shows mean [[y]], by [[other]] and [[factor]]. Each mean is of [[size]] independent
    [[cases]]. The model with an interaction has a residual standard error of [[sigma]].

    [[table]]

    Take the gap “[[level]]” minus “[[baseline]]” in each row. Give the second row's gap minus the
    first row's, and then the $t$ statistic for the hypothesis of no interaction.
    """,
    labels=("difference of the gaps", "t statistic"),
    hints=[
        "The estimate adds and subtracts four independent means.",
        r"A mean of $m$ observations has variance $\sigma^2 / m$, and the variances add.",
    ],
)
def difference_of_gaps(starts: list[float], ends: list[float], size: int, sigma: float) -> object:
    r"""The gap is $[[upper]]$ at “[[usual]]” and $[[lower]]$ at “[[setting]]”, so the difference of
    differences is $[[lower]] - [[upper:()]] = [[estimate]]$.

    It is made of four independent means, whose variances add:

    $$SE = [[sigma]] \times \sqrt{4 / [[size]]} = [[error:.4f]]$$

    So $t = [[estimate]] / [[error:.4f]] = [[t:.3f]]$.
    """
    upper, lower = (round(end - start, 1) for start, end in zip(starts, ends, strict=True))
    estimate, error = lower - upper, sigma * math.sqrt(4 / size)
    t = estimate / error
    return estimate, t


difference_of_gaps.mistake(
    lambda estimate, t: (estimate, t * math.sqrt(2)),
    "You used the standard error of one gap. Both gaps are uncertain, so four means contribute.",
    reread="A difference of differences",
)
difference_of_gaps.mistake(
    lambda estimate, t: (estimate, 4 * t),
    "You used the standard error of the overall mean. But each of the four means adds noise.",
    reread="A difference of differences",
)
difference_of_gaps.mistake(
    lambda estimate, t: (estimate, t / 2),
    "You added the four standard errors. For independent means, it is the variances that add.",
    reread="A difference of differences",
)


def _interaction_plots(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    baseline, level = sorted(rng.choice(story.levels, 2, replace=False).tolist())
    usual, setting = story.settings[0], story.settings[-1]
    intercept, step = round(near(rng, story.y.mean)), round(_signed(rng, story.y.sd))
    main = round(_signed(rng, 1.5 * story.y.sd))
    product = round(main * pick(rng, (-2, -1)))
    term, other_term = story.factor + level, story.other + setting
    names = ["(Intercept)", term, other_term, f"{term}:{other_term}"]
    table = exhibits.table({"Estimate": [intercept, main, step, product]}, names)
    right, parallel, as_gap, mirrored = map(str, rng.permutation(list("abcd")))
    gaps = {
        right: (main, main + product),
        parallel: (main, main),
        as_gap: (main, product),
        mirrored: (main + product, main),
    }

    def draw(ax: "Axes", letter: str) -> None:
        line = np.array([intercept, intercept + step])
        ax.plot(line, "o-", label=baseline)
        ax.plot(line + gaps[letter], "^--", label=level)
        ax.set(xticks=[0, 1], xticklabels=[usual, setting])
        ax.margins(0.25, 0.1)

    picture = exhibits.panels(draw, "Four interaction plots, (a) to (d).", y=str(story.y))
    return vars(story) | locals()


@exercise.drawn(
    "D9.4",
    draw=_interaction_plots,
    question="""
    An experiment on [[cases]] crosses two levels of [[factor]] with two of [[other]]. These are the
    coefficients under treatment coding, with the baselines “[[baseline]]” and “[[usual]]”.

    [[table]]

    Which panel shows the four fitted means?

    [[picture]]
    """,
    hints=[
        "Find the gap between the two lines at the left end of a panel.",
        "The interaction is how much that gap changes from the left end to the right.",
    ],
)
def match_the_lines(right: str, main: int, product: int) -> object:
    """At “[[usual]]”, the gap “[[level]]” minus “[[baseline]]” is the main effect, $[[main]]$.

    At “[[setting]]” the interaction is added, which makes it $[[main]] + [[product:()]] = [[gap]]$.

    Only panel ([[right]]) has those two gaps.
    """
    gap = main + product
    return right


match_the_lines.mistake(
    lambda parallel: parallel,
    "Parallel lines have the same gap at both ends, which needs an interaction of zero.",
    reread="What the additive model cannot say",
)
match_the_lines.mistake(
    lambda as_gap: as_gap,
    "There the second gap equals the interaction. But the interaction is the change in the gap.",
    reread="Eight coefficients for eight means",
)
match_the_lines.mistake(
    lambda mirrored: mirrored,
    "That puts the main effect at the wrong end. It is the gap at the other factor's baseline.",
    reread="A common mistake: reading a main effect on its own",
)
