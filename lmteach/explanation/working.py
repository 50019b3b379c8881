"""The working of a result: numbered steps to read, the wording of its numbers, and its program."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

from lmteach.arrays import Floats
from lmteach.display.blocks import Block, Bullets, Matrix, Page, Panel, Paragraph, Span, Table
from lmteach.display.markup import name, prose
from lmteach.display.maths import TYPESET_WIDTH, typeset_width
from lmteach.explanation.program import Part


def joined(phrases: Sequence[str]) -> str:
    """Phrases as a list within a sentence. A long list is cut short.

    >>> joined(["a", "b", "c"]), joined(list("abcdefgh"))
    ('a, b and c', 'a, b, c, d, e, f and 2 more')
    """
    if len(phrases) > 7:
        phrases = [*phrases[:6], f"{len(phrases) - 6:,} more"]
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def names(texts: Sequence[str]) -> str:
    return joined([name(text) for text in texts])


def freedom(df: int) -> str:
    return f"{df:,} degree{'' if df == 1 else 's'} of freedom"


def number(value: float, digits: int = 4) -> str:
    """A few significant digits, or all of a whole part of moderate size.

    >>> number(3.93241), number(38482.2), number(-0.0), number(1.5e-7)
    ('3.932', '38482', '0', '1.5e-07')
    """
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "-∞" if value < 0 else "∞"
    # Rounding twice stops the last bits from deciding a tie such as 2.0625.
    value = float(f"{value:.{max(9, digits)}g}") + 0.0
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value:.{digits}g}"


def ratio(value: float) -> str:
    """A factor, a share or a correlation, with the digits that tell it from 1 or -1.

    >>> ratio(1.25), ratio(1.00012345), ratio(-0.99999877), ratio(1.0)
    ('1.25', '1.000123', '-0.99999877', '1')
    """
    gap = abs(abs(value) - 1)
    if not 1e-9 < gap < 0.01:
        return number(value)
    return f"{value:.{2 - math.floor(math.log10(gap))}f}".rstrip("0")


def operand(value: float) -> str:
    """A number that may follow a sign, or be squared."""
    text = number(value)
    return f"({text})" if value < 0 or "e" in text else text


def p_value(p: float) -> str:
    return "< 2e-16" if p < 2e-16 else number(p, 3)


def equals_p(p: float) -> str:
    return p_value(p) if p < 2e-16 else f"= {p_value(p)}"


def fraction(top: object, bottom: object) -> str:
    """A fraction in TeX. A float is rounded as `number` rounds it."""
    above, below = (number(part) if isinstance(part, float) else part for part in (top, bottom))
    return rf"\frac{{{above}}}{{{below}}}"


def root(inside: object) -> str:
    """A square root in TeX."""
    return rf"\sqrt{{{number(inside) if isinstance(inside, float) else inside}}}"


MOST_ROWS = 10
# This leaves room on a matrix's line for its name.
_MATRIX_WIDTH = TYPESET_WIDTH - 9


class Working:
    """An explanation as it is being written: a title, numbered steps, and a program.

    Its strings are markup, with `$` round mathematics, and users' names passed through `name()`.
    """

    def __init__(self) -> None:
        self.title = ""
        self.parts: list[Part] = []
        self._blocks: list[Block] = []
        self._steps = 0

    def step(self, title: str, text: str, *blocks: Block) -> None:
        """Start a step, whose text runs on from its title."""
        self._steps += 1
        heading = Span("strong", f"{self._steps}. {title}.")
        self._blocks.append(Paragraph([heading, *prose(f" {text}").spans]))
        self.more(*blocks)

    def more(self, *blocks: Block) -> None:
        """Add to the latest step."""
        self._blocks += [prose(block) if isinstance(block, str) else block for block in blocks]

    def code(self, *parts: Part) -> None:
        """Add paragraphs to the program."""
        self.parts += parts

    def page(self) -> Page:
        return [Panel(prose(self.title), self._blocks)]


def ends(size: int) -> list[int]:
    """The positions that are shown of a long row or column: the first three and the last."""
    return list(range(size)) if size <= 5 else [0, 1, 2, size - 1]


def matrix(corners: Floats, rows: int, columns: int = 1) -> Matrix:
    """A rows × columns matrix from the entries that `ends` picks, with dots for the others."""
    numbers = [list(map(number, row)) for row in corners.reshape(len(corners), -1).tolist()]
    leading = len(numbers[0]) - 1
    while True:
        gap = [r"\cdots"] if leading + 1 < columns else []
        cells = [[*row[:leading], *gap, row[-1]] for row in numbers]
        if len(cells) < rows:
            cells.insert(-1, [r"\ddots" if x == r"\cdots" else r"\vdots" for x in cells[0]])
        if leading <= 1 or typeset_width(Matrix(cells)) <= _MATRIX_WIDTH:
            return Matrix(cells)
        leading -= 1


def vector(values: Floats) -> Matrix:
    return matrix(values[ends(len(values))], len(values))


def table(headings: Sequence[str], labels: Sequence[str], *columns: Iterable[str | float]) -> Table:
    """The first rows of a table. A cell that is not yet text is rounded by `number`."""
    shown = islice(zip(*columns, strict=True), MOST_ROWS)
    rows = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in shown]
    if len(labels) > MOST_ROWS:
        labels = [*labels[:MOST_ROWS], f"and {len(labels) - MOST_ROWS:,} more"]
        rows.append([""] * len(headings))
    return Table(list(map(prose, headings)), list(map(prose, labels)), rows)


def glossary(entries: Iterable[tuple[str, str]]) -> Bullets:
    return Bullets([prose(f"{term}: {text}") for term, text in entries])
