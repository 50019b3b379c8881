"""What each coefficient means, as a comparison of the model's fitted means.

Each variable in a coefficient's term gives a comparison: a slope, or a contrast of levels. Make
them all, one inside another, and most other terms cancel. A term that does not is removed by
fixing its remaining variables where their columns are zero: at the baseline, at 0, or averaged
over levels. What is left is the coefficient. If some term cannot be removed, or the variables
cannot move separately, no simple reading is true, and none is given.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lmteach.arrays import Floats
from lmteach.display.markup import name, prose
from lmteach.display.text import cell_text
from lmteach.explanation import exact_zeros
from lmteach.explanation.working import MOST_ROWS, Working, glossary, joined, names, number, ratio
from lmteach.formula.design import CodedTerm
from lmteach.formula.frame import Frame
from lmteach.formula.syntax import Call, Chain, Constant, Name, Node
from lmteach.formula.terms import bare
from lmteach.formula.values import Basis, Factor, Numbers, entries
from lmteach.model import Model
from lmteach.model.submodels import tied_columns

TOGETHER = "Read them together, from predictions at chosen values."
_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}


class Comparison(NamedTuple):
    """A way to compare fitted means."""

    noun: str  # with {} for the thing compared
    clause: str = ""  # follows "is 2 higher"; a weighted sum has none


class Logarithm(NamedTuple):
    """What a variable is the logarithm of, as markup, and to which base."""

    of: str
    base: float


@np.errstate(all="ignore")
def all_meanings(model: Model) -> dict[str, str]:
    reader = Reader(model)
    return {label: cell_text(prose(reader.read(j))) for j, label in enumerate(model.design.names)}


def meanings_step(work: Working, model: Model) -> None:
    labels, reader = model.design.names, Reader(model)
    if not labels:
        return
    readings = glossary((name(x), reader.read(j)) for j, x in enumerate(labels[:MOST_ROWS]))
    text = "These compare fitted means. They describe association, and do not show cause."
    if reader.log:
        text += (
            f" Undoing the logarithm turns a mean into a geometric mean of {reader.log.of}, and a "
            "difference into a ratio."
        )
    work.step("What the coefficients mean", text, readings)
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
        response = self.formula.variables[model.response]
        self.subject, self.log = f"the fitted mean of {title(response)}", logarithm(response)
        if self.formula.offsets:
            self.subject, self.log = f"{self.subject} less the offset", None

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
            value = self.frame.variables[variable]
            is_curve = isinstance(value, Basis) and value.kind != "matrix" and len(value.array) > 1
            if is_curve or self._relatives(variable, self.formula.predictors):
                return (
                    f"The weight, {number(self.coef[j])}, of one of several columns that are made "
                    f"from {self._sources(variable)}. In general they move together, and cannot be "
                    f"held fixed one at a time. {TOGETHER}"
                )
            if isinstance(value, Basis) and len(value.array) > 1:
                change = f"{higher(self.coef[j])} for each extra unit of its column"
                return f"With every other column held fixed, {self.subject} is {change}."
        return self._comparison(term, j)

    def _sources(self, variable: str) -> str:
        return names(sorted(self.columns[variable]))

    def _relatives(self, variable: str, among: Iterable[str]) -> list[str]:
        """The other variables that are made from the same data."""
        return [v for v in among if v != variable and self.columns[variable] & self.columns[v]]

    def _exponents(self, family: list[str]) -> list[float]:
        """The variables' exponents, if they are all whole powers of the same thing."""
        bases, powers = zip(*(power(self.formula.variables[v]) for v in family), strict=True)
        is_plain = all(isinstance(self.frame.variables[v], Numbers) for v in family)
        is_plain &= len(set(bases)) == 1 and all(k >= 1 and not k % 1 for k in powers)
        return list(powers) if is_plain else []

    def _comparison(self, term: CodedTerm, j: int) -> str:
        comparisons: list[Comparison] = []
        places, weights, position = [], {}, j - term.columns.start
        for variable, coding in term.codings.items():
            value, label = self.frame.variables[variable], title(self.formula.variables[variable])
            if coding is None or not isinstance(value, Factor):
                comparisons.insert(0, slope_comparison(self.frame, variable))
                continue
            position, k = divmod(position, len(coding.suffixes))
            weights[variable] = on_levels = level_weights(coding.kind, coding.matrix, k)
            if coding.kind == "indicator":
                places.append(f"{label} is {name(value.levels[k])}")
            else:
                comparisons.append(level_comparison(label, value.levels, coding.kind, on_levels))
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
        if comparisons and phrases:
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
        """Where the partners' columns are all zero, if there is such a place."""
        averaged = []
        for variable, kind in partners.items():
            tree, value = self.formula.variables[variable], self.frame.variables[variable]
            if relatives := self._relatives(variable, partners):
                powers = self._exponents([variable, *relatives])
                if 1 not in powers:
                    return None
                if powers[0] > 1:  # It is zero where the first power is.
                    continue
            if isinstance(value, Factor) and kind == "treatment":
                places = [*places, f"{title(tree)} is {name(value.levels[0])}"]
            elif isinstance(value, Factor):
                averaged.append(f"equally over the levels of {title(tree)}")
            elif is_orthogonal(self.frame, variable):
                averaged.append(f"over the data's values of {self._sources(variable)}")
            else:
                places = [*places, where_zero(self.frame, variable)]
        where = f", where {joined(places)}" if places else ""
        return where + (f", averaged {joined(averaged)}" if averaged else "")


# A coefficient's comparisons in words


def higher(change: float, unit: str = "") -> str:
    return f"{number(abs(change))}{unit} {'lower' if change < 0 else 'higher'}"


def sentence(subject: str, comparisons: list[Comparison], setting: str, b: float) -> str:
    """What coefficient b says of the subject, with each comparison made inside the next."""
    last = comparisons[-1].clause if comparisons else ""
    for comparison in comparisons[:-1] if last else comparisons:
        subject = comparison.noun.format(subject)
    claim = f"{higher(b)} {last}" if last else number(b)
    text = f"{subject[0].upper()}{subject[1:]} is {claim}{setting}."
    if len(comparisons) > 1 and all(comparison.clause for comparison in comparisons):
        is_slope = comparisons[0].noun.startswith("the change")
        text = f"A difference of {'slopes' if is_slope else 'differences'}. {text}"
    return text


def in_proportion(
    comparisons: list[Comparison], b: float, log_x: Logarithm | None, log_y: Logarithm | None
) -> str:
    """The same reading in proportions, if the predictor or the response is a logarithm."""
    if len(comparisons) > 1 or not all(comparison.clause for comparison in comparisons):
        return ""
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
    return f" That is a factor of {ratio(math.exp(exponent))} in the {mean}: {percent}."


# One variable in words


def title(node: Node) -> str:
    node = bare(node)
    return name(node.name if isinstance(node, Name) else node.text)


def call_of_one(node: Node) -> tuple[str, str]:
    """The function and the title of its argument, if an expression is a call with just one."""
    node = bare(node)
    if isinstance(node, Call) and len(node.children) == 1:
        return node.short_name, title(node.children[0])
    return "", ""


def logarithm(node: Node) -> Logarithm | None:
    function, inner = call_of_one(node)
    return Logarithm(inner, _BASES[function]) if function in _BASES else None


def power(node: Node) -> tuple[str, float]:
    """The title of what is raised, and the power."""
    match bare(node):
        case Chain(operators=("^",), children=(base, Constant(value=float(exponent)))):
            return title(base), exponent
    return title(node), 1


def is_orthogonal(frame: Frame, variable: str) -> bool:
    """Whether a variable is poly() without raw, which is the polynomial that learns from data."""
    value, text = frame.variables[variable], bare(frame.formula.variables[variable]).text
    return isinstance(value, Basis) and value.kind == "polynomial" and text in frame.learnt


def level_weights(kind: str, columns: Floats, k: int) -> Floats:
    """The weights on a factor's level means that give the coefficient of its column k."""
    column: Floats = columns[k]
    if kind == "treatment":
        return column - np.eye(1, len(column)).ravel()
    if kind == "sum":
        return np.eye(1, len(column), k).ravel() - 1 / len(column)
    return column / float(column @ column)  # the other codings have orthogonal columns


def level_comparison(factor: str, levels: list[str], kind: str, weights: Floats) -> Comparison:
    """The comparison of a factor's levels that has these weights."""
    if kind not in ("treatment", "sum"):
        listed = joined([number(weight, 3) for weight in exact_zeros.zap(weights, 1e-13)])
        what = "trend" if kind == "poly" else "contrast"
        return Comparison(f"the {what} across {factor} (its levels' weights are {listed}) in {{}}")
    level, other = name(levels[weights.argmax()]), f"the baseline {name(levels[0])}"
    if kind == "sum":
        other = f"the unweighted average of all {len(levels)} levels"
    noun = f"the difference in {{}} between {factor} = {level} and {other}"
    return Comparison(noun, f"for {factor} = {level} than for {other}")


def slope_comparison(frame: Frame, variable: str) -> Comparison:
    """The change in the data that raises a numeric column by 1."""
    node = bare(frame.formula.variables[variable])
    function, inner = call_of_one(node)
    change = f"extra unit of {title(node)}"
    if function in _BASES:
        base = "$e = 2.718$" if function == "log" else number(_BASES[function])
        change = f"multiplication of {inner} by {base}"
    elif function == "scale":
        change = f"extra standard deviation ({number(frame.learnt[node.text][1])}) of {inner}"
    elif isinstance(node, Name) and frame.originals[node.name].dtype.kind in "mM":
        change = f"extra day of {title(node)}"
    return Comparison(f"the change in {{}} for each {change}", f"for each {change}")


def where_zero(frame: Frame, variable: str) -> str:
    """The place in the data at which a numeric variable is 0."""
    node, values = frame.formula.variables[variable], entries(frame.variables[variable])
    if values.ndim > 1:
        return f"every column of {title(node)} is 0"
    function, inner = call_of_one(node)
    if function == "scale":
        return f"{inner} is at its mean"
    place = f"{inner} is 1" if function in _BASES else f"{title(node)} is 0"
    return place + ("" if values.min() <= 0 <= values.max() else " (outside the data)")
