"""What a marker should look at: work that the rerun failed to see, or that may be another's.

A saved notebook can be edited to show anything, so what it shows earns no marks by itself.
"""

# mypy: disable-error-code="import-untyped"

import ast
import re
from collections.abc import Iterable, Iterator

from nbgrader.utils import is_solution

from lmteach.classroom.author import Expectation
from lmteach.classroom.follow_through.outline import only_draws, parse
from lmteach.classroom.grading.marking import NOT_FOUND, Mark
from lmteach.classroom.master import Key, Master, Question, cell_name, code_of, is_test
from lmteach.classroom.runner.execute import Run
from lmteach.classroom.student import brief
from lmteach.classroom.submission.reading import Cell
from lmteach.classroom.submission.repair import MISSING, Repaired
from lmteach.errors import listing
from lmteach.practice.plain import plain_data
from lmteach.practice.rounding import Agreement, agreement

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d*)?(?:e[-+]?\d+)?")
#: Six words in a row, which in a code cell are a comment or a string.
SENTENCE = re.compile(r"(?:\b[^\W\d]{1,30}[,.]? ){5}\w")
#: A number printed with no name beside it needs this many digits to be more than chance.
FEWEST_DIGITS = 4
#: The share of a solution, by length, that must be there word for word.
COPIED_SHARE = 0.8
#: Characters of code. Two people may well write a short solution alike, but not this much.
BEYOND_CHANCE = 400


def lost_in_rerun(
    cells: list[Cell], work: Repaired, run: Run, failed: list[Expectation], cause: str
) -> Iterator[str]:
    """A sentence for each way in which the `cells`, as they were saved, did better than the run."""
    saved = "\n".join(cell.outputs for cell in cells)
    rerun = "\n".join(shown["text"] for shown in run.outputs.values())
    lines = set(saved.split("\n")) - set(rerun.split("\n"))
    numbers = [
        float(text)
        for text in set(NUMBER.findall(saved)) - set(NUMBER.findall(rerun))
        if len(text.partition("e")[0].replace(".", "").lstrip("-0")) >= FEWEST_DIGITS
    ]
    if shown := [test.name for test in failed if _is_shown(test, lines, numbers)]:
        yield f"The saved notebook shows a right {listing(shown)}, but the rerun does not. {cause}"
    passed = {cell.name for cell in cells if cell.was_run and "Error: " not in cell.outputs}
    for number, raised in run.errors.items():
        cell = work.notebook.cells[number - 1]
        if is_test(cell) and cell_name(cell) in passed and not shown:
            error = f"{raised['error']}: {raised.get('message', '')[:100].rstrip('.')}"
            yield f"The checks of {cell_name(cell)} passed when saved, and now raise {error}."


def _is_shown(test: Expectation, lines: set[str], numbers: list[float]) -> bool:
    """Whether the right answer is there, as `show_answers` prints it or as a bare number."""
    right = plain_data(test.value)
    is_near = isinstance(right, float) and any(
        agreement(number, right) >= Agreement.CLOSE for number in numbers
    )
    return test.args is None and (is_near or printed(test) in lines)


def printed(test: Expectation) -> str:
    """A right answer, as `show_answers` prints it."""
    return f"{test.name} = {brief(plain_data(test.value))}"


def unread_work(
    master: Master, work: Repaired, marks: dict[str, list[Mark]], raised: bool
) -> Iterator[str]:
    """A sentence for each question whose work gave no answer, unless a cell `raised` an error."""
    questions, own = {question.name: question for question in master.questions}, []
    for cell in work.notebook.cells:
        own += [cell] if cell in work.own else []
        if (name := cell_name(cell)) not in questions:
            continue
        place = f"Question {questions[name].label}"
        prose = " ".join(cell.source for cell in own if cell.cell_type != "code")
        unset = [mark.name for mark in marks.get(name, []) if mark.message == NOT_FOUND]
        if MISSING in prose:
            yield f"{place} refers to a picture that cannot be shown. Look in their files."
        is_misnamed = own and not raised and len(unset) == len(marks.get(name, []))
        if unset and (prose or is_misnamed):
            yield f"{place} has work in it, but no code that sets {listing(dict.fromkeys(unset))}."
        own = []


def unexplained(marks: Iterable[Mark], typed: set[str]) -> Iterator[str]:
    """A sentence if several worked answers are wrong, and no mistake or slip accounts for them."""
    wrong = [mark for mark in marks if mark.given and mark.share < 1 and mark.name not in typed]
    if len(names := [mark.name for mark in wrong if not (mark.mistake or mark.follows)]) > 1:
        yield (
            f"No reason was found for the wrong {listing(names)}. See whether one slip, which "
            "could not be followed through, caused them all."
        )


def misplaced_answers(master: Master, work: Repaired, other_files: list[str]) -> dict[str, str]:
    """For each written part that is blank, a sentence on where else its answer may be."""
    places = [listing(other_files)] if other_files else []
    for cell in work.own:
        is_prose = cell.cell_type != "code" or SENTENCE.search(cell.source)
        if is_prose and cell_name(cell) not in master.commentable:
            places.append(f"the cell that begins {cell.source.strip()[:30]!r}")
    sentence = f"The answer cell is empty, but the answer may be in {' or '.join(places[:3])}."
    return dict.fromkeys(sorted(work.blank), sentence) if places else {}


def foreign_answers(cells: list[Cell], key: Key, marks: Iterable[Mark]) -> set[str]:
    """The wrong answers that a notebook showed when it was saved, or gives now, as printed."""
    starts = tuple(f"{test.name} = " for test in key.slots.values())
    shown = {line for cell in cells for line in cell.outputs.split("\n") if line.startswith(starts)}
    given = {f"{mark.name} = {mark.given}" for mark in marks if mark.given and not mark.share}
    return (shown | given) - set(map(printed, key.slots.values()))


def copied_from(master: Master, statements: list[ast.stmt]) -> list[Question]:
    """The questions answered in the master's own code, whatever its comments and layout."""
    theirs = _lines(statements) - _lines(parse(*code_of(master.handout)))
    copied, length = [], 0
    for cell in filter(is_solution, master.notebook.cells):
        solution = _lines(parse(cell.source))
        shared = sum(map(len, solution & theirs))
        question = master.question_of(cell_name(cell))
        if question and shared > COPIED_SHARE * sum(map(len, solution)):
            copied.append(question)
            length += shared
    return list(dict.fromkeys(copied)) if length >= BEYOND_CHANCE else []


def _lines(statements: list[ast.stmt]) -> set[str]:
    """The statements that compute something, each in a standard layout."""
    return {ast.unparse(s) for s in statements if not (isinstance(s, ast.Assert) or only_draws(s))}
