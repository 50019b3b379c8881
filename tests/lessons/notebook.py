"""A course notebook, read in the terms of docs/writing-lessons.md."""

import re
from functools import cache
from pathlib import Path

import nbformat
import pytest

from lmteach.practice.ids import EXERCISE_HEADING, PROBLEM_HEADING

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ANSWERS = NOTEBOOKS / "answers"
PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
NUMBERED = [path for path in PATHS if path.name[0].isdigit()]
TEACHING = [path for path in NUMBERED if path.stem not in ("00_start", "15_capstone")]
# The plans and the lectures cover the 22 chapters of the syllabus. One more may stand by itself.
SYLLABUS = NUMBERED[:22]

FENCED = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
CHECK = re.compile(r'\blt\.check\(\s*"([^"]*)"')
CAPTION = re.compile(r"\*\*Figure (\w+\.\d+)\.\*\* (.+?)(?:\n\n|\Z)", re.DOTALL)


def each(paths):
    """Run a test once for each notebook, under its name, so that `-k 04` picks a chapter."""
    return pytest.mark.parametrize("path", paths, ids=[path.stem for path in paths])


def label(path):
    """A chapter as its files are named: "04", or "A" for an appendix."""
    return path.stem.partition("_")[0]


def chapter_of(label):
    """A chapter as its ids begin: 4, or "A" for an appendix."""
    return int(label) if label.isdigit() else label


def chapter(path):
    return chapter_of(label(path))


@cache
def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def prose(notebook):
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return FENCED.sub("", "\n\n".join(texts))


def headings(notebook):
    return re.findall(r"^#{1,4} +(.+?) *$", prose(notebook), re.MULTILINE)


def section(notebook, heading):
    """The prose under a `##` heading, or nothing if there is no such heading."""
    _, _, rest = prose(notebook).partition(f"\n## {heading}\n")
    return rest.partition("\n## ")[0]


def word_count(notebook):
    """The words before the problems. Displayed maths and code are none, and inline maths is one."""
    lesson = prose(notebook).partition("\n## Problems\n")[0]
    text = re.sub(r"\$\$.*?\$\$", "", lesson, flags=re.DOTALL)
    text = re.sub(r"`[^`\n]*`", lambda code: code[0].replace("$", "_"), text)
    text = re.sub(r"(?<!\\)\$[^$]+\$", "x", text)
    return sum(any(map(str.isalnum, word)) for word in text.split())


def images(cell):
    outputs = cell.get("outputs", [])
    return [out for out in outputs if any(t.startswith("image/") for t in out.get("data", {}))]


def questions(notebook):
    """For each exercise: its id, its question, and the position of the cell after it."""
    return _asked(notebook, EXERCISE_HEADING)


def problems(notebook):
    """For each written problem: its id, its question, and the position of the cell after it."""
    return [
        (f"P{number}", text, position)
        for number, text, position in _asked(notebook, PROBLEM_HEADING)
    ]


def _asked(notebook, heading):
    return [
        (match[1], cell.source[match.start() :], position + 1)
        for position, cell in enumerate(notebook.cells)
        if cell.cell_type == "markdown"
        for match in heading.finditer(cell.source)
    ]
