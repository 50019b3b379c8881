"""A learner's record: a file in their course's folder, to which each verdict is added as a line."""

import os
import re
import time
from functools import cached_property
from pathlib import Path

from lmteach.practice.editions import EARLIER, Lesson, checks, lessons, printed, read_notebook
from lmteach.practice.ids import Chapter, chapter_of

Entry = tuple[int, str, str]  # The time in seconds, the question's id, and the outcome.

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


def _append(folder: Path, entries: list[Entry]) -> bool:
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


def _recorded(folder: Path) -> list[Entry]:
    text = (folder / FILE).read_text("utf-8", "replace") if (folder / FILE).is_file() else ""
    return [(int(when), id, outcome) for when, id, outcome in LINE.findall(text)]


def _saved(folder: Path) -> list[Entry]:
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
        self.folder = folder
        self.status: dict[str, str] = {}  # "solved" or "tried", by exercise, the latest news last.
        self.drills_solved: set[str] = set()
        self.chapters: set[Chapter] = set()
        first_tries: dict[str, str] = {}
        entries = _recorded(folder) if course_folder(folder) == folder else _saved(folder)
        for _, id, outcome in sorted(entries, key=lambda entry: entry[0]):
            status = "solved" if outcome == "correct" else "tried"
            self.chapters.add(_chapter_in(id))
            if "-" in id:  # Only a drawn question has a seed.
                first_tries.setdefault(id, status)
                self.drills_solved |= {id} if status == "solved" else set()
            elif (id, outcome) != EXAMPLE and self.status.get(id) not in ("solved", status):
                self.status.pop(id, None)
                self.status[id] = status
        self._kinds = {id.partition("-")[0]: status for id, status in first_tries.items()}

    def weight(self, kind: str) -> int:
        """How likely a kind of drill is: most if its last draw was not right at the first try."""
        tried = {_chapter_in(id) for id, status in self.status.items() if status == "tried"}
        return 6 if self._kinds.get(kind) == "tried" else 2 if _chapter_in(kind) in tried else 1

    def file_for(self, lesson: Lesson) -> str:
        """The name of the copy of a lesson that was worked in last, even if it was renamed."""
        most = len(lesson.exercises) / 2
        copies = (name for name, ids in self._worked_in if len(ids & {*lesson.exercises}) > most)
        return next(copies, lesson.file)

    @cached_property
    def _worked_in(self) -> list[tuple[str, set[str]]]:
        """The notebooks that have outputs, latest first, with the exercises that each checks."""
        found = [
            (path.stat().st_mtime, path.name, set(checks(notebook["cells"])))
            for path in self.folder.glob("[!.]*.ipynb")
            if (notebook := read_notebook(path)) and any(map(printed, notebook["cells"]))
        ]
        return [(name, ids) for _, name, ids in sorted(found, reverse=True)]

    def unsolved(self, lesson: Lesson) -> list[str]:
        return [id for id in lesson.exercises if self.status.get(id) != "solved"]

    def next_lesson(self) -> Lesson:
        """The chapter of the latest new result or, if that is finished, the next that is not.

        Chapter 00 and the appendices are for looking things up, so they never move the place back.
        """
        course = [lesson for lesson in lessons() if isinstance(lesson.chapter, int)]
        places = {lesson.chapter: k for k, lesson in enumerate(course)}
        latest = next(filter(None, (places.get(_chapter_in(x)) for x in reversed(self.status))), 0)
        return next((x for x in course[latest:] if self.unsolved(x)), course[-1])

    def place(self) -> str:
        """A sentence on where the learner has got to."""
        lesson = self.next_lesson()
        left, total = self.unsolved(lesson), len(lesson.exercises)
        if not left:
            return f"You have got to “{lesson.title}”, and no exercise is left in it."
        return (
            f"You have got to “{lesson.title}”, with {total - len(left)} of its {total} exercises "
            f"solved. The next is {left[0]}."
        )


def _chapter_in(id: str) -> Chapter:
    """The chapter of an id: 5 for "5.1" and for the drill "D5.1", and appendix D for "D.1"."""
    return chapter_of(id.partition(".")[0].removeprefix("D") or "D")
