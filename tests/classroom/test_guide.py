"""The examples in docs/teaching.md."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from lmteach.classroom import author
from lmteach.cli import main

from .school import sheet

GUIDE = (Path(__file__).parents[2] / "docs/teaching.md").read_text("utf-8")


def blocks(language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL))


@pytest.mark.skipif(not shutil.which("sh"), reason="there is no POSIX shell")
def test_the_shell_commands(quick, tmp_path, monkeypatch, no_sandbox_because):
    script = blocks("sh")
    if no_sandbox_because:
        script = script.replace("course grade", "course grade --no-sandbox")
    monkeypatch.chdir(tmp_path)
    for line in script.splitlines():
        match shlex.split(line):
            case ["lmteach", *arguments]:  # In this process, as nbgrader takes seconds to import.
                assert main(arguments) == 0
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case _:
                subprocess.run(["sh", "-ec", line], check=True)
    root = tmp_path / "stats101"
    results = [(row["total"], row["status"]) for row in sheet(root, "a1_line").values()]
    assert results == [("0", "graded"), ("", "missing"), ("", "missing")]
    assert list(root.glob("submitted/s002/a1_line/*.ipynb"))
    assert (root / "handouts/week3/s003.zip").exists()


def test_the_python_cells(monkeypatch):
    monkeypatch.setattr(author, "sitting", author.Sitting())
    exec(blocks("python"), {})
    assert [test.name for test in author.sitting.expectations] == ["slope", "centre"]
