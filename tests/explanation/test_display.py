"""What is shown: the right numbers, users' text as text, and no rounding noise."""

import os
import pickle
import re
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from IPython.core.formatters import DisplayFormatter
from markdown_it import MarkdownIt

import lmteach as lt

AWKWARD = ["$a_1$", r"\(x\) \begin{y}", "<b>{0}</b> & |", "`*it*` %41", 'two\nlines """']


def results(fit, factor, level, other):
    row = np.eye(len(fit.coef))[1:3]
    return [
        fit,
        fit.summary(),
        fit.summary("HC1"),
        *(lt.anova(fit, type=kind) for kind in (1, 2, 3)),
        lt.anova(lt.lm(f"{fit.frame.columns[0]} ~ 1", fit.data), fit),
        lt.contrast(fit, {factor: level}, {factor: other}),
        lt.glht(fit, row),
        lt.f_test(fit, row),
        lt.means(fit, factor),
        lt.pairwise(fit, factor),
    ]


def pages(explanation):
    """The HTML that a browser gets, from the Markdown and from `to_html`."""
    return MarkdownIt().enable("table").render(explanation.to_markdown()), explanation.to_html()


def test_a_notebook_gets_markdown_and_no_html(data):
    shown, _ = DisplayFormatter().format(lt.explain(lt.lm("y ~ x", data)))
    assert set(shown) == {"text/plain", "text/markdown"}
    assert r"$\hat\beta = (X^\top X)^{-1} X^\top y$" in shown["text/markdown"]


def test_the_coefficients_get_their_own_line_after_a_wide_inverse():
    fit = lt.lm("mpg ~ disp + hp + I(hp^2) + wt", lt.load("mtcars"))
    equation = re.search(r"\\hat\\beta = \\left.*", lt.explain(fit).to_markdown())[0]
    first, *_, last = equation.split(r"\\[1ex]")
    assert r"\cdots" in first
    assert all(f"{b:.4g}" in last for b in fit.coef if abs(b) > 1e-4)
    assert max(map(len, str(lt.explain(fit)).splitlines())) <= 90


def test_a_share_or_a_correlation_near_one_keeps_its_digits():
    pairs = {"x": np.arange(20.0), "y": np.arange(20) + 0.01 * np.sin(np.arange(20))}
    fit, test = lt.lm("y ~ x", pairs), lt.cor_test(*pairs.values())
    for result, value in [(fit, fit.r_squared), (test, test.estimate)]:
        shown = float(re.search(r"= (0\.99999\d+)", str(lt.explain(result)))[1])
        assert 1 - shown == pytest.approx(1 - value, rel=0.01)


def test_the_working_has_the_numbers_of_the_result():
    text = str(lt.explain(lt.lm("dist ~ speed", lt.load("cars")).summary()))
    for line in [
        "√(11354 / (50 - 2)) = 15.38",
        "15.38 √0.0007299 = 0.4155",
        "3.932 / 0.4155 = 9.464",
        "1 - 11354 / 32539 = 0.6511",
        "(21185 / 1) / (11354 / 48) = 89.57",
    ]:
        assert line in text


@pytest.mark.parametrize("terms", ["a + x", "0 + a + x"])
def test_the_matrices_are_the_weighted_products(data, terms):
    fit = lt.lm(f"y ~ {terms} + offset(z)", data, weights="w")
    X, page = fit.model_matrix.to_numpy(), lt.explain(fit).to_markdown()
    line = next(line for line in page.splitlines() if r"\hat\beta = \left[" in line)
    bodies = re.findall(r"\{r+\} (.*?) \\end", line)
    found = [np.array([row.split("&") for row in body.split(r"\\")], float) for body in bodies]
    weighted = X.T * data.w.to_numpy()
    expected = [np.linalg.inv(weighted @ X), weighted @ (data.y - data.z), fit.coef]
    for shown, values in zip(found, expected, strict=True):
        np.testing.assert_allclose(shown.squeeze(), values, rtol=1e-3)


def test_type_two_shows_the_models_that_it_compares(data):
    text = str(lt.explain(lt.anova(lt.lm("y ~ a * b", data), type=2)))
    without, including = (lt.lm(formula, data).rss for formula in ("y ~ b", "y ~ a + b"))
    assert re.search(rf"\n +a +{without:.4g} +{including:.4g} ", text)


def test_kendall_counts_the_pairs(data):
    x, y = data.x.round().to_numpy(), data.y.round().to_numpy()
    signs = np.sign(x[:, None] - x) * np.sign(y[:, None] - y)
    text = str(lt.explain(lt.cor_test(x, y, method="kendall")))
    assert f"C = {(signs > 0).sum() // 2} " in text
    assert f"D = {(signs < 0).sum() // 2} " in text


def test_names_stay_text(capsys):
    rng, column = np.random.default_rng(0), "cost $ <i>_{x}$\nimport sys"
    table = pd.DataFrame({column: AWKWARD * 4, "y $": rng.normal(size=20)})
    fit = lt.lm("`y $` ~ .", table)
    correlation = lt.cor_test(pd.Series(range(20), name=column), table["y $"])
    for result in [*results(fit, column, *AWKWARD[:2]), correlation]:
        explanation = lt.explain(result)
        for page in pages(explanation):
            outside = re.sub("<code>[^<]*</code>", "", page)
            assert not re.search(r"`|<[bi]>|cost|lines|begin\{y", outside)
        markdown = explanation.to_markdown()
        assert not re.search(r"cost \$|y \$`|a_1|\\\(x|begin\{y", markdown)
        found = {}
        exec(explanation.code, found)
        assert "sys" not in found
    explanation = lt.explain(fit)
    for level in AWKWARD:
        level = level.replace("\n", r"\n")
        for page in pages(explanation):
            assert level in [code.text for code in BeautifulSoup(page, "html.parser")("code")]
        assert level in " ".join(explanation.meanings.values())


def test_plain_text_has_no_tex(data):
    tests = [lt.cor_test(data.x, data.y, method=m) for m in ("pearson", "spearman", "kendall")]
    fit = lt.lm("log(y) ~ a + log(x)", data)
    adjusted = [lt.glht(fit, ["aa2 = 0", "aa3 = 0"], adjust=how) for how in ("holm", "BH")]
    for result in results(fit, "a", "a2", "a1") + tests + adjusted:
        assert not re.search(r"[\\{}$`]|frac|sqrt|qquad", str(lt.explain(result)))


BALANCED = """
import lmteach as lt
npk, teeth = lt.load("npk"), lt.load("toothgrowth")
flat = {"g": list("aabbcc"), "x": [0.1, 0.2, 0.3] * 2, "y": [0.1, 0.3, 0.3, 0.1, 0.05, 0.35]}
level = lt.lm("y ~ g", flat)
for result in [
    lt.lm("yield ~ N * P", npk, contrasts={"N": "sum", "P": "helmert"}).summary(),
    lt.lm("len ~ supp + poly(dose, 2)", teeth),
    lt.lm("yield ~ N * K", npk).summary("HC3"),
    lt.lm("len ~ scale(dose)", teeth),
    lt.lm("I(3 * x) ~ x", flat),
    lt.lm("mpg ~ ordered(carb) + ordered(round(qsec / 1.3))", lt.load("mtcars")),
    level.summary(),
    lt.anova(level),
    lt.anova(lt.lm("y ~ 1", flat), level),
    lt.contrast(level, {"g": "b"}, {"g": "c"}),
    lt.pairwise(level, "g"),
    lt.means(lt.lm("len ~ supp + scale(dose)", teeth), "supp"),
    lt.cor_test([0.1, 0.2, 0.3, 0.4, 0.5], [0.7, 0.3, 0.1, 0.3, 0.7]),
]:
    print(ascii(str(lt.explain(result))))
"""


def test_no_rounding_noise(capsys):
    with warnings.catch_warnings(action="ignore"):
        exec(BALANCED, {})
    assert not re.findall(r".{30}\d\.\d+e-(?:1[5-9]|[23]\d)|-0\b(?!\.)", capsys.readouterr().out)


@pytest.mark.sweep
def test_the_working_is_the_same_under_another_kernel():
    command = [sys.executable, "-c", BALANCED]
    usual, other = (
        subprocess.check_output(command, env=os.environ | extra, text=True)
        for extra in ({}, {"OPENBLAS_CORETYPE": "Prescott"})
    )
    assert usual == other


@pytest.mark.parametrize("wrong", [3.2, None, "y ~ x", pd.DataFrame(), lt.Fit.summary])
def test_anything_else_is_refused(wrong):
    with pytest.raises(lt.LmteachError, match="explain takes the result of lm"):
        lt.explain(wrong)


def test_an_explanation_pickles(data):
    explanation = lt.explain(lt.lm("y ~ a", data))
    assert pickle.loads(pickle.dumps(explanation)).code == explanation.code
