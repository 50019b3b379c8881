"""What `init` puts in a course folder, and the folder's lock."""

import shutil
import stat
import subprocess
import sys

import pytest

from lmteach.classroom import init as module
from lmteach.classroom.course import Course
from lmteach.classroom.init import TEACHING_KIT, init
from lmteach.errors import LmteachError

from .school import contents


def test_init_copies_the_teaching_kit_and_overwrites_nothing(tmp_path, monkeypatch):
    kit = {"lectures/01.ipynb", "lectures/figures/a.png", "project/brief.md"}
    litter = {"lectures/.ipynb_checkpoints/01.ipynb", "project/__pycache__/a.pyc"}
    for name in kit | litter:
        (tmp_path / "shipped" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "shipped" / name).write_text("shipped")
    monkeypatch.setattr(module, "shipped_folder", lambda name: tmp_path / "shipped")
    root = tmp_path / "course"
    init(root)
    (root / "project/brief.md").write_text("mine")
    init(root)
    assert {name for name in kit | litter if (root / name).exists()} == kit
    assert (root / "project/brief.md").read_text() == "mine"
    assert "/slides/" in (root / ".gitignore").read_text().split()


def test_init_overwrites_nothing_and_adds_what_is_missing(tmp_path):
    init(tmp_path)
    (tmp_path / "source/a1_line/a1_line.ipynb").write_text("adapted")
    before = contents(tmp_path)
    shutil.rmtree(tmp_path / "source/a2_matrices")
    init(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_the_secret_is_private(tmp_path):
    init(tmp_path)
    assert stat.S_IMODE((tmp_path / "secret.key").stat().st_mode) == 0o600


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_git_sees_only_teaching_material_and_settings(course):
    (course / ".gitignore").write_text("*.log")
    init(course)
    subprocess.run(["git", "init", "-q"], check=True)
    seen = subprocess.check_output(["git", "status", "--porcelain"], text=True).split()[1::2]
    kit = [f"{folder}/" for folder in TEACHING_KIT]
    assert set(seen) == {".gitignore", "lmteach.toml", "nbgrader_config.py", "source/", *kit}
    assert (course / ".gitignore").read_text().startswith("*.log\n")


def test_the_lock_keeps_a_second_command_out_until_it_ends(tmp_path):
    init(tmp_path)
    second = Course(tmp_path)
    with Course(tmp_path).lock(), pytest.raises(LmteachError, match="Another"), second.lock():
        pass
    with second.lock():
        pass
