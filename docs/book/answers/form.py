"""The form in which a reader answers an exercise. static/answers.js brings it to life."""

import ast
import json
import re
from html import escape

from lmteach.errors import LmteachError
from lmteach.practice.checked import Choice, Exercise

from .verdicts import verdict_table

OPTION = re.compile(r"^- \(([a-z])\) (.+(?:\n +.+)*)\n?", re.MULTILINE)
BLANK = re.compile(r"^(\w+) = \.\.\.(?: +# (.*))?$\n?", re.MULTILINE)
CHECK = re.compile(r"^lt\.check\(.*", re.MULTILINE | re.DOTALL)
ADVICE = {"number": "", "text": "", "names": "names, with commas between them"}


def givens(answer_cell: str) -> str:
    """An answer cell's code without the blanks and the check, which the form replaces."""
    return CHECK.sub("", BLANK.sub("", answer_cell)).strip()


def without_options(question: str) -> str:
    """A cell that ends with a question, less its options and how to type one in Python."""
    before, heading, question = question.rpartition("### Exercise")
    question = re.sub(r" Answer with [^.]*letter[^.]*in quotes[^.]*\.", "", question)
    return before + heading + OPTION.sub("", question)


def form(exercise: Exercise, question: str, answer_cell: str) -> str:
    """Markdown with the fields, the button, a place for the verdict, and the table of verdicts."""
    table = verdict_table(exercise)
    if isinstance(exercise, Choice):
        fields = _options(exercise, question.rpartition("### Exercise")[2])
    else:
        fields = _boxes([part["kind"] for part in table["parts"]], answer_cell)
    data = json.dumps(table, separators=(",", ":")).replace("<", r"\u003c")
    return (
        f'<form class="answer" data-exercise="{exercise.id}" autocomplete="off" novalidate>'
        f'<fieldset aria-label="Your answer to exercise {exercise.id}">\n\n{fields}\n\n</fieldset>'
        '<button type="submit">Check</button><div class="verdict" role="status"></div>'
        "<noscript>Checking an answer needs JavaScript.</noscript>"
        f'<script type="application/json">{data}</script></form>'
    )


def _options(exercise: Choice, question: str) -> str:
    options = dict(OPTION.findall(question))
    if list(options) != exercise.letters:
        raise LmteachError(
            f"exercise {exercise.id} has the options {', '.join(exercise.letters)}. "
            "Give each a line of the question that starts like `- (a) `."
        )
    return "\n\n".join(
        f'<label class="option"><input type="radio" name="option" value="{letter}">'
        f"<span>({letter}) {' '.join(text.split())}</span></label>"
        for letter, text in options.items()
    )


def _boxes(kinds: list[str], answer_cell: str) -> str:
    comments = dict(BLANK.findall(answer_cell))
    boxes = []
    for kind, name in zip(kinds, _names(answer_cell, len(kinds)), strict=True):
        label = name.replace("_", " ")
        if note := comments.get(name) or ADVICE[kind]:
            label += f" ({note})"
        boxes.append(
            f'<label class="box"><span>{escape(label)}</span>'
            '<input type="text" autocapitalize="off" spellcheck="false"></label>'
        )
    return f'<div class="boxes">{"".join(boxes)}</div>'


def _names(answer_cell: str, count: int) -> list[str]:
    """What the notebook calls each part. The entries of a list are numbered."""
    if count == 1:
        return ["Your answer"]
    match ast.parse(answer_cell).body[-1]:
        case ast.Expr(ast.Call(args=[_, ast.Tuple(parts)])) if len(parts) == count:
            return [ast.unparse(part) for part in parts]
    return [f"Number {place}" for place in range(1, count + 1)]
