"""Columns separated by spaces, in the shapes that textbooks hand out. All values are synthetic."""

import pytest

from lmteach.errors import LmteachError

XY = {"x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x y\n58 115\n59 117\n", {"x": [58, 59], "y": [115, 117]}),
        ("  x    y \r\n  1    2 \r\n  3    4 \r\n\x1a", XY),
        ("Table 7.5, from a book of 1990\nx y\n1 2\n3 4\n", XY),
        ("Feeding trial\n\nx y\n1 2\n3 4\n", XY),
        ("# made in 2020\n# x y\n1 2\n3 4\n", XY),
        ("x y\n1\t2\n3\t4\n", XY),
        ("x\ty\n1\t\t2\n3\t\t4\n", XY),
        ("x y\n1,5 2,5\n3,5 4,0\n", {"x": [1.5, 3.5], "y": [2.5, 4]}),
        ('"g" "y"\n"1" "a" 7,4\n"2" "b" 8\n"3" "c" 1,5\n', {"g": list("abc"), "y": [7.4, 8, 1.5]}),
        ("x y\n1,200 2.5\n3,100 4.0\n", {"x": [1200, 3100], "y": [2.5, 4]}),
        ("g y\n'a b' 1\nO'Neil 2\n", {"g": ["a b", "O'Neil"], "y": [1, 2]}),
        (
            'mpg\tweight\tname\n18.0   3504.\t"ford, red"\n15.0   3693.\t"fiat"\n',
            {"mpg": [18, 15], "weight": [3504, 3693], "name": ["ford, red", "fiat"]},
        ),
        ("plot id\ty\nPlot 1\t3\nPlot 2\t5\n", {"plot id": ["Plot 1", "Plot 2"], "y": [3, 5]}),
        ("g y\nc 1\na;b 2\nd;e 4\n", {"g": ["c", "a;b", "d;e"], "y": [1, 2, 4]}),
        ("g y\na;b 2\nd;e 4\n", {"g": ["a;b", "d;e"], "y": [2, 4]}),
        ("My trial\nplot id,y\nPlot 1,3\n", {"plot id": ["Plot 1"], "y": [3]}),
        ("price\n980\n1 200\n2 300\n", {"price": [980, 1200, 2300]}),
        ("price paid\n10.5 €\n12.5 €\n", {"price paid": [10.5, 12.5]}),
        ("name\nAnn Lee\nBo Kim\n", {"name": ["Ann Lee", "Bo Kim"]}),
    ],
)
def test_text_file(read, text, expected):
    assert read(text, "table.txt").to_dict("list") == expected


@pytest.mark.parametrize("names", [["Ann Lee", "Bo Kim"], ["Plot 1", "Plot 2"], ["A B C", "D"]])
def test_one_column_csv_is_not_split(read, names):
    assert read("\n".join(["Full name", *names])).to_dict("list") == {"Full name": names}


def test_csv_that_is_really_separated_by_spaces(read):
    assert list(read("diet  weight\nchow 21.5\nhf    28.0\n")) == ["diet", "weight"]
    with pytest.raises(LmteachError, match=r"one number or two.*sep="):
        read("age weight\n58 115\n59 117\n")


@pytest.mark.parametrize("last", ["2.5", "a"])
@pytest.mark.parametrize("odd", ["7 1", "7 1 2 3"])
def test_odd_row_late_in_a_large_file(read, last, odd):
    rows = 900 * f"1 2 {last}\n"
    with pytest.raises(LmteachError, match="line 902 has"):
        read(f"x y z\n{rows}{odd}\n{rows}", "table.txt")


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ('"","x","y"\n"1.1",1,2\n"1.10",3,4\n', ["1.1", "1.10"]),
        ('"x" "y"\n"5" 1 2\n"9" 3 4\n', [5, 9]),
        ("x y\na 1 2\nb 3 4\n", ["a", "b"]),
        ("x\ty\na\t1\t2\nb\t3\t4\n", ["a", "b"]),
        ('"","x","y"\n"1",1,2\n"2",3,4\n', [1, 2]),
    ],
)
def test_row_names_are_the_index(read, text, index):
    frame = read(text, "table.txt")
    assert (list(frame.index), frame.to_dict("list")) == (index, XY)


def test_an_unnamed_column_that_repeats_is_data(read):
    assert read(",y\na,1\na,2\n").to_dict("list") == {"X": ["a", "a"], "y": [1, 2]}


@pytest.mark.parametrize("repeats", [1, 70])
@pytest.mark.parametrize("names", [["Ann Lee", "Bo Chan", "Cy Dunn"], ["Ohio", "New York", "Utah"]])
def test_a_single_space_between_wide_gaps_is_part_of_a_name(read, names, repeats):
    rows = "".join(
        f"{name:<12}{age:>4}  1.{age}\n" for name, age in zip(names, [21, 9, 47], strict=True)
    )
    table = read("Name         Age  Height\n" + repeats * rows, "table.txt")
    assert table.to_dict("list") == {
        "Name": repeats * names,
        "Age": repeats * [21, 9, 47],
        "Height": repeats * [1.21, 1.9, 1.47],
    }


@pytest.mark.parametrize("rows", ["r1 a  2\nr2 b  3\n", "r1  2 30\nr2  3 40\n"])
def test_row_names_are_not_joined_to_a_close_column(read, rows):
    table = read("   g  y\n" + rows, "table.txt")
    assert (list(table), list(table.index)) == (["g", "y"], ["r1", "r2"])
