"""Course folders that lmteach 0.1.0 and 0.2.0 made and graded, with synthetic students and data.

That of 0.1.0:

| Student | In its gradebook | Typed in its sheet, and not yet read |
|---|---|---|
| s1 | essay 2.5, 0.5 extra credit, a comment. The answers are numbers typed in | |
| s2 | centre overridden from 3 to 3.5, a comment | essay 1.5 |
| s3 | essay 1, and then the essay was rewritten | |
| 007 | | essay 2, double 1 |
| s5 | essay 3, since the sheet was written | essay 1 |
| s6 | essay 2, with nothing handed in | |

In that of 0.2.0, marks and comments followed a1 to b1 by an email, and w1 to a namesake, w2. They
also followed work from m1 to m2, and an untouched notebook from u1 to u2. b1 has an unread edit.
"""

import shutil
from pathlib import Path

import pytest

from lmteach.cli import main

from .school import (
    GRADE,
    RELEASE,
    answered,
    feedback,
    gradebook,
    hand_in,
    regrade,
    save_sheet,
    sheet,
)

TOTALS = {"s1": "9", "s2": "7", "s3": "7", "007": "7", "s5": "9", "s6": "2"}


@pytest.fixture
def course(request, quick, tmp_path, monkeypatch):
    name = f"course_of_{getattr(request, 'param', '0.1.0')}.zip"
    shutil.unpack_archive(Path(__file__).with_name(name), tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "course"


def column(course, heading):
    return {student: row[heading] for student, row in sheet(course).items() if row[heading]}


def test_it_opens_whole(course):
    for _ in range(2):
        assert main(GRADE) == 0
        assert column(course, "total") == TOTALS
        assert column(course, "to_confirm") == {"s3": "essay", "s5": "essay"}
    assert "3 counts, and another sheet gave 1" in sheet(course)["s5"]["note"]
    assert column(course, "centre_answer_comment") == {"s2": "Nearly."}
    assert "<strong>right</strong>" in feedback(course, "s1")
    with gradebook(course) as book:
        scores = {s.student_id: f"{s.score:g}" for s in book.assignment_submissions("small")}
    assert scores == TOTALS
    assert "/records/" in (course / ".gitignore").read_text()


def test_its_sheet_may_stay_open_through_the_upgrade(course):
    still_open = sheet(course)
    main(GRADE)
    save_sheet(course, (sheet(course) | {"s2": sheet(course)["s2"] | {"essay": "3"}}).values())
    main(GRADE)
    still_open["s6"]["essay"] = "0.5"
    save_sheet(course, still_open.values())
    assert main(GRADE) == 0
    assert column(course, "total") == TOTALS | {"s2": "8.5", "s6": "0.5"}


def test_its_data_are_found_after_generate_and_a_change_of_id(course):
    shutil.rmtree(course / "release")
    roster = course / "roster.csv"
    roster.write_text(roster.read_text().replace("s1,", "t1,").replace("s2,", "S2,"))
    assert main(["course", "rename", "s1", "t1"]) == 0
    assert main(GRADE) == 0
    totals = column(course, "total")
    assert (totals["t1"], totals["S2"]) == ("9", "7")


@pytest.mark.parametrize("course", ["0.2.0"], indirect=True)
def test_marks_that_had_followed_an_id_or_moved_work_stay_and_can_be_parted(course):
    assert main(GRADE) == 0
    assert column(course, "total") == {"b1": "7.5", "w2": "7", "m2": "8.5", "u2": "0"}
    assert column(course, "to_confirm") == {"m2": "essay", "u2": "essay_comment"}
    assert "For a1 only." in feedback(course, "b1")
    assert "For u1 only." not in feedback(course, "u2")

    assert main(["course", "rename", "--undo", "w1", "w2"]) == 0
    with (course / "roster.csv").open("a") as roster:
        roster.write("w1,Sample W,\n")
    assert main(RELEASE) == 0
    hand_in(course, "w2", answered(course, essay="By the second W."))
    assert regrade(course, "w2", "total", "essay", "essay_comment") == ("6", "", "")
    assert (sheet(course)["w1"]["total"], sheet(course)["w1"]["status"]) == ("7", "graded")
    assert "For w1 only." in feedback(course, "w1")
