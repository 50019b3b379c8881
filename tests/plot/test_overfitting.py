import numpy as np
import pytest
from numpy.testing import assert_allclose

import lmteach as lt
from lmteach.plot.sliders.flexibility import SIGMA, true_mean


@pytest.mark.parametrize(("degree", "n"), [(1, 25), (9, 60), (15, 20)])
def test_the_curve_is_the_least_squares_polynomial(degree, n, drawn):
    left, _ = lt.plot.sliders.complexity(degree=degree, n=n, static=True).axes
    x, y = drawn(left, "data")[0].T
    at, curve = drawn(left, "fitted")[0].T
    fit = lt.lm(f"y ~ poly(x, {degree})", {"x": x, "y": y})
    assert len(x) == n
    assert_allclose(curve, fit.predict({"x": at}), atol=1e-7)


@pytest.mark.parametrize("degree", [0, 3, 10])
def test_the_expected_errors_match_a_simulation(degree, drawn):
    left, right = lt.plot.sliders.complexity(degree=degree, n=30, static=True).axes
    x = drawn(left, "data")[0][:, 0]
    old, new = true_mean(x)[:, None] + np.random.default_rng(1).normal(0, SIGMA, (2, 30, 4000))
    fitted = np.vander(x, degree + 1) @ np.polyfit(x, old, degree)
    simulated = [np.mean((old - fitted) ** 2), np.mean((new - fitted) ** 2)]
    assert_allclose(drawn(right, "place")[0][:, 1], simulated, rtol=0.02)
