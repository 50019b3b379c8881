"""Weighted sums of coefficients: contrasts, users' hypotheses, marginal means and differences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, lengths
from lmteach.display.blocks import Equation, Table
from lmteach.display.markup import name
from lmteach.explanation import exact_zeros, t_and_f
from lmteach.explanation.least_squares import fitting_code
from lmteach.explanation.program import array
from lmteach.explanation.t_and_f import adjustment_step, covariance_step, unknown_errors
from lmteach.explanation.working import (
    MOST_ROWS,
    Working,
    ends,
    equals_p,
    fraction,
    freedom,
    matrix,
    names,
    number,
    operand,
    root,
    table,
    vector,
)
from lmteach.inference.contrast import Contrast
from lmteach.inference.covariance import Covariance
from lmteach.inference.glht import JointTest, SimultaneousTests
from lmteach.inference.hypothesis import Estimates, LinearHypothesis
from lmteach.inference.means import MarginalMeans
from lmteach.inference.pairwise import PairwiseDifferences
from lmteach.model import Model

MOST_VECTORS = 4
_MOST_TERMS = 4
_LIMITS_CODE = "conf_low, conf_high = estimate + np.outer([-1, 1], multiplier * std_error)"


def explain_contrast(work: Working, result: Contrast) -> None:
    model = result.model
    work.title = f"A contrast in {name(model.formula)}"
    text = (
        "Each setting of the predictors gives a row of $X$. The contrast vector $c$ is the first "
        r"row minus the second, so $c^\top \beta$ is a difference in the mean of "
        f"{name(model.response)}{', apart from the offset' if model.design.offsets else ''}."
    )
    estimates_code(work, result.hypothesis)
    if tests := opening_steps(work, result.hypothesis, result.estimates, text):
        t_test_step(work, tests)
        interval_step(work, result, tests)


def opening_steps(
    work: Working, hypothesis: LinearHypothesis, found: Estimates, text: str
) -> Estimates | None:
    """The steps up to the standard error. Gives the tests as shown, or None if there can be none.

    Of the rows that were `found`, the hypothesis needs only those that a table has room for.
    """
    model, C, i = hypothesis.model, hypothesis.matrix, int(hypothesis.estimable.argmax())
    unscaled = np.pad(lengths(hypothesis.whitened, axis=1), (0, len(found.labels) - len(C)))
    tests = exact_zeros.estimates(model, found, unscaled)
    weights_step(work, model, C, tests.labels, text)
    if unknown := np.flatnonzero(~hypothesis.estimable).tolist():
        work.more("A row that depends on an aliased coefficient has no estimate.")
        work.code(f"C[{unknown}] = estimate[{unknown}] = np.nan  # They are not estimable.")
    c = exact_zeros.vectors(model, C[i])[model.kept]
    estimate_step(work, model, c, tests.labels[i], tests.estimate[i], hypothesis.offset[i])
    if not t_and_f.can_test(work, model):
        return None
    standard_error_step(work, model, hypothesis.errors, c, tests.std_error[i])
    unknown_errors(work, np.isnan(tests.std_error) & ~np.isnan(tests.estimate))
    return tests


def estimates_code(work: Working, hypothesis: LinearHypothesis) -> None:
    model, about = hypothesis.model, "# Each row of C is a vector c: a weight for each column of X."
    offset = f" + {array(hypothesis.offset)}  # from the offset" if hypothesis.offset.any() else ""
    fitting_code(work, model)
    work.code(lambda: f"{about}\nC = {array(hypothesis.matrix[:, model.kept])}")
    work.code(f"estimate = C @ beta{offset}")


def weights_step(work: Working, model: Model, C: Floats, labels: Sequence[str], text: str) -> None:
    C, coef = exact_zeros.vectors(model, C[:MOST_VECTORS]), exact_zeros.coefficients(model)
    used, coef = np.flatnonzero(C.any(axis=0)), model.with_aliased(coef)
    if len(used) < C.shape[1]:
        text += " Coefficients that are not listed have weight 0."
    if len(labels) > len(C):
        text += f" These are the first {len(C)} of {len(labels):,} vectors."
    rows = [name(model.design.names[j]) for j in used]
    headings = [r"$\hat\beta$", *(f"$c$ for {name(label)}" for label in labels[: len(C)])]
    work.step("The weights", text, table(headings, rows, coef[used], *C[:, used]))


def estimate_step(
    work: Working, model: Model, c: Floats, label: str, estimate: float, offset: float
) -> None:
    coef = exact_zeros.coefficients(model)
    used, symbols = np.flatnonzero(c), r"c^\top \hat\beta"
    parts = [rf"{operand(c[j])} \times {operand(coef[j])}" for j in used[:_MOST_TERMS]]
    if len(used) > _MOST_TERMS:
        parts.append(r"\cdots")
    text = "Multiply each coefficient by its weight, and add."
    if offset:
        text += " The offset contributes a known amount, $o$."
        parts, symbols = [*parts, operand(offset)], f"{symbols} + o"
    line = f"{symbols} = {' + '.join(parts) or 0} = {number(estimate)}"
    work.step("The estimate", f"{text} For {name(label)}:", Equation(line))


def standard_error_step(
    work: Working, model: Model, errors: Covariance, c: Floats, error: float
) -> None:
    text = (
        "The variance of a weighted sum takes in the coefficients' covariances as well as their "
        "variances."
    )
    covariance_step(work, model, errors, "Its standard error", text)
    used = np.flatnonzero(c)
    if 0 < (size := len(used)) <= 3:
        V = matrix(exact_zeros.covariances(errors.unchecked_factor(model.root[used])), size, size)
        row, column = matrix(c[used][None], 1, size), matrix(c[used], size)
        work.more(
            Equation(
                r"c^\top \hat V c =", row, r"\times", V, r"\times", column, f"= {number(error**2)}"
            )
        )
    work.more(Equation(rf"SE = \sqrt{{c^\top \hat V c}} = {root(error**2)} = {number(error)}"))
    work.code("std_error = np.linalg.norm(C @ root, axis=1)  # the square root of each c'Vc")


def t_test_step(work: Working, tests: Estimates) -> None:
    """The t test of the first row."""
    null, t = np.ravel(tests.null)[0], tests.statistic[0]
    gap = f"{number(tests.estimate[0])} - {operand(null)}"
    work.step(
        "The test",
        f"$t$ counts the standard errors between the estimate and {number(null)}, its value under "
        f"the hypothesis. The p-value is both tails of Student's $t$ on {freedom(tests.df)}.",
        Equation(
            rf"t = {fraction(gap, tests.std_error[0])} = {number(t)} \qquad "
            rf"P(|T| \ge {number(abs(t))}) {equals_p(tests.p_value[0])}"
        ),
    )
    gaps = f"(estimate - {array(np.ravel(tests.null))})" if np.any(tests.null) else "estimate"
    t_and_f.t_test_code(work, gaps)


def interval_step(work: Working, result: Contrast | MarginalMeans, tests: Estimates) -> None:
    i, multiplier = int(result.hypothesis.estimable.argmax()), number(result.multiplier)
    low, high = (number(limits[i]) for limits in result.limits.values())
    work.step(
        "The interval",
        f"The middle {number(100 * result.level)}% of Student's $t$ on {freedom(tests.df)} lies "
        rf"within $\pm {multiplier}$, so the confidence interval reaches that many standard "
        "errors each way.",
        Equation(
            rf"{number(tests.estimate[i])} \pm {multiplier} \times {number(tests.std_error[i])} "
            f"= [{low}, {high}]"
        ),
    )
    if len(tests.labels) > 1:
        text = "The other rows go the same way, with no adjustment for their number."
        work.more(text, interval_table(tests.table(**result.limits)))
    work.code(f"multiplier = stats.t.ppf((1 + {float(result.level)}) / 2, df_residual)")
    work.code(_LIMITS_CODE)


def interval_table(tidy: pd.DataFrame) -> Table:
    cells = (tidy[key] for key in ("estimate", "std_error", "conf_low", "conf_high"))
    return table(["estimate", "$SE$", "lower", "upper"], list(map(name, tidy["term"])), *cells)


_HYPOTHESIS = r"A hypothesis says that $c^\top \beta = d$, for a vector $c$ of weights."


def explain_glht(work: Working, result: SimultaneousTests) -> None:
    work.title = f"Linear hypotheses in {name(result.model.formula)}"
    estimates_code(work, result.hypothesis)
    if tests := opening_steps(work, result.hypothesis, result.estimates, _HYPOTHESIS):
        t_test_step(work, tests)
        adjustment_step(work, result.adjust, tests, result.p_value, [len(tests.labels)], 0.95)


def explain_f_test(work: Working, result: JointTest) -> None:
    model, hypothesis, q = result.model, result.hypothesis, result.df
    work.title = f"A joint test in {name(model.formula)}"
    estimates_code(work, hypothesis)
    weights_step(work, model, hypothesis.matrix, hypothesis.labels, _HYPOTHESIS)
    if not t_and_f.can_test(work, model):
        return
    text = (
        "Stack the vectors as the rows of $C$. Then $u$ is how far the estimates are from the "
        "hypotheses, and $S$ is its covariance matrix."
    )
    covariance_step(work, model, result.errors, "The gaps", text)
    noise = model.response_noise * lengths(hypothesis.whitened, axis=1)
    gaps, size = exact_zeros.zap(hypothesis.estimate - hypothesis.null, noise), len(noise)
    factor = result.errors.unchecked_factor(hypothesis.whitened[ends(size)])
    S = matrix(exact_zeros.covariances(factor), size, size)
    work.more(Equation(r"u = C\hat\beta - d =", vector(gaps), r"\qquad S = C \hat V C^\top =", S))

    text = f"$F$ is the squared size of $u$ against $S$, per independent hypothesis: $q = {q}$."
    F = result.statistic if gaps.any() else 0.0
    working = rf"\frac{{u^\top S^{{-1}} u}}{{q}} = {fraction(F * q, q)}"
    equation = t_and_f.f_equation(working, F, q, result.df_residual, result.p_value)
    work.step("The test", text, equation)
    work.code(f"u = estimate - {array(hypothesis.null)}  # the gaps from the hypotheses")
    work.code(f"""
        rows, df = {result.independent.tolist()}, {q}  # the independent hypotheses
        statistic = wald(u[rows], C[rows] @ root) / df
        p_value = stats.f.sf(statistic, df, df_residual)
    """)


def explain_means(work: Working, result: MarginalMeans) -> None:
    work.title = f"Marginal means of {name(result.model.formula)}"
    text = f"{_averaging(result)} Its vector $c$ is the average of the matching rows of $X$."
    estimates_code(work, result.hypothesis)
    if tests := opening_steps(work, result.hypothesis, result.estimates, text):
        interval_step(work, result, tests)
    if result.is_undone:
        text = (
            f"Undoing {name(result.scale.transformed)} turns each mean into a value of "
            f"{name(result.scale.original)}. That is not its arithmetic mean, unless the transform "
            "is a straight line."
        )
        _original_scale_step(work, text, result.tidy(), result.scale.code, tests)


def explain_pairwise(work: Working, result: PairwiseDifferences) -> None:
    model, means, first = result.model, result.means.hypothesis, result.families[0]
    work.title = f"Pairwise differences in {name(model.formula)}"
    later = np.concatenate([family.later for family in result.families])
    earlier = np.concatenate([family.earlier for family in result.families])
    i, j, labels = later[:MOST_ROWS], earlier[:MOST_ROWS], result.estimates.labels[:MOST_ROWS]
    C, offset = means.matrix[i] - means.matrix[j], means.offset[i] - means.offset[j]
    shown = LinearHypothesis(model, C, labels, result.errors, offset=offset)

    text = f"{_averaging(result.means)} The vector $c$ for two means is the difference of theirs."
    if result.means.is_undone:
        text += " Until the last step, each row holds the logarithm of the ratio in its label."
    if result.within:
        text += f" Each level of {names(result.within)} has its own family of comparisons."
    estimates_code(work, means)
    work.code(
        lambda: f"# Those are the means.\nlater = {array(later)}\nearlier = {array(earlier)}",
        "C, estimate = C[later] - C[earlier], estimate[later] - estimate[earlier]",
    )
    if tests := opening_steps(work, shown, result.estimates, text):
        t_test_step(work, tests)
        level, sizes = float(result.means.level), [len(x.later) for x in result.families]
        adjustment_step(work, result.adjust, tests, result.p_value, sizes, level)
        whose, reach = " of the first family" if result.within else "", number(first.multiplier)
        work.more(f"Each {100 * level:g}% interval{whose} is ±{reach} standard errors.")
        work.code(_LIMITS_CODE)
    if result.means.is_undone:
        scale = result.means.scale
        text = (
            f"A difference in {name(scale.transformed)} is the logarithm of a ratio, so undoing it "
            f"gives the ratio of two geometric means of {name(scale.original)}, with the same test."
        )
        _original_scale_step(work, text, result.table(), f"{float(scale.log_base or 0)}**x", tests)


def _averaging(means: MarginalMeans) -> str:
    over = f", averaged equally over levels of {names(means.averaged)}" if means.averaged else ""
    return (
        f"A marginal mean is the fitted mean of {name(means.model.response)} at one level of "
        f"{names(means.by)}{over}. Any other predictor is at its mean, unless the call chose its "
        "value. An interaction can make such a mean misleading."
    )


def _original_scale_step(
    work: Working, text: str, tidy: pd.DataFrame, undo: str, tests: Estimates | None
) -> None:
    """Undo the response's transform. `undo` is the code for that, as an expression in x."""
    text += (
        " The limits are undone in the same way. The standard error is multiplied by the slope of "
        "the undoing, which is called the delta method."
    )
    work.step("The original scale", text, interval_table(tidy))
    work.code(f"def undo(x):\n    return {undo}")
    if tests:
        work.code("""
            step = 1e-4 * std_error
            std_error = np.abs(undo(estimate + step) - undo(estimate - step)) / 2e-4
            conf_low, conf_high = np.sort([undo(conf_low), undo(conf_high)], axis=0)
        """)
    work.code("estimate = undo(estimate)")
