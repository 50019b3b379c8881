import re

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lmteach.classroom.course import Course
from lmteach.classroom.master import Master
from lmteach.classroom.submission.student_code import copied_from, typed_in

from ..slips import solved

OWN_WORK = """\
pairs = sheet.dropna()
n_pairs = len(pairs)
r_raw = pairs.diameter.corr(pairs.height)
rho_raw = pairs.diameter.corr(pairs.height, method="spearman")
odd_tag = sheet.loc[sheet.diameter.idxmax(), "tag"]
trees = sheet.dropna().copy()
trees.loc[trees.tag == odd_tag, "diameter"] /= 10
r = trees.diameter.corr(trees.height)
rho = trees.diameter.corr(trees.height, method="spearman")
n = len(trees)
t = r * np.sqrt(n - 2) / np.sqrt(1 - r**2)
slope = r * trees.height.std() / trees.diameter.std()
intercept = trees.height.mean() - slope * trees.diameter.mean()
height_at_30 = intercept + slope * 30"""


def notebook_of(source):
    return new_notebook(cells=[new_code_cell(source)])


@pytest.fixture
def master(released):
    return Master.of(Course(released), "a1_line")


def test_the_masters_code_is_found_under_other_names_and_comments(master):
    notebook = solved(master)
    for cell in notebook.cells:
        cell.source = re.sub(r"\b(pairs|margin|dx|fitted)\b", r"my_\1", cell.source) + "  # Mine."
    assert [question.number for question in copied_from(master, notebook)] == [1, 2, 3, 4, 5, 6, 7]


def test_the_obvious_lines_are_not_taken_for_copying(master):
    assert copied_from(master, notebook_of(OWN_WORK)) == []
    assert copied_from(master, master.handout) == []


def test_typed_numbers_are_told_from_worked_ones():
    source = "a = 0.7\nb = np.array([1, 2])\nc = 2 * a\nd = my_data().x[0]\ne = 0\ne += c"
    assert typed_in(notebook_of(source)) == {"a", "b"}
