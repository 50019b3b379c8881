"""Reads a saved grades.csv, and pairs each of its rows with that row as it was written."""

import csv
import io
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lmteach.classroom.ledger.accounts import Work
from lmteach.classroom.ledger.sheet import VERSION, Version, locked
from lmteach.errors import LmteachError
from lmteach.files import write_atomically
from lmteach.tables.text import decode

Cells = dict[str, str]
#: What a spreadsheet leaves of a long number, or of letters that its encoding lacks.
MANGLED_ID = re.compile(r"\d[.,]?\d*E\+\d+|.*\?.*", re.IGNORECASE)


@dataclass(frozen=True)
class SavedRow:
    """A row as it was saved and as it was `written`. With no `work`, somebody added the row."""

    id: str
    saved: Cells
    written: Cells
    work: Work | None = None
    version: str = ""
    serial: int = 0


def read_saved_rows(path: Path, versions: list[Version]) -> list[SavedRow]:
    """The rows of the sheet. If it was edited it is copied, as it may hold more than marks."""
    if not path.exists():
        return []
    newest_first = sorted(versions, key=lambda version: -version["order"])
    table = read_cells(path)
    if not newest_first or table != newest_first[0]["rows"]:
        _keep_copy(path)
    return [_paired(cells, newest_first) for cells in table]


def read_cells(path: Path) -> list[Cells]:
    """Every cell as text. Nothing is typed, so that `3.5` and `2,5` may share a column."""
    try:
        text = decode(path.read_bytes()).removeprefix("\ufeff")
        separator = max(",;\t", key=text.partition("\n")[0].count)
        header, *rows = list(csv.reader(io.StringIO(text), delimiter=separator)) or [[]]
    except PermissionError:
        raise locked(path) from None
    except (LmteachError, csv.Error) as error:
        raise LmteachError(f"{path.name} cannot be read. {error}") from None
    header = [heading.strip() for heading in header]
    if "id" not in header:
        raise LmteachError(f"{path} has lost its id column. Restore it, or delete the file.")
    if twice := [heading for heading in header if heading and header.count(heading) > 1]:
        raise LmteachError(f"{path.name} has two columns called {twice[0]}. Rename or delete one.")
    for line, row in enumerate(rows, 2):
        if any(row[len(header) :]):
            raise LmteachError(
                f"Row {line} of {path.name} has more cells than there are columns. "
                'Write a mark as 2.5, and put any text with a comma in quotes: "like, this".'
            )
    return [dict(zip(header, map(str.strip, row), strict=False)) for row in rows if any(row)]


def _keep_copy(path: Path) -> None:
    content, folder = path.read_bytes(), path.parent / "edited"
    if all(copy.read_bytes() != content for copy in folder.glob("*.csv")):
        saved = datetime.fromtimestamp(path.stat().st_mtime)
        write_atomically(folder / f"{saved:%Y-%m-%d-%H%M%S-%f}.csv", content)


def _paired(saved: Cells, versions: list[Version]) -> SavedRow:
    """A saved row with the row that it began as.

    A row that names no version is from the newest whose total and notes it still shows.
    """
    for version in versions:
        named = saved.get(VERSION, "").startswith(f"{version['name']}-")
        if named and (place := _place(saved, version["rows"])) is not None:
            return _row_of(version, place, saved)
    candidates = [
        _row_of(version, place, saved)
        for version in versions
        if (place := _place(saved, version["rows"])) is not None
    ]
    fixed = [column for column in ("total", "status", "note") if column in saved]
    alike = [
        row
        for row in candidates
        if all(_bare(saved[column]) == _bare(row.written.get(column, "")) for column in fixed)
    ]
    return (alike or candidates or [SavedRow(saved.get("id", ""), saved, {})])[0]


def _row_of(version: Version, place: int, saved: Cells) -> SavedRow:
    written, work = version["rows"][place], Work(**version["works"][place])
    return SavedRow(written["id"], saved, written, work, version["name"], version["serial"])


def _place(saved: Cells, rows: list[Cells]) -> int | None:
    """Which of the written rows has a saved row's id.

    A spreadsheet saves 007 as 7, may drop the quote of '=1+1, and may mangle an id outright.
    """
    text = saved.get("id", "")
    places = [n for n, row in enumerate(rows) if text in (row["id"], row["id"].removeprefix("'"))]
    places = places or [n for n, row in enumerate(rows) if text == row["id"].lstrip("0")]
    if len(places) > 1 or (not places and MANGLED_ID.fullmatch(text)):
        places = [n for n, row in enumerate(rows) if row.get(VERSION, "") == saved.get(VERSION)]
    return places[0] if places else None


def _bare(text: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "", text)
