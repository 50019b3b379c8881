"""Drawn questions on splines and lack of fit that are answered in words."""

import numpy as np
from scipy.special import fdtri

from lmteach.practice import exercise, exhibits

from ..stories import pick, whole

# A response, and the event whose month is the knot.
_CHANGES = [
    ("the number of bus journeys (thousands)", "fares were changed"),
    ("a town's water use (millions of litres)", "meters were installed"),
    ("the number of library loans (hundreds)", "opening hours were changed"),
]


def _one_knot(rng: np.random.Generator) -> dict[str, object]:
    response, event = pick(rng, _CHANGES)
    knot, start, before = whole(rng, 12, 30), whole(rng, 150, 300), round(rng.uniform(2, 4), 1)
    drop = round(before * pick(rng, [0.4, 0.6, 1.4, 1.7]), 1)
    return locals()


@exercise.drawn(
    "D17.21",
    draw=_one_knot,
    question=r"""
    In month [[knot]] of a study, [[event]]. A linear spline for [[response]] in month $x$ is

    $$\hat y = [[start]] + [[before]]\, x - [[drop]]\, (x - [[knot]])_+$$

    A report says: “After month [[knot]], the fitted value fell by [[drop]] each month.”

    Write the fit as one straight line before the knot and another after it, and show that they
    meet. Correct the report, and say what the number [[drop]] measures. Then give a column that you
    could add to allow a sudden jump at the knot.
    """,
    hints=[
        "The hinge is zero before the knot. What is it afterwards?",
        "Collect the terms in $x$. For a jump, you need a column that is not continuous.",
    ],
    scheme=[
        (
            1,
            "Gives $[[start]] + [[before]] x$ before the knot, and "
            "$[[intercept:.1f]] [[after:+.1f]] x$ after it, in any equivalent form.",
        ),
        (1, "Shows that both give [[meeting:.1f]] at the knot, or that the hinge is zero there."),
        (1, "Says that after the knot the fit [[direction]] by [[size:.1f]] each month."),
        (1, "Says that [[drop]] is the fall in the slope. Calling it a slope earns nothing."),
        (1, "Adds an indicator of $x > [[knot]]$. Another hinge earns nothing."),
    ],
)
def read_a_hinge(knot: int, start: int, before: float, drop: float) -> None:
    r"""Before the knot the hinge is zero, so $\hat y = [[start]] + [[before]] x$. After it the
    hinge is $x - [[knot]]$, and collecting terms gives
    $\hat y = [[intercept:.1f]] [[after:+.1f]] x$. At $x = [[knot]]$ both give [[meeting:.1f]].

    The report takes the hinge's coefficient for a slope, but it is the change of slope. The slope
    falls by [[drop]], from [[before]] to $[[after:.1f]]$. So after month [[knot]], the fitted value
    [[direction]] by [[size:.1f]] each month.

    A hinge cannot make a jump. For that, add an indicator variable that is 1 when $x > [[knot]]$,
    and 0 otherwise.
    """
    after, intercept, meeting = before - drop, start + drop * knot, start + before * knot
    direction, size = "still rises" if after > 0 else "falls", abs(after)


_SETTINGS = [
    ("the strength of a glue", "drying temperatures"),
    ("the yield of a crop", "amounts of fertiliser"),
    ("the growth of a yeast", "concentrations of sugar"),
]


def _replicated_line(rng: np.random.Generator) -> dict[str, object]:
    response, settings = pick(rng, _SETTINGS)
    m, each = whole(rng, 5, 8), whole(rng, 3, 5)
    n, pure = m * each, whole(rng, 60, 200)
    critical = round(float(fdtri(m - 2, n - m, 0.95)), 2)
    f = critical * pick(rng, [0.35, 2]) * rng.uniform(0.8, 1.2)
    rss = round(pure + f * (m - 2) * pure / (n - m))
    table = exhibits.table({"RSS": [rss, pure]}, ["y ~ x", "y ~ factor(x)"])
    r_squared = whole(rng, 88, 96) / 100
    return locals()


@exercise.drawn(
    "D17.22",
    draw=_replicated_line,
    question="""
    An experiment measures [[response]] at [[m]] [[settings]], with [[each]] independent runs at
    each. The errors are normal, with a constant variance. Two models are fitted.

    [[table]]

    A colleague writes: “The line has $R^2 = [[r_squared]]$, which proves that the relation is
    straight.”

    Explain why the second model's RSS measures only noise. Test the line for lack of fit, showing
    the degrees of freedom. (The 5% critical value of $F$ is [[critical]].) Then reply to your
    colleague.
    """,
    hints=[
        "What are the fitted values of the second model?",
        "The difference between the two sums of squares is the lack of fit.",
    ],
    scheme=[
        (1, "Says that it compares runs at one setting, which have the same true mean."),
        (1, "Gives [[df_lack]] and [[df_pure]] degrees of freedom."),
        (1, "Finds that $F$ is about [[f_value:.3g]]."),
        (1, "Concludes that [[verdict]]. Claiming that the line is proved right earns nothing."),
        (1, "Says that a curved relation can also give a line a high $R^2$."),
    ],
)
def is_the_line_enough(m: int, each: int, rss: int, pure: int, critical: float) -> None:
    r"""The second model fits a separate mean at each setting. Runs at one setting have the same
    true mean, whatever the shape of the curve, so they differ only by noise. Its RSS is the pure
    error, on $[[n]] - [[m]] = [[df_pure]]$ degrees of freedom.

    The lack of fit is $[[rss]] - [[pure]] = [[lack]]$, on $[[m]] - 2 = [[df_lack]]$ degrees of
    freedom.

    $$F = \frac{([[lack]] / [[df_lack]])}{([[pure]] / [[df_pure]])} = [[f_value:.3g]]$$

    The critical value is [[critical]], so [[verdict]].

    The colleague's argument is wrong. $R^2$ compares the line with a constant, and not with a
    curve. A steep trend gives a high $R^2$ even if it bends.
    """
    n = m * each
    lack, df_lack, df_pure = rss - pure, m - 2, n - m
    f_value = (lack / df_lack) / (pure / df_pure)
    verdict = "there is no evidence against the line, though a slight bend remains possible"
    if f_value > critical:
        verdict = "the line has a significant lack of fit, and a curve is needed"
