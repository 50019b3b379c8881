"""Running a notebook under nbval, which compares each cell's outputs with the stored ones."""

import difflib
import io
import os
from contextlib import redirect_stdout
from pathlib import Path
from queue import Empty
from typing import Any

import pytest
from nbformat import NotebookNode
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel
from nbval.plugin import IPyNbFile, NbCellError

from lmteach.errors import LmteachError
from lmteach.verify import notebook as cells
from lmteach.verify.notebook import Fault, foreign_kernel, markers, printed
from lmteach.verify.numbers import DATE_OR_TIME

IF_UNRUN = "To store fresh outputs, run the same command with --update."
IF_CHANGED = f"{IF_UNRUN}\nTag a cell `nbval-ignore-output` if it differs in every run, or redraws."
# Pictures hold dates and random ids. nbval itself leaves out only PNG and JPEG.
VECTOR_PICTURES = ("image/svg+xml", "application/pdf")
# What is new in every run, or on every computer, and so is not compared.
INCIDENTAL = {
    DATE_OR_TIME.pattern: " (date or time) ",
    r"\bat 0x[0-9a-fA-F]{6,}": "at 0x",  # An object's address.
    r"\bT_[0-9a-f]{5}": "T_",  # The id of a styled pandas table.
    r"(?m)^.*\.py:\d+: (?=\w*Warning: )": "",  # The file that a warning came from.
    r"(?m)^(CPU times|Wall time): .*": r"\1",  # What %time prints.
    r"(?m)^.* per loop \(mean ± std\. dev\. of .*": "per loop",  # What %timeit prints.
    r"(?m)^Overwriting (?=.+$)": "Writing ",  # What %%writefile prints the second time.
}


def rerun(path: Path, notebook: NotebookNode) -> list[Fault]:
    """The cells that fail, that print something else now, or that were never run."""
    run = OneNotebook(path.absolute(), notebook)
    # No pytest settings or conftest.py of the user's project should have a say.
    arguments = ["-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", "-p", "nbval.plugin"]
    arguments += ["--nbval", f"--nbval-cell-timeout={cells.SECONDS_PER_CELL}", "--capture=no"]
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


class Kernel(RunningKernel):  # type: ignore[misc]
    """A kernel that records its last failure, since nbval misses those with no traceback."""

    failure = ""

    def get_message(self, stream: str, timeout: float | None = None) -> Any:
        message = super().get_message(stream, timeout)
        if stream == "shell" and message["content"].get("status") == "error":
            self.failure = "{ename}: {evalue}".format_map(message["content"])
        return message

    def execute_cell_input(self, cell_input: str, allow_stdin: bool | None = None) -> object:
        self.failure = ""
        # IPython looks in its history for the semicolon that hides a cell's value.
        return self.kc.execute(
            cell_input, store_history=True, allow_stdin=allow_stdin, stop_on_error=False
        )

    def await_reply(self, msg_id: str, timeout: float) -> None:
        """Wait a second at a time, so that a kernel that has died is noticed."""
        for _ in range(int(timeout)):
            try:
                super().await_reply(msg_id, timeout=1)
                return
            except Empty:
                if not self.is_alive():
                    raise RuntimeError("The kernel died.") from None
        raise Empty


class NotebookFile(IPyNbFile):  # type: ignore[misc]
    """nbval's runner for one file, with our kernel and our list of what is not compared."""

    def setup(self) -> None:
        self.skip_compare += VECTOR_PICTURES
        self.sanitize_patterns.update(INCIDENTAL)
        name = foreign_kernel(self.nb) or CURRENT_ENV_KERNEL_NAME
        self.kernel = Kernel(name, cwd=str(self.path.parent))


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
        for item in session.items:
            item.options.update(markers(item.cell))  # type: ignore[attr-defined]
        session.testscollected = len(session.items)
        return True

    def pytest_runtest_makereport(self, item: Any, call: pytest.CallInfo[None]) -> None:
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, pytest.skip.Exception) or (error is None and call.when != "call"):
            return
        raised = item.parent.kernel.failure if call.when == "call" else ""
        should_raise = item.options["check_exception"]
        failure = "" if should_raise else raised
        verdict = str(error) if isinstance(error, NbCellError) and not failure else ""
        index = self.code_cells[item.cell_num]
        if should_raise and not raised and (verdict or not error):
            self.faults[index] = Fault(index, cells.DID_NOT_RAISE)
        elif verdict == "Cell outputs differ":
            detail = _difference(item) or "\n".join(item.comparison_traceback)
            self.faults[index] = Fault(index, "Its outputs have changed.", detail, IF_CHANGED)
        elif verdict.startswith("Unrun"):
            return  # It is reported with the unrun cells that have no outputs.
        elif failure or error:
            message = "It failed, and later cells were not run."
            self.faults.setdefault(
                index, Fault(index, message, failure or str(error), cells.IF_FAILED)
            )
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
