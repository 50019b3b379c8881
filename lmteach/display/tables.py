"""R's two kinds of statistical table: coefficients, and analysis of variance."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence

from lmteach.display.blocks import Page, Table
from lmteach.display.digits import format_numbers, format_p_values, steady, with_values, zap_small

LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
COEFFICIENT_HEADINGS = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")
Columns = Mapping[str, Iterable[float]]


def coefficient_table(rows: Sequence[str], columns: Columns, aliased: Iterable[int] = ()) -> Page:
    """R's `printCoefmat`, for columns of estimates, standard errors, t values and p-values."""
    estimates, errors, statistics, p_values = map(steady, columns.values())
    both = estimates + errors
    smallest = min((abs(x) for x in both if x and math.isfinite(x)), default=0.1)
    decimals = max(1, 3 - math.floor(math.log10(smallest)))
    shared = format_numbers([round(x, decimals) for x in both], 4, "NA")
    shared = [text.replace(" NA", "NaN") for text in shared]
    t_values = format_numbers([round(t, 3) for t in statistics], 4)
    p_texts = [text.replace("NA", "NaN") for text in format_p_values(p_values, 3)]
    cells = [shared[: len(rows)], shared[len(rows) :], t_values, p_texts]
    for row in aliased:
        for column in cells:
            column[row] = "NA"
    cells = list(map(with_values, cells, (estimates, errors, statistics, p_values)))
    return _starred(list(columns), rows, cells, p_values)


def variance_table(rows: Sequence[str], columns: Columns, untested: Container[int]) -> Page:
    """R's `print.anova`. The last column holds p-values, and `untested` rows leave NaN blank."""
    *headings, _ = columns
    *numbers, p_values = map(steady, columns.values())
    cells = [_variance_cells(*column) for column in zip(headings, numbers, strict=True)]
    cells.append(format_p_values(p_values, 4))
    for texts, heading in zip(cells, columns, strict=True):
        for row, text in enumerate(texts):
            if text.endswith("NA"):
                texts[row] = "" if row in untested and heading != "Mean Sq" else "NaN"
    cells = list(map(with_values, cells, [*numbers, p_values]))
    return _starred(list(columns), rows, cells, p_values)


def plain_table(rows: Sequence[str], columns: Columns, digits: int = 7) -> Table:
    """R's `print` of a matrix: each column is formatted by itself."""
    cells = []
    for heading, column in columns.items():
        values = steady(column)
        is_p = heading.startswith(("Pr(", "p.value"))
        texts = format_p_values(values, 4) if is_p else format_numbers(values, digits, "NA")
        cells.append(with_values(texts, values))
    return Table(list(columns), rows, list(zip(*cells, strict=True)))


def _variance_cells(heading: str, values: list[float]) -> list[str]:
    if heading in ("F", "F value"):
        values = [round(value, 4) for value in values]
    elif heading.startswith(("Sum ", "Mean ", "RSS")):
        values = zap_small(values, 5)
    return format_numbers(values, 5, "NA")


def stars(p: float) -> str:
    """R's mark for a p-value."""
    for limit, mark in _STARS:
        if p <= limit:
            return mark
    return ""


def _starred(
    headings: list[str], rows: Sequence[str], cells: list[list[str]], p_values: list[float]
) -> Page:
    if not any(p < 0.1 for p in p_values):
        return [Table(headings, rows, list(zip(*cells, strict=True)))]
    marks = [stars(p) for p in p_values]
    width = max(map(len, marks))
    cells = [*cells, [mark.ljust(width) for mark in marks]]
    return [Table([*headings, ""], rows, list(zip(*cells, strict=True))), "---", LEGEND]
