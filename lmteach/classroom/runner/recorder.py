"""Notes a student's working results inside their own process, for follow-through marks."""

import functools
import json
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any

import pandas as pd

import lmteach
from lmteach.classroom.runner.packing import (
    MOST_REPLY_BYTES,
    MOST_VALUES,
    call_fingerprint,
    fit_classes,
    pack,
)
from lmteach.inference.covariance import Cluster

#: How many tables, fits and sets of clusters are kept. A loop could make thousands.
MOST_IN_A_STATEMENT, MOST_IN_A_QUESTION = 8, 40
MOST_CALLS_IN_A_STEP = 100
#: Half of a reply is left for the escapes that JSON within JSON needs.
MOST_CHARACTERS = MOST_REPLY_BYTES // 2


class Recorder:
    """Keeps what `watched` functions return, and each table, fit and set of clusters that is used.

    Those are caught as they pass through the library, so they need not have a name.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.watched: list[str] = []
        self.calls_left = MOST_CALLS_IN_A_STEP
        self._calls: dict[str, list[Any]] = {}
        self._wrappers: dict[str, object] = {}
        self._used: list[tuple[str, Any]] = []
        self._room = 0
        self._tapped: set[type] = set()
        vars(lmteach)["lm"] = self._tap(lmteach.lm)

    def before_statement(self) -> None:
        self._room = MOST_IN_A_STATEMENT
        for kind in {Cluster, *fit_classes()} - self._tapped:
            kind.__init__ = self._tap(kind.__init__)  # type: ignore[misc]
            self._tapped.add(kind)

    def after_statement(self, names: tuple[str, ...]) -> None:
        """Note the variables that a statement named, and wrap any watched function that is new."""
        self._room = 0
        for name in names:
            self._note(self.namespace.get(name), name)
        for name in self.watched:
            function = self.namespace.get(name)
            if isinstance(function, FunctionType) and function is not self._wrappers.get(name):
                self.namespace[name] = self._wrappers[name] = self._recording(name, function)

    def results(self, names: list[str]) -> str:
        """A JSON list of these variables, and of all that was used since the last such list.

        Each entry holds a name, which may be empty, and a packed value. The latest come first.
        """
        named = [(name, self.namespace.get(name)) for name in names]
        entries, seen, room = [], set(), MOST_CHARACTERS
        for name, value in [*named, *reversed(self._used)]:
            with suppress(Exception):  # A value's own methods can raise anything.
                packed = {"calls": self._calls[name]} if name in self._calls else pack(value)
                text = json.dumps(packed)
                if len(text) < room and (name in names or text not in seen):
                    entries.append(f"[{json.dumps(name)}, {text}]")
                    seen.add(text)
                    room -= len(text)
        self._used = []
        return f"[{', '.join(entries)}]"

    def _tap(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, changed to note its arguments. A constructor's first is the new object."""

        @functools.wraps(function)
        def tapped(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            for value in (*args, *kwargs.values()):
                if self._room and self._note(value, ""):
                    self._room -= 1
            return result

        return tapped

    def _note(self, value: Any, name: str) -> bool:
        """Keep a value as it is now, and say whether it is of a kind that is kept."""
        is_table = isinstance(value, pd.DataFrame) and value.size <= MOST_VALUES
        if not (is_table or isinstance(value, (Cluster, *fit_classes()))):
            return False
        # What had this name before was a step towards this, unless it was also noted in a fit.
        self._used = [old for old in self._used if not name or old[0] != name]
        with suppress(Exception):
            self._used.append((name, value.copy() if is_table else value))
            if not is_table and not isinstance(value, Cluster | lmteach.Fit):
                self._note(value.model.data.frame, "")  # The table that statsmodels was given.
        del self._used[:-MOST_IN_A_QUESTION]
        return True

    def _recording(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        calls = self._calls[name] = []

        @functools.wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            arguments = None
            if self.calls_left:
                self.calls_left -= 1
                with suppress(Exception):
                    arguments = call_fingerprint([*args, *kwargs.values()])
            result = function(*args, **kwargs)
            if arguments is not None:
                with suppress(Exception):
                    calls.append([arguments, pack(result)])
            return result

        return recorded
