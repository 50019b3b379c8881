"""Mathematics is written once, in TeX. This prepares it for a typesetter, or for plain text."""

import re
from collections.abc import Callable, Iterator
from html.entities import html5

from lmteach.display.blocks import Equation, Matrix
from lmteach.display.width import right_aligned, width

# Most of TeX's symbols share their names with HTML's entities. These do not.
_SYMBOLS = {"sum": "Σ", "varepsilon": "ε", "to": "→", "infty": "∞", "neq": "≠", "sim": "~"}
_SYMBOLS |= {"dots": "…", "ldots": "…", "cdots": "…", "vdots": "⋮", "ddots": "⋱", "cdot": "·"}
_SYMBOLS |= {"qquad": "   ", "quad": "  ", ",": " ", ";": " ", "!": ""}
_SYMBOLS |= {"lVert": "‖", "rVert": "‖", "|": "‖", "lvert": "|", "rvert": "|", "\\": ";"}
_SYMBOLS |= {"partial": "∂", "circ": "∘", "Pr": "Pr", "mid": "|", "{": "｛", "}": "｝"}
_ACCENTS = {"overline": "\u0304", "hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_POWERS = {r"^\top": "ᵀ", "^{-1}": "⁻¹", "^2": "²", "^3": "³"}
_FONTS = r"text\w*|math\w+|operatorname|boldsymbol"
_SIZES = r"\\(?:left|right)\.|\\(?:left|right|[bB]igg?[lrm]?|displaystyle|limits)(?![a-zA-Z])"
# One factor: a number, an abbreviation, a letter or a bracket, with any root, marks and argument.
_FACTOR = re.compile(
    r"√?(?:[\d.,]+(?:e[-+]\d+)?|(?:[A-Z]+|df|[a-zA-Z]{3,}|[^\W\d])(?:\(\))?|\(\)|\|[^|]*\|)"
    r"(?:[\u0300-\u036f²³ᵀ']|⁻¹|[_^](?:\w+|\(\)))*"
)


def typeset(maths: str) -> str:
    r"""TeX with Python's numbers as powers of ten, and with abbreviations upright.

    >>> print(typeset("RSS = 1.5e-07"))
    \mathrm{RSS} = 1.5\times 10^{-7}
    """

    def improved(found: re.Match[str]) -> str:
        if found["power"]:
            return rf"\times 10^{{{int(found['power'])}}}"
        return rf"\mathrm{{{found['word']}}}" if found["word"] else found[0]

    words = r"(?<![\w\\])(?P<word>RSS|TSS|SS|SE|df|NA)(?![a-zA-Z])"
    pattern = rf"\\(?:{_FONTS})\{{[^{{}}]*\}}|(?<=\d)e(?P<power>[-+]\d\d+)|{words}"
    return re.sub(pattern, improved, maths).replace("∞", r"\infty ")


def plain_maths(maths: str, *, stacked: bool = False) -> str:
    r"""TeX as one line of Unicode text.

    To measure a fraction as it is typeset, `stacked` keeps only the longer of its two parts.

    >>> plain_maths(r"\sqrt{\frac{RSS}{n - p}} \times (X^\top X)^{-1}")
    '√(RSS / (n - p)) × (XᵀX)⁻¹'
    """
    maths = " ".join(re.sub(_SIZES, "", maths).split()).replace(r" \, ", " ").replace("{,}", ",")
    maths = re.sub(r"\\begin\{(\w+)\}(.*?)\\end\{\1\}", _environment, maths)
    maths = re.sub(r"(\\math\w+|\\boldsymbol) (\w)", r"\1{\2}", maths)
    maths = re.sub(r"(\\[dt]?frac) ?(\d) ?(\w)", r"\1{\2}{\3}", maths)
    maths = re.sub(r"(\\(?:log|ln|exp|tanh|min|max))(?=\\(?![,;!]|[dt]?frac)|\d)", r"\1 ", maths)
    maths = re.sub(r"(\^\\top|\bW) (?=[A-Za-z(]|\\hat|\\beta)", r"\1", maths)
    for power, raised in _POWERS.items():
        maths = maths.replace(power, raised)
    maths = re.sub(
        r"\\(?:wide)?(hat|bar|tilde|overline) ?(?:\{(\\[a-z]+|\w+)\}|(\\[a-z]+|\w))",
        lambda found: (found[2] or found[3]) + _ACCENTS[found[1]],
        maths,
    )
    maths = re.sub(r"\\([A-Za-z]+|.)", _symbol, maths)
    inner = r"\{([^{}]*)\}"
    groups = rf"\\[dt]?frac ?{inner} ?{inner}|(\\sqrt ?|\\(?:{_FONTS})|_|\^){inner}"
    changes = 1
    while changes:  # Each pass removes the innermost braces.
        maths, changes = re.subn(groups, lambda found: _without_braces(found, stacked), maths)
    maths = re.sub(r"(?<=[(\[]) | (?=[)\]])", "", maths.replace(r"\sqrt ", "√"))
    return maths.translate(str.maketrans("｛｝", "{}", "\\"))


def _environment(found: re.Match[str]) -> str:
    """A matrix as [a, b; c, d], or aligned lines as one line."""
    rows = [row.strip() for row in re.split(r"\\\\(?:\[\w+\])?", found[2]) if row.strip()]
    if found[1].endswith("matrix"):
        return f"[{'; '.join(re.sub(' ?& ?', ', ', row) for row in rows)}]"
    # A line that starts with & continues the one above it.
    return re.sub(r"[,.]?; &|(?<!\\)&", " ", "; ".join(rows)).replace("  ", " ").replace(",;", ";")


def _symbol(command: re.Match[str]) -> str:
    return _SYMBOLS.get(command[1], html5.get(f"{command[1]};", command[0]))


def _outline(text: str) -> str:
    """The text with every bracket emptied, which leaves its outermost operations."""
    depth, kept = 0, ""
    for letter in text.strip().replace("\\", ""):
        depth -= letter == ")"
        kept += "" if depth else letter
        depth += letter == "("
    return kept


def _as_factor(text: str) -> str:
    """The text, in brackets unless it is a single factor."""
    return text if _FACTOR.fullmatch(_outline(text)) else f"({text})"


def _as_product(text: str) -> str:
    """The text, in brackets if it holds a space or an operation."""
    return f"({text})" if re.search(r" |.(?<!\de)[-+/±=]", _outline(text)) else text


def _without_braces(found: re.Match[str], stacked: bool) -> str:
    """A fraction, root or script, with brackets wherever one line would change its meaning."""
    top, bottom, command, inside = found.groups()
    before, after = found.string[: found.start()], found.string[found.end() :]
    if command is None:
        if stacked:
            return max(top, bottom, key=len)
        fraction = f"{_as_product(top)} / {_as_factor(bottom)}"
        is_free = re.search(r"(^|[-+=≈≤≥<>±×·~→(\[{,;:]|  ) *$", before) and re.match(
            r" *($|[-+=≈≤≥<>±×·→)\]},;.])|  ", after
        )
        return fraction if is_free else f"({fraction})"
    gap = " " if after[:1].isalpha() and after[0] != "ᵀ" else ""
    if command.startswith(r"\sqrt"):
        return f"√{_as_factor(inside)}{gap}"
    if command in "_^":
        return command + (_as_factor if command == "^" else _as_product)(inside) + gap
    return inside


# Displayed equations, broken into lines that fit, since no notebook breaks one for itself

# In digits' widths: what JupyterLab shows in a window of 1,024 pixels, with its file list open.
TYPESET_WIDTH = 59
Part = str | Matrix
Line = list[Part]


def equation_tex(equation: Equation) -> str:
    """An equation as TeX that MathJax, KaTeX and amsmath all accept."""
    lines = [" ".join(map(_tex, line)) for line in _lines(equation, typeset_width, TYPESET_WIDTH)]
    if len(lines) == 1:
        return typeset(lines[0])
    # The empty braces give a leading + the spacing of a sum.
    body = r" \\[1ex] ".join(f"& {line}" for line in lines).replace(r"\qquad +", r"\qquad {} +")
    return typeset(rf"\begin{{aligned}} {body} \end{{aligned}}")


def equation_text(equation: Equation, limit: int) -> list[str]:
    """An equation as lines of text, with each part centred on the tallest beside it."""
    text = []
    for line in _lines(equation, lambda part: width(_drawn(part)[0]), limit):
        parts = list(map(_drawn, line))
        height, columns = max(map(len, parts)), []
        for rows in parts:
            blank, above = [" " * width(rows[0])], (height - 1) // 2 - (len(rows) - 1) // 2
            columns.append(blank * above + rows + blank * (height - above - len(rows)))
        text += [" ".join(row) for row in zip(*columns, strict=True)]
    return text


def typeset_width(part: Part) -> int:
    """About how many digits wide a part is once it is typeset."""
    if isinstance(part, str):
        powers_of_ten = len(re.findall(r"\de[-+]\d", part))
        return width(plain_maths(part, stacked=True)) + 3 * powers_of_ten
    return sum(max(map(typeset_width, column)) + 2 for column in zip(*part.cells, strict=True)) + 1


def _lines(equation: Equation, measure: Callable[[Part], int], limit: int) -> list[Line]:
    """Statements share a line if they fit whole. One that is too long goes on, indented."""

    def fits(*parts: Part) -> bool:
        return sum(measure(part) + 1 for part in parts) <= limit

    lines: list[Line] = []
    for first, *others in _statements(equation):
        whole = [part for piece in (first, *others) for part in piece]
        if lines and fits(*lines[-1], r"\qquad", *whole):
            lines[-1] += [r"\qquad", *whole]
            continue
        # A statement's left side is never left alone on its line.
        lines.append([*first, *(others.pop(0) if others else [])])
        for piece in others:
            if not fits(*lines[-1], *piece):
                lines.append([r"\qquad"])
            lines[-1] += piece
    return lines


def _statements(equation: Equation) -> list[list[Line]]:
    r"""The statements that \qquad separates, each as the pieces that must not be broken."""
    statements: list[list[Line]] = [[]]
    for part in equation.parts:
        if isinstance(part, Matrix):
            statements[-1] = statements[-1] or [[]]
            statements[-1][-1].append(part)
            continue
        for i, text in enumerate(part.split(r"\qquad")):
            if i:
                statements.append([])
            statements[-1] += [[piece] for piece in _pieces(text.strip()) if piece]
    return statements


def _pieces(tex: str) -> Iterator[str]:
    """TeX cut before each = and + that is not within braces or brackets."""
    start = depth = 0
    for found in re.finditer(r"[{(]|[})]| (?=[=+]( |$))", tex):
        if found[0] != " ":
            depth += 1 if found[0] in "{(" else -1
        elif not depth:
            yield tex[start : found.start()]
            start = found.end()
    yield tex[start:]


def _tex(part: Part) -> str:
    if isinstance(part, str):
        return part
    body = r" \\ ".join(" & ".join(row) for row in part.cells)
    return rf"\left[\begin{{array}}{{{'r' * len(part.cells[0])}}} {body} \end{{array}}\right]"


def _drawn(part: Part) -> list[str]:
    if isinstance(part, str):
        return [plain_maths(part)]
    rows = right_aligned([list(map(plain_maths, row)) for row in part.cells], gap=2)
    sides = ["[]"] if len(rows) == 1 else ["⎡⎤", *["⎢⎥"] * (len(rows) - 2), "⎣⎦"]
    return [side[0] + row[2:] + side[1] for side, row in zip(sides, rows, strict=True)]
