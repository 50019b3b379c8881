"""Answers and working results as JSON: the only form in which anything leaves a submission.

An answer is flattened so that it can be compared. A result that the master will compute with has
to keep its shape, labels and levels. A fit travels as the arguments of `lm` that make it again,
even if statsmodels made it. Nothing is pickled, so unpacking runs no code of the student's.
"""

import json
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from lmteach.fit import Fit, lm
from lmteach.inference.covariance import Cluster, cluster
from lmteach.model.model import model_of
from lmteach.practice.plain import Plain, plain_data

MOST_VALUES = 400_000
PATSY_FACTOR = re.compile(r"\bC\(\s*(\w+)\s*\)")
READY = b"lmteach worker ready\n"
MOST_REPLY_BYTES = 4_000_000
#: In place of a question's name, for the results that a notebook has once it has all run.
AT_THE_END = ""
#: JSON has no sets. One travels under this label, which no answer has, as it holds a space.
A_SET = "a set"


def pack(value: Any) -> Any:
    """The JSON data for a value, or a `TypeError` if it is too large or not data.

    >>> unpack(pack(pd.Series([1.5, 2], index=["a", "b"]))).to_dict()
    {'a': 1.5, 'b': 2.0}
    """
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.size > MOST_VALUES:
        raise TypeError("too large")
    match value:
        case np.generic():
            return pack(value.item())
        case None | str() | int() | float():
            return value
        case np.ndarray():
            return {"array": value.tolist() if value.dtype.kind in "biuf" else pack(value.tolist())}
        case pd.DataFrame():
            columns = [[pack(name), _column(column)] for name, column in value.items()]
            return {"table": columns, "index": _labels(value.index)}
        case pd.Series():
            return {"series": _column(value), "index": _labels(value.index)}
        case Cluster():
            labels = value.labels
            return {"cluster": pack(labels if isinstance(labels, pd.Series) else list(labels))}
        case Fit():
            data, options = _arguments_of(value)
            return {"fit": value.formula, "data": pack(data), "options": pack(options)}
        case _ if isinstance(value, fit_classes()):
            return pack(_as_our_fit(value))
        case Mapping():
            return {"dict": [[pack(name), pack(item)] for name, item in value.items()]}
        case tuple():
            return {"tuple": pack(list(value))}
        case list() if len(value) <= MOST_VALUES:
            return [pack(item) for item in value]
    raise TypeError("not data")


def unpack(packed: Any) -> Any:
    """The reverse of `pack`. It can raise anything, and take any time, on data that are forged."""
    match packed:
        case None | str() | int() | float():
            return packed
        case list():
            return [unpack(item) for item in packed]
        case {"array": items}:
            return np.array(items)
        case {"table": columns, "index": index}:
            table = pd.DataFrame({unpack(name): _series(column) for name, column in columns})
            return table.set_axis(_index(index))
        case {"series": column, "index": index}:
            return _series(column).set_axis(_index(index))
        case {"fit": str(formula), "data": data, "options": options}:
            return lm(formula, unpack(data), **unpack(options))
        case {"cluster": labels}:
            return cluster(unpack(labels))
        case {"dict": items}:
            return {unpack(name): unpack(item) for name, item in items}
        case {"tuple": items}:
            return tuple(unpack(items))
    raise ValueError("not a result")


def call_fingerprint(*arguments: Any, **keywords: Any) -> str:
    """A few numbers that tell one call's arguments from another's, but not rounding errors."""
    parts = []
    for argument in (*arguments, *keywords.values()):
        try:
            values = np.nan_to_num(np.asarray(argument, float).ravel(), nan=np.pi)
        except (TypeError, ValueError):
            values = np.array(list(str(np.asarray(argument, object).tolist()).encode()), float)
        parts.append(f"{values.size} {values @ np.cos(np.arange(values.size)):.8e}")
    return " ".join(parts)


def _column(column: "pd.Series[Any]") -> dict[str, Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = [_cell(level) for level in column.cat.categories]
        return {"codes": column.cat.codes.tolist(), "levels": levels, "ordered": column.cat.ordered}
    if column.dtype.kind == "M":
        return {"dates": column.astype(str).tolist()}
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return {"values": column.tolist()}
    return {"values": [_cell(item) for item in column.tolist()]}


def _cell(item: object) -> Any:
    """A cell that is not plain data, such as an interval from `pd.cut`, travels as its text."""
    try:
        return None if item is pd.NA else pack(item)
    except TypeError:
        return str(item)


def _series(column: dict[str, Any]) -> "pd.Series[Any]":
    if "codes" in column:
        kind = pd.CategoricalDtype(unpack(column["levels"]), column["ordered"])
        return pd.Series(pd.Categorical.from_codes(column["codes"], dtype=kind))
    if "dates" in column:
        return pd.to_datetime(pd.Series(column["dates"]))
    return pd.Series(unpack(column["values"]))


def _labels(index: "pd.Index[Any]") -> dict[str, Any]:
    return _column(index.to_series()) | {"names": pack(list(index.names))}


def _index(labels: dict[str, Any]) -> Any:
    return pd.Index(_series(labels).tolist()).set_names(labels["names"])


def fit_classes() -> tuple[type, ...]:
    """Our class of fits, and that of statsmodels' regressions if they are in use."""
    regression = sys.modules.get("statsmodels.regression.linear_model")
    return (Fit, regression.RegressionResultsWrapper) if regression else (Fit,)


def _arguments_of(fit: Fit) -> tuple[Any, dict[str, Any]]:
    """The data and the keywords with which `lm` makes a fit again."""
    model = model_of(fit)
    source, weights = model.source, model.data_weights
    # `poly` and `bs` learn from the incomplete rows too.
    data: Any = pd.DataFrame(source.originals, source.all_rows)
    if model.was_selected:  # A search keeps the rows of its largest model.
        data, weights = fit.data, model.weights
    for name, suffixes in source.matrices:
        if all(name + suffix in data for suffix in suffixes):
            data = dict(data.items())
            data[name] = pd.DataFrame({suffix: data.pop(name + suffix) for suffix in suffixes})
    values = weights.array if weights.are_given else None
    return data, {"weights": values, "contrasts": model.design.contrasts}


def _as_our_fit(fit: Any) -> Fit:
    """A fit of statsmodels' made again by `lm`, or a `TypeError` if `lm` cannot make it."""
    for translate in (_from_formula, _from_columns):
        with suppress(AttributeError, KeyError, ValueError):
            formula, data = translate(fit.model)
            weights = np.broadcast_to(fit.model.weights, len(data))
            ours = lm(formula, data, weights=None if (weights == 1).all() else weights)
            if np.allclose(ours.residuals, fit.resid):
                return ours
    raise TypeError("not a least-squares fit")


def _from_formula(model: Any) -> tuple[str, pd.DataFrame]:
    """`C(soil)` becomes a categorical `soil`, so that the coefficients get the master's names."""
    table = model.data.frame.loc[model.data.row_labels]
    factors = dict.fromkeys(PATSY_FACTOR.findall(model.formula), "category")
    formula = PATSY_FACTOR.sub(r"\1", model.formula).replace("np.", "").replace("**", "^")
    return formula, table.astype(factors)


def _from_columns(model: Any) -> tuple[str, pd.DataFrame]:
    """The design matrix as a table, for a fit made from arrays or a formula that we cannot read."""
    table = pd.DataFrame(model.exog, model.data.row_labels, model.exog_names)
    is_constant = (table == 1).all()
    table = table.loc[:, ~is_constant]
    terms = ["1" if is_constant.any() else "0", *(f"`{name}`" for name in table)]
    table[model.endog_names] = model.endog
    return f"`{model.endog_names}` ~ {' + '.join(terms)}", table


def answer_slot(question: str, position: int) -> str:
    """The name of one hidden test's answer."""
    return f"{question} {position}"


def encode(answer: object) -> str:
    """An answer as plain data, in JSON.

    >>> decode(encode([{"a": 1.5}, {"b"}]))
    [{'a': 1.5}, frozenset({'b'})]
    """
    return json.dumps(plain_data(answer), default=lambda members: {A_SET: list(members)})


def decode(text: str) -> Plain:
    """The reverse of `encode`. Any text gives plain data of a bounded size, or raises."""
    return plain_data(json.loads(text, object_hook=lambda x: set(x[A_SET]) if A_SET in x else x))
