"""Allowing for the number of tests in a family, in their p-values and in their intervals.

The single-step method and Tukey's both refer each t statistic to the distribution of the largest.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike
from scipy import special

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, require_level
from lmteach.inference.hypothesis import Estimates, t_multiplier, t_tails
from lmteach.progress_bar import batches, each

Tail = Callable[[Floats], Floats]

# Korobov lattices as (most dimensions served, prime, primitive root). Each root had the least
# worst-case integration error, P2, in a random search.
LATTICES = (
    (4, 131071, 83470),
    (6, 524287, 74128),
    (12, 2097143, 1506540),
    (np.inf, 8388593, 4619341),
)
LONGEST_LAG = 2**16
STEPWISE = ("none", "bonferroni", "holm", "BH")
MAX_SINGLE_STEP = 500


def critical_t(tail: Tail, level: float, tests: int, df: float) -> float:
    """Invert `tail`. The answer lies between the unadjusted value and Bonferroni's."""
    from scipy.optimize import brentq

    low, high = -special.stdtrit(df, (1 - level) / np.array([2, 2 * tests]))
    return float(brentq(lambda t: 1 - level - float(tail(np.array(t))), low / 2, 2 * high))


def max_t_tail(factor: Floats, df: int) -> Tail:
    """The function P(max |T| ≥ |t|), which gives the single-step p-values of R's `multcomp`.

    T is multivariate t with correlation `factor @ factor.T`, which may be singular. In r
    dimensions, max |T| = length × cos(angle from T's direction to the nearest row of `factor`),
    and length² / r is F(r, df). Only the angle needs numerical integration, and one histogram of
    it serves every statistic.

    >>> max_t_tail(np.eye(3), 10)(np.array([2.0])).round(3)
    array([0.192])
    """
    axes = _distinct_axes(factor)
    k, r = axes.shape
    if r == 1:
        return partial(t_tails, df=df)
    angles, mass = _plane_angles(axes) if r == 2 else _nearest_angles(axes)
    return partial(_tail, k, r, df, angles, mass)


def _tail(k: int, r: int, df: int, angles: Floats, mass: Floats, t: Floats) -> Floats:
    t = np.minimum(np.abs(t), 1e100)  # Its square must not overflow.
    raw = t_tails(t, df)
    p = special.fdtrc(r, df, (t[..., None] / np.cos(angles)) ** 2 / r) @ mass
    return np.asarray(np.clip(p, raw, np.minimum(k * raw, 1)))


def _distinct_axes(factor: Floats) -> Floats:
    """The rows without repeats, in principal coordinates that only their correlation decides."""
    repeats = np.tril(np.abs(factor @ factor.T) > 1 - 1e-12, -1).any(axis=1)
    # Unequal weights split tied singular values, whose vectors rounding would otherwise choose.
    weights = np.geomspace(1, 1.1, np.count_nonzero(~repeats))[:, None]
    u, s, _ = np.linalg.svd(factor[~repeats] * weights, full_matrices=False)
    signs = np.copysign(1, np.sin(np.arange(1, len(u) + 1)) @ u)
    axes: Floats = (u * s * signs / weights)[:, s > 1e-7]
    return axes


def _plane_angles(axes: Floats) -> tuple[Floats, Floats]:
    """In a plane the angle is uniform up to halfway to the next axis: nodes and their weights."""
    bearings = np.sort(np.arctan2(*axes.T) % np.pi)
    gaps = np.diff(bearings, append=bearings[0] + np.pi)
    nodes, weights = special.roots_sh_legendre(8 + 80 // len(axes))
    return np.outer(gaps / 2, nodes).ravel(), np.outer(gaps / np.pi, weights).ravel()


@cache
def _lattice_normals(prime: int, root: int) -> Floats:
    """Normal scores of root⁰, root¹, … mod prime. Each coordinate of the lattice is a run of them.

    The second half of the cycle mirrors the first, so a run need only be half as long.
    """
    powers, needed = np.ones(1, dtype=np.int64), prime // 2 + LONGEST_LAG
    while (done := len(powers)) < needed:
        powers = np.append(powers, powers[: needed - done] * pow(root, done, prime) % prime)
    return special.ndtri(powers / prime)


def _nearest_angles(axes: Floats) -> tuple[Floats, Floats]:
    """A histogram of the angle between a uniformly random direction and the nearest axis."""
    k, r = axes.shape
    prime, root = next((prime, root) for most, prime, root in LATTICES if r <= most)
    runs = sliding_window_view(_lattice_normals(prime, root), prime // 2)
    # Regular lags would repeat any flaw of the lattice all along the later coordinates.
    lags = [j if j < 12 else 12 + pow(j, 5, 65519) for j in range(r)]  # All different.
    edges = np.linspace(0, np.pi / 2, int(100 * np.sqrt(r)))
    middles = edges[1:] - edges[1] / 2
    counts = np.zeros(len(middles))
    block = min(max(2**16 // k, 512), 8192)  # Few enough to stay in the processor's cache.
    for batch in batches(prime // 2, block, "directions"):
        z = runs[lags, batch]
        along = axes @ z
        cosines = np.abs(along, out=along).max(axis=0) / np.sqrt(np.einsum("ij,ij->j", z, z))
        bins = (np.arccos(np.minimum(cosines, 1)) / edges[1]).astype(int)
        counts += np.bincount(bins, minlength=len(counts))

    # Small p-values come from small angles, which few directions hit. There, take the exact area
    # of a ring round each axis, times the share of the ring that no other axis is nearer to.
    count = max(prime // (128 * k), 4)
    borders = [
        _border_angles(axes, j, runs[lags, j * count : (j + 1) * count])
        for j in each(range(k), "hypotheses")
    ]
    share = 1 - np.searchsorted(np.sort(borders, axis=None), middles) / (k * count)
    caps = k * special.betainc((r - 1) / 2, 0.5, np.sin(edges) ** 2)
    rare = caps[1:] < 1 / 64
    mass = np.diff(caps) * share * rare
    mass[~rare] = counts[~rare] * (1 - mass.sum()) / counts[~rare].sum()
    return middles[mass > 0], mass[mass > 0]


def _border_angles(axes: Floats, j: int, z: Floats) -> Floats:
    """How far one can turn from axis j towards each column of z before another axis is nearer."""
    others = np.delete(axes, j, axis=0)
    across = z - np.outer(axes[j], axes[j] @ z)
    gain, correlation = others @ across, (others @ axes[j])[:, None]
    steepest = np.maximum(gain / (1 - correlation), -gain / (1 + correlation)).max(axis=0)
    return np.asarray(np.arctan2(np.linalg.norm(across, axis=0), steepest))


@lru_cache(maxsize=32)
def tukey_tail(means: int, df: float) -> Tail:
    """The tail of the largest pairwise |t|: R's `ptukey(sqrt(2) * t, lower.tail = FALSE)`.

    It is a smooth, bounded multiple of the tail of a single t, so a polynomial gives it to the same
    relative accuracy however small the p-value is.

    >>> tukey_tail(3, 12)(np.array([3.5 / np.sqrt(2)])).round(5)
    array([0.07])
    """
    far = 20.0  # From here on no two pairs are extreme together, and the multiple is constant.

    def log_multiple_known_sigma(t: Floats) -> Floats:
        gap = np.sqrt(2) * t[:, None]
        top = gap / 2 + np.arange(-8, 9, 0.1)  # The largest mean.
        below = special.ndtr(top)
        some_far_below = -np.expm1(
            special.xlog1py(means - 1, -np.minimum(special.ndtr(top - gap) / below, 1))
        )
        density = means * below ** (means - 1) * np.exp(-(top**2) / 2) / np.sqrt(2 * np.pi)
        tail: Floats = 0.1 * (density * some_far_below).sum(axis=1)
        return np.log(tail / (2 * special.ndtr(-t)))

    known_sigma = Chebyshev.interpolate(log_multiple_known_sigma, 240, (0, far))

    def log_multiple(squeezed: Floats) -> Floats:
        """Average over s = σ̂ / σ, on a grid of log s centred where the single tail has its mass."""
        t = 5 * squeezed[:, None] / (1 - squeezed[:, None])
        spread = 1 / np.sqrt(2 * df)
        steps = np.arange(-9 * spread - 20 / df, 12 * spread, min(spread / 2, 0.04))
        log_s = steps - np.log1p(t**2 / df) / 2
        scaled = t * np.exp(log_s)
        weights = df * (log_s - np.expm1(2 * log_s) / 2) + special.log_ndtr(-scaled)
        multiples = np.exp(known_sigma(np.minimum(scaled, far)))
        average: Floats = (special.softmax(weights, axis=1) * multiples).sum(axis=1)
        return np.log(average)

    multiple = Chebyshev.interpolate(log_multiple, 200, (0, 1))
    return lambda t: np.minimum(2 * special.stdtr(df, -t) * np.exp(multiple(1 - 5 / (t + 5))), 1)


def adjust_p(p: ArrayLike, method: str) -> Floats:
    """Adjust p-values for their number, as R's `p.adjust`. Missing ones do not count.

    >>> adjust_p([0.01, 0.04, 0.03], "holm")
    array([0.03, 0.06, 0.06])
    """
    adjusted = np.array(p, dtype=float)
    k = np.count_nonzero(~np.isnan(adjusted))
    order, place = np.argsort(adjusted)[:k], np.arange(k)
    if method == "bonferroni":
        adjusted *= k
    elif method == "holm":
        adjusted[order] = np.maximum.accumulate(adjusted[order] * (k - place))
    elif method == "BH":
        adjusted[order[::-1]] = np.minimum.accumulate(adjusted[order[::-1]] * k / (k - place))
    return adjusted.clip(max=1)


class Family:
    """Tests that are adjusted together. `p_value` holds their adjusted p-values.

    The single-step method calls `factor`, for a square root of the estimates' covariance.
    """

    def __init__(self, tests: Estimates, adjust: str, factor: Callable[[], Floats]) -> None:
        self.tests, self.adjust, self._tail = tests, adjust, None
        count, tested = len(tests.labels), tests.std_error > 0  # A test that is NaN does not count.
        if adjust == "single-step" and count > MAX_SINGLE_STEP:
            raise LmteachError(
                f"There are {count:,} hypotheses, and the limit for the single-step adjustment is "
                f'{MAX_SINGLE_STEP}. Use adjust="holm", or Tukey\'s method in pairwise().'
            )
        if adjust == "single-step" and tested.any():
            self._tail = max_t_tail(factor()[tested] / tests.std_error[tested, None], tests.df)
        elif adjust == "tukey" and tests.df:
            means = math.isqrt(2 * count) + 1  # m means make m(m − 1) / 2 pairs.
            self._tail = tukey_tail(means, tests.df)
        self.p_value = (
            self._tail(np.abs(tests.statistic)) if self._tail else adjust_p(tests.p_value, adjust)
        )

    def multiplier(self, level: float) -> float:
        """How many standard errors each interval reaches. Holm and BH fall back on Bonferroni."""
        require_level(level)
        count = 1 if self.adjust == "none" else len(self.tests.labels)
        if self._tail:
            return critical_t(self._tail, level, count, self.tests.df)
        return t_multiplier(1 - (1 - level) / count, self.tests.df)
