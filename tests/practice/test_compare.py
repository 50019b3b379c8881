from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmteach.practice.compare import (
    AMBIGUOUS,
    COARSE,
    CORRECT,
    NEAR,
    WRONG,
    WRONG_ORDER,
    Verdict,
    compare,
)

R = 0.77107
COEF = pd.Series({"(Intercept)": -130.747, "height": 1.14922, "height:sexM": 0.031234})
TABLE = pd.DataFrame({"term": COEF.index, "estimate": COEF.to_numpy(), "std_error": [9, 0.1, 0.2]})
FIT = SimpleNamespace(coef=COEF)
SUMMARY = SimpleNamespace(tidy=lambda: TABLE)
LIMITS = pd.DataFrame({"lower": [1.234, 5.678], "upper": [2.345, 6.789]}, index=["a", "b"])


class Broken:
    @property
    def coef(self):
        raise RuntimeError


def holding_itself():
    items = []
    items += [items, items]
    return items


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        *[(form, R) for form in (0.77, 0.771, np.float32(R), np.float32(0.77), "0.77", [R], {R})],
        *[(form, R) for form in (np.array(R), np.array([[R]]), pd.Series({"r": R}), (0.77,))],
        *[(form, R) for form in (Decimal("0.771"), Fraction(77, 100), pd.DataFrame({"r": [R]}))],
        *[(form, COEF) for form in (FIT, SUMMARY, TABLE, COEF[::-1], dict(COEF), list(COEF))],
        *[(form, FIT) for form in (COEF.to_frame(), COEF.to_numpy()[:, None], COEF.round(3))],
        *[(form, LIMITS) for form in (LIMITS.to_numpy(), LIMITS.T, LIMITS.iloc[::-1, ::-1])],
        (LIMITS.to_dict("list"), LIMITS),
        ({"sexM:height": 0.031, "Intercept": -131, "height": 1.15}, COEF),
        (COEF.reset_index(drop=True), COEF),
        ((SUMMARY, 3), (COEF, 3)),
        (SUMMARY, SUMMARY),
        (0.8, 0.7996),
        (2.4e-9, 2.43e-9),
        (2.4e-200, 2.43e-200),
        (3930, 3932.8),
        (198.0, 198),
        (2, 1.9999999999999),
        (3e-14, 0),
        (np.eye(2), np.array([[1, 2e-17], [-3e-16, 1]])),
        ([1.23, -2.35, 0.0, 3.46, 0.57], np.array([1.234, -2.346, 0.003, 3.456, 0.567])),
        ([1, None], [1, np.nan]),
        (np.inf, np.inf),
        (" Soy Bean", "soybean"),
        (["B", "a"], {"a", "b"}),
        (pd.Index([12, 3]), {3, 12}),
        ([], set()),
        *[(form, True) for form in (np.True_, "Yes", "TRUE", 1)],
    ],
)
def test_accepts(answer, expected):
    assert compare(answer, expected) == CORRECT


@pytest.mark.parametrize(
    ("answer", "expected", "verdict"),
    [
        (0.8, R, COARSE),
        (1, R, COARSE),
        (0, 1e-9, COARSE),
        (0, 1e-300, COARSE),
        ([0.53, 0], np.array([0.531, 1e-40]), COARSE),
        ((17.04, 0), pd.Series({"t": 17.0401, "p_value": 1e-40}), COARSE),
        (COEF.round(1), COEF, COARSE),
        (130, 134.7, COARSE),
        (R * np.sqrt(199 / 200), R, NEAR),
        (53939, 53940.0, WRONG),
        (0.78, R, WRONG),
        (200, 198, WRONG),
        (200, 198.0, WRONG),
        (5_000_001, 5_000_000, WRONG),
        (1e308, R, WRONG),
        (1e-4, 0, WRONG),
        ("no", True, WRONG),
        (list(COEF)[::-1], COEF, Verdict("incorrect", WRONG_ORDER)),
        (COEF.set_axis(COEF.index[::-1]), COEF, WRONG),
        (["a"], {"a", "b"}, WRONG),
    ],
)
def test_rejects(answer, expected, verdict):
    assert compare(answer, expected) == verdict


def test_a_label_in_the_wrong_place_is_not_matched_by_position():
    assert compare({"b": 1, "c": 2}, {"a": 1, "b": 2}).status == "incorrect"


def test_known_mistakes():
    mistakes = [(-R, "Sign."), (0.76722, "Divisor.")]
    assert compare(-0.77, R, mistakes).message == "Sign."
    assert compare(0.767, R, mistakes).mistake == 1
    assert compare(0.77, R, mistakes) == AMBIGUOUS
    assert compare(0.771, R, mistakes) == CORRECT
    assert compare(200, 198, [(200, "That is n.")]).mistake == 0
    assert compare([1, 2, 3], R, [([1, 2, 3], "Not summed.")]).mistake == 0


def test_tolerance():
    assert compare(0.75, R, tolerance=0.05) == CORRECT
    assert compare(0.72, R, tolerance=0.05) == WRONG
    assert compare(98, 100, tolerance=0.05) == CORRECT


@pytest.mark.parametrize("answer", [..., (1, ...), [[...]], {"a": ...}, np.array([1, ...])])
def test_unanswered(answer):
    assert compare(answer, (1, 2)).status == "unanswered"


@pytest.mark.parametrize(
    ("answer", "expected", "message"),
    [
        ([1, 2], R, "Expected a single number, but got 2 numbers."),
        (R, COEF, "Expected 3 numbers, but got a single number."),
        ("high", LIMITS, "Expected 2 rows of 2 values, but got text."),
        (1, ("a", R), "Expected 2 values, but got a single number."),
    ],
)
def test_names_the_shape_and_not_the_value(answer, expected, message):
    assert compare(answer, expected).message == message


@pytest.mark.parametrize("expected", [R, COEF, LIMITS, {"a"}, "a", True])
def test_odd_objects_are_merely_incorrect(expected):
    odd = [None, object(), np, len, Broken(), 1j, b"a", 10**400, range(10**12), holding_itself()]
    odd += [iter([R]), pd.NaT, pd.DataFrame(), np.empty((0, 3)), np.broadcast_to(1.0, 10**10)]
    assert {compare(answer, expected).status for answer in odd} == {"incorrect"}


@given(st.floats(), st.floats())
def test_any_two_floats(answer, expected):
    assert compare(expected, expected) == CORRECT
    if compare(answer, expected) == CORRECT and np.isfinite(expected):
        assert answer == pytest.approx(expected, rel=0.051, abs=1e-8)


@given(st.floats(1e-30, 1e12), st.integers(3, 12))
def test_three_digits_or_more_are_enough(number, digits):
    expected = number * np.pi
    if abs(expected - round(expected)) > 1e-9 or expected < 0.5:
        assert compare(float(f"{expected:.{digits}g}"), expected) == CORRECT


@given(st.floats(1e-30, 1e12), st.floats(-1e-4, 1e-4), st.integers(3, 17))
def test_a_near_answer_passes_however_many_digits_it_has(number, share, digits):
    expected = number * np.pi
    if abs(expected - round(expected)) > 1e-9 or expected < 0.5:
        assert compare(float(f"{expected * (1 + share):.{digits}g}"), expected) == CORRECT


def test_a_whole_measurement_has_a_band_but_a_count_has_none():
    assert compare(46.00123456, 46.0) == CORRECT
    assert compare(46.00123456, 46) == WRONG


def test_n_for_n_minus_one_is_named_even_within_the_band():
    right = 15915629.42
    slip = [(right * 53939 / 53940, "Divisor.")]
    assert compare(slip[0][0], right, slip).mistake == 0
    assert compare(15915300, right, slip).mistake == 0
    assert compare(15915600, right, slip) == compare(right * 1.00005, right, slip) == CORRECT


def test_a_sum_of_printed_figures_is_right():
    assert compare(-0.39324 + 0.11530, -0.277947) == CORRECT


def test_an_answer_in_parts_is_told_which_are_right():
    verdict = compare((17.04, 0), (17.0401, 1e-40))
    assert (verdict.status, verdict.message) == ("incorrect", f"{COARSE.message} Part 1 is right.")
