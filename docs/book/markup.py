"""Small conversions into and out of Markdown."""

import re
import unicodedata
from collections.abc import Iterator
from html.entities import html5
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

# Most of TeX's symbols share their names with HTML's entities. These do not.
_SYMBOLS = {"top": "T", "dots": "…", "ldots": "…", "cdots": "…", "cdot": "·", "sqrt": "√"}
_SYMBOLS |= {"infty": "∞", "to": "→", "neq": "≠", "circ": "°", "sim": "~"}
_ACCENTS = {"hat": "CIRCUMFLEX ACCENT", "bar": "MACRON", "tilde": "TILDE"}
_SPOKEN = {
    r"\^\{?\\top\}?": " transpose ",
    r"\^\{-1\}": " inverse ",
    r"\^(?:2|\{2\})": " squared ",
    r"\^": " to the power ",
    r"\\(?:wide)?(hat|bar|tilde) *(\{[^{}]*\}|\\[A-Za-z]+|\w)": r" \2 \1 ",
    r"\\[dt]?frac\{(.*?)\}\{(.*?)\}": r" \1 over \2 ",
    r"\\sqrt": " the square root of ",
    r"\\(log|exp|sum|max|min)(?![A-Za-z])": r" \1 ",
    "_": " sub ",
    "/": " over ",
    "-": " minus ",
}
_MATHS = re.compile(r"`[^`]*`|(?<!\\)\$([^$]+)\$")


def fenced(code: str, language: str = "text") -> str:
    """A block of code, in a fence longer than any inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def literal(text: str) -> str:
    """Plain text as Markdown. Backticks mark code, and nothing else has a meaning."""
    text = re.sub(r"(?<!\n)\n(?!\n) *", " ", text)
    return re.sub(r"(`[^`]+`)|([!-/:-@\[-`{-~])", lambda found: found[1] or "\\" + found[2], text)


def plain(markdown: str) -> str:
    """A paragraph as alt text, with no markup and its mathematics in Unicode."""
    text = _MATHS.sub(lambda m: literal(symbols(m[1])) if m[1] else m[0], markdown)
    tokens = MarkdownIt().parseInline(" ".join(text.split()))[0].children or []
    return "".join(token.content for token in tokens)


def spoken(markdown: str) -> str:
    """A line for a screen reader, with its powers, accents and fractions in words."""

    def in_words(found: re.Match[str]) -> str:
        if not (tex := found[1]):
            return found[0]
        for pattern, words in _SPOKEN.items():
            tex = re.sub(pattern, words, tex)
        return f"${tex.strip()}$"

    return " ".join(plain(_MATHS.sub(in_words, markdown)).split())


def symbols(tex: str) -> str:
    """A short piece of TeX in Unicode."""

    def symbol(command: re.Match[str]) -> str:
        name = command[1]
        if name in _ACCENTS:
            return command[0]
        return _SYMBOLS.get(name) or html5.get(f"{name.removeprefix('var')};", name)

    tex = re.sub(r"\\(?:text\w*|math\w+|operatorname|boldsymbol|left|right)\b *|\\[,;!]", "", tex)
    tex = re.sub(r"\\[dt]?frac\{(.*?)\}\{(.*?)\}", r"(\1)/(\2)", tex).replace("\\wide", "\\")
    tex = re.sub(r"\\([A-Za-z]+)", symbol, tex)
    for name, mark in _ACCENTS.items():
        tex = re.sub(rf"\\{name}[ {{]*(.)", r"\1" + unicodedata.lookup(f"COMBINING {mark}"), tex)
    return re.sub(r"[\\{}]", "", tex)


def linked_paths(markdown: str) -> Iterator[str]:
    """The relative paths that a page links to."""
    for block in MarkdownIt().enable("table").parse(markdown):
        for token in block.children or []:
            address = urlsplit(str(token.attrs.get("href", "")))
            if address.path and not address.scheme and not address.netloc:
                yield unquote(address.path)
