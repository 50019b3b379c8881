"""Follow-through marks for the grader, which has the master replayed in a second sandbox."""

# mypy: disable-error-code="import-untyped"

import threading
from dataclasses import asdict, replace

from nbgrader.utils import is_solution

from lmteach.classroom.follow_through.outline import CodeCell, Outline
from lmteach.classroom.grading.marking import Mark
from lmteach.classroom.key import Key, without_magics
from lmteach.classroom.master import Master, cell_name, is_test
from lmteach.classroom.runner.execute import Run, setup_request
from lmteach.classroom.runner.packing import AT_THE_END, answer_slot
from lmteach.classroom.runner.sandbox import Launcher
from lmteach.classroom.runner.supervisor import StoppedError, Worker
from lmteach.classroom.settings import Limits


class Follower:
    """Gives follow-through marks for one master. It may be used from several threads."""

    def __init__(
        self, master: Master, launcher: Launcher, limits: Limits, cancelled: threading.Event
    ) -> None:
        self.cells = _code_cells(master)
        self._outlines: dict[str, Outline] = {}
        self._launcher, self.limits, self._cancelled = launcher, limits, cancelled

    def wanted(self, key: Key) -> dict[str, list[str]]:
        """The variables to read from a student's notebook after each question, and at its end."""
        marked = _marked(key)
        if (known := repr(marked)) not in self._outlines:
            self._outlines[known] = Outline(self.cells, marked)
        outline = self._outlines[known]
        used = [place for place in outline.places if place.by_name and outline.is_used(place)]
        wanted = {
            question: sorted({place.name for place in used if place.question == question})
            for question in key.tests
        }
        return wanted | {AT_THE_END: sorted({place.name for place in used})}

    def follow(
        self, marks: dict[str, list[Mark]], typed: set[str], run: Run, key: Key, seed: int
    ) -> dict[str, list[Mark]]:
        """The marks with follow-through. A `StoppedError` says why they cannot be worked out."""
        slots = {answer_slot(q, n): mark for q in marks for n, mark in enumerate(marks[q])}
        wrong = {
            slot: answer
            for slot, answer in run.answers.items()
            if "value" in answer and slot in slots and slots[slot].share < 1
        }
        if not wrong:
            return marks
        request = {"cells": self.cells, "marked": _marked(key), "seed": seed, "data": key.data}
        request |= {"answers": wrong, "typed": sorted(typed), "results": run.results}
        request["marks"] = {question: [*map(asdict, marks[question])] for question in marks}
        limits = replace(self.limits, seconds_per_cell=self.limits.seconds_in_all / 2)
        with Worker(self._launcher, limits, self._cancelled) as worker:
            worker.ask(setup_request("", self._launcher, limits))
            reply = worker.ask({"replay": request})
        if "marks" not in reply:
            raise StoppedError("failed in the sandbox, which has no files but the data")
        return {question: [*map(Mark.from_json, reply["marks"][question])] for question in marks}


def _marked(key: Key) -> dict[str, list[str]]:
    return {question: [test.name for test in tests] for question, tests in key.tests.items()}


def _code_cells(master: Master) -> list[CodeCell]:
    """The master's code as far as its last test."""
    cells: list[CodeCell] = []
    question = None
    for cell in reversed(master.notebook.cells):
        if is_test(cell):
            question = cell_name(cell)
        if question and cell.cell_type == "code":
            cells.append(
                CodeCell(
                    source=without_magics(cell.source),
                    question=question,
                    is_solution=bool(is_solution(cell)),
                    is_test=is_test(cell),
                )
            )
    return cells[::-1]
