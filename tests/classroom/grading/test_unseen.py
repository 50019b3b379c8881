"""Work that a rerun could miss is marked, or else the marker hears of it."""

import base64
from types import SimpleNamespace

import pandas as pd
import pytest
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from lmteach.classroom.grading import doubts
from lmteach.classroom.master import solve
from lmteach.classroom.roster import Student
from lmteach.classroom.student import brief
from lmteach.files import write_atomically
from lmteach.practice.plain import plain_data

from ..school import RIGHT, cell, hand_in, small_master, zipped
from ..slips import ANN, Desk, solved

PICTURE = base64.b64encode(b"\x89PNG\r\n\x1a\n a picture").decode()
CHANGED = "The saved notebook shows other results than the rerun in question"
STUB = "# YOUR CODE HERE\nraise NotImplementedError()\n"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return Desk(tmp_path_factory.mktemp("course"), "small", small_master())


def showing_right_answers(notebook, desk, question):
    lines = [
        f"{test.name} = {brief(plain_data(test.value))}\n" for test in desk.key.tests[question]
    ]
    cell(notebook, question).outputs = [new_output("stream", text="".join(lines))]
    return notebook


def as_markdown(notebook, name, text):
    old = cell(notebook, name)
    notebook.cells[notebook.cells.index(old)] = new_markdown_cell(text, metadata=old.metadata)
    return notebook


@pytest.mark.parametrize("form", ["{}", "```python\n{}\n```", STUB + "{}"])
def test_an_answer_cell_turned_into_markdown_is_run(desk, form):
    text = form.format(RIGHT["centre_answer"])
    graded = desk.grade(as_markdown(solved(desk.master), "centre_answer", text))
    assert graded.total == 6
    assert not graded.result.concerns


def test_an_answer_in_prose_or_under_other_names_goes_to_the_marker(desk):
    in_prose = as_markdown(solved(desk.master), "centre_answer", "The mean is about 20, I think.")
    misnamed = solved(desk.master, ("mean =", "Mean ="), ("sd =", "SD ="))
    for notebook in (in_prose, misnamed):
        assert desk.grade(notebook).result.concerns == [
            "Question 1. Centre has work in it, but no code that sets mean, sd."
        ]


def test_a_right_answer_that_the_student_printed_in_full_counts_as_shown(desk):
    notebook = solved(desk.master, after={"mean": "mean += 1"})
    printed = f"mean = {desk.key.tests['centre'][0].value}\n"
    cell(notebook, "centre_answer").outputs = [new_output("stream", text=printed)]
    assert f"{CHANGED} 1." in desk.grade(notebook).result.concerns[0]


def test_marks_whose_doubts_could_not_be_found_are_not_given(desk, monkeypatch):
    monkeypatch.setattr(doubts, "unexplained", lambda *arguments: 1 / 0)
    with pytest.raises(AssertionError, match="Grading failed with ZeroDivisionError"):
        desk.grade(solved(desk.master))


def test_an_untouched_handout_raises_no_concern(desk):
    graded = desk.grade(desk.master.handout)
    assert (graded.total, graded.result.concerns) == (0, [])


def test_code_under_a_leftover_stub_is_run(desk):
    notebook = solved(desk.master)
    cell(notebook, "centre_answer").source = f"{STUB}\n# Mine:\n{RIGHT['centre_answer']}"
    body = "    raise NotImplementedError()\n    if x is None:\n        raise NotImplementedError\n"
    cell(notebook, "double_answer").source = f"def double(x):\n{body}    return 2 * x"
    assert desk.grade(notebook).total == 6


@pytest.mark.parametrize(
    "text", ["![a](attachment:my%20plot.png)", '<img src="attachment:my plot.png" width=9>', ""]
)
def test_a_pasted_picture_reaches_the_marker(desk, text):
    notebook = as_markdown(solved(desk.master), "essay", text)
    cell(notebook, "essay").attachments = {"my plot.png": {"image/png": PICTURE}}
    result = desk.grade(notebook).result
    assert not result.work.blank
    assert not result.concerns
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(result.work.notebook)
    assert page.count(f"data:image/png;base64,{PICTURE}") == 1


@pytest.mark.parametrize("address", ["plot.png", "attachment:lost.png"])
def test_a_picture_that_is_not_in_the_notebook_is_reported(desk, address):
    result = desk.grade(as_markdown(solved(desk.master), "essay", f"![]({address})")).result
    assert "picture" in result.concerns[0]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed\nsd = not_installed.sd(data.x)", "No module named 'not_installed'"),
        ("sd = pd_read('C:/mine.csv')", "NameError: name 'pd_read'"),
        ("sd = float(open('C:/mine.txt').read())", "FileNotFoundError"),
        ("sd = 3", "out of order"),
    ],
)
def test_a_right_answer_that_does_not_come_back_is_listed_with_its_cause(desk, source, cause):
    notebook = solved(desk.master, ("sd = data.x.std()", source))
    graded = desk.grade(showing_right_answers(notebook, desk, "centre"))
    (concern,) = graded.result.concerns
    assert f"{CHANGED} 1." in concern
    assert cause in concern
    assert graded.lost == {"sd"}


def test_a_function_that_passed_its_checks_and_now_fails_is_listed(desk):
    notebook = solved(desk.master, ("2 * x", "TWO * x"))
    assert not desk.grade(notebook).result.concerns
    cell(notebook, "double").execution_count = 7
    (concern,) = desk.grade(notebook).result.concerns
    assert f"{CHANGED} 2." in concern
    assert "name 'TWO' is not defined" in concern


def test_a_right_answer_that_was_shown_before_an_error_is_listed(desk):
    notebook = showing_right_answers(solved(desk.master, after={"sd": "sd /= 2"}), desk, "centre")
    error = new_output("error", ename="AssertionError", evalue="Not 1.25", traceback=[])
    cell(notebook, "centre").outputs.append(error)
    assert f"{CHANGED} 1." in desk.grade(notebook).result.concerns[0]
    del cell(notebook, "centre").outputs[0]
    assert not desk.grade(notebook).result.concerns


def test_a_right_answer_in_words_that_does_not_come_back_is_listed(tmp_path):
    master = small_master()
    cell(master, "centre_answer").source = "mean = data.x.mean()\nsd = 'wide'"
    desk = Desk(tmp_path, "small", master)
    notebook = showing_right_answers(solved(desk.master, ("wide", "narrow")), desk, "centre")
    assert f"{CHANGED} 1." in desk.grade(notebook).result.concerns[0]


def test_a_warning_at_home_is_no_result(desk):
    notebook = solved(desk.master)
    warning = new_output("stream", name="stderr", text="/lib/python3.12/a.py:7: FutureWarning")
    cell(notebook, "centre_answer").outputs = [warning]
    assert not desk.grade(notebook).result.concerns


def test_a_wrong_answer_that_was_wrong_when_saved_raises_no_doubt(desk):
    notebook = solved(desk.master, ("sd = data.x.std()", "sd = 3.14159265358\nprint(sd)"))
    cell(notebook, "centre_answer").outputs = [new_output("stream", text="3.14159265359")]
    cell(notebook, "centre").execution_count = 3
    assert not desk.grade(notebook).result.concerns


@pytest.mark.skipif(pd.__version__ < "3", reason="chained assignment works before pandas 3")
def test_chained_assignment_that_worked_at_home_goes_to_the_marker(tmp_path):
    desk = Desk(tmp_path, "a1_line")
    chained = ".loc[trees.tag == odd_tag, 'diameter']", "['diameter'][trees.tag == odd_tag]"
    graded = desk.grade(showing_right_answers(solved(desk.master, chained), desk, "mend"))
    (concern,) = graded.result.concerns
    assert concern.startswith(f"{CHANGED} 3.")
    assert graded.total == 22


def test_a_statsmodels_answer_scores_in_the_sandbox(sandbox, tmp_path):
    desk = Desk(tmp_path, "small", small_master(), sandboxed=True)
    answer = "import statsmodels.formula.api as smf\nmean = smf.ols('x ~ 1', data).fit().params"
    assert desk.grade(solved(desk.master, ("mean = data.x.mean()", answer))).total == 6


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("essay.pdf", b"%PDF", "essay.pdf"),
        ("all.zip", zipped({"small/data.csv": "x", "small/a.docx": "x"}), "all.zip/small/a.docx"),
        (".earlier/essay.pdf", b"%PDF", ".earlier/essay.pdf"),
        ("data.csv", b"x", None),
        ("timestamp.txt", b"2030-01-01", None),
        ("all.zip", zipped({"small/class_data.json": "{}", "small/.my_id": "ann"}), None),
    ],
    ids=["pdf", "zipped", "earlier attempt", "data", "receipt", "handout"],
)
def test_an_essay_may_be_in_a_file_beside_the_notebook(desk, name, content, place):
    path = hand_in(desk.course.root, ANN.id, content, name)
    found = desk.grade(solved(desk.master)).result.doubts
    path.unlink()
    sentence = f"The answer cell is empty, but the answer may be in {place}."
    assert found == ({"essay": sentence} if place else {})


@pytest.mark.parametrize(
    ("new", "is_doubted"),
    [
        (new_markdown_cell("They lean right."), True),
        (new_code_cell("# The values lean to the right, I think."), True),
        (new_code_cell("import math"), False),
    ],
    ids=["prose", "comment", "code"],
)
def test_an_essay_may_be_in_a_new_cell_at_the_top(desk, new, is_doubted):
    notebook = solved(desk.master)
    notebook.cells.insert(0, new)
    assert ("essay" in desk.grade(notebook).result.doubts) == is_doubted
    cell(notebook, "essay").source = RIGHT["essay"]
    assert not desk.grade(notebook).result.doubts


def test_work_on_a_classmates_data_is_pointed_out(tmp_path):
    desk = Desk(tmp_path, "small", small_master())
    keys = {name: solve(desk.master, seed) for seed, name in enumerate(["bob", "cy"], 1)}
    for name, key in keys.items():
        write_atomically(desk.course.data_file("small", Student(name)), key.data)
    own = showing_right_answers(solved(desk.master), desk, "centre")
    assert not desk.grade(own).result.concerns
    assert "_class_answers" not in vars(desk.assessor)

    named = "These are the right answers for the data of bob: mean, sd."
    as_bob = SimpleNamespace(key=keys["bob"])
    graded = desk.grade(showing_right_answers(solved(desk.master), as_bob, "centre"))
    assert graded.total == 6
    assert "run on a classmate's data" in graded.result.concerns[0]
    assert graded.result.concerns[1:] == [named]
    assert "bob" not in " ".join(graded.result.notes)

    typed = {test.name: f"{test.name} = {test.value}" for test in keys["bob"].tests["centre"]}
    assert desk.grade(solved(desk.master, after=typed)).result.concerns == [named]
    guessed = {"mean": "mean = 1.5", "sd": "sd = 2.5"}
    assert not desk.grade(solved(desk.master, after=guessed)).result.concerns
