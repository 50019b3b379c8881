from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy import stats

import lmteach as lt
from lmteach.plot.marks import lowess


def row_labels(ax):
    return {text.get_text() for text in ax.texts if text.get_gid() == "row"}


def test_residuals_against_fitted(cars_fit, drawn):
    ax = lt.plot.residuals_fitted(cars_fit)
    assert_allclose(drawn(ax, "data")[0].T, [cars_fit.fitted, cars_fit.residuals])
    assert row_labels(ax) == {"22", "34", "48"}
    # R: lowess(fitted(fit), resid(fit), delta = 0)$y[c(1, 25, 50)]
    assert_allclose(
        drawn(ax, "smooth")[0][[0, 24, 49], 1], [6.814919, -4.649308, 3.597574], atol=1e-5
    )


def test_smoother_and_labels_can_be_left_out(cars_fit, drawn):
    ax = lt.plot.residuals_fitted(cars_fit, smooth=False, labels=0)
    assert (drawn(ax, "smooth"), row_labels(ax)) == ([], set())


def test_lowess_in_blocks_follows_the_trend_and_ignores_wild_points():
    x = np.linspace(0, 1, 20_000)
    y = 3 * x + np.random.default_rng(0).normal(0, 0.1, len(x))
    y[::50] = 100
    at, curve = lowess(x, y)
    assert_allclose(curve, 3 * at, atol=0.02)


def test_weighted_residuals_leave_out_weight_zero(weighted_fit, drawn):
    expected = (weighted_fit.residuals * np.sqrt(weighted_fit.weights)).iloc[1:]
    assert_allclose(drawn(lt.plot.residuals_fitted(weighted_fit), "data")[0][:, 1], expected)
    assert [len(points) for points in drawn(lt.plot.diagnostics(weighted_fit), "data")] == [31] * 4


def test_a_lurking_variable_colours_the_residuals(drawn):
    davis = lt.load("davis")
    fit = lt.lm("weight ~ height", davis)
    _, men = drawn(lt.plot.residuals_fitted(fit, by=davis["sex"]), "data")
    assert_allclose(men[:, 1], fit.residuals[davis["sex"] == "M"])


def test_qq_of_a_fit(cars_fit, drawn):
    ax = lt.plot.qq(cars_fit)
    x, y = drawn(ax, "data")[0].T
    assert_allclose(y, cars_fit.influence()["std_resid"])
    assert_allclose(x[y.argsort(kind="stable")], stats.norm.ppf((np.arange(50) + 0.5) / 50))
    quartiles = np.interp(stats.norm.ppf([0.25, 0.75]), *drawn(ax, "reference")[0].T)
    assert_allclose(quartiles, np.quantile(y, [0.25, 0.75]))


def test_qq_of_a_few_numbers_uses_rs_positions(drawn):
    points = drawn(lt.plot.qq([5, 1, None, 2]), "data")[0]
    assert_allclose(points, [[0.8694238, 5], [-0.8694238, 1], [0, 2]], atol=1e-7)


def test_scale_location(cars_fit, drawn):
    size = np.sqrt(cars_fit.influence()["std_resid"].abs())
    assert_allclose(drawn(lt.plot.scale_location(cars_fit), "data")[0].T, [cars_fit.fitted, size])


def test_leverage_and_cooks_contours(cars_fit, drawn):
    ax, rows = lt.plot.leverage(cars_fit), cars_fit.influence()
    assert_allclose(drawn(ax, "data")[0], rows[["hat", "std_resid"]])
    assert row_labels(ax) == {"22", "38", "48"}
    (curves,) = ax.findobj(lambda artist: artist.get_gid() == "cook")
    hat, r = curves.get_paths()[0].vertices.T
    assert_allclose(r**2 * hat / (2 * (1 - hat)), 0.5, rtol=1e-3)
    assert list(curves.levels) == [0.5, 1]
    davis = lt.plot.leverage(lt.lm("weight ~ height", lt.load("davis")))
    assert {"D = 0.5", "D = 1"} < {text.get_text() for text in davis.texts}


def test_diagnostics_are_the_four_plots(cars_fit, drawn):
    plots = [lt.plot.residuals_fitted, lt.plot.qq, lt.plot.scale_location, lt.plot.leverage]
    alone = [drawn(plot(cars_fit), "data")[0] for plot in plots]
    assert_allclose(drawn(lt.plot.diagnostics(cars_fit), "data"), alone)


def test_a_row_with_leverage_one_is_left_out(drawn):
    fit = lt.lm("y ~ g", {"y": [1, 2, 4, 9], "g": list("aaab")})
    assert len(drawn(lt.plot.leverage(fit), "data")[0]) == 3


@pytest.mark.parametrize(
    ("labels", "prefix"), [(8, "person "), pytest.param(3, "", marks=pytest.mark.sweep)]
)
def test_labels_of_close_rows_cover_no_label_and_no_labelled_point(labels, prefix):
    people = lt.load("davis").drop(11).rename(lambda row: f"{prefix}{row}")
    fit = lt.lm("weight ~ height", people)
    for figure in (lt.plot.diagnostics(fit, labels=labels), lt.plot.qq(fit, labels=labels).figure):
        figure.draw_without_rendering()
        for ax in figure.axes:
            texts = [text for text in ax.texts if text.get_gid() == "row"]
            boxes = [Text.get_window_extent(text).padded(-1) for text in texts]  # without the tie
            points = ax.transData.transform([text.xy for text in texts])
            assert len(boxes) == labels
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
            assert not any(box.padded(3).count_contains(points) for box in boxes)


def test_repeated_row_labels(drawn):
    cars = lt.load("cars").set_axis(pd.Index(["car"] * 50))
    figure = lt.plot.diagnostics(lt.lm("dist ~ speed", cars))
    assert [len(points) for points in drawn(figure, "data")] == [50] * 4
    assert row_labels(figure.axes[0]) == {"car"}


@pytest.mark.parametrize("plot", ["qq", "diagnostics", "lineup"])
def test_an_exact_fit_is_refused(plot):
    with pytest.raises(lt.LmteachError, match="exactly"):
        getattr(lt.plot, plot)(lt.lm("y ~ x", {"x": [1, 2, 3, 4], "y": [0.1, 0.2, 0.3, 0.4]}))


def test_lineup_hides_the_real_residuals_among_true_residuals(weighted_fit, drawn):
    root = np.sqrt(weighted_fit.weights.to_numpy()[1:])
    real = weighted_fit.residuals.to_numpy()[1:] * root
    panels = np.array(drawn(lt.plot.lineup(weighted_fit, seed=4), "data"))[:, :, 1]
    matches = [number for number, y in enumerate(panels, 1) if np.allclose(y, real)]
    assert matches == [lt.plot.real_panel(weighted_fit, seed=4)]
    assert_allclose((panels**2).sum(axis=1), np.full(12, real @ real))
    assert_allclose(panels * root @ weighted_fit.model_matrix.to_numpy()[1:], 0, atol=1e-8)


def test_reveal_marks_the_real_panel_and_changes_no_point(cars_fit, drawn):
    options = {"seed": 1, "panels": 6}
    hidden = lt.plot.lineup(cars_fit, kind="qq", **options)
    shown = lt.plot.lineup(cars_fit, kind="qq", reveal=True, **options)
    assert_allclose(drawn(hidden, "data"), drawn(shown, "data"))
    assert [ax.get_title("left") for ax in hidden.axes] == list("123456")
    assert "real" in shown.axes[lt.plot.real_panel(cars_fit, **options) - 1].get_title("left")


def test_the_real_panel_can_be_anywhere(cars_fit):
    assert {lt.plot.real_panel(cars_fit, seed=seed) for seed in range(200)} == set(range(1, 13))


def test_a_long_label_hides_no_point_and_no_line(drawn):
    fit = lt.lm("mpg ~ wt + hp", lt.load("mtcars").set_index("model"))
    figure = lt.plot.diagnostics(fit, labels=1)
    figure.draw_without_rendering()
    for ax in figure.axes:
        (box,) = (Text.get_window_extent(x).padded(-1) for x in ax.texts if x.get_gid() == "row")
        assert not box.count_contains(ax.transData.transform(drawn(ax, "data")[0]))
        lines = [line for line in ax.lines if line.get_linestyle() != "None"]
        paths = [line.get_transform().transform_path(line.get_path()) for line in lines]
        assert not any(path.intersects_bbox(box, filled=False) for path in paths)
