"""Terms and variables → the columns of the design matrix, with R's names and order.

A factor in a term is coded by contrasts when the rest of that term lies within an earlier term,
and by one indicator for each level otherwise. In `y ~ a + a:b`, the term `a:b` without `b` is `a`,
which is there, so `b` gets contrasts; without `a` it is `b`, which is not, so `a` gets indicators.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, Integers
from lmteach.errors import LmteachError, listing, require_choice, suggestion
from lmteach.formula.curves import orthogonalise
from lmteach.formula.frame import Frame
from lmteach.formula.terms import Formula
from lmteach.formula.values import Basis, Factor, Value

CONTRASTS = ("treatment", "sum", "helmert", "poly")
MAX_COLUMNS = 5001
MAX_CELLS = 1_000_000_000
MAX_ORDERED_LEVELS = 200
RowIndex = slice | Integers


class Coding(NamedTuple):
    """One factor's columns in one term."""

    kind: str  # one of CONTRASTS, or "indicator"
    suffixes: list[str]
    matrix: Floats  # a row for each column, a column for each level

    def columns(self, codes: Integers) -> Floats:
        return self.matrix.take(codes, axis=1)


def code_factor(levels: list[str], kind: str) -> Coding:
    """R's `contr.treatment`, `contr.sum`, `contr.helmert` or `contr.poly`, transposed.

    >>> code_factor(["a", "b", "c"], "sum").matrix
    array([[ 1.,  0., -1.],
           [ 0.,  1., -1.]])
    """
    size = len(levels)
    if kind == "indicator":
        return Coding(kind, levels, np.eye(size))
    if kind == "treatment":
        return Coding(kind, levels[1:], np.eye(size - 1, size, 1))
    numbers = np.arange(1, size)
    if kind == "poly":
        matrix = orthogonalise(np.arange(size, dtype=float) - (size - 1) / 2, size - 1)[0][1:]
        matrix[np.abs(matrix) < 1e-15] = 0  # rounding error, which would differ between machines
        return Coding(kind, [".L", ".Q", ".C", *(f"^{k}" for k in numbers[3:])][: size - 1], matrix)
    if kind == "sum":
        matrix = np.eye(size - 1, size)
        matrix[:, -1] = -1
    else:
        matrix = np.eye(size - 1, size, 1) * numbers[:, None] - np.tri(size - 1, size)
    return Coding(kind, [str(k) for k in numbers], matrix)


class CodedTerm(NamedTuple):
    """A term of the formula, with the coding of its variables and its place among the columns."""

    label: str
    codings: dict[str, Coding | None]  # by variable; None for a numeric one
    columns: slice
    picked: tuple[int, ...] | None = None  # which of its columns are in the design, if not all

    @property
    def width(self) -> int:
        return int(self.columns.stop - self.columns.start)

    def holds(self, j: int) -> bool:
        """Whether column j of the design is one of this term's."""
        return bool(self.columns.start <= j < self.columns.stop)

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of coding of each of its factors."""
        return {name: coding.kind for name, coding in self.codings.items() if coding}

    def contains(self, other: "CodedTerm") -> bool:
        """Whether this is an interaction of the other term's variables with more."""
        return self.codings.keys() > other.codings.keys()

    def lone_factor(self, variables: Mapping[str, Value]) -> tuple[Coding, Integers] | None:
        """The coding and the codes, if the term is one factor."""
        (name, coding), *others = self.codings.items()
        value = variables[name]
        if coding and isinstance(value, Factor) and not others and self.picked is None:
            return coding, value.codes
        return None

    def block(self, variables: Mapping[str, Value], rows: RowIndex = slice(None)) -> Floats:
        """The term's columns, one in each row of the result. The first variable varies fastest."""
        product = None
        for name, coding in self.codings.items():
            value = variables[name]
            if isinstance(value, Factor):
                assert coding
                part = coding.columns(value.codes[rows])
            else:
                part = value.array[:, rows] if isinstance(value, Basis) else value.array[None, rows]
            if product is not None:
                part = (part[:, None] * product).reshape(len(part) * len(product), -1)
            product = part
        assert product is not None
        return product if self.picked is None else product[list(self.picked)]


class Design:
    """The recipe for the design matrix. It builds any rows on demand, and holds none."""

    def __init__(self, frame: Frame, contrasts: Mapping[str, str] | None = None) -> None:
        formula, variables = frame.formula, frame.variables
        _refuse_bare_powers(formula, variables)
        self.intercept = formula.intercept
        self.has_whole_terms = True  # False if the formula alone would give other columns
        self.contrasts = _choose_contrasts(formula, variables, contrasts)
        kinds = _choose_codings(formula, self.contrasts)
        _refuse_oversized(kinds, frame)
        self.names = ["(Intercept)"] if self.intercept else []
        self.first_slope = len(self.names)  # the place of the first column that belongs to a term
        self.terms: list[CodedTerm] = []
        self.offsets = [CodedTerm(name, {name: None}, slice(0)) for name in formula.offsets]
        for label, term in zip(formula.labels, kinds, strict=True):
            codings: dict[str, Coding | None] = {}
            names = [""]
            for name, kind in term.items():
                value, suffixes, codings[name] = variables[name], [""], None
                if isinstance(value, Factor):
                    codings[name] = coding = code_factor(value.levels, kind)
                    suffixes = coding.suffixes
                elif isinstance(value, Basis):
                    suffixes = value.suffixes
                names = [f"{left}:{name}{suffix}" for suffix in suffixes for left in names]
            start = len(self.names)
            self.names += [name[1:] for name in names]
            self.terms.append(CodedTerm(label, codings, slice(start, len(self.names))))

    def cut_down(self, picks: list[list[int]], frame: Frame) -> "Design":
        """The design of the columns picked from each term. `frame` has the terms that keep any."""
        contrasts = {x: kind for x, kind in self.contrasts.items() if x in frame.formula.predictors}
        design = Design(frame, contrasts)
        whole, design.terms, design.names = design.terms, [], self.names[: self.first_slope]
        kept = [(term, own) for term, own in zip(self.terms, picks, strict=True) if own]
        for plain, (term, own) in zip(whole, kept, strict=True):
            picked = term.picked
            if len(own) < term.width:
                picked = tuple(picked[k] if picked else k for k in own)
            design.has_whole_terms &= picked is None and term.kinds == plain.kinds
            columns = slice(len(design.names), len(design.names) + len(own))
            design.terms.append(CodedTerm(plain.label, term.codings, columns, picked))
            design.names += [self.names[term.columns.start + k] for k in own]
        return design

    def require_whole_terms(self) -> None:
        """Refuse to build another design from this one's formula, if that would change it."""
        if not self.has_whole_terms:
            raise LmteachError(
                "This needs a fit of whole terms, but best_subsets chose only some columns of a "
                "term. To choose among whole terms, use lt.step."
            )

    def term_named(self, label: object) -> CodedTerm:
        """The term that a user means, whatever the order of its variables or the spaces in it."""

        def parts(text: object) -> list[str]:
            return sorted(str(text).replace(" ", "").split(":"))

        for term in self.terms:
            if parts(term.label) == parts(label):
                return term
        advice = suggestion(label, [term.label for term in self.terms], "terms")
        raise LmteachError(f"{label!r} is not a term of the fit. {advice}")

    def containing(self, term: CodedTerm) -> list[CodedTerm]:
        """The interactions that contain a term."""
        return [other for other in self.terms if other.contains(term)]

    def matrix(
        self, variables: Mapping[str, Value], size: int, rows: RowIndex = slice(None)
    ) -> Floats:
        """The design matrix itself, for `size` rows."""
        out = np.zeros((len(self.names), size))
        out[: self.first_slope] = 1
        with np.errstate(all="ignore"):
            for term in self.terms:
                out[term.columns] += term.block(variables, rows)  # adding turns -0 into 0
        return out.T

    def table(self, frame: Frame) -> pd.DataFrame:
        """The design matrix, with its columns' names and the data's row labels."""
        matrix = self.matrix(frame.variables, len(frame.index))
        return pd.DataFrame(matrix, frame.index, self.names, copy=False)


def _choose_contrasts(
    formula: Formula, variables: Mapping[str, Value], asked: Mapping[str, str] | None
) -> dict[str, str]:
    chosen = {
        name: "poly" if value.ordered else "treatment"
        for name in formula.predictors
        if isinstance(value := variables[name], Factor)
    }
    if not isinstance(asked, Mapping | None):
        raise LmteachError(f'contrasts must be a dict, such as {{"group": "sum"}}, not {asked!r}.')
    for key, kind in (asked or {}).items():
        short = kind.removeprefix("contr.") if isinstance(kind, str) else kind
        require_choice(f"The contrasts for {key}", short, CONTRASTS)
        matches = [key] if key in chosen else [v for v in chosen if formula.sources[v] == [key]]
        if not matches:
            raise LmteachError(
                f"contrasts names {key!r}, which is not a factor in the formula. "
                f"The factors are: {listing(chosen) or 'none'}."
            )
        chosen |= dict.fromkeys(matches, short)
    for name, kind in chosen.items():
        value = variables[name]
        if kind == "poly" and isinstance(value, Factor) and len(value.levels) > MAX_ORDERED_LEVELS:
            raise LmteachError(
                f"{name} has {len(value.levels):,} levels, and the limit for polynomial contrasts "
                f'is {MAX_ORDERED_LEVELS}. Pass contrasts={{"{name}": "treatment"}}.'
            )
    return chosen


def _choose_codings(formula: Formula, contrasts: Mapping[str, str]) -> list[dict[str, str]]:
    """For each term, each variable's kind of coding ("" where it is numeric)."""
    codings = []
    containing: dict[str, set[int]] = {name: set() for name in formula.predictors}
    has_constant = formula.intercept
    for position, term in enumerate(formula.terms):
        kinds = dict.fromkeys(term, "")
        for name in filter(contrasts.__contains__, term):
            others = [containing[other] for other in term if other != name]
            is_covered = not others or bool(set.intersection(*others))
            # With no intercept, the first factor stands in for it.
            kinds[name] = contrasts[name] if is_covered and has_constant else "indicator"
            has_constant = True
        codings.append(kinds)
        for name in term:
            containing[name].add(position)
    return codings


def _refuse_oversized(kinds: list[dict[str, str]], frame: Frame) -> None:
    def width(name: str, kind: str) -> int:
        value = frame.variables[name]
        if isinstance(value, Factor):
            return len(value.levels) - (kind != "indicator")
        return len(value.array) if isinstance(value, Basis) else 1

    widths = [math.prod(map(width, term, term.values())) for term in kinds]
    columns, rows = sum(widths) + frame.formula.intercept, len(frame.index)
    if columns > MAX_COLUMNS or columns * rows > MAX_CELLS:
        widest = frame.formula.labels[widths.index(max(widths))]
        raise LmteachError(
            f"The design is too large: {rows:,} rows and {columns:,} columns, of which {widest} "
            f"makes {max(widths):,}. The limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} "
            "cells. If that is an id that only labels the rows, take it out of the formula. If it "
            "marks groups that the model must allow for, use a package for fixed effects, such as "
            "pyfixest."
        )


def _refuse_bare_powers(formula: Formula, variables: Mapping[str, Value]) -> None:
    for names, power in formula.raised:
        if not any(isinstance(variables[name], Factor) for name in names):
            raise formula.error(
                f"Outside I(), ^ crosses terms, so {power.text} would lose its power. "
                f"Write I({power.text}).",
                power,
            )
