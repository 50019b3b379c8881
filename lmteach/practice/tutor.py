"""`check`, `hint` and `solution`, and the notes that they give. R has no equivalents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lmteach.display.blocks import Block, Code, Page, Panel, Paragraph
from lmteach.display.html import as_html
from lmteach.display.markdown import as_markdown
from lmteach.display.markup import remark, replace_maths, strong
from lmteach.display.maths import plain_maths, typeset
from lmteach.display.text import as_text
from lmteach.errors import require_choice
from lmteach.habits import with_advice
from lmteach.practice import record
from lmteach.practice.catalogue import find, look_up
from lmteach.practice.checked import Exercise, Problem
from lmteach.practice.compare import Status, Verdict
from lmteach.practice.drawn import DrawnValue

GREEN, AMBER, GREY, BLUE = "#009e73", "#e69f00", "#888888", "#56b4e9"
OUTCOMES = {
    "correct": ("correct", GREEN),
    "incorrect": ("not yet", AMBER),
    "unanswered": ("not answered yet", GREY),
}
NOT_RECORDED = " This could not be added to your progress: the disk is full or read-only."

_hints_seen: Counter[str] = Counter()
newest_drill: list[str] = []  # The id of the question that was drawn last, if there is one.


def paragraphs(message: str, *, maths: bool = True) -> list[Paragraph]:
    """A message's paragraphs. Blank lines part them, backticks mark code and dollars TeX."""
    return [remark(" ".join(text.split()), maths=maths) for text in message.split("\n\n")]


@dataclass(frozen=True, repr=False)
class Note:
    """A titled message. A notebook shows it as HTML, or as Markdown if it has maths to typeset.

    A solution's `code` runs as it stands. A drawn question's has `worked` in place of a message.
    """

    title: str
    message: str
    colour: str = BLUE
    code: str = ""
    worked: Sequence[Block] = ()

    def __repr__(self) -> str:
        return as_text(self._page())

    def _repr_html_(self) -> str | None:
        return None if self._has_maths() else as_html(self._page())

    def _repr_markdown_(self) -> str | None:
        return as_markdown(self._page()) if self._has_maths() else None

    def _page(self) -> Page:
        code = [Code(self.code)] if self.code else []
        return [Panel(self.title, self.worked or [*self._prose(), *code], self.colour)]

    def _prose(self) -> list[Paragraph]:
        return paragraphs(self.message)

    def _has_maths(self) -> bool:
        kinds = {span.kind for paragraph in self._prose() for span in paragraph.spans}
        return bool(self.worked) or "maths" in kinds


@dataclass(frozen=True, repr=False, kw_only=True)
class Feedback(Note):
    """The outcome of `check`. It is true when the answer is correct."""

    status: Status

    def __bool__(self) -> bool:
        return self.status == "correct"

    def _prose(self) -> list[Paragraph]:
        # Feedback can quote the learner's answer, where a dollar is only a dollar.
        return paragraphs(self.message, maths=False)


@dataclass(frozen=True, repr=False)
class ModelAnswer:
    """A written problem's answer in Markdown, the points to mark by, and the code behind it."""

    title: str
    message: str
    points: tuple[str, ...]
    code: str

    def __repr__(self) -> str:
        prose = replace_maths(self._prose(), lambda tex, _: plain_maths(tex))
        return "\n\n".join(filter(None, [self.title, prose, as_text(self._code())]))

    def _repr_markdown_(self) -> str:
        prose = replace_maths(self._prose(), lambda tex, dollars: dollars + typeset(tex) + dollars)
        parts = [as_markdown([strong(self.title)]), prose, as_markdown(self._code())]
        return "\n\n".join(filter(None, parts))

    def _prose(self) -> str:
        points = "\n".join(f"- {point}" for point in self.points)
        return f"{self.message}\n\n**Mark yourself**\n\n{points}"

    def _code(self) -> Page:
        return [strong("The code behind it"), Code(self.code)] if self.code else []


@with_advice
def check(id: str, answer: object) -> Feedback:
    """Check an answer to an exercise such as "4.2", and name the mistake if it is a usual one.

    Any reasonable form will do, rounded to no fewer than two significant digits (three from 100
    upwards). The result's `status` is "correct", "incorrect" or, for `...`, "unanswered".
    """
    exercise = find(id)
    verdict = judge(exercise, answer)
    outcome, colour = OUTCOMES[verdict.status]
    message = verdict.message
    if verdict.status == "correct":
        message += f' Compare your reasoning with `lt.solution("{exercise.id}")`.'
    elif verdict.mistake is None:
        message += f' For a hint, run `lt.hint("{exercise.id}")`.'
    if isinstance(exercise, DrawnValue) and newest_drill not in ([], [exercise.id]):
        message += f'\n\nThat is for an earlier question. The newest is `"{newest_drill[0]}"`.'
    return Feedback(f"Exercise {exercise.id}: {outcome}", message, colour, status=verdict.status)


def judge(exercise: Exercise, answer: object) -> Verdict:
    """Judge an answer, and record the verdict."""
    verdict = exercise.judge(answer)
    if verdict.status == "unanswered" or record.add(exercise.id, verdict.status):
        return verdict
    return replace(verdict, message=verdict.message + NOT_RECORDED)


@with_advice
def hint(id: str, level: int | None = None) -> Note:
    """Show an exercise's hints: one more at each call, or else the first `level` of them."""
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
    return Note(f"Exercise {exercise.id}: hint {level} of {total}", "\n\n".join(shown))


@with_advice
def solution(id: str) -> Note | ModelAnswer:
    """Show an exercise's reasoning, and code that can be pasted into its cell.

    For a written problem, such as "P5.1", show a model answer, the points to mark yourself by,
    and the code behind its figures.
    """
    if isinstance(problem := look_up(id), Problem):
        title = f"Problem {problem.id.removeprefix('P')}: a model answer"
        points = tuple(map(problem.filled, problem.points))
        return ModelAnswer(title, problem.filled(problem.reasoning), points, problem.code)
    exercise = find(id)
    if isinstance(exercise, DrawnValue):
        if not exercise.scheme:  # A written answer cannot be marked without its scheme.
            record.add(exercise.id, "shown")
        return Note(f"Exercise {exercise.id}: solution", "", worked=exercise.worked_solution())
    code = f'{exercise.code}\n\nlt.check("{exercise.id}", {exercise.answer_name})'
    return Note(f"Exercise {exercise.id}: solution", exercise.reasoning, code=code)
