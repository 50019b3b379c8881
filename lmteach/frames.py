"""Making a data frame quickly. The usual constructor's checks take as long as a small fit."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

PANDAS_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
# What pandas infers for text: object before version 3.
_TEXT: Any = pd.Index(["text"]).dtype


def text_array(cells: Sequence[Any]) -> Any:
    text = np.fromiter(cells, object, len(cells))
    if isinstance(_TEXT, np.dtype):
        return text
    return _TEXT.construct_array_type()._from_sequence(text, dtype=_TEXT)


@lru_cache(maxsize=64)
def _index(names: tuple[str, ...]) -> "pd.Index[str]":
    index: pd.Index[str] = pd.Index(text_array(names), copy=False)
    return index


def text_index(names: Sequence[str]) -> "pd.Index[str]":
    return _index(tuple(names)).copy()


def data_frame(columns: Mapping[str, Any], index: "pd.Index[Any] | None" = None) -> pd.DataFrame:
    """From columns of one length: arrays, which are copied, or lists of text."""
    arrays = [text_array(x) if isinstance(x, list) else x.copy() for x in columns.values()]
    if PANDAS_VERSION < (3, 0):
        return pd.DataFrame(dict(zip(columns, arrays, strict=True)), index)
    blocks = [
        (values[None] if isinstance(values, np.ndarray) else values, np.array([place]))
        for place, values in enumerate(arrays)
    ]
    rows = pd.RangeIndex(len(arrays[0])) if index is None else index
    create = import_module("pandas.api.internals").create_dataframe_from_blocks
    frame: pd.DataFrame = create(blocks, rows, text_index(list(columns)))
    return frame


def one_row(values: Mapping[str, float | str]) -> pd.DataFrame:
    return data_frame({k: [x] if isinstance(x, str) else np.array([x]) for k, x in values.items()})
