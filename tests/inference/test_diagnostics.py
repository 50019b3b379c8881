import numpy as np
import pandas as pd
import pytest
from scipy import integrate, linalg, stats

import lmteach as lt


def series(n, rho, seed=0):
    rng = np.random.default_rng(seed)
    errors = rng.normal(size=n)
    for t in range(1, n):
        errors[t] += rho * errors[t - 1]
    data = pd.DataFrame({"t": np.arange(n), "x": rng.normal(size=n), "w": rng.uniform(0.5, 3, n)})
    return data.assign(y=data["t"] / n + errors / np.sqrt(data["w"]))


def imhof(fit, statistic):
    """The same chance by another road: dense eigenvalues, and Imhof's real integral."""
    root = 1 if fit.weights is None else np.sqrt(fit.weights.to_numpy())[:, None]
    X = fit.model_matrix.to_numpy() * root
    steps = np.diff(linalg.null_space(X.T), axis=0)
    values = np.linalg.eigvalsh(steps.T @ steps) - statistic

    def integrand(u):
        size = np.exp(np.log1p((values * u) ** 2).sum() / 4)
        return np.sin(np.arctan(values * u).sum() / 2) / (u * size)

    return 0.5 - integrate.quad(integrand, 0, np.inf, epsabs=1e-11, limit=500)[0] / np.pi


@pytest.mark.parametrize("n", [6, 15, 90])
@pytest.mark.parametrize("rho", [-0.6, 0, 0.4])
@pytest.mark.parametrize(
    ("formula", "weights"), [("y ~ t + x", None), ("y ~ 0 + x", None), ("y ~ t + I(2*t)", "w")]
)
def test_durbin_watson_is_exact(n, rho, formula, weights):
    fit = lt.lm(formula, series(n, rho), weights=weights)
    test = lt.dw_test(fit)
    assert test.p_value == pytest.approx(imhof(fit, test.statistic), abs=1e-8)
    assert lt.dw_test(fit, alternative="less").p_value == pytest.approx(1 - test.p_value)


def test_durbin_watson_on_a_long_series_nears_the_normal_law():
    test = lt.dw_test(lt.lm("y ~ x", series(20_000, 0.01), weights="w"))
    z = (test.statistic - 2) / (2 / np.sqrt(20_000))
    assert test.p_value == pytest.approx(stats.norm.cdf(z), rel=0.01)
    assert lt.dw_test(lt.lm("y ~ x", series(20_000, 0.9))).p_value == 0


@pytest.mark.parametrize("formula", ["y ~ t + x", "y ~ 0 + t + x"])
def test_breusch_pagan_regresses_the_squared_weighted_residuals_with_a_constant(formula):
    data = series(50, 0)
    fit = lt.lm(formula, data, weights="w")
    squares = lt.lm("u ~ t + x", data.assign(u=data["w"] * fit.residuals**2))
    test = lt.bp_test(fit)
    assert (test.statistic, test.df) == (pytest.approx(50 * squares.r_squared), 2)


@pytest.mark.parametrize("test", [lt.bp_test, lt.dw_test, lt.outlier_test, lt.Fit.dfbetas])
def test_a_row_of_weight_zero_or_with_a_gap_counts_for_nothing(test):
    data = series(30, 0.3)
    spoilt = data.assign(w=data["w"].mask(data.index == 4, 0), x=data["x"].mask(data.index == 9))
    spoilt.loc[4, "y"] = 1e3
    results = (test(lt.lm("y ~ t + x", rows, weights="w")) for rows in (spoilt, data.drop([4, 9])))
    pd.testing.assert_frame_equal(*(x if hasattr(x, "iloc") else x.tidy() for x in results))


def test_the_outlier_is_named_by_its_label():
    davis = lt.load("davis").set_axis([f"person {k}" for k in range(1, 201)])
    test = lt.outlier_test(lt.lm("weight ~ height", davis))
    assert test.tidy()["term"].item() == "person 12"
    assert test.p_value == pytest.approx(200 * test.p_unadjusted)


@pytest.mark.parametrize("test", [lt.bp_test, lt.dw_test, lt.outlier_test])
def test_an_exact_fit_is_refused(test):
    with pytest.raises(lt.LmteachError, match="no residuals"):
        test(lt.lm("I(2 * t) ~ t", series(10, 0)))


def test_dfbetas_are_the_changes_that_refitting_gives():
    data = series(12, 0)
    fit = lt.lm("y ~ t + x", data, weights="w")
    without = lt.lm("y ~ t + x", data.drop(5), weights="w")
    errors = fit.tidy()["std_error"].to_numpy() * without.sigma / fit.sigma
    np.testing.assert_allclose(fit.dfbetas().loc[5], (fit.coef - without.coef) / errors)
