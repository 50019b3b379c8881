"""Separators, encodings, titles and other things round the values."""

from importlib.resources import files

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from lmteach.errors import LmteachError, LmteachWarning
from lmteach.tables.bundled import DESCRIPTIONS

TABLES = {
    "mixed": {"name": ["Zoë", "None", "Bo"], "dose": [0.5, 1.25, 3.0], "n": [4, 5, 6]},
    "two numbers": {"speed": [4, 7, 8], "dist": [2.5, 4.0, 16.0]},
    "one number": {"weight": [21.5, 28.0, 24.25]},
    "roster": {"id": ["007", "012", "130"], "name": ["José", "Ann", "Bo"]},
    "all text": {"first": ["Ann", "Bo", "Cy"], "last": ["Lee", "Kim", "Roy"], "id": list("abc")},
}
SAVED = {
    "clean": lambda text, sep: text,
    "windows": lambda text, sep: text.replace("\n", "\r\n"),
    "old mac": lambda text, sep: text.replace("\n", "\r"),
    "double spaced": lambda text, sep: text.replace("\n", "\r\r\n"),
    "no last line end": lambda text, sep: text.rstrip(),
    "blank lines": lambda text, sep: "\n \n" + text.replace("\n", "\n\n", 2) + "\n  \n",
    "bare separators": lambda text, sep: text + 2 * (sep * text.split()[0].count(sep) + "\n"),
    "spaces": lambda text, sep: text.replace(sep, f" {sep} ").replace("\n", " \n"),
    "trailing separator": lambda text, sep: text.replace("\n", f"{sep}\n"),
    "comment": lambda text, sep: "# by Wolff, Gorb; 2013\n" + text,
    "title": lambda text, sep: "Results\n\n" + text,
    "padded title": lambda text, sep: f"Results{sep * text.split()[0].count(sep)}\n\n" + text,
    "title with comma": lambda text, sep: "Results, spring term\n\n" + text,
    "excel hint": lambda text, sep: f"sep={sep}\n" + text,
}


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ","), (";", "."), ("\t", ",")])
@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("repeats", [1, pytest.param(150, marks=pytest.mark.sweep)])
def test_same_frame_however_saved(read, repeats, table, saved, sep, decimal):
    frame = pd.DataFrame({name: repeats * values for name, values in TABLES[table].items()})
    text = frame.to_csv(index=False, sep=sep, decimal=decimal, lineterminator="\n")
    assert_frame_equal(read(SAVED[saved](text, sep)), frame, check_exact=True)


@pytest.mark.parametrize(
    ("sep", "decimal"), [(",", "."), pytest.param(";", ",", marks=pytest.mark.sweep)]
)
@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_bundled_sets(read, name, sep, decimal):
    frame = pd.read_csv(
        files("lmteach.data") / f"{name}.csv",
        keep_default_na=False,
        na_values=["NA"],
    )
    text = frame.to_csv(index=False, sep=sep, decimal=decimal)
    assert_frame_equal(read(text), frame, check_exact=True)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("name", ["José", "Zoë", "Müller", "Søren", "Šimon", "O’Neil", "°C"])
def test_short_files_with_one_accent(read, name, encoding):
    assert read(f"id\n{name}".encode(encoding)).to_dict("list") == {"id": [name]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Title\nx,y\n1,2\n", {"x": [1], "y": [2]}),
        ("Cars, 1920s\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("By,Ann\nDate,2024-01-31\n\nx,y,z\n1,2,3\n", {"x": [1], "y": [2], "z": [3]}),
        ("Ages, 2024\nband;y\n30 - 39;3,16\n", {"band": ["30 - 39"], "y": [3.16]}),
        ("Course,ST1\n\nid,name,mail\na,b,c\n", {"id": ["a"], "name": ["b"], "mail": ["c"]}),
        (",Size,\nid,x,y\n1,2,3\n4,5,6\n", {"id": [1, 4], "x": [2, 5], "y": [3, 6]}),
        ("#,name\n1,Ann\n2,Bo\n", {"#": [1, 2], "name": ["Ann", "Bo"]}),
        ("# x,y\n1,2\n3,4\n", {"# x": [1, 3], "y": [2, 4]}),
        ("x,y\n1,2\n# checked\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("id,n\nAnn,absent\nBo,2\nCy,3\n", {"id": ["Ann", "Bo", "Cy"], "n": ["absent", "2", "3"]}),
        (",,\n,x,y\n,1,2\n", {"x": [1], "y": [2]}),
        ("land,2019,2020\nPeru,1,2\n", {"land": ["Peru"], "2019": [1], "2020": [2]}),
        ("#id,name\nA,Ann\n", {"#id": ["A"], "name": ["Ann"]}),
        ("g|y\na, b|1\nc, d|2\n", {"g": ["a, b", "c, d"], "y": [1, 2]}),
        ('Trial, 2nd\n\ng,y\n"a, b",1\n', {"g": ["a, b"], "y": [1]}),
        ("g,y\na;b,1\nc;d,2\n", {"g": ["a;b", "c;d"], "y": [1, 2]}),
        ("id,note\n1,done;\n2,ok;\n", {"id": [1, 2], "note": ["done;", "ok;"]}),
        ("id\nann\nbo\n", {"id": ["ann", "bo"]}),
        ('name\n"Lee, Ann"\n"Kim, Bo"\n', {"name": ["Lee, Ann", "Kim, Bo"]}),
        ("Weight, kg\n1.5\n2.5\n", {"Weight, kg": [1.5, 2.5]}),
        ("mass, kg;n\n1,5;2\n", {"mass, kg": [1.5], "n": [2]}),
        ('n,"a;b"\n1,"c;d"\n', {"n": [1], "a;b": ["c;d"]}),
        ('n,note\n1,"two\nlines"\n2,5" disk\n', {"n": [1, 2], "note": ["two\nlines", '5" disk']}),
    ],
)
def test_awkward_tables(read, text, expected):
    assert read(text).to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("tea,jam\nmilk\nrice\n", "line 2 has 1"),
        ("4,2\n4,10\n7,4\n", "no header: line 1"),
        ("chow,21.5\nchow,28.1\n", "no header: line 1"),
        ("x,y\n-,-\n1,2\n3,4\n", "Lines 1 and 2"),
        ("x,y\nkg,cm\n1,2\n3,4\n", "Lines 1 and 2"),
        ("x,y\n1,2\n\n3,4,5\n6,7\n", "line 4 has 3"),
        ("hue,x,y\n#ff0,1,2\n#abc,2\n#f0f,2,3\n", "line 3 has 2"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2"),
        ("x,y\n" + 900 * "1,2\n" + "3\n4,5\n", "line 902 has 1"),
        ('x,y\n1,"a\n2,b\n3,c\n', "line 2 opens a quote"),
        ("x,y\n" + 900 * "1,a\n" + '2,"b\n3,c\n', "line 902 opens a quote"),
        ("g,y\na,1\nb,2\nTotal,3\n", "Line 4 seems to sum"),
        ("g,y\n" + 900 * "a,1\n" + "\nTotal,900\n", "Line 903 seems to sum"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "xls"),
        (b"x,y\n1,2\n\0", "line 3"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_refusals(read, content, words):
    with pytest.raises(LmteachError, match=words):
        read(content)


def test_level_called_total_is_kept(read):
    assert len(read("removal,y\nnone,1\npartial,2\ntotal,9\n")) == 3


def test_level_called_average_is_kept(read):
    assert len(read("y,g\n0,poor\n30,average\n43,poor\n28,poor\n51,good\n")) == 5


def test_note_below_the_table(read):
    with pytest.warns(LmteachWarning, match="line 5"):
        assert read("x,y\n1,2\n3,4\n\nSource: a survey,\n").shape == (2, 2)


def test_repeated_names(read):
    with pytest.warns(LmteachWarning, match="More than one"):
        assert list(read("x,x,x.1\n1,2,3\n")) == ["x", "x.2", "x.1"]


@pytest.mark.parametrize("sep", ",; ")
@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("first", ["A,ND,BDL", "A,<0.5,<0.1", "A,n.d.,n.d.", "A,lost,spilt"])
def test_a_first_row_of_words_never_replaces_the_header(read, first, gap, sep):
    text = f"g,x,y\n{gap}{first}\nB,1.2,3\nC,3.4,5\nD,5.6,9\n".replace(",", sep)
    if "lost" in first:
        with pytest.raises(LmteachError, match="If it is all data, pass skip=0"):
            read(text)
    assert list(read(text, skip=0 if "lost" in first else None)["g"]) == list("ABCD")


@pytest.mark.parametrize("word", ["µg", "°C", "João", "£", "m²", "±", "Größe", "año", "été", "€"])
def test_one_western_word_among_many_numbers(read, word):
    rows = "".join(f"{row},{row * 37 % 101}.5\n" for row in range(200))
    assert list(read(f"id,dose {word}\n{rows}".encode("cp1252"))) == ["id", f"dose {word}"]


@pytest.mark.parametrize("sep", " ,\t")
@pytest.mark.parametrize(("names", "header"), [(["1940", "1945"], None), (["4", "6"], True)])
def test_r_may_name_its_columns_by_numbers_above_row_names(read, sep, names, header):
    text = '"{}" "{}"\n"Food" 22.2 44.5\n"House" 10.5 15.5\n"Health" 3.5 5.7\n'.format(*names)
    frame = read(text.replace(" ", sep), header=header)
    assert list(frame) == names
    assert frame[names[0]].to_dict() == {"Food": 22.2, "House": 10.5, "Health": 3.5}


def test_an_unknown_encoding_is_named_as_the_cause(read):
    with pytest.raises(LmteachError, match="There is no encoding 'ansi-1252'"):
        read("x,y\n1,2\n", encoding="ansi-1252")
