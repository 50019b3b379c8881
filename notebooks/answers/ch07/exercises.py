"""Exercises on models with several predictors."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

PARALLEL = "Two parallel lines"
HOLDING_FIXED = "What holding fixed means"
CHANGES = "Why a coefficient changes"
GROUPS = "A common mistake: ignoring the groups"
CURVE = "A curve is still a linear model"
TWO_FACTORS = "Two factors at once"
FIVE_FOR_EIGHT = "Five coefficients for eight groups"


@exercise.value(
    "7.1",
    hints=[
        "Write down this man's row of the design matrix.",
        "Multiply each of its three entries by the matching coefficient, and add.",
    ],
    tolerance=0.002,
)
def weight_of_a_tall_man() -> object:
    """His row of the design matrix is (1, 180, 1): the intercept, 180 times the slope, and the
    difference between the men's line and the women's."""
    people = lt.load("davis")
    people.loc[11, ["weight", "height"]] = [57, 166]
    start, per_cm, male = lt.lm("weight ~ height + sex", people).coef
    return start + 180 * per_cm + male


weight_of_a_tall_man.mistake(
    lambda answer, male: answer - male,
    "That is on the women's line. For a man the indicator is 1.",
    reread=PARALLEL,
)
weight_of_a_tall_man.mistake(
    lambda answer, start: answer - start,
    "You left out the intercept. `sexM` is added to it, and does not replace it.",
    reread=PARALLEL,
)
weight_of_a_tall_man.mistake(
    lambda people: lt.lm("weight ~ height", people).predict({"height": [180]}).iloc[0],
    "That is on the single line for everyone. Use the model with both height and sex.",
    reread=PARALLEL,
)


def correlated_predictors(rng: np.random.Generator) -> tuple[object, ...]:
    z = rng.normal(10, 2, size=25)
    x = 4 + z + rng.normal(0, 2, size=25)
    return 5 + 2 * x - 3 * z + rng.normal(size=25), x, z


@exercise.function(
    "7.2",
    inputs=correlated_predictors,
    hints=[
        "Build the two axes of the added-variable plot.",
        '`lt.lm("x ~ z", {"x": x, "z": z}).residuals` is x with z removed.',
        "Do the same for y, and find the slope of one set of residuals on the other.",
    ],
)
def adjusted_slope(y: Array, x: Array, z: Array) -> object:
    """Remove from x and from y what z can account for. By the Frisch-Waugh-Lovell theorem, the
    slope between the two sets of residuals is the coefficient of x in the model with both."""
    x_left = lt.lm("x ~ z", {"x": x, "z": z}).residuals
    y_left = lt.lm("y ~ z", {"y": y, "z": z}).residuals
    return (x_left @ y_left) / (x_left @ x_left)


def slope_through_origin(y: Array, x: Array) -> float:
    return float(x @ y / (x @ x))


adjusted_slope.mistake(
    lambda y, x, z: np.polyfit(x, y, 1)[0],
    "That is the slope of y on x alone, with z not held fixed.",
    reread=HOLDING_FIXED,
)
adjusted_slope.mistake(
    lambda y, x, z: np.polyfit(x, y - np.polyval(np.polyfit(z, y, 1), z), 1)[0],
    "You removed z from y, but not from x. Use the residuals of x on z as the predictor.",
    reread=HOLDING_FIXED,
)
adjusted_slope.mistake(
    lambda y, x, z: slope_through_origin(y, x - slope_through_origin(x, z) * z),
    "Your regressions on z have no intercept. The column of ones must be removed too.",
    reread=HOLDING_FIXED,
)
adjusted_slope.mistake(
    lambda y, x, z: adjusted_slope(x, y, z),
    "You have both sets of residuals, but the slope is of x on y. Divide by the sum of squares "
    "for x.",
    reread=HOLDING_FIXED,
)


@exercise.choice(
    "7.3",
    hints=[
        "Which houses does this coefficient compare with each other?",
        "Think of what the two axes of its added-variable plot would be.",
    ],
)
def bedrooms_at_equal_area() -> str:
    """The coefficient compares houses of equal floor area, where more bedrooms means smaller
    rooms. It says nothing of the trend across all houses, or of what building work would do."""
    return "d"


bedrooms_at_equal_area.option(
    "a",
    "That describes `price ~ bedrooms`, whose slope may well have the other sign.",
    reread=CHANGES,
)
bedrooms_at_equal_area.option(
    "b",
    "The model compares different houses. They may differ in ways that it leaves out, so it "
    "cannot say what a change to one house would cause.",
    reread=GROUPS,
)
bedrooms_at_equal_area.option(
    "c",
    "Size is already in the model. This coefficient compares houses of the same size.",
    reread=HOLDING_FIXED,
)


@exercise.value(
    "7.4",
    hints=[
        "Students who work an hour more also sleep a different amount.",
        "Add to the coefficient of `hours` the difference in score that goes with that "
        "difference in sleep.",
    ],
)
def slope_without_sleep() -> object:
    """An extra hour goes with 4 more points at equal sleep. It also goes with half an hour less
    sleep, at 3 points an hour. With sleep left out, the slope of `hours` is the sum of both
    parts."""
    per_hour, per_sleep, sleep_on_hours = 4, 3, -0.5
    return per_hour + per_sleep * sleep_on_hours


slope_without_sleep.mistake(
    lambda per_hour: per_hour,
    "The slope would stay the same only if hours and sleep were uncorrelated.",
    reread=CHANGES,
)
slope_without_sleep.mistake(
    lambda per_hour, per_sleep, sleep_on_hours: per_hour - per_sleep * sleep_on_hours,
    "Check the sign: more hours go with less sleep, and less sleep with a lower score.",
    reread=CHANGES,
)
slope_without_sleep.mistake(
    lambda per_hour, sleep_on_hours: per_hour + sleep_on_hours,
    "The change in sleep is in hours. Turn it into points before you add it.",
    reread=CHANGES,
)
slope_without_sleep.mistake(
    lambda per_sleep, sleep_on_hours: per_sleep * sleep_on_hours,
    "That is only the omitted-variable term. Add the coefficient of `hours` to it.",
    reread=CHANGES,
)


@exercise.value(
    "7.5",
    hints=[
        "To compare weeks of the same temperature, put temperature in the model.",
        "The indicator's name tells you which level is not the baseline.",
    ],
)
def insulation_at_equal_temperature() -> object:
    """`InsulAfter` is the vertical distance between two parallel lines. The weeks after insulation
    were colder, so the raw difference in means understates the drop at equal temperature. A plot
    shows that the lines are not really parallel: the drop is larger in cold weeks, and this is an
    average."""
    weeks = lt.load("whiteside")
    return lt.lm("Gas ~ Temp + Insul", weeks).coef["InsulAfter"]


insulation_at_equal_temperature.mistake(
    lambda weeks: lt.lm("Gas ~ Insul", weeks).coef["InsulAfter"],
    "That is the raw difference, but the two sets of weeks were not equally cold.",
    reread=GROUPS,
)
insulation_at_equal_temperature.mistake(
    lambda weeks: lt.lm("Gas ~ Temp + Insul", weeks).coef["Temp"],
    "That is the slope of the two lines. The question asks for the distance between them.",
    reread=PARALLEL,
)
insulation_at_equal_temperature.mistake(
    lambda answer: -answer, "That is before minus after. Keep the sign.", reread=PARALLEL
)


@exercise.value(
    "7.6",
    hints=[
        "The square needs `I()` in the formula.",
        "The slope of a parabola depends on x, and uses two coefficients.",
    ],
    tolerance=0.001,  # The coefficients may be copied from the printed table.
)
def slope_of_the_stopping_curve() -> object:
    """The derivative of β₀ + β₁x + β₂x² is β₁ + 2β₂x. At 20 mph, each extra mph goes with about
    five more feet."""
    stops = lt.load("cars")
    _, linear, square = lt.lm("dist ~ speed + I(speed^2)", stops).coef
    return linear + 2 * square * 20


slope_of_the_stopping_curve.mistake(
    lambda linear: linear,
    "The coefficient of `speed` is the slope at 0 mph only.",
    reread=CURVE,
)
slope_of_the_stopping_curve.mistake(
    lambda linear, square: linear + square * 20,
    "The derivative of x² is 2x: a factor of 2 is missing.",
    reread=CURVE,
)
slope_of_the_stopping_curve.mistake(
    lambda stops: lt.lm("dist ~ speed + I(speed^2)", stops).predict({"speed": [20]}).iloc[0],
    "That is the height of the curve at 20 mph, not its slope.",
    reread=CURVE,
)
slope_of_the_stopping_curve.mistake(
    lambda stops: lt.lm("dist ~ speed", stops).coef["speed"],
    "That is the slope of the straight line. Add the square of speed to the model.",
    reread=CURVE,
)


@exercise.value(
    "7.7",
    hints=[
        "Find this group's row of the design matrix.",
        "Follow the arrows: start from zero, and add one coefficient for each 1 in that row.",
    ],
    tolerance=0.003,
)
def fourth_leg_pushed() -> object:
    """This group's row has three ones: the intercept, the indicator for pushing, and the indicator
    for L4."""
    steps = lt.lm("friction ~ type + leg", lt.load("spider")).coef
    return steps["(Intercept)"] + steps["typepush"] + steps["legL4"]


fourth_leg_pushed.mistake(
    lambda answer, steps: answer - steps["typepush"],
    "That is L4 pulled. For a push, `typepush` is 1 too.",
    reread=TWO_FACTORS,
)
fourth_leg_pushed.mistake(
    lambda steps: steps.sum(),
    "You added the coefficients for L2 and L3 too, but `legL4` is the whole difference from L1.",
    reread=TWO_FACTORS,
)
fourth_leg_pushed.mistake(
    lambda answer, steps: answer - steps["(Intercept)"],
    "That is the distance from the baseline group. Every row includes the intercept.",
    reread=TWO_FACTORS,
)
fourth_leg_pushed.mistake(
    lambda answer, steps: answer - steps["legL4"],
    "That is L1 pushed. Add the difference between L4 and L1.",
    reread=TWO_FACTORS,
)
fourth_leg_pushed.mistake(
    lambda: lt.load("spider").query("leg == 'L4' and type == 'push'")["friction"].mean(),
    "That is the group's own mean, which an additive model need not reproduce.",
    reread=FIVE_FOR_EIGHT,
)


@exercise.value(
    "7.8",
    hints=[
        "The spider's model had factors with 2 and 4 levels. Why did it have 5 coefficients?",
        "Each factor has a baseline, and all of them share one intercept.",
    ],
)
def count_the_coefficients() -> object:
    """There is one intercept, and each factor adds an indicator for every level but its first."""
    level_counts = [3, 4, 2]
    coefficient_count = 1  # the intercept
    for count in level_counts:
        coefficient_count += count - 1
    return coefficient_count


count_the_coefficients.mistake(
    lambda level_counts: np.prod(level_counts),
    "That is the number of groups. An additive model has fewer coefficients than groups.",
    reread=FIVE_FOR_EIGHT,
)
count_the_coefficients.mistake(
    lambda level_counts: 1 + sum(level_counts),
    "You gave every level an indicator, but each factor's baseline has none.",
    reread=TWO_FACTORS,
)
count_the_coefficients.mistake(
    lambda level_counts: sum(level_counts),
    "That is the number of levels. The baselines have no indicators, and share one intercept.",
    reread=TWO_FACTORS,
)
count_the_coefficients.mistake(
    lambda answer: answer - 1, "Those are the indicators. Count the intercept.", reread=TWO_FACTORS
)


@exercise.choice(
    "7.9",
    hints=[
        "Does knowing the leg tell you anything about whether it was pushed?",
        "Where does the variation between legs go, once `leg` is out of the model?",
    ],
)
def dropping_a_balanced_factor() -> str:
    """Half of every leg's observations are pushes, so `typepush` is uncorrelated with the legs'
    columns, and omitting them does not change its estimate. But the differences between legs are
    now part of the residuals, which raises σ̂, and so the standard error."""
    return "a"


dropping_a_balanced_factor.option(
    "b",
    "The standard error is proportional to σ̂, and the residuals grow when `leg` is dropped.",
    reread=HOLDING_FIXED,
)
dropping_a_balanced_factor.option(
    "c",
    "That is not enough: the dropped predictor must also be correlated with the one that stays.",
    reread=CHANGES,
)
dropping_a_balanced_factor.option(
    "d",
    "The counts differ, but the pulls and the pushes have the same proportion of each leg.",
    reread=CHANGES,
)
