"""What a learner has done, as their saved notebooks show it. Nothing else is stored."""

import functools
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lmteach.files import shipped_folder
from lmteach.practice.ids import Chapter, chapter_of

Notebook = dict[str, Any]

EARLIER = "earlier-editions"  # the folder in which an update keeps the old notebooks
CHECK = re.compile(r"""lt\.check\(\s*["']((?:\d{1,2}|[A-Z])\.\d{1,2})["']""")
# The first line of the tutor's feedback, which is the same in every release.
VERDICT = re.compile(r"^Exercise (D?(\d{1,2}|[A-Z])\.[\d-]+): (correct|not yet)$", re.MULTILINE)


class Lesson(NamedTuple):
    """A notebook of the course, as this release ships it."""

    file: str
    chapter: Chapter
    title: str
    exercises: list[str]


def shipped(file: str) -> Notebook:
    notebook: Notebook = json.loads((shipped_folder("notebooks") / file).read_bytes())
    return notebook


def source(cell: dict[str, Any]) -> str:
    return "".join(cell["source"])


@functools.cache
def lessons() -> list[Lesson]:
    """The course's chapters and appendices, in order."""
    names = sorted(x.name for x in shipped_folder("notebooks").iterdir() if ".ipynb" in x.name)
    found = []
    for name in names:
        cells = shipped(name)["cells"]
        title = source(cells[0]).partition("\n")[0].removeprefix("# ")
        code = "\n".join(source(cell) for cell in cells if cell["cell_type"] == "code")
        ids = list(dict.fromkeys(CHECK.findall(code)))
        found.append(Lesson(name, chapter_of(name.partition("_")[0]), title, ids))
    return found


def read_notebook(path: Path) -> Notebook | None:
    """A learner's notebook, or None if the file is not one."""
    try:
        notebook: Notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["cell_type"], source(cell), printed(cell)
    except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return notebook if isinstance(notebook.get("metadata"), dict) else None


def lesson_in(notebook: Notebook, name: str) -> Lesson | None:
    """The lesson that a notebook is a copy of, by its file's name or else by its title."""
    titles = {line for cell in notebook["cells"][:3] for line in source(cell).splitlines()}
    by_name = (lesson for lesson in lessons() if lesson.file == name)
    by_title = (lesson for lesson in lessons() if f"# {lesson.title}" in titles)
    return next(by_name, None) or next(by_title, None)


def printed(cell: dict[str, Any]) -> str:
    outputs = cell.get("outputs", [])
    texts = (x.get("data", {}).get("text/plain") or x.get("text", "") for x in outputs)
    return "\n".join(map("".join, texts))


class Saving(NamedTuple):
    """When work on a chapter was saved, and the name of the notebook in which to go on."""

    time: float
    file: str


@dataclass
class SavedWork:
    """The verdicts in a folder's notebooks. An exercise is solved if any of them says so."""

    solved: set[str] = field(default_factory=set)
    missed: set[str] = field(default_factory=set)
    last_saved: dict[Chapter, Saving] = field(default_factory=dict)  # of the lessons worked on
    unreadable: list[str] = field(default_factory=list)

    @classmethod
    def in_folder(cls, folder: Path) -> "SavedWork":
        work = cls()
        for path in sorted([*folder.glob("[!.]*.ipynb"), *folder.glob(f"{EARLIER}/*.ipynb")]):
            if (notebook := read_notebook(path)) is None:
                work.unreadable.append(path.name)
            else:
                work._add(notebook, path)
        work.missed -= work.solved
        return work

    def _add(self, notebook: Notebook, path: Path) -> None:
        chapters = set()
        for id, label, verdict in VERDICT.findall("\n".join(map(printed, notebook["cells"]))):
            # Chapter 00 gets an exercise wrong on purpose, and 0.1.0's copies came showing it.
            if verdict == "correct" or chapter_of(label) != 0:
                (self.solved if verdict == "correct" else self.missed).add(id)
                if not id.startswith("D"):  # Revising a chapter does not move the learner's place.
                    chapters.add(chapter_of(label))
        own = lesson_in(notebook, path.name)
        # A copy that names its edition came without outputs, so any that it has are the learner's.
        was_run = any(cell.get("execution_count") for cell in notebook["cells"])
        if own and was_run and "lmteach" in notebook["metadata"]:
            chapters.add(own.chapter)
        for lesson in (x for x in lessons() if x.chapter in chapters):
            file = path.name if lesson == own and path.parent.name != EARLIER else lesson.file
            saving = Saving(path.stat().st_mtime, file)
            self.last_saved[lesson.chapter] = max(
                saving, self.last_saved.get(lesson.chapter, saving)
            )

    @property
    def chapters(self) -> set[Chapter]:
        """The chapters with any work on them, drills included."""
        return {*self.last_saved, *map(_chapter_in, self.solved | self.missed)}

    def file_for(self, lesson: Lesson) -> str:
        """The name of the copy of a lesson that was worked in last, even if it was renamed."""
        saving = self.last_saved.get(lesson.chapter)
        return saving.file if saving else lesson.file

    def unsolved(self, lesson: Lesson) -> list[str]:
        return [id for id in lesson.exercises if id not in self.solved]

    def misses(self) -> Counter[Chapter]:
        """How many exercises and drills of each chapter were last seen wrong."""
        return Counter(map(_chapter_in, self.missed))

    def next_lesson(self) -> Lesson:
        """The lesson that was worked on last or, if that is finished, the next that is not."""
        worked = [lesson for lesson in lessons() if lesson.chapter in self.last_saved]
        if not worked:
            return lessons()[0]
        latest = max(reversed(worked), key=lambda lesson: self.last_saved[lesson.chapter].time)
        later = lessons()[lessons().index(latest) :]
        return next(filter(self.unsolved, later), latest)

    def place(self) -> str:
        """A sentence on where the learner has got to."""
        if not self.last_saved:
            return "No saved notebook here shows any work on a lesson yet."
        lesson = self.next_lesson()
        left, total = self.unsolved(lesson), len(lesson.exercises)
        if not left:
            return f"You were last in “{lesson.title}”, and no exercise is left from there on."
        return (
            f"You have got to “{lesson.title}”, with {total - len(left)} of its {total} exercises "
            f"solved. The next is {left[0]}."
        )


def _chapter_in(id: str) -> Chapter:
    return chapter_of(id.removeprefix("D").partition(".")[0])
