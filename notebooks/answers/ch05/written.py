"""Drawn questions on a fit's summary that are answered in words."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole


def _inconclusive_row(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 10, 16)
    r, df = rng.uniform(0.3, 0.45), n - 2
    slope = near(rng, r * story.steepest, 3)
    error = round(abs(slope) * math.sqrt((1 - r**2) / df) / r, 3)
    p = round(2 * float(stdtr(df, -abs(slope / error))), 3)
    t_star = round(float(stdtrit(df, 0.975)), 3)
    columns = {"Estimate": [slope], "Std. Error": [error], "t value": [round(slope / error, 2)]}
    table = exhibits.table(columns | {"Pr(>|t|)": [p]}, [story.x.name])
    response, predictor, y_unit, x_unit = story.y.name, story.x.name, story.y.unit, story.x.unit
    return vars(story) | locals()


@exercise.drawn(
    "D5.21",
    draw=_inconclusive_row,
    question="""
    For a random sample of [[n]] [[cases]], a straight line predicts [[y]] from [[x]]. The model's
    assumptions hold. Here is the slope's row of the summary.

    [[table]]

    A colleague writes: “The p-value is above 0.05, so [[response]] is unrelated to [[predictor]].”

    Find the 95% confidence interval for the slope, and say what it means in the units of the data.
    Use it to explain whether your colleague's conclusion follows. Then suggest one change to the
    study that would give a clearer result, and say why it would. The 97.5% point of $t$ on [[df]]
    degrees of freedom is [[t_star]].
    """,
    hints=[
        "The interval holds every slope that a test at the 5% level would not reject.",
        "Zero is in the interval. What else is in it?",
        r"The slope's standard error is $\hat\sigma / \sqrt{S_{xx}}$. What makes that smaller?",
    ],
    scheme=[
        (1, "Finds the interval, from about $[[low:.3g]]$ to $[[high:.3g]]$."),
        (
            1,
            "Reads it as a range for the difference in mean [[response]], in [[y_unit]], for each "
            "unit of [[predictor]]. A claim about one [[case]], or about a cause, earns nothing.",
        ),
        (
            2,
            "Rejects the conclusion, because a large p-value does not show that the slope is zero "
            "(1 point), and the interval also holds slopes far from zero (1 point). A claim that "
            "the data show a relation earns neither.",
        ),
        (
            1,
            "Suggests more [[cases]], a wider spread of [[predictor]] or less scatter about the "
            "line, and says that this lowers the standard error.",
        ),
    ],
)
def no_evidence_is_not_no_effect(slope: float, error: float, t_star: float) -> None:
    r"""The interval is $[[slope]] \pm [[t_star]] \times [[error]]$, which runs from $[[low:.3g]]$
    to $[[high:.3g]]$. Compare [[cases]] whose [[predictor]] differs by 10 [[x_unit]]. With 95%
    confidence, the mean [[response]] at the larger value is between [[fall:.3g]] [[y_unit]] lower
    and [[rise:.3g]] [[y_unit]] higher.

    The conclusion does not follow. The interval contains zero, so these data do not rule out a
    slope of zero, and that is all that $p = [[p]]$ says. But they do not rule out a slope of
    $[[far:.3g]]$ either, which is more than twice the estimate. The study is too imprecise to show
    whether there is a relation.

    The slope's standard error is $\hat\sigma / \sqrt{S_{xx}}$. A larger sample, or one with a wider
    spread of [[predictor]], would raise $S_{xx}$ and so narrow the interval. Four times as many
    [[cases]] would roughly halve its width.
    """
    low, high = slope - t_star * error, slope + t_star * error
    fall, rise, far = -10 * low, 10 * high, max(low, high, key=abs)
