"""`lmteach course release`: try the handout as a student gets it, and write everyone's data."""

# mypy: disable-error-code="import-untyped, no-untyped-call"

import re
import threading
from collections import Counter

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_solution, is_task
from tqdm import tqdm

from lmteach.classroom.course import Course
from lmteach.classroom.data_files import class_text, identity
from lmteach.classroom.enrol import open_class, rename_advice
from lmteach.classroom.gradebook import Book
from lmteach.classroom.grading.marking import mark
from lmteach.classroom.key import Key, solve
from lmteach.classroom.master import Master, cell_name, is_written
from lmteach.classroom.platforms.upload import zipped
from lmteach.classroom.roster import Student, load_roster
from lmteach.classroom.runner.execute import Run, Step, execute, plan
from lmteach.classroom.runner.sandbox import confined, unconfined
from lmteach.classroom.student import OWN_FILE, WHOLE_CLASS_FILE, class_file
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically

MODEL_ANSWER = re.compile(
    r"\A[\s#*_>]*(model answer|model solution|solution)[*_]*[:.\n]\W*\w", re.I
)
MARK_SCHEME = re.compile(r"BEGIN MARK SCHEME.*", re.DOTALL)
#: A shorter line of a model answer could stand in the question by chance.
SHORTEST_LEAK = 60
HOW_TO_MARK = "Make it an answer cell in the Create Assignment panel, or tag it `instructor`."


def release(course: Course, assignment: str, *, force: bool = False) -> str:
    """Write the class's handout, a zip for each student, and the folder for the exchange."""
    master = Master.of(course, assignment)
    name, notebook = master.assignment, nbformat.writes(master.handout)
    shared, zips = course.folder("release", name), course.folder("handouts", name)
    class_zip = zips.with_name(f"{name}.zip")
    lines = []
    with open_class(course) as (gradebook, students):
        keys = _keys(course, master, students, force)
        try_handout(course, master)
        handouts = {
            zips / f"{student.folder}.zip": zipped(
                {f"{name}/{master.path.name}": notebook, f"{name}/{OWN_FILE}": key.data}
            )
            for student, key in keys.items()
        }
        if changed := [student.id for student, key in keys.items() if key.recipe_changed]:
            lines.append(
                f"The recipe, the secret or this machine now draws other data for "
                f"{listing(changed)}, who keep those that were released. If nobody has started, "
                "release again with --force to replace them."
            )
            # With nothing else to release, new data must have been what was wanted.
            if all(p.is_file() and p.read_bytes() == new for p, new in handouts.items()):
                raise LmteachError(lines[-1])
        Book(gradebook, course, master).register()
        class_data, left_out = _class_data(course, name, keys)
        handouts[class_zip] = zipped(
            {f"{name}/{master.path.name}": notebook, f"{name}/{WHOLE_CLASS_FILE}": class_data}
        )
        lines += _newcomers(course, name, students) + left_out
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
        f"  To post once for the whole class: {class_zip.relative_to(course.root)}",
        f"  To send privately: a zip for each student in {zips.relative_to(course.root)}",
        f"  For nbgrader's exchange: nbgrader release_assignment {name}",
    ]
    return "\n".join(opening + lines)


def _keys(
    course: Course, master: Master, students: list[Student], force: bool
) -> dict[Student, Key]:
    """Everyone's key. Data that were released are kept, unless `force` draws them again."""
    name, keys = master.assignment, {}
    for student in tqdm(students, desc=f"Drawing {name}", unit="student", disable=None):
        given = None if force else course.released_data(name, student)
        keys[student] = solve(master, course.seed(name, student), given)
    return keys


def _class_data(course: Course, assignment: str, keys: dict[Student, Key]) -> tuple[str, list[str]]:
    """The file of everyone's data, and a line about anyone who cannot get theirs from it."""
    roster, salt = load_roster(course.root), f"{course.secret_number(f'salt of {assignment}'):x}"
    ids = {student: roster.ids(student) for student in keys}
    text, shared = class_text([(ids[s], key.data) for s, key in keys.items()], salt)
    if left_out := [s.id for s in keys if set(map(identity, ids[s])) <= shared]:
        return text, [f"Send {listing(left_out)} their own zip: their ids are not unique."]
    return text, []


def _newcomers(course: Course, assignment: str, students: list[Student]) -> list[str]:
    """A line for each student who is about to get new data, but may only have a new id."""
    return [
        f"{student.id} gets new data. {advice}"
        for student in students
        if course.released_data(assignment, student) is None
        and (advice := rename_advice(course, assignment, student))
    ]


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
    key = solve(master, seed=0)
    cells = master.handout.cells
    steps = [*plan(master.handout, key), Step("Restarting", "restart", {"run": "%reset -f"})]
    for number, cell in enumerate(cells, len(cells) + 1):
        if cell.cell_type == "code":
            source = master.rubric(cell_name(cell)).source if is_solution(cell) else cell.source
            steps.append(Step(f"Cell {number - len(cells)}", str(number), {"run": source}))
    try:
        run = execute(steps, key.data, confined(course.root), course.limits, threading.Event())
    except LmteachError:  # There is no sandbox, and this is the instructor's own code.
        run = execute(steps, key.data, unconfined(), course.limits, threading.Event())
    if run.first_stop:
        return f"In the handout, {run.first_stop}. See the limits in lmteach.toml."
    if scored := [m.name for marks in mark(run, key).values() for m in marks if m.share == 1]:
        return (
            f"The handout already holds the answer to {listing(scored)}. Put that code in an "
            "'Autograded answer' cell, between `### BEGIN SOLUTION` and `### END SOLUTION`."
        )
    return _crash(run, cells)


def _crash(run: Run, cells: list[NotebookNode]) -> str | None:
    """A sentence on the first error that a student would meet through no fault of their own."""
    for number, raised in run.errors.items():
        # The cells are numbered on through both passes: untouched, and then solved.
        solved, position = divmod(number - 1, len(cells))
        cell, message = cells[position], raised.get("message", "")
        if not solved and raised["error"] not in ("SyntaxError", "IndentationError"):
            continue  # Until the questions are answered, cells that use the answers must fail.
        missing = re.match(r"name '(\w+)' is not defined", message)
        if is_solution(cell) and missing and not re.search(rf"\b{missing[1]}\b", cell.source):
            return None  # Only the solution needs a hidden cell, and students write their own.
        return (
            f"For a student, {_place(cell)} would raise {raised['error']}: {message.rstrip('.')}. "
            "Students get only the notebook and their data, without the recipe, the hidden tests "
            "and the cells tagged `instructor`."
        )
    return None


def _place(cell: NotebookNode) -> str:
    return f"the cell that begins {cell.source.strip()[:40]!r}"
