"""Hypotheses that the user writes: each tested by itself (`glht`), or all at once (`f_test`)."""

from lmteach.display.blocks import Equation
from lmteach.display.markup import name
from lmteach.explanation import combinations, exact_zeros, t_and_f
from lmteach.explanation.adjustments import adjustment_step
from lmteach.explanation.covariance import covariance_step
from lmteach.explanation.program import array, positions
from lmteach.explanation.wording import fraction
from lmteach.explanation.working import Working, ends, matrix, vector
from lmteach.inference.glht import JointTest, SimultaneousTests

_HYPOTHESIS = r"A hypothesis says that $c^\top \beta = d$, for a vector $c$ of weights."


def explain_glht(work: Working, result: SimultaneousTests) -> None:
    work.title = f"Linear hypotheses in {name(result.model.formula)}"
    tests = combinations.opening_steps(work, result.hypothesis, _HYPOTHESIS)
    if tests is None:
        return
    combinations.t_test_step(work, tests)
    work.program.add(f"d = {array(result.hypothesis.null)}  # the values under the hypotheses")
    t_and_f.t_test_code(work, "(estimate - d)")
    adjustment_step(work, result.adjust, tests, result.p_value, len(tests.labels))
    work.program.add("p_value = adjust(statistic, C @ root)")


def explain_f_test(work: Working, result: JointTest) -> None:
    model, hypothesis, q = result.model, result.hypothesis, result.df
    work.title = f"A joint test in {name(model.formula)}"
    combinations.estimates_code(work, hypothesis)
    combinations.weights_step(work, model, hypothesis.matrix, hypothesis.labels, _HYPOTHESIS)
    if not t_and_f.can_test(work, model):
        return
    text = (
        "Stack the vectors as the rows of $C$. Then $u$ is how far the estimates are from the "
        "hypotheses, and $S$ is its covariance matrix."
    )
    covariance_step(work, model, result.errors, "The gaps", text)
    gaps, size = combinations.shown(hypothesis).estimate - hypothesis.null, len(hypothesis.labels)
    factor = result.errors.plain_factor(hypothesis.whitened[ends(size)])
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
