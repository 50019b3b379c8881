"""Pearson's, Spearman's and Kendall's tests of correlation."""

import math

import numpy as np
from scipy import special

from lmteach.arrays import Floats
from lmteach.display.blocks import Equation
from lmteach.display.markup import name
from lmteach.explanation.exact_zeros import zap
from lmteach.explanation.program import array
from lmteach.explanation.working import (
    Working,
    equals_p,
    fraction,
    freedom,
    number,
    ratio,
    root,
    vector,
)
from lmteach.inference.cor_test import SPEARMAN_COUNTED, CorrelationTest, PairCounts

_TAILS = {
    "two.sided": "twice the smaller tail, as either sign counts",
    "less": "the tail on the side of negative association",
    "greater": "the tail on the side of positive association",
}


def explain_correlation(work: Working, test: CorrelationTest) -> None:
    x, y = map(name, test.names)
    work.title = f"{test.method.title()}'s correlation of {x} ($x$) and {y} ($y$)"
    work.code(lambda: f"x = {array(test.x)}\ny = {array(test.y)}\nn = len(x)")
    r = float(zap(test.estimate, 1e-12))
    r = math.copysign(1, r) if 1 - abs(r) < 1e-14 else r
    if test.method == "spearman":
        _explain_spearman(work, test, r)
    elif test.pairs:
        _explain_kendall(work, test, test.pairs, r)
    else:
        _explain_pearson(work, test, r)


def _explain_pearson(work: Working, test: CorrelationTest, r: float) -> None:
    x, y = (number(float(zap(v.mean(), 1e-13 * np.abs(v).max()))) for v in (test.x, test.y))
    text = (
        rf"Centre the $n = {len(test.x)}$ complete pairs on their means, $\bar x = {x}$ and "
        rf"$\bar y = {y}$. A product of deviations is positive when both lie on the same side. "
        "Scaling the sum puts $r$ between $-1$ and $1$: it measures straight-line association, "
        "and does not show cause."
    )
    coefficient_step(work, text, "r", test.x, test.y, r)
    basis = (
        "This is the $t$ test of the slope in a regression of $y$ on $x$. With no association and "
        "independent normal errors, $t$ follows"
    )
    t_test_step(work, test, basis, "r", r, test.statistic)
    work.code("statistic = t")
    if test.conf_low is not None and test.conf_high is not None:
        _interval_step(work, test, r, f"[{ratio(test.conf_low)}, {ratio(test.conf_high)}]")


def coefficient_step(work: Working, text: str, symbol: str, x: Floats, y: Floats, r: float) -> None:
    a, b = x - x.mean(), y - y.mean()
    sums = fraction(number(a @ b if r else 0), root(rf"{number(a @ a)} \times {number(b @ b)}"))
    line = (
        rf"{symbol} = \frac{{\sum (x_i - \bar x)(y_i - \bar y)}}"
        rf"{{\sqrt{{\sum (x_i - \bar x)^2 \, \sum (y_i - \bar y)^2}}}} = {sums} = {ratio(r)}"
    )
    work.step("The coefficient", text, Equation(line))
    work.code("""
        a, b = x - x.mean(), y - y.mean()
        estimate = np.clip(a @ b / np.sqrt(a @ a) / np.sqrt(b @ b), -1, 1)
    """)


def t_test_step(
    work: Working, test: CorrelationTest, basis: str, symbol: str, r: float, t: float
) -> None:
    df = len(test.x) - 2
    work.code("""
        t = estimate * np.sqrt(n - 2) / np.sqrt(1 - estimate**2)
        less, greater = stats.t.cdf(t, n - 2), stats.t.sf(t, n - 2)
    """)
    t = r * math.inf if abs(r) == 1 else t
    working = fraction(f"{ratio(r)} {root(df)}", root(f"1 - {ratio(r**2)}"))
    line = (
        rf"t = \frac{{{symbol} \sqrt{{n - 2}}}}{{\sqrt{{1 - {symbol}^2}}}} = {working} "
        f"= {number(t if r else 0)}"
    )
    tail_step(work, test, f"{basis} Student's $t$ on {freedom(df)}.", line)


def tail_step(work: Working, test: CorrelationTest, text: str, statistic: str) -> None:
    """From a statistic to its p-value. The program has already set `less` and `greater`."""
    is_two_sided = test.alternative == "two.sided"
    work.code(f"p_value = {'min(2 * less, 2 * greater, 1)' if is_two_sided else test.alternative}")
    line = rf"{statistic} \qquad \text{{p-value}} {equals_p(test.p_value)}"
    work.step("The test", f"{text} The p-value is {_TAILS[test.alternative]}.", Equation(line))


def _interval_step(work: Working, test: CorrelationTest, r: float, limits: str) -> None:
    is_two_sided = test.alternative == "two.sided"
    level = float((1 + test.level) / 2 if is_two_sided else test.level)
    work.code(f"""
        z = np.arctanh(estimate)  # nearly normal, with variance 1 / (n - 3)
        margin = stats.norm.ppf({level:.15g}) / np.sqrt(n - 3)
        conf_low = {-1 if test.alternative == "less" else "np.tanh(z - margin)"}
        conf_high = {1 if test.alternative == "greater" else "np.tanh(z + margin)"}
    """)
    sign = {"two.sided": r"\pm", "less": "+", "greater": "-"}[test.alternative]
    margin = fraction(special.ndtri(level), root(len(test.x) - 3))
    work.step(
        "The interval",
        r"Fisher's $z = \operatorname{atanh}(r)$ is nearly normal, with standard error "
        rf"$1 / \sqrt{{n - 3}}$. Build the {number(100 * test.level)}% interval on that scale, and "
        f"transform back.{'' if is_two_sided else ' A one-sided interval has one end to find.'}",
        Equation(rf"\tanh\left({number(np.arctanh(r))} {sign} {margin}\right) \to {limits}"),
    )


_SPEARMAN_COUNTED = """
    orderings = np.array(list(permutations(range(n))))  # With no association, all are as likely.
    S = np.sum((orderings - np.arange(n)) ** 2, axis=1)
    less, greater = np.mean(S >= round(statistic)), np.mean(S <= round(statistic))
"""
_SPEARMAN_SERIES = '''
    def at_least(s):
        """P(S >= s), from the series of Best and Roberts (1975)."""
        z = (6 * (s - 1) / (n**3 - n) - 1) * np.sqrt(n - 1)
        series = (
            (0.2274 + 0.2531 / n + 0.1745 / n**2)
            + (-0.0758 + 0.1033 / n + 0.3932 / n**2) * z**2
            - (0.0879 / n + 0.0151 / n**2) * z**4
            + (0.0072 / n - 0.0831 / n**2) * z**6
            + (0.0131 * z**8 - 0.00046 * z**10) / n**2
        )
        tail = stats.norm.sf(z) + z / n * series * np.exp(-(z**2) / 2)
        one_ordering = np.prod(1 / np.arange(1, n + 1))  # no tail can be smaller
        return np.clip(tail, one_ordering, 1) if s else 1.0

    less, greater = at_least(round(statistic)), at_least((n**3 - n) // 3 - round(statistic))
'''
_KENDALL_COUNTED = """
    estimate, less = stats.kendalltau(x, y, method="exact", alternative="less")
    greater = stats.kendalltau(x, y, method="exact", alternative="greater").pvalue
    statistic = round((1 + estimate) * n * (n - 1) / 4)  # the concordant pairs
"""
_KENDALL_NORMAL = """
    # The variance of C - D has a part from untied pairs of rows, and one from triples.
    ties = [np.unique(values, return_counts=True)[1] for values in (x, y)]
    pairs, triples = n * (n - 1) / 2, n * (n - 1) * (n - 2) / 6
    x_pairs, y_pairs = (pairs - np.sum(t / 2 * (t - 1)) for t in ties)
    x_triples, y_triples = (triples - np.sum(t / 6 * (t - 1) * (t - 2)) for t in ties)
    variance = x_pairs * y_pairs / pairs + 2 / 3 * x_triples * y_triples / triples
    estimate = stats.kendalltau(x, y).statistic
    statistic = estimate * np.sqrt(x_pairs * y_pairs / variance)
    less, greater = stats.norm.cdf(statistic), stats.norm.sf(statistic)
"""


def _explain_spearman(work: Working, test: CorrelationTest, rho: float) -> None:
    n, (x, y) = len(test.x), test.ranks
    work.step(
        "Ranks",
        f"Replace each of the $n = {n}$ values by its rank. Tied values share their average rank.",
        Equation("x =", vector(x), r"\qquad y =", vector(y)),
    )
    work.code("x, y = stats.rankdata(x), stats.rankdata(y)")
    text = (
        r"Spearman's $\rho$ is Pearson's correlation of the ranks. It measures how steadily one "
        "variable rises with the other, along any curve, and does not show cause."
    )
    coefficient_step(work, text, r"\rho", x, y, rho)
    work.code("statistic = (n**3 - n) / 6 * (1 - estimate)")
    statistic = float(zap(test.statistic, 1e-12 * n**3))
    S = rf"S = \frac{{(n^3 - n)(1 - \rho)}}{{6}} = {number(statistic)}"
    if not test.exact:
        basis = "With no association, $t$ approximately follows"
        t_test_step(work, test, basis, r"\rho", rho, test.t)
        work.more(rf"The result also reports ${S}$, which restates $\rho$.")
        return
    is_counted = n <= SPEARMAN_COUNTED
    work.code(_SPEARMAN_COUNTED if is_counted else _SPEARMAN_SERIES)
    text = (
        "$S$ is the sum of squared differences between the ranks. With no association, all $n!$ "
        "orderings of $y$ are equally likely, and the distribution of $S$ comes "
        + ("by counting them all." if is_counted else "from a series that approximates it.")
    )
    tail_step(work, test, text, S)


def _explain_kendall(work: Working, test: CorrelationTest, counts: PairCounts, tau: float) -> None:
    n = len(test.x)
    pairs, score = math.comb(n, 2), counts.concordant - counts.discordant
    x_ties, y_ties = counts.tied_in_x, counts.tied_in_y
    text = (
        f"The $n = {n}$ rows make $N = n(n - 1)/2 = {pairs}$ pairs. In $C = {counts.concordant}$ "
        f"of them $x$ and $y$ move the same way, and in $D = {counts.discordant}$ they move "
        "opposite ways."
    )
    text += f" Any others have ties: $T_x = {x_ties}$ in $x$, and $T_y = {y_ties}$ in $y$."
    work.step("Pairs of rows", text)
    untied = root(rf"{pairs - x_ties} \times {pairs - y_ties}")
    working = rf"\frac{{C - D}}{{\sqrt{{(N - T_x)(N - T_y)}}}} = {fraction(score, untied)}"
    work.step(
        "The coefficient",
        r"Kendall's $\tau$ is the balance of agreement over disagreement, scaled to lie between "
        "$-1$ and $1$. It measures association, and does not show cause.",
        Equation(rf"\tau = {working} = {ratio(tau)}"),
    )
    work.code(_KENDALL_COUNTED if test.exact else _KENDALL_NORMAL)
    if counts.variance is None:
        how = "all $n!$ orderings of $y$ are equally likely, so counting gives each $C$'s chance"
        line = f"T = C = {counts.concordant}"
    else:
        how = "$C - D$ is nearly normal, with mean 0 and a variance $v$ set by $n$ and the ties"
        working = fraction(score, root(counts.variance))
        line = rf"z = \frac{{C - D}}{{\sqrt{{v}}}} = {working} = {number(test.statistic)}"
    tail_step(work, test, f"With no association, {how}.", line)
