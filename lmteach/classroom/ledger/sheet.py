"""Writes grades.csv, and keeps each version as it was written, so that edits can be told apart.

Every row names its version. A sheet that has lain open through a regrade is then compared with
what it showed when it was opened, and not with the marks of today.
"""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypedDict

from lmteach.classroom.ledger.accounts import PENALTY, TOTAL, comment_slot, fingerprint
from lmteach.classroom.ledger.posting import Bookkeeper
from lmteach.classroom.ledger.results import Row
from lmteach.classroom.master import Master
from lmteach.classroom.spreadsheet import as_text, csv_text, number
from lmteach.errors import LmteachError
from lmteach.files import write_atomically

TO_CONFIRM, VERSION = "to_confirm", "version"
OWN_COLUMNS = ("id", "name", "late_penalty", "total", "out_of", "status", "note")
#: The id that Jupyter gives a cell whose author has not named it.
MADE_UP_ID = re.compile(r"cell-[0-9a-f]{8,}")


class Version(TypedDict):
    """A sheet as it was written. `serial` is the number of the latest hand mark at the time."""

    name: str
    order: int
    serial: int
    rows: list[dict[str, str]]
    works: list[dict[str, Any]]


def headings(master: Master) -> dict[str, str]:
    """The heading of each slot's column."""
    columns = {TOTAL: "total", PENALTY: "late_penalty"}
    for question in master.questions:
        heading = as_text(question.name)
        if MADE_UP_ID.fullmatch(heading):
            heading = f"question_{question.number}"
        elif heading in (*OWN_COLUMNS, TO_CONFIRM, VERSION):
            heading += "_points"
        columns[question.name] = heading
    for cell in master.commentable:
        heading = f"{columns.get(cell, as_text(cell))}_comment"
        while heading in columns.values():
            heading += "_"
        columns[comment_slot(cell)] = heading
    return columns


def write_sheet(path: Path, rows: list[Row], keeper: Bookkeeper, last_read: bytes | None) -> bool:
    """Write grades.csv, unless it was saved after it was `last_read`. Say whether it was written.

    Its version is stored first, so that no sheet names an unknown one.
    """
    table = _table(rows, keeper.master)
    works, serial = [asdict(row.work) for row in rows], keeper.ledger.serial
    name = f"v{fingerprint([table, works, serial])[:7]}"
    for place, cells in enumerate(table, 1):
        cells[VERSION] = f"{name}-{place}"
    order = 1 + max((version["order"] for version in keeper.book.load("sheet").values()), default=0)
    keeper.book.save(
        "sheet", name, Version(name=name, order=order, serial=serial, rows=table, works=works)
    )
    keeper.book.commit()
    text = csv_text([table[0].keys(), *map(dict.values, table)])
    draft = path.with_name(f".{path.name}.new")
    write_atomically(draft, f"\ufeff{text}")  # The byte order mark tells Excel that this is UTF-8.
    try:
        if is_unchanged := content_of(path) == last_read:
            draft.replace(path)
    except PermissionError:
        # One marker has this very file open, so what they save next corrects what they saved last.
        keeper.book.save("open", "", True)
        keeper.book.commit()
        raise locked(path) from None
    finally:
        draft.unlink(missing_ok=True)
    return is_unchanged


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.exists() else None
    except PermissionError:
        raise locked(path) from None


def locked(path: Path) -> LmteachError:
    return LmteachError(
        f"{path.name} is locked, most likely because it is open in Excel. Save and close it, "
        "then run this command again. No mark is lost."
    )


def _table(rows: list[Row], master: Master) -> list[dict[str, str]]:
    columns = headings(master)
    written = {question.name for question in master.questions if question.written}
    commented = written.union(*(row.entry.comments for row in rows))
    table = []
    for row in rows:
        entry = row.entry
        cells = {"id": as_text(row.student.id), "name": as_text(row.student.name)}
        cells |= {columns[q.name]: number(entry.scores.get(q.name)) for q in master.questions}
        cells |= {
            "late_penalty": number(
                entry.penalty if entry.penalty or PENALTY in entry.by_hand else None
            ),
            "total": number(entry.total),
            "out_of": number(master.points),
            "status": row.status,
            "note": as_text(" ".join(row.note(columns.__getitem__).split())),
        }
        for cell in master.commentable:
            if cell in commented:
                cells[columns[comment_slot(cell)]] = as_text(entry.comments.get(cell, ""))
        cells[TO_CONFIRM] = " ".join(columns[slot] for slot in entry.to_confirm)
        table.append(cells)
    return table
