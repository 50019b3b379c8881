"""The largest of several correlated t statistics, which single-step p-values refer to."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from lmteach.arrays import Floats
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


def critical_t(tail: Tail, level: float, tests: int, df: float) -> float:
    """Invert `tail` on ever finer grids, between the unadjusted and Bonferroni's value."""
    low, high = -special.stdtrit(df, (1 - level) / np.array([2, 2 * tests]))
    for _ in range(4):
        grid = np.geomspace(low, high, 16)
        coverage = 1 - tail(grid)
        above = np.searchsorted(coverage[1:-1], level) + 1
        low, high = grid[above - 1], grid[above]
    return float(np.interp(level, coverage, grid))


def max_t_tail(factor: Floats, df: float) -> Tail:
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
        angles, mass = np.zeros(1), np.ones(1)
    else:
        angles, mass = _plane_angles(axes) if r == 2 else _nearest_angles(axes)
    return partial(_tail, k, r, df, angles, mass)


def _tail(k: int, r: int, df: float, angles: Floats, mass: Floats, t: Floats) -> Floats:
    t = np.minimum(np.abs(t), 1e100)  # Its square must not overflow.
    raw = 2 * special.stdtr(df, -t)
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
    angles: Floats = np.arctan2(np.linalg.norm(across, axis=0), steepest)
    return angles
