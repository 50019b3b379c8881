"""The examples in docs/writing-lessons.md make a chapter that obeys the rules for exercises."""

import re
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lmteach import answers
from lmteach.practice import catalogue, check

from . import test_exercises as rules
from .answers import feedback_with_solution, overwritten
from .model_answers import PLACEHOLDER, parse
from .notebook import CHECK, NOTEBOOKS

GUIDE = NOTEBOOKS.parent / "docs" / "writing-lessons.md"
ON_PROBLEMS = "## Written problems"


@pytest.fixture
def example(tmp_path, monkeypatch):
    """The guide's examples as a chapter, renumbered 91 to keep clear of the real ones."""
    on_exercises = GUIDE.read_text(encoding="utf-8").partition(ON_PROBLEMS)[0]
    text = re.sub(r'(?<=[" ])1(?=\.\d)', "91", on_exercises)
    module = []
    cells = [
        new_markdown_cell("## Covariance\n## Standard units"),
        new_code_cell("import lmteach as lt"),
    ]
    for language, block in re.findall(r"^```(python|markdown)\n(.*?)^```", text, re.M | re.S):
        if language == "markdown":
            cells.append(new_markdown_cell(block))
        elif CHECK.search(block):
            cells.append(new_code_cell(block))
        else:
            module.append(block)
    (tmp_path / "ch91").mkdir()
    (tmp_path / "ch91" / "exercises.py").write_text("\n\n".join(module), encoding="utf-8")
    monkeypatch.setattr(answers, "__path__", [str(tmp_path)])
    for cell in cells:
        for id in CHECK.findall(cell.source):
            cell.outputs = [new_output("execute_result", {"text/plain": str(check(id, ...))})]
    path = tmp_path / "91_example.ipynb"
    nbformat.write(new_notebook(cells=cells), path)
    monkeypatch.setattr(rules, "PATHS", [path])
    yield path
    del sys.modules["lmteach.answers.ch91"], sys.modules["lmteach.answers.ch91.exercises"]


def test_the_examples_obey_the_rules(example):
    assert len(catalogue.exercises(91)) == 3
    rules.test_each_has_reasoning_hints_and_a_known_mistake("91")
    rules.test_each_solution_passes_as_shown("91")
    rules.test_each_known_mistake_fails_with_its_own_feedback("91")
    rules.test_each_section_to_reread_is_a_heading("91")
    rules.test_notebook_and_library_have_the_same_ids(example)
    rules.test_each_question_is_followed_by_a_blank_answer_cell(example)
    rules.test_each_choice_answers_every_option_on_offer(example)
    rules.test_each_solution_passes_in_its_cell(example)
    rules.test_pasting_a_solution_leaves_the_rest_of_the_lesson_alone(example)


def test_the_example_of_a_model_answer_computes_what_it_quotes():
    text = GUIDE.read_text(encoding="utf-8").partition(ON_PROBLEMS)[2]
    (answer,) = parse(re.search(r"^```python\n(.*?)^```", text, re.M | re.S)[1])
    variables = {}
    exec(f"import lmteach as lt\n{answer.code}", variables)
    assert set(PLACEHOLDER.findall(answer.text)) == {"[[slope:.2f]]"}
    assert f"{variables['slope']:.2f}" == "3.93"
    assert answer.typed_results("") == []


def test_a_cell_gets_the_lesson_that_it_needs_and_no_more():
    sources = ["n = 2\n1 / 0", "twice = 2 * n\na = ...\nb = ...\n(twice, b, a)"]
    cells = [new_code_cell(source) for source in sources]
    assert feedback_with_solution(cells, 1, "a, b = 5, 6") == (4, 6, 5)


def test_notices_a_solution_that_would_undo_the_lesson():
    sources = ["davis = load()\ncars = load()\ndavis.loc[11] = 0", "answer = ...", "f(davis, cars)"]
    cells = [new_code_cell(source) for source in sources]
    assert overwritten(cells, 1, "davis = load()\ncars = load()\nanswer = 1") == {"davis"}
