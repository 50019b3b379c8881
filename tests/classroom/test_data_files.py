"""A released table comes back as the recipe drew it."""

import io

import numpy as np
import pandas as pd
import pytest

from lmteach.classroom.data_files import (
    class_text,
    find_in_class,
    from_text,
    to_text,
)

COLUMNS = {
    "whole": [1, -2, 2**60 + 1],
    "round": [1.0, 2.0, 3.0],
    "long": [0.1 + 0.2, 1e-300, np.nan],
    "single": np.array([0.1, 2, 3], "float32"),
    "gaps": pd.array([1, None, 3], "Int64"),
    "codes": ["007", "12", "1e3"],
    "words": ["NA", "None", ' né, "so"\nthere'],
    "written": ["5%", "$3", "2024-01-05"],
    "truth": [True, False, True],
    "true words": ["True", "False", "True"],
    "unknown": pd.array([True, None, False], "boolean"),
    "days": pd.to_datetime(["2024-01-05", None, "2024-03-04"]),
    "zoned": pd.date_range("2024-03-30", periods=3, tz="Europe/London"),
    "spans": pd.to_timedelta([1, 2, 36], unit="h"),
    "doses": pd.Categorical(["low", "high", None], ["low", "mid", "high"], ordered=True),
    "blocks": pd.Categorical([3, None, 1], [3, 2, 1]),
    "a, b": [1, 2, 3],
}


@pytest.mark.parametrize("names", [*([name] for name in COLUMNS), list(COLUMNS)], ids=str)
def test_a_table_keeps_its_values_and_types(names):
    table = pd.DataFrame({name: COLUMNS[name] for name in names})
    pd.testing.assert_frame_equal(from_text(to_text(table)), table, check_exact=True)


def test_an_ordinary_table_is_a_plain_csv_file():
    table = pd.DataFrame({"x": [1.5, np.nan], "n": [1, 2], "g": ["a", "b"]})
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(to_text(table))), table)


def test_a_row_that_looks_like_a_sum_is_a_row_in_files_old_and_new():
    rows = np.random.default_rng(0).integers(10, 99, (12, 3))
    table = pd.DataFrame([*rows, rows.sum(axis=0)], columns=["a", "b", "c"])
    for text in (to_text(table), table.to_csv(index=False, lineterminator="\n")):
        pd.testing.assert_frame_equal(from_text(text), table)


def test_the_cells_of_an_earlier_release_are_typed_as_they_were():
    table = from_text("code,day,ok,x,g\n007,2024-01-05,True,1.5, a\n012,2024-02-06,False,NA,b\n")
    assert [kind.kind for kind in table.dtypes] == ["O", "M", "b", "f", "O"]
    assert (table.code[0], table.g[0], table.x.count()) == ("007", "a", 1)


def test_an_id_that_two_students_share_gives_nobodys_data():
    text = class_text([({"1", "Lee"}, "first"), ({"2", "lee"}, "second")], "salt")
    assert [find_in_class(text, name) for name in ("1", "2", "lee")] == ["first", "second", None]
