"""`lmteach verify`: hold anyone's notebooks to their stored outputs and their quoted figures."""

import argparse
import logging
import os
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from pathlib import Path

from lmteach.errors import LmteachError, require_count, require_extra

PURPOSE = "check that notebooks reproduce their outputs, and that their prose quotes them"
# The folders of an nbgrader course that hold what students handed in.
STUDENTS_WORK = ("submitted", "autograded", "unplaced")
COURSE_FILE = "nbgrader_config.py"
# A notebook's faults in words, and the lines of advice that they call for.
Report = tuple[list[str], list[str]]


def add_command(parser: argparse.ArgumentParser) -> None:
    parser.description = f"{PURPOSE.capitalize()}. This runs their code."
    parser.add_argument(
        "paths", metavar="PATH", nargs="+", type=Path, help="a notebook, or a folder of them"
    )
    parser.add_argument(
        "--update", action="store_true", help="store fresh outputs, then check the figures"
    )
    parser.add_argument(
        "--jobs", metavar="N", type=int, default=1, help="run N notebooks at once (default: 1)"
    )


def run(options: argparse.Namespace) -> int:
    """Report on each notebook, and return 1 if any has a fault."""
    for module in ("nbval", "nbclient"):
        require_extra(module, "verify")
    require_count("--jobs", options.jobs, 1, 60)
    found = (notebook for path in options.paths for notebook in notebooks_in(path.expanduser()))
    paths = list({path.resolve(): path for path in found}.values())
    failed = 0
    advice: list[str] = []
    reports = _reports(paths, min(options.jobs, len(paths)), options.update)
    for path, (faults, remedies) in zip(paths, reports, strict=True):
        print("\n".join(f"{path}: {line}" for line in faults or ["ok"]), flush=True)
        failed += bool(faults)
        advice += remedies
    print(f"\nVerified: {len(paths) - failed} of {len(paths)}.", *dict.fromkeys(advice), sep="\n")
    return 1 if failed else 0


def _reports(paths: list[Path], jobs: int, store: bool) -> Iterator[Report]:
    """Each notebook's report, in order. No job waits in a queue, so Ctrl-C stops them all."""
    started: list[Future[Report]] = []
    with ProcessPoolExecutor(jobs, initializer=_set_environment) as pool:
        for path in paths:
            running = [job for job in started if not job.done()]
            if len(running) == jobs:
                wait(running, return_when=FIRST_COMPLETED)
            while started and started[0].done():
                yield started.pop(0).result()
            started.append(pool.submit(check, path, store=store))
        for job in started:
            yield job.result()


def notebooks_in(path: Path) -> list[Path]:
    """A notebook, or those under a folder, unless students may have written them."""
    if not path.exists():
        raise LmteachError(f"{path} does not exist. Give a notebook, or a folder of them.")
    found = [path] if path.is_file() else _visible(path, "*.ipynb")
    if not found:
        raise LmteachError(f"There is no notebook (.ipynb) under {path}.")
    # A platform's download may lie anywhere in a course folder, so none is searched whole.
    courses = [file.parent for file in _visible(path, COURSE_FILE)]
    courses += [
        folder
        for notebook in found
        for folder in notebook.resolve().parents
        if folder.name in STUDENTS_WORK and (folder.parent / COURSE_FILE).exists()
    ]
    if courses:
        raise LmteachError(
            f"{courses[0].resolve()} is for students' work, which this command would run with no "
            "sandbox. Name only your own notebooks, or their folders. For the students', use "
            "`lmteach course grade`."
        )
    return found


def _visible(folder: Path, pattern: str) -> list[Path]:
    """The matches at any depth. Hidden folders hold checkpoints and environments."""
    return [
        path
        for path in sorted(folder.rglob(pattern))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def check(path: Path, *, store: bool) -> Report:
    """What is wrong with one notebook, in the order of its cells."""
    # These need the `verify` extra, which the other commands do without.
    from lmteach.verify.notebook import parse, slide_type
    from lmteach.verify.prose import Evidence
    from lmteach.verify.run import execute, rerun, update

    try:
        content = path.read_bytes()
        notebook = parse(content)
        has_outputs = any(cell.get("outputs") for cell in notebook.cells)
        if is_deck := any(map(slide_type, notebook.cells)) and not has_outputs:
            found = execute(notebook, path.parent)
        else:
            found = update(path, content, notebook) if store else rerun(path, notebook)
    except OSError as error:
        return [f"{error.strerror or error}."], []
    except (LmteachError, RuntimeError) as error:  # The second is a kernel that did not start.
        return [str(error)], []
    if not (found and (store or is_deck)):  # A run that failed gave no fresh outputs.
        found += Evidence(notebook).faults()
    found.sort(key=lambda fault: fault.cell)
    advice = [line for fault in found for line in fault.advice.splitlines()]
    return [fault.describe(notebook) for fault in found], advice


def _set_environment() -> None:
    """Keep a worker's results from depending on the shell that started it."""
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ["LMTEACH_NO_RECORD"] = "1"  # Running a learner's notebook is no work of theirs.
    # Any backend but the kernel's own would leave the pictures out.
    for name in ("MPLBACKEND", "PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    # On Ctrl-C, nbclient stops its kernel and then logs a traceback for having lost it.
    logging.getLogger("asyncio").disabled = True
