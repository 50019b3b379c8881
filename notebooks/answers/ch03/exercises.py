"""Exercises on least squares with matrices."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

VECTORS = "From numbers to vectors"
MATRIX = "From vectors to a matrix"
PRODUCTS = "What is inside the cross-products"
SOLVING = "Solving for the coefficients"
ONES = "A common mistake: leaving out the ones"
GROUPS = "Groups are columns too"
PROJECTION = "Least squares is a projection"


@exercise.value(
    "3.1",
    hints=[
        "Multiply matching entries, keeping their signs, and add the three products.",
        "The dot product of u with itself is its squared length.",
    ],
)
def dot_and_length() -> object:
    """The dot product is 8 − 3 + 12. The squared length is 4 + 9 + 36, so take its root."""
    u, v = np.array([2, -3, 6]), np.array([4, 1, 2])
    dot, length = u @ v, np.sqrt(u @ u)
    return dot, length


dot_and_length.mistake(
    lambda u, v: (u @ v, u @ u), "uᵀu is the squared length. One step remains.", reread=VECTORS
)
dot_and_length.mistake(
    lambda u, v: (abs(u) @ v, np.sqrt(u @ u)),
    "You lost a minus sign: a negative product lowers the dot product.",
    reread=VECTORS,
)
dot_and_length.mistake(
    lambda u, v: (u @ v, abs(u).sum()),
    "A length comes from Pythagoras: square the entries before adding, then take the root.",
    reread=VECTORS,
)


@exercise.function(
    "3.2",
    inputs=lambda rng: (
        np.column_stack([np.ones(8), rng.normal(size=(8, 2))]),
        rng.normal(5, 2, size=8),
        rng.normal(size=3),
    ),
    hints=[
        "First find the vector of predictions, and then the vector of residuals.",
        "The dot product of a vector with itself is its sum of squares.",
    ],
)
def sum_of_squares(X: Array, y: Array, b: Array) -> object:
    """Xb holds the predictions and y − Xb the residuals, whose squared length is the RSS."""
    residuals = y - X @ b
    return residuals @ residuals


sum_of_squares.mistake(
    lambda X, y, b: (y - X @ b) ** 2,
    "These are the separate squares. `*` and `**` work entry by entry, and do not add up.",
    reread=VECTORS,
)
sum_of_squares.mistake(
    lambda X, y, b: np.sum(y - X @ b) ** 2,
    "You added the residuals before squaring, so those of opposite sign cancelled.",
    reread=MATRIX,
)
sum_of_squares.mistake(
    lambda X, y, b: np.linalg.norm(y - X @ b),
    "That is the length of the vector of residuals. The RSS is its squared length.",
    reread=VECTORS,
)


@exercise.value(
    "3.3",
    hints=["How many columns does X have?", "XᵀX has an entry for each pair of columns of X."],
)
def cross_product_shape() -> object:
    """Four predictors and the ones make five columns, and XᵀX pairs each column with each."""
    design = np.ones((50, 1 + 4))
    rows, columns = (design.T @ design).shape
    return rows, columns


cross_product_shape.mistake(lambda: (4, 4), "The intercept has a column of its own.", reread=MATRIX)
cross_product_shape.mistake(
    lambda design: (design @ design.T).shape,
    "That is the shape of XXᵀ, which pairs up rows. XᵀX pairs up columns.",
    reread=PRODUCTS,
)
cross_product_shape.mistake(
    lambda design: design.shape,
    "That is the shape of X. In XᵀX the rows have been summed over.",
    reread=PRODUCTS,
)
cross_product_shape.mistake(
    lambda design: design.T.shape,
    "That is the shape of Xᵀ alone. Multiplying by X sums over the rows of the data.",
    reread=PRODUCTS,
)


@exercise.value(
    "3.4",
    hints=[
        "You need n, and the sums of x, x², y and xy.",
        "The first equation is 4β̂₀ + 6β̂₁ = 24. Scale it so that β̂₀ cancels from the second.",
    ],
)
def four_points() -> object:
    """The equations are 4β̂₀ + 6β̂₁ = 24 and 6β̂₀ + 14β̂₁ = 50.

    Taking 1.5 times the first from the second leaves 5β̂₁ = 14. The first then gives β̂₀.
    """
    design = np.column_stack([np.ones(4), [0, 1, 2, 3]])
    products, totals = design.T @ design, design.T @ [3, 4, 5, 12]
    intercept, slope = np.linalg.solve(products, totals)
    return intercept, slope


four_points.mistake(
    lambda products, totals: tuple(totals / products.diagonal()),
    "You used only the diagonal of XᵀX. Each equation also has a term in the sum of x.",
    reread=PRODUCTS,
)
four_points.mistake(
    lambda totals: tuple(np.linalg.solve([[4, 6], [6, 36]], totals)),
    "The last entry of XᵀX is the sum of the squares of x, not the square of its sum.",
    reread=PRODUCTS,
)
four_points.mistake(
    lambda intercept, slope: (slope, intercept),
    "These are swapped. The first unknown belongs to the column of ones.",
    reread=PRODUCTS,
)
four_points.mistake(
    lambda totals, slope: (totals[0] / 4, slope),
    "Your intercept is the mean of y. The first equation has a term in the slope too.",
    reread=PRODUCTS,
)


@exercise.function(
    "3.5",
    inputs=lambda rng: tuple(rng.normal(10, 2, size=(3, 15)).cumsum(axis=0)),
    hints=[
        "Three coefficients need a design matrix with three columns.",
        "Build it with `np.column_stack`, then give XᵀX and Xᵀy to `np.linalg.solve`.",
    ],
)
def fit_two(x1: Array, x2: Array, y: Array) -> object:
    """Put the ones and both predictors side by side, then solve XᵀXβ̂ = Xᵀy for all three."""
    X = np.column_stack([np.ones(len(y)), x1, x2])
    return np.linalg.solve(X.T @ X, X.T @ y)


fit_two.mistake(
    lambda x1, x2, y: np.linalg.lstsq(np.column_stack([x1, x2]), y, rcond=None)[0],
    "Your design matrix has no column for the intercept.",
    reread=MATRIX,
)
fit_two.mistake(
    lambda x1, x2, y: np.roll(fit_two(x1, x2, y), -1),
    "The intercept came last. Coefficients come out in the order of the columns.",
    reread=MATRIX,
)


@exercise.choice(
    "3.6",
    hints=[
        "Write out the fitted values of two trees, and subtract one from the other.",
        "When does the term for diameter cancel from that difference?",
    ],
)
def height_coefficient() -> str:
    """Two fitted values differ by height's coefficient alone when the diameters are equal."""
    return "c"


height_coefficient.option(
    "a", "Their diameters may differ too, and that also moves the prediction.", reread=SOLVING
)
height_coefficient.option(
    "b",
    "The data compare different trees, and follow none as it grows. A growing tree also thickens.",
    reread=SOLVING,
)
height_coefficient.option(
    "d",
    "One is per foot of height and the other per inch of diameter, so their sizes do not compare.",
    reread=SOLVING,
)


@exercise.value(
    "3.7",
    hints=[
        "Which mice now have the row (1, 0)?",
        "The fitted values are still the two group means. What is their difference?",
    ],
)
def reversed_indicator() -> object:
    """The intercept is the mean of the group coded 0, which is now high fat. The other coefficient
    is the mean of the group coded 1, chow, minus that intercept.
    """
    chow_mean, fat_mean = lt.load("mice").groupby("Diet", observed=True)["Bodyweight"].mean()
    intercept, chow_coefficient = fat_mean, chow_mean - fat_mean
    return intercept, chow_coefficient


reversed_indicator.mistake(
    lambda chow_mean, fat_mean: (chow_mean, chow_mean - fat_mean),
    "The intercept changes too: it belongs to the group whose indicator is 0.",
    reread=GROUPS,
)
reversed_indicator.mistake(
    lambda chow_mean, fat_mean: (fat_mean, fat_mean - chow_mean),
    "Check the direction: the coefficient is the step from the group coded 0 to that coded 1.",
    reread=GROUPS,
)
reversed_indicator.mistake(
    lambda chow_mean, fat_mean: (fat_mean, chow_mean),
    "A chow mouse gets both coefficients added together, so the second is not its mean.",
    reread=GROUPS,
)


@exercise.choice(
    "3.8",
    hints=[
        "Is the added vector in the column space?",
        "Move the tip of y parallel to the plane. What happens to its distance from the plane?",
    ],
)
def sliding_along_a_column() -> str:
    """Twice the heights is a vector in the column space, so y and its projection move together.

    The residuals do not change, and only the coefficient of that column does.
    """
    return "b"


sliding_along_a_column.option(
    "a",
    "The RSS is the squared distance to the column space, and y has moved parallel to it.",
    reread=PROJECTION,
)
sliding_along_a_column.option(
    "c",
    "They are correlated, but the added vector is matched exactly by one column alone.",
    reread=PROJECTION,
)
sliding_along_a_column.option(
    "d",
    "That would be so if every tree gained the same amount. Here taller trees gain more.",
    reread=PROJECTION,
)


@exercise.value(
    "3.9",
    hints=[
        "Build X from the ones, `wt` and `hp`. A prediction is one new row of X times β̂.",
        "Check the units of `wt` in the new row. The leverages are `np.diag` of the hat matrix.",
    ],
)
def car_economy() -> object:
    """Weight is in thousands, so the new row is (1, 3, 150). Leverages are the diagonal of H."""
    cars = lt.load("mtcars")
    design = np.column_stack([np.ones(len(cars)), cars["wt"], cars["hp"]])
    to_coefficients = np.linalg.solve(design.T @ design, design.T)  # (XᵀX)⁻¹Xᵀ
    coefficients = to_coefficients @ cars["mpg"].to_numpy()
    largest_leverage = np.diag(design @ to_coefficients).max()
    predicted_mpg = coefficients @ [1, 3, 150]
    return predicted_mpg, largest_leverage


car_economy.mistake(
    lambda coefficients, largest_leverage: (coefficients @ [1, 3000, 150], largest_leverage),
    "A new row must be in the units of X, and `wt` is in thousands of pounds.",
    reread=SOLVING,
)
car_economy.mistake(
    lambda coefficients, largest_leverage: (coefficients @ [0, 3, 150], largest_leverage),
    "The prediction has no intercept in it. A new row starts with a 1, like every row of X.",
    reread=MATRIX,
)
car_economy.mistake(
    lambda cars: (
        (through_zero := lt.lm("mpg ~ 0 + wt + hp", cars)).coef @ [3, 150],
        through_zero.influence()["hat"].max(),
    ),
    "Your design matrix has no column of ones, so the fit is forced through zero.",
    reread=ONES,
)
car_economy.mistake(
    lambda predicted_mpg, design, to_coefficients: (
        predicted_mpg,
        np.diag(design @ to_coefficients).argmax(),
    ),
    "`argmax` says which row has the largest leverage. The question asks how large it is.",
    reread="The hat matrix",
)
