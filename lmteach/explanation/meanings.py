"""What each coefficient means, as a comparison of the model's fitted means.

Each variable in a coefficient's term gives a comparison: a slope, or a contrast of levels. Make
them all, one inside another, and most other terms cancel. A term that does not is removed by
fixing its remaining variables where their columns are zero: at the baseline, at 0, or averaged
over levels. What is left is the coefficient. If some term cannot be removed, or the variables
cannot move separately, no simple reading is true, and none is given.
"""

import math
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.markup import name, prose
from lmteach.display.text import cell_text
from lmteach.explanation import exact_zeros
from lmteach.explanation.exact_zeros import zap
from lmteach.explanation.working import (
    MOST_ROWS,
    Working,
    glossary,
    higher,
    joined,
    names,
    number,
    ratio,
)
from lmteach.formula.coding import Coding
from lmteach.formula.design import CodedTerm
from lmteach.formula.evaluate import evaluate
from lmteach.formula.frame import Frame
from lmteach.formula.syntax import Call, Chain, Constant, Name, Node, Prefix
from lmteach.formula.terms import bare
from lmteach.formula.values import Basis, Factor, Numbers
from lmteach.model import Model
from lmteach.model.submodels import tied_columns

TOGETHER = "Read them together, from predictions at chosen values."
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


def all_meanings(model: Model) -> dict[str, str]:
    with np.errstate(all="ignore"):
        reader = Reader(model)
        return {
            label: cell_text(prose(reader.read(j))) for j, label in enumerate(model.design.names)
        }


def meanings_step(work: Working, model: Model) -> None:
    labels, reader = model.design.names, Reader(model)
    if not labels:
        return
    # When there are too many to show, each term's first column comes before any second.
    columns = range(len(labels))
    turns = [turn for term in reader.terms for turn in enumerate(columns[term.columns])]
    shown = sorted(j for _, j in sorted(turns)[:MOST_ROWS])
    entries = glossary((name(labels[j]), reader.read(j)) for j in shown)
    work.step("What the coefficients mean", reader.preface(), entries)
    if len(labels) > MOST_ROWS:
        work.more(f"The explanation's {name('.meanings')} has all {len(labels):,} readings.")


class Reader:
    """The readings of one model's coefficients, with what they all need to know of its terms."""

    def __init__(self, model: Model) -> None:
        self.model, self.frame, self.formula = model, model.source, model.source.formula
        self.coef = model.with_aliased(exact_zeros.coefficients(model))
        self.terms = list(model.design.terms)
        if model.design.intercept:
            self.terms.insert(0, CodedTerm("", {}, slice(0, 1)))
        self.columns = {v: set(self.frame.columns_of(v)) for v in self.formula.variables}
        self.subject = f"the fitted mean of {title(self.frame, model.response)}"
        self.log = logarithm(self.formula.variables[model.response])
        self.fixed_offset = bool(self.formula.offsets)
        if any(self._relatives(offset) for offset in self.formula.offsets):
            # This offset moves with a predictor, so it cannot be held fixed.
            self.subject += " less the offset"
            self.log, self.fixed_offset = None, False

    def preface(self) -> str:
        text = "These compare fitted means. They describe association, and do not show cause."
        if self.log:
            return text + (
                f" Undoing the logarithm turns a mean into a geometric mean of {self.log.of}, and "
                "a difference into a ratio."
            )
        response = self.model.response
        is_raw = power(self.formula.variables[response]) in [
            (column, 1) for column in self.columns[response]
        ]
        scale = f" They are on the scale of {title(self.frame, response)}, not of the raw data."
        return text + ("" if is_raw else scale)

    def read(self, j: int) -> str:
        """The meaning of coefficient j."""
        if math.isnan(self.coef[j]):
            return "Aliased: its column is a combination of earlier ones, so it has no estimate."
        if tied := [self.model.design.names[k] for k in tied_columns(self.model, j)]:
            return (
                f"No reading of its own. The data cannot separate it from {names(tied)} (aliased), "
                f"so its value, {number(self.coef[j])}, depends on which column was left out."
            )
        if not self.model.design.has_whole_terms:
            return f"No simple reading, as only some columns of the terms were chosen. {TOGETHER}"
        term = next(term for term in self.terms if term.holds(j))
        for variable in term.codings:
            value, relatives = self.frame.variables[variable], self._relatives(variable)
            if relatives or (isinstance(value, Basis) and len(value.array) > 1):
                family, k = [variable, *relatives], j - term.columns.start
                return read_curve(self.frame, family, k, self.coef[j], self.subject)
        return self._comparison(term, j)

    def _relatives(self, variable: str) -> list[str]:
        """The other predictors that are made from the same data."""
        own = self.columns[variable]
        return [v for v in self.formula.predictors if v != variable and own & self.columns[v]]

    def _comparison(self, term: CodedTerm, j: int) -> str:
        comparisons: list[Comparison] = []
        places, weights, position = [], {}, j - term.columns.start
        for variable, coding in term.codings.items():
            value, label = self.frame.variables[variable], title(self.frame, variable)
            if coding is None or not isinstance(value, Factor):
                comparisons.insert(0, slope_comparison(self.frame, variable))
                continue
            position, k = divmod(position, len(coding.suffixes))
            weights[variable] = _level_weights(coding.kind, coding.matrix, k)
            if coding.kind == "indicator":
                places.append(f"{label} is {name(value.levels[k])}")
            else:
                comparisons.append(level_comparison(label, value.levels, coding, k))
        partners = self._partners(term, weights)
        setting = None if partners is None else self._setting(places, partners)
        if partners is None or setting is None:
            return (
                f"No simple reading. It adds {number(self.coef[j])} times its column to the fitted "
                f"mean, but no plain comparison separates it from the other terms. {TOGETHER}"
            )
        held = [v for v in self.formula.predictors if v not in term.codings and v not in partners]
        busy = {column for v in partners for column in self.columns[v]}
        fixed = list(dict.fromkeys(c for v in held for c in sorted(self.columns[v] - busy)))
        phrases = [name(c) for c in fixed] if len(fixed) <= 3 else ["the other predictors"]
        if self.fixed_offset:
            phrases.append("the offset")
        if self.fixed_offset and not comparisons:
            setting += ", before the offset is added"
        elif comparisons and phrases:
            setting += f", with {joined(phrases)} held fixed"
        comparisons.sort(key=lambda comparison: bool(comparison.clause))
        slopes = [v for v, coding in term.codings.items() if coding is None]
        is_slope = len(slopes) == len(comparisons) == 1
        log_x = logarithm(self.formula.variables[slopes[0]]) if is_slope else None
        text = sentence(self.subject, comparisons, setting, self.coef[j])
        return text + in_proportion(comparisons, self.coef[j], log_x, self.log)

    def _partners(self, term: CodedTerm, weights: dict[str, Floats]) -> dict[str, str] | None:
        """The variables that must be fixed, with their codings, for every other term to vanish."""

        def cancels(other: CodedTerm) -> bool:
            for variable in term.codings:
                if variable not in other.codings:
                    if variable not in weights or abs(weights[variable].sum()) < 1e-9:
                        return True
                elif (coding := other.codings[variable]) and np.allclose(
                    coding.matrix @ weights[variable], 0
                ):
                    return True
            return False

        partners: dict[str, str] = {}
        for other in self.terms:
            if other is term or cancels(other):
                continue
            removable = {
                variable: coding.kind if coding else ""
                for variable, coding in other.codings.items()
                if variable not in term.codings and not (coding and coding.kind == "indicator")
            }
            if not removable:
                return None
            partners |= removable
        return partners

    def _setting(self, places: list[str], partners: dict[str, str]) -> str | None:
        averaged, left = [], list(partners)
        while left:
            group = [v for v in left if v == left[0] or self.columns[v] & self.columns[left[0]]]
            left = [v for v in left if v not in group]
            if any(self.columns[a] & self.columns[b] for a in group for b in left):
                return None
            first, label = group[0], title(self.frame, group[0])
            value = self.frame.variables[first]
            if len(group) == 1 and isinstance(value, Factor):
                if partners[first] == "treatment":
                    places = [*places, f"{label} is {name(value.levels[0])}"]
                else:
                    averaged.append(f"equally over the levels of {label}")
            elif len(group) == 1 and is_orthogonal(self.frame, first):
                averaged.append(f"over the data's values of {names(sorted(self.columns[first]))}")
            elif place := where_zero(self.frame, group):
                places = [*places, place]
            else:
                return None
        where = f", where {joined(places)}" if places else ""
        return where + (f", averaged {joined(averaged)}" if averaged else "")


def _level_weights(kind: str, columns: Floats, k: int) -> Floats:
    """The weights on a factor's level means that give the coefficient of its column k."""
    column: Floats = columns[k]
    if kind == "treatment":
        return column - np.eye(1, len(column)).ravel()
    if kind == "sum":
        return np.eye(1, len(column), k).ravel() - 1 / len(column)
    return column / float(column @ column)  # the other codings have orthogonal columns


# A coefficient's comparisons in words


def sentence(subject: str, comparisons: list[Comparison], setting: str, b: float) -> str:
    """What coefficient b says of the subject, with each comparison made inside the next."""
    multiple = math.prod(comparison.multiple for comparison in comparisons)
    last = comparisons[-1].clause if comparisons else ""
    for comparison in comparisons[:-1] if last else comparisons:
        subject = comparison.noun.format(subject)
    claim = f"{higher(b * multiple)} {last}" if last else number(b * multiple)
    text = f"{subject[0].upper()}{subject[1:]} is {claim}{setting}."
    if multiple > 1:
        text += f" Helmert coding divides that by {multiple}, giving {number(b)}."
    if len(comparisons) > 1 and all(comparison.clause for comparison in comparisons):
        is_slope = comparisons[0].noun.startswith("the change")
        text = f"A difference of {'slopes' if is_slope else 'differences'}. {text}"
    return text


def in_proportion(
    comparisons: list[Comparison], b: float, log_x: Logarithm | None, log_y: Logarithm | None
) -> str:
    """The same reading in proportions, if the predictor or the response is a logarithm."""
    if not all(comparison.clause for comparison in comparisons):
        return ""
    b *= math.prod(comparison.multiple for comparison in comparisons)
    if log_x:
        b *= math.log(1.01, log_x.base)
    if not log_y:
        return f" So it is {higher(b)} where {log_x.of} is 1% higher." if log_x else ""
    exponent, mean = b * math.log(log_y.base), f"geometric mean of {log_y.of}"
    if abs(exponent) > 700:  # Its exponential would not fit in a float.
        return ""
    percent = higher(100 * math.expm1(exponent), "%")
    if log_x:
        return f" So the {mean} is {percent} where {log_x.of} is 1% higher."
    if not comparisons:
        return f" So the {mean} there is {number(math.exp(exponent))}."
    factor = ratio(math.exp(exponent))
    if 0 < abs(exponent) < 1e-7:
        factor = f"1 {'+' if exponent > 0 else '-'} {number(abs(exponent))}"
    if len(comparisons) > 1:
        ratios = " of ".join("ratios" for _ in comparisons[1:])
        return f" For the {mean}, that is a ratio of {ratios} of {factor}."
    return f" That is a factor of {factor} in the {mean}: {percent}."


# Coefficients whose columns cannot move separately, such as those of x and x²


def read_curve(frame: Frame, family: list[str], k: int, b: float, subject: str) -> str:
    """The reading of b, the coefficient of column k of the first variable in `family`.

    The other variables there are made from the same data as the first.
    """
    variable, *relatives = family
    shared = {column for other in relatives or family for column in frame.columns_of(other)}
    source = names([column for column in frame.columns_of(variable) if column in shared])
    is_additive = all(len(term) == 1 for term in frame.formula.terms if set(term) & set(family))
    if basis_kind(frame, variable) == "spline" and not relatives:
        return (
            f"The weight, {number(b)}, of one piece of a spline in {source}. The pieces overlap, "
            f"so this is not a change per unit of {source}. Read the curve from predictions."
        )
    if basis_kind(frame, variable) == "matrix" and is_additive and not relatives:
        return (
            f"{subject[0].upper()}{subject[1:]} is {higher(b)} for each extra unit of column "
            f"{k + 1} of {name(variable)}, with every other column held fixed."
        )
    if is_additive and not relatives and is_orthogonal(frame, variable):
        return (
            f"The weight, {number(b)}, of the {shape(k + 1)} part of a curve in {source}. Its "
            "column is an orthogonal polynomial scaled to length 1, so this is not a change per "
            f"unit of {source}. Read the curve from predictions."
        )
    if is_additive and (powers := _powers(frame, family)):
        base, degree = name(powers[k][0]), powers[k][1]
        caution = f"One power of {base} cannot move while another is held fixed."
        if degree == 1:
            return (
                f"The slope of {subject} against {base} is {number(b)} at the point where {base} "
                f"is 0. {caution}"
            )
        if degree == 2 == max(exponent for _, exponent in powers):
            return (
                f"The curvature: the slope against {base} is {higher(2 * b)} (twice this "
                f"coefficient) for each extra unit of {base}. {caution}"
            )
    others = names(relatives) if relatives else f"the other columns of {name(variable)}"
    return (
        f"No reading of its own. Like {others}, its column is made from {source}, so in general "
        f"they move together, and cannot be held fixed one at a time. {TOGETHER}"
    )


def _powers(frame: Frame, family: list[str]) -> list[tuple[str, float]]:
    """Each column's base and exponent, if they make up one plain polynomial."""
    trees, value = [frame.formula.variables[v] for v in family], frame.variables[family[0]]
    if basis_kind(frame, family[0]) in ("spline", "matrix"):
        return []
    if isinstance(value, Basis):
        base, exponent = power(bare(trees[0]).children[0])
        is_plain = len(family) == 1 and exponent == 1
        return [(base, k + 1) for k in range(len(value.array))] if is_plain else []
    powers = [power(tree) for tree in trees]
    is_plain = all(base == powers[0][0] and k >= 1 and not k % 1 for base, k in powers)
    return powers if is_plain else []


# What one variable contributes to a reading: a comparison, or a place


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
    value = frame.variables[variable]
    return value.kind if isinstance(value, Basis) else None


def is_orthogonal(frame: Frame, variable: str) -> bool:
    """Whether this is poly() without raw, which has a recipe to remember for new data."""
    text = bare(frame.formula.variables[variable]).text
    return basis_kind(frame, variable) == "polynomial" and text in frame.learnt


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
        earlier, multiple = names(levels[: k + 1], 4), k + 2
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
        column, step = frame.columns_of(variable)[0], line[1]
        unit = "day" if frame.series[column].dtype.kind in "mM" else "unit"
        size = unit if number(abs(step)) == "1" else f"{number(abs(step))} {unit}s"
        if not isinstance(bare(node), Name) and math.isclose(
            step, np.nanstd(_values(frame, column), ddof=1)
        ):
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


def _values(frame: Frame, column: str) -> Floats:
    value = frame.columns[column]
    assert isinstance(value, Numbers)
    return value.array


def _only_numeric_column(frame: Frame, variables: list[str]) -> str | None:
    columns = {column for variable in variables for column in frame.columns_of(variable)}
    if len(columns) != 1 or any(isinstance(frame.variables[v], Factor) for v in variables):
        return None
    column = columns.pop()
    return column if isinstance(frame.columns[column], Numbers) else None


def _at(frame: Frame, variable: str, column: str, points: list[float]) -> Floats:
    tree, columns = frame.formula.variables[variable], {column: Numbers(np.array(points))}
    with warnings.catch_warnings(action="ignore"):  # A spline warns of a point outside the data.
        value = evaluate(frame.formula, tree, columns, frame.learnt, pd.RangeIndex(len(points)))
    assert not isinstance(value, Factor)
    return value.array


def straight_line(frame: Frame, variable: str) -> tuple[float, float] | None:
    """For a variable that is (x - zero) / step, such as scale(x): that zero and step."""
    column = _only_numeric_column(frame, [variable])
    if column is None or _degree(frame.formula.variables[variable]) != 1:
        return None
    x = _values(frame, column)
    low, high = float(np.nanmin(x)), float(np.nanmax(x))
    high = high if high > low else low + 1
    first, last = _at(frame, variable, column, [low, high]).tolist()
    if first == last or not math.isfinite(last - first):
        return None
    step = (high - low) / (last - first)
    return float(zap(low - first * step, 1e-12 * max(-low, high))), step


def where_zero(frame: Frame, variables: list[str]) -> str | None:
    """Where numeric variables made from the same data are all 0, if there is such a place."""
    if column := _only_numeric_column(frame, variables):
        x = _values(frame, column)
        centres = [line[0] for v in variables if (line := straight_line(frame, v))]
        # A spline's columns are all 0 at the smallest value.
        for point in [*centres[:1], 0.0, 1.0, float(np.nanmin(x))]:
            if all((np.abs(_at(frame, v, column, [point])) < 1e-9).all() for v in variables):
                place = number(point)
                if centres and point and math.isclose(point, np.nanmean(x)):
                    place = f"at its mean ({place})"
                elif frame.series[column].dtype.kind == "M":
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
