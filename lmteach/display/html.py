"""Blocks as HTML: for a notebook, whose theme styles it, or to paste into a word processor."""

from collections.abc import Sequence
from html import escape

from lmteach.display.blocks import (
    Block,
    Bullets,
    Cell,
    Code,
    Equation,
    Page,
    Panel,
    Paragraph,
    Picture,
    Table,
    spans_of,
)
from lmteach.display.maths import equation_tex, typeset
from lmteach.display.text import flowing, paragraphs_of

# These classes keep MathJax away from a `$` in a user's text.
_NOT_MATHS = "tex2jax_ignore mathjax_ignore"
_MATHS = "tex2jax_process mathjax_process"
_TAGS = {"strong": "strong", "code": "code", "name": "code"}


def as_html(page: Page, *, portable: bool = False) -> str:
    """The page as HTML.

    The `portable` form carries its own rules and alignment, and is all ASCII, since a word
    processor has no style sheet for it and may guess another encoding.
    """
    html = "\n".join(_block(block, portable) for block in flowing(page))
    if not all(isinstance(block, Panel) for block in page):
        html = f'<div class="lmteach {_NOT_MATHS}" style="overflow-x:auto">\n{html}\n</div>'
    return html.encode("ascii", "xmlcharrefreplace").decode() if portable else html


def _block(block: Block, portable: bool) -> str:
    match block:
        case str() if portable:
            lines = ("<br>\n".join(map(_inline, lines)) for lines in paragraphs_of(block))
            return "\n".join(f"<p>{paragraph}</p>" for paragraph in lines)
        case str():
            style = "white-space:pre-wrap;margin:0.5em 0"
            return f'<div style="{style}">{escape(block, quote=False)}</div>'
        case Table():
            return _ruled_table(block) if portable else _notebook_table(block)
        case Paragraph():
            return f'<p style="margin:.3em 0 0">{_inline(block)}</p>'
        case Equation():
            return rf'<div class="{_MATHS}">\[{escape(equation_tex(block))}\]</div>'
        case Bullets():
            return f"<ul>{''.join(f'<li>{_inline(item)}</li>' for item in block.items)}</ul>"
        case Picture():
            return f'<p><img src="{block.data_address()}" alt="{escape(block.description)}"></p>'
        case Code():
            style = "margin:.6em 0 0;background:none;overflow-x:auto"
            return f'<pre style="{style}">{escape(block.text)}</pre>'
    assert isinstance(block, Panel)
    # Only the border and a faint wash are coloured. The words keep the theme's own colour.
    style = f"border-left:4px solid {block.colour};background:{block.colour}1a;padding:.5em 1em"
    body = "".join(_block(inner, portable) for inner in flowing(block.blocks))
    title = f"<strong>{_inline(block.title)}</strong>"
    return f'<div class="{_NOT_MATHS}" style="{style}">{title}{body}</div>'


def _inline(cell: Cell) -> str:
    pieces = []
    for kind, text in spans_of(cell):
        if kind == "maths":
            pieces.append(rf'<span class="{_MATHS}">\({escape(typeset(text))}\)</span>')
        elif tag := _TAGS.get(kind):
            pieces.append(f"<{tag}>{escape(text)}</{tag}>")
        else:
            pieces.append(escape(text))
    return "".join(pieces)


def _notebook_table(table: Table) -> str:
    def row_html(row: Sequence[Cell]) -> str:
        cells = [f"<td>{_inline(cell)}</td>" for cell in row]
        if any(table.rows):
            cells[0] = f'<th style="text-align:left">{_inline(row[0])}</th>'
        return f"<tr>{''.join(cells)}</tr>\n"

    headings, *rows = table.grid()
    head = "".join(f"<th>{_inline(heading)}</th>" for heading in headings)
    style = "margin-left:0;white-space:nowrap;font-variant-numeric:tabular-nums"
    return (
        f'<table class="dataframe" style="{style}">\n'
        f"<thead><tr>{head}</tr></thead>\n<tbody>\n{''.join(map(row_html, rows))}</tbody></table>"
    )


def _ruled_table(table: Table) -> str:
    """A table with a journal's three rules. Word reads them only from the cells' own styles."""
    sides = ["left" if is_left else "right" for is_left in table.flush_left()]

    def row_html(row: Sequence[Cell], tag: str, *rules: str) -> str:
        style = "padding:2pt 6pt" + "".join(f";border-{rule}:1pt solid" for rule in rules)
        cells = (
            f'<{tag} style="text-align:{side};{style}">{_inline(cell)}</{tag}>'
            for cell, side in zip(row, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    headings, *rows = table.grid()
    ruled = {len(rows), *table.rules}
    body = [row_html(row, "td", *["bottom"] * (i in ruled)) for i, row in enumerate(rows, 1)]
    head = f"<thead>{row_html(headings, 'th', 'top', 'bottom')}</thead>"
    opening = '<table style="border-collapse:collapse">'
    return "\n".join([opening, head, "<tbody>", *body, "</tbody></table>"])
