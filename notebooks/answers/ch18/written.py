"""Drawn questions on shrinkage that are answered in words."""

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import near, pick, whole

# The cases, the response, and the predictors.
_STUDIES = [
    ("wines", "alcohol content", "infrared channels"),
    ("soil samples", "carbon content", "wavelengths"),
    ("patients", "blood pressure", "genetic markers"),
    ("batteries", "lifetime", "sensor readings"),
]


def _table_of_errors(rng: np.random.Generator) -> dict[str, object]:
    cases, response, predictors = pick(rng, _STUDIES)
    n, position, lowest = whole(rng, 70, 120), whole(rng, 1, 4), near(rng, 20, 1, 0.5)
    p, lambdas = n - whole(rng, 20, 35), [0.01, 0.1, 1, 10, 100]
    steps = np.abs(np.arange(5) - position)
    scores = np.round(lowest * (1 + steps * rng.uniform(0.24, 0.3, 5)), 1).tolist()
    training = np.round(lowest * np.cumsum(rng.uniform(0.1, 0.17, 5)), 1).tolist()
    columns = {"Training MSE": training, "Cross-validated MSE": scores}
    table = exhibits.table(columns, [f"λ = {value}" for value in lambdas])
    return locals()


@exercise.drawn(
    "D18.21",
    draw=_table_of_errors,
    question=r"""
    Ridge regression predicts the [[response]] of [[n]] [[cases]] from [[p]] standardised
    [[predictors]]. Five values of $\lambda$ were tried.

    [[table]]

    Which of these values is best, and would you try any others? Explain why the training MSE
    rises down the table. Then use bias and variance to explain why the best value predicts better
    than $\lambda = 0.01$, although it fits the data worse.
    """,
    hints=[
        "Which column measures predictions for observations that were not used in the fit?",
        "Is the lowest score inside the grid, or at its end?",
    ],
    scheme=[
        (1, r"Chooses $\lambda = [[best]]$, because its cross-validated MSE is lowest."),
        (1, "[[grid_point]]"),
        (
            1,
            "Says that a larger penalty accepts a larger RSS in return for smaller coefficients. "
            "Saying only that the fit gets worse earns nothing.",
        ),
        (
            2,
            "Says that the larger penalty adds bias and lowers variance (1 point), and that here "
            "the fall in variance exceeds the rise in squared bias (1 point).",
        ),
    ],
)
def reading_a_grid(lambdas: list[float], scores: list[float]) -> None:
    r"""The best of these is $\lambda = [[best]]$, whose cross-validated MSE is [[smallest]].
    [[grid_answer]]

    Least squares has the smallest possible RSS. Each rise in $\lambda$ accepts a larger RSS in
    return for smaller coefficients, so the training MSE rises, and cannot be used to choose.

    With [[p]] predictors and only [[n]] [[cases]], a fit with almost no penalty follows the noise,
    and its coefficients have a large variance. The penalty adds bias, but lowers that variance.
    At $\lambda = [[best]]$, the variance has fallen by more than the squared bias has risen.
    """
    smallest = min(scores)
    best = lambdas[scores.index(smallest)]
    if best == lambdas[-1]:
        grid_answer = "It is at the end of the grid, so larger values may be better. Try them."
        grid_point = "Would try larger values, because the best is at the end of the grid."
    else:
        grid_answer = (
            "The score is higher on both sides, so the grid is wide enough. Only values between "
            "its two neighbours are worth trying."
        )
        grid_point = (
            "Notes that the score rises on both sides, so the grid need not be wider. Trying "
            "values near the best also earns this."
        )


# What the analyst did, what is wrong with it, and the remedy.
_FLAWS = [
    (
        "I first kept the 20 predictors that are most correlated with the response in the whole "
        "data set. With those, I standardised and chose λ inside a cross-validation. Its error "
        "is what we can expect on new data.",
        "the predictors were selected with the responses of all the observations, including the "
        "held-out ones",
        "the reported error tends to be too low",
        "select the predictors again inside each fold, or test the whole procedure on data that "
        "played no part in it",
    ),
    (
        "I standardised with the training set, fitted it with 50 values of λ, and kept the one "
        "with the lowest error on the test set. That error is what we can expect on new data.",
        "the test set was used to choose λ",
        "the reported error tends to be too low",
        "choose λ by cross-validation within the training set, and then use the test set once",
    ),
    (
        "I standardised with the training set, fitted it with 50 values of λ, and kept the one "
        "with the lowest training error. I then measured its error on the test set.",
        "λ was chosen by the training error",
        "the smallest λ is always chosen, and the model is likely to overfit",
        "choose λ by cross-validation within the training set",
    ),
    (
        "The predictors are in many different units. I centred them and left them in those "
        "units, chose λ by cross-validation, and then measured the error on a separate test set.",
        "predictors in different units were not standardised",
        "a predictor with small values needs a large coefficient and is penalised more, which "
        "makes the model depend on the choice of units",
        "standardise the predictors, inside each fold",
    ),
]


def _flawed_report(rng: np.random.Generator) -> dict[str, object]:
    cases, response, _ = pick(rng, _STUDIES)
    method, flaw, effect, remedy = pick(rng, _FLAWS)
    n, p, kept = whole(rng, 80, 150), 10 * whole(rng, 20, 50), whole(rng, 8, 18)
    return locals()


@exercise.drawn(
    "D18.22",
    draw=_flawed_report,
    question="""
    An analyst uses the lasso to predict the [[response]] of [[n]] [[cases]] from [[p]] correlated
    predictors, and reports:

    “[[method]] The lasso kept [[kept]] predictors, so the ones that it dropped are unrelated to
    [[response]].”

    Find the flaw in the method, say what harm it does, and say how to correct it. Then explain
    whether the last sentence would follow from a correct method.
    """,
    hints=[
        "For each step, ask which data it used, and whether it depends on the units.",
        "What does the lasso do with two predictors that are nearly the same?",
    ],
    scheme=[
        (1, "Identifies that [[flaw]]."),
        (1, "Says that [[effect]]. Saying only that the result is wrong earns nothing."),
        (1, "Would [[remedy]]."),
        (
            2,
            "Rejects the last sentence with a reason: a dropped predictor may be replaced by a "
            "correlated one (1 point), and a real but small effect is set to zero at this λ or in "
            "this sample (1 point). Rejecting it with no reason earns nothing.",
        ),
    ],
)
def flaw_in_a_lasso_report() -> None:
    """The flaw is that [[flaw]]. As a result, [[effect]]. The analyst should [[remedy]].

    The last sentence would not follow even then. Among correlated predictors, the lasso tends to
    keep one or two and drop the others, however strongly they are related to [[response]]. It also
    sets real but small effects to zero. Another sample of [[n]] [[cases]], or another λ, could keep
    a different set from these [[kept]].
    """


def _one_predictor(rng: np.random.Generator) -> dict[str, object] | None:
    n, sigma = 10 * whole(rng, 2, 5), whole(rng, 4, 8)
    penalty, beta = 10 * whole(rng, 1, 4), pick(rng, [0.5, 1, 1.5, 2, 3, 4])
    ratio = (penalty**2 * beta**2 + n * sigma**2) / (n + penalty) ** 2 / (sigma**2 / n)
    return locals() if abs(ratio - 1) > 0.15 else None


@exercise.drawn(
    "D18.23",
    draw=_one_predictor,
    question=r"""
    The model is $y_i = \beta z_i + \varepsilon_i$, with $\sum z_i^2 = n$ and independent errors of
    mean zero and variance $\sigma^2$. The least squares slope, $b = \sum z_i y_i / n$, is unbiased,
    with variance $\sigma^2 / n$. Ridge minimises $\sum (y_i - \beta z_i)^2 + \lambda \beta^2$.

    Show that the ridge estimate is $cb$, and find $c$. Now let $n = [[n]]$, $\sigma = [[sigma]]$,
    $\lambda = [[penalty]]$ and $\beta = [[beta]]$. Find the squared bias and the variance of the
    ridge estimate, and say which of the two estimates has the smaller mean squared error.
    """,
    hints=[
        r"Set the derivative with respect to $\beta$ to zero.",
        "Multiplying an estimate by $c$ multiplies its mean by $c$, and its variance by $c^2$.",
    ],
    scheme=[
        (1, r"Sets the derivative, $-2 \sum z_i (y_i - \beta z_i) + 2\lambda\beta$, to zero."),
        (1, r"Solves it to get $c = n / (n + \lambda)$. Quoting the result earns nothing."),
        (1, r"Finds the squared bias, $(1 - c)^2 \beta^2 = [[squared_bias:.3g]]$."),
        (1, r"Finds the variance, $c^2 \sigma^2 / n = [[variance:.3g]]$."),
        (1, "Compares their sum with [[plain:.3g]], and chooses [[winner]]."),
    ],
)
def ridge_with_one_predictor(n: int, sigma: int, penalty: int, beta: float) -> None:
    r"""The derivative is $-2 \sum z_i (y_i - \beta z_i) + 2\lambda\beta$. Setting it to zero gives
    $(n + \lambda)\hat\beta = \sum z_i y_i = nb$. So $c = n / (n + \lambda)$, which is [[c:.3g]].

    The estimate has mean $c\beta$, so its squared bias is $(1 - c)^2 \beta^2 =
    [[squared_bias:.3g]]$. Its variance is $c^2 \sigma^2 / n = [[variance:.3g]]$. Their sum, the
    mean squared error, is [[shrunk:.3g]]. Least squares has no bias, so its mean squared error is
    $\sigma^2 / n = [[plain:.3g]]$. Here [[winner]] is better.
    """
    c, plain = n / (n + penalty), sigma**2 / n
    squared_bias, variance = (1 - c) ** 2 * beta**2, c**2 * plain
    shrunk = squared_bias + variance
    winner = "ridge" if shrunk < plain else "least squares"
