"""Questions that draw their own numbers: one is written once, and set afresh from any seed.

docs/writing-questions.md has examples. A draw is an ordinary exercise with its givens filled in.
"""

import math
import re
import string
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from types import CodeType
from typing import Any, TypeAlias

import numpy as np

from lmteach.display.blocks import Bullets, Equation, Page, Picture, Table
from lmteach.display.markup import remark, strong
from lmteach.display.page import Document
from lmteach.display.text import cell_text
from lmteach.errors import LmteachError
from lmteach.practice import by_hand
from lmteach.practice.checked import PLACE, Choice, Exercise, Mistake, Solver, Task, as_body
from lmteach.practice.compare import Rule, Verdict
from lmteach.practice.plain import parts_of
from lmteach.practice.rounding import Agreement, agreement

Givens: TypeAlias = Mapping[str, Any]
Draw: TypeAlias = Callable[[np.random.Generator], Givens | None]

MOST_ATTEMPTS = 200


@dataclass(eq=False)
class Kind(Task):
    """One kind of question: how to draw its givens, ask it, solve it and get it wrong."""

    draw_givens: Draw
    question: str
    labels: Sequence[str]
    scheme: Sequence[tuple[int, str]]
    routes: list[Solver] = field(default_factory=list)

    def route(self, solver: Solver) -> Solver:
        """Accept working by hand in another order too, which `solver` does from the givens."""
        self.routes.append(solver)
        return solver

    @cached_property
    def program(self) -> CodeType:
        """The solver's body, compiled so that running it leaves its variables behind."""
        return compile(as_body(self.solver), self.solver.__code__.co_filename, "exec")

    def candidates(self, seed: int) -> Iterator["DrawnValue"]:
        """Every draw that a seed leads to, in order, whether or not it is sound."""
        rng = np.random.default_rng([seed, zlib.crc32(self.id.encode())])
        for attempt in range(1, MOST_ATTEMPTS + 1):
            if (givens := self.draw_givens(rng)) is not None:
                drawn = (DrawnWritten if self.scheme else DrawnValue)(self, seed, givens, attempt)
                yield DrawnChoice(drawn, rng) if isinstance(drawn.right_answer(), str) else drawn

    def draw(self, seed: int) -> "DrawnValue":
        """The first sound draw that suits working by hand, or failing that the first sound one."""
        sound = (drawn for drawn in self.candidates(seed) if drawn.is_sound())
        if first := next(sound, None):
            return next((x for x in chain([first], sound) if x.suits_hand_working()), first)
        raise LmteachError(
            f"{self.id} ({self.name}) gave no sound question in {MOST_ATTEMPTS} draws. Its answer "
            "must be finite, and each mistake must differ from it and from the other mistakes."
        )


class DrawnValue(Exercise):
    """One draw of a question whose answer is a number, or a tuple of numbers."""

    def __init__(self, kind: Kind, seed: int, givens: Givens, attempts: int) -> None:
        super().__init__(f"{kind.id}-{seed}", kind.solver, ())
        self.kind, self.seed, self.givens, self.attempts = kind, seed, givens, attempts
        self._variables = {**kind.solver.__globals__, **givens}
        with np.errstate(all="ignore"):
            exec(kind.program, self._variables)
        self.hints = tuple(map(self.filled, kind.hints))
        self.scheme = tuple((points, self.filled(text)) for points, text in kind.scheme)
        self.points = sum(points for points, _ in self.scheme)
        self.options: dict[str, str] = {}  # The text of each option, by its letter.
        self.mistakes = [
            replace(mistake, diagnosis=self.filled(mistake.diagnosis))
            for mistake in kind.mistakes
            if not mistake.optional or self._stays_apart(self._result(mistake.make))
        ]

    @property
    def labels(self) -> tuple[str, ...]:
        """The name of each box of a numeric answer. A choice or a written answer has none."""
        count = 0 if self.options or self.scheme else len(parts_of(self.right_answer()))
        if len(self.kind.labels) not in (0, count):
            raise LmteachError(f"{self.kind.id} needs {count} labels, one for each number.")
        usual = ["answer"] if count == 1 else [f"number {k + 1}" for k in range(count)]
        return tuple(map(self.filled, self.kind.labels or usual))

    @cached_property
    def rule(self) -> Rule:
        """The rule, with a band about each number that is as wide as working by hand needs."""
        known = [(self._widened(self.wrong_answer(x)), x.feedback) for x in self.mistakes]
        right = self.right_answer()
        if self.kind.routes:
            others = [by_hand.margins(route, self.givens, right) for route in self.kind.routes]
            wide = by_hand.with_margins(right, right, by_hand.widest(right, self._margins, others))
            if all(by_hand.stay_apart(wide, wrong) for wrong, _ in known):
                return Rule(wide, known)
        return Rule(self._widened(right), known)

    @cached_property
    def _margins(self) -> list[float]:
        return by_hand.margins(self.kind.solver, self.givens, self.right_answer())

    def _widened(self, answer: object) -> object:
        return by_hand.with_margins(answer, self.right_answer(), self._margins)

    def _stays_apart(self, wrong: object) -> bool:
        return by_hand.stay_apart(self._widened(self.right_answer()), self._widened(wrong))

    def is_sound(self) -> bool:
        """Whether the answer and every mistake are told apart, however they are rounded.

        This picks the draw that an id names, so any change to it changes released questions.
        """
        right = self.right_answer()
        wrong: list[Any] = [self.wrong_answer(x) for x in self.mistakes if not x.optional]
        if not np.isfinite([*np.ravel(right), *(x for w in wrong for x in np.ravel(w))]).all():
            return False
        judge = Rule(right, [(x, "") for x in wrong]).judge
        halfway = ((_rounded(x, 3, drift), x) for x in parts_of(right) for drift in (-3e-5, 3e-5))
        return (
            all(agreement(*pair) >= Agreement.ROUNDED for pair in halfway)
            and judge(_rounded(right, 3)).status == "correct"
            and all(judge(x).mistake == k for k, x in enumerate(wrong))
            and all(judge(_rounded(right, digits)).mistake is None for digits in (2, 4))
            and all(judge(_rounded(x, k)).status != "correct" for x in wrong for k in (2, 3, 4))
        )

    def suits_hand_working(self) -> bool:
        """Whether the band for the solver's own route is narrow, and reaches no mistake."""
        if self.options or self.scheme:
            return True
        return by_hand.is_narrow(self.right_answer(), self._margins) and all(
            self._stays_apart(self.wrong_answer(mistake)) for mistake in self.mistakes
        )

    def question(self) -> Page:
        """What is asked, without the options."""
        return self._blocks(self.kind.question)

    def model_answer(self) -> Page:
        """The solver's docstring, with this draw's numbers."""
        return self._blocks(self.kind.reasoning)

    def worked_solution(self) -> Page:
        """The reasoning, and then the answer."""
        return [*self.model_answer(), remark(f"Answer: {self.shown_answer}", maths=True)]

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
            elif (text := " ".join(self.filled(paragraph).split())).startswith("$$"):
                page.append(Equation(text.strip("$")))
            else:
                page.append(remark(text, maths=True))
        return page


class DrawnWritten(DrawnValue):
    """One draw of a question that is answered in words, and marked by a person from its scheme."""

    def right_answer(self) -> None:
        return None

    def judge(self, answer: object) -> Verdict:
        advice = f'Mark it yourself, from `lt.solution("{self.id}")`.'
        return Verdict("unanswered", f"A written answer is not checked by machine. {advice}")

    def is_sound(self) -> bool:
        return True

    def worked_solution(self) -> Page:
        return [*self.model_answer(), *self.mark_scheme()]

    def mark_scheme(self) -> Page:
        """A heading with the total, and a line for each thing that earns points."""
        lines = (f"({k} point{'s' * (k > 1)}) {' '.join(x.split())}" for k, x in self.scheme)
        scheme = Bullets([remark(line, maths=True) for line in lines])
        rules = (
            "Another correct method earns the same points, unless the question names the method. "
            "A slip costs its point once: correct work from the wrong number earns the later ones."
        )
        return [strong(f"Mark scheme, out of {self.points}"), scheme, remark(rules)]


class DrawnChoice(DrawnValue, Choice):
    """One draw of a question whose solver returns the text of the right option.

    The options are shuffled, unless each is a lone letter, such as a figure's panels have.
    """

    def __init__(self, drawn: DrawnValue, rng: np.random.Generator) -> None:
        vars(self).update(vars(drawn))
        texts = [drawn.right_answer(), *map(drawn.wrong_answer, drawn.mistakes)]
        self._texts = [self.filled(str(text)) for text in texts]
        is_lettered = all(len(text) == 1 and text.isalpha() for text in self._texts)
        order = sorted(self._texts) if is_lettered else rng.permutation(self._texts).tolist()
        self._letters = dict(zip(order, string.ascii_lowercase, strict=False))
        self.options = {letter: text for text, letter in self._letters.items()}

    @property
    def shown_answer(self) -> str:
        letter, text = self.right_answer(), self._texts[0]
        return f"({letter})" if letter == text else f"({letter}) {text}"

    def right_answer(self) -> str:
        return self._letters[self._texts[0]]

    def wrong_answer(self, mistake: Mistake) -> str:
        return self._letters[self._texts[1 + self.mistakes.index(mistake)]]

    def is_sound(self) -> bool:
        shown = {cell_text(remark(text, maths=True)) for text in self._texts}
        return len(shown) == len(self._texts) > 1

    def _widened(self, answer: object) -> object:
        return answer


def how_to_round(*draws: DrawnValue) -> str:
    """The instruction that goes with these questions, wherever they are set."""
    numbers = [x for drawn in draws if drawn.labels for x in parts_of(drawn.right_answer())]
    count = ", and a count in full" if any(isinstance(x, int) for x in numbers) else ""
    return f"Give at least three significant digits{count}."


def _rounded(answer: Any, digits: int, drift: float = 0) -> Any:
    """To significant digits, as a learner would write it. A whole number is written in full."""
    if isinstance(answer, tuple | list | np.ndarray):
        return tuple(_rounded(part, digits, drift) for part in answer)
    if math.isclose(answer, round(answer)):
        return answer
    return float(f"{answer * (1 + drift):.{digits}g}")
