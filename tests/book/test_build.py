"""A small book, built from a repository of its own, with empty files for its libraries."""

import base64
import doctest
import io
import json
import re
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import lmteach as lt
from lmteach.practice import catalogue

pytestmark = pytest.mark.filterwarnings("ignore:.*Check CHANGES for Sphinx API")

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
QUICK = ("00", "02", "07", "A_")
CAPTION = r"**Figure 1.1.** The `y_hat` line, with slope $\hat\beta_1 \le 2$ & *more*."
STUDYING = "# Studying\n\n[Code](../src/solve.py), [all](../src/), [one](../notebooks/01_one.ipynb)"


def output(result):
    return new_output("display_data", {"text/html": result._repr_html_()})


def repository_in(root, caption=CAPTION, studying=STUDYING):
    image = io.BytesIO()
    plt.imsave(image, np.eye(2), format="png")
    figure = new_output("display_data", {"image/png": base64.b64encode(image.getvalue()).decode()})
    markdown = lt.explain(lt.lm("dist ~ speed", lt.load("cars")).summary())._repr_markdown_()
    explanation = new_output("display_data", {"text/markdown": markdown})
    cells = [
        new_markdown_cell("# 1. One\n\n## Two Figures"),
        new_code_cell("raise SystemExit('never run')", outputs=[figure]),
        new_markdown_cell(f"{caption}\n\nThe next paragraph."),
        new_code_cell("trees = lt.load('trees')\ntimber = lt.lm('Volume ~ Girth', trees)"),
        new_code_cell("lt.plot.sliders.boxcox(timber, power=0.5)"),
        new_markdown_cell("Press Shift + Enter.", metadata={"tags": ["notebook-only"]}),
        new_code_cell("draw()", outputs=[figure], metadata={"tags": ["hide-input"]}),
        new_markdown_cell("**Figure 1.2.** Its code is folded."),
        new_markdown_cell("### Exercise 0.1\n\nFind it."),
        new_code_cell(
            'answer = ...\nlt.check("0.1", answer)', outputs=[output(lt.check("0.1", ...))]
        ),
        new_markdown_cell("### Problem 3.1\n\nDerive it."),
        new_markdown_cell("*Your answer:*"),
        new_code_cell("lt.explain(fit)", outputs=[explanation]),
    ]
    metadata = {"language_info": {"name": "python"}}
    files = {
        "notebooks/01_one.ipynb": nbformat.writes(new_notebook(cells=cells, metadata=metadata)),
        "notebooks/00_start.ipynb": nbformat.writes(
            new_notebook(cells=[new_markdown_cell("# Go")])
        ),
        "notebooks/assignments/a1.ipynb": "marking scheme",
        "docs/studying.md": studying,
        "docs/teaching.md": "# Teaching\n\n[See](../notebooks/01_one.ipynb#Two-Figures)",
        "docs/lecturing.md": "# Lectures\n\n## Presenting",
        "notebooks/lectures/01_one.ipynb": nbformat.writes(
            new_notebook(cells=[new_markdown_cell("# A talk")])
        ),
        "notebooks/project/README.md": "# Project\n\n[Report](report.ipynb)",
        "notebooks/project/report.ipynb": nbformat.writes(
            new_notebook(cells=[new_markdown_cell("# A report")])
        ),
        "slides/teacher/lectures/01_one.html": "the deck",
        "slides/students/lectures/01_one.html": "the handout",
        "slides/teacher/lectures/99_deleted.html": "stale",
        "docs/api.md": "# API\n\n| Call |\n|---|\n| `lt.rank(X)` |\n",
        "src/solve.py": "def back_substitute(): ...",
        "build/mathjax/tex-svg-full.js": "",
        "build/minisearch/index.js": "",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


@pytest.fixture(scope="module")
def site(builder, tmp_path_factory):
    root = repository_in(tmp_path_factory.mktemp("repository"))
    assert builder.build(root, root / "build") == 0
    return root / "build/html"


def read(site, name):
    # The theme depends on Beautiful Soup.
    return import_module("bs4").BeautifulSoup((site / name).read_bytes(), "html.parser")


def test_a_figure_has_its_caption_as_alt_text_and_a_slider_has_a_still(site):
    figure, still, _ = read(site, "notebooks/01_one.html").select("article img")
    assert figure["alt"] == "Figure 1.1. The y_hat line, with slope β̂_1 ≤ 2 & more."
    assert still["alt"].startswith("Set the Box-Cox power")
    assert (site / "notebooks" / still["src"]).stat().st_size > 1000


def test_an_exercise_has_closed_drop_downs_from_its_definition(site):
    page, exercise = read(site, "notebooks/01_one.html"), catalogue.find("0.1")
    *hints, solution, _ = page.select("article details[class^=exercise]:not([open])")
    assert [hint.p.text for hint in hints] == [text.replace("`", "") for text in exercise.hints]
    assert solution.pre.text.strip() == exercise.code.strip()
    assert lt.check("0.1", float(solution.text.split("Answer:")[1]))
    assert "not answered yet" not in page.text


def test_an_explanation_and_a_model_answer_are_typeset(site):
    page = read(site, "notebooks/01_one.html")
    explanation, answer = page.select(".cell_output")[-1], page.select("article details")[-1]
    assert answer.summary.text == "Model answer to problem 3.1"
    assert explanation.select("table td code")[-1].text == "speed"
    for part in (explanation, answer):
        assert part.select(".math")
        assert "$" not in part.text


def test_a_page_has_a_form_and_folded_code_and_nothing_meant_only_for_a_notebook(site):
    page = read(site, "notebooks/01_one.html")
    assert len(page.select("form[data-exercise='0.1'] input")) == 1
    assert page.select_one("details:not([open]) .cell_input").text.strip() == "draw()"
    for text in ["Shift + Enter", "Your answer:", "lt.check", "name not set"]:
        assert text not in page.text


def test_the_search_has_each_section_once_and_no_solution(site):
    script = (site / "searchindex.js").read_text(encoding="utf-8")
    sections = {entry["address"]: entry for entry in json.loads(script[script.index("[") : -1])}
    assert sections["notebooks/01_one.html#exercise-0-1"]["text"].startswith("Find it.")
    assert "slope β̂_1 ≤ 2" in sections["notebooks/01_one.html#two-figures"]["text"]
    assert "How many columns" in sections["docs/api.html#lmteach.rank"]["text"]
    assert script.count("Find it.") == 1
    assert "Solution to" not in script
    assert "back_substitute" not in script


def test_each_example_on_the_api_page_runs_on_its_own(builder, tmp_path, monkeypatch):
    docstrings = import_module("book.docstrings")
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    examples = docstrings.EXAMPLE.findall(
        docstrings.with_docstrings(docstrings.with_whole_examples(text))
    )
    monkeypatch.chdir(tmp_path)
    assert len(examples) > 9
    for language, code in examples:
        if language == "pycon":
            code = "".join(line.source for line in doctest.DocTestParser().get_examples(code))
        exec(code, {})


def test_code_gets_only_the_earlier_lines_that_it_needs(builder):
    earlier = ["import numpy as np\nx = 1\nx = np.ones(2)\nunused = 3", "x[0] = 5\nx += 1\ny = 2"]
    needed = import_module("book.prerequisites").prerequisites("y = 0\nx + y", earlier)
    assert needed == ["import numpy as np", "x = np.ones(2)", "x[0] = 5", "x += 1"]


def test_the_navigation_numbers_the_chapters(site):
    titles = [link.text for link in read(site, "index.html").select("nav .toctree-l1 > a")]
    assert titles == [
        "00 · Go",
        "01 · One",
        "Drills for revision",
        "Studying",
        "Teaching",
        "Lectures",
        "API",
    ]


def test_links_to_the_repository_lead_to_pages(site):
    links = read(site, "docs/studying.html").select("article p a")
    code, folder, chapter = (read(site, f"docs/{link['href']}").article.text for link in links)
    assert "def back_substitute" in code
    assert "solve.py" in folder
    assert "Find it." in chapter


def test_a_link_with_jupyters_anchor_leads_to_its_section(site):
    link = read(site, "docs/teaching.html").select_one("article p a")
    assert link["href"] == "../notebooks/01_one.html#two-figures"


def test_the_lecturers_page_leads_to_the_decks_and_the_project(site):
    project, deck, handout = read(site, "docs/lecturing.html").select("article :is(p, td) a")
    assert read(site, f"docs/{deck['href']}").text == "the deck"
    assert read(site, f"docs/{handout['href']}").text == "the handout"
    assert "A talk" in deck.find_parent("tr").text
    assert read(site, f"docs/{project['href']}").select("article a[href='report.html']")
    assert not list(site.rglob("99_deleted.html"))


def test_the_api_table_leads_to_the_docstrings(site):
    page = read(site, "docs/api.html")
    entry = page.find(id=page.select_one("article td a")["href"].removeprefix("#"))
    assert "How many columns lm would keep" in entry.parent.text


def test_no_page_loads_from_a_host_and_no_master_is_published(site):
    for path in site.rglob("*.html"):
        for element in read(site, path).select("script[src], link[href], img[src]"):
            assert not re.match(r"(https?:)?//", element.get("src") or element["href"])
    assert read(site, "notebooks/01_one.html").select("script[src*='_static/mathjax/']")
    assert not any(b"marking scheme" in p.read_bytes() for p in site.rglob("*") if p.is_file())


def test_a_dead_link_fails_the_build(builder, tmp_path, capsys):
    root = repository_in(tmp_path, studying="# Studying\n\n[Gone](../src/gone.py)")
    assert builder.build(root, root / "build") != 0
    assert "gone.py" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"caption": "Look."}, r"01_one\.ipynb: a figure has no caption"),
        ({"studying": "[a1](../notebooks/assignments/a1.ipynb)"}, "an assignment's answers"),
    ],
)
def test_refusals(builder, tmp_path, change, message):
    with pytest.raises(lt.LmteachError, match=message):
        builder.build(repository_in(tmp_path, **change), tmp_path / "build")


def test_the_words_of_a_hint_are_never_markup(builder):
    markup, text = import_module("book.markup"), "1. a*b*c <b>$x$</b> _y_ [z](w) &amp; \\"
    assert markup.plain(markup.literal(text)) == text


@pytest.mark.parametrize(
    "path",
    [x if x.name[:2] in QUICK else pytest.param(x, marks=pytest.mark.sweep) for x in NOTEBOOKS],
    ids=lambda path: path.stem,
)
def test_each_chapter_gets_its_alt_text_and_solutions(builder, path, monkeypatch):
    chapters = import_module("book.chapters")
    monkeypatch.setattr(chapters, "still", lambda cell, earlier: ("", "A still"))  # to save time
    page = chapters.as_page(path)
    ids = [e.id for e in catalogue.exercises(int(path.name[:2]))] if path.name[0].isdigit() else []
    text = nbformat.writes(page)
    assert sorted(re.findall(r"<summary>Solution to ([\d.]+)", text)) == sorted(ids)
    assert text.count('"alt":') == text.count('"image/png":')
    assert "not answered yet" not in text
    assert not [
        c.source for c in page.cells if c.cell_type != "code" and "lt.solution(" in c.source
    ]
    if path.name.startswith("07"):
        (form,) = (cell.source for cell in page.cells if 'data-exercise="7.1"' in cell.source)
        assert "needs Python" not in form
