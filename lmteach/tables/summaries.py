"""Rows of totals or means, which a model would take for observations."""

import math
import re
from collections import Counter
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
SPREADS = {"sd": np.std, "stdev": np.std, "variance": np.var}
FORMULAS: dict[str, Formula] = {name: partial(f, ddof=1) for name, f in SPREADS.items()}
FORMULAS["median"] = np.median
# These are also names and levels, so they count only in a block with another summary row.
STATISTICS = {*FORMULAS, "n", "count", "min", "minimum", "max", "maximum"}
LAST_ROWS = 6


def summary_rows(columns: Sequence[Any], lines: Sequence[int]) -> list[int]:
    """The rows that sum up others, given the typed columns and each row's line in the file."""
    if len(lines) < 3:
        return []
    labels = [column for column in columns if isinstance(column, list)]
    with np.errstate(all="ignore"):
        found = {row for column in labels for row in _labelled_rows(column, columns)}
        found = found or set(_closing_rows(columns, lines))
    last = range(max(len(lines) - LAST_ROWS, 2), len(lines))
    named = {row for row in last for column in labels if _is_statistic(column[row], column)}
    while beside := {row for row in named - found if {row - 1, row + 1} & found}:
        found |= beside
    return sorted(found)


def _summary_labels(column: Sequence[Any]) -> dict[str, Formula]:
    """The labels, such as Mean or East Total, that name a statistic, and the formula of each."""
    distinct = [label for label in set(column) if isinstance(label, str)]
    text = "\n".join(distinct).lower()
    found: dict[str, Formula] = {}
    for label in distinct if any(word in text for word in [*WORDS, *FORMULAS, " count"]) else ():
        words = re.split("[ -]", _tidy(label))
        if named := WORDS & {words[0], words[-1]}:
            found[label] = np.sum if named & SUM_WORDS else np.mean
        elif words[1:] and words[-1] == "count":
            found[label] = np.size
        elif _tidy(label) in FORMULAS:
            found[label] = FORMULAS[_tidy(label)]
    return found


def _tidy(label: object) -> str:
    return str(label).lower().rstrip(":")


def _is_statistic(label: object, labels: list[Any]) -> bool:
    """Whether a label such as N or Max occurs once. If it recurs, it is a level or a name."""
    return _tidy(label) in STATISTICS and labels.count(label) == 1


def _labelled_rows(labels: list[Any], columns: Sequence[Any]) -> list[int]:
    """The rows whose numbers bear out their label. A label that ever fails to is a level."""
    if not (formulas := _summary_labels(labels)):
        return []
    # A stray word leaves a column as text, but its total still gives the row away.
    texts = (pd.Series(c).astype(str).str.replace(",", ".") for c in columns)
    numbers = [pd.to_numeric(c, errors="coerce").to_numpy(float, na_value=np.nan) for c in texts]
    rows = [row for row, label in enumerate(labels) if label in formulas]
    counts = Counter(labels)
    closing = {x for x in labels[-LAST_ROWS:] if _is_statistic(x, labels)}
    data = np.array([x not in formulas and x not in closing for x in labels])
    failed: set[str] = set()
    for start, row, end in zip([0, *rows], rows, [*rows[1:], None], strict=False):
        if len(failed) > 50 or labels[row] in failed:
            continue
        formula = formulas[labels[row]]
        # It may sum up the whole table, the group above it or the group below it.
        for group in (slice(start, row), slice(row, end), slice(None)):
            parts = [(c[row], c[group][data[group] & np.isfinite(c[group])]) for c in numbers]
            matches = [
                len(part) > 0 and _is_rounding(value, formula(part), formula is np.sum)
                for value, part in parts
                if np.isfinite(value)
            ]
            # East Total, or one Subtotal of several, may have one row above it, which it repeats.
            is_subtotal = " " in labels[row] or counts[labels[row]] > 1
            if data[group].sum() == 1 and not (is_subtotal and all(matches)):
                continue
            # "average" is also a level, as in poor, average, good. So it needs an extra digit,
            # unless it has a capital and ends the table.
            if labels[row] == "average" or (labels[row] == "Average" and data[row:].any()):
                digits = ((_decimals(x), map(_decimals, part[:50])) for x, part in parts)
                if not any(own > max(others, default=own) for own, others in digits):
                    continue
            if any(matches) and (formula is np.sum or 2 * sum(matches) > len(matches)):
                break
        else:
            failed.add(labels[row])
    return [row for row in rows if labels[row] not in failed and len(failed) <= 50]


def _is_rounding(value: float, exact: float, is_sum: bool) -> bool:
    """A sum gets 1% of room, since its parts may have been rounded too."""
    room = abs(value) * (0.01 if is_sum else 1e-9)
    return bool(abs(value - exact) <= max(room, 0.51 * 10.0 ** -_decimals(value)))


def _closing_rows(columns: Sequence[Any], lines: Sequence[int]) -> range:
    """The last rows, if they hold sums or means that cannot be chance, whatever their label."""
    count = len(lines)
    numbers = [c for c in columns if isinstance(c, np.ndarray) and c.dtype.kind in "if"]
    for end in range(max(count - LAST_ROWS, 2), count):
        # A block that follows the table's only blank line needs less proof.
        is_apart = lines[end] - lines[0] > end and lines[end - 1] - lines[0] == end - 1
        if is_apart and any(math.prod(_chances(numbers, end, r)) < 0.01 for r in range(end, count)):
            return range(end, count)
    gaps = np.flatnonzero(pd.isna(columns[0]))
    for end in range(max(count - 2, 3), count):
        # One column that adds up is no proof, unless its row is the only one with no label.
        is_unlabelled = len(gaps) > 0 and gaps[0] == end
        chances = (_chances(numbers, end, row) for row in range(end, count))
        if all(
            math.prod(x) < 1e-3 if is_unlabelled else len(x) > 1 and math.prod(x) < 1e-6
            for x in chances
        ):
            return range(end, count)
    return range(0)


def _chances(numbers: list[NDArray[Any]], end: int, row: int) -> list[float]:
    """For each number in a row, the chance that it equals the sum or mean above by accident."""
    chances = []
    for column in numbers:
        value, above = float(column[row]), column[:end][np.isfinite(column[:end])]
        if not (math.isfinite(value) and len(above)):
            continue
        total, mean = above.sum(), above.mean()
        if min(abs(value - total), abs(value - mean)) > 0.51 + 1e-9 * abs(value):
            return []
        finest_above = max(map(_decimals, above[-50:].tolist()))
        step = max(10.0 ** -max(_decimals(value), finest_above), 1e-9 * abs(value))
        if min(abs(value - total), abs(value - mean)) > 0.51 * step:
            return []
        if abs(value - total) <= 0.51 * step and abs(value) > np.abs(above).max():
            # A few small counts often add up to another.
            chances.append(
                5e-4 if abs(value) >= 10 * step and np.count_nonzero(above) > 2 else 0.05
            )
        elif above.std() > 0:
            if _decimals(value) > finest_above:
                step /= 20 * len(above)  # Observations seldom have an extra digit.
            # Values near the mean have a density of about 1 / (2.5 standard deviations).
            chances.append(min(1, max(np.mean(above == value), step / (2.5 * above.std()))))
    return chances


def _decimals(value: float) -> int:
    return len(np.format_float_positional(float(value)).partition(".")[2])
