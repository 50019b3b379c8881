"""What goes back to a learning platform: a file of marks, and everyone's feedback in one file."""

# mypy: disable-error-code="no-untyped-call"

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from nbformat import v4

from lmteach.classroom.course import Course
from lmteach.classroom.platforms.download import Item, Owners, items_in
from lmteach.classroom.roster import Platform, Roster, Student, load_roster
from lmteach.classroom.spreadsheet import FORMULA_STARTS, csv_text, number_or_text, plain_heading
from lmteach.classroom.submission.reading import EXCHANGE_SECRET
from lmteach.errors import listing
from lmteach.files import write_atomically

#: The columns by which each importer finds a student, in the order that it demands.
WHO = {
    Platform.CANVAS: ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"],
    Platform.MOODLE: ["Email address"],
    Platform.BLACKBOARD: ["Last Name", "First Name", "Username"],
    Platform.BRIGHTSPACE: ["OrgDefinedId", "Username"],
}
#: How each export heads a column of marks.
MARKS_HEADING = {
    Platform.CANVAS: r"(?P<title>.+) \(\d+\)",
    Platform.BLACKBOARD: r"(?P<title>.+?) ?(\[[^]\d]*(?P<points>[\d.,]+)?[^]]*\])? ?\|\d+",
    Platform.BRIGHTSPACE: r"(?P<title>.+) Points Grade( <.*MaxPoints:(?P<points>[\d.,]+).*>)?",
}
#: Where each platform takes the feedback.
FEEDBACK_ROUTE = {
    Platform.CANVAS: "the assignment's Re-Upload Submissions",
    Platform.MOODLE: "the assignment's Upload multiple feedback files in a zip",
    Platform.BLACKBOARD: "the gradebook's Upload, in place of blackboard.csv",
    Platform.BRIGHTSPACE: "the assignment's Add Feedback Files",
}


class Feedback(NamedTuple):
    """A student's feedback: a whole `page`, and a `fragment` of HTML with its maths as LaTeX."""

    page: str
    fragment: str


def clear_uploads(course: Course, assignment: str) -> None:
    """Delete what was written for any platform, so that nothing out of date is sent."""
    for platform in Platform:
        for ending in (".csv", "-feedback.csv", "-feedback.zip"):
            _path(course, assignment, platform, ending).unlink(missing_ok=True)


def write_upload(
    course: Course, assignment: str, totals: dict[Student, float | None], out_of: float
) -> list[str]:
    """Write the marks for the platform that the roster came from, and return lines that say so.

    A student whose total is None is left out, as an empty cell would erase the platform's mark.
    """
    roster = load_roster(course.root)
    if (platform := roster.platform) is None:
        return []
    marks = {student: [f"{total:g}"] for student, total in totals.items() if total is not None}
    heading, points = _column(roster, platform, assignment)
    table = _table(roster, platform, [heading], marks)
    marked = len(table) - 1
    if platform is Platform.CANVAS:
        table.insert(1, ["Points Possible", *[""] * (len(table[0]) - 2), f"{out_of:g}"])
    path = _path(course, assignment, platform, ".csv")
    write_atomically(path, csv_text(table, quote_all=platform is Platform.BLACKBOARD))
    lines = [
        f"Import {path.relative_to(course.root)} into {platform}. "
        f"It has the totals of {marked} of {len(roster.rows)} students."
    ]
    if not marked:
        lines = [f"No total is final yet, so there is nothing to import into {platform}."]
    if points is None and platform is not Platform.MOODLE:  # Moodle asks what a column is for.
        lines.append(
            f"The roster from {platform} has no one column called {assignment}. To fill your own "
            "column, give it that name and export the roster again."
        )
        if platform is Platform.BLACKBOARD:
            lines.append("A column that Blackboard adds counts for nothing until it has points.")
    if points and number_or_text(points) != out_of:
        lines.append(f"{platform} has it out of {points}. Set that to {out_of:g} first.")
    return lines


def write_bulk_feedback(
    course: Course, assignment: str, final: dict[Student, tuple[Path, float, Feedback]]
) -> list[str]:
    """Write the feedback as each platform takes it. `final` has each folder of work and total."""
    roster, paths = load_roster(course.root), {}
    reached = {s for s, (folder, _, _) in final.items() if (folder / EXCHANGE_SECRET).exists()}
    owners = Owners(roster, assignment)
    zips = defaultdict[Platform, dict[str, bytes]](dict)
    for student, (folder, _, feedback) in final.items():
        # A platform delivers by the item's name, so one that names a classmate must not be used.
        items = [item for item in items_in(folder) if owners.of(item) == {student}]
        for item in sorted(items, key=lambda item: not item.holds_a_notebook):
            if item.platform and (reply := _reply(item, f"{assignment}_feedback.html", feedback)):
                zips[item.platform].update(reply)
                reached.add(student)
                break
    for platform, files in zips.items():
        paths[platform] = _path(course, assignment, platform, "-feedback.zip")
        write_atomically(paths[platform], zipped(files))
    if (own := roster.platform) is Platform.BLACKBOARD and final:
        headings = [_column(roster, own, assignment)[0], "Feedback to Learner", "Feedback Format"]
        cells = {s: [f"{total:g}", text.fragment, "HTML"] for s, (_, total, text) in final.items()}
        paths[own], reached = _path(course, assignment, own, "-feedback.csv"), set(final)
        write_atomically(paths[own], csv_text(_table(roster, own, headings, cells), quote_all=True))
    lines = [
        f"To return the feedback, give {path.relative_to(course.root)} to {FEEDBACK_ROUTE[where]}."
        for where, path in paths.items()
    ]
    if (reached or own) and (missed := [student.id for student in final if student not in reached]):
        lines.append(f"Send their feedback yourself to {listing(missed, 50)}: it is in feedback/.")
    return lines


def _reply(item: Item, name: str, feedback: Feedback) -> dict[str, bytes]:
    """The file that a platform will deliver to whoever sent `item`, if there is one."""
    page = feedback.page.encode(errors="replace")
    if item.platform is Platform.BLACKBOARD:
        return {}
    if item.platform is Platform.MOODLE:  # It takes what follows the first _ for the number.
        folder = f"{item.author.replace('_', ' ')}_{item.sender}_assignsubmission_file_"
        return {f"{folder}/{name}": page}
    if item.platform is Platform.BRIGHTSPACE:
        return {f"{item.stem}/{name}" if item.path.is_dir() else f"{item.stem} {name}": page}
    # Canvas shows the file under the name of the student's own upload, so it must be of that type.
    if item.path.suffix.lower() == ".zip":
        return {item.path.name: zipped({name: page})}
    if item.holds_a_notebook:
        cell = v4.new_markdown_cell(feedback.fragment, id="feedback")
        return {item.path.name: v4.writes(v4.new_notebook(cells=[cell])).encode(errors="replace")}
    return {}


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    """A zip with no dates in it, so that the same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _path(course: Course, assignment: str, platform: Platform, ending: str) -> Path:
    return course.folder("grades", assignment) / f"{platform.lower()}{ending}"


def _table(
    roster: Roster, platform: Platform, headings: list[str], cells: dict[Student, list[str]]
) -> list[list[str]]:
    """The `cells` of each student, after the columns by which the importer finds them."""
    who = WHO[platform]
    if platform is Platform.BRIGHTSPACE:  # Its export may hold either key, or both.
        who = [key for key in who if plain_heading(key) in map(plain_heading, roster.headings)]
    table = [[*who, *headings]]
    for student, row in roster.rows.items():
        keys = [(row | _names(student)).get(plain_heading(heading), "") for heading in who]
        if student in cells and any(keys):
            table.append([*keys, *cells[student]])
    if platform is Platform.BRIGHTSPACE:
        return [[*table[0], "End-of-Line Indicator"], *([*row, "#"] for row in table[1:])]
    return table


def _column(roster: Roster, platform: Platform, assignment: str) -> tuple[str, str | None]:
    """The heading of the column that has the assignment's name, and any points that it shows.

    If the export has no one such column, the heading is that of a new one, and the points are None.
    """
    pattern = MARKS_HEADING.get(platform)
    matches = [re.fullmatch(pattern, heading) for heading in roster.headings if pattern]
    own = [m for m in matches if m and plain_heading(m["title"]) == plain_heading(assignment)]
    ending = " Points Grade" if platform is Platform.BRIGHTSPACE else ""
    if len(own) != 1:
        return assignment + ending, None
    heading, points = own[0].string, own[0].groupdict().get("points")
    points = points or roster.points_possible.get(plain_heading(heading), "")
    return own[0]["title"] + ending if ending else heading, points


def _names(student: Student) -> dict[str, str]:
    """The cells that only label a row, in a form that a spreadsheet cannot take for a formula."""
    starts = "".join(FORMULA_STARTS)
    first, last = (name.lstrip(starts) for name in (student.first_name, student.last_name))
    return {"firstname": first, "lastname": last, "student": ", ".join(filter(None, (last, first)))}
