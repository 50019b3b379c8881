"""The code of chapters 12 to 17 gives R's answers on data that it was not written for.

Two of the data sets have gaps and a factor, and the third has a very skewed predictor.
"""

import ast
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lmteach as lt

from .notebook import NOTEBOOKS, code_cells, read

# The response, a numeric predictor, and the other terms of the model.
MODELS = {
    "airquality": ("Ozone", "Wind", " + factor(Month)"),
    "penguins": ("body_mass", "bill_dep", " + species"),
    "mammals": ("brain", "body", ""),
}
pytestmark = pytest.mark.parametrize("name", MODELS)

# The values below are from R 4.5, with MASS, sandwich and splines.
FROM_R = {
    "airquality": {
        "influence": [-2.07272169, 0.145037322],
        "power": [0.29],
        "usual": [-6.9186042, -4.18324156],
        "robust": [-7.24743961, -3.85440615],
        "fan_weights": [-10.9166265, -7.61089698],
        "criteria": [752.137256, 768.658798],
        "natural": [62080.1981],
    },
    "penguins": {
        "influence": [-2.40301133, 0.0286754708],
        "power": [0.432],
        "usual": [-229.835335, -153.450247],
        "robust": [-222.348271, -160.937312],
        "fan_weights": [-241.959762, -165.815718],
        "criteria": [4034.68469, 4050.02394],
        "natural": [119298754],
    },
    "mammals": {
        "influence": [-6.49263631, 130.617603],
        "power": [0.075],
        "usual": [0.871156383, 1.06183635],
        "robust": [-0.576321183, 2.50931392],
        "fan_weights": [6.43062065, 10.755134],
        "criteria": [722.815443, 727.069712],
        "natural": [2758468.94],
    },
}


def run(chapter, markers, **given):
    """Run the cells that hold the markers, with the given values in place of the lesson's."""
    cells = code_cells(read(next(NOTEBOOKS.glob(f"{chapter}_*.ipynb"))))
    names = {"np": np, "pd": pd, "stats": stats, "lt": lt, "cache": cache, **given}
    for marker in markers:
        (source,) = [cell.source for cell in cells if marker in cell.source]
        for statement in ast.parse(source).body:
            targets = {ast.unparse(target) for target in getattr(statement, "targets", [])}
            if not isinstance(statement, ast.Expr) and not targets & given.keys():
                exec(ast.unparse(statement), names)
    return names


def data_and_fit(name):
    response, predictor, others = MODELS[name]
    data = lt.load(name)
    return data, lt.lm(f"{response} ~ {predictor}{others}", data)


def complete_pairs(name):
    response, predictor, _ = MODELS[name]
    return lt.load(name)[[predictor, response]].dropna().to_numpy(float).T


def test_standardised_residuals_and_cooks_distances(name):
    _, fit = data_and_fit(name)
    found = run(12, ["Q = fit.qr.Q", "cooks = "], fit=fit, raw=fit, e=fit.residuals)
    assert [found["z"].min(), found["cooks"].max()] == pytest.approx(FROM_R[name]["influence"])


def test_box_cox_profile(name):
    data, fit = data_and_fit(name)
    found = run(13, ["def profile"], trees=data.assign(Volume=data[MODELS[name][0]]), timber=fit)
    assert [found["powers"][found["log_liks"].argmax()]] == pytest.approx(FROM_R[name]["power"])


@pytest.mark.parametrize("method", ["usual", "robust", "fan_weights"])
def test_intervals_for_a_slope(name, method):
    markers = ["def line", "def usual", "def robust", "def weighted"]
    found = run(14, markers, limits=None, **{"scores.loc['HC3']": None})
    assert list(found[method](*complete_pairs(name))) == pytest.approx(FROM_R[name][method])


def test_information_criteria(name):
    _, fit = data_and_fit(name)
    criteria = run(16, ["criteria = "], models={18: fit})["criteria"]
    assert list(criteria.loc[18, ["AIC", "BIC"]]) == pytest.approx(FROM_R[name]["criteria"])


def test_natural_spline(name):
    x, y = complete_pairs(name)
    knots = list(np.quantile(x, [0.25, 0.5, 0.75]))
    found = run(17, ["def hinge", "def d("], times=x, accel=y, knots=knots)
    assert [np.sum((y - found["natural_fitted"]) ** 2)] == pytest.approx(FROM_R[name]["natural"])
