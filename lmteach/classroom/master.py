"""An instructor's master notebook: its questions, its handout, and each student's answer key."""

# mypy: disable-error-code="import-untyped, no-untyped-call"

import copy
import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import matplotlib as mpl
import matplotlib.pyplot as plt
import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator

from lmteach.classroom import author
from lmteach.classroom.course import QUIET, Course, first_line
from lmteach.classroom.follow_through.outline import without_magics
from lmteach.classroom.runner.packing import answer_slot
from lmteach.errors import LmteachError, suggestion

RECIPE = re.compile(r"^@(\w+\.)*recipe\b", re.MULTILINE)
SECRETS = re.compile(
    r"(BEGIN|END)[ _]+(SOLUTION|HIDDEN|MARK[ _]+SCHEME)|\b(?-i:expect|Mistake)\(", re.IGNORECASE
)
FENCED = re.compile(r"```.*?```", re.DOTALL)
#: A heading with one # is the title of the whole notebook, unless it is numbered as a question.
HEADING = re.compile(r"^(?:##+ +|# +(?=\d|Q|Exercise|Problem|Task|Part))(.+)", re.MULTILINE)
NUMBERED = re.compile(r"^(?:Q|Question|Exercise|Problem|Task|Part)? ?(\d+)(?:[.:)]? +|[.:)]?$)")
POINTS = re.compile(r"[(\[][\d.]+ (point|mark|pt)s?[)\]]")
#: The id that Jupyter gives a cell whose author has not named it.
MADE_UP_ID = re.compile(r"cell-[0-9a-f]{8,}")
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
#: In 0.2.0, `cross_validate` held a selected formula fixed. Its a7 relied on that, in this line.
OLD_A7 = "fixed_cv = lt.cross_validate(chosen, folds=fold)"
NEW_A7 = "fixed_cv = lt.cross_validate(lt.lm(chosen.formula, train), folds=fold)"
_ONE_RUN_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Question:
    """A cell that carries points. One that is `written` is marked by hand."""

    name: str
    points: float
    written: bool
    number: int
    title: str

    @property
    def label(self) -> str:
        """How people know the question, such as "3. Mend the sheet"."""
        return f"{self.number}. {self.title}"


def cell_name(cell: dict[str, Any]) -> str:
    """The id that nbgrader knows a cell by. It is empty for an ordinary cell."""
    return str(cell.get("metadata", {}).get("nbgrader", {}).get("grade_id") or "")


def is_written(cell: NotebookNode) -> bool:
    """Whether a cell carries points that are given by hand."""
    return bool(utils.is_task(cell) or (utils.is_grade(cell) and utils.is_solution(cell)))


def is_test(cell: NotebookNode) -> bool:
    """Whether a cell carries points that are given by hidden tests."""
    return bool(utils.is_grade(cell)) and not is_written(cell)


def code_of(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def given_texts(handout: NotebookNode) -> set[str]:
    """What a cell may hold without any work having been done in it."""
    return {cell.source.strip() for cell in handout.cells} | {""}


class Master:
    """A master that has been read and checked. `handout` is what may leave the course folder."""

    def __init__(self, path: Path) -> None:
        self.path, self.assignment = path, path.parent.name
        try:
            text = path.read_text("utf-8-sig").replace(OLD_A7, NEW_A7)
            self.notebook: NotebookNode = nbformat.reads(text, 4)
            MetadataValidator().validate_nb(self.notebook)
            self.handout = _without_secrets(self.notebook)
        except Exception as error:  # nbformat and nbgrader raise many kinds.
            cause = first_line(error)
            raise LmteachError(f"The master {path.name} cannot be used: {cause}") from None
        self.questions = list(_questions(self.handout))
        self.points = sum(question.points for question in self.questions)
        self.points_of = {question.name: question.points for question in self.questions}
        #: The cells that have a box for comments in formgrader.
        self.commentable = [
            cell_name(c) for c in self.handout.cells if utils.is_solution(c) or utils.is_task(c)
        ]
        if not self.questions:
            raise LmteachError(f"The master {path.name} has no cell that carries points.")

    @classmethod
    def of(cls, course: Course, assignment: str) -> Self:
        """The master of an assignment, which may be named as a path: source/NAME/."""
        name, known = Path(assignment).name.removesuffix(".ipynb"), course.assignments()
        if name not in known:
            hint = suggestion(name, known, "assignments")
            raise LmteachError(f"There is no assignment {assignment!r} in source/. {hint}")
        notebooks = sorted(course.folder("source", name).glob("[!.]*.ipynb"))
        if len(notebooks) != 1:
            found = ", ".join(path.name for path in notebooks)
            raise LmteachError(f"source/{name} must hold one notebook, but holds {found}.")
        return cls(notebooks[0])

    def rubric(self, name: str) -> NotebookNode:
        """The master's own version of a named cell, with its model answer and any mark scheme."""
        cells: list[NotebookNode] = self.notebook.cells
        return next(cell for cell in cells if cell_name(cell) == name)

    def question_of(self, name: str) -> Question | None:
        """The question that a named cell belongs to: the first at or after it."""
        names = [cell_name(cell) for cell in self.handout.cells]
        onwards = names[names.index(name) :] if name and name in names else []
        return next((question for question in self.questions if question.name in onwards), None)


def _questions(handout: NotebookNode) -> Iterator[Question]:
    """The questions. Each takes its title and number from the heading above, which it may share."""
    heading, part, number = "", 0, 0
    for cell in handout.cells:
        is_prose = cell.cell_type == "markdown" and not utils.is_solution(cell)
        if is_prose and (headings := HEADING.findall(FENCED.sub("", cell.source))):
            heading, part = POINTS.sub("", headings[-1]).replace("`", "").strip(), 0
        if not (is_test(cell) or is_written(cell)):
            continue
        name, part = cell_name(cell), part + 1
        numbered = NUMBERED.match(heading)
        number = int(numbered[1]) if numbered else number + 1
        title = NUMBERED.sub("", heading)
        if not title:
            in_words = re.sub(r"[-_]+", " ", name).capitalize()
            title = f"Question {number}" if MADE_UP_ID.fullmatch(name) else in_words
        elif part > 1:
            title = f"{title}, part {part}"
        yield Question(name, float(cell.metadata.nbgrader.points), is_written(cell), number, title)


def _without_secrets(master: NotebookNode) -> NotebookNode:
    """The handout, built from what is known to be safe: no outputs, widgets or other metadata."""
    handout: NotebookNode = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
    for number, cell in enumerate(master.cells, 1):
        if "instructor" in cell.metadata.get("tags", []) or RECIPE.search(cell.source):
            continue
        kept = getattr(nbformat.v4, f"new_{cell.cell_type}_cell")(cell.source)
        kept.id = cell.get("id", f"cell-{number}")
        if "nbgrader" in cell.metadata:
            kept.metadata.nbgrader = copy.deepcopy(cell.metadata.nbgrader)
        if "attachments" in cell:
            kept.attachments = cell.attachments
        handout.cells.append(kept)
    for step in (
        preprocessors.LockCells(log=QUIET),
        preprocessors.ClearSolutions(log=QUIET),
        preprocessors.ClearHiddenTests(log=QUIET),
        preprocessors.ClearMarkScheme(log=QUIET, enforce_metadata=False),
        preprocessors.ComputeChecksums(log=QUIET),
    ):
        step.preprocess(handout, {})
    for cell in handout.cells:
        if leak := SECRETS.search(cell.source):
            raise LmteachError(
                f"students would see {leak[0]!r} in the cell that begins {cell.source[:40]!r}. "
                "Put it between `### BEGIN HIDDEN TESTS` and `### END HIDDEN TESTS`, or the "
                "like for a SOLUTION, spelled just so."
            )
        pictures = cell.pop("attachments", {})
        if shown := {n: p for n, p in pictures.items() if f"attachment:{n}" in cell.source}:
            cell.attachments = shown
    return handout


@dataclass(frozen=True)
class Key:
    """The text of a student's data file, and the hidden tests of each question."""

    data: str
    tests: dict[str, list[author.Expectation]]

    @property
    def names(self) -> dict[str, list[str]]:
        return {question: [test.name for test in self.tests[question]] for question in self.tests}

    @property
    def slots(self) -> dict[str, author.Expectation]:
        """Every hidden test in order, by `answer_slot`."""
        return {answer_slot(q, n): test for q in self.tests for n, test in enumerate(self.tests[q])}


def solve(master: Master, seed: int, given: str | None = None) -> Key:
    """Run the master on the `given` data file's text, or else on the data that `seed` draws."""
    with (
        _ONE_RUN_AT_A_TIME,
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(io.StringIO()),
    ):
        plt.switch_backend("Agg")
        author.sitting = author.Sitting(seed, given)
        try:
            with mpl.rc_context():
                tests = _run(master)
            data = given or author.sitting.drawn
        finally:
            author.sitting = author.Sitting()
            plt.close("all")
    if data is None:
        raise LmteachError(f"{master.path.name} has no function marked @recipe to draw its data.")
    return Key(data, tests)


def _run(master: Master) -> dict[str, list[author.Expectation]]:
    namespace: dict[str, object] = {"__name__": "__main__", "display": print}
    tests = {}
    for number, cell in enumerate(master.notebook.cells, 1):
        if cell.cell_type != "code":
            continue
        place = f"Cell {number} of {master.path.name}"
        stated = author.sitting.expectations = []
        try:
            exec(without_magics(cell.source), namespace)
        except Exception as error:
            raise LmteachError(f"{place} raised {type(error).__name__}: {error}") from None
        if is_test(cell) != bool(stated):
            raise LmteachError(
                f"{place}: every 'Autograder tests' cell, and no other, must call expect(). "
                "An assert earns no marks."
            )
        if stated:
            tests[cell_name(cell)] = stated
    return tests
