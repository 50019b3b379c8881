"""How chapters, exercises and problems are named, in ids and in a notebook's headings."""

import re
from typing import TypeAlias

Chapter: TypeAlias = int | str  # a chapter's number, or an appendix's letter

EXERCISE_ID = re.compile(r"\s*(\d{1,2}|[A-Za-z])\.(\d{1,2})\s*")
PROBLEM_ID = re.compile(rf"\s*P(?:roblem)?{EXERCISE_ID.pattern}", re.IGNORECASE)
KIND_ID = re.compile(rf"\s*D{EXERCISE_ID.pattern}", re.IGNORECASE)
DRAWN_ID = re.compile(rf"(?P<kind>{KIND_ID.pattern})-(?P<seed>\d{{1,19}})\s*", re.IGNORECASE)

EXERCISE_HEADING = re.compile(r"^#+ Exercise (\w*\.?\d+)\b", re.MULTILINE)
PROBLEM_HEADING = re.compile(r"^#+ Problem (\w*\.?\d+)\b", re.MULTILINE)


def chapter_of(label: str) -> Chapter:
    """The chapter that the first part of an id names: 4 for "04", and "A" for "a"."""
    return int(label) if label.isdecimal() else label.upper()
