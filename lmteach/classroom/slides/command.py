"""Building each lecture and tutorial that has changed, in a teacher's copy and a student's."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from nbformat.v4 import new_code_cell

from lmteach.classroom.slides.pages import Source
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically
from lmteach.practice.ids import chapter_of
from lmteach.verify.notebook import parse
from lmteach.verify.run import execute

KINDS = ("lectures", "tutorials")
READERS = ("teacher", "students")
# A page has no kernel to move a slider, so this has the kernel send its first picture too.
SLIDER_STILLS = """get_ipython().display_formatter.formatters["image/png"].for_type_by_name(
    "lmteach.plot.sliders.widget", "Explorer", lambda sliders: bytes(sliders.image.value)
);"""


def slides(root: Path, target: Path, chapters: Sequence[str] = ()) -> Iterator[str]:
    """Build the notebooks under `root` into `target`, and give a line about each when it is done.

    One that fails keeps its last pages, and is reported once the others are built.
    """
    chosen = _chosen(root, chapters)
    changed = [path for path in chosen if not _is_built(path, target)]
    faults = []
    pool = ThreadPoolExecutor(2)
    try:
        for path, job in [(path, pool.submit(_build, path, target)) for path in changed]:
            name = path.relative_to(root).as_posix()
            try:
                job.result()
                yield f"Built {name}"
            except LmteachError as error:
                faults.append(f"{name}: {error}")
    finally:
        pool.shutdown(cancel_futures=True)
    if faults:
        raise LmteachError("\n".join(["These were not built. Any earlier pages stay.", *faults]))
    yield f"Built: {len(changed)}. Unchanged: {len(chosen) - len(changed)}."
    yield f"Teach from {target / 'teacher'}, which has the notes and the answers."
    yield f"Hand out {target / 'students'}, which has neither."


def _chosen(root: Path, chapters: Sequence[str]) -> list[Path]:
    """The notebooks that are named, by their chapter or by their file. With no names, all."""
    paths = [path for kind in KINDS for path in sorted(root.glob(f"{kind}/[!.]*.ipynb"))]
    if not paths:
        raise LmteachError(
            "There is no notebook in lectures/ or tutorials/. To get the course's own, run "
            "`lmteach course init .` in the course folder. It overwrites nothing."
        )
    names = {path: {chapter_of(path.stem.partition("_")[0]), path.stem.upper()} for path in paths}
    wanted = {chapter_of(Path(name).name.removesuffix(".ipynb")): name for name in chapters}
    known = set().union(*names.values())
    if unknown := [typed for name, typed in wanted.items() if name not in known]:
        raise LmteachError(
            f"There is no lecture or tutorial for {listing(unknown)}. Give chapters' numbers with "
            f"spaces between them, or notebooks' names: {listing([x.stem for x in paths], 40)}."
        )
    return [path for path in paths if not wanted or names[path].intersection(wanted)]


def _page(path: Path, target: Path, reader: str) -> Path:
    return target / reader / path.parent.name / f"{path.stem}.html"


def _fingerprint(path: Path) -> str:
    """What a page depends on: lmteach, its notebook, and the styles, data and pictures by it."""
    beside = (x for x in path.parent.rglob("[!.]*") if x.suffix not in (".ipynb", ".pyc"))
    digest = hashlib.sha256(version("lmteach").encode())
    for file in filter(Path.is_file, [path, *sorted(beside)]):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _is_built(path: Path, target: Path) -> bool:
    fingerprint = _fingerprint(path).encode()
    pages = [_page(path, target, reader) for reader in READERS]
    return all(page.is_file() and fingerprint in page.read_bytes() for page in pages)


def _build(path: Path, target: Path) -> None:
    fingerprint = _fingerprint(path)  # This comes first, so that a save during the run is noticed.
    notebook = parse(path.read_bytes())
    notebook.cells.insert(0, new_code_cell(SLIDER_STILLS))  # type: ignore[no-untyped-call]
    faults = execute(notebook, path.parent)
    source = Source(path, notebook.cells[1:])
    if faults:
        raise LmteachError(f"{source.place(faults[0].cell - 1)} failed. {faults[0].detail}")
    pages = {reader: source.page(reader == "teacher", fingerprint) for reader in READERS}
    for reader, html in pages.items():
        write_atomically(_page(path, target, reader), html)
