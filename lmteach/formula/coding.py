"""How a factor becomes columns: R's four contrasts, and one indicator for each level."""

from typing import NamedTuple

import numpy as np

from lmteach.arrays import Floats, Integers
from lmteach.formula.curves import orthogonalise

CONTRASTS = ("treatment", "sum", "helmert", "poly")


class Coding(NamedTuple):
    """One factor's columns in one term."""

    kind: str  # one of CONTRASTS, or "indicator"
    suffixes: list[str]
    matrix: Floats  # a row for each column, a column for each level

    def columns(self, codes: Integers) -> Floats:
        return self.matrix.take(codes, axis=1)


def code_factor(levels: list[str], kind: str) -> Coding:
    """R's `contr.treatment`, `contr.sum`, `contr.helmert` or `contr.poly`, transposed.

    >>> code_factor(["a", "b", "c"], "sum").matrix
    array([[ 1.,  0., -1.],
           [ 0.,  1., -1.]])
    """
    size = len(levels)
    if kind == "indicator":
        return Coding(kind, levels, np.eye(size))
    if kind == "treatment":
        return Coding(kind, levels[1:], np.eye(size - 1, size, 1))
    numbers = np.arange(1, size)
    if kind == "poly":
        matrix = orthogonalise(np.arange(size, dtype=float) - (size - 1) / 2, size - 1)[0][1:]
        matrix[np.abs(matrix) < 1e-15] = 0  # rounding error, which would differ between machines
        return Coding(kind, [".L", ".Q", ".C", *(f"^{k}" for k in numbers[3:])][: size - 1], matrix)
    if kind == "sum":
        matrix = np.eye(size - 1, size)
        matrix[:, -1] = -1
    else:
        matrix = np.eye(size - 1, size, 1) * numbers[:, None] - np.tri(size - 1, size)
    return Coding(kind, [str(k) for k in numbers], matrix)
