"""One variable's tree → its values. Names come from the data alone."""

import difflib
from collections.abc import Callable, Mapping
from functools import cache
from inspect import Signature, signature
from typing import Any

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError, listing, subject
from lmteach.formula.functions import FUNCTIONS
from lmteach.formula.operators import (
    Learn,
    Operand,
    apply_operator,
    apply_prefix,
    constant,
    numeric,
)
from lmteach.formula.syntax import Call, Chain, Constant, Matrix, Name, Node, Prefix
from lmteach.formula.terms import Formula
from lmteach.formula.values import Basis, Factor, Numbers, Value, entries, is_missing, not_finite
from lmteach.habits import advice

CONSTANTS = {"pi": np.pi, "np.pi": np.pi, "True": True, "False": False, "Inf": np.inf}
CONSTANTS["np.inf"] = np.inf
# What calls such as mean(x) and poly(x, 2) took from the fitted data, by the call's text.
Learnt = dict[str, Any]


def evaluate(
    formula: Formula,
    tree: Node,
    columns: Mapping[str, Numbers | Factor],
    learnt: Learnt,
    index: "pd.Index[Any]",
) -> Value:
    """The values of an expression in the formula, such as log(x)."""

    def value_of(node: Node) -> Operand:
        if isinstance(node, Name):
            return columns[node.name] if node.name in columns else constant(CONSTANTS[node.name])
        if isinstance(node, Constant):
            return constant(node.value)
        operands = [value_of(child) for child in node.children]

        def learn(compute: Callable[[], Any]) -> Any:
            if node.text not in learnt:
                _refuse_undefined(node.children[0], operands[0], columns, index)
                learnt[node.text] = compute()
            return learnt[node.text]

        outer = subject.set(f"In {node.text[:200]}: ")
        try:
            return _apply(node, operands, learn)
        except LmteachError as error:
            raise formula.error(f"{subject.get()}{error}", node) from None
        finally:
            subject.reset(outer)

    value = value_of(tree)
    if isinstance(value, list) or not entries(value).ndim:
        raise formula.error(f"{tree.text[:200]} does not give one value for each row.", tree)
    return value


def refuse_unknown_functions(formula: Formula) -> None:
    # Inner calls come first: in C(g, Treatment()), the advice should be about Treatment().
    for node in reversed(formula.calls):
        if node.function not in FUNCTIONS:
            instead = advice(node.function, "formula") or _respelling(node.function)
            raise formula.error(f"A formula cannot call {node.function}(). {instead}", node)
        for argument in node.children[1:] if node.function == "C" else ():
            if ours := advice(argument.text, "formula"):
                raise formula.error(f"C() takes no {argument.text}. {ours}", argument)


def _respelling(function: str) -> str:
    """Advice for an unknown function. A match must be close, or `lag` would be taken for `log`."""
    names = {name.casefold(): name for name in FUNCTIONS}
    plain = function.casefold().removeprefix("numpy.").removeprefix("math.")[:100]
    if nearest := difflib.get_close_matches(plain, names, n=1, cutoff=0.86):
        return f"Did you mean {names[nearest[0]]!r}?"
    return "Add what it would compute to the data as a new column, and use that column."


def undefined_rows(text: str, value: Value, rows: "pd.Index[Any]") -> LmteachError:
    problem = (
        "undefined, outside its levels," if isinstance(value, Factor) else "infinite or undefined"
    )
    return LmteachError(
        f"{text} is {problem} in {len(rows)} of the rows: {listing(rows)}. "
        "Change the term, or correct those values. Leaving out valid rows can bias the fit."
    )


def _refuse_undefined(
    node: Node, value: Operand, columns: Mapping[str, Numbers | Factor], index: "pd.Index[Any]"
) -> None:
    """Refuse gaps that a transform made, which a mean would skip as if they were missing."""
    if isinstance(value, Numbers) and value.array.ndim and (broken := not_finite(value)).any():
        for part in node.walk():
            if isinstance(part, Name) and part.name in columns:
                broken &= ~is_missing(columns[part.name])
        if broken.any():
            raise undefined_rows(node.text, value, index[broken])


def _apply(node: Node, operands: list[Operand], learn: Learn) -> Operand:
    if isinstance(node, Prefix):
        return apply_prefix(node.operator, operands[0])
    if isinstance(node, Matrix):
        columns = [numeric(operand) for operand in operands]
        rounding = max(column.rounding for column in columns)
        return Basis(np.array([x.array for x in columns]), "matrix", node.suffixes, rounding)
    if isinstance(node, Call):
        return _call(node, operands, learn)
    result = operands[0]
    if isinstance(node, Chain):
        for operator, operand in zip(node.operators, operands[1:], strict=True):
            result = apply_operator(operator, result, operand)
    return result


@cache
def _signature(function: str) -> Signature:
    return signature(FUNCTIONS[function])


def _call(node: Call, operands: list[Operand], learn: Learn) -> Operand:
    pairs = list(zip(node.keywords, operands, strict=True))
    unnamed = [operand for keyword, operand in pairs if not keyword]
    named = {keyword.replace(".", "_"): operand for keyword, operand in pairs if keyword}
    try:
        if len(unnamed) + len(named) < len(operands):
            raise TypeError("an argument is given twice")
        _signature(node.function).bind(learn, *unnamed, **named)
    except TypeError as error:
        parameters = list(_signature(node.function).parameters)[1:]
        known = ", ".join(parameters).replace("_", ".").replace("more", "...")
        raise LmteachError(f"{error}. It takes {node.function}({known}).") from None
    return FUNCTIONS[node.function](learn, *unnamed, **named)
