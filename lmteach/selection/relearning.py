"""Variables that learn from the data, such as a spline's knots, and how they learn from part of it.

A held-out row must play no part in the fit that predicts it, so it must not place a knot either.
"""

import copy
import warnings
from typing import Any

import numpy as np

from lmteach.arrays import Flags, Integers
from lmteach.errors import LmteachError, LmteachWarning, listing
from lmteach.formula.evaluate import evaluate
from lmteach.formula.frame import Frame
from lmteach.formula.syntax import Call, Node
from lmteach.formula.terms import Formula
from lmteach.formula.values import Numbers, as_factor, entries, not_finite, take_rows

_LEARN_ONLY_LEVELS = {"factor", "as.factor", "C", "ordered", "as.ordered", "droplevels", "relevel"}
_LEARN_ONLY_LEVELS |= {"as.numeric", "as.integer"}
_SHIFT_AND_RESCALE = {"poly", "scale"}
_LEARN_FROM_ORDER = {"ns", "bs", "cut", "median", "quantile", "min", "max"}


def variables_that_learn(source: Frame, is_searched: bool = False) -> list[str]:
    """The variables that would give other predictions, had they learnt from other rows.

    Centring and scaling usually change no prediction, but they can change what a search chooses.
    """
    formula = source.formula

    def matters(call: Call, name: str) -> bool:
        is_shift = call.function in _SHIFT_AND_RESCALE and call.text == name
        return is_searched or not (is_shift and _has_its_margins(formula, name))

    return [
        name
        for name in formula.inputs
        if any(matters(call, name) for call in _learning_calls(source, formula.variables[name]))
    ]


def _learning_calls(source: Frame, tree: Node) -> list[Call]:
    """The calls in an expression that learn numbers from the rows."""
    calls = [node for node in tree.walk() if isinstance(node, Call) and node.text in source.learnt]
    return [
        call
        for call in calls
        if call.function not in _LEARN_ONLY_LEVELS
        # Breaks that are listed, as in c(0, 5, 10), are not learnt.
        and not (call.function == "cut" and any(x.text[:2] == "c(" for x in call.children[1:2]))
    ]


def rows_that_share_a_fit(source: Frame, names: list[str]) -> Integers:
    """A group for each row. Whichever row of a group is left out, the variables learn the same.

    Rows with equal values are always alike. A knot or a quantile depends only on which side of it
    the left-out value lies, unless that value is next to it.
    """
    size, keys = len(source.index), []
    if source.complete is not None:  # The fit's own knots were placed by the dropped rows too.
        source = relearnt(source, names, np.ones(size, dtype=bool))
    columns = {name: source.fitted_column(name) for name in source.columns}
    for call in (c for x in names for c in _learning_calls(source, source.formula.variables[x])):
        if call.keywords[0] or len(_learning_calls(source, call)) > 1:
            return np.arange(size)
        with np.errstate(all="ignore"):
            x = entries(evaluate(source.formula, call.children[0], columns, {}, source.index))
        marks = np.unique(x)
        if call.short_name in _LEARN_FROM_ORDER:
            learnt = source.learnt[call.text]
            points: Any = getattr(learnt, "t", learnt)  # A spline keeps its knots in t.
            beside = np.append(marks.searchsorted(points), marks.searchsorted(points, "right") - 1)
            marks = np.unique(marks.take(beside, mode="clip"))
        keys.append(
            np.where(np.isnan(x), -1, marks.searchsorted(x) + marks.searchsorted(x, "right"))
        )
    groups = np.zeros(size, dtype=np.intp)
    for key in keys:
        groups = np.unique(groups * (2 * size + 2) + key, return_inverse=True)[1]
    return groups


def _has_its_margins(formula: Formula, name: str) -> bool:
    """Whether each term that holds a variable is also there without it, to absorb a shift in it."""
    terms = {frozenset(term) for term in formula.terms}
    if formula.intercept:
        terms.add(frozenset())
    return all(term - {name} in terms for term in terms)


def relearnt(source: Frame, names: list[str], training: Flags) -> Frame:
    """The same frame, in which the named variables have learnt from the training rows alone."""
    frame = copy.copy(source)
    frame.variables, frame.learnt = dict(source.variables), {}
    columns = {name: source.fitted_column(name) for name in source.columns}
    seen = {name: take_rows(column, training) for name, column in columns.items()}
    labels = source.index.take(training.nonzero()[0])
    # The row with the largest value always lies outside the knots that the others place.
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", LmteachWarning)
        for name in names:
            tree = source.formula.variables[name]
            evaluate(source.formula, tree, seen, frame.learnt, labels)
            value = evaluate(source.formula, tree, columns, frame.learnt, source.index)
            if (undefined := not_finite(value)).any():
                raise LmteachError(
                    f"{name} learns from the data. With some rows held out, it is undefined in "
                    f"these: {listing(source.index[undefined])}. Write out its breaks or "
                    "constants in the formula, as in cut(x, c(-Inf, 10, 20, Inf))."
                )
            if isinstance(value, Numbers) and value.logical:
                value = as_factor(value)
            frame.variables[name] = value
    return frame
