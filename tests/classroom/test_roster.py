import pandas as pd
import pytest

from lmteach.classroom.roster import SAMPLE_ROSTER, Student, read_roster
from lmteach.errors import LmteachError


def roster(folder, text, encoding="utf-8"):
    (folder / "roster.csv").write_bytes(text.encode(encoding))
    return read_roster(folder)


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", "0100"],
        ["1001", "1002"],
        ["=1+1", "../x"],
        ["98765432109876543210", "1"],
        ["21E001", "21E002"],
        ["NA", "None", "true"],
    ],
)
def test_ids_stay_as_written(tmp_path, ids):
    assert [student.id for student in roster(tmp_path, "\n".join(["id", *ids]))] == ids


def test_a_spreadsheets_export(tmp_path):
    text = "Student ID;Last name;First Name;E-mail;Year\r\n0042;Müller;Zoë;;2\r\n;;;;\r\n"
    assert roster(tmp_path, text, "utf-8-sig") == [Student("0042", "Zoë", "Müller")]


def test_no_student_is_left_out(tmp_path):
    text = "Autumn term\n\nid,name\ns1,One\ns2,Two\n\n\ns3\n\nTOTAL,3\n"
    assert [student.id for student in roster(tmp_path, text)] == ["s1", "s2", "s3", "TOTAL"]


@pytest.mark.parametrize(("name", "encoding"), [("João", "cp1252"), ("Łukasz Żak", "cp1250")])
def test_a_name_is_read_right_or_the_file_is_refused(tmp_path, name, encoding):
    try:
        assert roster(tmp_path, f"id,name\ns1,{name}\n", encoding)[0].name == name
    except LmteachError as error:
        assert "Save it as CSV UTF-8" in str(error)


def test_a_workbook_takes_the_place_of_the_sample_but_not_of_a_real_roster(tmp_path):
    pd.DataFrame({"id": ["0042"]}).to_excel(tmp_path / "roster.xlsx", index=False)
    assert roster(tmp_path, SAMPLE_ROSTER) == [Student("0042")]
    with pytest.raises(LmteachError, match="not both"):
        roster(tmp_path, "id\nann")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,name\nab1,One\nab1,Two", "Student 2 .*Two.*must differ"),
        ("id,name\nab1,One\nAB1,Two", "'AB1'.*'ab1'"),
        ("id,name\n1,One\n,Two", "Two.* has no id"),
        ("who,name\na,One", "column called id"),
        (f"id\n{'x' * 200}", "too long"),
        ("id,name\n2.02401E+11,One\n2.02402E+11,Two", "rounded"),
        ('id,name\n"1,001",One', "reformatted"),
        ("id,name\nab1,Lee, Ann", "more cells"),
        ('id,name\nab1,"One\nab2,Two"\nab3,Three', "runs over"),
    ],
)
def test_a_faulty_roster_is_refused(tmp_path, text, words):
    with pytest.raises(LmteachError, match=words):
        roster(tmp_path, text)


@pytest.mark.parametrize("name", ["..", "../x", "a\\b", "C:x", "*", "a+b", "CON", "nul.x", "a."])
def test_a_folder_is_safe_on_any_system(name):
    folder = Student(name).folder
    assert folder != name
    assert folder.strip(".") == folder
    assert not set(folder) & set("/\\:*+")
