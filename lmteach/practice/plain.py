"""Any reasonable form of an answer, reduced to plain Python data."""

import re
from collections.abc import Collection, Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lmteach.practice.rounding import Entry

Plain: TypeAlias = "float | str | list[Plain] | dict[str, Plain] | frozenset[Plain]"

MOST_VALUES = 1_000_000
DEEPEST = 6
P_VALUE_LABELS = {"p", "p_value", "p-value", "pvalue"}
NUMERAL = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?")


class UnansweredError(Exception):
    """The answer is `...`, or has one in it."""


class UnreadableError(Exception):
    """The answer is no kind of data. The message says what it is."""


def plain_data(value: object) -> Plain:
    """Numbers, text, lists, sets and dicts of labels. A table is a dict of its rows.

    A fit stands for its coefficients, and any other result for its `tidy()` table.

    >>> plain_data((np.array([1, 2]), pd.Series({"Feed": " Soy bean"})))
    [[1, 2], {'feed': 'soybean'}]
    """
    return _Reader().read(value, 0)


def parts_of(answer: Any) -> list[Any]:
    """The values of an answer, as a rule reads them."""
    value = plain_data(answer)
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else [value]


def label(name: object) -> str:
    """A label without its case or spaces, and the same for `a:b` and `b:a`."""
    text = _bare(str(name))
    return "(intercept)" if text == "intercept" else ":".join(sorted(text.split(":")))


class _Reader:
    """Reads one answer, and stops early if it is too large or holds itself."""

    def __init__(self) -> None:
        self.room = MOST_VALUES

    def read(self, value: Any, depth: int) -> Plain:
        if value is ...:
            raise UnansweredError
        if value is None or value is pd.NA:
            return float("nan")
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, int | np.integer):
            return int(value) if abs(int(value)) < 2**63 else float(value)
        if isinstance(value, Entry):
            return value
        if isinstance(value, float | np.floating | Fraction | Decimal):
            return float(value)
        if isinstance(value, str):
            text = _bare(value)
            return float(text) if NUMERAL.fullmatch(text) else text
        if depth > DEEPEST:
            raise UnreadableError("nested too deeply")
        return self._container(value, depth + 1)

    def _container(self, value: Any, depth: int) -> Plain:
        if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
            self._require_room(value.size)
        if isinstance(value, pd.DataFrame):
            table = value.set_index("term") if "term" in value.columns else value
            columns = [_entries(column.to_numpy()) for _, column in table.items()]
            rows = (self._labelled(table.columns, row, depth) for row in zip(*columns, strict=True))
            return _by_label(table.index, list(rows))
        if isinstance(value, pd.Series):
            return self._labelled(value.index, _entries(value.to_numpy()), depth)
        if isinstance(value, np.ndarray):
            return self.read(_entries(np.asarray(value)), depth)
        if isinstance(value, Mapping):
            return self._labelled(value.keys(), value.values(), depth)
        if isinstance(value, Set):
            return frozenset(self._each(value, depth))
        if callable(value):
            raise UnreadableError("a function or method that was not called")
        if hasattr(value, "coef"):
            return self.read(value.coef, depth)
        if hasattr(value, "tidy"):
            return self.read(value.tidy(), depth)
        if isinstance(value, Collection) and not isinstance(value, bytes):
            return self._each(value, depth)
        raise UnreadableError(f"an object of type {type(value).__name__}")

    def _each(self, values: Collection[object], depth: int) -> list[Plain]:
        self._require_room(len(values))
        self.room -= len(values)
        return [self.read(value, depth) for value in values]

    def _labelled(self, names: Iterable[object], values: Collection[object], depth: int) -> Plain:
        return _by_label(names, self._each(values, depth))

    def _require_room(self, count: int) -> None:
        if count > self.room:
            raise UnreadableError(f"more than {MOST_VALUES:,} values")


def _by_label(names: Iterable[object], values: list[Plain]) -> Plain:
    labelled = dict(zip(map(label, names), values, strict=False))
    for name, value in labelled.items():
        if isinstance(value, Entry) and name in P_VALUE_LABELS:
            labelled[name] = float(value)  # However small beside its neighbours, it is not noise.
    return labelled if len(labelled) == len(values) else values


def _bare(text: str) -> str:
    return "".join(text.casefold().replace("−", "-").split())


def _entries(array: np.ndarray[Any, Any]) -> Any:
    """An array as lists, each float knowing the sizes of its neighbours."""
    if array.dtype.kind != "f":
        return array.tolist()
    sizes = np.abs(array[np.isfinite(array)]).astype(float)
    # Among probabilities a tiny one is a finding, not noise.
    probabilities = array.ndim == 1 and not ((array < 0) | (array > 1)).any()
    if probabilities or array.ndim == 0 or not sizes.any():
        return array.tolist()
    largest = float(sizes.max())
    typical = float(np.quantile(sizes[sizes > 1e-12 * largest], 0.25, method="lower"))
    entries = np.empty(array.size, dtype=object)
    for position, number in enumerate(array.flat):
        entries[position] = entry = Entry(number)
        entry.typical, entry.largest = typical, largest
    return entries.reshape(array.shape).tolist()
