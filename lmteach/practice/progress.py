"""`progress`: which exercises are solved in a learner's folder."""

from pathlib import Path
from urllib.parse import quote

import pandas as pd

from lmteach.display.blocks import Page, Table
from lmteach.display.markdown import as_markdown
from lmteach.display.markup import remark
from lmteach.display.page import Document
from lmteach.errors import LmteachError
from lmteach.habits import with_advice
from lmteach.practice.editions import lessons
from lmteach.practice.record import Record, course_folder


class Progress(Document):
    """What `progress` returns: a row for each lesson that has exercises."""

    def __init__(self, folder: Path) -> None:
        self._record = Record(course_folder(folder) or folder)
        self._lessons = [lesson for lesson in lessons() if lesson.exercises]

    def tidy(self) -> pd.DataFrame:
        """A row for each exercise, with its `status`: "solved", "tried" or "to do"."""
        status = self._record.status
        rows = [(x.file, id, status.get(id, "to do")) for x in self._lessons for id in x.exercises]
        return pd.DataFrame(rows, columns=["notebook", "exercise", "status"])

    def _cells(self) -> list[tuple[str, str, str]]:
        cells = []
        for lesson in self._lessons:
            solved = [id for id in lesson.exercises if self._record.status.get(id) == "solved"]
            tried = [id for id in lesson.exercises if self._record.status.get(id) == "tried"]
            which = "all" if solved == lesson.exercises else " ".join(solved)
            cells.append((f"{len(solved)} of {len(lesson.exercises)}", which, " ".join(tried)))
        return cells

    def _notes(self) -> Page:
        record, notes = self._record, [self._record.place()]
        if not course_folder(record.folder):
            notes.append(
                f"Nothing is recorded in {record.folder}. Run `lmteach start` on your course's "
                'folder, and work there or name it, as in `lt.progress("my-course")`.'
            )
        if record.drills_solved:
            notes.append(f"Drills solved: {len(record.drills_solved)}.")
        return [remark(note) for note in notes]

    def page(self) -> Page:
        titles = [lesson.title for lesson in self._lessons]
        table = Table(["Solved", "Which", "Not yet right"], titles, self._cells())
        return [table, "", *self._notes()]

    def _repr_markdown_(self) -> str:
        lines = ["| Chapter | Solved | Which | Not yet right |", "|:--|--:|:--|:--|"]
        for lesson, cells in zip(self._lessons, self._cells(), strict=True):
            # A notebook's links start from its own folder.
            file = self._record.file_for(lesson)
            is_here = self._record.folder == Path.cwd() and Path(file).exists()
            name = f"[{lesson.title}]({quote(file)})" if is_here else lesson.title
            lines.append(f"| {' | '.join([name, *cells])} |")
        return "\n".join([as_markdown(self._notes()), "", *lines])


@with_advice
def progress(folder: str | Path = ".") -> Progress:
    """The exercises that you have solved in your course's folder, with links to the chapters."""
    if not (isinstance(folder, str | Path) and Path(folder).expanduser().is_dir()):
        raise LmteachError(
            f"{folder!r} is not a folder. Call lt.progress() in one of your notebooks."
        )
    return Progress(Path(folder).expanduser().resolve())
