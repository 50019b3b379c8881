import pytest

import lmteach as lt
from lmteach.practice import catalogue, exercise


@exercise.problem("P90.1", points=["You gave the slope, [[slope:.2f]].", "You used [[n]] cars."])
def slope_in_words() -> None:
    r"""The estimate is $\hat\beta_1 = [[slope:.3f]]$, from `cars[["speed"]]`.

    $$\hat y = X \hat\beta$$
    """
    fit = lt.lm("dist ~ speed", lt.load("cars"))
    print(fit.coef)
    slope = fit.coef["speed"]  # noqa: F841
    n = returned = 50  # noqa: F841


@exercise.problem("P90.2", points=["You expanded the square."])
def derivation() -> None:
    """Expand the square, and return to the sum."""


@exercise.problem("P90.3", points=[])
def misspelt() -> None:
    """It is [[slop]]."""


@pytest.fixture(autouse=True)
def chapter_90(monkeypatch):
    defined = {90: (slope_in_words, derivation, misspelt)}
    monkeypatch.setattr(catalogue, "problems", lambda chapter: defined.get(chapter, ()))


def test_a_model_answer_has_its_figures_points_and_code(capsys):
    shown = lt.solution("P90.1")._repr_markdown_()
    assert r"$\hat\beta_1 = 3.932$" in shown
    assert '`cars[["speed"]]`' in shown
    assert "- You gave the slope, 3.93.\n- You used 50 cars." in shown
    assert "```python\nimport lmteach as lt\n\nfit = lt.lm(" in shown
    assert "n = returned = 50\n```" in shown
    assert capsys.readouterr().out == ""


def test_a_derivation_shows_no_code():
    assert "```" not in lt.solution("P90.2")._repr_markdown_()
    assert "Expand the square, and return to the sum." in str(lt.solution("P90.2"))


@pytest.mark.parametrize("id", ["p90.2", " P90.2 ", "Problem 90.2"])
def test_an_id_may_be_typed_as_the_heading_has_it(id):
    assert lt.solution(id).title == "Problem 90.2: a model answer"


def test_a_figure_that_the_code_does_not_set_is_named():
    with pytest.raises(lt.LmteachError, match="sets no slop"):
        lt.solution("P90.3")


def test_check_and_hint_point_to_the_model_answer_without_showing_it():
    for ask in (lambda: lt.check("P90.1", 3.932), lambda: lt.hint("P90.1")):
        with pytest.raises(lt.LmteachError, match=r'lt\.solution\("P90\.1"\)') as refusal:
            ask()
        assert "3.9" not in str(refusal.value)


@pytest.mark.parametrize(
    ("id", "words"), [("P90.7", "has P90.1, P90.2, P90.3"), ("P91.1", "has no written problems")]
)
def test_an_unknown_id_lists_those_of_the_chapter(id, words):
    with pytest.raises(lt.LmteachError, match=words):
        lt.solution(id)
