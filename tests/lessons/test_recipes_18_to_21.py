"""The code of chapters 18, 20 and 21 gives R's answers on data that the lessons do not use.

The data have gaps, factors, skewed predictors, and levels and clusters with only one row.
"""

import ast
from functools import cache

import numpy as np
import pandas as pd
import pytest

import lmteach as lt

from .notebook import NOTEBOOKS, code_cells, read

# The response, and then the predictors.
PENALISED = {
    "airquality": ["Ozone", "Solar.R", "Wind", "Temp", "Month"],
    "prestige": ["prestige", "education", "income", "women", "type"],
    "survey": ["Height", "Wr.Hnd", "NW.Hnd", "Pulse", "Age", "Sex", "Smoke"],
}
RIDGE_LAMBDAS = [0.1, 10, 100]
LASSO_LAMBDAS = [0.01, 0.3, 2]

# The response, a predictor, and the clusters.
CLUSTERED = {
    "star": ["read", "experience", "school"],
    "caschools": ["math", "income", "county"],
    "gapminder": ["lifeExp", "gdpPercap", "country"],
}
# The response and a predictor, with the rows in time order.
SERIES = {
    "airquality": ["Ozone", "Solar.R"],
    "longley": ["Employed", "Armed.Forces"],
    "mcycle": ["accel", "times"],
}
# The formula, the clusters, and the predictor whose slope varies.
MIXED = {
    "star": ("read ~ experience + gender + lunch", "school", "1"),
    "caschools": ("math ~ income + grades", "county", "income"),
    "gapminder": ("lifeExp ~ gdpPercap + continent", "country", "gdpPercap"),
    "survey": ("Height ~ Age + Sex + Pulse", "Smoke", "1"),
    "ames": ("Sale_Price ~ Gr_Liv_Area", "Neighborhood", "Gr_Liv_Area"),
}
# The column that is 1 above a limit, the limit, and the predictors.
BINARY = {
    "diamonds": ("price", 5000, "carat"),
    "survey": ("Height", 172, "Sex + Pulse + Age + Exer"),
    "airquality": ("Ozone", 30, "Solar.R + Wind + factor(Month)"),
}
COUNTS = {
    "airquality": "Ozone ~ Wind + Temp + Month",
    "caschools": "computer ~ students + grades",
    "survey": "Pulse ~ Age + Sex + Exer",
}

# The values are from R 4.5, with glmnet, sandwich, nlme, lme4 and pROC. R was given the same folds.
R = {
    "ridge": {
        "airquality": [
            5.0992227, -10.814217, 14.64203, -2.4751041, -0.73516632, 1.0544292,
            -4.6490255,
        ],
        "prestige": [7.924255, 4.3826765, 0.1199744, 4.226142, -0.47735021, 1.0814113],
        "survey": [
            2.880371, 0.34398587, -0.64412116, -0.85917432, 4.4909617, -0.9354104,
            -0.11740656, -0.25651648,
        ],
    },
    "lasso": {
        "airquality": [4.7776972, -10.99326, 16.296739, -2.833097, -1.6696267, 0, -5.3969306],
        "prestige": [9.7057536, 4.1898832, 0, 2.8612915, -0.83152799, 0.64492295],
        "survey": [3.0033998, 0, -0.32419216, -0.53223803, 4.6040553, -0.43798046, 0, 0],
    },
    "cross-validation": {
        "airquality": [461.75685, 462.66857, 549.85914, 461.84697, 460.2091, 466.52731],
        "prestige": [55.784639, 55.807283, 83.273052, 55.798864, 55.647608, 58.854135],
        "survey": [51.476342, 50.72465, 53.261365, 51.523569, 50.507601, 54.392347],
    },
    "pipeline": {
        "airquality": [468.02137, 469.48569, 35.327735, 38.943165, 31.036797],
        "prestige": [64.223273, 61.100077, 57.079058, 74.027311, 59.652712],
        "survey": [50.049478, 54.437241, 167.156, 177.867, 176.83964],
    },
    "clustered": {
        "star": [0.6201329, 0.18065844],
        "caschools": [1.8152303, 0.14775945],
        "gapminder": [0.00076488265, 0.00022505026],
    },
    "icc": {
        "star": [0.19444449],
        "caschools": [0.27837926],
        "gapminder": [0.71748505],
    },
    "series": {
        "airquality": [0.028527003, 0.098824837, 0.028189192],
        "longley": [0.015329376, 0.014161748, 0.0096930092],
        "mcycle": [0.38119925, 0.97821078, 0.72086032],
    },
    "gaps": {
        "airquality": [0.11033843, 0.10336063],
    },
    "split plot": {
        "gapminder": [59.258526, 40.137595, 2.994821],
    },
    "mixed": {
        "star": [0.28382251, 0.070653635, 27.619667],
        "caschools": [1.8858567, 0.14362242, 12.313327],
        "gapminder": [0.0035209871, 0.0004236302, 4.6079031],
        "survey": [-0.12552874, 0.092503059, 7.2548088],
        "ames": [81.610967, 9.021225, 36673.634],
    },
    "logistic": {
        "diamonds": [-12.416331, 11.784833, 0.48262746, 0.46509411, 1880.3812, 0.97540079],
        "survey": [
            -1.5700876, 3.6186377, 0.0058513702, -0.011191094, -2.343267, -1.148252,
            1.6456609, 0.47415866, 0.018478609, 0.035262148, 0.80899291, 0.48836583,
            135.94093, 0.894375,
        ],
        "airquality": [
            0.046148777, 0.0092531968, -0.26763218, 0.71846832, 2.0412146, 1.7543044,
            0.0357922, 1.1565616, 0.003007733, 0.083080659, 0.93632799, 0.7882495,
            0.76081625, 0.70100672, 105.71828, 0.85487013,
        ],
    },
    "calibration": {
        "diamonds": [0, 0, 0.0011111111, 0.09688196, 0.58956916, 0.95995551, 0.97604628],
        "survey": [
            0.10344828, 0.14285714, 0.17857143, 0.67857143, 0.82142857, 0.89655172,
            0.91047509,
        ],
        "airquality": [
            0.21052632, 0.33333333, 0.31578947, 0.5, 0.83333333, 0.84210526,
            0.93192809,
        ],
    },
    "poisson": {
        "airquality": [-0.072858982, 0.0053305215, 0.015257106, 8.1922827],
        "caschools": [0.00013796069, 3.2662551e-07, 4.1079229e-06, 158.17737],
        "survey": [-0.0031312056, 0.001475247, 0.0019724408, 1.7876335],
    },
}  # fmt: skip


def sources(chapter):
    (path,) = NOTEBOOKS.glob(f"{chapter}_*.ipynb")
    return [cell.source for cell in code_cells(read(path))]


@cache
def lesson(chapter):
    """A chapter's imports and functions, without the rest of its code."""
    names = {}
    for statement in ast.parse("\n".join(sources(chapter))).body:
        if isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef):
            exec(ast.unparse(statement), names)
    return names


def run_cell(chapter, text, replacements=(), **variables):
    """The variables after running the one cell that contains the text."""
    (source,) = (source for source in sources(chapter) if text in source)
    for old, new in replacements:
        source = source.replace(old, new)
    names = lesson(chapter) | variables
    exec(source, names)
    return names


def agrees(values, expected, tolerance=1e-6):
    np.testing.assert_allclose(np.hstack(values).astype(float), expected, rtol=tolerance, atol=1e-9)


def load(name):
    """A data set. Months are a factor, and one type of occupation is given a single row."""
    data = lt.load(name)
    if name == "airquality":
        data["Month"] = data["Month"].astype("category")
    if name == "prestige":
        data["type"] = data["type"].cat.add_categories("alone")
        data.loc[0, "type"] = "alone"
    return data


def table_with_gaps(name):
    response, *predictors = PENALISED[name]
    data = load(name).dropna(subset=response)
    return data[predictors], data[response]


def complete_numbers(name):
    X, y = table_with_gaps(name)
    X = X.dropna()
    return pd.get_dummies(X, drop_first=True).astype(float), y[X.index]


def binary(name):
    column, limit, predictors = BINARY[name]
    data = lt.load(name)
    if name == "diamonds":
        data = data[data.index % 10 == data["carat"].idxmax() % 10]
    return (data[column] > limit).astype(float).where(data[column].notna()), predictors, data


@pytest.mark.parametrize("name", PENALISED)
def test_ridge_and_the_lasso(name):
    code, (X, y) = lesson(18), complete_numbers(name)
    Z, centred = code["standardise"](X, like=X), y - y.mean()
    agrees([code["ridge"](Z, centred, 10)], R["ridge"][name], 1e-5)
    agrees([code["lasso"](Z, centred, 0.3)], R["lasso"][name], 1e-3)


@pytest.mark.parametrize("name", PENALISED)
def test_cross_validation_by_hand(name):
    code, (X, y) = lesson(18), complete_numbers(name)
    scores = [
        code["cross_validated_mse"](code["ridge_predictions"], X, y, RIDGE_LAMBDAS, 5),
        code["cross_validated_mse"](code["lasso_predictions"], X, y, LASSO_LAMBDAS, 5),
    ]
    agrees(scores, R["cross-validation"][name], 1e-5)


@pytest.mark.parametrize("name", PENALISED)
def test_the_pipeline(name):
    code, (X, y) = lesson(18), table_with_gaps(name)
    search = code["tune"](code["Lasso"](tol=1e-8, max_iter=100_000), LASSO_LAMBDAS[1:], X, y)
    scores = -search.cv_results_["mean_test_score"]
    agrees([scores, search.predict(X[:3])], R["pipeline"][name], 1e-5)


def test_shrinkage_by_hand_refuses_gaps_and_unstandardised_columns():
    code, (X, y) = lesson(18), table_with_gaps("airquality")
    with pytest.raises(ValueError, match="NaN"):
        code["standardise"](X, like=X)
    X, y = complete_numbers("airquality")
    with pytest.raises(ValueError, match="standardise"):
        code["lasso"](((X - X.mean()) / X.std()).to_numpy(), y - y.mean(), 0.3)


@pytest.mark.parametrize("name", CLUSTERED)
def test_clustered_standard_error(name):
    code, (y, x, cluster) = lesson(20), CLUSTERED[name]
    data = load(name).dropna(subset=CLUSTERED[name])
    slope, a, e = code["line"](data[x], data[y])
    agrees([slope, code["clustered_error"](a, e, data[cluster].cat.codes)], R["clustered"][name])


@pytest.mark.parametrize("name", CLUSTERED)
def test_intraclass_correlation(name):
    y, _, cluster = CLUSTERED[name]
    data = load(name).rename(columns={y: "Reaction", cluster: "Subject"})
    agrees([run_cell(20, "icc = ", sleep=data)["icc"]], R["icc"][name])


@pytest.mark.parametrize("name", SERIES)
def test_newey_west_and_whitening(name):
    code, (y, x) = lesson(20), load(name)[SERIES[name]].dropna().to_numpy().T
    _, a, e = code["line"](x, y)
    whitened = code["slope_row"](code["gls"](x, y, code["lag_one"](e)))
    agrees([code["newey_west_error"](a, e, 3), whitened], R["series"][name])


def test_gls_in_matrices_allows_for_missing_times():
    ozone = lt.load("airquality")["Ozone"].dropna()
    names = run_cell(20, "cholesky", years=ozone.index.to_numpy(), levels=ozone.to_numpy(), r=0.5)
    theirs = names["theirs"]
    agrees([names["by_matrices"], theirs.params[1], theirs.bse[1]], 2 * R["gaps"]["airquality"])


def test_whitening_refuses_a_gap():
    with pytest.raises(ValueError, match="NaN"):
        lesson(20)["whiten"](lt.load("airquality")["Ozone"], 0.5)


def test_split_plot():
    columns = {"lifeExp": "crop", "continent": "water", "country": "field", "year": "variety"}
    plots = load("gapminder").query("year > 1990").rename(columns=columns).astype({"variety": str})
    names = run_cell(20, "whole_plot_f = ", plots=plots)
    within = names["strata"]["statistic"][["variety", "water:variety"]]
    agrees([names["whole_plot_f"], within], R["split plot"]["gapminder"])


@pytest.mark.parametrize("name", MIXED)
def test_mixed_model(name):
    formula, cluster, varying = MIXED[name]
    fit = lesson(20)["mixed_model"](formula, load(name), cluster, varying)
    slope = lesson(20)["mixed_table"](fit).loc[formula.split()[2]]
    agrees([slope, fit.scale**0.5], R["mixed"][name], 1e-3)


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ConvergenceWarning")
def test_mixed_model_refuses_a_fit_that_r_calls_singular():
    with pytest.raises(RuntimeError, match="converge"):
        lesson(20)["mixed_model"](
            "body_mass ~ bill_dep + sex", load("penguins"), "species", "bill_dep"
        )


@pytest.mark.parametrize("name", BINARY)
def test_logistic_and_the_roc_curve(name):
    code = lesson(21)
    fit = code["logistic"](*binary(name))
    table = code["coefficient_table"](fit)
    deviance = code["deviance"](fit.y, code["probability"](fit.fitted))
    area = code["roc_auc_score"](fit.y, fit.fitted.round(8))
    agrees([table.estimate, table.std_error, deviance, area], R["logistic"][name])


@pytest.mark.parametrize("name", BINARY)
def test_calibration(name):
    bands = lesson(21)["calibration"](*binary(name))
    agrees([bands.observed, bands.predicted.iloc[-1]], R["calibration"][name])


@pytest.mark.parametrize("outcome", [0, 1])
@pytest.mark.parametrize("level", ["a", "c"], ids=["baseline", "another level"])
def test_logistic_refuses_a_level_with_one_row(level, outcome):
    y, predictors, data = binary("survey")
    data["Exer"] = np.where(data["Exer"] == "Freq", "b", "bb")
    data.loc[0, "Exer"], y[0] = level, outcome
    with pytest.raises(ValueError, match="separated"):
        lesson(21)["logistic"](y, predictors, data)


def test_logistic_refuses_a_text_response():
    data = load("survey")
    with pytest.raises(ValueError, match="0 and 1"):
        lesson(21)["logistic"](data["Sex"], "Height", data)


@pytest.mark.parametrize("name", COUNTS)
def test_poisson_regression(name):
    changes = [("breaks ~ wool * tension", COUNTS[name]), ('lt.load("warpbreaks")', "data")]
    names = run_cell(21, "count_model = ", changes, data=load(name))
    row = names["rates"].loc[COUNTS[name].split()[2], ["estimate", "poisson_se", "quasi_se"]]
    agrees([row, names["dispersion"]], R["poisson"][name], 1e-5)
