"""What each coefficient means, as a comparison of the model's fitted means.

Each variable in a coefficient's term gives a comparison: a slope, or a contrast of levels. Make
them all, one inside another, and most other terms cancel. A term that does not is removed by
fixing its remaining variables where their columns are zero: at the baseline, at 0, or averaged
over levels. What is left is the coefficient. If some term cannot be removed, or the variables
cannot move separately, no simple reading is true, and none is given.
"""

import math

import numpy as np

from lmteach.arrays import Floats
from lmteach.display.markup import name, prose
from lmteach.display.text import cell_text
from lmteach.explanation import exact_zeros
from lmteach.explanation.variables import (
    Comparison,
    Logarithm,
    basis_kind,
    level_comparison,
    level_weights,
    logarithm,
    power,
    shape,
    slope_comparison,
    title,
    where_zero,
)
from lmteach.explanation.working import MOST_ROWS, Working, glossary, joined, names, number, ratio
from lmteach.formula.design import CodedTerm
from lmteach.formula.frame import Frame
from lmteach.formula.terms import bare
from lmteach.formula.values import Basis, Factor
from lmteach.model import Model
from lmteach.model.submodels import tied_columns

TOGETHER = "Read them together, from predictions at chosen values."


@np.errstate(all="ignore")
def all_meanings(model: Model) -> dict[str, str]:
    reader = Reader(model)
    return {label: cell_text(prose(reader.read(j))) for j, label in enumerate(model.design.names)}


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
            weights[variable] = level_weights(coding.kind, coding.matrix, k)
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
            elif len(group) == 1 and basis_kind(self.frame, first) == "orthogonal":
                averaged.append(f"over the data's values of {names(sorted(self.columns[first]))}")
            elif place := where_zero(self.frame, group):
                places = [*places, place]
            else:
                return None
        where = f", where {joined(places)}" if places else ""
        return where + (f", averaged {joined(averaged)}" if averaged else "")


# A coefficient's comparisons in words


def higher(change: float, unit: str = "") -> str:
    return f"{number(abs(change))}{unit} {'lower' if change < 0 else 'higher'}"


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
    kind = None if relatives else basis_kind(frame, variable)
    if kind == "spline":
        return (
            f"The weight, {number(b)}, of one piece of a spline in {source}. The pieces overlap, "
            f"so this is not a change per unit of {source}. Read the curve from predictions."
        )
    if is_additive and kind == "matrix":
        return (
            f"{subject[0].upper()}{subject[1:]} is {higher(b)} for each extra unit of column "
            f"{k + 1} of {name(variable)}, with every other column held fixed."
        )
    if is_additive and kind == "orthogonal":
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
