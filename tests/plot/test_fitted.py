import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lmteach as lt


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_points_and_line(cars_fit, drawn):
    ax = lt.plot.fit(cars_fit)
    assert_allclose(drawn(ax, "data")[0], lt.load("cars")[["speed", "dist"]])
    x, y = drawn(ax, "fitted")[0].T
    assert (x[0], x[-1]) == (4, 25)
    assert_allclose(y, -17.579095 + 3.932409 * x, atol=1e-4)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("speed", "dist")


@pytest.mark.parametrize("interval", ["confidence", "prediction"])
def test_band(cars_fit, drawn, interval):
    band = drawn(lt.plot.fit(cars_fit, interval=interval, level=0.9), "interval")[0][0]
    expected = cars_fit.predict({"speed": [25]}, interval=interval, level=0.9)
    assert_allclose(np.unique(band[band[:, 0] == 25, 1]), expected[["lower", "upper"]].iloc[0])


def test_each_group_gets_its_own_line_over_its_own_range(drawn):
    data = lt.load("whiteside")
    ax = lt.plot.fit(lt.lm("Gas ~ Insul * Temp", data))
    assert legend(ax) == ["Before", "After"]
    for line, (_, group) in zip(
        drawn(ax, "fitted"), data.groupby("Insul", observed=True), strict=True
    ):
        x, y = line.T
        assert_allclose([x[0], x[-1]], [group["Temp"].min(), group["Temp"].max()])
        assert_allclose(y, np.polyval(np.polyfit(group["Temp"], group["Gas"], 1), x))


@pytest.mark.parametrize("terms", ["speed + I(speed^2)", "poly(speed, 2)"])
def test_curve(drawn, terms):
    cars = lt.load("cars")
    x, y = drawn(lt.plot.fit(lt.lm(f"dist ~ {terms}", cars)), "fitted")[0].T
    assert_allclose(y, np.polyval(np.polyfit(cars["speed"], cars["dist"], 2), x))


def test_a_transformed_predictor_is_the_default_axis_and_the_column_is_another(drawn):
    fit = lt.lm("log(brain) ~ log(body)", lt.load("mammals"))
    a, b = fit.coef
    ax = lt.plot.fit(fit)
    x, y = drawn(ax, "fitted")[0].T
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("log(body)", "log(brain)")
    assert_allclose(y, a + b * x)
    x, y = drawn(lt.plot.fit(fit, "body"), "fitted")[0].T
    assert_allclose(y, a + b * np.log(x))


def test_other_predictors_are_held_and_named(drawn):
    cars = lt.load("mtcars")
    fit = lt.lm("mpg ~ wt + hp", cars)
    ax = lt.plot.fit(fit)
    x, y = drawn(ax, "fitted")[0].T
    assert_allclose(y, fit.coef.iloc[0] + fit.coef["wt"] * x + fit.coef["hp"] * cars["hp"].mean())
    assert "hp = 146.7" in ax.texts[0].get_text()


def test_numeric_by_draws_lines_at_the_values_in_the_legend(drawn):
    fit = lt.lm("mpg ~ wt * hp", lt.load("mtcars"))
    ax = lt.plot.fit(fit, "wt", "hp")
    assert legend(ax) == ["66", "123", "245"]
    for line, hp in zip(drawn(ax, "fitted"), [66, 123, 245], strict=True):
        assert_allclose(line[:, 1], fit.predict(pd.DataFrame({"wt": line[:, 0], "hp": hp})))


def test_a_series_from_outside_is_matched_by_label_and_does_not_split_the_line(drawn):
    davis = lt.load("davis")
    ax = lt.plot.fit(lt.lm("weight ~ height", davis.iloc[20:]), by=davis["sex"].iloc[::-1])
    women = davis.iloc[20:].query("sex == 'F'")
    assert_allclose(drawn(ax, "data")[0], women[["height", "weight"]])
    assert len(drawn(ax, "fitted")) == 1


def test_a_factor_gets_boxes_and_group_means(drawn):
    chicks = lt.load("chickwts")
    groups = chicks.groupby("feed", observed=True)["weight"]
    ax = lt.plot.fit(lt.lm("weight ~ feed", chicks))
    assert_allclose(drawn(ax, "fitted")[0], np.column_stack([range(6), groups.mean()]))
    assert_allclose(drawn(ax, "medians")[0][:, 0, 1], groups.median())
    assert_allclose(drawn(ax, "boxes")[0][:, 2, 1], groups.quantile(0.75))
    assert_allclose(drawn(ax, "data")[0][:, 1], chicks["weight"])
    assert [label.get_text() for label in ax.get_xticklabels()] == list(groups.groups)


def test_numbers_wrapped_in_factor_are_groups(drawn):
    cars = lt.load("mtcars")
    ax = lt.plot.fit(lt.lm("mpg ~ factor(cyl)", cars), x="cyl")
    assert_allclose(drawn(ax, "fitted")[0][:, 1], cars.groupby("cyl")["mpg"].mean())


def test_dates_stay_dates(drawn):
    data = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=5), "y": [1, 3, 2, 5, 4]})
    fit = lt.lm("y ~ day", data)
    line = lt.plot.residuals(fit).findobj(lambda a: a.get_gid() == "fitted")[0]
    assert list(line.get_xdata()) == list(data["day"])
    assert_allclose(line.get_ydata(), fit.fitted)


@pytest.mark.parametrize("formula", ["mpg ~ wt", "mpg ~ wt + hp", "mpg ~ factor(cyl)", "mpg ~ 1"])
def test_sticks_run_from_fitted_to_observed(drawn, formula):
    cars = lt.load("mtcars")
    fit = lt.lm(formula, cars)
    ax = lt.plot.residuals(fit)
    sticks = drawn(ax, "residuals")[0].reshape(-1, 3, 2)
    assert_allclose(sticks[:, 0, 1], fit.fitted)
    assert_allclose(sticks[:, 1, 1], cars["mpg"])
    assert_allclose(sticks[:, 1], drawn(ax, "data")[0])


def test_interaction_draws_cell_means_and_their_intervals(drawn):
    data = lt.load("warpbreaks")
    fit = lt.lm("breaks ~ wool * tension", data)
    ax = lt.plot.interaction(fit, "tension", "wool")
    cells = data.groupby(["wool", "tension"], observed=True)["breaks"].mean().unstack()
    assert_allclose([line[:, 1] for line in drawn(ax, "fitted")], cells)
    limits = fit.predict({"wool": ["B"], "tension": ["L"]}, interval="confidence")
    assert_allclose(drawn(ax, "interval")[1][0, :, 1], limits[["lower", "upper"]].iloc[0])


def test_interaction_averages_over_a_third_factor(drawn):
    data = lt.load("npk")
    ax = lt.plot.interaction(lt.lm("`yield` ~ N * P + K", data), "N", "P")
    cells = data.groupby(["P", "N"], observed=True)["yield"].mean().unstack()
    assert_allclose([line[:, 1] for line in drawn(ax, "fitted")], cells)


def test_an_empty_cell_leaves_a_gap(drawn):
    data = lt.load("warpbreaks").query("not (wool == 'B' and tension == 'M')")
    fit = lt.lm("breaks ~ wool * tension", data)
    line = drawn(lt.plot.interaction(fit, "tension", "wool"), "fitted")[1]
    assert np.isnan(line[:, 1]).tolist() == [False, True, False]
    assert len(drawn(lt.plot.fit(fit), "fitted")[0]) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": "sped"}, "Did you mean 'speed'"),
        ({"x": 3}, "name or a Series"),
        ({"x": "speed", "by": "speed"}, "both use speed"),
        ({"by": pd.Series(["a", "b"])}, "no one value in rows 2, 3"),
        ({"by": pd.Series(["a"] * 49 + [None])}, "no one value in rows 49"),
        ({"by": pd.Series(["a"] * 51, [0, *range(50)])}, "no one value in rows 0"),
        ({"interval": "both"}, "interval must be"),
        ({"level": 95}, "between 0 and 1"),
        ({"ax": [1, 2]}, "one matplotlib Axes"),
    ],
)
def test_refusals(cars_fit, options, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.plot.fit(cars_fit, **options)


def test_a_weighted_fit_has_no_prediction_band(weighted_fit):
    with pytest.raises(lt.LmteachError, match="new row's weight"):
        lt.plot.fit(weighted_fit, interval="prediction")


def test_a_line_that_aliasing_hides_is_left_out_with_a_warning(drawn):
    cars = lt.load("cars").eval("kph = 1.6 * speed")
    with pytest.warns(lt.LmteachWarning, match=r"aliasing \(kph\)"):
        ax = lt.plot.fit(lt.lm("dist ~ speed + kph", cars))
    assert np.isnan(drawn(ax, "fitted")[0][:, 1]).all()


def test_a_real_model_gets_few_boxes_and_its_marginal_means_in_grams(plants, plant_fit, drawn):
    options = {"scale": "response", "vcov": lt.cluster(plants["tray"])}
    ax = lt.plot.fit(plant_fit, "trt", interval="confidence", **options)
    assert len(drawn(ax, "boxes")[0]) == 6 and ax.get_ylabel() == "mass"
    assert_allclose(np.sort(np.vstack(drawn(ax, "data"))[:, 1]), np.sort(plant_fit.data["mass"]))
    expected = lt.means(plant_fit, ["trt", "light"], **options).tidy()
    assert_allclose(drawn(ax, "fitted")[0][:, 1], expected["estimate"])
    assert_allclose(drawn(ax, "interval")[0][:, :, 1], expected[["conf_low", "conf_high"]])
    assert "Averaged over site. Fitted at ph = " in ax.texts[0].get_text()


def test_a_factor_that_would_crowd_the_boxes_is_no_default(plants, drawn):
    assert len(drawn(lt.plot.fit(lt.lm("mass ~ trt + site", plants), "trt"), "boxes")[0]) == 3


@pytest.mark.parametrize("vcov", ["HC3", lt.newey_west(2)])
def test_a_spline_band_is_undone_and_uses_vcov(drawn, vcov):
    fit = lt.lm("I(1 / dist) ~ ns(speed, 3)", lt.load("cars").iloc[5:])
    ax = lt.plot.fit(fit, interval="confidence", scale="response", vcov=vcov)
    band = drawn(ax, "interval")[0][0]
    limits = fit.predict({"speed": [25]}, "confidence", vcov=vcov)[["upper", "lower"]]
    assert_allclose(np.unique(band[band[:, 0] == 25, 1]), 1 / limits.iloc[0])


def test_vcov_without_an_interval_is_refused(cars_fit):
    with pytest.raises(lt.LmteachError, match="Add interval"):
        lt.plot.fit(cars_fit, vcov="HC3")


def test_labels_lose_their_backticks():
    cars = lt.load("cars").set_axis(["top speed", "stop at"], axis=1)
    fit = lt.lm("log(`stop at`) ~ log(`top speed`)", cars)
    for ax in (lt.plot.fit(fit), lt.plot.fit(fit, "log(`top speed`)")):
        assert (ax.get_xlabel(), ax.get_ylabel()) == ("log(top speed)", "log(stop at)")
    assert lt.plot.added_variable(fit, fit.terms[0]).get_xlabel() == "log(top speed) | others"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("terms", ["trt + light + ph", "trt * light + ph"])
def test_a_cell_without_rows_gets_no_mean(plants, drawn, terms):
    fit = lt.lm(f"mass ~ {terms}", plants.query("not (trt == 'low' and light == 'sun')"))
    assert len(drawn(lt.plot.fit(fit, "trt"), "fitted")[0]) == 5


def test_where_an_average_is_unknown_the_others_are_held(plants, drawn):
    fit = lt.lm("mass ~ trt * site", plants.query("not (trt == 'low' and site == 'A')"))
    ax, site = lt.plot.fit(fit, "trt"), fit.data["site"].mode()[0]
    expected = fit.predict({"trt": ["control", "high", "low"], "site": site})
    assert_allclose(drawn(ax, "fitted")[0][:, 1], expected)


def test_lines_average_the_blocks_as_means_does(plants, drawn):
    fit = lt.lm("mass ~ ph * trt + site", plants)
    ax = lt.plot.fit(fit, "ph", "trt", interval="confidence", vcov="HC3")
    assert "Averaged over site" in ax.texts[0].get_text()
    for group, (line, band) in enumerate(
        zip(drawn(ax, "fitted"), drawn(ax, "interval"), strict=True)
    ):
        mean = lt.means(fit, "trt", at={"ph": line[0, 0]}, vcov="HC3").tidy().iloc[group]
        assert line[0, 1] == pytest.approx(mean["estimate"])
        assert band[0][band[0][:, 0] == line[0, 0], 1].min() == pytest.approx(mean["conf_low"])


@pytest.mark.filterwarnings("ignore:Some clustered")
@pytest.mark.parametrize("name", ["fit", "coefficients", "terms", "means", "pairwise"])
def test_a_plot_says_when_an_estimate_has_no_clustered_error(plants, name):
    fit = lt.lm("mass ~ factor(tray) + ph", plants)
    arguments = {"fit": {"x": "tray", "interval": "confidence"}, "pairwise": {"against": 0}}
    drawing = getattr(lt.plot, name)(
        fit, vcov=lt.cluster(plants["tray"]), **arguments.get(name, {})
    )
    texts = [" ".join(text.get_text().split()) for text in drawing.figure.axes[0].texts]
    assert any("has no standard error" in text for text in texts)
