"""Blocks as plain text. Lines, tables and named vectors are laid out as R's console does."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import cast

from lmteach.display.blocks import (
    Block,
    Bullets,
    Cell,
    Code,
    Equation,
    NamedVector,
    Page,
    Panel,
    Paragraph,
    Picture,
    Table,
)
from lmteach.display.maths import equation_text, plain_maths
from lmteach.display.width import pad_left, pad_right, right_aligned, width

LINE_WIDTH = 88
_NO_BREAK = "\N{NO-BREAK SPACE}"


def as_text(page: Page) -> str:
    """The page as a console shows it."""
    return "\n".join([block if isinstance(block, str) else _block(block) for block in page])


def cell_text(cell: Cell, space: str = " ") -> str:
    """A paragraph on one line. `space` stands for each space within its mathematics."""
    if isinstance(cell, str):
        return cell
    pieces = []
    for kind, text in cell.spans:
        if kind == "maths":
            pieces.append(plain_maths(text).replace(" ", space))
        else:
            pieces.append(f"`{text}`" if kind == "code" else text)
    return "".join(pieces)


def flowing(blocks: Sequence[Block]) -> Iterator[Block]:
    """Console blocks, regrouped for a format that lays out its own lines.

    Each run of lines becomes one string, without R's rule above a legend, and a named vector
    becomes a table for each line that it takes.
    """
    for is_line, run in groupby(blocks, key=lambda block: isinstance(block, str)):
        if is_line:
            yield "\n".join(str(line) for line in run if line != "---").strip("\n")
            continue
        for block in run:
            if isinstance(block, NamedVector):
                yield from (Table(names, [""], [cells]) for names, cells in _wrap(block)[1])
            else:
                yield block


def paragraphs_of(lines: str) -> list[list[str]]:
    """The lines of each paragraph in console text, without the spaces that aligned them."""
    trimmed = [" ".join(line.split()) for line in lines.split("\n")]
    return [list(run) for has_text, run in groupby(trimmed, key=bool) if has_text]


def _block(block: Block) -> str:
    match block:
        case Table():
            return "\n".join(_table_lines(block))
        case NamedVector():
            size, parts = _wrap(block)
            gap = " " * block.gap
            rows = chain.from_iterable(parts)
            return "\n".join("".join([pad_left(text, size) + gap for text in row]) for row in rows)
        case Paragraph():
            return _filled(block)
        case Equation():
            lines = equation_text(block, LINE_WIDTH - 4)
            return "\n".join(f"    {line}".rstrip() for line in lines)
        case Bullets():
            return "\n".join(_filled(item, "  - ", "    ") for item in block.items)
        case Picture():
            return _filled(f"[Figure: {block.description}]")
        case Code():
            return block.text
        case Panel():
            return _filled(block.title) + "\n" + "\n\n".join(map(_block, block.blocks))
    return block


def _filled(cell: Cell, first: str = "", later: str = "") -> str:
    lines = textwrap.wrap(
        cell_text(cell, _NO_BREAK),
        LINE_WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines).replace(_NO_BREAK, " ")


def _table_lines(table: Table) -> list[str]:
    labels, rows = ["", *table.rows], [table.columns, *table.cells]
    if table.columns and isinstance(table.columns[0], Paragraph):
        # A table within prose is indented, and has more room than R gives its own.
        names = [f"    {cell_text(label)}" for label in labels]
        lines = right_aligned([list(map(cell_text, row)) for row in rows], gap=2)
    else:
        names = cast("list[str]", labels)
        lines = right_aligned(cast("list[Sequence[str]]", rows), gap=1)
    size = max(map(width, names))
    pairs = zip(names, lines, strict=True)
    return [pad_right(name, size) + line for name, line in pairs]


def _wrap(vector: NamedVector) -> tuple[int, list[tuple[Sequence[str], Sequence[str]]]]:
    """A vector's common width, and the names and cells that share each line."""
    size = max(map(width, [*vector.names, *vector.cells]))
    step = max(1, vector.line_width // (size + vector.gap))
    starts = range(0, len(vector.names), step)
    return size, [(vector.names[i : i + step], vector.cells[i : i + step]) for i in starts]
