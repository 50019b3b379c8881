"""Blocks as LaTeX for the body of a document. Tables need no package, and mathematics amsmath."""

import re
import unicodedata
from collections.abc import Sequence
from html.entities import codepoint2name

from lmteach.display.blocks import (
    Block,
    Bullets,
    Cell,
    Equation,
    Page,
    Panel,
    Paragraph,
    Picture,
    Table,
    spans_of,
)
from lmteach.display.markup import printable
from lmteach.display.maths import equation_tex, typeset
from lmteach.display.text import cell_text, flowing, paragraphs_of

_COMMANDS = {"strong": "textbf", "code": "texttt", "name": "texttt"}
_ESCAPES = {letter: rf"\{letter}" for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
}
# pdfLaTeX has these letters and signs only as mathematics.
_SYMBOLS = {letter: codepoint2name[ord(letter)] for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}
_SYMBOLS |= {"≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "∞": "infty", "√": "surd"}
_SYMBOLS |= {"→": "to", "←": "gets", "∑": "sum", "∆": "Delta", "∂": "partial", "∼": "sim"}
_ESCAPES |= {letter: rf"\ensuremath{{\{command}}}" for letter, command in _SYMBOLS.items()}
_ESCAPES |= {"−": "$-$", "×": r"$\times$", "—": r"\textemdash{}"}
# LaTeX knows these letters, but has them only in its T1 fonts.
_ESCAPES |= {x: rf"{{\fontencoding{{T1}}\selectfont {x}}}" for x in "ĄąĘęĮįŲųǪǫÞþÐðĐđŊŋ«»‹›„‚˛"}
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}
_NUMBER = re.compile(r"([(<]?-?\d+)(\.\d+)?(?:e([-+]\d+))?(\)?)(\*{1,3}|\+)?")
_THICK_RULE = r"\noalign{\vskip1pt\hrule height.8pt\vskip2pt}"
_THIN_RULE = r"\noalign{\vskip1pt\hrule\vskip2pt}"
# What a page of the article class holds. The widths are in digits, in normal and in small type.
_MOST_ROWS, _NORMAL_WIDTH, _SMALL_WIDTH = 36, 68, 88


def as_latex(page: Page, caption: str | None = None) -> str:
    """The page as LaTeX. If it is one table with some lines, the lines become the table's notes."""
    blocks = list(flowing(page))
    others = [block for block in blocks if not isinstance(block, str)]
    if len(others) == 1 and isinstance(table := others[0], Table):
        lines = paragraphs_of("\n".join(block for block in blocks if isinstance(block, str)))
        *parts, last = _tabulars(table)
        parts.append(_with_notes(last, [line for paragraph in lines for line in paragraph]))
    else:
        parts = ["\n\n\\medskip\n".join(filter(None, map(_block, blocks)))]
    if caption is None:
        return "\n\n\\medskip\n".join(parts)
    titles = [rf"\caption{{{_escaped(caption)}}}"]
    titles += [r"\tablename~\thetable{} (continued)\par"] * (len(parts) - 1)
    return "\n\n".join(
        "\n".join(
            [r"\begin{table}[htbp]", r"\centering", title, r"\smallskip", part, r"\end{table}"]
        )
        for title, part in zip(titles, parts, strict=True)
    )


def _block(block: Block) -> str:
    match block:
        case str():
            paragraphs = ("\\\\\n".join(map(_note, lines)) for lines in paragraphs_of(block))
            return "\n\n\\medskip\n".join(rf"\noindent {text}" for text in paragraphs)
        case Table():
            return "\n\n\\medskip\n".join(_tabulars(block))
        case Paragraph():
            return rf"\noindent {_inline(block)}"
        case Equation():
            return rf"\noindent\hspace*{{2em}}$\displaystyle {equation_tex(block)}$"
        case Bullets():
            items = (rf"\item {_line(item)}" for item in block.items)
            return "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"])
        case Picture():
            return rf"\noindent{{[}}Figure: {_escaped(block.description)}]"
    assert isinstance(block, Panel)  # Code is only in the tutor's notes, which are not exported.
    title = rf"\noindent\textbf{{{_inline(block.title)}}}"
    return f"{title}\n\n\\medskip\n{as_latex(list(block.blocks))}"


def _line(cell: Cell) -> str:
    r"""Text that follows `\\` or `\item`, which would take a leading [ or * as their own."""
    text = _inline(cell)
    return "{}" + text if text.startswith(("[", "*")) else text


def _inline(cell: Cell) -> str:
    pieces = []
    for kind, text in spans_of(cell):
        if kind == "maths":
            pieces.append(f"${typeset(text)}$")
        elif command := _COMMANDS.get(kind):
            pieces.append(rf"\{command}{{{_escaped(text)}}}")
        else:
            pieces.append(_escaped(text))
    return "".join(pieces)


def _note(line: str) -> str:
    """A line of the console, in which any word that is a number is set as one."""
    words = (re.fullmatch(r"(.*?)(,?)", word) for word in line.split(" "))
    text = " ".join(_number(word[1]) + word[2] for word in words if word)
    return "{}" + text if text.startswith(("[", "*")) else text


def _escaped(text: str) -> str:
    """Any text, in a form that pdfLaTeX, XeLaTeX and LuaLaTeX can all compile."""
    letters = "".join(map(_letter, unicodedata.normalize("NFC", printable(text))))
    # TeX would join a repeated hyphen, quote or comma into one other sign.
    return re.sub(r"([-',])(?=\1)", r"\1{}", letters)


def _letter(letter: str) -> str:
    if script := _SCRIPTS.get(unicodedata.decomposition(letter).partition(" ")[0]):
        return rf"\{script}{{{_escaped(unicodedata.normalize('NFKC', letter))}}}"
    if letter <= "ÿ" or letter in _ESCAPES:
        return _ESCAPES.get(letter, letter)
    # pdfLaTeX stops at a letter that the preamble has not set up, so it prints the code.
    has_letter = rf"\ifcsname u8:\detokenize{{{letter}}}\endcsname1\fi"
    test = rf"\ifnum0\ifdefined\Umathcode1\fi{has_letter}>0"
    return rf"{test} {letter}\else[U+{ord(letter):04X}]\fi{{}}"


def _number(text: str, decimals: int | None = None) -> str:
    """A number with a true minus sign and raised stars. Any other text is only escaped.

    In a column, `decimals` is the widest decimal part. Shorter ones are padded, and whatever
    follows the digits takes no room, so that the points line up.
    """
    if not (found := _NUMBER.fullmatch(text)):
        return _escaped(text)
    whole, fraction, power, bracket, stars = found.groups("")
    number = whole.replace("-", "$-$").replace("<", "$<$") + fraction
    after = bracket + (f"$^{{{stars}}}$" if stars else "")
    if power:
        number += rf"${{}}\times 10^{{{int(power)}}}$"
    if decimals is None:
        return number + after
    padding = "" if power else ".".ljust(decimals, "0")[len(fraction) : decimals]
    return number + (after and rf"\rlap{{{after}}}") + (padding and rf"\phantom{{{padding}}}")


def _column(cells: list[Cell], rules: Sequence[int]) -> list[str]:
    """Cells with their decimal points in line. Those under a rule are simply flush right."""
    if rules:
        under = [_number(cell_text(cell).strip()) for cell in cells[rules[0] :]]
        return _column(cells[: rules[0]], ()) + under
    texts = [cell.strip() if isinstance(cell, str) else "" for cell in cells]
    decimals = max((len(x[2] or "") for x in map(_NUMBER.fullmatch, texts) if x), default=0)
    return [_number(x.strip(), decimals) if isinstance(x, str) else _inline(x) for x in cells]


def _tabulars(table: Table) -> list[str]:
    """A table in as many parts as pages need. Each part repeats the headings and the labels."""
    first = int(any(table.rows))
    grid = list(zip(*table.grid(), strict=True))
    widths = [max(len(cell_text(cell).strip()) for cell in column) + 2 for column in grid]
    groups = [[*range(first + 1)]]
    for j in range(first + 1, len(grid)):
        if sum(widths[i] for i in groups[-1]) + widths[j] > _SMALL_WIDTH:
            groups.append([*range(first)])
        groups[-1].append(j)
    columns = [list(map(_line, column)) for column in grid[:first]]
    columns += [
        [_heading(heading), *_column(cells, table.rules)] for heading, *cells in grid[first:]
    ]
    # Stars hang to the right of their column, so they need a gap there.
    sides = ["l"] * first
    sides += [r"r@{\hspace{2em}}" if "$^{" in "".join(x) else "r" for x in columns[first:]]
    size = r"\footnotesize\tabcolsep=4pt" if sum(widths) > _NORMAL_WIDTH else ""
    parts = []
    for group in groups:
        head, *rows = (
            " & ".join(row) + r" \\" for row in zip(*(columns[j] for j in group), strict=True)
        )
        rows = [(_THIN_RULE + "\n" if i in table.rules else "") + row for i, row in enumerate(rows)]
        opening = rf"\noindent{{{size}\renewcommand{{\arraystretch}}{{1.1}}%"
        top = [opening, rf"\begin{{tabular}}{{{''.join(sides[j] for j in group)}}}", _THICK_RULE]
        for start in range(0, len(rows) or 1, _MOST_ROWS):
            body = [head, _THIN_RULE, *rows[start : start + _MOST_ROWS], _THICK_RULE]
            parts.append("\n".join([*top, *body, r"\end{tabular}}"]))
    return parts


def _heading(cell: Cell) -> str:
    return f"${cell}$" if cell in ("t", "p", "F") else _line(cell)


def _with_notes(tabular: str, notes: list[str]) -> str:
    """A table above its notes, which wrap at its width unless it is narrow."""
    if not notes:
        return tabular
    width = r"\ifdim\wd0<.6\linewidth .6\linewidth\else\wd0\fi"
    lines = [rf"\sbox0{{{tabular}}}%", rf"\noindent\begin{{minipage}}{{{width}}}"]
    lines += [r"\centering\usebox0\par\smallskip\raggedright\footnotesize"]
    return "\n".join([*lines, "\\\\\n".join(map(_note, notes)), r"\end{minipage}"])
