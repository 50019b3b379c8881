import io
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.image import imread
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import lmteach as lt
from lmteach.plot import sliders

# matplotlib 3.10.0 itself calls names that pyparsing has since deprecated.
pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore::pyparsing.PyparsingDeprecationWarning"
)


def still(name, **values):
    """A slider's figure at some values. Another test shows that a moved widget draws the same."""
    return getattr(sliders, name)(static=True, **values)


def numbers(ax):
    title = ax.get_title("left").replace("−", "-").replace(",", "")
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", title)]


def picture(widget):
    return imread(io.BytesIO(bytes(widget.image.value)))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name == "outlier" else pytest.mark.sweep)
        for name in sliders.__all__
    ],
)
def test_every_control_redraws_cleanly_and_matches_the_static_figure(name):
    widget = getattr(sliders, name)()
    first = picture(widget)
    for control in widget.controls.values():
        start = control.value
        for end in (control.min, control.max):
            control.value = end
            assert not np.array_equal(picture(widget), first)
        control.value = start
    assert_array_equal(picture(widget), first)
    assert plt.get_fignums() == []

    ends = {keyword: control.max for keyword, control in widget.controls.items()}
    for keyword, value in ends.items():
        widget.controls[keyword].value = value
    static = getattr(sliders, name)(static=True, **ends)
    for ours, theirs in zip(widget.figure.axes, static.axes, strict=True):
        assert ours.get_title("left") == theirs.get_title("left")
        for line, twin in zip(ours.lines, theirs.lines, strict=True):
            assert_allclose(line.get_xydata(), twin.get_xydata())


def test_outlier_reports_both_correlations():
    left, right = still("outlier", x=-9, y=8).axes
    x, y = np.concatenate([line.get_xydata() for line in left.lines]).T
    assert (x[-1], y[-1]) == (-9, 8)
    for ax, test in [(left, stats.pearsonr), (right, stats.spearmanr)]:
        assert_allclose(numbers(ax), [test(x, y)[0], test(x[:-1], y[:-1])[0]], atol=0.005)


def test_leverage_agrees_with_influence(drawn):
    left, right = still("leverage", x=6, y=-4).axes
    x, y = np.concatenate(drawn(left, "data")).T
    fit = lt.lm("y ~ x", {"x": x, "y": y})
    row = fit.influence().iloc[-1]
    assert_allclose(drawn(right, "measures")[0][0], row[["hat", "std_resid"]])
    assert_allclose(numbers(right), row[["hat", "cooks_d"]], atol=0.005)
    at, line = drawn(left, "fitted")[0].T
    assert_allclose(line, fit.predict({"x": at}))


def test_beat_the_line_scores_the_line_it_draws(drawn, cars_fit):
    cars = lt.load("cars")
    left, right = still("beat_the_line", intercept=-10, slope=3).axes
    assert_allclose(drawn(left, "line")[0], [[0, -10], [26, 68]])
    assert numbers(left)[0] == ((cars["dist"] + 10 - 3 * cars["speed"]) ** 2).sum()
    assert numbers(right) == [11354]
    assert drawn(left, "best") == []
    revealed = sliders.beat_the_line(reveal=True, static=True)
    assert_allclose(drawn(revealed, "best")[1][0], cars_fit.coef)


def test_sample_size_simulation_meets_theory(drawn):
    left, right = still("sample_size", n=80, sigma=2).axes
    x = drawn(left, "data")[0][:, 0]
    simulated, theory = numbers(right)
    assert len(x) == 80
    assert_allclose(theory, 2 / (x.std() * np.sqrt(80)), atol=5e-4)
    assert_allclose(simulated, theory, rtol=0.06)


def test_interaction_is_the_gap_between_the_drawn_slopes(drawn):
    left, _ = still("interaction", size=-1).axes
    a, b = (np.polyfit(*points.T, 1)[0] for points in drawn(left, "data"))
    assert_allclose([np.polyfit(*line.T, 1)[0] for line in drawn(left, "fitted")], [a, b])
    assert_allclose([np.polyfit(*line.T, 1)[0] for line in drawn(left, "parallel")], (a + b) / 2)
    assert_allclose(numbers(left)[0], b - a, atol=0.005)
    assert_allclose(b - a, -1, atol=0.3)


def test_collinearity_inflates_each_slope_and_not_their_sum(drawn):
    left, right = still("collinearity", correlation=0.98).axes
    assert_allclose(np.corrcoef(drawn(left, "data")[0].T)[0, 1], 0.98)
    assert numbers(left) == [0.98, 25.3]
    estimates = drawn(right, "estimates")[0]
    assert_allclose(numbers(right), [estimates[:, 0].std(), estimates.sum(axis=1).std()], rtol=0.1)


def test_boxcox_at_zero_shows_the_log_models_residuals(drawn):
    residuals = lt.lm("log(brain) ~ log(body)", lt.load("mammals")).residuals
    shown = drawn(still("boxcox", power=0), "data")[0][:, 1]
    assert_allclose(np.sort(shown), np.sort(residuals / residuals.std()))


@pytest.mark.parametrize(("power", "direction"), [(1, 1), (-1, -1)])
def test_boxcox_gives_the_trees_bend_room_to_show(power, direction):
    timber = lt.lm("Volume ~ Girth + Height", lt.load("trees"))
    left = sliders.boxcox(timber, power=power, static=True).axes[0]
    (smoother,) = (line for line in left.lines if line.get_gid() == "smooth")
    curve = direction * smoother.get_ydata()
    depth = min(curve[0], curve[-1]) - curve.min()
    assert depth > np.ptp(left.get_ylim()) / 5


def test_boxcox_takes_a_weighted_fit(weighted_fit, drawn):
    residuals = (weighted_fit.residuals * np.sqrt(weighted_fit.weights)).iloc[1:]
    shown = drawn(sliders.boxcox(weighted_fit, static=True), "data")[0][:, 1]
    assert_allclose(np.sort(shown), np.sort(stats.zscore(residuals, ddof=1)))


def test_conditioning_breaks_the_normal_equations_only(drawn):
    for exponent, kept in [(-3, 10), (-6, 4), (-9, 0)]:
        left, right = still("conditioning", exponent=exponent).axes
        normal, by_qr = (point[0, 1] for point in drawn(left, "digits"))
        assert abs(normal - kept) < 1 and by_qr > 13
    assert "singular" in right.texts[0].get_text()
    assert "singular" not in still("conditioning", exponent=-2).axes[1].texts[0].get_text()


def test_conditioning_calls_the_small_number_delta():
    left, right = still("conditioning", exponent=-3).axes
    assert left.get_xlabel() == "log₁₀ δ"
    assert right.texts[0].get_text().startswith("1 + δ², as stored\n  1.00000")


@pytest.mark.parametrize("n", [4, 201, 20.5, "20", float("nan")])
def test_a_start_outside_the_slider_is_refused(n):
    with pytest.raises(lt.LmteachError, match="n must be a whole number from 5 to 200"):
        sliders.sample_size(n=n)
