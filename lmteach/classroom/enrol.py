"""Follows the roster from one command to the next, and the commands `rename` and `confirm`."""

# mypy: disable-error-code="import-untyped"

import shlex
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from nbgrader.api import Gradebook

from lmteach.classroom.course import Course, keep_out_of_git
from lmteach.classroom.gradebook import add_student, load_records, open_gradebook, rename_student
from lmteach.classroom.ledger.fingerprint import folder_digest
from lmteach.classroom.roster import Student, read_roster
from lmteach.classroom.roster_history import Person
from lmteach.classroom.student import OWN_FILE, class_file, identity
from lmteach.errors import LmteachError, listing, suggestion
from lmteach.files import write_atomically


@contextmanager
def open_class(
    course: Course, confirmed: Sequence[str] = ()
) -> Iterator[tuple[Gradebook, list[Student], list[str]]]:
    """The gradebook, today's students, and a line for each change of id that was recognised.

    The `confirmed` ids are taken as the roster has them, whoever had them before.
    """
    students = read_roster(course.root)
    vouched_for = [_on_roster(students, student_id) for student_id in confirmed]
    with course.lock(), open_gradebook(course) as gradebook:
        register = course.students
        if not register.path.exists():
            _start_records(course, gradebook, students)
        require_own_ids(course, students, vouched_for)
        for student in vouched_for:
            register.confirm(student)
        renamed = register.update(students)
        for student in students:
            if old_id := _earlier_holder(course, gradebook, student):
                register.rename(old_id, student)
                renamed.append((old_id, student))
        _store(course, gradebook, students)
        yield gradebook, students, [_renamed(old_id, student) for old_id, student in renamed]


def rename(course: Course, old_id: str, new_id: str) -> str:
    """Say that the student who is `new_id` on the roster used to be `old_id`."""
    with open_class(course) as (gradebook, students, lines):
        register, student = course.students, _on_roster(students, new_id)
        if register.owners(students)(old_id) != student:
            departed = [person.id for person in register.departed()]
            if identity(old_id) not in map(identity, departed):
                hint = suggestion(old_id, departed, "ids that have") if departed else ""
                raise LmteachError(f"{old_id!r} is not an id that has left the roster. {hint}")
            register.rename(old_id, student)
            _store(course, gradebook, students)
    lines = lines or [_renamed(old_id, student)]
    return "\n".join([*lines, "Run `lmteach course grade` again for any work that is in."])


def confirm(course: Course, ids: list[str]) -> str:
    """Say that these ids are right as the roster has them, and are nobody's new id."""
    with open_class(course, ids) as (_, _, lines):
        done = f"Confirmed {listing(ids)}. Each id keeps its own data, work and marks."
        return "\n".join([*lines, done])


def require_own_ids(
    course: Course, students: list[Student], excepted: Sequence[Student] = ()
) -> None:
    """Refuse a roster that would give one student the data, work and marks of another."""
    register, submitted = course.students, course.step("submitted")
    handed_on = register.handed_on(students, lambda folder: (submitted / folder).is_dir())
    if not (doubted := [student for student in handed_on if student not in excepted]):
        return
    changes = [
        f"{student.id} from {_described(holder)} to {_described(student)}"
        for student in doubted
        if (holder := register.holder(student))
    ]
    raise LmteachError(
        f"The roster passes ids to other people: {listing(changes)}. Data, work and marks go by "
        "id, so give everyone their own id back. If it is the names that were wrong, run "
        f"`lmteach course confirm {shlex.join(student.id for student in doubted)}`."
    )


def _described(person: Person | Student) -> str:
    return " ".join(filter(None, (person.name, person.email and f"<{person.email}>"))) or "no name"


def _on_roster(students: list[Student], student_id: str) -> Student:
    student = next((s for s in students if identity(s.id) == identity(student_id)), None)
    if student is None:
        raise LmteachError(f"{student_id!r} is not on the roster. Change the id there first.")
    return student


def rename_advice(course: Course, assignment: str, student: Student, recent_only: bool) -> str:
    """What to type if a student is someone who was given data and has left the roster."""
    replaced = course.students.person(student).replaced
    others = [
        person.id
        for person in course.students.departed()
        if person.id in replaced or not recent_only
        if course.released_data(assignment, Student(person.id)) is not None
    ]
    if not others:
        return ""
    who = old_id = others[0]
    if len(others) > 1:
        who, old_id = f"one of {listing(others)}", "OLD_ID"
    advice = (
        f"If this student used to be {who}, they were given other data: "
        f"run `lmteach course rename {old_id} {student.id}`."
    )
    return f"{advice} If not, run `lmteach course confirm {student.id}`." if recent_only else advice


def _renamed(old_id: str, student: Student) -> str:
    return f"{old_id} is now {student.id}, with the same data and marks."


def _start_records(course: Course, gradebook: Gradebook, students: list[Student]) -> None:
    """Fill records/ from what a folder that lacks it has released, and to whom."""
    keep_out_of_git(course.root / ".gitignore")
    by_folder = {student.folder: student.id for student in students}
    known = [
        Student(by_folder.get(s.id, s.id), s.first_name or "", s.last_name or "", s.email or "")
        for s in gradebook.students
    ]
    course.students.update(known)
    for name in course.assignments():
        for student in [*known, *students]:
            kept = course.data_file(name, student)
            if not kept.exists() and (data := _handed_out(course, name, student)):
                write_atomically(kept, data)


def _handed_out(course: Course, assignment: str, student: Student) -> bytes | None:
    with suppress(OSError):
        return (course.folder("release", assignment) / class_file(student.id)).read_bytes()
    handout = course.folder("handouts", assignment) / f"{student.folder}.zip"
    with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(handout) as archive:
        return archive.read(f"{assignment}/{OWN_FILE}")
    return None


def _earlier_holder(course: Course, gradebook: Gradebook, student: Student) -> str | None:
    """The id that left as this student joined, if its very work is now in this student's folder."""
    departed = {person.id for person in course.students.departed()}
    candidates = departed.intersection(course.students.person(student).replaced)
    matches = set()
    for name in course.assignments() if candidates else []:
        if digest := folder_digest(course.folder("submitted", name, student)):
            accounts = load_records(gradebook, name, "account")
            for old_id in candidates:
                account = accounts.get(Student(old_id).folder, {"attempts": [], "shared": []})
                held = any(digest in digests for digests in account["attempts"])
                if held and digest not in account["shared"]:
                    matches.add(old_id)
    return matches.pop() if len(matches) == 1 else None


def _store(course: Course, gradebook: Gradebook, students: list[Student]) -> None:
    """Save the register, and bring the gradebook and its folders into line with it."""
    course.students.save()
    owner_of = course.students.owners(students)
    for old_id in [student.id for student in gradebook.students]:
        if (student := owner_of(old_id)) and student.folder != old_id:
            for step in (course.step("autograded"), course.step("feedback")):
                old, new = step / old_id, step / student.folder
                if old.exists() and (not new.exists() or new.samefile(old)):
                    old.rename(new)
            rename_student(gradebook, old_id, student.folder)
    for student in students:
        add_student(gradebook, student)
