"""Finding the notebook to grade among whatever a student handed in."""

# mypy: disable-error-code="import-untyped"

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from nbgrader.utils import is_solution

from lmteach.classroom.master import Master, cell_name, given_texts
from lmteach.classroom.student import OWN_FILE, WHOLE_CLASS_FILE
from lmteach.classroom.submission.cells import MOST_MB, Cell, UngradableError, read_cells
from lmteach.classroom.submission.files import (
    EARLIER,
    NOTES,
    RECEIPTS,
    handed_in,
    is_litter,
    is_notebook,
    member_name,
)
from lmteach.errors import listing

MOST_NOTEBOOKS = 20
#: The files that a handout or nbgrader's exchange puts beside the notebook.
NOT_WORK = re.compile(
    rf"(^|/)({'|'.join([OWN_FILE, WHOLE_CLASS_FILE, *RECEIPTS])}|data/\w{{16}}\.csv|feedback/.*)$"
)


class Submission(NamedTuple):
    """The notebook to grade. It is `doubtful` if the `notes` name a copy that may be better."""

    name: str
    cells: list[Cell]
    notes: list[str]
    doubtful: bool


class Fullness(NamedTuple):
    """How much work a notebook holds. Of two, the greater is the fuller."""

    is_attempt: bool
    answers: int
    characters: int

    def answers_more_than(self, other: "Fullness") -> bool:
        return (self.is_attempt, self.answers) > (other.is_attempt, other.answers)


def read_submission(folder: Path, master: Master) -> Submission:
    """The fullest notebook in a student's folder, which may be renamed, nested or zipped."""
    notebooks, faults = _notebooks(folder)
    fullness = {name: _fullness(cells, master) for name, cells in notebooks.items()}
    if faults and not any(each.is_attempt for each in fullness.values()):
        raise UngradableError(" ".join(faults))  # The damaged file may be the one with the work.
    if not notebooks:
        found = listing([path.name for path in handed_in(folder)]) or "nothing"
        raise UngradableError(f"It holds no notebook, only: {found}.")
    best = max(notebooks, key=lambda n: (fullness[n], PurePath(n).name == master.path.name))
    work = _work(notebooks[best], master)
    others = [name for name in notebooks if name != best]
    rivals = [
        name
        for name in others
        if fullness[name].is_attempt == fullness[best].is_attempt
        and not _work(notebooks[name], master) <= work
    ]
    notes = _platforms_notes(folder) + faults
    if others:
        notes.append(f"Graded {best}, the fullest notebook, and not {listing(others)}.")
    if rivals:
        notes.append(f"There is other work in {listing(rivals)}.")
    fuller = [
        f"{EARLIER}/{name}"
        for name, cells in _earlier_notebooks(folder).items()
        if _fullness(cells, master).answers_more_than(fullness[best])
    ]
    if fuller:
        notes.append(f"An earlier attempt answers more: {listing(fuller)}.")
    return Submission(best, notebooks[best], notes, bool(faults or rivals or fuller))


def other_files(folder: Path) -> list[str]:
    """What was handed in, loose or zipped, besides notebooks and the files that we gave out."""
    names = []
    for path in handed_in(folder):
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() != ".zip":
            names.append(name)
            continue
        with suppress(Exception), zipfile.ZipFile(path) as archive:  # `_candidates` reports faults.
            members = (member_name(member) for member in archive.infolist() if not member.is_dir())
            names += [f"{name}/{inner}" for inner in members if not is_litter(PurePath(inner))]
    return [name for name in names if not (is_notebook(name) or NOT_WORK.search(name))]


def _work(cells: list[Cell], master: Master) -> set[str]:
    """The texts that the student wrote."""
    return {cell.source.strip() for cell in cells} - given_texts(master.handout)


def _fullness(cells: list[Cell], master: Master) -> Fullness:
    work = _work(cells, master)
    # Some editors drop a cell's metadata, and keep its id.
    names_by_id = {cell.id: cell_name(cell) for cell in master.handout.cells}
    named = [(cell.name or names_by_id.get(cell.id), cell.source.strip()) for cell in cells]
    questions = {question.name for question in master.questions}
    answers = {cell_name(cell) for cell in master.handout.cells if is_solution(cell)}
    return Fullness(
        is_attempt=bool(work) and any(name in questions for name, _ in named),
        answers=len(answers & {name for name, text in named if text in work}),
        characters=sum(map(len, work)),
    )


def _platforms_notes(folder: Path) -> list[str]:
    path = folder / NOTES
    if path.is_symlink() or not path.is_file():
        return []
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(1000).splitlines()


def _earlier_notebooks(folder: Path) -> dict[str, list[Cell]]:
    try:
        return _notebooks(folder / EARLIER)[0]
    except UngradableError:  # However many attempts came before, the latest can be graded.
        return {}


def _notebooks(folder: Path) -> tuple[dict[str, list[Cell]], list[str]]:
    """The notebooks that can be read, by name, and a sentence on each file that cannot."""
    notebooks: dict[str, list[Cell]] = {}
    faults: list[str] = []
    for count, (name, content) in enumerate(_candidates(folder, faults)):
        if count == MOST_NOTEBOOKS:
            raise UngradableError(f"It holds more than {MOST_NOTEBOOKS} notebooks.")
        try:
            cells = read_cells(name, content)
        except UngradableError as fault:
            faults.append(str(fault))
        else:  # A zip can hold one name twice.
            notebooks[f"{name} (copy {count})" if name in notebooks else name] = cells
    return notebooks, faults


def _candidates(folder: Path, faults: list[str]) -> Iterator[tuple[str, bytes]]:
    """Each notebook's name and bytes. Zips are read in place, so no name in one becomes a path."""
    for path in handed_in(folder):
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() == ".zip":
            try:
                with zipfile.ZipFile(path) as archive:
                    for member in archive.infolist():
                        inner = member_name(member)
                        if is_notebook(inner) and not is_litter(PurePath(inner)):
                            with archive.open(member) as file:
                                yield f"{name}/{inner}", _head(file)
            except Exception as error:  # Each kind of compression has its own errors.
                faults.append(f"{name} cannot be unpacked: {error}.")
        elif is_notebook(name):
            with path.open("rb") as file:
                yield name, _head(file)


def _head(file: IO[bytes]) -> bytes:
    return file.read((MOST_MB << 20) + 1)
