"""One draw of a question, with all that a paper, a key or a platform needs of it."""

import functools
import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lmteach.classroom.exam.own_questions import blamed_on
from lmteach.display.blocks import Block, Equation, Page, Paragraph, Picture, Table
from lmteach.display.markup import remark
from lmteach.errors import LmteachError
from lmteach.practice.accepted import parts_of, verdict_ranges
from lmteach.practice.compare import Verdict
from lmteach.practice.drawn import DrawnValue, Kind
from lmteach.practice.rounding import Range

HOW_TO_ROUND = "Give at least three significant digits, and a count in full."


class Option(NamedTuple):
    """One of a question's choices. The right one has no feedback."""

    letter: str
    text: Paragraph
    is_right: bool
    feedback: str


class Slip(NamedTuple):
    """The numbers that a recognised mistake leads to, and what it misunderstands."""

    values: list[float]
    feedback: str


class Question:
    """A draw whose answer is either one of its `options`, or its `values`.

    `printed` is the fingerprint of a paper that was made from this seed before. The draw is then
    the one on that paper, if the seed still leads to it, though today another might be preferred.
    """

    def __init__(self, kind: Kind, seed: int, printed: str | None = None) -> None:
        self.kind = kind
        with blamed_on(kind):
            drawn = kind.draw(seed)
            self.asked = _asked(drawn)
            if printed and not self.fits(printed):
                found = (x for x in kind.candidates(seed) if fingerprint([_asked(x)]) == printed)
                drawn = next(found, drawn)
                self.asked = _asked(drawn)
            self.text = [*map(_drawn_once, drawn.question())]
            self.solution = [*map(_drawn_once, drawn.worked_solution())]
            self.shown_answer, self.options = drawn.shown_answer, _options(drawn)
            self.values = [] if self.options else _numbers(drawn.right_answer())
            self.labels, self._rule = drawn.labels, drawn.rule
            wrong = [] if self.options else self._rule.mistakes
            self.slips = [Slip(_numbers(answer), feedback) for answer, feedback in wrong]

    def fits(self, printed: str) -> bool:
        """Whether this is the draw on the paper that has this fingerprint."""
        return fingerprint([self.asked]) == printed

    def verdicts(self, part: int) -> list[tuple[Range, Verdict]]:
        """The ranges in one box that are right or a known mistake, each with its verdict."""
        return verdict_ranges(self._rule, part)

    def mistakes(self) -> list[tuple[str, str]]:
        """Each wrong answer that is recognised, as a student would write it, with its feedback."""
        numbers = [(", ".join(map(shown_number, x.values)), x.feedback) for x in self.slips]
        return numbers + [(f"({x.letter})", x.feedback) for x in self.options if not x.is_right]

    @functools.cached_property
    def answered(self) -> str:
        """A fingerprint of the question together with its solution and mistakes."""
        return fingerprint([self.asked, *_contents(self.solution), *map(str, self.mistakes())])


def shown_number(value: float) -> str:
    """A mistake's result, to five significant digits and with no exponent."""
    return np.format_float_positional(float(f"{value:z.5g}"), trim="-")


def fingerprint(texts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(list(texts)).encode()).hexdigest()[:24]


def _asked(drawn: DrawnValue) -> str:
    """A fingerprint of what the student sees, whatever its layout."""
    page = [*drawn.question(), *(option.text for option in _options(drawn))]
    # What a figure shows is told by its data, as its bytes differ between versions.
    has_figure = any(isinstance(block, Picture) for block in page)
    data = [_data(x) for x in drawn.givens.values()] if has_figure else []
    return fingerprint([*_contents(page), *filter(None, data)])


def _options(drawn: DrawnValue) -> list[Option]:
    options = []
    for letter, text in drawn.options.items():
        label = f"({letter})" if text.lower() == letter else f"({letter}) {text}"
        said = next((x.feedback for x in drawn.mistakes if drawn.wrong_answer(x) == letter), "")
        is_right = letter == drawn.right_answer()
        options.append(Option(letter, remark(label, maths=True), is_right, said))
    return options


def _numbers(answer: Any) -> list[float]:
    values = parts_of(answer)
    if not values or any(isinstance(x, bool) or not isinstance(x, int | float) for x in values):
        raise LmteachError(
            f"An answer is a number, a tuple of numbers or an option's text, not {answer!r:.60}"
        )
    return values


def _drawn_once(block: Block) -> Block:
    """A figure goes on the paper, in the key and in the file to print, and is slow to draw."""
    return block._replace(png=functools.cache(block.png)) if isinstance(block, Picture) else block


def _contents(page: Page) -> list[str]:
    """What each block says. exam.json holds fingerprints of this, so it must never change."""
    contents = []
    for block in page:
        if isinstance(block, Picture):
            contents.append(block.description)
        elif isinstance(block, Table):
            contents.append(_words([block.columns, block.rows, block.cells]))
        else:
            contents.append(_words(block.parts if isinstance(block, Equation) else block))
    return contents


def _words(part: Any) -> str:
    """The strings within a block, without the names of the classes that hold them."""
    return "|".join(map(_words, part)) if isinstance(part, list | tuple) else str(part)


def _data(given: Any) -> str:
    """A given's numbers and text, to fewer digits than processors differ by."""
    if isinstance(given, dict):
        return _data(list(given.values()))
    if hasattr(given, "__array__"):
        given = np.asarray(given).tolist()
    if type(given) in (list, tuple):
        return ",".join(map(_data, given))
    if isinstance(given, float):
        return f"{round(given, 9):z.5g}"
    return str(given) if isinstance(given, int | str) else ""
