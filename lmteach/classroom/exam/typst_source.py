"""Blocks, Markdown and TeX as Typst's source, for a document that starts with papers.typ.

math-core parses the TeX into MathML, and each of MathML's few elements has a form in Typst.
"""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lmteach.display import blocks
from lmteach.display.blocks import Block, Cell, Page, Picture, spans_of
from lmteach.display.markup import printable
from lmteach.display.maths import equation_tex, typeset
from lmteach.display.text import flowing, paragraphs_of
from lmteach.errors import LmteachError

# On a photocopy, a hyphen is too short to be seen as a number's sign.
_MINUS = re.compile(r"(?<![^\s(\[])-(?=\.?\d)")
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t"}
_SCRIPTS |= {"munderover": "bt"}
# MathML writes an accent as a character of its own, and Typst as a function.
_ACCENTS = {"ˆ": "hat", "\u0302": "hat", "˜": "tilde", "\u0303": "tilde", "¯": "macron"}
_ACCENTS |= {"˙": "dot", "¨": "dot.double", "\u20d7": "arrow", "ˇ": "caron"}
_ABOVE = _ACCENTS | {"\u0332": "overline", "‾": "overline", "⏞": "overbrace"}
_BELOW = {"\u0332": "underline", "_": "underline", "⏟": "underbrace"}
# What is written round the contents of each element of Markdown.
_MARKDOWN = dict.fromkeys(["root", "inline", "thead", "tbody", "link"], "{}")
_MARKDOWN |= dict.fromkeys(["list_item", "th", "td"], "[{}], ") | {"tr": "({}), "}
_MARKDOWN |= {"paragraph": "{}\n\n", "heading": "#topic[{}]", "softbreak": " ", "hr": ""}
_MARKDOWN |= {"strong": "#strong[{}]", "em": "#emph[{}]", "hardbreak": "#linebreak()"}
_MARKDOWN |= {"bullet_list": "#list({})", "ordered_list": "#enum({})", "table": "#rows({})"}


def string(text: str) -> str:
    r"""Text as a Typst string, in which nothing is markup. Some scripts need their joiners.

    >>> print(string('#let a = "b\\"'))
    "#let a = \"b\\\""
    """
    shown = "".join(letter if letter in _JOINERS else printable(letter) for letter in text)
    return '"' + shown.replace("\\", "\\\\").replace('"', '\\"') + '"'


def from_markdown(text: str) -> str:
    """Markdown with mathematics between dollars, and without its comments."""
    parser = MarkdownIt("js-default").use(dollarmath_plugin, allow_digits=False, double_inline=True)
    return _markdown(SyntaxTreeNode(parser.parse(re.sub(r"(?s)<!--.*?-->", "", text))))


def _markdown(node: SyntaxTreeNode) -> str:
    if node.type in _MARKDOWN:
        return _MARKDOWN[node.type].format("".join(map(_markdown, node.children)))
    if node.type.startswith("math"):
        maths = typst_maths(node.content)
        return f"${maths}$" if node.type == "math_inline" else f"#fitted($ {maths} $)"
    if node.type not in ("text", "code_inline"):
        raise LmteachError(f"A formula sheet cannot hold Markdown's {node.type}. Take it out.")
    return f"#{'text' if node.type == 'text' else 'raw'}({string(node.content)})"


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
        case blocks.Table():
            return f"#fitted({_table(block)})"
        case blocks.Paragraph() if [span.kind for span in block.spans] == ["strong"]:
            # A line in bold is a heading, which stays on the page of what follows it.
            return f'#block(sticky: true, text(weight: "bold")[{inline(block)}])'
        case blocks.Paragraph():
            return inline(block)
        case blocks.Equation():
            return f"#fitted($ {typst_maths(equation_tex(block))} $)"
        case blocks.Bullets():
            return f"#list({_cells(block.items)})"
        case Picture():
            return f"#fitted(image({string(path_of(block))}, alt: {string(block.description)}))"
    raise LmteachError("A paper cannot hold `explain`'s code or panels. Take it out.")


def _cells(cells: Iterable[Cell]) -> str:
    return "".join(f"[{inline(cell)}], " for cell in cells)


def _table(table: blocks.Table) -> str:
    """A table with a journal's three rules."""
    headings, *rows = map(_cells, table.grid())
    sides = ["left, " if is_left else "right, " for is_left in table.flush_left()]
    rule = "table.hline(stroke: 0.6pt), "
    return (
        f"table(columns: {len(sides)}, align: ({''.join(sides)}), stroke: none, "
        f"inset: (x: 7pt, y: 4pt), {rule}{headings}{rule}{''.join(rows)}{rule})"
    )


@functools.lru_cache(maxsize=4096)
def typst_maths(tex: str) -> str:
    r"""What stands between Typst's dollar signs.

    >>> print(typst_maths(r"\frac{\hat\beta_1}{2.5}"))
    frac(attach(hat(β), b: 1), 2.5)
    """
    return _row(ElementTree.fromstring(as_mathml(tex).replace("&ApplyFunction;", "")))


def as_mathml(tex: str, *, displayed: bool = True) -> str:
    """A formula as MathML, less any equation number or space after a row, which math-core lacks."""
    source = re.sub(r"\\tag\{.*?\}|(?<=\\\\)\[[\d.]+[a-z]{2}\]", "", tex)
    try:
        return LatexToMathML().convert_with_local_state(source, displaystyle=displayed)
    except LatexError as error:
        raise LmteachError(f"The formula ${tex:.200}$ cannot be typeset: {error}") from None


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
            return _matrix(element)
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


def _matrix(element: Element) -> str:
    if element.get("displaystyle") == "true":  # These are the lines of an aligned equation.
        return r" \ ".join(" & ".join(map(_row, row)) for row in element)
    rows = "; ".join(", ".join(map(_argument, row)) for row in element)
    side = re.search(r"text-align: (left|right)", element[0][0].get("style", ""))
    return f"mat(delim: #none, align: #{side[1] if side else 'center'}, column-gap: #1em, {rows})"
