"""Drawn questions on causes and design that are answered in words."""

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import near, pick, whole

# Who is studied, the treatment, the response, and a cause of both.
PROGRAMMES = (
    ("students", "attending a revision class", "exam mark", "last year's mark"),
    ("workers", "taking a training course", "skill score", "number of years of experience"),
    ("farms", "using an advice service", "yield score", "soil quality"),
    ("patients", "joining an exercise group", "mobility score", "initial fitness"),
)
# Who is studied, the treatment, the response, and variables measured before and after the lottery.
TRIALS = (
    ("pupils", "tutoring", "test score", "last year's score", "the number of books read in term"),
    ("patients", "a new diet", "health score", "age", "weight after three months"),
    ("workers", "a training course", "skill score", "years of schooling", "later promotion"),
    ("plots", "a fertiliser", "yield score", "soil depth", "the height of the crop in summer"),
)


def _self_selected(rng: np.random.Generator) -> dict[str, object]:
    cases, treatment, response, confounder = pick(rng, PROGRAMMES)
    n, sign = 100 * whole(rng, 8, 30), pick(rng, (-1, 1))
    raw = near(rng, 6, share=0.3)
    adjusted = round(raw - sign * rng.uniform(2, 3.5), 1)
    errors = [near(rng, 0.5), near(rng, 0.35)]
    columns = {"Coefficient": [raw, adjusted], "Std. Error": errors}
    table = exhibits.table(columns, ["Not adjusted", "Adjusted"])
    level, bias = ("higher", "large") if sign > 0 else ("lower", "small")
    return locals()


@exercise.drawn(
    "D19.21",
    draw=_self_selected,
    question="""
    A study of [[n]] [[cases]] asks whether [[treatment]] raises the [[response]]. The treatment was
    chosen freely, and not assigned at random. The table gives its coefficient, without and with
    adjustment for one variable that was fixed beforehand: [[confounder]]. That variable raises the
    [[response]].

    [[table]]

    Which group had the higher values of that variable? Explain how you know. Then say what must be
    true for the adjusted coefficient to be the causal effect, and whether a much larger sample
    would make that more likely. Finally, describe a study that would not need this assumption.
    """,
    hints=[
        "Omitted-variable bias is the variable's coefficient times the gap between the groups.",
        "Which back-door paths has the adjustment blocked, and which has it not?",
    ],
    scheme=[
        (
            2,
            "Says that the treated group had [[level]] values (1 point), because adjusting changes "
            "the coefficient by $[[change:.1f]]$ and the variable raises the response (1 point).",
        ),
        (
            1,
            "Requires that no other common cause of the treatment and the response remains. "
            "Normal errors or a high $R^2$ earn nothing.",
        ),
        (1, "Says that a larger sample reduces the standard error, but not the bias."),
        (
            1,
            "Assigns the treatment at random. A random sample of [[cases]] alone earns nothing.",
        ),
    ],
)
def direction_of_confounding(raw: float, adjusted: float) -> None:
    r"""The unadjusted coefficient is the adjusted one plus the omitted-variable bias, so the bias
    is $[[raw]] - [[adjusted]] = [[difference:.1f]]$. This bias is the coefficient of the omitted
    variable, which is positive, times the treated group's mean of it minus the other group's. So
    the treated group had [[level]] values, which made the unadjusted coefficient too [[bias]].

    The adjusted coefficient is the causal effect only if no other variable, such as motivation or
    wealth, affects both the choice of treatment and the [[response]]. The adjustment must also have
    the right form, and use an accurate measurement. A larger sample would narrow the interval, but
    leave any bias unchanged.

    In an experiment, a lottery would decide which [[cases]] are treated. The groups would then
    differ only by chance in every earlier variable, whether it was recorded or not.
    """
    difference, change = raw - adjusted, adjusted - raw


def _two_adjustments(rng: np.random.Generator) -> dict[str, object]:
    cases, treatment, response, before, after = pick(rng, TRIALS)
    n, plain = 20 * whole(rng, 12, 30), near(rng, 7, share=0.3)
    safe, biased = round(plain + rng.uniform(-0.4, 0.4), 1), near(rng, 0.25 * plain)
    error = near(rng, 1.1)
    rows = [(before, safe, error, near(rng, 0.35, 2)), (after, biased, 0.8, near(rng, 0.6, 2))]
    is_safe_first = bool(rng.integers(2))
    good, bad = ("B", "C") if is_safe_first else ("C", "B")
    b, c = rows if is_safe_first else rows[::-1]
    in_b, in_c = b[0], c[0]
    columns = {
        "Estimate": [plain, b[1], c[1]],
        "Std. Error": [round(1.25 * error, 1), b[2], c[2]],
        "R²": [near(rng, 0.06, 2), b[3], c[3]],
    }
    table = exhibits.table(columns, ["A", "B", "C"])
    return locals()


@exercise.drawn(
    "D19.22",
    draw=_two_adjustments,
    question="""
    In an experiment on [[n]] [[cases]], a lottery decides which get [[treatment]]. The aim is its
    total effect on the [[response]], which is measured at the end. Model A has only the treatment.
    Model B also adjusts for [[in_b]]. Model C adjusts for [[in_c]] instead.

    [[table]]

    A colleague wants to report model [[bad]], because it has the highest $R^2$ and the smallest
    standard error. Is that model suitable? Explain what its adjustment does to the estimate, and
    judge the colleague's two reasons. Say whether each of the other two models is biased, and
    which you would report, and why.
    """,
    hints=[
        "Which variables were fixed before the lottery?",
        "Adjusting for a good predictor can reduce the standard error without removing any bias.",
    ],
    scheme=[
        (1, "Rejects model [[bad]], because the treatment can change [[after]]."),
        (
            1,
            "Explains the harm: holding that variable fixed removes part of the effect, or "
            "compares [[cases]] that differ in other ways. “Overfitting” earns nothing.",
        ),
        (
            1,
            "Says that $R^2$ and the standard error measure fit and precision, and not bias. "
            "Saying this of either one is enough.",
        ),
        (
            1,
            "Says that A and [[good]] are both sound, because of the lottery. Calling A biased for "
            "leaving out a variable earns nothing.",
        ),
        (
            1,
            "Chooses [[good]], because it is more precise than A. Choosing A because the "
            "adjustment may not have been planned earns this too. A choice with no reason earns "
            "nothing.",
        ),
    ],
)
def adjusting_after_the_lottery(safe: float) -> None:
    """No. The treatment can change [[after]], so that is a post-treatment variable. Holding it
    fixed removes the part of the effect that passes through it. It also compares treated and
    untreated [[cases]] that reached the same value for different reasons, so the groups are no
    longer alike. The estimate of [[biased]] is therefore not the total effect. A high $R^2$ and a
    small standard error describe fit and precision, and cannot reveal a bias.

    Model A is unbiased, because the lottery makes the groups alike apart from chance. Model
    [[good]] is sound too, since the treatment cannot have changed [[before]]. That variable
    explains part of the residual variation, so it reduces the standard error. I would report model
    [[good]], with an effect of [[safe]], provided that this adjustment was planned in advance.
    """
