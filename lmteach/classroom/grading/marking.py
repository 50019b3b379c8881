"""Marks from the answers that came back, by the comparison that `lt.check` uses."""

from typing import Any, NamedTuple

from lmteach.classroom.author import Expectation
from lmteach.classroom.runner.packing import decode
from lmteach.classroom.student import brief
from lmteach.practice.compare import AMBIGUOUS, compare

NOT_FOUND = "No answer was found."


class Mark(NamedTuple):
    """What one hidden test gave. It holds nothing that the student may not see.

    `mistake` is the master's message for the known mistake that the answer fits. `follows` names
    the student's own earlier results that the answer was judged by.
    """

    name: str
    given: str
    share: float
    weight: float
    message: str
    mistake: str = ""
    follows: str = ""


def points(out_of: float, marks: list[Mark]) -> float:
    """What a question earned, with its points shared among its tests by weight."""
    earned = sum(mark.share * mark.weight for mark in marks) / sum(mark.weight for mark in marks)
    return round(out_of * earned, 2)


def judge(answer: dict[str, Any], test: Expectation) -> Mark:
    """The mark of one answer, as a worker sent it."""
    name = test.name if test.args is None else f"{test.name}(…)"
    if "value" not in answer:
        return Mark(name, "", 0, test.weight, _why_no_value(answer, test))
    value = decode(answer["value"])
    mistakes = [(mistake.value, mistake.message) for mistake in test.mistakes]
    verdict = compare(value, test.value, mistakes, tolerance=test.tolerance)
    if verdict is AMBIGUOUS:  # A student cannot try again, so a right rounding scores.
        verdict = compare(value, test.value, tolerance=test.tolerance)
    share = float(verdict.status == "correct")
    if verdict.mistake is not None:
        share = test.mistakes[verdict.mistake].credit
    # A function's result is not shown, as it could give away the hidden arguments.
    given = brief(value)[:200] if test.args is None else ""
    mistake = "" if verdict.mistake is None else verdict.message
    return Mark(name, given, share, test.weight, verdict.message, mistake)


def _why_no_value(answer: dict[str, Any], test: Expectation) -> str:
    if "error" in answer:
        return f"It raised {answer['error']}."
    if "unreadable" in answer:
        verb = "It is" if test.args is None else "What it returned is"
        return f"{verb} {answer['unreadable']}, so it cannot be marked."
    return NOT_FOUND
