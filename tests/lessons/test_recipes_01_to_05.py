"""The code of chapters 01, 04 and 05 gives R's answers on data that the lessons do not use.

Two of the data sets have gaps and a factor, and the third has a very skewed predictor.
"""

import ast

import numpy as np
import pytest
from scipy.linalg import solve_triangular

import lmteach as lt

from .notebook import NOTEBOOKS, code_cells, read

# The response, a numeric predictor, and the other terms of the model.
MODELS = {
    "airquality": ("Ozone", "Wind", " + factor(Month)"),
    "penguins": ("body_mass", "bill_dep", " + species"),
    "mammals": ("brain", "body", ""),
}

# The values below are from R 4.5.
SPEARMAN_AND_KENDALL = {
    "airquality": [-0.5901551241, -0.4283602915],
    "penguins": [-0.4323722214, -0.1950698461],
    "mammals": [0.9534986213, 0.8334657427],
}
COEFFICIENTS = {
    "airquality": [76.81455076, -4.643096072, 9.172485847, 21.87429884, 22.91689136, 1.416920693],
    "penguins": [-1007.281124, 256.6146084, 13.37732231, 2238.668113],
    "mammals": [91.00439621, 0.9664963677],
}
CONDITION_NUMBERS = {"airquality": 8.511226684, "penguins": 36.8230048, "mammals": 1.247428162}
INSIDE_CONFIDENCE_AND_PREDICTION = {
    "airquality": [41 / 116, 112 / 116],
    "penguins": [56 / 342, 325 / 342],
    "mammals": [37 / 62, 60 / 62],
}

pytestmark = pytest.mark.parametrize("name", MODELS)


def cell(notebook, text):
    """The source of the one code cell that contains the text."""
    cells = code_cells(read(NOTEBOOKS / notebook))
    (source,) = (cell.source for cell in cells if text in cell.source)
    return source


def function(notebook, name, **variables):
    """A function as the notebook defines it, without the rest of its cell."""
    statements = ast.parse(cell(notebook, f"def {name}(")).body
    (definition,) = (node for node in statements if isinstance(node, ast.FunctionDef))
    variables |= {"np": np, "solve_triangular": solve_triangular}
    exec(ast.unparse(definition), variables)
    return variables[name]


def as_height_and_weight(name):
    """A data set under the lessons' column names, and its model's formula."""
    response, predictor, others = MODELS[name]
    data = lt.load(name).rename(columns={response: "weight", predictor: "height"})
    return data, f"weight ~ height{others}"


def test_rank_correlations_by_hand(name):
    data, _ = as_height_and_weight(name)
    variables = {"np": np, "lt": lt, "davis": data.reset_index(drop=True)}
    for text in ["ranks = ", "spearman = ", "concordant = "]:
        exec(cell("01_correlation.ipynb", text), variables)
    found = [variables["spearman"], variables["tau"]]
    assert found == pytest.approx(SPEARMAN_AND_KENDALL[name])


def test_the_solvers_and_the_condition_number(name):
    data, formula = as_height_and_weight(name)
    design = lt.lm(formula, data).model_matrix
    X, y = design.to_numpy(), data.loc[design.index, "weight"].to_numpy(dtype=float)
    for solver in ["by_normal_equations", "by_qr"]:
        assert function("04_qr.ipynb", solver)(X, y) == pytest.approx(COEFFICIENTS[name])
    Q, R = function("04_qr.ipynb", "gram_schmidt")(X)
    assert solve_triangular(R, Q.T @ y) == pytest.approx(COEFFICIENTS[name])
    assert function("04_qr.ipynb", "condition")(X) == pytest.approx(CONDITION_NUMBERS[name])


def test_the_share_inside_each_interval_leaves_out_the_gaps(name):
    data, formula = as_height_and_weight(name)
    share_inside = function("05_lm.ipynb", "share_inside", htwt=data, fit=lt.lm(formula, data))
    found = [share_inside("confidence"), share_inside("prediction")]
    assert found == pytest.approx(INSIDE_CONFIDENCE_AND_PREDICTION[name])
