"""`lmteach course collect`: from a learning platform's download to submitted/."""

import glob
import shutil
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lmteach.classroom.course import Course
from lmteach.classroom.enrol import require_own_ids
from lmteach.classroom.ledger.accounts import fingerprint
from lmteach.classroom.master import Master
from lmteach.classroom.platforms.download import (
    LATE,
    NO_TIME,
    Files,
    Item,
    Owners,
    items_in,
    items_inside,
    unpack,
)
from lmteach.classroom.roster import Platform, Student, load_roster
from lmteach.classroom.submission.reading import (
    EARLIER,
    NOTES,
    TIMESTAMP,
    TIMESTAMP_FORMAT,
    file_digest,
    handed_in,
)
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically

#: The folder for work that may be a resubmission, and was not taken. `grade` asks about it.
SKIPPED = ".skipped"


def collect(
    course: Course, assignment: str, download: Path, *, force: bool = False, timezone: str = ""
) -> str:
    """File each item of a zip or folder under the one student whom its name points to."""
    zone = _zone(timezone)
    name, roster = Master.of(course, assignment).assignment, load_roster(course.root)
    require_own_ids(course, list(roster.rows))
    owners, unplaced = Owners(roster, name), course.folder("unplaced", name)
    with course.lock(), tempfile.TemporaryDirectory() as scratch:
        items = _unwrapped(items_in(unpack(download, Path(scratch))), owners)
        work, strays = _sort(items, owners)
        lines, collected = [], 0
        for student, own in work.items():
            filed, remarks = _file(own, course.folder("submitted", name, student), force, zone)
            collected += filed
            lines += [f"{student.id}: {remark}" for remark in remarks]
        for item, reason in strays:
            _keep(item.files, unplaced)
            lines.append(f"Left out {item.name!r}, which {reason}.")
        is_zoneless = any((time := _time(own)) and not time.tzinfo for own in work.values())
    if is_zoneless and not zone:
        lines.append(
            "The download's times name no zone, and were read in this computer's "
            f"({datetime.now().astimezone().tzname()}). To change that, use --timezone and --force."
        )
    if unclaimed := left_out(course, name):
        lines.append(unclaimed)
    return "\n".join([f"Collected {name} for {collected} of {len(roster.rows)} students.", *lines])


def left_out(course: Course, assignment: str) -> str:
    """A sentence on any files in unplaced/ that have not since reached a student's folder."""
    folder = course.folder("unplaced", assignment)
    if not (paths := handed_in(folder)):
        return ""
    filed = course.step("submitted").glob(f"*/{glob.escape(assignment)}/**/*")
    digests = {file_digest(path) for path in filed if path.is_file()}
    names = {
        path.relative_to(folder).parts[0] for path in paths if file_digest(path) not in digests
    }
    if not names:
        return ""
    return (
        f"unplaced/{assignment} holds work that nobody is graded on: {listing(sorted(names), 50)}. "
        "Rename each item there to its student's id, or delete it if it is nobody's. Then run "
        f"`lmteach course collect {assignment} unplaced/{assignment}`."
    )


def _zone(name: str) -> tzinfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise LmteachError(f"{name!r} is not a time zone, as America/Chicago is.") from None


def _unwrapped(items: list[Item], owners: Owners) -> list[Item]:
    """The items, with any folder that only wraps the students' work opened."""
    result = []
    for item in items:
        inner = [] if item.label else items_inside(item)
        if len(_senders(inner)) > 1 or (inner and len(items) == 1 and not owners.of(item).students):
            result += _unwrapped(inner, owners)
        else:
            result.append(item)
    if any(item.label and item.label.platform is Platform.BRIGHTSPACE for item in result):
        return [item for item in result if item.name != "index.html"]  # Its table of contents.
    return result


def _senders(items: list[Item]) -> set[str]:
    return {item.label.sender for item in items if item.label}


def _sort(
    items: list[Item], owners: Owners
) -> tuple[dict[Student, list[Item]], list[tuple[Item, str]]]:
    """Each student's items, and each item that is not certainly anybody's, with the reason."""
    work, strays = defaultdict[Student, list[Item]](list), []
    for item in items:
        students, certain = owners.of(item)
        ids = listing([student.id for student in students])
        if certain:
            work[students[0]].append(item)
        elif len(students) == 1:
            strays.append((item, f"may or may not be by {ids}"))
        else:
            strays.append((item, f"names {ids or 'nobody on the roster'}"))
    for student, own in list(work.items()):
        # A namesake who is not on the roster shows only as a second account on the platform.
        if len(_senders(own)) > 1:
            reason = f"is from one of several people who match {student.id}"
            strays += [(item, reason) for item in work.pop(student)]
    return work, strays


def _file(
    items: list[Item], target: Path, force: bool, zone: tzinfo | None
) -> tuple[bool, list[str]]:
    """Put one student's items in their folder. Returns whether that was done, and remarks on it."""
    present = {
        PurePosixPath(path.relative_to(target).as_posix()): path for path in handed_in(target)
    }
    present.pop(PurePosixPath(TIMESTAMP), None)
    # Only a notebook replaces a notebook. An essay or a picture may belong to either attempt.
    notebooks = [item for item in items if item.holds_a_notebook]
    earlier = [item for item in notebooks if any(new.is_later_than(item) for new in notebooks)]
    latest = [item for item in items if item not in earlier]
    new = {place: path for item in latest for place, path in item.files.items()}
    contents = {file_digest(path) for item in items for path in item.files.values()}
    others = {place: path for place, path in present.items() if file_digest(path) not in contents}
    old_items = [item for item in items_in(present) if item.files.keys() & others.keys()]
    if not all(any(item.is_later_than(old) for item in notebooks) for old in old_items):
        if not force:
            is_older = all(any(old.is_later_than(item) for old in old_items) for item in items)
            if not is_older and not contents <= set(map(file_digest, present.values())):
                _keep(new, target / SKIPPED / fingerprint(sorted(contents))[:8])
            return False, ["Kept the other work that is already there. --force replaces it."]
        # Moved aside under a hidden name, which grading passes over.
        shutil.move(target, tempfile.mkdtemp(prefix=".replaced-", dir=target.parent))
        present, others = {}, {}

    # Everything is written before anything is removed, so that an interruption loses nothing.
    for files in (others, *(item.files for item in earlier)):
        _keep(files, target / EARLIER)
    is_changed = set(map(file_digest, new.values())) != set(map(file_digest, present.values()))
    # A time that the instructor has corrected or deleted stays so for as long as the work does.
    if (time := _time(latest)) and (is_changed or force):
        moment = time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)
        write_atomically(target / TIMESTAMP, moment.strftime(TIMESTAMP_FORMAT))
    for place, path in new.items():
        write_atomically(target / place, path.read_bytes())
    for place in present.keys() - new.keys():
        # On some systems, two names that differ in case are one file.
        if not any(present[place].samefile(target / other) for other in new):
            present[place].unlink()
    notes = _notes(latest, target)
    if notes or (target / NOTES).exists():
        write_atomically(target / NOTES, "\n".join(notes))
    return True, notes


def _time(items: list[Item]) -> datetime | None:
    """When the notebook was handed in. A remark that was sent afterwards does not make it late."""
    labels = [item.label for item in [i for i in items if i.holds_a_notebook] or items]
    times = [label.time for label in labels if label and label.time]
    return max(times, key=datetime.timestamp, default=None)


def _notes(latest: list[Item], target: Path) -> list[str]:
    labels = [item.label for item in latest if item.label]
    notes = [LATE] if any(label.late for label in labels) else []
    if any(label.platform is Platform.BRIGHTSPACE and not label.time for label in labels):
        notes.append(NO_TIME)
    if handed_in(target / EARLIER):
        notes.append("The latest of several attempts was taken.")
    return notes


def _keep(files: Files, folder: Path) -> None:
    """Copy files into a folder, beside any other file of the same name."""
    for place, path in files.items():
        copy = folder / place
        if copy.exists() and file_digest(copy) != file_digest(path):
            copy = copy.with_stem(f"{copy.stem} {file_digest(path)[:8]}")
        write_atomically(copy, path.read_bytes())
