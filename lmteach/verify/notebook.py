"""A notebook as `lmteach verify` sees it: its file, its kernel, its outputs and its faults."""

import re
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from nbformat import NotebookNode
from nbval.plugin import find_comment_markers, find_metadata_tags

from lmteach.errors import LmteachError

MOST_LINES = 16
HTML = re.compile(
    r"<!--.*?-->|<(style|script|svg)\b.*?</\1>|</?[a-zA-Z]\w*(?:\s+[\w-]+=[^<>]*)?\s*/?>|&#\w+;",
    re.DOTALL,
)
COLOURS = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Fault:
    """Something wrong with one cell. `cell` is its index among all the notebook's cells."""

    cell: int
    message: str
    detail: str = ""
    advice: str = ""

    def describe(self, notebook: NotebookNode) -> str:
        start = shorten(notebook.cells[self.cell].source, 50, placeholder=" ...")
        heading = f'cell {self.cell + 1} ("{start}"): {self.message}'
        lines = [line[:200] for line in COLOURS.sub("", self.detail).splitlines()]
        if len(lines) > MOST_LINES:
            lines[MOST_LINES:] = [f"and {len(lines) - MOST_LINES} more lines"]
        return "\n    ".join([heading, *lines])


def parse(content: bytes) -> NotebookNode:
    """The notebook in a file's bytes."""
    try:
        notebook: NotebookNode = nbformat.reads(content.decode(), 4)  # type: ignore[no-untyped-call]
        nbformat.validate(notebook, relax_add_props=True)
    except (ValueError, TypeError, AttributeError, KeyError, nbformat.ValidationError) as error:
        reason = shorten(str(error).partition("\n")[0], 100)
        raise LmteachError(
            f"This is not a valid notebook ({reason}). Open it in Jupyter, and save it again."
        ) from error
    return notebook


def foreign_kernel(notebook: NotebookNode) -> str | None:
    """The kernel of a notebook that is not in Python. Any other runs in this interpreter."""
    kernel = notebook.metadata.get("kernelspec", {})
    language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name")
    if not language or language.lower().startswith(("python", "ipython")):
        return None
    name: str = kernel.get("name", language)
    if name.lower() not in KernelSpecManager().find_kernel_specs():
        raise LmteachError(
            f"It is written in {language}, and its kernel {name!r} is not installed. "
            "`jupyter kernelspec list` shows those that are."
        )
    return name


def slide_type(cell: NotebookNode) -> str:
    """A cell's part in a slide show, such as "slide" or "notes". It is empty if there is none."""
    return str(cell.metadata.get("slideshow", {}).get("slide_type") or "").strip("-")


def markers(cell: NotebookNode) -> dict[str, bool]:
    """What a cell's tags and comments ask of nbval: `check`, `check_exception` and `skip`."""
    asked = [*find_metadata_tags(cell.metadata), *find_comment_markers(cell.source)]
    is_skipped = "skip-execution" in cell.metadata.get("tags", [])  # This is Jupyter's own tag.
    return {"check": True, "check_exception": False, "skip": is_skipped} | dict(asked)


def printed(outputs: list[Any]) -> str:
    """The text of a cell's outputs, in all of their formats."""
    texts = []
    for output in outputs:
        data = output.get("data", {})
        texts += [output.get("text", ""), output.get("evalue", "")]
        texts += [data.get(f"text/{kind}", "") for kind in ("plain", "latex", "markdown")]
        texts.append(" ".join(HTML.sub(" ", data.get("text/html", "")).split()))
    return COLOURS.sub("", "\n".join(filter(None, texts)))
