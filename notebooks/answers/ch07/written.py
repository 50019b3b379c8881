"""Drawn questions on models with several predictors that are answered in words."""

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole

# Each has the cases, the cause, the response and its unit, and a typical effect. Then come a
# confounder and a mediator, each with its account.
_STUDIES = (
    ("workers", "extra training", "monthly pay", "euros", 90, (
        ("years of service", "Long service raises pay, and makes a worker likelier to be trained"),
        ("skill score", "Skill was tested afterwards. Training raises skill, which raises pay"),
    )),
    ("farms", "irrigation", "crop", "tonnes", 14, (
        ("soil score", "Good soil gives larger crops, and farmers who have it more often irrigate"),
        ("leaf score", "Irrigated plants grow more leaves, and more leaves give a larger crop"),
    )),
    ("pupils", "private lessons", "final mark", "points", 5, (
        ("earlier grade", "Pupils with good earlier grades more often get lessons, and do better"),
        ("weekly hours of study", "The lessons make pupils study longer, which raises marks"),
    )),
)  # fmt: skip


def _two_estimates(rng: np.random.Generator) -> dict[str, object]:
    cases, cause, response, unit, typical, thirds = pick(rng, _STUDIES)
    is_confounder = pick(rng, (True, False))
    third, account = thirds[0 if is_confounder else 1]
    direct, per_unit = near(rng, typical, share=0.3), near(rng, 0.4 * typical, share=0.3)
    d = whole(rng, 12, 30) / 10
    columns: dict[str, list[float | None]] = {
        "coefficient of x": [direct, d],
        "coefficient of z": [per_unit, None],
    }
    table = exhibits.table(columns, ["y ~ x + z", "z ~ x"])
    return locals()


@exercise.drawn(
    "D7.21",
    draw=_two_estimates,
    question="""
    In a survey of [[cases]], $y$ is the [[response]] ([[unit]]), $x$ is 1 for those with [[cause]]
    and 0 for the others, and $z$ is the [[third]]. Here are two fits.

    [[table]]

    [[account]].

    Say in words what the coefficient [[direct]] compares. Find the coefficient of $x$ in `y ~ x`.
    Name the role of $z$, with a reason, and say which of the two coefficients better estimates the
    total effect of [[cause]]. Give one reason why even that one may be biased.
    """,
    hints=[
        "Leaving out $z$ adds its coefficient times the slope of `z ~ x`.",
        "Does $z$ affect $x$, or does $x$ affect $z$?",
    ],
    scheme=[
        (
            1,
            "Reads [[direct]] as a difference in mean [[response]], between [[cases]] with the "
            "same [[third]]. “Holding $z$ fixed” is enough. Without that condition, or without the "
            "two groups that are compared, it earns nothing.",
        ),
        (1, "Finds the unadjusted coefficient, about [[alone:.1f]]."),
        (
            1,
            "Calls $z$ a [[role]], because [[reason]]. The name alone earns nothing, but the "
            "right reason without the name earns this.",
        ),
        (
            1,
            "Chooses [[chosen:.1f]], from that role. A choice that follows from a wrong role, or "
            "from a slip in the arithmetic, earns this too. A choice made by fit earns nothing.",
        ),
        (
            1,
            "Says that an unmeasured variable may affect both $x$ and $y$, or gives an example. "
            "Another source of bias, such as a badly measured confounder, earns this too. A small "
            "sample earns nothing.",
        ),
    ],
)
def which_coefficient(direct: float, per_unit: float, d: float, is_confounder: bool) -> None:
    r"""Among [[cases]] with the same [[third]], those with [[cause]] have a mean [[response]] that
    is higher by [[direct]] [[unit]].

    They also have a mean $z$ that is higher by [[d]]. So without $z$, the coefficient is
    $[[direct]] + [[per_unit]] \times [[d]] = [[alone:.1f]]$.

    Here $z$ is a [[role]], because [[reason]]. [[consequence]] The better estimate of the total
    effect is therefore [[chosen:.1f]] [[unit]].

    This is a survey, so $x$ was not assigned at random. Some variable that was not measured may
    affect both $x$ and $y$, and neither model adjusts for that.
    """
    alone = direct + per_unit * d
    if is_confounder:
        role, reason, chosen = "confounder", "it affects both $x$ and $y$", direct
        consequence = "Leaving it out would cause omitted-variable bias."
    else:
        role, reason, chosen = "mediator", "$x$ affects it, and it affects $y$", alone
        consequence = "Adjusting for it would remove a real part of the effect."


def _a_parabola(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    centre = round(near(rng, story.x.mean, share=0.05))
    low, high = round(centre - 1.5 * story.x.sd), round(centre + 1.5 * story.x.sd)
    # The turning point lies between zero and the data, so that the linear term has the wrong sign.
    turn = rng.uniform(0.4, 0.8) * low
    square = float(f"{0.7 * story.steepest / (2 * (centre - turn)):.3g}")
    linear = float(f"{-2 * square * turn:.3g}")
    intercept = round(story.y.mean - linear * centre - square * centre**2, 1)
    table = exhibits.table(
        {"Estimate": [intercept, linear, square]}, ["(Intercept)", "x", "I(x^2)"]
    )
    claimed, side = ("falls", "negative") if linear < 0 else ("rises", "positive")
    response, predictor, y_unit = story.y.name, story.x.name, story.y.unit
    return vars(story) | locals()


@exercise.drawn(
    "D7.22",
    draw=_a_parabola,
    question="""
    For some [[cases]], [[y]] is fitted to $x$, [[x]], and its square. The values of $x$ run from
    [[low]] to [[high]].

    [[table]]

    A report says: “The coefficient of $x$ is [[side]]. So, holding the other term fixed,
    [[response]] [[claimed]] as [[predictor]] increases.”

    Explain the flaw, and say what the coefficient of $x$ really measures. Does the fitted curve
    rise or fall over the range of the data? Show your working. If $x - [[centre]]$ replaced $x$ in
    both terms, what would the linear coefficient be, and what would happen to the fitted values?
    """,
    hints=[
        "Can two observations differ in $x$, and agree in its square?",
        r"The slope of the curve at $x$ is $\hat\beta_1 + 2\hat\beta_2 x$.",
    ],
    scheme=[
        (1, "Says that $x$ cannot change while its square is held fixed."),
        (1, "Says that the coefficient is the slope at $x = 0$, which is outside the data."),
        (
            1,
            "Shows that the curve [[actual]], from its slopes ($[[at_low:.3g]]$ and "
            "$[[at_high:.3g]]$ at the ends) or its turning point ($x = [[vertex:.3g]]$). An answer "
            "with no working earns nothing.",
        ),
        (1, "Gives the new linear coefficient, about $[[at_centre:.3g]]$."),
        (1, "Says that the fitted values do not change."),
    ],
)
def one_coefficient_of_a_curve(
    linear: float, square: float, low: int, high: int, centre: int
) -> None:
    r"""We cannot change $x$ and hold its square fixed, so the two coefficients must be read
    together. The slope of the curve is $[[linear]] + 2 \times [[square:()]] \times x$. The
    coefficient of $x$ is thus the slope at $x = 0$, which is outside the data.

    The slope is $[[at_low:.3g]]$ at $x = [[low]]$, and $[[at_high:.3g]]$ at $x = [[high]]$. It is
    linear in $x$, so it has the same sign in between. The curve [[actual]] over the whole range,
    which is the opposite of the report's claim.

    After centring, the linear coefficient is the slope at $x = [[centre]]$, which is
    $[[at_centre:.3g]]$. The curve is the same, so no fitted value changes.
    """
    at_low, at_high, at_centre = (linear + 2 * square * x for x in (low, high, centre))
    vertex, actual = -linear / (2 * square), "rises" if at_centre > 0 else "falls"
