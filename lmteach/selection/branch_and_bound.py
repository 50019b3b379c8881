"""The best subset of every size, found without looking at most of them.

A branch is a model whose columns are either fixed or free. It stands for every subset that keeps
the fixed ones. Two bounds say how far dropping k free columns must raise its RSS:

- at least as far as dropping any one of them, and so by the k-th smallest single rise;
- by at least the sum of their squared coefficients, when the columns are scaled so that no
  eigenvalue of XᵀX is under 1. Leaving out columns never lowers the smallest eigenvalue.

A branch is cut off when it cannot beat the best subset yet found of any size. Otherwise it splits
on the free column with the largest rise, which one half fixes and the other drops. Say that the
RSS is 10, and the three free columns would raise it by 1, 2 and 50. The half that drops the third
starts at 60, and is likely to be cut off at once.

Both halves have one free column fewer, so all branches at one depth are handled as one array.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lmteach.arrays import Flags, Floats, Integers, lengths
from lmteach.progress_bar import tally

TIE = 1e-9  # Of subsets that do equally well to within this share, the first one found is kept.
_BATCH_CELLS = 2**19


class Best:
    """The best subset yet found of each size, and the RSS that another would have to beat."""

    def __init__(self, largest: int) -> None:
        self.largest = largest
        self.columns: list[list[int]] = [[] for _ in range(largest + 1)]
        self.rss = [np.nan] * (largest + 1)
        self.to_beat = np.full(max(64, largest + 1), -np.inf)  # No size out of range is wanted.
        self.to_beat[1 : largest + 1] = np.inf

    def offer(self, columns: Sequence[int], rss: float) -> None:
        size = len(columns)
        if size <= self.largest and rss < self.to_beat[size]:
            self.columns[size], self.rss[size] = list(columns), rss
            self.to_beat[size] = rss * (1 - TIE)


class _Branches(NamedTuple):
    """Branches with equally many free columns. The first axis of each array runs over them."""

    directions: Floats  # For each free column, its row of R⁻¹: what only that column reaches.
    coef: Floats  # of the free columns
    bits: Integers  # 2ʲ for each free column j
    members: Integers  # the sum of 2ʲ over the model's columns
    fixed: Integers  # how many of those columns are fixed
    rss: Floats

    def take(self, which: slice | Flags | Integers) -> "_Branches":
        return _Branches(*(part[which] for part in self))  # type: ignore[arg-type]


def branch_and_bound(inverse: Floats, effects: Floats, best: Best) -> None:
    """Put the best subsets in `best`. `inverse` is that of a triangle of at most 62 columns."""
    bits = 2 ** np.arange(len(effects), dtype=np.int64)
    inverse = inverse / lengths(inverse, axis=1)[:, None]
    inverse /= np.sqrt(np.linalg.eigvalsh(inverse @ inverse.T)[-1])
    whole = inverse, inverse @ effects, bits, bits.sum(), 0, 0.0
    with tally("branches", 'If too slow, interrupt and use method="forward"') as report:
        _search(_Branches(*(np.array([part]) for part in whole)), best, report, part_count=32)


def _search(
    branches: _Branches, best: Best, report: Callable[[int], None], part_count: int = 2
) -> None:
    """Split the branches until none is left, in parts once they are too many for one array."""
    while len(branches.rss) and branches.directions.size <= _BATCH_CELLS:
        report(len(branches.rss))
        branches = _split(branches, best)
    if not (count := len(branches.rss)):
        return
    # The most promising go first, as what they find cuts off more of the others.
    order = np.argsort(branches.rss)
    size = -(-count // part_count)
    for start in range(0, count, size):
        _search(branches.take(order[start : start + size]), best, report)


def _split(branches: _Branches, best: Best) -> _Branches:
    """Record each branch's best single drop, and give the halves that may hold a better subset."""
    directions, coef, bits, members, fixed, rss = branches
    squares = np.einsum("bij,bij->bi", directions, directions)
    rises = coef**2 / squares
    order, after = rises.argsort(axis=1), rss[:, None] + np.sort(rises, axis=1)
    # Column k of these arrays is about dropping k + 1 of the free columns.
    to_beat = best.to_beat[fixed[:, None] + np.arange(order.shape[1])[::-1]]
    for b in (after[:, 0] < to_beat[:, 0]).nonzero()[0]:
        kept = int(members[b] - bits[b, order[b, 0]])
        best.offer([j for j in range(kept.bit_length()) if kept >> j & 1], after[b, 0])
    to_beat[rss[:, None] + np.sort(coef**2, axis=1).cumsum(axis=1) >= to_beat] = -np.inf
    fixing = (after < to_beat)[:, 1:-1].any(axis=1).nonzero()[0]
    dropping = (after[:, -1:] < to_beat[:, 1:]).any(axis=1).nonzero()[0]
    parents = np.concatenate([fixing, dropping])
    free = parents[:, None], order[parents, :-1]
    halves = _Branches(
        directions[free], coef[free], bits[free], members[parents], fixed[parents], rss[parents]
    )
    halves.fixed[: len(fixing)] += 1
    dropped, largest_rise = halves.take(slice(len(fixing), None)), (dropping, order[dropping, -1])
    direction = directions[largest_rise]
    shares = np.einsum("bij,bj->bi", dropped.directions, direction) / squares[largest_rise][:, None]
    dropped.directions[:] -= shares[:, :, None] * direction[:, None]
    dropped.coef[:] -= shares * coef[largest_rise][:, None]
    dropped.members[:] -= bits[largest_rise]
    dropped.rss[:] = after[dropping, -1]
    return halves
