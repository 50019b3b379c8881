"""`lmteach course collect`: from a learning platform's download to submitted/."""

import shutil
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lmteach.classroom.course import Course
from lmteach.classroom.enrol import require_own_ids
from lmteach.classroom.ledger.accounts import fingerprint
from lmteach.classroom.master import Master
from lmteach.classroom.platforms.download import LATE, NO_TIME, Item, Owners, items_in, unpack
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
    owners = Owners(roster, name)
    with course.lock(), tempfile.TemporaryDirectory() as scratch:
        items = _unwrapped(items_in(unpack(download, Path(scratch))), owners)
        work = defaultdict[frozenset[Student], list[Item]](list)
        for item in items:
            work[frozenset(owners.of(item))].append(item)
        lines, collected = [], 0
        for students, own in work.items():
            ids = " or ".join(sorted(student.id for student in students))
            # A namesake who is not on the roster shows only as a second account on the platform.
            if len(students) == 1 and len(_senders(own)) <= 1:
                folder = course.folder("submitted", name, *students)
                filed, remarks = _file(own, folder, force, zone)
                collected += filed
                lines += [f"{ids}: {remark}" for remark in remarks]
            else:
                _keep(own, course.folder("unplaced", name))
                reason = f"may or may not be by {ids}" if ids else "names nobody on the roster"
                lines += [f"Left out {item.path.name!r}, which {reason}." for item in own]
    if not zone and any(item.time and not item.time.tzinfo for item in items):
        lines.append(
            "The download's times name no zone, and were read in this computer's "
            f"({datetime.now().astimezone().tzname()}). To change that, use --timezone and --force."
        )
    if unclaimed := left_out(course, name):
        lines.append(unclaimed)
    return "\n".join([f"Collected {name} for {collected} of {len(roster.rows)} students.", *lines])


def left_out(course: Course, assignment: str) -> str:
    """A sentence on whatever waits in unplaced/, if anything does."""
    names = sorted(path.name for path in course.folder("unplaced", assignment).glob("[!.]*"))
    if not names:
        return ""
    return (
        f"unplaced/{assignment} holds {listing(names, 50)}. Rename each item to its student's "
        f"id, and run `lmteach course collect {assignment} unplaced/{assignment}`. Delete an item "
        "once it is collected, or if it is nobody's."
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
        inner = [] if item.platform else items_in(item.path)
        if len(_senders(inner)) > 1 or (inner and len(items) == 1 and not owners.of(item)):
            result += _unwrapped(inner, owners)
        else:
            result.append(item)
    if any(item.platform is Platform.BRIGHTSPACE for item in result):
        return [item for item in result if item.path.name != "index.html"]  # Its table of contents.
    return result


def _senders(items: list[Item]) -> set[str]:
    return {item.sender for item in items if item.platform}


def _file(
    items: list[Item], target: Path, force: bool, zone: tzinfo | None
) -> tuple[bool, list[str]]:
    """Put one student's items in their folder. Returns whether that was done, and remarks on it."""
    present = [item for item in items_in(target) if item.path.name != TIMESTAMP]
    others = [item for item in present if not _digests(item) <= _digests(*items)]
    # Only a notebook replaces a notebook. An essay or a picture may belong to either attempt.
    notebooks = [item for item in items if item.holds_a_notebook]
    earlier = [old for old in notebooks + others if any(n.is_later_than(old) for n in notebooks)]
    latest = [item for item in items if item not in earlier]
    if any(item not in earlier for item in others):
        if not force:
            is_older = all(any(old.is_later_than(item) for old in others) for item in items)
            if not is_older and not _digests(*items) <= _digests(*present):
                _keep(latest, target / SKIPPED / fingerprint(sorted(_digests(*items)))[:8])
            return False, ["Kept the other work that is already there. --force replaces it."]
        # Moved aside under a hidden name, which grading passes over.
        shutil.move(target, tempfile.mkdtemp(prefix=".replaced-", dir=target.parent))
        return _file(items, target, force, zone)

    # Everything is written before anything is removed, so that an interruption loses nothing.
    _keep(earlier, target / EARLIER)
    # A remark that was sent after the notebook does not make it late.
    times = [item.time for item in notebooks or items if item.time]
    # A time that the instructor has corrected or deleted stays so for as long as the work does.
    if times and (force or _digests(*latest) != _digests(*present)):
        time = max(times, key=datetime.timestamp)
        moment = time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)
        write_atomically(target / TIMESTAMP, moment.strftime(TIMESTAMP_FORMAT))
    new = {target / place: path for item in latest for place, path in item.files.items()}
    for copy, path in new.items():
        write_atomically(copy, path.read_bytes())
    for path in (path for item in present for path in item.files.values()):
        if not any(map(path.samefile, new)):  # On some systems, a name's case does not matter.
            path.unlink()
    notes = [LATE] if any(item.late for item in latest) else []
    if any(item.platform is Platform.BRIGHTSPACE and not item.time for item in latest):
        notes.append(NO_TIME)
    if handed_in(target / EARLIER):
        notes.append("The latest of several attempts was taken.")
    write_atomically(target / NOTES, "\n".join(notes))
    return True, notes


def _digests(*items: Item) -> set[str]:
    return {file_digest(path) for item in items for path in item.files.values()}


def _keep(items: list[Item], folder: Path) -> None:
    """Copy the items' files into a folder, beside any other file of the same name."""
    for place, path in (pair for item in items for pair in item.files.items()):
        copy = folder / place
        if copy.exists() and file_digest(copy) != file_digest(path):
            copy = copy.with_stem(f"{copy.stem} {file_digest(path)[:8]}")
        write_atomically(copy, path.read_bytes())
