"""The form in which a reader answers an exercise. static/answers.js brings it to life."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from html import escape

from lmteach.errors import LmteachError
from lmteach.practice.checked import Choice, Exercise
from lmteach.practice.plain import parts_of

from ..markup import spoken
from .verdicts import verdict_table

OPTION = re.compile(r"^- \(([a-z])\) (.+(?:\n +.+)*)\n?", re.MULTILINE)
BLANK = re.compile(r"^(\w+) = \.\.\.(?: +# (.*))?$\n?", re.MULTILINE)
CHECK = re.compile(r"^lt\.check\(.*", re.MULTILINE | re.DOTALL)
PERCENTAGE = re.compile(r"per ?cent", re.IGNORECASE)
ORDINALS = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth"]
# How the short words in a variable's name are written in a label.
IN_WORDS = {
    "se": "standard error",
    "std error": "standard error",
    "ss": "sum of squares",
    "cv": "cross-validated error",
    "df": "degrees of freedom",
    "r squared": "R²",
    "p value": "p-value",
    **{word: word.upper() for word in ["aic", "bic", "f", "mse", "na", "rss"]},
}
SHORT_WORD = re.compile(rf"\b(?:{'|'.join(IN_WORDS)})\b")


def givens(answer_cell: str) -> str:
    """An answer cell's code without the blanks and the check, which the form replaces."""
    return CHECK.sub("", BLANK.sub("", answer_cell)).strip()


def without_options(question: str) -> str:
    """A cell that ends with a question, less its options and how to type one in Python."""
    before, heading, question = question.rpartition("### Exercise")
    question = re.sub(r" Answer with [^.]*letter[^.]*in quotes[^.]*\.", "", question)
    return before + heading + OPTION.sub("", question)


def form(exercise: Exercise, question: str, answer_cell: str) -> str:
    """Markdown with the form for an exercise of a chapter, whose cells give its fields."""
    question = question.rpartition("### Exercise")[2]
    if not isinstance(exercise, Choice):
        count = len(parts_of(exercise.right_answer()))
        return boxes_form(exercise, question, _labels(answer_cell, count))
    options = {letter: " ".join(text.split()) for letter, text in OPTION.findall(question)}
    if list(options) != exercise.letters:
        raise LmteachError(
            f"exercise {exercise.id} has the options {', '.join(exercise.letters)}. "
            "Give each a line of the question that starts like `- (a) `."
        )
    return options_form(exercise, [(letter, text, text) for letter, text in options.items()])


def options_form(exercise: Exercise, options: Iterable[tuple[str, str, str]]) -> str:
    """A form with a button for each option: its letter, its Markdown, and what the page shows."""
    # Typeset mathematics adds nothing to a button's name, so each is named in words.
    fields = "\n\n".join(
        f'<label class="option"><input type="radio" name="option" value="{letter}" '
        f'aria-label="{escape(f"({letter}) {spoken(markdown)}")}">'
        f"<span>({letter}) {shown}</span></label>"
        for letter, markdown, shown in options
    )
    return _form(exercise, fields, verdict_table(exercise, []))


def boxes_form(exercise: Exercise, question: str, labels: Sequence[str]) -> str:
    """A form with a labelled box for each part of the answer."""
    # A symbol, such as t or b0, keeps its case.
    labels = [re.sub(r"^[a-z](?=[a-z])", lambda first: first[0].upper(), x) for x in labels]
    table = verdict_table(exercise, labels)
    table["mentionsPercentage"] = bool(PERCENTAGE.search(" ".join([question, *labels])))
    boxes = "".join(
        f'<div class="box"><label><span>{escape(label)}</span>'
        f"{' (names, with commas between them)' if part['kind'] == 'names' else ''}"
        '<input type="text" autocapitalize="off" autocorrect="off" spellcheck="false"></label>'
        '<span class="outcome"></span></div>'
        for label, part in zip(labels, table["parts"], strict=True)
    )
    return _form(exercise, f'<div class="boxes">{boxes}</div>', table)


def _form(exercise: Exercise, fields: str, table: object) -> str:
    data = json.dumps(table, separators=(",", ":")).replace("<", r"\u003c")
    return (
        f'<form class="answer" data-exercise="{exercise.id}" autocomplete="off" novalidate>'
        f'<fieldset aria-label="Your answer to exercise {exercise.id}">\n\n{fields}\n\n</fieldset>'
        '<button type="submit">Check</button><div class="verdict" role="status"></div>'
        "<noscript>Checking an answer needs JavaScript.</noscript>"
        f'<script type="application/json">{data}</script></form>'
    )


def _labels(answer_cell: str, count: int) -> list[str]:
    """What the notebook calls each part, in words. The entries of a list are counted."""
    comments = dict(BLANK.findall(answer_cell))

    def label(name: str) -> str:
        words = SHORT_WORD.sub(lambda short: IN_WORDS[short[0]], name.replace("_", " "))
        words = "your answer" if name == "answer" else words
        return f"{words} ({comments[name]})" if comments.get(name) else words

    match ast.parse(answer_cell).body[-1]:
        case ast.Expr(ast.Call(args=[_, ast.Tuple(parts)])) if len(parts) == count:
            return [label(ast.unparse(part)) for part in parts]
    if count == 1:
        return [label(next(iter(comments), "answer"))]
    return [f"{ordinal} number" for ordinal in ORDINALS[:count]]
