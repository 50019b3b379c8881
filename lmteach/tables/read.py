"""Read the learner's own CSV, TSV or xlsx file."""

import os

import pandas as pd

from lmteach.errors import LmteachError
from lmteach.tables.delimited import read_delimited
from lmteach.tables.source import fetch
from lmteach.tables.text import decode

ZIP_SIGNATURE = b"PK\x03\x04"


def read_table(path_or_url: str | os.PathLike[str], sheet: str | int | None = None) -> pd.DataFrame:
    """A CSV, TSV or xlsx file as a data frame: R's `read.csv`, with no options to get right.

    The separator, decimal mark, encoding and header row are taken from the file. Whatever could be
    read in two ways is refused, with its line. `sheet` is a workbook sheet's name, or its position
    counted from 0.

    >>> from importlib.resources import files
    >>> read_table(files("lmteach.data") / "cars.csv").shape
    (50, 2)
    """
    source = os.fspath(path_or_url) if isinstance(path_or_url, os.PathLike) else path_or_url
    if not isinstance(source, str):
        raise LmteachError(
            "read_table needs a file's path or web address, such as 'data.csv', "
            f"not a {type(source).__name__}."
        )
    try:
        content = fetch(source)
        if content.startswith(ZIP_SIGNATURE):
            from lmteach.tables.workbook import read_workbook

            return read_workbook(content, sheet)
        if sheet is not None:
            raise LmteachError("It is not an xlsx workbook, so it has no sheets. Leave out sheet=.")
        return read_delimited(decode(content))
    except LmteachError as error:
        raise LmteachError(f"Cannot read {source[:300]}. {error}") from None
