"""A student's folder, read as untrusted text: its files, the notebook to grade, and its cells."""

# mypy: disable-error-code="import-untyped"

import hashlib
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from nbgrader.utils import is_solution

from lmteach.classroom.master import Master, cell_name, given_texts
from lmteach.classroom.student import OWN_FILE, WHOLE_CLASS_FILE
from lmteach.errors import listing

#: The folder in which `collect` keeps the attempts that a later one replaced.
EARLIER = ".earlier"
#: What the platform said of the work, a sentence to a line.
NOTES = ".notes.txt"
#: nbgrader's exchange adds these two, and delivers feedback by them. The first decides lateness.
TIMESTAMP, EXCHANGE_SECRET = "timestamp.txt", "submission_secret.txt"
RECEIPTS = (TIMESTAMP, EXCHANGE_SECRET)
TIMESTAMP_FORMAT = "%Y-%m-%d %H:%M:%S UTC"
MOST_BYTES = 100 << 20
MOST_CELLS = 2000
MOST_OUTPUT = 20_000
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")
BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")
MOST_NOTEBOOKS = 20
#: The files that a handout or nbgrader's exchange puts beside the notebook.
NOT_WORK = re.compile(
    rf"(^|/)({'|'.join([OWN_FILE, WHOLE_CLASS_FILE, *RECEIPTS])}|data/\w{{16}}\.csv|feedback/.*)$"
)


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


def _member_name(member: zipfile.ZipInfo) -> str:
    """A zip member's name, with forward slashes and its accents as they were written."""
    name = member.filename.replace("\\", "/")
    is_marked_utf8 = member.flag_bits & 0x800
    try:  # Many programs write UTF-8 and do not mark it, so that zipfile reads it as cp437.
        return name if is_marked_utf8 else name.encode("cp437").decode()
    except UnicodeError:
        return name


def names_within(name: str, path: Path) -> list[str]:
    """The names in a zip, each after the zip's `name`. Any other file has only its own."""
    if name.lower().endswith(".zip"):
        with suppress(Exception), zipfile.ZipFile(path) as archive:  # It may be damaged in any way.
            return [f"{name}/{inner}" for inner, _ in members(archive)]
    return [name]


def members(archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """The files in a zip, each with its name, but for the litter."""
    named = [(_member_name(member), member) for member in archive.infolist()]
    return [(n, member) for n, member in named if not (n.endswith("/") or is_litter(PurePath(n)))]


def is_notebook(name: str) -> bool:
    """Whether this is a notebook's name. Browsers and mail programs add endings of their own."""
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


def file_digest(path: Path) -> str:
    """A text that is the same for two files only if their bytes are."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class UngradableError(Exception):
    """A submission that cannot be graded. The message is the reason."""


class Cell(NamedTuple):
    """All that is taken from a student's cell.

    `outputs` is the text that the cell showed when it was saved, which never earns a mark.
    `attachments` are the pictures pasted into it, each as its name, its type and its base64.
    """

    is_code: bool
    source: str
    name: str
    id: str
    outputs: str
    attachments: tuple[tuple[str, str, str], ...]
    was_run: bool


def read_cells(name: str, content: bytes) -> list[Cell]:
    """The cells of the notebook file called `name`."""
    if len(content) > MOST_BYTES:
        raise UngradableError(f"{name} is larger than {MOST_BYTES >> 20} MB. Clear its outputs.")
    try:
        cells = [_cell(cell) for cell in json.loads(content)["cells"]]
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise UngradableError(f"{name} is damaged, or is not a notebook.") from None
    if len(cells) > MOST_CELLS:
        raise UngradableError(f"{name} has more than {MOST_CELLS} cells.")
    return cells


def _cell(cell: dict[str, Any]) -> Cell:
    """It raises if the cell is malformed. A text may be stored whole, or as a list of lines."""
    pictures = (
        (name, kind, "".join("".join(bundle.get(kind, "")).split()))
        for name, bundle in (cell.get("attachments") or {}).items()
        for kind in PICTURE_TYPES
    )
    return Cell(
        is_code=cell["cell_type"] == "code",
        source="".join(cell["source"]),
        name=cell_name(cell),
        id=str(cell.get("id")),
        outputs="\n".join(map(_shown, cell.get("outputs") or []))[:MOST_OUTPUT],
        attachments=tuple(picture for picture in pictures if BASE64.fullmatch(picture[2])),
        was_run=bool(cell.get("execution_count")),
    )


def _shown(output: dict[str, Any]) -> str:
    """What was printed, displayed as text or raised. A warning differs between computers."""
    if output.get("name") == "stderr":
        return ""
    if "ename" in output:
        return f"{output['ename']}: {output.get('evalue')}"
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))


class Submission(NamedTuple):
    """The notebook to grade. It is `doubtful` if the `notes` name a copy that may be better."""

    name: str
    cells: list[Cell]
    notes: list[str]
    doubtful: bool


def read_submission(folder: Path, master: Master) -> Submission:
    """The fullest notebook in a student's folder, which may be renamed, nested or zipped."""
    notebooks, faults = _notebooks(folder)
    work = {name: _work(cells, master) for name, cells in notebooks.items()}
    if faults and not any(work.values()):
        raise UngradableError(" ".join(faults))  # The damaged file may be the one with the work.
    if not notebooks:
        found = listing([path.name for path in handed_in(folder)]) or "nothing"
        raise UngradableError(f"It holds no notebook, only: {found}.")
    answers = {name: _count_answers(cells, master) for name, cells in notebooks.items()}
    best = max(notebooks, key=lambda name: (answers[name], sum(map(len, work[name]))))
    if rivals := [name for name in notebooks if not work[name] <= work[best]]:
        faults.append(f"There is other work in {listing(rivals)}.")
    with suppress(UngradableError):  # However many attempts came before, the latest can be graded.
        for name, cells in _notebooks(folder / EARLIER)[0].items():
            if _count_answers(cells, master) > answers[best]:
                faults.append(f"An earlier attempt answers more: {EARLIER}/{name}.")
    return Submission(best, notebooks[best], _platforms_notes(folder) + faults, bool(faults))


def other_files(folder: Path) -> list[str]:
    """What any attempt held, loose or zipped, besides notebooks and the files that we gave out."""
    files = [*handed_in(folder), *handed_in(folder / EARLIER)]
    paths = {path.relative_to(folder).as_posix(): path for path in files}
    names = [inner for name, path in paths.items() for inner in names_within(name, path)]
    return [name for name in names if not (is_notebook(name) or NOT_WORK.search(name))]


def _work(cells: list[Cell], master: Master) -> set[str]:
    """The texts that the student wrote."""
    return {cell.source.strip() for cell in cells} - given_texts(master.handout)


def _count_answers(cells: list[Cell], master: Master) -> int:
    """How many answer cells have work in them. Some editors drop a cell's name, and keep its id."""
    work = _work(cells, master)
    filled = {key for cell in cells if cell.source.strip() in work for key in (cell.name, cell.id)}
    answers = filter(is_solution, master.handout.cells)
    return sum(cell_name(cell) in filled or cell.id in filled for cell in answers)


def _platforms_notes(folder: Path) -> list[str]:
    path = folder / NOTES
    if path.is_symlink() or not path.is_file():
        return []
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(1000).splitlines()


def _notebooks(folder: Path) -> tuple[dict[str, list[Cell]], list[str]]:
    """The notebooks that can be read, by name, and a sentence on each file that cannot."""
    notebooks: dict[str, list[Cell]] = {}
    faults: list[str] = []
    for count, (name, content) in enumerate(_candidates(folder, faults)):
        if count == MOST_NOTEBOOKS:
            raise UngradableError(f"It holds more than {MOST_NOTEBOOKS} notebooks.")
        unique = f"{name} (copy {count})" if name in notebooks else name  # A zip can repeat a name.
        try:
            notebooks[unique] = read_cells(name, content)
        except UngradableError as fault:
            faults.append(str(fault))
    return notebooks, faults


def _candidates(folder: Path, faults: list[str]) -> Iterator[tuple[str, bytes]]:
    """Each notebook's name and bytes. Zips are read in place, so no name in one becomes a path."""
    for path in handed_in(folder):
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() == ".zip":
            try:
                with zipfile.ZipFile(path) as archive:
                    for inner, member in members(archive):
                        if is_notebook(inner):
                            with archive.open(member) as file:
                                yield f"{name}/{inner}", file.read(MOST_BYTES + 1)
            except Exception as error:  # Each kind of compression has its own errors.
                faults.append(f"{name} cannot be unpacked: {error}.")
        elif is_notebook(name):
            with path.open("rb") as file:
                yield name, file.read(MOST_BYTES + 1)
