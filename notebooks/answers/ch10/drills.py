"""Drawn questions on the analysis of variance."""

from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import EXPERIMENTS, SURVEYS, near, pick, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _table_with_gaps(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, EXPERIMENTS)
    a, b, size = whole(rng, 3, 5), whole(rng, 2, 3), whole(rng, 3, 6)
    dfs = (a - 1, b - 1, (a - 1) * (b - 1), a * b * (size - 1))
    ratios = (rng.uniform(3, 12), rng.uniform(3, 15), rng.uniform(0.6, 5), near(rng, 1, 2))
    sums = [round(story.y.sd**2 * df * ratio) for df, ratio in zip(dfs, ratios, strict=True)]
    known, total = sums[:3], sum(sums)
    names = [story.factor, story.other, f"{story.factor}:{story.other}", "Residuals", "Total"]
    columns: dict[str, list[object]] = {
        "Df": ["?"] * 5,
        "Sum Sq": [*known, "?", total],
        "F value": ["?", "?", "?", None, None],
    }
    table = exhibits.table(columns, names)
    return vars(story) | locals()


@exercise.drawn(
    "D10.1",
    draw=_table_with_gaps,
    question="""
    An experiment crosses [[a]] levels of [[factor]] with [[b]] of [[other]], and has [[size]]
    [[cases]] in each combination. Here is part of the analysis of variance of [[y]].

    [[table]]

    Give the interaction's degrees of freedom, then those of the residuals, and then the
    interaction's $F$.
    """,
    labels=("interaction df", "residual df", "F statistic"),
    hints=[
        "An interaction has a column for each pair of columns of its two factors.",
        "The sums of squares add up to the total, and $F$ is a ratio of mean squares.",
    ],
)
def fill_the_table(a: int, b: int, size: int, known: list[int], total: int) -> object:
    r"""The interaction has $([[a]] - 1) \times ([[b]] - 1) = [[df]]$ degrees of freedom.

    The model fits [[cells]] means to [[n]] rows, which leaves [[df_residual]] for the residuals.

    Their sum of squares is what the three terms leave: $[[total]] - [[explained]] = [[rss]]$.

    $$F = \frac{[[gain]] / [[df]]}{[[rss]] / [[df_residual]]} = [[f:.3f]]$$
    """
    df, cells, n = (a - 1) * (b - 1), a * b, a * b * size
    df_residual, explained, gain = n - cells, sum(known), known[2]
    rss = total - explained
    f = (gain / df) / (rss / df_residual)
    return df, df_residual, f


fill_the_table.mistake(
    lambda df, df_residual, gain, rss: (df, df_residual, gain / rss),
    "That is a ratio of sums of squares. Divide each by its degrees of freedom first.",
    reread="The F statistic",
)
fill_the_table.mistake(
    lambda df, df_residual, f: (df, df_residual + 1, f * (df_residual + 1) / df_residual),
    "You took the three terms' degrees of freedom from n. The intercept takes one too.",
    reread="The F statistic",
)
fill_the_table.mistake(
    lambda cells, df, df_residual, f: (cells - 1, df_residual, f * df / (cells - 1)),
    "You gave the interaction every difference among the groups. The main effects have some.",
    reread="An interaction is a product of columns",
    chapter=9,
)


def _two_summaries(rng: np.random.Generator) -> dict[str, object]:
    story, n, levels = pick(rng, SURVEYS), whole(rng, 24, 50), whole(rng, 3, 5)
    small = whole(rng, 30, 55) / 100
    large = round(small + whole(rng, 6, 22) / 100, 2)
    return vars(story) | locals()


@exercise.drawn(
    "D10.2",
    draw=_two_summaries,
    question="""
    For [[n]] [[cases]], a model of [[y]] with an intercept, [[x]] and [[z]] has $R^2 = [[small]]$.
    Adding [[factor]], a factor with [[levels]] levels, raises $R^2$ to [[large]] on the same rows.

    Find the $F$ statistic that compares the two models.
    """,
    labels=("F statistic",),
    hints=[
        "Each model's RSS is $1 - R^2$ times the same total, and that total cancels in $F$.",
        "Count the coefficients that the factor adds, and those of the larger model.",
    ],
)
def nested_f(n: int, levels: int, small: float, large: float) -> object:
    r"""The factor adds [[added]] coefficients to the first model's 3, so the larger model has
    $[[n]] - [[p]] = [[df]]$ residual degrees of freedom.

    As shares of the total sum of squares, the RSS falls by $[[large]] - [[small]] = [[gain]]$, and
    $1 - [[large]] = [[left]]$ is left.

    $$F = \frac{[[gain]] / [[added]]}{[[left]] / [[df]]} = [[answer:.3f]]$$
    """
    added, gain, left = levels - 1, large - small, 1 - large
    p = 3 + added
    df = n - p
    return (gain / added) / (left / df)


nested_f.mistake(
    lambda gain, levels, left, df: (gain / levels) / (left / (df - 1)),
    "You gave the factor a coefficient for every level. The intercept already covers one.",
    reread="Six feeds need five indicators",
    chapter=6,
)
nested_f.mistake(
    lambda gain, added, small, n: (gain / added) / ((1 - small) / (n - 3)),
    "You estimated σ² from the smaller model, whose residuals include any effect of the factor.",
    reread="Comparing nested models",
)
nested_f.mistake(
    lambda answer, added: answer * added,
    "F uses the fall in RSS for each extra coefficient, since even irrelevant ones lower it.",
    reread="Comparing nested models",
)
nested_f.mistake(
    lambda large, p, left, df: (large / (p - 1)) / (left / df),
    "That tests all the larger model's predictors at once, and not the factor alone.",
    reread="Comparing nested models",
)


def _one_order(rng: np.random.Generator) -> dict[str, object]:
    story, df = pick(rng, SURVEYS), whole(rng, 20, 45)
    variance = near(rng, 0.6 * story.y.sd) ** 2
    rss = round(variance * df)
    first_sum, second_sum = (round(variance * near(rng, f, share=0.4)) for f in (30, 12))
    alone = round(second_sum + first_sum * rng.uniform(0.6, 0.95))
    x_name, z_name = story.x.name, story.z.name
    columns = {"Df": [1, 1, df], "Sum Sq": [first_sum, second_sum, rss]}
    table = exhibits.table(columns, [x_name, z_name, "Residuals"])
    return vars(story) | locals()


@exercise.drawn(
    "D10.3",
    draw=_one_order,
    question="""
    For some [[cases]], this is the sequential (type I) table of a model for [[y]].

    [[table]]

    With [[z_name]] as the only predictor, its sum of squares is [[alone]]. Find the $F$ that tests
    whether [[x_name]] is needed in a model that already has [[z_name]].
    """,
    labels=("F statistic",),
    hints=[
        "A row allows only for the terms above it, so you need the table in the other order.",
        "The order changes neither the residuals, nor what the two terms explain together.",
    ],
)
def reverse_the_order(first_sum: int, second_sum: int, alone: int, rss: int, df: int) -> object:
    r"""In either order, the two terms explain $[[first_sum]] + [[second_sum]] = [[both]]$ together.

    Coming first, [[z_name]] takes [[alone]] of that, so [[x_name]] adds
    $[[both]] - [[alone]] = [[gain]]$.

    The residuals are the same in either order:

    $$F = \frac{[[gain]] / 1}{[[rss]] / [[df]]} = [[answer:.3f]]$$
    """
    both, noise = first_sum + second_sum, rss / df
    gain = both - alone
    return gain / noise


reverse_the_order.mistake(
    lambda first_sum, noise: first_sum / noise,
    "The first row allows for nothing, so it includes all the variation that the two terms share.",
    reread="A common mistake: ignoring the order of terms",
)
reverse_the_order.mistake(
    lambda second_sum, noise: second_sum / noise,
    "That tests [[z_name]] after [[x_name]], and the question asks for the reverse.",
    reread="Three models in one table",
)
reverse_the_order.mistake(
    lambda gain, rss, df: gain / ((rss + gain) / (df + 1)),
    "You divided by the smaller model's mean square. F estimates σ² from the larger model.",
    reread="Comparing nested models",
)


def _four_experiments(rng: np.random.Generator) -> dict[str, object]:
    story, size = pick(rng, EXPERIMENTS), whole(rng, 7, 10)
    right, noisy, level, few = map(str, rng.permutation(list("abcd")))
    pattern = rng.permutation([-1.0, 0.0, 1.0])[:, None]
    # Each panel has a gap between neighbouring means, a spread within groups, and a group size.
    designs = {right: (1, 0.35, size), noisy: (1.4, 1.6, size), level: (0.08, 0.25, size)}
    designs[few] = (1, 0.35, 3)
    values = {}
    for letter, (gap, spread, count) in designs.items():
        noise = np.linspace(-1, 1, count) + rng.normal(0, 0.12, (3, count))
        noise = (noise - noise.mean(1, keepdims=True)) / noise.std(1, ddof=1, keepdims=True)
        values[letter] = story.y.mean + story.y.sd * (gap * pattern + spread * noise)

    def draw(ax: "Axes", letter: str) -> None:
        nudges = 0.15 * (np.arange(values[letter].shape[1]) % 3 - 1)
        ax.plot((np.arange(3)[:, None] + nudges).ravel(), values[letter].ravel(), ".")
        ax.set(xticks=[0, 1, 2], xticklabels=list("ABC"))
        ax.margins(x=0.12)

    description = "Four dot plots, (a) to (d), of three groups."
    picture = exhibits.panels(draw, description, x=story.factor, y=str(story.y))
    return vars(story) | locals()


@exercise.drawn(
    "D10.4",
    draw=_four_experiments,
    question="""
    Four experiments on [[cases]] each compare three kinds of [[factor]]. Each dot is one
    observation. Which experiment has the largest $F$ in a one-way analysis of variance?

    [[picture]]
    """,
    hints=[
        "$F$ compares the spread between the group means with the spread within the groups.",
        "The same gaps are stronger evidence when each mean rests on more observations.",
    ],
)
def largest_f(right: str) -> object:
    """With equal groups, $F$ is the group size times the variance of the means, divided by the
    variance within groups.

    In ([[noisy]]) the means differ, but the groups overlap widely. In ([[level]]) the groups are
    tight, but their means hardly differ.

    Panels ([[right]]) and ([[few]]) have the same gaps and the same spread. But ([[right]]) has
    [[size]] in each group against 3, so its $F$ is the larger.
    """
    return right


largest_f.mistake(
    lambda noisy: noisy,
    "Those means are far apart, but F divides by the spread within groups, which is large there.",
    reread="The F statistic",
)
largest_f.mistake(
    lambda level: level,
    "Tight groups make the denominator small, but the numerator needs means that differ.",
    reread="Between plus within equals total",
)
largest_f.mistake(
    lambda few: few,
    "Those groups are well apart, but each has few observations, and F grows with the group size.",
    reread="The F statistic",
)
