"""Each teaching chapter has written problems, and each problem has a computed model answer."""

import re

import pytest

import lmteach as lt

from .model_answers import PLACEHOLDER, model_answers, parse
from .notebook import (
    ANSWERS,
    PATHS,
    TEACHING,
    chapter,
    code_cells,
    each,
    label,
    problems,
    read,
    section,
)

BLANKS = {("markdown", "*Your answer:*"), ("code", "# Your working")}


@each(TEACHING)
def test_has_four_problems_numbered_in_order(path):
    ids = [id for id, _, _ in problems(read(path))]
    assert len(ids) >= 4
    assert ids == [f"P{chapter(path)}.{number}" for number in range(1, len(ids) + 1)]


@each(TEACHING)
def test_the_problems_stand_together_and_name_their_model_answers(path):
    text = section(read(path), "Problems")
    assert f'lt.solution("P{chapter(path)}.1")' in text
    assert text.count("### Problem ") == len(problems(read(path)))


@each(PATHS)
def test_each_problem_is_followed_by_room_for_an_answer(path):
    for id, _, position in problems(read(path)):
        cell = read(path).cells[position]
        assert (cell.cell_type, cell.source.strip()) in BLANKS, id


@each(PATHS)
def test_no_cell_gives_a_model_answer_away(path):
    for cell in code_cells(read(path)):
        assert not re.search(r'^[^#]*solution\(\s*"P', cell.source, re.MULTILINE), cell.source


@each(PATHS)
def test_notebook_and_library_have_the_same_problems(path):
    asked = [id for id, _, _ in problems(read(path))]
    assert [answer.id for answer in model_answers(label(path))] == asked


def test_every_module_of_model_answers_has_its_notebook():
    modules = {folder.name.removeprefix("ch") for folder in ANSWERS.glob("ch*")}
    assert modules <= set(map(label, PATHS))


@each(PATHS)
def test_each_model_answer_runs_and_has_points(path):
    for answer in model_answers(label(path)):
        assert 3 <= len(set(answer.points)) <= 6, answer.id
        assert len(answer.text.split()) >= 30, answer.id
        shown = str(lt.solution(answer.id))
        assert not PLACEHOLDER.search(shown.partition("import ")[0]), answer.id
        assert not re.search(r"(?<![\w.])nan\b", shown), answer.id


@each(PATHS)
def test_no_model_answer_types_a_result(path):
    asked = {id: question for id, question, _ in problems(read(path))}
    for answer in model_answers(label(path)):
        typed = answer.typed_results(asked.get(answer.id, ""))
        assert not typed, f"{answer.id}: compute these, and write [[name:.2f]] in their place."


@pytest.mark.parametrize(
    ("words", "typed"),
    [
        ("The slope is [[slope:.2f]], with a 95% interval.", []),
        ("The true slope is 0.3, the spread 2.5, and 30% are kept.", []),
        ("The slope is -3.93, which explains 65%.", ["3.93", "65%"]),
    ],
)
def test_tells_a_typed_result_from_a_given(words, typed):
    source = f'@problem("P1.1", points=[{words!r}])\ndef f():\n    "{words}"\n    slope = 0.3'
    (answer,) = parse(source)
    assert answer.typed_results("Take a spread of 2.5.") == 2 * typed
