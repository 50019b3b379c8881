"""Shifting and folding all of a problem's rows, with a fast path for factors."""

import numpy as np

from lmteach import solve
from lmteach.arrays import Floats, Integers
from lmteach.formula.design import CodedTerm
from lmteach.formula.values import Factor
from lmteach.model.rows import BLOCK_CELLS, SMALLEST_BLOCK, Rows
from lmteach.progress_bar import batches


def fold(triangle: Floats, rows: Floats) -> Floats:
    """`solve.fold`, with the panel size that is quickest at this width."""
    width = len(triangle)
    return solve.fold(triangle, rows, panel=32 if width > 100 else 16 if width > 40 else 6)


def empty_triangle(width: int) -> Floats:
    return np.zeros((width, width), order="F")  # LAPACK copies an array in any other order


def triangle_of(matrix: Floats) -> Floats:
    """The R of a matrix's QR decomposition."""
    triangle = empty_triangle(matrix.shape[1])
    for rows in batches(len(matrix), SMALLEST_BLOCK, "rows"):
        triangle = fold(triangle, np.array(matrix[rows], order="F"))
    return triangle


def fold_all(rows: Rows) -> tuple[Floats, Floats]:
    """The triangle of the shifted [X y], and the shift.

    Shifting needs a first column of ones, so one is added here to a model without an intercept.
    """
    width = len(rows.design.names) + 2 - rows.design.first_slope
    return _fold_by_cells(rows, width) or _fold_by_blocks(rows, width)


def _shift(block: Floats, weights: Floats) -> Floats:
    # The first block of a long table may hold only rows of weight 0.
    return solve.choose_shift(block.T, weights if weights.any() else np.ones(len(weights)))


def _fold_by_blocks(rows: Rows, width: int) -> tuple[Floats, Floats]:
    triangle, shift = empty_triangle(width), np.zeros(width)
    for stretch, block in rows.blocks(shift):
        if stretch.start == 0:  # The first block sets the shift, and later ones come shifted.
            shift[:] = _shift(block, rows.weights.of(stretch))
            block -= shift[:, None]
        triangle = fold(triangle, rows.weights.scale(block, stretch).T)
    return triangle, shift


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

    def cell_means(column: Floats) -> Floats:
        return np.asarray(np.bincount(cell, weights.times(column)) / np.where(totals, totals, 1))

    means = np.ones((width, len(examples)))
    means[added_ones:-1] = design.matrix(rows.variables, len(examples), examples).T
    shift = _shift(means, totals)
    shift[columns] = _shift(table, weights.array)[1:]
    means -= shift[:, None]
    means[columns] = 0
    for j, column in zip(columns, deviations, strict=True):
        column -= shift[j]
        for _ in range(2):  # The second pass takes out the rounding error of the first.
            mean = cell_means(column)
            means[j] += mean
            column -= mean.take(cell)
    within = triangle_of(weights.scale(deviations).T)
    triangle = empty_triangle(width)
    triangle[np.ix_(columns, columns)] = within
    return fold(triangle, (means * np.sqrt(totals)).T), shift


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
