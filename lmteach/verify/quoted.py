"""Whether a notebook's outputs bear out the figures in its prose.

A notebook prints so many numbers that a wrong figure would often match one of them by luck. So the
evidence must be near, or else unmistakable. If the prose says 0.77, then 0.7707 in a code cell
beside it will do. Ten cells away it will do only if nothing as near reads 0.71, or 0.87, or any
other figure that is one digit from 0.77.
"""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest

from nbformat import NotebookNode

from lmteach.tables.bundled import DESCRIPTIONS, load
from lmteach.verify.notebook import Fault, printed, slide_type
from lmteach.verify.numbers import DATE_OR_TIME, numbers
from lmteach.verify.prose import Figure, givens, quoted

NEAR = 2  # How many code cells with numbers, on each side of the prose, count as beside it.
ADVICE = """\
For a figure that is right, print it in a code cell beside the prose, or quote more digits.
For one that is no result, mark it in its Markdown cell, as in <!-- given: 180, 2.5 -->"""
LEGENDS = re.compile(r"^Signif\. codes.*|<Figure size.*", re.MULTILINE)
MINUTES = re.compile(r"(?<![\d.])(?:\d+(?:[-–]| to | or ))?\d+[ -]min(?:ute)?s?\b")
LOADED = re.compile(r"""\bload\(\s*["'](\w+)["']\s*\)""")


@dataclass(frozen=True)
class CodeCell:
    """The numbers that a code cell printed, in order of size, and those typed in its source."""

    index: int
    printed: list[Decimal]
    typed: set[Decimal]

    def has_numbers_for(self, figure: Figure) -> bool:
        return bool(self.printed or (figure.may_be_typed and self.typed))

    def shows(self, figure: Figure) -> bool:
        if figure.is_bound:
            low, high = (0, figure.value) if figure.hedge == "p_under" else (figure.value, 1)
            # A bare 0 or 1 is a row's label or a count, but 0.000 is a rounded p-value.
            return any(low <= x <= high and not str(x).isdigit() for x in self.printed)
        for low, high in figure.ranges():
            place = bisect_left(self.printed, low)
            if place < len(self.printed) and self.printed[place] <= high:
                return True
        readings = {figure.value} if figure.text[0] == "+" else {figure.value, -figure.value}
        if figure.text.endswith("%"):
            readings.add(figure.value / 100)
        return figure.may_be_typed and not self.typed.isdisjoint(readings)


class Evidence:
    """A notebook's quoted figures, and what they may be matched with."""

    def __init__(self, notebook: NotebookNode) -> None:
        self.figures: list[Figure] = []
        self.givens: list[Figure] = []
        self.code: list[CodeCell] = []
        is_assignment = any("nbgrader" in cell.metadata for cell in notebook.cells)
        whole_numbers = notebook.metadata.get("lmteach", {}).get("whole_numbers")
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type == "markdown":
                # A speaker's notes say how long a slide takes.
                prose = MINUTES.sub("", cell.source) if slide_type(cell) == "notes" else cell.source
                figures = quoted(prose, index, in_assignment=is_assignment)
                self.figures += [f for f in figures if whole_numbers or not f.is_whole]
                self.givens += [Figure(number, index) for number in givens(cell.source)]
            elif cell.cell_type == "code":
                shown = numbers(LEGENDS.sub("", DATE_OR_TIME.sub(" ", printed(cell.outputs))))
                typed = set(_values(numbers(cell.source)))
                self.code.append(CodeCell(index, _values(shown), typed))
        loaded = {name for cell in notebook.cells for name in LOADED.findall(cell.source)}
        # Once a figure is known in one place, the prose may repeat it anywhere.
        self.known = {str(len(load(name))) for name in loaded if name in DESCRIPTIONS}
        for figure in [*self.givens, *filter(self._is_shown, self.figures)]:
            if not figure.is_bound:
                self.known |= {figure.text, figure.text.lstrip("+-")}
        self.known |= {f"+{figure.text}" for figure in self.givens}

    def supports(self, figure: Figure) -> bool:
        if figure.is_bound:  # Each "p < 0.001" is about another test, so it needs its own evidence.
            is_given = Figure(figure.text, figure.cell) in self.givens
            return is_given or self._distance(figure) <= NEAR
        return figure.is_constant or figure.text in self.known or self._is_shown(figure)

    def faults(self) -> list[Fault]:
        """A fault for each figure with no evidence, once for each cell that quotes it."""
        unsupported = {(f.cell, f.text): f for f in self.figures if not self.supports(f)}
        return [
            Fault(figure.cell, self._complaint(figure), f"... {figure.context} ...", ADVICE)
            for figure in unsupported.values()
        ]

    def _complaint(self, figure: Figure) -> str:
        if figure.is_bound:
            return f"{figure.text} is given as a bound on a p-value, but no output near it agrees."
        is_far = self._distance(figure) < math.inf
        return f"{figure.text} matches no output{' near it' if is_far else ''}."

    def _is_shown(self, figure: Figure) -> bool:
        distance = self._distance(figure)
        if distance == math.inf:
            return False
        # Every table has all the single digits, so none of them could ever be unmistakable.
        if distance <= NEAR or len(figure.text.lstrip("+-")) == 1:
            return True
        return all(self._distance(slip) > distance for slip in figure.with_one_digit_changed())

    def _distance(self, figure: Figure) -> float:
        """How many code cells away the nearest match is."""
        cells = [cell for cell in self.code if cell.has_numbers_for(figure)]
        before = [cell for cell in reversed(cells) if cell.index < figure.cell]
        after = [cell for cell in cells if cell.index > figure.cell]
        # The cells on both sides are taken in pairs, from the nearest outwards.
        for distance, pair in enumerate(zip_longest(before, after), 1):
            if any(cell and cell.shows(figure) for cell in pair):
                return distance
        return math.inf


def _values(written: list[str]) -> list[Decimal]:
    return sorted(Decimal(number.removesuffix("%")) for number in written)
