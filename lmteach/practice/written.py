"""A written problem: a model answer in Markdown, whose figures are computed by the code shown."""

import inspect
import io
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cached_property
from typing import Any

from lmteach.practice import source


class Problem:
    """A problem that is answered in words, and that learners mark for themselves."""

    def __init__(self, id: str, solver: Callable[..., object], points: Sequence[str]) -> None:
        self.id = id
        self.title = f"Problem {id.removeprefix('P')}"
        self._solver = solver
        self._points = tuple(points)

    @cached_property
    def code(self) -> str:
        """The code behind the answer, as notebook code. A pure derivation has none."""
        return source.as_script(self._solver)

    @property
    def answer(self) -> str:
        """The model answer, in Markdown with TeX between dollars."""
        return self._with_figures(inspect.getdoc(self._solver) or "")

    @property
    def points(self) -> tuple[str, ...]:
        """What a full answer contains."""
        return tuple(map(self._with_figures, self._points))

    def _with_figures(self, text: str) -> str:
        return source.fill(text, self._variables, self.title)

    @cached_property
    def _variables(self) -> dict[str, Any]:
        variables: dict[str, Any] = {}
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            exec(compile(self.code, f"<solution {self.id}>", "exec"), variables)
        return variables
