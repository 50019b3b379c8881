"""Everyone who has been on the roster. Two ids are one student only if the instructor says so."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from lmteach.classroom.roster import Student
from lmteach.classroom.student import identity
from lmteach.files import write_atomically

OwnerOf = Callable[[str], Student | None]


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
    """The people of a course, by their latest id."""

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

    def owners(self, students: list[Student]) -> OwnerOf:
        """A function from an id or a folder's name, past or present, to its student."""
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

    def handed_on(self, students: list[Student], has_work: Callable[[str], bool]) -> list[Student]:
        """The students whose id was somebody else's, as when two ids have been swapped.

        A name or an email may be corrected. It is somebody else if either person is known under
        another id, or if an id that `has_work` gets both a new name and a new email.
        """
        # An email that serves as the id moves with the id, and so says nothing of its holder.
        described = {s: replace(s, email="") if s.email == s.id else s for s in students}
        found = []
        for row, student in described.items():
            holder = self.holder(student)
            if not (holder and (holder.name or holder.email)) or _is_described_by(holder, student):
                continue
            known_otherwise = any(_is_described_by(p, student) for p in self.people.values())
            listed_otherwise = any(_is_described_by(holder, s) for s in described.values())
            is_stranger = _differ(holder.email, student.email) and _differ(
                _letters(holder.name), _letters(student.name)
            )
            if known_otherwise or listed_otherwise or (is_stranger and has_work(student.folder)):
                found.append(row)
        return found

    def confirm(self, student: Student) -> None:
        """Record that this id is the student's, and that they never had one that has left."""
        person = self.people.setdefault(identity(student.id), Person(student.id))
        person.name, person.email, person.replaced = student.name, student.email, []

    def update(self, students: list[Student]) -> None:
        """Take in today's roster, and note whom each newcomer may have replaced."""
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
                if holder and not holder.enrolled:  # The student has gone back to a former id.
                    self.rename(holder.id, student)
            person = self.people[key]
            person.id, person.name, person.email = student.id, student.name, student.email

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
    return _is_described_by(person, student) or _is_described_by(replace(person, email=""), student)


def _is_described_by(person: Person, student: Student) -> bool:
    """Whether the emails match. As people share names, a name counts only if an email is absent."""
    if person.email and student.email:
        return identity(person.email) == identity(student.email)
    return bool(_letters(person.name)) and _letters(person.name) == _letters(student.name)


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and identity(one) != identity(other)


def _letters(name: str) -> str:
    """A name's words in alphabetical order, so that "Lee, Ann" is "Ann Lee"."""
    return "".join(sorted(re.findall(r"\w+", identity(name))))
