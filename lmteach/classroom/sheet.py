"""grades.csv: written from the gradebook, and read back for marks that were typed into it."""

import csv
import io
import math
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lmteach.classroom.course import replace
from lmteach.classroom.gradebook import Book, Entry
from lmteach.classroom.master import Question
from lmteach.classroom.roster import Student, read_text_table
from lmteach.errors import LmteachError

GRADED, AWAITING, PARTLY = "graded", "awaiting marks", "partly graded"
UNGRADABLE, MISSING, STRANGER = "could not be graded", "missing", "not on the roster"
OWN_COLUMNS = ("id", "name", "late_penalty", "total", "out_of", "status", "note")


@dataclass(frozen=True)
class Row:
    """One student's line in the results."""

    student: Student
    entry: Entry
    status: str
    note: str
    lost_to_error: bool = False

    @property
    def needs_a_look(self) -> bool:
        """Whether the marks may be unfair: more is amiss than a written part that is unmarked."""
        rewritten = any(self.entry.scores[name] is not None for name in self.entry.awaiting)
        return self.lost_to_error or rewritten or self.status in (PARTLY, UNGRADABLE, STRANGER)


def number(value: float | None) -> str:
    return "" if value is None else f"{value:g}"


def as_text(text: str) -> str:
    """Text that a spreadsheet will not take for a formula.

    >>> print(as_text("=1+1"), as_text("Ng"))
    '=1+1 Ng
    """
    line = " ".join(text.split())
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line


def write_sheet(path: Path, rows: list[Row], questions: list[Question]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*OWN_COLUMNS[:2], *map(_heading, questions), *OWN_COLUMNS[2:]])
    for row in rows:
        entry = row.entry
        points = [entry.scores.get(question.name) for question in questions]
        points += [entry.penalty or None, entry.total, sum(q.points for q in questions)]
        who = [as_text(row.student.id), as_text(row.student.name)]
        writer.writerow([*who, *map(number, points), row.status, as_text(row.note)])
    for target in (path, _untouched(path)):
        replace(target, f"\ufeff{text.getvalue()}")  # The mark tells Excel that this is UTF-8.


def take_typed_marks(
    path: Path, book: Book, students: list[Student], questions: list[Question]
) -> int:
    """Put into the gradebook each mark that was changed in the sheet, and return how many."""
    untouched = _untouched(path)
    if not path.exists() or (untouched.exists() and path.read_bytes() == untouched.read_bytes()):
        return 0
    # The sheet is about to be rewritten, and may hold more than marks: a column of remarks, say.
    saved = datetime.fromtimestamp(path.stat().st_mtime)
    replace(path.parent / "edited" / f"{saved:%Y-%m-%d-%H%M%S}.csv", path.read_bytes())
    if not untouched.exists():
        return 0
    written = {_whose(row["id"], students) or row["id"]: row for row in _rows(untouched)}
    changes, seen = [], set()
    for row in _rows(path):
        student = _whose(row["id"], students)
        before = written.get(student or row["id"], {})
        for question in questions:
            old = before.get(_heading(question), "")
            if (new := row.get(_heading(question), old)) == old:
                continue
            if student is None or student in seen:
                raise LmteachError(
                    f"In grades.csv, {row['id']!r} has new marks, but is there twice or is not "
                    "on the roster. Correct the id, or delete that row."
                )
            changes.append((student, question, _mark(new, student, question)))
        seen.add(student)
    taken = 0
    for student, question, score in changes:
        if score != book.entry(student).scores.get(question.name):
            book.enter(student, question.name, score)
            taken += 1
    replace(untouched, path.read_bytes())
    return taken


def _heading(question: Question) -> str:
    return f"{question.name}_points" if question.name in OWN_COLUMNS else as_text(question.name)


def _untouched(path: Path) -> Path:
    """A hidden copy of the sheet as it was written, to tell what has been typed since."""
    return path.with_name(f".{path.name}")


def _rows(path: Path) -> list[dict[str, str]]:
    table = read_text_table(path)
    if "id" not in table:
        raise LmteachError(f"{path} has lost its id column. Restore it, or delete the file.")
    return [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]


def _whose(text: str, students: list[Student]) -> Student | None:
    """A spreadsheet saves 007 as 7, and may drop the quote of '=1+1."""
    matches = [s for s in students if text in (s.id, as_text(s.id))]
    matches = matches or [s for s in students if text == s.id.lstrip("0")]
    return matches[0] if len(matches) == 1 else None


def _mark(text: str, student: Student, question: Question) -> float | None:
    if not text:
        return None
    try:
        score = float(text)
    except ValueError:
        score = math.nan
    if not 0 <= score <= question.points:
        raise LmteachError(
            f"In grades.csv, {student.id} has {text!r} for {question.name}. "
            f"Give a mark from 0 to {question.points:g}."
        )
    return score
