"""Drawn questions on the QR decomposition."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole


def _third_column(rng: np.random.Generator) -> dict[str, object]:
    story = pick(rng, SURVEYS)
    second_q = rng.permutation(pick(rng, ((-0.7, -0.1, 0.1, 0.7), (-0.5, -0.5, 0.5, 0.5)))).tolist()
    scores = np.array(second_q) + rng.uniform(-1.2, 1.2, 4)
    column = [round(story.z.mean + story.z.sd * score) for score in scores]
    vectors = exhibits.matrices(q_1=[0.5] * 4, q_2=second_q, v=column)
    return vars(story) | locals()


@exercise.drawn(
    "D4.1",
    draw=_third_column,
    question="""
    A design matrix for four [[cases]] has three columns: the ones, [[x]] and [[z]]. Gram-Schmidt
    has turned the first two into $q_1$ and $q_2$. The third column is $v$.

    [[vectors]]

    Give the third column of $R$ in $X = QR$, from top to bottom. Take its last entry as positive.
    """,
    labels=("top entry", "middle entry", "bottom entry"),
    hints=[
        "The first two entries are the dot products of $v$ with $q_1$ and $q_2$.",
        "The last is the length of what is left of $v$, once both projections are subtracted.",
    ],
)
def gram_schmidt_step(second_q: list[float], column: list[int]) -> object:
    r"""The projections have sizes $q_1^\top v = [[along_1]]$ and $q_2^\top v = [[along_2]]$.

    Subtract both from $v$. The new part, $v - [[along_1]] q_1 - [[along_2:()]] q_2$, is

    [[shown]]

    The last entry of the column is its length, $\sqrt{[[squares:.4f]]} = [[length:.4f]]$.
    """
    v, q = np.array(column), np.array(second_q)
    along_1, along_2 = v.sum() / 2, round(q @ v, 1)
    new_part = v - along_1 / 2 - along_2 * q
    shown = exhibits.matrices(w=new_part.round(2))
    squares = new_part @ new_part
    length = math.sqrt(squares)
    return along_1, along_2, length


@gram_schmidt_step.route
def _by_pythagoras(second_q: list[float], column: list[int]) -> object:
    """Take the squares of both projections from the squared length of the column."""
    v = np.array(column)
    along_1, along_2 = v.sum() / 2, round(np.array(second_q) @ v, 1)
    return along_1, along_2, math.sqrt(abs(v @ v - along_1**2 - along_2**2))


gram_schmidt_step.mistake(
    lambda along_1, along_2, v: (along_1, along_2, np.linalg.norm(v)),
    "Your last entry is the length of the whole column. The diagonal measures only its new part.",
    reread="Gram-Schmidt: making the columns perpendicular",
)
gram_schmidt_step.mistake(
    lambda along_1, along_2, v: (along_1, along_2, np.linalg.norm(v - v.mean())),
    "You removed only the mean. The new part must be orthogonal to every earlier q.",
    reread="Gram-Schmidt: making the columns perpendicular",
)


def _whole_triangle(rng: np.random.Generator) -> dict[str, object] | None:
    story, root = pick(rng, SURVEYS), whole(rng, 4, 8)
    r12, r13 = (round(root * near(rng, m.mean)) for m in (story.x, story.z))
    r22, r23 = round(root * near(rng, story.x.sd)), round(root * near(rng, 0.5 * story.z.sd))
    r33 = round(root * near(rng, 0.8 * story.z.sd))
    z1 = round(root * near(rng, story.y.mean))
    z2, z3 = (near(rng, story.sign * share * root * story.y.sd) for share in (0.7, 0.35))
    corner = near(rng, 0.6 * root * story.y.sd)
    if corner == round(corner):
        return None  # A whole RSS would be judged as a count, which may not be rounded.
    rows = [[root, r12, r13, z1], [0, r22, r23, z2], [0, 0, r33, z3], [0, 0, 0, corner]]
    triangle = exhibits.matrices(T=rows)
    return vars(story) | locals()


@exercise.drawn(
    "D4.2",
    draw=_whole_triangle,
    question="""
    A table of [[cases]] has four columns, in this order: the ones, $x$ for [[x]], $z$ for [[z]],
    and the response, [[y]]. Its QR decomposition has the triangle $T$.

    [[triangle]]

    For the least-squares fit of the response to the first three columns, give the coefficient of
    $x$, the coefficient of $z$, and the residual sum of squares.
    """,
    labels=("coefficient of x", "coefficient of z", "residual sum of squares"),
    hints=[
        r"The first three rows hold $R$, with $Q^\top y$ beside it. Solve from the bottom up.",
        "The bottom right corner is the length of the residual vector.",
    ],
)
def read_the_triangle(r22: int, r23: int, r33: int, z2: float, z3: float, corner: float) -> object:
    r"""The third row says $[[r33]] b_z = [[z3]]$, so $b_z = [[b_z:.5f]]$.

    The second row says $[[r22]] b_x + [[r23]] b_z = [[z2]]$, so

    $$b_x = \frac{[[z2]] - [[r23]] \times [[b_z:().5f]]}{[[r22]]} = [[b_x:.4f]]$$

    The corner is the length of the residual vector, so $RSS = [[corner]]^2 = [[rss]]$.
    """
    b_z = z3 / r33
    b_x = (z2 - r23 * b_z) / r22
    rss = corner**2
    return b_x, b_z, rss


read_the_triangle.mistake(
    lambda z2, r22, b_z, rss: (z2 / r22, b_z, rss),
    "That is the slope of x with z left out. Subtract the known term for z before you divide.",
    reread="Back-substitution",
)
read_the_triangle.mistake(
    lambda b_x, b_z, corner: (b_x, b_z, corner),
    "The corner is the length of the residual vector, and a sum of squares is a squared length.",
    reread="The whole fit from one triangular matrix",
)
read_the_triangle.mistake(
    lambda z2, z3, rss: (z2, z3, rss),
    "The last column holds the effects, which multiply the columns of Q, and not those of X.",
    reread="The effects, and the hat matrix again",
)


def _diagonal(rng: np.random.Generator) -> dict[str, object]:
    story, root = pick(rng, SURVEYS), whole(rng, 4, 6)
    r11, r22 = -root, near(rng, root * story.x.sd)
    r33 = pick(rng, (-1, 1)) * near(rng, 0.7 * root * story.z.sd)
    corner = pick(rng, (-1, 1)) * near(rng, 0.6 * root * story.y.sd)
    names = ["ones", story.x.name, story.z.name, story.y.name]
    table = exhibits.table({"diagonal entry": [r11, r22, r33, corner]}, names)
    return vars(story) | locals()


@exercise.drawn(
    "D4.3",
    draw=_diagonal,
    question="""
    For some [[cases]], [[y]] is fitted to an intercept, [[x]] and [[z]]. The response is put beside
    the design matrix as a last column, and a QR decomposition gives a triangle with this diagonal.

    [[table]]

    Give the number of [[cases]], and then the standard error of the coefficient of [[z]].
    """,
    labels=("number of [[cases]]", "standard error"),
    hints=[
        "Each entry is ± the length of a column's new part. How long is a column of $n$ ones?",
        r"The last predictor's standard error is $\hat\sigma$ over the length of its new part.",
    ],
)
def error_from_the_diagonal(r11: int, r33: float, corner: float) -> object:
    r"""The signs do not matter. A column of $n$ ones has length $\sqrt{n}$, so
    $n = [[r11:()]]^2 = [[n]]$.

    The last entry is the length of the residuals, and there are 3 coefficients:

    $$\hat\sigma = \sqrt{\frac{[[corner:()]]^2}{[[n]] - 3}} = [[sigma:.4f]]$$

    The last predictor's new part has length [[length]], so its standard error is
    $[[sigma:.4f]] / [[length]] = [[error:.4f]]$.
    """
    n, length = r11**2, abs(r33)
    sigma = abs(corner) / math.sqrt(n - 3)
    error = sigma / length
    return n, error


error_from_the_diagonal.mistake(
    lambda n, corner, length: (n, abs(corner) / length),
    "You took the corner for σ̂. It is the length of all the residuals, not the size of one.",
    reread="Standard errors from the triangle",
)
error_from_the_diagonal.mistake(
    lambda n, corner, length: (n, abs(corner) / math.sqrt(n) / length),
    "You divided the RSS by n. Each coefficient takes a degree of freedom from the residuals.",
    reread="Standard errors from the triangle",
)
error_from_the_diagonal.mistake(
    lambda n, sigma, length: (n, sigma * length),
    "A longer new part makes a coefficient more precise. The formula uses the inverse of R.",
    reread="Standard errors from the triangle",
)

_HARD_FITS = (
    "a town's population by a polynomial in the calendar year",
    "a sensor's voltage by a polynomial in temperature",
    "the sugar in fruit by the light absorbed at several nearby wavelengths",
    "the height of a small field by a polynomial in map coordinates",
)


def _stretches(rng: np.random.Generator) -> dict[str, object]:
    task, n = pick(rng, _HARD_FITS), whole(rng, 30, 90)
    greatest, power = whole(rng, 15, 22) / 10, whole(rng, 3, 7)
    least = near(rng, greatest, share=0.1)
    return locals()


@exercise.drawn(
    "D4.4",
    draw=_stretches,
    question=r"""
    An analyst models [[task]], using [[n]] rows. The fit is very close, and the columns of $X$ are
    scaled to length 1. Multiplying by $X$ stretches a vector by at most [[greatest]], and by at
    least $[[least]] \times 10^{-[[power]]}$. The computer keeps 16 significant digits.

    By the usual rule of thumb, about how many digits of the coefficients can be trusted from
    Householder QR, and from the normal equations?
    """,
    hints=[
        "The condition number is the greatest stretch over the least. Each power of ten in it "
        "loses a digit.",
        r"What is the condition number of $X^\top X$?",
    ],
)
def digits_that_survive(power: int) -> object:
    r"""The condition number is the greatest stretch over the least, about $10^{[[power]]}$.

    QR works on $X$ itself, so it loses about [[power]] of the 16 digits, and keeps [[by_qr]].

    Forming $X^\top X$ squares the condition number, to about $10^{[[twice]]}$. So the normal
    equations lose about [[twice]] digits, and keep [[by_normal]].
    """
    twice = 2 * power
    by_qr, by_normal = 16 - power, 16 - twice
    return _digits(by_qr, by_normal)


def _digits(by_qr: int, by_normal: int) -> str:
    return f"{by_qr} from QR, and {by_normal} from the normal equations"


digits_that_survive.mistake(
    lambda by_qr: _digits(by_qr, by_qr),
    "The methods agree on paper, but the normal equations work on XᵀX, which stretches twice.",
    reread="Rounding error in the cross-product",
)
digits_that_survive.mistake(
    lambda by_qr: _digits(16, by_qr),
    "QR does not square the condition number of X, but it still loses digits because of it.",
    reread="The condition number",
)
digits_that_survive.mistake(
    lambda power, twice: _digits(power, twice),
    "Those are the digits that are lost. The question asks how many are left.",
    reread="The condition number",
)
digits_that_survive.mistake(
    lambda by_normal: _digits(by_normal, by_normal),
    "QR never forms XᵀX, so with small residuals its error grows with κ, and not with κ².",
    reread="From the normal equations to a triangular system",
)
