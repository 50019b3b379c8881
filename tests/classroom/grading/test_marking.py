import pytest

from lmteach.classroom.author import Expectation, Mistake
from lmteach.classroom.grading.marking import judge
from lmteach.classroom.runner.packing import encode


@pytest.mark.parametrize(("value", "share"), [(11.8, 1), (11.78, 1), (11.84, 0.5), (10, 0)])
def test_a_right_rounding_scores_even_if_a_mistake_rounds_to_it_too(value, share):
    test = Expectation("t", 11.7765, (Mistake(11.8421, "Use n − 2.", 0.5),), 1, None, 0)
    assert judge({"value": encode(value)}, test).share == share
