"""One sheet of an xlsx workbook, as the rows of text that a CSV file would hold."""

import io
import re
import zipfile
import zlib

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from lmteach.errors import LmteachError, listing, suggestion, warn
from lmteach.tables.columns import build_frame
from lmteach.tables.layout import cut_table, find_header
from lmteach.tables.numbers import Notation
from lmteach.tables.source import MAX_CELLS, require_within
from lmteach.tables.text import SAVE_AS_CSV, normalise

MAX_UNPACKED_BYTES = 300_000_000
CELL_COLUMN = re.compile(rb"""r=["']([A-Za-z]{1,7})[0-9]""")
CELL_ROW = re.compile(rb"""r=["'][A-Za-z]*([0-9]{1,12})["']""")
DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


def read_workbook(content: bytes, sheet: str | int | None) -> pd.DataFrame:
    """The table on the given sheet, or else on the first sheet that has one."""
    try:
        _require_modest_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        rows = _text_rows(_default_sheet(book) if sheet is None else _named_sheet(book, sheet))
    except DAMAGED as error:
        raise LmteachError(f"It is not a readable xlsx workbook ({error}). {SAVE_AS_CSV}") from None
    lines = range(1, len(rows) + 1)
    cells = cut_table(rows, lines, find_header(rows, lines))
    # Stored numbers say nothing of how the author types them, so no column speaks for another.
    return build_frame(cells.header, cells.columns, cells.lines, Notation([]))


def _require_modest_size(content: bytes) -> None:
    """A small file can unpack to gigabytes, or have one far cell that stretches the grid."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        require_within(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes unpacked")
        if "xl/workbook.xml" not in archive.namelist():
            raise LmteachError(
                "It is a zip archive, or another program's document, and not an xlsx workbook. "
                f"Unpack an archive first. Otherwise: {SAVE_AS_CSV}"
            )
        for part in parts:
            with archive.open(part) as file:
                xml = file.read(part.file_size)
            letters = {name.upper() for name in set(CELL_COLUMN.findall(xml))}
            if letters and b"sheetData" in xml:
                width = max(map(_column_number, letters))
                height = max(map(int, set(CELL_ROW.findall(xml))), default=0)
                require_within(width * height, MAX_CELLS, "cells, counted from A1 to the last one")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(letters)))


def _named_sheet(book: CalamineWorkbook, sheet: str | int) -> CalamineSheet:
    names = book.sheet_names
    if isinstance(sheet, str) and sheet in names:
        return book.get_sheet_by_name(sheet, load_merged_cells=True)
    if type(sheet) is int and 0 <= sheet < len(names):
        return book.get_sheet_by_index(sheet, load_merged_cells=True)
    raise LmteachError(
        f"It has no sheet {sheet!r}. Give a name, or a position counted from 0. "
        f"{suggestion(sheet, names, 'sheets')}"
    )


def _default_sheet(book: CalamineWorkbook) -> CalamineSheet:
    shapes = {}
    for info in book.sheets_metadata:
        if info.visible == SheetVisibleEnum.Visible:
            sheet = _named_sheet(book, info.name)
            if sheet.height:
                shapes[info.name] = (sheet.height, sheet.width)
    if not shapes:
        raise LmteachError("It is empty. Check that it was saved.")
    tables = [name for name, shape in shapes.items() if min(shape) > 1]
    first = next(iter(shapes))
    chosen = tables[0] if tables else first
    if len(tables) > 1 or chosen != first:
        warn(f"Read sheet {chosen!r}, out of {listing(shapes)}. Pass sheet= to choose one.")
    return sheet if sheet.name == chosen else _named_sheet(book, chosen)


def _text_rows(sheet: CalamineSheet) -> list[list[str]]:
    stored = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_text, row)) for row in stored]
    # A label merged down a column belongs to every row it spans.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if abs(value) < 1e15 else f"{value:.17e}"
    return value.value if isinstance(value, CellError) else normalise(str(value))
