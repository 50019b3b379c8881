"""Running a notebook for fresh outputs, and storing them with everything else left as it was."""

import os
import re
import shutil
import subprocess
import tempfile
from copy import deepcopy
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from lmteach.errors import LmteachError
from lmteach.verify import notebook as cells
from lmteach.verify.notebook import Fault, foreign_kernel, markers, printed

WIDGET = "application/vnd.jupyter.widget-view+json"
PYTHON_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
}
# IPython carries on after a `!` line fails. This makes each such line display its exit status.
EXIT_STATUS = "application/x.lmteach-exit-status+json"
WATCH_SHELL = f"""get_ipython().input_transformers_post.append(lambda lines: [
    line.rstrip() + "; display({{'{EXIT_STATUS}': _exit_code}}, raw=True)\\n"
    if line.lstrip().startswith("get_ipython().system(") else line for line in lines])"""
NO_COMMAND = re.compile(r"sh: .*not found")  # The exit status of a pipeline does not show this.
IF_SHELL = "If a `!` line is meant to fail, end it with `|| exit 0`."


def execute(notebook: NotebookNode, folder: Path) -> list[Fault]:
    """Run a notebook in `folder`, and give its cells their fresh outputs. No file is written.

    If there is any fault, the notebook is left as it was. A skipped cell keeps its outputs.
    """
    ran = deepcopy(notebook)
    if faults := _run_cells(ran, folder):
        return faults
    pairs = enumerate(zip(notebook.cells, ran.cells, strict=True))
    code = [(i, a, b) for i, (a, b) in pairs if a.cell_type == "code" and not markers(a)["skip"]]
    for index, cell, fresh in code:
        statuses = [out.get("data", {}).get(EXIT_STATUS) for out in fresh.outputs]
        fresh.outputs = [x for x in fresh.outputs if EXIT_STATUS not in x.get("data", {})]
        text = printed(fresh.outputs)
        if (any(statuses) or NO_COMMAND.search(text)) and text != printed(cell.outputs):
            message = "A shell command failed, so the notebook was left as it was."
            faults.append(Fault(index, message, text, IF_SHELL))
    if faults:
        return faults
    if "widgets" in notebook.metadata:
        notebook.metadata.widgets = ran.metadata.get("widgets", notebook.metadata.widgets)
    for _, cell, fresh in code:
        cell.outputs, cell.execution_count = fresh.outputs, fresh.execution_count
        cell.metadata.pop("execution", None)  # These are the timings of an earlier run.
        if not markers(cell)["check"] and "widgets" not in notebook.metadata:
            # With no stored state, a widget shows only as its repr, or as an error.
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]
    return []


def update(path: Path, content: bytes, notebook: NotebookNode) -> list[Fault]:
    """Run the notebook that `path` held as `content`, and store its outputs unless a cell fails."""
    before = deepcopy(notebook)
    if faults := execute(notebook, path.parent):
        return faults
    if not foreign_kernel(notebook):
        notebook.metadata.update(PYTHON_METADATA | notebook.metadata)
    if notebook != before:
        _replace(path, content, nbformat.writes(notebook) + "\n")  # type: ignore[no-untyped-call]
    return []


def _run_cells(notebook: NotebookNode, folder: Path) -> list[Fault]:
    for cell in notebook.cells:
        asked = markers(cell)
        tags = {"skip-execution": asked["skip"], "raises-exception": asked["check_exception"]}
        cell.metadata.tags = [tag for tag, wanted in tags.items() if wanted]
    kernel = foreign_kernel(notebook)
    # With no folders to search, the only kernel is this interpreter's.
    kernels = KernelSpecManager() if kernel else KernelSpecManager(kernel_dirs=[])
    started: list[int] = []
    faults: list[Fault] = []

    def require_error(cell: NotebookNode, cell_index: int, execute_reply: NotebookNode) -> None:
        if markers(cell)["check_exception"] and execute_reply["content"]["status"] == "ok":
            faults.append(Fault(cell_index, cells.DID_NOT_RAISE))

    client = NotebookClient(
        notebook,
        km=AsyncKernelManager(kernel_name=kernel or "python3", kernel_spec_manager=kernels),
        extra_arguments=[] if kernel else [f"--IPKernelApp.code_to_run={WATCH_SHELL}"],
        timeout=cells.SECONDS_PER_CELL,
        record_timing=False,
        coalesce_streams=True,
        on_cell_start=lambda cell, cell_index: started.append(cell_index),
        on_cell_executed=require_error,
    )
    env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    try:
        # A cell's own stderr is among its outputs. This is only the kernel's log.
        client.execute(cwd=str(folder), env=env, cleanup_kc=True, stderr=subprocess.DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        reason = f"{error.ename}: {error.evalue}" if type(error) is CellExecutionError else error
        message = "It failed, so the notebook was left as it was."
        faults.append(Fault(started[-1], message, str(reason), cells.IF_FAILED))
    return faults


def _replace(path: Path, old: bytes, text: str) -> None:
    """Swap in the whole new file or none of it, and never over changes saved during the run."""
    path = path.resolve()  # A link stays a link.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder) / "draft"
        draft.write_text(text, encoding="utf-8", newline="\n")
        shutil.copymode(path, draft)
        # Opening it to write refuses a read-only file, which renaming would not.
        with path.open("r+b") as file:
            if file.read() != old:
                raise LmteachError("It was saved while it ran, so it was left as saved. Run again.")
        draft.replace(path)
