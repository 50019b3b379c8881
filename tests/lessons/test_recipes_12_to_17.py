"""The code of chapters 12 to 17 gives R's answers on data that it was not written for.

Two of the data sets have gaps and a factor, and the third has a very skewed predictor.
"""

import ast
from functools import cache
from types import SimpleNamespace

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

# The values below are from R 4.5, with MASS, sandwich and splines. R was given the lessons' own
# resamples and folds, but drew 100,000 shuffles for itself.
FROM_R = {
    "airquality": {
        "influence": [-2.07272169, 0.145037322],
        "power": [0.29],
        "usual": [-6.9186042, -4.18324156],
        "robust": [-7.24743961, -3.85440615],
        "fan_weights": [-10.9166265, -7.61089698],
        "criteria": [752.137256, 768.658798],
        "natural": [62080.1981],
        "bootstrap": [0.816626909, -7.23085678, -4.05093992],
        "shuffles": [0.595238095, 0.92443],
        "folds": [666.55394, 654.982118],
        "lack_of_fit": [1.3390861],
    },
    "penguins": {
        "influence": [-2.40301133, 0.0286754708],
        "power": [0.432],
        "usual": [-229.835335, -153.450247],
        "robust": [-222.348271, -160.937312],
        "fan_weights": [-241.959762, -165.815718],
        "criteria": [4034.68469, 4050.02394],
        "natural": [119298754],
        "bootstrap": [15.4933951, -223.504152, -162.35544],
        "shuffles": [600.333447, 0],
        "folds": [132721.232, 134074.297],
        "lack_of_fit": [1.21974591],
    },
    "mammals": {
        "influence": [-6.49263631, 130.617603],
        "power": [0.075],
        "usual": [0.871156383, 1.06183635],
        "robust": [-0.576321183, 2.50931392],
        "fan_weights": [6.43062065, 10.755134],
        "criteria": [722.815443, 727.069712],
        "natural": [2758468.94],
        "bootstrap": [0.356327874, 0.847797848, 1.78187166],
        "shuffles": [-224.727097, 0.4764],
        "folds": [668454.894, 706321.454],
        "lack_of_fit": [3625.36793],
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


def test_bootstrap_of_cases(name):
    response, predictor, _ = MODELS[name]
    data = lt.load(name)
    sample = data.assign(carat=data[predictor], price=data[response])
    found = run(14, ["def line", "resamples = "], sample=sample)
    results = [np.std(found["draws"], ddof=1), *found["ends"]]
    assert results == pytest.approx(FROM_R[name]["bootstrap"])


def test_permutation_test_of_odd_against_even_rows(name):
    data = lt.load(name)
    feed = np.resize(["horsebean", "linseed"], len(data))
    chicks = data.assign(weight=data[MODELS[name][0]], feed=feed)
    found = run(14, ["def gap_between"], lt=SimpleNamespace(load=lambda _: chicks))
    gap, p_value = FROM_R[name]["shuffles"]
    assert found["gap"] == pytest.approx(gap)
    assert (1 + found["as_large"]) / 10000 == pytest.approx(p_value, abs=0.015)


def test_leave_one_out_and_folds_of_unequal_size(name):
    data, fit = data_and_fit(name)
    train = data.assign(log_price=data[MODELS[name][0]])
    markers = ["def mse", "refit_squares = ", "fold_mse = "]
    found = run(16, markers, train=train, models={}, six=fit)
    results = [np.mean(found["refit_squares"]), found["cv_mse"]]
    assert results == pytest.approx(FROM_R[name]["folds"])


def test_lack_of_fit(name):
    response, predictor, _ = MODELS[name]
    data = lt.load(name)
    crash = data.assign(times=data[predictor], accel=data[response])
    # R's knots are quantiles of the complete observations.
    complete = crash.dropna(subset=["times", "accel"])
    curves = {df: lt.lm(f"accel ~ ns(times, df = {df})", complete) for df in (3, 5, 9)}
    found = run(17, ["pure_error = "], crash=crash, curves=curves)
    assert [found["F"]] == pytest.approx(FROM_R[name]["lack_of_fit"])
