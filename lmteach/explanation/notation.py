"""The markup that explanations are written in.

Prose holds mathematics between dollar signs, and a user's names between backticks. `name` encodes
each of those, so nothing in one can be taken for markup, and none ever enters the mathematics.
Mathematics is written once, in a small part of TeX that `plain_maths` can turn into text.
"""

import math
import re
from collections.abc import Sequence
from html import escape
from urllib.parse import quote, unquote

_MARKUP = re.compile(r"`([^`]*)`|\$([^$]*)\$")
_SYMBOLS = {
    "beta": "β",
    "sigma": "σ",
    "varepsilon": "ε",
    "omega": "ω",
    "rho": "ρ",
    "tau": "τ",
    "times": "×",
    "pm": "±",
    "ge": "≥",
    "le": "≤",
    "sum": "Σ",
    "to": "→",
    "vdots": "⋮",
    "cdots": "…",
    "ddots": "⋱",
    "qquad": "   ",
    ",": " ",
    "left": "",
    "right": "",
}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304"}
_POWERS = {r"^\top": "ᵀ", "^{-1}": "⁻¹", "^2": "²", "^3": "³"}


def printable(text: str) -> str:
    """Text on one line, with any control character spelled out."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def name(text: str) -> str:
    """A user's name or level, for use in prose or in a table."""
    return f"`{quote(printable(text), safe='')}`"


def joined(phrases: Sequence[str], most: int = 6) -> str:
    """
    >>> joined(["a", "b", "c"]), joined(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    if len(phrases) > most + 1:
        phrases = [*phrases[:most], f"{len(phrases) - most:,} more"]
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def names(texts: Sequence[str], most: int = 6) -> str:
    return joined([name(text) for text in texts], most)


def count(size: int, noun: str) -> str:
    return f"{size:,} {noun}{'s' * (size != 1)}"


def freedom(df: float) -> str:
    return f"{count(int(df), 'degree')} of freedom"


def number(value: float, digits: int = 4) -> str:
    """A few significant digits, or all of a whole part of moderate size.

    >>> number(3.93241), number(38482.2), number(-0.0), number(1.5e-7)
    ('3.932', '38482', '0', '1.5e-07')
    """
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "-∞" if value < 0 else "∞"
    # Rounding twice stops the last bits from deciding a tie such as 2.0625.
    value = float(f"{value:.9g}") + 0.0
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value:.{digits}g}"


def operand(value: float) -> str:
    """A number that may follow a sign, or be squared."""
    text = number(value)
    return f"({text})" if value < 0 or "e" in text else text


def higher(change: float, unit: str = "") -> str:
    return f"{number(abs(change))}{unit} {'lower' if change < 0 else 'higher'}"


def p_value(p: float) -> str:
    return "< 2e-16" if p < 2e-16 else number(p, 3)


def equals_p(p: float) -> str:
    return p_value(p) if p < 2e-16 else f"= {p_value(p)}"


def tex(maths: str) -> str:
    """Mathematics as MathJax needs it inside HTML."""
    maths = re.sub(r"(?<=\d)e([-+]\d+)", lambda m: rf"\times 10^{{{int(m[1])}}}", maths)
    return escape(re.sub(r"\b(RSS|TSS|SS|SE|df|NA)(?![a-zA-Z])", r"\\mathrm{\1}", maths), False)


def plain_maths(maths: str) -> str:
    r"""
    >>> plain_maths(r"\sqrt{\frac{RSS}{n - p}} \times (X^\top X)^{-1}")
    '√(RSS / (n - p)) × (XᵀX)⁻¹'
    """
    maths = re.sub(r"(\^\\top|\bW) (?=[A-Za-z(]|\\hat|\\beta)", r"\1", maths).replace(r" \, ", " ")
    for power, raised in _POWERS.items():
        maths = maths.replace(power, raised)
    maths = re.sub(r"\\(hat|bar) ?(\\[a-z]+|\w)", lambda m: f"{m[2]}{_ACCENTS[m[1]]}", maths)
    maths = re.sub(r"\\([a-z]+|,)", lambda m: _SYMBOLS.get(m[1], m[0]), maths)
    changes = 1
    while changes:  # from the innermost braces outwards
        maths, changes = re.subn(
            r"\\frac\{([^{}]*)\}\{([^{}]*)\}|(\\sqrt|\\text|\\operatorname|_|\^)\{([^{}]*)\}",
            _without_braces,
            maths,
        )
    return maths.replace("\\", "")


def _without_braces(match: re.Match[str]) -> str:
    def grouped(text: str) -> str:
        return f"({text})" if " " in re.sub(r"\([^()]*\)", "", text) else text

    top, bottom, command, inside = match.groups()
    if command is None:
        return f"{grouped(top)} / {grouped(bottom)}"
    if command == r"\sqrt":
        return f"√{inside}" if re.fullmatch(r"[\w.]+", inside) else f"√({inside})"
    return command + grouped(inside) if command in "_^" else inside


def plain(prose: str, space: str = " ") -> str:
    """`space` stands for each space within mathematics."""
    return _MARKUP.sub(
        lambda m: unquote(m[1]) if m[2] is None else plain_maths(m[2]).replace(" ", space), prose
    )


def html(prose: str) -> str:
    """MathJax does not look inside <code>, so a name's dollars and backslashes stay as they are."""

    def convert(match: re.Match[str]) -> str:
        if match[2] is None:
            return f"<code>{escape(unquote(match[1]))}</code>"
        return rf"\({tex(match[2])}\)"

    return re.sub(r"< ", "&lt; ", _MARKUP.sub(convert, prose))
