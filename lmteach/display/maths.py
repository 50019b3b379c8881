"""Mathematics is written once, in TeX. This prepares it for a typesetter, or for plain text."""

import re
from html.entities import html5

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
