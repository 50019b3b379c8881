"""A checked exercise: its solution, its hints, and the mistakes that it recognises.

The code that `solution` shows is the very code that is run for the expected value.
"""

import copy
import inspect
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from lmteach.practice import source, trials
from lmteach.practice.compare import UNANSWERED, Rule, Verdict, is_unanswered
from lmteach.practice.ids import Chapter, chapter_of

Solver: TypeAlias = Callable[..., object]
Inputs: TypeAlias = Callable[[np.random.Generator], tuple[object, ...]]

TRIALS = 5


@dataclass(frozen=True)
class Mistake:
    """A usual slip: how to make it, what it misunderstands, and where that is taught."""

    make: Solver
    diagnosis: str
    section: str
    chapter: Chapter
    optional: bool = False

    @property
    def feedback(self) -> str:
        if not self.section:
            return self.diagnosis
        chapter = self.chapter
        place = f"appendix {chapter}" if isinstance(chapter, str) else f"chapter {chapter:02}"
        return f"{self.diagnosis} Reread “{self.section}” in {place}."


class Exercise:
    """An exercise whose answer is a value."""

    def __init__(
        self,
        id: str,
        solver: Solver,
        hints: Sequence[str],
        tolerance: float = 0,
        chapter: Chapter | None = None,
    ) -> None:
        self.id = id
        self.name = solver.__name__
        self.chapter = chapter_of(id.partition(".")[0]) if chapter is None else chapter
        self.hints = tuple(hints)
        self.reasoning = inspect.getdoc(solver) or ""
        self.mistakes: list[Mistake] = []
        self.alternatives: list[Solver] = []
        self._solver = solver
        self.tolerance = tolerance

    def mistake(
        self, make: Solver, diagnosis: str, *, reread: str, chapter: Chapter | None = None
    ) -> None:
        """Recognise what `make` returns. `reread` is a heading, by default of this chapter.

        For a value, `make` names the solution's variables that it wants, `answer` among them.
        For a function, it takes that function's arguments.
        """
        chapter = self.chapter if chapter is None else chapter
        self.mistakes.append(Mistake(make, diagnosis, reread, chapter))

    def accept(self, make: Solver) -> None:
        """Accept what `make` returns too: the result of another method that the lesson teaches."""
        self.alternatives.append(make)

    @cached_property
    def code(self) -> str:
        """The solution as notebook code."""
        return source.as_script(self._solver)

    @property
    def answer_name(self) -> str:
        """The name under which `code` leaves the answer."""
        return "answer"

    def right_answer(self) -> Any:
        """What a learner who followed the solution would hand in."""
        return self._variables[self.answer_name]

    def wrong_answer(self, mistake: Mistake) -> object:
        """What a learner who made this mistake would hand in."""
        return self._result(mistake.make)

    def judge(self, answer: object) -> Verdict:
        """Compare an answer with the solution and the known mistakes."""
        return UNANSWERED if is_unanswered(answer) else self.rule.judge(answer)

    @cached_property
    def rule(self) -> Rule:
        """What is accepted, and what is said of anything else."""
        known = [(self.wrong_answer(mistake), mistake.feedback) for mistake in self.mistakes]
        others = [self._result(make) for make in self.alternatives]
        return Rule(self.right_answer(), known, self.tolerance, others)

    def _result(self, make: Solver) -> object:
        return _run(make, [self._variables[name] for name in inspect.signature(make).parameters])

    @cached_property
    def _variables(self) -> dict[str, Any]:
        variables: dict[str, Any] = {}
        with quietly():
            exec(compile(self.code, f"<solution {self.id}>", "exec"), variables)
        return variables


class Choice(Exercise):
    """An exercise whose answer is the letter of an interpretation."""

    def option(
        self, letter: str, diagnosis: str, *, reread: str, chapter: Chapter | None = None
    ) -> None:
        """Say what choosing this wrong option misunderstands."""
        self.mistake(lambda: letter, diagnosis, reread=reread, chapter=chapter)

    @property
    def letters(self) -> list[str]:
        """Every option, right or wrong."""
        return sorted(map(str, [self.right_answer(), *map(self.wrong_answer, self.mistakes)]))

    def judge(self, answer: object) -> Verdict:
        verdict = super().judge(answer.strip("()[]. \n") if isinstance(answer, str) else answer)
        if verdict.status == "incorrect" and verdict.mistake is None:
            letters = ", ".join(f'"{letter}"' for letter in self.letters)
            return Verdict("incorrect", f"Answer with one letter, in quotes: {letters}.")
        return verdict


class Function(Exercise):
    """An exercise whose answer is a function, tried on inputs that the learner has not seen."""

    def __init__(
        self, id: str, solver: Solver, hints: Sequence[str], tolerance: float, inputs: Inputs
    ) -> None:
        super().__init__(id, solver, hints, tolerance)
        self._inputs = inputs

    def __call__(self, *arguments: object) -> Any:
        """Run the solution, so that a mistake can be written as a change to it."""
        return self.right_answer()(*arguments)

    @cached_property
    def code(self) -> str:
        return source.as_definition(self._solver)

    @property
    def answer_name(self) -> str:
        return self.name

    def wrong_answer(self, mistake: Mistake) -> object:
        return mistake.make

    def judge(self, answer: object) -> Verdict:
        if is_unanswered(answer) or trials.is_empty(answer):
            return UNANSWERED
        call = f"{self.name}({', '.join(inspect.signature(self._solver).parameters)})"
        if not callable(answer):
            advice = f"Pass the function itself, with no brackets: `{self.name}`, not `{call}`."
            return Verdict("incorrect", advice)
        expected = self._results(self)
        known = [(self._results(mistake.make), mistake.feedback) for mistake in self.mistakes]
        try:
            results = self._results(answer)
        except (Exception, SystemExit) as error:
            return trials.failure(answer, error, call)
        return trials.verdict(answer, results, expected, known, self.tolerance)

    def _results(self, function: Solver) -> list[object]:
        # Seeded, so that the same function always gets the same verdict.
        rng = np.random.default_rng(list(self.id.encode()))
        return [_run(function, self._inputs(rng)) for _ in range(TRIALS)]


def _run(function: Solver, arguments: Sequence[object]) -> object:
    """Call a function on copies, so that it cannot change what the next one sees."""
    with quietly():
        return function(*copy.deepcopy(arguments))


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the warnings of a solution or a mistake, which are not the learner's."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield
