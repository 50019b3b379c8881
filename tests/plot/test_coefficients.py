import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from numpy.testing import assert_allclose

import lmteach as lt


def test_design_image_is_the_matrix():
    fit = lt.lm("friction ~ type * leg", lt.load("spider"))
    for source in (fit, fit.model_matrix):
        ax = lt.plot.design(source)
        assert_allclose(ax.images[0].get_array(), fit.model_matrix)
        assert [label.get_text() for label in ax.get_xticklabels()] == list(fit.coef.index)


def test_design_scales_columns_sorts_rows_and_prints_small_matrices():
    ax = lt.plot.design([[1, 20, 0], [1, -10, 0]], sort=True)
    assert_allclose(ax.images[0].get_array(), [[1, -0.5, 0], [1, 1, 0]])
    assert [text.get_text() for text in ax.texts] == ["1", "−10", "0", "1", "20", "0"]


@pytest.mark.parametrize("matrix", [[["a"]], [[np.nan]], [], "y ~ x", np.ones((2, 2, 2))])
def test_design_refuses_what_is_not_a_matrix(matrix):
    with pytest.raises(lt.LmteachError, match="model_matrix"):
        lt.plot.design(matrix)


def chains(ax):
    """For each box, its arrows as (coefficient, start, end)."""
    found = {}
    for arrow in ax.patches:
        (at, start), (_, end) = arrow._posA_posB
        found.setdefault(int(at + 0.1), []).append((arrow.get_gid(), start, end))
    return found


@pytest.mark.parametrize("contrasts", [None, {"leg": "sum"}])
@pytest.mark.parametrize("terms", ["leg", "0 + leg", "type + leg", "type * leg"])
def test_arrows_join_up_and_end_at_the_fitted_values(drawn, terms, contrasts):
    fit = lt.lm(f"friction ~ {terms}", lt.load("spider"), contrasts=contrasts)
    ax = lt.plot.arrows(fit)
    fitted = drawn(ax, "fitted")[0][:, 1]
    assert_allclose(np.sort(fitted), np.unique(fit.fitted.round(10)))
    assert len(chains(ax)) == len(fitted)
    for box, chain in chains(ax).items():
        names, starts, ends = zip(*chain, strict=True)
        assert_allclose(starts[1:], ends[:-1])
        assert_allclose(ends[-1], fitted[box])
        assert_allclose(np.abs(np.subtract(ends, starts)), fit.coef[list(names)].abs())


def test_an_interaction_cell_has_three_arrows_and_highlight_picks_one():
    fit = lt.lm("friction ~ type * leg", lt.load("spider"))
    ax = lt.plot.arrows(fit, highlight="typepush:legL2")
    assert ax.get_xticklabels()[3].get_text() == "push\nL2"
    assert [name for name, *_ in chains(ax)[3]] == ["typepush", "legL2", "typepush:legL2"]
    coloured = {
        a.get_gid() for a in ax.patches if to_hex(a.get_edgecolor()).upper() in lt.plot.PALETTE
    }
    assert coloured == {"typepush:legL2"}
    with pytest.raises(lt.LmteachError, match="Did you mean 'legL2'"):
        lt.plot.arrows(fit, highlight=["legl2"])


def test_arrows_put_hats_on_estimates_and_keep_names_out_of_the_mathematics():
    ax = lt.plot.arrows(lt.lm("y ~ g", {"y": [1, 3, 5, 7], "g": ["$1", "$1", "$2^$", "$2^$"]}))
    symbols = [r"$\hat\beta_{0}$", r"$\hat\beta_{1}$"]
    assert [text.get_text() for text in ax.texts] == symbols
    in_legend = {text.get_text() for text in ax.get_legend().findobj(Text)}
    assert in_legend >= {*symbols, "(Intercept) = 2.00", r"g\$2^\$ = 4.00"}


@pytest.mark.parametrize(
    ("terms", "message"),
    [("wt", "wt is numeric"), ("1", "one or two"), ("factor(wt) + factor(qsec)", "32 groups")],
)
def test_arrows_refusals(terms, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.plot.arrows(lt.lm(f"mpg ~ {terms}", lt.load("mtcars")))


def test_coefficient_intervals(cars_fit, drawn):
    ax = lt.plot.coefficients(cars_fit, intercept=True)
    assert_allclose(drawn(ax, "estimate")[0][:, 0], cars_fit.coef)
    from_r = [[-31.167850, -3.990340], [3.096964, 4.767853]]
    assert_allclose(drawn(ax, "interval")[0][:, :, 0], from_r, atol=1e-6)
    ax = lt.plot.coefficients(cars_fit, level=0.5, vcov="HC3")
    robust = cars_fit.confint(level=0.5, vcov="HC3").tidy()[["conf_low", "conf_high"]]
    assert_allclose(drawn(ax, "interval")[0][:, :, 0], robust.iloc[1:])


def test_an_aliased_coefficient_is_marked_and_has_no_added_variable_plot():
    fit = lt.lm("dist ~ speed + I(2 * speed)", lt.load("cars"))
    (note,) = lt.plot.coefficients(fit).texts
    assert ("NA" in note.get_text(), note.get_position()[1]) == (True, 1)
    with pytest.raises(lt.LmteachError, match="aliased"):
        lt.plot.added_variable(fit, fit.terms[1])


@pytest.mark.parametrize("weights", [None, "qsec"])
def test_added_variable_plots_two_sets_of_residuals(drawn, weights):
    cars = lt.load("mtcars")
    fit = lt.lm("mpg ~ wt + hp + factor(cyl)", cars, weights=weights)
    ax = lt.plot.added_variable(fit, "wt")
    left = [
        lt.lm(f"{y} ~ hp + factor(cyl)", cars, weights=weights).residuals for y in ("wt", "mpg")
    ]
    assert_allclose(drawn(ax, "data")[0].T, left)
    x, y = drawn(ax, "fitted")[0].T
    assert_allclose(y / x, fit.coef["wt"])


@pytest.mark.parametrize(("term", "message"), [("feed", "Name one: feedh"), ("fed", "Did you")])
def test_added_variable_needs_one_column(term, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.plot.added_variable(lt.lm("weight ~ feed", lt.load("chickwts")), term)


def test_boxcox_profile_peaks_at_the_estimate_and_meets_the_cutoff(cars_fit, drawn):
    power = lt.boxcox(cars_fit)
    ax = lt.plot.boxcox(cars_fit)
    x, y = drawn(ax, "profile")[0].T
    assert_allclose(x[y.argmax()], 0.4306, atol=1e-3)
    assert_allclose(drawn(ax, "estimate")[0][0], [power.estimate, y.max()])
    cutoff = drawn(ax, "cutoff")[0][0, 1]
    assert_allclose(y.max() - cutoff, 1.920729, atol=1e-5)
    assert_allclose(np.interp([power.conf_low, power.conf_high], x, y), cutoff, atol=1e-4)
