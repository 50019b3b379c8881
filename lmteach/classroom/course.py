"""The course folder: its settings, its secret, and where each file lives."""

# mypy: disable-error-code="import-untyped"

import hmac
import logging
import sqlite3
import sys
import tomllib
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

from jupyter_core.paths import jupyter_config_path
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets.config import Application, Config

from lmteach.classroom.roster import Register, Student
from lmteach.classroom.student import identity
from lmteach.errors import LmteachError, listing

SETTINGS_FILE = "lmteach.toml"
SECRET_FILE = "secret.key"
FORMAT = 1
PASS_PERCENT = 50

#: nbgrader logs whole cells and tracebacks beside the errors that it raises.
QUIET = logging.getLogger(__name__)
QUIET.disabled = True
PRIVATE = [SECRET_FILE, "roster.*", "gradebook.db*", "release/", "handouts/", "submitted/"]
PRIVATE += ["autograded/", "feedback/", "grades/", "grades.csv", "records/", "unplaced/"]
PRIVATE += ["exams/", "slides/"]


@dataclass(frozen=True)
class Limits:
    """What one submission may use."""

    seconds_per_cell: float = 30
    seconds_in_all: float = 300
    memory_mb: float = 2048


def _read_settings(path: Path) -> tuple[Limits, float]:
    """The limits and the pass mark in lmteach.toml, whose format must be ours."""
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise LmteachError(f"{path.name} cannot be read: {error}.") from None
    if (found := settings.pop("format", None)) != FORMAT:
        raise LmteachError(
            f"{path.name} has format = {found}, and this lmteach reads format {FORMAT}. "
            "If a later lmteach made the folder, upgrade to it."
        )
    percent = settings.pop("pass_percent", PASS_PERCENT)
    if not (isinstance(percent, int | float) and 0 <= percent <= 100):
        raise LmteachError(f"pass_percent in {path.name} must be from 0 to 100, not {percent!r}.")
    limits, known = settings.pop("limits", {}), [limit.name for limit in fields(Limits)]
    if unknown := [*settings, *(limits.keys() - known if isinstance(limits, dict) else ["limits"])]:
        raise LmteachError(
            f"{path.name} cannot have {unknown[0]!r} there. It holds only 'format', "
            f"'pass_percent' and then [limits], with {listing(list(map(repr, known)))}."
        )
    for name, value in limits.items():
        if not (isinstance(value, int | float) and 0 < value < 1e9):
            raise LmteachError(f"{name} in {path.name} must be a number above 0, not {value!r}.")
    return Limits(**limits), percent


def _read_nbgrader_config(root: Path) -> Config:
    """What nbgrader would load in `root`: Jupyter's config folders, and over them the course's."""
    # nbgrader's own application also understands the older names of its settings.
    loader = NbGrader(raise_config_file_errors=True, log=QUIET)
    folders = [str(root), *jupyter_config_path()]
    # nbgrader imports plugins from the course folder. The path is put back, as the sandbox uses it.
    search_path = sys.path.copy()
    sys.path.insert(0, str(root))
    try:
        with chdir(root):
            Application.load_config_file(loader, "jupyter_config", folders[1:])
            Application.load_config_file(loader, "nbgrader_config", folders)
        config: Config = loader.config
        config.AssignLatePenalties.plugin_class = AssignLatePenalties(config=config).plugin_class
        layout = CourseDirectory(config=config).directory_structure
    except Exception as error:  # A config file is a program, and may raise anything.
        raise LmteachError(
            f"An nbgrader_config.py, here or in a folder of `jupyter --paths`, cannot be loaded: "
            f"{error}"
        ) from None
    finally:
        sys.path[:] = search_path
    if Path(layout) != Path(CourseDirectory().directory_structure):
        raise LmteachError(
            "lmteach needs nbgrader's standard layout. "
            "Remove c.CourseDirectory.directory_structure from nbgrader_config.py."
        )
    return config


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
        self.limits, self.pass_percent = _read_settings(self.root / SETTINGS_FILE)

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
        return _read_nbgrader_config(self.root)

    @property
    def charges_lateness(self) -> bool:
        """Whether nbgrader has been told to take marks off late work."""
        is_standard = self.config.AssignLatePenalties.plugin_class is LateSubmissionPlugin
        method = self.config.LateSubmissionPlugin.get("penalty_method", "none")
        return not is_standard or method != "none"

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
