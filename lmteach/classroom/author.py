"""What a master notebook calls to state its data recipe and its hidden tests."""

import copy
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lmteach.classroom.data_files import to_text
from lmteach.errors import LmteachError
from lmteach.practice.compare import compare
from lmteach.practice.plain import UnansweredError, UnreadableError, plain_data

Recipe = Callable[[np.random.Generator], pd.DataFrame]


@dataclass(frozen=True)
class Mistake:
    """A wrong value that students often reach, what to tell them, and the share that it earns."""

    value: object
    message: str
    credit: float = 0.0

    def __post_init__(self) -> None:
        if not (isinstance(self.message, str) and 0 <= self.credit <= 1):
            raise LmteachError("Write Mistake(value, 'message', credit=0.5), with credit 0 to 1.")


@dataclass(frozen=True)
class Expectation:
    """One hidden test: what a variable must hold, or what a function must return for `args`."""

    name: str
    value: object
    mistakes: tuple[Mistake, ...]
    weight: float
    args: tuple[object, ...] | None
    tolerance: float

    def confusions(self) -> list[str]:
        """The messages of the known mistakes that would pass as right."""
        return [
            mistake.message
            for mistake in self.mistakes
            if compare(mistake.value, self.value, tolerance=self.tolerance).status == "correct"
        ]


@dataclass
class Sitting:
    """The data of the running notebook, and the hidden tests that it has stated so far.

    `given` is the text of the data file that was released, and `drawn` is the recipe's for `seed`.
    """

    seed: int = 0
    given: str | None = None
    drawn: str | None = None
    expectations: list[Expectation] = field(default_factory=list)


#: Opened in Jupyter, a master draws from seed 0. Releasing and grading put a student's here.
sitting = Sitting()


def recipe(draw: Recipe) -> Recipe:
    """Mark the function that draws one student's table from a numpy `Generator`.

    `my_data()` then returns that table. The recipe's cell is left out of the released notebook.
    """
    table = draw(np.random.default_rng(sitting.seed))
    if not isinstance(table, pd.DataFrame):
        raise LmteachError(f"A recipe must return a data frame, not {type(table).__name__}.")
    sitting.drawn = to_text(table)
    return draw


def expect(
    name: str,
    *mistakes: Mistake,
    weight: float = 1.0,
    args: tuple[object, ...] | None = None,
    tolerance: float = 0.0,
) -> None:
    """State a hidden test: the student's variable `name` must agree with the solution's.

    With `args`, `name` is a function, and what it returns for those arguments must agree. The
    tests of a cell share its points by `weight`. `tolerance` is a relative error to allow besides
    rounding, for an answer that comes from a simulation or a search.
    """
    namespace = sys._getframe(1).f_globals
    if not isinstance(name, str) or name not in namespace:
        raise LmteachError(f"expect() takes the name of a solution's variable, not {name!r}.")
    if not weight > 0:
        raise LmteachError(f"The weight of {name!r} must be above 0, not {weight!r}.")
    value: Any = namespace[name] if args is None else namespace[name](*copy.deepcopy(args))
    try:
        plain_data([value, *(mistake.value for mistake in mistakes)])
    except (UnansweredError, UnreadableError) as error:
        raise LmteachError(f"{name!r} and its mistakes must be data, not {error}.") from None
    test = Expectation(name, value, mistakes, weight, args, tolerance)
    sitting.expectations.append(copy.deepcopy(test))  # Later cells may change the values in place.
