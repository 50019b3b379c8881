"""Finding an exercise by its id. Ids are written in learners' notebooks, so they never change."""

import functools
import importlib
import importlib.util
import re

from lmteach.errors import LmteachError, listing
from lmteach.practice.exercise import Exercise

ID = re.compile(r"\s*(\d{1,2})\.(\d{1,2})\s*")


@functools.cache
def exercises(chapter: int) -> tuple[Exercise, ...]:
    """A chapter's exercises, in the order of their definitions."""
    name = f"lmteach.practice.chapters.ch{chapter:02}"
    if importlib.util.find_spec(name) is None:
        return ()
    members = vars(importlib.import_module(name)).values()
    return tuple(member for member in members if isinstance(member, Exercise))


def find(id: object) -> Exercise:
    """The exercise with an id such as "4.2"."""
    # A number will not do, as 4.10 is 4.1.
    parts = ID.fullmatch(id) if isinstance(id, str) else None
    if parts is None:
        raise LmteachError(
            f'An exercise id is its chapter and number in quotes, such as "4.2", not {id!r:.40}.'
        )
    chapter, number = map(int, parts.groups())
    known = {exercise.id: exercise for exercise in exercises(chapter)}
    wanted = f"{chapter}.{number}"
    if wanted not in known:
        others = f"has {listing(known, 20)}" if known else "has no exercises"
        raise LmteachError(f"There is no exercise {wanted}. Chapter {chapter} {others}.")
    return known[wanted]
