"""A learner's record, a file to which each verdict is added as a line, and `progress` from it."""

import os
import re
import time
from pathlib import Path

import pandas as pd

from lmteach.display.blocks import Page, Table
from lmteach.display.markdown import as_markdown
from lmteach.display.markup import remark
from lmteach.display.page import Document
from lmteach.errors import LmteachError
from lmteach.habits import with_advice
from lmteach.practice.editions import EARLIER, Lesson, lessons, printed, read_notebook
from lmteach.practice.ids import Chapter, chapter_in

Event = tuple[int, str, str]  # The time in seconds, the question's id, and the outcome.

FILE = "lmteach-progress.txt"
ID = r"D?(?:\d{1,2}|[A-Z])\.\d+(?:-\d+)?"
LINE = re.compile(rf"^(\d{{1,12}}) ({ID}) (correct|incorrect|shown)$", re.MULTILINE)
VERDICT = re.compile(rf"^Exercise ({ID}): (correct|not yet)$", re.MULTILINE)
EXAMPLE = ("0.1", "incorrect")  # Chapter 00 gets this wrong on purpose.


def course_folder(folder: Path) -> Path | None:
    """This folder or the one above it, if `lmteach start` has begun a record there."""
    return next((x for x in (folder, folder.parent) if (x / FILE).is_file()), None)


def add(id: str, outcome: str) -> bool:
    """Record an outcome, if the working folder is a course's. False means that writing failed."""
    try:
        folder = None if "LMTEACH_NO_RECORD" in os.environ else course_folder(Path.cwd())
    except OSError:  # The working folder has gone, or may not be read.
        folder = None
    return folder is None or _append(folder, [(int(time.time()), id, outcome)])


def begin_record(folder: Path) -> bool:
    """Make sure that a folder has a record, with every verdict that its saved notebooks show."""
    known = {entry[1:] for entry in _recorded(folder)}
    return _append(folder, [entry for entry in _saved(folder) if entry[1:] not in known])


def _append(folder: Path, entries: list[Event]) -> bool:
    if (folder / FILE).is_symlink():  # In someone else's folder, it could lead to any file.
        return False
    # Kernels only append, so none undoes another's work. A line begins with its line break, so
    # one that a full disk cut short does not spoil the next.
    try:
        with (folder / FILE).open("a", encoding="utf-8") as file:
            file.write("".join(f"\n{when} {id} {outcome}" for when, id, outcome in entries))
    except OSError:
        return False
    return True


def _recorded(folder: Path) -> list[Event]:
    text = (folder / FILE).read_text("utf-8", "replace") if (folder / FILE).is_file() else ""
    return [(int(when), id, outcome) for when, id, outcome in LINE.findall(text)]


def _saved(folder: Path) -> list[Event]:
    """The verdicts in saved outputs, which are all that 0.1.0 and 0.2.0 kept."""
    return [
        (int(path.stat().st_mtime), id, "correct" if said == "correct" else "incorrect")
        for path in sorted([*folder.glob("[!.]*.ipynb"), *folder.glob(f"{EARLIER}/*.ipynb")])
        if (notebook := read_notebook(path))
        for id, said in VERDICT.findall("\n".join(map(printed, notebook["cells"])))
    ]


class Record:
    """What a learner has done. A folder with no record yet goes by its saved notebooks."""

    def __init__(self, folder: Path) -> None:
        self.folder = course_folder(folder) or folder
        self.status: dict[str, str] = {}  # "solved" or "tried", by exercise, the latest news last.
        self.drills_solved: set[str] = set()
        self.chapters: set[Chapter] = set()
        first_tries: dict[str, str] = {}
        entries = _recorded(self.folder) if course_folder(folder) else _saved(folder)
        for _, id, outcome in sorted(entries, key=lambda entry: entry[0]):
            status = "solved" if outcome == "correct" else "tried"
            self.chapters.add(chapter_in(id))
            if "-" in id:  # Only a drawn question has a seed.
                first_tries.setdefault(id, status)
                self.drills_solved |= {id} if status == "solved" else set()
            elif (id, outcome) != EXAMPLE and self.status.get(id) not in ("solved", status):
                self.status.pop(id, None)
                self.status[id] = status
        self._kinds = {id.partition("-")[0]: status for id, status in first_tries.items()}

    def weight(self, kind: str) -> int:
        """How likely a kind of drill is: most if its last draw was not right at the first try."""
        tried = {chapter_in(id) for id, status in self.status.items() if status == "tried"}
        return 6 if self._kinds.get(kind) == "tried" else 2 if chapter_in(kind) in tried else 1

    def unsolved(self, lesson: Lesson) -> list[str]:
        return [id for id in lesson.exercises if self.status.get(id) != "solved"]

    def next_lesson(self) -> Lesson:
        """The chapter of the latest new result or, if that is finished, the next that is not.

        Chapter 00 and the appendices are for looking things up, so they never move the place back.
        """
        course = [lesson for lesson in lessons() if isinstance(lesson.chapter, int)]
        places = {lesson.chapter: k for k, lesson in enumerate(course)}
        latest = next(filter(None, (places.get(chapter_in(x)) for x in reversed(self.status))), 0)
        return next((x for x in course[latest:] if self.unsolved(x)), course[-1])

    def place(self) -> str:
        """Where the learner has got to, and how many drills they have solved."""
        lesson = self.next_lesson()
        left, total = self.unsolved(lesson), len(lesson.exercises)
        solved = f"{total - len(left)} of its {total} exercises solved"
        said = f"You have got to “{lesson.title}”, with {solved}."
        said += f" The next is {left[0]}." if left else ""
        return f"{said} Drills solved: {len(self.drills_solved)}." if self.drills_solved else said


class Progress(Document):
    """What `progress` returns: a row for each lesson that has exercises."""

    def __init__(self, folder: Path) -> None:
        self._record = Record(folder)
        self._lessons = [lesson for lesson in lessons() if lesson.exercises]

    def tidy(self) -> pd.DataFrame:
        """A row for each exercise, with its `status`: "solved", "tried" or "to do"."""
        status = self._record.status
        rows = [(x.file, id, status.get(id, "to do")) for x in self._lessons for id in x.exercises]
        return pd.DataFrame(rows, columns=["notebook", "exercise", "status"])

    def _cells(self, lesson: Lesson) -> list[str]:
        solved = [id for id in lesson.exercises if self._record.status.get(id) == "solved"]
        tried = [id for id in lesson.exercises if self._record.status.get(id) == "tried"]
        which = "all" if solved == lesson.exercises else " ".join(solved)
        return [f"{len(solved)} of {len(lesson.exercises)}", which, " ".join(tried)]

    def _notes(self) -> Page:
        record, notes = self._record, [self._record.place()]
        if not course_folder(record.folder):
            notes.append(
                f"Nothing is recorded in {record.folder}. Run `lmteach start` on your course's "
                'folder, and work there or name it, as in `lt.progress("my-course")`.'
            )
        return [remark(note) for note in notes]

    def page(self) -> Page:
        titles, cells = [x.title for x in self._lessons], [*map(self._cells, self._lessons)]
        return [Table(["Solved", "Which", "Not yet right"], titles, cells), "", *self._notes()]

    def _repr_markdown_(self) -> str:
        lines = ["| Chapter | Solved | Which | Not yet right |", "|:--|--:|:--|:--|"]
        for lesson in self._lessons:
            # A notebook's links start from its own folder.
            is_here = self._record.folder == Path.cwd() and Path(lesson.file).exists()
            name = f"[{lesson.title}]({lesson.file})" if is_here else lesson.title
            lines.append(f"| {' | '.join([name, *self._cells(lesson)])} |")
        return "\n".join([as_markdown(self._notes()), "", *lines])


@with_advice
def progress(folder: str | Path = ".") -> Progress:
    """The exercises that you have solved in your course's folder, with links to the chapters."""
    if not (isinstance(folder, str | Path) and Path(folder).expanduser().is_dir()):
        raise LmteachError(
            f"{folder!r} is not a folder. Call lt.progress() in one of your notebooks."
        )
    return Progress(Path(folder).expanduser().resolve())
