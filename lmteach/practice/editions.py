"""A learner's copy of a lesson: making it, telling when it is out of date, and renewing it."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from lmteach.practice.ids import EXERCISE_HEADING, PROBLEM_HEADING
from lmteach.practice.saved_work import CHECK, VERDICT, Notebook, printed, shipped, source

Cell = dict[str, Any]

HEADING = re.compile(r"^## ", re.MULTILINE)


def _edition(notebook: Notebook) -> str:
    """A name for a lesson's text and code."""
    sources = json.dumps([source(cell) for cell in notebook["cells"]])
    return hashlib.sha256(sources.encode()).hexdigest()[:12]


def fresh_copy(file: str) -> Notebook:
    """A lesson as it is before any cell has been run, with its edition noted."""
    notebook = shipped(file)
    notebook["metadata"]["lmteach"] = {"edition": _edition(notebook)}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook


def is_outdated(copy: Notebook, file: str) -> bool:
    """A copy from 0.1.0 does not note its edition, so it goes by its text as it now stands."""
    current = _edition(shipped(file))
    return copy["metadata"].get("lmteach") != {"edition": current} and _edition(copy) != current


def renewed(copy: Notebook, file: str) -> Notebook:
    """The new edition, with the learner's answers and their verdicts in place of its blanks."""
    notebook = fresh_copy(file)
    answers = _answers(copy["cells"], notebook["cells"])
    for task, place in reversed(_answer_places(notebook["cells"]).items()):
        if answers.get(task):
            notebook["cells"][place] = list(map(_not_yet_run, answers[task]))
    for number, cell in enumerate(notebook["cells"]):
        cell["id"] = f"cell-{number}"  # Ids from two notebooks could clash.
    return notebook


def _not_yet_run(cell: Cell) -> Cell:
    """A carried cell keeps its outputs only if they hold a verdict, which `progress` reads."""
    if cell["cell_type"] != "code":
        return cell
    outputs = cell["outputs"] if VERDICT.search(printed(cell)) else []
    return cell | {"execution_count": None, "outputs": outputs}


def _answers(cells: list[Cell], lesson: list[Cell]) -> dict[str, list[Cell]]:
    """The learner's cells for each task, less any that belong to the lesson around it."""
    blanks = {k for x in _answer_places(lesson).values() for k in range(x.start, x.stop)}
    given = {source(cell) for k, cell in enumerate(lesson) if k not in blanks}
    return {
        task: [cell for cell in cells[place] if source(cell) not in given]
        for task, place in _answer_places(cells).items()
    }


def _answer_places(cells: list[Cell]) -> dict[str, slice]:
    """The cells that answer each task, in order, those that the learner added included.

    A problem's answer runs from its heading to the next task or section.
    """
    texts = [source(cell) if cell["cell_type"] == "markdown" else "" for cell in cells]
    headings = {
        heading[0].lstrip("# "): k
        for k, text in enumerate(texts)
        for heading in [*EXERCISE_HEADING.finditer(text), *PROBLEM_HEADING.finditer(text)][-1:]
    }
    sections = [k for k, text in enumerate(texts) if HEADING.search(text)]
    places = dict(_exercise_places(cells, headings))
    starts = [*headings.values(), *sections, *(x.start for x in places.values()), len(cells)]
    for task, heading in headings.items():
        if task.startswith("Problem"):
            places[task] = slice(heading + 1, min(k for k in starts if k > heading))
    return dict(sorted(places.items(), key=lambda item: item[1].start))


def _exercise_places(cells: list[Cell], headings: dict[str, int]) -> Iterator[tuple[str, slice]]:
    """An exercise's answer runs from its heading to its last check before the next task.

    If either has been deleted, the answer is the run of code cells beside the other.
    """
    is_code = [cell["cell_type"] == "code" for cell in cells]
    checks: dict[str, list[int]] = {task: [] for task in headings if task.startswith("Exercise")}
    for k in filter(is_code.__getitem__, range(len(cells))):
        for id in CHECK.findall(source(cells[k])):
            checks.setdefault(f"Exercise {id}", []).append(k)
    every_check = {k for found in checks.values() for k in found}
    for task, found in checks.items():
        if task in headings:
            start = end = headings[task] + 1
            limit = min([k for k in headings.values() if k >= start], default=len(cells))
            if below := [k for k in found if start <= k < limit]:
                end = below[-1] + 1
            while not below and end < limit and is_code[end] and end not in every_check:
                end += 1
        else:
            start, end = found[-1], found[-1] + 1
            while start and is_code[start - 1] and start - 1 not in every_check - {*found}:
                start -= 1
        yield task, slice(start, end)
