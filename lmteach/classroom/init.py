"""`lmteach course init`: make a course folder, or add what an existing one lacks."""

import re
import secrets
from pathlib import Path

from lmteach.classroom.course import (
    FORMAT,
    PASS_PERCENT,
    SECRET_FILE,
    SETTINGS_FILE,
    Course,
    Limits,
    keep_out_of_git,
)
from lmteach.classroom.roster import SAMPLE_ROSTER
from lmteach.files import create, shipped_folder

SETTINGS = f"""\
# The layout of this folder, so that later releases of lmteach can open it. Do not change it.
format = {FORMAT}

pass_percent = {PASS_PERCENT}  # the class overview lists everyone under this

[limits]
seconds_per_cell = {Limits.seconds_per_cell}  # not counting any wait for a busy processor
seconds_in_all = {Limits.seconds_in_all}  # the same, for a whole submission
memory_mb = {Limits.memory_mb}
"""

NBGRADER_CONFIG = """\
from pathlib import Path

from lmteach.classroom.guard import guard

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "{course_id}"
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
# To use nbgrader's exchange, name a folder that everyone can write to:
# c.Exchange.root = "/srv/nbgrader/exchange"

# Keeps nbgrader's own Generate, Autograde and Generate Feedback off lmteach's assignments.
guard(c)
"""

#: The shipped folders that an instructor gets a copy of, to teach from and to edit.
TEACHING_KIT = ("lectures", "tutorials", "project")


def init(root: Path) -> str:
    """Write each file that `root` lacks, and say what to do next."""
    if (root / SETTINGS_FILE).exists():
        Course(root)  # Refuses a folder of a later format.
    course_id = re.sub(r"\W+", "-", root.resolve().name).strip("-") or "course"
    contents = {
        SETTINGS_FILE: SETTINGS.encode(),
        "nbgrader_config.py": NBGRADER_CONFIG.format(course_id=course_id).encode(),
    }
    if not (root / "roster.xlsx").exists():
        contents["roster.csv"] = SAMPLE_ROSTER.encode()
    shipped = shipped_folder("notebooks")
    for master in shipped.glob("assignments/*.ipynb"):
        contents[f"source/{master.stem}/{master.name}"] = master.read_bytes()
    for path in (path for folder in TEACHING_KIT for path in (shipped / folder).rglob("*")):
        place = path.relative_to(shipped)
        if path.is_file() and not re.search(r"/(\.|__pycache__)", place.as_posix()):
            contents[place.as_posix()] = path.read_bytes()
    added = sum(create(root / name, content) for name, content in contents.items())
    keep_out_of_git(root / ".gitignore")
    if not (root / SECRET_FILE).exists():
        (root / SECRET_FILE).touch(0o600, exist_ok=False)
        (root / SECRET_FILE).write_text(f"{secrets.token_hex(32)}\n", "ascii")
        added += 1
    lines = [
        f"The course is in {root}. Files added: {added}. Nothing was overwritten.",
        f"Assignments: {', '.join(Course(root).assignments())}",
        f"Save your class as roster.csv or roster.xlsx, and back up {SECRET_FILE}. Then, in there:",
        "  lmteach course release ASSIGNMENT",
        "To build the lectures and tutorials as slides: lmteach course slides",
    ]
    if "guard(" not in (root / "nbgrader_config.py").read_text("utf-8"):
        lines += ["Add these to your nbgrader_config.py, or Generate would release the recipes:"]
        lines += ["  from lmteach.classroom.guard import guard", "  guard(c)"]
    return "\n".join(lines)
