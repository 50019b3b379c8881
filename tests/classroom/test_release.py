import getpass
import io
import shutil
import zipfile

import nbformat
import pytest

from lmteach.classroom import my_data
from lmteach.classroom.course import Course
from lmteach.classroom.roster import Student
from lmteach.cli import main
from lmteach.errors import LmteachError

from .school import cell, contents, data_of, small_master, write_roster

RELEASE = ["course", "release", "small"]

# test_handout covers the trial run of a handout.
pytestmark = pytest.mark.usefixtures("quick")


def test_a_seed_is_the_hmac_of_the_assignment_and_the_id_in_any_case(course):
    (course / "secret.key").write_bytes(b"key\r\n")
    # printf 'small\nann' | openssl dgst -sha256 -hmac key
    assert f"{Course(course).seed('small', Student('Ann')):064x}".startswith("1dc0e32a88ddd16b")


def test_nothing_secret_is_released(released):
    with zipfile.ZipFile(released / "handouts/small/007.zip") as archive:
        assert archive.namelist() == ["small/small.ipynb", "small/data.csv"]
        text = archive.read("small/small.ipynb").decode()
    assert text == (released / "release/small/small.ipynb").read_text()
    assert "assert double(1) == 2" in text
    master = nbformat.writes(small_master())
    secrets = ["gamma", "x.mean()", "2 * x", "4321", "divided", "MODEL", "RUBRIC", "STORED"]
    for secret in [*secrets, "WIDGET", "CELL METADATA"]:
        assert secret in master
        assert secret not in text


def test_a_late_student_changes_nobody_elses_data(course):
    before = data_of(course, "ann")
    write_roster(course, ["new", "007", "ann"])
    assert main(RELEASE) == 0
    assert data_of(course, "ann").equals(before)
    assert not data_of(course, "new").equals(before)


def test_released_data_change_only_by_force(course, capsys):
    before = data_of(course, "ann")
    (course / "secret.key").write_text("another")
    assert main(RELEASE) == 0
    assert "--force" in capsys.readouterr().out
    assert data_of(course, "ann").equals(before)
    assert main([*RELEASE, "--force"]) == 0
    assert not data_of(course, "ann").equals(before)


def test_a_late_student_is_served_after_the_recipe_has_changed(course, capsys):
    before = data_of(course, "ann")
    master = course / "source/small/small.ipynb"
    master.write_text(master.read_text().replace("gamma(2,", "gamma(3,"))
    write_roster(course, ["ann", "007", "late"])
    assert main(RELEASE) == 0
    assert "even if the recipe has changed: 2." in capsys.readouterr().out
    assert data_of(course, "ann").equals(before)
    assert len(data_of(course, "late")) == 30


def test_released_data_outlast_the_folders_that_they_went_out_in(course):
    before = data_of(course, "ann")
    shutil.rmtree(course / "release")
    shutil.rmtree(course / "handouts")
    (course / "secret.key").write_text("another")
    assert main(RELEASE) == 0
    assert data_of(course, "ann").equals(before)


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("centre", "expect('mean')", "students would see 'expect('"),
        ("centre", "# begin hidden tests\nx\n# end hidden tests", "students would see"),
        ("centre", "### BEGIN HIDDEN TESTS\nexpect('mean')", "No end hidden tests"),
        ("centre", "### BEGIN HIDDEN TESTS\nassert mean\n### END HIDDEN TESTS", "call expect()"),
        ("centre", "### BEGIN HIDDEN TESTS\nexpect(mean)\n### END HIDDEN TESTS", "takes the name"),
        ("setup", "### BEGIN SOLUTION\nx\n### END SOLUTION", "non-solution cell"),
        ("centre_answer", "1 / 0", "Cell 3 of small.ipynb raised ZeroDivisionError"),
    ],
)
def test_a_faulty_master_is_refused_before_anything_is_written(course, capsys, name, source, words):
    master = small_master()
    cell(master, name).source = source
    nbformat.write(master, course / "source/small/small.ipynb")
    before = contents(course)
    assert main(RELEASE) == 1
    assert words in capsys.readouterr().err
    assert contents(course) == before


def test_a_mistake_that_passes_as_right_is_reported(course, capsys):
    master = course / "source/small/small.ipynb"
    master.write_text(master.read_text().replace("ddof=0", "ddof=1"))
    main(RELEASE)
    assert "gives the right `sd` for 2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "text", "arguments", "words"),
    [
        ("lmteach.toml", "format = 2", RELEASE, "upgrade"),
        ("lmteach.toml", "format = 1\n[limits]\nmemory = 1", RELEASE, "'memory_mb'"),
        ("lmteach.toml", "format = 1\n[limits]\nmemory_mb = 0", RELEASE, "above 0"),
        ("lmteach.toml", None, RELEASE, "not a course folder"),
        ("secret.key", None, RELEASE, "backup"),
        ("gradebook.db", "junk " * 100, RELEASE, "gradebook cannot be used"),
        ("notes.txt", "", ["course", "release", "smal"], "Did you mean 'small'"),
        ("notes.txt", "", ["course", "grade", "a1_line", "--no-sandbox"], "unreleased"),
    ],
)
def test_a_fault_in_the_folder_is_one_message(course, capsys, file, text, arguments, words):
    (course / file).unlink() if text is None else (course / file).write_text(text)
    assert main(arguments) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert words in message


def test_the_notebook_picks_its_students_file(released, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(LmteachError, match="Unpack the whole zip"):
        my_data()
    shutil.unpack_archive(released / "handouts/small/007.zip")
    monkeypatch.chdir("small")
    assert my_data().equals(data_of(released, "007"))

    monkeypatch.chdir(released / "release/small")
    monkeypatch.setattr(getpass, "getuser", lambda: "jovyan")
    monkeypatch.setenv("JUPYTERHUB_USER", "Ann")
    assert my_data().equals(data_of(released, "ann"))
    monkeypatch.setattr(getpass, "getuser", lambda: "visitor")
    with pytest.raises(LmteachError, match="'visitor'"):
        my_data()


def test_one_handout_gives_each_student_their_own_data(course, tmp_path, monkeypatch, capsys):
    rows = [
        "id,name,email,login",
        "007,Ann Abara,ann@example.edu,aabara",
        "48406,Bo Brandt,,bbrandt",
    ]
    (course / "roster.csv").write_text("\n".join(rows))
    shutil.rmtree(course / "records")
    (course / "gradebook.db").unlink()
    assert main(RELEASE) == 0
    shutil.unpack_archive(course / "handouts/small.zip", tmp_path / "desk")
    monkeypatch.chdir(tmp_path / "desk/small")
    posted = repr(contents(tmp_path / "desk")).lower()
    assert not any(word in posted for word in ("abara", "brandt", "example.edu", "48406", "gamma"))

    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    with pytest.raises(LmteachError, match=r"first run my_data\("):
        my_data()
    monkeypatch.setattr("sys.stdin", io.StringIO("abara\n Ann@Example.edu\n"))
    with pytest.raises(LmteachError, match="no data for 'abara'"):
        my_data()
    assert my_data().equals(data_of(course, "007"))
    assert my_data().equals(data_of(course, "007"))  # Nothing is left to read, so it did not ask.
    for name in (48406, "bbrandt", None):
        assert my_data(name).equals(data_of(course, "48406"))
    assert "These are the data of bbrandt." in capsys.readouterr().out


def test_data_in_the_form_of_an_earlier_release_stay_as_they_are(course):
    old = data_of(course, "ann").to_csv(index=False, lineterminator="\n")
    Course(course).data_file("small", Student("ann")).write_bytes(old.encode())
    assert main(RELEASE) == 0
    with zipfile.ZipFile(course / "handouts/small/ann.zip") as archive:
        assert archive.read("small/data.csv").decode() == old
