"""A notebook as a page for a reader with no kernel. docs/writing-lessons.md has the conventions."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from lmteach import LmteachError
from lmteach.practice import catalogue
from lmteach.practice.checked import Choice, Exercise
from lmteach.practice.ids import EXERCISE_HEADING, PROBLEM_HEADING

from .answers.form import form, givens, without_options
from .answers.verdicts import can_be_typed
from .exercises import drop_downs, model_answer
from .links import with_book_anchors
from .markup import plain
from .stills import still

CAPTION = re.compile(r"\*\*Figure (?:\w+\.)?\d+\.\*\* .+?(?=\n\n|\Z)", re.DOTALL)
SLIDER = re.compile(r"\blt\.plot\.sliders\.\w+\(")
TITLE_START = re.compile(r"\A# (?:(?:Chapter |Appendix )?(?:\d+|[A-Z])[.:] )?")
HOW_TO_RUN = "[run the notebook](../docs/studying.md)"
NOTEBOOK_ONLY = "notebook-only"
PLACEHOLDERS = {"*Your answer:*", "# Your working"}
WELCOME = f"""\
:::{{note}}
This is the web edition, which shows the code with its outputs and needs nothing installed. Under
an exercise, type your answer or pick an option, and press **Check**. Hints and solutions are in
drop-downs, and there are [drills](../docs/drills.md) for revision. Your answers are kept in this
browser, and nothing is sent anywhere.
To change the code, move the sliders or bring in data of your own, {HOW_TO_RUN}.
:::"""
MODEL_ANSWERS = "Each model answer is in a drop-down under its problem."
# A sentence that says how to see a problem's model answer in a notebook.
ASKS_FOR_MODEL_ANSWER = re.compile(
    r'(?:^|(?<=[.?]\s))(?:[^.?\n]|\.(?=\S))*`lt\.solution\("P[^`]*`(?:[^.]|\.(?=\S))*\.',
    re.MULTILINE,
)
SOLUTION_CALL = re.compile(r'`lt\.solution\("(\w+\.\d+)"\)`')
DRILLS = 'To practise, try <a href="../docs/drills.html?chapter={}">drills on this chapter</a>.'
NEEDS_PYTHON = f"This exercise needs Python. To have your code checked, {HOW_TO_RUN}."
NEEDS_DATA = f"Working this out needs Python and the data: {HOW_TO_RUN}. You can check it here."
STILL = f"The picture shows where the sliders start. To move them, {HOW_TO_RUN}."


def as_page(path: Path) -> NotebookNode:
    """The notebook with alt text, forms, drop-downs and stills. The file itself is not changed."""
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    try:
        notebook.cells = list(_adapted(notebook.cells))
    except LmteachError as error:
        raise LmteachError(f"{path.name}: {error}") from None
    first, label = notebook.cells[0], path.name.partition("_")[0]
    if path.parent.name != "notebooks":
        return notebook
    if label.isdecimal() and catalogue.all_kinds(int(label)):
        notebook.cells.append(new_markdown_cell(_note(DRILLS.format(int(label)))))
    # The prose says "chapter 04", so the title and the navigation carry the number.
    first.source = TITLE_START.sub(f"# {label} · ", first.source)
    if label == "00":
        first.source = first.source.replace("\n", f"\n\n{WELCOME}\n", 1)
    return notebook


def for_the_web(prose: str) -> str:
    """A Markdown cell that points to drop-downs where it called `lt.solution`."""
    prose = ASKS_FOR_MODEL_ANSWER.sub(MODEL_ANSWERS, prose)
    return with_book_anchors(SOLUTION_CALL.sub(r"the solution to exercise \1", prose))


def _adapted(cells: Sequence[NotebookNode]) -> Iterator[NotebookNode]:
    edge = new_markdown_cell("")
    code: list[str] = []
    for before, cell, after in zip([edge, *cells], cells, [*cells[1:], edge], strict=False):
        prose = before.source if before.cell_type == "markdown" else ""
        if cell.cell_type == "code":
            code.append(cell.source)
        if NOTEBOOK_ONLY in cell.metadata.get("tags", []):
            continue
        if numbers := PROBLEM_HEADING.findall(prose):
            if cell.source.strip() not in PLACEHOLDERS:
                yield cell
            yield new_markdown_cell(model_answer(numbers[-1]))
        elif cell.cell_type != "code":
            cell.source = for_the_web(cell.source)
            yield cell
        elif ids := EXERCISE_HEADING.findall(prose):
            yield from _exercise(catalogue.find(ids[-1]), before, cell)
        elif any("image/png" in output.get("data", {}) for output in cell.outputs):
            yield _figure(cell, after)
        elif SLIDER.search(cell.source):
            image, alt_text = still(cell.source, code[:-1])
            cell.outputs = [new_output("display_data", {"image/png": image})]
            _describe(cell, alt_text)
            yield from (cell, new_markdown_cell(_note(STILL)))
        else:
            yield cell


def _exercise(
    exercise: Exercise, question: NotebookNode, cell: NotebookNode
) -> Iterator[NotebookNode]:
    """What stands in for an answer cell. A choice's options move from `question` to the form."""
    # All that a blank answer cell can say is "not answered yet".
    cell.outputs = []
    cell.metadata.tags = ["answer-cell"]
    if can_be_typed(exercise):
        blocks = [form(exercise, question.source, cell.source)]
        cell.source = givens(cell.source)
        if isinstance(exercise, Choice):
            question.source = without_options(question.source)
        elif "lt.load(" in question.source.rpartition("### Exercise")[2]:
            blocks.insert(0, _note(NEEDS_DATA))
    else:
        blocks = [_note(NEEDS_PYTHON)]
    if cell.source:
        yield cell
    yield new_markdown_cell("\n\n".join([*blocks, drop_downs(exercise)]))


def _figure(cell: NotebookNode, after: NotebookNode) -> NotebookNode:
    caption = CAPTION.match(after.source)
    if caption is None:
        raise LmteachError(
            "a figure has no caption to be its alt text. Start the next cell with "
            f"**Figure N.N.** The figure comes from:\n{cell.source}"
        )
    _describe(cell, plain(caption[0]))
    cell.metadata.tags = [*cell.metadata.get("tags", []), "figure-cell"]
    return cell


def _describe(cell: NotebookNode, alt_text: str) -> None:
    cell.metadata.mystnb = {"image": {"alt": alt_text}}


def _note(text: str) -> str:
    """A line that only the web edition has."""
    return f'<div class="web-note">\n\n{text}\n\n</div>'
