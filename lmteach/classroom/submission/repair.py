"""A student's cells as a sound nbgrader notebook, with each named cell there exactly once."""

# mypy: disable-error-code="import-untyped, no-untyped-call"

import copy
import re
import textwrap
from dataclasses import dataclass
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from lmteach.classroom.follow_through.outline import parse, writes
from lmteach.classroom.master import KERNEL, cell_name, given_texts, is_test, is_written
from lmteach.classroom.submission.reading import Cell

# formgrader shows markdown as HTML, inside the instructor's own Jupyter session.
HTML_TAG = re.compile(r"<(?=[A-Za-z/!?])")
FENCE = re.compile(r"^ *```.*", re.MULTILINE)
#: The handout's `raise`, where the next line of code is in the same block and so was meant to run.
LEFTOVER_STUB = re.compile(
    r"^([ \t]*)(raise NotImplementedError\b.*)(?=\n(?:[ \t]*+(?:#.*+)?\n){0,50}+\1[^\s#])",
    re.MULTILINE,
)
DELETED = "This cell was deleted. Look for the answer elsewhere in the notebook."
IMAGE_TAG = re.compile(r"<img\s[^<>]{0,200}?src=[\"']([^\"'<>()]+)[\"'][^<>]{0,200}>")
#: An image that is neither written out in the text nor on the web.
IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\((?!data:|https?:)((?:[^()\n]|\(\w*\)){1,200})\)")
MISSING = "*(A picture was here, and is not in the notebook.)*"


@dataclass(frozen=True)
class Repaired:
    """The notebook to run, the written parts that were left blank, and the cells put back.

    `own` lists those of its cells in which the student has written, and `saved` has each named cell
    as it was handed in.
    """

    notebook: NotebookNode
    blank: set[str]
    restored: set[str]
    own: list[NotebookNode]
    saved: dict[str, Cell]


def repair(cells: list[Cell], handout: NotebookNode) -> Repaired:
    """Keep everything that the student wrote, in their order, and put back what is the master's."""
    originals = {name: cell for cell in handout.cells if (name := cell_name(cell))}
    result: list[NotebookNode] = []
    written = []
    holders, given = _holders(cells, originals), given_texts(handout)
    cells = [with_pictures_shown(cell) for cell in cells]
    for position, cell in enumerate(cells):
        original = copy.deepcopy(originals.get(holders.get(position, "")))
        own = _own(_as_code(cell, original) if original else cell, given)
        if cell.source.strip() not in given:
            written.append(own)
        if original is None:
            result.append(own)
        elif is_solution(original):
            own.metadata = original.metadata
            own.metadata.nbgrader.cell_type = own.cell_type
            result.append(own)
        elif cell.source.strip() == original.source.strip():
            result.append(original)
        else:  # Their edit may hold an answer or an import, so it runs too.
            result += [own, original] if is_test(original) else [original, own]

    restored = set(originals) - set(holders.values())
    for name in sorted(originals, key=lambda name: not _is_given(originals[name])):
        if name in restored:
            _put_back(name, originals, result)
    for number, cell_node in enumerate(result):
        cell_node.id = f"cell-{number}"
    blank = {
        name
        for position, name in holders.items()
        if is_written(originals[name])
        and not is_task(originals[name])
        and _nothing_written(cells, position, holders, given)
    }
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
    notebook.cells = result
    saved = {name: cells[position] for position, name in holders.items()}
    return Repaired(notebook, blank, restored, written, saved)


def _holders(cells: list[Cell], originals: dict[str, NotebookNode]) -> dict[int, str]:
    """The master's name for each of the student's cells that stands for a named one, by position.

    Among copies, an answer cell is the last with work in it, and any other the last untouched.
    """
    by_id = {cell.id: name for name, cell in originals.items()}
    # Some editors drop metadata and ids. A cell that is not for an answer is known by its text.
    by_text = {c.source.strip(): name for name, c in originals.items() if not is_solution(c)}
    positions: dict[str, int] = {}
    for position, cell in enumerate(cells):
        text = cell.source.strip()
        name = cell.name if cell.name in originals else by_id.get(cell.id) or by_text.get(text)
        if name is None:
            continue
        untouched = text in ("", originals[name].source.strip())
        preferred = not untouched if is_solution(originals[name]) else untouched
        if name not in positions or preferred:
            positions[name] = position
    return {position: name for name, position in positions.items()}


def _own(cell: Cell, given: set[str]) -> NotebookNode:
    """A student's cell as a notebook's, with leftover stubs commented out and HTML disarmed."""
    node: NotebookNode
    if cell.is_code and cell.source.strip() in given:
        node = nbformat.v4.new_code_cell(cell.source)
    elif cell.is_code:
        node = nbformat.v4.new_code_cell(LEFTOVER_STUB.sub(r"\1# \2", cell.source))
    else:
        node = nbformat.v4.new_markdown_cell(HTML_TAG.sub("< ", cell.source))
    if cell.attachments and not cell.is_code:
        node.attachments = {name: {kind: picture} for name, kind, picture in cell.attachments}
    return node


def _as_code(cell: Cell, original: NotebookNode) -> Cell:
    """The cell, as code again if it is an answer that became Markdown and sets a variable."""
    wants_code = original.cell_type == "code" and is_solution(original) and not is_written(original)
    if wants_code and not cell.is_code:
        source = textwrap.dedent(FENCE.sub("", cell.source))
        if any(map(writes, parse(source))):
            return cell._replace(is_code=True, source=source)
    return cell


def _is_given(cell: NotebookNode) -> bool:
    return not (is_grade(cell) or is_solution(cell))


def _put_back(name: str, originals: dict[str, NotebookNode], cells: list[NotebookNode]) -> None:
    """Restore a cell: the master's own code as early as its order allows, and others as late."""
    cell, order = copy.deepcopy(originals[name]), list(originals)
    if is_solution(cell):
        cell.source = f"# {DELETED}" if cell.cell_type == "code" else DELETED
    present = {cell_name(other): position for position, other in enumerate(cells)}
    earlier = [present[other] for other in order[: order.index(name)] if other in present]
    later = [present[other] for other in order[order.index(name) :] if other in present]
    if _is_given(cell):
        cells.insert(earlier[-1] + 1 if earlier else 0, cell)
    else:
        cells.insert(later[0] if later else len(cells), cell)


def _nothing_written(
    cells: list[Cell], position: int, holders: dict[int, str], given: set[str]
) -> bool:
    """Whether an answer is blank. One typed into a new cell, or over the question, is not."""
    start = max((other for other in holders if other < position), default=-1) + 1
    stop = min((other for other in holders if other > position), default=len(cells))
    return all(cell.source.strip() in given for cell in cells[start:stop])


def with_pictures_shown(cell: Cell) -> Cell:
    """The cell with each pasted picture as a plainly named image, and any other marked as missing.

    An `<img>` tag becomes Markdown, because `repair` disarms HTML. No broken link is left, because
    nbconvert fails on a whole notebook if it cannot find one attachment.
    """
    if cell.is_code:
        return cell
    pictures = {unquote(name): (kind, data) for name, kind, data in cell.attachments}
    names = {name: f"picture-{number}" for number, name in enumerate(pictures, 1)}
    shown = set()

    def renamed(image: re.Match[str]) -> str:
        name = unquote(image[1].partition(' "')[0].removeprefix("attachment:"))
        shown.add(name)
        return f"![](attachment:{names[name]})" if name in names else MISSING

    source = IMAGE.sub(renamed, IMAGE_TAG.sub(r"![](\1)", cell.source))
    for name in pictures:
        if name not in shown:
            source += f"\n\n![](attachment:{names[name]})"
    attachments = tuple((names[name], *picture) for name, picture in pictures.items())
    return cell._replace(source=source, attachments=attachments)
