"""Pearson's, Spearman's and Kendall's tests of association between two paired variables."""

import math
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple, SupportsFloat

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from lmteach.arrays import Floats, Integers
from lmteach.display.digits import format_number, format_numbers, p_value_clause, steady
from lmteach.display.page import NamedVector, Page, Result
from lmteach.errors import LmteachError, listing, require_choice, require_level, warn
from lmteach.formula.columns import Data, numbers_of
from lmteach.formula.frame import numeric_variables
from lmteach.formula.from_polars import from_polars
from lmteach.habits import with_advice

SPEARMAN_COUNTED = 9  # Up to this many pairs, every ordering is counted.
SPEARMAN_SERIES = 1290  # Up to this many R uses the series, and then Student's t.
KENDALL_COUNTED = 49
KENDALL_LIMIT = 500  # The most that exact=True takes: the work grows as n³.

_TITLES = {
    "pearson": ("Pearson's product-moment correlation", "correlation", "cor"),
    "spearman": ("Spearman's rank correlation rho", "rho", "rho"),
    "kendall": ("Kendall's rank correlation tau", "tau", "tau"),
}
_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}
_Pairs = tuple[tuple[str, str], Floats, Floats]  # two names, and their complete pairs
_Tails = tuple[SupportsFloat, SupportsFloat]  # the p-values for "less" and "greater"


class PairCounts(NamedTuple):
    """How Kendall's test sorts the pairs of rows."""

    concordant: int
    discordant: int
    tied_in_x: int
    tied_in_y: int
    variance: float | None  # of concordant − discordant, unless the test is exact


class CorrelationTest(Result):
    """What `cor_test` gives.

    `x` and `y` are the complete pairs. `exact` says whether the p-value comes from the
    distribution over orderings, counted or by its series. Only Pearson's test has `df` and, from
    four pairs on, an interval.
    """

    df: int | None = None
    conf_low: float | None = None
    conf_high: float | None = None
    pairs: PairCounts | None = None  # Kendall's only

    def __init__(
        self, data: _Pairs, method: str, alternative: str, level: float, exact: bool
    ) -> None:
        self.names, self.x, self.y = data
        self.method, self.alternative, self.level, self.exact = method, alternative, level, exact
        tests = {"pearson": self._pearson, "spearman": self._spearman, "kendall": self._kendall}
        less, greater = map(float, tests[method](len(self.x)))
        one_sided = {"less": less, "greater": greater}
        self.p_value = one_sided.get(alternative, min(2 * less, 2 * greater, 1.0))

    def _pearson(self, n: int) -> _Tails:
        r, t = _correlation(self.x, self.y)
        self.estimate, self.statistic, self.df = r, t, n - 2
        if n > 3:  # Fisher's atanh(r) is nearly normal, with variance 1 / (n − 3).
            z = math.atanh(r) if abs(r) < 1 else t
            level = (1 + self.level) / 2 if self.alternative == "two.sided" else self.level
            margin = special.ndtri(level) / math.sqrt(n - 3)
            self.conf_low = -1.0 if self.alternative == "less" else math.tanh(z - margin)
            self.conf_high = 1.0 if self.alternative == "greater" else math.tanh(z + margin)
        return special.stdtr(n - 2, t), special.stdtr(n - 2, -t)

    def _spearman(self, n: int) -> _Tails:
        """The statistic S is, without ties, the sum of squared differences between the ranks."""
        from scipy.stats import rankdata  # It takes long to import.

        self.ranks = rankdata(self.x), rankdata(self.y)
        self.estimate, self.t = _correlation(*self.ranks)
        largest = (n**3 - n) // 3
        self.statistic = largest * (1 - self.estimate) / 2
        if not self.exact:
            return special.stdtr(n - 2, self.t), special.stdtr(n - 2, -self.t)
        s = round(self.statistic)
        self.statistic = float(s)
        return _s_at_least(s, n), _s_at_least(largest - s, n)

    def _kendall(self, n: int) -> _Tails:
        """Tau-b. The statistic is T, the count of concordant pairs, if exact, and otherwise z."""
        from scipy.stats import kendalltau

        x, y, pairs, triples = self.x, self.y, math.comb(n, 2), math.comb(n, 3)
        (x_pairs, x_triples), (y_pairs, y_triples) = _tied(x), _tied(y)
        both = _tied(x + 1j * y)[0]
        scale = math.sqrt((pairs - x_pairs) * (pairs - y_pairs))
        # scipy counts the pairs quickly, but gives only tau.
        found = kendalltau(x, y, method="exact" if self.exact else "asymptotic", alternative="less")
        score = round(found.statistic * scale)
        discordant = (pairs - x_pairs - y_pairs + both - score) // 2
        self.estimate = score / scale
        self.pairs = PairCounts(discordant + score, discordant, x_pairs, y_pairs, None)
        if self.exact:
            self.statistic = float(self.pairs.concordant)
            return found.pvalue, kendalltau(x, -y, method="exact", alternative="less").pvalue
        # Kendall's variance under ties, written as a product for pairs plus one for triples.
        variance = (pairs - x_pairs) * (pairs - y_pairs) / pairs
        variance += 2 / 3 * (triples - x_triples) * (triples - y_triples) / triples
        self.pairs = self.pairs._replace(variance=variance)
        self.statistic = score / math.sqrt(variance)
        return found.pvalue, special.ndtr(-self.statistic)

    def tidy(self) -> pd.DataFrame:
        columns = ("estimate", "statistic", "p_value", "df", "conf_low", "conf_high")
        return self._one_row(*(name for name in columns if getattr(self, name) is not None))

    def page(self) -> Page:
        title, parameter, symbol = _TITLES[self.method]
        kendalls = "T" if self.exact else "z"
        letter = {"pearson": "t", "spearman": "S", "kendall": kendalls}[self.method]
        estimate, statistic = steady([self.estimate, self.statistic])
        df = "" if self.df is None else f"df = {format_number(self.df, 5)}, "
        page: Page = [
            f"\n\t{title}\n",
            f"data:  {self.names[0]} and {self.names[1]}",
            f"{letter} = {format_number(statistic, 5)}, {df}{p_value_clause(self.p_value)}",
            f"alternative hypothesis: true {parameter} is {_RELATIONS[self.alternative]} 0",
        ]
        if self.conf_low is not None and self.conf_high is not None:
            limits = " ".join(format_numbers([self.conf_low, self.conf_high], 7))
            percent = format_number(100 * self.level, 7)
            page.append(f"{percent} percent confidence interval:\n {limits}")
        return [*page, "sample estimates:", NamedVector([symbol], [format_number(estimate, 7)]), ""]


@with_advice
def cor_test(
    x: Any,
    y: Any = None,
    *,
    data: Data | None = None,
    method: str = "pearson",
    alternative: str = "two.sided",
    level: float = 0.95,
    exact: bool | None = None,
) -> CorrelationTest:
    """Test whether two variables are correlated, as R's `cor.test`.

    Give two columns, or a formula such as "~ x + y" with its data. Incomplete pairs are dropped.
    `method` is "pearson", "spearman" or "kendall"; `alternative` is "two.sided", "less" or
    "greater". Without ties, Kendall's p-value is exact below 50 pairs, and Spearman's up to 9
    and then from a series. `exact` turns that on or off.

    >>> import lmteach as lt
    >>> test = lt.cor_test([1, 2, 3, 4, 5], [2, 1, 4, 3, 5], method="spearman")
    >>> round(test.estimate, 3), round(test.p_value, 3)
    (0.8, 0.133)
    """
    require_choice("method", method, ("pearson", "spearman", "kendall"))
    require_choice("alternative", alternative, ("two.sided", "two-sided", "less", "greater"))
    require_choice("exact", exact, (None, True, False))
    require_level(level)
    alternative = alternative.replace("-", ".")
    names, x, y = pairs = _complete_pairs(x, y, data)
    n, fewest = len(x), 3 if method == "pearson" or exact is False else 2
    if n < fewest:
        raise LmteachError(
            f"This test needs at least {fewest} complete pairs, but {names[0]} and {names[1]} "
            f"have {n}. Check them for missing values."
        )
    for name, values in zip(names, (x, y), strict=True):
        if np.isinf(values).any():
            raise LmteachError(f"{name} holds infinite values. Correct them, or make them missing.")
        if values.min() == values.max():
            raise LmteachError(
                f"{name} is constant ({values[0]:g} in every complete pair), so it has no "
                "correlation with anything. Choose a variable, or rows, that vary."
            )
    return CorrelationTest(pairs, method, alternative, level, _is_exact(x, y, method, exact))


def _is_exact(x: Floats, y: Floats, method: str, asked: bool | None) -> bool:
    if method == "pearson" or asked is False:
        return False
    if _tied(x)[0] or _tied(y)[0]:
        if asked:
            warn("The data have ties, so the p-value is approximate. Leave out exact=True.")
        return False
    if method == "spearman":
        return len(x) <= SPEARMAN_SERIES
    if asked and len(x) > KENDALL_LIMIT:
        raise LmteachError(
            f"Kendall's exact test takes at most {KENDALL_LIMIT} pairs, not {len(x)}. "
            "Leave out exact=True: with so many, the normal approximation is close."
        )
    return asked or len(x) <= KENDALL_COUNTED


def _complete_pairs(x: Any, y: Any, data: Data | None) -> _Pairs:
    if isinstance(x, str) and x.lstrip().startswith("~") and (y is None) != (data is None):
        variables = numeric_variables(x, y if data is None else data)
        if len(variables) != 2:
            raise LmteachError(f"The formula needs two variables, not: {listing(variables)}.")
        (x_name, a), (y_name, b) = variables.items()
        return (x_name, y_name), a, b
    if isinstance(x, str) or isinstance(y, str | None) or data is not None:
        raise LmteachError(
            "cor_test needs two columns, or a one-sided formula and data. "
            'Write cor_test(frame["x"], frame["y"]) or cor_test("~ x + y", data=frame).'
        )
    x, y = from_polars(x), from_polars(y)
    names = _name(x, "x"), _name(y, "y")
    a, b = numbers_of(x, names[0]), numbers_of(y, names[1])
    if len(a) != len(b):
        raise LmteachError(
            f"{names[0]} has {len(a)} values and {names[1]} has {len(b)}, so they cannot be "
            "paired. Take both from the same rows of one data frame."
        )
    if isinstance(x, pd.Series) and isinstance(y, pd.Series) and not x.index.equals(y.index):
        raise LmteachError(
            f"{names[0]} and {names[1]} differ in their index, so they may be from different rows. "
            "Take both from one data frame, or use .to_numpy() to pair them by position."
        )
    complete = ~(np.isnan(a) | np.isnan(b))
    return names, a[complete], b[complete]


def _name(values: Any, default: str) -> str:
    name = getattr(values, "name", None)
    return default if name is None else str(name)


def _centred(values: Floats) -> Floats:
    """Deviations from the mean, scaled exactly, by a power of two, so that squares fit a float."""
    deviations = np.ldexp(values, -math.frexp(np.abs(values).max())[1])
    for _ in range(2):  # The second pass removes the rounding error of a large mean.
        deviations -= deviations.mean()
    return deviations


def _correlation(x: Floats, y: Floats) -> tuple[float, float]:
    """Pearson's r, and its t statistic."""
    a, b = _centred(x), _centred(y)
    aa, ab, bb = float(a @ a), float(a @ b), float(b @ b)
    r = ab / math.sqrt(aa * bb)
    residuals = b - ab / aa * a
    unexplained = float(residuals @ residuals) / bb  # 1 − r², which keeps its digits as r nears 1
    if unexplained < 1e-4:
        r = math.copysign(math.sqrt(1 - unexplained), r)
    return r, r * math.sqrt((len(x) - 2) / unexplained) if abs(r) < 1 else r * math.inf


def _tied(values: ArrayLike) -> tuple[int, float]:
    """How many pairs, and how many triples, have equal values."""
    sizes = np.unique(values, return_counts=True)[1]
    pairs = sizes * (sizes - 1) // 2
    return int(pairs.sum()), float(pairs @ (sizes - 2.0)) / 3


@cache
def _s_of_every_ordering(n: int) -> Integers:
    orderings = np.array(list(permutations(range(n))))
    return np.asarray(np.square(orderings - np.arange(n)).sum(axis=1))


def _s_at_least(s: int, n: int) -> float:
    """P(S ≥ s): counted, or by the Edgeworth series of Best and Roberts (1975, AS 89)."""
    if n <= SPEARMAN_COUNTED:
        return float(np.mean(_s_of_every_ordering(n) >= s))
    if s == 0:
        return 1.0
    x = (6 * (s - 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    series = (
        (0.2274 + 0.2531 / n + 0.1745 / n**2)
        + (-0.0758 + 0.1033 / n + 0.3932 / n**2) * x**2
        - (0.0879 / n + 0.0151 / n**2) * x**4
        + (0.0072 / n - 0.0831 / n**2) * x**6
        + (0.0131 * x**8 - 0.00046 * x**10) / n**2
    )
    tail = float(special.ndtr(-x)) + x / n * series * math.exp(-(x**2) / 2)
    # The series can go negative, but the ordering that was seen has a chance of 1 / n! itself.
    return min(max(tail, math.exp(-math.lgamma(n + 1))), 1.0)
