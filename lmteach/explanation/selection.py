"""Choosing and judging a model: `drop1`, `step`, `best_subsets` and `cross_validate`."""

import numpy as np
import pandas as pd

from lmteach.display.blocks import Equation, Table
from lmteach.display.markup import name
from lmteach.explanation import t_and_f
from lmteach.explanation.anova import f_test_steps, models_code, sums_of_squares_step
from lmteach.explanation.exact_zeros import zap
from lmteach.explanation.program import array, comment, data_code, every_column, root_weights
from lmteach.explanation.working import (
    MOST_ROWS,
    Working,
    glossary,
    names,
    number,
    table,
)
from lmteach.model.update import with_some_terms
from lmteach.selection.best_subsets import Subsets
from lmteach.selection.cross_validate import CrossValidation
from lmteach.selection.step import Deletions, Stepwise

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
    rule = "Each term is judged after all the others. One that is part of an interaction stays."
    labels, sums = sums_of_squares_step(work, model, result.gains, rule)
    if not t_and_f.can_test(work, model):
        return
    _criterion_step(work, "AIC", 2, model.nobs, model.rss, model.rank, aic[0])
    rows = ["the whole fit", *(f"without {label}" for label in labels)]
    work.more(table(["AIC"], rows, (number(value, 5) for value in aic)))
    work.code("aic = n * np.log((rss + sum_sq) / n) + 2 * (p - df)  # without each term")
    f_test_steps(work, model, labels, sums, pd.DataFrame(result.columns)[1:])


def explain_step(work: Working, result: Stepwise) -> None:
    model, path, criterion = result.model, result.path, result.criterion.upper()
    first, last = path[0], path[-1]
    work.title = f"Stepwise selection from {name(model.formula)}"
    _criterion_step(work, criterion, result.penalty, model.nobs, first.rss, first.rank, first.value)
    text = (
        f"Start from {name(result.formula_at(first))}. Try each change of one term that the search "
        f"allows, and make the one that lowers {criterion} most. An interaction needs the terms "
        f"that it contains. Here are the choices, best first. {name('<none>')} changes nothing."
    )
    rows = [(c.label, c.rank, c.rss, c.value) for c in first.candidates]
    rows.append(("<none>", first.rank, first.rss, first.value))
    rows.sort(key=lambda row: round(row[-1], 7))
    work.step("The first choice", text, _models_table(rows, criterion))
    rows = [(stage.change, stage.rank, stage.rss, stage.value) for stage in path]
    text = f"Repeat until no change lowers {criterion}. Most possible models are never tried."
    work.step("The path", text, _models_table(rows, criterion))
    work.step("The chosen model", f"It is {name(result.formula_at(last))}. {_CAUTION}")
    work.code(
        lambda: models_code([with_some_terms(model, stage.terms) for stage in path]),
        f"{result.criterion} = n * np.log(rss / n) + {result.penalty} * (n - df_residual)",
    )


def _models_table(rows: list[tuple[str, int, float, float]], criterion: str) -> Table:
    labels, ranks, rss, values = zip(*rows, strict=True)
    scores = (number(value, 5) for value in values)
    return table(["$p$", "$RSS$", criterion], list(map(name, labels)), ranks, rss, scores)


def explain_best_subsets(work: Working, result: Subsets) -> None:
    model, columns, first = result.model, result.columns, result.model.design.first_slope
    work.title = f"The best subsets of {name(model.formula)}"
    sizes = list(result.chosen)
    work.step(
        "The best of each size",
        "Among models with the same number of columns, the best has the smallest $RSS$. "
        f"This search was {result.method}. One that goes a column at a time can miss the best set.",
        glossary((f"Size {size}", names(result.chosen[size])) for size in sizes[:MOST_ROWS]),
    )
    chosen = "".join(f"    {[*range(first), *places]},\n" for places in result.places.values())
    work.code(lambda: data_code(model), f"chosen = [\n{chosen}]  # the columns of each size")
    work.code(f"""
        rss = np.array([rss_of({every_column(model)}[:, places], y) for places in chosen])
        tss = rss_of({every_column(model)}[:, :{first}], y)
        r_squared = 1 - rss / tss
    """)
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
    work.code(f"""
        variance = rss_of(X, y) / (n - p)
        p = np.array([len(places) for places in chosen])
        adj_r_squared = 1 - (rss / (n - p)) / (tss / (n - {first}))
        cp = rss / variance - n + 2 * p
        bic = n * np.log(rss / tss) + p * np.log(n)
    """)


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
    work.title = "Cross-validation"
    text = (
        f"Split the $n = {n}$ rows into {k} folds. Leave out one fold, fit to the rest, and "
        "predict its rows. Doing so in turn gives every row a held-out error, $d_i$."
    )
    if relearnt := sorted({variable for variables in result.relearnt for variable in variables}):
        text += f" The columns of {names(relearnt)} are made afresh from each fit's own rows."
    if any(model.was_selected for model in models):
        text += " The search that chose a model is run again on each fit's own rows."
    formulas = glossary((f"Model {i}", name(model.formula)) for i, model in enumerate(models, 1))
    work.step("Hold rows out", text, formulas)

    mse = zap(result.mse, [model.response_noise**2 for model in models])
    titles = [f"Model {i + 1}" for i in range(len(models))]
    work.step(
        "Average the squares",
        r"The mean squared error, $\sum d_i^2 / n$, estimates the squared error of a prediction "
        "for a new row. Its standard error comes from how much the folds' own mean squared errors "
        "vary. The fits share most of their rows, so that is only a rough guide.",
        table(["MSE", "$SE$"], titles, mse, np.where(mse, result.std_error, 0)),
    )
    work.code(
        lambda: f"fold = {array(result.folds)}",
        _HELD_OUT_CODE,
        lambda: "\n\n".join(_errors_code(result, i) for i in range(len(models))),
        """
        sizes = np.bincount(fold)
        fold_mse = np.array([np.bincount(fold, d**2) / sizes for d in errors])
        mse = np.mean(np.square(errors), axis=1)
        spread = np.linalg.norm((fold_mse - mse[:, None]) * sizes / len(fold), axis=1)
        std_error = spread * np.sqrt(len(sizes) / (len(sizes) - 1))
        """,
    )


def _errors_code(result: CrossValidation, i: int) -> str:
    model = result.models[i]
    if result.relearnt[i] or model.was_selected:
        note = f"Each fold of {model.formula} finds its own columns. These are its errors."
        return f"{comment(note)}\nerrors.append({array(result.errors[i])})"
    return f"{data_code(model)}\nerrors.append(held_out(X, y) / {root_weights(model)})"
