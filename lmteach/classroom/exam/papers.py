"""Papers, keys and marking sheets as PDF. papers.typ has their layout."""

import hashlib
import shutil
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
import typst

from lmteach.classroom.exam.own_questions import blamed_on
from lmteach.classroom.exam.question import HOW_TO_ROUND, Question
from lmteach.classroom.exam.typst_maths import string
from lmteach.classroom.exam.typst_page import PRELUDE, as_typst, inline
from lmteach.display.blocks import Bullets, Page, Picture
from lmteach.display.markup import remark, strong
from lmteach.display.text import cell_text
from lmteach.errors import LmteachError

PRINT_DPI = 200
_INSTRUCTIONS = f"Write each answer in its box, and your working below it. {HOW_TO_ROUND}"


class Paper(NamedTuple):
    """One student's questions. `lost` has the ids of those that were once printed differently."""

    id: str
    name: str
    questions: Sequence[Question]
    lost: Sequence[str] = ()


class Press:
    """Typesets one exam's documents. `scratch` is an empty folder for their figures and font."""

    def __init__(self, title: str, scratch: Path) -> None:
        self._title, self._scratch = title, scratch
        # This font adds Arabic, Hebrew and more to Typst's own, on any computer. It is taken from
        # its folder, where another font would stand in for every missing letter with a box.
        shutil.copy(Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), scratch)
        fonts = typst.Fonts(font_paths=[scratch])
        self._compiler = typst.Compiler(root=scratch, font_paths=fonts)
        self._layout = PRELUDE + (files(__package__) / "papers.typ").read_text("utf-8")
        self._in_fonts: dict[str, bool] = {}

    def papers(self, papers: Sequence[Paper]) -> bytes:
        """What the students are handed."""
        booklets = []
        for place, paper in enumerate(papers):
            asked = [self._asked(n, x) for n, x in enumerate(paper.questions, 1)]
            booklets += [self._booklet(place, self._title, paper, [inline(_INSTRUCTIONS), *asked])]
        return self._pdf(booklets)

    def key(self, paper: Paper) -> bytes:
        """A paper's answers, and then each question with its worked solution and mistakes."""
        solved = [self._solved(n, x) for n, x in enumerate(paper.questions, 1)]
        return self._pdf(
            [self._booklet(0, f"{self._title}: key", paper, [_answers(paper), *solved])]
        )

    def marking_sheet(self, papers: Sequence[Paper]) -> bytes:
        """Everyone's answers, a few lines each."""
        entries = [f"#marking({self._who(paper)})[{_answers(paper)}]" for paper in papers]
        return self._pdf([f"#heading({string(f'{self._title}: answers')})", *entries])

    def lacks(self, text: str) -> str:
        """The letters of `text` that no font on this computer has."""
        letters = [letter for letter in dict.fromkeys(text) if not letter.isascii()]
        for letter in set(letters).difference(self._in_fonts):
            # An ordinary PDF would show an empty box, but an archival one refuses to.
            dated = "#set document(date: datetime(year: 2000, month: 1, day: 1))"
            try:
                source = f"{dated}\n#text({string(letter)})".encode()
                self._compiler.compile(source, pdf_standards="a-2b")
                self._in_fonts[letter] = True
            except typst.TypstError:
                self._in_fonts[letter] = False
        return "".join(letter for letter in letters if not self._in_fonts[letter])

    def _who(self, paper: Paper) -> str:
        return f"{string('' if self.lacks(paper.name) else paper.name)}, {string(paper.id)}"

    def _booklet(self, place: int, title: str, paper: Paper, body: Sequence[str]) -> str:
        return "\n\n".join([f"#booklet({place}, {string(title)}, {self._who(paper)})[", *body, "]"])

    def _asked(self, number: int, question: Question) -> str:
        body = self._text(question, [])
        return f'#question("Question {number}", {len(question.values)})[\n{body}\n]'

    def _solved(self, number: int, question: Question) -> str:
        page = [strong("Solution"), *question.solution]
        if mistakes := [remark(f"{shown} → {why}") for shown, why in question.mistakes()]:
            page += [strong("Recognised mistakes"), Bullets(mistakes)]
        title = string(f"Question {number} ({question.kind.id})")
        return f"#titled({title})[\n{self._text(question, page)}\n]"

    def _text(self, question: Question, after: Page) -> str:
        with blamed_on(question.kind):
            # An option that is only a letter names a figure's panel, and needs no line.
            worded = [x.text for x in question.options if cell_text(x.text) != f"({x.letter})"]
            options = "".join(f"[{inline(text)}], " for text in worded)
            before, later = (as_typst(page, self._saved) for page in (question.text, after))
            return self._printable(f"{before}\n\n#options({options})\n\n{later}")

    def _printable(self, source: str) -> str:
        if letters := self.lacks(source):
            raise LmteachError(f"No font on this computer has {letters}. Install one that does.")
        return source

    def _saved(self, picture: Picture) -> str:
        with mpl.rc_context({"savefig.dpi": PRINT_DPI}):
            png = picture.png()
        path = self._scratch / f"{hashlib.sha256(png).hexdigest()[:24]}.png"
        if not path.exists():
            path.write_bytes(png)
        return f"/{path.name}"

    def _pdf(self, body: Sequence[str]) -> bytes:
        source = self._printable("\n\n".join([self._layout, *body]))
        try:
            pdf = self._compiler.compile(source.encode())
        except typst.TypstError as error:
            raise LmteachError(f"Typst could not set the exam: {error.message}") from None
        assert isinstance(pdf, bytes)
        return pdf


def _answers(paper: Paper) -> str:
    # An option's letter is enough to mark by.
    shown = [x.shown_answer[:3] if x.options else x.shown_answer for x in paper.questions]
    return f"#answers({', '.join(f'[{inline(x)}]' for x in shown)})"
