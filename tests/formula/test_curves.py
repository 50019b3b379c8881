import numpy as np
import pytest

import lmteach as lt


def test_the_bases_span_the_truncated_powers(toy):
    spline = lt.lm("y ~ bs(x, knots = c(6, 4))", toy)
    powers = lt.lm("y ~ poly(x, 3) + I(pmax(x - 4, 0)^3) + I(pmax(x - 6, 0)^3)", toy)
    np.testing.assert_allclose(spline.fitted, powers.fitted)


def test_a_natural_spline_is_straight_beyond_the_data(toy):
    fit = lt.lm("y ~ ns(x, 4)", toy)
    far = fit.predict({"x": toy["x"].max() + np.arange(5.0)})
    np.testing.assert_allclose(np.diff(far, 2), 0, atol=1e-10)


def test_knots_on_the_boundary_move_inside_as_in_r():
    data = {"x": [0] * 12 + list(range(1, 9))}
    with pytest.warns(lt.LmteachWarning, match=r"In ns\(x, 4\).*moved"):
        moved = lt.model_matrix("~ ns(x, 4)", data)
    given = lt.model_matrix("~ ns(x, knots = c(0.40625, 0.40625, 3.25))", data)
    np.testing.assert_allclose(moved, given)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("bs(x, df = 2)", "df must be a whole number from 3"),
        ("ns(x, df = 1e6)", "to 500"),
        ("ns(x, knots = 99)", "strictly between"),
        ("ns(x, df = 5, knots = 5)", "Give df or knots"),
        ("bs(x, degree = 0)", "degree"),
        ("ns(a, 3)", "numeric"),
        ("ns(0 * x, 3)", "values that vary"),
        ("ns(x, knots = z)", "single number"),
    ],
)
def test_refusals(toy, term, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.lm(f"y ~ {term}", toy)
