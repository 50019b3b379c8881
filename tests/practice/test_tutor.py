import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from lmteach import LmteachError
from lmteach.practice import catalogue, check, exercise, hint, solution, tutor
from lmteach.practice.exercise import Array

HINTS = ["Gentle.", "Is a < b?", "Strong."]
SHARED = np.array([1.0, 2.0, 4.5])


@exercise.value("90.1", hints=HINTS)
def p_value() -> object:
    """Both tails count."""
    # The tail beyond β̂'s t.
    tail = stats.t.sf(2.5, df=10)  # type: ignore[assignment]
    return 2 * tail


p_value.mistake(lambda tail: tail, "That is one tail.", reread="Tests", chapter=1)


@exercise.function("90.2", inputs=lambda rng: (rng.normal(size=8), SHARED), hints=HINTS)
def spread(x: Array, extra: Array, ddof: int = 1) -> object:
    """Divide by n − 1."""
    return np.var(np.r_[x, extra], ddof=ddof)


spread.mistake(lambda x, extra: spread(x, extra, 0), "You divided by n.", reread="Variance")


@exercise.choice("90.3", hints=HINTS)
def meaning() -> str:
    """It is the second."""
    return "b"


meaning.option("a", "Not a cause.", reread="Meaning")
meaning.option("c", "Not a chance.", reread="Meaning")


@exercise.value("Z.1", hints=HINTS)
def in_an_appendix() -> int:
    """Count them."""
    return 3


in_an_appendix.mistake(lambda: 4, "One too many.", reread="Vectors")


@pytest.fixture(autouse=True)
def chapter_90(monkeypatch):
    defined = {90: (p_value, spread, meaning), "Z": (in_an_appendix,)}
    monkeypatch.setattr(catalogue, "exercises", lambda chapter: defined.get(chapter, ()))
    tutor._hints_seen.clear()


def test_a_value():
    assert check("90.1", 0.031).status == "correct"
    assert check("90.1", ...).status == "unanswered"
    assert check("90.1", 0.016).message == "That is one tail. Reread “Tests” in chapter 01."
    wrong = check("90.1", 0.5)
    assert not wrong
    assert "0.03" not in str(wrong) + wrong._repr_html_()


def test_an_appendix_has_a_letter_for_its_number():
    assert check("z.1", 3)
    assert check("Z.1", 4).message == "One too many. Reread “Vectors” in appendix Z."
    with pytest.raises(LmteachError, match=r"Appendix Z has Z\.1"):
        check("Z.2", 3)


def test_solutions_are_shown_as_plain_code():
    assert solution("90.1").code == (
        "from scipy import stats\n\n# The tail beyond β̂'s t.\ntail = stats.t.sf(2.5, df=10)\n"
        'answer = 2 * tail\n\nlt.check("90.1", answer)'
    )
    assert solution("90.2").code == (
        "import numpy as np\n\ndef spread(x, extra, ddof=1):\n"
        '    return np.var(np.r_[x, extra], ddof=ddof)\n\nlt.check("90.2", spread)'
    )
    assert "Both tails count." in str(solution("90.1"))


def test_a_function():
    assert check("90.2", lambda a, b: [np.cov([*a, *b])])
    assert check("90.2", lambda a, b: np.var([*a, *b])).message.startswith("You divided by n.")
    assert "missed on 5 of 5" in check("90.2", lambda a, b: 1.5).message
    assert "Expected a single number, but got 8" in check("90.2", lambda a, b: a).message
    assert "missing return" in check("90.2", lambda a, b: print(end="")).message
    assert "the function itself" in check("90.2", 1.5).message


def test_a_function_cannot_change_the_inputs():
    def zeroing(x, extra):
        x[:] = extra[:] = 0
        return 0

    assert not check("90.2", zeroing)
    assert SHARED.tolist() == [1, 2, 4.5]


def test_an_unwritten_function_is_unanswered():
    def empty(x, extra): ...

    def documented(x, extra):
        """The variance."""

    def begun(x, extra):
        total = ...
        return total / len(x)

    for answer in (empty, documented, begun, lambda x, extra: ..., ...):
        assert check("90.2", answer).status == "unanswered"


def test_a_function_that_raises_is_reported_as_text():
    def failing(x, extra):
        raise KeyError("<b>")

    feedback = check("90.2", failing)
    assert feedback.status == "incorrect"
    assert """at `raise KeyError("<b>")` with `KeyError: '<b>'`""" in feedback.message
    assert "<b>" not in feedback._repr_html_()
    assert "TypeError" in check("90.2", lambda x: x).message
    assert "SystemExit" in check("90.2", lambda x, extra: sys.exit()).message
    assert "missed" in check("90.2", lambda x, extra: x[0] / 0).message


def test_a_choice():
    assert all(check("90.3", answer) for answer in ("b", " B ", "(b)", "b.", ["b"]))
    assert check("90.3", "A").message.startswith("Not a cause.")
    assert check("90.3", "c").message.startswith("Not a chance.")
    for answer in ("d", 2, ["a", "b"], "abc"):
        assert check("90.3", answer).message.startswith('Answer with one letter, in quotes: "a"')


def test_hints_come_one_more_at_a_time():
    shown = [str(hint("90.1")) for _ in range(4)]
    assert [sum(text in note for text in HINTS) for note in shown] == [1, 2, 3, 3]
    assert "lt.solution" in shown[2]
    assert str(hint("90.1", 1)) == shown[0]
    assert "a &lt; b" in hint("90.1")._repr_html_()
    with pytest.raises(LmteachError, match="level must be one of 1, 2, 3"):
        hint("90.1", 4)


@pytest.mark.parametrize(
    ("id", "words"),
    [(90.1, "in quotes"), ("../x", "in quotes"), ("90.7", "has 90.1, 90.2"), ("91.1", "has no")],
)
def test_a_bad_id_is_refused(id, words):
    with pytest.raises(LmteachError, match=words):
        check(id, 1)


def test_no_chapter_is_imported_until_it_is_asked_for():
    code = "import sys, lmteach.practice; print([m for m in sys.modules if '.answers.ch' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_solution_with_maths_is_shown_as_markdown(monkeypatch):
    assert solution("90.1")._repr_markdown_() is None
    monkeypatch.setattr(p_value, "reasoning", r"Take $2 P(T > \hat t)$, for *both* tails.")
    shown = solution("90.1")
    assert shown._repr_html_() is None
    assert r"Take $2 P(T > \hat t)$, for \*both\* tails." in shown._repr_markdown_()
    assert "```python\nfrom scipy import stats" in shown._repr_markdown_()
    assert "Take 2 P(T > t̂)" in str(shown)
