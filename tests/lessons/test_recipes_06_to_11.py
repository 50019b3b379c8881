"""The calculations by hand in chapters 06 to 11 give R's answers on other data.

Each test runs a notebook's own cells, on data whose columns are renamed to the chapter's. All three
data sets have missing values and a factor, and the survey's ages are very skewed.
"""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lmteach as lt

from .notebook import NOTEBOOKS, code_cells, read

# The response y, the numeric predictor x and the factor g of each data set.
COLUMNS = {
    "penguins": ["body_mass", "bill_len", "species"],
    "survey": ["Pulse", "Age", "Smoke"],
    "airquality": ["Ozone", "Solar.R", "Month"],
}


def load(name, response, predictor, factor):
    data = lt.load(name)[COLUMNS[name]].set_axis([response, predictor, factor], axis=1)
    return data.astype({factor: "category"})


def run(chapter, pieces, **variables):
    """Run the cells that contain each of these pieces of code, and return their variables."""
    (path,) = NOTEBOOKS.glob(f"{chapter}_*.ipynb")
    variables.update(np=np, pd=pd, stats=stats, lt=lt)
    for piece in pieces:
        (source,) = [cell.source for cell in code_cells(read(path)) if piece in cell.source]
        exec(source, variables)
    return variables


# R: t.test(second, first, var.equal = TRUE)$p.value
@pytest.mark.parametrize(
    ("name", "levels", "p_value"),
    [
        ("penguins", ["Adelie", "Chinstrap"], 0.611908458),
        ("survey", ["Heavy", "Never"], 0.344478867),
        ("airquality", [5, 6], 0.484570387),
    ],
)
def test_the_pooled_t_test(name, levels, p_value):
    data = load(name, "y", "x", "g")
    first, second = (data.y[data.g == level] for level in levels)
    gap = second.mean() - first.mean()
    found = run("06", ["pooled_variance ="], chow=first, hf=second, gap=gap)
    assert [found["p"], found["test"].pvalue] == pytest.approx([p_value, p_value])


# R: coef(summary(lm(y ~ x + g)))["x", 1:2]
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("penguins", [91.4358185, 6.88711932]),
        ("survey", [-0.23986249, 0.142027366]),
        ("airquality", [0.114842524, 0.0300026887]),
    ],
)
def test_the_added_variable_slope(name, expected):
    data = load(name, "weight", "height", "sex")
    fit = lt.lm("weight ~ height + sex", data)
    found = run("07", ["height_left =", "height_se ="], htwt=data, both_fit=fit)
    assert [found["slope"], found["height_se"]] == pytest.approx(expected)


# R: sort(pairwise.t.test(y, g, p.adjust.method = "holm")$p.value)
@pytest.mark.parametrize(
    ("name", "below_one", "ones"),
    [
        ("penguins", [1.62618e-76, 6.42108e-56, 0.631323], 0),
        ("survey", [], 6),
        ("airquality", [0.000194906, 0.000263804, 0.00387811, 0.0048788, 0.0498733, 0.0511274], 4),
    ],
)
def test_holms_method(name, below_one, ones):
    fit = lt.lm("y ~ g", load(name, "y", "x", "g"))
    tests = lt.pairwise(fit, "g").tidy().set_index("term")
    found = run("08", ["multipliers ="], feed_fit=fit, tests=tests)
    expected = below_one + [1] * ones
    assert list(found["adjusted"].Holm) == pytest.approx(expected, rel=1e-5, abs=0)


# R: anova(lm(y ~ g))[1, 4:5]
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("penguins", [343.626275, 2.89236813e-82]),
        ("survey", [0.306375947, 0.820762761]),
        ("airquality", [8.53560659, 4.82706453e-06]),
    ],
)
def test_the_one_way_f(name, expected):
    data = load(name, "weight", "x", "feed")
    fit = lt.lm("weight ~ feed", data)
    found = run("10", ["overall_mean =", "mean_square_between ="], chicks=data, by_feed=fit)
    assert [found["F"], found["p"]] == pytest.approx(expected, rel=1e-6, abs=0)


# R: car::vif(lm(y ~ x + g))["x", 1], and the standard error of x
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("penguins", [3.42242038, 6.88711932]),
        ("survey", [1.00880427, 0.142027366]),
        ("airquality", [1.04257893, 0.0300026887]),
    ],
)
def test_the_variance_inflation_factor(name, expected):
    data = load(name, "Employed", "GNP", "Year")
    fit = lt.lm("Employed ~ GNP + Year", data)
    found = run(
        "11", ["gnp_on_others =", "total_squares ="], longley=data, everything=fit, gnp_alone=fit
    )
    assert [found["vif"], found["se"]] == pytest.approx(expected)
