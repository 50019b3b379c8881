"""The table [X y], built and folded a block of rows at a time, so that it is never held whole."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from lmteach import solve
from lmteach.arrays import Floats, Integers
from lmteach.formula.design import CodedTerm, Design
from lmteach.formula.values import Factor, Value
from lmteach.model.weights import Weights
from lmteach.progress_bar import batches

BLOCK_CELLS = 2**17  # a megabyte, which stays in the processor's cache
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

    def folded(self) -> tuple[Floats, Floats]:
        """The triangle of the shifted [X y], and the shift.

        Shifting needs a first column of ones, so one is added to a model without an intercept.
        """
        width = len(self.design.names) + 2 - self.design.first_slope
        if by_cells := _fold_by_cells(self, width):
            return by_cells
        triangle, shift = np.zeros((width, width), order="F"), np.zeros(width)
        for stretch, block in self.blocks(shift):
            if stretch.start == 0:  # The first block sets the shift, and later ones come shifted.
                shift[:] = _shift(block, self.weights.array[stretch])
                block -= shift[:, None]
            triangle = _fold(triangle, self.weights.scale(block, stretch).T)
        return triangle, shift


def _fold(triangle: Floats, rows: Floats) -> Floats:
    """`solve.fold`, with the panel size that is quickest at this width."""
    width = len(triangle)
    return solve.fold(triangle, rows, panel=32 if width > 100 else 16 if width > 40 else 6)


def triangle_of(matrix: Floats) -> Floats:
    """The R of a matrix's QR decomposition."""
    width = matrix.shape[1]
    triangle = np.zeros((width, width), order="F")  # LAPACK copies an array in any other order
    for rows in batches(len(matrix), BLOCK_CELLS // 64, "rows"):
        triangle = _fold(triangle, np.array(matrix[rows], order="F"))
    return triangle


def _shift(block: Floats, weights: Floats) -> Floats:
    # The first block of a long table may hold only rows of weight 0.
    return solve.choose_shift(block.T, weights if weights.any() else np.ones(len(weights)))


def _fold_by_cells(rows: Rows, width: int) -> tuple[Floats, Floats] | None:
    """The same triangle, found from fewer rows. It is None if that would not be quicker.

    Rows with the same levels form a cell. A rotation turns a cell of m rows into √m times its mean
    row, and deviations from that mean, which are zero in the factors' columns. That saves work when
    most columns come from factors alone.
    """
    if rows.size * width < BLOCK_CELLS:
        return None
    design, weights = rows.design, rows.weights
    added_ones = 0 if design.intercept else 1
    grouped = [term for term in design.terms if all(term.codings.values())]
    varying = [term for term in design.terms if not all(term.codings.values())]
    columns = [added_ones + j for term in varying for j in range(width)[term.columns]] + [width - 1]
    if not grouped or 2 * len(columns) > width:
        return None
    cell, examples = _cells(rows, grouped)
    if 6 * len(examples) > rows.size:
        return None
    blocks = [term.block(rows.variables) for term in varying]
    table = np.vstack([np.ones(rows.size), *blocks, rows.target])
    deviations = table[1:]
    totals = np.bincount(cell, weights.given).astype(float)
    means = np.ones((width, len(examples)))
    means[added_ones:-1] = design.matrix(rows.variables, len(examples), examples).T
    shift = _shift(means, totals)
    shift[columns] = _shift(table, weights.array)[1:]
    means -= shift[:, None]
    means[columns] = 0
    for j, column in zip(columns, deviations, strict=True):
        column -= shift[j]
        for _ in range(2):  # The second pass takes out the rounding error of the first.
            mean = np.bincount(cell, weights.array * column) / np.where(totals, totals, 1)
            means[j] += mean
            column -= mean.take(cell)
    triangle = np.zeros((width, width), order="F")
    triangle[np.ix_(columns, columns)] = triangle_of(weights.scale(deviations).T)
    return _fold(triangle, (means * np.sqrt(totals)).T), shift


def _cells(rows: Rows, terms: list[CodedTerm]) -> tuple[Integers, Integers]:
    """Each row's cell, and one row from each cell."""
    cell, count = np.zeros(rows.size, dtype=np.intp), 1
    for name in {name: None for term in terms for name in term.codings}:
        factor = rows.variables[name]
        assert isinstance(factor, Factor)
        cell *= len(factor.levels)
        cell += factor.codes
        count *= len(factor.levels)
        if count > rows.size:
            distinct, cell = np.unique(cell, return_inverse=True)
            count = len(distinct)
    examples = np.full(count, -1)
    examples[cell] = np.arange(rows.size)
    return (np.cumsum(examples >= 0) - 1).take(cell), examples[examples >= 0]
