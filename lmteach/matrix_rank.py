"""The rank of a user's matrix."""

import re
from typing import Any

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError
from lmteach.formula.columns import read_column
from lmteach.formula.design import MAX_COLUMNS
from lmteach.formula.frame import numeric_array
from lmteach.solve import independent_columns

_NAMES_A_POWER = re.compile(r"I\(.+\^\d+\)|I\((.+)( \* \1)+\)|poly\(")


def rank(X: Any) -> int:
    """How many columns `lm` would keep. R's `qr(X)$rank`.

    In a data frame from `model_matrix`, a name such as `I(x^3)` marks a power, as it does in `lm`.

    >>> rank([[1, 1, 2], [1, 2, 3], [1, 3, 4], [1, 5, 6]])
    2
    """
    is_plain = isinstance(X, np.ndarray) and X.dtype == float and X.ndim == 2 and X.size
    if is_plain and X.shape[1] <= MAX_COLUMNS and np.isfinite(X).all():
        return len(independent_columns(np.asarray(X)))
    try:
        table = pd.DataFrame(X)
    except (ValueError, TypeError):
        raise LmteachError(
            "X must be a matrix: a data frame, a 2-D array or a list of rows."
        ) from None
    if table.shape[1] > MAX_COLUMNS:
        raise LmteachError(f"X has {table.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if table.empty:
        return 0
    values = [
        (f"Column {name}", read_column(column, f"Column {name}")) for name, column in table.items()
    ]
    matrix = np.array([numeric_array(value, name) for name, value in values]).T
    if not (finite := np.isfinite(matrix).all(axis=0)).all():
        raise LmteachError(f"{values[finite.argmin()][0]} has missing or infinite values.")
    rounding = np.array([getattr(value, "rounding", 0) for _, value in values])
    tolerance = np.array([0.0 if _NAMES_A_POWER.search(name[:500]) else 1 for name, _ in values])
    return len(independent_columns(matrix, rounding, tolerance))
