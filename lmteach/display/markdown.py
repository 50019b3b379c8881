"""Blocks as Markdown, with pipe tables and with mathematics between dollar signs.

This is how mathematics reaches a notebook. JupyterLab, VS Code and Colab all typeset it in
Markdown output, but only JupyterLab does so in HTML output.
"""

import re

from lmteach.display.blocks import (
    Block,
    Bullets,
    Cell,
    Code,
    Equation,
    Page,
    Panel,
    Paragraph,
    Picture,
    Table,
    spans_of,
)
from lmteach.display.markup import printable
from lmteach.display.maths import equation_tex, typeset
from lmteach.display.text import flowing, paragraphs_of
from lmteach.display.width import pad_left, pad_right, width


def as_markdown(page: Page) -> str:
    """The page as Markdown."""
    return "\n\n".join(filter(None, map(_block, flowing(page))))


def _block(block: Block) -> str:
    match block:
        case str():
            return "\n\n".join("  \n".join(map(_line, lines)) for lines in paragraphs_of(block))
        case Table():
            return _table(block)
        case Paragraph():
            return _line(block)
        case Equation():
            return f"$${equation_tex(block)}$$"
        case Bullets():
            return "\n".join(f"- {_line(item)}" for item in block.items)
        case Picture():
            return f"![{_escaped(block.description)}]({block.data_address()})"
        case Code():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
            return f"{fence}python\n{block.text}\n{fence}"
    assert isinstance(block, Panel)
    return f"**{_inline(block.title)}**\n\n{as_markdown(list(block.blocks))}"


def _line(cell: Cell) -> str:
    """Text that starts a line, where it could be taken for a list, a heading or a definition."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+=:%]))", r"\1\\", _inline(cell))


def _inline(cell: Cell) -> str:
    pieces = []
    for kind, text in spans_of(cell):
        if kind == "maths":
            pieces.append(f"${typeset(text).strip()}$")
        elif kind in ("code", "name"):
            pieces.append(_code(text))
        else:
            pieces.append(f"**{_escaped(text)}**" if kind == "strong" else _escaped(text))
    return "".join(pieces)


def _escaped(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]{}<>|~^&#@$]", r"\\\g<0>", printable(text))
    # MathJax searches the finished page for $ and \, and JupyterLab for its own marks made of @.
    # Neither looks across elements.
    return re.sub(r"\\(.)", lambda m: f"<span>{m[0]}</span>" if m[1] in "$\\@" else m[0], escaped)


def _code(text: str) -> str:
    # Renderers disagree about these characters between backticks, but not about entities.
    if re.search(r"[`$\\|@]|^ | $", text):
        entities = re.sub(r"[^\w]|_", lambda found: f"&#{ord(found[0])};", text)
        return f"<code>{entities}</code>"
    return f"`{text}`"


def _table(table: Table) -> str:
    grid = [list(map(_inline, row)) for row in table.grid()]
    sizes = [max(3, *map(width, column)) for column in zip(*grid, strict=True)]
    layout = list(zip(sizes, table.flush_left(), strict=True))

    def line(row: list[str]) -> str:
        cells = (
            pad_right(text, size) if is_left else pad_left(text, size)
            for text, (size, is_left) in zip(row, layout, strict=True)
        )
        return f"| {' | '.join(cells)} |"

    rule = [":".ljust(size, "-") if is_left else ":".rjust(size, "-") for size, is_left in layout]
    return "\n".join(map(line, [grid[0], rule, *grid[1:]]))
