"""Random frames, written in every form that is read, come back the same."""

import csv
import gzip
import io
import tempfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from lmteach.tables.read import read_table

WORDS = ["clay", "sandy loam", "Zoë", "O'Neil", "a, b", "x;y", 'the "best"', "None", "Łódź", "B 2"]
CELLS = {
    "count": st.integers(-(10**9), 10**9),
    # An odd number of sixteenths has four decimals, so its mark is never in doubt.
    "measure": st.integers(-(10**7), 10**7).map(lambda n: (2 * n + 1) / 16),
    "level": st.sampled_from(WORDS),
    "flag": st.booleans(),
    "day": st.dates(pd.Timestamp("1901").date(), pd.Timestamp("2099").date()).map(pd.Timestamp),
}


@st.composite
def frames(draw):
    rows = draw(st.integers(2, 8))
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4))
    columns = {
        f"{kind}{j}": draw(st.lists(CELLS[kind], min_size=rows, max_size=rows))
        for j, kind in enumerate(kinds)
    }
    # No row of this column is near the sum or the mean of those above it.
    columns["y"] = [-(3.0**row) + 0.0625 for row in range(2, rows + 2)]
    frame = pd.DataFrame(columns).astype({c: "datetime64[us]" for c in columns if "day" in c})
    for name in frame.filter(like="measure"):
        frame.loc[draw(st.lists(st.integers(1, rows - 1), max_size=2)), name] = None
    # Only the first 200 rows are searched for the layout.
    return pd.concat(draw(st.sampled_from([1, 1, 1, 110])) * [frame], ignore_index=True)


def text(encoding="utf-8", title="", **options):
    return lambda frame: (title + frame.to_csv(index=False, **options)).encode(encoding)


def aligned(frame):
    quoted = frame.map(lambda x: '"' + x.replace('"', '\\"') + '"' if isinstance(x, str) else x)
    rows = [list(frame), *quoted.astype(object).to_numpy(na_value="NA")]
    return "\n".join("".join(f" {cell!s:>14}" for cell in row) for row in rows).encode()


def by_pandas(method, **options):
    def write(frame):
        getattr(frame, method)(file := io.BytesIO(), **options)
        return file.getvalue()

    return write


def ods(frame):
    def cell(value):
        if pd.isna(value):
            return "<table:table-cell/>"
        kind = "float" if type(value) in (int, float) else "string"
        stored = f'office:value="{value}"' if kind == "float" else ""
        shown = f"<text:p>{escape(str(value))}</text:p>"
        return f'<table:table-cell office:value-type="{kind}" {stored}>{shown}</table:table-cell>'

    rows = [list(frame), *frame.astype(object).to_numpy()]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="data">{body}</table:table>')
    return file.getvalue()


FORMS = {
    "comma": text(),
    "quoted": text(quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "semicolon": text("utf-8-sig", sep=";", decimal=",", date_format="%d.%m.%Y"),
    "tab": text("utf-16", sep="\t"),
    "bar": text(sep="|", na_rep="NA", date_format="%d %b %Y"),
    "title": text(title="Field trial, second year\n\n"),
    "spaces": text(sep=" ", na_rep="NA"),
    "spaces, title": text(
        sep=" ", na_rep="NA", decimal=",", title="Data of a trial in the field\n\n"
    ),
    "aligned": lambda frame: aligned(frame.astype(dict.fromkeys(frame.filter(like="day"), str))),
    "gzip": lambda frame: gzip.compress(text()(frame)),
    "xlsx": by_pandas("to_excel", index=False, startrow=2, startcol=1),
    "ods": ods,
}


def read_back(content, **options):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.txt")).write_bytes(content)
        return read_table(path, **options)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=10, deadline=None, derandomize=True)
@given(frames())
def test_frame_comes_back(form, frame):
    frame = frame.head(20) if form in ("xlsx", "ods") else frame
    assert_frame_equal(read_back(FORMS[form](frame)), frame, check_exact=True)


@pytest.mark.parametrize("sep", ", \t")
@pytest.mark.parametrize("corner", [False, ""], ids=["write.table", "write.csv"])
@settings(max_examples=10, deadline=None, derandomize=True)
@given(frames())
def test_row_names_come_back(sep, corner, frame):
    frame.index = [f"plot {row}" for row in frame.index]
    saved = frame.to_csv(sep=sep, na_rep="NA", index_label=corner, quoting=csv.QUOTE_NONNUMERIC)
    assert_frame_equal(read_back(saved.encode()), frame, check_exact=True)


@pytest.mark.parametrize("sep", ", \t;")
@settings(max_examples=10, deadline=None, derandomize=True)
@given(frames())
def test_frame_with_no_header_comes_back(sep, frame):
    frame.columns = [f"V{j + 1}" for j in range(frame.shape[1])]
    saved = text(sep=sep, na_rep="NA", header=False, quoting=csv.QUOTE_NONNUMERIC)(frame)
    assert_frame_equal(read_back(saved, header=False), frame, check_exact=True)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(frames())
def test_stata_file_comes_back(frame):
    frame = frame.drop(columns=frame.filter(like="flag").columns).head(20)
    saved = by_pandas("to_stata", write_index=False, version=118)(frame)
    assert_frame_equal(read_back(saved), frame, check_exact=True, check_dtype=False)


LEVELS = [
    list("ab"),
    ["poor", "average", "good"],
    ["20 - 29", "30 - 39"],
    ["Plot 1", "Plot 2"],
    WORDS,
]
COLUMNS = [
    lambda rng, n: rng.integers(0, rng.choice([2, 8, 100, 5000]), n),
    lambda rng, n: rng.exponential(rng.choice([3, 30]), n).astype(int),
    lambda rng, n: rng.normal(rng.choice([0, 50]), rng.choice([1, 10]), n).round(
        rng.choice([1, 2])
    ),
    lambda rng, n: np.arange(n) + rng.choice([1, 1990]),
    lambda rng, n: rng.choice(LEVELS[rng.integers(len(LEVELS))], n),
]


@pytest.mark.parametrize("count", [100, pytest.param(3000, marks=pytest.mark.sweep)])
def test_small_clean_tables_are_never_refused(read, count):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        rows, kinds = rng.integers(5, 51), rng.integers(len(COLUMNS), size=rng.integers(1, 6))
        frame = pd.DataFrame({f"x{j}": COLUMNS[kind](rng, rows) for j, kind in enumerate(kinds)})
        if len(kinds) > 1 and seed % 4 == 0:
            frame["x0"] = frame["x0"].mask(np.arange(rows) == rng.integers(rows))
        sep, decimal = [",.", ",.", ";,", "\t."][rng.integers(4)]
        saved = frame.to_csv(index=False, sep=sep, decimal=decimal)
        assert read(saved).equals(frame), saved
