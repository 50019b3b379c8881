"""`lmteach course release`: try the handout as a student gets it, and write everyone's data."""

# mypy: disable-error-code="import-untyped, no-untyped-call"

import copy
import re
import threading
from collections import Counter

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_solution, is_task
from tqdm import tqdm

from lmteach.classroom.course import Course
from lmteach.classroom.data_files import class_text
from lmteach.classroom.enrol import open_class, rename_advice
from lmteach.classroom.gradebook import register
from lmteach.classroom.grading.marking import judge
from lmteach.classroom.master import Master, cell_name, is_written, solve
from lmteach.classroom.platforms.upload import zipped
from lmteach.classroom.roster import load_roster
from lmteach.classroom.runner.execute import Run, execute, plan
from lmteach.classroom.runner.sandbox import Launcher, confined, unconfined
from lmteach.classroom.student import OWN_FILE, WHOLE_CLASS_FILE, class_file
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically

MODEL_ANSWER = re.compile(
    r"\A[\s#*_>]*(model answer|model solution|solution)[*_]*[:.\n]\W*\w", re.I
)
MARK_SCHEME = re.compile(r"BEGIN MARK SCHEME.*", re.DOTALL)
#: A shorter line of a model answer could stand in the question by chance.
SHORTEST_LEAK = 60
NOT_PYTHON = ("SyntaxError", "IndentationError")
HOW_TO_MARK = "Make it an answer cell in the Create Assignment panel, or tag it `instructor`."


def release(course: Course, assignment: str, *, force: bool = False) -> str:
    """Write the class's handout, a zip for each student, and the folder for the exchange."""
    master = Master.of(course, assignment)
    name, notebook = master.assignment, nbformat.writes(master.handout)
    shared, zips = course.folder("release", name), course.folder("handouts", name)
    class_zip = zips.with_name(f"{name}.zip")
    with open_class(course) as (gradebook, students):
        given = {student: course.released_data(name, student) for student in students}
        keys = {
            student: solve(master, course.seed(name, student), None if force else given[student])
            for student in tqdm(students, desc=f"Drawing {name}", unit="student", disable=None)
        }
        try_handout(course, master)
        register(gradebook, course, master)
        lines = [
            f"{student.id} gets new data. {advice}"
            for student in students
            if given[student] is None and (advice := rename_advice(course, name, student))
        ]
        for stale in shared.glob("*.ipynb"):
            stale.unlink()
        write_atomically(shared / master.path.name, notebook)
        handout = {f"{name}/{master.path.name}": notebook}
        for student, key in keys.items():
            write_atomically(course.data_file(name, course.released_as(name, student)), key.data)
            write_atomically(shared / class_file(student.id), key.data)
            own_zip = zipped(handout | {f"{name}/{OWN_FILE}": key.data})
            write_atomically(zips / f"{student.folder}.zip", own_zip)
        roster, salt = load_roster(course.root), f"{course.secret_number(f'salt of {name}'):x}"
        everyone = class_text([(roster.ids(student), keys[student].data) for student in keys], salt)
        write_atomically(class_zip, zipped(handout | {f"{name}/{WHOLE_CLASS_FILE}": everyone}))
    if (kept := sum(map(bool, given.values()))) and not force:
        lines.append(
            f"Students who keep their released data, even if the recipe has changed: {kept}. "
            "If nobody has started, --force draws new data."
        )
    confusions = Counter(
        answer
        for key in keys.values()
        for answer in {test.name for test in key.slots.values() if test.confusions()}
    )
    lines += [
        f"A known mistake gives the right `{answer}` for {count} of them, and will earn its marks."
        for answer, count in confusions.items()
    ]
    opening = [
        f"Released {name}. Students: {len(students)}.",
        f"  To post once for the whole class: {class_zip.relative_to(course.root)}",
        f"  To send privately: a zip for each student in {zips.relative_to(course.root)}",
        f"  For nbgrader's exchange: nbgrader release_assignment {name}",
    ]
    return "\n".join(opening + lines)


def try_handout(course: Course, master: Master) -> None:
    """Refuse a handout that would show a model answer, or that fails in a student's hands."""
    if fault := _shown_prose(master) or _fault_in_code(course, master):
        raise LmteachError(f"{master.path.name} was not released. {fault}")


def _shown_prose(master: Master) -> str | None:
    """A sentence on any cell that shows a written answer's mark scheme, heading or text."""
    sources = {cell.get("id"): cell.source for cell in master.notebook.cells}
    model_lines = {
        line.strip()
        for cell in master.handout.cells
        if is_written(cell) and is_solution(cell)
        for line in master.rubric(cell_name(cell)).source.split("\n")
        if len(line.strip()) >= SHORTEST_LEAK and line not in cell.source
    }
    cells = master.handout.cells
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        if is_solution(cell) or not cell.source.strip():
            continue
        # A mark scheme may also stand with the question, which is a task or precedes its answer.
        asks = is_task(cell) or (following is not None and is_solution(following))
        has_scheme = MARK_SCHEME.search(sources.get(cell.id, "")) and not asks
        has_heading = cell.cell_type != "code" and MODEL_ANSWER.match(cell.source)
        if has_scheme or has_heading or any(line in cell.source for line in model_lines):
            return f"Students would see a model answer in {_place(cell)}. {HOW_TO_MARK}"
    return None


def _fault_in_code(course: Course, master: Master) -> str | None:
    """Run the handout untouched, and then with the solutions typed in."""
    key, solved = solve(master, seed=0), copy.deepcopy(master.handout)
    for cell in filter(is_solution, solved.cells):
        cell.source = master.rubric(cell_name(cell)).source
    plans = [plan(notebook, key, {}) for notebook in (master.handout, solved)]

    def run_both(launcher: Launcher) -> list[Run]:
        return [execute(p, key.data, launcher, course.limits, threading.Event()) for p in plans]

    try:
        blank_run, solved_run = run_both(confined(course.root))
    except LmteachError:  # There is no sandbox, and this is the instructor's own code.
        blank_run, solved_run = run_both(unconfined())
    for subject, reason in (blank_run.stops | solved_run.stops).items():
        return f"In the handout, {subject.lower()} {reason}. See the limits in lmteach.toml."
    marks = [judge(answer, key.slots[slot]) for slot, answer in blank_run.answers.items()]
    if scored := [mark.name for mark in marks if mark.share == 1]:
        return (
            f"The handout already holds the answer to {listing(scored)}. Put that code in an "
            "'Autograded answer' cell, between `### BEGIN SOLUTION` and `### END SOLUTION`."
        )
    # Until the questions are answered, cells that use the answers must fail.
    errors = [(n, error) for n, error in blank_run.errors.items() if error.startswith(NOT_PYTHON)]
    for number, error in [*errors, *solved_run.errors.items()]:
        cell = master.handout.cells[number - 1]
        missing = re.match(r"NameError: name '(\w+)'", error)
        if is_solution(cell) and missing and not re.search(rf"\b{missing[1]}\b", cell.source):
            return None  # Only the solution needs a hidden cell, and students write their own.
        return (
            f"For a student, {_place(cell)} would raise {error}. "
            "Students get only the notebook and their data, without the recipe, the hidden tests "
            "and the cells tagged `instructor`."
        )
    return None


def _place(cell: NotebookNode) -> str:
    return f"the cell that begins {cell.source.strip()[:40]!r}"
