"""Orthogonal polynomials, for `poly` and for ordered factors.

Multiply the last column by x, take away its overlap with every earlier column, and scale what
is left to length 1. The overlaps are a recipe that gives the same polynomials at new points.
"""

import numpy as np

from lmteach.arrays import Floats, lengths


def orthogonalise(x: Floats, degree: int) -> tuple[Floats, Floats]:
    """The polynomials of degree 0 to `degree` at x, one in each row, and their recipe."""
    basis, recipe = np.ones((degree + 1, len(x))), np.zeros((degree + 1, degree + 1))
    recipe[0, 0] = np.sqrt(len(x))
    basis[0] /= recipe[0, 0]
    for k in range(1, degree + 1):
        column = x * basis[k - 1]
        for _ in range(2):  # the second pass removes the rounding error of the first
            overlap = basis[:k] @ column
            column -= overlap @ basis[:k]
            recipe[k, :k] += overlap
        recipe[k, k] = lengths(column)
        basis[k] = column / recipe[k, k]
    return basis, recipe


def follow_recipe(x: Floats, recipe: Floats) -> Floats:
    """The same polynomials at any points."""
    basis = np.full((len(recipe), len(x)), 1 / recipe[0, 0])
    for k in range(1, len(recipe)):
        basis[k] = (x * basis[k - 1] - recipe[k, :k] @ basis[:k]) / recipe[k, k]
    return basis
