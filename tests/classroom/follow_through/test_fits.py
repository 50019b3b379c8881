"""A fit reaches follow-through however the student made it."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from nbformat.v4 import new_code_cell, new_notebook

import lmteach as lt
from lmteach.classroom.runner.packing import pack, unpack

from ..school import RECIPE, cell, named
from ..slips import Desk, solved

rng = np.random.default_rng(1)
D = pd.DataFrame(rng.uniform(1, 9, (30, 4)), range(100, 130), ["y", "x", "z", "w"])
D["g"] = rng.choice(["a", "b", "c"], 30)
D["y"] += 3 * D.x
GAPS = D.assign(z=D.z.mask(D.index < 103))
STATSMODELS = "import statsmodels.formula.api as smf\n"


def carried(fit):
    return unpack(json.loads(json.dumps(pack(fit))))


@pytest.mark.parametrize(
    "make",
    [
        lambda: lt.lm("y ~ log(x) + z", GAPS, weights=GAPS.w),
        lambda: lt.lm("y ~ poly(x, 2)", D),
        lambda: lt.lm("y ~ .", D, weights="w"),
        lambda: lt.lm("y ~ x + g + z", D, contrasts={"g": "sum"}).update(". ~ . - z"),
        lambda: lt.lm("y ~ x", D, weights="w").update(". ~ . + z", GAPS),
        lambda: lt.step(lt.lm("y ~ x + z + g", GAPS, weights=GAPS.w), criterion="bic").fit,
        lambda: lt.lm("y ~ X", {"y": D.y.to_numpy(), "X": D[["x", "z"]].to_numpy()}),
        lambda: lt.lm("y ~ X + w", {"y": GAPS.y, "w": GAPS.w, "X": GAPS[["x", "z"]]}),
        lambda: lt.lm("y ~ poly(x, 2) + z", GAPS, weights=GAPS.w),
    ],
)
def test_our_fits_are_made_again(make):
    fit = make()
    pd.testing.assert_series_equal(carried(fit).coef, fit.coef)
    pd.testing.assert_series_equal(carried(fit).residuals, fit.residuals)


@pytest.mark.parametrize(
    ("model", "formula", "data", "weights"),
    [
        (smf.ols("y ~ x + C(g) + z", GAPS), "y ~ x + g + z", GAPS, None),
        (smf.ols("np.log(y) ~ x + I(x**2)", D), "log(y) ~ x + I(x^2)", D, None),
        (smf.wls("y ~ x * g", D, weights=D.w), "y ~ x * g", D, "w"),
        (sm.OLS(D.y, sm.add_constant(D[["x", "z"]])), "y ~ x + z", D, None),
        (sm.OLS(D.y, D[["x"]]), "y ~ 0 + x", D, None),
    ],
)
def test_statsmodels_fits_take_our_names(model, formula, data, weights):
    ours = lt.lm(formula, data, weights=weights)
    pd.testing.assert_series_equal(carried(model.fit()).coef, ours.coef)


def test_a_fit_that_lm_cannot_make_is_not_passed_off_as_one():
    with pytest.raises(TypeError):
        pack(sm.GLS(D.y, D[["x"]], sigma=np.eye(30) + 0.5).fit())


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    setup = "import lmteach as lt\nfrom lmteach.classroom import my_data\ndata = my_data()\n"
    setup += "data['t'] = range(len(data))\ndata['u'] = data.t % 7"
    cells = [new_code_cell(RECIPE), named(new_code_cell(setup), "setup", locked=True)]
    solutions = {
        "b": "fit = lt.lm('x ~ t + u', data)\nb = fit.coef['t']",
        "rss": "rss = (fit.residuals**2).sum()",
    }
    for name, solution in solutions.items():
        test = f"### BEGIN HIDDEN TESTS\nexpect({name!r})\n### END HIDDEN TESTS"
        cells.append(named(new_code_cell(solution), f"{name}_answer", solution=True))
        cells.append(named(new_code_cell(test), name, grade=True, locked=True, points=1))
    return Desk(tmp_path_factory.mktemp("fits"), "own", new_notebook(cells=cells))


def graded(desk, first, second):
    notebook = solved(desk.master)
    cell(notebook, "b_answer").source, cell(notebook, "rss_answer").source = first, second
    return desk.grade(notebook)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("m = lt.lm('x ~ t + u', data).update('. ~ t')\nb = m.coef['t']", "m.sigma**2 * 28"),
        (f"{STATSMODELS}m = smf.ols('x ~ t', data).fit()\nb = m.params['t']", "m.ssr"),
    ],
    ids=["update", "statsmodels"],
)
def test_a_slip_in_such_a_fit_is_paid_for_once(desk, first, second):
    result = graded(desk, first, f"rss = {second}")
    assert (result.lost, result.followed) == ({"b"}, {"rss"})
    assert not result.result.concerns


def test_the_marker_hears_of_a_fit_that_cannot_be_followed(desk):
    first = f"{STATSMODELS}m = smf.quantreg('x ~ t', data).fit()\nb = m.params['t']"
    result = graded(desk, first, "rss = (m.resid**2).sum()")
    assert result.lost == {"b", "rss"}
    assert "No reason was found for the wrong b, rss." in result.result.concerns[0]
