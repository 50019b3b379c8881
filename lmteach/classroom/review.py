"""The notebook in autograded/, which formgrader shows to whoever marks by hand."""

# mypy: disable-error-code="no-untyped-call"

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from lmteach.classroom.assess import Assessment
from lmteach.classroom.master import Master, cell_name, is_written


def review_notebook(result: Assessment, master: Master) -> str:
    """The student's work with its outputs, each verdict, and the rubric under each written part."""
    notebook = nbformat.v4.new_notebook(metadata=result.work.notebook.metadata)
    if result.notes:
        notebook.cells.append(nbformat.v4.new_code_cell("# Notes from grading"))
        notebook.cells[0].outputs.append(_printed("\n".join(result.notes)))
    for number, cell in enumerate(result.work.notebook.cells, 1):
        name = cell_name(cell) or ""
        if cell.cell_type == "code":
            cell.outputs = _outputs(result.run.outputs.get(str(number), {}))
            cell.outputs += [
                _printed(f"{mark.name}: {mark.share:.0%}. {mark.message}\n")
                for mark in (result.marks or {}).get(name, [])
            ]
        notebook.cells.append(cell)
        if is_written(cell):
            rubric = master.rubric(name)
            text = rubric.source if rubric.cell_type != "code" else f"```\n{rubric.source}\n```"
            quoted = "\n".join(
                f"> {line}" for line in ["**For the marker**", "", *text.split("\n")]
            )
            notebook.cells.append(new_markdown_cell(quoted))
    return str(nbformat.writes(notebook))


def rewritten(result: Assessment, earlier: Path) -> set[str]:
    """The written parts that differ from those in the `earlier` review, which may be marked."""
    with suppress(OSError, ValueError):
        cells = nbformat.from_dict(json.loads(earlier.read_bytes())).cells
        before = {cell_name(cell): "".join(cell.source) for cell in cells}
        return {
            str(cell_name(cell))
            for cell in result.work.notebook.cells
            if is_written(cell) and before.get(cell_name(cell)) != cell.source
        }
    return set()


def _outputs(shown: dict[str, Any]) -> list[NotebookNode]:
    """Text and PNG only: a submission's HTML would run in the marker's Jupyter session."""
    outputs = [_printed(shown["text"])] if shown.get("text") else []
    outputs += [new_output("display_data", {"image/png": png}) for png in shown.get("figures", [])]
    if "error" in shown:
        outputs.append(_printed(f"{shown['error']}: {shown.get('message', '')}\n", "stderr"))
    return outputs


def _printed(text: str, stream: str = "stdout") -> NotebookNode:
    return NotebookNode(output_type="stream", name=stream, text=text)
