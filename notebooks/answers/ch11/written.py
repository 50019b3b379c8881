"""Drawn questions on collinearity that are answered in words."""

import math

import numpy as np
from scipy.special import fdtri

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole

# The cases, the response, the two parts, and their total.
_TOTALS = (
    ("shops", "weekly sales", "full-time staff", "part-time staff", "all staff"),
    ("households", "water use", "adults", "children", "all residents"),
    ("farms", "feed costs", "cows", "calves", "all cattle"),
    ("hotels", "laundry costs", "single rooms", "double rooms", "all rooms"),
)


def _parts_and_total(rng: np.random.Generator) -> dict[str, object]:
    cases, response, first, second, total = pick(rng, _TOTALS)
    b1, b2 = near(rng, 14.0), near(rng, 6.0, share=0.4)
    table = exhibits.table(
        {"Estimate": [near(rng, 20.0), b1, b2, "NA"]}, ["(Intercept)", first, second, total]
    )
    asked = [
        (r"\beta_1 - \beta_2", "(0, 1, -1, 0)", 0, b1 - b2),
        (r"\beta_1 + \beta_3", "(0, 1, 0, 1)", 0, b1),
        (r"\beta_2 + \beta_3", "(0, 0, 1, 1)", 0, b2),
        (r"\beta_1 + \beta_2", "(0, 1, 1, 0)", 2, None),
        (r"\beta_1 - \beta_3", "(0, 1, 0, -1)", 2, None),
    ]
    quantity, weights, product, estimate = pick(rng, asked)
    verdict = "not estimable" if estimate is None else f"estimable, with estimate {estimate:.1f}"
    shift = whole(rng, 2, 4)
    return locals()


@exercise.drawn(
    "D11.21",
    draw=_parts_and_total,
    question=r"""
    For some [[cases]], a model predicts [[response]] from the numbers of [[first]], of [[second]],
    and of [[total]], which is their sum. In the table's order, the coefficients are $\beta_0$ to
    $\beta_3$.

    [[table]]

    A colleague reads the last row as “the total has no effect”. Explain why it is `NA`, and whether
    that reading is right. Give a null vector, and use it to find another solution that fits equally
    well, in which $\beta_3 = [[shift]]$. Is $[[quantity]]$ estimable? Give your reason, and its
    estimate if it has one.
    """,
    hints=[
        "Which combination of the columns is zero in every row?",
        r"A quantity $c^\top\beta$ is estimable if $c^\top v = 0$ for every null vector $v$.",
    ],
    scheme=[
        (1, "Says that the last column is a linear combination of earlier ones."),
        (1, "Says that `NA` means that the coefficient cannot be determined, not that it is zero."),
        (1, "Gives $(0, 1, 1, -1)$, or any multiple of it apart from zero."),
        (1, "Gives the slopes $[[new_b1:.1f]]$ and $[[new_b2:.1f]]$, and keeps the intercept."),
        (
            1,
            "Says that $[[quantity]]$ is [[verdict]], from its product with the null vector, or "
            "from how it changes between solutions. An answer with no reason earns nothing.",
        ),
    ],
)
def na_is_not_zero(b1: float, b2: float, shift: int) -> None:
    r"""The last column is the sum of the two before it, so the design does not have full rank, and
    the software leaves that column out. The reading is wrong. The data cannot determine $\beta_3$,
    and the other slopes are printed on the assumption that it is zero.

    A null vector is $v = (0, 1, 1, -1)$. Subtracting $[[shift]]v$ from the printed solution changes
    no fitted value. It keeps the intercept, and gives $\beta_1 = [[new_b1:.1f]]$,
    $\beta_2 = [[new_b2:.1f]]$ and $\beta_3 = [[shift]]$.

    The quantity $[[quantity]]$ has the weights $c = [[weights]]$, so $c^\top v = [[product]]$. It
    is the same in every solution only if this product is zero. So it is [[verdict]].
    """
    new_b1, new_b2 = b1 - shift, b2 - shift


def _two_weak_rows(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 30, 60)
    r = round(rng.uniform(0.93, 0.98), 2)
    related = pick(rng, [True, False])
    t_values = rng.uniform(1.0, 1.6, 2) if related else rng.uniform([0.4, -0.35], [0.6, -0.25])
    scale = (0.7 if related else 1) * story.y.sd / math.sqrt((n - 1) * (1 - r**2))
    errors = [round(scale / measure.sd, 3) for measure in (story.x, story.z)]
    slopes = [round(float(story.sign * t * se), 3) for t, se in zip(t_values, errors, strict=True)]
    table = exhibits.table({"Estimate": slopes, "Std. Error": errors}, [story.x.name, story.z.name])
    # The two estimates have correlation -r, so their t statistics determine the joint test.
    t1, t2 = np.divide(slopes, errors)
    f = round(float((t1**2 + t2**2 + 2 * r * t1 * t2) / (2 * (1 - r**2))), 1)
    critical = round(float(fdtri(2, n - 3, 0.95)), 2)
    verdict = (
        "there is evidence that at least one predictor is related to the response, though the data "
        "cannot say which"
        if f > critical
        else "there is no clear evidence of a relation, though that does not prove there is none"
    )
    return vars(story) | locals()


@exercise.drawn(
    "D11.22",
    draw=_two_weak_rows,
    question="""
    For [[n]] [[cases]], a model predicts [[y]] from [[x]] and [[z]]. In this sample, those two
    predictors have a correlation of [[r]].

    [[table]]

    The overall $F$ is [[f]], and its 5% critical value is [[critical]]. An analyst writes: “Neither
    slope is significant, so both predictors can be dropped. In any case, collinearity has biased
    the slopes.”

    Find the variance inflation factor, and say what it does to each standard error. Then assess
    both of the analyst's sentences, and say what the data do show.
    """,
    hints=[
        "With two predictors, the auxiliary regression has $R^2 = r^2$.",
        "Which two models does each t-test compare? Which two does $F$ compare?",
    ],
    scheme=[
        (1, "Finds a VIF of about [[vif:.3g]]."),
        (
            1,
            "Says that each standard error is about [[inflation:.2g]] times that for uncorrelated "
            "predictors. Multiplying it by the VIF itself earns nothing.",
        ),
        (1, "Says that each t-test keeps the other predictor, so neither tests dropping both."),
        (1, "Uses $F$ to conclude that [[verdict]]."),
        (1, "Says that collinearity increases the variance of the slopes, but does not bias them."),
    ],
)
def small_t_statistics(r: float) -> None:
    r"""The VIF is $1 / (1 - [[r]]^2) = [[vif:.3g]]$. It multiplies each variance, so each standard
    error is [[inflation:.2g]] times what it would be with uncorrelated predictors.

    The first sentence does not follow from the t-tests. Each asks whether one predictor can be
    dropped while the other is kept, and here either can nearly replace the other. Dropping both is
    tested by $F$. Comparing [[f]] with [[critical]], [[verdict]].

    The second sentence is wrong. Collinearity violates no assumption of the model. If the model is
    right, the slopes are unbiased, and their large standard errors correctly show how imprecise
    they are.
    """
    vif = 1 / (1 - r**2)
    inflation = math.sqrt(vif)
