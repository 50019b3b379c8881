import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import lmteach as lt


def test_a_spline_and_a_factor_match_rs_terms(drawn):
    fit = lt.lm("mpg ~ ns(hp, 3) + factor(cyl) + wt", lt.load("mtcars"), weights="qsec")
    spline, factor, _ = lt.plot.terms(fit).axes
    t = stats.t.ppf(0.975, fit.df_residual)
    # R: predict(fit, type = "terms", se.fit = TRUE) at the largest hp, and resid(fit, "partial")
    assert_allclose(drawn(spline, "fitted")[0][-1], [335, -4.1218499], rtol=1e-6)
    band = drawn(spline, "interval")[0][0]
    assert_allclose(np.ptp(band[band[:, 0] == 335, 1]), 2 * t * 2.3473039, rtol=1e-6)
    assert_allclose(drawn(spline, "data")[0][0], [110, -0.9760646], rtol=1e-6)
    assert_allclose(drawn(factor, "fitted")[0][2, 0, 1], -1.0095068, rtol=1e-6)
    assert_allclose(factor.patches[2].get_height(), 2 * t * 1.2380358, rtol=1e-6)


def test_the_terms_of_one_column_make_one_curve(drawn):
    cars = lt.load("cars")
    spellings = ["speed + I(speed^2)", "poly(speed, 2)", "bs(speed, degree = 2)"]
    first, *others = (lt.plot.terms(lt.lm(f"dist ~ {x}", cars)) for x in spellings)
    for figure in others:
        for gid in ("fitted", "interval", "data"):
            assert_allclose(drawn(figure, gid), drawn(first, gid), atol=1e-9)


@pytest.mark.parametrize("terms", ["light * poly(ph, 2) * trt", "trt * light + ph"])
def test_an_interaction_is_averaged_over_the_rows(plants, drawn, terms):
    fit = lt.lm(f"log(mass) ~ {terms}", plants)
    levels = ["control", "high", "low"]
    averages = np.array([fit.predict(fit.data.assign(trt=level)).mean() for level in levels])
    ax = lt.plot.terms(fit, "trt")
    assert_allclose(drawn(ax, "fitted")[0][:, 0, 1], averages - fit.fitted.mean())
    assert "interaction with light" in ax.texts[0].get_text()
    lowest = fit.predict(fit.data.assign(ph=fit.data["ph"].min())).mean()
    in_grams = lt.plot.terms(fit, "ph", scale="response")
    assert_allclose(drawn(in_grams, "fitted")[0][0, 1], np.exp(lowest))


def test_the_band_uses_vcov_and_rows_of_weight_zero_are_not_drawn(weighted_fit, drawn):
    ax = lt.plot.terms(weighted_fit, "hp", vcov="HC1", level=0.9)
    band, hp = drawn(ax, "interval")[0][0], weighted_fit.data["hp"]
    slopes = np.array(weighted_fit.confint(0.9, vcov="HC1"))[2]
    assert_allclose(np.unique(band[band[:, 0] == hp.max(), 1]), slopes * (hp.max() - hp.mean()))
    assert len(drawn(ax, "data")[0]) == 31


def test_a_matrix_is_drawn_against_its_contribution(drawn):
    cars = lt.load("mtcars")
    fit = lt.lm("y ~ X", {"y": cars["mpg"], "X": cars[["wt", "hp"]]})
    points = drawn(lt.plot.terms(fit, "X"), "data")[0]
    assert_allclose(points + cars["mpg"].mean(), np.column_stack([fit.fitted, cars["mpg"]]))


def test_an_aliased_predictor_gets_no_panel_and_is_named():
    fit = lt.lm("dist ~ speed + kph", lt.load("cars").eval("kph = 1.6 * speed"))
    (ax,) = lt.plot.terms(fit).axes
    assert "aliased kph" in ax.texts[0].get_text()
    with pytest.raises(lt.LmteachError, match="'kph' is not a predictor with a coefficient"):
        lt.plot.terms(fit, "kph")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terms": "sit"}, "Did you mean 'site'"),
        ({"terms": "trt:light"}, "lt.plot.interaction"),
        ({"terms": []}, "0 predictors"),
        ({"ax": object()}, "One ax holds one"),
        ({"level": 95}, "between 0 and 1"),
        ({"vcov": "robust"}, "vcov must be"),
    ],
)
def test_refusals_open_no_figure(plant_fit, options, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.plot.terms(plant_fit, **options)
    assert plt.get_fignums() == []


def test_a_fit_with_some_columns_of_a_term(drawn):
    data = lt.load("warpbreaks")  # It is balanced, so a level's effect is its mean fitted value.
    fit = lt.best_subsets(lt.lm("breaks ~ wool * tension", data)).fit(4)
    heights = drawn(lt.plot.terms(fit, "tension"), "fitted")[0][:, 0, 1]
    means = fit.fitted.groupby(data["tension"], observed=True).mean()
    assert heights == pytest.approx((means - means.mean()).to_numpy())
