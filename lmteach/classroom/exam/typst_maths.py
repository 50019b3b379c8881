"""TeX mathematics as Typst's. math-core parses the TeX into MathML, whose few elements map over."""

import functools
import re
import unicodedata
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lmteach.display.markup import printable
from lmteach.errors import LmteachError

_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t"}
_SCRIPTS |= {"munderover": "bt"}
# MathML writes an accent as a character of its own, and Typst as a function.
_ACCENTS = {"ˆ": "hat", "\u0302": "hat", "˜": "tilde", "\u0303": "tilde", "¯": "macron"}
_ACCENTS |= {"˙": "dot", "¨": "dot.double", "\u20d7": "arrow", "ˇ": "caron"}
_ABOVE = _ACCENTS | {"\u0332": "overline", "‾": "overline", "⏞": "overbrace"}
_BELOW = {"\u0332": "underline", "_": "underline", "⏟": "underbrace"}


def string(text: str) -> str:
    r"""Text as a Typst string, in which nothing is markup. Some scripts need their joiners.

    >>> print(string('#let a = "b\\"'))
    "#let a = \"b\\\""
    """
    shown = "".join(letter if letter in _JOINERS else printable(letter) for letter in text)
    return '"' + shown.replace("\\", "\\\\").replace('"', '\\"') + '"'


@functools.lru_cache(maxsize=4096)
def typst_maths(tex: str) -> str:
    r"""What stands between Typst's dollar signs.

    >>> print(typst_maths(r"\frac{\hat\beta_1}{2.5}"))
    frac(attach(hat(β), b: 1), 2.5)
    """
    from math_core import LatexError, LatexToMathML

    # math-core would print the extra space that a line break asks for.
    source = re.sub(r"\\\\\[[\d.]+[a-z]{2}\]", r"\\\\", tex)
    try:
        mathml = LatexToMathML().convert_with_local_state(source, displaystyle=True)
    except LatexError as error:
        raise LmteachError(f"The formula ${tex}$ cannot be typeset: {error}") from None
    return _row(ElementTree.fromstring(mathml.replace("&ApplyFunction;", "")))


def _row(element: Element) -> str:
    return " ".join(filter(None, map(_element, element)))


def _argument(element: Element) -> str:
    return _element(element) or '""'


def _element(element: Element) -> str:
    text = element.text or ""
    match element.tag:
        case "mn" if re.fullmatch(r"\d+(\.\d+)?", text):
            return text
        case "mi" if len(text) == 1:
            return f"upright({_sign(text)})" if element.get("mathvariant") else _sign(text)
        case "mi" | "mn" | "mtext":
            return f'class("normal", upright({string(text)}))'
        case "mo":
            return _operator(element, text)
        case "mspace":
            return f"#h({width})" if (width := element.get("width")) else ""
        case "mfrac":
            top, bottom = map(_argument, element)
            if element.get("linethickness") == "0":
                return f"vec(delim: #none, {top}, {bottom})"
            return f"frac({top}, {bottom})"
        case "msqrt":
            return f"sqrt({_row(element) or 'zws'})"
        case "mroot":
            return f"root({_argument(element[1])}, {_argument(element[0])})"
        case "mtable":
            return _table(element)
        case "mphantom":
            return f"std.hide({_row(element) or 'zws'})"
        case tag if tag in _SCRIPTS:
            return _scripted(element)
    ends = [*element[:1], *element[-1:]]
    if len(element) > 1 and all(end.tag == "mo" and not end.get("stretchy") for end in ends):
        return f"lr({_row(element)})"
    return _row(element)


def _sign(letter: str) -> str:
    """One character, escaped unless it is a letter. MathML's invisible operators are dropped."""
    if unicodedata.category(letter) == "Cf":
        return ""
    return letter if letter.isalpha() else rf"\u{{{ord(letter):x}}}"


def _operator(element: Element, text: str) -> str:
    if len(text) > 1 and text.isalpha():
        return f"op({string(text)})"
    signs = " ".join(filter(None, map(_sign, text)))
    is_tight = element.get("rspace") == "0" and signs
    return f'class("normal", {signs})' if is_tight else signs


def _scripted(element: Element) -> str:
    base, *scripts = map(_argument, element)
    mark = element[1].text or ""
    if element.tag == "msup" and mark and set(mark) <= set("′″‴"):
        return f"attach({base}, tr: {scripts[0]})"
    if accent := {"mover": _ABOVE, "munder": _BELOW}.get(element.tag, {}).get(mark):
        return f"{accent}({base})"
    if element.tag in ("mover", "munder") and element[0].tag != "mo":
        base = f"limits({base})"
    places = zip(_SCRIPTS[element.tag], scripts, strict=True)
    return f"attach({base}, {', '.join(f'{place}: {script}' for place, script in places)})"


def _table(element: Element) -> str:
    if element.get("displaystyle") == "true":  # These are the lines of an aligned equation.
        return r" \ ".join(" & ".join(map(_row, row)) for row in element)
    rows = "; ".join(", ".join(map(_argument, row)) for row in element)
    side = re.search(r"text-align: (left|right)", element[0][0].get("style", ""))
    return f"mat(delim: #none, align: #{side[1] if side else 'center'}, column-gap: #1em, {rows})"
