"""Features together, each against an independent computation, and how results are shown."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import lmteach as lt


def test_a_contrast_is_a_difference_of_predictions(toy):
    fit = lt.lm("y ~ a * poly(x, 2) + log(z) + offset(x/3) + factor(code)", toy, weights="w")
    a, b = {"a": "q", "x": 7, "code": 10}, {"a": "r", "x": 2, "code": "4"}
    predictions = fit.predict(pd.DataFrame([a, b]).assign(z=5, code=[10, 4]))
    assert lt.contrast(fit, a, b).tidy()["estimate"][0] == pytest.approx(
        predictions[0] - predictions[1]
    )
    with pytest.raises(lt.LmteachError, match="depends on x"):
        lt.contrast(fit, {"a": "q"}, {"a": "r"})


def test_means_average_the_predictions_over_the_grid(toy):
    fit = lt.lm("y ~ a * b + log(x) * class + offset(z)", toy, weights="w")
    levels = {name: sorted(set(toy[name])) for name in ("b", "a", "class")}
    grid = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    if len(levels["class"]) > 2:
        grid["class"] = toy["class"].mean()
    predictions = fit.predict(grid.assign(x=toy["x"].mean(), z=toy["z"].mean()))
    expected = predictions.groupby([grid["b"], grid["a"]]).mean()
    np.testing.assert_allclose(lt.means(fit, ["a", "b"]).tidy()["estimate"], expected)


def test_an_empty_cell_spoils_only_what_depends_on_it(toy):
    fit = lt.lm("y ~ a * hole + b", toy, weights="w")
    with pytest.warns(lt.LmteachWarning, match="Not estimable: r"):
        assert list(lt.means(fit, "a").tidy()["estimate"].isna()) == [False, False, True]
    with pytest.raises(lt.LmteachError, match="Not estimable"):
        lt.pairwise(fit, "a")
    assert lt.pairwise(fit, "b").tidy()["estimate"][0] == pytest.approx(fit.coef["bv"])


def test_a_rounded_copy_is_estimable_only_along_the_tie(toy):
    data = toy.assign(third=(toy["x"] / 3).round(7))
    fit = lt.lm("y ~ x + third", data)
    np.testing.assert_allclose(fit.predict(data), fit.fitted)
    with pytest.warns(lt.LmteachWarning, match="not estimable"):
        assert fit.predict({"x": 3, "third": 1.001}).isna().all()


@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
def test_robust_errors_with_weights_and_aliasing(toy, kind):
    fit = lt.lm("y ~ a + x + z + total + b", toy, weights="w")
    root = np.sqrt(toy["w"].to_numpy())
    pseudo = np.linalg.pinv(fit.model_matrix.drop(columns="total").mul(root, axis=0))
    room = 1 - fit.influence()["hat"].to_numpy()
    factor = {"HC0": 1, "HC1": 60 / fit.df_residual, "HC2": 1 / room, "HC3": 1 / room**2}[kind]
    covariance = pseudo * (root * fit.residuals.to_numpy()) ** 2 * factor @ pseudo.T
    np.testing.assert_allclose(fit.tidy(kind)["std_error"].dropna(), np.sqrt(covariance.diagonal()))
    both = fit.coef[["aq", "ar"]].to_numpy()
    expected = both @ np.linalg.solve(covariance[1:3, 1:3], both) / 2
    assert lt.f_test(fit, ["aq", "ar"], vcov=kind).statistic == pytest.approx(expected)
    slopes = fit.coef.dropna().to_numpy()[1:]
    overall = slopes @ np.linalg.solve(covariance[1:, 1:], slopes) / len(slopes)
    assert fit.summary(kind).statistic == pytest.approx(overall)


def test_robust_errors_refuse_a_row_of_leverage_one(toy):
    with pytest.raises(lt.LmteachError, match=r"leverage 1\): 3"):
        lt.lm("y ~ lone", toy.assign(lone=toy.index == 3)).tidy(vcov="HC3")


def test_a_prediction_interval_uses_the_new_weights(toy):
    fit, new = lt.lm("y ~ x", toy, weights="w"), pd.DataFrame({"x": [5, 5], "w": [1, 4]})
    mean, single = fit.predict(new, "confidence"), fit.predict(new, "prediction", weights="w")
    extra = (single["upper"] - single["fit"]) ** 2 - (mean["upper"] - mean["fit"]) ** 2
    assert extra[0] == pytest.approx(4 * extra[1])


@pytest.mark.parametrize(
    ("text", "row", "rhs"),
    [
        ("2*aq - (ar + 1)/2 = I(x-3)", [0, 2, -0.5, -1, 0, 0], 0.5),
        ("3 aq:I(x - 3) == -1e-1", [0, 0, 0, 0, 3, 0], -0.1),
        ("(Intercept) + `ar`", [1, 0, 1, 0, 0, 0], 0),
    ],
)
def test_hypotheses_in_words(toy, text, row, rhs):
    fit = lt.lm("y ~ a * I(x - 3)", toy)
    pd.testing.assert_frame_equal(lt.glht(fit, text).tidy(), lt.glht(fit, row, rhs).tidy())


@pytest.mark.parametrize(
    ("hypotheses", "message"),
    [
        ("aq * ar = 0", "linear"),
        ("aq = 1 2", "linear"),
        ("aq >= 0", "linear"),
        ("aq = ar = 0", "linear"),
        ("aqq = 0", "Did you mean 'aq'"),
        ("aq - aq = 0", "weight 0"),
        ([[0, 1, 0], [1]], "equal length"),
        (["aq = 0", "2 aq = 1"], "contradict"),
    ],
)
def test_bad_hypotheses_are_refused(toy, hypotheses, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.f_test(lt.lm("y ~ a", toy), hypotheses)


def test_a_joint_test_counts_a_repeated_hypothesis_once(toy):
    fit = lt.lm("y ~ a", toy)
    test = lt.f_test(fit, ["aq = 0", "ar = 0", "aq = ar"])
    assert (test.df, test.statistic) == (2, pytest.approx(fit.summary().statistic))


@pytest.mark.parametrize(
    ("small", "large", "nested"),
    [
        ("x + I(x^2)", "poly(x, 3)", True),
        ("code", "factor(code)", True),
        ("offset(2 * x)", "x", True),
        ("a", "0 + a:b", True),
        ("t", "x + z", True),
        ("x + z", "t + z + a", True),
        ("offset(z)", "x", False),
        ("x", "0 + x + z + w", False),
        ("x", "z", False),
        ("I(x + w/1000)", "x + z", False),
        ("t", "z + w", False),
    ],
)
def test_nesting_is_judged_by_column_space(toy, small, large, nested):
    fits = [
        lt.lm(f"y ~ {right}", toy.assign(t=1.7e12 + 100 * toy["x"] / 7)) for right in (small, large)
    ]
    if nested:
        assert lt.anova(*fits).tidy()["df"][1] == fits[1].rank - fits[0].rank
    else:
        with pytest.raises(lt.LmteachError, match="not nested"):
            lt.anova(*fits)


def test_a_shared_name_is_not_a_shared_column(toy):
    with pytest.raises(lt.LmteachError, match="not nested"):
        lt.anova(lt.lm("y ~ x", toy.assign(x=toy["w"])), lt.lm("y ~ x + z", toy))
    with pytest.raises(lt.LmteachError, match="weights"):
        lt.anova(lt.lm("y ~ x", toy), lt.lm("y ~ x + z", toy, weights="w"))


def test_box_cox_maximises_the_weighted_likelihood(toy):
    def log_lik(power):
        fit = lt.lm(f"I((y^{power} - 1)/{power}) ~ x + a", toy, weights="w")
        return fit.glance()["log_lik"][0] + (power - 1) * np.log(toy["y"]).sum()

    result = lt.boxcox(lt.lm("y ~ x + a", toy, weights="w"))
    for edge in (result.conf_low, result.conf_high):
        assert 2 * (log_lik(result.estimate) - log_lik(edge)) == pytest.approx(3.841459)
    with pytest.raises(lt.LmteachError, match="positive"):
        lt.boxcox(lt.lm("I(y - 20) ~ x", toy))


def test_qr_and_effects_belong_together(toy):
    fit = lt.lm("y ~ x + z + total + a", toy)
    Q, R = fit.qr
    np.testing.assert_allclose(Q @ R, fit.model_matrix.drop(columns="total"), atol=1e-12)
    np.testing.assert_allclose(fit.effects.iloc[:5], R @ fit.coef.dropna())
    assert (fit.effects.iloc[5:] ** 2).sum() == pytest.approx(fit.rss)
    np.testing.assert_allclose(np.sqrt(np.diag(fit.vcov)), fit.tidy()["std_error"])


RESULTS = {
    "fit": lambda fit: fit,
    "summary": lambda fit: fit.summary(),
    "confint": lambda fit: fit.confint(),
    "anova": lambda fit: lt.anova(fit, type=3),
    "comparison": lambda fit: lt.anova(lt.lm("y ~ x", fit.data), fit),
    "contrast": lambda fit: lt.contrast(fit, {"<i>": "q<b>"}, {"<i>": "p<b>"}),
    "glht": lambda fit: lt.glht(fit, ["`<i>`q<b> = 0", "x = 1"]),
    "glht intervals": lambda fit: lt.glht(fit, ["`<i>`q<b> = 0", "x = 1"]).confint(),
    "f_test": lambda fit: lt.f_test(fit, "`<i>`q<b> = 0"),
    "means": lambda fit: lt.means(fit, "<i>"),
    "pairwise": lambda fit: lt.pairwise(fit, "<i>"),
    "vif": lt.vif,
    "bootstrap": lambda fit: lt.bootstrap(fit, 20, seed=0),
    "permutation": lambda fit: lt.permutation_test(fit, "`<i>`", 20, seed=0),
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_html_has_the_digits_of_the_text_and_none_of_the_users_markup(toy, make):
    result = make(lt.lm("y ~ x + `<i>`", toy.assign(**{"<i>": toy["a"] + "<b>"})))
    page = result._repr_html_()
    assert not re.search("<[bi]>", page)
    words = html.unescape(re.sub("<[^>]*>", " ", page)).split()
    assert words == [word for word in str(result).split() if word != "---"]
    assert len(result.tidy())


def test_a_vanishing_p_value_prints_as_a_bound():
    fit = lt.lm("price ~ carat + cut", lt.load("diamonds"))
    assert fit.tidy()["p_value"][1] == 0
    for result in (fit.summary(), lt.anova(fit), lt.contrast(fit, {"carat": 2}, {"carat": 1})):
        assert re.search(r"< ?2(\.2)?e-16", str(result))


def test_a_result_used_as_a_data_frame_points_to_tidy(toy):
    with pytest.raises(AttributeError, match=r"\.tidy\(\)\.loc"):
        _ = lt.lm("y ~ x", toy).confint().loc


@pytest.mark.parametrize(("left", "undo"), [("log(dist)", np.exp), ("I(-dist)", np.negative)])
def test_predictions_on_the_responses_scale(left, undo):
    cars = lt.load("cars")
    fit = lt.lm(f"{left} ~ speed", cars)
    np.testing.assert_allclose(fit.predict(scale="response"), undo(fit.fitted))
    found = fit.predict({"speed": [10]}, "confidence", std_error=True, scale="response")
    limits = fit.predict({"speed": [10]}, "confidence")[["lower", "upper"]]
    np.testing.assert_allclose(found[["lower", "upper"]], np.sort(undo(limits)))
    mean = lt.means(fit, "speed", at={"speed": 10}, scale="response").tidy()
    np.testing.assert_allclose(found["std_error"], mean["std_error"])
    with pytest.raises(lt.LmteachError, match="cannot be undone"):
        lt.lm("rank(dist) ~ speed", cars).predict(scale="response")


def test_an_empty_setting_is_refused(toy):
    with pytest.raises(lt.LmteachError, match="A setting is empty"):
        lt.contrast(lt.lm("y ~ x", toy), {}, {"x": 1})
