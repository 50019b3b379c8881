"""nbgrader's own converters never release a recipe, whatever a course's config does."""

import os
import subprocess
import sys

import pytest

from .school import contents

OWN_LIST = "c.Autograde.sanitize_preprocessors = []\n"
UNDOING = (
    "c.GenerateAssignment.preprocessors = []\n"
    "c.GenerateAssignment.exporter_class = 'nbconvert.exporters.NotebookExporter'\n"
)


@pytest.mark.sweep  # Each starts nbgrader. test_nbgrader tries the first in this process.
@pytest.mark.parametrize(
    ("assignment", "before", "after", "words"),
    [
        ("small", OWN_LIST, UNDOING, "lmteach course release small"),
        ("small", "1 / 0\n", "", "lmteach course release small"),
        ("a1_line", "Not Python.\n", "", "Hidden test region"),
    ],
    ids=["settings of its own", "an error", "a config that cannot be read"],
)
def test_the_guard_fails_closed(course, tmp_path, assignment, before, after, words):
    config = course / "nbgrader_config.py"
    config.write_text(config.read_text().replace("\nguard(c)\n", f"\n{before}guard(c)\n{after}"))
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", "generate_assignment", assignment, "--force"],
        env=os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path / "jupyter")},
        capture_output=True,
        text=True,
    )
    assert done.returncode
    assert words in done.stderr
    assert not any(b"@recipe" in content for content in contents(course / "release").values())
