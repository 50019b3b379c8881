"""Reads and writes the cells of a spreadsheet, such as the roster or grades.csv, as plain text."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from lmteach.errors import LmteachError, LmteachWarning
from lmteach.tables.source import decode, normalise
from lmteach.tables.workbook import DAMAGED, require_modest_size

FORMULA_STARTS = ("=", "+", "-", "@")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MOST_TITLE_ROWS = 20
Table = list[list[str]]


def read_cells(name: str, content: bytes, expected: Collection[str]) -> Table:
    """A file's headings, and then each row that is not empty. No cell is taken for a number.

    The headings are the row with the most that are `expected`, under any separator or sheet.

    >>> read_cells("a.csv", b"Week 1\\nID;Name\\n007;Lee, Ann\\n\\nNA", ["id", "name"])
    [['ID', 'Name'], ['007', 'Lee, Ann'], ['NA', '']]
    """
    read = _worksheets if name.lower().endswith(WORKBOOKS) else _splittings
    try:
        with warnings.catch_warnings(action="error", category=LmteachWarning):
            readings = [[[cell.strip() for cell in row] for row in rows] for rows in read(content)]
    except (LmteachError, LmteachWarning, *DAMAGED) as error:
        cause = str(error).partition(". ")[0].rstrip(".")
        raise LmteachError(
            f"{name} is not a readable table ({cause}). Save it as CSV UTF-8."
        ) from None
    tables = [rows[top:] for rows in readings for top in range(min(len(rows), MOST_TITLE_ROWS))]
    counts = [len(set(map(plain_heading, table[0])).intersection(expected)) for table in tables]
    if not any(counts):
        raise LmteachError(f"{name} needs a column called id, and a pair for every quotation mark.")
    headings, *rows = tables[counts.index(max(counts))]
    for row in rows:
        if any(row[len(headings) :]):
            raise LmteachError(
                f"In {name}, the row that begins {row[0]!r} has more cells than there are columns. "
                'Write a mark as 2.5, and put any text with a comma in quotes: "like, this".'
            )
    return [headings, *((row + [""] * len(headings))[: len(headings)] for row in rows if any(row))]


def _splittings(content: bytes) -> Iterator[Table]:
    text = decode(content).removeprefix("\ufeff")
    for separator in ",;\t|":
        with suppress(csv.Error):
            lines = io.StringIO(text)
            yield list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))


def _worksheets(content: bytes) -> Iterator[Table]:
    if content.startswith(b"PK"):
        require_modest_size(content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
            yield [[f"{c:.15g}" if isinstance(c, float) else str(c) for c in row] for row in rows]


def plain_heading(heading: str) -> str:
    """A heading without its case or punctuation.

    >>> plain_heading("End-of-Line Indicator")
    'endoflineindicator'
    """
    return re.sub(r"[\W_]", "", heading).casefold()


def as_text(text: str) -> str:
    """Text that a spreadsheet will not take for a formula.

    >>> print(as_text("=1+1"), as_text("Ng"))
    '=1+1 Ng
    """
    text = text.strip()
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def unquoted(cell: str) -> str:
    """The reverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def on_one_line(cell: str) -> str:
    """A cell's text with single spaces, and one spelling for each accent."""
    return " ".join(normalise(cell).split())


def number(value: float | None) -> str:
    """A mark as it is written, such as 2 or 2.5. No mark is an empty cell."""
    return "" if value is None else f"{value:g}"


def number_or_text(cell: str) -> float | str:
    """The number in a cell, with either decimal mark, or else its text."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return cell


def csv_text(rows: Iterable[Iterable[str]], *, quote_all: bool = False) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    return text.getvalue()
