"""From the data to a fit and its summary: the normal equations, the residuals, R² and tests."""

import math

import numpy as np
from scipy.linalg import solve_triangular

from lmteach.arrays import lengths
from lmteach.display.blocks import Equation, Matrix
from lmteach.display.markup import name
from lmteach.explanation import exact_zeros, t_and_f
from lmteach.explanation.exact_zeros import zap
from lmteach.explanation.meanings import meanings_step
from lmteach.explanation.program import data_code
from lmteach.explanation.t_and_f import covariance_step, transposed, unknown_errors
from lmteach.explanation.working import (
    Working,
    ends,
    fraction,
    freedom,
    matrix,
    names,
    number,
    operand,
    ratio,
    root,
    vector,
)
from lmteach.inference.summary import Summary
from lmteach.model import Model


def explain_fit(work: Working, model: Model) -> None:
    work.title = f"How {name(model.formula)} was fitted"
    fitting_steps(work, model)
    r_squared_step(work, model)
    meanings_step(work, model)


def fitting_steps(work: Working, model: Model) -> None:
    _model_step(work, model)
    if model.rank:
        _normal_equations_step(work, model)
    _residuals_step(work, model)
    fitting_code(work, model)


def fitting_code(work: Working, model: Model) -> None:
    """The start of every program that needs the coefficients."""
    work.code(
        lambda: data_code(model),
        f"""
        # With X = QR, the normal equations X'X beta = X'y become R beta = Q'y.
        Q, R = np.linalg.qr(X)
        beta = np.linalg.solve(R, Q.T @ y)
        e = y - X @ beta
        rss = e @ e
        sigma = {"np.sqrt(rss / (n - p))" if model.df_residual else "np.nan  # as n - p is 0"}
        """,
    )


def _model_step(work: Working, model: Model) -> None:
    labels, y = model.design.names, model.y
    columns, response = names([labels[j] for j in model.kept]), name(model.response)
    if model.design.offsets:
        y, response = y - np.asarray(model.offset), f"{response} less the offset"
    text = (
        rf"The model is $y = X\beta + \varepsilon$. The vector $y$ holds {response} for "
        f"$n = {model.nobs}$ rows, and $X$ has a column for each of $p = {model.rank}$ "
        f"coefficients{f': {columns}' if columns else ''}."
    )
    if dropped := len(model.source.all_rows) - model.nobs:
        text += f" Rows left out for a missing value or a weight of 0: {dropped:,}."
    if aliased := [labels[j] for j in model.aliased]:
        text += (
            " A column that is a combination of earlier ones is aliased: it adds nothing, and is "
            f"left out of $X$ and $p$. Here that removes {names(aliased)}."
        )
    rows, noise = np.arange(len(y))[model.weights.used][ends(model.nobs)], model.column_noise
    parts: list[str | Matrix] = ["y =", matrix(zap(y[rows], noise[-1]), model.nobs)]
    if model.rank:
        X = zap(model.design.matrix(model.source.variables, len(rows), rows), noise[:-1])
        parts += [r"\qquad X =", matrix(X[:, model.kept[ends(model.rank)]], model.nobs, model.rank)]
    if model.weights.are_given:
        parts += [r"\qquad w =", matrix(model.weights.array[rows], model.nobs)]
    work.step("The model", text, Equation(*parts))


def _normal_equations_step(work: Working, model: Model) -> None:
    gram, right, p = f"{transposed(model)} X", f"{transposed(model)} y", model.rank
    text = "Choose the coefficients that make the sum of squared residuals smallest"
    if model.weights.are_given:
        text += ", counting row $i$ with its weight $w_i$. The weights form the diagonal of $W$"
    text += (
        rf". Setting the derivatives to zero gives the normal equations, ${gram}\hat\beta = "
        rf"{right}$, so $\hat\beta = ({gram})^{{-1}} {right}$. (The library solves them by QR, "
        "which loses fewer digits than an inverse.)"
    )
    inverse = matrix(exact_zeros.covariances(model.root[ends(p)]), p, p)
    # The model keeps R⁻¹ and the coefficients, and Xᵀy is RᵀRβ̂.
    R = solve_triangular(model.root, np.eye(p)[:, ends(p)])
    products = solve_triangular(model.root, model.coef) @ R
    right_side = matrix(zap(products, 10 * model.response_noise * lengths(R)), p)
    answer = vector(exact_zeros.coefficients(model))
    equation = Equation(r"\hat\beta =", inverse, r"\times", right_side, "=", answer)
    work.step("Least squares", text, equation)


def _residuals_step(work: Working, model: Model) -> None:
    rss, is_weighted = exact_zeros.rss(model), model.weights.are_given
    residuals, weights = (x[model.weights.used][:2] for x in (model.residuals, model.weights.array))
    residuals = zap(residuals, model.response_noise / np.sqrt(weights) if rss else np.inf)
    squares = [
        rf"{number(w)} \times {operand(e)}^2" if is_weighted else f"{operand(e)}^2"
        for e, w in zip(residuals, weights, strict=True)
    ]
    total = " + ".join([*squares, r"\cdots"] if model.nobs > 2 else squares)
    work.step(
        "Residuals",
        r"The residuals $e = y - X\hat\beta$ are observed minus fitted. Each "
        "coefficient uses up a degree of freedom, so their sum of squares is shared among $n - p$ "
        f"to estimate the errors' standard deviation{' at weight 1' if is_weighted else ''}.",
        Equation(rf"RSS = \sum {'w_i ' if is_weighted else ''}e_i^2 = {total} = {number(rss)}"),
    )
    if model.df_residual:
        shared = root(fraction(rss, f"{model.nobs} - {model.rank}"))
        sigma = number(model.sigma if rss else 0)
        work.more(Equation(rf"\hat\sigma = \sqrt{{\frac{{RSS}}{{n - p}}}} = {shared} = {sigma}"))


def r_squared_step(work: Working, model: Model) -> None:
    rss, explained = exact_zeros.rss(model), exact_zeros.sum_of_squares(model, model.explained)
    tss, intercept = rss + explained, model.design.intercept
    if model.rank == model.design.first_slope or not tss:
        return
    weighted = "weighted " if model.weights.are_given else ""
    about = f"its {weighted}mean" if intercept else "zero, as there is no intercept"
    text = (
        f"$TSS$ is the {weighted}sum of squares of $y$ about {about}. "
        "$R^2$ is the share of it that the fit accounts for."
    )
    if not intercept:
        text += " It cannot be compared with the $R^2$ of a model that has an intercept."
    share = ratio(model.r_squared if explained else 0)
    line = rf"R^2 = 1 - \frac{{RSS}}{{TSS}} = 1 - {fraction(rss, tss)} = {share}"
    work.code(f"""
        tss = rss_of(X[:, :{model.design.first_slope}], y)  # with no column but any intercept
        r_squared = 1 - rss / tss
    """)
    if df := model.df_residual:
        total = model.nobs - model.design.first_slope
        text += " The adjusted version first divides each sum by its degrees of freedom."
        variances = fraction(f"{number(rss)} / {df}", f"{number(tss)} / {total}")
        adjusted = ratio(float(zap(model.adj_r_squared, 1e-12)))
        line += rf" \qquad R^2_{{\text{{adj}}}} = 1 - {variances} = {adjusted}"
        work.code(f"adj_r_squared = 1 - (rss / (n - p)) / (tss / {total})")
    work.step("Variation explained", text, Equation(line))


def explain_summary(work: Working, summary: Summary) -> None:
    model = summary.model
    work.title = f"The summary of {name(model.formula)}"
    fitting_steps(work, model)
    has_tests = t_and_f.can_test(work, model) and model.rank > 0
    if has_tests:
        _t_tests_step(work, summary)
    r_squared_step(work, model)
    if has_tests and summary.df:
        _overall_test_step(work, summary)
    meanings_step(work, model)


def _t_tests_step(work: Working, summary: Summary) -> None:
    model, is_robust = summary.model, summary.errors.option is not None
    unscaled = model.with_aliased(model.unscaled_errors)
    tests = exact_zeros.estimates(model, summary.estimates, unscaled)
    j = model.kept[min(model.design.first_slope, model.rank - 1)]
    error = tests.std_error[j]
    text = (
        "A standard error is the square root of a diagonal entry, and $t$ counts the standard "
        f"errors between an estimate and zero. Here is {name(tests.labels[j])}."
    )
    covariance_step(work, model, summary.errors, "Standard errors and tests", text)
    working = root(error**2) if is_robust else f"{number(model.sigma)} {root(unscaled[j] ** 2)}"
    work.more(
        Equation(
            rf"SE = \sqrt{{\hat V_{{jj}}}} = {working} = {number(error)} \qquad "
            rf"t = \frac{{\hat\beta_j}}{{SE}} = {fraction(tests.estimate[j], error)} "
            f"= {number(tests.statistic[j] if error else math.nan)}"
        ),
        "The p-value is the chance of a $t$ at least this far from zero, on either side, if the "
        f"true coefficient were zero. It comes from Student's $t$ on {freedom(tests.df)}, "
        + ("an approximation here." if is_robust else "which is exact for normal errors."),
        t_and_f.t_table(tests, r"$\hat\beta$"),
    )
    work.code("std_error = np.sqrt(np.diag(root @ root.T))")
    unknown_errors(work, np.isnan(summary.estimates.std_error[model.kept]))
    t_and_f.t_test_code(work, "beta")


def _overall_test_step(work: Working, summary: Summary) -> None:
    model, q, df = summary.model, summary.df, summary.errors.df
    explained, first = exact_zeros.sum_of_squares(model, model.explained), model.design.first_slope
    which = "every coefficient but the intercept" if model.design.intercept else "every coefficient"
    text = f"Could {which} be zero? That sets $q = {q}$ of them to zero, and "
    if summary.errors.option is not None:
        text += r"Wald's test measures their estimates $b$ against their block of $\hat V$."
        working = r"\frac{b^\top \hat V_b^{-1} b}{q}"
        code = f"wald(beta[{first}:], root[{first}:]) / q"
    else:
        text += r"$F$ compares what they explain, per coefficient, with $\hat\sigma^2$."
        variances = fraction(f"{number(explained)} / {q}", f"{number(model.rss)} / {df}")
        working = rf"\frac{{(TSS - RSS) / q}}{{RSS / (n - p)}} = {variances}"
        code = "(tss - rss) / q / sigma**2"
    if math.isnan(summary.statistic):
        code = "np.nan  # These standard errors allow no such test."
    F = summary.statistic if explained else 0
    work.step("The overall test", text, t_and_f.f_equation(working, F, q, df, summary.p_value))
    work.code(f"""
        q = {"p - 1" if first else "p"}  # the coefficients in the overall test
        f_statistic = {code}
        f_p_value = stats.f.sf(f_statistic, q, df_residual)
    """)
