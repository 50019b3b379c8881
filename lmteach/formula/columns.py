"""A user's column, of any dtype → numbers or a factor."""

import datetime
import re
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import EPSILON, Floats
from lmteach.errors import LmteachError, listing, suggestion
from lmteach.formula.values import (
    Factor,
    Numbers,
    alphabetical,
    as_factor,
    label,
    with_baseline,
    with_levels,
)

Data = pd.DataFrame | Mapping[str, Any]
_LOOKS_NUMERIC = re.compile(
    r"\s*[-+−]?[$€£]?[.,]?\d(?:[\d.,]|[\s']\d{3})*(?:[eE][-+]?\d+)?\s*%?\s*"
)
_FEW_LEVELS = 10


def as_table(data: Data) -> pd.DataFrame:
    """A data frame, from one or from a dict of columns."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        data = data.to_dict()
    if not isinstance(data, Mapping):
        raise LmteachError(
            "The data must be a pandas data frame or a dict of columns, "
            f"not {type(data)}."
            " lt.read_table reads a file into one."
        )
    columns = {name: _flat(x, name) for name, x in data.items() if not np.isscalar(x)}
    sizes = {name: len(column) for name, column in columns.items()}
    if len(set(sizes.values())) > 1:
        described = listing([f"{name} has {size}" for name, size in sizes.items()])
        raise LmteachError(f"The columns differ in their number of rows: {described}.")
    labelled = {name: x.index for name, x in data.items() if isinstance(x, pd.Series)}
    index = next(iter(labelled.values()), pd.RangeIndex(max(sizes.values(), default=1)))
    if not all(index.equals(other) for other in labelled.values()):
        raise LmteachError(
            f"The Series {listing(labelled)} differ in their index, "
            "so their rows cannot be paired. "
            "Put them in one data frame first."
        )
    columns = {name: column.set_axis(index) for name, column in columns.items()}
    return pd.DataFrame({name: columns.get(name, x) for name, x in data.items()}, index=index)


def _flat(values: Any, name: str) -> "pd.Series[Any]":
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, np.ndarray) and values.ndim == 0:
        values = values.reshape(1)
    if isinstance(values, set | frozenset | Mapping) or getattr(values, "ndim", 1) != 1:
        raise LmteachError(f"{name} must be one column of values, such as a Series or a list.")
    return pd.Series(values)


def read_column(column: "pd.Series[Any]", name: str) -> Numbers | Factor:
    """Numbers become float64, dates count in days, and text or categories become a factor."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_categories(column.array)
    if dtype.kind in "fiub":
        if isinstance(dtype, np.dtype):
            array = np.asarray(column.values, dtype=float)
        else:
            array = column.to_numpy(dtype=float, na_value=np.nan)
        width, rounding = getattr(dtype, "itemsize", 8), EPSILON
        # A short float that holds only whole numbers has not been rounded.
        if dtype.kind == "f" and width < 8 and (np.abs(np.modf(array)[0]) > 0).any():
            rounding = float(np.finfo(f"f{width}").eps)
        return Numbers(array, dtype.kind == "b", rounding)
    if isinstance(dtype, pd.PeriodDtype):
        return _days(column.dt.start_time)
    if dtype.kind in "Mm":
        return _days(column)
    try:
        codes, distinct = column.array.factorize()
    except (TypeError, NotImplementedError):
        raise LmteachError(f"{name} must hold one number or word in each row.") from None
    return _from_objects(codes, np.asarray(distinct, dtype=object).tolist(), name)


def _from_categories(categorical: Any) -> Factor:
    categories = categorical.categories
    labels = [label(category) for category in categories.tolist()]
    ordered = bool(categorical.ordered) and not isinstance(categories, pd.IntervalIndex)
    factor = Factor(categorical.codes.astype(np.intp), labels, ordered)
    return with_levels(factor, list(dict.fromkeys(labels)))


def _days(column: "pd.Series[Any]") -> Numbers:
    elapsed: Any
    if column.dtype.kind == "m":
        elapsed = pd.to_timedelta(column).to_numpy("m8[ns]", na_value=np.timedelta64("NaT"))
    else:
        instants = pd.DatetimeIndex(pd.to_datetime(column, utc=True)).tz_localize(None)
        elapsed = instants.to_numpy() - np.datetime64(0, "s")
    return Numbers(elapsed / np.timedelta64(1, "D"))


def _from_objects(codes: Any, distinct: list[Any], name: str) -> Numbers | Factor:
    kinds = set(map(type, distinct))

    def all_are(kind: Any) -> bool:
        return all(issubclass(found, kind) for found in kinds)

    if kinds != {str}:
        if all_are(Real | Decimal | np.bool_):
            logical = bool(kinds) and all_are(bool | np.bool_)
            # Through Decimal, an integer too large for a float becomes infinite, and is refused.
            exact = [Decimal(x) if isinstance(x, int) else x for x in distinct]
            return Numbers(np.array([*exact, np.nan], dtype=float)[codes], logical)
        if all_are(datetime.date) or all_are(datetime.timedelta):
            convert: Any = pd.to_timedelta if all_are(datetime.timedelta) else _to_instants
            return Numbers(np.append(_days(pd.Series(convert(distinct))).array, np.nan)[codes])
        if any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
            raise LmteachError(f"{name} holds complex numbers. Use their real part or their size.")
        distinct = [label(value) for value in distinct]
    levels = sorted(set(distinct), key=alphabetical)
    return with_levels(Factor(codes, distinct, is_text=True), levels)


def _to_instants(dates: list[Any]) -> Any:
    return pd.to_datetime(dates, utc=True)


def refuse_disguised_numbers(factor: Factor, name: str, index: "pd.Index[Any]") -> None:
    """Stop a column of numbers that a stray word has turned into text from becoming a factor."""
    looks_numeric = [bool(_LOOKS_NUMERIC.fullmatch(level)) for level in factor.levels]
    if not any(looks_numeric):
        return
    numeric = np.array(looks_numeric)
    counts = np.bincount(factor.codes[factor.codes >= 0], minlength=len(numeric))
    rows, words = counts.sum(), counts[~numeric].sum()
    varied = numeric.sum() > max(_FEW_LEVELS, (~numeric).sum())
    advice = f"If its values really are groups, write factor({name})."
    if words and (varied or words <= rows / 5 or (words == 1 and rows > 2)):
        row = np.flatnonzero(~numeric[factor.codes] & (factor.codes >= 0))[0]
        raise LmteachError(
            f"{name} looks numeric, but row {index[row]} holds {factor.levels[factor.codes[row]]!r}"
            f"{f' ({words} cells are not numbers)' if words > 1 else ''}. "
            f"Correct that, or make it missing, and convert the column with pd.to_numeric. {advice}"
        )
    are_codes = all(level.strip().isdigit() for level in factor.levels)
    if not words and ((varied and not are_codes) or len(numeric) > max(2, rows / 2)):
        raise LmteachError(
            f"{name} holds numbers stored as text, such as {factor.levels[0]!r}. "
            f"Convert the column with pd.to_numeric. {advice}"
        )


def numbers_of(values: Any, name: str) -> Floats:
    """Any list, array or Series as floats, with NaN where a value is missing."""
    column = _flat(values, name)
    value = read_column(column, name)
    if isinstance(value, Numbers):
        return value.array
    if value.is_text:
        refuse_disguised_numbers(value, name, column.index)
    raise LmteachError(f"{name} must be numeric, but it holds the levels {listing(value.levels)}.")


def to_categorical(factor: Factor) -> "pd.Categorical[Any]":
    return pd.Categorical.from_codes(factor.codes, pd.Index(factor.levels), factor.ordered)


def read_weights(weights: Any, table: pd.DataFrame) -> Floats:
    """One weight for each row, from a column's name or from values. NaN drops the row."""
    if isinstance(weights, str):
        if weights not in table.columns:
            advice = suggestion(weights, table.columns, "columns")
            raise LmteachError(f"The data has no column {weights!r} for the weights. {advice}")
        weights = table[weights]
    values = numbers_of(weights, "weights").copy()
    if len(values) != len(table):
        raise LmteachError(f"There are {len(values)} weights for {len(table)} rows.")
    if isinstance(weights, pd.Series) and not weights.index.equals(table.index):
        raise LmteachError(
            "The weights and the data differ in their index, so their rows cannot be paired. "
            "Put the weights in the data frame, and name that column."
        )
    if (wrong := (values < 0) | np.isinf(values)).any():
        raise LmteachError(
            f"The weights are negative or infinite in these rows: {listing(table.index[wrong])}."
        )
    return values


def relevel(series: Any, ref: object) -> "pd.Series[Any]":
    """A categorical Series whose first level, the baseline, is `ref`. R's `relevel`.

    >>> list(relevel(pd.Series(["chow", "hf", "chow"]), "hf").cat.categories)
    ['hf', 'chow']
    """
    column = _flat(series, "series")
    factor = as_factor(read_column(column, "series"))
    levels = with_baseline(factor, ref)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        # The values keep their own type, so that a comparison with 6 or True still works.
        present, first_rows = np.unique(factor.codes, return_index=True)
        values = {
            factor.levels[c]: column.iloc[i]
            for c, i in zip(present, first_rows, strict=True)
            if c >= 0
        }
    else:
        values = {label(category): category for category in column.cat.categories}
    levels = [level for level in levels if level in values]
    categories = pd.Index([values[level] for level in levels])
    categorical = pd.Categorical.from_codes(with_levels(factor, levels).codes, categories)
    return pd.Series(categorical, index=column.index, name=column.name)
