"""Follows the roster from one command to the next, and the commands `rename` and `confirm`."""

# mypy: disable-error-code="import-untyped"

import shlex
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from nbgrader.api import Gradebook

from lmteach.classroom.course import Course, keep_out_of_git
from lmteach.classroom.gradebook import Records, add_student, open_gradebook
from lmteach.classroom.ledger.posting import record_authors
from lmteach.classroom.platforms.upload import clear_uploads
from lmteach.classroom.roster import Student, read_roster
from lmteach.classroom.student import OWN_FILE, class_file, identity
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically

GRADE_AGAIN = "Run `lmteach course grade` again for each assignment that has work in."


@contextmanager
def open_class(
    course: Course, confirmed: Sequence[str] = ()
) -> Iterator[tuple[Gradebook, list[Student]]]:
    """Lock the course, and give its gradebook and today's students.

    The `confirmed` ids are taken as the roster has them, whoever had them before.
    """
    students = read_roster(course.root)
    vouched_for = [_on_roster(students, student_id) for student_id in confirmed]
    with course.lock(), open_gradebook(course) as gradebook:
        if not course.students.path.exists():
            _start_records(course, gradebook, students)
        require_own_ids(course, students, vouched_for)
        course.students.update(students, vouched_for)
        for student in students:
            add_student(gradebook, student)
        yield gradebook, students


def rename(course: Course, old_id: str, new_id: str, *, undo: bool = False) -> str:
    """Say that the student who is `new_id` on the roster used to be `old_id`, or `undo` that."""
    if undo:
        return _undo_rename(course, old_id, new_id)
    with open_class(course) as (_, students):
        register, student = course.students, _on_roster(students, new_id)
        if register.owners(students)(old_id) != student:
            if identity(old_id) not in (identity(person.id) for person in register.departed()):
                raise LmteachError(f"{old_id!r} is not an id that has left the roster.")
            register.rename(old_id, student)
            register.save()
    return (
        f"{old_id} is now {student.id}, with the same data and marks. {GRADE_AGAIN}\n"
        f"If that is wrong, run `{_command('rename', '--undo', old_id, student.id)}`."
    )


def _undo_rename(course: Course, old_id: str, new_id: str) -> str:
    """Say that `old_id` and `new_id` are two people after all. Each keeps what was theirs."""
    with course.lock(), open_gradebook(course) as gradebook:
        person = course.students.person(Student(new_id))
        if identity(old_id) not in map(identity, person.former_ids):
            former = listing(person.former_ids) or "none"
            raise LmteachError(f"{new_id} never was {old_id!r}. Their former ids are: {former}.")
        for name in course.assignments():
            record_authors(Records(gradebook, name), [*person.former_ids, person.id])
            # These may hold the other person's marks and comments, and `grade` writes them again.
            shutil.rmtree(course.folder("feedback", name, Student(person.id)), ignore_errors=True)
            clear_uploads(course, name)
        course.students.separate(old_id, person)
        course.students.save()
    return (
        f"{old_id} and {person.id} are two people, each with their own data, work and marks.\n"
        f"{GRADE_AGAIN} If {person.id} has no data for one, release it again first."
    )


def confirm(course: Course, ids: list[str]) -> str:
    """Say that these ids are right as the roster has them, and are nobody's new id."""
    with open_class(course, ids):
        return (
            f"Confirmed {listing(ids)}. Each id keeps its own data, work and marks. Ids that were "
            "joined stay so, until you run `lmteach course rename --undo OLD_ID NEW_ID`."
        )


def require_own_ids(
    course: Course, students: list[Student], excepted: Sequence[Student] = ()
) -> None:
    """Refuse a roster that would give one student the data, work and marks of another."""
    register, doubted = course.students, {}
    for student in students:
        if (holder := register.holder(student)) is None:
            continue
        if holder.id != student.id and holder.id in (other.id for other in students):
            raise LmteachError(
                f"The roster lists both {holder.id} and their former id, {student.id}. If these "
                f"are two people, run `{_command('rename', '--undo', student.id, holder.id)}`."
            )
        has_work = (course.step("submitted") / student.folder).is_dir()
        if student not in excepted and register.is_another(holder, student, students, has_work):
            doubted[student.id] = f"{student.id} ({holder.name or holder.email})"
    if doubted:
        raise LmteachError(
            f"The roster gives other people the ids {listing(doubted.values())}. Data, work and "
            "marks go by id, so give everyone their own id back. If it is the names that were "
            f"wrong, run `{_command('confirm', *doubted)}`."
        )


def rename_advice(course: Course, assignment: str, student: Student) -> str:
    """The question to put, if a student may be someone who was given other data and has left."""
    likely = course.students.likely_ids(student)
    others = [i for i in likely if course.released_data(assignment, Student(i)) is not None]
    renames = " or ".join(f"`{_command('rename', old_id, student.id)}`" for old_id in others)
    return renames and (
        f"If this student had another id, they were given other data: run {renames}. "
        f"If not, run `{_command('confirm', student.id)}`."
    )


def _command(*arguments: str) -> str:
    return f"lmteach course {shlex.join(arguments)}"


def _on_roster(students: list[Student], student_id: str) -> Student:
    student = next((s for s in students if identity(s.id) == identity(student_id)), None)
    if student is None:
        raise LmteachError(f"{student_id!r} is not on the roster, where a new id must stand first.")
    return student


def _start_records(course: Course, gradebook: Gradebook, students: list[Student]) -> None:
    """Fill records/ from what a folder that lacks it has released, and to whom."""
    keep_out_of_git(course.root / ".gitignore")
    by_folder = {student.folder: student.id for student in students}
    known = [
        Student(by_folder.get(s.id, s.id), s.first_name or "", s.last_name or "", s.email or "")
        for s in gradebook.students
    ]
    for name in course.assignments():
        for student in [*known, *students]:
            kept = course.data_file(name, student)
            if not kept.exists() and (data := _handed_out(course, name, student)):
                write_atomically(kept, data)
    course.students.update(known)  # This comes last, as its file says that the rest is done.


def _handed_out(course: Course, assignment: str, student: Student) -> bytes | None:
    with suppress(OSError):
        return (course.folder("release", assignment) / class_file(student.id)).read_bytes()
    handout = course.folder("handouts", assignment) / f"{student.folder}.zip"
    with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(handout) as archive:
        return archive.read(f"{assignment}/{OWN_FILE}")
    return None
