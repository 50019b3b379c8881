"""`lmteach course release`: the class's notebook, and each student's data."""

# mypy: disable-error-code="no-untyped-call"

import io
import zipfile
from collections import Counter

import nbformat
from tqdm import tqdm

from lmteach.classroom.check_handout import try_handout
from lmteach.classroom.course import Course
from lmteach.classroom.enrol import open_class, rename_advice
from lmteach.classroom.gradebook import Book
from lmteach.classroom.key import Key, solve
from lmteach.classroom.master import Master
from lmteach.classroom.roster import Student
from lmteach.classroom.student import OWN_FILE, class_file
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically


def release(course: Course, assignment: str, *, force: bool = False) -> str:
    """Write release/ASSIGNMENT for the exchange and handouts/ASSIGNMENT for a learning platform."""
    master = Master.of(course, assignment)
    name, notebook = master.assignment, nbformat.writes(master.handout)
    shared, zips = course.folder("release", name), course.folder("handouts", name)
    with open_class(course) as (gradebook, students, lines):
        keys, changed = _keys(course, master, students, force)
        try_handout(course, master)
        handouts = {
            zips / f"{student.folder}.zip": _zipped(
                {f"{name}/{master.path.name}": notebook, f"{name}/{OWN_FILE}": key.data}
            )
            for student, key in keys.items()
        }
        if changed:
            lines.append(
                f"The recipe, the secret or this machine now draws other data for "
                f"{listing(changed)}, who keep those that were released. If nobody has started, "
                "release again with --force to replace them."
            )
            # With nothing else to release, new data must have been what was wanted.
            if all(p.is_file() and p.read_bytes() == new for p, new in handouts.items()):
                raise LmteachError(lines[-1])
        Book(gradebook, course, master).register()
        lines += _newcomers(course, name, students)
        for student, key in keys.items():
            write_atomically(course.data_file(name, course.released_as(name, student)), key.data)
            write_atomically(shared / class_file(student.id), key.data)
        for stale in shared.glob("*.ipynb"):
            stale.unlink()
        write_atomically(shared / master.path.name, notebook)
        for path, content in handouts.items():
            write_atomically(path, content)
    confusions = Counter(answer for key in keys.values() for answer in set(key.confusions()))
    lines += [
        f"A known mistake gives the right `{answer}` for {count} of them, and will earn its marks."
        for answer, count in confusions.items()
    ]
    opening = [
        f"Released {name}. Students: {len(students)}.",
        f"  For a learning platform: a zip for each student in {zips.relative_to(course.root)}",
        f"  For nbgrader's exchange: nbgrader release_assignment {name}",
    ]
    return "\n".join(opening + lines)


def _keys(
    course: Course, master: Master, students: list[Student], force: bool
) -> tuple[dict[Student, Key], list[str]]:
    """Everyone's key, and the ids of those who keep data that the recipe no longer draws."""
    name, keys, changed = master.assignment, {}, []
    for student in tqdm(students, desc=f"Drawing {name}", unit="student", disable=None):
        seed, given = course.seed(name, student), course.released_data(name, student)
        keys[student] = solve(master, seed)
        if given not in (None, keys[student].data) and not force:
            keys[student] = solve(master, seed, given)
            changed.append(student.id)
    return keys, changed


def _newcomers(course: Course, assignment: str, students: list[Student]) -> list[str]:
    """A line for each student who is about to get new data, but may only have a new id."""
    return [
        f"{student.id} gets new data. {advice}"
        for student in students
        if course.released_data(assignment, student) is None
        and (advice := rename_advice(course, assignment, student, recent_only=True))
    ]


def _zipped(contents: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
