"""The bundled assignments, which are found by looking in their folder."""

import os
import re
import subprocess
import sys
from importlib.resources import files
from itertools import pairwise

import nbformat
import numpy as np
import pytest

from lmteach.classroom.course import Course
from lmteach.classroom.grade import grade
from lmteach.classroom.init import init
from lmteach.classroom.master import Master, cell_name, solve
from lmteach.classroom.release import release
from lmteach.classroom.roster import Student
from lmteach.practice.compare import compare

from .school import hand_in, sheet, write_roster
from .slips import Desk, solved, sweep_after

NAMES = sorted(path.stem for path in (files("lmteach.notebooks") / "assignments").glob("*.ipynb"))
DRAWS = int(os.environ.get("LMTEACH_DRAWS", "20"))


@pytest.fixture
def course(tmp_path):
    """A new course, with every bundled assignment."""
    init(tmp_path)
    (tmp_path / "secret.key").write_text("a fixed secret")
    return tmp_path


def verdict(value, test):
    mistakes = [(mistake.value, mistake.message) for mistake in test.mistakes]
    return compare(value, test.value, mistakes, tolerance=test.tolerance)


def test_they_are_numbered_from_one_and_a_new_course_has_them_all(course):
    assert NAMES
    assert [name.partition("_")[0] for name in NAMES] == [f"a{n + 1}" for n in range(len(NAMES))]
    assert set(NAMES) <= set(Course(course).assignments())


@pytest.mark.parametrize("name", sweep_after(1, NAMES))
def test_the_solutions_score_full_marks_in_the_released_notebook(course, no_sandbox_because, name):
    write_roster(course, ["ann"])
    release(Course(course), name)
    master = Master.of(Course(course), name)
    notebook = nbformat.read(course / f"release/{name}/{name}.ipynb", 4)
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            assert re.search("YOUR (CODE|ANSWER) HERE", cell.source)
            cell.source = master.rubric(cell_name(cell)).source
    hand_in(course, "ann", notebook, f"{name}.ipynb", name)
    grade(Course(course), name, sandbox=not no_sandbox_because)

    row = sheet(course, name)["ann"]
    full = {q.name: "" if q.written else f"{q.points:g}" for q in master.questions}
    assert {question: row[question] for question in full} == full
    assert (row["total"], row["out_of"]) == ("25", "30")
    assert "Errors when" not in (course / f"feedback/ann/{name}/{name}.html").read_text("utf-8")


def sound_draws(course, name, count):
    """The masters' own asserts run too: each answer by hand agrees with the library's."""
    school = Course(course)
    master = Master.of(school, name)
    keys = [solve(master, school.seed(name, Student(f"s{n}"))) for n in range(count)]
    draws = [[test for tests in key.tests.values() for test in tests] for key in keys]
    for test in (test for draw in draws for test in draw):
        assert verdict(test.value, test).status == "correct"
        for mistake in test.mistakes:
            assert verdict(mistake.value, test).message == mistake.message, test.name
    return draws


@pytest.mark.parametrize("name", NAMES)
def test_each_listed_mistake_is_recognised(course, name):
    assert all(sound_draws(course, name, 2))


@pytest.mark.parametrize("name", sweep_after(0, NAMES))
def test_every_draw_is_sound_and_a_classmates_numbers_do_not_score(course, name):
    draws = sound_draws(course, name, DRAWS)
    # A count or a round mean can agree by chance, so a few do.
    copied = [
        verdict(theirs.value, mine).status == "correct"
        for one, other in pairwise(draws)
        for mine, theirs in zip(one, other, strict=True)
        if mine.args is None
    ]
    assert sum(copied) < 0.02 * len(copied)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "edit", "lost"),
    [
        (
            "a7_prediction",
            ("X.mean(axis=0), X.std(axis=0)", "X.mean(axis=0), X.std(axis=0, ddof=1)"),
            {"ridge_predict(…)"},
        ),
        ("a7_prediction", ("residuals / (1 - leverages)", "residuals"), {"loo_mse(…)"}),
        ("a8_design", ("range(25)", "range(1)"), {"logistic_coef(…)"}),
    ],
)
def test_a_slip_in_a_function_or_a_model_is_paid_for_once(tmp_path, name, edit, lost):
    desk = Desk(tmp_path, name)
    graded = desk.grade(solved(desk.master, edit))
    assert graded.lost == lost
    assert graded.followed


def test_the_a7_of_an_earlier_release_still_holds_its_formula_fixed(course):
    path = course / "source/a7_prediction/a7_prediction.ipynb"
    text = path.read_text("utf-8")
    assert "cross_validate(fixed," in text
    path.write_text(text.replace("cross_validate(fixed,", "cross_validate(chosen,"), "utf-8")
    assert not any(test.confusions() for test in solve(Master(path), seed=0).slots.values())


DRAW_ALL = """\
from importlib.resources import files
import nbformat, numpy as np, pandas as pd, lmteach as lt
from lmteach.classroom import author
for path in sorted((files("lmteach.notebooks") / "assignments").glob("*.ipynb")):
    (source,) = (c.source for c in nbformat.read(path, 4).cells if "@recipe" in c.source)
    for seed in range(15):
        author.sitting = author.Sitting(seed)
        exec(source)
        print("Drawn:", author.sitting.drawn)
"""


@pytest.mark.sweep
def test_a_processor_without_vector_instructions_draws_the_same_data():
    optional = " ".join(np.show_config(mode="dicts")["SIMD Extensions"].get("found", []))
    plain = {"NPY_DISABLE_CPU_FEATURES": optional, "OPENBLAS_CORETYPE": "Nehalem"}
    usual, other = (
        subprocess.check_output([sys.executable, "-c", DRAW_ALL], env=os.environ | settings)
        for settings in ({}, plain)
    )
    assert usual.count(b"Drawn:") == 15 * len(NAMES)
    assert usual == other
