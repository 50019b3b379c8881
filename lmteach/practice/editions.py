"""The course's notebooks, and a learner's copies: making one, and bringing it up to date.

A copy lists the cells that it came with, so an update knows which the learner wrote or changed.
Copies from 0.1.0 and 0.2.0 have no such list, so released_cells.json holds theirs.
"""

import functools
import hashlib
import json
import re
import uuid
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

from lmteach.files import shipped_folder
from lmteach.practice.ids import Chapter, chapter_of

Notebook = dict[str, Any]
Cell = dict[str, Any]

EARLIER = "earlier-editions"  # The folder in which an update keeps the old notebooks.
CHECK = re.compile(r"""lt\.check\(\s*["']((?:\d{1,2}|[A-Z])\.\d{1,2})["']""")
WIDGET = "application/vnd.jupyter.widget-view+json"
BLANK = "*Your answer:*"
INVITATION = "# Your "  # This comment marks code that the learner is meant to change.


class Lesson(NamedTuple):
    """A notebook of the course, as this release ships it."""

    file: str
    chapter: Chapter
    title: str
    exercises: list[str]


class Given(NamedTuple):
    """A cell as an edition gave it. `later_id` is set if later editions give it another id."""

    id: str
    digest: str
    later_id: str = ""


def shipped(file: str) -> Any:
    return json.loads((shipped_folder("notebooks") / file).read_bytes())


def source(cell: Cell) -> str:
    return "".join(cell["source"])


def printed(cell: Cell) -> str:
    outputs = cell.get("outputs", [])
    texts = (x.get("data", {}).get("text/plain") or x.get("text", "") for x in outputs)
    return "\n".join(map("".join, texts))


def checks(cells: list[Cell]) -> list[str]:
    """The exercises that these cells check, in order."""
    code = "\n".join(source(cell) for cell in cells if cell["cell_type"] == "code")
    return list(dict.fromkeys(CHECK.findall(code)))


@functools.cache
def lessons() -> list[Lesson]:
    """The course's chapters and appendices, in order."""
    found = []
    for path in sorted(shipped_folder("notebooks").glob("*.ipynb")):
        cells, chapter = shipped(path.name)["cells"], chapter_of(path.name.partition("_")[0])
        title = source(cells[0]).partition("\n")[0].removeprefix("# ")
        found.append(Lesson(path.name, chapter, title, checks(cells)))
    return found


def read_notebook(path: Path) -> Notebook | None:
    """A learner's notebook, or None if the file is not one."""
    try:
        notebook: Notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["cell_type"], source(cell), printed(cell)
        _noted(notebook)
    except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return notebook


def fresh_copy(file: str) -> Notebook:
    """A lesson as it is before any cell has been run, with a list of its cells."""
    notebook: Notebook = shipped(file)
    listed = [f"{cell['id']} {_digest(cell)}" for cell in notebook["cells"]]
    notebook["metadata"]["lmteach"] = {"cells": listed}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook


def is_outdated(copy: Notebook, file: str) -> bool:
    """Whether the lesson has changed since this copy was made."""
    return [x.digest for x in _edition(copy, file)] != list(map(_digest, shipped(file)["cells"]))


def renewed(copy: Notebook, file: str) -> Notebook:
    """The new edition, with every cell that the learner wrote or changed in its place.

    A changed cell replaces the lesson's. If the lesson's has changed too, and is not a blank for
    an answer, both are kept. The lesson's code then comes second, because later cells rely on it,
    unless it invites changes.
    """
    notebook, edition = fresh_copy(file), _edition(copy, file)
    cells = notebook["cells"]
    position = {cell["id"]: k for k, cell in enumerate(cells)}
    places = [position.get(given.later_id or given.id) for given in edition]
    slots = [[], *([cell] for cell in cells)]  # The first is for notes above the title.
    for start, end, own in _changes(edition, copy["cells"]):
        carried = list(map(_carried, own))
        for given, place in zip(edition[start:end], places[start:end], strict=True):
            if place is None:
                continue
            new = cells[place]
            is_blank = source(new) == BLANK or {*checks([new])} & {*checks(own)}
            if is_blank or (given.id == own[0].get("id") and given.digest == _digest(new)):
                slots[place + 1].remove(new)
                carried[-1]["id"] = new["id"]
            elif end - start == len(own) == 1 and _is_revised_code(new, given):
                slots[place + 1].insert(0, carried.pop())
        place = next((k for k in reversed(places[:end]) if k is not None), -1)
        slots[place + 1] += carried
    metadata = notebook["metadata"] | copy["metadata"]
    metadata["lmteach"] = notebook["metadata"]["lmteach"]
    return notebook | {"cells": [cell for slot in slots for cell in slot], "metadata": metadata}


def _is_revised_code(new: Cell, given: Given) -> bool:
    """Whether the new edition changed this code, which is not for the learner to write."""
    is_for_learner = checks([new]) or INVITATION in source(new)
    return new["cell_type"] == "code" and not is_for_learner and _digest(new) != given.digest


def _carried(cell: Cell) -> Cell:
    """A learner's cell, with its outputs, and an id that no other cell has."""
    cell = cell | {"id": uuid.uuid4().hex}
    return cell | {"execution_count": None} if cell["cell_type"] == "code" else cell


def _changes(edition: list[Given], cells: list[Cell]) -> Iterator[tuple[int, int, list[Cell]]]:
    """Each run of the learner's own cells, after the range of given cells that it stands for."""
    cells = [cell for cell in cells if source(cell).strip()]
    # A cell is known by its id. An update by 0.2.0 replaced the ids, so failing that by its text.
    digests = {given.id: given.digest for given in edition}
    keys = [digests.get(str(cell.get("id")), _digest(cell)) for cell in cells]
    matcher = SequenceMatcher(None, [given.digest for given in edition], keys, autojunk=False)
    for change, start, end, first, last in matcher.get_opcodes():
        if change == "equal":
            for k, cell in enumerate(cells[first:last], start):
                if _digest(cell) != edition[k].digest:
                    yield k, k + 1, [cell]
        elif change != "delete":
            yield start, end, cells[first:last]


def _edition(copy: Notebook, file: str) -> list[Given]:
    """The cells that a copy came with. Failing its own list, those of the edition most like it."""
    if noted := _noted(copy):
        return noted
    released = json.loads(Path(__file__).with_name("released_cells.json").read_bytes())
    known = [[Given(*x.split()) for x in cells] for cells in released.get(file, {}).values()]
    digests = set(map(_digest, copy["cells"]))
    known.append(_noted(fresh_copy(file)))
    return min(known, key=lambda edition: len(digests ^ {given.digest for given in edition}))


def _noted(copy: Notebook) -> list[Given]:
    return [Given(*x.split()) for x in copy["metadata"].get("lmteach", {}).get("cells", [])]


def _digest(cell: Cell) -> str:
    return hashlib.sha256(json.dumps([cell["cell_type"], source(cell)]).encode()).hexdigest()[:8]
