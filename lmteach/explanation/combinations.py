"""A weighted sum of coefficients, such as a contrast: its estimate, error, test and interval."""

from collections.abc import Mapping, Sequence

import numpy as np

from lmteach.arrays import Floats, lengths
from lmteach.display.blocks import Equation, Table
from lmteach.display.markup import name
from lmteach.explanation import exact_zeros, t_and_f
from lmteach.explanation.covariance import covariance_step, unknown_errors
from lmteach.explanation.least_squares import fitting_code
from lmteach.explanation.program import array, steady
from lmteach.explanation.wording import equals_p, fraction, freedom, number, operand, root
from lmteach.explanation.working import Working, matrix, table
from lmteach.inference.contrast import Contrast
from lmteach.inference.covariance import Covariance
from lmteach.inference.hypothesis import Estimates, LinearHypothesis
from lmteach.inference.means import MarginalMeans
from lmteach.model import Model

MOST_VECTORS = 4
_MOST_TERMS = 4


def explain_contrast(work: Working, result: Contrast) -> None:
    model = result.model
    work.title = f"A contrast in {name(model.formula)}"
    text = (
        "Each setting of the predictors gives a row of $X$. The contrast vector $c$ is the first "
        r"row minus the second, so $c^\top \beta$ is a difference in the mean of "
        f"{name(model.response)}{', apart from the offset' if model.design.offsets else ''}."
    )
    if tests := opening_steps(work, result.hypothesis, text):
        t_test_step(work, tests)
        t_and_f.t_test_code(work, "estimate")
        interval_step(work, result, tests)


def shown(hypothesis: LinearHypothesis) -> Estimates:
    """A hypothesis's estimates and tests, without their rounding error."""
    unscaled = lengths(hypothesis.whitened, axis=1)
    return exact_zeros.estimates(hypothesis.model, hypothesis.estimates, unscaled)


def opening_steps(work: Working, hypothesis: LinearHypothesis, text: str) -> Estimates | None:
    """The steps up to the standard error. Gives the tests, or None if the fit allows none."""
    model, C, tests = hypothesis.model, hypothesis.matrix, shown(hypothesis)
    i = int(hypothesis.estimable.argmax())
    estimates_code(work, hypothesis)
    weights_step(work, model, C, hypothesis.labels, text)
    if unknown := np.flatnonzero(~hypothesis.estimable).tolist():
        work.more("A row that depends on an aliased coefficient has no estimate.")
        work.program.add(f"C[{unknown}] = estimate[{unknown}] = np.nan  # They are not estimable.")
    estimate_step(work, model, C[i], tests.labels[i], tests.estimate[i], hypothesis.offset[i])
    if not t_and_f.can_test(work, model):
        return None
    standard_error_step(work, model, hypothesis.errors, C[i], tests.std_error[i])
    unknown_errors(work, np.isnan(tests.std_error) & hypothesis.estimable)
    return tests


def estimates_code(work: Working, hypothesis: LinearHypothesis) -> None:
    model = hypothesis.model

    def weights() -> str:
        C = hypothesis.matrix
        if model.source.learnt or "poly" in model.design.contrasts.values():
            C = np.transpose([steady(column) for column in exact_zeros.vectors(model, C).T])
        about = "# Each row of C is a vector c: one weight for each column of X."
        return f"{about}\nC = {array(C[:, model.kept])}"

    offset = f" + {array(hypothesis.offset)}  # from the offset" if hypothesis.offset.any() else ""
    fitting_code(work, model)
    work.program.add(weights, f"estimate = C @ beta{offset}", prints="estimate")


def weights_step(work: Working, model: Model, C: Floats, labels: Sequence[str], text: str) -> None:
    C, coef = exact_zeros.vectors(model, C[:MOST_VECTORS]), exact_zeros.coefficients(model)
    used, coef = np.flatnonzero(C.any(axis=0)), model.with_aliased(coef)
    if len(used) < C.shape[1]:
        text += " Coefficients that are not listed have weight 0."
    if len(labels) > len(C):
        text += f" These are the first {len(C)} of {len(labels):,} vectors."

    def row(i: int) -> list[str]:
        return [name(model.design.names[used[i]]), *map(number, [coef[used[i]], *C[:, used[i]]])]

    headings = [r"$\hat\beta$", *(f"$c$ for {name(label)}" for label in labels[: len(C)])]
    work.step("The weights", text, table(headings, len(used), row))


def estimate_step(
    work: Working, model: Model, c: Floats, label: str, estimate: float, offset: float
) -> None:
    c, coef = exact_zeros.vectors(model, c)[model.kept], exact_zeros.coefficients(model)
    used, symbols = np.flatnonzero(c), r"c^\top \hat\beta"
    parts = [rf"{operand(c[j])} \times {operand(coef[j])}" for j in used[:_MOST_TERMS]]
    if len(used) > _MOST_TERMS:
        parts.append(r"\cdots")
    text = "Multiply each coefficient by its weight, and add."
    if offset:
        text += " The offset contributes a known amount, $o$."
        parts, symbols = [*parts, operand(offset)], f"{symbols} + o"
    if len(model.aliased):
        text += " Aliased coefficients are left out, which does not change an estimable sum."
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
    c = exact_zeros.vectors(model, c)[model.kept]
    used = np.flatnonzero(c)
    if 0 < (size := len(used)) <= 3:
        V = matrix(exact_zeros.covariances(errors.plain_factor(model.root[used])), size, size)
        row, column = matrix(c[used][None], 1, size), matrix(c[used], size)
        work.more(
            Equation(
                r"c^\top \hat V c =", row, r"\times", V, r"\times", column, f"= {number(error**2)}"
            )
        )
    work.more(Equation(rf"SE = \sqrt{{c^\top \hat V c}} = {root(error**2)} = {number(error)}"))
    code = "std_error = np.linalg.norm(C @ root, axis=1)  # the square root of each c'Vc"
    work.program.add(code, prints="std_error")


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
        columns = {"estimate": tests.estimate, "std_error": tests.std_error, **result.limits}
        text = "The other rows go the same way, with no adjustment for their number."
        work.more(text, interval_table(tests.labels, columns))
    work.program.add(f"multiplier = stats.t.ppf((1 + {float(result.level)}) / 2, df_residual)")
    limits_code(work)


def limits_code(work: Working) -> None:
    code = (
        "conf_low, conf_high = estimate - multiplier * std_error, estimate + multiplier * std_error"
    )
    work.program.add(code, prints="conf_low conf_high")


def interval_table(labels: Sequence[str], columns: Mapping[str, Floats]) -> Table:
    def row(i: int) -> list[str]:
        keys = ("estimate", "std_error", "conf_low", "conf_high")
        return [name(labels[i]), *(number(columns[key][i]) for key in keys)]

    return table(["estimate", "$SE$", "lower", "upper"], len(labels), row)
