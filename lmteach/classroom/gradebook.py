"""nbgrader's gradebook: its students and questions, and a table of our own beside them."""

# mypy: disable-error-code="import-untyped"

import copy
import json
import os
import re
import sysconfig
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.preprocessors import AssignLatePenalties, SaveCells
from sqlalchemy import JSON, Column, MetaData, String, Table
from sqlalchemy.exc import SQLAlchemyError

from lmteach.classroom.course import Course, first_line
from lmteach.classroom.master import Master
from lmteach.classroom.roster import Student
from lmteach.classroom.roster_history import OwnerOf
from lmteach.classroom.settings import QUIET
from lmteach.errors import LmteachError

# These are dropped from names, as `nbgrader export` does not quote and formgrader does not escape.
UNSAFE_IN_NAMES = re.compile(r'^[\s=+\-@]+|[,;"<>\r\n\t]')
#: The ledger shares the gradebook's database, so that one transaction changes both or neither.
RECORDS = Table(
    "lmteach_records",
    MetaData(),
    *(Column(name, String(128), primary_key=True) for name in ("assignment", "kind", "name")),
    Column("content", JSON),
)


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    directory, path = course.directory, os.environ.get("PATH", "")
    try:
        with chdir(course.root):  # The config may give the database's path from here.
            # A new gradebook runs `alembic`, which is on the path only in an activated environment.
            os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), path])
            try:
                gradebook = Gradebook(directory.db_url, directory.course_id or "default_course")
            finally:
                os.environ["PATH"] = path
            with gradebook:
                RECORDS.create(gradebook.engine, checkfirst=True)
                yield gradebook
    except SQLAlchemyError as error:
        raise LmteachError(f"The gradebook cannot be used: {first_line(error)}") from None


def add_student(gradebook: Gradebook, student: Student) -> None:
    details = {name: getattr(student, name) for name in ("first_name", "last_name", "email")}
    safe = {name: UNSAFE_IN_NAMES.sub("", text) for name, text in details.items() if text}
    gradebook.update_or_create_student(student.folder, **safe)


def load_records(gradebook: Gradebook, assignment: str, kind: str) -> dict[str, Any]:
    """Our records of one kind, by name."""
    chosen = RECORDS.select().filter_by(assignment=assignment, kind=kind)
    return {row.name: row.content for row in gradebook.db.execute(chosen)}


def save_record(gradebook: Gradebook, assignment: str, kind: str, name: str, content: Any) -> None:
    """Store one of our records, as part of the next commit."""
    key = {"assignment": assignment, "kind": kind, "name": name}
    gradebook.db.execute(RECORDS.delete().filter_by(**key))
    gradebook.db.execute(RECORDS.insert().values(**key, content=content))


class Book:
    """The gradebook's part for one assignment."""

    def __init__(self, gradebook: Gradebook, course: Course, master: Master) -> None:
        self.gradebook, self.course, self.master = gradebook, course, master
        self._notebook, self._assignment = master.path.stem, master.assignment
        self._names: dict[str, str] = {}
        self._saved: dict[tuple[str, str], str] = {}

    def register(self) -> None:
        """Record the questions, as `nbgrader generate_assignment` does."""
        assignment = self.gradebook.update_or_create_assignment(self._assignment)
        others = [book.name for book in assignment.notebooks if book.name != self._notebook]
        if others and assignment.submissions:
            raise LmteachError(f"Work has been graded, so the master must stay {others[0]}.ipynb.")
        for name in others:
            self.gradebook.remove_notebook(name, assignment.name)
        try:
            SaveCells(log=QUIET).preprocess(copy.deepcopy(self.master.handout), self._resources())
        except RuntimeError:
            raise LmteachError(
                "Work has been graded, so nbgrader cells cannot be added, removed or renamed. "
                "To drop a question, give it 0 points."
            ) from None

    def require_released(self) -> None:
        name, recorded = self._assignment, {}
        with suppress(MissingEntry):
            notebook = self.gradebook.find_notebook(self._notebook, self._assignment)
            recorded = {c.name: c.max_score for c in notebook.grade_cells + notebook.task_cells}
        if recorded != self.master.points_of:
            state = "has other questions or points than at release" if recorded else "is unreleased"
            raise LmteachError(f"{name} {state}. Run `lmteach course release {name}` first.")

    def students(self) -> list[str]:
        """The ids of those who have a submission."""
        return [s.student_id for s in self.gradebook.assignment_submissions(self._assignment)]

    def find(self, student: str) -> Any:
        """A student's submitted notebook as it is now, whatever formgrader has done, or None."""
        self.gradebook.db.expire_all()
        with suppress(MissingEntry):
            return self.gradebook.find_submission_notebook(
                self._notebook, self._assignment, student
            )
        return None

    def named(self, records: list[Any]) -> dict[str, Any]:
        """Grades or comments by their cell's name, which nbgrader would look up every time."""
        self._names |= {r.cell_id: r.name for r in records if r.cell_id not in self._names}
        return {self._names[record.cell_id]: record for record in records}

    def add(self, student: str) -> Any:
        self.gradebook.update_or_create_student(student)
        with self.gradebook.db.no_autoflush:  # Otherwise SQLAlchemy warns of nbgrader's order.
            return self.gradebook.add_submission(self._assignment, student).notebooks[0]

    def remove(self, notebook: Any) -> None:
        """Delete a submission. Unlike nbgrader's own method, this does not commit halfway."""
        for record in [*notebook.grades, *notebook.comments, notebook, notebook.assignment]:
            self.gradebook.db.delete(record)

    def charge_lateness(self, notebook: Any, by_hand: float | None) -> float:
        """Set the late penalty, by nbgrader's plugin unless it was typed, and return it."""
        student = notebook.assignment.student_id
        if by_hand is None and notebook.assignment.total_seconds_late > 0:
            self.commit()  # The plugin reads and writes through a connection of its own.
            penalties = AssignLatePenalties(config=self.course.config, log=QUIET)
            try:
                penalties.preprocess(self.master.handout, self._resources(student))
            except Exception as error:  # The plugin is the instructor's own code.
                raise LmteachError(
                    f"The late-penalty plugin failed for {student} with {type(error).__name__}: "
                    f"{first_line(error)}"
                ) from None
            self.gradebook.db.refresh(notebook)
        else:
            notebook.late_submission_penalty = by_hand
        return float(notebook.late_submission_penalty or 0)

    def drop_former_ids(self, owner_of: OwnerOf) -> None:
        """Delete each former id that has nothing left, so that nbgrader lists a student once."""
        for old in self.gradebook.students:
            new = owner_of(old.id)
            if new and new.folder != old.id and not (old.submissions or old.lms_user_id):
                self.gradebook.db.delete(old)

    def load(self, kind: str) -> dict[str, Any]:
        return load_records(self.gradebook, self._assignment, kind)

    def save(self, kind: str, name: str, content: object) -> None:
        if self._saved.get((kind, name)) != (text := json.dumps(content)):
            save_record(self.gradebook, self._assignment, kind, name, content)
            self._saved[kind, name] = text

    def commit(self) -> None:
        self.gradebook.db.commit()

    def _resources(self, student: str | None = None) -> dict[str, dict[str, object]]:
        """What nbgrader's preprocessors need to find a notebook in the gradebook."""
        names = {"notebook": self._notebook, "assignment": self._assignment, "student": student}
        return {"nbgrader": {**names, "db_url": self.course.directory.db_url}}
