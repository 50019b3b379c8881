"""One student, from the files that they handed in to their automatic marks."""

# mypy: disable-error-code="import-untyped"

import hashlib
import json
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nbgrader.utils import is_solution

from lmteach.classroom.course import Course, first_line
from lmteach.classroom.follow_through.outline import CodeCell, Outline, parse, typed_in
from lmteach.classroom.grading import doubts
from lmteach.classroom.grading.marking import Mark, judge
from lmteach.classroom.master import Key, Master, Question, cell_name, code_of, is_test, solve
from lmteach.classroom.roster import Student
from lmteach.classroom.runner.execute import Run, execute, plan
from lmteach.classroom.runner.packing import answer_slot
from lmteach.classroom.runner.sandbox import Launcher
from lmteach.classroom.runner.supervisor import StoppedError, Worker
from lmteach.classroom.submission.reading import UngradableError, other_files, read_submission
from lmteach.classroom.submission.repair import Repaired, repair
from lmteach.errors import LmteachError
from lmteach.files import write_atomically

#: A run with one of these is not cached: a package can be installed, and Ctrl-C is no error.
TEMPORARY_ERRORS = ("ModuleNotFoundError", "ImportError", "KeyboardInterrupt")
VERSIONS = [version(package) for package in ("lmteach", "numpy", "pandas", "scipy")]


@dataclass
class Assessment:
    """What became of one submission. With no `marks` it could not be graded, as `notes` say.

    The student reads the `notes`. Only a marker reads the `concerns`, which hold back the total,
    the `doubts` about single questions, and which questions were `copied` from the master.
    """

    student: Student
    folder: Path
    work: Repaired
    run: Run = field(default_factory=Run)
    marks: dict[str, list[Mark]] | None = None
    notes: list[str] = field(default_factory=list)
    lost_to_error: bool = False
    concerns: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    copied: list[Question] = field(default_factory=list)

    def errors(self) -> list[tuple[str, str]]:
        """The first line and the error of each cell that raised. Test cells would repeat them."""
        errors = []
        for number, error in self.run.errors.items():
            if not is_test(cell := self.work.notebook.cells[number - 1]):
                lines = [line for line in cell.source.split("\n") if line.strip()]
                first = next((line for line in lines if not line.startswith("#")), "")
                errors.append((first[:60], error))
        return errors


@dataclass
class Assessor:
    """Assesses the submissions of one assignment. It may be used from several threads."""

    course: Course
    master: Master
    launcher: Launcher
    force: bool
    cancelled: threading.Event

    def assess(self, student: Student, folder: Path) -> Assessment:
        """Whatever goes wrong with one submission becomes its note, and touches no other."""
        result = Assessment(student, folder, repair([], self.master.handout))
        try:
            self._fill(result)
        except (CancelledError, LmteachError):  # The master or the machine, not the submission.
            raise
        except UngradableError as reason:
            result.notes.insert(0, str(reason))
        except Exception as error:
            cause = f"{type(error).__name__}: {first_line(error).rstrip('.')}"
            result.notes.insert(0, f"Grading failed with {cause}.")
        return result

    def _fill(self, result: Assessment) -> None:
        self._read(result)
        key = self._key(result.student)
        result.run = run = self._run(result, key)
        result.notes[:0] = [f"{subject} {reason}." for subject, reason in run.stops.items()]
        if not any("value" in answer for answer in run.answers.values()):
            if run.stops:
                raise UngradableError("No answer could be read.")
            if result.work.restored >= self.master.points_of.keys():
                raise UngradableError("It has none of this assignment's questions or answers.")
            result.notes.append("No automatic question was answered.")
        statements = parse(*code_of(result.work.notebook))
        typed = typed_in(statements)
        marks = {slot: judge(run.answers.get(slot, {}), test) for slot, test in key.slots.items()}
        marks |= self._follow_through(result, key, marks, typed)
        by_question = {
            question: [marks[answer_slot(question, n)] for n in range(len(tests))]
            for question, tests in key.tests.items()
        }
        result.copied = doubts.copied_from(self.master, statements)
        errors, lost = result.errors(), len(marks) - len(run.answers)
        if errors and lost:
            result.lost_to_error = True
            result.notes.append(f"Answers not found: {lost}, after {errors[0][1]}.")
        changed = list(doubts.changed_in_rerun(self.master, result.work, run, key, by_question))
        result.concerns += changed
        # The class's answers take a run of the master for each student, so they need a cause.
        if changed or sum(mark.name in typed and not mark.share for mark in marks.values()) > 1:
            others = self._class_answers
            result.concerns += doubts.classmates_answers(result.work, key, marks.values(), others)
        result.concerns += doubts.unread_work(self.master, result.work, by_question, bool(errors))
        result.concerns += doubts.unexplained(marks.values(), typed)
        result.marks = by_question  # It is set last, so that no marks come without their doubts.

    def _read(self, result: Assessment) -> None:
        """Find and repair the notebook."""
        name, cells, notes, doubtful = read_submission(result.folder, self.master)
        result.notes += notes
        if doubtful:
            result.concerns.append(f"Another copy holds different work. {name} was graded.")
        result.work = repair(cells, self.master.handout)
        unrelated = result.work.restored >= self.master.points_of.keys()
        known = {cell_name(cell) for cell in self.master.handout.cells}
        if unrelated and any(cell.name and cell.name not in known for cell in cells):
            raise UngradableError(f"{name} is the notebook of another assignment.")
        if name != self.master.path.name:
            result.notes.append(f"Read from {name}.")
        if any("BEGIN HIDDEN TESTS" in cell.source for cell in cells):
            result.notes.append("It holds a master's hidden tests.")
        files = other_files(result.folder)
        result.doubts = doubts.misplaced_answers(self.master, result.work, files)

    def _key(self, student: Student) -> Key:
        name = self.master.assignment
        given = self.course.released_data(name, student)
        return solve(self.master, self.course.seed(name, student), given)

    @cached_property
    def _class_answers(self) -> dict[str, set[str]]:
        """The right answers for each id that was given data, even one that has left the roster."""
        answers = {}
        folder = self.course.data_file(self.master.assignment, Student("anyone")).parent
        for path in sorted(folder.glob("*.csv")):
            with suppress(LmteachError):
                key = solve(self.master, 0, path.read_text("utf-8"))
                answers[path.stem] = doubts.printed_answers(key)
        return answers

    @cached_property
    def _code_cells(self) -> list[CodeCell]:
        """The master's code as far as its last test."""
        cells, question = [], None
        for cell in reversed(self.master.notebook.cells):
            if is_test(cell):
                question = cell_name(cell)
            if question and cell.cell_type == "code":
                cells.append(CodeCell(cell.source, question, is_solution(cell), is_test(cell)))
        return cells[::-1]

    def _run(self, result: Assessment, key: Key) -> Run:
        """Run the notebook, unless the very same steps have already run to the end."""
        steps = plan(result.work.notebook, key, Outline(self._code_cells, key.names).wanted())

        def run_afresh() -> tuple[Any, bool]:
            run = execute(steps, key.data, self.launcher, self.course.limits, self.cancelled)
            errors = {each.get("error") for each in (*run.outputs.values(), *run.answers.values())}
            # A run that was stopped is not cached, as the instructor may yet raise the limit.
            return asdict(run), not run.stops and errors.isdisjoint(TEMPORARY_ERRORS)

        return Run(**self._cached(result.student, "run.json", [key.data, steps], run_afresh))

    def _follow_through(
        self, result: Assessment, key: Key, marks: dict[str, Mark], typed: set[str]
    ) -> dict[str, Mark]:
        """The wrong answers' marks with follow-through, from the master's replay in a sandbox."""
        given = [slot for slot in marks if "value" in result.run.answers.get(slot, {})]
        wrong = {slot: result.run.answers[slot] for slot in given if marks[slot].share < 1}
        if not wrong:
            return {}
        seed = self.course.seed(self.master.assignment, result.student)
        request = {"cells": self._code_cells, "marked": key.names, "seed": seed, "data": key.data}
        request |= {"answers": wrong, "marks": marks, "typed": sorted(typed)}
        request["results"] = result.run.results
        limits = replace(self.course.limits, seconds_per_cell=self.course.limits.seconds_in_all / 2)

        def replay() -> tuple[Any, bool]:
            with Worker(self.launcher, limits, self.cancelled) as worker:
                worker.set_up("")
                if reply := worker.ask({"replay": request}):
                    return reply, True
            raise StoppedError("failed in the sandbox, which has no files but the data")

        try:
            reply = self._cached(result.student, "follow.json", request, replay)
        except StoppedError as stop:
            result.concerns.append(f"No follow-through marks were given: the master {stop}.")
            return {}
        return {slot: Mark(*reply[slot]) for slot in wrong}

    def _cached(
        self, student: Student, name: str, inputs: object, work: Callable[[], tuple[Any, bool]]
    ) -> Any:
        """The JSON result for these `inputs`. `work` gives it, and says whether to keep it."""
        path = self.course.folder("autograded", self.master.assignment, student) / name
        text = json.dumps([VERSIONS, self.launcher.sandboxed, inputs])
        digest = hashlib.sha256(text.encode()).hexdigest()
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(path.read_bytes())
            if saved["digest"] == digest and not self.force:
                return saved["result"]
        result, is_lasting = work()
        if is_lasting:
            write_atomically(path, json.dumps({"digest": digest, "result": result}))
        return result
