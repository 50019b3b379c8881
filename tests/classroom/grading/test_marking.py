import pytest

from lmteach.classroom.author import Expectation, Mistake
from lmteach.classroom.grading.marking import mark
from lmteach.classroom.key import Key
from lmteach.classroom.runner.execute import Run, answer_slot


@pytest.mark.parametrize(("value", "share"), [(11.8, 1), (11.78, 1), (11.84, 0.5), (10, 0)])
def test_a_right_rounding_scores_even_if_a_mistake_rounds_to_it_too(value, share):
    test = Expectation("t", 11.7765, (Mistake(11.8421, "Use n − 2.", 0.5),), 1, None, 0)
    run = Run(answers={answer_slot("q", 0): {"value": value}})
    assert mark(run, Key("", {"q": [test]}))["q"][0].share == share
