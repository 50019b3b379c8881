"""drop1 and step, against fitting every candidate from the rows."""

import pickle

import numpy as np
import pandas as pd
import pytest

import lmteach as lt
from lmteach.model.rows import Rows

FORMULAS = [
    "y ~ x + z + a + b + g + total",
    "y ~ a * x + b * z + g + offset(z / 2)",
    "y ~ a * b * x + gappy",
    "y ~ ns(x, 3) + poly(z, 2) * b + brand",
    "y ~ x + z + total + a * hole + spare",
    "y ~ x + z + class + `body mass` - 1",
]


def refit(search, stage_terms, data, weights):
    """A candidate by itself, with the rows that the largest model dropped at weight 0."""
    formula = search.formula_at(search.path[0]._replace(terms=stage_terms))
    kept = data.index.isin(search.fit.residuals.index)
    return lt.lm(formula, data, weights=kept * (data[weights] if weights else 1.0))


@pytest.mark.parametrize("weights", [pytest.param(None, marks=pytest.mark.sweep), "w0"])
@pytest.mark.parametrize("direction", ["backward", "forward", "both"])
@pytest.mark.parametrize("formula", FORMULAS)
def test_every_candidate_is_its_own_fit_and_the_best_is_taken(toy, formula, direction, weights):
    search = lt.step(lt.lm(formula, toy, weights=weights), direction=direction, criterion="bic")
    for stage, following in zip(search.path, [*search.path[1:], None], strict=True):
        for candidate in stage.candidates:
            terms = [term for term in stage.terms if term != candidate.term]
            fit = refit(search, terms + [candidate.term] * (candidate.sign == "+"), toy, weights)
            bic = fit.nobs * np.log(fit.rss / fit.nobs) + np.log(fit.nobs) * fit.rank
            assert candidate[2:] == pytest.approx((fit.rank, fit.rss, bic))
        lowest = min([stage.value, *(candidate.value for candidate in stage.candidates)])
        if following is None or following.rank != stage.rank:
            assert (following or stage).value == pytest.approx(lowest)
    assert search.fit.rss == pytest.approx(search.tidy()["rss"].iloc[-1])


@pytest.mark.parametrize("direction", ["backward", "forward", "both"])
def test_an_interaction_is_never_without_its_margins(toy, direction):
    toy["y"] += 3 * (toy["class"] - toy["class"].mean()) * (toy["z"] - toy["z"].mean())
    search = lt.step(lt.lm("y ~ class * z * b + x", toy), direction=direction, keep="z:class")
    for stage in search.path:
        present = set(map(frozenset, stage.terms))
        assert {"class", "z"} in present
        assert all(term - {name} in present for term in present for name in term if len(term) > 1)


def test_a_factor_is_recoded_when_the_one_that_stood_for_the_intercept_goes(toy):
    toy["y"] = np.random.default_rng(1).normal(size=60) + 5 * (toy["b"] == "v")
    search = lt.step(lt.lm("y ~ a + b - 1", toy), criterion="bic")
    assert list(search.fit.coef.index) == ["bu", "bv"]
    assert search.path[-1].rss == pytest.approx(lt.lm("y ~ b", toy).rss)


def test_the_search_does_not_read_the_rows(toy, monkeypatch):
    fit = lt.lm("y ~ a * x + b * z + g", toy)
    monkeypatch.delattr(Rows, "blocks")
    assert list(lt.step(fit, direction="both").tidy()["term"]) == [
        "<none>",
        "- b:z",
        "- a:x",
        "- g",
    ]
    assert len(lt.drop1(fit).tidy()) == 4


def test_the_chosen_fit_keeps_the_rows_weights_and_contrasts(toy):
    fit = lt.lm("y ~ x + gappy + a + class", toy, weights="w", contrasts={"a": "sum"})
    chosen = pickle.loads(pickle.dumps(lt.step(fit, criterion="bic"))).fit
    by_hand = lt.lm("y ~ x + a", toy.dropna(subset="gappy"), weights="w", contrasts={"a": "sum"})
    with pytest.warns(lt.LmteachWarning, match="selected"):
        pd.testing.assert_frame_equal(chosen.tidy(), by_hand.tidy())
    pd.testing.assert_frame_equal(chosen.data, by_hand.data)
    pd.testing.assert_series_equal(chosen.predict(toy[["x", "a"]]), by_hand.predict(toy))
    assert "Model 2" in str(lt.anova(chosen, fit))
    with pytest.raises(lt.LmteachError, match="missing values in gappy"):
        lt.anova(chosen, lt.lm("y ~ x", toy, weights="w"))


@pytest.mark.parametrize("direction", ["backward", "forward"])
def test_timestamps_far_from_zero_give_the_same_path(toy, direction):
    toy["x"] = (toy["x"] * 100).round()
    near, far = (
        lt.step(lt.lm("y ~ x * a + z + class", data), direction=direction).tidy()
        for data in (toy, toy.assign(x=toy["x"] + 1.7e9))
    )
    pd.testing.assert_frame_equal(near, far)


def test_keep_is_read_as_a_formula(toy):
    fit = lt.lm("y ~ x + I(class / 1e4) + g * flag", toy)
    assert lt.step(fit, criterion="bic").fit.terms == ["x"]
    assert lt.step(fit, criterion="bic", keep=["I(class / 1e4)", "flag * g"]).fit.terms == fit.terms


def test_a_matrix_is_one_term(toy):
    data = {"y": toy["y"], "X": toy[["x", "z"]], "N": toy[["class", "body mass"]].to_numpy()}
    fit = lt.lm("y ~ .", data)
    assert lt.drop1(fit).tidy()["df"].tolist()[1:] == [2, 2]
    assert list(lt.step(fit, criterion="bic").fit.coef.index) == ["(Intercept)", "Xx", "Xz"]


def test_forward_can_start_from_more_columns_than_rows():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 30))).add_prefix("x")
    fit = lt.lm("x0 ~ .", data)
    with pytest.raises(lt.LmteachError, match='direction="forward"'):
        lt.step(fit)
    with pytest.warns(lt.LmteachWarning, match="ended at a perfect fit"):
        search = lt.step(fit, direction="forward")
    assert search.path[1].change == f"+ {data.corr()['x0'].abs().drop('x0').idxmax()}"


@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ 0", "y ~ class - 1", "y ~ class"])
@pytest.mark.parametrize("direction", ["backward", "forward", "both"])
def test_a_search_can_end_with_no_terms(toy, formula, direction):
    toy["y"] = np.random.default_rng(3).normal(size=60)
    search = lt.step(lt.lm(formula, toy), direction=direction, criterion="bic")
    assert search.fit.terms == []
    assert str(search).endswith(search.fit.formula)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"direction": "up"}, "'backward', 'forward', 'both'"),
        ({"criterion": "cp"}, "'aic', 'bic'"),
        ({"keep": ["x", "zz"]}, "Did you mean 'z'"),
        ({"keep": 3}, "keep names terms"),
        ({"trace": 0}, "no argument trace="),
    ],
)
def test_bad_options_are_refused(toy, options, words):
    with pytest.raises(lt.LmteachError, match=words):
        lt.step(lt.lm("y ~ x + z", toy), **options)


def test_drop1_is_the_f_test_of_each_smaller_fit(toy):
    fit = lt.lm("y ~ a * x + b + ns(z, 3)", toy, weights="w0")
    table = lt.drop1(fit).tidy().set_index("term")
    assert list(table.index) == ["<none>", "b", "ns(z, 3)", "a:x"]
    for term, row in table.iloc[1:].iterrows():
        smaller = fit.update(f". ~ . - {term}")
        test = lt.anova(smaller, fit).tidy().iloc[1]
        shared = ["df", "sum_sq", "statistic", "p_value"]
        np.testing.assert_allclose(row[shared], test[shared])
        change = smaller.glance()["aic"].item() - fit.glance()["aic"].item()
        assert row["aic"] - table["aic"].iloc[0] == pytest.approx(change)


@pytest.mark.parametrize(
    "result",
    [
        lambda fit: fit.summary(),
        lambda fit: fit.confint(),
        lambda fit: lt.anova(fit, type=2),
        lambda fit: lt.contrast(fit, {"x": 1}, {"x": 0}),
        lambda fit: lt.glht(fit, "x"),
        lambda fit: lt.glht(fit, "x").confint(),
        lambda fit: lt.f_test(fit, "x"),
        lambda fit: lt.means(fit, "a"),
        lambda fit: lt.pairwise(fit, "a"),
        lambda fit: lt.permutation_test(fit, "x", 20, seed=1),
        lambda fit: lt.bootstrap(fit, 20, seed=1),
        lambda fit: lt.simulate(fit, 20, seed=1),
        lambda fit: lt.explain(fit.summary()),
        lt.drop1,
        lt.boxcox,
        lt.bp_test,
        lt.dw_test,
        lt.outlier_test,
        lt.compare,
    ],
)
def test_every_test_and_interval_of_a_selected_fit_says_so(toy, result):
    fit = lt.lm("y ~ x + a + class", toy)
    assert "selected" in str(result(lt.step(fit, keep="x + a").fit))
    assert "selected" not in str(result(fit))


def test_a_comparison_says_which_fit_was_selected_and_a_prediction_warns(toy):
    fit = lt.lm("y ~ x + a + class", toy)
    chosen = lt.step(fit).fit
    assert "the terms of model 2 were selected" in str(lt.anova(fit, chosen))
    with pytest.warns(lt.LmteachWarning, match="ignore that selection"):
        chosen.predict(toy, "prediction")


@pytest.mark.parametrize(
    "result",
    [
        lambda fit: fit,
        lambda fit: fit.summary(),
        lambda fit: lt.anova(fit, fit.update(". ~ . - x")),
        lambda fit: lt.contrast(fit, {"x": 1}, {"x": 0}),
        lambda fit: lt.glht(fit, "x = 0"),
        lambda fit: lt.f_test(fit, "x = 0"),
        lambda fit: lt.pairwise(fit, "a"),
        lambda fit: lt.permutation_test(fit, "x", 20, seed=1),
        lt.anova,
        lt.drop1,
        lt.compare,
    ],
)
def test_a_data_frame_of_a_selected_fits_tests_warns(toy, result):
    fit = lt.lm("y ~ x + a + class", toy)
    result(fit).tidy()
    selected = result(lt.step(fit, keep="x + a").fit)
    selected.to_latex()
    with pytest.warns(lt.LmteachWarning, match="ignore that selection"):
        selected.tidy()
