"""Terms and variables → the columns of the design matrix, with R's names and order.

A factor in a term is coded by contrasts when the rest of that term lies within an earlier term,
and by one indicator for each level otherwise. In `y ~ a + a:b`, the term `a:b` without `b` is `a`,
which is there, so `b` gets contrasts; without `a` it is `b`, which is not, so `a` gets indicators.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from lmteach.arrays import EPSILON, Floats, Integers
from lmteach.errors import LmteachError, listing, require_choice
from lmteach.formula.coding import CONTRASTS, Coding, code_factor
from lmteach.formula.frame import Frame
from lmteach.formula.terms import Formula
from lmteach.formula.values import Basis, Factor, Numbers, Value

MAX_COLUMNS = 5001
MAX_CELLS = 1_000_000_000
MAX_ORDERED_LEVELS = 200
Rows = slice | Integers


class CodedTerm(NamedTuple):
    label: str
    codings: dict[str, Coding | None]  # by variable; None for a numeric one
    columns: slice

    def lone_factor(self, variables: Mapping[str, Value]) -> tuple[Coding, Integers] | None:
        """The coding and the codes, if the term is one factor."""
        (name, coding), *others = self.codings.items()
        value = variables[name]
        return (
            (coding, value.codes) if coding and isinstance(value, Factor) and not others else None
        )

    def block(self, variables: Mapping[str, Value], rows: Rows = slice(None)) -> Floats:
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
        return product


class Design:
    """The recipe for the design matrix. It builds any rows on demand, and holds none."""

    def __init__(self, frame: Frame, contrasts: Mapping[str, str] | None = None) -> None:
        formula, variables = frame.formula, frame.variables
        _refuse_lost_powers(formula, variables)
        self.intercept = formula.intercept
        self.contrasts = _choose_contrasts(formula, variables, contrasts)
        kinds = _choose_codings(formula, self.contrasts)
        _refuse_oversized(kinds, frame)
        self.names = ["(Intercept)"] * self.intercept
        self.terms: list[CodedTerm] = []
        self.offsets = [CodedTerm(name, {name: None}, slice(0)) for name in formula.offsets]
        # For the rank rule: each column's precision, and the share of the usual tolerance it gets.
        self.rounding, self.tolerance = [EPSILON] * self.intercept, [1.0] * self.intercept
        for label, term in zip(formula.labels, kinds, strict=True):
            codings: dict[str, Coding | None] = {}
            names, rounding = [""], EPSILON
            for name, kind in term.items():
                value, suffixes, codings[name] = variables[name], [""], None
                if isinstance(value, Factor):
                    codings[name] = coding = code_factor(value.levels, kind)
                    suffixes = coding.suffixes
                elif isinstance(value, Numbers):
                    rounding = max(
                        rounding, EPSILON if name in formula.polynomial else value.rounding
                    )
                elif len(value.array) > 1:
                    suffixes = [str(k + 1) for k in range(len(value.array))]
                names = [f"{left}:{name}{suffix}" for suffix in suffixes for left in names]
            start = len(self.names)
            self.names += [name[1:] for name in names]
            self.terms.append(CodedTerm(label, codings, slice(start, len(self.names))))
            self.rounding += [rounding] * len(names)
            self.tolerance += [_tolerance(term, frame)] * len(names)

    def fill(self, out: Floats, variables: Mapping[str, Value], rows: Rows, shift: Floats) -> None:
        """Write the transposed design matrix into `out`, less a column of shifts."""
        out[: self.intercept] = 1
        for term in self.terms:
            np.subtract(term.block(variables, rows), shift[term.columns], out=out[term.columns])

    def matrix(self, variables: Mapping[str, Value], size: int, rows: Rows = slice(None)) -> Floats:
        """The design matrix itself, for `size` rows."""
        out = np.zeros((len(self.names), size))
        out[: self.intercept] = 1
        for term in self.terms:
            if factor := term.lone_factor(variables):
                coding, codes = factor
                coding.write(out[term.columns], codes[rows])
            else:
                with np.errstate(all="ignore"):
                    out[term.columns] += term.block(variables, rows)  # adding turns -0 into 0
        return out.T


def _tolerance(term: Collection[str], frame: Frame) -> float:
    """A power is judged by rounding error alone, and a product as if its numbers were centred."""
    if any(map(frame.formula.polynomial.get, term)):
        return 0
    share = 1.0
    for name in term if len(term) > 1 else ():
        if isinstance(value := frame.variables[name], Numbers):
            low, high = float(value.array.min()), float(value.array.max())
            share *= min(1, (high - low) / (max(-low, high) or 1))
    return share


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
            "cells. "
            "A factor with a level for nearly every row, such as an id, does not belong in a model."
        )


def _refuse_lost_powers(formula: Formula, variables: Mapping[str, Value]) -> None:
    for names, power in formula.raised:
        if not any(isinstance(variables[name], Factor) for name in names):
            raise formula.error(
                f"Outside I(), ^ crosses terms, so {power.text} would lose its power. "
                f"Write I({power.text}).",
                power,
            )
