"""Analysis of variance: the F test between nested models, made once or for each term."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lmteach.display.blocks import Equation
from lmteach.display.markup import name
from lmteach.explanation import exact_zeros, t_and_f
from lmteach.explanation.least_squares import fitting_code
from lmteach.explanation.program import comment, data_code, every_column
from lmteach.explanation.t_and_f import covariance_step
from lmteach.explanation.working import Working, fraction, freedom, glossary, number, p_value, table
from lmteach.inference.anova import AnovaTable, ModelComparison
from lmteach.model import Model
from lmteach.model.submodels import Gain


def explain_comparison(work: Working, result: ModelComparison) -> None:
    models, largest = result.models, result.largest
    work.title = "The comparison of nested models"
    rss = np.array([exact_zeros.rss(model) for model in models])
    titles = [f"Model {i + 1}" for i in range(len(models))]
    ranks = np.array([model.rank for model in models])
    work.step(
        "Nested models",
        f"The models share $n = {largest.nobs}$ rows, and are nested: a larger one can produce "
        f"every fit of a smaller. So its {residual_sum(largest)} cannot be higher, and the "
        "question is whether it is lower by more than chance would make it. The largest is called "
        "the full model.",
        glossary(zip(titles, (name(model.formula) for model in models), strict=True)),
        table(["$p$", "$n - p$", "$RSS$"], titles, ranks, largest.nobs - ranks, rss),
    )
    labels = [f"model {i} against {i + 1}" for i in range(1, len(models))]
    noise = 1e-12 * rss[1:] + largest.response_noise**2
    sums = exact_zeros.zap(np.abs(result.columns["sum_sq"][1:]), noise).tolist()
    work.step(
        "The extra sum of squares",
        "$SS$ is how far the larger model lowers $RSS$, and $df$ counts its extra coefficients.",
        table(["$SS$", "$df$"], labels, sums, np.abs(np.diff(ranks))),
    )
    work.code(lambda: models_code(models), "sum_sq, df = -np.diff(rss), -np.diff(df_residual)")
    if t_and_f.can_test(work, largest):
        f_test_steps(work, largest, labels, sums, pd.DataFrame(result.columns)[1:])


def models_code(models: Sequence[Model]) -> str:
    """Code that sets `rss` and `df_residual`, with an entry for each model."""
    fits = (f"{data_code(model)}\nfits.append((rss_of(X, y), n - p))" for model in models)
    return "\n\n".join(["fits = []", *fits, "rss, df_residual = np.transpose(fits)"])


def residual_sum(model: Model) -> str:
    return f"{'weighted ' if model.weights.are_given else ''}residual sum of squares ($RSS$)"


def f_test_steps(
    work: Working, model: Model, labels: Sequence[str], sums: Sequence[float], tests: pd.DataFrame
) -> None:
    """From sums of squares, as they are shown, to the tests of their rows of a result's table."""
    shared = fraction(model.rss, f"{model.nobs} - {model.rank}")
    work.step(
        "The error variance",
        r"Even an irrelevant column lowers $RSS$, by $\sigma^2$ on average. That error variance is "
        "estimated from the full model.",
        Equation(rf"\hat\sigma^2 = \frac{{RSS}}{{n - p}} = {shared} = {number(model.sigma**2)}"),
    )
    work.code("""
        error_df = np.min(df_residual)  # the full model's
        variance = np.min(rss) / error_df
        statistic = sum_sq / np.where(df == 0, np.nan, df) / variance
        p_value = stats.f.sf(statistic, np.abs(df), error_df)
    """)
    df, F, p = tests[["df", "statistic", "p_value"]].abs().to_numpy().T
    tested = np.flatnonzero(df)
    if not len(tested):
        work.step("No test", "No coefficients are added, so there is nothing to test.")
        return
    F, i = np.where(np.array(sums) > 0, F, 0), tested[0]
    variances = fraction(f"{number(sums[i])} / {df[i]:.0f}", model.sigma**2)
    working = rf"\frac{{SS / df}}{{\hat\sigma^2}} = {variances}"
    work.step(
        "The F test",
        "If the added coefficients are truly zero, $F$ tends to be near 1, and with independent "
        "normal errors it follows an $F$ distribution. The p-value is the area at or beyond the "
        f"observed value. For {labels[i]}:",
        t_and_f.f_equation(working, F[i], df[i], model.df_residual, p[i]),
    )
    if len(tested) > 1:
        cells = np.divide(sums, df)[tested], F[tested], map(p_value, p[tested])
        work.more(table(["$SS / df$", "$F$", "p-value"], np.take(labels, tested).tolist(), *cells))


_RULES = {
    1: "Type I adds the terms in the order of the table, so each is judged after those above it. "
    "Unless the terms are orthogonal, as in a balanced design, another order gives other answers.",
    2: "Type II judges each term after all the others, except any interaction that contains it. "
    "The order of the terms does not matter.",
    3: "Type III judges each term after all the others, its own interactions included, with every "
    "factor coded to sum to zero. A term in an interaction is so tested averaged equally over the "
    "levels of its partner factors, and with any numeric partner at 0.",
}


def explain_terms(work: Working, result: AnovaTable) -> None:
    model, kind, rule = result.tested, "I" * result.type, _RULES[result.type]
    work.title = f"The type {kind} analysis of variance of {name(model.formula)}"
    if result.type == 2 and model is not result.model:
        rule += " With no intercept, the factors are first coded to sum to zero."
    if result.errors.option is None or not result.gains:
        labels, sums = sums_of_squares_step(work, model, result.gains, rule)
        if t_and_f.can_test(work, model):
            f_test_steps(work, model, labels, sums, pd.DataFrame(result.columns)[:-1])
    else:
        _wald_steps(work, result, rule)


def _pairs_code(gains: Mapping[str, Gain]) -> str:
    lines = ["pairs = [  # for each term, the columns of the model without it, and with it"]
    for label, gain in gains.items():
        lines.append(f"    ({gain.smaller}, {gain.smaller + gain.added}),  {comment(label)}")
    return "\n".join([*lines, "]", "df = np.array([len(b) - len(a) for a, b in pairs])"])


def sums_of_squares_step(
    work: Working, model: Model, by_term: Mapping[str, Gain], rule: str
) -> tuple[list[str], list[float]]:
    """The fall in RSS from each term. Gives the terms and those falls, as they are shown."""
    labels, gains = list(map(name, by_term)), list(by_term.values())
    sums = [exact_zeros.sum_of_squares(model, gain.sum_sq) for gain in gains]
    after = [exact_zeros.sum_of_squares(model, gain.rss) for gain in gains]
    cells = np.add(after, sums), after, sums, [gain.df for gain in gains]
    work.step(
        "Sums of squares",
        f"A term's sum of squares, $SS$, is the fall in the {residual_sum(model)} when its "
        f"columns join a model. Its $df$ counts the coefficients that it adds. {rule}",
        table(["$RSS$ without", "$RSS$ with", "$SS$", "$df$"], labels, *cells),
    )
    work.code(
        lambda: data_code(model),
        lambda: _pairs_code(by_term),
        f"""
        # The triangle of [X y] has the same sums of squares and products, in far fewer rows.
        T = np.linalg.qr(np.column_stack([{every_column(model)}, y]), "r")
        sum_sq = np.array([rss_of(T[:, a], T[:, -1]) - rss_of(T[:, b], T[:, -1]) for a, b in pairs])
        rss, df_residual = rss_of(X, y), n - p
        """,
    )
    return labels, sums


def _wald_steps(work: Working, result: AnovaTable, rule: str) -> None:
    model, labels = result.tested, list(map(name, result.gains))
    df, F, p = (result.columns[key][: len(labels)] for key in ("df", "statistic", "p_value"))
    fitting_code(work, model)
    work.code(lambda: _pairs_code(result.gains))
    if not t_and_f.can_test(work, model):
        return
    text = "Sums of squares assume equal, independent errors, so they are not used."
    covariance_step(work, model, result.errors, "The covariance matrix", text)
    work.step(
        "Wald's tests",
        f"{rule} "
        r"Each term has $df$ estimates $u$ that are zero if it adds nothing, and $\hat V$ gives "
        "their covariance matrix $S$. Any interaction that was left out is taken to be zero. The "
        f"p-value is a tail of $F$, on $df$ and {freedom(result.errors.df)}.",
        Equation(r"F = \frac{u^\top S^{-1} u}{df}"),
        table(["$df$", "$F$", "p-value"], labels, df, F, map(p_value, p)),
    )
    work.code(f"""
        columns, effects = Q.T @ {every_column(model)}, R @ beta
        statistic = np.full(len(pairs), np.nan)
        for i in {np.flatnonzero(np.isfinite(F)).tolist()}:  # the terms that have a test
            a, b = pairs[i]
            # These rows point where the smaller model cannot reach. The term's own come first.
            rows = np.linalg.qr(columns[:, b], "complete")[0][:, len(a) :].T
            u, spread = rows @ effects, rows @ R @ root
            statistic[i] = (wald(u, spread) - wald(u[df[i] :], spread[df[i] :])) / df[i]
        p_value = stats.f.sf(statistic, df, df_residual)
    """)
