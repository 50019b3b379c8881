"""The notebook in autograded/, which formgrader shows to whoever marks by hand."""

# mypy: disable-error-code="no-untyped-call"

import json
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from lmteach.classroom.grading.assess import Assessment
from lmteach.classroom.master import Master, cell_name, is_written

NOTES_HEADING, RUBRIC_HEADING = "# Notes from grading", "**For the marker**"


def review_notebook(result: Assessment, master: Master) -> str:
    """The student's work with its outputs, each verdict, and the rubric under each written part."""
    notebook = nbformat.v4.new_notebook(metadata=result.work.notebook.metadata)
    if notes := [*result.notes, *result.concerns, *dict.fromkeys(result.doubts.values())]:
        notebook.cells.append(nbformat.v4.new_code_cell(NOTES_HEADING))
        notebook.cells[0].outputs.append(_printed("\n".join(notes)))
    for number, cell in enumerate(result.work.notebook.cells, 1):
        name = cell_name(cell)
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
            quoted = "\n".join(f"> {line}" for line in [RUBRIC_HEADING, "", *text.split("\n")])
            notebook.cells.append(new_markdown_cell(quoted))
    return str(nbformat.writes(notebook))


def reviewed_cells(path: Path) -> list[NotebookNode]:
    """The student's cells in a review notebook, or none if it cannot be read."""
    try:
        cells = nbformat.v4.to_notebook(json.loads(path.read_bytes())).cells
    except (OSError, ValueError):
        return []
    return [c for c in cells if not c.source.startswith((NOTES_HEADING, f"> {RUBRIC_HEADING}"))]


def _outputs(shown: dict[str, Any]) -> list[NotebookNode]:
    """Text and PNG only: a submission's HTML would run in the marker's Jupyter session."""
    outputs = [_printed(shown["text"])] if shown.get("text") else []
    outputs += [new_output("display_data", {"image/png": png}) for png in shown.get("figures", [])]
    if "error" in shown:
        outputs.append(_printed(f"{shown['error']}: {shown.get('message', '')}\n", "stderr"))
    return outputs


def _printed(text: str, stream: str = "stdout") -> NotebookNode:
    return NotebookNode(output_type="stream", name=stream, text=text)
