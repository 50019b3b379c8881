"""What Moodle's and Canvas's files share: their questions' names, and XML that holds HTML."""

import functools
import hashlib
import re
from html import escape
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lmteach.classroom.exam.question import Question, worth
from lmteach.display.blocks import Equation, Page, Paragraph, Picture, Span
from lmteach.display.html import as_html
from lmteach.display.markup import remark
from lmteach.display.maths import equation_tex

Figures = dict[str, bytes]


def node(tag: str, *contents: Element | str, **attributes: str) -> Element:
    """An XML element with either text or children."""
    element = Element(tag, attributes)
    for content in contents:
        if isinstance(content, str):
            element.text = content
        else:
            element.append(content)
    return element


def pool_name(number: int, first: Question) -> str:
    """The name of one question's variants, such as "Question 03 (D5.1), 2 points"."""
    points = f", {worth(first.points)}" if first.points else ""
    return f"Question {number:02} ({first.kind.id}){points}"


def xml_file(root: Element) -> bytes:
    """The document, without the control characters that XML cannot hold."""
    ElementTree.indent(root, " ")
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def html(page: Page, figures: Figures, address: str = "") -> str:
    """The page as HTML. Its pictures are added to `figures`, and are looked for at `address`."""
    pieces = []
    for block in page:
        if isinstance(block, Picture):
            png = block.png()
            name = f"{hashlib.sha256(png).hexdigest()[:24]}.png"
            figures[name] = png
            alt = escape(block.description)
            pieces.append(f'<p><img src="{address}/{name}" alt="{alt}" style="max-width:100%"></p>')
            continue
        if isinstance(block, Equation):  # Canvas looks for \( on a page, and not for \[.
            block = Paragraph([Span("maths", rf"\displaystyle {equation_tex(block)}")])
        # The first and last lines are a notebook's wrapper, which would turn the mathematics off.
        pieces += as_html([block], portable=True).split("\n")[1:-1]
    return "\n".join(pieces).replace('<p style="margin:.3em 0 0">', "<p>")


@functools.lru_cache(256)
def sentence(text: str) -> str:
    """A paragraph of plain text as HTML."""
    return html([remark(text)], {})
