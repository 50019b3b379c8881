"""The text of each section of a page, for static/search.js to index and to quote."""

from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag

from .markup import symbols

# An excerpt must not give a solution away, and a stored output is mostly digits.
UNSEARCHED = (
    ".headerlink, .cell_output, .exercise-hint, .exercise-solution, .web-note, .toctree-wrapper, "
    ".tag_hide-input, form :is(button, noscript), #drills, script, style"
)
BLOCKS = "p, li, th, td, dt, dd, div"


def sections(page: BeautifulSoup, address: str) -> list[dict[str, str]]:
    """An entry for each section and each documented function. This takes `page` apart."""
    for element in page.select(UNSEARCHED):
        element.extract()
    for formula in page.select(".math"):
        is_inline = formula.name == "span"
        formula.string = symbols(formula.text.strip()[2:-2]) if is_inline else " "
    for block in page.select(BLOCKS):
        block.append(" ")
    title = _text(page.h1) if page.h1 else address
    # The innermost come first, so that a section does not hold its subsections' text.
    found = [entry for part in page.select("section, dl.py")[::-1] for entry in _entry(part)]
    return [
        {**entry, "page": title, "address": f"{address}#{entry['address']}"}
        for entry in reversed(found)
    ]


def _entry(part: Tag) -> Iterator[dict[str, str]]:
    part.extract()
    if heading := part.select_one("h1, h2, h3, h4, h5, h6, dt[id]"):
        anchor = str(part.get("id") or heading["id"])
        title = anchor if heading.name == "dt" else _text(heading.extract())
        code = " ".join(_text(block.extract()) for block in part.select("pre"))
        # A lesson prints a term in bold where it defines it.
        terms = " | ".join(map(_text, part.select("strong")))
        yield {"address": anchor, "title": title, "text": _text(part), "code": code, "terms": terms}


def _text(element: Tag) -> str:
    return " ".join(element.text.split())
