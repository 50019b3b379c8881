"""Each adjustment for many tests: in words, in symbols and as code."""

import textwrap
from typing import NamedTuple

from lmteach.arrays import Floats
from lmteach.display.blocks import Equation
from lmteach.explanation.t_and_f import t_table
from lmteach.explanation.working import Working
from lmteach.inference.hypothesis import Estimates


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
        "least one false alarm grows with the number of tests, $m$.",
        "p_i",
        "adjusted = unadjusted",
        "stats.t.isf(alpha / 2, df_residual)",
    ),
    "bonferroni": _Rule(
        "Bonferroni's rule multiplies each p-value by the number of tests, $m$. That bounds the "
        "chance of any false alarm, however the tests are related.",
        r"\min(1, m \, p_i)",
        "adjusted = np.minimum(m * unadjusted, 1)",
    ),
    "holm": _Rule(
        "Holm's rule sorts the $m$ p-values, multiplies the smallest by $m$, the next by $m - 1$, "
        "and so on, and lets none fall below an earlier one. It bounds the chance of any false "
        "alarm, and is never stricter than Bonferroni's.",
        r"\min(1, \max_{k \le i} (m - k + 1) \, p_k)",
        """
        order, adjusted = np.argsort(unadjusted), np.empty(m)
        scaled = unadjusted[order] * np.arange(m, 0, -1)
        adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
        """,
    ),
    "BH": _Rule(
        "Benjamini and Hochberg's rule sorts the $m$ p-values, multiplies the one in place $k$ by "
        "$m / k$, and lets none exceed a later one. For independent or positively related tests it "
        "bounds the expected share of false alarms among the rejections, not the chance of any.",
        r"\min_{k \ge i} \frac{m}{k} \, p_k",
        """
        order, adjusted = np.argsort(unadjusted)[::-1], np.empty(m)
        adjusted[order] = np.minimum.accumulate(unadjusted[order] * m / np.arange(m, 0, -1))
        """,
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
        "the estimates' own correlations, so tests that overlap are not charged twice.",
        r"P(\max_k |T_k| \ge |t_i|)",
        """
        # P(largest |T| >= |t|), by simulation, so good to about three decimal places.
        # T = A u L: A gives T its correlations, u is a random direction, and L^2 / r follows F.
        unit = (root / np.linalg.norm(root, axis=1)[:, None])[np.isfinite(t)]
        values, vectors = np.linalg.eigh(unit @ unit.T)
        A = vectors[:, values > 1e-10] * np.sqrt(values[values > 1e-10])
        r, rng = A.shape[1], np.random.default_rng(1)
        draws = (rng.normal(size=(r, 10_000)) for _ in range(20))
        reach = np.hstack([np.abs(A @ u).max(axis=0) / np.linalg.norm(u, axis=0) for u in draws])

        def tail(size):
            return stats.f.sf((size / reach) ** 2 / r, r, df_residual).mean()

        # The true values lie in this range.
        adjusted = np.clip([tail(size) for size in t], unadjusted, m * unadjusted)
        """,
        "optimize.brentq(lambda size: tail(size) - alpha, 0, 1e4, xtol=1e-4)",
    ),
}


def adjustment_step(
    work: Working,
    method: str,
    tests: Estimates,
    adjusted: Floats,
    m: int,
    level: float | None = None,
) -> None:
    """The step for families of `m` tests. Its code defines `adjust`, for one family.

    With a `level`, that function also gives the multiplier of the intervals.
    """
    rule = _RULES[method]
    if m == 1:
        work.step("Many tests at once", "With only one hypothesis, there is nothing to adjust for.")
    else:
        formula = Equation(rf"m = {m} \qquad p_i^{{\text{{adj}}}} = {rule.formula}")
        work.step("Many tests at once", rule.text, formula)
    if len(adjusted) > 1:
        work.more(t_table(tests, "estimate", adjusted))
    body = [
        f'"""Adjust one family of t tests ({method}). root @ root.T is its covariance matrix."""',
        "m, unadjusted = len(t), 2 * stats.t.sf(np.abs(t), df_residual)",
        textwrap.dedent(rule.code).strip(),
        f"alpha = 1 - {level}\nreturn adjusted, {rule.multiplier}" if level else "return adjusted",
    ]
    work.program.add("def adjust(t, root):\n" + textwrap.indent("\n".join(body), "    "))
