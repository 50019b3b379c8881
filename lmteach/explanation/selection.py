"""Choosing and judging a model: `drop1`, `step`, `best_subsets` and `cross_validate`."""

from functools import partial

import numpy as np

from lmteach.display.blocks import Equation, Table
from lmteach.display.markup import name
from lmteach.explanation import t_and_f
from lmteach.explanation.anova import (
    RSS_CODE,
    error_variance_step,
    f_tests_step,
    models_code,
    sums_of_squares_step,
)
from lmteach.explanation.exact_zeros import zap
from lmteach.explanation.program import (
    array,
    comment,
    data_and_designs,
    every_column,
    positions,
    to_12_digits,
    unweighted_problem,
)
from lmteach.explanation.working import (
    MOST_ROWS,
    Working,
    fraction,
    glossary,
    names,
    number,
    operand,
    table,
)
from lmteach.model.update import with_some_terms
from lmteach.selection.best_subsets import Subsets
from lmteach.selection.cross_validate import CrossValidation
from lmteach.selection.step import Deletions, Stage, Stepwise

_SEARCHES = {
    "exhaustive": "The search is exhaustive: no other set of that size has a smaller $RSS$.",
    "forward": "The search adds the most useful column at each size, so it can miss the best set.",
    "backward": "The search drops the least useful column at each size, so it can miss the best.",
}
_CAUTION = (
    "The same rows chose the model and judge it, so its p-values are too small and its $R^2$ too "
    "high. Check it on rows that played no part in the choice."
)


def _criterion_step(
    work: Working, criterion: str, penalty: float, n: int, rss: float, rank: int, value: float
) -> None:
    weight = "2" if criterion == "AIC" else r"\log(n)"
    work.step(
        "The criterion",
        f"{criterion} weighs a model's fit against its size, and lower is better. Each of the $p$ "
        f"coefficients adds ${weight}$. Only differences on the same rows mean anything. For the "
        "first model:",
        Equation(
            rf"\text{{{criterion}}} = n \log(RSS / n) + {weight} \, p = "
            rf"{n} \log({number(rss)} / {n}) + {number(penalty)} \times {rank} = {number(value, 5)}"
        ),
    )


def explain_drop1(work: Working, result: Deletions) -> None:
    model, aic = result.model, result.columns["aic"]
    work.title = f"Dropping each term of {name(model.formula)}"
    work.program.heading = f"Dropping each term of {model.formula}"
    rule = "Each term is judged after all the others. One that is part of an interaction stays."
    labels, sums = sums_of_squares_step(work, model, result.gains, rule)
    if not t_and_f.can_test(work, model):
        return
    _criterion_step(work, "AIC", 2, model.nobs, model.rss, model.rank, aic[0])
    rows = ["the whole fit", *(f"without {label}" for label in labels)]
    work.more(table(["AIC"], rows, (number(value, 5) for value in aic)))
    code = "aic = n * np.log((rss + sum_sq) / n) + 2 * (n - df_residual - df)  # without each term"
    work.program.add(code, prints="aic")
    error_variance_step(work, model, "the full model", "rss, df_residual")
    columns = {key: values[1:] for key, values in result.columns.items()}
    f_tests_step(work, model, labels, sums, columns)


def explain_step(work: Working, result: Stepwise) -> None:
    model, path, criterion = result.model, result.path, result.criterion.upper()
    first, last = path[0], path[-1]
    work.title = f"Stepwise selection from {name(model.formula)}"
    _criterion_step(work, criterion, result.penalty, model.nobs, first.rss, first.rank, first.value)
    changes = {"backward": "dropping", "forward": "adding", "both": "dropping or adding"}
    text = (
        f"Start from {name(result.formula_at(first))}. Try {changes[result.direction]} each term "
        f"that is allowed, and make the change that lowers {criterion} most. An interaction needs "
        "the terms that it contains."
    )
    if result.kept:
        text += f" These are never dropped: {names([':'.join(term) for term in result.kept])}."
    _choice_step(work, "The first choice", text, first, criterion)
    if len(path) > 1:
        rows = [(stage.change, stage.rank, stage.rss, stage.value) for stage in path]
        text = "Repeat from each new model. The search never sees most of the possible models."
        work.step("The path", text, _models_table(rows, criterion))
        text = f"The search stops at {criterion} = {number(last.value, 5)}."
        _choice_step(work, "The last choice", text, last, criterion)
    work.step("The chosen model", f"It is {name(result.formula_at(last))}. {_CAUTION}")
    work.program.heading = f"The models on the path of a stepwise selection from {model.formula}"
    work.program.add(
        RSS_CODE,
        lambda: models_code([with_some_terms(model, stage.terms) for stage in path]),
        f"{result.criterion} = n * np.log(rss / n) + {result.penalty} * (n - df_residual)",
        prints=f"df_residual rss {result.criterion}",
    )


def _models_table(rows: list[tuple[str, int, float, float]], criterion: str) -> Table:
    labels, ranks, rss, values = zip(*rows, strict=True)
    scores = (number(value, 5) for value in values)
    return table(["$p$", "$RSS$", criterion], list(map(name, labels)), ranks, rss, scores)


def _choice_step(work: Working, title: str, text: str, stage: Stage, criterion: str) -> None:
    rows = [(c.label, c.rank, c.rss, c.value) for c in stage.candidates]
    rows.append(("<none>", stage.rank, stage.rss, stage.value))
    rows.sort(key=lambda row: round(row[-1], 7))
    text += f" Here are the choices, best first. {name('<none>')} changes nothing."
    work.step(title, text, _models_table(rows, criterion))


def explain_best_subsets(work: Working, result: Subsets) -> None:
    model, columns, first = result.model, result.columns, result.model.design.first_slope
    work.title = f"The best subsets of {name(model.formula)}"
    sizes = list(result.chosen)
    work.step(
        "The best of each size",
        "Among models with the same number of columns, the best has the smallest $RSS$. "
        + _SEARCHES[result.method],
        glossary((f"Size {size}", names(result.chosen[size])) for size in sizes[:MOST_ROWS]),
    )
    work.program.heading = f"The columns that the {result.method} search chose from {model.formula}"
    chosen = (positions([*range(first), *places]) for places in result.places.values())
    y = unweighted_problem(model)[1]
    work.program.add(
        lambda: data_and_designs([model]),
        RSS_CODE,
        lambda: "chosen = [\n" + "".join(f"    {places},\n" for places in chosen) + "]",
        f"""
        rss = np.array([rss_of({every_column(model)}[:, places], {y}) for places in chosen])
        tss = rss_of({every_column(model)}[:, :{first}], {y})
        r_squared = 1 - rss / tss
        """,
        prints="rss r_squared",
    )
    if not t_and_f.can_test(work, model):
        return
    best = {"Mallows' $C_p$": np.argmin(columns["cp"]), "BIC": np.argmin(columns["bic"])}
    verdict = ", and ".join(f"{which} is lowest at size {sizes[i]}" for which, i in best.items())
    work.step(
        "Choosing a size",
        "$RSS$ always falls as columns join, so it cannot choose the size. Each of these adds a "
        rf"penalty for the $p$ coefficients. $\hat\sigma^2 = {number(model.sigma**2)}$ is the "
        "whole fit's.",
        Equation(
            r"C_p = \frac{RSS}{\hat\sigma^2} - n + 2p \qquad "
            r"\text{BIC} = n \log(RSS / TSS) + p \log(n)"
        ),
        table(
            ["$RSS$", r"$R^2_{\text{adj}}$", "$C_p$", "BIC"],
            [f"Size {size}" for size in sizes],
            *(columns[key] for key in ("rss", "adj_r_squared", "cp", "bic")),
        ),
        f"{verdict}. {_CAUTION}",
    )
    work.program.add(
        f"""
        p = np.array([len(places) for places in chosen])
        variance = rss_of({", ".join(unweighted_problem(model))}) / (n - X.shape[1])
        adj_r_squared = 1 - (rss / (n - p)) / (tss / (n - {first}))
        cp = rss / variance - n + 2 * p
        bic = n * np.log(rss / tss) + p * np.log(n)
        """,
        prints="adj_r_squared cp bic",
    )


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

    noise = [model.response_noise for model in models]
    mse = zap(result.mse, [size**2 for size in noise])
    squares = " + ".join(f"{operand(d)}^2" for d in zap(result.errors[0, :2], noise[0]))
    total = fraction(rf"{squares} + \cdots" if n > 2 else squares, n)
    work.step(
        "Average the squares",
        "The mean squared error estimates the squared error of a prediction for a new row. For "
        "model 1:",
        Equation(rf"\text{{MSE}} = \frac{{\sum d_i^2}}{{n}} = {total} = {number(mse[0])}"),
    )
    titles = [f"Model {i + 1}" for i in range(len(models))]
    work.step(
        "Its standard error",
        "The standard error comes from how much the folds' own mean squared errors vary. The fits "
        "share most of their rows, so it is only a rough guide.",
        table(["MSE", "$SE$"], titles, mse, np.where(mse, result.std_error, 0)),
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
        return f"{title}\n{note}\nerrors.append({array(to_12_digits(result.errors[i]))})"
    X, y = unweighted_problem(model)
    errors = f"held_out({X}, {y})"
    if model.weights.are_given:
        errors = f"held_out({X}[w > 0], {y}[w > 0]) / np.sqrt(w[w > 0])"
    return f"{title}\n{data_and_designs([model])}\nerrors.append({errors})"
