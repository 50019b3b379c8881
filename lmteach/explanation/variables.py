"""One variable of a formula in words: the comparison that it makes, and where it is zero."""

import math
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.markup import name
from lmteach.explanation.exact_zeros import zap
from lmteach.explanation.working import joined, names, number
from lmteach.formula.design import Coding
from lmteach.formula.evaluate import evaluate
from lmteach.formula.frame import Frame
from lmteach.formula.syntax import Call, Chain, Constant, Name, Node, Prefix
from lmteach.formula.terms import bare
from lmteach.formula.values import Basis, Factor, Numbers

_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0, "log1p": math.e}
_SUMMARIES = {"mean", "median", "sd", "var", "min", "max", "sum"}
_SHAPES = ["linear", "quadratic", "cubic"]


class Comparison(NamedTuple):
    """A way to compare fitted means. Its result is `multiple` times the coefficient."""

    noun: str  # with {} for the thing compared
    clause: str = ""  # follows "is 2 higher"; a trend has none
    multiple: float = 1


class Logarithm(NamedTuple):
    """What a variable is the logarithm of, as markup, and to which base."""

    of: str
    base: float


class Line(NamedTuple):
    """A variable that is (x - zero) / step, such as scale(x), and the standard deviation of x."""

    zero: float
    step: float
    sd: float


def logarithm(node: Node) -> Logarithm | None:
    """The logarithm that an expression is, if it is one with a plain base above 1."""
    node = bare(node)
    if not isinstance(node, Call) or (function := node.short_name) not in _BASES:
        return None
    inner, *others = node.children[::-1] if node.keywords[0] == "base" else node.children
    base = _BASES[function]
    if others:
        if not (isinstance(given := others[0], Constant) and isinstance(given.value, float)):
            return None
        base = given.value
    text = f"1 + {inner.text}" if function == "log1p" else _written(bare(inner))
    return Logarithm(name(text), base) if base > 1 else None


def power(node: Node) -> tuple[str, float]:
    """What is raised, and to which power."""
    node = bare(node)
    if isinstance(node, Chain) and node.operators == ("^",):
        exponent = node.children[1]
        if isinstance(exponent, Constant) and isinstance(exponent.value, float):
            return _written(bare(node.children[0])), exponent.value
    return _written(node), 1


def _written(node: Node) -> str:
    return node.name if isinstance(node, Name) else node.text


def title(frame: Frame, variable: str) -> str:
    return name(_written(bare(frame.formula.variables[variable])))


def shape(degree: int) -> str:
    return _SHAPES[degree - 1] if degree <= len(_SHAPES) else f"degree-{degree}"


def basis_kind(frame: Frame, variable: str) -> str | None:
    """A basis's kind. It is "orthogonal" for poly() without raw, which learns from the data."""
    value, text = frame.variables[variable], bare(frame.formula.variables[variable]).text
    if not isinstance(value, Basis):
        return None
    return "orthogonal" if value.kind == "polynomial" and text in frame.learnt else value.kind


def level_weights(kind: str, columns: Floats, k: int) -> Floats:
    """The weights on a factor's level means that give the coefficient of its column k."""
    column: Floats = columns[k]
    if kind == "treatment":
        return column - np.eye(1, len(column)).ravel()
    if kind == "sum":
        return np.eye(1, len(column), k).ravel() - 1 / len(column)
    return column / float(column @ column)  # the other codings have orthogonal columns


def level_comparison(factor: str, levels: list[str], coding: Coding, k: int) -> Comparison:
    """The comparison of levels that column k of a factor's contrasts estimates."""
    if coding.kind == "poly":
        weights = joined([number(weight, 3) for weight in zap(coding.matrix[k], 1e-13)])
        return Comparison(
            f"the {shape(k + 1)} trend across the levels of {factor} (taken as equally spaced, and "
            f"summed with weights {weights}) in {{}}"
        )
    level, multiple = name(levels[k if coding.kind == "sum" else k + 1]), 1
    if coding.kind == "treatment":
        other = f"the baseline {name(levels[0])}"
    elif coding.kind == "sum":
        other = f"the unweighted average of all {len(levels)} levels"
    else:
        earlier, multiple = names(levels[: k + 1]), k + 2
        other = f"the unweighted average of {earlier}" if k else earlier
    noun = f"the difference in {{}} between {factor} = {level} and {other}"
    return Comparison(noun, f"for {factor} = {level} than for {other}", multiple)


def slope_comparison(frame: Frame, variable: str) -> Comparison:
    """The change in the data that raises a numeric column by 1."""
    node = frame.formula.variables[variable]
    clause = f"for each extra unit of {title(frame, variable)}"
    if log := logarithm(node):
        base = "$e = 2.718$" if log.base == math.e else number(log.base)
        clause = f"for each multiplication of {log.of} by {base}"
        clause = f"for each doubling of {log.of}" if log.base == 2 else clause
    elif line := straight_line(frame, variable):
        column, step = frame.columns_of(variable)[0], line.step
        unit = "day" if frame.originals[column].dtype.kind in "mM" else "unit"
        size = unit if number(abs(step)) == "1" else f"{number(abs(step))} {unit}s"
        if not isinstance(bare(node), Name) and math.isclose(step, line.sd):
            size = f"standard deviation ({number(step)})"
        change = f"extra {size}" if step > 0 else f"{size} less"
        clause = f"for each {change} of {name(column)}"
    return Comparison(f"the change in {{}} {clause}", clause)


def _degree(node: Node) -> float:
    """0 for a constant, 1 for a straight-line function of the data, and more for anything else."""
    node = bare(node)
    if isinstance(node, Name | Constant):
        return 1 if isinstance(node, Name) else 0
    degrees = [_degree(child) for child in node.children]
    if isinstance(node, Call):
        if node.short_name in _SUMMARIES:
            return 0
        is_linear = node.function == "scale"
    elif isinstance(node, Chain) and set(node.operators) <= {"*", "/"}:
        pairs = zip(node.operators, degrees[1:], strict=True)
        return math.inf if any(op == "/" and degree for op, degree in pairs) else sum(degrees)
    else:
        operators = node.operators if isinstance(node, Chain) else ()
        if isinstance(node, Prefix):
            operators = (node.operator,)
        is_linear = set(operators) <= {"+", "-"}
    return max(degrees) if is_linear or not any(degrees) else math.inf


def _only_numeric_column(frame: Frame, variables: list[str]) -> tuple[str, Floats] | None:
    """The name and values of the one column of numbers that all these variables are made from."""
    columns = {column for variable in variables for column in frame.columns_of(variable)}
    if len(columns) != 1 or any(isinstance(frame.variables[v], Factor) for v in variables):
        return None
    value = frame.columns[column := columns.pop()]
    return (column, value.array) if isinstance(value, Numbers) else None


def _at(frame: Frame, variable: str, column: str, points: list[float]) -> Floats:
    tree, columns = frame.formula.variables[variable], {column: Numbers(np.array(points))}
    with warnings.catch_warnings(action="ignore"):  # A spline warns of a point outside the data.
        value = evaluate(frame.formula, tree, columns, frame.learnt, pd.RangeIndex(len(points)))
    assert not isinstance(value, Factor)
    return value.array


def straight_line(frame: Frame, variable: str) -> Line | None:
    """The variable as a straight-line function of one column, if it is one."""
    source = _only_numeric_column(frame, [variable])
    if source is None or _degree(frame.formula.variables[variable]) != 1:
        return None
    column, x = source
    low, high = float(np.nanmin(x)), float(np.nanmax(x))
    high = high if high > low else low + 1
    first, last = _at(frame, variable, column, [low, high]).tolist()
    if first == last or not math.isfinite(last - first):
        return None
    step = (high - low) / (last - first)
    zero = float(zap(low - first * step, 1e-12 * max(-low, high)))
    return Line(zero, step, float(pd.Series(x).std()))


def where_zero(frame: Frame, variables: list[str]) -> str | None:
    """Where numeric variables made from the same data are all 0, if there is such a place."""
    if source := _only_numeric_column(frame, variables):
        column, x = source
        centres = [line.zero for v in variables if (line := straight_line(frame, v))]
        # A spline's columns are all 0 at the smallest value.
        for point in [*centres[:1], 0.0, 1.0, float(np.nanmin(x))]:
            if all((np.abs(_at(frame, v, column, [point])) < 1e-9).all() for v in variables):
                place = number(point)
                if centres and point and math.isclose(point, np.nanmean(x)):
                    place = f"at its mean ({place})"
                elif frame.originals[column].dtype.kind == "M":
                    place = f"day {place}, counted from 1 January 1970"
                is_inside = np.nanmin(x) <= point <= np.nanmax(x)
                return f"{name(column)} is {place}{'' if is_inside else ' (outside the data)'}"
    value = frame.variables[variables[0]]
    if len(variables) == 1 and basis_kind(frame, variables[0]) == "matrix":
        return f"every column of {name(variables[0])} is 0"
    if len(variables) > 1 or not isinstance(value, Numbers):
        return None
    log = logarithm(frame.formula.variables[variables[0]])
    place = f"{log.of} is 1" if log else f"{title(frame, variables[0])} is 0"
    return place + ("" if value.array.min() <= 0 <= value.array.max() else " (outside the data)")
