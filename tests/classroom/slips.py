"""Students who make a master's listed mistakes, and do everything else as the master does."""

import ast
import copy
import threading
from dataclasses import dataclass
from itertools import chain

import nbformat
import pytest
from nbgrader.utils import is_solution

from lmteach.classroom.course import Course
from lmteach.classroom.follow_through.outline import only_draws, writes
from lmteach.classroom.grading.assess import Assessor
from lmteach.classroom.grading.marking import points
from lmteach.classroom.init import init
from lmteach.classroom.master import Master, cell_name, solve
from lmteach.classroom.roster import Student
from lmteach.classroom.runner.sandbox import confined, unconfined

from .school import hand_in

ANN = Student("ann")


def sweep_after(count, cases):
    """Test cases, of which all but the first `count` are left to the sweeps."""
    rest = (case if isinstance(case, tuple) else (case,) for case in cases[count:])
    return [*cases[:count], *(pytest.param(*case, marks=pytest.mark.sweep) for case in rest)]


def solved(master, *edits, after=None):
    """The handout with the master's solutions, less their checks and figures.

    Each edit is a pair of old and new text. `after` maps a variable to a line that is to follow
    the last one that sets it.
    """
    notebook, after, unused = copy.deepcopy(master.handout), dict(after or {}), set(edits)
    for cell in notebook.cells:
        if cell.cell_type != "code" or not is_solution(cell):
            continue
        nodes = ast.parse(master.rubric(cell_name(cell)).source).body
        nodes = [node for node in nodes if not (isinstance(node, ast.Assert) or only_draws(node))]
        lines = [ast.unparse(node) for node in nodes]
        for position in reversed(range(len(nodes))):
            for name in writes(nodes[position]) & after.keys():
                lines[position] += f"\n{after.pop(name)}"
        cell.source = "\n".join(lines)
        for old, new in edits:
            if old in cell.source:
                cell.source = cell.source.replace(old, new)
                unused.discard((old, new))
    assert not (unused or after)
    return notebook


@dataclass
class Graded:
    result: object
    total: float
    marks: dict

    @property
    def lost(self):
        return {name for name, mark in self.marks.items() if mark.share < 1}

    @property
    def followed(self):
        return {name for name, mark in self.marks.items() if mark.follows and mark.share == 1}


class Desk:
    """Assesses one notebook after another as Ann's, in a new course of its own."""

    def __init__(self, root, name, master=None, *, sandboxed=False):
        init(root)
        (root / "secret.key").write_text("a fixed secret")
        if master is not None:
            (root / "source" / name).mkdir()
            nbformat.write(master, root / "source" / name / f"{name}.ipynb")
        self.course = Course(root)
        self.master = Master.of(self.course, name)
        self.key = solve(self.master, self.course.seed(name, ANN))
        launcher = confined(root) if sandboxed else unconfined()
        self.assessor = Assessor(self.course, self.master, launcher, False, threading.Event())
        self.assessor._key = lambda student: self.key

    def grade(self, notebook):
        name = self.master.assignment
        folder = hand_in(self.course.root, ANN.id, notebook, f"{name}.ipynb", name).parent
        result = self.assessor.assess(ANN, folder)
        assert result.marks is not None, result.notes
        automatic = [question for question in self.master.questions if not question.written]
        total = sum(points(question.points, result.marks[question.name]) for question in automatic)
        worst_last = sorted(chain(*result.marks.values()), key=lambda mark: -mark.share)
        return Graded(result, round(total, 2), {mark.name: mark for mark in worst_last})
