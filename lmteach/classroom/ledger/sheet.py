"""Writes grades.csv, and takes into the ledger what was typed there or in a copy of it.

Each version is kept as it was written, and every row names its version. A sheet that has lain open
through a regrade is then compared with what it showed when it was opened, and not with today's.
"""

import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict

from lmteach.classroom.ledger.accounts import (
    PENALTY,
    TOTAL,
    Account,
    Value,
    Work,
    comment_slot,
    fingerprint,
)
from lmteach.classroom.ledger.posting import Bookkeeper
from lmteach.classroom.ledger.results import Row
from lmteach.classroom.master import MADE_UP_ID, Master
from lmteach.classroom.roster import Cells, Platform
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
OWN_COLUMNS = (
    "id",
    "name",
    "late_penalty",
    "total",
    "out_of",
    "status",
    "note",
    TO_CONFIRM,
    VERSION,
)
#: The names beside grades.csv that are taken for a marker's copy, unless `grade` wrote the file.
COPY = re.compile(rf"(?i).*grades.*|.*(\.csv|{'|'.join(WORKBOOKS)})")
OWN_FILES = re.compile(rf"grades\.csv|({'|'.join(Platform).lower()})(-feedback)?\.csv")
#: What a spreadsheet leaves of a long number, or of letters that its encoding lacks.
MANGLED_ID = re.compile(r"\d[.,]?\d*E\+\d+|.*\?.*", re.IGNORECASE)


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
        elif heading in OWN_COLUMNS:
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
    works, serial = [asdict(row.work) for row in rows], keeper.serial
    name = f"v{fingerprint([table, works, serial])[:7]}"
    for place, cells in enumerate(table, 1):
        cells[VERSION] = f"{name}-{place}"
    order = 1 + max((old["order"] for old in keeper.records.load("sheet").values()), default=0)
    version = Version(name=name, order=order, serial=serial, rows=table, works=works)
    keeper.records.save("sheet", {name: version})
    text = csv_text([table[0].keys(), *map(dict.values, table)])
    if is_unchanged := _content_of(path) == last_read:
        write_atomically(path, f"\ufeff{text}")  # The byte order mark tells Excel that it is UTF-8.
    return is_unchanged


def _content_of(path: Path) -> bytes | None:
    """The sheet's bytes. One that could not be replaced is refused before anything is taken."""
    try:
        with path.open("r+b") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except PermissionError:
        raise LmteachError(
            f"{path.name} is read-only or locked, most likely because it is open in Excel. Save "
            "and close it, then run this command again. No mark is lost."
        ) from None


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
            "late_penalty": number(entry.penalty or entry.by_hand.get(PENALTY)),
            "total": number(entry.total),
            "out_of": number(master.points),
            "status": row.status,
            "note": as_text(" ".join(row.note(columns).split())),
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

    A row that names its version has one origin. The `work`, `source` and `serial` are the oldest's.
    """

    file: str
    id: str
    saved: Cells
    origins: list[Cells]
    work: Work
    source: str
    serial: int


class SheetEdits:
    """The edits in one assignment's sheets. Reading the same edit twice changes nothing."""

    def __init__(self, path: Path, keeper: Bookkeeper) -> None:
        self.path, self.keeper, self.columns = path, keeper, headings(keeper.master)
        self.points = keeper.master.points_of | {TOTAL: 0, PENALTY: keeper.master.points}
        self.taken = 0
        self.last_read: bytes | None = None
        #: The standing entries, by source and slot, that grades.csv was saved without.
        self._unshown: set[tuple[str, str]] = set()

    def take(self) -> None:
        """Add the edits to the ledger. If one is refused, the ledger must not be saved."""
        self._adopt_hidden_copy()
        versions = sorted(self.keeper.records.load("sheet").values(), key=lambda v: v["order"])
        self.last_read = _content_of(self.path)
        if self.last_read is not None:
            table = _read_table(self.path, self.last_read)
            self._take_table(self.path.name, table, versions)
            if not versions or table != versions[-1]["rows"]:
                _keep_copy(self.path, self.last_read)
        for path in sorted(self.path.parent.glob("[!.~]*")):
            if path.is_file() and COPY.fullmatch(path.name) and not OWN_FILES.fullmatch(path.name):
                self._take_table(path.name, _read_table(path, path.read_bytes()), versions)
        if self._unshown:
            self._tell(
                "Entries from an earlier save stay, though grades.csv was saved without them. "
                "To change one, open the sheet afresh."
            )

    def _take_table(self, file: str, table: list[Cells], versions: list[Version]) -> None:
        seen = set()
        for cells in table:
            row = _paired(file, cells, versions)
            self._check_headings(file, cells, row.origins)
            account = self._account(row.id)
            edited = [slot for slot in self.columns if self._is_edited(row, slot)]
            if account and account.student not in seen:
                seen.add(account.student)
                self._take_row(row, account, edited)
            elif edited:
                raise LmteachError(
                    f"In {file}, {row.id!r} has new marks, but is there twice or is not "
                    "on the roster. Correct the id, or delete that row."
                )

    def _check_headings(self, file: str, saved: Cells, origins: list[Cells]) -> None:
        """Make sure that nothing was typed under a heading that is not read."""
        known = {*OWN_COLUMNS, *self.columns, *self.columns.values()}.union(*origins)
        lost = [h for h in origins[0] if h not in saved and h not in OWN_COLUMNS]
        for heading in (h for h, text in saved.items() if text and h not in known):
            unread = f"{file} has a column called {heading!r}, which is not read."
            if lost:
                raise LmteachError(
                    f"{unread} It lacks {listing(lost)}. Restore the heading, or move the file."
                )
            self._tell(f"{unread} An edited grades.csv is kept in edited/.")

    def _take_row(self, row: SavedRow, account: Account, edited: list[str]) -> None:
        was_open = row.origins[0].get(TO_CONFIRM, "")
        confirmed = set(was_open.split()) - set(row.saved.get(TO_CONFIRM, was_open).split())
        # The only total that can be typed is a 0 for work that is missing.
        if TOTAL in edited and (row.work.digest or self._value(row.saved, TOTAL)):
            edited.remove(TOTAL)
            self._tell(f"{row.id}: The saved total is not used. To change it, change a mark.")
        if self._is_edited(row, "note"):
            self._tell(f"{row.id}: The saved note is not used. Comments go in _comment columns.")
        for slot, heading in self.columns.items():
            kept = account.standing(slot)
            if slot in edited:
                self._enter(row, slot, account)
                self._unshown.discard((row.source, slot))  # It is the entry of a marker's copy.
            elif heading in confirmed:
                if all(mark.serial <= row.serial for mark in account.history(slot)):
                    self.keeper.confirm(account, slot, row.work)
            elif kept and kept.source == row.source and row.file == self.path.name:
                self._unshown.add((row.source, slot))

    def _enter(self, row: SavedRow, slot: str, account: Account) -> None:
        """Add a typed mark. It is disputed if its typist may not have seen the one that counts."""
        value, heading = self._value(row.saved, slot), self.columns[slot]
        if value is not None and slot in self.points:
            most = max(self.points[slot], row.work.points.get(slot, 0))
            if isinstance(value, str) or not 0 <= value <= most:
                raise LmteachError(
                    f"In {row.file}, {row.id} has {value!r} for {heading}. "
                    f"Give a mark from 0 to {most:g}."
                )
        if (row.source, slot, value) in [(m.source, m.slot, m.value) for m in self.keeper.marks()]:
            return
        unseen = [
            other
            for other in sorted(account.marks, key=lambda other: other.serial)
            if other.slot == slot and other.serial > row.serial and not other.disputed
            if other in account.history(slot) or other.digest == row.work.digest
        ]
        written = [self._value(origin, slot) for origin in row.origins]
        # A value that one of its origins showed may be left over from that sheet, and not typed.
        disputed = value in written or bool(unseen and unseen[-1].value != written[0])
        mark = self.keeper.new_mark(slot, value, row.work, row.source)
        account.marks.append(replace(mark, disputed=disputed))
        self.taken += 1
        if mark.digest not in ("", *account.attempts[-1]):
            self._tell(f"{row.id}: {heading} was typed for work that has gone.")

    def _tell(self, line: str) -> None:
        if line not in self.keeper.news:
            self.keeper.news.append(line)

    def _account(self, text: str) -> Account | None:
        """The account of a student on the roster, or of one who has left it."""
        student = self.keeper.owner_of(unquoted(text))
        return self.keeper.account(student.folder) if student else None

    def _value(self, cells: Cells, slot: str) -> Value:
        """What a cell holds. An earlier release's sheet may have the slot's own name as heading."""
        text = cells.get(self.columns.get(slot, slot), cells.get(slot, ""))
        return number_or_text(text) if text and slot in self.points else unquoted(text) or None

    def _is_edited(self, row: SavedRow, slot: str) -> bool:
        """Whether a cell says something other than it did when it was last written."""
        last = row.origins[-1]
        saved, written = self._value(last | row.saved, slot), self._value(last, slot)
        if isinstance(saved, str) and isinstance(written, str):
            return not _is_resaved(saved, written)
        return saved != written

    def _adopt_hidden_copy(self) -> None:
        """A folder from version 0.1.0 has its one version of the sheet in a hidden file."""
        hidden = self.path.with_name(f".{self.path.name}")
        if hidden.exists():
            rows = _read_table(hidden, hidden.read_bytes())
            works = [asdict((self._account(row["id"]) or Account("")).work) for row in rows]
            version = Version(name="v0", order=0, serial=0, rows=rows, works=works)
            self.keeper.records.save("sheet", {"v0": version})
            hidden.unlink()


def _read_table(path: Path, content: bytes) -> list[Cells]:
    header, *rows = read_cells(path.name, content, OWN_COLUMNS)
    header = [heading or f"column {place}" for place, heading in enumerate(header, 1)]
    if "id" not in header:
        raise LmteachError(f"{path} has no id column. Restore it, or move the file away.")
    if twice := [heading for heading in header if header.count(heading) > 1]:
        raise LmteachError(f"{path.name} has two columns called {twice[0]}. Rename or delete one.")
    return [dict(zip(header, row, strict=True)) for row in rows]


def _keep_copy(path: Path, content: bytes) -> None:
    """Keep an edited sheet in edited/, as it may hold more than marks."""
    folder = path.parent / "edited"
    if all(copy.read_bytes() != content for copy in folder.glob("*.csv")):
        write_atomically(folder / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}.csv", content)


def _paired(file: str, saved: Cells, versions: list[Version]) -> SavedRow:
    """A saved row with its origins. One that names no version may come from any."""
    named = [v for v in versions if saved.get(VERSION, "").startswith(f"{v['name']}-")]
    found = [(v, n) for v in named or versions if (n := _place(saved, v["rows"])) is not None]
    if not found:
        raise LmteachError(
            f"{file} has a row for {saved['id']!r} that `grade` did not write. Correct the id, or "
            "move the file away and copy its marks into a new sheet. Rows come from the roster."
        )
    if len(found) > 1:  # Its empty cells may only be older than the marks that fill them now.
        saved = {heading: text for heading, text in saved.items() if text}
    origins, (oldest, place) = [version["rows"][n] for version, n in found], found[0]
    student, work = origins[0]["id"], Work(**oldest["works"][place])
    source = f"{oldest['name']} {student}"
    return SavedRow(file, student, saved, origins, work, source, oldest["serial"])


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


def _is_resaved(saved: str, written: str) -> bool:
    """Whether a text differs only as saving makes it: in spacing, or by a `?` for a letter."""
    pattern = "".join(
        re.escape(c) if c.isascii() else rf"(?:{c}|\?\??)" for c in on_one_line(written)
    )
    return bool(re.fullmatch(pattern, on_one_line(saved)))
