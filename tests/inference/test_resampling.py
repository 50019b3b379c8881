"""Batched refits against one `lm` call for each draw."""

import numpy as np
import pandas as pd
import pytest

import lmteach as lt
from lmteach import progress_bar

FORMULA = "y ~ x + z + total + a + offset(code)"


def assert_refits(result, fits):
    np.testing.assert_allclose(result.draws, [fit.coef for fit in fits], rtol=1e-8)
    np.testing.assert_allclose(result.std_errors, [fit.tidy()["std_error"] for fit in fits])
    np.testing.assert_allclose(result.sigma, [fit.sigma for fit in fits])


def test_the_case_bootstrap_refits_resampled_rows(toy):
    result = lt.bootstrap(lt.lm(FORMULA, toy, weights="w0"), 15, seed=3)
    used = toy[toy["w0"] > 0]
    drawn = np.random.default_rng(3).integers(len(used), size=(15, len(used)))
    assert_refits(result, [lt.lm(FORMULA, used.iloc[rows], weights="w0") for rows in drawn])


def test_a_resample_without_the_far_outlier_is_still_refitted(toy):
    data = toy.assign(x=toy["x"].mask(toy.index == 0, 1e9))
    drawn = np.random.default_rng(3).integers(60, size=(15, 60))
    fits = [lt.lm("y ~ x", data.iloc[rows]) for rows in drawn]
    assert not all(0 in rows for rows in drawn)
    assert_refits(lt.bootstrap(lt.lm("y ~ x", data), 15, seed=3), fits)


def test_simulation_refits_new_responses(toy):
    fit = lt.lm(FORMULA, toy, weights="w")
    errors = np.random.default_rng(4).normal(0, fit.sigma, (10, 60)) / np.sqrt(toy["w"].to_numpy())
    fits = [lt.lm(FORMULA, toy.assign(y=fit.fitted + e), weights="w") for e in errors]
    assert_refits(lt.simulate(fit, 10, seed=4), fits)


def test_the_residual_bootstrap_has_the_classical_spread(toy):
    fit = lt.lm(FORMULA, toy, weights="w")
    result = lt.bootstrap(fit, 20_000, "residuals", seed=5)
    np.testing.assert_allclose(result.tidy()["std_error"], fit.tidy()["std_error"], rtol=0.02)
    np.testing.assert_allclose(result.draws.mean(), fit.coef, atol=0.03)


def test_resamples_that_lose_a_level_are_counted(toy):
    fit = lt.lm("y ~ x + rare", toy.assign(rare=toy.index < 2))
    drawn = np.random.default_rng(6).integers(60, size=(300, 60))
    lost = int((drawn.min(axis=1) >= 2).sum())
    with pytest.warns(lt.LmteachWarning, match=f"{lost} of 300 resamples"):
        result = lt.bootstrap(fit, 300, seed=6)
    assert (result.lost, len(result.draws.dropna())) == (lost, 300 - lost)
    assert f"{lost} more lost" in str(result)


def test_permutation_shuffles_the_residuals_of_the_smaller_model(toy):
    result = lt.permutation_test(lt.lm("y ~ a + x", toy), "a", 12, seed=7)
    small = lt.lm("y ~ x", toy)
    shuffled = np.random.default_rng(7).permuted(np.tile(small.residuals, (12, 1)), axis=1)
    responses = [toy["y"], *(small.fitted + row for row in shuffled)]
    observed, *draws = (
        lt.anova(lt.lm("y ~ x + a", toy.assign(y=y))).tidy()["statistic"][1] for y in responses
    )
    np.testing.assert_allclose([result.statistic, *result.draws], [observed, *draws])
    assert result.p_value == (1 + sum(draw >= observed for draw in draws)) / 13


def test_ties_with_the_data_count():
    fit = lt.lm("y ~ g", pd.DataFrame({"y": [0.1, 0.2, 0.3, 1.1, 1.2, 1.3], "g": list("aaabbb")}))
    assert lt.permutation_test(fit, "g", 20_000, seed=1).p_value == pytest.approx(2 / 20, abs=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: lt.simulate(fit, 0), "whole number"),
        (lambda fit: lt.simulate(fit, 10**12), "whole number"),
        (lambda fit: lt.simulate(fit, 5, seed=-1), "seed"),
        (lambda fit: lt.simulate(fit.summary(), 5), "needs a fit"),
        (lambda fit: lt.bootstrap(fit, 5, kind="wild"), "residuals"),
        (lambda fit: lt.permutation_test(fit, "a", 5), "part of a:x"),
        (lambda fit: lt.permutation_test(fit, "b", 5), "not a term"),
    ],
)
def test_bad_requests_are_refused(toy, call, message):
    with pytest.raises(lt.LmteachError, match=message):
        call(lt.lm("y ~ a * x", toy))


def test_only_slow_work_shows_progress(monkeypatch, capsys):
    for quiet_seconds, shows in [(3600, False), (-1, True)]:
        monkeypatch.setattr(progress_bar, "QUIET_SECONDS", quiet_seconds)
        assert list(progress_bar.batches(5, 2, "refits")) == [slice(0, 2), slice(2, 4), slice(4, 5)]
        assert ("refits" in capsys.readouterr().err) == shows


@pytest.mark.parametrize(
    ("unit", "call"),
    [
        ("directions", lambda fit: lt.pairwise(fit, "feed", against="casein")),
        ("terms", lambda fit: lt.anova(fit, type=2)),
        ("terms", lt.drop1),
        ("powers tried", lt.boxcox),
        ("points", lt.dw_test),
        ("columns", lambda fit: fit.update(". ~ . + I(2 * x)")),
    ],
)
def test_every_call_that_can_be_slow_shows_progress(unit, call, monkeypatch, capsys):
    chicks = lt.load("chickwts").query("feed != 'soybean' and feed != 'linseed'")
    fit = lt.lm("weight ~ feed + x", chicks.assign(x=np.sin(chicks.index)))
    monkeypatch.setattr(progress_bar, "QUIET_SECONDS", -1)
    call(fit)
    assert unit in capsys.readouterr().err
