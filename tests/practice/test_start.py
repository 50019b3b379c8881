import json
import subprocess
import sys
from importlib.resources import files

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from traitlets.config import Config

import lmteach as lt
from lmteach.cli import main
from lmteach.practice import record, start
from lmteach.practice.editions import WIDGET, lessons


@pytest.fixture
def chapters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(folder):
    return sorted(path.name for path in folder.rglob("*") if path.name != record.FILE)


def test_the_installed_chapters_are_copied(tmp_path):
    assert main(["start", str(tmp_path / "my course"), "--no-launch"]) == 0
    installed = [entry.name for entry in files("lmteach.notebooks").iterdir()]
    assert names(tmp_path / "my course") == sorted(n for n in installed if n.endswith(".ipynb"))


def test_masters_are_left_out_of_the_default_folder(chapters, tmp_path):
    assert main(["start", "--no-launch"]) == 0
    assert names(tmp_path / "lmteach-course") == [lesson.file for lesson in lessons()]


@pytest.mark.parametrize("options", [[], ["--update"]])
def test_starting_inside_a_course_makes_no_second_one(tmp_path, monkeypatch, capsys, options):
    main(["start", str(tmp_path), "--no-launch"])
    monkeypatch.chdir(tmp_path)
    assert main(["start", "--no-launch", *options]) == 0
    assert f"The course is in {tmp_path}. Notebooks added: 0." in capsys.readouterr().out
    assert not (tmp_path / "lmteach-course").exists()


def test_a_second_run_adds_what_is_missing_and_keeps_work(chapters, tmp_path):
    main(["start", "mine", "--no-launch"])
    (tmp_path / "mine/00_start.ipynb").write_text("my work")
    (tmp_path / "mine/01_correlation.ipynb").unlink()
    assert start.copy_chapters(tmp_path / "mine") == ["01_correlation.ipynb"]
    assert (tmp_path / "mine/00_start.ipynb").read_text() == "my work"


def test_a_learner_who_only_drilled_is_told_that_it_was_kept(tmp_path, capsys):
    (tmp_path / record.FILE).write_text("1 D5.2-1 correct\n2 D5.2-2 incorrect", encoding="utf-8")
    main(["start", str(tmp_path), "--no-launch"])
    assert "Drills solved: 1." in capsys.readouterr().out


def test_lab_opens_the_first_chapter_with_this_interpreter(chapters, tmp_path, monkeypatch):
    launched, popen = [], subprocess.Popen

    def record(command, cwd):
        launched.append((command, cwd))
        return popen([sys.executable, "-c", "raise SystemExit(3)"])

    monkeypatch.setattr("lmteach.errors.find_spec", lambda module: object())
    monkeypatch.setattr(subprocess, "Popen", record)
    assert main(["start", "mine"]) == 3
    command = [sys.executable, "-P", "-m", "jupyterlab", "--allow-root"]
    command.append("--LabApp.default_url=/lab/tree/00_start.ipynb")
    command.append("--ContentsManager.pre_save_hook=lmteach.practice.start.drop_widgets")
    assert launched == [(command, (tmp_path / "mine").resolve())]


@pytest.mark.parametrize(
    ("arguments", "extra"), [(["start"], "[lab]"), (["course", "init", "x"], "[classroom]")]
)
def test_a_missing_extra_is_named(chapters, monkeypatch, capsys, arguments, extra):
    monkeypatch.setattr("lmteach.errors.find_spec", lambda module: None)
    assert main(arguments) == 1
    assert extra in capsys.readouterr().err


@pytest.mark.parametrize("folder", ["notes.txt", "notes.txt/course"])
def test_a_file_in_the_way_is_one_message(chapters, tmp_path, capsys, folder):
    (tmp_path / "notes.txt").write_text("notes")
    assert main(["start", folder, "--no-launch"]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "notes.txt" in message
    assert (tmp_path / "notes.txt").read_text() == "notes"


def test_a_slider_is_saved_as_its_text_and_other_widgets_are_left_alone():
    slider = lt.plot.sliders.outlier()._repr_mimebundle_()
    outputs = [{"data": dict(slider)}, {"data": {WIDGET: {}, "text/plain": "Button()"}}]
    start.drop_widgets({"type": "notebook", "content": {"cells": [{"outputs": outputs}]}})
    assert WIDGET in slider
    assert [WIDGET in output["data"] for output in outputs] == [False, True]
    assert outputs[0]["data"]["text/plain"].startswith("Run this cell")


def test_jupyter_saves_a_drill_as_its_text_and_other_files_as_they_are(tmp_path):
    manager = pytest.importorskip("jupyter_server.services.contents.filemanager")
    config = Config({"ContentsManager": {"pre_save_hook": "lmteach.practice.start.drop_widgets"}})
    contents = manager.FileContentsManager(root_dir=str(tmp_path), config=config)
    contents.notary.db_file, contents.notary.secret = ":memory:", b"for tests"
    drill = lt.drill("D5.2", seed=1)
    output = new_output("display_data", {"text/plain": repr(drill), **drill._repr_mimebundle_()})
    assert WIDGET in output.data
    notebook = new_notebook(cells=[new_code_cell(outputs=[output])])
    contents.save({"type": "notebook", "content": notebook}, "a.ipynb")
    contents.save({"type": "file", "format": "text", "content": "notes"}, "a.txt")
    assert contents.get("a.ipynb")["content"].cells[0].outputs[0].data == {
        "text/plain": repr(drill)
    }
    assert (tmp_path / "a.txt").read_text() == "notes"


@pytest.mark.parametrize("folder", [[], ["my-cuorse"], ["."]])
def test_an_update_never_makes_a_second_course(chapters, tmp_path, capsys, folder):
    assert main(["start", *folder, "--update", "--no-launch"]) == 1
    assert "There is no course in" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="It pastes into a POSIX shell.")
def test_the_printed_command_works_with_no_environment_active(tmp_path, capsys):
    folder = tmp_path / "Ann's $HOME course"
    main(["start", str(folder), "--no-launch"])
    path = folder / "00_start.ipynb"
    notebook = json.loads(path.read_bytes())
    del notebook["metadata"]["lmteach"]["cells"][-1], notebook["cells"][-1]
    path.write_text(json.dumps(notebook))
    main(["start", str(folder), "--no-launch"])
    command = capsys.readouterr().out.splitlines()[-1] + " --no-launch"
    run = subprocess.run(["/bin/sh", "-c", command], env={"PATH": ""}, capture_output=True)
    assert b"wrote or changed: 00." in run.stdout
