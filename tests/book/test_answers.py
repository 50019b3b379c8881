"""In a browser, an exercise's form says what `lt.check` says."""

import random
import re
from importlib import import_module
from itertools import permutations, product
from pathlib import Path

import pytest

import lmteach as lt
from lmteach.practice import catalogue
from lmteach.practice.checked import Choice, Exercise
from lmteach.practice.ids import chapter_of
from lmteach.practice.plain import parts_of

ROOT = Path(__file__).parents[2]
LABELS = [path.name.partition("_")[0] for path in sorted(ROOT.glob("notebooks/*.ipynb"))]
SLIPS = [abs, lambda x: -x, lambda x: x * x, lambda x: abs(x) ** 0.5, lambda x: 100 * x]
SLIPS += [lambda x: x / 100, lambda x: 1 / (x or 1)]
DRAWS = 150
QUICK = ["02", "12", "19"]
PLACES = {"First": 1, "Second": 2, "Third": 3, "Fourth": 4, "Fifth": 5, "Sixth": 6}
SUBMIT = """(answers) => answers.map((entries) => {
    const form = document.querySelector("form");
    form.querySelectorAll("[type=text]").forEach((box, k) => (box.value = entries[k]));
    form.querySelectorAll("[type=radio]").forEach((box) => (box.checked = box.value == entries[0]));
    form.requestSubmit();
    const verdict = form.querySelector(".verdict");
    return [verdict.dataset.status, verdict.querySelector("div").textContent.trim()];
})"""


@pytest.fixture(scope="module")
def show(builder, browser):
    """A function that puts an exercise's form in a page, and returns the page."""
    page = browser.new_page()
    for script in ["kept.js", "answers.js"]:
        page.add_script_tag(path=ROOT / "docs/book/static" / script)

    def show(id, question="", cell="lt.check()"):
        exercise = catalogue.find(id)
        letters = exercise.letters if isinstance(exercise, Choice) else []
        question = question or "".join(f"- ({letter}) An option.\n" for letter in letters)
        form = import_module("book.answers.form").form(exercise, question, cell)
        page.evaluate("form => { document.body.innerHTML = form }", form)
        return page

    return show


def rounded(value, digits):
    return float(f"{value:.{digits}g}") if isinstance(value, int | float) else value


def blurred(value, rng):
    """A number as someone might get it: slipped, a little off, rounded, or none of these."""
    if not isinstance(value, int | float):
        return value
    if rng.random() < 0.15:
        value = rng.choice(SLIPS)(value)
    if rng.random() < 0.4:
        value += (value or 1) * rng.choice([-1, 1]) * 10 ** rng.uniform(-7, 1)
    return rounded(value, rng.choice([1, 2, 2, 3, 3, 4, 5, 6, 8, 17]))


def attempts(exercise):
    right, rng = parts_of(exercise.right_answer()), random.Random(exercise.id)
    known = [right, *(parts_of(exercise.wrong_answer(mistake)) for mistake in exercise.mistakes)]
    known = [values for values in known if len(values) == len(right)]
    known = [values for values in known if all(value == value for value in values)]
    if all(isinstance(value, int | float) for value in right):
        known += [[slip(value) for value in right] for slip in SLIPS]
        known += list(permutations(right))[1:4]
    for values, digits in product(known, [1, 2, 3, 4, 6, 17]):
        yield [rounded(value, digits) for value in values]
    for _ in range(DRAWS):
        yield [blurred(value, rng) for value in rng.choice([right, rng.choice(known)])]


def typed(value):
    return ", ".join(value) if isinstance(value, frozenset) else str(value)


@pytest.mark.parametrize(
    "label", [x if x in QUICK else pytest.param(x, marks=pytest.mark.sweep) for x in LABELS]
)
def test_the_page_agrees_with_the_tutor(show, label):
    can_be_typed = import_module("book.answers.verdicts").can_be_typed
    for exercise in filter(can_be_typed, catalogue.exercises(chapter_of(label))):
        answers = list(attempts(exercise))
        said = show(exercise.id).evaluate(SUBMIT, [list(map(typed, each)) for each in answers])
        container = tuple if isinstance(exercise.right_answer(), tuple) else list
        for values, (status, message) in zip(answers, said, strict=True):
            feedback = lt.check(exercise.id, container(values) if values[1:] else values[0])
            # The notebook's last sentence says which Python to run next.
            expected = feedback.message.split(" For a hint, run")[0].split(" Compare your reas")[0]
            expected = " ".join(expected.replace("`", "").split())
            # The page marks the right boxes, and calls a box by its label.
            expected = re.sub(r" Parts? [\d, and]+ (is|are) right\.$", "", expected)
            message = re.sub(r"^“(\w+) number”", lambda m: f"Part {PLACES[m[1]]}", message)
            assert (status, message) == (feedback.status, expected), (exercise.id, values)
        assert {status for status, _ in said} == {"correct", "incorrect"}


@pytest.mark.parametrize(
    ("id", "entries", "status"),
    [
        ("2.4", [" 46. ", "2/5"], "correct"),
        ("2.6", ["−4", "+3E0"], "correct"),
        ("2.4", ["46", ""], "unanswered"),
        ("2.4", ["46", "0,4"], "correct"),
        ("2.4", ["4 6", "0.4"], "unanswered"),
        ("2.4", ["46", "40%"], "correct"),
        ("2.4", ["46", "0.4%"], "unanswered"),
        ("2.4", ["46", "50 %"], "incorrect"),
        ("2.4", ["４６", "4 × 10^-1"], "correct"),
        ("2.4", ["46", "0,400"], "correct"),
        ("2.4", ["46", "0,4,0"], "unanswered"),
        ("2.4", ["46 kg", "0.4"], "unanswered"),
        ("2.4", ["$", "0.4"], "unanswered"),
        ("2.6", ["\N{EN DASH}4", "3"], "correct"),
        ("2.6", ["-$4", "3 €"], "correct"),
        ("14.4", ["603", "1,195"], "correct"),
        ("14.4", ["$603", "$1195"], "correct"),
        ("14.4", ["603,1", "1.194,5"], "correct"),
        ("14.4", ["603.1", "1,194.5"], "correct"),
        ("14.4", ["603", "1 195"], "correct"),
        ("14.4", ["603", "1.195"], "incorrect"),
        ("14.4", ["603", "2,195"], "incorrect"),
        ("6.2", ["2,329"], "correct"),
        ("2.4", ["46", "1/0"], "unanswered"),
        ("2.4", ["-1e308", "1e308"], "incorrect"),
        ("1.7", ["none"], "unanswered"),
        ("19.2", ['{"Diet", "age"}'], "correct"),
        ("19.2", ["age"], "incorrect"),
        ("19.2", ["age and diet"], "correct"),
        ("19.2", ["age, deit"], "unanswered"),
        ("19.2", ["constructor"], "unanswered"),
        ("16.7", ["wt, carb"], "incorrect"),
        ("12.9", ["maserati bora", "-0.082"], "correct"),
        ("12.9", ["Valiant", "-0.082"], "incorrect"),
        ("12.9", ["Maserati", "-0.082"], "unanswered"),
    ],
)
def test_entries_as_people_type_them(show, id, entries, status):
    assert show(id).evaluate(SUBMIT, [entries])[0][0] == status


def test_a_percentage_is_read_as_the_question_asks(show):
    assert show("13.2", "By what percentage?").evaluate(SUBMIT, [["73.8%"]])[0][0] == "correct"
    assert show("13.2", "By what percentage?").evaluate(SUBMIT, [["60%"]])[0][0] == "incorrect"


def test_a_comma_that_could_be_right_or_a_known_mistake_is_not_judged(show):
    exercise = Exercise("2.1", grams, [])
    exercise.mistake(lambda answer: answer / 1000, "That is in kilograms.", reread="")
    page = show("2.1")
    form = import_module("book.answers.form").form(exercise, "", "lt.check()")
    page.evaluate("form => { document.body.innerHTML = form }", form)
    assert page.evaluate(SUBMIT, [["1,195"], ["1195"], ["1.195"]]) == [
        ["unanswered", "That could be 1.195 or 1195. Type it without a comma."],
        ["correct", "That is right."],
        ["incorrect", "That is in kilograms."],
    ]


def grams():
    """A mass."""
    return 1195.2


def test_boxes_are_labelled_in_words_and_marked(show):
    page = show("2.4", cell="lt.check('2.4', (marks_intercept, slope_se))")
    page.evaluate(SUBMIT, [["46", "7"]])
    assert page.locator(".outcome").all_inner_texts() == ["✓ right", "✗ not yet"]
    assert page.locator(".notes").inner_text() == "Right so far: “Marks intercept”."
    assert page.get_by_label("Slope standard error").input_value() == "7"


def test_an_option_is_named_in_words_and_a_reread_is_a_link(show):
    options = ["$(1, 5)$", r"$X^\top \hat\beta$", "$A^{-1} y^2$", r"$\sqrt y / x_1$"]
    page = show("2.3", "".join(f"- ({k}) {x}\n" for k, x in zip("abcd", options, strict=True)))
    assert [box.get_attribute("aria-label") for box in page.get_by_role("radio").all()] == [
        "(a) (1, 5)",
        "(b) X transpose β hat",
        "(c) A inverse y squared",
        "(d) the square root of y over x sub 1",
    ]
    exercise = catalogue.find("2.3")
    page.evaluate(SUBMIT, [[exercise.wrong_answer(exercise.mistakes[0])]])
    link = page.get_by_role("link")
    assert exercise.mistakes[0].section in link.inner_text()
    assert link.get_attribute("href").startswith("../notebooks/02_least_squares_line.html#")


def test_the_keyboard_is_enough_and_a_verdict_goes_when_the_answer_changes(show):
    page = show("2.4")
    page.locator("input").first.focus()
    for key in ["4", "6", "Tab", ".", "4", "Enter"]:
        page.keyboard.press(key)
    assert page.get_by_role("status").inner_text().split() == ["Correct", "That", "is", "right."]
    page.keyboard.press("1")
    assert page.locator(".verdict").inner_text() == ""


@pytest.mark.parametrize("id", ["0.2", "6.8"])
def test_a_function_or_a_fit_cannot_be_typed(builder, id):
    assert not import_module("book.answers.verdicts").can_be_typed(catalogue.find(id))
