import numpy as np
import pytest
from numpy.testing import assert_allclose

import lmteach as lt


@pytest.fixture
def full():
    return lt.lm("mpg ~ wt + hp + qsec + drat + disp", lt.load("mtcars"))


def test_a_stepwise_path_ends_at_the_ring(full, drawn):
    path = lt.step(full, criterion="bic")
    ax, table = lt.plot.selection(path), path.tidy()
    assert_allclose(drawn(ax, "criterion")[0][:, 1], table["bic"])
    assert_allclose(drawn(ax, "best")[0][0], [len(table) - 1, table["bic"].iloc[-1]])
    assert ax.get_xticklabels()[1].get_text() == table["term"][1].replace("-", "−")


@pytest.mark.parametrize(("criterion", "best"), [("cp", "idxmin"), ("adj_r_squared", "idxmax")])
def test_the_best_size_is_ringed(full, drawn, criterion, best):
    subsets = lt.best_subsets(full)
    ax, table = lt.plot.selection(subsets, criterion), subsets.tidy()[["size", criterion]]
    assert_allclose(drawn(ax, "criterion")[0], table)
    assert_allclose(drawn(ax, "best")[0][0], table.loc[table[criterion].agg(best)])
    assert drawn(lt.plot.selection(subsets, "rss"), "best") == []


def test_held_out_errors_have_bars_and_a_threshold(drawn):
    fits = [lt.lm(f"mpg ~ poly(hp, {k})", lt.load("mtcars")) for k in (1, 2, 4)]
    result = lt.cross_validate(*fits)
    ax, table = lt.plot.selection(result), result.tidy()
    assert_allclose(np.ptp(drawn(ax, "interval")[0][:, :, 0], axis=1), 2 * table["std_error"])
    best = table.loc[table["mse"].idxmin()]
    assert_allclose(drawn(ax, "threshold")[0][0, 0], best["mse"] + best["std_error"])


def test_formulas_get_a_row_each(full, drawn):
    result = lt.cross_validate(full.update(". ~ wt"), full, folds=4, seed=1)
    ax = lt.plot.selection(result)
    assert_allclose(drawn(ax, "estimate")[0][:, 0], result.tidy()["mse"])
    assert ax.get_yticklabels()[0].get_text() == "1: wt" and "4-fold" in ax.get_xlabel()


def test_refusals(full):
    with pytest.raises(lt.LmteachError, match=r"lt\.step\(fit\)"):
        lt.plot.selection(full)
    with pytest.raises(lt.LmteachError, match="criterion must be one of 'aic', 'rss'"):
        lt.plot.selection(lt.step(full), "cp")
