"""The files that carry students' data: one student's table, and the whole class's.

A table is a CSV file with its headings and text in quotes. If pandas would read it with other
types than the recipe gave it, as it would the code "007", a first line states the types.
"""

import csv
import hashlib
import io
import json
import re
import tempfile
import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

from lmteach.errors import LmteachError
from lmteach.tables.read import read_table

TYPES_LINE = "# lmteach column types: "
TYPES = re.compile(rf"\A{TYPES_LINE}(.*)\n")
#: Releases 0.1.0 and 0.2.0 quoted a heading only if it held a comma, a quote or a line break.
QUOTED_HEADING = re.compile(r'"[^",\r\n]*"[,\r\n]')
#: This makes each guess at an id slow, so that it is costly to work out who is in a class.
HASH_ROUNDS = 20_000


def identity(student_id: str) -> str:
    """An id in the form in which ids are compared: `Ab12` and `ab12` are one student."""
    return unicodedata.normalize("NFC", student_id.strip()).casefold()


def to_text(table: pd.DataFrame) -> str:
    """The text of a data file, from which `from_text` gives back the same values and types.

    >>> from_text(to_text(pd.DataFrame({"code": ["007", "12"]}))).code.tolist()
    ['007', '12']
    """
    table = table.rename(columns=str).reset_index(drop=True).infer_objects()
    if not table.columns.is_unique:
        raise LmteachError("The columns of a recipe's table must have different names.")
    types = {name: _type_of(column) for name, column in table.items()}
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.rename_categories(types[name][1])
    text = table.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    if QUOTED_HEADING.match(text) and from_text(text).equals(table):
        return text
    return f"{TYPES_LINE}{json.dumps(types)}\n{text}"


def from_text(text: str) -> pd.DataFrame:
    """The table in a data file's text. Only an empty cell is missing."""
    types = {}
    if stated := TYPES.match(text):
        types, text = json.loads(stated[1]), text[stated.end() :]
    elif not QUOTED_HEADING.match(text):
        return _from_earlier_release(text)
    table = pd.read_csv(
        io.StringIO(text),
        dtype=str if types else None,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    for name, kind in zip(table, types.values(), strict=False):
        table[name] = _as_type(table[name], kind)
    return table


def _type_of(column: "pd.Series[Any]") -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = pd.Series(column.cat.categories)
        return [_type_of(levels), levels.astype(str).tolist(), bool(column.cat.ordered)]
    if pd.api.types.infer_dtype(column) == "boolean":
        return "boolean" if column.dtype != bool else "bool"
    if column.dtype == object and pd.api.types.infer_dtype(column) == "date":
        return "datetime64[us]"
    return str(column.dtype) if column.dtype.kind in "iufMm" else "text"


def _as_type(column: "pd.Series[Any]", kind: Any) -> "pd.Series[Any]":
    if isinstance(kind, list):
        of_levels, levels, ordered = kind
        values = pd.Index(_as_type(pd.Series(levels), of_levels))
        codes = pd.Index(levels).get_indexer(pd.Index(column))
        return pd.Series(pd.Categorical.from_codes(codes, values, ordered))
    if kind in ("bool", "boolean"):
        column = column.map({"True": True, "False": False})
    return column if kind == "text" else column.astype(kind)


def _from_earlier_release(text: str) -> pd.DataFrame:
    """These files state no types. Their layout is known, and their cells are typed as they were."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        path.write_bytes(text.encode())
        return read_table(path, skip=0, header=True, decimal=".", encoding="utf-8")


def class_text(students: list[tuple[set[str], str]], salt: str) -> str:
    """The file of a class, from each student's ids and data.

    It holds only hashes of the ids, in an order that says nothing of the roster's.
    """
    entries = [(sorted({_hashed(name, salt) for name in ids}), data) for ids, data in students]
    return json.dumps({"salt": salt, "students": sorted(entries)})


def find_in_class(text: str, student_id: str) -> str | None:
    """One student's data from the file of a class, or None unless just one student has this id."""
    content = json.loads(text)
    wanted = _hashed(student_id, content["salt"])
    found = [data for hashes, data in content["students"] if wanted in hashes]
    return found[0] if len(found) == 1 else None


def _hashed(name: str, salt: str) -> str:
    text = identity(name).encode()
    return hashlib.pbkdf2_hmac("sha256", text, salt.encode(), HASH_ROUNDS, 12).hex()
