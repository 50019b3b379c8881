"""Stata, SPSS and R files."""

import gzip
import io

import pandas as pd
import pytest

from lmteach.errors import LmteachError


def stata(**options):
    frame = pd.DataFrame({"age": [99, 30, 40], "sex": [1, 2, 1]}, dtype="int8")
    frame.to_stata(file := io.BytesIO(), write_index=False, **options)
    return file.getvalue()


def test_small_integers_do_not_overflow(read):
    assert (read(stata())["age"] ** 2).tolist() == [9801, 900, 1600]


def test_labels_make_an_unordered_factor(read):
    sex = read(stata(value_labels={"sex": {1: "male", 2: "female"}}))["sex"]
    assert (list(sex.cat.categories), sex.cat.ordered) == (["male", "female"], False)


def test_a_label_among_numbers_stays_text_until_it_is_called_missing(read):
    content = stata(value_labels={"age": {99: "refused"}})
    assert read(content)["age"].tolist() == ["refused", "30", "40"]
    assert read(content, na="refused")["age"].mean() == 35


def test_damaged_stata_file(read):
    with pytest.raises(LmteachError, match="could not read this Stata file"):
        read(stata()[:150])


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.dat", b"$FL2@(#) SPSS", "pd.read_spss"),
        ("a", gzip.compress(b"X\n\0\0\0\3", mtime=0), "pyreadr.read_r"),
        ("a.RData", b"\xfd7zXZ", "pyreadr.read_r"),
    ],
    ids=["sav", "rds", "RData"],
)
def test_the_refusal_gives_the_line_to_type(read, name, content, line):
    with pytest.raises(LmteachError, match=line):
        read(content, name)
