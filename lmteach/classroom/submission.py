"""Finding a student's notebook among whatever they handed in, and reading it as untrusted text."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from lmteach.classroom.master import Master, given_texts
from lmteach.errors import listing

MOST_MB = 100
MOST_CELLS = 2000
MOST_NOTEBOOKS = 20


class UngradableError(Exception):
    """A submission that cannot be graded. The message is the reason."""


@dataclass(frozen=True)
class Cell:
    """All that is taken from a student's cell. Its outputs and other metadata count for nothing."""

    is_code: bool
    source: str
    name: str
    id: str


def is_litter(path: PurePath) -> bool:
    """Whether Jupyter or an operating system, and not the student, put this file there."""
    return any(p.startswith(".") or p == "__MACOSX" for p in path.parts if p != "..")


def handed_in(folder: Path) -> list[Path]:
    """The files in a folder. A link could point at the master, so links are never followed."""
    paths = [] if folder.is_symlink() else sorted(folder.rglob("*"))
    return [
        path
        for path in paths
        if path.is_file()
        and path.resolve() == folder.resolve() / path.relative_to(folder)
        and not is_litter(path.relative_to(folder))
    ]


def read_submission(folder: Path, master: Master) -> tuple[str, list[Cell]]:
    """The name and cells of the notebook to grade, which may be renamed, nested or zipped."""
    notebooks: dict[str, list[Cell]] = {}
    faults: list[str] = []
    for name, content in _candidates(folder):
        if len(notebooks) + len(faults) == MOST_NOTEBOOKS:
            raise UngradableError(f"It holds more than {MOST_NOTEBOOKS} notebooks.")
        try:
            notebooks[name] = _cells(name, content)
        except UngradableError as fault:
            faults.append(str(fault))

    blank = given_texts(master.handout)
    names = {question.name for question in master.questions}
    worked = {n: c for n, c in notebooks.items() if any(x.source.strip() not in blank for x in c)}
    ours = {n: c for n, c in worked.items() if any(cell.name in names for cell in c)}
    if faults and not ours:  # The damaged file may be the one with the work in it.
        raise UngradableError(" ".join(faults))
    choices = ours or worked or notebooks
    choices = {n: c for n, c in choices.items() if PurePath(n).name == master.path.name} or choices
    if not choices:
        found = listing([path.name for path in handed_in(folder)]) or "nothing"
        raise UngradableError(f"It holds no notebook, only: {found}.")
    if len({tuple(cells) for cells in choices.values()}) > 1:
        raise UngradableError(f"It holds several notebooks: {listing(choices)}. Leave only one.")
    return next(iter(choices.items()))


def _candidates(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Zip files are read where they lie, so that no name in them is ever used as a path."""
    for path in handed_in(folder):
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() == ".zip":
            try:
                with zipfile.ZipFile(path) as archive:
                    for member in archive.namelist():
                        if _is_notebook(member) and not is_litter(PurePath(member)):
                            with archive.open(member) as file:
                                yield f"{name}/{member}", _head(file)
            except Exception as error:  # Each kind of compression has its own errors.
                raise UngradableError(f"{name} cannot be unpacked: {error}.") from None
        elif _is_notebook(name):
            with path.open("rb") as file:
                yield name, _head(file)


def _is_notebook(name: str) -> bool:
    """Browsers and mail programs add endings of their own."""
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


def _head(file: IO[bytes]) -> bytes:
    return file.read((MOST_MB << 20) + 1)


def _cells(name: str, content: bytes) -> list[Cell]:
    if len(content) > MOST_MB << 20:
        raise UngradableError(f"{name} is larger than {MOST_MB} MB. Clear its outputs.")
    try:
        cells = [_cell(cell) for cell in json.loads(content)["cells"]]
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise UngradableError(f"{name} is damaged, or is not a notebook.") from None
    if len(cells) > MOST_CELLS:
        raise UngradableError(f"{name} has more than {MOST_CELLS} cells.")
    return cells


def _cell(cell: dict[str, Any]) -> Cell:
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(name)}}}:
            pass
        case _:
            name = ""
    return Cell(cell["cell_type"] == "code", "".join(cell["source"]), name, str(cell.get("id")))
