"""A large, regular file through pandas' C parser, with the same result as row by row."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lmteach.tables.columns import Column
from lmteach.tables.layout import Table
from lmteach.tables.numbers import MISSING, Notation, is_number

PADDED_INTEGER = re.compile(rb'0[0-9]+(?:[,;|\t\n" ]|$)')
PANDAS_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
# Older pandas can be off in a number's last digit unless it is asked not to be.
EXACT: dict[str, Any] = {"float_precision": "round_trip"} if PANDAS_VERSION < (3, 1) else {}


def read_in_bulk(text: str, separator: str, sample: Table, notation: Notation) -> Table | None:
    """The whole table that begins with `sample`, or None if it needs a closer look."""
    first, width, is_spaced = sample.lines[0], len(sample.names), separator == " "
    body = text.encode().split(b"\n", first - 1)[-1].rstrip(b"\n")
    if sample.doubts or (is_spaced and (b"'" in body or b"\\" in body)) or not separator.isascii():
        return None
    rows = _count(body, "\n") + 1
    has_comma = separator != "," and notation.has_commas and notation.mark_for(",") == ","
    mark = "," if has_comma else "."
    texts: list[Any] = list(sample.columns)
    numeric = {j for j, cells in enumerate(texts) if _looks_numeric(cells)}
    if sample.has_row_names and "." in "".join(texts[0]):
        numeric.discard(0)  # The row names 1.1 and 1.10 differ.
    whole = {j for j in numeric if mark not in "".join(texts[j])}
    if whole and _has_padded_integer(body, separator):
        numeric -= whole  # Only the text tells 007 from 7.
    gaps: dict[Any, list[str]] = {j: ["NA"] if is_spaced else sorted(MISSING) for j in numeric}
    try:
        parsed = pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if is_spaced else separator,
            decimal=mark,
            header=None,
            dtype={j: object for j in range(width) if j not in numeric},
            keep_default_na=False,
            na_values=gaps,
            skipinitialspace=True,
            low_memory=False,
            **EXACT,
        )
    except (ValueError, OverflowError):
        return None
    columns = _settled_columns(parsed, decimals_are_clear=notation.mark_for(mark) == mark)
    if len(columns) != width or len(parsed) != rows or _has_odd_row(columns):
        return None
    # pandas pads a short row in silence, but its separators are then missing from the count.
    if is_spaced and not isinstance(columns[-1], np.ndarray) and "" in columns[-1]:
        return None
    if not is_spaced and not _filled(columns[-1]).all():
        inside = sum("".join(c).count(separator) for c in columns if isinstance(c, list))
        if rows * (width - 1) + inside != _count(body, separator):
            return None
    starts = range(first, first + rows + 1)
    return replace(sample, columns=columns, lines=starts[:-1], starts=starts)


def _looks_numeric(cells: Sequence[str]) -> bool:
    values = set(cells[:10]) - MISSING
    return bool(values) and all(map(is_number, values))


def _count(body: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(body, np.uint8) == ord(character)))


def _has_padded_integer(body: bytes, separator: str) -> bool:
    """Whether some cell is a whole number with a leading zero."""
    codes = np.frombuffer(body, np.uint8)
    zeros = np.flatnonzero(codes[:-1] == ord("0"))
    before = codes[zeros - 1]
    # Line ends, spaces and quotes all come before the comma in ASCII.
    starts = zeros[(before < ord(",")) | (before == ord(separator))]
    starts = starts[codes[starts + 1] >= ord("0")]
    return any(PADDED_INTEGER.match(body, place) for place in [0, *starts.tolist()])


def _settled_columns(parsed: pd.DataFrame, decimals_are_clear: bool) -> list[Column]:
    """Each column as numbers or as text. There are none if pandas may have misread a number."""
    columns: list[Column] = []
    for _, series in parsed.items():
        if series.dtype.kind in "if":
            values = series.to_numpy(copy=True)
            # Long integers are identifiers, and 1.234 may be over a thousand.
            if (np.abs(values) >= 1e15).any():
                return []
            if not decimals_are_clear and values.dtype.kind == "f":
                return []
            columns.append(values)
        elif pd.api.types.infer_dtype(series, skipna=False) == "string":
            # A column that turned out to hold a word has NaN for its gaps.
            columns.append((series if series.dtype == object else series.fillna("")).tolist())
        else:
            return []
    return columns


def _filled(column: Column) -> NDArray[np.bool_]:
    if isinstance(column, np.ndarray):
        return np.asarray(~np.isnan(column))
    return np.fromiter(map(bool, map(str.strip, column)), bool)


def _has_odd_row(columns: list[Column]) -> bool:
    """Whether some row may be a comment, or has at most one word, like a blank row or a note."""
    if isinstance(columns[0], list) and "\n#" in "\n".join(["", *columns[0]]):
        return True
    counts = np.zeros(len(columns[0]), int)
    for column in sorted(columns, key=lambda column: not isinstance(column, np.ndarray)):
        counts += (2 if isinstance(column, np.ndarray) else 1) * _filled(column)
        if counts.min() >= min(2, len(columns)):
            return False
    return True
