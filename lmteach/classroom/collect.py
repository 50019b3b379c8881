"""`lmteach course collect`: from a learning platform's download to submitted/."""

import re
import shutil
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from lmteach.classroom.course import Course, replace
from lmteach.classroom.master import Master
from lmteach.classroom.roster import Student, read_roster
from lmteach.classroom.student import identity
from lmteach.classroom.submission import handed_in, is_litter
from lmteach.errors import LmteachError, listing

MOST_GB = 4
Files = dict[str, Path]


def collect(course: Course, assignment: str, download: Path, *, force: bool = False) -> str:
    """File each item of a zip or folder under the one student whom its name points to."""
    name, students = Master.of(course, assignment).assignment, read_roster(course.root)
    with tempfile.TemporaryDirectory() as scratch:
        folder = download if download.is_dir() else _unpacked(download, Path(scratch))
        work, lines = _sort(folder, students, name)
        collected = 0
        for student, files in work.items():
            target = course.folder("submitted", name, student)
            present = {path.relative_to(target).as_posix(): path for path in handed_in(target)}
            if present and not _same(present, files):
                if not force:
                    lines.append(f"Kept the other work that {student.id} has. --force replaces it.")
                    continue
                # Moved aside under a hidden name, which grading passes over.
                shutil.move(target, tempfile.mkdtemp(prefix=".replaced-", dir=target.parent))
            for place, path in files.items():
                replace(target / place, path.read_bytes())
            collected += 1
    return "\n".join([f"Collected {name} for {collected} of {len(students)} students.", *lines])


def _unpacked(download: Path, scratch: Path) -> Path:
    if not download.exists():
        raise LmteachError(f"There is no {download}. Name the platform's zip file, or a folder.")
    try:
        with zipfile.ZipFile(download) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_GB << 30:
                raise LmteachError(f"{download} unpacks to over {MOST_GB} GB. Unpack it yourself.")
            archive.extractall(scratch)  # It drops "..", and makes no links.
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise LmteachError(f"{download} cannot be unpacked ({error}). Name a folder.") from None
    return scratch


def _sort(
    folder: Path, students: list[Student], assignment: str
) -> tuple[dict[Student, Files], list[str]]:
    """Each student's files by their place in submitted/, and a line for each item left out."""
    items = [item for item in sorted(folder.iterdir()) if not is_litter(Path(item.name))]
    if len(items) == 1 and items[0].is_dir() and not _owners(items[0], students, assignment):
        return _sort(items[0], students, assignment)
    work: dict[Student, Files] = defaultdict(dict)
    lines = []
    for item in items:
        owners = _owners(item, students, assignment)
        if len(owners) != 1:
            names = listing([owner.id for owner in owners]) or "nobody on the roster"
            lines.append(f"Left out {item.name!r}, which names {names}. Rename it to one id.")
        elif not item.is_symlink():
            paths = handed_in(item) if item.is_dir() else [item]
            work[owners[0]] |= {path.relative_to(folder).as_posix(): path for path in paths}
    return work, lines


def _owners(item: Path, students: list[Student], assignment: str) -> list[Student]:
    """Whose id or full name stands, as whole words, in the item's name."""
    stem = identity(item.name if item.is_dir() else item.stem)
    if exact := [s for s in students if stem in (identity(s.id), identity(s.folder))]:
        return exact
    text = _words(stem.replace(identity(assignment), " "))
    found = {
        student: _words(label)
        for student in students
        for label in (student.name, f"{student.last_name} {student.first_name}", student.id)
        if _words(label).strip() and _words(label) in text
    }
    # An id that is only part of a longer match, as ann is of ann.lee, is no match.
    return [
        student
        for student, words in found.items()
        if not any(
            words != other and words in other and words not in text.replace(other, " ")
            for other in found.values()
        )
    ]


def _words(text: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", identity(text)))
    return f" {words} "


def _same(present: Files, new: Files) -> bool:
    """Whether nothing that is present would be lost."""
    return all(n in new and path.read_bytes() == new[n].read_bytes() for n, path in present.items())
