"""nbgrader's gradebook: automatic marks go in, and marks entered by hand stay."""

# mypy: disable-error-code="import-untyped"

import copy
import os
import re
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties, SaveCells
from nbgrader.utils import parse_utc
from sqlalchemy.exc import SQLAlchemyError

from lmteach.classroom.course import QUIET, Course, first_line
from lmteach.classroom.master import Master
from lmteach.classroom.roster import Student
from lmteach.errors import LmteachError

# `nbgrader export` quotes nothing, and formgrader escapes nothing.
UNSAFE_IN_NAMES = re.compile(r'^[\s=+\-@]+|[,;"<>\r\n\t]')


@dataclass(frozen=True)
class Entry:
    """A student's marks as they stand. A question that awaits its mark has None."""

    scores: dict[str, float | None] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    awaiting: list[str] = field(default_factory=list)
    penalty: float = 0.0

    @property
    def total(self) -> float | None:
        given = [score for score in self.scores.values() if score is not None]
        return round(max(sum(given) - self.penalty, 0), 2) if given else None


class Book:
    """The gradebook's part for one assignment."""

    def __init__(self, gradebook: Gradebook, course: Course, master: Master) -> None:
        self._book, self._course, self._master = gradebook, course, master
        self._names = (master.path.stem, master.assignment)

    def register(self, students: list[Student]) -> None:
        """Record the questions, as `nbgrader generate_assignment` does, and the class."""
        assignment = self._book.update_or_create_assignment(self._master.assignment)
        others = [book.name for book in assignment.notebooks if book.name != self._names[0]]
        if others and assignment.submissions:
            raise LmteachError(f"Work has been graded, so the master must stay {others[0]}.ipynb.")
        for name in others:
            self._book.remove_notebook(name, assignment.name)
        try:
            SaveCells(log=QUIET).preprocess(copy.deepcopy(self._master.handout), self._resources())
        except RuntimeError:
            raise LmteachError(
                "Work has been graded, so nbgrader cells cannot be added, removed or renamed. "
                "To drop a question, give it 0 points."
            ) from None
        for student in students:
            self._enrol(student)

    def require_released(self) -> None:
        name, recorded = self._master.assignment, {}
        with suppress(MissingEntry):
            notebook = self._book.find_notebook(*self._names)
            recorded = {c.name: c.max_score for c in notebook.grade_cells + notebook.task_cells}
        if recorded != {question.name: question.points for question in self._master.questions}:
            state = "has other questions or points than at release" if recorded else "is unreleased"
            raise LmteachError(f"{name} {state}. Run `lmteach course release {name}` first.")

    def record(
        self, student: Student, folder: Path, scores: dict[str, float], recheck: set[str]
    ) -> None:
        """Store the automatic `scores`. Any other question, and any in `recheck`, awaits a mark."""
        notebook = self._submitted(student)
        notebook.assignment.timestamp = _timestamp(folder) or notebook.assignment.timestamp
        for grade in notebook.grades:
            grade.auto_score = scores.get(grade.name)
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif grade.name in recheck:
                grade.needs_manual_grade = True
        notebook.late_submission_penalty = None
        self._book.db.commit()
        if notebook.assignment.total_seconds_late > 0:
            penalties = AssignLatePenalties(config=self._course.config, log=QUIET)
            penalties.preprocess(self._master.handout, self._resources(student))
            self._book.db.expire_all()

    def enter(self, student: Student, question: str, score: float | None) -> None:
        """Store a mark given by hand, as formgrader does. None takes it back."""
        grade = next(grade for grade in self._submitted(student).grades if grade.name == question)
        grade.manual_score, grade.extra_credit = score, None
        grade.needs_manual_grade = score is None and grade.auto_score is None
        self._book.db.commit()

    def entry(self, student: Student) -> Entry:
        try:
            notebook = self._book.find_submission_notebook(*self._names, student.folder)
        except MissingEntry:
            return Entry()
        grades = {grade.name: grade for grade in notebook.grades}
        names = [question.name for question in self._master.questions]
        unmarked = {n for n, g in grades.items() if g.manual_score is g.auto_score is None}
        return Entry(
            {name: None if name in unmarked else round(grades[name].score, 2) for name in names},
            {note.name: note.manual_comment for note in notebook.comments if note.manual_comment},
            [name for name in names if grades[name].needs_manual_grade],
            notebook.late_submission_penalty or 0.0,
        )

    def _enrol(self, student: Student) -> None:
        details = {name: getattr(student, name) for name in ("first_name", "last_name", "email")}
        safe = {name: UNSAFE_IN_NAMES.sub("", text) for name, text in details.items() if text}
        self._book.update_or_create_student(student.folder, **safe)

    def _submitted(self, student: Student) -> Any:
        with suppress(MissingEntry):
            return self._book.find_submission_notebook(*self._names, student.folder)
        self._enrol(student)
        with self._book.db.no_autoflush:  # Otherwise SQLAlchemy warns of nbgrader's order of work.
            return self._book.add_submission(self._master.assignment, student.folder).notebooks[0]

    def _resources(self, student: Student | None = None) -> dict[str, dict[str, object]]:
        names: dict[str, object] = dict(zip(("notebook", "assignment"), self._names, strict=True))
        url = _directory(self._course).db_url
        return {"nbgrader": names | {"db_url": url, "student": student and student.folder}}


@contextmanager
def open_book(course: Course, master: Master) -> Iterator[Book]:
    directory, path = _directory(course), os.environ.get("PATH", "")
    try:
        # A new gradebook runs `alembic`, which is on the path only in an activated environment.
        os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), path])
        try:
            gradebook = Gradebook(directory.db_url, directory.course_id or "default_course")
        finally:
            os.environ["PATH"] = path
        with gradebook:
            yield Book(gradebook, course, master)
    except SQLAlchemyError as error:
        raise LmteachError(f"The gradebook cannot be used: {first_line(error)}") from None


def _directory(course: Course) -> CourseDirectory:
    return CourseDirectory(config=course.config, root=str(course.root))


def _timestamp(folder: Path) -> datetime | None:
    """When the exchange received the work."""
    with suppress(OSError, ValueError, OverflowError):
        received: datetime = parse_utc((folder / "timestamp.txt").read_text("utf-8")[:100])
        return received
    return None
