"""Exercises that introduce the checker, numpy and pandas."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

NUMPY = "The numpy you need"
PANDAS = "The pandas you need"


@exercise.value(
    "0.1",
    hints=[
        "Square the deviations from the mean, add them, divide by n − 1, and take the square root.",
        "`np.std` has an option `ddof`, which it subtracts from n before dividing.",
    ],
)
def sample_sd() -> object:
    """The sample standard deviation divides the sum of squared deviations by n − 1, which is 4
    here, before taking the square root. `ddof=1` tells numpy to do that.
    """
    masses = np.array([3750, 3800, 3250, 3450, 3650])
    return np.std(masses, ddof=1)


sample_sd.mistake(
    lambda masses: np.std(masses),
    "That divides by n, as numpy does by default. A sample standard deviation divides by n − 1.",
    reread=NUMPY,
)
sample_sd.mistake(
    lambda answer: answer**2,
    "That is the variance, in squared grams. The standard deviation is its square root.",
    reread=NUMPY,
)
sample_sd.mistake(
    lambda masses: np.var(masses),
    "That is a variance, divided by n. Divide by n − 1, and then take the square root.",
    reread=NUMPY,
)


@exercise.function(
    "0.2",
    inputs=lambda rng: (rng.normal(200, 15, size=rng.integers(5, 12)),),
    hints=[
        "There are three steps: subtract the mean, square, and add. None needs a loop.",
        "`x - x.mean()` is an array of deviations. Square it with `** 2` before calling `np.sum`.",
    ],
)
def sum_of_squares(x: Array) -> object:
    """Subtracting the mean and squaring both act on every entry. `np.sum` then adds them up."""
    deviations = x - x.mean()
    return np.sum(deviations**2)


sum_of_squares.mistake(
    lambda x: np.sum(x**2),
    "You squared the values themselves. Subtract their mean first.",
    reread=NUMPY,
)
sum_of_squares.mistake(
    lambda x: np.var(x, ddof=1),
    "That is the variance. The sum of squares is not divided by anything.",
    reread=NUMPY,
)
sum_of_squares.mistake(
    lambda x: (x - x.mean()) ** 2,
    "Those are the squared deviations, one for each value. Now add them up.",
    reread=NUMPY,
)
sum_of_squares.mistake(
    lambda x: np.var(x),
    "That is the mean of the squared deviations. The question asks for their sum.",
    reread=NUMPY,
)
sum_of_squares.mistake(
    lambda x: round(np.sum(x - x.mean()) ** 2, 10),
    "Deviations always add up to zero. Square each one before you add them.",
    reread=NUMPY,
)


@exercise.value(
    "0.3",
    hints=[
        "First make a data frame of the Gentoos, as the lesson did for the Adélies.",
        'Keep the rows where `penguins["species"] == "Gentoo"`, and give those to `lt.lm`.',
    ],
)
def gentoo_slope() -> object:
    """Choose the rows, and then fit the same formula to them. `lt.lm` leaves out the one Gentoo
    that was not measured. The slope is the coefficient that has the predictor's name.
    """
    penguins = lt.load("penguins")
    gentoo = penguins[penguins["species"] == "Gentoo"]
    gentoo_fit = lt.lm("body_mass ~ flipper_len", gentoo)
    return gentoo_fit.coef["flipper_len"]


gentoo_slope.mistake(
    lambda penguins: lt.lm("body_mass ~ flipper_len", penguins).coef["flipper_len"],
    "That is the slope for all three species together. Give `lt.lm` only the Gentoo rows.",
    reread=PANDAS,
)
gentoo_slope.mistake(
    lambda gentoo: lt.lm("body_mass ~ flipper_len", gentoo.dropna()).coef["flipper_len"],
    "Calling `dropna` on every column also dropped measured birds whose sex is unknown.",
    reread=PANDAS,
)
gentoo_slope.mistake(
    lambda gentoo: lt.lm("flipper_len ~ body_mass", gentoo).coef["body_mass"],
    "The formula is the wrong way round. What you predict goes on the left of the ~.",
    reread="A first fit",
)
gentoo_slope.mistake(
    lambda gentoo_fit: gentoo_fit.coef["(Intercept)"],
    "That is the intercept. The slope is the coefficient named `flipper_len`.",
    reread="A first fit",
)
gentoo_slope.mistake(
    lambda penguins: lt.lm(
        "body_mass ~ flipper_len", penguins[penguins["species"] == "Adelie"]
    ).coef["flipper_len"],
    "That is the slope for the Adélies. Change the species in the condition.",
    reread=PANDAS,
)
