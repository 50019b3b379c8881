"""An exam that 0.2.0 made, in which s001 has a draw of D19.3 that would not be chosen today."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from lmteach.cli import main
from lmteach.practice import catalogue

LATE = {"papers/late.pdf", "keys/late.pdf", "print/batch-2.pdf", "marking/batch-2.pdf"}


@pytest.fixture
def exam(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("exam_of_0.2.0.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "exams/mid6"


def run(*options):
    return main(["course", "exam", "mid6", *options])


def files(exam):
    found = (path for path in exam.rglob("*.*") if path.name != "exam.json")
    return {path.relative_to(exam).as_posix(): path.read_bytes() for path in found}


def fingerprints(exam):
    return json.loads((exam / "exam.json").read_text("utf-8"))["files"]


# Like the reasoning, these change no paper.
LESSER_PARTS = [pytest.param(part, marks=pytest.mark.sweep) for part in ("hints", "mistakes")]


@pytest.mark.parametrize("part", ["question", "reasoning", *LESSER_PARTS])
def test_it_keeps_its_files_and_serves_a_latecomer(exam, monkeypatch, part):
    kind = catalogue.look_up("D5.1")
    renamed = [replace(mistake, section="A new heading") for mistake in kind.mistakes[1:]]
    changed = {"hints": ("Think.",), "reasoning": "Scale it.", "question": f"New. {kind.question}"}
    monkeypatch.setattr(kind, part, changed.get(part, renamed))
    before = files(exam)
    with Path("roster.csv").open("a", encoding="utf-8") as roster:
        roster.write("late,Late Student\n")
    assert run() == run("--format", "moodle") == 0
    after = files(exam)
    assert after.keys() - before.keys() == LATE
    assert before.items() <= after.items()


def test_deleted_files_are_made_again_with_the_printed_draws(exam):
    before = fingerprints(exam)
    for path in ("papers/s001.pdf", "keys/s001.pdf", "print/batch-1.pdf"):
        (exam / path).unlink()
    assert run() == 0
    after = fingerprints(exam)
    assert after["papers/s001.pdf"] == before["papers/s001.pdf"]
    assert after["print/batch-1.pdf"] == before["print/batch-1.pdf"]
    assert after["keys/s001.pdf"][-1] == before["keys/s001.pdf"][-1]


def test_no_key_is_made_for_a_paper_that_can_no_longer_be_drawn(exam, monkeypatch, capsys):
    kind = catalogue.look_up("D5.1")
    monkeypatch.setattr(kind, "question", f"New. {kind.question}")
    (exam / "keys/s001.pdf").unlink()
    before = files(exam)
    assert run() == 1
    assert "Nothing was written" in capsys.readouterr().err
    assert files(exam) == before


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")
def test_a_latecomer_has_no_points_or_labels_that_the_others_lack(exam):
    with Path("roster.csv").open("a", encoding="utf-8") as roster:
        roster.write("late,Late Student\n")
    assert run() == 0
    for path in ("papers/s002.pdf", "papers/late.pdf"):
        text = subprocess.check_output(["pdftotext", exam / path, "-"]).decode()
        assert text.count("Question ") == 5 and "Part 2" in text
        assert not re.search(r"(?m)^\d points?$|\(\d points?\)|Suggested time", text)
