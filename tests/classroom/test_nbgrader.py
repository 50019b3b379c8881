"""nbgrader's own tools, on a course of ours."""

import csv
import getpass
import os
import subprocess
import sys

import nbformat
import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import get_username

from lmteach.classroom import my_data
from lmteach.classroom.course import Course
from lmteach.cli import main

from .school import answered, data_of, feedback, hand_in, sheet, write_roster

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
def test_the_exchange_and_export(course, nbgrader, tmp_path, monkeypatch):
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
    main(["course", "grade", "small", "--no-sandbox"])
    nbgrader(f"{course}|release_feedback small", f"{desk}|fetch_feedback small", f"{course}|export")

    (fetched,) = desk.glob("small/feedback/*/small.html")
    assert fetched.read_text("utf-8") == feedback(course, login)
    with (course / "grades.csv").open() as file:
        exported = {row["student_id"]: row for row in csv.DictReader(file)}
    assert (exported[login]["score"], exported[login]["max_score"]) == ("6.0", "9.0")
    assert sheet(course)[login]["total"] == "6"
    assert not any(text.startswith("=") for text in exported["_3D1_2B1"].values())


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
def test_formgraders_buttons_neither_leak_nor_run_anything(course):
    hand_in(course, "ann", answered(course, centre_answer=f"open({str(course / 'ran')!r}, 'w')"))
    config = Course(course).config
    config.Exchange.root = str(course / "exchange")
    api = NbGraderAPI(CourseDirectory(config=config), config=config)
    for result in (api.generate_assignment("small"), api.autograde("small", "ann")):
        assert not result["success"]
        assert "lmteach course grade small" in result["log"]
    assert not list(course.glob("release/**/*.ipynb"))
    assert not (course / "ran").exists()
