"""What the feedback and the overview say."""

import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell

from lmteach.classroom.course import Course
from lmteach.classroom.grade import grade
from lmteach.classroom.pages.typeset import typeset
from lmteach.classroom.release import release

from ..school import (
    answered,
    cell,
    comment_in_formgrader,
    feedback,
    gradebook,
    hand_in,
    mark_in_formgrader,
    sheet,
    small_master,
)

MADE_UP = "cell-344e5d0c9a71b2f8"


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    root = shutil.copytree(released, tmp_path_factory.mktemp("pages") / "course")
    master = small_master()
    cell(master, "double").metadata.nbgrader.grade_id = MADE_UP
    master.cells.insert(4, new_markdown_cell("## 2. Twice as much"))
    master.cells.insert(2, new_markdown_cell("## 1. Centre and spread"))
    nbformat.write(master, root / "source/small/small.ipynb")
    release(Course(root), "small")
    slip = "mean = data.x.mean()\nsd = data.x.std(ddof=0)"
    hand_in(root, "ann", answered(root, centre_answer=slip))
    hand_in(root, "007", answered(root))
    grade(Course(root), "small", sandbox=False)
    mark_in_formgrader(root, "ann", "centre", 3.5)
    comment_in_formgrader(root, "ann", "centre_answer", "Divide by **$n - 1$**.")
    settings = root / "lmteach.toml"
    settings.write_text(settings.read_text().replace("pass_percent = 50", "pass_percent = 65"))
    with gradebook(root) as book:
        book.update_or_create_assignment("small", duedate="2030-01-01 00:00:00 UTC")
    hand_in(root, "007", b"2030-01-01 05:30:00 +0300", "timestamp.txt")
    grade(Course(root), "small", sandbox=False)
    return root


def text_under(page, heading):
    start = next(h for h in BeautifulSoup(page, "html.parser")("h2") if heading in h.text)
    section = page.split(start.decode_contents().partition("<")[0], 1)[1].partition("<h2>")[0]
    return " ".join(BeautifulSoup(section, "html.parser").text.split())


def test_a_comment_and_an_override_stand_under_their_question(graded):
    page = feedback(graded, "ann")
    section = text_under(page, "1. Centre and spread")
    assert "your marker gave 3.5 in place of the automatic 3." in section
    assert "Divide by n−1." in section
    assert "<strong><span" in page
    assert "overridden" not in text_under(page, "2. Twice as much")


def test_the_overview_says_who_is_under_the_pass_mark_and_who_made_each_mistake(graded):
    page = (graded / "grades/small/overview.html").read_text("utf-8")
    mistakes = text_under(page, "Recognised mistakes")
    assert "1. Centre and spread" in mistakes
    assert "You divided by n. 1: <b>ann</b> (ann)" in mistakes
    assert "007" not in mistakes
    assert text_under(page, "pass mark of 5.85") == "<b>ann</b> (ann): 5.5 so far."
    assert "1. Centre and spread 0 1 1 0 2. Twice as much 0 0 2 0" in text_under(page, "missed")
    assert text_under(page, "Late") == "<b>007</b> (007): 2.5 hours."


def test_no_question_goes_by_a_made_up_id(graded):
    assert sheet(graded)["ann"]["question_2"] == "2"
    for path in [*graded.glob("feedback/*/*/*.html"), *graded.glob("grades/small/*.*")]:
        assert MADE_UP not in path.read_text("utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        r"$\text{<script>alert(1)</script>}$",
        r"$$\nonsense{<script>}$$",
        r"$\href{javascript:alert(1)}{x}$",
        "[x](javascript:alert(1))",
        "![x](https://example.org/x.png)",
        "<img src=x onerror=alert(1)>",
    ],
)
def test_a_comment_runs_and_fetches_nothing(text):
    page = BeautifulSoup(typeset(text), "html.parser")
    assert not page(["script", "img"])
    assert not any("javascript" in tag["href"] for tag in page(href=True))


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{a}{b}$",
        r"Use \(\frac{a}{b}\) here.",
        r"Use \\(\frac{a}{b}\\) here.",
        "\\[\n\\frac{a}{b}\n\\]",
        r"$ \frac{a}{b} $",
        r"Use $$ \frac{a}{b} $$ here.",
        "$$\n\\frac{a}{b}\n$$",
        "\\begin{align}\nx &= \\frac{a}{b}\n\\end{align}",
    ],
)
def test_maths_as_jupyter_takes_it(text):
    assert "<mfrac>" in typeset(text)


def test_brackets_in_code_are_not_maths():
    assert typeset(r"`\(x\)`") == r"<p><code>\(x\)</code></p>"
