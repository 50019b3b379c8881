"""Slips in an instructor's question that raise no error, and would show only in the exam hall."""

import ast
import inspect
import re
from numbers import Real

import numpy as np

from lmteach.display.blocks import Picture
from lmteach.display.text import as_text
from lmteach.errors import LmteachError, listing
from lmteach.practice.drawn import DrawnValue, Kind
from lmteach.practice.source import PLACE

_NUMBER = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?")
_BROKEN_PLACE = re.compile(r"\[\[\s*[^\W\d]\S*|\w+\]\]")
# Python reads the start of \times as a tab, and that of \nu as a new line.
_TEX_THAT_IS_AN_ESCAPE = re.compile(r"(?<!\\)\\(?:[abfrtv][a-z]+|n(?:u|eq?|abla|ot)\b)")


def proofread(kind: Kind) -> None:
    """Refuse a question that gives its answer away, or cannot be answered as it is printed."""
    if any(place[1] == "answer" for place in PLACE.finditer(kind.question)):
        raise LmteachError(
            "[[answer]] in the question would print the answer on the paper. Take it out, as "
            "every question gets a box for its answer."
        )
    drawn = kind.draw(0)
    if broken := _BROKEN_PLACE.search(as_text([*drawn.question(), *drawn.worked_solution()])):
        raise LmteachError(f"{broken[0]!r} cannot be filled in. Write [[name]] or [[name:.2f]].")
    if hidden := hidden_givens(drawn):
        raise LmteachError(
            f"The solver takes {listing(hidden)}, which the question does not show to the last "
            f"digit. Put [[{hidden[0]}]] in the question, and round it as it is drawn."
        )


def hidden_givens(drawn: DrawnValue) -> list[str]:
    """The solver's arguments that hold a number which the student cannot see."""
    page = drawn.question()
    if any(isinstance(block, Picture) for block in page):
        return []  # They may be read from the figure.
    text = as_text(page)
    shown = np.array(_NUMBER.findall(f"{text} {text.replace(',', '')}"), dtype=float)
    shown = np.append(shown, shown / 100)  # Any of them may be a percentage.

    def is_hidden(value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, Real):
            return False
        return not np.isclose(abs(float(value)), shown, rtol=1e-12, atol=0).any()

    return [
        name
        for name in inspect.signature(drawn.kind.solver).parameters
        if any(map(is_hidden, np.ravel(np.array(drawn.givens.get(name), dtype=object))))
    ]


def proofread_source(source: str) -> None:
    """Raise a SyntaxError where Python would quietly drop a question or garble its TeX."""
    tree = ast.parse(source)
    names = set()
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            if node.name in names:
                raise _slip(node, f"A second {node.name} would replace the first. Rename it")
            names.add(node.name)
    for part in ast.walk(tree):
        if isinstance(part, ast.Constant) and "$" in str(part.value):
            typed = ast.get_source_segment(source, part) or ""
            for command in _TEX_THAT_IS_AN_ESCAPE.findall(typed):
                if command.encode().decode("unicode_escape") in str(part.value):
                    raise _slip(part, f'{command} needs an r before its quotes, as in r"…"')


def _slip(node: ast.stmt | ast.expr, cause: str) -> SyntaxError:
    return SyntaxError(cause, (None, node.lineno, None, None))
