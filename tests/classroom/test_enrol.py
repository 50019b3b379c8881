"""An id that passes from one person to another, and a newcomer who is nobody else."""

import shutil
from datetime import timedelta

import pytest

from lmteach.cli import main

from .school import (
    GRADE,
    RELEASE,
    answered,
    comment_in_formgrader,
    data_of,
    feedback,
    gradebook,
    hand_in,
    mark_in_formgrader,
    regrade,
    sheet,
    type_in,
)

ANN, BO, CY = "Ann Lee,ann@example.edu", "Bo Kim,bo@example.edu", "Cy Ng,cy@example.edu"
NAMESAKE = "Ann Lee,other@example.edu"


def enrol(root, **people):
    rows = "".join(f"{student_id},{person}\n" for student_id, person in people.items())
    (root / "roster.csv").write_text(f"id,name,email\n{rows}")


@pytest.fixture
def course(course, quick):
    enrol(course, s1=ANN, s2=BO)
    assert main(RELEASE) == 0
    hand_in(course, "s1", answered(course))
    return course


@pytest.mark.parametrize(
    "people",
    [
        {"s1": BO, "s2": ANN},
        {"s1": CY, "s2": ANN, "s3": BO},
        {"s1": CY, "s2": BO},
        {"s1": "Bo Kim,", "s2": "Ann Lee,"},
    ],
    ids=["swapped", "renumbered", "used again", "swapped, with no emails"],
)
def test_an_id_does_not_pass_to_somebody_else(course, capsys, people):
    enrol(course, **people)
    for command in (GRADE, RELEASE, ["course", "collect", "small", "handouts/small"]):
        assert main(command) == 1
        assert "s1 (Ann Lee)" in capsys.readouterr().err
    enrol(course, s1=ANN, s2=BO)
    assert main(RELEASE) == 0


def test_nor_does_an_id_that_a_student_used_to_have(course, capsys):
    enrol(course, s9=ANN, s2=BO)
    assert main(["course", "rename", "s1", "s9"]) == 0
    enrol(course, s9=ANN, s2=BO, s1=CY)
    assert main(RELEASE) == 1
    assert "rename --undo s1 s9" in capsys.readouterr().err
    enrol(course, s2=BO, s1=CY)
    assert main(RELEASE) == 1
    assert "s1 (Ann Lee)" in capsys.readouterr().err


def test_nor_does_an_email_that_is_the_id(course, capsys):
    for names, code in [(("Di", "Ed"), 0), (("Diana", "Ed"), 0), (("Ed", "Diana"), 1)]:
        roster = "name,email\n{},d@example.edu\n{},e@example.edu\n".format(*names)
        (course / "roster.csv").write_text(roster)
        assert main(RELEASE) == code
    assert "d@example.edu (Diana)" in capsys.readouterr().err


def test_a_name_or_an_email_may_be_corrected(course):
    enrol(course, s1="Ann Park,ann@example.edu", s2="Bo Kim,kim@example.edu")
    assert main(RELEASE) == 0


def test_names_that_were_the_wrong_way_round_can_be_confirmed(course, capsys):
    assert main(GRADE) == 0
    mark_in_formgrader(course, "s1", "essay", 2)
    enrol(course, s1=BO, s2=ANN)
    assert main(GRADE) == 1
    assert "`lmteach course confirm s1 s2`" in capsys.readouterr().err
    assert main(["course", "confirm", "s1", "s2"]) == 0
    assert main(GRADE) == 0
    assert (sheet(course)["s1"]["name"], sheet(course)["s1"]["total"]) == ("Bo Kim", "8")


@pytest.fixture
def marked(course):
    """s1 has typed in a mean that is right only for their data, and has been marked."""
    typed = f"mean, sd = {data_of(course, 's1').x.mean()}, -1"
    hand_in(course, "s1", answered(course, centre_answer=typed))
    assert main(GRADE) == 0
    mark_in_formgrader(course, "s1", "essay", 2)
    comment_in_formgrader(course, "s1", "essay", "Private.")
    with gradebook(course) as book:
        book.find_submission("small", "s1").extension = timedelta(days=2)
        book.db.commit()
    return course


def extensions(root):
    with gradebook(root) as book:
        return {s.student_id for s in book.assignment_submissions("small") if s.extension}


def test_a_namesake_gets_nothing_and_waits_for_the_instructors_answer(marked):
    enrol(marked, s9=NAMESAKE, s2=BO)
    assert main(RELEASE) == 0
    hand_in(marked, "s9", answered(marked))
    total, note = regrade(marked, "s9", "total", "note")
    assert total == ""
    assert "`lmteach course rename s1 s9`" in note
    assert "s1" not in feedback(marked, "s9")
    assert main(["course", "confirm", "s9"]) == 0
    assert regrade(marked, "s9", "total", "essay", "essay_comment") == ("6", "", "")


def test_a_newcomer_with_another_name_is_graded_with_no_question(course):
    enrol(course, s1=ANN, s3=CY)
    assert main(RELEASE) == 0
    hand_in(course, "s3", answered(course))
    assert regrade(course, "s3", "total", "note") == ("6", "essay awaits a mark.")


@pytest.mark.parametrize("folder", ["s1", pytest.param("s9", marks=pytest.mark.sweep)])
def test_rename_carries_data_and_marks_and_can_be_undone(marked, folder):
    enrol(marked, s9=NAMESAKE, s2=BO)
    (marked / "submitted/s1").rename(marked / "submitted" / folder)
    assert main(["course", "rename", "s1", "s9"]) == 0
    assert regrade(marked, "s9", "total", "status", "essay_comment") == ("6", "graded", "Private.")
    assert extensions(marked) == {"s9"}

    assert main(["course", "rename", "--undo", "s1", "s9"]) == 0
    assert not (marked / "feedback/s9/small").exists()
    if folder == "s9":
        shutil.copytree(marked / "submitted/s9", marked / "submitted/s1")
    enrol(marked, s9=NAMESAKE, s2=BO, s1=ANN)
    assert main(RELEASE) == 0
    hand_in(marked, "s9", answered(marked))
    assert regrade(marked, "s9", "total", "essay", "essay_comment") == ("6", "", "")
    assert regrade(marked, "s1", "total", "status", "essay_comment") == ("6", "graded", "Private.")
    assert extensions(marked) == {"s1"}


def test_an_id_in_another_case_is_the_same_id(marked):
    left_open = sheet(marked)
    enrol(marked, S1=ANN, s2=BO)
    type_in(marked, "s1", left_open, double="1")
    assert regrade(marked, "S1", "total", "status", "note") == ("5", "graded", "")


@pytest.mark.parametrize("ids", ["s1 s2", "nobody s1", "s1 nobody", "--undo s1 s2"])
def test_rename_joins_or_separates_no_two_students(course, ids):
    assert main(["course", "rename", *ids.split()]) == 1
