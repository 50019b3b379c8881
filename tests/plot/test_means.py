import numpy as np
import pytest
from numpy.testing import assert_allclose

import lmteach as lt

LIMITS = ["conf_low", "conf_high"]


def test_a_result_and_a_fit_give_the_same_means(plant_fit, drawn):
    options = {"scale": "response", "level": 0.9, "vcov": "HC3", "at": {"ph": 7}}
    result = lt.means(plant_fit, ["trt", "light"], **options)
    for ax in (lt.plot.means(result), lt.plot.means(plant_fit, ["trt", "light"], **options)):
        assert_allclose(np.vstack(drawn(ax, "interval"))[:, :, 0], result.tidy()[LIMITS])
        assert [text.get_text() for text in ax.get_yticklabels()] == ["control", "high", "low"]
        assert [text.get_text() for text in ax.get_legend().get_texts()] == ["shade", "sun"]
        assert "90%" in ax.get_xlabel() and "ph = 7" in ax.texts[0].get_text()


def test_the_only_factor_needs_no_name(drawn):
    chicks = lt.load("chickwts")
    ax = lt.plot.means(lt.lm("weight ~ feed", chicks))
    expected = chicks.groupby("feed", observed=True)["weight"].mean()
    assert_allclose(drawn(ax, "estimate")[0][:, 0], expected)


def test_ratios_against_a_control(plant_fit, drawn):
    result = lt.pairwise(plant_fit, "trt", within="light", against="control", scale="response")
    ax = lt.plot.pairwise(result)
    assert_allclose(drawn(ax, "interval")[0][:, :, 0], result.tidy()[LIMITS])
    assert ax.get_xscale() == "log" and [1, 1] in [list(line.get_xdata()) for line in ax.lines]
    low, high = ax.get_xlim()
    assert sum(low <= tick <= high for tick in ax.get_xticks()) > 1


@pytest.mark.parametrize("count", [3, 7])
def test_differences_of_long_names_stay_distinct(count):
    names = [f"Upper Teesdale Reserve, plot {i}" for i in range(count)]
    fit = lt.lm("y ~ g", {"y": np.arange(3 * count) ** 2, "g": names * 3})
    labels = {text.get_text() for text in lt.plot.pairwise(fit).get_yticklabels()}
    assert len(labels) == count * (count - 1) / 2


def test_an_empty_cell_is_marked():
    data = lt.load("warpbreaks").query("not (wool == 'B' and tension == 'M')")
    with pytest.warns(lt.LmteachWarning, match="Not estimable"):
        ax = lt.plot.means(lt.lm("breaks ~ wool * tension", data), ["tension", "wool"])
    assert [text.get_text() for text in ax.texts] == ["NA (aliased)"]


def test_refusals(plant_fit):
    result = lt.means(plant_fit, "trt")
    with pytest.raises(lt.LmteachError, match="site, trt, light"):
        lt.plot.means(plant_fit)
    with pytest.raises(lt.LmteachError, match="already computed"):
        lt.plot.means(result, level=0.9)
    with pytest.raises(lt.LmteachError, match=r"needs the result of lt\.pairwise"):
        lt.plot.pairwise(result)


@pytest.mark.filterwarnings("error::lmteach.LmteachWarning")
def test_differences_after_a_search_get_a_note_and_no_warning(plant_fit):
    differences = lt.pairwise(lt.step(plant_fit).fit, "trt", scale="response")
    assert "search" in lt.plot.pairwise(differences).texts[0].get_text()
    assert "The original scale" in str(lt.explain(differences))
