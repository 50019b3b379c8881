"""nbgrader's own tools, on a course of ours."""

import csv
import getpass
import os
import subprocess
import sys

import nbformat
import pytest
from nbconvert.exporters import NotebookExporter
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import get_username

from lmteach.classroom import my_data
from lmteach.classroom.course import Course
from lmteach.cli import main

from .school import (
    GRADE,
    answered,
    contents,
    data_of,
    feedback,
    gradebook,
    hand_in,
    sheet,
    write_roster,
)

# One interpreter for all the commands, as nbgrader takes seconds to import.
COMMANDS = """
import os, sys
from nbgrader.apps import NbGraderApp
from traitlets.config import SingletonConfigurable
for step in sys.stdin:
    folder, command = step.split("|")
    os.chdir(folder)
    app = NbGraderApp.instance()
    app.initialize(command.split())
    app.subapp.start()
    type(app.subapp).clear_instance()
    NbGraderApp.clear_instance()
    print("step done", flush=True)
"""


@pytest.fixture
def nbgrader(tmp_path):
    """Runs nbgrader's commands, each given as FOLDER|COMMAND."""
    environment = {**os.environ, "JUPYTER_CONFIG_DIR": str(tmp_path / "jupyter")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", COMMANDS], env=environment, **pipes) as process:

        def run(*steps):
            for step in steps:
                print(step, file=process.stdin, flush=True)
                assert "step done\n" in iter(process.stdout.readline, ""), step

        yield run


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
def test_the_exchange_and_export(course, quick, nbgrader, tmp_path, monkeypatch, capsys):
    desk, login = tmp_path / "desk", get_username()
    desk.mkdir()
    settings = f"c.Exchange.root = '{tmp_path}/exchange'\nc.Exchange.cache = '{tmp_path}/cache'\n"
    (desk / "nbgrader_config.py").write_text(f"{settings}c.CourseDirectory.course_id = 'course'")
    with (course / "nbgrader_config.py").open("a") as file:
        file.write(settings)

    write_roster(course, [login, "=1+1"])
    main(["course", "release", "small"])
    nbgrader(f"{course}|release_assignment small", f"{desk}|fetch_assignment small")
    with monkeypatch.context() as patch:
        patch.chdir(desk / "small")
        patch.setattr(getpass, "getuser", lambda: login)
        assert my_data().equals(data_of(course, login))
    nbformat.write(answered(course), desk / "small/small.ipynb")
    nbgrader(f"{desk}|submit small", f"{course}|collect small")
    hand_in(course, "_3D1_2B1", answered(course, essay=""))
    main(GRADE)
    assert "no work from =1+1: send their feedback yourself" in capsys.readouterr().out
    nbgrader(f"{course}|release_feedback small", f"{desk}|fetch_feedback small", f"{course}|export")

    (fetched,) = desk.glob("small/feedback/*/small.html")
    assert fetched.read_text("utf-8") == feedback(course, login)
    with (course / "grades.csv").open() as file:
        exported = {row["student_id"]: row for row in csv.DictReader(file)}
    assert (exported[login]["score"], exported[login]["max_score"]) == ("6.0", "9.0")
    assert sheet(course)[login]["total"] == "6"
    assert not any(text.startswith("=") for text in exported["_3D1_2B1"].values())


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
def test_formgraders_buttons_leak_run_and_delete_nothing(course, quick):
    hand_in(course, "ann", answered(course))
    main(GRADE)
    hand_in(course, "ann", answered(course, centre_answer=f"open({str(course / 'ran')!r}, 'w')"))
    config = Course(course).config
    config.Exchange.root = str(course / "exchange")
    api = NbGraderAPI(CourseDirectory(config=config), config=config)
    before = contents(course)
    for result in (
        api.generate_assignment("small"),
        api.autograde("small", "ann"),
        api.generate_feedback("small"),
    ):
        assert not result["success"]
        assert "lmteach course grade small" in result["log"]
    assert contents(course) == before


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
def test_a_course_with_settings_of_its_own_still_leaks_nothing(course):
    path, own = course / "nbgrader_config.py", "c.Autograde.sanitize_preprocessors = []"
    path.write_text(path.read_text().replace("\nguard(c)", f"\n{own}\nguard(c)"))
    config = Course(course).config
    config.Exchange.root = str(course / "exchange")
    config.GenerateAssignment.exporter_class = NotebookExporter
    api = NbGraderAPI(CourseDirectory(config=config), config=config)
    assert "lmteach course release small" in api.generate_assignment("small")["log"]
    assert not any(b"gamma" in content for content in contents(course / "release").values())


PLUGIN = """
from nbgrader.plugins import BasePlugin

class PointADay(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 86400
"""


@pytest.mark.parametrize(
    ("place", "setting", "penalty"),
    [
        ("jupyter/nbgrader_config.py", "c.LateSubmissionPlugin.penalty_method = 'zero'", "6"),
        ("jupyter/jupyter_config.py", "c.LateSubmissionPlugin.penalty_method = 'zero'", "6"),
        ("course/nbgrader_config.json", '{"LateSubmissionPlugin":{"penalty_method":"zero"}}', "6"),
        ("course/nbgrader_config.py", "c.AssignLatePenalties.plugin_class = 'late.PointADay'", "2"),
    ],
)
def test_late_penalties_from_wherever_nbgrader_reads_them(
    course, quick, tmp_path, monkeypatch, place, setting, penalty
):
    (tmp_path / "jupyter").mkdir()
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    (course / "late.py").write_text(PLUGIN)
    with (tmp_path / place).open("a") as file:
        file.write(setting)
    with gradebook(course) as book:
        book.update_or_create_assignment("small", duedate="2030-01-01 00:00:00 UTC")
    hand_in(course, "ann", answered(course))
    hand_in(course, "ann", b"2030-01-03 00:00:00 UTC", "timestamp.txt")
    monkeypatch.chdir(course / "source")
    assert main(GRADE) == 0
    assert sheet(course)["ann"]["late_penalty"] == penalty


@pytest.mark.parametrize("section", ["NbGrader", "BaseApp", "NbGraderConfig"])
def test_nbgraders_older_names_for_its_settings(course, section):
    with (course / "nbgrader_config.py").open("a") as file:
        file.write(f"c.{section}.db_url = 'sqlite:///other.db'\n")
        file.write(f"c.{section}.submitted_directory = 'inbox'\n")
    assert Course(course).directory.db_url == "sqlite:///other.db"
    assert Course(course).step("submitted").name == "inbox"


def test_nbgraders_own_names_for_the_folders(course, quick):
    hand_in(course, "ann", answered(course))
    (course / "submitted").rename(course / "inbox")
    with (course / "nbgrader_config.py").open("a") as file:
        file.write("c.CourseDirectory.submitted_directory = 'inbox'\n")
        file.write("c.CourseDirectory.feedback_directory = 'outbox'\n")
    assert main(GRADE) == 0
    assert "6 of 9" in (course / "outbox/ann/small/small.html").read_text("utf-8")
