"""The decorators with which an author defines an exercise, a drawn question or a written problem.

docs/writing-lessons.md and docs/writing-questions.md have an example of each.
"""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

from lmteach.errors import LmteachError
from lmteach.practice.checked import Choice, Exercise, Function, Inputs, Problem, Solver
from lmteach.practice.drawn import Draw, Kind

Array: TypeAlias = NDArray[Any]


def value(id: str, *, hints: Sequence[str], tolerance: float = 0) -> Callable[[Solver], Exercise]:
    """Define an exercise by a function that returns its answer. The docstring is the reasoning."""
    return lambda solver: Exercise(id, solver, hints, tolerance)


def choice(id: str, *, hints: Sequence[str]) -> Callable[[Solver], Choice]:
    """Define an exercise by a function that returns the right letter."""
    return lambda solver: Choice(id, solver, hints)


def function(
    id: str, *, inputs: Inputs, hints: Sequence[str], tolerance: float = 0
) -> Callable[[Solver], Function]:
    """Define an exercise by the function to be written. `inputs` draws one call's arguments."""
    return lambda solver: Function(id, solver, hints, tolerance, inputs=inputs)


def drawn(
    id: str,
    *,
    draw: Draw,
    question: str,
    hints: Sequence[str] = (),
    labels: Sequence[str] = (),
    scheme: Sequence[tuple[int, str]] = (),
) -> Callable[[Solver], Kind]:
    """Define a question by a function that solves it from the givens that `draw` makes.

    `labels` name the numbers of the answer. A `scheme` of points makes it a written question.
    """
    if not re.fullmatch(r"D(\d{1,2}|[A-Z])\.[1-9]\d{0,2}", id):
        raise LmteachError(f'A drawn question\'s id is like "D5.1", for chapter 5, not {id!r}.')
    if any([*map(type, line)] != [int, str] or line[0] < 1 for line in scheme):
        raise LmteachError(f'Each line of the scheme of {id} must be like (2, "Says that…").')
    names = [labels] if isinstance(labels, str) else labels
    return lambda solver: Kind(id, solver, hints, draw, inspect.cleandoc(question), names, scheme)


def problem(id: str, *, points: Sequence[str]) -> Callable[[Solver], Problem]:
    """Define a written problem by a function whose docstring is the model answer."""
    return lambda solver: Problem(id, solver, hints=(), points=points)
