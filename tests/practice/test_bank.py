"""Every kind of drawn question, over many seeds."""

import ast
import inspect
import re
from io import BytesIO
from numbers import Real
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

import lmteach as lt
from lmteach.display.blocks import Picture
from lmteach.display.text import as_text
from lmteach.practice.catalogue import all_kinds, bank_chapters, kinds
from lmteach.practice.checked import PLACE, as_body
from lmteach.practice.plain import parts_of

from .by_hand import to_digits, working

SEEDS = range(8)
FEW_SEEDS = range(3)
NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
TEACHING = sorted({int(path.name[:2]) for path in NOTEBOOKS.glob("[0-9][0-9]_*.ipynb")} - {0, 15})
KINDS = [kind for chapter in bank_chapters() for kind in kinds(chapter)]
WRITTEN = [kind for chapter in bank_chapters() for kind in all_kinds(chapter) if kind.scheme]
NUMERIC = [kind for kind in KINDS if kind.labels]
NUMBER = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?")
LEFT_OVER = re.compile(r"\[\[\w|\b(nan|inf|None)\b|np\.\w+\(|\d\.\d{9}|\\[a-z]+|[-+] -\d")


def each(some_kinds):
    return pytest.mark.parametrize("kind", some_kinds, ids=[kind.id for kind in some_kinds])


each_kind = each(KINDS)


@pytest.mark.parametrize("chapter", TEACHING)
def test_each_teaching_chapter_has_four_kinds(chapter):
    ids = [kind.id for kind in kinds(chapter)]
    assert len(ids) >= 4
    assert ids == [f"D{chapter}.{number}" for number in range(1, len(ids) + 1)]
    written = [kind.id for kind in all_kinds(chapter)[len(ids) :]]
    assert written == [f"D{chapter}.{21 + place}" for place in range(len(written))]
    assert all(bool(kind.scheme) == (kind.id in written) for kind in all_kinds(chapter))


def test_no_two_kinds_share_their_story_or_their_solution():
    every = KINDS + WRITTEN
    for part in (lambda kind: kind.question, lambda kind: kind.reasoning):
        assert len({re.sub(r"\[\[.*?\]\]|\d", "", part(kind)) for kind in every}) == len(every)


@each_kind
def test_it_has_hints_and_mistakes_that_point_to_a_section(kind):
    assert len(set(kind.hints)) in (2, 3)
    assert len({mistake.diagnosis for mistake in kind.mistakes}) == len(kind.mistakes) >= 2
    for mistake in kind.mistakes:
        (notebook,) = NOTEBOOKS.glob(f"{mistake.chapter:02}_*.ipynb")
        assert re.search(rf'## {re.escape(mistake.section)}(\\n)?"', notebook.read_text("utf-8"))
        assert "$" not in mistake.diagnosis, "Feedback is not typeset."


def hidden_givens(kind, drawn):
    """The numbers that the solver takes, but that the question does not show to the last digit."""
    page = drawn.question()
    if any(isinstance(block, Picture) for block in page) and (drawn.options or drawn.scheme):
        return []  # The choice is made by eye.
    shown = {float(x) for x in NUMBER.findall(as_text(page))}
    shown |= {x / 100 for x in shown}  # percentages
    taken = {name: drawn.givens[name] for name in inspect.signature(kind.solver).parameters}
    return [
        (name, x)
        for name, value in taken.items()
        for x in np.ravel(np.array(value, dtype=object))
        if isinstance(x, Real)
        and not isinstance(x, bool)
        and not any(abs(abs(x) - y) <= 1e-12 * y for y in shown)
    ]


@each_kind
@pytest.mark.parametrize("seeds", [SEEDS, pytest.param(range(60), marks=pytest.mark.sweep)])
def test_every_draw_is_sound(kind, seeds):
    parameters = inspect.signature(kind.solver).parameters
    answers, texts, attempts = set(), set(), 0
    for seed in seeds:
        drawn = kind.draw(seed)
        right = drawn.right_answer()
        assert hidden_givens(kind, drawn) == [], drawn.id
        # Called as a function, the solver can see no given but those that it names.
        direct = kind.solver(**{name: drawn.givens[name] for name in parameters})
        assert drawn.options or np.array_equal(direct, right), drawn.id
        assert drawn.judge(right).status == "correct", drawn.id
        for position, mistake in enumerate(drawn.mistakes):
            assert drawn.judge(drawn.wrong_answer(mistake)).mistake == position, drawn.id
        assert bool(drawn.labels) == bool(kind.labels) != bool(drawn.options), drawn.id
        question = as_text(drawn.question())
        words = [question, *drawn.labels]
        words += [as_text(drawn.worked_solution()), *(x.diagnosis for x in drawn.mistakes)]
        assert LEFT_OVER.findall("\n".join(words)) == [], drawn.id
        answers.add(str(drawn.options.get(right, right) if drawn.options else right))
        texts.add(question)
        attempts += drawn.attempts
    has_picture = any(isinstance(block, Picture) for block in drawn.question())
    assert has_picture or len(texts) >= min(50, len(seeds) / 3)
    assert len(answers) >= (2 if seeds == SEEDS else 3 if drawn.options else 10)
    assert attempts <= 5 * len(seeds), "Most draws are thrown away."


@each_kind
def test_an_id_names_one_draw(kind):
    first, again = (lt.drill(kind.id, seed=7) for _ in range(2))
    assert first.id == f"{kind.id}-7"
    assert str(first) == str(again)
    assert lt.check(first.id, kind.draw(7).right_answer())
    assert "Answer: " in str(first.solution())


@each(NUMERIC)
@pytest.mark.parametrize("seeds", [FEW_SEEDS, pytest.param(range(500), marks=pytest.mark.sweep)])
def test_working_with_four_digits_passes_and_no_mistake_does(kind, seeds):
    assert not re.search(r"(three significant|decimal place)", " ".join(kind.question.split()))
    by_hand = working(as_body(kind.solver))
    for drawn in map(kind.draw, seeds):
        for answer in by_hand(kind.solver.__globals__ | drawn.givens):
            assert drawn.rule.judge(answer).status == "correct", (drawn.id, answer)
        for wrong, _ in drawn.rule.mistakes:
            rounded = [
                to_digits(float(x), 3) if isinstance(x, float) else x for x in parts_of(wrong)
            ]
            assert drawn.rule.judge(rounded).status == "incorrect", (drawn.id, rounded)


@pytest.mark.parametrize("seeds", [SEEDS, pytest.param(range(200), marks=pytest.mark.sweep)])
def test_other_routes_reach_the_answer_and_nearly_always_pass_with_four_digits(seeds):
    """Where a route loses the first digit, or comes near a mistake, the band stops short."""
    for kind, route in [(x, route) for x in NUMERIC for route in x.routes]:
        by_hand, refused = working(as_body(route)), 0
        for drawn in map(kind.draw, seeds):
            givens = {name: drawn.givens[name] for name in inspect.signature(route).parameters}
            assert route(**givens) == pytest.approx(drawn.right_answer()), drawn.id
            answers = by_hand(route.__globals__ | givens)
            refused += any(drawn.judge(x).status != "correct" for x in answers)
        # Pythagoras subtracts squares that nearly cancel, and often keeps no right digit.
        allowed = 1 / 4 if route.__name__ == "_by_pythagoras" else 1 / 20
        assert refused <= allowed * len(seeds), route.__name__


@each(NUMERIC)
@pytest.mark.parametrize("count", [2, pytest.param(6, marks=pytest.mark.sweep)])
def test_working_from_the_digits_of_the_worked_solution_passes(kind, count):
    formats = {name: spec.removeprefix("()") for name, spec in PLACE.findall(kind.reasoning)}
    steps = as_body(kind.solver).body
    programs = [compile(ast.Module([step], []), kind.id, "exec") for step in steps]
    for drawn in map(kind.draw, range(20_000, 20_000 + count)):
        variables = kind.solver.__globals__ | drawn.givens
        for program in programs:
            exec(program, variables)
            for name, spec in formats.items():
                if name != "answer" and spec[-1:] in ("f", "g") and name in variables:
                    variables[name] = float(format(variables[name], spec))
        assert drawn.judge(variables["answer"]).status == "correct", drawn.id


@each(WRITTEN)
def test_a_written_kind_has_a_model_answer_and_a_scheme(kind):
    assert len(set(kind.hints)) in (2, 3) and len(kind.scheme) >= 2 and not kind.mistakes
    texts = set()
    for drawn in map(kind.draw, SEEDS):
        assert hidden_givens(kind, drawn) == [], drawn.id
        question, solution = as_text(drawn.question()), as_text(drawn.worked_solution())
        assert LEFT_OVER.findall("\n".join([question, solution])) == [], drawn.id
        assert drawn.points == sum(points for points, _ in kind.scheme)
        assert f"Mark scheme, out of {drawn.points}" in solution
        assert "Another correct method" in solution and "costs its point once" in solution
        assert len(as_text(drawn.model_answer()).split()) >= 30
        texts.add(question)
    assert len(texts) > 3
    drill = lt.drill(kind.id, seed=7)
    assert str(drill) == str(lt.drill(kind.id, seed=7))
    assert "Mark it yourself" in str(drill.check("It rises.")) and not drill.check(1)
    assert "Mark scheme" in drill.solution()._repr_markdown_()


def pictures(drawn):
    return [block.png() for block in drawn.question() if isinstance(block, Picture)]


@pytest.mark.parametrize("seeds", [[7], pytest.param(range(8, 28), marks=pytest.mark.sweep)])
def test_no_label_of_a_figure_is_cut_off(seeds):
    for kind in KINDS + WRITTEN:
        for seed in seeds:
            for png in pictures(kind.draw(seed)):
                shades = imread(BytesIO(png)).min(axis=2)
                assert shades[[0, -1]].min() == shades[:, [0, -1]].min() == 1, (kind.id, seed)


@pytest.mark.parametrize(
    "some_kinds", [kinds(13), pytest.param(KINDS + WRITTEN, marks=pytest.mark.sweep)]
)
def test_an_id_names_one_figure(some_kinds):
    for kind in some_kinds:
        assert pictures(kind.draw(7)) == pictures(kind.draw(7)), kind.id
