"""The three things that a learner asks of an exercise. R has no equivalents."""

from collections import Counter
from dataclasses import replace

from lmteach.errors import LmteachError, require_choice
from lmteach.habits import with_advice
from lmteach.practice import record, typed
from lmteach.practice.catalogue import find, find_problem, names_a_problem
from lmteach.practice.checked import Exercise
from lmteach.practice.compare import Verdict
from lmteach.practice.drawn import DrawnValue, DrawnWritten
from lmteach.practice.notes import (
    BLUE,
    GREY,
    OUTCOMES,
    Feedback,
    ModelAnswer,
    Note,
    Solution,
    Worked,
)
from lmteach.practice.written import Problem

NOT_RECORDED = " This could not be added to your progress: the disk is full or read-only."

_hints_seen: Counter[str] = Counter()
newest_drill: list[str] = []  # The id of the question that was drawn last, if there is one.


@with_advice
def check(id: str, answer: object) -> Feedback:
    """Check an answer to an exercise such as "4.2", and name the mistake if it is a usual one.

    Any reasonable form will do, rounded to no fewer than two significant digits (three from 100
    upwards). The result's `status` is "correct", "incorrect" or, for `...`, "unanswered".
    """
    exercise = find_problem(id) if names_a_problem(id) else find(id)
    if isinstance(exercise, Problem | DrawnWritten):
        title = exercise.title if isinstance(exercise, Problem) else f"Question {exercise.id}"
        message = (
            "A written problem is not checked by machine. Write your answer, then run "
            f'`lt.solution("{exercise.id}")` for a model answer and the points to mark yourself by.'
        )
        return Feedback(f"{title}: mark it yourself", message, GREY, "unanswered")
    verdict = judge(exercise, answer)
    outcome, colour = OUTCOMES[verdict.status]
    message = verdict.message
    if verdict.status == "correct":
        message += f' Compare your reasoning with `lt.solution("{exercise.id}")`.'
    elif verdict.mistake is None:
        message += f' For a hint, run `lt.hint("{exercise.id}")`.'
    if isinstance(exercise, DrawnValue) and newest_drill not in ([], [exercise.id]):
        message += f'\n\nThat is for an earlier question. The newest is `"{newest_drill[0]}"`.'
    return Feedback(f"Exercise {exercise.id}: {outcome}", message, colour, verdict.status)


def judge(exercise: Exercise, answer: object) -> Verdict:
    """Judge an answer, and record the verdict. A drill's numbers may come as typed text."""
    if isinstance(exercise, DrawnValue) and exercise.labels:
        parts = answer if isinstance(answer, tuple | list) else [answer]
        try:
            if any(isinstance(part, str) for part in parts):
                answer = [typed.number(x) if isinstance(x, str) else x for x in parts]
        except LmteachError as error:
            return Verdict("unanswered", str(error))
    verdict = exercise.judge(answer)
    if verdict.status == "unanswered" or record.add(exercise.id, verdict.status):
        return verdict
    return replace(verdict, message=verdict.message + NOT_RECORDED)


@with_advice
def hint(id: str, level: int | None = None) -> Note:
    """Show an exercise's hints: one more at each call, or else the first `level` of them."""
    if names_a_problem(id):
        written = find_problem(id)
        message = (
            f"A written problem has no hints. A full answer makes {len(written.points)} points. "
            f'When you have tried it, `lt.solution("{written.id}")` lists them with a model answer.'
        )
        return Note(f"{written.title}: no hints", message, BLUE)
    exercise = find(id)
    total = len(exercise.hints)
    if level is None:
        level = min(_hints_seen[exercise.id] + 1, total)
    require_choice("level", level, range(1, total + 1))
    _hints_seen[exercise.id] = level
    shown = [f"{number}. {text}" for number, text in enumerate(exercise.hints[:level], 1)]
    if level < total:
        shown.append(f'For a stronger hint, run `lt.hint("{exercise.id}")` again.')
    else:
        shown.append(f'For the worked answer, run `lt.solution("{exercise.id}")`.')
    return Note(f"Exercise {exercise.id}: hint {level} of {total}", "\n\n".join(shown), BLUE)


@with_advice
def solution(id: str) -> Note | ModelAnswer:
    """Show an exercise's reasoning, and code that can be pasted into its cell.

    For a written problem, such as "P5.1", show a model answer, the points to mark yourself by,
    and the code behind its figures.
    """
    if names_a_problem(id):
        written = find_problem(id)
        title = f"{written.title}: a model answer"
        return ModelAnswer(title, written.answer, written.points, written.code)
    exercise = find(id)
    if isinstance(exercise, DrawnValue):
        if not exercise.scheme:  # A written answer cannot be marked without its scheme.
            record.add(exercise.id, "shown")
        return Worked(f"Exercise {exercise.id}: solution", "", BLUE, exercise.worked_solution())
    code = f'{exercise.code}\n\nlt.check("{exercise.id}", {exercise.answer_name})'
    return Solution(f"Exercise {exercise.id}: solution", exercise.reasoning, BLUE, code)
