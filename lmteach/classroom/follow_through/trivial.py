"""Which of a student's results would make the questions after them trivial.

With r = 0 the slope is 0 and every prediction is the mean, so those answers show no method. Each
result is held against the master's own, because a 0 or a constant is sometimes the right value.
"""

from typing import Any

import numpy as np
import pandas as pd

from lmteach.fit import Fit
from lmteach.inference.covariance import Cluster

#: A value this many times too small drops out of a sum, as a zero would.
VANISHING = 1000
DIGITS = 9
#: These take no work to reach.
EASY_VALUES = {0, 1, -1, np.inf, -np.inf}
#: The rank correlation above which one column is taken for a transform of another.
SAME_ORDER = 0.95


def is_trivial(value: Any, right: Any, data: pd.DataFrame) -> bool:
    """Whether `value` has lost the variety that the `right` value has, or is not from the `data`.

    >>> [is_trivial(r, 0.77, None) for r in (0.0, 1.0, -1.0, float("nan"), 0.5)]
    [True, True, True, True, False]
    >>> is_trivial([2.5, 2.5], [0.6, 0.8], None), is_trivial(0, 1, None)
    (True, False)
    """
    if isinstance(right, Fit):
        is_flat = value.rank < min(right.rank, 2) or vanishes(value.sigma, right.sigma)
        return is_flat or _is_trivial_table(value.data, right.data, data)
    if isinstance(right, pd.DataFrame):
        return _is_trivial_table(value, right, data)
    if isinstance(right, Cluster):
        return False
    actual, expected = _distinct(value), _distinct(right)
    if len(actual) <= 1 and len(expected) > 1:
        return True
    return len(actual - EASY_VALUES) < len(expected - EASY_VALUES) / 2


def vanishes(value: Any, right: Any) -> bool:
    """Whether numbers are so much smaller than the right ones that they act as zeros."""
    try:
        actual, expected = (np.abs(np.asarray(v, float)).max(initial=0) for v in (value, right))
    except (TypeError, ValueError):
        return False
    return bool(actual * VANISHING < expected)


def is_undefined(value: Any, right: Any) -> bool:
    """Whether an answer has become missing or infinite, which any wrong code can match."""
    try:
        actual, expected = (np.isfinite(np.asarray(v, float)).all() for v in (value, right))
    except (TypeError, ValueError):
        return False
    return bool(expected and not actual)


def _is_trivial_table(table: pd.DataFrame, right: pd.DataFrame, data: pd.DataFrame) -> bool:
    """Whether a table has under half the rows, or a column that is flat, redundant or made up."""
    shared = [name for name in right.columns if name in table.columns]
    if len(table) < len(right) / 2 or any(is_trivial(table[n], right[n], data) for n in shared):
        return True
    actual, expected = (t[shared].select_dtypes("number") for t in (table, right))
    numeric = actual.columns.intersection(expected.columns)
    if _rank(actual[numeric]) < min(_rank(expected[numeric]), len(table) - 1):
        return True
    given = [name for name in numeric if name in data and right[name].isin(data[name]).mean() > 0.5]
    return bool(given) and _is_made_up(table[given], data[given])


def _is_made_up(table: pd.DataFrame, data: pd.DataFrame) -> bool:
    """Whether most rows are not the data's own, even allowing for other units or a transform."""
    rows = set(data.itertuples(index=False, name=None))
    if sum(row in rows for row in table.itertuples(index=False, name=None)) >= len(table) / 2:
        return False
    return not all(
        column.eq(data[name]).sum() >= len(table) / 2
        or abs(column.corr(data[name], "spearman")) > SAME_ORDER
        for name, column in table.items()
    )


def _rank(table: pd.DataFrame) -> int:
    correlations = table.corr().fillna(0).to_numpy()
    return int(np.linalg.matrix_rank(correlations, 10.0**-DIGITS)) if correlations.size else 0


def _distinct(value: Any) -> set[float | str]:
    """The different values in something, with rounding error ignored, and missing ones left out."""
    if isinstance(value, dict):
        return _distinct(list(value.values()))
    if isinstance(value, list | tuple | set):
        return set[float | str]().union(*map(_distinct, value))
    items = pd.unique(np.asarray(value).ravel()).tolist()
    return {
        float(f"{item:.{DIGITS}g}") if isinstance(item, int | float) else str(item)
        for item in items
        if not pd.isna(item)
    }
