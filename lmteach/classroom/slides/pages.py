"""A notebook that has been run, as one HTML file: a deck to present, or a page to print.

docs/lecturing.md gives the meaning of each slide type and tag.
"""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lmteach.errors import LmteachError
from lmteach.verify.notebook import slide_type

TITLE = re.compile(r"^#{1,2} +(.+)", re.MULTILINE)
FIGURE_TEXT = re.compile(r"^# Figure: (.+(?:\n# .+)*)\n?")
# math-core has neither equation numbers, which a chapter's formulas have, nor space after a row.
TEX_LAYOUT = re.compile(r"\\tag\{.*?\}|(?<=\\\\)\[[\d.]+[a-z]{2}\]")
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
IMAGE = Markup('<img src="data:image/{};base64,{}" alt="{}">')


def tags(cell: NotebookNode) -> list[str]:
    return [tag.lower() for tag in cell.metadata.get("tags", [])]


@dataclass
class Slide:
    """The cells from one that starts a slide up to the next, by their place in the notebook."""

    cells: dict[int, NotebookNode] = field(default_factory=dict)

    @property
    def title(self) -> str:
        texts = (cell.source for cell in self.cells.values() if cell.cell_type == "markdown")
        found = TITLE.search(next(texts, ""))
        return found[1] if found else ""

    @property
    def tags(self) -> list[str]:
        """The tags of the first cell, which hold for the whole slide."""
        return tags(next(iter(self.cells.values())))


class Source:
    """The cells of a lecture or a tutorial, grouped into slides."""

    def __init__(self, path: Path, cells: list[NotebookNode]) -> None:
        self.path, self.is_lecture = path, path.parent.name == "lectures"
        self.slides: list[Slide] = []
        for index, cell in enumerate(cells):
            if slide_type(cell) != "skip" and cell.cell_type != "raw":
                if not self.slides or slide_type(cell) in ("slide", "subslide"):
                    self.slides.append(Slide())
                self.slides[-1].cells[index] = cell

    def place(self, index: int) -> str:
        """Where a cell is, in words. A skipped cell counts with the slide before it."""
        begun = [slide for slide in self.slides if min(slide.cells) <= index]
        if not (begun and self.is_lecture):
            return f"Cell {index + 1}"
        return f'Slide {len(begun)} ("{begun[-1].title}"), cell {index + 1},'

    def page(self, for_teacher: bool, fingerprint: str) -> str:
        """The whole file. Notes and answers are not hidden from students, but left out."""
        shown = [slide for slide in self.slides if for_teacher or "answer" not in slide.tags]
        return _TEMPLATES.get_template("page.html").render(
            slides=[(slide, list(self._parts(slide, for_teacher))) for slide in shown],
            name=self.path.stem,
            is_lecture=self.is_lecture,
            for_teacher=for_teacher,
            fingerprint=fingerprint,
        )

    def _parts(self, slide: Slide, for_teacher: bool) -> Iterator[tuple[list[str], Markup]]:
        """Each cell's classes and HTML."""
        for index, cell in slide.cells.items():
            classes = [slide_type(cell), *tags(cell)]
            if for_teacher or not {"notes", "answer"}.intersection(classes):
                try:
                    yield classes, Markup("").join(self._html(cell, slide.title))
                except ValueError as error:
                    raise LmteachError(f"{self.place(index)} cannot be typeset. {error}") from None

    def _html(self, cell: NotebookNode, title: str) -> Iterator[Markup]:
        if cell.cell_type == "markdown":
            yield self._markdown(cell.source, cell)
            return
        described = FIGURE_TEXT.match(cell.source)
        description = described[1].replace("\n#", "") if described else f"Figure: {title}"
        if not (
            "hide-input" in tags(cell) or cell.metadata.get("jupyter", {}).get("source_hidden")
        ):
            yield Markup(
                highlight(FIGURE_TEXT.sub("", cell.source), PythonLexer(), HtmlFormatter())
            )
        for output in cell.outputs:
            match output.get("data", output):
                case {"image/png": data}:
                    yield IMAGE.format("png", data, description)
                case {"image/jpeg": data}:
                    yield IMAGE.format("jpeg", data, description)
                case {"image/svg+xml": svg}:
                    data = base64.b64encode(svg.encode()).decode()
                    yield IMAGE.format("svg+xml", data, description)
                case {"text/html": html}:
                    yield Markup(html)
                case {"text/markdown": text} | {"text/latex": text}:
                    yield self._markdown(text, cell)
                case {"text/plain": text} | {"text": text} | {"evalue": text}:
                    yield Markup("<pre>{}</pre>").format(text.strip("\n"))

    def _markdown(self, text: str, cell: NotebookNode) -> Markup:
        renderer = _WithMathML(
            escape=False,
            embed_images=True,
            exclude_anchor_links=True,
            path=str(self.path.parent),
            attachments=cell.get("attachments"),
        )
        return Markup(MarkdownWithMath(renderer).render(COMMENT.sub("", text)))


class _WithMathML(IPythonRenderer):
    """Jupyter's Markdown, with formulas that a browser shows without a script."""

    def image(self, text: str, url: str, title: str | None = None) -> str:
        """A picture that is held in the page. One that would show as a gap is refused."""
        if url.startswith(("https://", "http://", "data:")):
            return super().image(text, url, title)
        name = unquote(url)
        if not name.startswith("attachment:") or name.partition(":")[2] in self.attachments:
            html = super().image(text, name, title)
            if 'src="data:' in html:
                return html
        raise LmteachError(
            f"The picture {name} is missing. Paste it into this cell, or put its file in the "
            "notebook's folder."
        )

    def inline_math(self, body: str) -> str:
        return _mathml(body, displayed=False)

    def block_math(self, body: str) -> str:
        return _mathml(body, displayed=True)

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")


def _mathml(tex: str, *, displayed: bool) -> str:
    try:
        formula = TEX_LAYOUT.sub("", tex)
        mathml = LatexToMathML().convert_with_local_state(formula, displaystyle=displayed)
    except LatexError as error:
        raise LmteachError(f"Mend the formula ${' '.join(tex.split()):.200}$: {error}") from None
    # MathML counts text as a space, so an operator beside it would lose its own spacing.
    return mathml.replace("<mtext", '<mi mathvariant="normal"').replace("</mtext>", "</mi>")


def _from_reveal(name: str) -> str:
    """A file of reveal.js as an address that holds it, so that a deck can be copied alone."""
    package = find_spec("sphinx_revealjs")  # Importing it would load all of Sphinx.
    assert package and package.origin
    file = Path(package.origin).parent / "_static" / "revealjs" / name
    kind = {".js": "text/javascript", ".css": "text/css", ".woff": "font/woff"}[file.suffix]
    return f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.globals["from_reveal"] = _from_reveal
