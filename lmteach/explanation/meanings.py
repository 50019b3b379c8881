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
from lmteach.explanation import meanings_of_variables as variables
from lmteach.explanation.meanings_in_words import in_proportion, sentence
from lmteach.explanation.meanings_of_curves import TOGETHER, read_curve
from lmteach.explanation.meanings_of_variables import Comparison, logarithm, title
from lmteach.explanation.wording import joined, names, number
from lmteach.explanation.working import MOST_ROWS, Working, glossary
from lmteach.formula.design import CodedTerm
from lmteach.formula.values import Basis, Factor
from lmteach.model import Model
from lmteach.model.submodels import tied_columns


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
    # When there are too many to show, every term gets a turn before any has a second.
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
        is_raw = variables.power(self.formula.variables[response]) in [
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
                comparisons.insert(0, variables.slope_comparison(self.frame, variable))
                continue
            position, k = divmod(position, len(coding.suffixes))
            weights[variable] = _level_weights(coding.kind, coding.matrix, k)
            if coding.kind == "indicator":
                places.append(f"{label} is {name(value.levels[k])}")
            else:
                comparisons.append(variables.level_comparison(label, value.levels, coding, k))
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
            elif len(group) == 1 and variables.is_orthogonal(self.frame, first):
                averaged.append(f"over the data's values of {names(sorted(self.columns[first]))}")
            elif place := variables.where_zero(self.frame, group):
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
