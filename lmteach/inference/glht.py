"""Hypotheses that the user writes, in numbers or in words: `glht` tests each, and `f_test` all."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.digits import format_number
from lmteach.display.page import Page
from lmteach.display.tables import COEFFICIENT_HEADINGS, coefficient_table
from lmteach.errors import LmteachError, listing, require_choice, suggestion
from lmteach.formula.from_polars import from_polars
from lmteach.formula.syntax import MAX_LENGTH, Brackets, Chain, Constant, Name, Node, Prefix, parse
from lmteach.habits import with_advice
from lmteach.inference.anova import comparison_table
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import (
    HypothesisResult,
    Intervals,
    LinearHypothesis,
    f_tail,
    warn_of_selection,
)
from lmteach.inference.multiplicity import STEPWISE, Family
from lmteach.model import Fitted, model_of

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


class SimultaneousTests(HypothesisResult):
    """What `glht` returns. `p_value` holds the adjusted p-values."""

    def __init__(self, hypothesis: LinearHypothesis, adjust: str) -> None:
        super().__init__(hypothesis)
        self._family = Family(
            self.estimates, adjust, lambda: self.errors.unchecked_factor(hypothesis.whitened)
        )
        self.adjust, self.p_value = adjust, self._family.p_value

    def confint(self, level: float = 0.95) -> Intervals:
        """Intervals that hold all at once, unless `adjust` was "none". R's `confint`."""
        return Intervals(self.model, self.estimates, level, self._family.multiplier(level))

    def tidy(self) -> pd.DataFrame:
        warn_of_selection(self.model)
        return self.estimates.table(p_value=self.p_value)

    def page(self) -> Page:
        tests = self.estimates
        columns = [tests.estimate, tests.std_error, tests.statistic, self.p_value]
        table = dict(zip(COEFFICIENT_HEADINGS, columns, strict=True))
        kind = f"Adjusted p values reported -- {self.adjust} method"
        return [
            "",
            "\t Simultaneous Tests for General Linear Hypotheses",
            "",
            f"Fit: lm(formula = {self.model.formula})",
            "",
            "Linear Hypotheses:",
            *coefficient_table(_equations(self.hypothesis, "=="), table),
            "(Univariate p values reported)" if self.adjust == "none" else f"({kind})",
            *self.footnotes,
            "",
        ]


class JointTest(HypothesisResult):
    """What `f_test` returns. `independent` holds the rows that repeat no earlier ones."""

    def __init__(self, hypothesis: LinearHypothesis) -> None:
        super().__init__(hypothesis)
        self.independent, self.statistic = hypothesis.joint()
        self.df, self.df_residual = len(self.independent), self.errors.df
        self.p_value = float(f_tail(self.statistic, self.df, self.df_residual))

    def tidy(self) -> pd.DataFrame:
        warn_of_selection(self.model)
        return self._one_row("df", "df_residual", "statistic", "p_value")

    def page(self) -> Page:
        tested = ("df", "statistic", "p_value")
        columns = {name: np.array([np.nan, getattr(self, name)]) for name in tested}
        columns["df_residual"] = self.df_residual + np.array([self.df, 0.0])
        if self.errors.option is None:
            extra = self.statistic * self.df * self.model.sigma**2
            columns["rss"] = self.model.rss + np.array([extra, 0])
            columns["sum_sq"] = np.array([np.nan, extra])
        return [
            "",
            "Linear hypothesis test:",
            *_equations(self.hypothesis, "="),
            "",
            "Model 1: restricted model",
            f"Model 2: {self.model.formula}",
            "",
            *comparison_table(columns),
            *self.footnotes,
        ]


def _equations(hypothesis: LinearHypothesis, sign: str) -> list[str]:
    pairs = zip(hypothesis.labels, hypothesis.null, strict=True)
    return [f"{text} {sign} {format_number(value, 7)}" for text, value in pairs]


@with_advice
def glht(
    fit: Fitted, hypotheses: Any, rhs: Any = 0, adjust: str = "single-step", *, vcov: Vcov = None
) -> SimultaneousTests:
    """A t test of each linear hypothesis, adjusted for their number. R's `multcomp::glht`.

    A hypothesis is a row with a number for each coefficient, or text such as
    `"legL3 - legL2 = 0"`. `adjust` is `"single-step"`, `"none"`, `"bonferroni"`, `"holm"`
    or `"BH"`.
    """
    require_choice("adjust", adjust, ("single-step", *STEPWISE))
    return SimultaneousTests(_hypothesis(fit, hypotheses, rhs, vcov), adjust)


@with_advice
def f_test(fit: Fitted, hypotheses: Any, rhs: Any = 0, *, vcov: Vcov = None) -> JointTest:
    """One F test that all the hypotheses hold. R's `car::linearHypothesis`.

    Hypotheses are written as for `glht`.
    """
    return JointTest(_hypothesis(fit, hypotheses, rhs, vcov))


def _hypothesis(fit: Fitted, hypotheses: Any, rhs: Any, vcov: Vcov) -> LinearHypothesis:
    """What the user wrote, as L, its right-hand sides, and a label for each row."""
    model = model_of(fit)
    names, labels = model.design.names, None
    items = [hypotheses] if isinstance(hypotheses, str) else hypotheses
    if isinstance(items, list | tuple) and items and all(isinstance(item, str) for item in items):
        rows = np.array([_read_statement(text, names) for text in items])
        matrix, stated = rows[:, :-1], -rows[:, -1] + 0.0
        if any("=" in text for text in items) and np.any(_numbers(rhs, "rhs")):
            raise LmteachError("Give the value after = in the hypothesis, or as rhs, not both.")
    else:
        items = from_polars(getattr(items, "matrix", items))
        matrix = _read_rows(items, names)
        stated = np.zeros(len(matrix))
        if isinstance(items, pd.DataFrame) and all(isinstance(row, str) for row in items.index):
            labels = list(items.index)
    values = _numbers(rhs, "rhs").ravel()
    if len(values) not in (1, len(matrix)):
        raise LmteachError(f"rhs has {len(values)} values, for {len(matrix)} hypotheses.")
    if not (is_used := matrix.any(axis=1)).all():
        raise LmteachError(f"Hypothesis {is_used.argmin() + 1} gives every coefficient weight 0.")
    labels, errors = labels or [describe(row, names) for row in matrix], covariance(model, vcov)
    return LinearHypothesis(model, matrix, labels, errors, stated + values).require_estimable()


def describe(row: Floats, names: list[str]) -> str:
    """A row of L in words, with what is added before what is taken away.

    >>> describe(np.array([0, -1, 2]), ["a", "b", "c"])
    '2 * c - b'
    """
    text = ""
    for j in sorted(np.flatnonzero(row).tolist(), key=lambda j: row[j] < 0):
        size = "" if abs(row[j]) == 1 else f"{abs(row[j]):.4g} * "
        text += f" {'-' if row[j] < 0 else '+'} {size}{names[j]}"
    return text[3:] if text.startswith(" +") else "-" + text[3:]


def _numbers(values: Any, name: str) -> Floats:
    try:
        array = np.array(values, dtype=float)
    except (ValueError, TypeError):
        array = np.array(np.nan)
    if not np.isfinite(array).all():
        raise LmteachError(f"{name} must hold finite numbers, in rows of equal length.")
    return array


def _read_rows(rows: Any, names: list[str]) -> Floats:
    if isinstance(rows, dict | pd.Series):
        rows = pd.DataFrame([rows])
    if isinstance(rows, pd.DataFrame) and list(rows) not in (names, list(range(rows.shape[1]))):
        for name in rows.columns:
            if names.count(name) != 1:
                raise _unknown(name, names)
        if not rows.columns.is_unique:
            raise LmteachError("The hypotheses name a coefficient in two of their columns.")
        rows = rows.reindex(columns=names, fill_value=0)
    matrix = np.atleast_2d(_numbers(rows, "The hypotheses"))
    if matrix.ndim > 2 or matrix.shape[1] != len(names) or not matrix.size:
        raise LmteachError(
            f"Each hypothesis needs {len(names)} numbers, one for each of {listing(names)}, "
            f"but these have {matrix.shape[-1] if len(matrix) else 0}."
        )
    return matrix


def _unknown(name: object, names: list[str]) -> LmteachError:
    if [_squeezed(known) for known in names].count(_squeezed(str(name))) > 1:
        return LmteachError(
            f"Several coefficients have the name {name!r}, as when a factor's name and level spell "
            "another column's name. Rename one column, or give the hypothesis as a row of numbers."
        )
    advice = suggestion(name, names, "coefficients")
    return LmteachError(f"{name!r} is not a coefficient of the fit. {advice}")


def _read_statement(text: str, names: list[str]) -> Floats:
    """Left side minus right side: a weight for each coefficient, then a constant."""
    if len(text) > MAX_LENGTH:
        raise LmteachError(f"The hypothesis is too long: the limit is {MAX_LENGTH:,} characters.")
    left, *right = re.split("==?", _with_placeholders(text, names))
    with suppress(LmteachError), np.errstate(all="ignore"):
        row = _linear(parse(f"({left}) - ({'='.join(right) if right else 0})"), len(names))
        if np.isfinite(row).all():
            return row
    raise LmteachError(
        f"{text!r} is not one linear equation in the coefficients. "
        'Write it like "b - a = 0" or "2 * a + b = 1", and give several as a list.'
    )


def _squeezed(words: str) -> str:
    return re.sub(r"[\s`]", "", words)


def _with_placeholders(text: str, names: list[str]) -> str:
    """Swap each coefficient's name, which may hold any symbols and spaces, for b0, b1 and so on."""
    keys, squeezed = [_squeezed(name) for name in names], _squeezed(text)
    longest_first = sorted((key for key in keys if key in squeezed), key=len, reverse=True)
    known = [r"\s*".join(map(re.escape, key)) + r"(?![^\W_])" for key in longest_first]

    def placeholder(match: re.Match[str]) -> str:
        if match["number"]:
            return f" {match[0]} "
        if keys.count(key := _squeezed(match[0])) != 1:
            raise _unknown(key, names)
        return f" b{keys.index(key)} "

    words = "|".join([*known, f"(?P<number>{_NUMBER})", r"[^-+*/()=<>,^:\s][^-+*/=]*"])
    swapped = re.sub(words, placeholder, text.replace("`", " "))
    return re.sub(f"( {_NUMBER} +)b", r"\1 * b", swapped)  # As in car, "2 a" is 2 * a.


def _linear(node: Node, size: int) -> Floats:
    row = np.zeros(size + 1)
    parts = [_linear(child, size) for child in node.children]
    if isinstance(node, Constant):
        row[-1] = node.value
    elif isinstance(node, Name) and node.name[1:].isdigit():
        row[int(node.name[1:])] = 1
    elif isinstance(node, Brackets | Prefix):
        row = -parts[0] if node.text.startswith("-") else parts[0]
    elif isinstance(node, Chain):
        row = parts[0]
        for operator, part in zip(node.operators, parts[1:], strict=True):
            if operator in ("+", "-"):
                row = row + part if operator == "+" else row - part
            elif operator in ("*", "/") and not part[:-1].any():
                row = row * part[-1] if operator == "*" else row / part[-1]
            else:
                row = row[-1] * part if operator == "*" and not row[:-1].any() else row * np.nan
    else:
        row[:] = np.nan
    return row
