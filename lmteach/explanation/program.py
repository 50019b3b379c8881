"""The numpy program behind `.code`, and its opening: the data, and the design built from them.

Its variables take the names of the tidy tables' columns.
"""

import base64
import math
import textwrap
import zlib
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmteach.display.markup import printable
from lmteach.formula.design import CodedTerm
from lmteach.formula.values import Basis, Factor, entries
from lmteach.model import Model

MOST_WRITTEN = 1000  # A longer column of data is packed.
_UNPACK = '''
def unpack(text, dtype):
    """A column too long to write out, stored as compressed bytes."""
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)
'''


class Program:
    """Paragraphs of code, and the variables to print at the end.

    Code that holds data is given as a function, so that it is written only if it is asked for.
    """

    def __init__(self) -> None:
        self.heading = ""
        self._parts: list[str | Callable[[], str]] = []
        self._printed: list[str] = []

    def add(self, *parts: str | Callable[[], str], prints: str = "") -> None:
        self._parts += parts
        self._printed += prints.split()

    def text(self) -> str:
        """The whole program, with only the imports that it needs."""
        parts = [textwrap.dedent(part) if isinstance(part, str) else part() for part in self._parts]
        parts.append("\n".join(f'print("{name}", {name})' for name in self._printed))
        body = "\n\n".join(part.strip() for part in parts if part)
        opening = "import numpy as np\n"
        if used := [module for module in ("optimize", "stats") if f"{module}." in body]:
            opening += f"from scipy import {', '.join(used)}\n"
        if 'unpack("' in body:
            opening = f"import base64\nimport zlib\n\n{opening}\n{_UNPACK}\n"
        return f"{opening}\n{comment(self.heading)}\n\n{body}\n"


def comment(text: str) -> str:
    return f"# {printable(text)}"


def positions(columns: Sequence[int]) -> str:
    """Column numbers, with any long run as a range.

    >>> positions([0, 1, 2, 3, 4, 5, 8])
    '[*range(0, 6), 8]'
    """
    runs = np.split(np.array(columns, dtype=int), np.flatnonzero(np.diff(columns) != 1) + 1)
    parts = (
        f"*range({run[0]}, {run[-1] + 1})" if len(run) > 4 else ", ".join(map(str, run.tolist()))
        for run in runs
    )
    return f"[{', '.join(parts)}]"


def array(values: NDArray[Any], indent: str = "") -> str:
    """An expression for exactly these values."""
    is_whole = values.dtype.kind == "i"
    if values.ndim == 2:
        rows = "".join(f"    {_listed(row, '    ')},\n" for row in values)
        return f"np.array([\n{rows}], float)"
    if len(values) <= MOST_WRITTEN:
        return f"np.array({_listed(values, indent)}{'' if is_whole else ', float'})"
    dtype = np.min_scalar_type(-values.max() - 1).str if is_whole else "<f8"
    packed = base64.b64encode(zlib.compress(values.astype(dtype).tobytes(), 1)).decode()
    return f'unpack("{packed}", "{dtype}")'


def to_12_digits(values: NDArray[Any]) -> NDArray[Any]:
    """Computed values to 12 digits of the largest, as their last bits depend on the machine."""
    places = 11 - math.floor(math.log10(np.abs(values).max(initial=0) or 1))
    return np.round(values, places) if 0 <= places <= 22 else values


def _listed(values: NDArray[Any], indent: str) -> str:
    text = ", ".join(repr(x + 0).removesuffix(".0") for x in values.tolist())
    if len(text) <= 60:
        return f"[{text}]"
    inner = indent + "    "
    return f"[\n{textwrap.fill(text, 88, initial_indent=inner, subsequent_indent=inner)}\n{indent}]"


# Two models can give one name to different values, so a variable is known by both.
Identity = tuple[str, bytes]


def data_and_designs(models: Sequence[Model]) -> str:
    """Code that sets y, n, the weights w if there are any, and X, or X1, X2... for several."""
    keys: dict[Identity, str] = {}
    lines = []
    for model in models:
        for variable in model.source.formula.inputs:
            if (identity := _identity(model, variable)) not in keys:
                taken = sum(name == variable for name, _ in keys)
                keys[identity] = repr(f"{variable} ({taken + 1})" if taken else variable)
                lines += _entry(model, variable, keys[identity])
    first = models[0]
    parts = [comment(f"The response, {first.response}, on the rows that were fitted")]
    parts[0] += f"\ny = {array(first.y)}"
    if lines:
        parts.append("\n".join(["data = {", *lines, "}"]))
    if any(model.weights.are_given for model in models):
        counted = "n = np.count_nonzero(w)  # A row of weight 0 does not count."
        parts.append(f"w = {array(first.weights.array)}\n{counted}")
    else:
        parts.append("n = len(y)")
    for place, model in enumerate(models, 1):
        suffix = str(place) if len(models) > 1 else ""
        title = [comment(f"Model {place}: {model.formula}")] if suffix else []
        parts.append("\n".join(title + _design(model, keys, suffix)))
    return "\n\n".join(parts)


def unweighted_problem(model: Model, suffix: str = "") -> tuple[str, str]:
    """The program's names for the X and the y on which ordinary least squares can be used."""
    if model.weights.are_given:
        return f"X{suffix}_w", f"y{suffix}_w"
    return f"X{suffix}", _target(model, suffix)


def every_column(model: Model) -> str:
    """The program's expression for that X with its aliased columns still in it."""
    if not len(model.aliased):
        return unweighted_problem(model)[0]
    return "(np.sqrt(w)[:, None] * X_all)" if model.weights.are_given else "X_all"


def _target(model: Model, suffix: str) -> str:
    return f"(y - offset{suffix})" if model.design.offsets else "y"


def _identity(model: Model, variable: str) -> Identity:
    return variable, entries(model.source.variables[variable]).tobytes()


def _entry(model: Model, variable: str, key: str) -> list[str]:
    value, indent = model.source.variables[variable], "    "
    if isinstance(value, Factor):
        levels = ", ".join(f"{k} is {level}" for k, level in enumerate(value.levels))
        legend = [indent + comment(line) for line in textwrap.wrap(printable(levels), 82)]
        return [*legend, f"{indent}{key}: {array(value.codes, indent)},"]
    is_computed = any(call in variable for call in model.source.learnt)
    columns = (
        array(to_12_digits(x) if is_computed else x, indent) for x in np.atleast_2d(value.array)
    )
    text = ", ".join(columns)
    return [f"{indent}{key}: [{text}]," if isinstance(value, Basis) else f"{indent}{key}: {text},"]


def _columns(model: Model, term: CodedTerm, keys: dict[Identity, str]) -> list[str]:
    choices = []
    for variable, coding in term.codings.items():
        value, x = model.source.variables[variable], f"data[{keys[_identity(model, variable)]}]"
        if isinstance(value, Basis):
            choices.append([f"{x}[{k}]" for k in range(len(value.array))])
        elif coding is None:
            choices.append([x])
        elif coding.kind in ("treatment", "indicator"):
            choices.append([f"({x} == {k})" for k in coding.matrix.argmax(axis=1)])
        else:
            choices.append([f"{array(to_12_digits(row), '    ')}[{x}]" for row in coding.matrix])
    columns = [" * ".join(parts[::-1]) for parts in product(*choices[::-1])]
    return columns if term.picked is None else [columns[k] for k in term.picked]


def _design(model: Model, keys: dict[Identity, str], suffix: str) -> list[str]:
    X, columns = f"X{suffix}", ["np.ones(len(y))"] if model.design.intercept else []
    columns += [column for term in model.design.terms for column in _columns(model, term, keys)]
    pairs = zip(columns, model.design.names, strict=True)
    body = "".join(f"    {column},  {comment(label)}\n" for column, label in pairs)
    built = f"np.column_stack([\n{body}]).astype(float)" if columns else "np.empty((len(y), 0))"
    lines = [f"{X} = {built}"]
    if len(model.aliased):
        lines += [
            "# The other columns are aliased: each is a combination of earlier ones.",
            f"kept = {positions(model.kept.tolist())}",
            f"{X}_all, {X} = {X}, {X}[:, kept]",
        ]
    if offsets := model.source.formula.offsets:
        total = " + ".join(f"data[{keys[_identity(model, variable)]}]" for variable in offsets)
        lines.append(f"offset{suffix} = {total}  # Its coefficient is fixed at 1.")
    if model.weights.are_given:
        scaled = f"np.sqrt(w)[:, None] * {X}, np.sqrt(w) * {_target(model, suffix)}"
        lines += [
            "# Scaling each row by the root of its weight leaves an unweighted problem.",
            f"{', '.join(unweighted_problem(model, suffix))} = {scaled}",
        ]
    return lines
