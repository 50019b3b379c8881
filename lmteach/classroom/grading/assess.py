"""One student, from the files that they handed in to their automatic marks."""

# mypy: disable-error-code="import-untyped"

import hashlib
import json
import textwrap
import threading
from collections.abc import Iterator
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
from lmteach.classroom.submission.reading import Cell, UngradableError, other_files, read_submission
from lmteach.classroom.submission.repair import Repaired, repair
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically

#: A run with one of these is not cached: a package can be installed, and Ctrl-C is not their fault.
TEMPORARY_ERRORS = ("ModuleNotFoundError", "ImportError", "KeyboardInterrupt")
VERSIONS = [version(package) for package in ("lmteach", "numpy", "pandas", "scipy")]


class Cache:
    """One JSON result, for these `inputs`. With `force`, whatever is there is not read."""

    def __init__(self, path: Path, inputs: list[Any], force: bool) -> None:
        self._path, self._force = path, force
        self._digest = hashlib.sha256(json.dumps([VERSIONS, inputs]).encode()).hexdigest()

    def read(self) -> Any:
        """The result, or None if it has to be worked out."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(self._path.read_bytes())
            if saved["digest"] == self._digest and not self._force:
                return saved["result"]
        return None

    def write(self, result: Any) -> None:
        write_atomically(self._path, json.dumps({"digest": self._digest, "result": result}))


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

    @property
    def all_marks(self) -> list[Mark]:
        return [mark for marks in (self.marks or {}).values() for mark in marks]

    def errors(self) -> list[tuple[str, str]]:
        """The first line and the error of each cell that raised. Test cells would repeat them."""
        errors = []
        for number, raised in self.run.errors.items():
            if not is_test(cell := self.work.notebook.cells[number - 1]):
                lines = [line for line in cell.source.split("\n") if line.strip()]
                first = next((line for line in lines if not line.startswith("#")), "")
                errors.append((first[:60], f"{raised['error']}: {raised.get('message', '')}"))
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
            if result.marks is not None:
                result.concerns.append("The marks were given before that, so check them.")
        return result

    def _fill(self, result: Assessment) -> None:
        cells, key = self._read(result), self._key(result.student)
        marked = {question: [test.name for test in key.tests[question]] for question in key.tests}
        result.run = run = self._run(result, key, Outline(self._code_cells, marked).wanted())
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
        marks |= self._follow_through(result, key, marked, marks, typed)
        result.marks = {
            q: [marks[answer_slot(q, n)] for n in range(len(marked[q]))] for q in marked
        }
        result.copied = doubts.copied_from(self.master, statements)

        cause = "Look for cells that were run out of order, a later edit, or a missing random seed."
        if errors := result.errors():
            error = textwrap.shorten(errors[0][1], 160, placeholder=" …").rstrip(".")
            cause = f"It raised {error}."
            if lost := len(marks) - len(run.answers):
                result.lost_to_error = True
                result.notes.append(f"Answers not found: {lost}, after {error}.")
        if failed := [test for slot, test in key.slots.items() if marks[slot].share < 1]:
            result.concerns += doubts.lost_in_rerun(cells, result.work, run, failed, cause)
        result.concerns += doubts.unread_work(self.master, result.work, result.marks, bool(errors))
        result.concerns += doubts.unexplained(marks.values(), typed)
        result.concerns += self._classmates(doubts.foreign_answers(cells, key, marks.values()))

    def _read(self, result: Assessment) -> list[Cell]:
        """Find and repair the notebook, and give its cells as they were handed in."""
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
        return cells

    def _key(self, student: Student) -> Key:
        name = self.master.assignment
        given = self.course.released_data(name, student)
        return solve(self.master, self.course.seed(name, student), given)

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

    @cached_property
    def _class_answers(self) -> dict[str, set[str]]:
        """The right answers for each id that was given data, even one that has left the roster."""
        answers = {}
        folder = self.course.data_file(self.master.assignment, Student("anyone")).parent
        for path in sorted(folder.glob("*.csv")):
            with suppress(LmteachError):
                key = solve(self.master, 0, path.read_text("utf-8"))
                answers[path.stem] = set(map(doubts.printed, key.slots.values()))
        return answers

    def _classmates(self, foreign: set[str]) -> Iterator[str]:
        """A sentence for each classmate whose right answers are too many of these for chance."""
        for classmate, answers in self._class_answers.items() if len(foreign) > 1 else ():
            if len(shared := foreign & answers) >= max(2, len(foreign) / 3):
                names = listing(sorted(line.partition(" = ")[0] for line in shared))
                yield f"This seems to have been run on the data of {classmate}: see {names}."

    def _run(self, result: Assessment, key: Key, wanted: dict[str, list[str]]) -> Run:
        """Run the notebook, unless the very same steps have already run to the end."""
        steps = plan(result.work.notebook, key, wanted)
        cache = self._cache(result, "run.json", [key.data, steps])
        if saved := cache.read():
            return Run(**saved)
        run = execute(steps, key.data, self.launcher, self.course.limits, self.cancelled)
        if self.cancelled.is_set():
            raise CancelledError
        replies = [*run.outputs.values(), *run.answers.values()]
        # A run that was stopped is not cached, as the instructor may yet raise the limit.
        if not run.stops and not any(reply.get("error") in TEMPORARY_ERRORS for reply in replies):
            cache.write(asdict(run))
        return run

    def _follow_through(
        self, result: Assessment, key: Key, marked: object, marks: dict[str, Mark], typed: set[str]
    ) -> dict[str, Mark]:
        """The wrong answers' marks with follow-through, from the master's replay in a sandbox."""
        answers = result.run.answers
        wrong = {
            s: answers[s] for s in marks if marks[s].share < 1 and "value" in answers.get(s, {})
        }
        if not wrong:
            return {}
        seed = self.course.seed(self.master.assignment, result.student)
        request = {"cells": self._code_cells, "marked": marked, "seed": seed, "data": key.data}
        request |= {"answers": wrong, "marks": marks, "typed": sorted(typed)}
        request["results"] = result.run.results
        cache = self._cache(result, "follow.json", [request])
        try:
            if not (reply := cache.read()):
                cache.write(reply := self._replay(request))
        except StoppedError as stop:
            result.concerns.append(f"No follow-through marks were given: the master {stop}.")
            return {}
        return {slot: Mark(*reply[slot]) for slot in wrong}

    def _replay(self, request: dict[str, Any]) -> dict[str, Any]:
        limits = replace(self.course.limits, seconds_per_cell=self.course.limits.seconds_in_all / 2)
        with Worker(self.launcher, limits, self.cancelled) as worker:
            worker.set_up("")
            if reply := worker.ask({"replay": request}):
                return reply
        raise StoppedError("failed in the sandbox, which has no files but the data")

    def _cache(self, result: Assessment, name: str, inputs: list[Any]) -> Cache:
        path = self.course.folder("autograded", self.master.assignment, result.student) / name
        return Cache(path, [self.launcher.sandboxed, *inputs], self.force)
