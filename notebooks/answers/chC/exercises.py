"""Exercises on linear algebra."""

import numpy as np

from lmteach.practice import exercise

VECTORS = "Vectors"
DOT = "Dot products"
PRODUCTS = "Matrix products"
TRANSPOSES = "Transposes"
INVERSES = "Inverses"
RANK = "Span and rank"
ORTHOGONALITY = "Orthogonality"


@exercise.value("C.1", hints=["Find 3u and 2v first.", "Then subtract, one entry at a time."])
def linear_combination() -> object:
    """Multiplying gives 3u = (3, 0, 6) and 2v = (8, 2, −2). Then subtract matching entries."""
    u, v = np.array([1, 0, 2]), np.array([4, 1, -1])
    first, second, third = 3 * u - 2 * v
    return first, second, third


linear_combination.mistake(
    lambda u, v: tuple(3 * u + 2 * v), "You added 2v. It should be subtracted.", reread=VECTORS
)
linear_combination.mistake(
    lambda u, v: tuple(3 * u - 2 * abs(v)),
    "In the third entry you subtract a negative number, which makes the result larger.",
    reread=VECTORS,
)


@exercise.value(
    "C.2",
    hints=[
        "Each entry gives one equation. The first is b₀ + b₁ = 7.",
        "Subtract the first equation from the second.",
    ],
)
def multipliers() -> object:
    """The first two entries give b₀ + b₁ = 7 and b₀ + 2b₁ = 9. Their difference gives b₁. The third
    entry then agrees, so these three points lie exactly on a line."""
    b1 = 9 - 7
    b0 = 7 - b1
    return b0, b1


multipliers.mistake(
    lambda b1: (7, b1), "The first entry is b₀ + b₁, so b₀ is not 7.", reread=VECTORS
)


@exercise.value(
    "C.3", hints=["Multiply the matching entries.", "Add the three products, with their signs."]
)
def dot_product() -> object:
    """The products of matching entries are 8, −5 and 6, and the dot product is their sum."""
    u, v = np.array([2, -1, 3]), np.array([4, 5, 2])
    return u @ v


dot_product.mistake(lambda u, v: abs(u) @ v, "The second product is negative.", reread=DOT)
dot_product.mistake(
    lambda u, v: u.sum() * v.sum(),
    "You added and then multiplied. Multiply the matching entries first.",
    reread=DOT,
)


@exercise.value(
    "C.4",
    hints=["Subtract the predictions from y.", "Square the entries, add, and take the root."],
)
def residual_length() -> object:
    """The residuals are (2, −3, 6). Their squares add up to 49, and the length is its root."""
    residuals = np.array([5, 1, 9]) - np.array([3, 4, 3])
    return np.sqrt(residuals @ residuals)


residual_length.mistake(
    lambda answer: answer**2, "That is the squared length. Take its square root.", reread=DOT
)
residual_length.mistake(
    lambda residuals: abs(residuals).sum(),
    "You added the absolute values. A length comes from the sum of the squares.",
    reread=DOT,
)


@exercise.value(
    "C.5",
    hints=["Use one row of the matrix at a time.", "The top entry is 1 × 4 + 2 × (−1)."],
)
def matrix_times_vector() -> object:
    """Each entry of the result is the dot product of one row of the matrix with the vector."""
    matrix, vector = np.array([[1, 2], [3, 5]]), np.array([4, -1])
    top, bottom = matrix @ vector
    return top, bottom


matrix_times_vector.mistake(
    lambda matrix, vector: tuple(matrix.T @ vector),
    "You took dot products with the columns of the matrix. Use its rows.",
    reread=PRODUCTS,
)


@exercise.value(
    "C.6",
    hints=["Take a row of the first matrix, and a column of the second.", "Use (2, 1) and (4, 5)."],
)
def entry_of_a_product() -> object:
    """This entry is the dot product of row 1 of the first matrix with column 2 of the second.
    Python counts both from zero."""
    left, right = np.array([[2, 1], [0, 3]]), np.array([[1, 4], [2, 5]])
    return (left @ right)[0, 1]


entry_of_a_product.mistake(
    lambda left, right: (left * right)[0, 1],
    "You multiplied the two matching entries. A matrix product uses a whole row and column.",
    reread=PRODUCTS,
)
entry_of_a_product.mistake(
    lambda left, right: (left @ right)[1, 0],
    "That is the entry in row 2 and column 1.",
    reread=PRODUCTS,
)


@exercise.value(
    "C.7",
    hints=["What is the size of Xᵀ?", "The product has the rows of Xᵀ, and the columns of X."],
)
def size_of_the_cross_product() -> object:
    """A 3 × 50 matrix times a 50 × 3 matrix has one entry for each pair of columns of X, however
    many observations there are."""
    design = np.ones((50, 3))
    rows, columns = (design.T @ design).shape
    return rows, columns


size_of_the_cross_product.mistake(
    lambda design: (design @ design.T).shape, "That is the size of XXᵀ.", reread=TRANSPOSES
)
size_of_the_cross_product.mistake(
    lambda design: design.T.shape, "That is the size of Xᵀ alone.", reread=TRANSPOSES
)


@exercise.choice(
    "C.8",
    hints=["The squared length of a vector v is vᵀv.", "Apply equation (C.2) to (Xb)ᵀ."],
)
def squared_length_of_a_product() -> str:
    """The squared length is (Xb)ᵀ(Xb), and the transpose of the product Xb is bᵀXᵀ."""
    return "c"


squared_length_of_a_product.option(
    "a", "The transpose of a product reverses the order of its factors.", reread=TRANSPOSES
)
squared_length_of_a_product.option(
    "b", "That is a column times a row, which is a matrix and not a number.", reread=PRODUCTS
)


@exercise.value(
    "C.9",
    hints=[
        "Find the determinant first.",
        "Exchange the diagonal entries, change the signs of the others, and divide by it.",
    ],
)
def top_of_an_inverse() -> object:
    """The determinant is 4 × 3 − 2 × 1 = 10. The top row of the inverse is (3, −2), divided by
    the determinant."""
    determinant = 4 * 3 - 2 * 1
    top_left, top_right = 3 / determinant, -2 / determinant
    return top_left, top_right


top_of_an_inverse.mistake(
    lambda: (1 / 4, 1 / 2), "An inverse is not found by inverting each entry.", reread=INVERSES
)
top_of_an_inverse.mistake(lambda: (3, -2), "Divide by the determinant too.", reread=INVERSES)
top_of_an_inverse.mistake(
    lambda top_right: (4 / 10, top_right), "Exchange the two diagonal entries.", reread=INVERSES
)


@exercise.choice(
    "C.10",
    hints=["Remove one matrix at a time, starting at the left.", "First find Bx."],
)
def solving_a_product() -> str:
    """Multiplying from the left by A⁻¹ gives Bx = A⁻¹y. Then multiply from the left by B⁻¹."""
    return "a"


solving_a_product.option(
    "b", "The inverse of a product reverses the order of its factors.", reread=INVERSES
)
solving_a_product.option(
    "c", "Multiply both sides from the left, so that y stays on the right.", reread=PRODUCTS
)


@exercise.value(
    "C.11",
    hints=[
        "Is any column a linear combination of the others?",
        "A linear combination may use the column of ones, but it may not square a column.",
    ],
)
def rank_of_temperatures() -> object:
    """The column in °F is 32 times the ones plus 1.8 times the column in °C, so it adds no new
    direction. The square is not a linear combination of the others, so it does add one."""
    celsius = np.array([0, 5, 10, 20, 30])
    matrix = np.column_stack([np.ones(5), celsius, 32 + 1.8 * celsius, celsius**2])
    return np.linalg.matrix_rank(matrix)


rank_of_temperatures.mistake(
    lambda: 4, "One column is a linear combination of two of the others.", reread=RANK
)
rank_of_temperatures.mistake(
    lambda: 2, "The square is a function of the temperature, but not a linear one.", reread=RANK
)


@exercise.choice(
    "C.12",
    hints=[
        "A vector in this span holds the values of a straight line at x = 1, 2 and 3.",
        "Along a straight line, equal steps in x give equal changes.",
    ],
)
def outside_the_span() -> str:
    """The entries of a vector in this span change by equal steps. From 1 to 4 to 9, the steps are 3
    and 5, so no straight line gives these values."""
    return "b"


outside_the_span.option(
    "a", "The zero vector is in every span: take zero times each vector.", reread=RANK
)
outside_the_span.option(
    "c", "Multipliers may be negative. This is 7(1, 1, 1) − 2(1, 2, 3).", reread=RANK
)


@exercise.value(
    "C.13",
    hints=["Orthogonal vectors have a dot product of zero.", "Solve 8 + 2t − 18 = 0."],
)
def making_it_orthogonal() -> object:
    """The dot product is 2 × 4 + 2t − 3 × 6. Set it equal to zero, and solve for t."""
    return (3 * 6 - 2 * 4) / 2


making_it_orthogonal.mistake(
    lambda answer: -answer,
    "Check the sign: put your value back into the dot product.",
    reread=ORTHOGONALITY,
)
making_it_orthogonal.mistake(
    lambda answer: 2 * answer, "That is 2t. Divide it by 2.", reread=ORTHOGONALITY
)


@exercise.value(
    "C.14",
    hints=[
        "Here aᵀy is the sum of y, and aᵀa is the number of entries.",
        "Subtract k from each entry of y, and add the squares.",
    ],
)
def projecting_onto_the_ones() -> object:
    """Projecting onto the vector of ones gives the mean. The residual holds the deviations from the
    mean, so its squared length is the total sum of squares."""
    values, all_ones = np.array([2, 3, 10]), np.ones(3)
    multiplier = (all_ones @ values) / (all_ones @ all_ones)
    deviations = values - multiplier * all_ones
    squared_length = deviations @ deviations
    return multiplier, squared_length


projecting_onto_the_ones.mistake(
    lambda multiplier, squared_length: (multiplier, np.sqrt(squared_length)),
    "That is the residual's length. The question asks for its square.",
    reread=DOT,
)
projecting_onto_the_ones.mistake(
    lambda multiplier: (multiplier, 3 * multiplier**2),
    "That is the squared length of the projection. The residual is y minus the projection.",
    reread=ORTHOGONALITY,
)
