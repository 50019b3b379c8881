"""Grade one class with `lmteach course grade` and with plain `nbgrader autograde`.

Both grade the same notebooks: assignment 1, answered in full. Every third student deletes the odd
tree, which lmteach follows through and nbgrader does not. Each is timed as the one command that
an instructor types, with its defaults, after release. nbgrader gets the assignment as one would
write it for nbgrader: one data set for everyone, and hidden asserts against stored answers. So it
is spared drawing data, solving, sandboxing and writing feedback. Its time limit is lifted, so that
a slow cell cannot cut its work short. It grades one notebook at a time, and lmteach one on each
core, so processor time is printed too.
"""

import argparse
import copy
import csv
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import nbformat
import numpy as np
from nbgrader.api import Gradebook

from lmteach.classroom.author import Expectation
from lmteach.classroom.course import Course
from lmteach.classroom.init import init
from lmteach.classroom.master import Master, cell_name, solve

NAME = "a1_line"
FULL_MARKS = 25
FOLLOWED_THROUGH = 23
MEND = 'trees.loc[trees.tag == odd_tag, "diameter"] /= 10'
SLIP = "trees = trees[trees.tag != odd_tag]"
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    "OPENBLAS_NUM_THREADS": "1",
}


def run(folder: Path, *command: str) -> tuple[float, float]:
    """Seconds by the clock, and the processor seconds of the command and all that it started."""
    began, before = time.perf_counter(), os.times()
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    after = os.times()
    busy = after.children_user + after.children_system
    return time.perf_counter() - began, busy - before.children_user - before.children_system


def hand_in(root: Path, master: Master, students: list[str]) -> None:
    notebook = nbformat.read(root / "release" / NAME / f"{NAME}.ipynb", 4)
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            source = master.rubric(cell_name(cell)).source
            cell.source = re.sub(r".*(BEGIN|END) SOLUTION.*", "", source)
    slipped = copy.deepcopy(notebook)
    for cell in slipped.cells:
        cell.source = cell.source.replace(MEND, SLIP)
    for student in students:
        folder = root / "submitted" / student / NAME
        folder.mkdir(parents=True)
        nbformat.write(slipped if slips(student) else notebook, folder / f"{NAME}.ipynb")


def slips(student: str) -> bool:
    return int(student[1:]) % 3 == 2


def time_ours(root: Path, students: list[str], options: list[str]) -> tuple[float, float]:
    (root / "roster.csv").write_text("\n".join(["id", *students]))
    run(root, "lmteach", "course", "release", NAME)
    hand_in(root, Master.of(Course(root), NAME), students)
    seconds = run(root, "lmteach", "course", "grade", NAME, *options)
    with (root / "grades" / NAME / "grades.csv").open(encoding="utf-8-sig") as file:
        totals = {row["id"]: float(row["total"] or 0) for row in csv.DictReader(file)}
    require_marks("lmteach", totals, FOLLOWED_THROUGH)
    return seconds


def as_assert(test: Expectation) -> str:
    args = [f"np.array({np.asarray(arg).tolist()})" for arg in test.args or ()]
    call = f"({', '.join(args)})".replace("nan", "np.nan") if test.args else ""
    return f"assert np.allclose({test.name}{call}, {np.asarray(test.value).tolist()})"


def time_nbgrader(root: Path, master: Master, students: list[str]) -> tuple[float, float]:
    key, notebook = solve(master, seed=0), copy.deepcopy(master.handout)
    for cell in notebook.cells:
        if tests := key.tests.get(cell_name(cell)):
            hidden = ["### BEGIN HIDDEN TESTS", *map(as_assert, tests), "### END HIDDEN TESTS"]
            cell.source = "\n".join([cell.source, *hidden])
    source = root / "source" / NAME
    source.mkdir(parents=True)
    nbformat.write(notebook, source / f"{NAME}.ipynb")
    (source / "data.csv").write_text(key.data)
    (root / "nbgrader_config.py").write_text("c.Execute.timeout = 600\n")
    run(root, "nbgrader", "generate_assignment", NAME)
    hand_in(root, master, students)
    seconds = run(root, "nbgrader", "autograde", NAME)
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        require_marks("nbgrader", {s: book.find_submission(NAME, s).score for s in students}, 1)
    return seconds


def require_marks(grader: str, totals: dict[str, float], least_after_slip: float) -> None:
    for student, total in totals.items():
        as_due = least_after_slip <= total < FULL_MARKS if slips(student) else total == FULL_MARKS
        if not as_due:
            sys.exit(f"{grader} gave {student} {total:g} points.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=30, help="default: %(default)s")
    parser.add_argument("--no-sandbox", action="store_true", help="where there is no bubblewrap")
    options = parser.parse_args()
    students = [f"s{number:03}" for number in range(options.submissions)]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "lmteach")
        init(root)
        (root / "secret.key").write_text("a fixed secret", "utf-8")
        ours = time_ours(root, students, ["--no-sandbox"] if options.no_sandbox else [])
        theirs = time_nbgrader(Path(scratch, "nbgrader"), Master.of(Course(root), NAME), students)
    print(f"{len(students)} submissions of {NAME}, on {os.cpu_count()} cores")
    for label, (clock, busy) in {
        "lmteach course grade": ours,
        "nbgrader autograde": theirs,
    }.items():
        print(f"{label:22}{clock:7.1f} s{clock / len(students):6.2f} s each{busy:8.1f} s processor")
    print(f"Ratio: {theirs[0] / ours[0]:.2f} by the clock, {theirs[1] / ours[1]:.2f} by processor")


if __name__ == "__main__":
    main()
