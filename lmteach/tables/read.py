"""Read the learner's own file: text, a workbook or a Stata file."""

import io
import os
import re
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any

import pandas as pd

from lmteach.errors import LmteachError, require_choice
from lmteach.habits import with_advice
from lmteach.tables.columns import typed_column
from lmteach.tables.delimited import text_grid
from lmteach.tables.grid import Options
from lmteach.tables.layout import read_grid
from lmteach.tables.source import decode, fetch
from lmteach.tables.values import Notation

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Before Stata 13, a file opened with its version, its byte order and a 1.
STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01")
SPSS_OR_R = (b"$FL2", b"$FL3", b"RDX2\n", b"RDX3\n", b"X\n\0\0")


@with_advice
def read_table(
    source: str | os.PathLike[str],
    sheet: str | int | None = None,
    *,
    sep: str | None = None,
    skip: int | Iterable[int] | None = None,
    na: str | float | list[str | float] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A text file, workbook or Stata file as a data frame, by path or address: R's `read.table`.

    The layout is taken from the file. Where that leaves a doubt, the refusal names the keyword
    that settles it:

    - `sheet`: a workbook sheet's name, or its position counted from 0.
    - `sep`: the character between cells, such as ";". " " stands for any run of spaces or tabs.
    - `skip`: a count of leading lines, or a list of line numbers from 1. Once it is given, no row
      is judged to be a title or a summary.
    - `na`: a further code for a missing value, such as "?", or a list of them.
    - `header`: False names the columns V1, V2 and so on. True accepts numbers as names.
    - `decimal`: "." or ",".
    - `dayfirst`: whether 03/04/2024 is in April.
    - `encoding`: a text file's encoding, such as "cp1250".

    >>> import lmteach as lt
    >>> from importlib.resources import files
    >>> lt.read_table(files("lmteach.data") / "cars.csv").shape
    (50, 2)
    """
    place = os.fspath(source) if isinstance(source, os.PathLike) else source
    if not isinstance(place, str):
        raise LmteachError(
            "read_table needs a file's path or web address, such as 'data.csv', "
            f"not a {type(place).__name__}."
        )
    if sep is not None and not (isinstance(sep, str) and re.fullmatch(r'[^"\n\r\0]', sep)):
        raise LmteachError(
            f'sep must be one character, such as ";", or " " for any run of spaces, not {sep!r}.'
        )
    require_choice("header", header, (True, False, None))
    require_choice("decimal", decimal, (".", ",", None))
    require_choice("dayfirst", dayfirst, (True, False, None))
    options = Options(sep, _skipped_lines(skip), _missing_codes(na), header, decimal, dayfirst)
    try:
        content, charset = fetch(place)
        name = re.split("[?#]", place)[0] if "://" in place else place
        suffix = PurePath(name.lower().removesuffix(".gz")).suffix
        if content.startswith(SPSS_OR_R) or suffix in (".rds", ".rda", ".rdata"):
            raise LmteachError(
                "It is an SPSS or R file. For SPSS, install pyreadstat and use pd.read_spss(path). "
                "For R, install pyreadr and use: table, *others = pyreadr.read_r(path).values()"
            )
        if content.startswith(WORKBOOK):
            from lmteach.tables.workbook import sheet_grid

            return read_grid(sheet_grid(content, sheet, options), options)
        if sheet is not None:
            raise LmteachError("It is not a workbook, so it has no sheets. Leave out sheet=.")
        if STATA.match(content):
            return _read_stata(content, options)
        text = decode(content, encoding or charset)
        return read_grid(text_grid(text, options, named_csv=suffix in (".csv", ".tsv")), options)
    except LmteachError as error:
        raise LmteachError(f"Cannot read {place[:300]}. {error}") from None


def _skipped_lines(skip: object) -> Collection[int] | None:
    """The line numbers that a count or a list stands for."""
    if skip is None:
        return None
    if isinstance(skip, Integral) and not isinstance(skip, bool) and int(skip) >= 0:
        return range(1, int(skip) + 1)
    lines: list[Any] = list(skip) if isinstance(skip, Iterable) else [None]
    if not all(isinstance(line, Integral) and int(line) > 0 for line in lines):
        raise LmteachError(
            "skip must be a count of leading lines, such as skip=2, or a list of line numbers "
            f"counted from 1, such as skip=[2, 3]. It cannot be {skip!r}."
        )
    return set(map(int, lines))


def _missing_codes(na: object) -> frozenset[str]:
    """The text of each code for a missing value."""
    if na is None:
        return frozenset()
    codes = list(na) if isinstance(na, list | tuple | set) else [na]
    if not all(isinstance(code, str | Real) for code in codes):
        raise LmteachError(f'na must be text or a list, such as na=["?", "-99"], not {na!r}.')
    return frozenset(str(code).strip() for code in codes)


def _read_stata(content: bytes, options: Options) -> pd.DataFrame:
    """The file's table. A column with a label for each of its values becomes a factor."""
    if options.skip or options.header is False:
        raise LmteachError("A Stata file has no lines or header row. Leave out skip= and header=.")
    try:
        # Stata's one-byte integers would overflow, and an ordered factor gets other contrasts.
        frame = pd.read_stata(io.BytesIO(content), preserve_dtypes=False, order_categoricals=False)
    except Exception as error:  # A damaged file fails in many ways.
        raise LmteachError(
            f"pandas could not read this Stata file ({' '.join(str(error).split())[:200]}). "
            "If its labels are at fault, use pd.read_stata(path, convert_categoricals=False)."
        ) from None
    lines, notation = range(1, len(frame) + 1), Notation([], ".", "")
    for name, column in frame.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = column.cat.categories
            if all(isinstance(level, str) for level in levels):
                frame[name] = column.cat.remove_categories(levels.intersection(list(options.na)))
                continue
        if len(frame) and column.dtype.kind != "M":
            cells = ["" if pd.isna(value) else str(value) for value in column]
            frame[name] = typed_column(str(name), cells, lines, notation, options)
    return frame
