"""Running a notebook and storing its fresh outputs, with everything else left as it was."""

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
from lmteach.verify.notebook import IF_FAILED, SECONDS_PER_CELL, Fault, foreign_kernel, markers

WIDGET = "application/vnd.jupyter.widget-view+json"
PYTHON_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
}


def update(path: Path, content: bytes, notebook: NotebookNode) -> list[Fault]:
    """Run the notebook that `path` held as `content`, and store its outputs unless a cell fails."""
    before, executed = deepcopy(notebook), deepcopy(notebook)
    if faults := _execute(executed, path.parent):
        return faults
    if "widgets" in notebook.metadata:
        notebook.metadata.widgets = executed.metadata.get("widgets", notebook.metadata.widgets)
    if not foreign_kernel(notebook):
        notebook.metadata.update(PYTHON_METADATA | notebook.metadata)
    for cell, fresh in zip(notebook.cells, executed.cells, strict=True):
        if cell.cell_type != "code" or markers(cell)["skip"]:
            continue
        cell.outputs, cell.execution_count = fresh.outputs, fresh.execution_count
        cell.metadata.pop("execution", None)  # The timings of the run that this one replaces.
        if not markers(cell)["check"] and "widgets" not in notebook.metadata:
            # With no stored state a widget shows only as its repr, or as an error.
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]
    if notebook != before:
        _replace(path, content, nbformat.writes(notebook) + "\n")  # type: ignore[no-untyped-call]
    return []


def _execute(notebook: NotebookNode, folder: Path) -> list[Fault]:
    for cell in notebook.cells:
        asked = markers(cell)
        tags = {"skip-execution": asked["skip"], "raises-exception": asked["check_exception"]}
        cell.metadata.tags = [tag for tag, wanted in tags.items() if wanted]
    if kernel := foreign_kernel(notebook):
        manager = AsyncKernelManager(kernel_name=kernel)
    else:
        # With no folders to search, the only kernel is this interpreter's.
        kernels = KernelSpecManager(kernel_dirs=[])
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    started: list[int] = []
    client = NotebookClient(
        notebook,
        km=manager,
        timeout=SECONDS_PER_CELL,
        record_timing=False,
        coalesce_streams=True,
        on_cell_start=lambda cell, cell_index: started.append(cell_index),
    )
    try:
        # A cell's own stderr is among its outputs. This is only the kernel's log.
        client.execute(cwd=str(folder), cleanup_kc=True, stderr=subprocess.DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        reason = str(error)
        if isinstance(error, CellExecutionError):
            reason = f"{error.ename}: {error.evalue}"
        message = "It failed, so the notebook was left as it was."
        return [Fault(started[-1], message, reason, IF_FAILED)]
    return []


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
