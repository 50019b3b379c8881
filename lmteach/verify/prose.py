"""The figures that a Markdown cell quotes, as against its labels, algebra and givens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from lmteach.practice.ids import EXERCISE_HEADING, PROBLEM_HEADING
from lmteach.verify.numbers import NAMES, NUMBER, numbers, respell_numbers

# Conventional levels and quantiles, and the whole numbers of everyday algebra.
CONSTANTS = {"0", "1", "2", "0.001", "0.01", "0.025", "0.05", "0.5", "0.95", "0.975", "1.96"}
CONSTANTS |= {"0%", "1%", "2.5%", "5%", "10%", "50%", "90%", "95%", "97.5%", "99%", "100%"}

GIVEN = re.compile(r"<!--\s*givens?:(.*?)-->", re.DOTALL | re.IGNORECASE)
HTML = re.compile(
    r"<!--.*?-->|<(style|script|svg)\b.*?</\1>|</?[a-zA-Z]\w*(?:\s+[\w-]+=[^<>]*)?\s*/?>|&#\w+;",
    re.DOTALL,
)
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


def givens(source: str) -> list[str]:
    """The numbers that a cell marks with `<!-- given: 180, 2.5 -->`."""
    return numbers(" ; ".join(GIVEN.findall(source)))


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
