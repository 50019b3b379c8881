import copy
import shutil
from dataclasses import replace

import pytest

from lmteach.classroom import grade
from lmteach.classroom.grading import assess
from lmteach.cli import main

from .school import (
    GRADE,
    answered,
    cell,
    comment_in_formgrader,
    feedback,
    gradebook,
    hand_in,
    mark_in_formgrader,
    regrade,
    save_sheet,
    set_late_policy,
    sheet,
    type_in,
)


@pytest.fixture(scope="module")
def graded_right(released, tmp_path_factory):
    root = shutil.copytree(released, tmp_path_factory.mktemp("once") / "course")
    hand_in(root, "ANN", answered(root))
    hand_in(root, "007", answered(root))
    grade.grade(grade.Course(root), "small", sandbox=False)
    return root


@pytest.fixture
def course(graded_right, quick, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded_right, tmp_path / "course"))
    return tmp_path / "course"


def test_marks_from_formgrader_survive(course):
    mark_in_formgrader(course, "ann", "essay", 2.5)
    mark_in_formgrader(course, "ann", "double", 1)
    comment_in_formgrader(course, "ann", "essay", "Well <put>.")
    assert main([*GRADE, "--force"]) == 0
    row = sheet(course)["ann"]
    assert (row["essay"], row["double"], row["total"], row["status"]) == (
        "2.5",
        "1",
        "7.5",
        "graded",
    )
    assert "Well &lt;put&gt;." in feedback(course, "ann")


def test_marks_typed_in_a_spreadsheet_reach_the_gradebook(course):
    rows = sheet(course)
    save_sheet(course, [rows["007"] | {"id": "7", "essay": "1,5"}, rows["ann"]], delimiter=";")
    for _ in range(2):
        assert main(GRADE) == 0
        assert [row["total"] for row in sheet(course).values()] == ["6", "7.5"]
    with gradebook(course) as book:
        assert book.find_submission("small", "007").score == 7.5
    (edited,) = (course / "grades/small/edited").iterdir()
    assert "1,5" in edited.read_text()


def test_another_assignments_notebook_is_not_given_zero(course):
    hand_in(course, "007", (course / "source/a1_line/a1_line.ipynb").read_bytes())
    main(GRADE)
    row = sheet(course)["007"]
    assert (row["total"], row["status"]) == ("", "could not be graded")
    assert "another assignment" in row["note"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [({"essay": "30"}, "from 0 to 3"), ({"essay": "ok"}, "'ok'"), ({"id": "an"}, "the roster")],
)
def test_a_bad_typed_mark_is_refused_and_the_sheet_kept(course, capsys, edit, words):
    save_sheet(course, [sheet(course)["ann"] | edit])
    before = sheet(course)
    assert main(GRADE) == 1
    assert words in capsys.readouterr().err
    assert sheet(course) == before


def test_a_rewritten_answer_keeps_its_mark_and_is_pointed_out(course):
    mark_in_formgrader(course, "ann", "essay", 1)
    hand_in(course, "ANN", answered(course, essay="A better answer."))
    for _ in range(2):
        main(GRADE)
        row = sheet(course)["ann"]
        assert (row["essay"], row["note"]) == ("1", "essay changed since its mark.")


def test_an_interrupted_run_loses_nothing(course, monkeypatch):
    before, store = sheet(course), grade._store
    for student in ("ANN", "007"):
        hand_in(course, student, answered(course, double_answer=""))

    def store_then_interrupt(*arguments):
        store(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(grade, "_store", store_then_interrupt)
        assert main(GRADE) == 130
    assert sheet(course) == before
    with gradebook(course) as book:
        assert sorted(s.score for s in book.assignment_submissions("small")) == [4, 6]
    assert main(GRADE) == 0
    assert [row["total"] for row in sheet(course).values()] == ["4", "4"]


def test_unchanged_work_is_marked_by_a_corrected_master_without_running(course, monkeypatch):
    master = course / "source/small/small.ipynb"
    master.write_text(master.read_text().replace("sd = data.x.std()", "sd = data.x.var()"))
    monkeypatch.setattr(assess, "execute", None)
    assert main(GRADE) == 0
    assert sheet(course)["ann"]["centre"] == "2"


def test_students_are_graded_on_the_data_that_they_were_given(course):
    (course / "secret.key").write_text("another secret")
    assert main(GRADE) == 0
    assert sheet(course)["ann"]["centre"] == "4"


def test_the_same_data_are_used_when_the_release_is_gone(course, monkeypatch):
    shutil.rmtree(course / "release")
    monkeypatch.setattr(assess, "execute", None)  # The saved run is for the data first drawn.
    assert main(GRADE) == 0
    assert sheet(course)["ann"]["centre"] == "4"


def test_lateness_costs_what_nbgrader_is_told(course):
    set_late_policy(course)
    hand_in(course, "007", b"2030-01-02 00:00:00 UTC", "timestamp.txt")
    main(GRADE)
    marks = [(row["late_penalty"], row["total"]) for row in sheet(course).values()]
    assert marks == [("", "6"), ("6", "0")]
    hand_in(course, "007", b"last Tuesday", "timestamp.txt")
    assert regrade(course, "007", "late_penalty", "to_confirm") == ("", "late_penalty")
    (course / "submitted/007/small/timestamp.txt").unlink()
    assert regrade(course, "007", "late_penalty", "total", "to_confirm") == ("", "6", "")


@pytest.fixture
def doubted(monkeypatch):
    """Whatever is put in here is added to what grading finds in Ann's work."""
    found, assess_work = {}, assess.Assessor.assess

    def assess_with_doubts(self, student, folder):
        result = assess_work(self, student, folder)
        return replace(result, **copy.deepcopy(found)) if student.id == "ann" else result

    monkeypatch.setattr(assess.Assessor, "assess", assess_with_doubts)
    return found


def test_a_concern_holds_the_total_back_until_a_marker_has_seen_it(course, doubted):
    doubted["concerns"] = ["Run on the data of 007."]
    mark_in_formgrader(course, "ann", "essay", 2)
    assert regrade(course, "ann", "status", "to_confirm") == ("awaiting marks", "total")
    assert "of 007" not in feedback(course, "ann")
    type_in(course, "ann", to_confirm="")
    assert regrade(course, "ann", "status", "total") == ("graded", "8")
    doubted["concerns"] = ["Something else."]
    assert regrade(course, "ann", "to_confirm") == ("total",)


def test_an_essay_in_doubt_gets_no_zero_and_its_mark_settles_it(course, doubted):
    doubted["doubts"] = {"essay": "It may be in essay.pdf."}
    hand_in(course, "ANN", answered(course, essay=""))
    essay, note = regrade(course, "ann", "essay", "note")
    assert essay == ""
    assert "essay.pdf" in note
    type_in(course, "ann", essay="2")
    assert regrade(course, "ann", "status", "total") == ("graded", "8")


def test_a_zero_typed_for_missing_work_is_final_and_leaves_when_the_work_comes(course):
    for student in ("ANN", "007"):
        shutil.rmtree(course / "submitted" / student)
    main(GRADE)
    rows = sheet(course)
    type_in(course, "ann", rows | {"007": rows["007"] | {"essay": "0"}}, total="0")
    for student in ("ann", "007"):
        assert regrade(course, student, "centre", "essay", "total") == ("0", "0", "0")
    hand_in(course, "ANN", answered(course))
    assert regrade(course, "ann", "total", "to_confirm") == ("6", "")


def test_a_notebook_that_breaks_the_grader_is_one_students_note(course, monkeypatch):
    notebook = answered(course)
    cell(notebook, "centre_answer").source = "unusual"
    hand_in(course, "007", notebook)
    monkeypatch.setattr(assess, "execute", lambda *arguments: 1 / 0)
    assert main(GRADE) == 0
    rows = sheet(course)
    assert (rows["ann"]["total"], rows["007"]["total"]) == ("6", "")
    assert "ZeroDivisionError" in rows["007"]["note"]
