"""Whether a notebook's outputs bear out the figures in its prose.

A notebook prints so many numbers that a wrong figure would often match one of them by luck. So the
evidence must be near, or else unmistakable. If the prose says 0.77, then 0.7707 in a code cell
beside it will do. Ten cells away it will do only if nothing as near reads 0.71, or 0.87, or any
other figure that is one digit from 0.77.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import zip_longest

from nbformat import NotebookNode

from lmteach.practice.ids import EXERCISE_HEADING, PROBLEM_HEADING
from lmteach.tables.bundled import DESCRIPTIONS, load
from lmteach.verify.notebook import HTML, Fault, printed, slide_type
from lmteach.verify.numbers import DATE_OR_TIME, NAMES, NUMBER, numbers, respell_numbers

# Conventional levels and quantiles, and the whole numbers of everyday algebra.
CONSTANTS = {"0", "1", "2", "0.001", "0.01", "0.025", "0.05", "0.5", "0.95", "0.975", "1.96"}
CONSTANTS |= {"0%", "1%", "2.5%", "5%", "10%", "50%", "90%", "95%", "97.5%", "99%", "100%"}

GIVEN = re.compile(r"<!--\s*givens?:(.*?)-->", re.DOTALL | re.IGNORECASE)
FENCED = re.compile(r"^[ >]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ >]*\1|\Z)", re.DOTALL | re.MULTILINE)
CODE = re.compile(r"`[^`]+`")
MATHS = re.compile(r"\$\$.*?\$\$|(?<!\\)\$(?=\S)[^$]*(?<=\S)\$(?!\d)", re.DOTALL)
# A whole number in maths is algebra, unless the formula does no more than state it: `$n = 236$`.
RESULT = re.compile(r"\$+(?:\D*[=≈])?\s*-?\d[\d,]*[\s.]*\$+")
HEADING = re.compile(r"^(?=#{1,6} )", re.MULTILINE)
SOURCES_HEADING = re.compile(r"#+ (?:Further reading|References|Bibliography)", re.I)
HEDGE = re.compile(
    r"(?:(?P<about>\b(?:about|around|roughly|approximately|nearly|almost|near|some)|[≈~±])"
    r"|(?P<over>\b(?:over|above|more than|greater than|at least)|>)"
    r"|(?P<under>\b(?:under|below|less than|fewer than|at most|short of)|<))"
    r"[\s$*£€\\]*(?:[\d,]+ (?:to|and) )?$",
    re.IGNORECASE,
)
# The words before the bound in "p < 0.001".
P_BOUND = re.compile(
    r"\b[pP][$*_]*(?:[- ]values?)?(?: (?:is|are|was|were|of|all|both|well|far))*[\s$]*"
    r"(?:(?P<p_under>[<≤]=?|&lt;|\\l(?:t|eq?)|below|under|less than)"
    r"|(?P<p_over>[>≥]=?|&gt;|\\g(?:t|eq?)|above|over|greater than))[\s$]*$"
)
# In a sentence with one of these words, "p < 0.05" states the usual rule, and is no result.
RULE = re.compile(r"\b(?:if|when|whenever|unless|whether)\b", re.IGNORECASE)
PLUS = re.compile(r"(?<![\w)\]}%+])\+$")
NEAR = 2  # How many code cells with numbers, on each side of the prose, count as beside it.
ADVICE = """\
For a figure that is right, print it in a code cell beside the prose, or quote more digits.
For one that is no result, mark it in its Markdown cell, as in <!-- given: 180, 2.5 -->"""
LEGENDS = re.compile(r"^Signif\. codes.*|<Figure size.*", re.MULTILINE)
MINUTES = re.compile(r"(?<![\d.])(?:\d+(?:[-–]| to | or ))?\d+[ -]min(?:ute)?s?\b")
LOADED = re.compile(r"""\bload\(\s*["'](\w+)["']\s*\)""")


@dataclass(frozen=True)
class Figure:
    """A number as the prose writes it, with what decides where its evidence may lie."""

    text: str
    cell: int = 0
    hedge: str | None = None  # The name of the group of HEDGE or P_BOUND that leads up to it.
    may_be_typed: bool = False  # Whether a number in the code is evidence, as an output is.
    context: str = field(default="", compare=False)

    @property
    def value(self) -> Decimal:
        return Decimal(self.text.removesuffix("%"))

    @property
    def is_whole(self) -> bool:
        return self.text.lstrip("+-").isdigit()

    @property
    def is_bound(self) -> bool:
        return self.hedge in P_BOUND.groupindex

    @property
    def is_constant(self) -> bool:
        return self.text.lstrip("+-") in CONSTANTS and not self.is_bound

    def ranges(self) -> list[tuple[Decimal, Decimal]]:
        """The lowest and highest numbers that round to this, in each of its readings."""
        # "About 3,900" is rounded to hundreds, but a bare "3,900" to units. "Over 40" covers 47.
        value = self.value.normalize() if self.hedge and self.is_whole else self.value
        half = Decimal(5).scaleb(int(value.as_tuple().exponent) - 1)
        below = 2 * half if self.hedge == "under" else half
        above = 2 * half if self.hedge == "over" else half
        found = [(value - below, value + above)]
        if self.text.endswith("%"):
            found += [(low / 100, high / 100) for low, high in found]
        if not self.text.startswith(("+", "-")):  # The sign may be in words: "falls by 0.7".
            found += [(-high, -low) for low, high in found]
        return found

    def with_one_digit_changed(self) -> Iterator["Figure"]:
        """Every figure that a slip in a single digit would make of this one."""
        for place, old in enumerate(self.text):
            if old.isdigit():
                for new in "0123456789".replace(old, ""):
                    text = self.text[:place] + new + self.text[place + 1 :]
                    if not re.match(r"[-+]?0\d", text):
                        yield replace(self, text=text)


def quoted(source: str, cell: int = 0, *, in_assignment: bool = False) -> list[Figure]:
    """The figures of a Markdown cell that need evidence.

    >>> [figure.text for figure in quoted("In Chapter 3, $x_1$ has mean 4.5 over 236 rows.")]
    ['4.5', '236']
    """
    figures = []
    for part in HEADING.split(HTML.sub(" ", FENCED.sub(" ", source))):
        if not (PROBLEM_HEADING.match(part) or SOURCES_HEADING.match(part)):
            is_question = in_assignment or bool(EXERCISE_HEADING.match(part))
            figures += _figures_under_heading(part, cell, is_question)
    return [figure for figure in figures if not figure.is_constant]


def _figures_under_heading(part: str, cell: int, is_question: bool) -> list[Figure]:
    """The figures of one section. In a question, whole numbers are givens and are left out."""
    part = NAMES.sub(" ", part)
    figures = [
        Figure(number, cell, may_be_typed=True, context=code.strip("`\n")[:60])
        for code in CODE.findall(part)
        for number in numbers(code)
        if not number.lstrip("-").isdigit()
    ]
    text = respell_numbers(CODE.sub(" ", part))
    formulas = list(MATHS.finditer(text))
    for match in NUMBER.finditer(text):
        number = match[0].replace(",", "")
        before, after = text[: match.start()], text[match.end() :]
        is_whole = number.lstrip("-").isdigit()
        formula = next((f[0] for f in formulas if f.start() < match.start() < f.end()), "")
        if is_whole and (is_question or (formula and not RESULT.fullmatch(formula))):
            continue
        context = " ".join(f"{before[-30:]}{match[0]}{after[:30]}".split())
        sentence = re.split(r"\.\s", before[-200:])[-1] + re.split(r"\.\s", after[:200])[0]
        is_rule = is_question or (number in ("0.05", ".05") and RULE.search(sentence))
        is_claim = "%" not in number and Decimal(number) < 1 and not is_rule
        lead = (is_claim and P_BOUND.search(before[-40:])) or HEDGE.search(before[-40:])
        hedge = lead.lastgroup if lead else None
        signed = f"+{number}" if PLUS.search(before[-2:]) else number
        figures.append(Figure(signed, cell, hedge, is_whole or is_question, context))
    return figures


@dataclass(frozen=True)
class CodeCell:
    """The numbers that a code cell printed, in order of size, and those typed in its source."""

    index: int
    printed: list[Decimal]
    typed: set[Decimal]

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
                marked = numbers(" ; ".join(GIVEN.findall(cell.source)))
                self.givens += [Figure(number, index) for number in marked]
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
        faults = []
        for figure in unsupported.values():
            what = "is a bound on a p-value that agrees with" if figure.is_bound else "matches"
            where = " near it" if self._distance(figure) < math.inf else ""
            message = f"{figure.text} {what} no output{where}."
            faults.append(Fault(figure.cell, message, f"... {figure.context} ...", ADVICE))
        return faults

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
        cells = [cell for cell in self.code if cell.printed or (figure.may_be_typed and cell.typed)]
        before = [cell for cell in reversed(cells) if cell.index < figure.cell]
        after = [cell for cell in cells if cell.index > figure.cell]
        # The cells on both sides are taken in pairs, from the nearest outwards.
        for distance, pair in enumerate(zip_longest(before, after), 1):
            if any(cell and cell.shows(figure) for cell in pair):
                return distance
        return math.inf


def _values(written: list[str]) -> list[Decimal]:
    return sorted(Decimal(number.removesuffix("%")) for number in written)
