"""best_subsets, against trying every subset."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import lmteach as lt
from lmteach import progress_bar
from lmteach.selection import best_subsets, branch_and_bound


def synthetic(kind, seed, rows=30, width=9):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(rows, width)), rng.normal(size=rows)
    if kind == "correlated":
        X = X.cumsum(axis=1)
    if kind == "nearly collinear":
        X = X[:, :1] + 1e-5 * X
    if kind == "aliased":
        X[:, 3], X[:, 5], X[:, 7] = X[:, 0] - X[:, 1], 7, 2 * X[:, 6]
    if kind != "noise":
        y += (X[:, 0] - X[:, 1]) / (X[:, 0] - X[:, 1]).std()
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def rss_of(fit, names):
    X, y = fit.model_matrix, fit.fitted + fit.residuals
    scale = np.sqrt(np.ones(len(y)) if fit.weights is None else fit.weights.to_numpy())
    X = X[[*X.columns.intersection(["(Intercept)"]), *names]].to_numpy() * scale[:, None]
    return np.square(y * scale - X @ np.linalg.lstsq(X, y * scale, rcond=1e-12)[0]).sum()


def smallest_rss(data, size):
    table = (data - data.mean()).to_numpy()
    X = table[:, list(combinations(range(table.shape[1] - 1), size))].transpose(1, 0, 2)
    fitted = X @ (np.linalg.pinv(X, 1e-12) @ table[:, -1:])
    return np.square(table[:, -1:] - fitted).sum(axis=(1, 2)).min()


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(k, marks=pytest.mark.sweep) for k in range(1, 4))]
)
@pytest.mark.parametrize("kind", ["plain", "noise", "correlated", "nearly collinear", "aliased"])
@pytest.mark.parametrize("way", ["bounds", "bounds in small batches", "every subset"])
def test_exhaustive_search_finds_the_smallest_rss(kind, seed, way, monkeypatch):
    if way == "every subset":
        monkeypatch.setattr(best_subsets, "MAX_BOUNDED_COLUMNS", 0)
    if way == "bounds in small batches":
        monkeypatch.setattr(branch_and_bound, "_BATCH_CELLS", 100)
    data = synthetic(kind, seed, rows=14)
    fit = lt.lm("y ~ .", data)
    found = lt.best_subsets(fit)
    expected = [smallest_rss(data, size) for size in range(1, fit.rank)]
    np.testing.assert_allclose(found.tidy()["rss"], expected, rtol=1e-7)
    assert not any(found.coef(size).isna().any() for size in found.chosen)
    assert lt.best_subsets(fit, max_size=3).tidy()["rss"].tolist() == pytest.approx(expected[:3])


def test_the_best_pair_need_not_hold_the_best_single_column():
    rng = np.random.default_rng(0)
    shared, y, *noise = rng.normal(size=(5, 40))
    data = {"y": y, "a": y + noise[0], "b": 9 * shared + y, "c": 9 * shared + noise[1] / 9}
    fit = lt.lm("y ~ .", data)
    assert lt.best_subsets(fit).chosen == {1: ["a"], 2: ["b", "c"], 3: ["a", "b", "c"]}
    assert "a" in lt.best_subsets(fit, method="forward").chosen[2]


@pytest.mark.parametrize("formula", ["y ~ a * x + z + gappy", "y ~ b + ns(x, 3) + z - 1"])
@pytest.mark.parametrize("method", ["forward", "backward"])
def test_each_greedy_step_is_the_best_single_change(toy, formula, method):
    fit = lt.lm(formula, toy, weights="w0")
    found = lt.best_subsets(fit, method=method)
    everything = found.chosen[len(found.chosen)]
    for size, rss in enumerate(found.tidy()["rss"][:-1], 1):
        if method == "forward":
            before = found.chosen.get(size - 1, [])
            options = [[*before, name] for name in everything if name not in before]
        else:
            options = combinations(found.chosen[size + 1], size)
        assert rss == pytest.approx(min(rss_of(fit, names) for names in options))


def test_the_coefficients_and_statistics_are_those_of_the_smaller_fit(toy):
    toy["x"] = (toy["x"] * 100).round() + 1.7e9
    found = lt.best_subsets(lt.lm("y ~ class + x + z + offset(`body mass` / 50)", toy, weights="w"))
    fit = lt.lm("y ~ x + z + offset(`body mass` / 50)", toy, weights="w")
    pd.testing.assert_series_equal(found.coef(2), fit.coef)
    row = found.tidy().iloc[1][["rss", "r_squared", "adj_r_squared"]]
    assert row.tolist() == pytest.approx([fit.rss, fit.r_squared, fit.adj_r_squared])


@pytest.mark.filterwarnings("ignore:The fit is perfect")
@pytest.mark.parametrize("width", [12, 60])
def test_small_subsets_of_more_columns_than_rows(width):
    data = synthetic("plain", 0, rows=10, width=width)
    fit = lt.lm("y ~ .", data)
    table = lt.best_subsets(fit, max_size=2).tidy()
    assert table["rss"].tolist() == pytest.approx([smallest_rss(data, 1), smallest_rss(data, 2)])
    assert table["cp"].isna().all()
    with pytest.raises(lt.LmteachError, match='method="forward"'):
        lt.best_subsets(fit, method="backward")


def test_too_large_a_search_is_refused_with_a_size_that_works():
    fit = lt.lm("y ~ .", synthetic("plain", 0, rows=200, width=120))
    with pytest.raises(lt.LmteachError, match="max_size=3"):
        lt.best_subsets(fit)
    assert len(lt.best_subsets(fit, method="forward").tidy()) == 120


def test_each_size_is_printed_with_its_columns():
    found = lt.best_subsets(lt.lm("mpg ~ wt + hp", lt.load("mtcars")))
    assert str(found).endswith("\n1: wt\n2: wt, hp")


def test_bad_input_is_refused(toy):
    fit = lt.lm("y ~ x + z", toy)
    for call, words in [
        (lambda: lt.best_subsets(fit, method="seqrep"), "'exhaustive', 'forward', 'backward'"),
        (lambda: lt.best_subsets(fit, max_size=0), "max_size must be"),
        (lambda: lt.best_subsets(fit, max_size=9).coef(3), "from 1 to 2"),
        (lambda: lt.best_subsets(lt.lm("y ~ 1", toy)), "no columns"),
        (lambda: lt.best_subsets("y ~ x"), "needs a fit"),
    ]:
        with pytest.raises(lt.LmteachError, match=words):
            call()


def test_a_slow_search_counts_its_branches_and_names_the_quick_way(monkeypatch, capsys):
    fit = lt.lm("mpg ~ . - model", lt.load("mtcars"))
    quiet = lt.best_subsets(fit).tidy()
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress_bar, "QUIET_SECONDS", -1)
    pd.testing.assert_frame_equal(lt.best_subsets(fit).tidy(), quiet)
    assert 'branches in 00:00. If too slow, interrupt and use method="forward"' in (
        capsys.readouterr().err
    )


@pytest.mark.parametrize("right", ["a * x + poly(z, 3) + gappy", "0 + a + b + offset(z)"])
def test_the_fit_of_each_size_has_just_the_chosen_columns(toy, right):
    largest = lt.lm(f"y ~ {right}", toy, weights="w", contrasts={"a": "sum"})
    found = lt.best_subsets(largest)
    for size, rss in zip(found.chosen, found.tidy()["rss"], strict=True):
        fit = found.fit(size)
        assert [name for name in fit.coef.index if name != "(Intercept)"] == found.chosen[size]
        assert fit.rss == pytest.approx(rss)
        np.testing.assert_allclose(fit.model_matrix, largest.model_matrix[fit.coef.index])
        np.testing.assert_allclose(fit.predict(toy.loc[fit.fitted.index]), fit.fitted)
        assert lt.anova(fit).columns["df"][:-1].sum() == size
        program = {}
        exec(lt.explain(fit).code, program)
        np.testing.assert_allclose(program["beta"], fit.coef)


def test_a_fit_of_part_of_a_term_is_not_taken_for_the_whole_term():
    looms = lt.load("warpbreaks")
    largest = lt.lm("breaks ~ tension", looms)
    part = lt.best_subsets(largest).fit(1)
    assert "Only some columns" in str(part)
    assert lt.anova(part, largest).columns["df"][1] == 1
    assert lt.means(part, "tension").tidy()["estimate"].round(8).nunique() == 2
    for call in (part.update, lambda: lt.step(part)):
        with pytest.raises(lt.LmteachError, match="whole terms"):
            call()
    assert lt.best_subsets(largest).fit(2).update().rss == pytest.approx(largest.rss)
