"""Exercises on the least-squares line."""

import numpy as np
import pandas as pd

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

SCORE = "Ordinary least squares"
MINIMUM = "Minimising the RSS"
UNIQUE = "When is there only one best line?"
SLOPE = "The slope is the correlation, with units"
RESIDUALS = "Fitted values and residuals"
EXPLAINED = "How much does the line explain?"
REGRESSION = "Regression to the mean"
BACKWARDS = "A common mistake: running the line backwards"


def _cloud(rng: np.random.Generator) -> tuple[Array, Array]:
    x = rng.normal(20, 3, size=rng.integers(8, 15))
    return x, 100 + rng.choice([-2, 2]) * x + rng.normal(0, 4, size=len(x))


def _responses_and_fitted(rng: np.random.Generator) -> tuple[Array, Array]:
    x, y = _cloud(rng)
    return y, np.polyval(np.polyfit(x, y, 1), x)


@exercise.value(
    "2.1",
    hints=[
        "Find the line's prediction at each of the four values of x.",
        "The predictions are 1, 3, 5 and 7. Subtract each from its y, and square before you add.",
    ],
)
def score_by_hand() -> object:
    """The residuals are 1, −2, 0 and 3, and their squares are 1, 4, 0 and 9."""
    xs, ys = np.array([0, 1, 2, 3]), np.array([2, 1, 5, 10])
    residuals = ys - (1 + 2 * xs)
    return np.sum(residuals**2)


score_by_hand.mistake(
    lambda residuals: np.sum(residuals),
    "You added the residuals without squaring them, so they partly cancelled.",
    reread=SCORE,
)
score_by_hand.mistake(
    lambda residuals: np.sum(residuals) ** 2,
    "You added and then squared. Square each residual first.",
    reread=SCORE,
)
score_by_hand.mistake(
    lambda residuals: np.sum(np.abs(residuals)),
    "That is the sum of the absolute residuals. RSS adds their squares.",
    reread=SCORE,
)
score_by_hand.mistake(
    lambda residuals: np.mean(residuals**2),
    "That is the mean of the squared residuals. RSS is their sum.",
    reread=SCORE,
)


@exercise.function(
    "2.2",
    inputs=_cloud,
    hints=[
        "Find the slope first, from the deviations of x and of y.",
        "The line passes through the point of means. Given the slope, that fixes the intercept.",
    ],
)
def least_squares(x: Array, y: Array) -> object:
    """The slope Sxy / Sxx makes the tilt part of the RSS zero. Passing through the point of means
    makes the shift part zero.
    """
    dx, dy = x - x.mean(), y - y.mean()
    b1 = np.sum(dx * dy) / np.sum(dx**2)
    b0 = y.mean() - b1 * x.mean()
    return b0, b1


def _through_means(x: Array, y: Array, slope: float) -> tuple[float, float]:
    return y.mean() - slope * x.mean(), slope


least_squares.mistake(
    lambda x, y: least_squares(x, y)[::-1],
    "The numbers are right, but the intercept should come first.",
    reread=MINIMUM,
)
least_squares.mistake(
    lambda x, y: _through_means(x, y, np.cov(x, y)[0, 1] / np.var(y, ddof=1)),
    "You divided by Syy. The slope divides by the predictor's sum of squares.",
    reread=MINIMUM,
)
least_squares.mistake(
    lambda x, y: _through_means(x, y, np.cov(x, y)[0, 1] / np.var(x)),
    "`np.cov` divides by n − 1 and `np.var` by n, so the divisors do not cancel. Use the sums.",
    reread=MINIMUM,
)
least_squares.mistake(
    lambda x, y: (y.mean(), least_squares(x, y)[1]),
    "The mean of y is the line's level at the mean of x. The intercept is its level at x = 0.",
    reread=MINIMUM,
)
least_squares.mistake(
    lambda x, y: least_squares(y, x),
    "That line predicts x from y. Here x is the predictor, and y is the response.",
    reread=MINIMUM,
)
least_squares.mistake(
    lambda x, y: (y.mean() + least_squares(x, y)[1] * x.mean(), least_squares(x, y)[1]),
    "The slope is right. To get from the point of means back to x = 0, subtract slope × x̄.",
    reread=MINIMUM,
)


@exercise.choice(
    "2.3",
    hints=[
        "Sketch each set. Can you tilt its best line without changing any residual?",
        "The derivation divided by one quantity. For which set is that zero?",
    ],
)
def no_unique_line() -> str:
    """Every x is 2, so Sxx = 0. All lines through (2, 4) make the same prediction for these
    points, so they share the smallest RSS, whatever their slope.
    """
    return "d"


no_unique_line.option(
    "a", "One horizontal line fits a constant y better than any other.", reread=UNIQUE
)
no_unique_line.option(
    "b",
    "Repeated values of x cause no problem, provided that there are two different ones.",
    reread=UNIQUE,
)
no_unique_line.option(
    "c", "These points lie on one line, and no other line has an RSS of zero.", reread=UNIQUE
)


@exercise.value(
    "2.4",
    hints=[
        "The final mark is the response, so its standard deviation is the numerator.",
        "Once you have the slope, make the line pass through (60, 70).",
    ],
)
def line_from_summaries() -> object:
    """The slope is r times the response's standard deviation over the predictor's. The intercept
    then makes an average midterm predict an average final.
    """
    r_marks = 0.6
    marks_slope = r_marks * 10 / 15
    marks_intercept = 70 - marks_slope * 60
    return marks_intercept, marks_slope


line_from_summaries.mistake(
    lambda r_marks: (70 - r_marks * 15 / 10 * 60, r_marks * 15 / 10),
    "The ratio is upside down. A slope is in units of the response per unit of the predictor.",
    reread=SLOPE,
)
line_from_summaries.mistake(
    lambda r_marks: (70 - r_marks * 60, r_marks),
    "The slope equals r only when the two standard deviations are equal.",
    reread=SLOPE,
)
line_from_summaries.mistake(
    lambda marks_slope: (60 - marks_slope * 70, marks_slope),
    "The slope is right, but the means are swapped. The final mark is y, and the midterm is x.",
    reread=MINIMUM,
)
line_from_summaries.mistake(
    lambda marks_slope: (70, marks_slope),
    "The slope is right, but 70 is the line's level at a midterm of 60, not at zero.",
    reread=MINIMUM,
)
line_from_summaries.mistake(
    lambda: (70 - 10 / 15 * 60, 10 / 15),
    "You left out r. That line would be right only if the correlation were perfect.",
    reread=SLOPE,
)
line_from_summaries.mistake(
    lambda r_marks: (60 - r_marks * 15 / 10 * 70, r_marks * 15 / 10),
    "That line predicts the midterm from the final. The final mark is the response.",
    reread=SLOPE,
)


@exercise.value(
    "2.5",
    hints=[
        "How much heavier does the line say that someone a whole metre taller is?",
        "The intercept is the prediction at a height of zero. Is 0 m different from 0 cm?",
    ],
)
def height_in_metres() -> object:
    """It is the same line with a relabelled axis. A metre is 100 cm, so the slope is 100 times
    as large. A height of zero is the same in both units, so the intercept does not change.
    """
    corrected = lt.load("davis")
    corrected.loc[11, ["weight", "height"]] = [57, 166]
    metres_intercept, metres_slope = lt.lm("weight ~ I(height / 100)", corrected).coef
    return metres_intercept, metres_slope


height_in_metres.mistake(
    lambda metres_intercept, metres_slope: (metres_intercept, metres_slope / 100),
    "A change of units does not change r, but a slope has units: it is now in kg per metre.",
    reread=SLOPE,
)
height_in_metres.mistake(
    lambda metres_intercept, metres_slope: (metres_intercept, metres_slope / 100**2),
    "The heights are divided by 100, so the slope must grow to give the same predictions.",
    reread=SLOPE,
)
height_in_metres.mistake(
    lambda metres_intercept, metres_slope: (metres_intercept * 100, metres_slope),
    "The intercept is a weight, in kilograms, and the units of weight have not changed.",
    reread=SLOPE,
)
height_in_metres.mistake(
    lambda metres_intercept, metres_slope: (metres_intercept / 100, metres_slope / 100**2),
    "That would divide every predicted weight by 100. Only the heights have new units.",
    reread=SLOPE,
)


@exercise.value(
    "2.6",
    hints=[
        "Write two equations: the residuals sum to zero, and so do their products with x − x̄.",
        "The first gives e₃ + e₄ = −1. For the second, x − x̄ is −1.5, −0.5, 0.5 and 1.5.",
    ],
)
def missing_residuals() -> object:
    """A zero sum gives e₃ + e₄ = −1. Next multiply each residual by its x − x̄, which is −1.5,
    −0.5, 0.5 or 1.5, and add: −3 + 0.5 + 0.5 e₃ + 1.5 e₄ = 0. Doubled, that is e₃ + 3 e₄ = 5.
    Subtracting the first equation from that leaves 2 e₄ = 6.
    """
    fourth = (5 - (-1)) / 2
    third = -1 - fourth
    return third, fourth


missing_residuals.mistake(
    lambda: (1, -2),
    "Those make the sum zero, but the products with x − x̄ must also sum to zero.",
    reread=RESIDUALS,
)
missing_residuals.mistake(
    lambda: (-1, 2),
    "Those are uncorrelated with x, but the four residuals must also sum to zero.",
    reread=RESIDUALS,
)
missing_residuals.mistake(
    lambda: (-2, 1),
    "Negating the first two makes the sum zero, but the residuals still slope down against x.",
    reread=RESIDUALS,
)
missing_residuals.mistake(
    lambda third, fourth: (fourth, third),
    "Those are the right two numbers in the wrong order. Check the sum of (x − x̄) × e.",
    reread=RESIDUALS,
)
missing_residuals.mistake(
    lambda: (-0.5, -0.5),
    "Sharing the −1 equally makes the sum zero. The second condition says how to share it.",
    reread=RESIDUALS,
)


@exercise.function(
    "2.7",
    inputs=_responses_and_fitted,
    hints=[
        "Compare the line's squared residuals with those of predicting the mean for everyone.",
        "RSS comes from `y - y_hat`, and TSS from `y - y.mean()`.",
    ],
)
def r_squared(y: Array, y_hat: Array) -> object:
    """RSS / TSS is the share of the variation that the line leaves, and R² is the rest. For a
    least-squares line with an intercept, `y_hat.var() / y.var()` gives the same number.
    """
    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)


r_squared.mistake(
    lambda y, y_hat: 1 - r_squared(y, y_hat),
    "RSS / TSS is the share that the line leaves unexplained.",
    reread=EXPLAINED,
)
r_squared.mistake(
    lambda y, y_hat: y_hat.std() / y.std(),
    "That is the square root of R². Compare variances, not standard deviations.",
    reread=EXPLAINED,
)
r_squared.mistake(
    lambda y, y_hat: 1 - np.sum((y - y_hat) ** 2) / np.sum(y**2),
    "Your total measures y from zero. With an intercept, TSS measures it from its mean.",
    reread="Only with an intercept",
)


@exercise.choice(
    "2.8",
    hints=[
        "Write R² in terms of RSS and TSS. What kind of quantity are those?",
        "TSS is the RSS of the horizontal line that predicts the mean for everyone.",
    ],
)
def meaning_of_r_squared() -> str:
    """TSS adds the squared residuals of the mean, and RSS those of the line. R² = 1 − RSS / TSS
    is the share by which the line reduces that sum.
    """
    return "b"


meaning_of_r_squared.option(
    "a", "R² does not count exact predictions. Almost no residual is zero.", reread=EXPLAINED
)
meaning_of_r_squared.option(
    "c",
    "R² is about squares. The typical residual went from 13.3 kg to 8.5 kg, a fall of only 36%.",
    reread=EXPLAINED,
)
meaning_of_r_squared.option(
    "d",
    "R² describes differences between people, and says nothing of causes or of one person.",
    reread=EXPLAINED,
)


@exercise.choice(
    "2.9",
    hints=[
        "Blood pressure varies from day to day. How were these patients chosen?",
        "What would you expect their second readings to be, if the clinic did nothing?",
    ],
)
def clinic_diet() -> str:
    """Patients chosen for a high reading would read lower next time with no treatment at all.
    The diet may add to that fall, or it may not. To find out, assign such patients at random to
    the diet or to none: both groups regress, and the difference estimates the diet's effect.
    """
    return "c"


clinic_diet.option(
    "a",
    "The fall is not chance, but the best students' marks also fell, with no treatment at all.",
    reread=REGRESSION,
)
clinic_diet.option(
    "b",
    "Regression to the mean could produce a fall, but that does not show the diet added nothing.",
    reread=REGRESSION,
)
clinic_diet.option(
    "d",
    "A larger group chosen in the same way would regress just as far. The bias would remain.",
    reread=REGRESSION,
)


@exercise.value(
    "2.10",
    hints=[
        'Keep the rows where `Insul` equals "Before". Which variable goes on the left of the ~?',
        'A fit has `.coef["Temp"]`, `.r_squared` and `.predict({"Temp": [5]})`.',
    ],
)
def gas_before_insulation() -> object:
    """Gas is the response. Weeks that were a degree warmer used about 390 cubic feet less, and
    the points keep close to the line. 5 °C is within the data, so this is no extrapolation.
    """
    whiteside = lt.load("whiteside")
    before = whiteside[whiteside["Insul"] == "Before"]
    gas_fit = lt.lm("Gas ~ Temp", before)
    gas_slope, gas_r_squared = gas_fit.coef["Temp"], gas_fit.r_squared
    gas_at_five = gas_fit.predict({"Temp": [5]}).iloc[0]
    return gas_slope, gas_r_squared, gas_at_five


def _gas_answers(weeks: pd.DataFrame, response: str, predictor: str) -> tuple[float, float, float]:
    fit = lt.lm(f"{response} ~ {predictor}", weeks)
    return fit.coef[predictor], fit.r_squared, fit.predict({predictor: [5]}).iloc[0]


gas_before_insulation.mistake(
    lambda whiteside: _gas_answers(whiteside, "Gas", "Temp"),
    "You fitted all the weeks, before and after insulation. Keep only the earlier ones.",
    reread="The pandas you need",
    chapter=0,
)
gas_before_insulation.mistake(
    lambda before: _gas_answers(before, "Temp", "Gas"),
    "That line predicts temperature from gas. The response goes on the left of the ~.",
    reread=BACKWARDS,
)
gas_before_insulation.mistake(
    lambda before, answer: (answer[0], before["Gas"].corr(before["Temp"]), answer[2]),
    "Your second number is the correlation r. R² is its square, and cannot be negative.",
    reread=EXPLAINED,
)
gas_before_insulation.mistake(
    lambda whiteside: _gas_answers(whiteside[whiteside["Insul"] == "After"], "Gas", "Temp"),
    "Those are the weeks after insulation. Keep the ones before it.",
    reread="The pandas you need",
    chapter=0,
)
