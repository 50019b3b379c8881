"""Pools of variants as Moodle XML: a category for each question of the exam."""

import base64
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lmteach.classroom.exam.own_questions import blamed_on
from lmteach.classroom.exam.platform_text import Figures, decimal, html, node, sentence, xml_file
from lmteach.classroom.exam.question import HOW_TO_ROUND, Question
from lmteach.display.blocks import Page
from lmteach.display.markup import remark

# Within a cloze question's braces, these would end a piece of feedback.
_CLOZE_ESCAPES = {ord(sign): f"&#{ord(sign)};" for sign in "~{}\\"}


class _Answer(NamedTuple):
    """Moodle takes the first answer whose value is within its tolerance of the student's."""

    percent: int
    value: str
    tolerance: str
    feedback: str


def moodle_xml(title: str, pools: Sequence[Sequence[Question]]) -> bytes:
    """The file to import into a question bank."""
    quiz = node("quiz")
    for number, pool in enumerate(pools, 1):
        name = f"Question {number:02} ({pool[0].kind.id})"
        category = node("category", node("text", f"$course$/top/{title}/{name}"))
        quiz.append(node("question", category, type="category"))
        for variant, question in enumerate(pool, 1):
            with blamed_on(question.kind):
                quiz.append(_question(f"{name}, variant {variant:03}", question))
    return xml_file(quiz)


def _question(name: str, question: Question) -> Element:
    text, blanks = [*question.text, remark(HOW_TO_ROUND)], ""
    if question.options:
        type, text, answers = "multichoice", question.text, _choices(question)
    elif len(question.values) == 1:
        type, answers = "numerical", [*map(_numerical, _answers(question, 0))]
    else:
        type, answers = "cloze", []
        blanks = "".join(_blank(question, part) for part in range(len(question.values)))
    return node(
        "question",
        node("name", node("text", name)),
        _rich("questiontext", text, blanks),
        _rich("generalfeedback", question.solution),
        node("defaultgrade", "1"),
        *answers,
        type=type,
    )


def _rich(tag: str, page: Page, ending: str = "") -> Element:
    figures: Figures = {}
    text = node("text", html(page, figures, "@@PLUGINFILE@@") + ending)
    files = [
        node("file", base64.b64encode(png).decode(), name=name, path="/", encoding="base64")
        for name, png in figures.items()
    ]
    return node(tag, text, *files, format="html")


def _feedback(text: str) -> Element:
    return _rich("feedback", [remark(text)] if text else [])


def _choices(question: Question) -> list[Element]:
    # The options are already shuffled, and the solution names one by its letter.
    elements = [node("single", "true"), node("shuffleanswers", "false")]
    elements.append(node("answernumbering", "none"))
    for option in question.options:
        answer = _rich("answer", [option.text])
        answer.set("fraction", "100" if option.is_right else "0")
        answer.append(_feedback(option.feedback))
        elements.append(answer)
    return elements


def _answers(question: Question, part: int) -> Iterator[_Answer]:
    """The right answers for one part, and then those of each mistake that changes it."""
    # Moodle shows the first as the right answer.
    yield _Answer(100, decimal(question.values[part], 8), "0", "")
    for piece, verdict in sorted(question.verdicts(part), key=lambda x: x[1].status != "correct"):
        value, reach = decimal(piece.middle), decimal((piece.high - piece.low) / 2, 7)
        is_right = verdict.status == "correct"
        yield _Answer(100 * is_right, value, reach, "" if is_right else verdict.message)


def _numerical(answer: _Answer) -> Element:
    parts = node("text", answer.value), node("tolerance", answer.tolerance)
    return node("answer", *parts, _feedback(answer.feedback), fraction=str(answer.percent))


def _blank(question: Question, part: int) -> str:
    alternatives = []
    for percent, value, tolerance, feedback in _answers(question, part):
        # Moodle undoes one round of escapes in a blank's feedback.
        said = f"#{escape(sentence(feedback)).translate(_CLOZE_ESCAPES)}" if feedback else ""
        alternatives.append(f"%{percent}%{value}:{tolerance}{said}")
    return f"\n<p>Part {part + 1}: {{1:NUMERICAL:{'~'.join(alternatives)}}}</p>"
