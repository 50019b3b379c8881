"""One draw of a question, with all that a paper, a key or a platform needs of it."""

import functools
import hashlib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from lmteach.display.blocks import Equation, Page, Paragraph, Picture, Table
from lmteach.display.markup import remark
from lmteach.errors import LmteachError
from lmteach.practice.drawn import DrawnValue, DrawnWritten, Kind
from lmteach.practice.plain import parts_of

_RULES = (
    "Its draw must return a dict. Its solver needs a docstring, and must end by returning a "
    "number, a tuple of numbers or an option's text. A mistake may name only their variables."
)


class Question:
    """A draw that is answered by one of its `options`, by its `values`, or else in words.

    `printed` is the fingerprint of a paper that was made from this seed before. The draw is then
    the one on that paper, though today another might be preferred. It `is_lost` if the seed no
    longer leads to it. `points` is 0 in an exam that states none.
    """

    def __init__(self, kind: Kind, seed: int, printed: str | None = None, points: int = 0) -> None:
        self.kind, self.points = kind, points
        with blamed_on(kind):
            draws = kind.candidates(seed) if printed else []
            as_printed = next((x for x in draws if fingerprint([_asked(x)]) == printed), None)
            self.is_lost, drawn = bool(printed and not as_printed), as_printed or kind.draw(seed)
            self.drawn, self.asked, self.text = drawn, _asked(drawn), drawn.question()
            # A student may be shown the `solution` afterwards, but never the `scheme`.
            self.scheme = drawn.mark_scheme() if isinstance(drawn, DrawnWritten) else []
            self.solution = drawn.model_answer() if self.scheme else drawn.worked_solution()
            self.options, self.labels = _options(drawn), drawn.labels
            self.values = [] if self.options or self.scheme else _numbers(drawn.right_answer())
            wrong = drawn.rule.mistakes if self.values else []
            self.slips = [(_numbers(answer), feedback) for answer, feedback in wrong]

    def box_titles(self) -> list[str]:
        """What goes in each number's box, with its points if there are several boxes."""
        count = len(self.values)
        if not self.points:
            return ["Answer"] if count == 1 else [f"Part {k + 1}" for k in range(count)]
        return [x if count == 1 else f"{x} ({worth(self.points / count)})" for x in self.labels]

    def accepted(self) -> list[str]:
        """For each box, the range about its answer that is right, as a marker reads it."""
        shown = []
        for part, value in enumerate(self.values):
            pieces = [piece for piece, _ in self.drawn.rule.verdict_ranges(part)]
            band = next(piece for piece in pieces if piece.holds(value))
            low, high = decimal(band.low, 5), decimal(band.high, 5)
            is_exact = isinstance(value, int) or low == high
            shown.append(f"exactly {decimal(value)}" if is_exact else f"{low} to {high}")
        return shown

    def feedback(self, letter: str) -> str:
        """What is said of a wrong option. Nothing is said of the right one."""
        verdict = self.drawn.judge(letter)
        return "" if verdict.status == "correct" else verdict.message

    def mistakes(self) -> list[tuple[str, str]]:
        """Each wrong answer that is recognised, as a student would write it, with its feedback."""
        numbers = [(", ".join(decimal(x, 5) for x in values), why) for values, why in self.slips]
        return numbers + [(f"({x})", said) for x in self.options if (said := self.feedback(x))]

    @functools.cached_property
    def answered(self) -> str:
        """A fingerprint of the question together with its solution and mistakes."""
        solution = _contents([*self.solution, *self.scheme])
        return fingerprint([self.asked, *solution, *map(str, self.mistakes())])


def worth(points: float) -> str:
    return f"{round(points, 2):g} point{'s' * (points != 1)}"


def decimal(number: float, digits: int = 12) -> str:
    """A number with no exponent.

    >>> decimal(1.5e-7), decimal(0.1 + 0.2), decimal(120)
    ('0.00000015', '0.3', '120')
    """
    return np.format_float_positional(float(f"{number:z.{digits}g}"), trim="-")


def fingerprint(texts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(list(texts)).encode()).hexdigest()[:24]


def _asked(drawn: DrawnValue) -> str:
    """A fingerprint of what the student sees, whatever its layout."""
    page = [*drawn.question(), *_options(drawn).values()]
    # A figure is identified by its data, as its bytes differ between versions.
    has_figure = any(isinstance(block, Picture) for block in page)
    data = [_data(x) for x in drawn.givens.values()] if has_figure else []
    return fingerprint([*_contents(page), *filter(None, data)])


def _options(drawn: DrawnValue) -> dict[str, Paragraph]:
    """Each option as it is shown, by its letter."""
    texts = {k: "" if text.lower() == k else f" {text}" for k, text in drawn.options.items()}
    return {letter: remark(f"({letter}){text}", maths=True) for letter, text in texts.items()}


def _numbers(answer: Any) -> list[float]:
    values = parts_of(answer)
    if not values or any(isinstance(x, bool) or not isinstance(x, int | float) for x in values):
        raise LmteachError(
            f"An answer is a number, a tuple of numbers or an option's text, not {answer!r:.60}"
        )
    return values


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


def blamed_on(kind: Kind) -> AbstractContextManager[None]:
    """Turn any failure into a refusal that names the question."""
    return failures_in(kind.solver.__code__.co_filename, f", question {kind.id}", _RULES)


@contextmanager
def failures_in(file: str, question: str = "", advice: str = "") -> Iterator[None]:
    """Turn any failure into a refusal with the file's last line that ran, or else with `advice`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((x.lineno for x in reversed(frames) if x.filename == file), None)
        cause = f"{type(error).__name__}: {str(error).strip().removesuffix('.')}."
        if isinstance(error, SyntaxError):
            line, cause = error.lineno, f"{error.msg}."
        elif isinstance(error, LmteachError):
            cause, advice = str(error), ""
        place = f"{Path(file).name}, line {line}" if line else Path(file).name
        raise LmteachError(f"{place}{question}: {cause} {'' if line else advice}".strip()) from None
