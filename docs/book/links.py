"""Links to a section of a chapter, which Jupyter, MyST and the built page each name differently."""

import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from docutils.nodes import make_id

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
JUPYTER_LINK = re.compile(r"(\]\((?:[\w./-]+\.ipynb)?#)([^\s)]+)(?=\))")
REREAD = re.compile(r"(?<=Reread )“(.+?)” in (?:chapter|appendix) (\w+)")


def with_book_anchors(markdown: str) -> str:
    """Markdown whose links such as `#Matrix-products` have MyST's anchors, which it checks."""

    def relinked(link: re.Match[str]) -> str:
        return link[1] + re.sub(r"[^\w-]", "", unquote(link[2]).lower())

    return JUPYTER_LINK.sub(relinked, markdown)


def with_reread_link(html: str) -> str:
    """A verdict in which the section to reread is a link, from any page of notebooks/ or docs/."""

    def link(found: re.Match[str]) -> str:
        heading = unescape(re.sub(r"</?code>", "", found[1]))
        chapter = next(NOTEBOOKS.glob(f"{found[2]}_*.ipynb")).stem
        return f'<a href="../notebooks/{chapter}.html#{make_id(heading)}">{found[0]}</a>'

    return REREAD.sub(link, html)
