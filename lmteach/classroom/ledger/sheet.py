"""Writes grades.csv, and takes into the ledger what was typed there or in a copy of it.

Each version is kept as it was written, and every row names its version. A sheet that has lain open
through a regrade is then compared with what it showed when it was opened, and not with today's.
"""

import math
import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict

from lmteach.classroom.ledger.accounts import (
    PENALTY,
    TOTAL,
    Account,
    HandMark,
    Value,
    Work,
    comment_slot,
    fingerprint,
)
from lmteach.classroom.ledger.posting import Bookkeeper
from lmteach.classroom.ledger.results import Row
from lmteach.classroom.master import MADE_UP_ID, Master
from lmteach.classroom.roster import Cells
from lmteach.classroom.spreadsheet import (
    WORKBOOKS,
    as_text,
    csv_text,
    number,
    number_or_text,
    on_one_line,
    read_cells,
    unquoted,
)
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically

TO_CONFIRM, VERSION = "to_confirm", "version"
OWN_COLUMNS = ("id", "name", "late_penalty", "total", "out_of", "status", "note")
#: What a spreadsheet leaves of a long number, or of letters that its encoding lacks.
MANGLED_ID = re.compile(r"\d[.,]?\d*E\+\d+|.*\?.*", re.IGNORECASE)
#: The columns that `grade` works out, each with where to make the change instead.
WORKED_OUT = {
    "total": "Change a question's mark instead.",
    "note": "Type into a _comment column instead.",
}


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


@dataclass(frozen=True)
class SavedRow:
    """A row as it was saved, and each row that it may have begun as, oldest first.

    A row that names its version has one origin. With no `work`, somebody added the row.
    """

    file: str
    id: str
    saved: Cells
    origins: list[Cells]
    work: Work | None = None
    version: str = ""
    serial: int = 0


class SheetEdits:
    """The edits in one assignment's sheets. Reading the same edit twice changes nothing."""

    def __init__(self, path: Path, keeper: Bookkeeper) -> None:
        self.path, self.keeper = path, keeper
        self.ledger, self.columns = keeper.ledger, headings(keeper.master)
        self.points = keeper.master.points_of | dict.fromkeys(
            (TOTAL, PENALTY), keeper.master.points
        )
        self.taken = 0
        self.last_read: bytes | None = None
        self._unshown: list[str] = []
        self._is_held_open = keeper.book.load("open").get("", False)

    def take(self) -> None:
        """Add the edits to the ledger. If one is refused, the ledger must not be saved."""
        self._adopt_hidden_copy()
        versions = sorted(self.keeper.book.load("sheet").values(), key=lambda v: v["order"])
        self.last_read = content_of(self.path)
        if self.last_read is not None:
            table = _read_table(self.path, self.last_read)
            if is_edited := not versions or table != versions[-1]["rows"]:
                _keep_copy(self.path, self.last_read)
            self._unshown = []
            self._take_table(self.path.name, table, versions)
            if self._unshown and (is_edited or self._is_held_open):
                self._tell(
                    f"These stay as they were typed before, though the saved grades.csv does not "
                    f"show them: {listing(self._unshown)}. To change one, open the sheet afresh."
                )
        for path in sorted(self.path.parent.glob("[!.~]*")):
            if path != self.path and _is_a_copy(path):
                self._take_table(path.name, _read_table(path, content_of(path) or b""), versions)
        self._is_held_open = False
        self.keeper.book.save("open", "", False)

    def _take_table(self, file: str, table: list[Cells], versions: list[Version]) -> None:
        seen = set()
        for row in (_paired(file, cells, versions) for cells in table):
            self._check_headings(row)
            account = self._account(row.id)
            edits = {s: text for s in self.columns if (text := self._edit(row, s)) is not None}
            if edits and (account is None or account.student in seen):
                raise LmteachError(
                    f"In {file}, {row.id!r} has new marks, but is there twice or is not "
                    "on the roster. Correct the id, or delete that row."
                )
            if account is not None:
                seen.add(account.student)
                self._take_row(row, account, edits)
                self._tell_of_unread_cells(row, edits)

    def _check_headings(self, row: SavedRow) -> None:
        """Make sure that nothing was typed under a heading that is not read."""
        known = {*OWN_COLUMNS, TO_CONFIRM, VERSION, *self.columns, *self.columns.values()}
        known.update(*row.origins)
        lost = [h for h in self.columns.values() if h in row.origins[0] and h not in row.saved]
        for heading in (h for h, text in row.saved.items() if text and h not in known):
            unread = f"{row.file} has a column called {heading!r}, which is not read."
            if lost := [heading for heading in lost if heading not in OWN_COLUMNS]:
                raise LmteachError(
                    f"{unread} It lacks {listing(lost)}. Restore the heading, or delete the column."
                )
            self._tell(f"{unread} An edited grades.csv is kept in edited/.")

    def _take_row(self, row: SavedRow, account: Account, edits: dict[str, str]) -> None:
        source, was_open = f"{row.version} {row.id}", row.origins[0].get(TO_CONFIRM, "")
        confirmed = set(was_open.split()) - set(row.saved.get(TO_CONFIRM, was_open).split())
        for slot, heading in self.columns.items():
            if slot in edits:
                value = self._value(edits[slot], row, slot)
                mark = self.ledger.new_mark(slot, value, row.work or account.work, source)
                self._enter(mark, row, account)
            elif heading in confirmed and row.work:
                if all(mark.serial <= row.serial for mark in account.history(slot)):
                    self.keeper.confirm(account, slot, row.work)
            elif (kept := account.standing(slot)) and kept.source == source:
                self._unshown.append(f"{heading} of {row.id}")

    def _tell_of_unread_cells(self, row: SavedRow, edits: dict[str, str]) -> None:
        for heading, advice in WORKED_OUT.items():
            saved = row.saved.get(heading)
            is_read = saved is None or (heading == self.columns[TOTAL] and TOTAL in edits)
            is_kept = any(_is_same(saved or "", cells.get(heading, "")) for cells in row.origins)
            if row.work and not (is_read or is_kept):
                self._tell(f"{row.id}: What was typed under {heading} is not used. {advice}")

    def _enter(self, mark: HandMark, row: SavedRow, account: Account) -> None:
        """Add a typed mark. It is disputed if its typist may not have seen the one that counts."""
        read = [m for m in self.ledger.marks() if (m.source, m.slot) == (mark.source, mark.slot)]
        is_correction = self._is_held_open and row.file == self.path.name
        if mark.value in [m.value for m in (read[-1:] if is_correction else read)]:
            return
        unseen = [
            other
            for other in sorted(account.marks, key=lambda other: other.serial)
            if other.slot == mark.slot and other.serial > row.serial and not other.disputed
            if other in account.history(mark.slot) or other.digest == mark.digest
            if not (is_correction and other.source == mark.source)
        ]
        written = [self._parse(self._cell(o, mark.slot) or "", mark.slot) for o in row.origins]
        # A value that one of its origins showed may be left over from that sheet, and not typed.
        disputed = mark.value in written or bool(unseen and unseen[-1].value != written[0])
        account.marks.append(replace(mark, disputed=disputed))
        self.taken += 1
        if mark.digest not in ("", *account.attempts[-1]):
            self._tell(f"{row.id}: {self.columns[mark.slot]} was typed for work that has gone.")

    def _tell(self, line: str) -> None:
        if line not in self.ledger.news:
            self.ledger.news.append(line)

    def _account(self, text: str) -> Account | None:
        """The account of a student on the roster, or of one who has left it."""
        student = self.keeper.owner_of(unquoted(text))
        return self.keeper.account(student.folder) if student else None

    def _cell(self, cells: Cells, slot: str) -> str | None:
        return cells.get(self.columns[slot], cells.get(slot))

    def _edit(self, row: SavedRow, slot: str) -> str | None:
        """The text of a cell, if it says something other than it did when it was last written."""
        saved, written = self._cell(row.saved, slot), self._cell(row.origins[-1], slot) or ""
        if saved is None or self._parse(saved, slot) == self._parse(written, slot):
            return None
        if slot not in self.points:
            return None if _is_resaved(saved, written) else saved
        if slot == TOTAL:  # The only total that can be typed is a 0 for work that is missing.
            is_missing = row.work is not None and not row.work.digest
            return saved if is_missing and self._parse(saved, slot) in (0, None) else None
        if row.work is None and (account := self._account(row.id)):
            now = self.keeper.entry(account).scores.get(slot)
            return None if self._parse(saved, slot) == now else saved
        return saved

    def _parse(self, text: str, slot: str) -> Value:
        if not text or slot not in self.points:
            return unquoted(text) or None
        return number_or_text(text)

    def _value(self, text: str, row: SavedRow, slot: str) -> Value:
        value = self._parse(text, slot)
        if value is None or slot not in self.points:
            return value
        most = max(self.points[slot], row.work.points.get(slot, 0) if row.work else 0)
        if not 0 <= (value if isinstance(value, float) else math.nan) <= most:
            raise LmteachError(
                f"In {row.file}, {row.id} has {text!r} for {self.columns[slot]}. "
                f"Give a mark from 0 to {most:g}."
            )
        return value

    def _adopt_hidden_copy(self) -> None:
        """A folder from version 0.1.0 has its one version of the sheet in a hidden file."""
        hidden = self.path.with_name(f".{self.path.name}")
        if hidden.exists():
            rows = _read_table(hidden, hidden.read_bytes())
            accounts = [self._account(row["id"]) or Account("") for row in rows]
            works = [asdict(account.work) for account in accounts]
            version = Version(name="v0", order=0, serial=0, rows=rows, works=works)
            self.keeper.book.save("sheet", "v0", version)
            self.keeper.book.commit()
            hidden.unlink()


def _is_a_copy(path: Path) -> bool:
    """Whether a file beside grades.csv is a marker's copy of it, going by its name or headings."""
    if not path.is_file() or "grades" in path.name.lower():
        return path.is_file()
    if path.suffix.lower() not in (".csv", *WORKBOOKS):
        return False
    try:
        return VERSION in read_cells(path.name, path.read_bytes(), [VERSION])[0]
    except LmteachError:
        return False


def _read_table(path: Path, content: bytes) -> list[Cells]:
    header, *rows = read_cells(path.name, content, (*OWN_COLUMNS, VERSION))
    header = [heading or f"column {place}" for place, heading in enumerate(header, 1)]
    if "id" not in header:
        raise LmteachError(f"{path} has lost its id column. Restore it, or delete the file.")
    if twice := [heading for heading in header if header.count(heading) > 1]:
        raise LmteachError(f"{path.name} has two columns called {twice[0]}. Rename or delete one.")
    return [dict(zip(header, row, strict=True)) for row in rows]


def _keep_copy(path: Path, content: bytes) -> None:
    """Keep an edited sheet in edited/, as it may hold more than marks."""
    folder = path.parent / "edited"
    if all(copy.read_bytes() != content for copy in folder.glob("*.csv")):
        write_atomically(folder / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}.csv", content)


def _paired(file: str, saved: Cells, versions: list[Version]) -> SavedRow:
    """A saved row with its origin.

    A row that names no version may be from any whose total, status and note it still shows.
    """
    named = [v for v in versions if saved.get(VERSION, "").startswith(f"{v['name']}-")]
    for possible in (named, versions):
        found = [(v, place) for v in possible if (place := _place(saved, v["rows"])) is not None]
        fixed = [heading for heading in ("total", "status", "note") if heading in saved]
        alike = [
            (version, place)
            for version, place in found
            if all(_is_same(saved[h], version["rows"][place].get(h, "")) for h in fixed)
        ]
        if found:
            origins = [version["rows"][place] for version, place in alike or found]
            oldest, place = (alike or found)[0]
            work, name, serial = Work(**oldest["works"][place]), oldest["name"], oldest["serial"]
            return SavedRow(file, origins[0]["id"], saved, origins, work, name, serial)
    return SavedRow(file, saved["id"], saved, [{}])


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


def _is_same(saved: str, written: str) -> bool:
    return number_or_text(saved) == number_or_text(written) or _is_resaved(saved, written)


def _is_resaved(saved: str, written: str) -> bool:
    """Whether a text differs only as saving makes it: in spacing, or by a `?` for a letter."""
    saved, written = (on_one_line(unquoted(text)) for text in (saved, written))
    pattern = "".join(re.escape(c) if c.isascii() else rf"(?:{c}|\?\??)" for c in written)
    return bool(re.fullmatch(pattern, saved))
