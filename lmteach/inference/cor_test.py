"""Pearson's, Spearman's and Kendall's tests of association between two paired variables."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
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


class PairCounts(NamedTuple):
    """How Kendall's test sorts the pairs of rows."""

    concordant: int
    discordant: int
    tied_in_x: int
    tied_in_y: int
    variance: float | None = None  # of concordant − discordant, unless the test is exact


class Ranks(NamedTuple):
    """What Spearman's test correlates: ranks less their mean. `t` is None if the test is exact."""

    x: Floats
    y: Floats
    t: float | None


class Association(NamedTuple):
    """A coefficient, its test statistic, and the p-value for each one-sided alternative."""

    estimate: float
    statistic: float
    less: float
    greater: float
    exact: bool
    pairs: PairCounts | None = None
    ranks: Ranks | None = None


def t_test(r: float, unexplained: float, n: int) -> Association:
    """Student's test of a correlation r of n pairs, where `unexplained` is 1 − r²."""
    t = r * math.sqrt((n - 2) / unexplained) if abs(r) < 1 else r * math.inf
    less, greater = special.stdtr(n - 2, (t, -t)).tolist()
    return Association(r, t, less, greater, False)


def spearman(x: Floats, y: Floats, exact: bool | None) -> Association:
    """Spearman's rho. The statistic S is, without ties, the sum of squared rank differences."""
    n = len(x)
    (a, x_ties), (b, y_ties) = _centred_ranks(x), _centred_ranks(y)
    rho = min(max(float(a @ b) / math.sqrt(float(a @ a) * float(b @ b)), -1.0), 1.0)
    largest = (n**3 - n) // 3
    s = largest * (1 - rho) / 2
    if not _use_exact(exact, True, x_ties or y_ties) or n > SPEARMAN_SERIES:
        found = t_test(rho, 1 - rho**2, n)
        return found._replace(statistic=s, ranks=Ranks(a, b, found.statistic))
    s = round(s)
    less, greater = _s_at_least(s, n), _s_at_least(largest - s, n)
    return Association(rho, float(s), less, greater, True, ranks=Ranks(a, b, None))


def kendall(x: Floats, y: Floats, exact: bool | None) -> Association:
    """Kendall's tau-b. The statistic is T, the count of concordant pairs, if exact; else z."""
    n = len(x)
    (a, x_sizes), (b, y_sizes) = _tie_groups(x), _tie_groups(y)
    x_pairs, x_triples = _tied(x_sizes)
    y_pairs, y_triples = _tied(y_sizes)
    both = _tied(_tie_groups(a * n + b)[1])[0] if x_pairs and y_pairs else 0
    pairs = math.comb(n, 2)
    scale = math.sqrt((pairs - x_pairs) * (pairs - y_pairs))
    # scipy counts the pairs quickly, but gives only tau, and takes long to import.
    from scipy.stats import kendalltau

    score = round(kendalltau(a, b, method="asymptotic" if n > 2 else "exact").statistic * scale)
    tau, discordant = score / scale, (pairs - x_pairs - y_pairs + both - score) // 2
    counts = PairCounts(discordant + score, discordant, x_pairs, y_pairs)
    if _use_exact(exact, n <= KENDALL_COUNTED, x_pairs + y_pairs > 0):
        if n > KENDALL_LIMIT:
            raise LmteachError(
                f"Kendall's exact test takes at most {KENDALL_LIMIT} pairs, not {n}. "
                "Leave out exact=True: with so many, the normal approximation is close."
            )
        less, greater = (
            float(kendalltau(a, side, method="exact", alternative="less").pvalue)
            for side in (b, -b)
        )
        return Association(tau, float(counts.concordant), less, greater, True, counts)
    # Kendall's variance under ties, written as a product for pairs plus one for triples.
    triples = math.comb(n, 3)
    variance = (pairs - x_pairs) * (pairs - y_pairs) / pairs
    variance += 2 / 3 * (triples - x_triples) * (triples - y_triples) / triples
    z, counts = score / math.sqrt(variance), counts._replace(variance=variance)
    return Association(tau, z, float(special.ndtr(z)), float(special.ndtr(-z)), False, counts)


def _use_exact(asked: bool | None, default: bool, ties: bool) -> bool:
    if asked and ties:
        warn("The data have ties, so the p-value is approximate. Leave out exact=True.")
    return not ties and (default if asked is None else asked)


def _tie_groups(values: Floats | Integers) -> tuple[Integers, Integers]:
    """Each value's place among the distinct values, and how often each of those occurs."""
    return np.unique(values, return_inverse=True, return_counts=True)[1:]


def _centred_ranks(values: Floats) -> tuple[Floats, bool]:
    """Ranks less their mean, with ties sharing their average; and whether there are ties."""
    places, sizes = _tie_groups(values)
    return (sizes.cumsum() - (sizes + len(values)) / 2)[places], len(sizes) < len(values)


def _tied(sizes: Integers) -> tuple[int, float]:
    """How many pairs, and how many triples, lie within groups of these sizes."""
    pairs = sizes * (sizes - 1) // 2
    return int(pairs.sum()), float(pairs @ (sizes - 2.0)) / 3


@cache
def _s_counts(n: int) -> Floats:
    """How many orderings of n ranks give each S, built up over the sets of ranks used so far."""
    counts = np.zeros((2**n, (n**3 - n) // 3 + 1))
    counts[0, 0] = 1
    for used in range(2**n):
        for rank in (rank for rank in range(n) if not used >> rank & 1):
            step = (rank - used.bit_count()) ** 2
            counts[used | 1 << rank, step:] += counts[used, : -step or None]
    return np.array(counts[-1])


def _s_at_least(s: int, n: int) -> float:
    """P(S ≥ s): counted, or by the Edgeworth series of Best and Roberts (1975, AS 89)."""
    if n <= SPEARMAN_COUNTED:
        return float(_s_counts(n)[s:].sum()) / math.factorial(n)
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


_TITLES = {
    "pearson": ("Pearson's product-moment correlation", "correlation", "cor"),
    "spearman": ("Spearman's rank correlation rho", "rho", "rho"),
    "kendall": ("Kendall's rank correlation tau", "tau", "tau"),
}
_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@dataclass(frozen=True, repr=False, eq=False)
class CorrelationTest(Result):
    """What `cor_test` gives.

    `x` and `y` are the complete pairs. `exact` says whether the p-value comes from the
    distribution over orderings, counted or by its series. Only Pearson's test has `df` and, from
    four pairs on, an interval; otherwise those are None.
    """

    method: str
    alternative: str
    level: float
    exact: bool
    names: tuple[str, str]
    x: Floats
    y: Floats
    estimate: float
    statistic: float
    p_value: float
    df: int | None
    conf_low: float | None
    conf_high: float | None
    pairs: PairCounts | None  # Kendall's only
    ranks: Ranks | None  # Spearman's only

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
    names, x, y = _from_formula(x, y, data) if isinstance(x, str) else _from_columns(x, y, data)
    n, fewest = len(x), 3 if method == "pearson" or exact is False else 2
    if n < fewest:
        raise LmteachError(
            f"This test needs at least {fewest} complete pairs, but {names[0]} and {names[1]} "
            f"have {n}. Check them for missing values."
        )
    sizes = _magnitude(x, names[0]), _magnitude(y, names[1])
    df = low = high = None
    if method == "pearson":
        found, df = _pearson(_centred(x, sizes[0]), _centred(y, sizes[1])), n - 2
        if n > 3:
            low, high = _fisher_interval(found.estimate, n, alternative, level)
    else:
        found = (spearman if method == "spearman" else kendall)(x, y, exact)
    one_sided = {"less": found.less, "greater": found.greater}
    p_value = one_sided.get(alternative, min(2 * found.less, 2 * found.greater, 1.0))
    numbers = found.estimate, found.statistic, p_value, df, low, high, found.pairs, found.ranks
    return CorrelationTest(method, alternative, level, found.exact, names, x, y, *numbers)


_Pairs = tuple[tuple[str, str], Floats, Floats]
_USAGE = 'Write cor_test(frame["x"], frame["y"]) or cor_test("~ x + y", data=frame).'


def _from_formula(formula: str, second: Any, data: Data | None) -> _Pairs:
    if not formula.lstrip().startswith("~") or (second is None) == (data is None):
        raise LmteachError(f"cor_test needs two columns, or a one-sided formula and data. {_USAGE}")
    variables = numeric_variables(formula, second if data is None else data)
    if len(variables) != 2:
        raise LmteachError(f"The formula needs two variables, not: {listing(variables)}. {_USAGE}")
    (x_name, x), (y_name, y) = variables.items()
    return (x_name, y_name), x.copy(), y.copy()


def _from_columns(x: Any, y: Any, data: Data | None) -> _Pairs:
    if y is None or isinstance(y, str) or data is not None:
        raise LmteachError(f"cor_test needs two columns, or a one-sided formula and data. {_USAGE}")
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
    name = values.name if isinstance(values, pd.Series) else None
    return default if name is None else str(name)


def _magnitude(values: Floats, name: str) -> float:
    """The largest absolute value, of a variable that is finite and varies."""
    low, high = float(values.min()), float(values.max())
    if math.isinf(low) or math.isinf(high):
        raise LmteachError(f"{name} holds infinite values. Correct them, or make them missing.")
    if low == high:
        raise LmteachError(
            f"{name} is constant ({low:g} in every complete pair), so it has no correlation with "
            "anything. Choose a variable, or rows, that vary."
        )
    return max(-low, high)


def _centred(values: Floats, magnitude: float) -> Floats:
    """Deviations from the mean, scaled exactly, by a power of two, so that squares fit a float."""
    deviations = values * 2.0 ** -max(math.frexp(magnitude)[1], -1000)
    for _ in range(2):  # The second pass removes the rounding error of a large mean.
        deviations -= deviations.sum() / len(values)
    return deviations


def _pearson(a: Floats, b: Floats) -> Association:
    aa, ab, bb = float(a @ a), float(a @ b), float(b @ b)
    r = ab / math.sqrt(aa * bb)
    unexplained = 1 - r**2
    if unexplained < 1e-4:  # The subtraction has lost digits that the residuals still hold.
        residuals = b - ab / aa * a
        unexplained = float(residuals @ residuals) / bb
        r = math.copysign(math.sqrt(1 - unexplained), r)
    return t_test(r, unexplained, len(a))


def _fisher_interval(r: float, n: int, alternative: str, level: float) -> tuple[float, float]:
    """The interval from atanh(r), which is nearly normal with variance 1 / (n − 3)."""
    z = math.atanh(r) if abs(r) < 1 else r * math.inf
    one_sided_level = (1 + level) / 2 if alternative == "two.sided" else level
    margin = special.ndtri(one_sided_level) / (n - 3) ** 0.5
    low = -1.0 if alternative == "less" else math.tanh(z - margin)
    return low, 1.0 if alternative == "greater" else math.tanh(z + margin)
