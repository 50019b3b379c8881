"""Papers, keys and marking sheets as PDF. papers.typ has their layout."""

import hashlib
import math
import shutil
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
import typst

from lmteach.classroom.exam.question import Question, blamed_on, worth
from lmteach.classroom.exam.typst_source import as_typst, from_markdown, inline, string
from lmteach.display.blocks import Bullets, Page, Picture
from lmteach.display.markup import remark, strong
from lmteach.display.text import cell_text
from lmteach.errors import LmteachError
from lmteach.practice.drawn import how_to_round

LAYOUT = (files(__package__) / "papers.typ").read_text("utf-8")
PRINT_DPI = 200
MINUTES_FOR_A_POINT = 2
_INSTRUCTIONS = "Write each number or letter in its box, and show your working."


class Paper(NamedTuple):
    """One student's questions."""

    id: str
    name: str
    questions: Sequence[Question]


class Press:
    """Typesets one exam's documents. `scratch` is an empty folder for their figures and font."""

    def __init__(self, title: str, formulas: str, scratch: Path) -> None:
        self._title, self._scratch = title, scratch
        self._sheet = f"#formula-sheet[{from_markdown(formulas)}]" if formulas else ""
        # This font adds Arabic, Hebrew and more to Typst's own, on any computer. It is copied, as
        # its folder also has a font that would print every missing letter as a box.
        shutil.copy(Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), scratch)
        fonts = typst.Fonts(font_paths=[scratch])
        self._compiler = typst.Compiler(root=scratch, font_paths=fonts)
        self._in_fonts: dict[str, bool] = {}

    def papers(self, *papers: Paper) -> bytes:
        """What the students are handed."""
        booklets = []
        for place, paper in enumerate(papers):
            asked = [self._asked(n, x) for n, x in enumerate(paper.questions, 1)]
            rules = f"{_INSTRUCTIONS} {how_to_round(*(x.drawn for x in paper.questions))}"
            body = [inline(strong(total(paper.questions))), inline(rules), *asked]
            booklets.append(self._booklet(place, self._title, paper, [*body, self._sheet]))
        return self._pdf(booklets)

    def key(self, paper: Paper) -> bytes:
        """A paper's answers, and then each question with its worked solution and mistakes."""
        solved = [self._solved(f"Question {n}", x) for n, x in enumerate(paper.questions, 1)]
        body = [inline(strong(total(paper.questions))), _answers(paper), *solved]
        return self._pdf([self._booklet(0, f"{self._title}: key", paper, body)])

    def marking_sheet(self, *papers: Paper) -> bytes:
        """Everyone's numbers and letters, a few lines each. The keys have the mark schemes."""
        rows = [f"#marking({self._who(paper)})[{_answers(paper)}]" for paper in papers]
        return self._pdf([f"#heading({string(f'{self._title}: answers')})", *rows])

    def schemes(self, pools: Sequence[Sequence[Question]]) -> bytes:
        """Each variant of each written question, with its model answer and its scheme."""
        solved = [
            self._solved(f"Question {number}, variant {variant}", question)
            for number, pool in enumerate(pools, 1)
            for variant, question in enumerate(pool, 1)
            if question.scheme
        ]
        return self._pdf([f"#heading({string(f'{self._title}: mark schemes')})", *solved])

    def formula_sheet(self) -> bytes:
        return self._pdf([self._sheet])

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
        titles = ["Answer, as one letter"] if question.options else question.box_titles()
        boxes = "".join(f"[{inline(remark(title, maths=True))}], " for title in titles)
        sort = "written" if question.scheme else "choice" if question.options else "numbers"
        body = self._text(question, [])
        return f'#question("Question {number}", {question.points}, "{sort}", ({boxes}))[\n{body}\n]'

    def _solved(self, title: str, question: Question) -> str:
        heading = strong("Model answer" if question.scheme else "Solution")
        page = [heading, *question.solution, *question.scheme]
        if accepted := "; ".join(question.accepted()):
            page.append(remark(f"Accept: {accepted}."))
        if mistakes := [remark(f"{shown} → {why}") for shown, why in question.mistakes()]:
            page += [strong("Recognised mistakes"), Bullets(mistakes)]
        title = string(f"{title} ({question.kind.id})")
        return f"#titled({title}, {question.points})[\n{self._text(question, page)}\n]"

    def _text(self, question: Question, after: Page) -> str:
        with blamed_on(question.kind):
            # An option that is only a letter names a figure's panel, and needs no line.
            worded = [text for k, text in question.options.items() if cell_text(text) != f"({k})"]
            options = "".join(f"[{inline(text)}], " for text in worded)
            before, later = (as_typst(page, self._saved) for page in (question.text, after))
            return f"{before}\n\n#options({options})\n\n{later}"

    def _saved(self, picture: Picture) -> str:
        with mpl.rc_context({"savefig.dpi": PRINT_DPI}):
            png = picture.png()
        path = self._scratch / f"{hashlib.sha256(png).hexdigest()[:24]}.png"
        path.write_bytes(png)
        return f"/{path.name}"

    def _pdf(self, body: Sequence[str]) -> bytes:
        source = "\n\n".join([LAYOUT, *body])
        if letters := self.lacks(source):
            raise LmteachError(f"No font on this computer has {letters}. Install one that does.")
        try:
            pdf = self._compiler.compile(source.encode())
        except typst.TypstError as error:
            raise LmteachError(f"Typst could not set the exam: {error.message}") from None
        assert isinstance(pdf, bytes)
        return pdf


def total(questions: Sequence[Question]) -> str:
    """The exam's points and its suggested time, if it states points."""
    points = sum(question.points for question in questions)
    minutes = 5 * math.ceil(points * MINUTES_FOR_A_POINT / 5)
    return f"Total: {worth(points)}. Suggested time: {minutes} minutes." if points else ""


def _answers(paper: Paper) -> str:
    cells = []
    for question in paper.questions:
        shown = "see the key" if question.scheme else question.drawn.shown_answer
        # An option's letter is enough to mark by.
        cells.append(f"([{inline(shown[:3] if question.options else shown)}], {question.points})")
    return f"#answers({', '.join(cells)})"
