"""What a marker should look at: work that the rerun failed to see, or that may be another's.

A saved notebook can be edited to show anything, so what it shows earns no marks by itself.
"""

# mypy: disable-error-code="import-untyped"

import ast
import re
from collections.abc import Iterable, Iterator

from nbgrader.utils import is_solution

from lmteach.classroom.follow_through.outline import only_draws, parse
from lmteach.classroom.grading.marking import NOT_FOUND, Mark
from lmteach.classroom.master import Key, Master, Question, cell_name, code_of, is_test
from lmteach.classroom.runner.execute import Run
from lmteach.classroom.student import brief
from lmteach.classroom.submission.repair import MISSING, Repaired
from lmteach.errors import listing
from lmteach.practice.plain import plain_data

#: A decimal, less the digits that vary by processor, or a whole number that is set to a name.
NUMBER = re.compile(r"-?\d{1,20}\.\d{1,4}|(?<== )-?\d+")
#: Six words in a row, which in a code cell are a comment or a string.
SENTENCE = re.compile(r"(?:\b[^\W\d]{1,30}[,.]? ){5}\w")
#: The share of a solution, by length, that must be there word for word.
COPIED_SHARE = 0.8
#: Characters of code. Two people may well write a short solution alike, but not this much.
BEYOND_CHANCE = 400


def changed_in_rerun(
    master: Master, work: Repaired, run: Run, key: Key, marks: dict[str, list[Mark]]
) -> Iterator[str]:
    """A sentence if questions show other results when rerun: most of them, or one that lost marks.

    A cell's results are the numbers and the right answers that it shows, and whether it raises.
    """
    shown, changed, right = set(), {}, printed_answers(key)

    def results(text: str) -> set[str]:
        return right.intersection(text.split("\n")).union(NUMBER.findall(text))

    for number, cell in enumerate(work.notebook.cells, 1):
        saved, rerun = work.saved.get(cell_name(cell)), run.outputs.get(str(number), {})
        question = master.question_of(cell_name(cell))
        if not (saved and question and question.name in marks):
            continue
        printed, raised, _ = saved.outputs.partition("Error: ")
        if results(printed):
            shown.add(question)
        newly_raises = saved.was_run and not raised and is_test(cell) and number in run.errors
        if newly_raises or results(printed) - results(rerun.get("text", "")):
            changed[question] = any(mark.share < 1 for mark in marks[question.name])
    if any(changed.values()) or len(changed) > len(shown) / 2:
        errors = (f" It raised {error}." for error in run.errors.values())
        yield (
            "The saved notebook shows other results than the rerun in question "
            f"{listing([question.number for question in changed])}. It may have been run on a "
            "classmate's data, out of order or with no random seed, or edited afterwards."
            + next(errors, "")
        )


def printed_answers(key: Key) -> set[str]:
    """The right answers, as `show_answers` prints them."""
    tests = [test for test in key.slots.values() if test.args is None]
    return {f"{test.name} = {brief(plain_data(test.value))}" for test in tests}


def classmates_answers(
    work: Repaired, key: Key, marks: Iterable[Mark], class_answers: dict[str, set[str]]
) -> Iterator[str]:
    """A sentence for each classmate whose right answers are too many of the wrong ones for chance.

    The wrong answers are those that the notebook showed when it was saved, or gives now.
    """
    shown = {line for cell in work.saved.values() for line in cell.outputs.split("\n")}
    shown |= {f"{mark.name} = {mark.given}" for mark in marks if mark.given and not mark.share}
    names = {test.name for test in key.slots.values()}
    wrong = {line for line in shown if line.partition(" = ")[0] in names} - printed_answers(key)
    for classmate, answers in class_answers.items():
        shared = sorted(line.partition(" = ")[0] for line in wrong & answers)
        if len(shared) >= max(2, len(wrong) / 3):
            yield f"These are the right answers for the data of {classmate}: {listing(shared)}."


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
