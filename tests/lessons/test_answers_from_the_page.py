"""An answer worked out from a chapter's printed figures, as its question asks, is right."""

import math

import pytest

import lmteach as lt


@pytest.mark.parametrize(
    ("id", "answer"),
    [
        ("10.6", 21000.9 / 65.057),
        ("13.3", (1.8064, 0.4841 * math.log(10))),
        ("1.4", (1.85, 0.0808)),
        ("17.7", (20.87, 4.58)),
        ("16.6", (64.33067, 70.19361)),
        ("D16.1-82531", (-4.575, 1.081)),
        ("D13.1-20000", 3.9944 * 1.2023),
    ],
)
def test_is_marked_correct(id, answer):
    assert lt.check(id, answer).status == "correct"


def test_the_standard_error_from_the_schools_gaps_is_accepted():
    pupils = lt.load("star").dropna(subset="math")
    pupils["small"] = (pupils["class"] == "small").astype(int)
    means = pupils.groupby(["school", "small"], observed=True)["math"].mean().unstack()
    gaps = means[1] - means[0]
    for effect in (8.79, gaps.mean()):
        assert lt.check("19.6", (effect, gaps.std() / math.sqrt(79)))
        assert not lt.check("19.6", (effect, gaps.std()))


@pytest.mark.parametrize(
    ("id", "answer", "words"),
    [
        *[("19.8", x, "round") for x in (110.25, 110.3, 110.38, 110.4)],
        *[("19.2", {"weight", *x}, "works through weight") for x in ([], ["age"], ["job", "diet"])],
        ("19.2", ["Diet"], "age → pressure is still open"),
        ("A.6", 11.01, "n − 1"),
    ],
)
def test_a_slip_is_given_its_reason(id, answer, words):
    feedback = lt.check(id, answer)
    assert feedback.status == "incorrect" and words in feedback.message
