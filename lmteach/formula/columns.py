"""A user's column, of any dtype, as numbers or a factor. Numbers stored as text are refused."""

import datetime
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from lmteach.arrays import EPSILON, Floats, Integers
from lmteach.errors import LmteachError, listing
from lmteach.formula.from_polars import from_polars
from lmteach.formula.matrices import spread_matrices
from lmteach.formula.syntax import quote_name
from lmteach.formula.values import (
    Factor,
    Numbers,
    alphabetical,
    as_factor,
    label,
    with_baseline,
    with_levels,
)
from lmteach.tables.values import is_number, looks_like_date

Data = pd.DataFrame | Mapping[str, Any]


def as_table(data: Data) -> pd.DataFrame:
    """A pandas data frame, from one, from a polars frame or from a dict of columns."""
    data = from_polars(data)
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        data = {str(name): value for name, value in data.items()}
    if not isinstance(data, Mapping):
        raise LmteachError(
            f"The data must be a data frame or a dict of columns, not {type(data)}. "
            "lt.read_table reads a file into one."
        )
    data = spread_matrices(data)
    columns = {name: as_series(x, name) for name, x in data.items() if not np.isscalar(x)}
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


def as_series(values: Any, name: str) -> "pd.Series[Any]":
    values = from_polars(values)
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, np.ndarray) and values.ndim == 0:
        values = values.reshape(1)
    if isinstance(values, set | frozenset | Mapping) or getattr(values, "ndim", 1) != 1:
        raise LmteachError(f"{name} must be one column of values, such as a Series or a list.")
    return pd.Series(values)


def read_column(column: ExtensionArray, name: str) -> Numbers | Factor:
    """Numbers become float64, dates count in days, and text or categories become a factor."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_categories(column)
    if dtype.kind in "fiub":
        if isinstance(column, pd.arrays.NumpyExtensionArray):
            array = np.asarray(column, dtype=float)
        else:
            array = column.to_numpy(dtype=float, na_value=np.nan)
        width, rounding = getattr(dtype, "itemsize", 8), EPSILON
        # A short float that holds only whole numbers has not been rounded.
        if dtype.kind == "f" and width < 8 and (np.abs(np.modf(array)[0]) > 0).any():
            rounding = float(np.finfo(f"f{width}").eps)
        return Numbers(array, dtype.kind == "b", rounding)
    if isinstance(dtype, pd.PeriodDtype):
        return _days(pd.Series(column).dt.start_time)
    if dtype.kind in "Mm":
        return _days(pd.Series(column))
    try:
        codes, distinct = column.factorize()
    except (TypeError, NotImplementedError):
        raise LmteachError(f"{name} must hold one number or word in each row.") from None
    return _from_objects(codes, np.asarray(distinct, dtype=object).tolist(), name)


def _from_categories(categorical: Any) -> Factor:
    categories = categorical.categories
    labels = [label(category) for category in categories.tolist()]
    ordered = bool(categorical.ordered) and not isinstance(categories, pd.IntervalIndex)
    factor = Factor(categorical.codes.astype(np.intp), labels, ordered)
    return with_levels(factor, list(dict.fromkeys(labels)))


def _days(column: "pd.Series[Any]", codes: Integers | slice = slice(-1)) -> Numbers:
    """Dates or durations in days. `codes` picks one for each row, and its -1 is missing."""
    elapsed: Any
    if column.dtype.kind == "m":
        elapsed = pd.to_timedelta(column).to_numpy("m8[ns]", na_value=np.timedelta64("NaT", "ns"))
    else:
        instants = pd.DatetimeIndex(pd.to_datetime(column, utc=True)).tz_localize(None)
        elapsed = instants.to_numpy() - np.datetime64(0, "s")
    days = np.append(elapsed / np.timedelta64(1, "D"), np.nan)
    return Numbers(days[codes], is_date=column.dtype.kind == "M")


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
        if all_are(datetime.date):
            return _days(pd.Series(pd.to_datetime(distinct, utc=True)), codes)
        if all_are(datetime.timedelta):
            return _days(pd.Series(pd.to_timedelta(distinct)), codes)
        if any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
            raise LmteachError(f"{name} holds complex numbers. Use their real part or their size.")
        distinct = [label(value) for value in distinct]
    levels = sorted(set(distinct), key=alphabetical)
    return with_levels(Factor(codes, distinct, is_text=True), levels)


def dates_from_text(text: Factor, name: str) -> Numbers:
    try:
        return _days(pd.Series(pd.to_datetime(text.levels, format="ISO8601", utc=True)), text.codes)
    except ValueError:
        problem = f'{name} needs dates such as "2024-01-31", not {listing(text.levels)}.'
        raise LmteachError(problem) from None


def numbers_of(values: Any, name: str) -> Floats:
    """Any list, array or Series as floats, with NaN where a value is missing."""
    column = as_series(values, name)
    value = read_column(column.array, name)
    if isinstance(value, Numbers):
        return value.array
    if value.is_text:
        refuse_disguised_text(value, name, column.index)
    raise LmteachError(f"{name} must be numeric, but it holds the levels {listing(value.levels)}.")


def column_for_rows(values: Any, index: "pd.Index[Any]", name: str) -> "pd.Series[Any]":
    """Values that the user gave beside the data, one for each of its rows."""
    column = as_series(values, name)
    if len(column) != len(index):
        raise LmteachError(f"There are {len(column)} {name} for {len(index)} rows.")
    if isinstance(values, pd.Series) and not values.index.equals(index):
        raise LmteachError(
            f"The {name} and the data differ in their index, so their rows cannot be paired. "
            f"Put the {name} in the data frame, and take them from there."
        )
    return column


_MARKS_A_GAP = re.compile(r"\W*|\W*(?:n\W?[ad]\W?|nan|null|missing|unknown)\s*|#.*", re.IGNORECASE)
_FEW_LEVELS = 10


def refuse_disguised_text(factor: Factor, name: str, index: "pd.Index[Any]") -> None:
    """Refuse a text column that would get a coefficient for each of its numbers or dates."""
    if any(map(_looks_like_a_value, factor.levels)):
        _refuse_dates(factor, name)
        _refuse_numbers(factor, name, index)


@lru_cache(maxsize=4096)
def _looks_like_a_value(level: str) -> bool:
    return is_number(level) or looks_like_date(level)


def _if_groups(name: str) -> str:
    return f"If its values really are groups, write factor({quote_name(name)})."


def _refuse_dates(factor: Factor, name: str) -> None:
    """Refuse dates as text. A few that many rows share, as for three visits, pass as groups."""
    dates = [level for level in factor.levels if looks_like_date(level)]
    are_many = len(dates) > min(_FEW_LEVELS, np.count_nonzero(factor.codes >= 0) / 2)
    if are_many and 2 * len(dates) > len(factor.levels):
        raise LmteachError(
            f"{name} holds dates stored as text, such as {dates[0]!r}. Read the file again with "
            "lt.read_table(..., dayfirst=True) or dayfirst=False, or convert the column with "
            f"pd.to_datetime. {_if_groups(name)}"
        )


def _refuse_numbers(factor: Factor, name: str, index: "pd.Index[Any]") -> None:
    """Refuse numbers as text. A few equally common doses, as "control", "10" and "20", pass."""
    numeric = np.array([is_number(level) for level in factor.levels])
    if not numeric.any():
        return
    counts = np.bincount(factor.codes[factor.codes >= 0], minlength=len(numeric))
    words = [factor.levels[k] for k in np.flatnonzero(~numeric)]
    cells, stray_cells = counts[numeric].sum(), counts[~numeric].sum()
    many = numeric.sum() > max(_FEW_LEVELS, len(words))
    seldom_repeat = numeric.sum() > max(2, cells / 2, len(words))
    if not words:
        if seldom_repeat or (many and not all(level.strip().isdigit() for level in factor.levels)):
            raise LmteachError(
                f"{name} holds numbers stored as text, such as {factor.levels[0]!r}. "
                f"Convert the column with pd.to_numeric. {_if_groups(name)}"
            )
        return
    are_rare = counts[~numeric].max() < max(2, counts[numeric].mean() / 2) and stray_cells < cells
    if many or seldom_repeat or are_rare or all(map(_MARKS_A_GAP.fullmatch, words)):
        row = np.flatnonzero(~numeric[factor.codes] & (factor.codes >= 0))[0]
        word = factor.levels[factor.codes[row]]
        more = f" ({stray_cells} cells are not numbers)" if stray_cells > 1 else ""
        raise LmteachError(
            f"{name} looks numeric, but row {index[row]} holds {word!r}{more}. Correct that, or "
            "make it missing, and convert the column with pd.to_numeric. If it marks a gap, read "
            f"the file with lt.read_table(..., na={word!r}). {_if_groups(name)}"
        )


def relevel(series: Any, ref: object) -> "pd.Series[Any]":
    """A categorical Series whose first level, the baseline, is `ref`. R's `relevel`.

    >>> import pandas as pd
    >>> import lmteach as lt
    >>> list(lt.relevel(pd.Series(["chow", "hf", "chow"]), "hf").cat.categories)
    ['hf', 'chow']
    """
    column = as_series(series, "series")
    factor = as_factor(read_column(column.array, "series"))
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
