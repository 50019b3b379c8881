"""Blocks as Typst, for a document that starts with `PRELUDE`. It needs no Typst package."""

import re
from collections.abc import Callable, Iterable

from lmteach.classroom.exam.typst_maths import string, typst_maths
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
from lmteach.display.equations import equation_tex
from lmteach.display.maths import typeset
from lmteach.display.text import flowing, paragraphs_of

PRELUDE = """\
// Centres an exhibit, and shrinks one that would run off the page.
#let fitted(body) = layout(room => {
  let width = measure(body).width
  let factor = calc.min(1, room.width / calc.max(width, 1pt)) * 100%
  align(center, scale(factor, reflow: true, box(width: width, body)))
})
"""
# On a photocopy, a hyphen is too short to be seen as a number's sign.
_MINUS = re.compile(r"(?<![^\s(\[])-(?=\.?\d)")


def as_typst(page: Page, path_of: Callable[[Picture], str]) -> str:
    """The page as Typst markup. `path_of` saves a picture, and says where."""
    return "\n\n".join(_block(block, path_of) for block in flowing(page))


def inline(cell: Cell) -> str:
    """A paragraph or a cell as Typst markup. Its text goes in strings, so it stays text."""
    pieces = []
    for kind, text in spans_of(cell):
        if kind == "maths":
            pieces.append(f"${typst_maths(typeset(text)) or 'zws'}$")
        elif kind in ("text", "strong"):
            pieces.append(f"#{kind}({string(_MINUS.sub('−', text))})")
        else:
            pieces.append(f"#raw({string(text)})")
    return "".join(pieces)


def _block(block: Block, path_of: Callable[[Picture], str]) -> str:
    match block:
        case str():
            return "\n\n".join(" \\\n".join(map(inline, lines)) for lines in paragraphs_of(block))
        case Table():
            return f"#fitted({_table(block)})"
        case Paragraph() if [span.kind for span in block.spans] == ["strong"]:
            return _heading(block)
        case Paragraph():
            return inline(block)
        case Equation():
            return f"#fitted($ {typst_maths(equation_tex(block))} $)"
        case Bullets():
            return f"#list({_cells(block.items)})"
        case Picture():
            return f"#fitted(image({string(path_of(block))}, alt: {string(block.description)}))"
        case Code():
            lines = "".join(f"{string(line)}, " for line in block.text.split("\n"))
            return f'#raw(block: true, ({lines}).join("\\n"))'
    assert isinstance(block, Panel)
    return f"{_heading(block.title)}\n\n{as_typst(list(block.blocks), path_of)}"


def _heading(cell: Cell) -> str:
    """A line in bold, which stays on the page of what follows it."""
    return f'#block(sticky: true, text(weight: "bold")[{inline(cell)}])'


def _cells(cells: Iterable[Cell]) -> str:
    return "".join(f"[{inline(cell)}], " for cell in cells)


def _table(table: Table) -> str:
    """A table with a journal's three rules."""
    headings, *rows = map(_cells, table.grid())
    sides = ["left, " if is_left else "right, " for is_left in table.flush_left()]
    rule = "table.hline(stroke: 0.6pt), "
    return (
        f"table(columns: {len(sides)}, align: ({''.join(sides)}), stroke: none, "
        f"inset: (x: 7pt, y: 4pt), {rule}{headings}{rule}{''.join(rows)}{rule})"
    )
