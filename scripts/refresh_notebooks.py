"""Run notebooks and store their outputs, with nothing in them that varies from run to run."""

import argparse
import hashlib
import os
import sys
from collections import Counter
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from tqdm import tqdm

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
SECONDS_PER_CELL = 300
WIDGET = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
}
PASSING_CELL_METADATA = ("execution", "collapsed", "scrolled", "lines_to_next_cell")


def refresh(path: Path) -> None:
    """Run one notebook in place. If a cell fails, the file stays as it was."""
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    execute(notebook, path.parent)
    tidy(notebook)
    draft = path.with_name(f".{path.name}.tmp")
    text = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
    draft.write_text(text + "\n", encoding="utf-8", newline="\n")
    draft.replace(path)


def execute(notebook: nbformat.NotebookNode, folder: Path) -> None:
    # With no folders to search, the only kernel is this interpreter's.
    kernels = KernelSpecManager(kernel_dirs=[])
    client = NotebookClient(
        notebook,
        km=AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels),
        timeout=SECONDS_PER_CELL,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    )
    # Any backend but the kernel's own would leave the figures out.
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    client.execute(cwd=str(folder), env=environment, cleanup_kc=True)


def tidy(notebook: nbformat.NotebookNode) -> None:
    notebook.nbformat_minor = 5
    notebook.metadata.update(METADATA)
    for key in ("widgets", "jupytext"):
        notebook.metadata.pop(key, None)
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:12]
        for key in PASSING_CELL_METADATA:
            cell.metadata.pop(key, None)
        if cell.cell_type == "code":
            # Without its kernel a widget shows only as its repr, or as an error.
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]


def notebooks_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(p for p in path.rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[NOTEBOOKS], help="notebooks, or folders of them"
    )
    paths = [notebook for path in parser.parse_args().paths for notebook in notebooks_in(path)]
    failed = False
    for path in tqdm(paths, unit="notebook", disable=None):
        try:
            refresh(path)
        except (
            CellExecutionError,
            CellTimeoutError,
            DeadKernelError,
            OSError,
            ValueError,
        ) as error:
            tqdm.write(f"{path} was left as it was: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
