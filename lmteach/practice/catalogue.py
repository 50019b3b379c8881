"""Finding a task by its id. Ids are written in learners' notebooks, so they never change."""

import importlib
from pathlib import Path
from typing import TypeVar

from lmteach import answers
from lmteach.errors import LmteachError, listing
from lmteach.practice.checked import Exercise, Problem, Task
from lmteach.practice.drawn import Kind
from lmteach.practice.ids import ID, Chapter, chapter_of

Sort = TypeVar("Sort", bound=Task)


def exercises(chapter: Chapter) -> tuple[Exercise, ...]:
    """A chapter's exercises, in the order of their definitions."""
    return _defined_in("exercises", chapter, Exercise)


def problems(chapter: Chapter) -> tuple[Problem, ...]:
    """A chapter's written problems, in the order of their definitions."""
    return _defined_in("problems", chapter, Problem)


def kinds(chapter: Chapter) -> tuple[Kind, ...]:
    """A chapter's kinds of drawn question that are checked, in the order of their definitions."""
    return _defined_in("drills", chapter, Kind)


def all_kinds(chapter: Chapter) -> tuple[Kind, ...]:
    """A chapter's checked kinds, and then those that are answered in words."""
    return kinds(chapter) + _defined_in("written", chapter, Kind)


def bank_chapters() -> list[int]:
    """The chapters that have drawn questions."""
    return sorted(int(file.parent.name[2:]) for file in _folder().glob("ch*/drills.py"))


def look_up(id: object) -> Task:
    """The exercise, the written problem, the kind of question or the draw that has this id."""
    # A number will not do, as 4.10 is 4.1.
    parts = ID.fullmatch(id.strip().upper()) if isinstance(id, str) else None
    if parts is None or (parts["seed"] and parts["sort"] != "D"):
        raise LmteachError(
            f'An exercise id is its chapter and number in quotes, such as "4.2", not {id!r:.40}. '
            'A written problem\'s starts with P, such as "P4.2".'
        )
    sort, chapter = parts["sort"][:1], chapter_of(parts["chapter"])
    noun = {"": "exercise", "P": "written problem", "D": "drawn question"}[sort]
    tasks = all_kinds(chapter) if sort == "D" else problems(chapter) if sort else exercises(chapter)
    known = {task.id: task for task in tasks}
    wanted = f"{sort}{chapter}.{int(parts['number'])}"
    if wanted not in known:
        others = f"has {listing(known, 20)}" if known else f"has no {noun}s"
        part = "Appendix" if isinstance(chapter, str) else "Chapter"
        raise LmteachError(f"There is no {noun} {wanted}. {part} {chapter} {others}.")
    task = known[wanted]
    return task.draw(int(parts["seed"])) if isinstance(task, Kind) and parts["seed"] else task


def find(id: object) -> Exercise:
    """The exercise with an id such as "4.2", or the draw with one such as "D4.2-51877"."""
    task = look_up(id)
    if isinstance(task, Problem):
        raise LmteachError(
            "A written problem has no hints, and is not checked by machine. Write your answer, "
            f'then run lt.solution("{task.id}") for a model answer and the points to mark it by.'
        )
    if not isinstance(task, Exercise):
        raise LmteachError(f'Give the whole id that the question shows, such as "{task.id}-51877".')
    return task


def _folder() -> Path:
    return Path(answers.__path__[0])


def _defined_in(module: str, chapter: Chapter, sort: type[Sort]) -> tuple[Sort, ...]:
    label = chapter if isinstance(chapter, str) else f"{chapter:02}"
    if not (_folder() / f"ch{label}" / f"{module}.py").is_file():
        return ()
    members = vars(importlib.import_module(f"lmteach.answers.ch{label}.{module}")).values()
    return tuple(member for member in members if isinstance(member, sort))
