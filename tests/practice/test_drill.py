"""`lt.drill`, as a hurried learner calls it."""

import asyncio
import random
import sys
from collections import Counter

import pytest

import lmteach as lt
from lmteach.practice import record
from lmteach.practice.catalogue import find
from lmteach.practice.drawn import Kind
from lmteach.practice.drill import PAUSE, DrillPanel, typed_number


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lmteach.practice.drill.CHANCE", random.Random(1))
    record.begin_record(tmp_path)
    return tmp_path


@pytest.fixture
def kinds_drawn(monkeypatch):
    """Count the kinds that many calls choose, without the cost of drawing each."""

    def count(chapter, times=200):
        with monkeypatch.context() as patch:
            patch.setattr(Kind, "draw", lambda kind, seed: kind)
            return Counter(lt.drill(chapter).id for _ in range(times))

    return count


@pytest.mark.parametrize(
    "chapter", ["5-7", "dummy", 0, 15, 5.2, "5.2", [], [5, 60], range(10**12), True, "x" * 999]
)
def test_anything_but_chapters_with_drills_is_refused(chapter):
    with pytest.raises(lt.LmteachError, match="Give chapters' numbers") as refusal:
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
        ("D19.3", "Give at least three significant digits, and a count in full", "..."),
        ("D5.4", "Choose one", "..."),
    ],
)
def test_a_question_ends_with_how_to_answer_it(kind, wanted, form):
    *_, advice, call = str(lt.drill(kind, seed=1)).split("\n\n")
    assert advice.startswith(wanted)
    assert call.endswith(f'`lt.check("{kind}-1", {form})`')


@pytest.mark.parametrize("chapters", [[5, 6, 7], range(5, 8), {"05", "6", 7}])
def test_several_chapters_are_all_revised(kinds_drawn, chapters):
    assert {id[:3] for id in kinds_drawn(chapters, 40)} == {"D5.", "D6.", "D7."}


def test_a_range_passes_over_the_capstone(kinds_drawn):
    assert {id[:3] for id in kinds_drawn(range(14, 17), 40)} == {"D14", "D16"}


def test_the_default_is_what_was_worked_on_and_most_where_it_went_wrong(kinds_drawn):
    assert lt.drill(seed=1).id.startswith("D1.")
    record.add("2.1", "correct")
    record.add("5.4", "incorrect")
    drawn = Counter(id[:2] for id in kinds_drawn(None).elements())
    assert drawn.keys() == {"D2", "D5"}
    assert drawn["D5"] > 1.5 * drawn["D2"]


@pytest.mark.parametrize("miss", [lambda x: x.check(-1, 1e6), lambda x: x.solution()])
def test_a_missed_kind_comes_back_sooner_until_it_is_right_at_once(kinds_drawn, miss):
    seeded = lt.drill(5, seed=3).id
    question = lt.drill("D5.2", seed=1)
    miss(question)
    assert question.check(find(question.id).right_answer())
    (first, most), (_, second) = kinds_drawn(5).most_common(2)
    assert first == "D5.2" and most > 2 * second
    assert lt.drill(5, seed=3).id == seeded
    assert lt.check("D5.2-2", find("D5.2-2").right_answer())
    assert kinds_drawn(5)["D5.2"] < most / 2


def test_checking_an_earlier_draw_says_so():
    old, new = lt.drill("D5.2", seed=1), lt.drill("D5.2", seed=2)
    answer = find(new.id).right_answer()
    assert 'The newest is `"D5.2-2"`' in lt.check(old.id, answer).message
    assert "newest" not in lt.check(new.id, answer).message


def test_without_ipywidgets_a_drill_is_its_text(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    question = lt.drill("D5.2", seed=1)
    assert question._repr_mimebundle_() == {}
    assert "in order: lower limit; upper limit" in question._repr_markdown_()


def press(panel, name):
    buttons = [*panel.box.children[2].children, *panel.marks.children]
    next(button for button in buttons if button.description == name).click()


def shown(output):
    return "".join(x["data"]["text/markdown"] for x in output.outputs)


def test_a_verdict_goes_when_its_answer_or_its_question_changes(course):
    question = lt.drill(["D5.2", "D5.4"], seed=1)
    panel = DrillPanel(question)
    low, high = panel.answer.children
    assert low.description == "1. lower limit"
    press(panel, "Check")
    assert "Type a number in every box" in panel.verdict.value
    low.value, high.value = (f"{x:.4f}".replace(".", ",") for x in find(question.id).right_answer())
    press(panel, "Check")
    assert "Correct" in panel.verdict.value
    high.value = "1000"
    assert panel.verdict.value == ""
    press(panel, "Check")
    assert "Part 1 is right" in panel.verdict.value
    press(panel, "Hint")
    assert "Hint 1" in shown(panel.help) and "Hint 2" not in shown(panel.help)
    press(panel, "Solution")
    assert "Answer: " in shown(panel.help)
    press(panel, "Next")
    assert panel.verdict.value == shown(panel.help) == ""
    assert question.id.startswith("D5.4-") and question.id in shown(panel.question)
    panel.answer.children[0].value = find(question.id).right_answer()
    press(panel, "Check")
    assert record.Record(course).drills_solved == {"D5.2-1", question.id}


def test_a_written_answer_is_marked_by_its_writer(course):
    question = lt.drill("D5.21", seed=1)
    panel = DrillPanel(question)
    panel.answer.children[0].value = "It does not follow."
    press(panel, "Check")
    assert "Mark scheme" in shown(panel.help)
    assert panel.answer.children[0].value == "It does not follow."
    press(panel, "1")
    assert not record.Record(course).drills_solved
    press(panel, str(find(question.id).points))
    assert record.Record(course).drills_solved == {question.id}


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *{"0,02": 0.02, "0,195": 0.195, ",59": 0.59, "1234,567": 1234.567}.items(),
        *{"–1.5": -1.5, "−.5": -0.5, " +2 ": 2, "2.5E-4": 2.5e-4}.items(),
        *[
            (text, None)
            for text in ("1,195", "-12,500", "1,195.5", "1,000,000", "1.195,5", "1 195")
        ],
        *[
            (text, None)
            for text in ("", "1, 2", "73.8%", "$12", "3 kg", "1/4", "2²", "nan", "0x10")
        ],
    ],
)
def test_a_box_is_read_as_it_is_meant_or_not_at_all(text, number):
    assert typed_number(text) == number


@pytest.mark.parametrize("way", ["Enter", "Check"])
def test_keys_that_reach_the_kernel_after_the_click_are_part_of_the_answer(course, way):
    panel = DrillPanel(lt.drill("D13.1", seed=20000))
    (box,) = panel.answer.children

    async def type_quickly():
        box.value = "4"
        if way == "Enter":
            box._handle_custom_msg({"event": "submit"}, [])
        else:
            press(panel, "Check")
        press(panel, "Solution")
        await asyncio.sleep(0)
        box.value = "4.802"
        await asyncio.sleep(2 * PAUSE)

    asyncio.run(type_quickly())
    assert "Correct" in panel.verdict.value
    lines = (course / record.FILE).read_text().strip().splitlines()
    assert [line.split()[-1] for line in lines] == ["correct", "shown"]


def test_a_number_in_doubt_is_not_judged(course):
    panel = DrillPanel(lt.drill("D13.1", seed=20000))
    panel.answer.children[0].value = "1,195"
    press(panel, "Check")
    assert "Not answered yet" in panel.verdict.value
    assert (course / record.FILE).read_text() == ""
    assert lt.check("D13.1-20000", 3.9944 * 1.2023)
