"""nbgrader's gradebook: its students and questions, and a table of our own beside them."""

# mypy: disable-error-code="import-untyped"

import copy
import os
import re
import sysconfig
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.preprocessors import SaveCells
from sqlalchemy import JSON, Column, MetaData, String, Table
from sqlalchemy.exc import SQLAlchemyError

from lmteach.classroom.course import QUIET, Course, first_line
from lmteach.classroom.master import Master
from lmteach.classroom.roster import Student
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


def register(gradebook: Gradebook, course: Course, master: Master) -> None:
    """Record the questions, as `nbgrader generate_assignment` does."""
    assignment = gradebook.update_or_create_assignment(master.assignment)
    others = [book.name for book in assignment.notebooks if book.name != master.path.stem]
    if others and assignment.submissions:
        raise LmteachError(f"Work has been graded, so the master must stay {others[0]}.ipynb.")
    for name in others:
        gradebook.remove_notebook(name, assignment.name)
    try:
        SaveCells(log=QUIET).preprocess(copy.deepcopy(master.handout), resources(course, master))
    except RuntimeError:
        raise LmteachError(
            "Work has been graded, so nbgrader cells cannot be added, removed or renamed. "
            "To drop a question, give it 0 points."
        ) from None


def require_released(gradebook: Gradebook, master: Master) -> None:
    name, recorded = master.assignment, {}
    with suppress(MissingEntry):
        notebook = gradebook.find_notebook(master.path.stem, name)
        recorded = {c.name: c.max_score for c in notebook.grade_cells + notebook.task_cells}
    if recorded != master.points_of:
        state = "has other questions or points than at release" if recorded else "is unreleased"
        raise LmteachError(f"{name} {state}. Run `lmteach course release {name}` first.")


def resources(course: Course, master: Master, student: str = "") -> dict[str, dict[str, str]]:
    """What nbgrader's preprocessors need to find a notebook in the gradebook."""
    names = {"notebook": master.path.stem, "assignment": master.assignment, "student": student}
    return {"nbgrader": {**names, "db_url": course.directory.db_url}}


class Records:
    """Our own records of one assignment. Each has a kind and a name."""

    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self._session, self._assignment = gradebook.db, assignment

    def load(self, kind: str) -> dict[str, Any]:
        chosen = RECORDS.select().filter_by(assignment=self._assignment, kind=kind)
        return {row.name: row.content for row in self._session.execute(chosen)}

    def save(self, kind: str, contents: dict[str, Any]) -> None:
        """Store these by name, in one transaction with whatever has changed in the gradebook."""
        for name, content in contents.items():
            key = {"assignment": self._assignment, "kind": kind, "name": name}
            self._session.execute(RECORDS.delete().filter_by(**key))
            self._session.execute(RECORDS.insert().values(**key, content=content))
        self._session.commit()
