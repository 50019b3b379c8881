import shutil
from pathlib import Path

import pytest

from lmteach.classroom.course import SETTINGS_FILE
from lmteach.classroom.init import SETTINGS
from lmteach.classroom.roster import SAMPLE_ROSTER


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A course with the sample roster, a known secret and three questions of its own."""
    folder = tmp_path / "course"
    folder.mkdir()
    (folder / SETTINGS_FILE).write_text(SETTINGS)
    (folder / "roster.csv").write_text(SAMPLE_ROSTER)
    (folder / "secret.key").write_text("a secret for tests\n")
    shutil.copy(Path(__file__).with_name("questions.py"), folder)
    monkeypatch.chdir(folder)
    return folder
