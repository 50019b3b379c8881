"""Building a small deck and a small tutorial."""

import re
from base64 import b64encode

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lmteach import LmteachError
from lmteach.classroom.slides.command import Source, execute, slides


def cell(make, source, slide_type="-", *tags):
    return make(source, metadata={"slideshow": {"slide_type": slide_type}, "tags": list(tags)})


def text(*arguments):
    return cell(new_markdown_cell, *arguments)


def code(*arguments):
    return cell(new_code_cell, *arguments)


CELLS = [
    code("private = 'SKIPPED'\nprint(private)", "skip"),
    text("## The slope is $\\hat\\beta_1$\n\n<!-- COMMENT -->", "slide", "poll"),
    text(r"A fragment: $$\begin{aligned} a \\[0.5em] b \end{aligned} \tag{5.1}$$", "fragment"),
    text("ANSWER in words", "-", "answer"),
    code("print('ANSWER' + ' from code')", "-", "Answer"),
    text("NOTE to self", "notes"),
    text("## ANSWER on a slide of its own", "slide", "answer"),
    text("ANSWER continued"),
    text("## Output", "slide"),
    code("print('<b> &')", "-", "hide-input"),
]


def save(root, name, cells):
    (root / name).parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=cells), root / name)


def build(root, *chapters):
    return list(slides(root, root / "slides", chapters))


def page(root, name):
    """A built page without its embedded files."""
    return re.sub(r"base64,[\w+/=]+", "", (root / "slides" / name).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("kit")
    slider = '# Figure: A "moving"\n# point.\nimport lmteach as lt\nlt.plot.sliders.outlier()'
    save(root, "lectures/05_lm.ipynb", [*CELLS, code(slider)])
    save(root, "tutorials/07_sheet.ipynb", CELLS)
    build(root)
    return root


@pytest.mark.parametrize("name", ["lectures/05_lm.html", "tutorials/07_sheet.html"])
def test_only_the_teacher_gets_notes_and_answers(built, name):
    teacher, student = page(built, f"teacher/{name}"), page(built, f"students/{name}")
    for private in ["ANSWER in words", "ANSWER from code", "ANSWER continued", "NOTE"]:
        assert private in teacher
    assert not re.search("ANSWER|NOTE|<script", student)
    assert "A fragment" in student
    assert not re.search("SKIPPED|COMMENT", teacher + student)


def test_a_deck_is_typeset_and_needs_no_other_file(built):
    deck = page(built, "teacher/lectures/05_lm.html")
    assert "<mover" in deck
    assert "<mi>b</mi>" in deck
    assert "<mn>0.5</mn>" not in deck
    assert "<pre>&lt;b&gt; &amp;</pre>" in deck
    assert set(re.findall(r'(?:src="|href="|url\()(\w+):', deck)) == {"data"}


def test_a_slider_has_a_still_with_its_description(built):
    deck = page(built, "teacher/lectures/05_lm.html")
    assert 'alt="A &#34;moving&#34; point."' in deck
    assert "# Figure" not in deck


@pytest.mark.parametrize("name", ["5", "05", "05_lm", "lectures/05_lm.ipynb"])
def test_a_chapter_is_named_by_its_number_or_its_file(built, name):
    assert build(built, name)[0] == "Built: 0. Unchanged: 1."


def test_an_unknown_chapter_is_refused_with_those_that_exist(built):
    with pytest.raises(LmteachError, match=r"no lecture or tutorial for 1-5.*05_lm"):
        build(built, "5", "1-5")


def test_a_folder_with_no_lectures_is_told_how_to_get_them(tmp_path):
    with pytest.raises(LmteachError, match="course init"):
        build(tmp_path)


def test_a_fault_names_its_slide_keeps_the_last_pages_and_stops_no_other_deck(
    tmp_path, monkeypatch
):
    def run_if_it_has_code(notebook, folder):  # A kernel takes a second to start.
        has_code = any(cell.cell_type == "code" for cell in notebook.cells[1:])
        return execute(notebook, folder) if has_code else []

    monkeypatch.setattr("lmteach.classroom.slides.command.execute", run_if_it_has_code)
    good = [text("## One", "slide"), text("## Two", "slide")]
    save(tmp_path, "lectures/01_a.ipynb", good)
    build(tmp_path)
    before = page(tmp_path, "teacher/lectures/01_a.html")
    save(tmp_path, "lectures/01_a.ipynb", [*good, code("1 / 0")])
    save(tmp_path, "lectures/02_b.ipynb", [text("## TeX\n\n$\\nosuch$", "slide")])
    save(tmp_path, "lectures/03_c.ipynb", good)
    (tmp_path / "lectures/04_d.ipynb").write_text("not a notebook")
    with pytest.raises(LmteachError) as refusal:
        build(tmp_path)
    assert '01_a.ipynb: Slide 2 ("Two"), cell 3, failed. ZeroDivisionError' in str(refusal.value)
    assert re.search(r'02_b.ipynb: Slide 1 \("TeX"\).*nosuch', str(refusal.value))
    assert "04_d.ipynb: This is not a valid notebook" in str(refusal.value)
    assert page(tmp_path, "teacher/lectures/01_a.html") == before
    assert "Two" in page(tmp_path, "students/lectures/03_c.html")


def test_a_deck_is_built_again_when_a_file_beside_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("lmteach.classroom.slides.command.execute", lambda notebook, folder: [])
    save(tmp_path, "lectures/01_a.ipynb", [text("![A map](map.png)", "slide")])
    for content in [b"first term", b"second term"]:
        (tmp_path / "lectures/map.png").write_bytes(content)
        assert "Built: 1. Unchanged: 0." in build(tmp_path)
        assert b64encode(content) in (tmp_path / "slides/students/lectures/01_a.html").read_bytes()


def handout(root, *cells):
    return Source(root / "lectures/01_a.ipynb", list(cells)).page(False, "")


def test_a_pasted_picture_and_a_file_are_held_in_the_page(tmp_path):
    (tmp_path / "lectures").mkdir()
    (tmp_path / "lectures/my map.png").write_bytes(b"map")
    slide = text("## Two\n\n![a](attachment:a.png) ![b](my%20map.png)", "slide")
    slide.attachments = {"a.png": {"image/png": "AAAA"}}
    assert re.findall(r'<img src="(.*?)"', handout(tmp_path, slide)) == [
        "data:image/png;base64,AAAA",
        "data:image/png;base64,bWFw",
    ]


@pytest.mark.parametrize("name", ["attachment:lost.png", "lost.png", "../outside.png"])
def test_a_missing_picture_names_its_slide(tmp_path, name):
    (tmp_path / "outside.png").write_bytes(b"map")
    with pytest.raises(LmteachError, match=rf'Slide 1 \("Map"\).*picture {name} is missing'):
        handout(tmp_path, text(f"## Map\n\n![a]({name})", "slide"))


@pytest.mark.parametrize(("kind", "data"), [("jpeg", "PHN2Zy8+"), ("svg+xml", "<svg/>")])
def test_an_output_may_be_a_photograph_or_a_drawing(tmp_path, kind, data):
    drawn = code("picture", "slide")
    drawn.outputs = [new_output("display_data", {f"image/{kind}": data, "text/plain": "object"})]
    assert f'<img src="data:image/{kind};base64,PHN2Zy8+"' in handout(tmp_path, drawn)


def test_a_word_in_a_formula_is_an_operand_so_that_operators_keep_their_space(tmp_path):
    html = handout(tmp_path, text(r"$\text{TSS} - \text{RSS}$", "slide"))
    assert re.findall(r'<mi mathvariant="normal">(\w+)</mi>', html) == ["TSS", "RSS"]
    assert "<mtext" not in html
