"""Exercises and written problems: their solutions, their hints, and the mistakes that they know.

The code that `solution` shows is the very code that is run for the expected value.
"""

import ast
import copy
import dis
import inspect
import io
import re
import textwrap
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cache, cached_property
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError, listing
from lmteach.model import Fitted
from lmteach.practice.compare import UNANSWERED, Rule, Verdict, compare, is_unanswered
from lmteach.practice.ids import Chapter, chapter_in

Solver: TypeAlias = Callable[..., object]
Inputs: TypeAlias = Callable[[np.random.Generator], tuple[object, ...]]

TRIALS = 5
PLACE = re.compile(r"\[\[([^\W\d]\w*)(?::([^\[\]]*))?\]\]")
LINTER_COMMENT = re.compile(r" *# *(type: ignore|noqa).*")
DATA = Number, np.ndarray, pd.Series, pd.DataFrame, Fitted
IDLE = {"RESUME", "NOP", "RETURN_VALUE"}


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


@dataclass(eq=False)
class Task:
    """What an author defines by writing its solver, whose docstring is the reasoning."""

    id: str
    solver: Solver
    hints: Sequence[str]

    def __post_init__(self) -> None:
        self.name, self.chapter = self.solver.__name__, chapter_in(self.id)
        self.reasoning = inspect.getdoc(self.solver) or ""
        self.mistakes: list[Mistake] = []

    def mistake(
        self,
        make: Solver,
        diagnosis: str,
        *,
        reread: str = "",
        chapter: Chapter | None = None,
        optional: bool = False,
    ) -> None:
        """Recognise what `make` returns. `reread` is a heading, by default of this chapter.

        `make` names the solution's variables that it wants, `answer` among them. Where the answer
        is a function, it takes that function's arguments. A draw that cannot tell an `optional`
        mistake from its answer drops the mistake, and is not made again.
        """
        chapter = self.chapter if chapter is None else chapter
        self.mistakes.append(Mistake(make, diagnosis, reread, chapter, optional))

    @cached_property
    def code(self) -> str:
        """The solution as notebook code. A pure derivation has none."""
        return _as_script(self.solver)

    def filled(self, text: str) -> str:
        """The text with each place, such as [[slope:.2f]], filled from the solution's variables."""
        return PLACE.sub(self._value_for, text)

    def _value_for(self, place: re.Match[str]) -> str:
        name, spec = place.groups("")
        if name not in self._variables:
            raise LmteachError(f"{self.id} quotes {place[0]}, but its code sets no {name}.")
        value = self._variables[name]
        # Twelve digits hide the 0.30000000000000004 of a sum, and show all that was meant.
        usual = "z.12g" if isinstance(value, float) else ""
        shown = format(value, spec.removeprefix("()") or usual)
        # In arithmetic, a negative number needs brackets.
        return f"({shown})" if spec.startswith("()") and shown.startswith("-") else shown

    @cached_property
    def _variables(self) -> dict[str, Any]:
        variables: dict[str, Any] = {}
        with quietly(), redirect_stdout(io.StringIO()):
            exec(compile(self.code, f"<solution {self.id}>", "exec"), variables)
        return variables


@dataclass(eq=False)
class Problem(Task):
    """A problem that is answered in words. `points` are what a full answer contains."""

    points: Sequence[str]


@dataclass(eq=False)
class Exercise(Task):
    """An exercise whose answer is a value."""

    tolerance: float = 0
    alternatives: list[Solver] = field(default_factory=list)

    def accept(self, make: Solver) -> None:
        """Accept what `make` returns too: the result of another method that the lesson teaches."""
        self.alternatives.append(make)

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


@dataclass(eq=False, kw_only=True)
class Function(Exercise):
    """An exercise whose answer is a function, tried on inputs that the learner has not seen."""

    inputs: Inputs

    def __call__(self, *arguments: object) -> Any:
        """Run the solution, so that a mistake can be written as a change to it."""
        return self.right_answer()(*arguments)

    @cached_property
    def code(self) -> str:
        return _as_definition(self.solver)

    @property
    def answer_name(self) -> str:
        return self.name

    def wrong_answer(self, mistake: Mistake) -> object:
        return mistake.make

    def judge(self, answer: object) -> Verdict:
        if is_unanswered(answer) or _is_empty(answer):
            return UNANSWERED
        call = f"{self.name}({', '.join(inspect.signature(self.solver).parameters)})"
        if not callable(answer):
            advice = f"Pass the function itself, with no brackets: `{self.name}`, not `{call}`."
            return Verdict("incorrect", advice)
        try:
            results = self._results(answer)
        except (Exception, SystemExit) as error:
            return _failure(answer, error, call)
        # The trials are judged together, since a mistake must fit them all to be the diagnosis.
        expected = self._results(self)
        known = [(self._results(mistake.make), mistake.feedback) for mistake in self.mistakes]
        overall = compare(results, expected, known, tolerance=self.tolerance)
        pairs = zip(results, expected, strict=True)
        each = [compare(*pair, tolerance=self.tolerance) for pair in pairs]
        missed = [trial.message for trial in each if trial.status != "correct"]
        if overall.status != "incorrect" or overall.mistake is not None or not missed:
            return overall
        count = f"Your function missed on {len(missed)} of {TRIALS} new inputs."
        # One trial can fit a general slip by chance, so the miss that claims the least is reported.
        return Verdict("incorrect", f"{count} {_borrowing(answer) or min(missed, key=len)}")

    def _results(self, function: Solver) -> list[object]:
        # Seeded, so that the same function always gets the same verdict.
        rng = np.random.default_rng(list(self.id.encode()))
        return [_run(function, self.inputs(rng)) for _ in range(TRIALS)]


def _is_empty(answer: object) -> bool:
    """Whether this is a function whose body is `...`, which compiles to a bare return."""
    return isinstance(answer, FunctionType) and all(
        step.opname in IDLE or ("CONST" in step.opname and step.argval is None)
        for step in dis.get_instructions(answer)
    )


def _failure(function: object, error: BaseException, call: str) -> Verdict:
    """Report an exception in a sentence, with the learner's own line that led to it."""
    code = function.__code__ if isinstance(function, FunctionType) else None
    if code and any(constant is ... for constant in code.co_consts):
        return UNANSWERED
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if code and frame.filename == code.co_filename]
    place = f" at `{lines[-1]}`" if lines and lines[-1] else ""
    cause = textwrap.shorten(traceback.format_exception_only(error)[-1], 300)
    return Verdict(
        "incorrect",
        f"Called as `{call}` on new inputs, your function stopped{place} with `{cause}`. "
        + (_borrowing(function) or "Try it on a small example of your own."),
    )


def _borrowing(function: object) -> str | None:
    """A sentence on the notebook's own data that the function reads, if it reads any."""
    if not isinstance(function, FunctionType):
        return None
    read = {step.argval for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL"}
    names = [f"`{x}`" for x in sorted(read) if isinstance(function.__globals__.get(x), DATA)]
    if not names:
        return None
    return (
        f"It takes {listing(names)} from the rest of the notebook, so it can be right only for the "
        "lesson's own data. Work out everything that it needs from its arguments."
    )


def _run(function: Solver, arguments: Sequence[object]) -> object:
    """Call a function on copies, so that it cannot change what the next one sees."""
    with quietly():
        return function(*copy.deepcopy(arguments))


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the warnings of a solution or a mistake, which are not the learner's."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def _as_definition(function: Solver) -> str:
    """The function without its decorator, docstring and annotations, after its imports."""
    node, body = _plain_body(function)
    return _with_imports(f"{_header(node)}{body}", function)


def _as_script(function: Solver) -> str:
    """The function's body after its imports, with `answer =` for a final `return`."""
    body = re.sub(r"(?m)^return\b", "answer =", textwrap.dedent(_plain_body(function)[1]))
    return _with_imports(body.removesuffix("answer = answer\n"), function)


def as_body(function: Solver) -> ast.Module:
    """The function's body, to run among its arguments, with `answer =` for the final `return`."""
    steps = ast.increment_lineno(_parsed(function)[0], function.__code__.co_firstlineno - 1).body
    if isinstance(last := steps[-1], ast.Return):
        assignment = ast.Assign([ast.Name("answer", ast.Store())], last.value or ast.Constant(None))
        steps[-1] = ast.copy_location(assignment, last)
    return ast.fix_missing_locations(ast.Module(steps, []))


def _parsed(function: Solver) -> tuple[ast.FunctionDef, str]:
    """The function's tree, with no annotation left to evaluate, and its source."""
    source = textwrap.dedent(inspect.getsource(function))
    node = ast.parse(source).body[0]
    if not isinstance(node, ast.FunctionDef) or not ast.get_docstring(node):
        raise TypeError(f"The solution {function.__name__} needs its reasoning as a docstring.")
    for part in ast.walk(node):
        for name in {"annotation", "returns"}.intersection(part._fields):
            setattr(part, name, ast.Constant(None) if isinstance(part, ast.AnnAssign) else None)
    return node, source


def _plain_body(function: Solver) -> tuple[ast.FunctionDef, str]:
    """The tree, and the lines below the docstring. An inner function loses its annotations."""
    node, source = _parsed(function)
    lines = LINTER_COMMENT.sub("", source).splitlines(keepends=True)
    for part in ast.walk(node):
        if isinstance(part, ast.FunctionDef):
            header, end = " " * part.col_offset + _header(part), part.body[0].lineno - 1
            lines[part.lineno - 1 : end] = [header, *[""] * (end - part.lineno)]
    return node, "".join(lines[node.body[0].end_lineno :])


def _header(node: ast.FunctionDef) -> str:
    return f"def {node.name}({ast.unparse(node.args)}):\n"


def _with_imports(code: str, function: Solver) -> str:
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    available = _imports(inspect.getmodule(function))
    imports = "\n".join(statement for name, statement in available.items() if name in used)
    return f"{imports}\n\n{code.strip()}".strip()


@cache
def _imports(module: ModuleType) -> dict[str, str]:
    """The statement that imports each name at the top of a module."""
    statements = {}
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                statements[name] = f"{origin}import {ast.unparse(alias)}"
    return statements
