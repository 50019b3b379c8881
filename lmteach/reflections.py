"""The whole QR decomposition, with R's signs, for those who ask. A fit never needs it."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from lmteach.arrays import Floats, Integers
from lmteach.problem import Problem


class QR(NamedTuple):
    """The thin factors of the (weighted) design matrix, without its aliased columns."""

    Q: Floats
    R: Floats


class Reflections:
    """Householder's reflections of the kept columns, on the rows of positive weight."""

    def __init__(self, problem: Problem, kept: Integers) -> None:
        X = problem.design.matrix(problem.variables, problem.size)
        table = problem.weighted(np.vstack([X.T[kept], problem.target]))
        if problem.weights is not None:
            table = table[:, problem.weights > 0]
        self.rank, self.mirrors, self.y = len(kept), table[:-1].T, table[-1]
        if self.rank:
            self.mirrors, self.scales = lapack.dgeqrf(self.mirrors)[:2]

    def factors(self) -> QR:
        Q = lapack.dorgqr(self.mirrors, self.scales)[0] if self.rank else self.mirrors
        return QR(Q, np.triu(self.mirrors[: self.rank]))

    def effects(self) -> Floats:
        if not self.rank:
            return np.asarray(self.y)
        rotated: Floats = lapack.dormqr("L", "T", self.mirrors, self.scales, self.y[:, None], 64)[0]
        return rotated.ravel()
