"""Drawn questions on the QR decomposition that are answered in words."""

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole


def _triangle_to_derive(rng: np.random.Generator) -> dict[str, object]:
    story, root = pick(rng, SURVEYS), whole(rng, 4, 8)
    r12, r22 = root * round(near(rng, story.x.mean)), round(root * near(rng, story.x.sd))
    z1 = root * round(near(rng, story.y.mean))
    z2 = near(rng, 0.7 * story.sign * root * story.y.sd)
    shown = exhibits.matrices(**{"R": [[root, r12], [0, r22]], r"Q^\top y": [z1, z2]})
    return vars(story) | locals()


@exercise.drawn(
    "D4.21",
    draw=_triangle_to_derive,
    question=r"""
    A design matrix of full rank has the decomposition $X = QR$. Starting from the normal equations,
    derive $R\hat\beta = Q^\top y$, and justify each step.

    For some [[cases]], a straight line predicts [[y]] from [[x]], with the ones as the first
    column.

    [[shown]]

    Find the slope and the intercept. Why is this method more accurate on a computer than solving
    the normal equations?
    """,
    hints=[
        r"Substitute $QR$ for $X$. What is $Q^\top Q$?",
        "You may cancel a matrix only if it has an inverse. What is on the diagonal of $R$?",
    ],
    scheme=[
        (1, r"Substitutes $X = QR$, and writes its transpose as $R^\top Q^\top$."),
        (1, r"Uses $Q^\top Q = I$, because the columns of $Q$ are orthonormal."),
        (
            1,
            r"Cancels $R^\top$ because it has an inverse, since full rank leaves no zero on its "
            "diagonal. Dividing by it, with no reason, earns nothing.",
        ),
        (1, "Finds the slope, $[[slope:.3g]]$, and the intercept, $[[b0:.3g]]$, up to rounding."),
        (1, r"Says that forming $X^\top X$ squares the condition number, or loses digits."),
    ],
)
def derive_the_triangular_system(root: int, r12: int, r22: int, z1: int, z2: float) -> None:
    r"""Put $X = QR$ into $X^\top X \hat\beta = X^\top y$. Transposing reverses the order, so

    $$R^\top Q^\top Q R \hat\beta = R^\top Q^\top y$$

    The columns of $Q$ are orthonormal, so $Q^\top Q = I$. With full rank, no column's new part is
    zero, so the triangular matrix $R^\top$ has no zero on its diagonal, and has an inverse.
    Multiplying on the left by that inverse leaves $R\hat\beta = Q^\top y$.

    The last row gives the slope, $[[z2]] / [[r22]] = [[slope:.4f]]$. The first row then gives the
    intercept, $([[z1]] - [[r12]] \times [[slope:().4f]]) / [[root]] = [[b0:.2f]]$.

    This method never forms $X^\top X$, whose condition number is the square of that of $X$. So,
    when the residuals are small, it loses about half as many digits to rounding.
    """
    slope = z2 / r22
    b0 = (z1 - r12 * slope) / root


# Each has the model, and the predictor whose values are far from zero.
_CURVES = (
    ("a city's population by a polynomial in the calendar year", "the year"),
    ("a rod's length by a polynomial in its temperature, in kelvins", "the temperature"),
    ("the height of a road by a polynomial in its map coordinate", "the coordinate"),
)
_COPIES = (
    "a river's flow by the readings of two depth gauges that stand side by side",
    "a room's heating cost by the readings of two thermometers on the same wall",
    "a parcel's postage by its weights on two different scales",
)


def _suspect_fit(rng: np.random.Generator) -> dict[str, object]:
    n = whole(rng, 20, 80)
    if pick(rng, (True, False)):
        (task, predictor), power = pick(rng, _CURVES), whole(rng, 8, 10)
        symptom = "The coefficients change completely when the rows are shuffled"
        left = "no correct digits"
        cause = "rounding error, since the order of the rows cannot affect exact least squares"
        verdict = f"would help, because it keeps about {16 - power} digits"
        remedy = f"centre {predictor} before taking its powers, which lowers the condition number"
    else:
        task, power = pick(rng, _COPIES), whole(rng, 2, 3)
        symptom = "The two slopes change completely when a new sample is collected"
        left = f"about {16 - 2 * power} correct digits"
        cause = "variation between samples, since the two predictors are nearly copies"
        verdict = "would not help, because it gives the same coefficients to many digits"
        remedy = "use one of the two predictors or their mean, or collect data in which they differ"
    return locals()


@exercise.drawn(
    "D4.22",
    draw=_suspect_fit,
    question="""
    An analyst models [[task]], with an intercept and [[n]] observations. The program solves the
    normal equations with 16 significant digits. The residuals are small, and the design matrix has
    full rank, with a condition number of about $10^{[[power]]}$. [[symptom]].

    Estimate how many correct digits the program keeps. What causes the problem? Would QR help?
    Would the pseudo-inverse of the cross-product help? Give reasons, and suggest one change to the
    predictors or the data that would help.
    """,
    hints=[
        "Each power of ten in a condition number loses about one digit. Which matrix is used?",
        "Would the problem still be there with exact arithmetic?",
    ],
    scheme=[
        (1, "Squares the condition number, and finds that the program keeps [[left]]."),
        (1, "Identifies the cause as [[cause]]."),
        (1, "Says that QR [[verdict]]. A bare yes or no earns nothing."),
        (
            1,
            "Rejects the pseudo-inverse, because it starts from the same rounded cross-product, "
            "or because it adds no information.",
        ),
        (1, "Advises the analyst to [[remedy]]."),
    ],
)
def rounding_or_sampling(power: int) -> None:
    r"""The normal equations use $X^\top X$, whose condition number is about $10^{[[twice]]}$. They
    can lose about [[twice]] digits, so the program keeps [[left]].

    The cause is [[cause]]. QR works with $X$ itself, and loses only about [[power]] digits. Here it
    [[verdict]].

    The pseudo-inverse would not help. It starts from the same rounded cross-product, so it can
    neither restore lost digits nor add information to the data.

    The analyst should [[remedy]].
    """
    twice = 2 * power
