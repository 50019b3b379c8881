"""Who is in the class, from a plain list or a learning platform's export, and who has been."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from lmteach.classroom.spreadsheet import on_one_line, plain_heading, read_cells
from lmteach.classroom.student import identity
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically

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
    rows = [{name: _cell(name, cells[names.index(name)]) for name in names} for cells in body]
    points_possible = next((row for row in rows if "Points Possible" in row.values()), {})
    rows = [row for row in rows if row is not points_possible and _is_student(row, platform)]
    if not rows:
        raise LmteachError(f"{file} lists no students. Export the whole class again.")
    students = [_student(row, platform) for row in rows]
    if platform is Platform.BRIGHTSPACE:
        students = [_without_hash(student, root) for student in students]
    _require_sound(students, file)
    return Roster(platform, headings, dict(zip(students, rows, strict=True)), points_possible)


def _cell(heading: str, text: str) -> str:
    """A cell's text. pandas writes the id 1001 as 1001.0 if its column has an empty cell."""
    return re.sub(r"^(\d{1,11})\.0$", r"\1", text) if heading in OTHER_IDS else text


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
        is_preview = name in ("Student, Test", "Test Student") and not row.get("sisuserid")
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
    return Student(*(on_one_line(text or "") for text in (ids[0], first, last, cell("email"))))


def _without_hash(student: Student, root: Path) -> Student:
    """The student without Brightspace's # before the id, unless data were released with it."""
    folders = [f"handouts/*/{student.folder}.zip", f"submitted/{student.folder}/*"]
    if student.id and any(any(root.glob(pattern)) for pattern in folders):
        return student
    return replace(student, id=student.id.removeprefix("#"))


def _require_sound(students: list[Student], file: str) -> None:
    """Refuse a row with no id, or with one that cannot be that student's alone."""
    seen: dict[str, Student] = {}
    for number, student in enumerate(students, 1):
        who = f"Student {number} in {file}" + (f" ({student.name})" if student.name else "")
        if not student.id:
            raise LmteachError(f"{who} has no id. Give one, or delete the row.")
        if REFORMATTED.fullmatch(student.id):
            raise LmteachError(
                f"{who} has the id {student.id}, which a spreadsheet may have rounded or "
                "reformatted. Export the ids again in full, as text."
            )
        if len(student.folder.encode()) > LONGEST_FOLDER:
            raise LmteachError(f"{who} has an id too long for a folder's name. Shorten it.")
        if (other := seen.setdefault(identity(student.folder), student)) is not student:
            raise LmteachError(
                f"{who} has the id {student.id!r}, and an earlier row has {other.id!r}. "
                "Ids must differ, and by more than their case."
            )


@dataclass
class Person:
    """A student as the roster last had them.

    `replaced` holds the ids that had left the roster when this one joined it, until the instructor
    says whether one of them is the same person.
    """

    id: str
    name: str = ""
    email: str = ""
    former_ids: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    enrolled: bool = True


class Register:
    """Everyone who has been on the roster, by their latest id. Only `rename` joins two ids."""

    def __init__(self, path: Path) -> None:
        self.path = path
        saved = json.loads(path.read_bytes()) if path.exists() else []
        self.people = {identity(person["id"]): Person(**person) for person in saved}

    def save(self) -> None:
        write_atomically(self.path, json.dumps(list(map(asdict, self.people.values())), indent=1))

    def person(self, student: Student) -> Person:
        return self.people.get(identity(student.id), Person(student.id))

    def former_ids(self, student: Student) -> list[str]:
        """The ids that a student had before this one, oldest first."""
        return self.person(student).former_ids

    def departed(self) -> list[Person]:
        return [person for person in self.people.values() if not person.enrolled]

    def owners(self, students: list[Student]) -> Callable[[str], Student | None]:
        """A function from an id or a folder's name, past or present, to its student."""
        students = [*(Student(person.id) for person in self.departed()), *students]
        past = [(Student(old), student) for student in students for old in self.former_ids(student)]
        labels = {
            identity(label): student
            for known, student in [*past, *zip(students, students, strict=True)]
            for label in (known.id, known.folder)
        }
        return lambda label: labels.get(identity(label))

    def holder(self, student: Student) -> Person | None:
        """Whoever last had this student's id, and so the data and marks that go with it."""
        key = identity(student.id)
        earlier = (p for p in self.people.values() if key in map(identity, p.former_ids))
        return self.people.get(key) or next(earlier, None)

    def is_another(self, holder: Person, row: Student, rows: list[Student], has_work: bool) -> bool:
        """Whether the student in a row is somebody else than the `holder` of their id.

        A name or an email may be corrected. It is somebody else if either person is known under
        another id, or if an id that `has_work` gets both a new name and a new email.
        """
        if not (holder.name or holder.email) or _is_described_by(holder, row):
            return False
        details = [(holder.email, row.email), (holder.name, row.name)]
        is_stranger = all(old and new and _letters(old) != _letters(new) for old, new in details)
        known_otherwise = any(_is_described_by(person, row) for person in self.people.values())
        listed_otherwise = any(_is_described_by(holder, other) for other in rows)
        return known_otherwise or listed_otherwise or (is_stranger and has_work)

    def update(self, students: list[Student], confirmed: Collection[Student] = ()) -> None:
        """Take in today's roster. Unless `confirmed`, a newcomer may be somebody who has left."""
        present = {identity(student.id) for student in students}
        leavers = [p for key, p in self.people.items() if p.enrolled and key not in present]
        if not present & self.people.keys() and len(leavers) != len(students):
            leavers = []  # It is another class altogether, as when the sample roster is replaced.
        for key, person in self.people.items():
            person.enrolled = key in present
        for student in students:
            holder, key = self.holder(student), identity(student.id)
            if key not in self.people:
                alike = [p for p in self.departed() if p in leavers or _shares_a_detail(p, student)]
                self.people[key] = Person(student.id, replaced=[person.id for person in alike])
                if holder and not holder.enrolled and student not in confirmed:
                    self.rename(holder.id, student)  # The student has gone back to a former id.
            person = self.people[key]
            person.id, person.name, person.email = student.id, student.name, student.email
            if student in confirmed:
                person.replaced = []
        self.save()

    def likely_ids(self, student: Student) -> list[str]:
        """The ids that a newcomer may have had: with their name or email, or nothing to compare."""
        return [
            person.id
            for person in self.departed()
            if person.id in self.person(student).replaced
            if _shares_a_detail(person, student)
            or not ((person.name and student.name) or (person.email and student.email))
        ]

    def rename(self, old_id: str, student: Student) -> None:
        """Record that `student` is the person who had `old_id`."""
        old, new = self.people.pop(identity(old_id)), self.person(student)
        new.former_ids, new.replaced = [*old.former_ids, old.id, *new.former_ids], old.replaced

    def separate(self, old_id: str, person: Person) -> None:
        """Record that `old_id`, with any ids before it, was somebody else than `person`."""
        cut = list(map(identity, person.former_ids)).index(identity(old_id))
        earlier = [i for i in person.former_ids[:cut] if identity(i) != identity(person.id)]
        old = Person(person.former_ids[cut], former_ids=earlier, enrolled=False)
        self.people.setdefault(identity(old_id), old)
        del person.former_ids[: cut + 1]


def _shares_a_detail(person: Person, student: Student) -> bool:
    pairs = [(person.email, student.email), (person.name, student.name)]
    return any(old and _letters(old) == _letters(new) for old, new in pairs)


def _is_described_by(person: Person, student: Student) -> bool:
    """Whether the emails match. As people share names, a name counts only if an email is absent."""
    # An email that serves as the id moves with the id, and so says nothing of its holder.
    if person.email and student.email not in ("", student.id):
        return identity(person.email) == identity(student.email)
    return bool(_letters(person.name)) and _letters(person.name) == _letters(student.name)


def _letters(name: str) -> str:
    """A name's words in alphabetical order, so that "Lee, Ann" is "Ann Lee"."""
    return "".join(sorted(re.findall(r"\w+", identity(name))))
