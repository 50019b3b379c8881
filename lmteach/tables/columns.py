"""From a column of text to numbers, dates, logical values or levels."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmteach.errors import warn
from lmteach.tables.dates import read_dates
from lmteach.tables.grid import Options
from lmteach.tables.numbers import (
    MISSING,
    MISSING_NUMBER,
    Notation,
    plain_numbers,
    to_array,
    written_numbers,
)

# T and F stay text: a column of F is more often female than false.
LOGICAL = {"true": True, "false": False}
MOST_LEVELS = 50


def typed_column(
    name: str, cells: Sequence[str], lines: Sequence[int], notation: Notation, options: Options
) -> Any:
    """A column's values, as an array or a list of text. Messages cite `lines`."""
    if options.na:
        cells = ["" if cell.strip() in options.na else cell for cell in cells]
    values = _typed(name, cells, lines, notation, options.dayfirst)
    if options.na and isinstance(values, np.ndarray) and values.dtype.kind in "if":
        # The code -99 also stands for -99.0.
        codes = pd.to_numeric([code.replace(",", ".") for code in options.na], errors="coerce")
        if (is_missing := np.isin(values, codes)).any():
            return np.where(is_missing, np.nan, values)
    return values


def _typed(
    name: str, cells: Sequence[str], lines: Sequence[int], notation: Notation, dayfirst: bool | None
) -> Any:
    if (numbers := plain_numbers(cells, notation)) is not None:
        return numbers

    def locate(value: str) -> str:
        line = lines[[cell.strip() for cell in cells].index(value)]
        return f"On line {line}, column {name!r} has {value!r}"

    # From here on, each distinct value is looked at once.
    written = list(dict.fromkeys(cells))
    labels = list(map(str.strip, written))
    values = [label for label in dict.fromkeys(labels) if label not in MISSING_NUMBER]

    def translated(meanings: Mapping[str, Any], missing: Any) -> list[Any]:
        by_cell = {cell: meanings.get(x, missing) for cell, x in zip(written, labels, strict=True)}
        return list(map(by_cell.__getitem__, cells))

    if not values:
        return np.full(len(cells), np.nan)
    if (spelling := written_numbers(values, notation, locate)) is not None:
        return to_array(translated(spelling, "nan"))
    if all(value.lower() in LOGICAL for value in values):
        truths = translated({value: LOGICAL[value.lower()] for value in values}, None)
        return pd.array(truths, dtype="boolean") if None in truths else np.array(truths)
    if (dates := read_dates(values, dayfirst, locate)) is not None:
        places = translated({value: place for place, value in enumerate(values)}, -1)
        return np.append(dates, np.datetime64("NaT", "us"))[places]
    if len(values) <= MOST_LEVELS:
        _warn_of_near_levels(name, values)
    return translated({label: label for label in set(labels) - MISSING}, np.nan)


def _warn_of_near_levels(name: str, values: list[str]) -> None:
    seen: dict[str, str] = {}
    for value in values:
        key = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
        # Short codes such as the genotypes Aa and AA differ on purpose.
        if len(key) > 2 and seen.setdefault(key, value) != value:
            warn(
                f"Column {name!r} has both {seen[key]!r} and {value!r}, which count as different "
                "levels. If they are the same, spell them alike."
            )
            return
