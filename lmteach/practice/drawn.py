"""Questions that draw their own numbers: one is written once, and set afresh from any seed.

docs/writing-questions.md has examples. A draw is an ordinary exercise with its givens filled in, so
the one comparison judges it.
"""

import inspect
import math
import re
import string
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from lmteach.display.blocks import Equation, Page, Picture, Table
from lmteach.display.markup import remark
from lmteach.display.page import Document
from lmteach.display.text import plain
from lmteach.errors import LmteachError
from lmteach.practice import source
from lmteach.practice.checked import Choice, Exercise, Mistake, Solver
from lmteach.practice.ids import Chapter, chapter_of
from lmteach.practice.templates import PLACE, fill

Givens: TypeAlias = Mapping[str, Any]
Draw: TypeAlias = Callable[[np.random.Generator], Givens | None]

MOST_ATTEMPTS = 200
# An answer counts as right to two or three digits, so a mistake has to be further off than that.
_ROUNDINGS = (2, 3, 4)
# Working to six digits moves an answer by up to this share, which must not tip its third digit.
_DRIFT = 3e-5
_TEXT_OF_ID = re.compile(r"D(\d{1,2}|[A-Z])\.[1-9]\d{0,2}")


class Kind:
    """One kind of question: how to draw its givens, ask it, solve it and get it wrong."""

    def __init__(
        self, id: str, solver: Solver, draw: Draw, question: str, hints: Sequence[str]
    ) -> None:
        if not _TEXT_OF_ID.fullmatch(id):
            raise LmteachError(f'A drawn question\'s id is like "D5.1", for chapter 5, not {id!r}.')
        self.id, self.name, self.solver = id, solver.__name__, solver
        self.chapter = chapter_of(id[1:].partition(".")[0])
        self.question, self.hints = inspect.cleandoc(question), tuple(hints)
        self.reasoning = inspect.getdoc(solver) or ""
        self.mistakes: list[Mistake] = []
        self._draw = draw

    def mistake(
        self, make: Solver, diagnosis: str, *, reread: str = "", chapter: Chapter | None = None
    ) -> None:
        """Recognise what `make` returns. It names the givens and the solution's variables it wants.

        Where the answer is one of several options, each mistake is a wrong option.
        """
        chapter = self.chapter if chapter is None else chapter
        self.mistakes.append(Mistake(make, diagnosis, reread, chapter))

    @cached_property
    def program(self) -> Any:
        """The solver's body, compiled so that running it leaves its variables behind."""
        return compile(source.as_body(self.solver), f"<solution {self.id}>", "exec")

    def draw(self, seed: int) -> "DrawnValue":
        """The question for a seed. Draws are tried in turn until one is sound."""
        rng = np.random.default_rng([seed, zlib.crc32(self.id.encode())])
        for attempt in range(1, MOST_ATTEMPTS + 1):
            if (givens := self._draw(rng)) is None:
                continue
            drawn = DrawnValue(self, seed, givens, attempt)
            if isinstance(drawn.right_answer(), str):
                drawn = DrawnChoice(drawn, rng)
            if drawn.is_sound():
                return drawn
        raise LmteachError(
            f"{self.id} ({self.name}) gave no sound question in {MOST_ATTEMPTS} draws. Its answer "
            "must be finite, and each mistake must differ from it and from the other mistakes."
        )


class DrawnValue(Exercise):
    """One draw of a question whose answer is a number, or a tuple of numbers."""

    def __init__(self, kind: Kind, seed: int, givens: Givens, attempts: int) -> None:
        super().__init__(f"{kind.id}-{seed}", kind.solver, (), chapter=kind.chapter)
        self.kind, self.seed, self.givens, self.attempts = kind, seed, givens, attempts
        self._variables = {**kind.solver.__globals__, **givens}
        with np.errstate(all="ignore"):
            exec(kind.program, self._variables)
        self.hints = tuple(map(self._filled, kind.hints))
        self.mistakes = [x.saying(self._filled(x.diagnosis)) for x in kind.mistakes]

    def _filled(self, text: str) -> str:
        return fill(text, self._variables, self.kind.id)

    def is_sound(self) -> bool:
        """Whether the answer and every mistake are told apart, however a learner rounds them."""
        right = self.right_answer()
        wrong: list[Any] = [self.wrong_answer(mistake) for mistake in self.mistakes]
        if not np.isfinite([*np.ravel(right), *(x for w in wrong for x in np.ravel(w))]).all():
            return False
        if any(self.judge(x).mistake != k for k, x in enumerate(wrong)):
            return False
        handed_in = {_rounded(right, 3, drift) for drift in (-_DRIFT, 0, _DRIFT)}
        return all(self.judge(x).status == "correct" for x in handed_in) and all(
            self.judge(_rounded(right, digits)).mistake is None
            and all(self.judge(_rounded(x, digits)).status != "correct" for x in wrong)
            for digits in _ROUNDINGS
        )

    @property
    def options(self) -> dict[str, str]:
        """The text of each option by its letter, if the question has options."""
        return {}

    def question(self) -> Page:
        """What is asked, without the options."""
        return self._blocks(self.kind.question)

    def worked_solution(self) -> Page:
        """The reasoning with this draw's numbers, and then the answer."""
        return [
            *self._blocks(self.kind.reasoning),
            remark(f"Answer: {self.shown_answer}", maths=True),
        ]

    @property
    def shown_answer(self) -> str:
        return ", ".join(f"{_rounded(x, 4):z.12g}" for x in np.ravel(self.right_answer()))

    def _blocks(self, template: str) -> Page:
        """Paragraphs, and whatever stands alone in one: an equation, a table or a picture."""
        page: Page = []
        for paragraph in re.split(r"\n\s*\n", template):
            alone = PLACE.fullmatch(paragraph.strip())
            found = self._variables.get(alone[1]) if alone else None
            if isinstance(found, Document):
                page += found.page()
            elif isinstance(found, Table | Picture | Equation):
                page.append(found)
            elif (text := " ".join(self._filled(paragraph).split())).startswith("$$"):
                page.append(Equation(text.strip("$")))
            else:
                page.append(remark(text, maths=True))
        return page


class DrawnChoice(DrawnValue, Choice):
    """One draw of a question whose solver returns the text of the right option.

    The options are shuffled, unless each is a lone letter, such as a figure's panels have.
    """

    def __init__(self, drawn: DrawnValue, rng: np.random.Generator) -> None:
        vars(self).update(vars(drawn))
        texts = [drawn.right_answer(), *map(drawn.wrong_answer, drawn.mistakes)]
        self._texts = [self._filled(str(text)) for text in texts]
        is_lettered = all(len(text) == 1 and text.isalpha() for text in self._texts)
        order = sorted(self._texts) if is_lettered else rng.permutation(self._texts).tolist()
        self._letters = dict(zip(order, string.ascii_lowercase, strict=False))

    @property
    def options(self) -> dict[str, str]:
        return {letter: text for text, letter in self._letters.items()}

    @property
    def shown_answer(self) -> str:
        letter, text = self.right_answer(), self._texts[0]
        return f"({letter})" if letter == text else f"({letter}) {text}"

    def right_answer(self) -> str:
        return self._letters[self._texts[0]]

    def wrong_answer(self, mistake: Mistake) -> str:
        return self._letters[self._texts[1 + self.mistakes.index(mistake)]]

    def is_sound(self) -> bool:
        shown = {plain(remark(text, maths=True)) for text in self._texts}
        return len(shown) == len(self._texts) > 1


def _rounded(answer: Any, digits: int, drift: float = 0) -> object:
    """To significant digits, as a learner would write it. A whole number is written in full."""
    if isinstance(answer, tuple | list | np.ndarray):
        return tuple(_rounded(part, digits, drift) for part in answer)
    if math.isclose(answer, round(answer)):
        return answer
    return float(f"{answer * (1 + drift):.{digits}g}")
