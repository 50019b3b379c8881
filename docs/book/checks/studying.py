"""Studying from the book: the drills, and coming back to one's answers."""

from collections.abc import Iterator

from playwright.sync_api import Page

from lmteach.practice import catalogue

from .browser import SETTLED
from .controls import accepts_its_answer

CHOOSE_ALL = """() => {
    const boxes = [...document.querySelectorAll("#drills .chapters input")];
    boxes.forEach((box) => (box.checked = true));
    boxes[0].dispatchEvent(new Event("change", { bubbles: true }));
}"""
# This shows one draw of every kind at once, which needs one layout and not a hundred.
SHOW_EACH_KIND = """async () => {
    const question = document.querySelector("#drills .question");
    await MathJax.typesetPromise([question]);
    const sections = Object.entries(POOL).map(
        ([kind, draws]) => `<section id="${kind}">${draws[0]}</section>`);
    question.innerHTML = sections.join("");
    await MathJax.typesetPromise([question]);
    question.dispatchEvent(new Event("filled", { bubbles: true }));
    return [...question.querySelectorAll("form:not(.written)")].map(form => form.dataset.exercise);
}"""


def drill_faults(page: Page) -> Iterator[str]:
    """A draw of each kind must accept its answer. The draws stay on the page, for other checks."""
    page.evaluate(CHOOSE_ALL)
    page.locator("#drills form").wait_for()
    for id in page.evaluate(SHOW_EACH_KIND):
        if not accepts_its_answer(page, catalogue.find(id)):
            yield f"drill {id} does not accept its right answer"


def memory_faults(page: Page) -> Iterator[str]:
    """A solved exercise must stay solved after a reload, and be counted in the contents."""
    form = page.locator("form.answer").first
    id = str(form.get_attribute("data-exercise"))
    accepts_its_answer(page, catalogue.find(id))
    page.reload()
    page.evaluate(SETTLED)
    if form.locator(".verdict").get_attribute("data-status") != "correct":
        yield f"exercise {id} is forgotten on a reload"
    if not page.locator("nav .current > a[data-solved^='✓ 1 of']").count():
        yield f"the contents do not count exercise {id} as solved"
