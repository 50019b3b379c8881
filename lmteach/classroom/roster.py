"""Who is in the class, from a plain list or from a learning platform's export."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from lmteach.classroom.spreadsheet import on_one_line, plain_heading, read_cells
from lmteach.classroom.student import identity
from lmteach.errors import LmteachError, listing

#: The headings that each field may have, in order of preference, without case or punctuation.
HEADINGS = {
    "id": ["id", "studentid", "username", "login", "userid", "idnumber", "studentnumber"],
    "name": ["name", "fullname", "studentname", "student"],
    "first_name": ["firstname", "givenname", "forename"],
    "last_name": ["lastname", "surname", "familyname"],
    "email": ["email", "emailaddress"],
}
ID_HEADINGS = [*HEADINGS["id"], "orgdefinedid", *HEADINGS["email"]]
#: The columns by which a platform also knows a student, and which may stand in a file's name.
OTHER_IDS = [*ID_HEADINGS, "sisuserid", "sisloginid"]
SAMPLE_ROSTER = """\
id,name,email
s001,Sample Student One,s001@example.edu
s002,Sample Student Two,s002@example.edu
s003,Sample Student Three,s003@example.edu
"""
#: A row's cells, by the `plain_heading` of their columns.
Cells = dict[str, str]
#: What a spreadsheet makes of an id that it takes for a number: 2.02401E+11, or 1,001.
REFORMATTED = re.compile(r"\d+([.,' ]\d+)+([eE]\+?\d+)?|\d+[eE]\+\d+")
LONGEST_FOLDER = 100
# Anything but letters, digits and an inner . @ or -; and the names that Windows keeps for devices.
UNSAFE_IN_FOLDERS = re.compile(
    r"[^\w.@-]|^[.@-]|\.$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).", re.IGNORECASE
)


class Platform(StrEnum):
    """A learning platform whose files lmteach reads and writes."""

    CANVAS = "Canvas"
    MOODLE = "Moodle"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"


@dataclass(frozen=True)
class Student:
    """One row of the roster."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def folder(self) -> str:
        """The id as a folder's name on any system, which is also nbgrader's id for the student.

        >>> [Student(text).folder for text in ("ab.12", "../x", "=1+1")]
        ['ab.12', '_2E._2Fx', '_3D1_2B1']
        """
        return UNSAFE_IN_FOLDERS.sub(lambda unsafe: f"_{ord(unsafe[0]):02X}", self.id)


@dataclass(frozen=True)
class Roster:
    """The class, with each student's row of the file. A plain list has no `platform`."""

    platform: Platform | None
    headings: list[str]
    rows: dict[Student, Cells]
    points_possible: Cells

    def ids(self, student: Student) -> set[str]:
        """Every id that the file gives a student: a number, a login, an email address."""
        others = {self.rows[student].get(heading, "").removeprefix("#") for heading in OTHER_IDS}
        return {student.id, student.folder, *others} - {""}


def read_roster(root: Path) -> list[Student]:
    """The students in roster.csv or roster.xlsx, in its order."""
    return list(load_roster(root).rows)


def load_roster(root: Path) -> Roster:
    """The roster of the course in `root`. Each row is a student or an error, or the platform's."""
    paths = [path for path in (root / "roster.csv", root / "roster.xlsx") if path.exists()]
    if len(paths) == 2 and paths[0].read_bytes() == SAMPLE_ROSTER.encode():
        del paths[0]
    if len(paths) != 1:
        raise LmteachError("The course folder needs roster.csv or roster.xlsx, and not both.")
    file, expected = paths[0].name, set(OTHER_IDS).union(*HEADINGS.values())
    headings, *body = read_cells(file, paths[0].read_bytes(), expected)
    names = [plain_heading(heading) for heading in headings]
    if not set(names) & set(ID_HEADINGS):
        raise LmteachError(f"{file} needs a column called id. It has: {listing(headings)}.")
    platform = _platform_of(set(names))
    for cells in body:  # A quote that is never closed takes the rows below it into one cell.
        if any("\n" in cell for name, cell in zip(names, cells, strict=True) if name in expected):
            raise LmteachError(f"In {file}, a name or an id runs over a line's end: {cells!r:.80}")
    rows = [{name: cells[names.index(name)] for name in names} for cells in body]
    points_possible = next((row for row in rows if "Points Possible" in row.values()), {})
    rows = [row for row in rows if row is not points_possible and _is_student(row, platform)]
    if not rows:
        raise LmteachError(f"{file} lists no students. Export the whole class again.")
    students = [_student(row, platform) for row in rows]
    if platform is Platform.BRIGHTSPACE:
        students = [_without_hash(student, root) for student in students]
    _require_sound(students, file)
    return Roster(platform, headings, dict(zip(students, rows, strict=True)), points_possible)


def _platform_of(headings: set[str]) -> Platform | None:
    if {"id", "sisloginid"} <= headings:
        return Platform.CANVAS
    if "orgdefinedid" in headings or {"username", "endoflineindicator"} <= headings:
        return Platform.BRIGHTSPACE
    if {"lastname", "firstname", "username"} <= headings and headings & {"studentid", "lastaccess"}:
        return Platform.BLACKBOARD
    if "emailaddress" in headings and not headings & {"id", "studentid", "studentnumber"}:
        return Platform.MOODLE
    return None


def _is_student(row: Cells, platform: Platform | None) -> bool:
    """False for Canvas's row of posting policies, and for an instructor's preview account."""
    if platform is Platform.CANVAS:
        name = row.get("student") or f"{row.get('lastname', '')}, {row.get('firstname', '')}"
        is_preview = name == "Student, Test" and not row.get("sisuserid")
        return bool(row["id"] or name.strip(", ")) and not is_preview
    return not (platform and row.get("username", "").endswith("_previewuser"))


def _student(row: Cells, platform: Platform | None) -> Student:
    def cell(field: str) -> str | None:
        return next((row[heading] for heading in HEADINGS[field] if heading in row), None)

    ids = [row[heading] for heading in ID_HEADINGS if heading in row]
    if platform not in (None, Platform.CANVAS):
        # An optional column may be empty. Each row chooses for itself, so that a student who joins
        # later changes nobody else's id, and so nobody else's data.
        ids = [text for text in ids if text.strip("#")] or [""]
    first, last, name = cell("first_name"), cell("last_name"), cell("name")
    if name is not None and None in (first, last):
        first, last = "", name
        if platform is Platform.CANVAS:
            last, _, first = name.partition(", ")
    student_id = re.sub(r"^(\d{1,11})\.0$", r"\1", ids[0])  # pandas writes 1001 as 1001.0.
    return Student(*(on_one_line(text or "") for text in (student_id, first, last, cell("email"))))


def _without_hash(student: Student, root: Path) -> Student:
    """The student without Brightspace's # before the id, unless data were released with it."""
    folders = [f"handouts/*/{student.folder}.zip", f"submitted/{student.folder}/*"]
    if student.id and any(any(root.glob(pattern)) for pattern in folders):
        return student
    return replace(student, id=student.id.removeprefix("#"))


def _require_sound(students: list[Student], file: str) -> None:
    """Refuse a row that is no student, or whose id cannot be theirs alone."""
    seen: dict[str, Student] = {}
    has_names = any(student.name or student.email for student in students)
    for number, student in enumerate(students, 1):
        who = f"Student {number} in {file}" + (f" ({student.name})" if student.name else "")
        word = student.id.rstrip(":")
        is_label = " " in word or (has_names and word.isalpha() and not word.islower())
        is_heading = plain_heading(student.id) in ("", *ID_HEADINGS)
        if not student.id:
            raise LmteachError(f"{who} has no id. Give one, or delete the row.")
        if REFORMATTED.fullmatch(student.id):
            raise LmteachError(
                f"{who} has the id {student.id}, which a spreadsheet may have rounded or "
                "reformatted. Export the ids again in full, as text."
            )
        if is_heading or (is_label and not _is_named(student)):
            raise LmteachError(
                f"{who}, {student.id!r}, looks like a heading, a total or a note. Delete the row, "
                "or give the student a name."
            )
        if len(student.folder.encode()) > LONGEST_FOLDER:
            raise LmteachError(f"{who} has an id too long for a folder's name. Shorten it.")
        if (other := seen.setdefault(identity(student.folder), student)) is not student:
            raise LmteachError(
                f"{who} has the id {student.id!r}, and an earlier row has {other.id!r}. "
                "Ids must differ, and by more than their case."
            )


def _is_named(student: Student) -> bool:
    return any(map(str.isalpha, student.name + student.email))
