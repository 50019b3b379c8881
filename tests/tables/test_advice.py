"""Each refusal names a keyword, and typing it gives the right frame."""

import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lmteach.errors import LmteachError, LmteachWarning

FILES = Path(__file__).parent / "files"
KEYWORD = re.compile(r'\b(sep|skip|header|decimal|encoding)=(\[[\d, ]*\]|\d+|True|False|"[^"]+")')
ROWS = "2,4\n3,9\n4,16\n5,25\n"
XY = {"x": [2, 3, 4, 5], "y": [4, 9, 16, 25]}
GXY = {"g": list("abcd"), **XY}
LABELLED = "g,x,y\na,2,4\nb,3,9\nc,4,16\nd,5,25\n"


def offered(message):
    return [{name: ast.literal_eval(value)} for name, value in KEYWORD.findall(str(message))]


def advice(read, content, **options):
    with pytest.raises(LmteachError) as refusal:
        read(content, **options)
    return offered(refusal.value)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (ROWS, {"V1": XY["x"], "V2": XY["y"]}),
        ("Ann,1,2\nBo,3,4\n", {"V1": ["Ann", "Bo"], "V2": [1, 3], "V3": [2, 4]}),
        ("a,2000\nb,3500\n", {"V1": ["a", "b"], "V2": [2000, 3500]}),
        ("?,2\n1,3\n4,5\n", {"V1": ["?", "1", "4"], "V2": [2, 3, 5]}),
        ("p,x\ne,x\np,b\n", {"V1": ["p", "e", "p"], "V2": ["x", "x", "b"]}),
        ("  58  115\n  59  117\n", {"V1": [58, 59], "V2": [115, 117]}),
        ("x,y\nkg,cm\n" + ROWS, XY),
        ("x y\n--- ---\n" + ROWS.replace(",", " "), XY),
        ('x,y\n"How much,\nin all?",Why?\n"{""Id"":1}","{""Id"":2}"\n' + ROWS, XY),
        ("x,y\n" + ROWS + "14,54\n", XY),
        ("x,y\n" + ROWS + "3.5,13.5\n", XY),
        ("A title\n\nx,y\n(kg),(cm)\n" + ROWS + "14,54\n", XY),
        (LABELLED + "Yhteensä,14,54\n", GXY),
        (LABELLED + "Min,2,4\nMax,5,25\nMean,3.5,13.5\nSD,1.3,9.1\n", GXY),
        (LABELLED + "\nAntal,4,4\nMedel,3.5,13.5\n", GXY),
        (LABELLED.replace("a,", "Total,14,54\na,"), GXY),
        (LABELLED.replace("c,", "Total,5,13\nc,") + "Total,9,41\n", GXY),
        ("x,y\n" + ROWS + "End\n", XY),
        ("g,x,y\nYear,2010,2020\n" + LABELLED[6:], GXY),
        (LABELLED + "Sub-total,14,54\n", GXY),
        (LABELLED + "Grand Count,4,4\n", GXY),
        ("g,y\na,4\nb,9\nc,16\nd,25\n,54\n", {"g": GXY["g"], "y": XY["y"]}),
        ("x,y\n2019,2020\n" + ROWS, XY),
        ("g,x,y\n,2019,2019\n" + LABELLED[6:], GXY),
        (LABELLED.replace("c,", "ab Average,2.5,6.5\nc,") + "cd Average,4.5,20.5\n", GXY),
        (LABELLED.replace("a,", "Total ab,5,13\na,").replace("c,", "Total cd,9,41\nc,"), GXY),
        ('x,y\n"' + 40 * "Tell us, please; why\n" + '",Why?\n' + ROWS, XY),
        ('x,y\n"' + 300 * "Tell us\n" + '","And, why?\n\nBe brief"\n' + ROWS, XY),
        ("x,y\n" + 200 * ROWS + "2800,10800\n", {"x": 200 * XY["x"], "y": 200 * XY["y"]}),
        ((FILES / "autosum.xlsx").read_bytes(), XY),
        (
            (FILES / "one_typed_comma.xlsx").read_bytes(),
            {"x": [1.234, 2.5, 3.125, 4], "y": [1, 2, 3, 5]},
        ),
        ("mass kg\n1 234,5\n2 345,5\n", {"mass kg": [1234.5, 2345.5]}),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_the_first_advice_gives_the_table(read, content, expected):
    assert read(content, **advice(read, content)[0]).to_dict("list") == expected


def test_a_note_is_included_in_the_lines_to_skip(read):
    assert advice(read, "Title\nx,y\n" + ROWS + "14,54\n\nSource: a survey\n")[0] == {
        "skip": [1, 7, 9]
    }


def test_advice_keeps_what_was_already_skipped(read):
    assert advice(read, "Title\nx,y\n" + ROWS + "End\n", skip=1) == [{"skip": [1, 7]}]


def test_each_choice_for_a_second_header(read):
    content = "a,b\nx,y\n" + ROWS
    frames = [read(content, **option) for option in advice(read, content)]
    assert [(*frame, len(frame)) for frame in frames] == [
        ("a", "b", 4),
        ("x", "y", 4),
        ("a", "b", 5),
    ]


def test_a_row_that_only_looks_like_a_total_can_be_kept(read):
    content = "Title\nx,y\n" + ROWS + "14,54\n"
    assert read(content, **advice(read, content)[1])["x"].tolist() == [2, 3, 4, 5, 14]


def test_numbers_as_names(read):
    content = "Doses\n10;5\n1;2\n"
    assert read(content, **advice(read, content)[1]).to_dict("list") == {"10": [1], "5": [2]}


def test_a_title_above_no_header_is_mentioned(read):
    with pytest.warns(LmteachWarning, match="above line 3"):
        assert read("Trial\n\n" + ROWS, header=False)["V1"].tolist() == XY["x"]


@pytest.mark.parametrize(
    ("cell", "as_point", "as_comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)]
)
def test_each_decimal_mark(read, cell, as_point, as_comma):
    content = f"n;v\n1;980\n2;{cell}\n"
    values = [read(content, **option)["v"][1] for option in advice(read, content)]
    assert values == [as_point, as_comma]


def test_a_guessed_encoding_is_shown(read):
    content = (FILES / "cp1250.csv").read_bytes()
    with pytest.warns(LmteachWarning, match="'Łódź'") as caught:
        read(content)
    assert read(content, **offered(caught[0].message)[0])["town"][0] == "Łódź"


def test_a_wrong_encoding(read):
    content = "town\nNîmes\n".encode("cp1252")
    assert read(content, **advice(read, content, encoding="utf-8")[0])["town"][0] == "Nîmes"


def test_missing_codes(read):
    frame = read("g,y,z\n?,-99.0,1\na,?,-99\nb,2.5,3\n", na=["?", -99])
    assert frame.isna().to_numpy().tolist() == [[1, 1, 0], [0, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize(("dayfirst", "month"), [(True, 4), (False, 3)])
@pytest.mark.parametrize("mark", "/.-")
def test_dayfirst(read, mark, dayfirst, month):
    assert read(f"n,day\n1,03{mark}04{mark}2024\n", dayfirst=dayfirst)["day"][0].month == month


@pytest.mark.parametrize(
    "option",
    [
        *({"skip": skip} for skip in (-1, [0], "2", 1.5, True, [99], 10**12)),
        {"na": {"x": "?"}},
        {"header": 0},
        {"decimal": ";"},
        {"dayfirst": "yes"},
        {"encoding": "klingon"},
    ],
    ids=str,
)
def test_a_wrong_keyword_is_named(read, option):
    with pytest.raises(LmteachError, match=next(iter(option))):
        read("x,y\n" + ROWS, **option)


def test_double_spacing_sets_no_row_apart(read):
    assert len(read("x,y\n\n1,2\n\n2,4\n\n3,6\n")) == 3


@pytest.mark.parametrize("count", [40, pytest.param(1000, marks=pytest.mark.sweep)])
def test_ordinary_rows_are_not_taken_for_summaries(read, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        shape = rng.integers(3, 30), rng.integers(2, 4)
        frame = pd.DataFrame(rng.integers(1, 8, shape)).add_prefix("x")
        assert len(read(frame.to_csv(index=False))) == len(frame)


ANSWERS = "".join(f"R{i},{['Bio', 'Art'][i % 2]},{['Yes', 'No', 'No'][i % 3]}\n" for i in range(8))
CODES = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abc")


@pytest.mark.parametrize(
    "extra",
    [
        "Response ID,What is your major?,Do you like it?\n",
        f"Response ID,Your major,Your view\n{CODES}\n",
        ",Response,Response\n",
        'Response ID,"Your major\n\nPick one","Your view\nBe brief"\n',
    ],
)
def test_a_survey_of_text_alone_loses_its_extra_headers(read, extra):
    content = f"id,Q1,Q2\n{extra}{ANSWERS}"
    clean = read(f"id,Q1,Q2\n{ANSWERS}")
    pd.testing.assert_frame_equal(read(content, **advice(read, content)[0]), clean)


@pytest.mark.parametrize("first", ["R9,Law,Maybe", "R9,Is it law?,No", ",Law,Maybe", "R9,?,?"])
def test_an_unusual_first_answer_is_data(read, first):
    assert len(read(f"id,Q1,Q2\n{first}\n{ANSWERS}")) == 9


def test_a_header_with_a_gap_for_each_further_choice_is_no_title(read):
    rows = "".join(f"{i}7,Bio,Mail,Maps,{20 + i * i % 7}\n" for i in range(1, 9))
    content = f"id,Major,Apps,,Age\n,Response,Mail,Maps,Open-Ended Response\n{rows}"
    table = read(content, **advice(read, content)[0])
    assert (list(table), len(table)) == (["id", "Major", "Apps", "X", "Age"], 8)


@pytest.mark.parametrize("title", ["Dose and response\n", "Table 3.1\n\n"])
def test_pairs_below_a_title_could_be_one_number_or_two(read, title):
    as_one, as_two = advice(read, title + ROWS)
    assert read(title + ROWS, **as_one).iloc[:, 0].tolist() == [2.4, 3.9, 4.16, 5.25]
    with pytest.warns(LmteachWarning, match="title"):
        assert read(title + ROWS, **as_two).to_dict("list") == {"V1": XY["x"], "V2": XY["y"]}


@pytest.mark.parametrize("content", ["Dose (mg)\n2,4\n3,9\n", "Daily dose\n2,4\n3\n7,5\n"])
def test_a_plain_name_or_a_whole_number_shows_one_column(read, content):
    assert read(content).iloc[0].tolist() == [2.4]


@pytest.mark.parametrize("mark", ";,|")
def test_a_mark_inside_every_spaced_row_is_text(read, mark):
    content = f"1 2.5 a{mark}b\n2 3.5 c{mark}d\n7 4.1 a{mark}d\n"
    table = read(content, "table.txt", **advice(read, content, name="table.txt")[0])
    assert table.iloc[0].tolist() == [1, 2.5, f"a{mark}b"]


@pytest.mark.parametrize("closing", ["Median,3.5,12.5\n", "SD,1.29,9.1\nn,4,4\n"])
def test_a_closing_median_or_spread_is_no_observation(read, closing):
    content = LABELLED + closing
    assert read(content, **advice(read, content)[0]).to_dict("list") == GXY


def test_a_label_that_only_looks_like_a_statistic_is_data(read):
    assert len(read(LABELLED + "SD,1.29,30\n")) == 5


@pytest.mark.parametrize("content", ['"x,y"\n"1,2"\n"2,35"\n', "x,y;;\n1,2.5;;\n2,3.5;;\n"])
def test_rows_packed_into_one_cell_are_refused(read, content):
    with pytest.raises(LmteachError, match="Text to Columns"):
        read(content)
    assert read(content, **advice(read, content)[0]).shape == (2, 1)


@pytest.mark.parametrize("row", ["6\n", '6,"a\n', "1,2,3\n"])
def test_a_faulty_row_of_data_is_named_and_never_skipped(read, row):
    with pytest.raises(LmteachError, match="line 6") as refusal:
        read("x,y\n" + ROWS + row + ROWS)
    assert offered(refusal.value) == []


def test_a_level_beside_a_total_in_another_column_is_never_skipped(read):
    content = "g,side,y\na,S,4\nb,S,9\nc,N,16\nTotal,,29\n"
    assert advice(read, content)[0] == {"skip": [5]}


def test_rows_of_data_after_a_total_are_never_skipped(read):
    assert advice(read, LABELLED + "Total,14,54\ne,6,36\nf,7,49\n")[0] == {"skip": [6]}


def test_a_block_of_titles_as_wide_as_the_table(read):
    content = "By,Ann\nDate,2024-01-31\n\nx,y\n" + ROWS
    assert read(content, **advice(read, content)[1]).to_dict("list") == XY


def test_two_separators_that_fit_need_sep(read):
    content = "name,first;town\nLee,Ann;Rome\nKim,Bo;Oslo\n"
    names = [list(read(content, **option)) for option in advice(read, content)]
    assert names == [["name,first", "town"], ["name", "first;town"]]


@pytest.mark.parametrize("sep", ["", ";;", r"\s+", 1, "\n"])
def test_sep_is_one_character(read, sep):
    with pytest.raises(LmteachError, match="sep must be one character"):
        read("x,y\n" + ROWS, sep=sep)


@pytest.mark.parametrize(
    "content",
    ["g,y\na,1,5\nb,2,5\n", '"g","y"\n1,1,5\n2,2,5\n', "name y\nAnn Lee 3\nBo Kim 4\n"],
)
def test_a_cell_too_many_is_a_row_name_only_on_request(read, content):
    (option,) = advice(read, content, name="table.txt")
    assert read(content, "table.txt", **option).shape == (2, 2)


@pytest.mark.parametrize("second", ["g,x,y\n", "\nh,u,v\n", "g,u,v\n", "Later,,\nh,u,v\n"])
def test_stacked_tables_are_refused(read, second):
    with pytest.raises(LmteachError, match="second table"):
        read(LABELLED + second + LABELLED[6:])


@pytest.mark.parametrize("second", ["2021,2022\n", "2020,2020\n", "Year,2021\n"])
def test_a_second_table_headed_by_years_is_refused(read, second):
    with pytest.raises(LmteachError, match="second table seems to start at line 7"):
        read(f"2019,2020\n{ROWS}\n{second}{ROWS}")


def test_years_after_a_blank_line_are_data_among_other_years(read):
    assert len(read("born,died\n1901,1980\n1920,1999\n\n1930,2001\n1940,2020\n")) == 4


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ("N,10,1\nN,20,2\nN Total,30,3\nS,5,4\nS,7,2\nS Total,12,6\nAll,42,9\n", [4, 7, 8]),
        ("S,5,4\nS,7,2\nS Total,12,6\nN,10,1\nN,20,2\nN Total,30,3\n", [4, 7]),
        ("a,10,1\nb,20,2\nSubtotal,30,3\nc,5,4\nSubtotal,5,4\n", [4, 6]),
        ('a,10,1\nb,20,2\nc,4,4\n"Total\nof all",34,7\n', [5, 6]),
    ],
)
def test_every_line_of_every_subtotal_is_named(read, rows, lines):
    assert advice(read, "g,x,y\n" + rows)[0] == {"skip": lines}


@pytest.mark.parametrize(
    "names",
    [
        ["µmol/L", "°Brix"],
        ["T ºC", "µS/cm"],
        ["PM µg/m³", "T °C"],
        ["price €", "cost £"],
        ["km²", "±"],
        ["a – b’s", "cost £"],
    ],
)
def test_units_alone_are_read_as_windows_1252(read, names):
    assert list(read(f"{','.join(names)}\n1,2\n3,5\n".encode("cp1252"))) == names
