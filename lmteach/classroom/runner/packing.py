"""Answers and working results as JSON: the only form in which anything leaves a submission.

An answer is flattened so that it can be compared. A result that the master will compute with has
to keep its shape, labels and levels. A fit travels as the arguments of `lm` that make it again,
even if statsmodels made it. Nothing is pickled, so unpacking runs no code of the student's.
"""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError
from lmteach.fit import Fit, lm
from lmteach.inference.covariance import Cluster, cluster
from lmteach.model.model import model_of
from lmteach.practice.plain import Plain

#: A formula, the data and the keywords, to pass to `lm`.
Arguments = tuple[str, Any, dict[str, Any]]
MOST_VALUES = 400_000
PATSY_FACTOR = re.compile(r"\bC\(\s*(\w+)\s*\)")
READY = b"lmteach worker ready\n"
MOST_REPLY_BYTES = 4_000_000
#: In place of a question's name, for the results that a notebook has once it has all run.
AT_THE_END = ""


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
        case _ if isinstance(value, fit_classes()):
            formula, data, options = _arguments_of(value)
            return {"fit": formula, "data": pack(data), "options": pack(options)}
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


def call_fingerprint(arguments: list[Any]) -> list[float]:
    """A few numbers that tell one call's arguments from another's."""
    numbers: list[float] = []
    for argument in arguments:
        try:
            values = np.nan_to_num(np.asarray(argument, float).ravel(), nan=np.pi)
        except (TypeError, ValueError):
            values = np.array(list(str(np.asarray(argument, object).tolist()).encode()), float)
        numbers += [values.size, float(values @ np.cos(np.arange(values.size)))]
    return numbers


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


def _arguments_of(fit: Any) -> Arguments:
    """The arguments that give this fit, or a `TypeError` if `lm` cannot give it."""
    if isinstance(fit, Fit):
        return _of_our_fit(fit)
    for translate in (_from_formula, _from_columns):
        with suppress(LmteachError, AttributeError, KeyError, ValueError):
            formula, data = translate(fit.model)
            weights = np.broadcast_to(fit.model.weights, len(data))
            options: dict[str, Any] = {} if (weights == 1).all() else {"weights": weights}
            if np.allclose(lm(formula, data, **options).residuals, fit.resid):
                return formula, data, options
    raise TypeError("not a least-squares fit")


def _of_our_fit(fit: Fit) -> Arguments:
    """The arguments as read from the fit, which may come from `lm`, `update` or `step`."""
    model = model_of(fit)
    source, weights = model.source, model.data_weights
    table = pd.DataFrame(source.originals, source.all_rows)
    if weights.column is not None:
        table[weights.column] = weights.array
    if not model.design.has_whole_terms:
        raise TypeError("not a formula's fit")
    if model.was_selected:  # A search keeps the rows of its largest model.
        weights = model.weights
        table = table if source.complete is None else table[source.complete]
    data: Any = table
    if source.matrices:
        data = dict(table.items())
        for name, suffixes in source.matrices:
            if all(name + suffix in data for suffix in suffixes):
                data[name] = pd.DataFrame({suffix: data.pop(name + suffix) for suffix in suffixes})
    values = weights.array if weights.are_given else None
    options = {"weights": weights.column or values, "contrasts": model.design.contrasts}
    return model.formula, data, options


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


def encode(value: Plain) -> object:
    """JSON has no sets, so sets and labelled values both say what they are.

    >>> decode(encode([{"a": 1.5}, frozenset({"b"})]))
    [{'a': 1.5}, frozenset({'b'})]
    """
    if isinstance(value, dict):
        return {"labelled": {name: encode(item) for name, item in value.items()}}
    if isinstance(value, frozenset):
        return {"set": [encode(item) for item in value]}
    return [encode(item) for item in value] if isinstance(value, list) else value


def decode(value: Any) -> Plain:
    """The reverse of `encode`. Anything that it would not have written is an error."""
    match value:
        case str() | int() | float():
            return value
        case list():
            return [decode(item) for item in value]
        case {"labelled": dict(items)}:
            return {name: decode(item) for name, item in items.items()}
        case {"set": list(items)}:
            return frozenset(decode(item) for item in items)
    raise ValueError("not an answer")
