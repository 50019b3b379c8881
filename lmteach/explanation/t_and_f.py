"""What t and F tests share, in prose and in code: their covariance, and adjustment for many."""

import textwrap
from typing import NamedTuple

import numpy as np

from lmteach.arrays import Flags, Floats
from lmteach.display.blocks import Equation, Table
from lmteach.display.markup import name
from lmteach.explanation.program import array
from lmteach.explanation.working import Working, equals_p, number, p_value, table
from lmteach.inference.covariance import Covariance, NeweyWest
from lmteach.inference.hypothesis import Estimates
from lmteach.model import Model


def can_test(work: Working, model: Model) -> bool:
    """Whether there is any error to test against. If there is none, a step says so."""
    if model.df_residual and not model.is_perfect:
        return True
    work.step(
        "No tests",
        "The residuals are zero, apart from rounding error. Nothing is left from which to estimate "
        r"the error variance $\sigma^2$, so standard errors and tests mean nothing here.",
    )
    return False


def t_test_code(work: Working, gap: str) -> None:
    work.code(
        f"statistic = {gap} / std_error\np_value = 2 * stats.t.sf(np.abs(statistic), df_residual)"
    )


def t_table(tests: Estimates, heading: str, adjusted: Floats | None = None) -> Table:
    """Estimates with their t tests, and with any adjusted p-values."""
    headings, has_error = [heading, "$SE$", "$t$", "p-value"], tests.std_error != 0
    statistic, p = np.where(has_error, [tests.statistic, tests.p_value], np.nan)
    columns = [tests.estimate, tests.std_error, statistic, map(p_value, p)]
    if adjusted is not None:
        headings.append("adjusted")
        columns.append(map(p_value, np.where(has_error, adjusted, np.nan)))
    return table(headings, list(map(name, tests.labels)), *columns)


def f_equation(working: str, statistic: float, q: float, df: int, p: float) -> Equation:
    """An F statistic, and the tail area that is its p-value."""
    F = number(statistic)
    return Equation(rf"F = {working} = {F} \qquad P(F_{{{q:.0f},{df}}} \ge {F}) {equals_p(p)}")


# Each of these multiplies a row's squared residual by a factor, given in TeX and in Python.
_CORRECTIONS = {
    "HC0": ("", "np.ones(len(Q))"),
    "HC1": (r"\frac{n}{n - p}", "np.full(len(Q), n / (n - p))"),
    "HC2": (r"\frac{1}{1 - h_i}", "1 / (1 - leverage)"),
    "HC3": (r"\frac{1}{(1 - h_i)^2}", "1 / (1 - leverage) ** 2"),
}


def transposed(model: Model) -> str:
    """The TeX for Xᵀ, with the weights if there are any."""
    return r"X^\top W" if model.weights.are_given else r"X^\top"


def covariance_step(work: Working, model: Model, errors: Covariance, title: str, then: str) -> None:
    """Start a step that defines V and goes on with `then`. Its code sets V's `root`."""
    inverse, is_weighted = f"({transposed(model)} X)^{{-1}}", model.weights.are_given
    work.code("R_inv, df_residual = np.linalg.inv(R), n - p")
    if errors.option is None:
        spread = r"variances $\sigma^2 / w_i$" if is_weighted else "one variance"
        work.step(
            title,
            rf"If the errors are independent, with {spread}, the covariance matrix of $\hat\beta$ "
            rf"is estimated by $\hat V = \hat\sigma^2 {inverse}$. {then}",
        )
        work.code("root = sigma * R_inv  # V is root @ root.T.")
    else:
        work.code("scores = Q * e[:, None]  # Q stands in for X, to keep digits.")
        text, middle = _middle_matrix(work, model, errors)
        work.step(
            title,
            f"{text} A row's score $s_i$ is its row of $X$ times "
            f"${'w_i e_i' if is_weighted else 'e_i'}$. The scores give the middle $M$ of a "
            r"sandwich, $\hat V$, which estimates the covariance matrix of $\hat\beta$.",
            Equation(rf"\hat V = {inverse} M {inverse} \qquad M = {middle}"),
            then,
        )
        work.code("root = R_inv @ np.linalg.qr(S, mode='r').T  # S'S is the middle, M.")


def unknown_errors(work: Working, is_unknown: Flags) -> None:
    """Say which standard errors the clusters cannot give, and take them out of the program."""
    if rows := np.flatnonzero(is_unknown).tolist():
        work.more(
            "An estimate that cannot be made with one of the clusters left out has no clustered "
            "standard error (NA), because one cluster cannot show how clusters vary."
        )
        work.code(f"std_error[{rows}] = np.nan  # Each rests on one cluster.")


def _middle_matrix(work: Working, model: Model, errors: Covariance) -> tuple[str, str]:
    """What a sandwich allows for, and its middle matrix in TeX. Its code sets S."""
    if (clusters := errors.clusters) is not None:
        work.code(
            lambda: f"cluster = {array(clusters[model.weights.used])}",
            """
            G = int(cluster.max()) + 1
            sums = np.zeros((G, p))
            np.add.at(sums, cluster, scores)
            S = sums * np.sqrt(G / (G - 1) * (n - 1) / (n - p))
            df_residual = G - 1
            """,
        )
        text = (
            f"Errors may be dependent within each of the $G = {errors.df + 1}$ clusters, but not "
            "between them. So $u_g$ sums the scores of cluster $g$, and tests have $G - 1$ degrees "
            "of freedom."
        )
        return text, r"\frac{G}{G - 1} \times \frac{n - 1}{n - p} \sum u_g u_g^\top"
    if isinstance(errors.option, NeweyWest):
        work.code(f"""
            # Two rows k apart share lag + 1 - k of the windows of lag + 1 rows.
            lag = {errors.option.lag}
            windows = np.column_stack([np.convolve(s, np.ones(lag + 1)) for s in scores.T])
            S = windows * np.sqrt(n / (n - p) / (lag + 1))
        """)
        text = (
            f"Newey and West's estimate lets errors up to $L = {errors.option.lag}$ rows apart be "
            "dependent. It gives rows $i$ and $j$ the weight $k_{ij} = 1 - |i - j| / (L + 1)$, "
            "or 0 if they are further apart."
        )
        return text, r"\frac{n}{n - p} \sum k_{ij} \, s_i s_j^\top"
    correction, code = _CORRECTIONS[str(errors.option)]
    work.code(f"leverage = np.sum(Q**2, axis=1)\nS = scores * np.sqrt({code})[:, None]")
    evidence = "its residual and its leverage $h_i$" if "h_i" in correction else "its residual"
    text = (
        f"The {errors.option} sandwich lets each row have its own variance, judged from {evidence}."
    )
    return text, rf"\sum {correction} s_i s_i^\top"


class _Rule(NamedTuple):
    """One method of adjustment, as prose, as TeX and as code.

    `code` sets `adjusted`, and `multiplier` gives how many standard errors intervals reach.
    """

    text: str
    formula: str
    code: str
    multiplier: str = "stats.t.isf(alpha / m / 2, df_residual)"


_RULES = {
    "none": _Rule(
        "No adjustment was asked for. Each p-value holds for its own test, but the chance of at "
        "least one false positive grows with the number of tests, $m$.",
        "p_i",
        "adjusted = unadjusted",
        "stats.t.isf(alpha / 2, df_residual)",
    ),
    "bonferroni": _Rule(
        "Bonferroni's rule multiplies each p-value by the number of tests, $m$. That bounds the "
        "chance of any false positive, however the tests are related.",
        r"\min(1, m \, p_i)",
        "adjusted = np.minimum(known.sum() * unadjusted, 1)",
    ),
    "holm": _Rule(
        "Holm's rule sorts the $m$ p-values, multiplies the smallest by $m$, the next by $m - 1$, "
        "and so on, and lets none fall below an earlier one. It bounds the chance of any false "
        "positive, and is never stricter than Bonferroni's.",
        r"\min(1, \max_{k \le i} (m - k + 1) \, p_k)",
        """
        order = np.argsort(unadjusted)
        scaled = unadjusted[order] * (known.sum() - np.arange(m))
        adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
        """,
    ),
    "BH": _Rule(
        "Benjamini and Hochberg's rule sorts the $m$ p-values, multiplies the one in place $k$ by "
        "$m / k$, and lets none exceed a later one. For independent or positively related tests it "
        "bounds the expected share of false positives among the rejections, not the chance of any.",
        r"\min_{k \ge i} \frac{m}{k} \, p_k",
        "adjusted[known] = stats.false_discovery_control(unadjusted[known])",
    ),
    "tukey": _Rule(
        "Some pair among $k$ means may differ by chance. Tukey's method allows for all $m$ pairs "
        r"by comparing $\sqrt{2} \, |t|$ with $Q$, the studentised range of $k$ means. It is exact "
        "for independent means of equal precision, and an approximation otherwise.",
        r"P(Q \ge \sqrt{2} \, |t_i|)",
        """
        k = round((1 + np.sqrt(1 + 8 * m)) / 2)  # as k means make m = k(k - 1)/2 pairs
        adjusted = stats.studentized_range.sf(np.sqrt(2) * np.abs(t), k, df_residual)
        """,
        "stats.studentized_range.isf(alpha, k, df_residual) / np.sqrt(2)",
    ),
    "single-step": _Rule(
        "The single-step rule asks how often the largest of all $m$ statistics would be this far "
        "from zero if every hypothesis were true. They follow a multivariate $t$ distribution with "
        "the estimates' own correlations, so tests that overlap need less adjustment.",
        r"P(\max_k |T_k| \ge |t_i|)",
        """
        # P(largest |T| >= |t|), by simulation, so good to about three decimal places.
        # T = A u L: A gives T its correlations, u is a random direction, and L^2 / r follows F.
        unit = (C[rows] @ root / std_error[rows, None])[np.isfinite(t)]
        values, vectors = np.linalg.eigh(unit @ unit.T)
        A = vectors[:, values > 1e-10] * np.sqrt(values[values > 1e-10])
        r, rng = A.shape[1], np.random.default_rng(1)
        draws = (rng.normal(size=(r, 10_000)) for _ in range(20))
        reach = np.hstack([np.abs(A @ u).max(axis=0) / np.linalg.norm(u, axis=0) for u in draws])

        def tail(size):
            return stats.f.sf((size / reach) ** 2 / r, r, df_residual).mean()

        bound = stats.t.isf(alpha / m / 4, df_residual)  # The multiplier is well under this.
        # The true p-values lie in this range.
        adjusted = np.clip([tail(size) for size in t], unadjusted, m * unadjusted)
        """,
        "optimize.brentq(lambda size: tail(size) - alpha, 0, bound, xtol=1e-4)",
    ),
}


def adjustment_step(
    work: Working, method: str, tests: Estimates, adjusted: Floats, sizes: list[int], level: float
) -> None:
    """The step for families of tests, of these sizes. Its code also sets each row's multiplier."""
    rule = _RULES[method]
    formula = Equation(rf"m = {sizes[0]} \qquad p_i^{{\text{{adj}}}} = {rule.formula}")
    work.step("Many tests at once", rule.text, formula, t_table(tests, "estimate", adjusted))
    work.code(f"""
        alpha, multiplier = 1 - {level}, np.empty(len(C))
        for rows in np.split(np.arange(len(C)), {np.cumsum(sizes)[:-1].tolist()}):  # each family
            m, t, unadjusted = len(rows), statistic[rows], p_value[rows]
            adjusted, known = unadjusted.copy(), ~np.isnan(t)  # A test that is NaN does not count.
{textwrap.indent(textwrap.dedent(rule.code).strip(), " " * 12)}
            p_value[rows], multiplier[rows] = adjusted, {rule.multiplier}
    """)
