"""What `release` finds when it tries the handout."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from lmteach.classroom.course import Course
from lmteach.classroom.master import Master
from lmteach.classroom.release import try_handout
from lmteach.errors import LmteachError

from .school import cell, small_master

LONG_ANSWER = "The values lean to the right, so that their mean lies well above their median."


def tried(course, notebook):
    nbformat.write(notebook, course / "source/small/small.ipynb")
    try_handout(Course(course), Master.of(Course(course), "small"))


@pytest.mark.parametrize(
    ("name", "source", "reason"),
    [
        ("setup", "{}\npd.set_option('display.width', 80)", "NameError: name 'pd'"),
        ("double", "assert pd.notna(double(1))\n{}", "NameError: name 'pd'"),
        ("setup", "{}\nopen('lmteach.toml').close()", "FileNotFoundError"),
        (
            "centre_answer",
            "mean = data.x.mean()\n### BEGIN SOLUTION\nsd = data.x.std()\n### END SOLUTION",
            "already holds the answer to mean",
        ),
        (
            "centre_answer",
            "mean, sd = (\n### BEGIN SOLUTION\ndata.x.mean(), data.x.std()\n### END SOLUTION\n)",
            "SyntaxError",
        ),
    ],
)
def test_a_handout_that_crashes_or_scores_by_itself_is_refused(course, name, source, reason):
    notebook = small_master()
    cell(notebook, name).source = source.format(cell(notebook, name).source)
    with pytest.raises(LmteachError, match=reason):
        tried(course, notebook)


@pytest.mark.parametrize(
    "text",
    [
        "They lean.\n=== BEGIN MARK SCHEME ===\nOne point.\n=== END MARK SCHEME ===",
        "**Model answer:** they lean.",
        f"Remember: {LONG_ANSWER}",
    ],
)
def test_a_model_answer_in_a_plain_cell_is_refused(course, text):
    notebook = small_master()
    cell(notebook, "essay").source = LONG_ANSWER
    notebook.cells.append(new_markdown_cell(text))
    with pytest.raises(LmteachError, match="would see a model answer"):
        tried(course, notebook)


def test_cells_may_use_answers_and_a_solution_may_use_hidden_cells(course):
    notebook = small_master()
    notebook.cells.insert(4, new_code_cell("print(mean / sd)"))
    cell(notebook, "double_answer").source += "\npd.notna(1)"
    tried(course, notebook)


def test_questions_take_their_titles_and_numbers_from_the_headings(course):
    notebook = small_master()
    notebook.cells.insert(2, new_markdown_cell("## 4. The `centre` (6 points)\n```\n## No\n```"))
    notebook.cells[-2].source = "### In words"
    nbformat.write(notebook, course / "source/small/small.ipynb")
    master = Master.of(Course(course), "small")
    labels = [question.label for question in master.questions]
    assert labels == ["4. The centre", "4. The centre, part 2", "5. In words"]
    assert master.question_of("double_answer").name == "double"
