"""An explanation's steps, shown as text, or as HTML whose mathematics MathJax typesets.

HTML rather than Markdown, because JupyterLab and a MyST book both typeset it with no settings.
"""

import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from lmteach.arrays import Floats
from lmteach.explanation.notation import html, number, plain, plain_maths, tex

WIDTH = 88
MOST_ROWS = 10
_NO_BREAK = "\N{NO-BREAK SPACE}"


class Matrix(NamedTuple):
    cells: list[list[str]]


class Equation:
    """One displayed line: pieces of mathematics and matrices, side by side."""

    def __init__(self, *parts: str | Matrix) -> None:
        self.parts = parts


class Table(NamedTuple):
    """The first column labels the rows. Every cell is prose."""

    head: list[str]
    rows: list[list[str]]


class Glossary(NamedTuple):
    entries: list[tuple[str, str]]


Block = str | Equation | Table | Glossary


class Step(NamedTuple):
    """The first block is prose, and runs on from the title."""

    title: str
    blocks: list[Block]


class Lesson(NamedTuple):
    title: str
    steps: list[Step]


def ends(size: int, most: int = 5) -> list[int]:
    """The positions that are shown: all of them, or the first three and the last."""
    return list(range(size)) if size <= most else [0, 1, 2, size - 1]


def matrix(corners: Floats, rows: int, columns: int = 1) -> Matrix:
    """A rows × columns matrix from the entries that `ends` picks, with dots for the others."""
    cells = [[number(x) for x in row] for row in corners.reshape(len(corners), -1).tolist()]
    is_narrowed = len(cells[0]) < columns
    if is_narrowed:
        cells = [[*row[:-1], r"\cdots", row[-1]] for row in cells]
    if len(cells) < rows:
        cells.insert(-1, [r"\ddots" if x == r"\cdots" else r"\vdots" for x in cells[0]])
    return Matrix(cells)


def vector(values: Floats) -> Matrix:
    return matrix(values[ends(len(values))], len(values))


def table(head: list[str], size: int, row: Callable[[int], Iterable[str]]) -> Table:
    """The first rows of a table. The others are never computed."""
    rows = [list(row(i)) for i in range(min(size, MOST_ROWS))]
    if size > MOST_ROWS:
        rows.append([f"and {size - MOST_ROWS:,} more", *[""] * (len(head) - 1)])
    return Table(head, rows)


class Explanation:
    """What `explain` returns: a derivation to read, with `.code` and `.meanings`."""

    def __init__(
        self, lesson: Lesson, program: Callable[[], str], meanings: Callable[[], dict[str, str]]
    ) -> None:
        self._lesson, self._program, self._meanings = lesson, program, meanings

    @cached_property
    def code(self) -> str:
        """A numpy program that holds the data and reproduces the numbers. `print` it to read it."""
        return self._program()

    @property
    def meanings(self) -> dict[str, str]:
        """What each coefficient of the fit means, with none left out."""
        return self._meanings()

    def __repr__(self) -> str:
        parts = [_wrapped(self._lesson.title)]
        for i, (title, (first, *others)) in enumerate(self._lesson.steps, 1):
            parts += map(_as_text, [f"{i}. {title}. {first}", *others])
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        parts = [f"<p><strong>{html(self._lesson.title)}</strong></p>"]
        for i, (title, (first, *others)) in enumerate(self._lesson.steps, 1):
            parts += map(_as_html, [f"<strong>{i}. {title}.</strong> {first}", *others])
        # A MyST page tells MathJax to skip everything that lacks these classes.
        classes = "lmteach-explanation tex2jax_process mathjax_process"
        style = "border-left:4px solid #56b4e9;padding:0 1em;max-width:56em;line-height:1.5"
        return "\n".join([f'<div class="{classes}" style="{style}">', *parts, "</div>"])


def _as_html(block: Block) -> str:
    if isinstance(block, str):
        return f'<p style="margin:0.6em 0">{html(block)}</p>'
    if isinstance(block, Glossary):
        items = (f"<li>{html(term)}: {html(text)}</li>" for term, text in block.entries)
        return "\n".join(["<ul>", *items, "</ul>"])
    if isinstance(block, Equation):
        inner = rf"\[{tex(' '.join(map(_as_tex, block.parts)))}\]"
    else:
        body = "\n".join(_row_html("td", row) for row in block.rows)
        inner = (
            f'<table class="dataframe" style="margin-left:0"><thead>{_row_html("th", block.head)}'
            f"</thead>\n<tbody>{body}</tbody></table>"
        )
    margin = "-0.5em" if isinstance(block, Equation) else "0.5em"  # MathJax adds its own
    return f'<div style="overflow-x:auto;overflow-y:hidden;margin:{margin} 0">{inner}</div>'


def _row_html(tag: str, cells: Sequence[str]) -> str:
    style = "padding:0.2em 0.7em;text-align:"
    parts = (
        f'<{tag} style="{style}{"right" if j else "left"}">{html(cell)}</{tag}>'
        for j, cell in enumerate(cells)
    )
    return f"<tr>{''.join(parts)}</tr>"


def _as_tex(part: str | Matrix) -> str:
    if isinstance(part, str):
        return part
    body = r" \\ ".join(" & ".join(row) for row in part.cells)
    return rf"\left[\begin{{array}}{{{'r' * len(part.cells[0])}}} {body} \end{{array}}\right]"


def _wrapped(prose: str, first: str = "", later: str = "") -> str:
    return textwrap.fill(
        plain(prose, _NO_BREAK),
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    ).replace(_NO_BREAK, " ")


def _as_text(block: Block) -> str:
    if isinstance(block, str):
        return _wrapped(block)
    if isinstance(block, Glossary):
        return "\n".join(
            _wrapped(f"{term}: {text}", "  - ", "    ") for term, text in block.entries
        )
    if isinstance(block, Table):
        cells = [[plain(cell) for cell in row] for row in [block.head, *block.rows]]
        lines = _aligned(cells, labelled=True)
    else:
        lines = _side_by_side([_part_lines(part) for part in block.parts])
    return "\n".join(f"    {line}".rstrip() for line in lines)


def _width(text: str) -> int:
    return sum(not unicodedata.combining(letter) for letter in text)


def _aligned(cells: list[list[str]], labelled: bool = False) -> list[str]:
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(j: int, cell: str) -> str:
        space = " " * (widths[j] - _width(cell))
        return cell + space if labelled and not j else space + cell

    return ["  ".join(padded(j, cell) for j, cell in enumerate(row)) for row in cells]


def _part_lines(part: str | Matrix) -> list[str]:
    if isinstance(part, str):
        return [plain_maths(part)]
    lines = _aligned([[plain_maths(cell) for cell in row] for row in part.cells])
    sides = ["[]"] if len(lines) == 1 else ["⎡⎤", *["⎢⎥"] * (len(lines) - 2), "⎣⎦"]
    return [side[0] + line + side[1] for side, line in zip(sides, lines, strict=True)]


def _side_by_side(parts: list[list[str]]) -> list[str]:
    height, columns = max(map(len, parts)), []
    for lines in parts:
        blank, above = [" " * _width(lines[0])], (height - 1) // 2 - (len(lines) - 1) // 2
        columns.append(blank * above + lines + blank * (height - above - len(lines)))
    return [" ".join(row) for row in zip(*columns, strict=True)]
