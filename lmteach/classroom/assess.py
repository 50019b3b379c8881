"""One student, from the files that they handed in to their automatic marks."""

import hashlib
import json
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lmteach.classroom.course import Course, replace
from lmteach.classroom.execute import Run, execute, plan
from lmteach.classroom.key import Key, solve
from lmteach.classroom.marking import Mark, mark
from lmteach.classroom.master import Master, cell_name
from lmteach.classroom.release import released_data
from lmteach.classroom.repair import Repaired, repair
from lmteach.classroom.roster import Student
from lmteach.classroom.sandbox import Launcher
from lmteach.classroom.submission import UngradableError, read_submission
from lmteach.errors import LmteachError


@dataclass
class Assessment:
    """What became of one submission. With no `marks` it could not be graded, as `notes` say."""

    student: Student
    folder: Path
    work: Repaired
    run: Run = field(default_factory=Run)
    marks: dict[str, list[Mark]] | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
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
            cause = str(error).partition("\n")[0][:300]
            result.notes.insert(0, f"Grading failed with {type(error).__name__}: {cause}")
        return result

    def _fill(self, result: Assessment) -> None:
        name, cells = read_submission(result.folder, self.master)
        result.work = repair(cells, self.master.handout)
        unrelated = result.work.restored >= {question.name for question in self.master.questions}
        known = {cell_name(cell) for cell in self.master.handout.cells}
        if unrelated and any(cell.name and cell.name not in known for cell in cells):
            raise UngradableError(f"{name} is the notebook of another assignment.")
        if name != self.master.path.name:
            result.notes.append(f"Read from {name}.")
        if any("BEGIN HIDDEN TESTS" in cell.source for cell in cells):
            result.notes.append("It holds a master's hidden tests.")
        key = self._key(result)
        result.run = self._run(result, key)
        result.notes[:0] = [f"{subject} {reason}." for subject, reason in result.run.stops.items()]
        if not any("value" in answer for answer in result.run.answers.values()):
            if result.run.stops:
                raise UngradableError("No answer could be read.")
            if unrelated:
                raise UngradableError("It has none of this assignment's questions or answers.")
            result.notes.append("No automatic question was answered.")
        result.marks = mark(result.run, key)

    def _key(self, result: Assessment) -> Key:
        seed = self.course.seed(self.master.assignment, result.student)
        key = solve(self.master, seed)
        given = released_data(self.course, self.master.assignment, result.student)
        if given in (None, key.data):
            return key
        result.notes.append("Graded on the released data, as the recipe now draws others.")
        return solve(self.master, seed, given)

    def _run(self, result: Assessment, key: Key) -> Run:
        """Run the notebook, unless the very same steps have already run to the end."""
        steps = plan(result.work.notebook, key)
        inputs = [version("lmteach"), self.launcher.sandboxed, key.data, *map(asdict, steps)]
        digest = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
        path = self.course.folder("autograded", self.master.assignment, result.student) / "run.json"
        saved: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            saved = json.loads(path.read_bytes())
        if saved.get("digest") == digest and not self.force:
            return Run(**saved["run"])
        run = execute(steps, key.data, self.launcher, self.course.limits, self.cancelled)
        if not run.stops:
            replace(path, json.dumps({"digest": digest, "run": asdict(run)}))
        return run
