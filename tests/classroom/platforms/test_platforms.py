"""From each platform's class list and download to the file that its gradebook imports.

Every person and file here is synthetic, laid out as the platform's source or manual describes.
"""

import csv
import io
import time
import zipfile
from datetime import UTC

import nbformat
import pandas as pd
import pytest

from lmteach.classroom.collect import collect, left_out
from lmteach.classroom.course import Course
from lmteach.classroom.master import Master
from lmteach.classroom.platforms.download import read_time
from lmteach.classroom.platforms.upload import Feedback, write_bulk_feedback, write_upload
from lmteach.classroom.roster import Student, read_roster
from lmteach.classroom.submission.reading import handed_in, read_submission
from lmteach.cli import main
from lmteach.errors import LmteachError

from ..school import (
    GRADE,
    RELEASE,
    answered,
    as_bytes,
    hand_in,
    regrade,
    save_sheet,
    set_late_policy,
    sheet,
    zipped,
)

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Small (771),Quiz (772),Current Score
,,,,,Manual Posting,Manual Posting,
    Points Possible,,,,,9.00,10.00,(read only)
"de la Peña, Zoë",41,0071,zpena,A,,EX,
"Kim, Rob",42,,rkim,A,,7.00,70.00
"Kim, Rob",43,0073,rkim2,B,N/A,,
"Student, Test",99,,5f3c0a,A,,,
"""
MOODLE = """\
"First name","Last name","Email address",Groups
Zoë,"de la Peña",zoe@example.edu,
Rob,Kim,rob@example.edu,
Ann,Lee,ann@example.edu,
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"small [Total Pts: 9 Score] |5150"
"de la Peña","Zoë","zpena","","2027-01-20 10:00:00","Yes","Needs Grading"
"Lee","Bo","lee","","","Yes","3.00"
"Lee","Ann","ann_lee","0073","","Yes",""
"Tutor_PreviewUser","A","tutor_previewuser","","","Yes",""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,\
Small Points Grade <Numeric MaxPoints:9 Weight:10>,End-of-Line Indicator
#0071,#zpena,de la Peña,Zoë,zoe@example.edu,,#
#0072,#rkim,Kim,Rob,rob@example.edu,4,#
#0073,#alee,Lee,Ann,ann@example.edu,,#
"""
NUMBERED = "id,name\n1,Ann Lee\n2,Zoë de la Peña\n3,Rob Kim\n"
IDS = {
    CANVAS: ["41", "42", "43"],
    MOODLE: ["zoe@example.edu", "rob@example.edu", "ann@example.edu"],
    BLACKBOARD: ["zpena", "lee", "0073"],
    BRIGHTSPACE: ["zpena", "rkim", "alee"],
}
NAMES = ["canvas", "moodle", "blackboard", "brightspace"]


class Desk:
    """An instructor who collects downloads. Each notebook is known by the text of its essay."""

    def __init__(self, root):
        self.root, self.master = root, Master(root / "source/small/small.ipynb")

    def enrol(self, roster):
        (self.root / "roster.csv").write_text(roster, "utf-8-sig")

    def collect(self, files, **options):
        contents = {
            name: as_bytes(answered(self.root, essay=text)) if isinstance(text, str) else text
            for name, text in files.items()
        }
        (self.root / "download.zip").write_bytes(zipped(contents))
        return collect(Course(self.root), "small", self.root / "download.zip", **options)

    def read(self, student):
        return read_submission(self.root / "submitted" / student / "small", self.master)

    def essays(self):
        students = [path.parent.name for path in self.root.glob("submitted/*/small")]
        return {student: self.read(student).cells[-1].source for student in students}

    def stamp(self, student):
        return (self.root / "submitted" / student / "small/timestamp.txt").read_text()

    def unplaced(self):
        return [path.name for path in handed_in(self.root / "unplaced/small")]

    def upload(self, *totals, out_of=9):
        marks = dict(zip(read_roster(self.root), totals, strict=True))
        return write_upload(Course(self.root), "small", marks, out_of)


@pytest.fixture
def desk(course):
    return Desk(course)


@pytest.fixture
def five_hours_behind_utc(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set here")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        yield
    time.tzset()


def test_canvas_ids_that_were_saved_as_decimals_find_their_work_and_their_row(desk):
    desk.enrol(CANVAS.replace(",41,", ",41.0,"))
    desk.collect({"delapenazoe_41_7_small.ipynb": "by Zoë"})
    assert desk.essays() == {"41": "by Zoë"}
    desk.upload(5, None, None)
    assert ",41,0071," in (desk.root / "grades/small/canvas.csv").read_text("utf-8")


def test_canvas_may_give_its_test_students_first_name_first(desk):
    desk.enrol(CANVAS.replace("Student, Test", "Test Student"))
    assert [student.id for student in read_roster(desk.root)] == IDS[CANVAS]


@pytest.mark.parametrize("form", ["csv", "semicolons", "utf-16 tabs", "xlsx"])
@pytest.mark.parametrize("export", IDS, ids=NAMES)
def test_an_export_is_a_roster(tmp_path, export, form):
    rows = list(csv.reader(io.StringIO(export)))
    if form == "xlsx":
        pd.DataFrame(rows).to_excel(tmp_path / "roster.xlsx", index=False, header=False)
    else:
        mark, encoding = {"csv": (",", "utf-8-sig"), "semicolons": (";", "utf-8")}.get(
            form, ("\t", "utf-16")
        )
        with (tmp_path / "roster.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=mark).writerows(rows)
    students = read_roster(tmp_path)
    assert [student.id for student in students] == IDS[export]
    assert (students[0].first_name, students[0].last_name) == ("Zoë", "de la Peña")


@pytest.mark.parametrize("row", ["Sam Roe", "\nExported on Monday"])
def test_a_row_with_no_id_is_not_passed_over(desk, row):
    desk.enrol(f"{CANVAS}{row}\n")
    with pytest.raises(LmteachError, match=rf"{row.strip()}.* has no id"):
        read_roster(desk.root)


def test_a_damaged_workbook_gets_a_message(tmp_path):
    (tmp_path / "roster.xlsx").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(LmteachError, match="not a readable"):
        read_roster(tmp_path)


def test_a_list_of_addresses_alone_is_a_roster(desk):
    desk.enrol("Email address\na@example.edu\n")
    assert read_roster(desk.root) == [Student("a@example.edu", email="a@example.edu")]


def test_an_id_that_was_released_with_brightspaces_hash_keeps_it(desk):
    desk.enrol(BRIGHTSPACE)
    (desk.root / "handouts/small/_23rkim.zip").touch()
    assert [student.id for student in read_roster(desk.root)] == ["zpena", "#rkim", "alee"]


def test_canvas_goes_by_its_user_id_and_takes_the_later_upload(desk):
    desk.enrol(CANVAS)
    said = desk.collect(
        {
            "delapeñazoë_41_900_small_42_43_x.ipynb": "zoe",
            "kimrob_42_901_small.ipynb": "a long first attempt",
            "kimrob_LATE_42_1002_small-1.ipynb": "second",
            "kimrob_43_903_small.ipynb": "the other rob",
            "kimrob_44_41_small.ipynb": "not enrolled",
        }
    )
    assert desk.essays() == {"41": "zoe", "42": "second", "43": "the other rob"}
    assert desk.read("42").notes[0] == "Canvas marked it late."
    assert desk.read("43").notes == []
    assert desk.unplaced() == ["kimrob_44_41_small.ipynb"]
    assert "Left out 'kimrob_44_41_small.ipynb'" in said


def test_moodle_goes_by_the_whole_name(desk):
    desk.enrol(MOODLE)
    desk.collect(
        {
            "all\\Zoe de la Pena_11_assignsubmission_file\\small.ipynb": "zoe",
            "all\\Kim Rob_12_assignsubmission_file_Ann Lee.ipynb": "rob",
            "all\\Kim Rob_12_assignsubmission_onlinetext_onlinetext.html": b"",
            "all\\Mary Ann Lee_13_assignsubmission_file_\\mary.ipynb": "mary",
        }
    )
    assert desk.essays() == {"zoe@example.edu": "zoe", "rob@example.edu": "rob"}
    assert desk.unplaced() == ["mary.ipynb"]


def test_namesakes_on_moodle_are_told_apart_only_by_its_worksheet(desk):
    files = {f"Rob Kim_{n}_assignsubmission_file/small.ipynb": f"by {n}" for n in (12, 13)}
    desk.enrol(MOODLE)
    assert "may or may not be by rob@example.edu" in desk.collect(files)
    assert (desk.essays(), len(desk.unplaced())) == ({}, 2)
    desk.enrol(
        "Identifier,Full name,Email address,Status,Grade\n"
        "Participant 13,Rob Kim,a@example.edu,,\nParticipant 12,Rob Kim,b@example.edu,,\n"
    )
    desk.collect(files)
    assert desk.essays() == {"a@example.edu": "by 13", "b@example.edu": "by 12"}


def test_blackboard_goes_by_username_and_dates_the_latest_attempt(desk, five_hours_behind_utc):
    desk.enrol(BLACKBOARD)
    receipt = b"Name: Ann Lee (ann_lee)\r\nDate Submitted: Friday, January 29, 2027 4:05:09 PM PST"
    desk.collect(
        {
            "Week_1_ann_lee_attempt_2027-01-28-09-00-00_small.ipynb": "a long first attempt",
            "Week_1_ann_lee_attempt_2027-01-29-15-00-00.txt": receipt,
            "Week_1_ann_lee_attempt_2027-01-29-15-00-00_mine.ipynb": "second",
            "Week_1_lee_attempt_2027-01-27-10-00-00_small.ipynb": "bo",
            "Week_1_lee_attempt_2027-01-30-10-00-00_plot.png": b"",
            "Week_1_kim_lee_attempt_2027-01-27-10-00-00_small.ipynb": "not enrolled",
        }
    )
    assert desk.essays() == {"0073": "second", "lee": "bo"}
    assert desk.stamp("0073") == "2027-01-30 00:05:09 UTC"
    assert desk.stamp("lee") == "2027-01-27 15:00:00 UTC"
    assert len(desk.unplaced()) == 1


def test_brightspace_goes_by_name_and_orders_attempts_by_time(desk, five_hours_behind_utc):
    desk.enrol(BRIGHTSPACE)
    said = desk.collect(
        {
            "501-77 - Rob Kim - Jan 29, 2027 1130 AM/small.ipynb": "a long first attempt",
            "501-77 - Rob Kim - Jan 29, 2027 111 PM/small.ipynb": "second",
            "502-77 - Zoë de la Peña - Feb 1, 2027 1205 AM - Ann Lee - small.ipynb": "zoe",
            "index.html": b"",
        }
    )
    assert desk.essays() == {"rkim": "second", "zpena": "zoe"}
    assert desk.stamp("rkim") == "2027-01-29 18:11:00 UTC"
    assert desk.stamp("zpena") == "2027-02-01 05:05:00 UTC"
    assert "read in this computer's (EST)" in said
    assert desk.unplaced() == []


@pytest.mark.parametrize("text", ["29 janv. 2027 1605", "01-02-2027 405 PM", "Jan 29, 2027"])
def test_a_time_that_is_not_certain_is_not_read(text):
    assert read_time(text) is None


def test_a_later_download_replaces_work_and_an_older_one_does_not(desk):
    desk.enrol(CANVAS)
    first, second = {"kimrob_42_7_a.ipynb": "first"}, {"kimrob_42_8_b.ipynb": "second"}
    for download in (first, second, second):
        assert "for 1 of 3" in desk.collect(download)
    assert "--force" in desk.collect(first)
    assert desk.essays() == {"42": "second"}
    assert (desk.root / "submitted/42/small/.earlier/kimrob_42_7_a.ipynb").exists()


def test_the_later_notebook_wins_under_any_name_and_replaces_only_a_notebook(desk):
    desk.enrol(CANVAS)
    files = {"kimrob_42_6_essay.pdf": b"", "kimrob_42_7_small.ipynb": "a long first attempt"}
    files |= {"kimrob_42_8_new.ipynb": "second", "kimrob_42_9_plots.zip": zipped({"a.png": b""})}
    desk.collect(files)
    assert desk.essays() == {"42": "second"}
    assert (desk.root / "submitted/42/small/kimrob_42_6_essay.pdf").exists()


def test_a_skipped_resubmission_holds_the_total_back_until_it_is_taken(desk, quick):
    desk.enrol(MOODLE)
    main(RELEASE)
    name, rob = "Rob Kim_12_assignsubmission_file/small.ipynb", "rob@example.edu"
    desk.collect({name: ""})
    assert regrade(desk.root, rob, "total", "status") == ("6", "graded")
    assert "--force" in desk.collect({name: "second"})
    assert regrade(desk.root, rob, "to_confirm") == ("total",)
    assert rob not in (desk.root / "grades/small/moodle.csv").read_text()
    assert not (desk.root / "grades/small/moodle-feedback.zip").exists()
    desk.collect({name: "second"}, force=True)
    assert regrade(desk.root, rob, "note") == ("Read from " + name + ". essay awaits a mark.",)
    assert len(list((desk.root / "submitted" / rob).glob(".replaced-*/small/Rob*/*.ipynb"))) == 1


@pytest.mark.parametrize("zone", ["GMT+03:00", "UTC+3", "+0300", "EEST"])
def test_a_zone_ahead_of_utc(zone):
    assert read_time(f"29 January 2027 16:05:09 {zone}").astimezone(UTC).hour == 13


def test_the_platforms_zone_can_be_named(desk):
    desk.enrol(BRIGHTSPACE)
    files = {"501-77 - Rob Kim - Jan 29, 2027 111 PM/small.ipynb": "rob"}
    assert "no zone" not in desk.collect(files, timezone="Asia/Tokyo")
    assert desk.stamp("rkim") == "2027-01-29 04:11:00 UTC"
    with pytest.raises(LmteachError, match="not a time zone"):
        desk.collect(files, timezone="Tokyo")


def test_a_blank_resubmission_is_taken_and_the_fuller_attempt_is_named(desk):
    desk.enrol(CANVAS)
    blank = as_bytes(nbformat.read(desk.root / "release/small/small.ipynb", 4))
    desk.collect({"kimrob_42_7_small.ipynb": "first", "kimrob_42_8_small-1.ipynb": blank})
    found = desk.read("42")
    assert (found.name, found.doubtful) == ("kimrob_42_8_small-1.ipynb", True)
    assert ".earlier/kimrob_42_7_small.ipynb" in found.notes[-1]


def test_collecting_again_keeps_a_corrected_time_and_drops_a_lifted_late_mark(desk):
    desk.enrol(BRIGHTSPACE)
    files = {"501-77 - Rob Kim - Jan 29, 2027 111 PM/small.ipynb": "rob"}
    desk.collect(files)
    hand_in(desk.root, "rkim", b"2027-01-01 00:00:00 UTC", "timestamp.txt")
    desk.collect(files)
    assert desk.stamp("rkim") == "2027-01-01 00:00:00 UTC"
    desk.enrol(CANVAS)
    desk.collect({"kimrob_LATE_42_7_small.ipynb": "rob"})
    desk.collect({"kimrob_42_7_small.ipynb": "rob"})
    assert desk.read("42").notes == []


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("Rob_Kim (1).ipynb", "3"),
        ("Rob_Kim_small-2.ipynb", "3"),
        ("RobKim_small-Copy1.ipynb", "3"),
        ("kimrob_5021_88_small-2.ipynb", "3"),
        ("delapenazoe_small.ipynb", "2"),
        ("2.ipynb", "2"),
        ("2_small.ipynb", "2"),
        ("small-2.ipynb", None),
        ("small 2.ipynb", None),
        ("small (1).ipynb", None),
        ("Sam_Roe_small_2.ipynb", None),
        ("roesam_1_2_small.ipynb", None),
        ("kimrob_1_88_small.ipynb", None),
        ("Mary_Ann_Lee.ipynb", None),
        ("Rob_Kim_final.ipynb", None),
        ("Rob Kim and Ann Lee.ipynb", None),
        ("Rob Kim and Ann Lee/2.ipynb", None),
        ("Sam Roe_1_assignsubmission_file/2.ipynb", None),
        ("1-2 - Sam Roe - Jan 3, 2027 101 PM/Rob Kim.ipynb", None),
    ],
)
def test_a_file_is_placed_only_for_certain_and_is_never_lost(desk, name, owner):
    desk.enrol(NUMBERED)
    desk.collect({name: "work"})
    assert desk.essays() == ({owner: "work"} if owner else {})
    assert len(desk.unplaced()) == (0 if owner else 1)


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("hw1_21E001_final.ipynb", "21E001"),
        ("Wei Zhang 21e002-1.ipynb", "21E002"),
        ("Wei Zhang.ipynb", None),
        ("Rob Kim 21E001.ipynb", None),
        ("21E001 and 21E002.ipynb", None),
    ],
)
def test_an_id_among_other_words_counts_unless_they_name_somebody_else(desk, name, owner):
    desk.enrol("id,name\n21E001,Wei Zhang\n21E002,Wei Zhang\n21E003,Rob Kim\n")
    desk.collect({name: "work"})
    assert desk.essays() == ({owner: "work"} if owner else {})


def test_grade_reports_what_was_left_out_until_it_is_deleted(desk, quick, capsys):
    desk.collect({"mine.ipynb": "whose"})
    main(GRADE)
    assert "unplaced/small holds mine.ipynb" in capsys.readouterr().out
    (desk.root / "unplaced/small/mine.ipynb").unlink()
    assert left_out(Course(desk.root), "small") == ""


def test_a_download_that_is_not_there(desk):
    with pytest.raises(LmteachError, match=r"nowhere\.zip is no folder, and cannot be unpacked"):
        collect(Course(desk.root), "small", desk.root / "nowhere.zip")


def test_a_folder_of_several_peoples_work_is_not_one_students(desk):
    desk.enrol(NUMBERED)
    desk.collect({"Ann Lee/kimrob_71_8_a.ipynb": "rob", "Ann Lee/leeann_72_9_a.ipynb": "ann"})
    assert desk.essays() == {"3": "rob", "1": "ann"}


def test_a_namesake_in_a_later_download_replaces_nothing(desk):
    desk.enrol(BRIGHTSPACE)
    desk.collect({"501-77 - Rob Kim - Jan 28, 2027 111 PM/small.ipynb": "rob"})
    desk.collect({"666-77 - Rob Kim - Jan 29, 2027 111 PM/small.ipynb": "another rob"})
    assert desk.essays() == {"rkim": "rob"}


def test_with_a_roster_of_bare_ids_the_id_that_a_student_typed_counts(desk):
    desk.enrol("id\ns001\ns002\n")
    desk.collect({"kimrob_71_8_small_s002.ipynb": "rob"})
    assert desk.essays() == {"s002": "rob"}


def test_what_was_left_out_is_collected_once_renamed(desk):
    desk.enrol(NUMBERED)
    desk.collect({"mine.ipynb": "first"})
    desk.collect({"mine.ipynb": "second"})
    folder = desk.root / "unplaced/small"
    (folder / "mine.ipynb").rename(folder / "2.ipynb")
    collect(Course(desk.root), "small", folder)
    assert desk.essays() == {"2": "first"}
    assert len(desk.unplaced()) == 2


def test_no_name_in_a_zip_leaves_the_students_folder_or_loses_a_file(desk):
    with pytest.warns(UserWarning, match="Duplicate"), zipfile.ZipFile("d.zip", "w") as archive:
        for number, name in enumerate(["../ann/a?.txt", "/ann/b.txt", "ann/b.txt", "ann/b.txt"]):
            archive.writestr(name, str(number))
    collect(Course(desk.root), "small", desk.root / "d.zip")
    filed = handed_in(desk.root / "submitted/ann/small/ann")
    assert sorted(path.read_text() for path in filed) == ["0", "1", "2", "3"]
    assert "a_.txt" in [path.name for path in filed]


def test_accents_that_a_zip_does_not_mark_as_utf8(desk):
    desk.enrol(NUMBERED)
    archive = zipped({"Zo__ de la Pe__a.ipynb": as_bytes(answered(desk.root, essay="zoe"))})
    path = desk.root / "download.zip"
    path.write_bytes(archive.replace(b"Zo__ de la Pe__a", "Zoë de la Peña".encode()))
    collect(Course(desk.root), "small", path)
    assert desk.essays() == {"2": "zoe"}


UPLOADS = {
    CANVAS: [
        "Student,ID,SIS User ID,SIS Login ID,Section,Small (771)",
        "Points Possible,,,,,9",
        '"de la Peña, Zoë",41,0071,zpena,A,7.5',
        '"Kim, Rob",43,0073,rkim2,B,0',
    ],
    MOODLE: ["Email address,small", "zoe@example.edu,7.5", "ann@example.edu,0"],
    BLACKBOARD: [
        '"Last Name","First Name","Username","small [Total Pts: 9 Score] |5150"',
        '"de la Peña","Zoë","zpena","7.5"',
        '"Lee","Ann","ann_lee","0"',
    ],
    BRIGHTSPACE: [
        "OrgDefinedId,Username,Small Points Grade,End-of-Line Indicator",
        "#0071,#zpena,7.5,#",
        "#0073,#alee,0,#",
    ],
}


@pytest.mark.parametrize(("export", "name"), list(zip(UPLOADS, NAMES, strict=True)), ids=NAMES)
def test_the_upload_has_the_importers_columns_and_only_final_marks(desk, export, name):
    desk.enrol(export)
    (said,) = desk.upload(7.5, None, 0.0)
    assert "2 of 3 students" in said
    written = (desk.root / f"grades/small/{name}.csv").read_text("utf-8")
    assert written.splitlines() == UPLOADS[export]


@pytest.mark.parametrize("export", [CANVAS, BLACKBOARD, BRIGHTSPACE], ids=["c", "b", "d2l"])
def test_a_column_with_other_points_is_reported(desk, export):
    desk.enrol(export)
    assert "Set that to 30" in desk.upload(1, 2, 3, out_of=30)[-1]


@pytest.mark.parametrize("export", [CANVAS, BLACKBOARD, BRIGHTSPACE], ids=["c", "b", "d2l"])
def test_a_column_with_another_name_is_reported(desk, export):
    desk.enrol(export.replace("Small", "Week 1").replace("small", "Week 1"))
    assert "no one column called small." in desk.upload(1, 2, 3)[1]


def returned(desk):
    """Write everyone's feedback, which is their id, and give what was said."""
    final = {
        student: (folder, 5.0, Feedback(f"page {student.id}", f"<p>{student.id}"))
        for student in read_roster(desk.root)
        if (folder := desk.root / "submitted" / student.id / "small").exists()
    }
    return write_bulk_feedback(Course(desk.root), "small", final)


def unzipped(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("export", "sent", "reply"),
    [
        (MOODLE, "Rob Kim_12_assignsubmission_file/a.ipynb", "Rob Kim_12_assignsubmission_file_/"),
        (MOODLE, "Rob Kim_12_assignsubmission_file_a.ipynb", "Rob Kim_12_assignsubmission_file_/"),
        (
            BRIGHTSPACE,
            "5-7 - Rob Kim - May 2, 2027 111 PM/a.ipynb",
            "5-7 - Rob Kim - May 2, 2027 111 PM/",
        ),
    ],
    ids=["moodle", "moodle, with no folders", "brightspace"],
)
def test_feedback_goes_back_in_the_downloads_own_folders(desk, export, sent, reply):
    desk.enrol(export)
    desk.collect({sent: "rob"})
    (said,) = returned(desk)
    (path,) = desk.root.glob("grades/small/*-feedback.zip")
    assert path.name in said
    assert unzipped(path) == {f"{reply}small_feedback.html": f"page {IDS[export][1]}".encode()}


def test_canvas_gets_the_type_that_was_uploaded_and_never_a_classmates_name(desk):
    desk.enrol(CANVAS)
    desk.collect({"kimrob_42_7_a.zip": zipped({"a.ipynb": b"{}"})})
    hand_in(desk.root, "41", b"{}", "kimrob_43_8_a.ipynb")
    assert "yourself to 41:" in returned(desk)[-1]
    ((name, inner),) = unzipped(desk.root / "grades/small/canvas-feedback.zip").items()
    assert name == "kimrob_42_7_a.zip"
    assert unzipped(io.BytesIO(inner)) == {"small_feedback.html": b"page 42"}


def test_blackboard_gets_feedback_beside_the_mark(desk):
    desk.enrol(BLACKBOARD)
    hand_in(desk.root, "lee", b"{}")
    returned(desk)
    headings, row = (desk.root / "grades/small/blackboard-feedback.csv").read_text().splitlines()
    assert headings.endswith('|5150","Feedback to Learner","Feedback Format"')
    assert row == '"Lee","Bo","lee","5","<p>lee","HTML"'


def test_from_a_canvas_roster_to_returned_feedback(desk, quick):
    root = desk.root
    desk.enrol(CANVAS)
    main(RELEASE)
    set_late_policy(root)
    desk.collect({"kimrob_LATE_42_7_small.ipynb": "late", "kimrob_43_8_small.ipynb": "on time"})
    assert regrade(root, "42", "to_confirm") == ("late_penalty",)
    rows = sheet(root)
    rows["41"]["total"] = "0"
    rows["42"] |= {"essay": "3", "late_penalty": "1.5", "essay_comment": r"As \(p < 1\)."}
    rows["43"] |= {"essay": "1"}
    save_sheet(root, rows.values())
    assert regrade(root, "42", "late_penalty", "status") == ("1.5", "graded")
    lines = (root / "grades/small/canvas.csv").read_text("utf-8").splitlines()[2:]
    assert [line.rpartition(",")[2] for line in lines] == ["0", "7.5", "7"]
    files = unzipped(root / "grades/small/canvas-feedback.zip")
    late, on_time = (nbformat.reads(text.decode(), 4).cells[0].source for text in files.values())
    assert list(files) == ["kimrob_LATE_42_7_small.ipynb", "kimrob_43_8_small.ipynb"]
    assert "7.5 of 9" in late
    assert r"$p \lt  1$" in late
    assert "7 of 9" in on_time
    assert "comment" not in on_time


def test_a_plain_roster_gets_no_upload(desk):
    assert desk.upload(1, 2) == []
    assert not list(desk.root.glob("grades/small/*.csv"))


def test_nobody_is_told_to_import_a_file_with_no_marks(course):
    Desk(course).enrol(CANVAS)
    lines = write_upload(Course(course), "small", {}, 9)
    assert lines == ["No total is final yet, so there is nothing to import into Canvas."]
