"""An exam's folder, and its record. A file in it is never replaced by a different one."""

import json
import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from lmteach.classroom.course import SECRET_FILE
from lmteach.classroom.roster import LONGEST_FOLDER, Student
from lmteach.classroom.student import identity
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically
from lmteach.practice.ids import Chapter
from lmteach.progress_bar import each

RECORD_FILE = "exam.json"
FORMAT = 2


@dataclass
class Record:
    """What an exam was made from.

    `batches` holds the name for each id, for each run that added students. `files` holds each
    file's fingerprints, one for each of `questions`. `formulas` is the formula sheet, as Markdown.
    An exam of format 1 has no `points`.
    """

    name: str
    chapters: list[Chapter]
    questions: list[str]
    variants: int | None = None
    batches: list[dict[str, str]] = field(default_factory=list)
    files: dict[str, list[str]] = field(default_factory=dict)
    points: list[int] = field(default_factory=list)
    formulas: str = ""
    format: int = FORMAT


class Output(NamedTuple):
    """A file that an exam should have. It is made only if it is missing.

    `lost` has a student's id and a question's, wherever a printed draw can no longer be made.
    """

    path: str
    fingerprints: list[str]
    make: Callable[[], bytes]
    lost: frozenset[tuple[str, str]] = frozenset()


class Folder:
    """exams/NAME/ in a course folder, whether or not it exists yet."""

    def __init__(self, root: Path, name: str) -> None:
        self.name = unicodedata.normalize("NFC", name)
        # An exam's name may have spaces and a few signs, which a student's folder may not.
        simpler = re.sub(r"(?<=\w)[ &#+,'()]+(?=\w)|(?<=\w)\)$", "_", self.name)
        if not name or Student(simpler).folder != simpler or len(name.encode()) > LONGEST_FOLDER:
            raise LmteachError(
                f"{name!r:.60} cannot be a folder's name on every system. Give the exam a short "
                'name of letters, digits, spaces and hyphens, such as "Midterm 1".'
            )
        # "Midterm" and "midterm" are one exam, also where the file system tells them apart.
        if not (root / "exams" / self.name).exists():
            known = {
                identity(x.parent.name): x.parent.name for x in root.glob(f"exams/*/{RECORD_FILE}")
            }
            self.name = known.get(identity(self.name), self.name)
        self.shown = f"exams/{self.name}"
        self.path = root / self.shown
        self.is_new = not (self.path / RECORD_FILE).exists()
        self.record = Record(self.name, [], []) if self.is_new else self._read()

    def _read(self) -> Record:
        try:
            saved = json.loads((self.path / RECORD_FILE).read_bytes())
            record = Record(**saved) if saved["format"] <= FORMAT else None
        except (ValueError, TypeError, KeyError):
            raise LmteachError(
                f"{self.shown}/{RECORD_FILE} is damaged. Restore it from your backup, or give "
                "the exam another name."
            ) from None
        if record is None:
            raise LmteachError(f"{self.shown} was made by a later lmteach. Upgrade this one.")
        if identity(record.name) != identity(self.name):
            raise LmteachError(
                f"{self.shown} is a copy of the exam {record.name!r}, with the same numbers. To "
                "add to that exam, give the folder its name back. For the same kinds with new "
                f"numbers, use a new name, with --questions {','.join(record.questions)}"
            )
        return record

    def write(self, outputs: Sequence[Output], own: Container[str]) -> tuple[list[str], str]:
        """Make the missing files. Returns their paths, and a line on any others that are outdated.

        It is refused if a new file would contradict an old one about a student, or if one of the
        instructor's `own` questions is no longer the one that was printed.
        """
        missing = [output for output in outputs if not (self.path / output.path).exists()]
        record, changes = self.record, self._changes(outputs)
        ids = listing(dict.fromkeys(id for _, id in changes))
        places = listing(dict.fromkeys("".join(x.path.partition("/")[:2]) for x, _ in changes))
        lost = {pair for output, _ in changes for pair in output.lost}
        if any(lost & output.lost for output in missing) or any(id in own for _, id in lost):
            raise LmteachError(
                f"Nothing was written, as {self.shown} has other versions of {ids}. Either a "
                f"question, lmteach or {SECRET_FILE} has changed since. Undo that, or move these "
                f"away to have them made afresh: {places}. Or set the same kinds under a new "
                f"name, with --questions {','.join(record.questions)}"
            )
        # Everything is made first, so that a faulty question leaves nothing behind.
        contents = [output.make() for output in each(missing, "files")]
        record.files |= {output.path: output.fingerprints for output in missing}
        # The record goes first, so that an interrupted run leaves no file that it does not list.
        if missing:
            write_atomically(self.path / RECORD_FILE, json.dumps(asdict(record), indent=1))
        for output, content in zip(missing, contents, strict=True):
            write_atomically(self.path / output.path, content)
        outdated = (
            f"The earlier files in {places} stay as they are, with an earlier version of {ids}. "
            f"A question, its solution, lmteach or {SECRET_FILE} has changed since they were made."
        )
        return [output.path for output in missing], outdated if changes else ""

    def _changes(self, outputs: Sequence[Output]) -> list[tuple[Output, str]]:
        """Each file that is there, with each of its questions that is different today."""
        present = [output for output in outputs if (self.path / output.path).exists()]
        made, ids = self.record.files, self.record.questions
        if unknown := [output.path for output in present if output.path not in made]:
            raise LmteachError(
                f"{self.shown} has files that its {RECORD_FILE} does not list: "
                f"{listing(unknown, 3)}. Move them away, or give the exam another name."
            )
        return [
            (output, id)
            for output in present
            for id, now, then in zip(ids, output.fingerprints, made[output.path], strict=False)
            if now != then
        ]
