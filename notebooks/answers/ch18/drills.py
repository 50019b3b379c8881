"""Drawn questions on shrinkage: its bargain, ridge regression and the lasso."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

_EFFECTS = [
    ("a fertiliser's effect on yield", "kg a plot"),
    ("a drug's effect on blood pressure", "mmHg"),
    ("the effect of coaching on an exam mark", "points"),
]


def _shrunken_estimate(rng: np.random.Generator) -> dict[str, object]:
    effect, unit = rng.choice(_EFFECTS)
    truth, error = round(rng.uniform(2, 8), 1), round(rng.uniform(2, 6), 1)
    factor = float(rng.choice([0.3, 0.4, 0.6, 0.7, 0.8]))
    return locals()


@exercise.drawn(
    "D18.1",
    draw=_shrunken_estimate,
    question="""
    Suppose that the true size of [[effect]] is [[truth]] [[unit]]. A study's estimate of it is
    unbiased, with a standard error of [[error]]. An analyst multiplies that estimate by [[factor]].

    Give the mean squared error of the study's estimate, and then that of the analyst's.
    """,
    labels=("MSE of the study", "MSE of the analyst"),
    hints=[
        "A mean squared error is the squared bias plus the variance.",
        "Multiplying an estimate by $c$ multiplies its mean and its standard error by $c$.",
    ],
)
def price_of_shrinking(truth: float, error: float, factor: float) -> object:
    r"""The study's estimate has no bias, so its mean squared error is its variance,
    $[[error]]^2 = [[before:.2f]]$.

    The analyst's has a bias of $[[factor]] \times [[truth]] - [[truth]] = [[bias:.2f]]$, and a
    standard error of $[[factor]] \times [[error]] = [[spread:.2f]]$.

    Its mean squared error is $[[bias:().2f]]^2 + [[spread:.2f]]^2 = [[after:.3f]]$, so shrinking
    this far [[verdict]].
    """
    bias, spread = (factor - 1) * truth, factor * error
    before, after = error**2, bias**2 + spread**2
    verdict = "helps" if after < before else "does not help"
    return before, after


price_of_shrinking.mistake(
    lambda before, spread: (before, spread**2),
    "That is only the variance. A shrunken estimate is also biased, so add its squared bias.",
    reread="Trading bias for variance",
)
price_of_shrinking.mistake(
    lambda before, bias, factor: (before, bias**2 + factor * before),
    "Multiplying an estimate by a factor multiplies its variance by the square of that factor.",
    reread="Trading bias for variance",
)
price_of_shrinking.mistake(
    lambda before, spread, factor, truth: (before, (factor * truth) ** 2 + spread**2),
    "You squared the shrunken estimate's mean. Its bias is the gap between that and the truth.",
    reread="Trading bias for variance",
)

_TRIPLES = [
    ("the sugar in grapes", "readings of a light meter"),
    ("body fat", "thicknesses of skin folds"),
    ("a river's flow", "rain gauges' readings"),
]


def _three_components(rng: np.random.Generator) -> dict[str, object]:
    response, predictors = rng.choice(_TRIPLES)
    values = [int(rng.integers(9, 15)), int(rng.integers(4, 8)), round(rng.uniform(1.2, 2.8), 1)]
    slopes = (rng.uniform([1, 0.5, 2], [3, 2, 7]) * rng.choice([-1, 1], 3)).round(1).tolist()
    penalty = int(rng.integers(3, 21))
    columns = {"Singular value": values, "Least-squares slope": slopes}
    table = exhibits.table(columns, ["first", "second", "third"])
    return locals()


@exercise.drawn(
    "D18.2",
    draw=_three_components,
    question=r"""
    Three centred [[predictors]] are used to predict [[response]]. The table describes their
    principal components, and the response's slope on each.

    [[table]]

    Ridge regression minimises $RSS + \lambda \sum \beta_j^2$, here with $\lambda = [[penalty]]$.
    Give its slope on the third component, and then its effective degrees of freedom, not counting
    the intercept.
    """,
    labels=("ridge slope", "effective df"),
    hints=[
        r"Ridge multiplies a component's slope by $d^2 / (d^2 + \lambda)$.",
        "The effective degrees of freedom count how much of each component is kept.",
    ],
)
def ridge_by_component(values: list[float], slopes: list[float], penalty: int) -> object:
    r"""A component with singular value $d$ keeps the share $d^2 / (d^2 + [[penalty]])$ of its
    slope.

    The three shares are [[first:.4f]], [[second:.4f]] and [[third:.4f]]. The thinnest direction has
    the noisiest slope, and is shrunk most.

    Its slope becomes $[[third:.4f]] \times [[slope:()]] = [[shrunk:.4g]]$.

    The effective degrees of freedom are the sum of the shares, [[df:.3f]].
    """
    first, second, third = (d**2 / (d**2 + penalty) for d in values)
    slope = slopes[2]
    shrunk, df = third * slope, first + second + third
    return shrunk, df


ridge_by_component.mistake(
    lambda values, slope, penalty: (
        slope * values[2] / (values[2] + penalty),
        sum(d / (d + penalty) for d in values),
    ),
    "The penalty competes with a component's sum of squares, which is its singular value squared.",
    reread="Principal components: what ridge shrinks",
)
ridge_by_component.mistake(
    lambda slope, shrunk, df: (slope - shrunk, 3 - df),
    "You used the shares that ridge removes. With no penalty, each factor must come out as 1.",
    reread="Principal components: what ridge shrinks",
)
ridge_by_component.mistake(
    lambda shrunk: (shrunk, 3),
    "Ridge keeps all three coefficients, but none is wholly free. Each counts for its factor only.",
    reread="Principal components: what ridge shrinks",
)

_RIVALS = [
    ("a flat's rent (hundreds of euros)", "floor area", "the number of rooms"),
    ("a calf's weight (kg)", "girth", "length"),
    ("a café's daily sales of ice cream (litres)", "temperature", "hours of sun"),
]


def _two_columns(rng: np.random.Generator) -> dict[str, object] | None:
    response, first, second = rng.choice(_RIVALS)
    r, penalty = round(rng.uniform(0.4, 0.8), 1), round(rng.uniform(0.3, 1.2), 1)
    alone1, alone2 = round(rng.uniform(2.5, 5), 1), round(rng.uniform(2.5, 5), 1)
    if alone2 - r * (alone1 - penalty) < penalty + 0.1:
        return None
    return locals()


@exercise.drawn(
    "D18.3",
    draw=_two_columns,
    question=r"""
    A lasso predicts [[response]] from [[first]] and [[second]], by minimising
    $RSS / (2n) + \lambda \sum |\beta_j|$ with $\lambda = [[penalty]]$. The response is centred, and
    each predictor is standardised so that its squares add up to $n$.

    The predictors' correlation is [[r]]. Taken one at a time, their least-squares slopes are
    [[alone1]] and [[alone2]].

    Coordinate descent starts from zero, updates the first coefficient, and then updates the second.
    Give the two coefficients after those two updates, in that order.
    """,
    labels=("first coefficient", "second coefficient"),
    hints=[
        r"An update finds the slope of what the other column leaves, and moves it by $\lambda$.",
        "The slope of one standardised column on another is their correlation.",
    ],
)
def one_lasso_sweep(r: float, penalty: float, alone1: float, alone2: float) -> object:
    r"""The second coefficient starts at zero, so the first sees its own slope. Soft thresholding
    moves that towards zero: $[[alone1]] - [[penalty]] = [[beta1:.2f]]$.

    The second column is fitted to what the first now leaves. That slope is
    $[[alone2]] - [[r]] \times [[beta1:.2f]] = [[left:.2f]]$.

    It too is further than $\lambda$ from zero, so it becomes
    $[[left:.2f]] - [[penalty]] = [[beta2:.2f]]$.
    """
    beta1 = math.copysign(max(abs(alone1) - penalty, 0), alone1)
    left = alone2 - r * beta1
    beta2 = math.copysign(max(abs(left) - penalty, 0), left)
    return beta1, beta2


one_lasso_sweep.mistake(
    lambda beta1, alone2, penalty: (beta1, alone2 - penalty),
    "That would do for uncorrelated columns. Here the first has already explained part of what the "
    "second would, so use the partial residual.",
    reread="The lasso",
)
one_lasso_sweep.mistake(
    lambda beta1, beta2, r, penalty: (beta1, beta2 - r * penalty),
    "The partial residual uses the first coefficient as it now stands, after its shrinking.",
    reread="The lasso",
)
one_lasso_sweep.mistake(
    lambda beta1, left: (beta1, left),
    "That is the slope on the partial residual. Each update must then soft-threshold it.",
    reread="The lasso",
)

# A response, a predictor, and its large and small units.
_UNITS = [
    ("a parcel's postage", "weight", "kilograms", "grams"),
    ("a pupil's long jump", "height", "metres", "centimetres"),
    ("a repair's cost", "working time", "hours", "minutes"),
]
_STRONGER = "It is larger than before, as it is shrunk less."
_WEAKER = "It is smaller than before, as it is shrunk more."
_UNCHANGED = "It is just as before, as the fit is the same."


def _change_of_unit(rng: np.random.Generator) -> dict[str, object]:
    response, predictor, large, small = rng.choice(_UNITS)
    numbers_grow, is_standardised = bool(rng.integers(2)), bool(rng.random() < 1 / 3)
    old, new = (large, small) if numbers_grow else (small, large)
    prepared = "standardised" if is_standardised else "centred, but not scaled"
    others, penalty = int(rng.integers(4, 15)), int(rng.integers(2, 30))
    return locals()


@exercise.drawn(
    "D18.4",
    draw=_change_of_unit,
    question=r"""
    Ridge regression with $\lambda = [[penalty]]$ predicts [[response]] from [[predictor]], in
    [[old]], and [[others]] other predictors. Before each fit, the columns are [[prepared]]. The
    coefficient of [[predictor]] is positive.

    The [[predictor]] is converted to [[new]], and the whole analysis is run again with the same
    $\lambda$. Take two cases that differ only in [[predictor]]. What has happened to the size of
    the gap between their predictions?
    """,
    hints=[
        "Does the column that ridge sees change? If so, what coefficient would give the old fit?",
        "The penalty depends on a coefficient's size, whatever its units.",
    ],
)
def units_under_ridge(numbers_grow: bool, is_standardised: bool) -> object:
    """Ridge penalises the size of each coefficient, so what matters is the scale of the column
    that it is given.

    [[reason]]
    """
    if is_standardised:
        outcome = _UNCHANGED
        reason = "Standardising removes the unit, so ridge is given the same column both times."
    elif numbers_grow:
        outcome = _STRONGER
        reason = "The numbers grow, so the same effect needs a smaller, less penalised coefficient."
    else:
        outcome = _WEAKER
        reason = "The numbers fall, so the same effect needs a larger, more penalised coefficient."
    needs = {
        _STRONGER: "the column that ridge sees had larger numbers than before",
        _WEAKER: "the column that ridge sees had smaller numbers than before",
        _UNCHANGED: "the column that ridge sees had not changed, or there were no penalty",
    }
    rival, other = (option for option in needs if option != outcome)
    rival_needs, other_needs = needs[rival], needs[other]
    return outcome


units_under_ridge.mistake(
    lambda rival: rival,
    "That would happen if [[rival_needs]].",
    reread="A common mistake: forgetting to standardise",
)
units_under_ridge.mistake(
    lambda other: other,
    "That would happen if [[other_needs]].",
    reread="A common mistake: forgetting to standardise",
)
