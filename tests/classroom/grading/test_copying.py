import pytest

from lmteach.classroom.course import Course
from lmteach.classroom.follow_through.outline import parse, typed_in
from lmteach.classroom.grading.doubts import copied_from
from lmteach.classroom.master import Master, code_of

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


@pytest.fixture
def master(released):
    return Master.of(Course(released), "a1_line")


def test_the_masters_code_is_found_under_other_comments_and_layout(master):
    code = parse(*(f"{source}  # Mine." for source in code_of(solved(master))))
    assert [question.number for question in copied_from(master, code)] == [1, 2, 3, 4, 5, 6, 7]


def test_the_obvious_lines_are_not_taken_for_copying(master):
    assert copied_from(master, parse(OWN_WORK)) == []
    assert copied_from(master, parse(*code_of(master.handout))) == []


def test_typed_numbers_are_told_from_worked_ones():
    source = "a = 0.7\nb = np.array([1, 2])\nc = 2 * a\nd = my_data().x[0]\ne = 0\ne += c"
    assert typed_in(parse(source)) == {"a", "b"}


def test_a_cell_that_is_too_deep_to_walk_is_passed_over():
    assert typed_in(parse("a = 1" + " + 1" * 900, "b = (", "c = 2")) == {"c"}
