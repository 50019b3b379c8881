"""Exercises on transforms."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

POWERS = "Powers and logarithms"
READING = "Reading log coefficients"
UNDOING = "A common mistake: undoing the log and calling it the mean"
BOX_COX = "Letting the data choose: Box-Cox"
POLLEN = "Transforming a predictor: the pollen season"
POLYNOMIALS = "Polynomials and overfitting"


@exercise.choice(
    "13.1",
    hints=[
        "Each mean is four times the one before. By what factor does the SD grow?",
        "Write the SD as a multiple of some power of the mean, and find that row of the table.",
    ],
)
def steadying_the_spread() -> str:
    """Each SD is half the square root of its mean. The square root has slope 1 / (2√μ), so on that
    scale all three SDs are about 1/4."""
    return "c"


steadying_the_spread.option(
    "a",
    "The log suits an SD in proportion to the mean. Here it would compress too much.",
    reread=POWERS,
)
steadying_the_spread.option(
    "b", "Squaring stretches the large values, whose spread is already greatest.", reread=POWERS
)
steadying_the_spread.option(
    "d", "The reciprocal suits an SD that grows like the square of the mean.", reread=POWERS
)


@exercise.value(
    "13.2",
    hints=[
        "Find how much log₁₀(rent) changes over two rooms, and then undo that logarithm.",
        "That gives a factor. A factor of 1.5 is a rise of 50%.",
    ],
)
def rent_percentage() -> object:
    """Two rooms add 0.24 to the base-10 log, which multiplies the rent by 10 to that power.
    Subtracting 1 turns the factor into a rise."""
    per_room = 0.12
    factor = 10 ** (2 * per_room)
    return 100 * (factor - 1)


rent_percentage.mistake(
    lambda per_room: 100 * np.expm1(2 * per_room),
    "exp undoes a natural logarithm, but this one has base 10.",
    reread=READING,
)
rent_percentage.mistake(
    lambda per_room: 200 * per_room,
    "A coefficient reads directly as a percentage only for natural logs, and only if it is small.",
    reread=READING,
)
rent_percentage.mistake(
    lambda per_room: 200 * (10**per_room - 1),
    "You doubled the rise for one room. Percentages compound: multiply the two factors.",
    reread=READING,
)
rent_percentage.mistake(
    lambda per_room: 100 * (10**per_room - 1), "That is the rise for one room.", reread=READING
)
rent_percentage.mistake(
    lambda factor: 100 * factor,
    "That is the new rent as a percentage of the old. The rise leaves out the old rent.",
    reread=READING,
)
rent_percentage.mistake(
    lambda factor: factor - 1,
    "That is the rise as a proportion. Give a percentage.",
    reread=READING,
)
rent_percentage.mistake(
    lambda factor: factor, "That is the factor. Turn it into a percentage rise.", reread=READING
)


@exercise.value(
    "13.3",
    hints=[
        "Multiply both sides of the fitted base-10 equation by log(10).",
        "On the right, one term uses that factor to turn log₁₀(carat) into log(carat).",
    ],
    tolerance=0.001,  # Learners work from the table's rounded coefficients.
)
def change_of_base() -> object:
    """Multiplying the equation by log(10) scales every term. In the weight's term, that factor
    turns log₁₀(carat) into log(carat), so the slope stays as it was. An indicator has no logarithm
    to convert, so its coefficient is multiplied by log(10). The exp of the new coefficient is the
    same price ratio as before."""
    base_ten = lt.lm(
        "log10(price) ~ log10(carat) + clarity",
        lt.load("diamonds"),
        contrasts={"clarity": "treatment"},
    ).coef
    elasticity, clearest = base_ten["log10(carat)"], base_ten["clarityIF"]
    new_slope, new_clarity_if = elasticity, clearest * np.log(10)
    return new_slope, new_clarity_if


change_of_base.mistake(
    lambda elasticity, clearest: (elasticity, clearest),
    "The price ratio between grades stays the same, so its logarithm must change with the base.",
    reread=READING,
)
change_of_base.mistake(
    lambda elasticity, clearest: (elasticity * np.log(10), clearest * np.log(10)),
    "Both axes are stretched by the same factor. What does that do to a slope?",
    reread=READING,
)
change_of_base.mistake(
    lambda elasticity, clearest: (elasticity, clearest / np.log(10)),
    "The conversion went the wrong way: a natural log is larger in size than a base-10 log.",
    reread=READING,
)


@exercise.value(
    "13.4",
    hints=[
        "A power law is a straight line when both variables are logged.",
        "Multiplying x by k multiplies the fitted y by k to the power of the slope.",
    ],
    tolerance=0.001,  # The answer may be worked from a fit's printed digits.
)
def brains_and_bodies() -> object:
    """The log-log slope is about 3/4, so ten times the body goes with 10 to that power times the
    brain. Larger species have larger brains, but smaller ones for their size."""
    exponent = lt.lm("log(brain) ~ log(body)", lt.load("mammals")).coef["log(body)"]
    return 10**exponent


brains_and_bodies.mistake(
    lambda exponent: exponent, "That is the slope. Turn it into a factor.", reread=READING
)
brains_and_bodies.mistake(
    lambda exponent: 10 * exponent,
    "The slope is a power, not a multiplier. That shortcut is only for small percentages.",
    reread=READING,
)
brains_and_bodies.mistake(
    lambda exponent: np.exp(exponent),
    "That is the factor when the natural log of body weight rises by 1, which is not tenfold.",
    reread=READING,
)


@exercise.function(
    "13.5",
    inputs=lambda rng: (rng.uniform(1, 3), (e := rng.normal(0, 0.4, 20)) - e.mean()),
    hints=[
        "Back-transform the prediction, and multiply it by the smearing factor.",
        "Raise 10 to the power of each residual first, and take the mean afterwards.",
    ],
)
def predicted_mean(log_prediction: float, residuals: Array) -> object:
    """Each residual stands for a factor by which an observation differs from its fitted value. The
    mean of those factors turns the back-transformed prediction into an estimate of the mean."""
    return 10**log_prediction * np.mean(10**residuals)


predicted_mean.mistake(
    lambda log_prediction, residuals: 10**log_prediction,
    "That is the median. The residuals average zero, so back-transform them before averaging.",
    reread=UNDOING,
)
predicted_mean.mistake(
    lambda log_prediction, residuals: 10**log_prediction * np.exp(residuals).mean(),
    "The residuals are base-10 logs too, so exp does not undo them.",
    reread=UNDOING,
)
predicted_mean.mistake(
    lambda log_prediction, residuals: np.exp(log_prediction + residuals).mean(),
    "That is right for natural logs, but these have base 10.",
    reread=UNDOING,
)


@exercise.function(
    "13.6",
    inputs=lambda rng: (rng.uniform(1, 20, 6), float(rng.choice([0, 0, -1, 0.5, 2]))),
    hints=[
        "The formula divides by the power, so zero must be treated as a separate case.",
        "As the power nears zero, the formula nears the natural logarithm.",
    ],
)
def box_cox(y: Array, power: float) -> object:
    """Away from zero, shift and rescale the power. At zero use the limit, the natural log, so
    that the family has no jump in it."""
    return np.log(y) if power == 0 else (y**power - 1) / power


box_cox.mistake(
    lambda y, power: box_cox(y, power) if power else np.log10(y),
    "The limit at zero is the natural logarithm. Base 10 would make the family jump there.",
    reread=BOX_COX,
)
box_cox.mistake(
    lambda y, power: y**power if power else np.log(y),
    "That is the plain power. Box and Cox shift and rescale it, so that it tends to the log.",
    reread=BOX_COX,
)


@exercise.value(
    "13.7",
    hints=[
        "Fit the untransformed model, and pass the fit to `lt.boxcox`.",
        "Only one of the five powers lies between Lower and Upper.",
    ],
)
def power_for_stopping() -> object:
    """The interval holds the square root and no other familiar power. That suits the physics:
    braking distance grows with the square of speed, so its root is nearly linear in speed."""
    best = lt.boxcox(lt.lm("dist ~ speed", lt.load("cars")))
    return next(power for power in [-1, 0, 0.5, 1, 2] if best.conf_low < power < best.conf_high)


power_for_stopping.mistake(
    lambda best: best.estimate,
    "That is the peak of the profile. Choose the listed power that lies in its interval.",
    reread=BOX_COX,
)
power_for_stopping.mistake(
    lambda: 1,
    "A power of 1 leaves the response as it is, and lies outside the interval.",
    reread=BOX_COX,
)
power_for_stopping.mistake(
    lambda: 2,
    "Distance may grow like speed squared, but λ is the power applied to the response.",
    reread=BOX_COX,
)
power_for_stopping.mistake(
    lambda: 0, "The logarithm is too strong here: 0 lies outside the interval.", reread=BOX_COX
)


@exercise.value(
    "13.8",
    hints=[
        "Before week 20, the second column is 0. What happens to it in each later week?",
        "After the peak both columns rise by 1 a week, so both coefficients count.",
    ],
)
def rise_and_fall() -> object:
    """The coefficient of week is the slope before the peak, and the other is the change in slope
    there. The two slopes are close in size, as they should be: the simulation made them equal."""
    _, rise, change = lt.lm("pollen ~ week + pmax(week - 20, 0)", lt.load("pollen")).coef
    slope_before, slope_after = rise, rise + change
    return slope_before, slope_after


rise_and_fall.mistake(
    lambda rise, change: (rise, change),
    "Your second number is the change in slope. After the peak, week is still rising too.",
    reread=POLLEN,
)
rise_and_fall.mistake(
    lambda answer: (answer[0], -answer[1]),
    "The count falls after the peak, so that slope against week is negative.",
    reread=POLLEN,
)


@exercise.value(
    "13.9",
    hints=[
        "`.influence()` gives each observation's residual and leverage.",
        "Divide each residual by 1 − h. Then square, average, and take the root.",
    ],
)
def reciprocal_cross_validated() -> object:
    """The leave-one-out prediction errors are e / (1 − h). Their root mean square almost matches
    the parabola's, with one coefficient fewer, and this curve levels off where the parabola turns
    up."""
    cars_left_out = lt.lm("mpg ~ I(1 / hp)", lt.load("mtcars")).influence()
    left_out = cars_left_out["resid"] / (1 - cars_left_out["hat"])
    return np.sqrt((left_out**2).mean())


reciprocal_cross_validated.mistake(
    lambda cars_left_out: np.sqrt((cars_left_out["resid"] ** 2).mean()),
    "That uses the residuals. The leave-one-out prediction errors are larger.",
    reread=POLYNOMIALS,
)
reciprocal_cross_validated.mistake(
    lambda left_out: left_out.abs().mean(),
    "That is the mean size of the prediction errors. Square them, average, and take the root.",
    reread=POLYNOMIALS,
)
reciprocal_cross_validated.mistake(
    lambda answer: answer**2, "That is the mean square. Take its root.", reread=POLYNOMIALS
)


@exercise.choice(
    "13.10",
    hints=[
        "Could B have had a lower R² than A, whatever the data?",
        "R² is a share of the response's variation. Do all three have the same response?",
    ],
)
def comparing_r_squared() -> str:
    """B contains A, so its R² could not be lower, and C's R² is a share of the variation in log y.
    To choose, compare the prediction errors on left-out observations, all in the units of y."""
    return "a"


comparing_r_squared.option(
    "b", "C explains variation in log y, which is a different total in other units.", reread=BOX_COX
)
comparing_r_squared.option(
    "c", "Extra columns raise R² even when they follow nothing but noise.", reread=POLYNOMIALS
)
comparing_r_squared.option(
    "d", "B may be overfitted, or the mean may really curve. R² cannot tell.", reread=POLYNOMIALS
)
