"""The course folder: its settings, its secret, and where each file lives."""

# mypy: disable-error-code="import-untyped"

import hmac
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from lmteach.classroom.roster import SAMPLE_ROSTER, Student
from lmteach.classroom.roster_history import Register
from lmteach.classroom.settings import (
    FORMAT,
    PASS_PERCENT,
    Limits,
    read_nbgrader_config,
    read_settings,
)
from lmteach.classroom.student import identity
from lmteach.errors import LmteachError
from lmteach.files import create, shipped_folder

SETTINGS_FILE = "lmteach.toml"
SECRET_FILE = "secret.key"

SETTINGS = f"""\
# The layout of this folder, so that later releases of lmteach can open it. Do not change it.
format = {FORMAT}

pass_percent = {PASS_PERCENT}  # the class overview lists everyone under this

[limits]
seconds_per_cell = {Limits.seconds_per_cell}  # not counting any wait for a busy processor
seconds_in_all = {Limits.seconds_in_all}  # the same, for a whole submission
memory_mb = {Limits.memory_mb}
"""

NBGRADER_CONFIG = """\
from pathlib import Path

from lmteach.classroom.guard import guard

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "{course_id}"
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
# To use nbgrader's exchange, name a folder that everyone can write to:
# c.Exchange.root = "/srv/nbgrader/exchange"

# Keeps nbgrader's own Generate, Autograde and Generate Feedback off lmteach's assignments.
guard(c)
"""

PRIVATE = [SECRET_FILE, "roster.*", "gradebook.db*", "release/", "handouts/", "submitted/"]
PRIVATE += ["autograded/", "feedback/", "grades/", "grades.csv", "records/", "unplaced/"]
PRIVATE += ["exams/", "slides/"]
#: The shipped folders that an instructor gets a copy of, to teach from and to edit.
TEACHING_KIT = ("lectures", "tutorials", "project")


def init(root: Path) -> str:
    """Make a course folder, or add what an existing one lacks, and say what to do next."""
    if root.exists() and not root.is_dir():
        raise LmteachError(f"{root} is a file. Give the name of a folder, new or existing.")
    if (root / SETTINGS_FILE).exists():
        Course(root)  # Refuses a folder of a later format.
    course_id = re.sub(r"\W+", "-", root.resolve().name).strip("-") or "course"
    texts = {
        SETTINGS_FILE: SETTINGS,
        "nbgrader_config.py": NBGRADER_CONFIG.format(course_id=course_id),
        "roster.csv": SAMPLE_ROSTER,
    }
    contents = {name: text.encode() for name, text in texts.items()}
    if (root / "roster.xlsx").exists():
        del contents["roster.csv"]
    shipped = shipped_folder("notebooks")
    for master in shipped.glob("assignments/*.ipynb"):
        contents[f"source/{master.stem}/{master.name}"] = master.read_bytes()
    for path in (path for folder in TEACHING_KIT for path in (shipped / folder).rglob("*")):
        place = path.relative_to(shipped)
        if path.is_file() and not re.search(r"/(\.|__pycache__)", place.as_posix()):
            contents[place.as_posix()] = path.read_bytes()
    added = sum(create(root / name, content) for name, content in contents.items())
    keep_out_of_git(root / ".gitignore")
    if not (root / SECRET_FILE).exists():
        (root / SECRET_FILE).touch(0o600, exist_ok=False)
        (root / SECRET_FILE).write_text(f"{secrets.token_hex(32)}\n", "ascii")
        added += 1
    names = Course(root).assignments()
    lines = [
        f"The course is in {root}. Files added: {added}. Nothing was overwritten.",
        f"Assignments: {', '.join(names)}",
        f"Save your class as roster.csv or roster.xlsx, and back up {SECRET_FILE}. Then, in there:",
        "  lmteach course release ASSIGNMENT",
        "To build the lectures and tutorials as slides: lmteach course slides",
    ]
    if "guard(" not in (root / "nbgrader_config.py").read_text("utf-8"):
        lines += ["Add these to your nbgrader_config.py, or Generate would release the recipes:"]
        lines += ["  from lmteach.classroom.guard import guard", "  guard(c)"]
    return "\n".join(lines)


def keep_out_of_git(ignore_file: Path) -> None:
    """Add to a .gitignore whichever of the private paths it lacks."""
    present = ignore_file.read_bytes().splitlines() if ignore_file.exists() else []
    lines = [f"/{name}\n" for name in PRIVATE if f"/{name}".encode() not in present]
    if lines:
        with ignore_file.open("a") as file:
            file.writelines(["\n# The secret, and students' names, work and marks.\n", *lines])


def first_line(error: Exception) -> str:
    """A library's error, cut down to fit in a message."""
    return str(error).partition("\n")[0][:300]


class Course:
    """An existing course folder, in nbgrader's standard layout."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.limits, self.pass_percent = read_settings(self.root / SETTINGS_FILE)

    @classmethod
    def find(cls, folder: Path) -> Self:
        """The course that `folder` lies in."""
        for root in (folder, *folder.parents):
            if (root / SETTINGS_FILE).is_file():
                return cls(root)
        raise LmteachError(
            f"{folder} is not a course folder: it has no {SETTINGS_FILE}. "
            "Change to your course's folder, or make one with `lmteach course init DIR`."
        )

    @cached_property
    def config(self) -> Config:
        """nbgrader's settings, which say where things are and what lateness costs."""
        return read_nbgrader_config(self.root)

    @cached_property
    def directory(self) -> CourseDirectory:
        return CourseDirectory(config=self.config, root=str(self.root))

    @cached_property
    def students(self) -> Register:
        return Register(self.root / "records" / "students.json")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other commands out. SQLite's lock works on any system, and ends with its process."""
        path = self.root / "records" / ".lock"
        path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path, timeout=0)) as lock:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise LmteachError(
                    "Another lmteach command is at work in this course. Wait for it to end."
                ) from None
            yield

    def assignments(self) -> list[str]:
        return sorted({path.parent.name for path in self.step("source").glob("[!.]*/*.ipynb")})

    def step(self, name: str) -> Path:
        """A top folder, such as submitted/, under any other name that nbgrader has for it."""
        return self.root / str(getattr(self.directory, f"{name}_directory", name))

    def folder(self, step: str, assignment: str, student: Student | None = None) -> Path:
        """Such as release/ASSIGNMENT, or feedback/STUDENT/ASSIGNMENT."""
        return self.step(step) / (student.folder if student else "") / assignment

    def data_file(self, assignment: str, student: Student) -> Path:
        """Where the data that were released to this very id are kept."""
        return self.folder("records", assignment) / "data" / f"{identity(student.folder)}.csv"

    def released_as(self, assignment: str, student: Student) -> Student:
        """The student under the earliest of their ids that was given data, or else as they are."""
        earlier = map(Student, self.students.former_ids(student))
        return next((s for s in earlier if self.data_file(assignment, s).is_file()), student)

    def released_data(self, assignment: str, student: Student) -> str | None:
        """The text of the data file that a student was given, under this id or an earlier one."""
        path = self.data_file(assignment, self.released_as(assignment, student))
        return path.read_text("utf-8") if path.is_file() else None

    def seed(self, assignment: str, student: Student) -> int:
        """The seed of a student's data. Part of the folder's format: it must never change."""
        student_id = identity(self.released_as(assignment, student).id)
        return self.secret_number(f"{assignment}\n{student_id}")

    def secret_number(self, message: str) -> int:
        """256 bits that nobody can work out from `message` without the course's secret."""
        path = self.root / SECRET_FILE
        secret = path.read_bytes().strip() if path.is_file() else b""
        if not secret:
            raise LmteachError(
                f"{SECRET_FILE} is missing or empty. Restore it from your backup. If it is lost, "
                "delete any empty file and run `lmteach course init .` for a new one."
            )
        return int.from_bytes(hmac.digest(secret, message.encode(), "sha256"))
