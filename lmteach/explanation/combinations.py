"""Weighted sums of coefficients: contrasts, users' hypotheses, marginal means and differences."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, lengths
from lmteach.display.blocks import Equation, Table
from lmteach.display.markup import name
from lmteach.explanation import exact_zeros, t_and_f
from lmteach.explanation.least_squares import fitting_code
from lmteach.explanation.program import array, positions, to_12_digits
from lmteach.explanation.t_and_f import adjustment_step, covariance_step, unknown_errors
from lmteach.explanation.working import (
    MOST_ROWS,
    Working,
    ends,
    equals_p,
    fraction,
    freedom,
    joined,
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


def shown_estimates(hypothesis: LinearHypothesis) -> Estimates:
    """A hypothesis's estimates and tests, without their rounding error."""
    unscaled = lengths(hypothesis.whitened, axis=1)
    return exact_zeros.estimates(hypothesis.model, hypothesis.estimates, unscaled)


def opening_steps(work: Working, hypothesis: LinearHypothesis, text: str) -> Estimates | None:
    """The steps up to the standard error. Gives the tests, or None if the fit allows none."""
    model, C, tests = hypothesis.model, hypothesis.matrix, shown_estimates(hypothesis)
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
            C = np.transpose([to_12_digits(column) for column in exact_zeros.vectors(model, C).T])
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
    rows = [name(model.design.names[j]) for j in used]
    headings = [r"$\hat\beta$", *(f"$c$ for {name(label)}" for label in labels[: len(C)])]
    work.step("The weights", text, table(headings, rows, coef[used], *C[:, used]))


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
        V = matrix(exact_zeros.covariances(errors.unchecked_factor(model.root[used])), size, size)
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


def interval_table(labels: Sequence[str], columns: Mapping[str, Floats] | pd.DataFrame) -> Table:
    cells = (columns[key] for key in ("estimate", "std_error", "conf_low", "conf_high"))
    return table(["estimate", "$SE$", "lower", "upper"], list(map(name, labels)), *cells)


_HYPOTHESIS = r"A hypothesis says that $c^\top \beta = d$, for a vector $c$ of weights."


def explain_glht(work: Working, result: SimultaneousTests) -> None:
    work.title = f"Linear hypotheses in {name(result.model.formula)}"
    tests = opening_steps(work, result.hypothesis, _HYPOTHESIS)
    if tests is None:
        return
    t_test_step(work, tests)
    work.program.add(f"d = {array(result.hypothesis.null)}  # the values under the hypotheses")
    t_and_f.t_test_code(work, "(estimate - d)")
    adjustment_step(work, result.adjust, tests, result.p_value, len(tests.labels))
    work.program.add("p_value = adjust(statistic, C @ root)")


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
    gaps, size = shown_estimates(hypothesis).estimate - hypothesis.null, len(hypothesis.labels)
    factor = result.errors.unchecked_factor(hypothesis.whitened[ends(size)])
    S = matrix(exact_zeros.covariances(factor), size, size)
    work.more(Equation(r"u = C\hat\beta - d =", vector(gaps), r"\qquad S = C \hat V C^\top =", S))
    work.program.add(f"u = estimate - {array(hypothesis.null)}  # the gaps from the hypotheses")

    text = f"$F$ is the squared size of $u$, measured against $S$, per hypothesis: $q = {q}$."
    if q < size:
        text += " Hypotheses that follow from the others are left out first."
        rows = positions(result.independent.tolist())
        work.program.add(f"C, u = C[{rows}], u[{rows}]  # The other rows follow from these.")
    F = result.statistic if gaps.any() else 0.0
    working = rf"\frac{{u^\top S^{{-1}} u}}{{q}} = {fraction(F * q, q)}"
    equation = t_and_f.f_equation(working, F, q, result.df_residual, result.p_value)
    work.step("The test", text, equation)
    work.program.add(
        t_and_f.WALD_CODE,
        """
        df = len(C)
        statistic = wald(u, C @ root) / df
        p_value = stats.f.sf(statistic, df, df_residual)
        """,
        prints="df statistic p_value",
    )


def explain_means(work: Working, result: MarginalMeans) -> None:
    work.title = f"Marginal means of {name(result.model.formula)}"
    text = f"{_averaging(result)} Its vector $c$ is the average of the matching rows of $X$."
    tests = opening_steps(work, result.hypothesis, text)
    if tests is not None:
        interval_step(work, result, tests)
    if not result.is_undone:
        return
    text = (
        f"Undoing {name(result.scale.transformed)} turns each mean and each limit into a value of "
        f"{name(result.scale.original)}. That is not its arithmetic mean, unless the transform is "
        "a straight line. The standard error is multiplied by the slope of the undoing, which is "
        "called the delta method."
    )
    work.step("The original scale", text, interval_table(result.estimates.labels, result.tidy()))
    work.program.add(f"def undo(x):\n    return {result.scale.code}")
    if tests is not None:
        work.program.add("""
            step = 1e-4 * std_error
            std_error = np.abs(undo(estimate + step) - undo(estimate - step)) / 2e-4
            conf_low, conf_high = np.sort([undo(conf_low), undo(conf_high)], axis=0)
        """)
    work.program.add("estimate = undo(estimate)")


def explain_pairwise(work: Working, result: PairwiseDifferences) -> None:
    model, means, first = result.model, result.means.hypothesis, result.families[0]
    work.title = f"Pairwise differences in {name(model.formula)}"
    later = np.concatenate([family.later for family in result.families])
    earlier = np.concatenate([family.earlier for family in result.families])
    C = means.matrix[later[:MOST_ROWS]] - means.matrix[earlier[:MOST_ROWS]]
    unscaled = np.zeros(len(later))  # Only the rows that are shown need it.
    unscaled[: len(C)] = lengths(model.combine(C).whitened, axis=1)
    tests = exact_zeros.estimates(model, result.estimates, unscaled)

    text = f"{_averaging(result.means)} The vector $c$ for two means is the difference of theirs."
    if result.against is not None:
        text += " Each level is compared with one chosen level only."
    if result.means.is_undone:
        text += " Until the last step, each row holds the logarithm of the ratio in its label."
    if result.within:
        text += f" Each level of {names(result.within)} has its own family of comparisons."
    estimates_code(work, means)
    work.program.add(
        lambda: (
            "# So far these are the means. Now take their differences.\n"
            f"later = {array(later)}\nearlier = {array(earlier)}\n"
            "C, estimate = C[later] - C[earlier], estimate[later] - estimate[earlier]"
        )
    )
    weights_step(work, model, C, tests.labels, text)
    offset = means.offset[later[0]] - means.offset[earlier[0]]
    estimate_step(work, model, C[0], tests.labels[0], tests.estimate[0], offset)
    has_tests = t_and_f.can_test(work, model)
    if has_tests:
        standard_error_step(work, model, result.errors, C[0], tests.std_error[0])
        unknown_errors(work, np.isnan(tests.std_error))
        t_test_step(work, tests)
        t_and_f.t_test_code(work, "estimate")
        level = float(result.means.level)
        whose = " of the first family" if result.within else ""
        adjustment_step(work, result.adjust, tests, result.p_value, len(first.later), level)
        work.more(
            f"Each {number(100 * level)}% interval{whose} "
            f"reaches {number(first.multiplier)} standard errors each way."
        )
        work.program.add(f"""
            sizes = {[len(family.later) for family in result.families]}  # of the families
            multiplier = np.empty(len(C))
            for rows in np.split(np.arange(len(C)), np.cumsum(sizes)[:-1]):
                p_value[rows], multiplier[rows] = adjust(statistic[rows], C[rows] @ root)
        """)
        limits_code(work)
    if result.means.is_undone:
        _ratios_step(work, result, has_tests)


def _averaging(means: MarginalMeans) -> str:
    grid = means.reference
    text = f"A marginal mean is the fitted mean at one level of {names(means.by)}"
    if means.averaged:
        text += f", averaged equally over the levels of {names(means.averaged)}"
    held = [x for x in grid.levels if x not in means.by + means.averaged]
    places = [f"{name(x)} at {name(grid.levels[x][0])}" for x in held if x in grid.fixed]
    if others := [x for x in held if x not in grid.fixed]:
        places.append(f"{names(others)} at the mean")
    text += f", with {joined(places)}." if places else "."
    for inner, outer in grid.nesting.items():
        text += f" As {name(inner)} is nested within {names(outer)}, only their real pairs count."
    if means.scale.is_transformed:
        text += f" It is on the scale of {name(means.scale.transformed)}."
    if terms := means.interactions:
        text += f" The interaction {names(terms)} can make such a mean misleading."
    return text


def _ratios_step(work: Working, result: PairwiseDifferences, has_tests: bool) -> None:
    scale = result.means.scale
    text = (
        f"A difference in {name(scale.transformed)} is the logarithm of a ratio, so undoing it "
        f"gives the ratio of two geometric means of {name(scale.original)}. The limits are undone "
        "in the same way, and the tests stay as they are."
    )
    work.step("The original scale", text, interval_table(result.estimates.labels, result.table()))
    work.program.add(f"base = {float(scale.log_base or 0)}\nestimate = base**estimate")
    if has_tests:
        work.program.add("""
            conf_low, conf_high = base**conf_low, base**conf_high
            std_error = std_error * estimate * np.log(base)  # by the delta method
        """)
