"""From a fit to its summary: a t test of each coefficient, and an F test of them all."""

import math

import numpy as np

from lmteach.display.blocks import Equation
from lmteach.display.markup import name
from lmteach.explanation import exact_zeros, t_and_f
from lmteach.explanation.covariance import covariance_step, unknown_errors
from lmteach.explanation.least_squares import fitting_steps, r_squared_step
from lmteach.explanation.meanings import meanings_step
from lmteach.explanation.wording import fraction, freedom, number, root
from lmteach.explanation.working import Working
from lmteach.inference.summary import Summary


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
    work.program.add("std_error = np.sqrt(np.diag(vcov))", prints="std_error")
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
        work.program.add(t_and_f.WALD_CODE)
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
    work.program.add(
        f"""
        q = {"p - 1" if first else "p"}  # the coefficients in the overall test
        f_statistic = {code}
        f_p_value = stats.f.sf(f_statistic, q, df_residual)
        """,
        prints="f_statistic f_p_value",
    )
