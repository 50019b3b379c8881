"""`.code` runs by itself and gives the library's numbers."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lmteach as lt

MODELS = {
    "plain": ("y ~ a * b + x", {}),
    "weighted": ("y ~ a * x", {"weights": "w"}),
    "aliased": ("y ~ x + twice + a * h", {}),
    "offset": ("log(y) ~ a + x + offset(log(z))", {}),
    "no intercept": ("y ~ 0 + a + x", {}),
    "dropped rows": ("y ~ a + x + gappy", {}),
    "codings": ("y ~ a * b + x", {"contrasts": {"a": "helmert", "b": "sum"}}),
    "curves": ("y ~ a * poly(x, 2) + scale(z)", {"contrasts": {"a": "poly"}}),
    "splines": ("y ~ a + bs(x, df = 4) + ns(z, df = 2)", {}),
    "everything": ("y ~ 0 + a + x + twice + gappy + offset(z)", {"weights": "w"}),
}


# Between them, these have every feature that a program treats in its own way.
USUAL = ("plain", "aliased", "curves", "everything")


@pytest.fixture(
    params=[pytest.param(x, marks=() if x in USUAL else pytest.mark.sweep) for x in MODELS]
)
def fit(request, data):
    formula, options = MODELS[request.param]
    return lt.lm(formula, data, **options)


def run(result):
    explanation, found = lt.explain(result), {}
    assert "nan" not in str(explanation).split()
    exec(explanation.code, found)
    return found


def agree(found, table, **tolerance):
    columns = [column for column in table if column in found and column != "df"]
    assert len(columns) >= 2
    for column in columns:
        assert_allclose(found[column], table[column], **({"rtol": 1e-6} | tolerance))


def test_fit(fit):
    found = run(fit)
    assert_allclose(found["beta"], fit.coef.dropna())
    weights = np.ones(len(fit.residuals)) if fit.weights is None else fit.weights
    assert_allclose(found["e"], (np.sqrt(weights) * fit.residuals)[weights > 0])
    for name in ("rss", "sigma", "r_squared", "adj_r_squared"):
        assert found[name] == pytest.approx(getattr(fit, name))


CLUSTERS = lt.cluster(np.arange(90) % 30)
DEPENDENT = [CLUSTERS, lt.newey_west(3)]


@pytest.mark.parametrize("vcov", [None, "HC3", *DEPENDENT], ids=str)
def test_summary(fit, vcov):
    summary = fit.summary(vcov)
    found = run(summary)
    agree(found, summary.tidy().dropna())
    assert found["f_statistic"] == pytest.approx(summary.statistic)
    assert found["f_p_value"] == pytest.approx(summary.p_value)


@pytest.mark.parametrize("vcov", ["HC0", "HC1", "HC2"])
def test_the_other_corrections_of_a_sandwich(data, vcov):
    formula, options = MODELS["everything"]
    test_summary(lt.lm(formula, data, **options), vcov)


@pytest.mark.parametrize("kind", [1, 2, 3])
def test_anova(fit, kind):
    if kind == 3 and fit.coef.isna().any():
        kind = 2
    result = lt.anova(fit, type=kind)
    found, table = run(result), result.tidy()[:-1]
    assert list(found["df"]) == list(table.df)
    assert_allclose(found["sum_sq"], table.sum_sq.fillna(0), atol=1e-8)
    assert_allclose(found["p_value"], table.p_value, rtol=1e-6)


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(k, marks=pytest.mark.sweep) for k in range(4, 40))]
)
def test_anova_of_a_random_model(data, seed):
    rng = np.random.default_rng(seed)
    terms = ["a", "b", "h", "x", "z", "twice", "a:b", "a:h", "a:x", "b:z", "x:z", "a:b:x"]
    chosen = rng.choice(terms, rng.integers(2, 6), replace=False)
    formula = f"y ~ {seed % 2} + {' + '.join(chosen)}"
    fit = lt.lm(formula, data, weights="w" if seed % 3 else None)
    for options in ({"type": 1}, {"type": 2}, {"type": 2, "vcov": lt.newey_west(1)}):
        result = lt.anova(fit, **options)
        agree(run(result), result.tidy()[:-1].fillna({"sum_sq": 0}), atol=1e-8)


def test_type_two_without_an_intercept():
    result = lt.anova(lt.lm("body_mass ~ 0 + species + sex", lt.load("penguins")), type=2)
    assert run(result)["sum_sq"][0] == pytest.approx(6.03e9, rel=1e-3)
    agree(run(result), result.tidy()[:-1])


@pytest.mark.parametrize("vcov", ["HC3", CLUSTERS], ids=str)
@pytest.mark.parametrize("kind", [2, 3])
def test_robust_anova(data, kind, vcov):
    result = lt.anova(lt.lm("y ~ a * b + x", data, weights="w"), type=kind, vcov=vcov)
    agree(run(result), result.tidy()[:-1])
    assert "Wald" in str(lt.explain(result))


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("step", [1, -1])
def test_comparison(data, weights, step):
    formulas = ["y ~ 1", "y ~ offset(x)", "y ~ x + twice", "y ~ poly(x, 2) * a"]
    del formulas[step == 1]
    result = lt.anova(*[lt.lm(f, data, weights=weights) for f in formulas[::step]])
    found, table = run(result), result.tidy()
    assert_allclose(found["rss"], table.rss)
    agree(found, table[1:][["sum_sq", "statistic", "p_value"]])


@pytest.mark.parametrize("vcov", [None, "HC3", CLUSTERS], ids=str)
def test_contrast(fit, vcov):
    at = {"b": "b2", "h": "h1", "x": 3, "twice": 6, "z": 2, "gappy": 0}
    at = {name: value for name, value in at.items() if name in fit.data.columns[1:]}
    moved = {"z": 4} if "z" in at else {}
    result = lt.contrast(fit, at | moved | {"a": ["a2", "a3"]}, at | {"a": "a1"}, vcov=vcov)
    agree(run(result), result.tidy())


@pytest.mark.parametrize("adjust", ["single-step", "none", "bonferroni", "holm", "BH"])
def test_glht_and_f_test(data, adjust):
    fit = lt.lm("y ~ a + b + x + twice", data, weights="w")
    hypotheses = ["aa2 = 0.1", "aa3 = 0", "aa3 - aa2 = -0.1", "bb2 = 0.8"]
    result = lt.glht(fit, hypotheses, adjust=adjust)
    agree(run(result), result.tidy(), atol=1e-3 * (adjust == "single-step"))
    joint = lt.f_test(fit, hypotheses)
    agree(run(joint), joint.tidy())


@pytest.mark.filterwarnings("ignore::lmteach.LmteachWarning")
@pytest.mark.parametrize("adjust", ["bonferroni", "holm", "BH"])
def test_a_test_that_rests_on_one_cluster_is_not_counted(data, adjust):
    fit = lt.lm("y ~ a + x + one", data.assign(one=(np.arange(90) % 30 == 1) * 1.0))
    result = lt.glht(fit, ["one = 0", "x = 0", "aa2 = 0.3"], adjust=adjust, vcov=CLUSTERS)
    assert np.isnan(result.p_value[0])
    agree(run(result), result.tidy())


def test_a_program_runs_with_a_standard_error_of_zero():
    fit = lt.lm("y ~ 0 + I(x == 5)", {"x": np.arange(6), "y": [1, 3, 2, 5, 4, 7]})
    with pytest.warns(lt.LmteachWarning, match="leverage 1"):
        summary = fit.summary("HC1")
    with np.errstate(divide="ignore"):  # Its t is infinite.
        assert_allclose(run(summary)["std_error"], summary.estimates.std_error, atol=1e-12)


def test_a_program_prints_its_results(data, capsys):
    run(lt.lm("y ~ x", data))
    printed = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert printed == ["beta", "rss", "sigma", "r_squared", "adj_r_squared"]


def test_means_and_pairwise(data):
    fit = lt.lm("y ~ a * b + x + offset(z)", data, weights="w")
    for result in (lt.means(fit, "a"), lt.pairwise(fit, "a", level=0.9)):
        agree(run(result), result.tidy())
    with pytest.warns(lt.LmteachWarning):
        result = lt.means(lt.lm("y ~ a * h", data), "a")
    agree(run(result), result.tidy())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"within": "b"}, "own family"),
        ({"at": {"x": 2}, "adjust": "holm"}, "Holm's rule"),
        ({"within": "b", "adjust": "BH", "vcov": CLUSTERS}, "G = 30"),
        ({"adjust": "none", "scale": "response"}, "ratio of two geometric means"),
        ({"adjust": "bonferroni"}, "An interaction can make"),
        ({"against": "a2"}, "m = 2"),
    ],
)
def test_the_options_of_pairwise(data, options, words):
    result = lt.pairwise(lt.lm("log10(y) ~ a * b + x", data), "a", **options)
    agree(run(result), result.tidy(), atol=1e-3 if "against" in options else 0)
    assert words in " ".join(str(lt.explain(result)).split())


@pytest.mark.parametrize(
    "response", ["log(y)", "log2(y / 10)", "sqrt(y)", "log1p(y)", "-1/y", "asin(sqrt(y/99))"]
)
def test_means_on_the_original_scale(data, response):
    result = lt.means(lt.lm(f"{response} ~ a + x", data), "a", scale="response")
    agree(run(result), result.tidy())
    assert f"{result.tidy().estimate[0]:.4g}" in str(lt.explain(result))


def test_means_of_a_nested_factor(data):
    result = lt.means(lt.lm("y ~ a / s", data.assign(s=data.a + data.b)), "a")
    agree(run(result), result.tidy())
    assert "averaged equally over levels of s" in " ".join(str(lt.explain(result)).split())


def test_assumption_tests(fit):
    for result in (lt.bp_test(fit), lt.outlier_test(fit)):
        agree(run(result), result.tidy())


@pytest.mark.parametrize(
    "alternative",
    ["two.sided", *(pytest.param(x, marks=pytest.mark.sweep) for x in ("greater", "less"))],
)
def test_durbin_watson(data, alternative):
    result = lt.dw_test(lt.lm("y ~ a + x", data, weights="w"), alternative=alternative)
    found = run(result)
    agree(found, result.tidy().drop(columns="p_value"))
    assert found["p_value"] == pytest.approx(result.p_value, abs=0.02)


def test_drop1(fit):
    result = lt.drop1(fit)
    agree(run(result), result.tidy()[1:].drop(columns="rss"), atol=1e-8)


@pytest.mark.parametrize("options", [{}, {"direction": "forward", "criterion": "bic"}])
def test_step(fit, options):
    result = lt.step(fit, **options)
    agree(run(result), result.tidy())
    assert list(lt.explain(result).meanings) == list(result.fit.coef.index)


def test_best_subsets(fit):
    result = lt.best_subsets(fit)
    agree(run(result), result.tidy())


@pytest.mark.parametrize("folds", [None, 7])
def test_cross_validation(fit, folds):
    other = fit.update(". ~ . - a")
    with warnings.catch_warnings(action="ignore"):  # A fold can lie beyond a spline's knots.
        result = lt.cross_validate(fit, other, folds=folds, seed=1)
    agree(run(result), result.tidy())


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
@pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
@pytest.mark.parametrize(("n", "digits"), [(3, 9), (7, 9), (30, 9), (60, 0)])
def test_correlation(data, method, alternative, n, digits):
    x, y = data.gappy[:n].round(digits), data.y[:n].round(digits)
    result = lt.cor_test(x, y, method=method, alternative=alternative)
    agree(run(result), result.tidy())


@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ 0", "y ~ 0 + offset(x)"])
def test_models_with_no_terms(data, formula):
    fit = lt.lm(formula, data)
    for result in (fit, fit.summary(), lt.anova(fit)):
        assert run(result)["rss"] == pytest.approx(fit.rss)


@pytest.mark.parametrize("n", [2, 5])
def test_a_perfect_fit_has_no_tests(n):
    fit = lt.lm("y ~ x", {"x": np.arange(n) / 10, "y": 0.3 * np.arange(n)})
    with pytest.warns(lt.LmteachWarning):
        results = [fit.summary(), lt.anova(fit), lt.contrast(fit, {"x": 1}, {"x": 0})]
    for result in results:
        assert "No tests" in str(lt.explain(result))
        assert "p_value" not in run(result)


def test_a_long_column_takes_one_line():
    summary = lt.lm("log(price) ~ log(carat) + cut", lt.load("diamonds")[::10]).summary("HC3")
    explanation = lt.explain(summary)
    assert len(str(explanation).splitlines()) < 130
    assert len(explanation.code.splitlines()) < 100
    assert explanation.code.count("np.fromstring") == 3  # price, carat and cut, and no dummy
    agree(run(summary), summary.tidy(), atol=1e-200)


def test_many_columns_are_abridged():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 61))).add_prefix("v")
    summary = lt.lm("v0 ~ .", table).summary()
    explanation = lt.explain(summary)
    assert len(str(explanation).splitlines()) < 130
    assert len(explanation.meanings) == 61
    agree(run(summary), summary.tidy())


def test_timestamps_keep_their_digits():
    steps = np.arange(12.0)
    fit = lt.lm("y ~ t", {"t": 1.7e9 + steps, "y": np.sin(steps)})
    for result in (lt.glht(fit, [[1, 1.7e9]], adjust="none"), lt.f_test(fit, np.eye(2))):
        agree(run(result), result.tidy(), rtol=1e-5)
