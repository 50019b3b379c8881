"""The steps from the data to a fit, and on to its summary."""

import math

import numpy as np

from lmteach.arrays import lengths
from lmteach.explanation import shown
from lmteach.explanation.document import (
    MOST_ROWS,
    Block,
    Equation,
    Glossary,
    Lesson,
    Step,
    ends,
    matrix,
    vector,
)
from lmteach.explanation.meaning import Reader
from lmteach.explanation.notation import count, equals_p, freedom, name, names, number, operand
from lmteach.inference.summary import Summary
from lmteach.model import Model

_ROW_VARIANCES = {
    "HC0": "{e}",
    "HC1": r"\frac{{n}}{{n - p}} \, {e}",
    "HC2": r"\frac{{{e}}}{{1 - h_i}}",
    "HC3": r"\frac{{{e}}}{{(1 - h_i)^2}}",
}


def of_fit(fit: Model) -> Lesson:
    steps = [_model(fit), *_solution(fit), _residuals(fit), *_r_squared(fit), *_meanings(fit)]
    return Lesson(f"How {name(fit.formula)} was fitted", steps)


def of_summary(summary: Summary) -> Lesson:
    fit = summary.fit
    steps = [_model(fit), *_solution(fit), _residuals(fit)]
    if not shown.has_tests(fit):
        steps += [shown.no_tests(fit), *_r_squared(fit)]
    elif fit.rank:
        steps += [_t_tests(summary), *_r_squared(fit), *_overall_test(summary)]
    return Lesson(f"The summary of {name(fit.formula)}", steps + _meanings(fit))


def _target(fit: Model) -> str:
    return "(y - o)" if fit.design.offsets else "y"


def _model(fit: Model) -> Step:
    source, kept, size = fit.source, fit.solution.kept, len(fit.y)
    offsets = source.formula.offsets
    columns = names([fit.design.names[j] for j in kept])
    text = (
        rf"The model is $y = {'o + ' * bool(offsets)}X\beta + \varepsilon$. The vector $y$ holds "
        f"{name(fit.response)} for $n = {fit.nobs}$ rows, and $X$ has a column for each of "
        f"$p = {fit.rank}$ coefficients{f': {columns}' if columns else ''}."
    )
    if offsets:
        text += f" The offset $o$, from {names(offsets)}, has its coefficient fixed at 1."
    if dropped := len(source.all_rows) - size:
        text += f" Missing values removed {count(dropped, 'row')}."
    if idle := size - fit.nobs:
        text += f" Not counted in $n$, or shown: {count(idle, 'row')} of weight 0."
    if aliased := [fit.design.names[j] for j in fit.solution.aliased]:
        text += (
            " A column that is a combination of earlier ones is aliased: it adds nothing, and is "
            f"left out of $X$ and $p$. Here that removes {names(aliased)}."
        )
    used = np.arange(size) if source.weights is None else np.flatnonzero(source.weights)
    rows = used[ends(fit.nobs)]
    equation = Equation("y =", matrix(fit.y[rows], fit.nobs))
    if fit.rank:
        X = fit.design.fill(np.empty((len(fit.design.names), len(rows))), source.variables, rows)
        X = shown.zap(X[kept].T, 1e-13 * np.abs(X[kept]).max(axis=1))[:, ends(fit.rank)]
        equation.parts += (r"\qquad X =", matrix(X, fit.nobs, fit.rank))
    if offsets:
        equation.parts += (r"\qquad o =", matrix(np.asarray(fit.offset)[rows], fit.nobs))
    if source.weights is not None:
        equation.parts += (r"\qquad w =", matrix(source.weights[rows], fit.nobs))
    return Step("The model", [text, equation])


def _solution(fit: Model) -> list[Step]:
    if not fit.rank:
        return []
    solution, gram, p = fit.solution, shown.gram(fit), fit.rank
    right = f"{gram[:-1]}{_target(fit)}"
    text = "Choose the coefficients that make the sum of squared residuals smallest"
    if fit.source.weights is not None:
        text += ", counting row $i$ with its weight $w_i$. The weights form the diagonal of $W$"
    text += (
        rf". Setting the derivatives to zero gives the normal equations, ${gram}\hat\beta = "
        f"{right}$. (The library solves them by QR, which loses fewer digits than this inverse.)"
    )
    picked, shift = ends(p), solution.triangle.shift
    root, sizes = solution.root[picked], solution.unscaled_errors[picked]
    inverse = shown.zap(root @ root.T, 1e-11 * np.outer(sizes, sizes))
    # Undo the shifts, to get back the triangle of the columns as they were given.
    R = solution.R + np.outer(solution.R[:, 0], shift[solution.kept])
    effects = solution.effects + solution.R[:, 0] * shift[-1]
    products = shown.zap(effects @ R, 10 * shown.response_noise(fit) * lengths(R))
    equation = Equation(
        rf"\hat\beta = ({gram})^{{-1}} {right} =",
        matrix(inverse, p, p),
        vector(products),
        "=",
        vector(shown.coefficients(fit)),
    )
    return [Step("Least squares", [text, equation])]


def _residuals(fit: Model) -> Step:
    weights, rss = fit.source.weights, shown.rss(fit)
    if weights is None:
        w, e = "", shown.zap(fit.residual_array, shown.response_noise(fit))
    else:
        w, used = "w_i ", weights > 0
        e = shown.zap(fit.residual_array[used], shown.response_noise(fit) / np.sqrt(weights[used]))
    squares = [
        f"{operand(e[i] if rss else 0)}^2"
        if weights is None
        else rf"{number(weights[used][i])} \times {operand(e[i] if rss else 0)}^2"
        for i in range(min(len(e), 2))
    ]
    total = " + ".join(squares + [r"\cdots"] * (len(e) > 2))
    blocks: list[Block] = [
        rf"The residuals $e = {_target(fit).strip('()')} - X\hat\beta$ are what the fit misses. "
        "Each coefficient uses up a degree of freedom, so their sum of squares is shared among "
        "$n - p$ to estimate the errors' standard deviation"
        + ("." if weights is None else " at weight 1."),
        Equation(rf"RSS = \sum {w}e_i^2 = {total} = {number(rss)}"),
    ]
    if df := fit.df_residual:
        blocks.append(
            Equation(
                rf"\hat\sigma = \sqrt{{\frac{{RSS}}{{n - p}}}} = \sqrt{{\frac{{{number(rss)}}}"
                f"{{{fit.nobs} - {fit.rank}}}}} = {number(math.sqrt(rss / df))}"
            )
        )
    return Step("Residuals", blocks)


def _r_squared(fit: Model) -> list[Step]:
    rss, explained = shown.rss(fit), shown.sum_of_squares(fit, fit.explained)
    tss = rss + explained
    if fit.rank == fit.design.intercept or not tss:
        return []
    weighted = "" if fit.source.weights is None else "weighted "
    about = f"its {weighted}mean" if fit.design.intercept else "zero, as there is no intercept"
    text = (
        f"$TSS$ is the {weighted}sum of squares of ${_target(fit).strip('()')}$ about {about}. "
        "$R^2$ is the share of it that the fit accounts for."
    )
    if not fit.design.intercept:
        text += " It cannot be compared with the $R^2$ of a model that has an intercept."
    line = (
        rf"R^2 = 1 - \frac{{RSS}}{{TSS}} = 1 - \frac{{{number(rss)}}}{{{number(tss)}}}"
        f" = {number(explained / tss)}"
    )
    if df := fit.df_residual:
        total = fit.nobs - fit.design.intercept
        adjusted = float(shown.zap(1 - rss / df / (tss / total), 1e-12))
        text += " The adjusted version first divides each sum by its degrees of freedom."
        line += (
            rf" \qquad R^2_{{\text{{adj}}}} = 1 - \frac{{{number(rss)} / {df}}}"
            f"{{{number(tss)} / {total}}} = {number(adjusted)}"
        )
    return [Step("Variation explained", [text, Equation(line)])]


def covariance(fit: Model, vcov: str | None) -> list[Block]:
    """How V, the estimated covariance matrix of the coefficients, is defined."""
    inverse = f"({shown.gram(fit)})^{{-1}}"
    if vcov is None:
        spread = "one variance" if fit.source.weights is None else r"variances $\sigma^2 / w_i$"
        return [
            rf"If the errors are independent, with {spread}, the covariance matrix of $\hat\beta$ "
            rf"is estimated by $V = \hat\sigma^2 {inverse}$."
        ]
    omega = _ROW_VARIANCES[vcov].format(e="e_i^2" if fit.source.weights is None else "(w_i e_i)^2")
    leverage = " and its leverage $h_i$" * ("h_i" in omega)
    return [
        f"The {vcov} sandwich lets each row have its own variance, judged from its residual"
        rf"{leverage}. It estimates the covariance matrix of $\hat\beta$ by $V$.",
        Equation(
            rf"V = {inverse} X^\top \operatorname{{diag}}(\omega) X {inverse}"
            rf" \qquad \omega_i = {omega}"
        ),
    ]


def _t_tests(summary: Summary) -> Step:
    fit = summary.fit
    unscaled = fit.with_aliased(fit.solution.unscaled_errors)
    tests = shown.tests(fit, summary.estimates, unscaled)
    j = int(fit.solution.kept[min(int(fit.design.intercept), fit.rank - 1)])
    error = number(tests.std_error[j])
    working = (
        rf"\sqrt{{{number(tests.std_error[j] ** 2)}}}"
        if summary.vcov
        else rf"{number(fit.sigma)} \sqrt{{{number(unscaled[j] ** 2)}}}"
    )
    blocks = covariance(fit, summary.vcov)
    blocks[0] = (
        f"{blocks[0]} A standard error is the square root of a diagonal entry, and $t$ counts the "
        f"standard errors between an estimate and zero. Here is {name(tests.labels[j])}."
    )
    blocks += [
        Equation(
            rf"SE = \sqrt{{V_{{jj}}}} = {working} = {error} \qquad t = \frac{{\hat\beta_j}}{{SE}} ="
            rf" \frac{{{number(tests.estimate[j])}}}{{{error}}} = {number(tests.statistic[j])}"
        ),
        "The p-value is the chance of a $t$ at least this far from zero, on either side, if the "
        f"true coefficient were zero. It comes from Student's $t$ on {freedom(fit.df_residual)}, "
        + ("an approximation here." if summary.vcov else "which is exact for normal errors."),
        tests.table(r"$\hat\beta$"),
    ]
    return Step("Standard errors and tests", blocks)


def _overall_test(summary: Summary) -> list[Step]:
    fit, q, df = summary.fit, summary.df, summary.fit.df_residual
    if not q:
        return []
    explained = shown.sum_of_squares(fit, fit.explained)
    which = "every coefficient" + " but the intercept" * fit.design.intercept
    text = f"Could {which} be zero? That sets $q = {q}$ of them to zero, and "
    if summary.vcov:
        text += "Wald's test measures their estimates $b$ against their own block $V_b$ of $V$."
        working = r"\frac{b^\top V_b^{-1} b}{q}"
    else:
        text += r"$F$ compares what they explain, per coefficient, with $\hat\sigma^2$."
        working = (
            rf"\frac{{(TSS - RSS) / q}}{{RSS / (n - p)}} = "
            rf"\frac{{{number(explained)} / {q}}}{{{number(fit.rss)} / {df}}}"
        )
    line = f_line(working, summary.statistic if explained else 0, q, df, summary.p_value)
    return [Step("The overall test", [text, line])]


def f_line(working: str, statistic: float, q: float, df: int, p: float) -> Equation:
    """An F statistic, and the tail area that is its p-value."""
    F = number(statistic)
    return Equation(rf"F = {working} = {F} \qquad P(F_{{{q:.0f},{df}}} \ge {F}) {equals_p(p)}")


def _meanings(fit: Model) -> list[Step]:
    labels, reader = fit.design.names, Reader(fit)
    if not labels:
        return []
    picked = range(len(labels))
    if len(labels) > MOST_ROWS:  # every term gets a turn before any has a second
        ranked = [(j - t.columns.start, j) for t in fit.design.terms for j in picked[t.columns]]
        chosen = [0] * fit.design.intercept + [j for _, j in sorted(ranked)]
    else:
        chosen = list(picked)
    entries = [(name(labels[j]), reader.read(j)) for j in sorted(chosen[:MOST_ROWS])]
    blocks: list[Block] = [reader.preface(), Glossary(entries)]
    if len(labels) > MOST_ROWS:
        blocks.append(f"The explanation's {name('.meanings')} has all {len(labels):,} readings.")
    return [Step("What the coefficients mean", blocks)]
