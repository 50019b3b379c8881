"""Analysis of variance: the F test between nested models, made once or for each term."""

from collections.abc import Mapping, Sequence

import numpy as np

from lmteach.arrays import Floats
from lmteach.display.blocks import Equation
from lmteach.display.markup import name
from lmteach.explanation import exact_zeros, t_and_f
from lmteach.explanation.least_squares import fitting_code
from lmteach.explanation.program import (
    comment,
    data_and_designs,
    every_column,
    positions,
    unweighted_problem,
)
from lmteach.explanation.t_and_f import covariance_step
from lmteach.explanation.working import Working, fraction, freedom, glossary, number, p_value, table
from lmteach.inference.anova import AnovaTable, ModelComparison
from lmteach.model import Model
from lmteach.model.submodels import Gain

RSS_CODE = '''
    def rss_of(X, y):
        """The residual sum of squares from regressing y on the columns of X."""
        Q, R = np.linalg.qr(X)
        e = y - Q @ (Q.T @ y)
        return e @ e
'''


def explain_comparison(work: Working, result: ModelComparison) -> None:
    models, largest = result.models, result.largest
    work.title = "The comparison of nested models"
    rss = [number(exact_zeros.rss(model)) for model in models]
    titles = [f"Model {i + 1}" for i in range(len(models))]
    ranks = np.array([model.rank for model in models])
    work.step(
        "Nested models",
        f"The models share $n = {largest.nobs}$ rows, and are nested: a larger one can produce "
        f"every fit of a smaller. So its {residual_sum(largest)} cannot be higher, and the "
        "question is whether it is lower by more than chance would make it.",
        glossary((f"Model {i}", name(model.formula)) for i, model in enumerate(models, 1)),
        table(["$p$", "$n - p$", "$RSS$"], titles, ranks, largest.nobs - ranks, rss),
    )
    work.step(
        "The extra sum of squares",
        "$SS$ is the fall in $RSS$, and $df$ counts the extra coefficients.",
    )
    labels, sums, columns = [], [], {key: values[1:] for key, values in result.columns.items()}
    for i, (fall, df) in enumerate(zip(columns["sum_sq"], columns["df"], strict=True)):
        small, large = (i, i + 1) if df >= 0 else (i + 1, i)
        fall = float(exact_zeros.zap(abs(fall), 1e-12 * models[small].rss))
        labels.append(f"model {small + 1} against {large + 1}")
        sums.append(exact_zeros.sum_of_squares(largest, fall))
        work.more(
            Equation(
                f"SS = RSS_{{{small + 1}}} - RSS_{{{large + 1}}} = {rss[small]} - {rss[large]} "
                rf"= {number(sums[i])} \qquad "
                f"df = {models[large].rank} - {models[small].rank} = {abs(df):.0f}"
            )
        )

    work.program.heading = "A comparison of nested models"
    differences = "sum_sq, df = -np.diff(rss), -np.diff(df_residual)"
    work.program.add(RSS_CODE, lambda: models_code(models), differences, prints="df sum_sq")
    if t_and_f.can_test(work, largest):
        k = models.index(largest)
        which = f"the largest model, number {k + 1}"
        error_variance_step(work, largest, which, f"rss[{k}], df_residual[{k}]")
        f_tests_step(work, largest, labels, sums, columns)


def models_code(models: Sequence[Model]) -> str:
    """Code that sets `rss` and `df_residual`, with an entry for each model."""
    suffixes = map(str, range(1, len(models) + 1)) if len(models) > 1 else [""]
    problems = (", ".join(names) for names in map(unweighted_problem, models, suffixes))
    return (
        f"{data_and_designs(models)}\n\nmodels = [({'), ('.join(problems)})]\n"
        "rss = np.array([rss_of(X, response) for X, response in models])\n"
        "df_residual = np.array([n - X.shape[1] for X, response in models])"
    )


def residual_sum(model: Model) -> str:
    return f"{'weighted ' if model.weights.are_given else ''}residual sum of squares ($RSS$)"


def error_variance_step(work: Working, model: Model, which: str, code: str) -> None:
    shared = fraction(model.rss, f"{model.nobs} - {model.rank}")
    work.step(
        "The error variance",
        r"Even an irrelevant column lowers $RSS$, by $\sigma^2$ on average. That error variance is "
        f"estimated from {which}.",
        Equation(rf"\hat\sigma^2 = \frac{{RSS}}{{n - p}} = {shared} = {number(model.sigma**2)}"),
    )
    work.program.add(
        f"""
        error_sum_sq, error_df = {code}
        variance = error_sum_sq / error_df
        statistic = sum_sq / np.where(df == 0, np.nan, df) / variance
        p_value = stats.f.sf(statistic, np.abs(df), error_df)
        """,
        prints="statistic p_value",
    )


def f_tests_step(
    work: Working,
    model: Model,
    labels: Sequence[str],
    sums: Sequence[float],
    columns: Mapping[str, Floats],
) -> None:
    df, p, tested = np.abs(columns["df"]), columns["p_value"], np.flatnonzero(columns["df"])
    if not len(tested):
        work.step("No test", "No coefficients are added, so there is nothing to test.")
        return
    F, i = np.where(np.array(sums) > 0, columns["statistic"], 0), tested[0]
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
        rule += (
            " With no intercept, the factors are first coded to sum to zero, so that no test "
            "depends on another factor's baseline."
        )
    if len(model.aliased):
        rule += " Aliased columns add nothing, and are not counted."
    if result.errors.option is None or not result.gains:
        labels, sums = sums_of_squares_step(work, model, result.gains, rule)
        if t_and_f.can_test(work, model):
            error_variance_step(work, model, "the full model", "rss, df_residual")
            columns = {key: values[:-1] for key, values in result.columns.items()}
            f_tests_step(work, model, labels, sums, columns)
    else:
        _wald_steps(work, result, rule)
    recoded = "" if model is result.model else ", with factors coded to sum to zero"
    work.program.heading = f"Type {kind} analysis of variance of {model.formula}{recoded}"


def _pairs_code(gains: Mapping[str, Gain]) -> str:
    lines = ["# For each term, the columns of the model without it, and of the model with it."]
    lines.append("pairs = [")
    for label, gain in gains.items():
        pair = f"{positions(gain.smaller)}, {positions(gain.smaller + gain.added)}"
        lines.append(f"    ({pair}),  {comment(label)}")
    return "\n".join([*lines, "]", "df = np.array([len(b) - len(a) for a, b in pairs])"])


def sums_of_squares_step(
    work: Working, model: Model, by_term: Mapping[str, Gain], rule: str
) -> tuple[list[str], list[float]]:
    """The fall in RSS from each term. Gives the terms and those falls, as they are shown."""
    labels, gains = list(map(name, by_term)), list(by_term.values())
    sums = [exact_zeros.sum_of_squares(model, gain.sum_sq) for gain in gains]
    after = [exact_zeros.sum_of_squares(model, gain.rss) for gain in gains]
    cells = np.add(after, sums), after, sums, [gain.df for gain in gains]
    if gains:
        work.step(
            "Sums of squares",
            f"A term's sum of squares, $SS$, is the fall in the {residual_sum(model)} when its "
            f"columns join a model. Its $df$ counts the coefficients that it adds. {rule}",
            table(["$RSS$ without", "$RSS$ with", "$SS$", "$df$"], labels, *cells),
        )
    else:
        work.step("No terms", "This model has no terms to test, so its table has only residuals.")
    X, y = unweighted_problem(model)
    work.program.add(
        lambda: data_and_designs([model]),
        RSS_CODE,
        lambda: _pairs_code(by_term),
        f"""
        # The triangle of [X y] has the same sums of squares and products, in far fewer rows.
        T = np.linalg.qr(np.column_stack([{every_column(model)}, {y}]), "r")
        sum_sq = np.array([rss_of(T[:, a], T[:, -1]) - rss_of(T[:, b], T[:, -1]) for a, b in pairs])
        rss, df_residual = rss_of({X}, {y}), n - X.shape[1]
        """,
        prints="df sum_sq",
    )
    return labels, sums


def _wald_steps(work: Working, result: AnovaTable, rule: str) -> None:
    model, labels = result.tested, list(map(name, result.gains))
    df, F, p = (result.columns[key][: len(labels)] for key in ("df", "statistic", "p_value"))
    text = f"A term's $df$ counts the coefficients that it adds to a model. {rule}"
    work.step("What is tested", text)
    fitting_code(work, model)
    work.program.add(lambda: _pairs_code(result.gains), prints="df")
    if not t_and_f.can_test(work, model):
        return
    text = "Sums of squares assume equal, independent errors, so they are not used."
    covariance_step(work, model, result.errors, "The covariance matrix", text)
    work.step(
        "Wald's tests",
        r"Each term has $df$ estimates $u$ that are zero if it adds nothing, and $\hat V$ gives "
        "their covariance matrix $S$. Any interaction that was left out is taken to be zero. The "
        f"p-value is a tail of $F$, on $df$ and {freedom(result.errors.df)}.",
        Equation(r"F = \frac{u^\top S^{-1} u}{df}"),
        table(["$df$", "$F$", "p-value"], labels, df, F, map(p_value, p)),
    )
    work.program.add(
        t_and_f.WALD_CODE,
        f"""
        columns, effects = Q.T @ {every_column(model)}, R @ beta
        statistic = np.full(len(pairs), np.nan)
        for i in {positions(np.flatnonzero(np.isfinite(F)).tolist())}:  # the terms that have a test
            a, b = pairs[i]
            # These rows point where the smaller model cannot reach. The term's own come first.
            rows = np.linalg.qr(columns[:, b], "complete")[0][:, len(a) :].T
            u, spread = rows @ effects, rows @ R @ root
            statistic[i] = (wald(u, spread) - wald(u[df[i] :], spread[df[i] :])) / df[i]
        p_value = stats.f.sf(statistic, df, df_residual)
        """,
        prints="statistic p_value",
    )
