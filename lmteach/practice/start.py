"""`lmteach start`: give a learner their own copy of the course, and open it."""

import itertools
import json
import os
import shlex
import shutil
import stat
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from lmteach.errors import LmteachError, listing, require_extra
from lmteach.files import create, write_atomically
from lmteach.practice import editions
from lmteach.practice.editions import EARLIER, WIDGET, Notebook, lessons, read_notebook
from lmteach.practice.record import Record, begin_record, course_folder


def _as_file(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1, sort_keys=True).encode() + b"\n"


def usual_folder() -> Path:
    """The folder for a learner who names none. Inside a course, no second one is made."""
    usual = Path("lmteach-course")
    return usual if usual.exists() else course_folder(Path.cwd()) or usual


def copy_chapters(folder: Path) -> list[str]:
    """Add the chapters that `folder` lacks, and return their names."""
    if folder.exists() and not folder.is_dir():
        raise LmteachError(f"{folder} is a file. Give the name of a folder, new or existing.")
    names = (lesson.file for lesson in lessons())
    return [name for name in names if create(folder / name, _as_file(editions.fresh_copy(name)))]


def renew(path: Path, copy: Notebook) -> None:
    """Keep a copy whole in another folder, then replace it by the new edition with its answers."""
    content = path.read_bytes()
    places = (path.parent / EARLIER / f"{path.stem}-{k}.ipynb" for k in itertools.count(1))
    next(place for place in places if create(place, content))
    write_atomically(path, _as_file(editions.renewed(copy, path.name)))


def start(folder: Path, *, update: bool, open_lab: bool) -> int:
    """Bring a learner's folder up to date, say where they had got to, and open it there."""
    if update and not any((folder / lesson.file).exists() for lesson in lessons()):
        raise LmteachError(
            f"There is no course in {folder} to update. Put the path of your course's folder "
            "before --update. With make, that folder is my-course."
        )
    added = copy_chapters(folder)
    print(f"The course is in {folder}. Notebooks added: {len(added)}.")
    if not begin_record(folder):
        print("Your progress cannot be recorded, as this folder cannot be written to.")
    copies = {x.file: _writable_copy(folder / x.file) for x in lessons()}
    outdated = {name: x for name, x in copies.items() if x and editions.is_outdated(x, name)}
    numbers = listing([name.partition("_")[0] for name in outdated], most=30)
    if update and outdated:
        for name, copy in outdated.items():
            renew(folder / name, copy)
        print(
            f"Updated, with every cell that you wrote or changed: {numbers}. "
            f"Your old notebooks are kept whole in {folder / EARLIER}."
        )
    elif update:
        print("There was nothing to update.")
    elif outdated:
        # The environment may not be active, as with make, so the program is named in full.
        program = shutil.which("lmteach", path=sysconfig.get_path("scripts")) or "lmteach"
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        print(
            f"These have a newer edition: {numbers}. To get them with your work carried "
            f"over, close JupyterLab and run:\n{join([program, 'start', str(folder), '--update'])}"
        )
    if unusable := [name for name, copy in copies.items() if copy is None]:
        print(
            f"These are read-only or damaged, and were left alone: {listing(unusable, most=30)}. "
            "Make each writable, look for a copy in .ipynb_checkpoints, or rename it."
        )
    record = Record(folder)
    if record.status or record.drills_solved:
        print(record.place())
    return launch(folder, record.next_lesson().file) if open_lab else 0


def _writable_copy(path: Path) -> Notebook | None:
    copy = read_notebook(path)
    return copy if copy and path.stat().st_mode & stat.S_IWUSR else None


def launch(folder: Path, file: str) -> int:
    """Run JupyterLab on one notebook until it is closed, and return its exit status."""
    require_extra("jupyterlab", "lab")
    # -P keeps a learner's own random.py, say, from shadowing a module that Jupyter needs.
    # In a container the learner is often root, and has no way to pass that flag through us.
    command = [sys.executable, "-P", "-m", "jupyterlab", "--allow-root"]
    # As the default address, the chapter also opens for a learner who pastes the printed link.
    command.append(f"--LabApp.default_url=/lab/tree/{file}")
    command.append("--ContentsManager.pre_save_hook=lmteach.practice.start.drop_widgets")
    sys.stdout.flush()
    with subprocess.Popen(command, cwd=folder) as lab:
        while True:
            try:
                return lab.wait()
            except KeyboardInterrupt:
                continue  # JupyterLab gets the Ctrl-C too, and asks before it shuts down.


def drop_widgets(model: dict[str, Any], **details: object) -> None:
    """Take our sliders and drills out of a file that JupyterLab is saving, and leave their text.

    A saved widget points into a kernel that will be gone, and would come back as an error.
    """
    notebook = model["content"] if isinstance(model.get("content"), dict) else {}
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            text = "".join(output.get("data", {}).get("text/plain", ""))
            if "to get the sliders" in text or text.startswith("Question D"):
                output["data"].pop(WIDGET, None)
