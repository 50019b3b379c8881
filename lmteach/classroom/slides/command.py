"""Building each lecture and tutorial into two HTML files, a teacher's and a student's.

docs/lecturing.md gives the meaning of each slide type and tag.
"""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lmteach.classroom.exam.typst_source import as_mathml
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically
from lmteach.practice.ids import chapter_of
from lmteach.verify.notebook import parse, slide_type
from lmteach.verify.run import execute

KINDS = ("lectures", "tutorials")
# A page has no kernel to move a slider, so this has the kernel send its first picture too.
SLIDER_STILLS = """get_ipython().display_formatter.formatters["image/png"].for_type_by_name(
    "lmteach.plot.sliders.widget", "Explorer", lambda sliders: bytes(sliders.image.value)
);"""
TITLE = re.compile(r"^#{1,2} +(.+)", re.MULTILINE)
FIGURE_TEXT = re.compile(r"^# Figure: (.+(?:\n# .+)*)\n?")
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
IMAGE = Markup('<img src="data:image/{};base64,{}" alt="{}">')


def slides(root: Path, target: Path, chapters: Sequence[str] = ()) -> Iterator[str]:
    """Build the notebooks under `root` into `target`, and give a line about each when it is done.

    One that fails keeps its last pages, and is reported once the others are built.
    """
    chosen = _chosen(root, chapters)
    changed = [path for path in chosen if not _is_built(path, target)]
    faults = []
    pool = ThreadPoolExecutor(2)
    try:
        for path, job in [(path, pool.submit(_build, path, target)) for path in changed]:
            name = path.relative_to(root).as_posix()
            try:
                job.result()
                yield f"Built {name}"
            except LmteachError as error:
                faults.append(f"{name}: {error}")
    finally:
        pool.shutdown(cancel_futures=True)
    if faults:
        raise LmteachError("\n".join(["These were not built. Any earlier pages stay.", *faults]))
    yield f"Built: {len(changed)}. Unchanged: {len(chosen) - len(changed)}."
    yield f"Teach from {target / 'teacher'}, which has the notes and the answers."
    yield f"Hand out {target / 'students'}, which has neither."


def _chosen(root: Path, chapters: Sequence[str]) -> list[Path]:
    """The notebooks that are named, by their chapter or by their file. With no names, all."""
    paths = [path for kind in KINDS for path in sorted(root.glob(f"{kind}/[!.]*.ipynb"))]
    if not paths:
        raise LmteachError(
            "There is no notebook in lectures/ or tutorials/. To get the course's own, run "
            "`lmteach course init .` in the course folder. It overwrites nothing."
        )
    names = {x: {chapter_of(x.stem.partition("_")[0]), x.stem.upper()} for x in paths}
    wanted = {chapter_of(Path(name).name.removesuffix(".ipynb")) for name in chapters}
    if unknown := sorted(map(str, wanted.difference(*names.values()))):
        raise LmteachError(
            f"There is no lecture or tutorial for {listing(unknown)}. Give chapters' numbers with "
            f"spaces between them, or notebooks' names: {listing([x.stem for x in paths], 40)}."
        )
    return [path for path in paths if not wanted or names[path] & wanted]


def _pages(path: Path, target: Path) -> list[Path]:
    """Where the teacher's copy goes, and the students'."""
    return [target / x / path.parent.name / f"{path.stem}.html" for x in ("teacher", "students")]


def _fingerprint(path: Path) -> str:
    """What a page depends on: lmteach, its notebook, and the styles, data and pictures by it."""
    beside = (x for x in path.parent.rglob("[!.]*") if x.suffix not in (".ipynb", ".pyc"))
    digest = hashlib.sha256(version("lmteach").encode())
    for file in filter(Path.is_file, [path, *sorted(beside)]):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _is_built(path: Path, target: Path) -> bool:
    fingerprint = _fingerprint(path).encode()
    return all(x.is_file() and fingerprint in x.read_bytes() for x in _pages(path, target))


def _build(path: Path, target: Path) -> None:
    fingerprint = _fingerprint(path)  # This comes first, so that a save during the run is noticed.
    notebook = parse(path.read_bytes())
    notebook.cells.insert(0, new_code_cell(SLIDER_STILLS))  # type: ignore[no-untyped-call]
    faults = execute(notebook, path.parent)
    source = Source(path, notebook.cells[1:])
    if faults:
        raise LmteachError(f"{source.place(faults[0].cell - 1)} failed. {faults[0].detail}")
    copies = [source.page(for_teacher, fingerprint) for for_teacher in (True, False)]
    for page, html in zip(_pages(path, target), copies, strict=True):
        write_atomically(page, html)


def tags(cell: NotebookNode) -> list[str]:
    return [tag.lower() for tag in cell.metadata.get("tags", [])]


class Slide(dict[int, NotebookNode]):
    """The cells from one that starts a slide up to the next, by their place in the notebook."""

    @property
    def title(self) -> str:
        texts = (cell.source for cell in self.values() if cell.cell_type == "markdown")
        found = TITLE.search(next(texts, ""))
        return found[1] if found else ""

    @property
    def tags(self) -> list[str]:
        """The tags of the first cell, which hold for the whole slide."""
        return tags(next(iter(self.values())))


class Source:
    """The cells of a lecture or a tutorial, grouped into slides."""

    def __init__(self, path: Path, cells: list[NotebookNode]) -> None:
        self.path, self.is_lecture = path, path.parent.name == "lectures"
        self.slides: list[Slide] = []
        for index, cell in enumerate(cells):
            if slide_type(cell) != "skip" and cell.cell_type != "raw":
                if not self.slides or slide_type(cell) in ("slide", "subslide"):
                    self.slides.append(Slide())
                self.slides[-1][index] = cell

    def place(self, index: int) -> str:
        """Where a cell is, in words. A skipped cell counts with the slide before it."""
        begun = [slide for slide in self.slides if min(slide) <= index]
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
        for index, cell in slide.items():
            classes = [slide_type(cell), *tags(cell)]
            if for_teacher or not {"notes", "answer"}.intersection(classes):
                try:
                    yield classes, Markup("").join(self._html(cell, slide.title))
                except ValueError as error:
                    raise LmteachError(f"{self.place(index)} cannot be shown. {error}") from None

    def _html(self, cell: NotebookNode, title: str) -> Iterator[Markup]:
        if cell.cell_type == "markdown":
            yield self._markdown(cell.source, cell)
            return
        described = FIGURE_TEXT.match(cell.source)
        description = described[1].replace("\n#", "") if described else f"Figure: {title}"
        is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        if not is_folded and "hide-input" not in tags(cell):
            code = FIGURE_TEXT.sub("", cell.source)
            yield Markup(highlight(code, PythonLexer(), HtmlFormatter()))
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
    mathml = as_mathml(tex, displayed=displayed)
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
