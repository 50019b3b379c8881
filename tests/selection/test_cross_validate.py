"""cross_validate, against fitting each fold's training rows."""

import pickle

import numpy as np
import pandas as pd
import pytest

import lmteach as lt
from lmteach.selection import cross_validate

NEED_NO_REFIT = [
    "y ~ 1",
    "y ~ 0",
    "y ~ x + z + a - 1",
    "log(y) ~ x * b + gappy + offset(z / 20)",
    "y ~ x + z + total + factor(code)",
    "y ~ poly(x, 3) * b + scale(z) + cut(class, c(-Inf, 2, Inf))",
]
LEARN_AFRESH = [
    "y ~ ns(x, 3) + a",
    "y ~ bs(x, 5) + gappy",
    "y ~ I(x > median(x)) + z",
    "y ~ poly(x, 2) - 1",
    "y ~ ns(round(x), 3) + ns(z, 2) + gappy",
    "y ~ ns(x, 4, Boundary.knots = c(3, 7))",
    "y ~ ns(x, knots = quantile(x, 0.3))",
    "y ~ ifelse(is.na(gappy), median(gappy), gappy) + rank(z)",
    "y ~ scale(x):z + offset(z - mean(z))",
]


def errors_by_refitting(fit, data, labels, weights):
    data = data.assign(fold=labels, observed=fit.fitted + fit.residuals).dropna(subset="observed")
    used = data[data[weights] > 0] if weights else data
    errors = [
        held["observed"] - lt.lm(fit.formula, data.drop(held.index), weights=weights).predict(held)
        for _, held in used.groupby("fold")
    ]
    return pd.concat(errors).sort_index()


@pytest.mark.filterwarnings("ignore:.*outside the boundary knots")
@pytest.mark.parametrize(
    ("count", "weights"), [(60, "w"), pytest.param(20, None, marks=pytest.mark.sweep), (4, "w0")]
)
@pytest.mark.parametrize("formula", NEED_NO_REFIT + LEARN_AFRESH)
def test_errors_are_those_of_real_refits(toy, formula, count, weights, monkeypatch):
    fit, labels = lt.lm(formula, toy, weights=weights), np.arange(60) % count
    if formula in NEED_NO_REFIT:
        monkeypatch.delattr(cross_validate, "_without_rows")
    result = lt.cross_validate(fit, folds=None if count == 60 else labels)
    expected = errors_by_refitting(fit, toy, labels, weights)
    np.testing.assert_allclose(result.errors[0], expected, atol=1e-9)
    assert result.tidy()["mse"].item() == pytest.approx((expected**2).mean())


@pytest.mark.parametrize("count", [60, 5])
def test_a_row_of_leverage_near_1_is_refitted_in_full(toy, count):
    toy.loc[0, "x"] = 1e9
    fit, labels = lt.lm("y ~ x + z", toy), np.arange(60) % count
    expected = errors_by_refitting(fit, toy, labels, None)
    np.testing.assert_allclose(lt.cross_validate(fit, folds=labels).errors[0], expected, 1e-6)


@pytest.mark.parametrize("folds", [None, 5])
def test_timestamps_far_from_zero_change_nothing(toy, folds):
    toy["x"] = (toy["x"] * 100).round()
    fits = [lt.lm("y ~ x + a", data) for data in (toy, toy.assign(x=toy["x"] + 1.7e12))]
    near, far = lt.cross_validate(*fits, folds=folds).mse
    assert far == pytest.approx(near, rel=1e-10)


def test_a_seed_fixes_folds_of_nearly_equal_size(toy):
    fit = lt.lm("y ~ x", toy)
    first, again, other = (lt.cross_validate(fit, folds=7, seed=seed) for seed in (1, 1, 2))
    assert first.mse == again.mse != other.mse
    assert sorted(first.fold_sizes) == [8, 8, 8, 9, 9, 9, 9]


def test_the_standard_error_is_that_of_the_folds_mean(toy):
    result = lt.cross_validate(lt.lm("y ~ x", toy), lt.lm("y ~ x", toy, weights="w"), folds=6)
    expected = pd.DataFrame(result.fold_mse).sem(axis=1)
    np.testing.assert_allclose(result.tidy()["std_error"], expected)
    assert str(result).startswith("6-fold cross-validation on 60 rows")
    assert "every row's error counts equally" in str(result)


@pytest.mark.parametrize("rows", [200, 5000])
def test_leaving_one_out_of_a_spline_takes_a_few_fits_at_any_size(rows, monkeypatch):
    fit = lt.lm(
        "y ~ ns(x, 4)", dict(zip("xy", np.random.default_rng(0).random((2, rows)), strict=True))
    )
    monkeypatch.setattr(cross_validate, "MAX_REFITTED_ROWS", 12 * rows)
    assert lt.cross_validate(fit).mse[0] == pytest.approx(1 / 12, rel=0.2)


@pytest.mark.parametrize("weights", [pytest.param(None, marks=pytest.mark.sweep), "w0"])
@pytest.mark.parametrize(
    "search",
    [
        lambda fit: lt.step(fit).fit,
        lambda fit: lt.step(fit, direction="forward", criterion="bic", keep="class").fit,
        lambda fit: lt.best_subsets(fit).fit(5),
        lambda fit: lt.best_subsets(lt.step(fit, keep="b:z").fit, method="forward").fit(2),
    ],
)
def test_the_search_is_run_again_in_each_fold(toy, search, weights):
    formula, labels = "y ~ poly(x, 3) + a + b * z + class + ns(`body mass`, 2)", np.arange(60) % 4
    chosen = pickle.loads(pickle.dumps(search(lt.lm(formula, toy, weights=weights))))
    expected = pd.concat(
        held["y"] - search(lt.lm(formula, toy.drop(held.index), weights=weights)).predict(held)
        for _, held in toy.assign(fold=labels)[toy[weights or "w"] > 0].groupby("fold")
    )
    result = lt.cross_validate(chosen, folds=labels)
    np.testing.assert_allclose(result.errors[0], expected.sort_index(), atol=1e-9)
    assert "Model 1 was selected, so the search was run again" in str(result)


def test_a_search_through_noise_gets_no_credit():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 41))).add_prefix("x")
    chosen = lt.step(lt.lm("x0 ~ .", noise)).fit
    honest, flattered = lt.cross_validate(
        chosen, lt.lm(chosen.formula, noise), folds=10, seed=1
    ).mse
    assert flattered < noise["x0"].var() < honest


@pytest.mark.parametrize("formula", ["y ~ x + a", "y ~ ns(x, 2) + a - 1"])
@pytest.mark.parametrize("level", ["first", "zero"])
def test_a_level_in_one_fold_only_is_named(toy, formula, level):
    toy["a"] = toy["a"].astype(str).mask(toy.index == 7, level)
    for folds in (None, 5):
        with pytest.raises(lt.LmteachError, match=f"out: 7. No other fold has the level '{level}'"):
            lt.cross_validate(lt.lm(formula, toy), folds=folds, seed=1)


def test_what_cannot_be_predicted_or_compared_is_refused(toy, monkeypatch):
    monkeypatch.setattr(cross_validate, "MAX_REFITTED_ROWS", 1000)
    toy["spike"] = (toy.index == 4) * 1.0
    fit = lt.lm("y ~ x", toy)
    for fits, folds, words in [
        ([lt.lm("y ~ x + spike", toy)], None, "out: 4. The other 59 rows do not determine spike"),
        ([lt.lm("y ~ cut(x, 3)", toy)], 5, "Write out its breaks"),
        ([lt.lm("y ~ rank(x)", toy)], None, "folds=10"),
        ([lt.step(fit).fit], None, "folds=10"),
        ([lt.step(fit).fit.update(". ~ . + z", toy)], 5, "cannot be repeated"),
        ([fit, lt.lm("y ~ gappy", toy)], None, "different rows.*gappy"),
        ([fit, lt.lm("log(y) ~ x", toy)], None, "values of their response"),
        ([fit, lt.lm("y ~ x", toy, weights="w0")], None, "the weight 0"),
        ([lt.lm("y ~ 1", toy[:1])], None, "one fold"),
        ([], None, "takes fits"),
        ([fit, 10], None, "folds=10"),
        ([fit], 1, "from 2 to 60"),
        ([fit], 61, "from 2 to 60"),
        ([fit], 2.5, "whole number"),
        ([fit], "a", r"folds=data\['a'\]"),
        ([fit], [1, 2], "2 fold labels for 60 rows"),
        ([fit], np.zeros(60), "one fold"),
        ([fit], toy["gappy"], "missing in these rows"),
    ]:
        with pytest.raises(lt.LmteachError, match=words):
            lt.cross_validate(*fits, folds=folds)
