"""`lt.drill`, as a hurried learner calls it."""

import pytest

import lmteach as lt
from lmteach.practice.catalogue import find


@pytest.mark.parametrize("chapter", ["1-10", "5-", 0, 15, 5.2, "5.2", [1, 2], True, "x" * 999])
def test_anything_but_one_chapter_with_drills_is_refused(chapter):
    with pytest.raises(lt.LmteachError, match="Give one chapter's number") as refusal:
        lt.drill(chapter)
    assert len(str(refusal.value)) < 250


def test_a_question_or_its_id_asks_for_another_of_its_kind():
    question = lt.drill("d5.2", seed=1)
    assert lt.drill(question, seed=2).id == lt.drill(question.id, seed=2).id == "D5.2-2"


def test_the_parts_of_an_answer_need_no_brackets():
    question = lt.drill("D5.2", seed=1)
    low, high = find(question.id).right_answer()
    assert question.check(low, high)
    assert "Expected 2 numbers, but got 3" in question.check(low, high, 0).message
    assert question.check().status == "unanswered"


@pytest.mark.parametrize(
    ("kind", "wanted", "form"),
    [
        ("D8.4", "Give at least three significant digits", "(..., ..., ..., ...)"),
        ("D19.3", "Answer in whole numbers", "..."),
        ("D5.4", "Answer with a letter", "..."),
    ],
)
def test_a_question_ends_with_how_to_answer_it(kind, wanted, form):
    *_, advice, call = str(lt.drill(kind, seed=1)).split("\n\n")
    assert advice.startswith(wanted)
    assert call == f'`lt.check("{kind}-1", {form})`'
