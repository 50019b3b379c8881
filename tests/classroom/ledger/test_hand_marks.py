"""A mark given by hand knows the work, the points and the sheet that it was given for."""

import shutil
from datetime import timedelta
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from lmteach.classroom import grade
from lmteach.classroom.course import Course
from lmteach.classroom.enrol import open_class
from lmteach.cli import main

from ..school import (
    GRADE,
    RELEASE,
    answered,
    cell,
    comment_in_formgrader,
    feedback,
    gradebook,
    hand_in,
    mark_in_formgrader,
    regrade,
    save_sheet,
    sheet,
    small_master,
    type_in,
)


@pytest.fixture
def course(graded):
    return graded


def test_a_stale_sheet_changes_only_what_was_typed_into_it(course):
    left_open = sheet(course)
    hand_in(course, "ann", answered(course, essay="By Ann."))
    mark_in_formgrader(course, "ann", "essay", 3)
    assert regrade(course, "ann", "total") == ("9",)
    type_in(course, "007", left_open, essay="1")
    assert regrade(course, "ann", "total", "status") == ("9", "graded")
    assert sheet(course)["007"]["total"] == "7"


def test_a_stale_sheet_that_has_lost_its_version_column(course):
    left_open = {i: row | {"version": ""} for i, row in sheet(course).items()}
    mark_in_formgrader(course, "ann", "essay", 3)
    main(GRADE)
    type_in(course, "007", left_open, essay="1")
    assert regrade(course, "ann", "essay") == ("3",)
    assert sheet(course)["007"]["essay"] == "1"
    assert {row["status"] for row in sheet(course).values()} == {"graded"}


@pytest.mark.parametrize(("cells", "mark"), [({"to_confirm": ""}, "3"), ({"essay": "1"}, "1")])
def test_a_conflict_keeps_both_marks_until_it_is_settled(course, capsys, cells, mark):
    mark_in_formgrader(course, "ann", "essay", 3)
    type_in(course, "ann", essay="1")
    for _ in range(2):
        assert regrade(course, "ann", "essay", "status") == ("3", "awaiting marks")
        assert "3 counts, and another sheet gave 1" in capsys.readouterr().out
    type_in(course, "ann", **cells)
    assert regrade(course, "ann", "essay", "status", "note") == (mark, "graded", "")


def test_an_override_is_doubted_when_its_answer_changes_and_not_before(course):
    mark_in_formgrader(course, "ann", "centre", 3)
    notebook = nbformat.read(course / "submitted/ann/small/small.ipynb", 4)
    cell(notebook, "essay").source = "Another essay."
    hand_in(course, "ann", notebook)
    assert regrade(course, "ann", "centre", "to_confirm") == ("3", "")
    hand_in(course, "ann", answered(course))
    assert regrade(course, "ann", "centre", "to_confirm") == ("3", "centre")
    assert "centre changed since its mark." in sheet(course)["ann"]["note"]
    mark_in_formgrader(course, "ann", "centre", 3)
    assert regrade(course, "ann", "centre", "to_confirm") == ("3", "")
    type_in(course, "ann", centre="")
    assert regrade(course, "ann", "centre") == ("4",)


def test_marks_leave_with_the_work_and_come_back_with_it(course, tmp_path, capsys):
    mark_in_formgrader(course, "ann", "essay", 2)
    comment_in_formgrader(course, "ann", "essay", "Good.")
    with gradebook(course) as book:
        book.find_submission("small", "ann").extension = timedelta(days=2)
        book.db.commit()
    shutil.move(course / "submitted/ann", tmp_path / "away")
    assert regrade(course, "ann", "total", "status", "essay_comment") == ("", "missing", "")
    assert "Work has left ann. Its marks come back if it does." in capsys.readouterr().out
    assert not list(course.glob("feedback/ann/*/*"))
    shutil.move(tmp_path / "away", course / "submitted/ann")
    assert regrade(course, "ann", "total", "status", "essay_comment") == ("6", "graded", "Good.")
    with gradebook(course) as book:
        assert book.find_submission("small", "ann").extension == timedelta(days=2)


def test_nothing_follows_work_to_another_student(course, capsys):
    mark_in_formgrader(course, "007", "essay", 2)
    comment_in_formgrader(course, "007", "essay", "For 007 only.")
    shutil.rmtree(course / "submitted/ann")
    shutil.move(course / "submitted/007", course / "submitted/ann")
    assert regrade(course, "ann", "essay", "essay_comment") == ("", "")
    assert "Work has left 007." in capsys.readouterr().out
    assert "For 007" not in feedback(course, "ann")


def test_two_markers_copies_of_one_sheet(course, capsys):
    opened = sheet(course)
    type_in(course, "ann", opened, essay="3")
    assert regrade(course, "ann", "status") == ("graded",)
    for mark in ("2", "3"):  # Reading the first copy again settles nothing.
        type_in(course, "ann", opened, essay=mark)
        assert regrade(course, "ann", "essay", "to_confirm") == ("3", "essay")
    assert "3 counts, and another sheet gave 2" in sheet(course)["ann"]["note"]
    save_sheet(course, opened.values())
    assert regrade(course, "ann", "essay") == ("3",)
    assert "Entries from an earlier save stay" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["jo.csv", "Canvas marks.csv", "moodle_jo.csv"])
def test_a_markers_copy_may_have_any_name(course, capsys, name):
    save_sheet(course, [sheet(course)["ann"] | {"essay": "2"}], name=name)
    assert regrade(course, "ann", "essay", "status") == ("2", "graded")
    assert "earlier save" not in capsys.readouterr().out


def test_a_sheet_trimmed_to_its_marks_makes_no_override_of_an_old_one(course):
    trimmed = [{k: row[k] for k in ("id", "centre", "essay")} for row in sheet(course).values()]
    hand_in(course, "ann", answered(course, essay="By Ann."))
    assert regrade(course, "ann", "centre") == ("4",)
    save_sheet(course, [row | {"essay": "3"} for row in trimmed])
    assert regrade(course, "ann", "centre", "essay", "to_confirm") == ("4", "3", "centre")
    assert sheet(course)["007"]["status"] == "graded"
    type_in(course, "ann", to_confirm="")
    assert regrade(course, "ann", "total", "status") == ("9", "graded")


def test_marks_under_another_heading_are_not_passed_over(course, capsys):
    rows = [row | {"Essay (3)": "2"} for row in sheet(course).values()]
    save_sheet(course, [{k: v for k, v in row.items() if k != "essay"} for row in rows])
    assert main(GRADE) == 1
    assert "'Essay (3)', which is not read. It lacks essay" in capsys.readouterr().err
    save_sheet(course, rows)
    assert main(GRADE) == 0
    assert "'Essay (3)', which is not read" in capsys.readouterr().out


def test_copies_beside_the_sheet_are_read_in_any_format(course, capsys):
    rows, folder = sheet(course), course / "grades/small"
    pd.DataFrame([rows["007"] | {"id": 7, "essay": 1.5}]).to_excel(folder / "bo.xlsx", index=False)
    save_sheet(course, [rows["ann"] | {"essay": "2"}], name="grades (1).csv")
    assert regrade(course, "007", "essay") == ("1.5",)
    type_in(course, "ann", essay="3")
    assert regrade(course, "ann", "essay", "status") == ("3", "graded")
    (folder / "grades.numbers").write_bytes(b"PK\x03\x04\x00\x00")
    assert main(GRADE) == 1
    assert "grades.numbers" in capsys.readouterr().err


def test_a_sheet_saved_at_the_last_moment_is_not_overwritten(course, monkeypatch):
    write_sheet, saves = grade.write_sheet, ["2"]

    def save_then_write(*arguments):
        if saves:
            type_in(course, "ann", essay=saves.pop())
        return write_sheet(*arguments)

    monkeypatch.setattr(grade, "write_sheet", save_then_write)
    assert regrade(course, "ann", "essay", "status") == ("2", "graded")


def test_a_mark_never_passes_its_questions_points(course):
    mark_in_formgrader(course, "007", "essay", 3)
    for points, total, status in [
        (0, "6", "graded"),
        (2, "8", "awaiting marks"),
        (3, "9", "graded"),
    ]:
        master = small_master()
        cell(master, "essay").metadata.nbgrader.points = points
        nbformat.write(master, course / "source/small/small.ipynb")
        assert main(RELEASE) == 0
        assert regrade(course, "007", "total", "out_of", "status") == (total, total, status)


def test_a_conflict_in_a_dropped_question_holds_up_no_total(course):
    mark_in_formgrader(course, "ann", "essay", 3)
    type_in(course, "ann", essay="1")
    assert regrade(course, "ann", "status") == ("awaiting marks",)
    master = small_master()
    cell(master, "essay").metadata.nbgrader.points = 0
    nbformat.write(master, course / "source/small/small.ipynb")
    assert main(RELEASE) == 0
    assert regrade(course, "ann", "status") == ("graded",)


def test_typing_in_a_column_that_is_worked_out_is_pointed_out(course, capsys):
    rows = sheet(course)
    rows["007"]["total"] += ",00"
    type_in(course, "ann", rows, total="9", note="Well done.")
    assert regrade(course, "ann", "total") != ("9",)
    told = [line for line in capsys.readouterr().out.splitlines() if "is not used" in line]
    assert [line.partition(" is not")[0] for line in told] == [
        "ann: The saved total",
        "ann: The saved note",
    ]


def test_both_decimal_marks_in_one_sheet(course):
    rows = sheet(course)
    rows["007"] |= {"centre": "3.5", "double": "2,00"}
    type_in(course, "ann", rows, centre="2,5")
    assert regrade(course, "ann", "centre") == ("2.5",)
    assert sheet(course)["007"]["centre"] == "3.5"


def test_comments_go_both_ways_and_survive_a_narrow_encoding(course):
    comment = "- Is β small?\n- Say so."
    comment_in_formgrader(course, "ann", "essay", comment)
    assert regrade(course, "ann", "essay_comment") == (f"'{comment}",)
    type_in(course, "007", encoding="cp1252", essay_comment="Très bien, 3/3.")
    assert regrade(course, "ann", "essay_comment") == (f"'{comment}",)
    assert "Très bien, 3/3." in feedback(course, "007")


def test_a_locked_sheet_gets_a_clear_message_and_loses_nothing(course, monkeypatch, capsys):
    open_file = Path.open

    def as_on_windows(path, mode="r", *rest, **options):
        if path.name == "grades.csv" and "+" in mode:
            raise PermissionError(13, "Access is denied")
        return open_file(path, mode, *rest, **options)

    type_in(course, "ann", essay="1")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", as_on_windows)
        assert main(GRADE) == 1
    assert "open in Excel" in capsys.readouterr().err
    type_in(course, "ann", essay="2")
    assert regrade(course, "ann", "essay", "status") == ("2", "graded")


def test_marks_given_while_the_class_is_graded(course, monkeypatch):
    store = grade._store

    def store_then_mark(*arguments):
        result = store(*arguments)
        mark_in_formgrader(course, "ann", "essay", 1)
        type_in(course, "007", essay="2")
        return result

    monkeypatch.setattr(grade, "_store", store_then_mark)
    assert regrade(course, "ann", "essay") == ("1",)
    assert sheet(course)["007"]["essay"] == "2"


def test_two_commands_do_not_run_at_once(course, capsys):
    with open_class(Course(course)):
        assert main(GRADE) == 1
    assert "Another lmteach command" in capsys.readouterr().err
