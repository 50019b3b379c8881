"""A file's rows as cells of text, and the keywords for reading them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from lmteach.errors import LmteachError
from lmteach.tables.values import MISSING_NUMBER, is_value

Row = Sequence[str]
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|[,;|\t\d])|```")  # but not #N/A, #DIV/0! or #1


@dataclass(frozen=True)
class Options:
    """The keywords of `read_table`. None leaves it to the file, and `skip` holds line numbers."""

    sep: str | None
    skip: Collection[int] | None
    na: frozenset[str]
    header: bool | None
    decimal: str | None
    dayfirst: bool | None

    def blank_skipped(self, lines: list[Any]) -> None:
        """Leave the skipped lines blank, so that the rest keep their numbers."""
        for line in self.skip or ():
            if line > len(lines):
                raise LmteachError(f"skip= reaches line {line}, but the last line is {len(lines)}.")
            lines[line - 1] = ""


@dataclass
class Grid:
    """A file's rows, as cells of text."""

    rows: Sequence[Row]
    lines: Sequence[int]  # the line on which each row starts, and then the line after the last
    text: Sequence[str] = ()  # the lines as they are written; a workbook has none
    separator: str = ""

    def lines_of(self, rows: Sequence[int]) -> list[int]:
        return [line for row in rows for line in range(self.lines[row], self.lines[row + 1])]

    def written(self, row: int) -> str:
        return self.text[self.lines[row] - 1] if self.text else ""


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
