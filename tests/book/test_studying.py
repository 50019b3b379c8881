"""In a browser, the book keeps a reader's answers and sets drills."""

import shutil
from importlib import import_module
from pathlib import Path

import pytest

from lmteach.practice import catalogue
from lmteach.practice.plain import parts_of

ROOT = Path(__file__).parents[2]
HEAD = "<!doctype html><meta charset=utf-8>" + "".join(
    f'<script src="../_static/{name}.js"></script>' for name in ["exercises", "kept", "answers"]
)
CONTENTS = '<li class="toctree-l1"><a href="../notebooks/two.html">Two</a></li>'


@pytest.fixture(scope="module")
def site(builder, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    drills, notebooks = import_module("book.drills"), [ROOT / "notebooks/05_lm.ipynb"]
    shutil.copytree(ROOT / "docs/book/static", site / "_static")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drills, "SEEDS", drills.SEEDS[:2])
        drills.write_pools(notebooks, site / "_static/drills")
    form = import_module("book.answers.form").form(catalogue.find("2.4"), "", "lt.check()")
    files = {
        "_static/exercises.js": 'const EXERCISES = {"notebooks/two.html": ["2.1", "2.4"]};',
        "notebooks/two.html": f"{HEAD}{CONTENTS}<article>{form}</article>",
        "docs/drills.html": HEAD + CONTENTS + drills.drills_page(notebooks),
    }
    for name, text in files.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text, encoding="utf-8")
    return site.as_uri()


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        # The drills' draws are seeded.
        page.add_init_script("let n = 1; Math.random = () => (n = n * 75 % 65537) / 65537")
        yield page


def answer(page, entries):
    for box, entry in zip(page.get_by_role("textbox").all(), entries, strict=True):
        box.fill(entry)
    page.get_by_role("button", name="Check").click()


def shown(page):
    entries = [box.input_value() for box in page.get_by_role("textbox").all()]
    return entries, page.locator(".verdict").get_attribute("data-status")


def test_an_answer_outlasts_back_and_reload_until_it_is_cleared(site, page):
    page.goto(f"{site}/notebooks/two.html")
    page.get_by_role("textbox").first.fill("4")
    page.reload()
    assert shown(page) == (["4", ""], "")
    answer(page, ["46", "0.4"])
    page.goto(f"{site}/docs/drills.html")
    assert page.get_by_role("link", name="Two").get_attribute("data-solved") == "✓ 1 of 2"
    page.go_back()
    assert shown(page) == (["46", "0.4"], "correct")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear").click()
    page.reload()
    assert not any(shown(page)[0])
    assert page.get_by_role("link", name="Two").get_attribute("data-solved") == ""


def drill_of_kind(page, kind):
    """Press Next until a kind comes up, and return its draw."""
    for _ in range(200):
        id = page.locator("form").get_attribute("data-exercise")
        if id.startswith(f"{kind}-"):
            return catalogue.find(id)
        page.get_by_role("button", name="Next").dispatch_event("click")
    pytest.fail(f"{kind} never came up")


def test_a_drill_has_named_boxes_and_keeps_its_draw(site, page):
    page.goto(f"{site}/docs/drills.html?chapter=5")
    drawn = drill_of_kind(page, "D5.2")
    assert page.locator(".box label").all_inner_texts() == ["Lower limit", "Upper limit"]
    entries = [f"{part:.4g}" for part in parts_of(drawn.right_answer())]
    answer(page, entries)
    page.reload()
    assert page.locator("form").get_attribute("data-exercise") == drawn.id
    assert shown(page) == (entries, "correct")
    assert page.locator(".tally").inner_text().endswith(": 1")
    page.get_by_role("button", name="Next").click()
    assert drill_of_kind(page, "D5.2").id != drawn.id
    assert not any(shown(page)[0])


def test_a_reader_marks_a_written_drill(site, page):
    page.goto(f"{site}/docs/drills.html?chapter=5")
    drawn = drill_of_kind(page, "D5.21")
    page.get_by_role("textbox").fill("It does not follow.")
    page.get_by_text("Model answer").click()
    for mark in page.get_by_role("combobox").all():
        mark.select_option("1")
    page.reload()
    page.get_by_text("Model answer").click()
    assert page.get_by_role("textbox").input_value() == "It does not follow."
    total = f"Your mark: {len(drawn.scheme)} of {drawn.points}"
    assert page.get_by_role("status").inner_text() == total
