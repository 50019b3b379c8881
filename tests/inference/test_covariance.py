import numpy as np
import pandas as pd
import pytest
from scipy.linalg import null_space

import lmteach as lt


@pytest.fixture
def pupils():
    rng = np.random.default_rng(3)
    school = rng.integers(25, size=200)
    data = pd.DataFrame({"school": school, "x": rng.normal(size=200), "w": rng.uniform(1, 3, 200)})
    data["g"] = rng.choice(list("abc"), 200)
    return data.assign(y=data["x"] + rng.normal(size=25)[school] + rng.normal(size=200))


def sandwich(fit, dependence):
    X, w = fit.model_matrix.to_numpy(), fit.weights.to_numpy()
    scores = X * (w * fit.residuals.to_numpy())[:, None]
    bread = np.linalg.inv(X.T * w @ X)
    return bread @ scores.T @ dependence @ scores @ bread


def test_clustered_errors_reach_every_call(pupils):
    fit, vcov = lt.lm("y ~ x + g", pupils, weights="w"), lt.cluster(pupils["school"])
    school = pupils["school"].to_numpy()
    V = sandwich(fit, school[:, None] == school) * 25 / 24 * 199 / 196
    np.testing.assert_allclose(fit.tidy(vcov)["std_error"], np.sqrt(V.diagonal()))
    row = np.array([1, 2, 1, 0])
    predicted = fit.predict({"x": [2], "g": ["b"]}, "confidence", std_error=True, vcov=vcov)
    mean = lt.means(fit, "g", at={"x": 2}, vcov=vcov).tidy().iloc[1]
    assert predicted["std_error"].item() == pytest.approx(np.sqrt(row @ V @ row))
    assert (mean["df"], mean["conf_low"]) == (24, pytest.approx(predicted["lower"].item()))
    f = fit.coef.iloc[2:] @ np.linalg.solve(V[2:, 2:], fit.coef.iloc[2:]) / 2
    joint = lt.f_test(fit, ["gb", "gc"], vcov=vcov)
    assert (joint.statistic, joint.df_residual) == (pytest.approx(f), 24)
    for type in (2, 3):
        table = lt.anova(fit, type=type, vcov=vcov).tidy()
        assert table["p_value"][1] == pytest.approx(joint.p_value)
    assert "clustered by school" in str(fit.summary(vcov))
    assert "on 3 and 24 DF" in str(fit.summary(vcov))


@pytest.mark.parametrize("lag", [0, 1, 7])
def test_newey_west_uses_bartletts_weights(pupils, lag):
    fit = lt.lm("y ~ x + g", pupils, weights="w")
    apart = np.abs(np.subtract.outer(np.arange(200), np.arange(200)))
    V = sandwich(fit, np.maximum(1 - apart / (lag + 1), 0)) * 200 / 196
    np.testing.assert_allclose(fit.tidy(lt.newey_west(lag))["std_error"], np.sqrt(V.diagonal()))


def test_labels_are_for_the_datas_rows_or_for_the_fits(pupils):
    pupils.loc[:9, "x"] = np.nan
    pupils["school"] = pupils["school"].mask(pupils.index == 3)
    fit, complete = lt.lm("y ~ x", pupils), pupils.dropna()
    expected = lt.lm("y ~ x", complete).tidy(lt.cluster(complete["school"]))
    for labels in (pupils["school"], pupils["school"].tolist(), complete["school"]):
        pd.testing.assert_frame_equal(fit.tidy(lt.cluster(labels)), expected)


@pytest.mark.parametrize(
    ("vcov", "message"),
    [
        (lambda d: lt.cluster("school"), r"data\['school'\]"),
        (lambda d: lt.cluster(d["school"][:50]), "50 cluster labels for 200 rows"),
        (lambda d: lt.cluster(d["school"][::-1]), "differ in their index"),
        (lambda d: lt.cluster(d["school"].mask(d.index == 7)), "missing in these rows: 7"),
        (lambda d: lt.cluster([1] * 200), "one cluster"),
        (lambda d: d["school"], r"lt.cluster\(labels\)"),
        (lambda d: lt.newey_west(-1), "whole number"),
        (lambda d: lt.newey_west(200), "less than the fit's 200 rows"),
    ],
)
def test_refusals(pupils, vcov, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.lm("y ~ x", pupils).tidy(vcov(pupils))


def test_few_clusters_warn_and_cannot_test_many_hypotheses(pupils):
    fit, vcov = lt.lm("y ~ x + g", pupils), lt.cluster(pupils["school"] % 3)
    with pytest.warns(lt.LmteachWarning, match="only 3 clusters"):
        assert np.isnan(fit.summary(vcov).statistic)
        assert "No F-statistic, because 3 clusters can test at most 2" in str(fit.summary(vcov))
        with pytest.raises(lt.LmteachError, match="at most 2 hypotheses"):
            lt.f_test(fit, ["x", "gb", "gc"], vcov=vcov)


def test_sequential_tests_take_no_vcov(pupils):
    with pytest.raises(lt.LmteachError, match="type=2"):
        lt.anova(lt.lm("y ~ x", pupils), vcov="HC3")


def test_clusters_that_the_model_fits_get_no_standard_error():
    sleep = lt.load("sleepstudy").astype({"Subject": str})
    sleep = pd.concat([sleep, sleep.assign(Subject=sleep["Subject"] + "b")], ignore_index=True)
    vcov = lt.cluster(sleep["Subject"])
    with pytest.raises(lt.LmteachError, match="would all be zero"):
        lt.lm("Reaction ~ Subject * Days", sleep).tidy(vcov)
    with pytest.warns(lt.LmteachWarning, match="are NaN"):
        table = lt.lm("Reaction ~ Days + Subject", sleep).tidy(vcov)
    assert table.dropna()["term"].tolist() == ["Days"]


@pytest.fixture
def chicks():
    """Synthetic growth of 24 chicks on 3 diets, each weighed a different number of times."""
    rng = np.random.default_rng(5)
    chick = np.repeat(np.arange(24), rng.integers(3, 9, 24))
    data = pd.DataFrame({"chick": chick, "diet": np.array(list("abc"))[chick % 3]})
    data = data.assign(time=rng.uniform(0, 20, len(data)), w=rng.integers(1, 4, len(data)))
    data["pen"] = np.where(chick == 0, "alone", np.array(list("pqr"))[chick // 8])
    return data.assign(y=data["time"] + rng.normal(0, 9, 24)[chick] + rng.normal(size=len(data)))


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "right",
    [
        "time + factor(chick)",
        "time * pen",
        "0 + pen + time",
        "diet * time + factor(chick)",
        "I(time + 1e9) + I(time * (chick == 3))",
    ],
)
def test_an_estimate_has_no_error_exactly_if_it_needs_one_cluster(chicks, right, weights):
    fit = lt.lm(f"y ~ {right}", chicks, weights=weights)
    X = fit.model_matrix[fit.coef.dropna().index].to_numpy()
    X = X - 1e9 * (X[0] > 1e8)  # Only the intercept depends on this shift.
    is_lost = np.zeros(X.shape[1], dtype=bool)
    for chick in range(24):
        is_lost |= (np.abs(null_space(X[chicks["chick"] != chick])) > 1e-8).any(axis=1)
    with pytest.warns(lt.LmteachWarning, match="one of the clusters left out"):
        table = fit.tidy(lt.cluster(chicks["chick"])).dropna(subset="estimate")
    assert table["std_error"].isna().tolist() == is_lost.tolist()


@pytest.mark.parametrize(
    "p_values",
    [
        lambda fit, vcov: lt.pairwise(fit, "diet", vcov=vcov).tidy()["p_value"],
        lambda fit, vcov: lt.pairwise(fit, "diet", against="a", vcov=vcov).tidy()["p_value"],
        lambda fit, vcov: lt.means(fit, "diet", vcov=vcov).tidy()["conf_low"],
        lambda fit, vcov: fit.predict(interval="confidence", vcov=vcov)["lower"],
        lambda fit, vcov: lt.glht(fit, "(Intercept)", vcov=vcov).tidy()["p_value"],
        lambda fit, vcov: lt.anova(fit, type=2, vcov=vcov).tidy()["p_value"][1:],
    ],
)
def test_no_call_compares_clusters_that_have_their_own_terms(chicks, p_values):
    fit = lt.lm("y ~ time + diet + factor(chick)", chicks)
    with pytest.warns(lt.LmteachWarning, match="one of the clusters"):
        assert p_values(fit, lt.cluster(chicks["chick"])).isna().all()


def test_the_other_tests_stay_and_are_still_adjusted(chicks):
    fit, vcov = lt.lm("y ~ time + pen", chicks), lt.cluster(chicks["chick"])
    expected = lt.glht(fit, ["penq - penp", "penr - penp"], vcov=vcov).tidy()
    with pytest.warns(lt.LmteachWarning, match="one of the clusters"):
        pairs = lt.pairwise(fit, "pen", vcov=vcov).tidy()
        against = lt.pairwise(fit, "pen", against="p", vcov=vcov).tidy()
        summary = fit.summary(vcov)
    assert pairs.dropna()["term"].tolist() == ["q - p", "r - p", "r - q"]
    np.testing.assert_allclose(pairs["std_error"][3:5], expected["std_error"])
    np.testing.assert_allclose(against["p_value"], [np.nan, *expected["p_value"]])
    assert "No F-statistic, because it tests an estimate that cannot be made" in str(summary)
    found = {}
    exec(lt.explain(summary).code, found)
    np.testing.assert_allclose(found["p_value"], summary.tidy()["p_value"])
    with pytest.raises(lt.LmteachError, match="without one of the clusters"):
        lt.f_test(fit, ["time", "penp"], vcov=vcov)


def test_newey_west_warns_of_a_row_with_its_own_term(pupils):
    with pytest.warns(lt.LmteachWarning, match="leverage 1"):
        lt.lm("y ~ I(x == max(x))", pupils).tidy(lt.newey_west(2))
