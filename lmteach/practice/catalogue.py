"""Finding an exercise or a written problem by its id.

Ids are written in learners' notebooks, so they never change.
"""

import functools
import importlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from lmteach import answers
from lmteach.errors import LmteachError, listing
from lmteach.practice.checked import Exercise
from lmteach.practice.drawn import Kind
from lmteach.practice.ids import DRAWN_ID, EXERCISE_ID, KIND_ID, PROBLEM_ID, Chapter, chapter_of
from lmteach.practice.written import Problem

Task = TypeVar("Task", Exercise, Problem, Kind)


@functools.cache
def exercises(chapter: Chapter) -> tuple[Exercise, ...]:
    """A chapter's exercises, in the order of their definitions."""
    return _defined_in("exercises", chapter, Exercise)


@functools.cache
def problems(chapter: Chapter) -> tuple[Problem, ...]:
    """A chapter's written problems, in the order of their definitions."""
    return _defined_in("problems", chapter, Problem)


@functools.cache
def kinds(chapter: Chapter) -> tuple[Kind, ...]:
    """A chapter's kinds of drawn question that are checked, in the order of their definitions."""
    return _defined_in("drills", chapter, Kind)


def all_kinds(chapter: Chapter) -> tuple[Kind, ...]:
    """A chapter's checked kinds, and then those that are answered in words."""
    return kinds(chapter) + _defined_in("written", chapter, Kind)


def bank_chapters() -> list[int]:
    """The chapters that have drawn questions."""
    return sorted(int(file.parent.name[2:]) for file in _folder().glob("ch*/drills.py"))


def names_a_problem(id: object) -> bool:
    """Whether an id has the form of a written problem's, such as "P5.1"."""
    return isinstance(id, str) and PROBLEM_ID.fullmatch(id) is not None


def find(id: object) -> Exercise:
    """The exercise with an id such as "4.2", or the draw with one such as "D4.2-51877"."""
    if isinstance(id, str) and (draw := DRAWN_ID.fullmatch(id)):
        return find_kind(draw["kind"]).draw(int(draw["seed"]))
    if isinstance(id, str) and KIND_ID.fullmatch(id):
        raise LmteachError(f'Give the whole id that the question shows, such as "{id}-51877".')
    return _look_up(id, EXERCISE_ID, exercises, "exercise", prefix="")


def find_kind(id: object) -> Kind:
    """The kind of drawn question with an id such as "D4.2"."""
    return _look_up(id, KIND_ID, all_kinds, "drawn question", prefix="D")


def find_problem(id: object) -> Problem:
    """The written problem with an id such as "P5.1"."""
    return _look_up(id, PROBLEM_ID, problems, "written problem", prefix="P")


def _folder() -> Path:
    return Path(answers.__path__[0])


def _defined_in(module: str, chapter: Chapter, kind: type[Task]) -> tuple[Task, ...]:
    label = chapter if isinstance(chapter, str) else f"{chapter:02}"
    if not (_folder() / f"ch{label}" / f"{module}.py").is_file():
        return ()
    members = vars(importlib.import_module(f"lmteach.answers.ch{label}.{module}")).values()
    return tuple(member for member in members if isinstance(member, kind))


def _look_up(
    id: object,
    pattern: re.Pattern[str],
    in_chapter: Callable[[Chapter], Sequence[Task]],
    noun: str,
    prefix: str,
) -> Task:
    # A number will not do, as 4.10 is 4.1.
    parts = pattern.fullmatch(id) if isinstance(id, str) else None
    if parts is None:
        raise LmteachError(
            f'An exercise id is its chapter and number in quotes, such as "4.2", not {id!r:.40}. '
            'A written problem\'s starts with P, such as "P4.2".'
        )
    chapter, number = chapter_of(parts[1]), int(parts[2])
    known = {task.id: task for task in in_chapter(chapter)}
    wanted = f"{prefix}{chapter}.{number}"
    if wanted not in known:
        others = f"has {listing(known, 20)}" if known else f"has no {noun}s"
        part = "Appendix" if isinstance(chapter, str) else "Chapter"
        raise LmteachError(f"There is no {noun} {wanted}. {part} {chapter} {others}.")
    return known[wanted]
