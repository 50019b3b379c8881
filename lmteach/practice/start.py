"""`lmteach start`: give a learner their own copy of the course, and open it."""

import itertools
import json
import os
import stat
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from lmteach.errors import LmteachError, listing, require_extra
from lmteach.files import create
from lmteach.practice import editions
from lmteach.practice.saved_work import EARLIER, Notebook, SavedWork, lessons, read_notebook


def _as_file(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1, sort_keys=True).encode() + b"\n"


def copy_chapters(folder: Path) -> list[str]:
    """Add the chapters that `folder` lacks, and return their names."""
    if folder.exists() and not folder.is_dir():
        raise LmteachError(f"{folder} is a file. Give the name of a folder, new or existing.")
    names = (lesson.file for lesson in lessons())
    return [name for name in names if create(folder / name, _as_file(editions.fresh_copy(name)))]


def outdated_chapters(folder: Path) -> dict[str, Notebook]:
    """The learner's copies that have a newer edition, by name."""
    copies = {lesson.file: read_notebook(folder / lesson.file) for lesson in lessons()}
    return {name: x for name, x in copies.items() if x and editions.is_outdated(x, name)}


def renew(path: Path, copy: Notebook) -> None:
    """Keep a copy whole in another folder, then replace it by the new edition with its answers."""
    content, saved = path.read_bytes(), path.stat()
    places = (path.parent / EARLIER / f"{path.stem}-{k}.ipynb" for k in itertools.count(1))
    kept = next(place for place in places if create(place, content))
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(_as_file(editions.renewed(copy, path.name)))
    # The times of saving show which chapter was worked on last, so they have to stay.
    for file in (kept, draft):
        os.utime(file, (saved.st_atime, saved.st_mtime))
    draft.replace(path)


def start(folder: Path, *, update: bool, open_lab: bool) -> int:
    """Bring a learner's folder up to date, say where they had got to, and open it there."""
    added = copy_chapters(folder)
    print(f"The course is in {folder}. Notebooks added: {len(added)}.")
    outdated = outdated_chapters(folder)
    if update:
        _update(folder, outdated)
    elif outdated:
        print(
            f"These have a newer edition: {_numbers(outdated)}. To get them with your answers "
            f'carried over, close JupyterLab and run: lmteach start "{folder}" --update'
        )
    work = SavedWork.in_folder(folder)
    if damaged := [lesson.file for lesson in lessons() if lesson.file in work.unreadable]:
        print(
            f"These cannot be read as notebooks, and were left alone: {listing(damaged, most=30)}. "
            "Look for a saved copy in .ipynb_checkpoints, or rename each and start again."
        )
    if work.last_saved:
        print(work.place())
    return launch(folder, work.file_for(work.next_lesson())) if open_lab else 0


def _update(folder: Path, outdated: dict[str, Notebook]) -> None:
    locked = [name for name in outdated if not (folder / name).stat().st_mode & stat.S_IWUSR]
    names = [name for name in outdated if name not in locked]
    for name in names:
        renew(folder / name, outdated[name])
    if names:
        print(
            f"Updated, with your answers: {_numbers(names)}. Your old notebooks are kept whole in "
            f"{folder / EARLIER}, with any other notes that you made in them."
        )
    if locked:
        print(
            f"These are read-only, and were not updated: {listing(locked, most=30)}. "
            "Make them writable, and run this again."
        )
    if not outdated:
        print("There was nothing to update.")


def _numbers(names: Iterable[str]) -> str:
    return listing([name.partition("_")[0] for name in names], most=30)


def launch(folder: Path, file: str) -> int:
    """Run JupyterLab on one notebook until it is closed, and return its exit status."""
    require_extra("jupyterlab", "lab")
    # -P keeps a learner's own random.py, say, from shadowing a module that Jupyter needs.
    # In a container the learner is often root, and has no way to pass that flag through us.
    command = [sys.executable, "-P", "-m", "jupyterlab", "--allow-root"]
    # As the default address, the chapter also opens for a learner who pastes the printed link.
    command.append(f"--LabApp.default_url=/lab/tree/{quote(file)}")
    command.append("--ServerApp.contents_manager_class=lmteach.practice.saved_sliders.Contents")
    sys.stdout.flush()
    with subprocess.Popen(command, cwd=folder) as lab:
        while True:
            try:
                return lab.wait()
            except KeyboardInterrupt:
                continue  # JupyterLab gets the Ctrl-C too, and asks before it shuts down.
