"""Exercises on diagnostics."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

RESPONSE = "A common mistake: plotting residuals against the response"
VARIANCE = "Is the variance constant?"
QQ = "The normal Q-Q plot"
GALLERY = "A gallery of violations"
NOISE = "Could it be noise?"
LURKING = "Lurking variables"
INFLUENCE = "Leverage and influence"
REMEDIES = "What to do with what you find"


@exercise.value(
    "12.1",
    hints=[
        "The response is the fitted value plus the residual. Which part is e orthogonal to?",
        "One of the two squared correlations is RSS / TSS. Write that in terms of R².",
    ],
)
def residual_correlations() -> object:
    """The residuals hold the share 1 − R² of the response's variation, and the correlation is the
    square root of that share. Least squares makes them orthogonal to the fitted values."""
    unexplained = 1 - 0.64
    with_response, with_fitted = np.sqrt(unexplained), 0
    return with_response, with_fitted


residual_correlations.mistake(
    lambda unexplained: (unexplained, 0),
    "Your first number is the square of the correlation.",
    reread=RESPONSE,
)
residual_correlations.mistake(
    lambda unexplained: (np.sqrt(1 - unexplained), 0),
    "Your first number is the correlation of the response with the fitted values.",
    reread=RESPONSE,
)
residual_correlations.mistake(
    lambda unexplained: (np.sqrt(unexplained), np.sqrt(1 - unexplained)),
    "Your second number is the correlation of the fitted values with the response. "
    "What angle do they make with the residuals?",
    reread=RESPONSE,
)
residual_correlations.mistake(
    lambda: (0, 0),
    "The residual is a part of the response, so those two must be correlated.",
    reread=RESPONSE,
)


@exercise.value(
    "12.2",
    hints=[
        "Divide the residual by its own standard deviation, which is less than σ̂.",
        "The residual's variance is σ²(1 − h).",
    ],
)
def standardised_by_hand() -> object:
    """The residual's standard deviation is 5 × √0.36 = 3. A residual that looked ordinary beside
    σ̂ is in fact two standard deviations out, since the row has pulled the fit towards itself."""
    residual, sigma_hat, hat = -6, 5, 0.64
    return residual / (sigma_hat * np.sqrt(1 - hat))


standardised_by_hand.mistake(
    lambda answer: -answer, "Keep the sign: this row lies below the fit.", reread=VARIANCE
)
standardised_by_hand.mistake(
    lambda residual, sigma_hat: residual / sigma_hat,
    "You left out the leverage, which makes this residual vary less than the error does.",
    reread=VARIANCE,
)
standardised_by_hand.mistake(
    lambda residual, sigma_hat, hat: residual / (sigma_hat * (1 - hat)),
    "1 − h multiplies the variance. The standard deviation needs its square root.",
    reread=VARIANCE,
)
standardised_by_hand.mistake(
    lambda residual, sigma_hat, hat: residual / (sigma_hat * np.sqrt(hat)),
    "σ²h is the variance of the fitted value. The residual has the rest.",
    reread=VARIANCE,
)


@exercise.function(
    "12.3",
    inputs=lambda rng: (rng.exponential(size=rng.integers(12, 20)),),
    hints=[
        "Go from values to ranks, from ranks to probabilities, and then to quantiles.",
        "Subtract a half from each rank, divide by n, and apply `stats.norm.ppf`.",
    ],
)
def normal_scores(values: Array) -> object:
    """The k-th smallest value stands for the k-th of n equal slices of probability, so it gets
    the normal quantile at the middle of that slice. Using ranks keeps the original order."""
    ranks = stats.rankdata(values)
    probabilities = (ranks - 0.5) / len(values)
    return stats.norm.ppf(probabilities)


normal_scores.mistake(
    lambda values: np.sort(normal_scores(values)),
    "These are the right quantiles, but sorted. Each must stay in its own value's place.",
    reread=QQ,
)
normal_scores.mistake(
    lambda values: stats.norm.ppf((np.argsort(values) + 0.5) / len(values)),
    "`argsort` says which value comes k-th. You need each value's k, from `stats.rankdata`.",
    reread=QQ,
)
normal_scores.mistake(
    lambda values: stats.norm.cdf(normal_scores(values)),
    "These are the probabilities. Turn each into the normal value that has it below.",
    reread=QQ,
)
normal_scores.mistake(
    lambda values: stats.zscore(values, ddof=1),
    "These are z-scores, which keep the data's shape. Normal scores depend on the ranks alone.",
    reread=QQ,
)


@exercise.choice(
    "12.4",
    hints=[
        "The line shows where normal values would lie. Take one end at a time.",
        "Below the line on the left: are the lowest residuals nearer zero than expected, or not?",
    ],
)
def reading_a_qq_plot() -> str:
    """The lowest residuals are lower than expected and the highest are higher, so extreme errors
    on both sides are more common than in a normal distribution."""
    return "d"


reading_a_qq_plot.option(
    "a", "Right skew has a short lower tail, which puts both ends above the line.", reread=GALLERY
)
reading_a_qq_plot.option(
    "b", "Light tails stay nearer zero: above the line on the left, below on the right.", reread=QQ
)
reading_a_qq_plot.option(
    "c",
    "A missing curve would bend the plot against fitted values, which is level.",
    reread=GALLERY,
)


@exercise.value(
    "12.5",
    hints=[
        "Call `lt.plot.lineup` on your fit, with the seed in the question.",
        "Ozone cannot be negative, but a fitted plane can. Look at the lowest fitted values.",
    ],
)
def spot_the_ozone() -> object:
    """The real residuals form a U, positive at the lowest fitted values and negative in the
    middle, and they have a long upper tail. `real_panel` confirms the choice."""
    smog = lt.lm("Ozone ~ Temp + Wind", lt.load("airquality"))
    return lt.plot.real_panel(smog, seed=3)


spot_the_ozone.mistake(
    lambda answer: answer - 1,
    "That panel is simulated. If you counted from 0, use the number printed above the panel.",
    reread=NOISE,
)
spot_the_ozone.mistake(
    lambda smog: lt.plot.real_panel(smog),
    "That panel is simulated. Check that you passed `seed=3`, and look for a bend.",
    reread=NOISE,
)


@exercise.value(
    "12.6",
    hints=[
        "Keep `Insul` out of the model, and use it only to group the residuals.",
        "Use `.residuals.groupby(...)` with the `Insul` column, and subtract the two means.",
    ],
)
def lurking_insulation() -> object:
    """The residuals fall into two bands. At a given temperature the house used less gas after
    insulation, and the single line runs between the two periods, fitting neither."""
    house = lt.load("whiteside")
    left_over = lt.lm("Gas ~ Temp", house).residuals
    by_period = left_over.groupby(house["Insul"], observed=True).mean()
    return by_period["After"] - by_period["Before"]


lurking_insulation.mistake(
    lambda answer: -answer, "That is before minus after: reverse it.", reread=LURKING
)
lurking_insulation.mistake(
    lambda by_period: by_period["After"],
    "That is the mean residual after insulation. Subtract the mean before.",
    reread=LURKING,
)
lurking_insulation.mistake(
    lambda house: lt.lm("Gas ~ Temp + Insul", house).coef["InsulAfter"],
    "That is the coefficient of Insul once it is in the model. The gap in the residuals is "
    "smaller, because Temp has absorbed a part of it.",
    reread=LURKING,
)
lurking_insulation.mistake(
    lambda house: lt.lm("Gas ~ Insul", house).coef["InsulAfter"],
    "That is the gap in gas use itself. Compare the residuals, which allow for temperature.",
    reread=LURKING,
)


@exercise.value(
    "12.7",
    hints=[
        "The observation pulled the fit towards itself. Without it, is the fit nearer or not?",
        "Find the leave-one-out prediction error, and subtract it from the response.",
    ],
)
def left_out_prediction() -> object:
    """The residual is 6, so the leave-one-out prediction error is 6 / (1 − 1/4) = 8. The
    prediction is the response minus that error."""
    response, residual, hat = 30, 30 - 24, 1 / 4
    miss = residual / (1 - hat)
    return response - miss


left_out_prediction.mistake(
    lambda miss: miss, "That is the prediction error, not the prediction.", reread=INFLUENCE
)
left_out_prediction.mistake(
    lambda response, residual, hat: response - residual * (1 - hat),
    "Your fit moved towards the row when it was left out. It should move away.",
    reread=INFLUENCE,
)
left_out_prediction.mistake(
    lambda response, miss: response + miss,
    "A prediction error is the response minus the prediction, so subtract it. You added it.",
    reread=INFLUENCE,
)
left_out_prediction.mistake(
    lambda response, residual, miss: response - residual - miss,
    "Subtract the prediction error from the response, and not from the fitted value.",
    reread=INFLUENCE,
)


def _regression(rng: np.random.Generator) -> tuple[Array, Array]:
    X = np.column_stack([np.ones(12), rng.normal(size=(12, 2))])
    return X, X @ [4, 2, -1] + rng.normal(0, 3, 12)


def _room(X: Array) -> Array:
    """1 − h for each row."""
    return np.asarray(1 - (np.linalg.qr(X).Q ** 2).sum(axis=1))


@exercise.function(
    "12.8",
    inputs=_regression,
    hints=[
        "You need the residuals, the leverages and σ̂². The Q of `np.linalg.qr` gives all three.",
        "The fitted values are QQᵀy, and h is the sum of squares in each row of Q.",
        "Square the standardised residuals, divide by p, and multiply by h / (1 − h).",
    ],
)
def cooks_distances(X: Array, y: Array) -> object:
    """One QR gives the residuals and the leverages. Cook's distance is the squared standardised
    residual over p, times h / (1 − h), so no refitting is needed."""
    n, p = X.shape
    Q = np.linalg.qr(X).Q
    e = y - Q @ (Q.T @ y)
    h = (Q**2).sum(axis=1)
    sigma_squared = (e @ e) / (n - p)
    z_squared = e**2 / (sigma_squared * (1 - h))
    return z_squared / p * h / (1 - h)


cooks_distances.mistake(
    lambda X, y: cooks_distances(X, y) * _room(X),
    "1 − h appears twice: once in standardising the residual, and once beneath h.",
    reread=INFLUENCE,
)
cooks_distances.mistake(
    lambda X, y: cooks_distances(X, y) * X.shape[1],
    "You have not divided by p, the number of coefficients.",
    reread=INFLUENCE,
)
cooks_distances.mistake(
    lambda X, y: cooks_distances(X, y) * X.shape[1] / (X.shape[1] - 1),
    "p counts every column of X, the intercept included.",
    reread=INFLUENCE,
)
cooks_distances.mistake(
    lambda X, y: cooks_distances(X, y) * len(y) / (len(y) - X.shape[1]),
    "You divided the RSS by n. σ̂² divides it by n − p.",
    reread="Estimating σ",
    chapter=5,
)


@exercise.value(
    "12.9",
    hints=[
        "`.influence()` has a column `cooks_d`, and `.idxmax()` gives the label of the largest.",
        "Look that label up in the `model` column, then refit on the data with that row dropped.",
    ],
)
def most_influential_car() -> object:
    """The most powerful car has both high leverage and a large residual, and it holds the end of
    the line up. The residuals form a U, so the real fault is the straight line, not the car."""
    motors = lt.load("mtcars")
    economy = lt.lm("mpg ~ hp", motors)
    worst = economy.influence()["cooks_d"].nlargest(1).index[0]
    car_name = motors["model"][worst]
    slope_without = lt.lm("mpg ~ hp", motors.drop(worst)).coef["hp"]
    return car_name, slope_without


most_influential_car.mistake(
    lambda answer, economy: (answer[0], economy.coef["hp"]),
    "That is the right car, but the slope is from all 32. Drop its row and refit.",
    reread=INFLUENCE,
)
most_influential_car.mistake(
    lambda motors, economy: (
        motors["model"][row := economy.residuals.abs().idxmax()],
        lt.lm("mpg ~ hp", motors.drop(row)).coef["hp"],
    ),
    "That car has the largest residual, but influence needs leverage too.",
    reread=INFLUENCE,
)


@exercise.choice(
    "12.10",
    hints=[
        "Cook's distance says how much a row matters. Does it say whether the row is wrong?",
        "What would a reader of your report want to know about this row?",
    ],
)
def a_credible_outlier() -> str:
    """The row is real, so there is no reason for removing it, and it moves the fit a long way, so
    it cannot be ignored. Showing both fits tells the reader what rests on one observation."""
    return "b"


a_credible_outlier.option(
    "a", "A large Cook's distance says that a row matters, not that it is wrong.", reread=REMEDIES
)
a_credible_outlier.option(
    "c",
    "A correct row can still decide the result alone, and readers need to know.",
    reread=REMEDIES,
)
a_credible_outlier.option(
    "d",
    "Keeping only the observations that fit well makes every interval too narrow.",
    reread=REMEDIES,
)
