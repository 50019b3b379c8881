"""Using a page: answering its exercises, enlarging a figure, the drawer, and copying an example."""

import io
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from lmteach.practice import catalogue
from lmteach.practice.checked import Exercise
from lmteach.practice.plain import parts_of

from .browser import SETTLED, view

EXERCISES = """[...document.querySelectorAll("article section[id^=exercise-]")].map(section => [
    section.querySelector("h3").textContent.match(/\\w+\\.\\d+/)[0],
    Boolean(section.querySelector("form.answer")),
    section.textContent.includes("needs Python"),
])"""
SUBMIT = """([id, entries]) => {
    const form = document.querySelector(`form[data-exercise="${id}"]`);
    form.querySelectorAll("[type=text]").forEach((box, k) => (box.value = entries[k]));
    form.querySelectorAll("[type=radio]").forEach((box) => (box.checked = box.value == entries[0]));
    form.dispatchEvent(new Event("submit", { bubbles: true, cancelable: true }));
    return form.querySelector(".verdict").dataset.status;
}"""
COPY_ALL = """() => {
    const copies = [];
    navigator.clipboard.writeText = async (text) => copies.push(text);
    for (const example of document.querySelectorAll(".highlight-python, .highlight-pycon")) {
        const before = copies.length;
        example.querySelector("button.copy")?.click();
        if (copies.length === before) copies.push(example.textContent);
    }
    return copies;
}"""


def exercise_faults(page: Page) -> Iterator[str]:
    """Each exercise must accept its right answer, or else say that it needs Python."""
    for id, has_form, needs_python in page.evaluate(EXERCISES):
        if has_form:
            if not accepts_its_answer(page, catalogue.find(id)):
                yield f"exercise {id} does not accept its right answer"
        elif not needs_python:
            yield f"exercise {id} neither answers back nor says that it needs Python"


def accepts_its_answer(page: Page, exercise: Exercise) -> bool:
    """Put the right answer in an exercise's form, and say whether the page calls it correct."""
    entries = [as_typed(part) for part in parts_of(exercise.right_answer())]
    return bool(page.evaluate(SUBMIT, [exercise.id, entries]) == "correct")


def as_typed(part: object) -> str:
    """One part of an answer as a reader would type it."""
    return ", ".join(part) if isinstance(part, frozenset) else str(part)


def dialog_faults(page: Page) -> Iterator[str]:
    """On a phone, a figure must enlarge from the keyboard, and the drawer close behind a link."""
    view(page, "phone", "light")
    figure = page.locator("article img").first
    width = figure.evaluate("image => (image.closest('button')?.focus(), image.width)")
    page.keyboard.press("Enter")
    page.evaluate(SETTLED)
    if page.evaluate("document.querySelector('dialog[open] img')?.width ?? 0") < 1.5 * width:
        yield "a figure cannot be enlarged"
    page.keyboard.press("Escape")
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open] a").last.click()
    if page.locator("dialog[open]").count():
        yield "the drawer stays over the text"


def example_faults(page: Page) -> Iterator[str]:
    """Each example must run on its own, as its button copies it."""
    for code in page.evaluate(COPY_ALL):
        try:
            with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(io.StringIO()):
                exec(code, {})
        except Exception as error:
            yield f"a copied example raises {type(error).__name__}: {' '.join(code.split())[:70]}"
