"""A file's rows as cells of text, the kinds of cell, and the keywords for reading them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lmteach.errors import LmteachError
from lmteach.tables.dates import looks_like_date
from lmteach.tables.numbers import MISSING_NUMBER, is_number

Row = Sequence[str]
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|[,;|\t\d])|```")  # but not #N/A, #DIV/0! or #1
# What people type in a column of numbers when they have no measurement.
NO_VALUE = re.compile(r"[<>≤≥].*|n[./]?d\.?|bdl|lo[dq]|trace|missing|absent|inf", re.IGNORECASE)


@dataclass(frozen=True)
class Options:
    """The keywords of `read_table`. None leaves it to the file, and `skip` holds line numbers."""

    sep: str | None
    skip: Collection[int] | None
    na: frozenset[str]
    header: bool | None
    decimal: str | None
    dayfirst: bool | None

    def places_to_skip(self, count: int) -> list[int]:
        """The places, counted from 0, of the lines to skip in a file of `count` lines."""
        for line in self.skip or ():
            if line > count:
                raise LmteachError(f"skip= reaches line {line}, but the last line is {count}.")
        return [line - 1 for line in self.skip or ()]


@dataclass
class Grid:
    """A file's rows, as cells of text."""

    rows: Sequence[Row]
    lines: Sequence[int]  # the line on which each row starts, and then the line after the last
    text: Sequence[str] = ()  # the lines as they are written; a workbook has none
    separator: str = ""

    def written(self, row: int) -> str:
        return self.text[self.lines[row] - 1] if self.text else ""


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date. "inf" is more often a name, so it is neither."""
    return (is_number(cell) and not cell.isalpha()) or looks_like_date(cell)


def is_word(cell: str) -> bool:
    """Whether a cell could be a column's name: it is no number, date or mark for a gap."""
    return cell not in MISSING_NUMBER and bool(cell.strip("?*-– ")) and not is_value(cell)


def is_name(cell: str) -> bool:
    """Whether a cell in a column of numbers looks like part of a header, and not like data."""
    return is_word(cell) and not NO_VALUE.fullmatch(cell)


def numeric_columns(rows: Sequence[Row]) -> list[int]:
    """The columns that hold mostly numbers or dates, judged where any titles have ended."""
    width = usual_width(rows)
    full = [row for row in rows if len(row) == width]
    columns = zip(*full[len(full) // 2 :][-10:], strict=True)
    filled = ([cell for cell in column if cell not in MISSING_NUMBER] for column in columns)
    return [j for j, cells in enumerate(filled) if 0 < len(cells) <= 2 * sum(map(is_value, cells))]


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Later rows count double, since titles come first."""
    widths = Counter(map(len, [*rows, *rows[len(rows) // 2 :]]))
    return max(widths, key=lambda width: (widths[width], width))
