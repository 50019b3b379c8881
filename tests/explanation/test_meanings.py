"""Each reading's number is checked against predictions at the settings that its words name."""

import math
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

import lmteach as lt

A, B = ["a1", "a2", "a3"], ["b1", "b2"]
ANYWHERE = {"a": "a3", "b": "b2", "h": "h1", "x": 2.5, "z": 1.7}


def at(value):
    return {value: 1}


def minus(first, second):
    return {first: 1, second: -1}


def average(values):
    return dict.fromkeys(values, 1 / len(values))


def compare(fit, **weights):
    """A weighted sum of predictions. Columns that are not named sit at arbitrary values."""
    grid = list(product(*(choices.items() for choices in weights.values())))
    rows = [ANYWHERE | dict(zip(weights, [x for x, _ in cell], strict=True)) for cell in grid]
    return fit.predict(pd.DataFrame(rows)) @ [math.prod(w for _, w in cell) for cell in grid]


def stated(text, pattern=r" is (-?\d[\d.e+-]*\d|\d)( higher| lower)?"):
    size, direction = re.search(pattern, text).groups()
    return pytest.approx(float(size) * (-1 if direction == " lower" else 1), rel=1e-3)


SUM = {"a1": 2 / 3, "a2": -1 / 3, "a3": -1 / 3}
HELMERT = {"a1": -0.5, "a2": -0.5, "a3": 1}
LINEAR = {"a1": -(0.5**0.5), "a3": 0.5**0.5}
A2, B2, STEP = minus("a2", "a1"), minus("b2", "b1"), minus(4, 3)
# fmt: off
READINGS = [
    ("a + x", None, "(Intercept)", "a is a1 and x is 0 (outside", {"a": at("a1"), "x": at(0)}),
    ("a + x", None, "aa2", "a2 than for the baseline a1, with x held fixed", {"a": A2}),
    ("a + x", None, "x", "each extra unit of x, with a held fixed", {"x": STEP}),
    ("0 + a + b", None, "aa2", "where a is a2 and b is b1", {"a": at("a2"), "b": at("b1")}),
    ("0 + a:b", None, "aa3:bb1", "where a is a3 and b is b1", {"a": at("a3"), "b": at("b1")}),
    ("a * b", None, "aa2", "where b is b1", {"a": A2, "b": at("b1")}),
    ("a * b", None, "aa2:bb2", "difference of differences", {"a": A2, "b": B2}),
    ("a * b", "sum", "bb2", "averaged equally over the levels of a", {"a": average(A), "b": B2}),
    ("a * b", "sum", "a1", "average of all 3 levels, where b is b1", {"a": SUM, "b": at("b1")}),
    ("a * b", "sum", "a1:bb2", "between a = a1 and the unweighted", {"a": SUM, "b": B2}),
    ("a + b", "helmert", "a2", "average of a1 and a2", {"a": HELMERT}),
    ("a * x", "helmert", "a2:x", "divides that by 3", {"a": HELMERT, "x": STEP}),
    ("a * x", "poly", "a.L", "weights -0.707, 0 and 0.707", {"a": LINEAR, "x": at(0)}),
    ("a * x", "poly", "a.L:x", "linear trend", {"a": LINEAR, "x": STEP}),
    ("a * x", None, "x", "where a is a1", {"a": at("a1"), "x": STEP}),
    ("a * x", None, "aa2:x", "difference of slopes", {"a": A2, "x": STEP}),
    ("a / x", None, "aa2:x", "unit of x, where a is a2", {"a": at("a2"), "x": STEP}),
    ("a / b", None, "aa3:bb2", "where a is a3", {"a": at("a3"), "b": B2}),
    ("x * z", None, "x", "where z is 0", {"z": at(0), "x": STEP}),
    ("x * z", None, "x:z", "difference of slopes", {"z": STEP, "x": STEP}),
    ("a * b * x", None, "aa2:bb2", "where x is 0", {"a": A2, "b": B2, "x": at(0)}),
    ("a * b * x", None, "aa2:bb2:x", "unit of x", {"a": A2, "b": B2, "x": STEP}),
    ("a * log(x)", None, "aa2", "where x is 1", {"a": A2, "x": at(1)}),
    ("log2(x)", None, "log2(x)", "doubling of x", {"x": minus(6, 3)}),
    ("log10(x)", None, "log10(x)", "of x by 10", {"x": minus(30, 3)}),
    ("log(x, 3)", None, "log(x, 3)", "of x by 3", {"x": minus(6, 2)}),
    ("log1p(x)", None, "log1p(x)", "of 1 + x by e", {"x": minus(math.e - 1, 0)}),
    ("sqrt(x)", None, "sqrt(x)", "unit of sqrt(x)", {"x": minus(9, 4)}),
    ("I(x/10)", None, "I(x/10)", "10 units of x", {"x": minus(13, 3)}),
    ("I(5 - x)", None, "I(5 - x)", "each unit less of x", {"x": minus(3, 4)}),
    ("a * I(x - 5)", None, "aa2", "where x is 5", {"a": A2, "x": at(5)}),
    ("a * (x + I(x^2))", None, "aa2", "where x is 0", {"a": A2, "x": at(0)}),
    ("x + I(x^2)", None, "x", "where x is 0", {"x": {1e-4: 5e3, -1e-4: -5e3}}),
    ("x + I(x^2)", None, "I(x^2)", "twice this coefficient", {"x": {2: 1, 3: -2, 4: 1}}),
    ("poly(x, 2, raw = TRUE)", None, 2, "twice this coefficient", {"x": {2: 1, 3: -2, 4: 1}}),
    ("x + offset(z)", None, "x", "with the offset held fixed", {"x": STEP}),
    ("x + offset(z)", None, "(Intercept)", "before the offset", {"x": at(0), "z": at(0)}),
    ("a * h", None, "aa3", "where h is h1", {"a": minus("a3", "a1"), "h": at("h1")}),
]
# fmt: on


@pytest.mark.parametrize(("terms", "coding", "label", "words", "weights"), READINGS)
def test_reading(data, terms, coding, label, words, weights):
    fit = lt.lm(f"y ~ {terms}", data, contrasts=coding and {"a": coding}, weights="w")
    text = lt.explain(fit).meanings[fit.coef.index[label] if label == 2 else label]
    assert words in text
    assert compare(fit, **weights) == stated(text)


def test_scaled_and_polynomial_partners(data):
    fit = lt.lm("y ~ a * scale(x)", data)
    meanings, mean, sd = lt.explain(fit).meanings, data.x.mean(), data.x.std()
    assert f"x is at its mean ({mean:.4g})" in meanings["aa2"]
    assert compare(fit, a=A2, x=at(mean)) == stated(meanings["aa2"])
    assert f"standard deviation ({sd:.4g})" in meanings["scale(x)"]
    assert compare(fit, a=at("a1"), x=minus(sd, 0)) == stated(meanings["scale(x)"])
    fit = lt.lm("y ~ a * poly(x, 2)", data)
    text = lt.explain(fit).meanings["aa2"]
    assert "averaged over the data's values of x" in text
    assert compare(fit, a=A2, x=data.x.value_counts(normalize=True).to_dict()) == stated(text)


@pytest.mark.parametrize(("log", "base"), [("log", math.e), ("log10", 10), ("np.log2", 2)])
def test_percentages(data, log, base):
    fit = lt.lm(f"{log}(y) ~ a + log10(x) + z", data, contrasts={"a": "helmert"})
    meanings, percent = lt.explain(fit).meanings, r"([\d.e-]+)%( higher| lower)"
    moves = {"a2": {"a": HELMERT}, "z": {"z": STEP}, "log10(x)": {"x": minus(2.02, 2)}}
    for label, weights in moves.items():
        assert 100 * (base ** compare(fit, **weights) - 1) == stated(meanings[label], percent)


@pytest.mark.parametrize("unit", [1e2, -1e4, 1e6, 1e12])
def test_a_small_coefficient_on_a_log_response_is_not_a_factor_of_one(data, unit):
    fit = lt.lm("log(y) ~ x", data.assign(x=data.x * unit))
    factor = re.search("a factor of (.*?) in", lt.explain(fit).meanings["x"])[1]
    excess = float(factor[1:].replace(" ", "")) if " " in factor else float(factor) - 1
    assert excess == pytest.approx(math.expm1(fit.coef["x"]), rel=0.01, abs=0)


def test_one_percent_of_a_logged_predictor(data):
    fit = lt.lm("y ~ log2(x)", data)
    text = lt.explain(fit).meanings["log2(x)"]
    assert compare(fit, x=minus(2.02, 2)) == stated(text.partition("So it")[2])


@pytest.mark.parametrize(
    ("terms", "label", "words"),
    [
        ("x + twice", "twice", "Aliased"),
        ("x + twice", "x", "cannot separate it from twice"),
        ("x + I(x + 1)", "(Intercept)", "cannot separate"),
        ("a:b", "aa1:bb1", "cannot separate"),
        ("x + log(x)", "x", "Like log(x), its column is made from x"),
        ("x + log(x)", "(Intercept)", "No simple reading"),
        ("x + I(x * z)", "x", "cannot be held fixed"),
        ("x + I(x > 4)", "I(x > 4)TRUE", "cannot be held fixed"),
        ("x + I(x^2) + I(x^3)", "I(x^2)", "cannot be held fixed"),
        ("poly(x, 2)", "poly(x, 2)1", "not a change per unit"),
        ("bs(x, df = 4)", "bs(x, df = 4)1", "one piece of a spline"),
        ("a * ns(x, df = 2)", "ns(x, df = 2)2", "one piece of a spline"),
        ("x + offset(2 * x)", "x", "less the offset"),
    ],
)
def test_no_false_reading(data, terms, label, words):
    assert words in lt.explain(lt.lm(f"y ~ {terms}", data)).meanings[label]


def test_an_aliased_column_spoils_only_its_relatives(data):
    meanings = lt.explain(lt.lm("y ~ x + twice + z", data)).meanings
    assert "extra unit of z" in meanings["z"]
    assert meanings["(Intercept)"].startswith("The fitted mean")


@pytest.mark.parametrize("spline", ["bs(x, df = 4)", "ns(x, df = 3)"])
def test_a_spline_partner_is_read_at_its_smallest_value(data, spline):
    fit = lt.lm(f"y ~ a * {spline}", data)
    text = lt.explain(fit).meanings["aa2"]
    assert f"where x is {data.x.min():.4g}" in text
    assert compare(fit, a=A2, x=at(data.x.min())) == stated(text)
    assert "polynomial" not in str(lt.explain(fit))


def test_a_matrix_is_read_column_by_column(data):
    fit = lt.lm("y ~ M", {"y": data.y, "M": data[["x", "z"]].to_numpy()})
    explanation, found = lt.explain(fit), {}
    assert "unit of column 2 of M" in explanation.meanings["M2"]
    assert fit.coef["M2"] == stated(explanation.meanings["M2"])
    assert "every column of M is 0" in explanation.meanings["(Intercept)"]
    exec(explanation.code, found)
    assert found["beta"] == pytest.approx(fit.coef.to_numpy())


def test_dates_count_in_days():
    table = {"when": pd.date_range("2020-01-01", periods=5), "y": np.array([1, 3, 2, 5, 4])}
    assert "0.8 higher for each extra day" in lt.explain(lt.lm("y ~ when", table)).meanings["when"]
