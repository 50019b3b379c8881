"""The check of the slides notices each fault that it is for."""

import runpy
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lmteach.classroom.slides.command import slides

pytest.importorskip("playwright")
SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "check_slides.py"))
STARTS = {"slideshow": {"slide_type": "slide"}}
LARGE_FIGURE = "import matplotlib.pyplot as plt\nplt.subplots(figsize=(14, 14), dpi=130);"


@pytest.mark.skipif(not SCRIPT["find_chromium"](), reason="needs Chromium")
def test_each_faulty_slide_is_named(tmp_path):
    cells = [
        new_markdown_cell("## Fine\n\nA line.", metadata=STARTS),
        new_markdown_cell("## Tall\n\n" + "- A line.\n" * 14, metadata=STARTS),
        new_markdown_cell("## Wide\n\n$$" + " + ".join("x" * 60) + "$$", metadata=STARTS),
        new_code_cell(LARGE_FIGURE, metadata=STARTS),
        new_code_cell("import warnings\nwarnings.warn('Careful')", metadata=STARTS),
    ]
    (tmp_path / "lectures").mkdir()
    nbformat.write(new_notebook(cells=cells), tmp_path / "lectures" / "01_a.ipynb")
    list(slides(tmp_path, tmp_path / "slides"))
    with SCRIPT["started"](SCRIPT["find_chromium"]()) as browser:
        deck = tmp_path / "slides/teacher/lectures/01_a.html"
        faults = SCRIPT["page_faults"](browser.new_page(), deck)
    assert [fault.partition(" to 0.")[0] for fault in faults] == [
        "shows a warning",
        "slide 2 is too tall",
        "slide 3 is too wide",
        "slide 4 shrinks a figure",
    ]
