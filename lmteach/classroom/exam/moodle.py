"""Pools of variants as Moodle XML: a category for each question of the exam."""

import base64
from collections.abc import Iterator, Sequence
from html import escape
from xml.etree.ElementTree import Element

from lmteach.classroom.exam.platform_text import Figures, html, node, pool_name, sentence, xml_file
from lmteach.classroom.exam.question import Question, blamed_on, decimal
from lmteach.display.blocks import Page
from lmteach.display.markup import remark
from lmteach.practice.drawn import how_to_round

# Within a cloze question's braces, these would end a piece of feedback.
_CLOZE_ESCAPES = {ord(sign): f"&#{ord(sign)};" for sign in "~{}\\"}


def moodle_xml(title: str, pools: Sequence[Sequence[Question]]) -> bytes:
    """The file to import into a question bank."""
    quiz = node("quiz")
    for number, pool in enumerate(pools, 1):
        name = pool_name(number, pool[0])
        category = node("category", node("text", f"$course$/top/{title}/{name}"))
        quiz.append(node("question", category, type="category"))
        for variant, question in enumerate(pool, 1):
            with blamed_on(question.kind):
                quiz.append(_question(f"{name}, variant {variant:03}", question))
    return xml_file(quiz)


def _question(name: str, question: Question) -> Element:
    text, blanks = [*question.text, remark(how_to_round(question.drawn))], ""
    if question.scheme:
        # Moodle shows graderinfo only to someone who may mark the answer.
        marking = _rich("graderinfo", [*question.solution, *question.scheme])
        type, text, answers = "essay", question.text, [node("responseformat", "editor"), marking]
    elif question.options:
        type, text, answers = "multichoice", question.text, _choices(question)
    elif len(question.values) == 1:
        type, answers = "numerical", [_numerical(*x) for x in _answers(question, 0)]
    else:
        type, answers = "cloze", []
        blanks = "".join(_blank(question, part) for part in range(len(question.values)))
    return node(
        "question",
        node("name", node("text", name)),
        _rich("questiontext", text, blanks),
        _rich("generalfeedback", question.solution),
        node("defaultgrade", str(question.points or 1)),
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
    return node("feedback", node("text", sentence(text) if text else ""), format="html")


def _choices(question: Question) -> list[Element]:
    # The options are already shuffled, and the solution names one by its letter.
    elements = [node("single", "true"), node("shuffleanswers", "false")]
    elements.append(node("answernumbering", "none"))
    for letter, text in question.options.items():
        answer = _rich("answer", [text])
        answer.set("fraction", "100" if letter == question.drawn.right_answer() else "0")
        answer.append(_feedback(question.feedback(letter)))
        elements.append(answer)
    return elements


def _answers(question: Question, part: int) -> Iterator[tuple[int, str, str, str]]:
    """The percent, value, tolerance and feedback of one part's right answers, and then mistakes.

    Moodle takes the first that fits, and shows the first of all as the right answer.
    """
    yield 100, decimal(question.values[part], 8), "0", ""
    verdicts = question.drawn.rule.verdict_ranges(part)
    for piece, verdict in sorted(verdicts, key=lambda x: x[1].status != "correct"):
        value, reach = decimal(piece.middle), decimal((piece.high - piece.low) / 2, 7)
        is_right = verdict.status == "correct"
        yield 100 * is_right, value, reach, "" if is_right else verdict.message


def _numerical(percent: int, value: str, tolerance: str, feedback: str) -> Element:
    parts = node("text", value), node("tolerance", tolerance)
    return node("answer", *parts, _feedback(feedback), fraction=str(percent))


def _blank(question: Question, part: int) -> str:
    alternatives = []
    for percent, value, tolerance, feedback in _answers(question, part):
        # Moodle undoes one round of escapes in a blank's feedback.
        said = f"#{escape(sentence(feedback)).translate(_CLOZE_ESCAPES)}" if feedback else ""
        alternatives.append(f"%{percent}%{value}:{tolerance}{said}")
    title = escape(question.box_titles()[part]).translate(_CLOZE_ESCAPES)
    weight = question.points // len(question.values) or 1
    return f"\n<p>{title}: {{{weight}:NUMERICAL:{'~'.join(alternatives)}}}</p>"
