"""Numbers, dates, logical values and text."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_series_equal

from lmteach.errors import LmteachError, LmteachWarning


def table(cells, sep=","):
    return f"n{sep}v\n" + "".join(f'{n}{sep}"{cell}"\n' for n, cell in enumerate(cells))


def days(*dates):
    return pd.to_datetime(list(dates), format="ISO8601").as_unit("us")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-2", "+3"], [1, -2, 3]),
        (["1.234", "1e-3", "0.30000000000000004"], [1.234, 0.001, 0.1 + 0.2]),
        (["1", "", "NA", "n/a", "#N/A", "."], [1, *5 * [np.nan]]),
        (["1", "."], [1, np.nan]),
        (["1.5", "3.25-"], [1.5, -3.25]),
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\xa0234,5", "1,250"], [1234.5, 1.25]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["−1.5", "２", "Inf"], [-1.5, 2, np.inf]),
        (["$1,200.50", "-$3"], [1200.5, -3]),
        (["1.5", "(2.50)", "3.25-"], [1.5, -2.5, -3.25]),
        (["(0.25)", "(0.31)"], ["(0.25)", "(0.31)"]),
        (["1", "2-", "(3)"], ["1", "2-", "(3)"]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["$1", "€2"], ["$1", "€2"]),
        (["0.5", "50%"], ["0.5", "50%"]),
        (["130", "007"], ["130", "007"]),
        (["12345678901234567", "1"], ["12345678901234567", "1"]),
        (["1.5", "7.1o", "2"], ["1.5", "7.1o", "2"]),
        (["1_0", "2"], ["1_0", "2"]),
        (["None", "null", "n/a", "NA", ""], ["None", "null", "n/a", np.nan, np.nan]),
        (["F", "T"], ["F", "T"]),
        (["TRUE", "false"], [True, False]),
        (["TRUE", ""], pd.array([True, None], dtype="boolean")),
        (["café", "cafe\u0301", " café\xa0"], 3 * ["café"]),
        (["=1+1", "<b>"], ["=1+1", "<b>"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["2024-02-01", ""], days("2024-02-01", None)),
        (["01/02/2024", "31/01/2024"], days("2024-02-01", "2024-01-31")),
        (["2/1/24", "1/31/24 1:05 PM"], days("2024-02-01", "2024-01-31 13:05")),
        (["01.02.2024", "02.03.2024"], days("2024-02-01", "2024-03-02")),
        (["01/01/2024", "01/02/2024"], ["01/01/2024", "01/02/2024"]),
        (["1-Jan-29", "1-Jan-30"], days("2029-01-01", "1930-01-01")),
        (["1 Feb 2024", "March 2, 2024"], days("2024-02-01", "2024-03-02")),
    ],
    ids=lambda value: ascii(value[0]),
)
def test_column(read, cells, expected):
    assert_series_equal(read(table(cells))["v"], pd.Series(expected, name="v"), check_exact=True)


@pytest.mark.parametrize(
    ("cells", "sep", "words"),
    [
        (["980", "1,234"], ",", "line 3, column 'v' has '1,234'.*decimal="),
        (["980", "1.234"], ";", "line 3, column 'v' has '1.234'"),
        ([*900 * ["980"], "1,234"], "\t", "line 902, column 'v' has '1,234'"),
        ([*900 * ["980"], "1.234"], ";", "line 902, column 'v' has '1.234'"),
        (["1.234", "2,5", "3.125"], ",", "line 2, column 'v' has '1.234'"),
    ],
)
def test_ambiguity_is_refused(read, cells, sep, words):
    with pytest.raises(LmteachError, match=words):
        read(table(cells, sep))


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["1.5", "2,5"], "line 3.*'2,5', but also '1.5'"),
        (["2024-01-31", "2024-02-30"], "line 3.*'2024-02-30'"),
        ([*(f"2024-01-1{day}" for day in range(5)), "soon"], "line 7.*'soon'"),
        (["31/01/2024", "01/31/2024"], "line 3.*'01/31/2024'"),
    ],
)
def test_a_faulty_column_stays_text(read, cells, words):
    with pytest.warns(LmteachWarning, match=words):
        assert read(table(cells, ";"))["v"].tolist() == cells


def test_other_columns_settle_the_mark(read):
    assert read("a;b;c\n0,5;1,234;1.234\n").iloc[0].tolist() == [0.5, 1.234, 1234]
    assert read('a,b\n0.5,"1,234"\n').iloc[0].tolist() == [0.5, 1234]


def test_levels_that_differ_only_in_case(read):
    with pytest.warns(LmteachWarning, match="'control' and 'Control'"):
        assert read(table(["control", "Control"]))["v"].nunique() == 2


def test_frame_can_be_edited(read):
    frame = read("g,n,day\n" + 200 * "a,1,2024-01-31\n")
    frame.loc[0] = ["b", 2, pd.Timestamp("2025-01-01")]
    frame["twice"] = 2 * frame["n"]
    assert frame.groupby("g")["twice"].sum().to_dict() == {"a": 398, "b": 4}


@pytest.mark.parametrize(("late", "value"), [("007", "007"), ("2,5", 2.5), ("word", "word")])
def test_a_late_cell_decides_the_type_of_its_column(read, late, value):
    assert read(table([*500 * ["12"], late, "12"], ";"))["v"][500] == value


@pytest.mark.parametrize("sep", ",\t ")
@pytest.mark.parametrize("label", ['say "hi"', '5"', 'a", b', '"'])
def test_a_quote_that_r_escapes_with_a_backslash(read, label, sep):
    escaped = label.replace('"', '\\"')
    text = f'"g"{sep}"y"\n"1"{sep}"{escaped}"{sep}2\n"2"{sep}"b"{sep}7\n'
    assert read(text).to_dict("list") == {"g": [label, "b"], "y": [2, 7]}


def test_a_backslash_may_end_a_quoted_cell(read):
    assert read(table(["C:\\data\\", "D:\\"]))["v"].tolist() == ["C:\\data\\", "D:\\"]


@pytest.mark.parametrize("note", [", b", " b", "", "b"])
def test_a_backslash_escapes_nothing_where_the_quotes_pair_up(read, note):
    frame = read(f'dir,n,note\n"C:\\a\\",1,"{note}"\n"C:\\b\\",2,"Lee, A"\n')
    assert frame.fillna("").to_dict("list") == {
        "dir": ["C:\\a\\", "C:\\b\\"],
        "n": [1, 2],
        "note": [note.strip(), "Lee, A"],
    }


def test_large_file_keeps_every_digit(read):
    values = np.random.default_rng(1).normal(size=(2000, 2)) * [1, 1e-9]
    text = pd.DataFrame(values, columns=["x", "y"]).to_csv(index=False)
    assert np.array_equal(read(text).to_numpy(), values)
