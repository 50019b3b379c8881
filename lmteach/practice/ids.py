"""How chapters, exercises and problems are named, in ids and in a notebook's headings."""

import re
from typing import TypeAlias

Chapter: TypeAlias = int | str  # a chapter's number, or an appendix's letter

# An exercise is 4.2, a written problem P4.2, a kind of drawn question D4.2, and a draw D4.2-51877.
ID = re.compile(
    r"(?P<sort>D|P|PROBLEM ?|)(?P<chapter>\d{1,2}|[A-Z])\.(?P<number>\d{1,3})(-(?P<seed>\d{1,19}))?"
)
EXERCISE_HEADING = re.compile(r"^#+ Exercise (\w*\.?\d+)\b", re.MULTILINE)
PROBLEM_HEADING = re.compile(r"^#+ Problem (\w*\.?\d+)\b", re.MULTILINE)


def chapter_of(label: str) -> Chapter:
    """The chapter that the first part of an id names: 4 for "04", and "A" for "a"."""
    return int(label) if label.isdecimal() else label.upper()


def chapter_in(id: str) -> Chapter:
    """The chapter of an id: 5 for "5.1" and for the drill "D5.1", and appendix D for "D.1"."""
    return chapter_of(re.sub(r"^[DP](?=\w)", "", id).partition(".")[0])
