"""A course notebook, read in the terms of docs/writing-lessons.md."""

import re
from functools import cache
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))

FENCED = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
QUESTION = re.compile(r"^### Exercise (\d+\.\d+)\b", re.MULTILINE)
CHECK = re.compile(r'\blt\.check\(\s*"([^"]*)"')
CAPTION = re.compile(r"\*\*Figure (\w+\.\d+)\.\*\* (.+?)(?:\n\n|\Z)", re.DOTALL)


def each(paths):
    """Run a test once for each notebook, under its name, so that `-k 04` picks a chapter."""
    return pytest.mark.parametrize("path", paths, ids=[path.stem for path in paths])


def numbered(first, last):
    return [path for path in PATHS if path.name[:2].isdigit() and first <= chapter(path) <= last]


def chapter(path):
    return int(path.name[:2])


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


def word_count(notebook):
    """Displayed mathematics and blocks of code do not count. Inline mathematics is one word."""
    text = re.sub(r"\$\$.*?\$\$", "", prose(notebook), flags=re.DOTALL)
    text = re.sub(r"`[^`\n]*`", lambda code: code[0].replace("$", "_"), text)
    text = re.sub(r"(?<!\\)\$[^$]+\$", "x", text)
    return sum(any(map(str.isalnum, word)) for word in text.split())


def images(cell):
    outputs = cell.get("outputs", [])
    return [out for out in outputs if any(t.startswith("image/") for t in out.get("data", {}))]


def questions(notebook):
    """For each exercise: its id, its question, and the position of the cell after it."""
    return [
        (match[1], cell.source[match.start() :], position + 1)
        for position, cell in enumerate(notebook.cells)
        if cell.cell_type == "markdown"
        for match in QUESTION.finditer(cell.source)
    ]
