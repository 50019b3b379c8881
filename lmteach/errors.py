"""How lmteach refuses and warns."""

import difflib
import linecache
import sys
import traceback
import warnings
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from importlib.util import find_spec
from itertools import islice
from numbers import Integral
from types import FrameType


class LmteachError(ValueError):
    """A refusal. Its message names the cause and says what to do."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback: the learner's own lines, then the message."""
        shown = []
        for frame, number in traceback.walk_tb(self.__traceback__):
            if frame.f_globals.get("__name__") == "__main__":
                function = frame.f_code.co_name
                place = "your cell" if function == "<module>" else function
                code = linecache.getline(frame.f_code.co_filename, number).strip()
                shown.append(f"In {place}, line {number}:\n    {code}")
        return [*shown, f"LmteachError: {self}"]


class LmteachWarning(UserWarning):
    """A result that was computed, but is easy to misread."""


# What is being worked out, such as "In bs(x, 4): ", for a warning to start with.
subject: ContextVar[str] = ContextVar("subject", default="")


def warn(message: str) -> None:
    """Issue an `LmteachWarning` that points at the caller's own line."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("lmteach.", "functools")):
        frame, level = frame.f_back, level + 1
    warnings.warn(subject.get() + message, LmteachWarning, stacklevel=level)


def listing(items: Collection[object], most: int = 8) -> str:
    """The first few items, for a message.

    >>> listing(range(5), most=3)
    '0, 1, 2 and 2 more'
    """
    shown = ", ".join(str(item) for item in islice(items, most))
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def suggestion(wrong: object, known: Iterable[object], noun: str) -> str:
    """A sentence that offers the nearest known name, or else lists the names.

    >>> suggestion("hieght", ["weight", "height"], "columns")
    "Did you mean 'height' or 'weight'?"
    """
    names = {str(name).casefold(): str(name) for name in known}
    nearest = difflib.get_close_matches(str(wrong).casefold()[:100], names, n=2)
    if nearest:
        return f"Did you mean {' or '.join(repr(names[name]) for name in nearest)}?"
    return f"The {noun} are: {listing(names.values(), 20) or 'none'}."


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse an option that is not one of `choices`."""
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise LmteachError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def require_count(name: str, value: object, low: int, high: int) -> None:
    """Refuse an option that is not a whole number in its range."""
    if isinstance(value, bool) or not (isinstance(value, Integral) and low <= int(value) <= high):
        raise LmteachError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")


def require_level(level: object) -> None:
    """Refuse a confidence level outside (0, 1)."""
    if not (isinstance(level, float) and 0 < level < 1):
        raise LmteachError(f"level must be between 0 and 1, such as 0.95, not {level!r}.")


def refuse_column(value: object, columns: Collection[str]) -> None:
    """Refuse a Series that is one of the data's columns, where only its name is wanted."""
    name = getattr(value, "name", None)
    if isinstance(name, str) and name in columns:
        raise LmteachError(f"This takes a name, not the column itself: write {name!r}.")


def require_extra(module: str, extra: str) -> None:
    """Refuse to go on without an optional dependency, and say how to install it."""
    if find_spec(module) is None:
        raise LmteachError(
            f"This needs {module}, which is not installed. Install lmteach again with its "
            f'`{extra}` extra. In the project\'s folder: python -m pip install ".[{extra}]"'
        )
