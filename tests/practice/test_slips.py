"""The tutor has something to say of slips that no exercise lists."""

import re

import numpy as np
import pytest

import lmteach as lt
from lmteach.practice.catalogue import find
from lmteach.practice.compare import compare


@pytest.mark.parametrize(
    ("answer", "expected", "words"),
    [
        ((0.4, 46), (46.0, 0.4), "not their order"),
        ([87.3, 34.8], (34.8209, 87.3173), "not their order"),
        (236.5, 15.3796, "That is the square of"),
        (15.38, 236.532, "square root"),
        ((3.93, 236.5), (3.9324, 15.3796), "Part 2 is the square of"),
        ([-1.5, -2.5], [1.5, 2.5], "Each number has the right size but the wrong sign"),
        (40.1, 0.40126, "100 times too large"),
        (0.25, 4.0, "upside down"),
        (np.nan, 1.5, "NaN"),
        (7.7, 1.5, "That is not the answer"),
        ((0.4, 99), (46.0, 0.4), "That is not the answer"),
    ],
)
def test_a_general_slip_is_named(answer, expected, words):
    verdict = compare(answer, expected)
    assert (verdict.status, verdict.mistake) == ("incorrect", None)
    assert words in verdict.message


@pytest.mark.parametrize("id", ["2.4", "5.6"])
def test_the_courses_answers_in_the_wrong_order(id):
    assert "order" in lt.check(id, find(id).right_answer()[::-1]).message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return right(*arguments) * n / 7", "takes `n` from the rest of the notebook"),
        ("return right(*arguments) / Sxx / p", "takes `Sxx`, `p`"),
        ("return arguments[0] @ x", "stopped .* takes `x`"),
        ("return right(*arguments) * np.nan", "NaN"),
        ("return right(*arguments) * 100", "100 times"),
    ],
)
def test_a_function_that_borrows_from_the_lesson_or_returns_nan(body, words):
    exercise = find("5.3")
    notebook = {"np": np, "right": exercise, "n": 200, "p": 2, "Sxx": 9.5, "x": np.ones(999)}
    exec(f"def mine(*arguments): {body}", notebook)
    feedback = lt.check("5.3", notebook["mine"])
    assert feedback.status == "incorrect"
    assert re.search(words, feedback.message), feedback
