"""Rows of totals or means, which a model would take for observations."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SUMS = "total totals subtotal sum summe gesamt ergebnis somme suma totale totaal soma razem итого"
SUM_WORDS = frozenset([*SUMS.split(), "всего", "合計", "合计", "gesamtergebnis", "result", "all"])
WORDS = SUM_WORDS | {"mean", "means", "average", "avg", "mittelwert", "moyenne", "promedio"}
Formula = Callable[[NDArray[Any]], Any]
SD, VARIANCE = partial(np.std, ddof=1), partial(np.var, ddof=1)
FORMULAS: dict[str, Formula] = {"sd": SD, "stdev": SD, "variance": VARIANCE, "median": np.median}
# These are also names and levels, so they count only in a block with another summary row.
STATISTICS = {*FORMULAS, "n", "count", "min", "minimum", "max", "maximum"}
LAST_ROWS = 6
MOST_FAILURES = 50  # With more labels that fail, a column is free text.
PROOF = 1e-6  # An unlabelled row's chance must be below this, and no one column's ever is.


def summary_rows(columns: Sequence[Any], lines: Sequence[int]) -> list[int]:
    """The rows that sum up others, given the typed columns and each row's line in the file."""
    labels = [column for column in columns if isinstance(column, list)]
    with np.errstate(all="ignore"):
        found = {row for column in labels for row in _labelled_rows(column, columns)}
        return sorted(found or _closing_rows(columns, lines))


def _formula(label: object) -> Formula | None:
    """The statistic that a label such as Mean or East Total names."""
    words = re.split("[ -]", str(label).lower().rstrip(":"))
    if named := WORDS & {words[0], words[-1]}:
        return np.sum if named & SUM_WORDS else np.mean
    return np.size if words[1:] and words[-1] == "count" else FORMULAS.get(" ".join(words))


def _labelled_rows(labels: list[Any], columns: Sequence[Any]) -> set[int]:
    """The rows whose numbers bear out their label. A label that ever fails to is a level."""
    formulas = {label: formula for label in set(labels) if (formula := _formula(label))}
    if not formulas:
        return set()
    # A stray word leaves a column as text, but its total still gives the row away.
    texts = (pd.Series(c).astype(str).str.replace(",", ".") for c in columns)
    numbers = [pd.to_numeric(c, errors="coerce").to_numpy(float, na_value=np.nan) for c in texts]
    rows = [row for row, label in enumerate(labels) if label in formulas]
    # A closing label such as N or Max may be a statistic. If it recurs, it is a level or a name.
    once = (row for row in range(2, len(labels))[-LAST_ROWS:] if labels.count(labels[row]) == 1)
    named = {row for row in once if str(labels[row]).lower().rstrip(":") in STATISTICS}
    data = np.array([x not in formulas and row not in named for row, x in enumerate(labels)])
    failed: set[str] = set()
    for start, row, end in zip([0, *rows], rows, [*rows[1:], None], strict=False):
        if len(failed) > MOST_FAILURES:
            return set()
        if (label := labels[row]) in failed:
            continue
        formula = formulas[label]
        # It may sum up the whole table, the group above it or the group below it.
        for group in (slice(start, row), slice(row, end), slice(None)):
            parts = [(c[row], c[group][data[group] & np.isfinite(c[group])]) for c in numbers]
            matches = [_agrees(value, part, formula) for value, part in parts if np.isfinite(value)]
            # East Total, or one Subtotal of several, may have one row above it, which it repeats.
            is_subtotal = all(matches) and (" " in label or labels.count(label) > 1)
            if data[group].sum() == 1 and not is_subtotal:
                continue
            # "average" is also a level, as in poor, average, good. So it needs an extra digit,
            # unless it has a capital and ends the table.
            may_be_level = label == "average" or (label == "Average" and data[row:].any())
            if may_be_level and not any(_step([x]) < _step(part) for x, part in parts):
                continue
            if any(matches) and (formula is np.sum or 2 * sum(matches) > len(matches)):
                break
        else:
            failed.add(label)
    found = {row for row in rows if labels[row] not in failed}
    while beside := {row for row in named - found if {row - 1, row + 1} & found}:
        found |= beside
    return found


def _agrees(value: float, part: NDArray[Any], formula: Formula) -> bool:
    """Whether a value rounds the statistic. A sum gets 1%, as its parts may be rounded too."""
    room = max(abs(value) * (0.01 if formula is np.sum else 1e-9), 0.51 * _step([value]))
    return len(part) > 0 and abs(value - formula(part)) <= room


def _closing_rows(columns: Sequence[Any], lines: Sequence[int]) -> range:
    """The last rows, if they hold sums or means that cannot be chance, whatever their label."""
    numbers = [c for c in columns if isinstance(c, np.ndarray) and c.dtype.kind in "if"]
    first_unlabelled = np.flatnonzero(pd.isna(columns[0]))[:1]
    for end in range(2, len(lines))[-LAST_ROWS:]:
        block = range(end, len(lines))
        chances = [math.prod(_chance(c[row], c[:end]) for c in numbers) for row in block]
        # One column is proof only after the table's first blank line, or at its first blank label.
        is_apart = lines[end] - lines[0] > end and lines[end - 1] - lines[0] == end - 1
        limit = 1e-3 if end in first_unlabelled else PROOF
        if max(chances) < limit or (is_apart and min(chances) < 0.01):
            return block
    return range(0)


def _chance(value: float, above: NDArray[Any]) -> float:
    """How often a number is the sum or mean above it by accident. It is inf if it is neither."""
    above = above[np.isfinite(above)]
    if not (math.isfinite(value) and len(above)):
        return 1
    error = min(abs(value - above.sum()), abs(value - above.mean())) - 1e-9 * abs(value)
    # Most numbers are too far out for their digits to matter, and those are slow to count.
    if error > 0.51 or error > 0.51 * (step := min(_step([value]), _step(above))):
        return math.inf
    if abs(value) > np.abs(above).max():  # Only a sum can be so large.
        # A few small counts often add up to another.
        return 5e-4 if abs(value) >= 10 * step and np.count_nonzero(above) > 2 else 0.05
    if _step([value]) < _step(above):
        step /= 20 * len(above)  # Observations seldom have an extra digit.
    # Values near the mean have a density of about 1 / (2.5 standard deviations).
    return float(min(1, max(PROOF, np.mean(above == value), step / (2.5 * above.std()))))


def _step(values: Sequence[float] | NDArray[Any]) -> float:
    """The unit of the finest digit that the last values show, such as 0.01 for 2.5 and 3.25."""
    decimals = (len(np.format_float_positional(float(x)).partition(".")[2]) for x in values[-50:])
    return 10.0 ** -max(decimals, default=300)
