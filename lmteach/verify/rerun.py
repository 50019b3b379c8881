"""Running a notebook under nbval, which compares each cell's outputs with the stored ones."""

import difflib
import io
import os
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pytest
from nbformat import NotebookNode
from nbval.plugin import NbCellError

from lmteach.errors import LmteachError
from lmteach.verify.nbval_file import NotebookFile
from lmteach.verify.notebook import IF_FAILED, SECONDS_PER_CELL, Fault, markers, printed

MOST_LINES = 16
IF_UNRUN = "To store fresh outputs, run the same command with --update."
IF_CHANGED = f"{IF_UNRUN}\nTag a cell `nbval-ignore-output` if it differs in every run, or redraws."


def rerun(path: Path, notebook: NotebookNode) -> list[Fault]:
    """The cells that fail, that print something else now, or that were never run."""
    run = OneNotebook(path.absolute(), notebook)
    # No pytest settings or conftest.py of the user's project should have a say.
    arguments = ["-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", "-p", "nbval.plugin"]
    arguments += ["--nbval", f"--nbval-cell-timeout={SECONDS_PER_CELL}", "--capture=no"]
    with redirect_stdout(io.StringIO()) as log:
        status = pytest.main(arguments, plugins=[run])
    passed = status in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if not (passed or run.faults):
        raise LmteachError(f"nbval did not finish:\n{log.getvalue()}")
    # nbval passes a cell that has no execution count, whatever it prints.
    unrun = [
        Fault(index, "It has not been run, so it has no outputs to hold it to.", advice=IF_UNRUN)
        for index in run.code_cells
        if _is_unrun(notebook.cells[index]) and index not in run.faults
    ]
    return [*run.faults.values(), *unrun]


class OneNotebook:
    """A pytest plugin that hands nbval one notebook, and keeps what went wrong in it."""

    def __init__(self, path: Path, notebook: NotebookNode) -> None:
        self.path = path
        self.code_cells = [i for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
        self.faults: dict[int, Fault] = {}

    def pytest_collection(self, session: pytest.Session) -> bool:
        # As an argument, a path with brackets in it would be read as the name of a test.
        file = NotebookFile.from_parent(session, path=self.path, nodeid=self.path.name)
        session.items = list(file.collect())
        session.testscollected = len(session.items)
        return True

    def pytest_runtest_makereport(self, item: Any, call: pytest.CallInfo[None]) -> None:
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, pytest.skip.Exception) or (error is None and call.when != "call"):
            return
        is_unexpected = call.when == "call" and not item.options["check_exception"]
        failure = item.parent.kernel.failure if is_unexpected else ""
        verdict = str(error) if isinstance(error, NbCellError) and not failure else ""
        index = self.code_cells[item.cell_num]
        if verdict == "Cell outputs differ":
            detail = _first_lines(_difference(item) or "\n".join(item.comparison_traceback))
            self.faults[index] = Fault(index, "Its outputs have changed.", detail, IF_CHANGED)
        elif verdict.startswith("Unrun"):
            return  # It is reported with the unrun cells that have no outputs.
        elif failure or error:
            message = "It failed, and later cells were not run."
            detail = _first_lines(failure or str(error))
            self.faults.setdefault(index, Fault(index, message, detail, IF_FAILED))
            item.session.shouldfail = True


def _is_unrun(cell: NotebookNode) -> bool:
    has_code = any(line.strip()[:1] not in ("", "#") for line in cell.source.splitlines())
    is_meant_to_run = (has_code or cell.outputs) and not markers(cell)["skip"]
    return bool(is_meant_to_run) and cell.execution_count is None


def _difference(item: Any) -> str:
    stored, fresh = (item.sanitize(printed(x)) for x in (item.cell.outputs, item.test_outputs))
    lines = difflib.unified_diff(stored.splitlines(), fresh.splitlines(), n=0)
    labels = {"-": "stored: ", "+": "now:    "}
    return "\n".join(labels[line[0]] + line[1:] for line in list(lines)[2:] if line[0] in labels)


def _first_lines(text: str) -> str:
    lines = [line[:200] for line in text.splitlines()]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"and {len(lines) - MOST_LINES} more lines"]
    return "\n".join(lines)
