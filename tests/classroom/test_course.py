"""What `init` puts in a course folder, and the folder's lock."""

import pytest

from lmteach.classroom import course as module
from lmteach.classroom.course import Course, init
from lmteach.errors import LmteachError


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


def test_the_lock_keeps_a_second_command_out_until_it_ends(tmp_path):
    init(tmp_path)
    second = Course(tmp_path)
    with Course(tmp_path).lock(), pytest.raises(LmteachError, match="Another"), second.lock():
        pass
    with second.lock():
        pass
