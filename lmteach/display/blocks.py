"""The blocks that every output is made of, whichever format it is then written in.

A plain `str` is always literal text, so a user's names can go anywhere without being escaped.
"""

import base64
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias


class Span(NamedTuple):
    """A run of one kind within a paragraph. A "name" is a user's, and "maths" is TeX."""

    kind: Literal["text", "strong", "code", "name", "maths"]
    text: str


class Paragraph(NamedTuple):
    """Running prose, which is wrapped to the page. `markup` makes one from a string."""

    spans: Sequence[Span]


Cell: TypeAlias = str | Paragraph


class Table(NamedTuple):
    """A matrix of formatted cells, row by row, with its column and row labels.

    An export draws a rule above each row whose number is in `rules`.
    """

    columns: Sequence[Cell]
    rows: Sequence[Cell]
    cells: Sequence[Sequence[Cell]]
    rules: Sequence[int] = ()

    def grid(self) -> list[list[Cell]]:
        """The headings and then each row, led by the row's label if any row has one."""
        if not any(self.rows):
            return [list(self.columns), *map(list, self.cells)]
        body = ([label, *row] for label, row in zip(self.rows, self.cells, strict=True))
        return [["", *self.columns], *body]

    def flush_left(self) -> list[bool]:
        """Which columns of the grid hold labels or stars. Those have no heading."""
        return [heading == "" for heading in self.grid()[0]]


class NamedVector(NamedTuple):
    """Values under their names, at one common width, wrapped onto further lines."""

    names: Sequence[str]
    cells: Sequence[str]
    gap: int = 1
    line_width: int = 250


class Matrix(NamedTuple):
    """A matrix in brackets, for an equation. Each cell is TeX."""

    cells: Sequence[Sequence[str]]


class Equation:
    """One displayed line of mathematics: pieces of TeX and matrices, side by side."""

    def __init__(self, *parts: str | Matrix) -> None:
        self.parts = parts


class Bullets(NamedTuple):
    """A list whose items have no order."""

    items: Sequence[Paragraph]


class Code(NamedTuple):
    """A Python program."""

    text: str


class Picture(NamedTuple):
    """A figure, which is drawn only when a format asks for its PNG."""

    png: Callable[[], bytes]
    description: str

    def data_address(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png()).decode()}"


class Panel(NamedTuple):
    """Blocks that are set apart under a title. HTML marks them with a colour, as "#rrggbb"."""

    title: Cell
    blocks: "Sequence[Block]"
    colour: str = "#56b4e9"


# A `str` is a line as R's console prints it.
Block: TypeAlias = (
    str | Table | NamedVector | Paragraph | Equation | Bullets | Code | Picture | Panel
)
Page: TypeAlias = list[Block]


def spans_of(cell: Cell) -> Sequence[Span]:
    """A cell's spans. Literal text loses the padding that aligned it on the console."""
    return [Span("text", cell.strip())] if isinstance(cell, str) else cell.spans
