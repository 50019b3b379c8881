"""Who is in the class."""

import re
import unicodedata
import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lmteach.classroom.student import identity
from lmteach.errors import LmteachError, LmteachWarning, listing
from lmteach.tables.read import read_table

#: The headings that each field may have, in order of preference, without case or punctuation.
HEADINGS = {
    "id": ["id", "studentid", "username", "login", "userid", "idnumber", "studentnumber"],
    "name": ["name", "fullname", "studentname", "student"],
    "first_name": ["firstname", "givenname", "forename"],
    "last_name": ["lastname", "surname", "familyname"],
    "email": ["email", "emailaddress"],
}
SAMPLE_ROSTER = """\
id,name,email
s001,Sample Student One,s001@example.edu
s002,Sample Student Two,s002@example.edu
s003,Sample Student Three,s003@example.edu
"""
LONGEST_FOLDER = 100
# Anything but letters, digits and an inner . @ or -; and the names that Windows keeps for devices.
UNSAFE_IN_FOLDERS = re.compile(
    r"[^\w.@-]|^[.@-]|\.$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).", re.IGNORECASE
)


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


def read_roster(root: Path) -> list[Student]:
    """The students in roster.csv or roster.xlsx, in its order."""
    paths = [path for path in (root / "roster.csv", root / "roster.xlsx") if path.exists()]
    if len(paths) == 2 and paths[0].read_bytes() == SAMPLE_ROSTER.encode():
        del paths[0]
    if len(paths) != 1:
        raise LmteachError("The course folder needs roster.csv or roster.xlsx, and not both.")
    table, file = read_text_table(paths[0]), paths[0].name
    by_heading = {re.sub(r"[\W_]", "", heading).casefold(): heading for heading in table}
    columns = {
        field: table[by_heading[found[0]]]
        for field, headings in HEADINGS.items()
        if (found := [heading for heading in headings if heading in by_heading])
    }
    if "id" not in columns:
        raise LmteachError(f"{file} needs a column called id. Its columns are: {listing(table)}.")
    if any(re.fullmatch(r"\d+\.\d+(e\+\d+)?", text) for text in columns["id"]):
        raise LmteachError(
            f"Some ids in {file} are decimal numbers, which a spreadsheet may have rounded. "
            "Export them again in full, with no decimal point."
        )
    if "name" in columns and not {"first_name", "last_name"} <= set(columns):
        columns["last_name"] = columns["name"]
        columns.pop("first_name", None)
    columns.pop("name", None)
    rows = zip(*columns.values(), strict=True)
    students = [Student(**dict(zip(columns, row, strict=True))) for row in rows]
    _require_distinct(students, file)
    return students


def read_text_table(path: Path) -> dict[str, list[str]]:
    """A table's columns as text. `read_table` already keeps the zeros of an id such as 007."""
    # Its warnings are about modelling, such as two spellings of one level.
    with warnings.catch_warnings(action="ignore", category=LmteachWarning):
        table = read_table(path)
    return {str(heading): [_text(cell) for cell in column] for heading, column in table.items()}


def _text(cell: object) -> str:
    if cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer() and cell < 1e11:
        cell = int(cell)  # From 1e11 up, a spreadsheet saves a rounded number such as 2.02401E+11.
    return unicodedata.normalize("NFC", " ".join(str(cell).split()))


def _require_distinct(students: list[Student], file: str) -> None:
    seen: dict[str, Student] = {}
    for number, student in enumerate(students, 1):
        who = f"Student {number} in {file}" + (f" ({student.name})" if student.name else "")
        if not student.id:
            raise LmteachError(f"{who} has no id. Give one, or delete the row.")
        if len(student.folder.encode()) > LONGEST_FOLDER:
            raise LmteachError(f"{who} has an id too long for a folder's name. Shorten it.")
        if (other := seen.setdefault(identity(student.folder), student)) is not student:
            raise LmteachError(
                f"{who} has the id {student.id!r}, and an earlier row has {other.id!r}. "
                "Ids must differ, and by more than their case."
            )
