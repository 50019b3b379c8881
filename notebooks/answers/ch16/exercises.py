"""Exercises on choosing a model."""

import numpy as np

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

PURPOSE = "Prediction or explanation?"
TEST_ERROR = "Training error and test error"
TRADE_OFF = "The bias-variance trade-off"
LEAVE_ONE_OUT = "Leave-one-out cross-validation"
FOLDS = "k-fold cross-validation"
CRITERIA = "Cp, AIC and BIC"
SEARCHING = "Searching: stepwise and best subsets"
P_VALUES = "A common mistake: trusting p-values after a search"
SPLITTING = "Splitting the sample"


@exercise.choice(
    "16.1",
    hints=[
        "Which jobs are about one coefficient, and which about the fitted values?",
        "A coefficient changes its meaning when the other predictors change.",
    ],
)
def job_for_a_search() -> str:
    """Only the predictions matter in (b), so any predictor that improves them may be used. The
    other two ask about one coefficient, whose meaning depends on what is held fixed."""
    return "b"


job_for_a_search.option(
    "a",
    "That is a question about a cause. A score cannot tell a confounder from a consequence.",
    reread=PURPOSE,
)
job_for_a_search.option(
    "c", "You must decide which other things are to be equal. A score cannot.", reread=PURPOSE
)


def two_samples(rng: np.random.Generator) -> tuple[Array, Array, Array, Array]:
    X = np.column_stack([np.ones(35), rng.normal(size=(35, 3))])
    y = X @ rng.normal(size=4) + rng.normal(0, 3, size=35)
    return X[:20], y[:20], X[20:], y[20:]


@exercise.function(
    "16.2",
    inputs=two_samples,
    hints=[
        "Find the coefficients from the training arrays alone, as in chapter 03.",
        "The predictions are `X_test @ beta`. Average their squared prediction errors.",
    ],
)
def held_out_mse(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> object:
    """The training rows fix the coefficients, and the test rows only score the predictions."""
    beta = np.linalg.solve(X_train.T @ X_train, X_train.T @ y_train)
    prediction_errors = y_test - X_test @ beta
    return np.mean(prediction_errors**2)


held_out_mse.mistake(
    lambda X_train, y_train, X_test, y_test: held_out_mse(X_train, y_train, X_train, y_train),
    "That is the training error. Score the predictions for the test rows.",
    reread=TEST_ERROR,
)
held_out_mse.mistake(
    lambda X_train, y_train, X_test, y_test: held_out_mse(X_test, y_test, X_test, y_test),
    "You fitted to the test rows, so they are no longer new to the model.",
    reread=TEST_ERROR,
)


@exercise.value(
    "16.3",
    hints=[
        "The expected test error is B + σ² + σ²p/n.",
        "Useless columns add no bias, but each one counts in p.",
    ],
)
def cost_of_useless_columns() -> object:
    """The bias is still zero, and there are now 15 coefficients. Each adds σ²/n to the irreducible
    error, σ²."""
    noise_variance = 2**2
    return noise_variance + noise_variance * 15 / 50


cost_of_useless_columns.mistake(
    lambda noise_variance: noise_variance * (1 - 15 / 50),
    "That is the expected training error. On new rows, each coefficient adds to the error.",
    reread=TRADE_OFF,
)
cost_of_useless_columns.mistake(
    lambda noise_variance: noise_variance * (1 + 10 / 50),
    "The first five coefficients are estimated too, so they count in p.",
    reread=TRADE_OFF,
)
cost_of_useless_columns.mistake(
    lambda answer: answer / 2, "The formula has the variance σ², not σ.", reread=TRADE_OFF
)


@exercise.value(
    "16.4",
    hints=[
        "`lt.cross_validate` leaves one row out at a time, unless it is given folds.",
        "Give it both fits, and read the column `mse` of its `.tidy()`.",
    ],
)
def trees_left_out() -> object:
    """The square more than halves the left-out error, so the bias that it removes far outweighs
    the variance that it adds."""
    straight = lt.lm("Volume ~ Girth + Height", lt.load("trees"))
    curved = straight.update(". ~ . + I(Girth^2)")
    straight_cv, curved_cv = lt.cross_validate(straight, curved).tidy()["mse"]
    return straight_cv, curved_cv


trees_left_out.mistake(
    lambda straight, curved: ((straight.residuals**2).mean(), (curved.residuals**2).mean()),
    "Those are the training errors. Divide each residual by 1 − h before you square it.",
    reread=LEAVE_ONE_OUT,
)
trees_left_out.mistake(
    lambda answer: tuple(np.sqrt(answer)),
    "Those are the roots. The question asks for the mean squares.",
    reread=LEAVE_ONE_OUT,
)


@exercise.value(
    "16.5",
    hints=[
        "For a new person, the fit has seen none of that person's rows.",
        "Make each person a fold, by giving the column `Subject` as `folds=`.",
    ],
)
def a_new_sleeper() -> object:
    """Hold out each person's ten rows together. Leaving out single rows gives a lower score,
    because the person's other nine rows then help to place the line."""
    sleep = lt.load("sleepstudy")
    slowing = lt.lm("Reaction ~ Days", sleep)
    return lt.cross_validate(slowing, folds=sleep["Subject"]).tidy().loc[0, "mse"]


a_new_sleeper.mistake(
    lambda slowing: lt.cross_validate(slowing).tidy().loc[0, "mse"],
    "You left out one row at a time, so each fit still used that person's other rows.",
    reread=FOLDS,
)
a_new_sleeper.mistake(
    lambda slowing: (slowing.residuals**2).mean(),
    "That is the training error: nothing was held out.",
    reread=FOLDS,
)


@exercise.value(
    "16.6",
    hints=[
        "Both start from n log(RSS / n), with the natural logarithm.",
        "There are 32 rows, and p counts the intercept.",
    ],
)
def criteria_by_hand() -> object:
    """Both criteria share the measure of fit. For each of the four coefficients, AIC adds 2 and
    BIC adds log 32."""
    economy = lt.lm("mpg ~ wt + hp + qsec", lt.load("mtcars"))
    misfit = 32 * np.log((economy.residuals**2).sum() / 32)
    aic = misfit + 2 * 4
    bic = misfit + np.log(32) * 4
    return aic, bic


criteria_by_hand.mistake(
    lambda aic, bic: (aic - 2, bic - np.log(32)),
    "The intercept is a coefficient too, so p is 4.",
    reread=CRITERIA,
)
criteria_by_hand.mistake(
    lambda economy: tuple(economy.glance().loc[0, ["aic", "bic"]]),
    "Those come from `glance()`, which keeps a constant that the formulas drop.",
    reread=CRITERIA,
)


@exercise.value(
    "16.7",
    hints=[
        "Give `lt.step` the largest model, whichever way it is to search.",
        'Pass `direction="forward"`, and read the chosen formula.',
    ],
)
def forward_on_cars() -> object:
    """Forward selection takes weight, then cylinders, then power. Backward selection ends with
    weight and two quite different predictors: the answer depends on the direction of the search."""
    terms = "cyl + disp + hp + drat + wt + qsec + vs + am + gear + carb"
    largest = lt.lm("mpg ~ " + terms, lt.load("mtcars"))
    forward = lt.step(largest, direction="forward").fit
    return set(forward.coef.index[1:])


forward_on_cars.mistake(
    lambda largest: set(lt.step(largest).fit.coef.index[1:]),
    "That is the choice of backward selection, which is the default direction.",
    reread=SEARCHING,
)
forward_on_cars.mistake(
    lambda largest: set(lt.step(largest, direction="forward", criterion="bic").fit.coef.index[1:]),
    "That is BIC's choice. AIC's smaller penalty admits one more predictor.",
    reread=SEARCHING,
)


@exercise.choice(
    "16.8",
    hints=[
        "Which patients were used to choose the genes?",
        "Out of 5,000 columns of noise, some would follow these 60 patients closely.",
    ],
)
def screened_genes() -> str:
    """Every patient helped to choose the genes, so no held-out patient was new. Pure noise would
    score well too. The choice is part of the fitting, and belongs inside each fold."""
    return "c"


screened_genes.option(
    "a", "Each was held out of the regression, but not out of the choice of genes.", reread=P_VALUES
)
screened_genes.option(
    "b",
    "The leakage happens before the folds are made, so more folds do not help.",
    reread=P_VALUES,
)
screened_genes.option(
    "d",
    "The genes were chosen for their strong correlations, so their p-values are too small.",
    reread=P_VALUES,
)


@exercise.value(
    "16.9",
    hints=[
        "Take the two halves with `.iloc`, and run `lt.step` on the first.",
        "Refit the winner with `.update(data=...)` on the second half, and read its `.tidy()`.",
    ],
)
def income_on_fresh_rows() -> object:
    """The first half chooses the formula, and the second half estimates it. The coefficient
    compares districts that are alike in the other chosen terms. It need not be a causal effect."""
    districts = lt.load("caschools")
    mixed = districts.iloc[np.random.default_rng(9).permutation(420)]
    terms = "students + teachers + calworks + lunch + computer + expenditure + income + english"
    chosen = lt.step(lt.lm("math ~ " + terms, mixed.iloc[:210])).fit
    table = chosen.update(data=mixed.iloc[210:]).tidy().set_index("term")
    estimate, std_error = table["estimate"]["income"], table["std_error"]["income"]
    return estimate, std_error


def income_row(fit: lt.Fit) -> tuple[float, float]:
    table = fit.tidy().set_index("term")
    return table["estimate"]["income"], table["std_error"]["income"]


income_on_fresh_rows.mistake(
    lambda chosen: income_row(chosen),
    "Those come from the rows that chose the model. Refit it to the other half.",
    reread=SPLITTING,
)
income_on_fresh_rows.mistake(
    lambda chosen, districts: income_row(chosen.update(data=districts)),
    "You refitted to all the rows, and half of those took part in the search.",
    reread=SPLITTING,
)
