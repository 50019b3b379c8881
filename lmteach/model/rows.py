"""The table [X y], built a block of rows at a time, so that no step holds the design matrix."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from lmteach.arrays import Floats
from lmteach.formula.design import Design
from lmteach.formula.values import Value
from lmteach.model.weights import Weights
from lmteach.progress_bar import batches

BLOCK_CELLS = 2**17  # a megabyte, which stays in the processor's cache
SMALLEST_BLOCK = BLOCK_CELLS // 64  # rows
Blocks = Iterator[tuple[slice, Floats]]


@dataclass(frozen=True)
class Rows:
    """The rows of a least-squares problem.

    Each block comes with the slice of rows that it covers. A block is stored transposed, so
    `block[j]` is a stretch of column j. The next block overwrites it.
    """

    design: Design
    variables: Mapping[str, Value]
    target: Floats  # the response, less any offset
    weights: Weights

    @property
    def size(self) -> int:
        return len(self.target)

    def blocks(self, shift: Floats | None = None, cells: int = BLOCK_CELLS) -> Blocks:
        """Blocks of [X y], with `shift` taken off the columns.

        If `shift` has one entry more than [X y] has columns, a column of ones is put first.
        """
        width = len(self.design.names) + 1
        shifts = np.zeros((width, 1)) if shift is None else shift[:, None]
        ones, width = len(shifts) - width, len(shifts)
        block = np.empty((width, 0))
        for rows in batches(self.size, max(cells // width, cells // 64), "rows"):
            if block.shape[1] != rows.stop - rows.start:
                block = np.empty((width, rows.stop - rows.start))
            X, x_shifts = block[ones:], shifts[ones:]
            block[: ones + self.design.first_slope] = 1
            for term in self.design.terms:
                place = term.columns
                np.subtract(term.block(self.variables, rows), x_shifts[place], out=X[place])
            np.subtract(self.target[rows], shifts[-1], out=block[-1])
            yield rows, block

    def times(self, shift: Floats, coef: Floats) -> Floats:
        """The shifted X times a coefficient for each column, worked out a term at a time."""
        total = np.full(self.size, coef[0] if self.design.intercept else 0.0)
        for term in self.design.terms:
            own, centre = coef[term.columns], shift[term.columns, None]
            if factor := term.lone_factor(self.variables):
                coding, codes = factor
                total += np.einsum("i,ij", own, coding.matrix - centre).take(codes)
                continue
            for rows in batches(self.size, max(256, BLOCK_CELLS // 4 // len(own)), "rows"):
                total[rows] += np.einsum("i,ij", own, term.block(self.variables, rows) - centre)
        return total
