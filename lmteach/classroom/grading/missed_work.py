"""Work that the rerun of a notebook failed to see, for a marker to look at.

A saved notebook can be edited to show anything, so what it shows earns no marks by itself.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from lmteach.classroom.author import Expectation
from lmteach.classroom.grading.marking import Mark
from lmteach.classroom.key import Key
from lmteach.classroom.master import Master, cell_name, given_texts, is_test
from lmteach.classroom.runner.execute import Run
from lmteach.classroom.runner.packing import answer_slot
from lmteach.classroom.student import brief
from lmteach.classroom.submission.repair import MISSING, Repaired
from lmteach.errors import listing
from lmteach.practice.plain import plain_data
from lmteach.practice.rounding import Agreement, agreement

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d*)?(?:e[-+]?\d+)?")
#: Six words in a row, which in a code cell are a comment or a string.
SENTENCE = re.compile(r"(?:\b[^\W\d]{1,30}[,.]? ){5}\w")
#: A number printed with no name beside it needs this many digits to be more than chance.
FEWEST_DIGITS = 4
#: What a test cell raises when an answer is missing or wrong, which is no new error.
FAILED_CHECKS = ("AssertionError", "LmteachError")


@dataclass
class Part:
    """The cells of one question: what they showed when saved and when rerun, and what was typed."""

    saved: str = ""
    rerun: str = ""
    code: str = ""
    prose: str = ""
    #: Whether the visible checks had passed when the notebook was saved, and now fail.
    checks_broke: bool = False


def concerns(
    master: Master, work: Repaired, run: Run, key: Key, marks: dict[str, list[Mark]]
) -> Iterator[str]:
    """A sentence for each question that may deserve more than it got, with what went wrong."""
    parts = _parts(master, work, run)
    not_again = f"but the rerun does not. {_what_went_wrong(work, run)}"
    for question in master.questions:
        part, place = parts[question.name], f"Question {question.label}"
        if question.written:
            if MISSING in part.prose:
                yield f"{place} refers to a picture that cannot be shown. Look in their files."
            continue
        tests = list(enumerate(key.tests[question.name]))
        failed = [(n, test) for n, test in tests if marks[question.name][n].share < 1]
        lost = [t.name for n, t in tests if answer_slot(question.name, n) not in run.answers]
        if shown := [test.name for _, test in failed if _was_right(test, part)]:
            yield f"{place}: the saved notebook shows a right {', '.join(shown)}, {not_again}"
        elif part.checks_broke and any(test.args is not None for _, test in failed):
            yield f"{place}: the saved notebook passed the visible checks, {not_again}"
        elif any(re.search(rf"\b{re.escape(name)}\b", part.prose) for name in lost):
            yield f"{place}: an answer seems to be in a Markdown cell, which is not run."
        elif len(lost) == len(tests) and (part.code or part.prose) and not _errors(work, run):
            yield f"{place} has work in it, but none that sets {', '.join(dict.fromkeys(lost))}."


def unexplained(marks: dict[str, list[Mark]], typed: set[str]) -> Iterator[str]:
    """A sentence if several worked answers are wrong, and no mistake or slip accounts for them."""
    names = [
        mark.name
        for mark in chain(*marks.values())
        if mark.given and mark.share < 1 and mark.name not in typed
        if not (mark.mistake or mark.follows)
    ]
    if len(names) > 1:
        yield (
            f"No reason was found for the wrong {listing(names)}. See whether one slip, which "
            "could not be followed through, caused them all."
        )


def misplaced_answers(master: Master, work: Repaired, other_files: list[str]) -> dict[str, str]:
    """For each written part that is blank, a sentence on where else its answer may be."""
    given = given_texts(master.handout)
    places = [listing(other_files)] if other_files else []
    for number, cell in work.saved.items():
        name, text = cell_name(work.notebook.cells[number - 1]), cell.source.strip()
        is_prose = not cell.is_code or SENTENCE.search(text)
        if is_prose and text not in given and name not in master.commentable:
            places.append(f"the cell that begins {text[:30]!r}")
    sentence = f"The answer cell is empty, but the answer may be in {' or '.join(places[:3])}."
    return dict.fromkeys(sorted(work.blank), sentence) if places else {}


def foreign_answers(work: Repaired, key: Key, marks: dict[str, list[Mark]]) -> set[str]:
    """The wrong answers that a notebook showed when it was saved, or gives now, as printed."""
    saved = "".join(cell.outputs for cell in work.saved.values())
    own = printed_answers(key)
    names = {line.partition(" = ")[0] for line in own}
    shown = {line for line in saved.split("\n") if line.partition(" = ")[0] in names}
    given = {f"{m.name} = {m.given}" for m in chain(*marks.values()) if m.given and not m.share}
    return (shown | given) - own


def printed_answers(key: Key) -> set[str]:
    """The right answers, as `show_answers` prints them."""
    tests = chain(*key.tests.values())
    return {f"{test.name} = {brief(plain_data(test.value))}" for test in tests if test.args is None}


def _parts(master: Master, work: Repaired, run: Run) -> dict[str, Part]:
    parts, part = {question.name: Part() for question in master.questions}, Part()
    given = given_texts(master.handout)
    for number, cell in enumerate(work.notebook.cells, 1):
        part.rerun += run.outputs.get(str(number), {}).get("text", "")
        if saved := work.saved.get(number):
            part.saved += f"{saved.outputs}\n"
        if saved and saved.source.strip() not in given:
            if cell.cell_type == "code":
                part.code += f"{cell.source}\n"
            else:
                part.prose += f"{cell.source}\n"
        if (name := cell_name(cell)) in parts:
            passed = saved is not None and bool(saved.count) and "Error: " not in saved.outputs
            part.checks_broke = passed and number in run.errors
            parts[name], part = part, Part()
    return parts


def _was_right(test: Expectation, part: Part) -> bool:
    return test.args is None and _shows(part.saved, test) and not _shows(part.rerun, test)


def _shows(output: str, test: Expectation) -> bool:
    """Whether output holds the right answer, as `show_answers` prints it or as a bare number."""
    value = plain_data(test.value)
    right = brief(value)
    if lines := re.findall(rf"^{re.escape(test.name)} = (.*)", output, re.MULTILINE):
        output = lines[-1]
        numbers = NUMBER.findall(right)
        if output == right or (numbers and NUMBER.findall(output) == numbers):
            return True
    return isinstance(value, float) and any(
        len(text.partition("e")[0].replace(".", "").lstrip("-0")) >= FEWEST_DIGITS
        and agreement(float(text), value) >= Agreement.CLOSE
        for text in NUMBER.findall(output)
    )


def _errors(work: Repaired, run: Run) -> list[dict[str, Any]]:
    """What the cells raised, apart from the failed checks of test cells."""
    return [
        raised
        for number, raised in run.errors.items()
        if not is_test(work.notebook.cells[number - 1]) or raised["error"] not in FAILED_CHECKS
    ]


def _what_went_wrong(work: Repaired, run: Run) -> str:
    """A sentence on the first fault that the rerun showed."""
    if any("ChainedAssignment" in shown.get("text", "") for shown in run.outputs.values()):
        return 'It uses chained assignment, as in table["x"][rows] = …, which pandas 3 ignores.'
    if run.first_stop:
        return f"In the rerun, {run.first_stop}."
    if errors := _errors(work, run):
        return f"It raised {errors[0]['error']}: {errors[0].get('message', '')[:100].rstrip('.')}."
    return "Look for cells that were run out of order, a later edit, or a missing random seed."
