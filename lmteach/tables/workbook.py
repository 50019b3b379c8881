"""One sheet of an xlsx, xls or ods workbook, as the rows of text that a CSV file would hold."""

import io
import re
import zipfile
import zlib
from contextlib import suppress

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from lmteach.errors import LmteachError, listing, suggestion, warn
from lmteach.tables.grid import Grid, Options
from lmteach.tables.source import MAX_CELLS, SAVE_AS_CSV, normalise, require_within

MAX_UNPACKED_BYTES = 300_000_000
# The column of a cell that has content. A cell that only has a style is never loaded.
CELL_COLUMN = re.compile(rb"""r=["']([A-Za-z]{1,7})[0-9][^<>]*(?<!/)>(?!\s*</)""")
CELL_ROW = re.compile(rb"""r=["'][A-Za-z]*([0-9]{1,12})["']""")
REPEATS = re.compile(rb"""number-(rows|columns)-repeated=["']([0-9]{1,12})""")
GRID = "cells, counted from A1 to the last value"
DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


def sheet_grid(content: bytes, sheet: str | int | None, options: Options) -> Grid:
    """The cells of the given sheet, or else of the first sheet that has a table."""
    try:
        if content.startswith(b"PK"):
            require_modest_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = _default_sheet(book) if sheet is None else _named_sheet(book, sheet)
        rows = _text_rows(chosen, options.decimal or ".")
    except DAMAGED as error:
        raise LmteachError(
            f"It is not a readable workbook, or has a password ({error}). {SAVE_AS_CSV}"
        ) from None
    options.blank_skipped(rows)
    return Grid(rows, range(1, len(rows) + 2))


def require_modest_size(content: bytes) -> None:
    """A small file can unpack to gigabytes, or have one far cell that stretches the grid."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        require_within(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes unpacked")
        if {"xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist()):
            raise LmteachError(
                "It is a zip archive, or another program's document, and not a workbook. "
                f"Unpack an archive first. Otherwise: {SAVE_AS_CSV}"
            )
        for part in parts:
            with archive.open(part) as file:
                xml = file.read(part.file_size)
            if part.filename == "content.xml":
                require_within(_ods_cells(xml), MAX_CELLS, GRID)
            cells = xml[: xml.rfind(b"sheetData") + 1]
            cells = cells[: max(cells.rfind(b"v>"), cells.rfind(b"is>"), 0)]  # To the last value.
            width = max(map(_column_number, set(CELL_COLUMN.findall(cells))), default=1)
            height = max(map(int, set(CELL_ROW.findall(cells))), default=0)
            require_within(width * height, MAX_CELLS, GRID)


def _ods_cells(xml: bytes) -> int:
    """The size of the largest sheet. An ods file stores equal rows or cells once, with a count."""
    largest = 0
    for sheet in xml.split(b"</table:table>"):
        height = width = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            # Empty cells after the last value pad a sheet, and are never loaded.
            last_value = row.rfind(b"value-type")
            used = row[: row.find(b">", max(last_value, 0))]
            extra = [(kind, int(count) - 1) for kind, count in REPEATS.findall(used)]
            height += 1 + sum(count for kind, count in extra if kind == b"rows")
            if last_value >= 0:
                repeated = sum(count for kind, count in extra if kind == b"columns")
                width = max(width, used.count(b"<table:table-cell") + repeated)
                largest = max(largest, height * width)
    return largest


def _column_number(letters: bytes) -> int:
    return sum(letter % 32 * int(26**place) for place, letter in enumerate(reversed(letters)))


def _named_sheet(book: CalamineWorkbook, sheet: str | int) -> CalamineSheet:
    names = book.sheet_names
    name = names[sheet] if type(sheet) is int and 0 <= sheet < len(names) else sheet
    if isinstance(name, str) and name in names:
        try:
            return book.get_sheet_by_name(name, load_merged_cells=True)
        except MergedCellsNotSupported:
            return book.get_sheet_by_name(name, load_merged_cells=False)
    raise LmteachError(
        f"It has no sheet {sheet!r}. Give a name, or a position counted from 0. "
        f"{suggestion(sheet, names, 'sheets')}"
    )


def _default_sheet(book: CalamineWorkbook) -> CalamineSheet:
    visible = [x.name for x in book.sheets_metadata if x.visible == SheetVisibleEnum.Visible]
    sheets = {name: sheet for name in visible if (sheet := _named_sheet(book, name)).height}
    if not sheets:
        raise LmteachError("It is empty. Check that it was saved.")
    tables = [name for name, sheet in sheets.items() if min(sheet.height, sheet.width) > 1]
    chosen = next(iter(tables or sheets))
    if len(tables) > 1 or chosen != next(iter(sheets)):
        warn(f"Read sheet {chosen!r}, out of {listing(sheets)}. Pass sheet= to choose one.")
    return sheets[chosen]


def _text_rows(sheet: CalamineSheet, mark: str) -> list[list[str]]:
    stored = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_text(value, mark) for value in row] for row in stored]
    # A label merged down a column belongs to every row it spans. calamine cannot tell for ods.
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right and top < len(rows) and left < len(rows[top]):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
    return rows


def _text(value: object, mark: str) -> str:
    if isinstance(value, float):
        digits = repr(value).removesuffix(".0") if abs(value) < 1e15 else f"{value:.17e}"
        return digits.replace(".", mark)
    return value.value if isinstance(value, CellError) else normalise(str(value))
