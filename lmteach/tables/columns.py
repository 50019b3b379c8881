"""From a column of text to numbers, dates, logical values or levels."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmteach.errors import warn
from lmteach.tables.grid import Options
from lmteach.tables.values import MISSING, MISSING_NUMBER, Notation, read_dates, read_numbers

# T and F stay text: a column of F is more often female than false.
LOGICAL = {"true": True, "false": False}
MOST_LEVELS = 50


def typed_column(
    name: str, cells: Sequence[str], lines: Sequence[int], notation: Notation, options: Options
) -> Any:
    """A column's values, as an array or a list of text. Messages cite `lines`."""
    labels = list(map(str.strip, cells))
    if options.na:
        labels = ["" if label in options.na else label for label in labels]

    def locate(value: str) -> str:
        return f"On line {lines[labels.index(value)]}, column {name!r} has {value!r}"

    if (numbers := read_numbers(labels, notation, locate)) is not None:
        # The code -99 also stands for -99.0.
        codes = pd.to_numeric([code.replace(",", ".") for code in options.na], errors="coerce")
        is_missing = np.isin(numbers, codes)
        return np.where(is_missing, np.nan, numbers) if is_missing.any() else numbers
    values = [label for label in dict.fromkeys(labels) if label not in MISSING_NUMBER]
    if all(value.lower() in LOGICAL for value in values):
        truths = [LOGICAL.get(label.lower()) for label in labels]
        return pd.array(truths, dtype="boolean") if None in truths else np.array(truths)
    if (dates := read_dates(values, options.dayfirst, locate)) is not None:
        return pd.Series(dates, values).reindex(labels).to_numpy(copy=True)
    if len(values) <= MOST_LEVELS:
        _warn_of_near_levels(name, values)
    return [np.nan if label in MISSING else label for label in labels]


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
