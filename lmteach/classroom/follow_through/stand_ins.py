"""A student's results in the form that the master's code expects, and which of them may be used.

A result is trivial if it leaves the later questions with no method to show: with r = 0 the slope
is 0, and every prediction is the mean. Each result is compared with the master's own, because a 0
or a constant is sometimes the right value.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from lmteach.classroom.data_files import from_text
from lmteach.classroom.runner.packing import AT_THE_END, unpack
from lmteach.fit import Fit, lm
from lmteach.inference.covariance import Cluster

#: A master may hand text to `query` or a formula, where brackets or quotes could make it code.
RISKY = re.compile(r"[^\w .,:+*/~%<>-]|__")
#: The kinds of result that are followed whatever they were called.
FOLLOWED_UNNAMED = (pd.DataFrame, Fit, Cluster)
#: A value this many times too small drops out of a sum, as a zero would.
VANISHING = 1000
#: These take no work to reach.
EASY_VALUES = {0, 1, -1, np.inf, -np.inf}
#: The rank correlation above which one column is taken for a transform of another.
SAME_ORDER = 0.95


@dataclass(frozen=True, eq=False)
class StandIn:
    """One of the student's results, under their own name for it, or else a description."""

    name: str
    value: Any


class Results:
    """What a student had in each question. `data` is the text of their data file.

    The `texts` are untrusted, and pandas raises many kinds of error. What fails is not followed.
    """

    def __init__(self, texts: dict[str, str], data: str) -> None:
        self._data, self.table = data, from_text(data)
        self._packed = {question: json.loads(text) for question, text in texts.items()}
        self._made = cache(self._unpack_made)

    def named(self, question: str, name: str) -> Any:
        """The packed value of the student's variable. It may be set further down than we set it."""
        entries = [*self._packed.get(question, []), *self._packed.get(AT_THE_END, [])]
        return next((p for other, p in entries if other == name and p is not None), None)

    def used(self, question: str, right: Any) -> list[StandIn]:
        """The tables, fits or clusters of a question that could do the job of `right`.

        The most like it come first.
        """
        distances = {}
        for other in self._made(question):
            with suppress(Exception):
                distances[other] = _distance(self.conform(other.value, right), right)
        return sorted(distances, key=lambda other: distances[other])

    def _unpack_made(self, question: str) -> list[StandIn]:
        made = []
        for name, packed in self._packed.get(question, []):
            with suppress(Exception):
                if packed.keys() & {"table", "fit", "cluster"}:
                    value = unpack(_disarmed(packed, self._data))
                    label = name if name.isidentifier() else f"unnamed {type(value).__name__}"
                    made.append(StandIn(label, value))
        return made

    def restore(self, packed: Any, right: Any) -> Any:
        """One packed value in the form of `right`. It raises if there is no such form."""
        labels = [*right.index] if isinstance(right, pd.Series | pd.DataFrame) else []
        known = f"{self._data} {right} {labels}"
        return self.conform(unpack(_disarmed(packed, known)), right)

    def conform(self, value: Any, right: Any) -> Any:
        """`value` in the form of `right`. A predictor that they made takes the master's name."""
        if not (isinstance(value, Fit) and isinstance(right, Fit)):
            return _conform(value, right)
        theirs = [term for term in value.terms if term not in right.terms]
        ours = [term for term in right.terms if term not in value.terms]
        if ours and all(term.isidentifier() and term not in self.table for term in ours):
            with suppress(KeyError, ValueError):
                names = dict(zip(theirs, ours, strict=True))
                data = value.data.join(value.model_matrix[theirs].rename(columns=names))
                terms = " + ".join(names.get(term, term) for term in value.terms)
                renamed = lm(f"{_response(value)} ~ {terms}", data, weights=value.weights)
                return renamed if same(renamed.residuals, value.residuals) else value
        return value


def same(value: Any, right: Any) -> bool:
    """Whether two results differ by no more than rounding error."""
    if isinstance(right, Fit | Cluster):
        return fingerprint(value) == fingerprint(right)
    if isinstance(right, pd.DataFrame):
        return all(name in value and same(value[name], right[name]) for name in right.columns)
    if isinstance(right, pd.Series) and _layout(value) != _layout(right):
        return False
    try:
        actual, expected = np.asarray(value, float), np.asarray(right, float)
    except (TypeError, ValueError):
        return str(np.asarray(value, object).tolist()) == str(np.asarray(right, object).tolist())
    noise = 1e-12 * np.abs(expected[np.isfinite(expected)]).max(initial=0)
    same_shape = actual.shape == expected.shape
    return same_shape and np.allclose(actual, expected, 1e-9, noise, equal_nan=True)


def fingerprint(value: Any) -> object:
    """A few numbers that are equal for two tables, fits or sets of clusters that are the same."""
    if isinstance(value, Fit):
        return value.nobs, f"{value.rss:.8e} {np.nansum(value.coef.to_numpy()):.8e}"
    if isinstance(value, pd.DataFrame):
        return value.shape, f"{np.nansum(value.select_dtypes('number').to_numpy(float)):.9e}"
    return pd.factorize(np.asarray(value.labels))[0].tobytes() if isinstance(value, Cluster) else 0


def _layout(column: "pd.Series[Any]") -> tuple[list[Any], list[Any]]:
    """A column's labels, and the order of its levels, which sets a factor's baseline."""
    return column.index.tolist(), list(getattr(column.dtype, "categories", []))


def _conform(value: Any, right: Any) -> Any:
    """`value` in the form of `right`: an interval may be a tuple where the master has an array."""
    if isinstance(right, Cluster) and isinstance(value, str):
        return value
    for kind in (Fit, Cluster, pd.DataFrame, dict, str):
        if isinstance(right, kind):
            if not isinstance(value, kind):
                raise TypeError("another kind of result")
            return value
    if isinstance(value, Fit):
        value = value.coef
    if isinstance(right, pd.Series) and isinstance(value, pd.Series):
        if set(value.index) == set(right.index) and right.index.is_unique:
            return value.loc[right.index]
        if len(value) != len(right) or value.index.dtype.kind == right.index.dtype.kind == "i":
            return value
    array, model = np.asarray(value), np.asarray(right)
    if model.dtype.kind in "biuf" and array.dtype.kind not in "biuf":
        array = array.astype(float)
    if array.size == model.size and array.squeeze().shape == model.squeeze().shape:
        array = array.reshape(model.shape)
    if value is None or array.ndim != model.ndim:
        raise TypeError("another shape of result")
    if isinstance(right, pd.Series):
        return pd.Series(array, right.index)
    if isinstance(right, list | tuple):
        return type(right)(array.tolist())
    return array[()]


def _distance(value: Any, right: Any) -> tuple[float, float]:
    """How far a result is from the master's: first in its layout, and then in its values."""
    if isinstance(right, Fit):
        unshared = set(value.coef.index) ^ set(right.coef.index)
        other_response = _response(value) != _response(right)
        return len(unshared) + other_response, float((value.coef - right.coef).abs().sum())
    if isinstance(right, pd.DataFrame):
        columns = value[right.columns]  # A table without them has some other job.
        return abs(len(columns) - len(right)), float(not same(columns, right))
    return 0, float(not same(value, right))


def _response(fit: Fit) -> str:
    return fit.formula.partition("~")[0]


def _disarmed(packed: Any, known: str) -> Any:
    """A packed value in which no text of the student's own making could be run as code.

    A fit's formula stays as it is, because only our own parser reads it.
    """
    if isinstance(packed, str):
        return RISKY.sub("?", packed) if RISKY.search(packed) and packed not in known else packed
    if isinstance(packed, dict):
        return {k: item if k == "fit" else _disarmed(item, known) for k, item in packed.items()}
    return [_disarmed(item, known) for item in packed] if isinstance(packed, list) else packed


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
    is_constant = len(actual) <= 1 < len(expected)
    return is_constant or len(actual - EASY_VALUES) < len(expected - EASY_VALUES) / 2


def vanishes(value: Any, right: Any) -> bool:
    """Whether numbers are so much smaller than the right ones that they act as zeros."""
    return largest(value) * VANISHING < largest(right)


def largest(value: Any) -> float:
    """The size of the largest number. It is NaN if any is missing, or is not a number."""
    try:
        return float(np.abs(np.asarray(value, float)).max(initial=0))
    except (TypeError, ValueError):
        return np.nan


def _is_trivial_table(table: pd.DataFrame, right: pd.DataFrame, data: pd.DataFrame) -> bool:
    """Whether a table has under half the rows, or a column that is flat or made up."""
    shared = [name for name in right.columns if name in table.columns]
    if len(table) < len(right) / 2 or any(is_trivial(table[n], right[n], data) for n in shared):
        return True
    numeric = table[shared].select_dtypes("number")
    given = [name for name in numeric if name in data and right[name].isin(data[name]).mean() > 0.5]
    return bool(given) and _is_made_up(table[given], data[given])


def _is_made_up(table: pd.DataFrame, data: pd.DataFrame) -> bool:
    """Whether most rows are not in the data, even allowing for other units or a transform."""
    rows = set(data.itertuples(index=False, name=None))
    if sum(row in rows for row in table.itertuples(index=False, name=None)) >= len(table) / 2:
        return False
    return not all(
        column.eq(data[name]).sum() >= len(table) / 2
        or abs(column.corr(data[name], "spearman")) > SAME_ORDER
        for name, column in table.items()
    )


def _distinct(value: Any) -> set[float | str]:
    """The different values in something, with rounding error ignored, and missing ones left out."""
    if isinstance(value, dict):
        return _distinct(list(value.values()))
    if isinstance(value, list | tuple | set):
        return set[float | str]().union(*map(_distinct, value))
    items = pd.unique(np.asarray(value).ravel()).tolist()
    return {
        float(f"{item:.9g}") if isinstance(item, int | float) else str(item)
        for item in items
        if not pd.isna(item)
    }
