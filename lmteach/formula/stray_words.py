"""Telling a column of numbers that has turned into text from a factor with numeric labels."""

import re
from typing import Any

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError
from lmteach.formula.syntax import quote_name
from lmteach.formula.values import Factor

_LOOKS_NUMERIC = re.compile(
    r"\s*[-+−]?[$€£]?[.,]?\d(?:[\d.,]|[\s']\d{3})*(?:[eE][-+]?\d+)?\s*%?\s*"
)
_MARKS_A_GAP = re.compile(r"\W*|\W*(?:n\W?[ad]\W?|nan|null|missing|unknown)\s*|#.*", re.IGNORECASE)
_FEW_LEVELS = 10


def refuse_disguised_numbers(factor: Factor, name: str, index: "pd.Index[Any]") -> None:
    """Doses such as "control", "10" and "20" pass: they are few, and each is about as common."""
    looks_numeric = [bool(_LOOKS_NUMERIC.fullmatch(level)) for level in factor.levels]
    if not any(looks_numeric):
        return
    numeric = np.array(looks_numeric)
    counts = np.bincount(factor.codes[factor.codes >= 0], minlength=len(numeric))
    words = [
        level for level, is_number in zip(factor.levels, numeric, strict=True) if not is_number
    ]
    cells, stray_cells = counts[numeric].sum(), counts[~numeric].sum()
    many = numeric.sum() > max(_FEW_LEVELS, len(words))
    seldom_repeat = numeric.sum() > max(2, cells / 2, len(words))
    advice = f"If its values really are groups, write factor({quote_name(name)})."
    if not words:
        if seldom_repeat or (many and not all(level.strip().isdigit() for level in factor.levels)):
            raise LmteachError(
                f"{name} holds numbers stored as text, such as {factor.levels[0]!r}. "
                f"Convert the column with pd.to_numeric. {advice}"
            )
        return
    are_rare = counts[~numeric].max() < max(2, counts[numeric].mean() / 2) and stray_cells < cells
    if many or seldom_repeat or are_rare or all(map(_MARKS_A_GAP.fullmatch, words)):
        row = np.flatnonzero(~numeric[factor.codes] & (factor.codes >= 0))[0]
        raise LmteachError(
            f"{name} looks numeric, but row {index[row]} holds {factor.levels[factor.codes[row]]!r}"
            f"{f' ({stray_cells} cells are not numbers)' if stray_cells > 1 else ''}. "
            f"Correct that, or make it missing, and convert the column with pd.to_numeric. {advice}"
        )
