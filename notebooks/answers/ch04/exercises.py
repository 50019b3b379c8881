"""Exercises on the QR decomposition."""

import numpy as np
from scipy.linalg import solve_triangular

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

LOST = "Rounding error in the cross-product"
GRAM_SCHMIDT = "Gram-Schmidt: making the columns perpendicular"
BACK = "Back-substitution"
TRIANGLE = "The whole fit from one triangular matrix"
DIGITS = "The condition number"
ERRORS = "Standard errors from the triangle"
SOLVER = "Reading the solver"


@exercise.choice(
    "4.1",
    hints=[
        "Write out 1 + δ² as a decimal, to 16 digits.",
        "Where does δ² begin, and how many places are left from there?",
    ],
)
def milder_lauchli() -> str:
    """In 1 + δ², the δ² starts at the twelfth decimal, so about four of its digits are stored.

    XᵀX is no longer singular, yet rounding has removed most digits of the columns' difference.
    """
    return "c"


milder_lauchli.option(
    "a", "Alone, δ² has 16 digits. In the sum, the 16 are counted from the leading 1.", reread=LOST
)
milder_lauchli.option("b", "It is the square of δ that XᵀX has to store beside 1.", reread=LOST)
milder_lauchli.option("d", "1 + 10⁻¹² needs 13 digits, and there is room for those.", reread=LOST)


@exercise.value(
    "4.2",
    hints=[
        "The first diagonal entry is the length of the ones. Dividing by it gives q₁.",
        "The entry beside it is q₁ᵀx. Subtract that multiple of q₁ from x, and find the length.",
    ],
)
def triangle_by_hand() -> object:
    """The ones have length 2, so q₁ is all halves. Then q₁ᵀx = 10 leaves (−3, −3, 3, 3)."""
    first, second = np.ones(4), np.array([2, 2, 8, 8])
    top_left = np.linalg.norm(first)
    q1 = first / top_left
    top_right = q1 @ second
    bottom_right = np.linalg.norm(second - top_right * q1)
    return top_left, top_right, bottom_right


triangle_by_hand.mistake(
    lambda top_left, top_right, second: (top_left, top_right, np.linalg.norm(second)),
    "The last entry is the length of what is left of x after projecting, not of x itself.",
    reread=GRAM_SCHMIDT,
)
triangle_by_hand.mistake(
    lambda top_left, second, bottom_right: (top_left, second.mean(), bottom_right),
    "You measured the projection in multiples of the ones. R measures it in multiples of q₁.",
    reread=GRAM_SCHMIDT,
)
triangle_by_hand.mistake(
    lambda top_left, top_right, bottom_right: (top_left, top_right, bottom_right**2),
    "The last entry is a length, so the sum of squares needs its square root.",
    reread=GRAM_SCHMIDT,
)
triangle_by_hand.mistake(
    lambda top_left, top_right, bottom_right: (-top_left, -top_right, bottom_right),
    "Those are numpy's signs. Gram-Schmidt's diagonal holds lengths, which are positive.",
    reread=GRAM_SCHMIDT,
)
triangle_by_hand.mistake(
    lambda top_left, second, bottom_right: (top_left, second.sum(), bottom_right),
    "You took the dot product of x with the ones. Scale the ones to length 1 first.",
    reread=GRAM_SCHMIDT,
)


@exercise.function(
    "4.3",
    inputs=lambda rng: (np.linalg.qr(rng.normal(size=(7, 3)))[0], rng.normal(size=7)),
    hints=[
        "`Q.T @ v` measures the projection along every column at once.",
        "Multiply Q by those numbers to add the projections up into one vector.",
    ],
)
def new_part(Q: Array, v: Array) -> object:
    """Qᵀv measures the projections, and Q adds them up. What is left is v's residual on Q."""
    sizes = Q.T @ v
    projection = Q @ sizes
    return v - projection


new_part.mistake(
    lambda Q, v: Q @ (Q.T @ v),
    "That is the sum of the projections: the part of v that is not new.",
    reread=GRAM_SCHMIDT,
)
new_part.mistake(
    lambda Q, v: v - (Q[:, -1] @ v) * Q[:, -1],
    "You subtracted only the last projection. In a loop, subtract each from the previous result.",
    reread=GRAM_SCHMIDT,
)
new_part.mistake(
    lambda Q, v: new_part(Q, v) / np.linalg.norm(new_part(Q, v)),
    "You went one step further and scaled it to length 1, which gives the next q.",
    reread=GRAM_SCHMIDT,
)
new_part.mistake(
    lambda Q, v: Q.T @ v,
    "Those numbers measure the projections. Turn them into a vector, and subtract it from v.",
    reread=GRAM_SCHMIDT,
)
new_part.mistake(
    lambda Q, v: v - (Q[:, 0] @ v) * Q[:, 0],
    "You subtracted only the first projection. There is one for each column of Q.",
    reread=GRAM_SCHMIDT,
)


@exercise.value(
    "4.4",
    hints=[
        "Which row has only one unknown?",
        "Substitute each coefficient that you find into every row above it.",
    ],
)
def three_rows_up() -> object:
    """The last row gives 10/5 = 2, the middle (3 − 6)/3 = −1, and the top (18 + 4 − 12)/2."""
    last = 10 / 5
    middle = (3 - 3 * last) / 3
    return [(18 - 4 * middle - 6 * last) / 2, middle, last]


three_rows_up.mistake(
    lambda: [18 / 2, 3 / 3, 10 / 5],
    "Before dividing by the diagonal, subtract the terms that are already known.",
    reread=BACK,
)
three_rows_up.mistake(
    lambda answer: answer[::-1],
    "These are in the order in which they are found. List them from the top row down.",
    reread=BACK,
)
three_rows_up.mistake(
    lambda middle, last: [(18 + 4 * middle - 6 * last) / 2, middle, last],
    "A sign is wrong in the top row: subtracting a negative term adds.",
    reread=BACK,
)


@exercise.function(
    "4.5",
    inputs=lambda rng: (
        np.triu(rng.uniform(1, 4, size=(size := rng.integers(3, 7), size))),
        rng.normal(0, 10, size=size),
    ),
    hints=[
        "Start with `b = np.zeros(len(z))`, and fill it from the last entry to the first.",
        "In row j, the known terms add up to `R[j, j + 1 :] @ b[j + 1 :]`.",
    ],
)
def back_substitute(R: Array, z: Array) -> object:
    """Going upwards, each row has one unknown: subtract the known terms, and divide."""
    b = np.zeros(len(z))
    for j in reversed(range(len(z))):
        known = R[j, j + 1 :] @ b[j + 1 :]  # j + 1 : means every position after j
        b[j] = (z[j] - known) / R[j, j]
    return b


back_substitute.mistake(
    lambda R, z: z / R.diagonal(),
    "No known terms were subtracted. That also happens when the loop runs from the top down.",
    reread=BACK,
)
back_substitute.mistake(
    lambda R, z: solve_triangular(R, z, unit_diagonal=True),
    "After subtracting the known terms, each row still has to be divided by its diagonal entry.",
    reread=BACK,
)
back_substitute.mistake(
    lambda R, z: solve_triangular(np.tril(R, 1), z),
    "In each row you subtract only the next term. Subtract all the later ones.",
    reread=BACK,
)
back_substitute.mistake(
    lambda R, z: solve_triangular(R, z)[::-1],
    "These are in the order in which they are found. Return them from the top row down.",
    reread=BACK,
)


@exercise.value(
    "4.6",
    hints=[
        "Pick out R, the effects and the corner. The slope is the first step of back-substitution.",
        "Apart from signs, the diagonal holds lengths. How long is a column of n ones?",
    ],
)
def reading_a_triangle() -> object:
    """The middle row says 4 × slope = 6. The corner is ±‖e‖, and the first entry is ±√n."""
    slope, rss, rows = 6 / 4, (-5) ** 2, (-3) ** 2
    return slope, rss, rows


reading_a_triangle.mistake(
    lambda slope, rows: (slope, 5, rows),
    "The corner is the length of the residuals, and the RSS is a squared length.",
    reread=TRIANGLE,
)
reading_a_triangle.mistake(
    lambda slope, rss: (slope, rss, 3),
    "The triangle has three rows whatever n is. Its first entry is the length of n ones.",
    reread=GRAM_SCHMIDT,
)
reading_a_triangle.mistake(
    lambda rss, rows: (6, rss, rows),
    "That is an effect. It becomes a coefficient only through back-substitution.",
    reread=BACK,
)
reading_a_triangle.mistake(
    lambda slope, rows: (slope, -5, rows),
    "A sum of squares cannot be negative. The corner is plus or minus the residuals' length.",
    reread=TRIANGLE,
)


@exercise.value(
    "4.7",
    hints=[
        "Each power of ten in a condition number loses one digit.",
        "Which matrix does each method work with, and what is its condition number?",
    ],
)
def digits_left() -> object:
    """Householder works with X and loses 5 digits. XᵀX has κ² = 10¹⁰, and so loses 10."""
    householder, normal_equations = 16 - 5, 16 - 2 * 5
    return householder, normal_equations


digits_left.mistake(lambda: (5, 10), "Those are the digits lost. How many are kept?", reread=DIGITS)
digits_left.mistake(
    lambda normal_equations: (16, normal_equations),
    "QR avoids squaring the condition number, but it still loses digits because of κ itself.",
    reread=DIGITS,
)
digits_left.mistake(
    lambda householder: (householder, 0),
    "It is κ that is squared, not the count of digits lost: squaring 10⁵ doubles its exponent.",
    reread=DIGITS,
)
digits_left.mistake(
    lambda householder: (householder, householder),
    "The normal equations work with XᵀX, whose condition number is not that of X.",
    reread=DIGITS,
)


@exercise.value(
    "4.8",
    hints=[
        "Factor X, and solve Rβ̂ = Qᵀy. Then σ̂ is the square root of RSS / (n − p).",
        "Invert R by back-substitution, and find the length of the row that belongs to education.",
    ],
)
def prestige_by_qr() -> object:
    """Solve Rβ̂ = Qᵀy. Education's standard error is σ̂ times the length of the second row of R⁻¹.

    At equal income, a year more of education goes with about four more points of prestige.
    """
    jobs = lt.load("prestige")
    design = np.column_stack([np.ones(len(jobs)), jobs["education"], jobs["income"]])
    scores = jobs["prestige"].to_numpy()
    basis, upper = np.linalg.qr(design)
    coefficients = solve_triangular(upper, basis.T @ scores)
    scatter = np.linalg.norm(scores - design @ coefficients) / np.sqrt(len(jobs) - 3)
    inverse = solve_triangular(upper, np.eye(3))
    estimate = coefficients[1]
    std_error = scatter * np.linalg.norm(inverse[1])
    return estimate, std_error


prestige_by_qr.mistake(
    lambda estimate, scatter, inverse: (estimate, scatter * np.linalg.norm(inverse[:, 1])),
    "You measured a column of R⁻¹. The standard errors come from its rows.",
    reread=ERRORS,
)
prestige_by_qr.mistake(
    lambda estimate, scatter, inverse: (estimate, scatter * abs(inverse[1, 1])),
    "Dividing σ̂ by a diagonal entry of R works for the last column only. Use the whole row of R⁻¹.",
    reread=ERRORS,
)
prestige_by_qr.mistake(
    lambda estimate, std_error, scatter: (estimate, std_error / scatter),
    "That is the length of the row. It still has to be multiplied by σ̂.",
    reread=ERRORS,
)
prestige_by_qr.mistake(
    lambda estimate, std_error, jobs: (estimate, std_error * np.sqrt(1 - 3 / len(jobs))),
    "You divided the RSS by n. For σ̂ it is divided by n − p.",
    reread=ERRORS,
)


@exercise.choice(
    "4.9",
    hints=[
        "The solver takes the columns from left to right. Which first has a new part of zero?",
        "Does leaving that column out change the column space?",
    ],
)
def which_is_aliased() -> str:
    """The later copy has a new part of zero. Without it, the column space is the same."""
    return "a"


which_is_aliased.option(
    "b", "The solver keeps whichever copy comes first in the formula.", reread=SOLVER
)
which_is_aliased.option(
    "c", "Dropping an aliased column does not change the column space.", reread=SOLVER
)
which_is_aliased.option(
    "d", "A column is compared only with earlier ones, so one copy is kept.", reread=SOLVER
)
