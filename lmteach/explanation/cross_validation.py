"""Cross-validation: each row is predicted by a fit that has not seen it."""

from functools import partial

from lmteach.display.blocks import Equation
from lmteach.display.markup import name
from lmteach.explanation.design_code import data_and_designs, plain_problem
from lmteach.explanation.exact_zeros import zap
from lmteach.explanation.program import array, comment, steady
from lmteach.explanation.wording import fraction, names, number, operand
from lmteach.explanation.working import Working, glossary, table
from lmteach.model.rounding_error import response_noise
from lmteach.selection.cross_validate import CrossValidation

_HELD_OUT_CODE = '''
    def held_out(X, y):
        """Each row's y less its prediction from the rows of the other folds."""
        Q = np.linalg.qr(X)[0]  # This spans the same fits as X, and keeps more digits.
        if fold.max() + 1 == len(y):  # Leaving one row out needs only its leverage.
            return (y - Q @ (Q.T @ y)) / (1 - np.sum(Q**2, axis=1))
        errors = np.empty(len(y))
        for k in range(fold.max() + 1):
            out = fold == k
            errors[out] = y[out] - Q[out] @ np.linalg.lstsq(Q[~out], y[~out], rcond=None)[0]
        return errors

    errors = []
'''


def explain_cross_validation(work: Working, result: CrossValidation) -> None:
    models, n, k = result.models, len(result.folds), len(result.fold_sizes)
    work.title = work.program.heading = "Cross-validation"
    how = "Leave out one row, fit the model to the others, and predict that row."
    if k < n:
        how = (
            f"Split them into {k} folds. Leave out one fold, fit to the rest, and predict its rows."
        )
    text = (
        f"There are $n = {n}$ rows. {how} Doing so in turn gives every row a held-out error, $d_i$."
    )
    if relearnt := sorted({variable for variables in result.relearnt for variable in variables}):
        text += f" The columns of {names(relearnt)} are made afresh from each fit's own rows."
    if any(model.was_selected for model in models):
        text += " The search that chose a model is run again on each fit's own rows."
    formulas = glossary((f"Model {i}", name(model.formula)) for i, model in enumerate(models, 1))
    work.step("Hold rows out", text, formulas)

    noise = [response_noise(model) for model in models]
    mse = zap(result.mse, [size**2 for size in noise])
    squares = " + ".join(f"{operand(d)}^2" for d in zap(result.errors[0, :2], noise[0]))
    total = fraction(rf"{squares} + \cdots" if n > 2 else squares, n)
    work.step(
        "Average the squares",
        "The mean squared error estimates how far off a prediction for a new row will be. For "
        "model 1:",
        Equation(rf"\text{{MSE}} = \frac{{\sum d_i^2}}{{n}} = {total} = {number(mse[0])}"),
    )

    def row(i: int) -> list[str]:
        return [f"Model {i + 1}", number(mse[i]), number(result.std_error[i] if mse[i] else 0)]

    work.step(
        "How firm it is",
        "The standard error comes from how much the folds' own mean squared errors vary. The fits "
        "share most of their rows, so it is only a rough guide.",
        table(["MSE", "$SE$"], len(models), row),
    )
    work.program.add(
        lambda: f"fold = {array(result.folds)}.astype(int)",
        _HELD_OUT_CODE,
        *(partial(_errors_code, result, i) for i in range(len(models))),
        """
        sizes = np.bincount(fold)
        fold_mse = np.array([np.bincount(fold, d**2) / sizes for d in errors])
        mse = np.mean(np.square(errors), axis=1)
        spread = np.linalg.norm((fold_mse - mse[:, None]) * sizes / len(fold), axis=1)
        std_error = spread * np.sqrt(len(sizes) / (len(sizes) - 1))
        """,
        prints="mse std_error",
    )


def _errors_code(result: CrossValidation, i: int) -> str:
    model = result.models[i]
    title = comment(f"Model {i + 1}: {model.formula}")
    if result.relearnt[i] or model.was_selected:
        note = "# Each fold finds its own columns, so these errors are the library's own."
        return f"{title}\n{note}\nerrors.append({array(steady(result.errors[i]))})"
    X, y = plain_problem(model)
    errors = f"held_out({X}, {y})"
    if model.weights.are_given:
        errors = f"held_out({X}[w > 0], {y}[w > 0]) / np.sqrt(w[w > 0])"
    return f"{title}\n{data_and_designs([model])}\nerrors.append({errors})"
