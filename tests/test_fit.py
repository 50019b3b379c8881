"""What must hold for every model, on seeded random data and formulas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmteach as lt

seeded = settings(derandomize=True, deadline=None, max_examples=10, database=None)
FORMULAS = ["x", "a + x", "a * b", "a * x + z", "a/x + b", "poly(x, 2) + b * z", "0 + a + x"]
models = given(st.integers(0, 2**32), st.sampled_from(FORMULAS), st.sampled_from([None, "w"]))


def synthetic(seed, n=48):
    rng = np.random.default_rng(seed)
    cell = rng.permutation(np.append(np.arange(18), rng.integers(0, 6, n - 18)))
    numbers = {name: rng.normal(5, 2, n) for name in "xyz"}
    factors = {"a": np.array(list("pqr"))[cell % 3], "b": np.array(list("uv"))[cell % 2]}
    return pd.DataFrame(numbers | factors | {"w": rng.uniform(0.2, 4, n)})


def assert_same(a, b):
    np.testing.assert_allclose(a, b, rtol=1e-8, atol=1e-10)


@seeded
@models
def test_row_order_does_not_matter(seed, right, weights):
    data = synthetic(seed)
    fit, shuffled = (
        lt.lm(f"y ~ {right}", rows, weights=weights)
        for rows in (data, data.sample(frac=1, random_state=1))
    )
    assert_same(fit.tidy().iloc[:, 1:], shuffled.tidy().iloc[:, 1:])
    assert_same(fit.influence(), shuffled.influence().sort_index())


@seeded
@models
def test_units_do_not_matter(seed, right, weights):
    data = synthetic(seed)
    converted = data.assign(x=data["x"] * 1e9, y=data["y"] * 1e-7, w=data["w"] * 1e5)
    fit, other = (lt.lm(f"y ~ {right}", rows, weights=weights) for rows in (data, converted))
    for vcov in (None, "HC3"):
        assert_same(fit.tidy(vcov)["statistic"], other.tidy(vcov)["statistic"])
    assert_same(fit.fitted, other.fitted * 1e7)


@seeded
@models
def test_coding_does_not_matter(seed, right, weights):
    def answers(kind):
        formula = f"y ~ {right} + a"
        fit = lt.lm(formula, synthetic(seed), weights=weights, contrasts={"a": kind})
        tables = [lt.anova(fit, type=k).tidy()["sum_sq"] for k in (1, 2, 3)]
        return np.concatenate([fit.fitted, *tables, lt.pairwise(fit, "a").tidy()["p_value"]])

    for kind in ("sum", "helmert", "poly"):
        assert_same(answers(kind), answers("treatment"))


@seeded
@models
def test_sums_of_squares_add_up(seed, right, weights):
    data = synthetic(seed)
    fit, w = lt.lm(f"y ~ {right}", data, weights=weights), data["w"] ** bool(weights)
    centre = 0 if right.startswith("0") else np.average(data["y"], weights=w)
    table = lt.anova(fit).tidy()
    assert table["sum_sq"].sum() == pytest.approx(w @ (data["y"] - centre) ** 2, rel=1e-12)
    assert table["df"].sum() == len(data) - (not right.startswith("0"))
    assert fit.rss == pytest.approx(w @ fit.residuals**2, rel=1e-12)
    assert fit.influence()["hat"].sum() == pytest.approx(fit.rank)


@seeded
@models
def test_weight_zero_is_the_same_as_leaving_the_row_out(seed, right, weights):
    data = synthetic(seed)
    extra = pd.concat([data, data.head(3).assign(y=1e6, w=0)], ignore_index=True)
    formula = f"y ~ {right}".replace("poly(x, 2)", "I(x^2)")
    fit, padded = (lt.lm(formula, rows, weights="w") for rows in (data, extra))
    assert_same(fit.tidy("HC1").iloc[:, 1:], padded.tidy("HC1").iloc[:, 1:])
    assert_same(fit.glance(), padded.glance())
    assert_same(fit.influence(), padded.influence())
