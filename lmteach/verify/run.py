"""Running a notebook: under nbval to compare its outputs, or under nbclient to renew them.

nbval cannot renew them, since it knows nothing of widgets, or of outputs that are redrawn.
"""

import difflib
import io
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import redirect_stdout
from copy import deepcopy
from pathlib import Path
from queue import Empty
from typing import Any

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel
from nbval.plugin import IPyNbCell, IPyNbFile, NbCellError

from lmteach.errors import LmteachError
from lmteach.verify.notebook import Fault, foreign_kernel, markers, printed
from lmteach.verify.numbers import DATE_OR_TIME

SECONDS_PER_CELL = 2000  # As in nbval.
FAILED = "It failed, and later cells were not run."
NOT_STORED = "It failed, so the notebook was left as it was."
DID_NOT_RAISE = "It is tagged to raise an exception, but it ran without one."
UNRUN = "It has not been run, so it has no outputs to hold it to."
IF_FAILED = (
    "Tag a cell `nbval-raises-exception` if it should fail, or `nbval-skip` to leave it out."
)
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
WIDGET = "application/vnd.jupyter.widget-view+json"
SHELL_FAILED = "A shell command failed. If that is meant, end its line with `|| exit 0`."
# IPython carries on after a `!` line fails. This makes the line's cell fail too.
WATCH_SHELL = f"""get_ipython().input_transformers_post.append(lambda lines: [
    line.rstrip() + "; assert not _exit_code, {SHELL_FAILED!r}\\n"
    if line.lstrip().startswith("get_ipython().system(") else line for line in lines])"""
NO_COMMAND = re.compile(r"sh: .*not found")  # The exit status of a pipeline does not show this.


def rerun(path: Path, notebook: NotebookNode) -> list[Fault]:
    """The cells that fail, that print something else now, or that were never run."""
    # No pytest settings or conftest.py of the user's project should have a say.
    arguments = ["-c", os.devnull, "--noconftest", "-p", "no:assertion", "-p", "nbval.plugin"]
    arguments += ["--nbval", f"--nbval-cell-timeout={SECONDS_PER_CELL}", "--capture=no"]
    session = pytest.Session.from_config(pytest.Config.fromdictargs({}, arguments))
    file = IPyNbFile.from_parent(session, path=path.absolute(), nodeid=path.name)
    file.skip_compare += VECTOR_PICTURES
    file.sanitize_patterns.update(INCIDENTAL)
    code = [index for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    faults = []
    file.kernel = Kernel(foreign_kernel(notebook) or CURRENT_ENV_KERNEL_NAME, str(file.path.parent))
    try:
        for index, item in zip(code, file.collect(), strict=True):
            item.options.update(markers(item.cell))
            if not item.options["skip"] and (fault := _run_cell(index, item, file.kernel)):
                faults.append(fault)
                if fault.message == FAILED:
                    break
    finally:
        file.teardown()
    return faults


class Kernel(RunningKernel):  # type: ignore[misc]
    """A kernel that records its last failure, since nbval misses those with no traceback."""

    failure = ""

    def get_message(self, stream: str, timeout: float | None = None) -> Any:
        # nbval's own method spends most of its time writing each message out, for no log.
        message = getattr(self.kc, f"get_{stream}_msg")(timeout=timeout)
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


def _run_cell(index: int, item: IPyNbCell, kernel: Kernel) -> Fault | None:
    """What is wrong with a cell that nbval runs, if anything."""
    verdict = ""
    try:
        with redirect_stdout(io.StringIO()):  # nbval prints the messages that it does not know.
            item.runtest()
    except (NbCellError, RuntimeError) as error:
        verdict = str(error)
    should_raise = item.options["check_exception"]
    broke_off = "" if verdict.startswith(("Cell outputs differ", "Unrun")) else verdict
    if failure := (not should_raise and kernel.failure) or broke_off:
        return Fault(index, FAILED, failure, IF_FAILED)
    if should_raise and not kernel.failure:
        return Fault(index, DID_NOT_RAISE)
    # nbval passes a cell that has no execution count, whatever it prints.
    has_code = any(line.strip()[:1] not in ("", "#") for line in item.cell.source.splitlines())
    if item.cell.execution_count is None and (has_code or item.cell.outputs):
        return Fault(index, UNRUN, advice=IF_UNRUN)
    if verdict:
        detail = _difference(item) or "\n".join(item.comparison_traceback)
        return Fault(index, "Its outputs have changed.", detail, IF_CHANGED)
    return None


def _difference(item: IPyNbCell) -> str:
    stored, fresh = (item.sanitize(printed(x)) for x in (item.cell.outputs, item.test_outputs))
    lines = difflib.unified_diff(stored.splitlines(), fresh.splitlines(), n=0)
    labels = {"-": "stored: ", "+": "now:    "}
    return "\n".join(labels[line[0]] + line[1:] for line in list(lines)[2:] if line[0] in labels)


def execute(notebook: NotebookNode, folder: Path) -> list[Fault]:
    """Run a notebook in `folder`, and give its cells their fresh outputs. No file is written.

    If there is any fault, the notebook is left as it was. A skipped cell keeps its outputs.
    """
    ran = deepcopy(notebook)
    if faults := _run_in_place(ran, folder):
        return faults
    has_widget_state = "widgets" in notebook.metadata
    if has_widget_state:
        notebook.metadata.widgets = ran.metadata.get("widgets", notebook.metadata.widgets)
    for cell, fresh in zip(notebook.cells, ran.cells, strict=True):
        if cell.cell_type == "code" and not markers(cell)["skip"]:
            cell.outputs, cell.execution_count = fresh.outputs, fresh.execution_count
            cell.metadata.pop("execution", None)  # These are the timings of an earlier run.
            if not (markers(cell)["check"] or has_widget_state):
                # With no stored state, a widget shows only as its repr, or as an error.
                cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]
    return []


def _run_in_place(notebook: NotebookNode, folder: Path) -> list[Fault]:
    """Run a notebook under nbclient, whose tags replace the cells' own."""
    for cell in notebook.cells:
        asked = markers(cell)
        tags = {"skip-execution": asked["skip"], "raises-exception": asked["check_exception"]}
        cell.metadata.tags = [tag for tag, wanted in tags.items() if wanted]
    kernel = foreign_kernel(notebook)
    # With no folders to search, the only kernel is this interpreter's.
    kernels = KernelSpecManager() if kernel else KernelSpecManager(kernel_dirs=[])
    started: list[int] = []
    faults: list[Fault] = []

    def judge(cell: NotebookNode, cell_index: int, execute_reply: NotebookNode) -> None:
        if execute_reply["content"]["status"] == "ok":
            if markers(cell)["check_exception"]:
                faults.append(Fault(cell_index, DID_NOT_RAISE))
            elif missing := NO_COMMAND.search(printed(cell.outputs)):
                faults.append(Fault(cell_index, NOT_STORED, missing[0], IF_FAILED))

    client = NotebookClient(
        notebook,
        km=AsyncKernelManager(kernel_name=kernel or "python3", kernel_spec_manager=kernels),
        extra_arguments=[] if kernel else [f"--IPKernelApp.code_to_run={WATCH_SHELL}"],
        timeout=SECONDS_PER_CELL,
        record_timing=False,
        coalesce_streams=True,
        on_cell_start=lambda cell, cell_index: started.append(cell_index),
        on_cell_executed=judge,
    )
    env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    try:
        # A cell's own stderr is among its outputs. This is only the kernel's log.
        client.execute(cwd=str(folder), env=env, cleanup_kc=True, stderr=subprocess.DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        reason = f"{error.ename}: {error.evalue}" if type(error) is CellExecutionError else error
        faults.append(Fault(started[-1], NOT_STORED, str(reason), IF_FAILED))
    return faults


def update(path: Path, content: bytes, notebook: NotebookNode) -> list[Fault]:
    """Run the notebook that `path` held as `content`, and store its outputs unless a cell fails.

    The whole new file is swapped in or none of it, and never over changes saved during the run.
    """
    before = deepcopy(notebook)
    faults = execute(notebook, path.parent)
    if notebook == before:
        return faults
    path = path.resolve()  # A link stays a link.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder) / "draft"
        text = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
        draft.write_text(f"{text}\n", encoding="utf-8", newline="\n")
        shutil.copymode(path, draft)
        # Opening it to write refuses a read-only file, which renaming would not.
        with path.open("r+b") as file:
            if file.read() != content:
                raise LmteachError("It was saved while it ran, so it was left as saved. Run again.")
        draft.replace(path)
    return []
