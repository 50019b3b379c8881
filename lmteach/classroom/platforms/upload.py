"""The file of marks that a learning platform's gradebook imports."""

import re
from typing import NamedTuple

from lmteach.classroom.course import Course
from lmteach.classroom.platforms.class_list import ClassList, Platform, plain_heading
from lmteach.classroom.roster import Student, load_roster
from lmteach.classroom.spreadsheet import FORMULA_STARTS, csv_text, number_or_text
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


class Column(NamedTuple):
    """The platform's column for an assignment: its heading, and its points if the export says."""

    heading: str
    points: str = ""


def write_upload(
    course: Course, assignment: str, totals: dict[Student, float | None], out_of: float
) -> list[str]:
    """Write the marks for the platform that the roster came from, and return lines that say so.

    A student whose total is None is left out, as an empty cell would erase the platform's mark.
    """
    roster = load_roster(course.root)
    if (platform := roster.file.platform) is None:
        return []
    found = _existing_column(roster.file, platform, assignment)
    column = found or Column(_heading(platform, assignment))
    who = WHO[platform]
    if platform is Platform.BRIGHTSPACE:  # Its export may hold either key, or both.
        who = [heading for heading in who if plain_heading(heading) in roster.file.rows[0]]
    table = [[*who, column.heading]]
    if platform is Platform.CANVAS:
        table.append(["Points Possible", *[""] * (len(who) - 1), f"{out_of:g}"])
    marked = 0
    for student, row in roster.rows.items():
        cells = row | _names(student)
        keys = [cells.get(plain_heading(heading), "") for heading in who]
        if (total := totals.get(student)) is not None and any(keys):
            table.append([*keys, f"{total:g}"])
            marked += 1
    if platform is Platform.BRIGHTSPACE:
        table = [[*table[0], "End-of-Line Indicator"], *([*row, "#"] for row in table[1:])]

    path = course.folder("grades", assignment) / f"{platform.lower()}.csv"
    write_atomically(path, csv_text(table, quote_all=platform is Platform.BLACKBOARD))
    lines = [
        f"Import {path.relative_to(course.root)} into {platform}. "
        f"It has the totals of {marked} of {len(roster.rows)} students."
    ]
    if not marked:
        lines = [f"No total is final yet, so there is nothing to import into {platform}."]
    if platform is Platform.BLACKBOARD and not found:
        lines.append(
            f"Blackboard will add a new column. To fill your own, call it {assignment}, and "
            "download the gradebook as the roster again."
        )
    if column.points and number_or_text(column.points) != out_of:
        lines.append(f"{platform} has it out of {column.points}. Set that to {out_of:g} first.")
    return lines


def _existing_column(file: ClassList, platform: Platform, assignment: str) -> Column | None:
    """The export's one column that is named as the assignment is, apart from punctuation."""
    if platform not in MARKS_HEADING:  # Moodle asks which item a column is for.
        return None
    matches = [
        match
        for heading in file.headings
        if (match := re.fullmatch(MARKS_HEADING[platform], heading))
        and plain_heading(match["title"]) == plain_heading(assignment)
    ]
    if len(matches) != 1:
        return None
    match = matches[0]
    if platform is Platform.CANVAS:
        return Column(match[0], file.points_possible.get(plain_heading(match[0]), ""))
    heading = match[0] if platform is Platform.BLACKBOARD else _heading(platform, match["title"])
    return Column(heading, match["points"] or "")


def _heading(platform: Platform, title: str) -> str:
    return f"{title} Points Grade" if platform is Platform.BRIGHTSPACE else title


def _names(student: Student) -> dict[str, str]:
    """The cells that only label a row, in a form that a spreadsheet cannot take for a formula."""
    starts = "".join(FORMULA_STARTS)
    first, last = (name.lstrip(starts) for name in (student.first_name, student.last_name))
    return {"firstname": first, "lastname": last, "student": ", ".join(filter(None, (last, first)))}
