"""The capstone's template runs, on its own, on files and formulas other than its example."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lmteach as lt

from .notebook import NOTEBOOKS, read


def template():
    cells = read(NOTEBOOKS / "15_capstone.ipynb").cells
    start = [cell.source.startswith("## Your own file") for cell in cells].index(True)
    return cells[start:]


def suggested_repairs():
    (step,) = (cell.source for cell in template() if cell.source.startswith("### Step 3"))
    return re.search(r"```python\n(.*?)```", step, re.DOTALL)[1]


@pytest.fixture
def follow(monkeypatch):
    """Run the template with a learner's edits. Give its variables, and each figure's panels."""
    plt.switch_backend("Agg")

    def run(path, formula, repairs=""):
        names, panels = {}, []
        monkeypatch.setattr(plt, "show", lambda: panels.append(len(plt.gcf().axes)))
        for source in (cell.source for cell in template() if cell.cell_type == "code"):
            if source.startswith("path = "):
                source = f"path = {str(path)!r}\nformula = {formula!r}"
            exec(source.replace("# Your repairs go here.", repairs), names)
        names["practice_folder"].cleanup()
        return names, panels

    with plt.rc_context():
        yield run
    plt.close("all")


def by_hand(columns, y, hc3=False):
    """Each estimate and its 95% interval, without lmteach."""
    X, y = np.column_stack([np.ones(len(y)), *columns]), np.asarray(y)
    A = np.linalg.pinv(X)
    e, df = y - X @ A @ y, len(y) - X.shape[1]
    variances = (e / (1 - np.diag(X @ A))) ** 2 if hc3 else np.full(len(y), e @ e / df)
    margin = stats.t.ppf(0.975, df) * np.sqrt(A**2 @ variances)
    return np.column_stack([A @ y, A @ y - margin, A @ y + margin])


def version(names, name):
    return names["intervals"].xs(name, level="version")


def test_a_workbook_with_a_title_a_gap_and_awkward_names(follow, tmp_path, capsys):
    gas = lt.load("whiteside").astype({"Insul": str})
    gas.loc[4, "Gas"] = np.nan
    path = tmp_path / "gas.xlsx"
    with pd.ExcelWriter(path) as book:
        saved = gas.rename(columns={"Gas": "Gas ($)", "Temp": "Outside temp"})
        saved.to_excel(book, sheet_name="Weeks", startrow=2, index=False)
        book.sheets["Weeks"]["A1"] = "Weekly gas use"

    names, panels = follow(path, "log(`Gas ($)`) ~ `Outside temp` * Insul")

    def expected(rows, hc3=False):
        before = rows["Insul"] == "Before"
        return by_hand([rows["Temp"], before, rows["Temp"] * before], np.log(rows["Gas"]), hc3)

    kept, worst = gas.dropna(), names["worst"]
    np.testing.assert_allclose(version(names, "as usual"), expected(kept))
    np.testing.assert_allclose(version(names, "with HC3"), expected(kept, hc3=True))
    np.testing.assert_allclose(version(names, f"without row {worst}"), expected(kept.drop(worst)))
    assert panels == [2, 4]
    printed = capsys.readouterr().out
    assert "Insul: {'Before': 26, 'After': 30}" in printed
    assert "The model uses 55 of the 56 rows." in printed
    assert "geometric mean of Gas ($)" in printed


def test_a_semicolon_file_that_needs_every_suggested_repair(follow, tmp_path, capsys):
    rng = np.random.default_rng(15)
    age, diet = rng.integers(5, 15, 30), np.tile(["usual", "extra", "lean"], 10)
    height = (80 + 6 * age + rng.normal(0, 4, 30)).round(1)
    saved = pd.DataFrame({"Height (cm)": height, "age": age.astype(str), "diet": diet})
    saved.loc[0, "Height (cm)"], saved.loc[1, "age"], saved.loc[3, "diet"] = 999, "?", "Usual"
    path = tmp_path / "synthetic.csv"
    saved.to_csv(path, sep=";", decimal=",", index=False)

    with pytest.warns(lt.LmteachWarning, match="Usual"):
        names, panels = follow(path, "height ~ age + diet", suggested_repairs())

    usual = version(names, "as usual")
    assert list(usual.index) == ["(Intercept)", "age", "dietextra", "dietlean"]
    columns = [column[2:] for column in (age, diet == "extra", diet == "lean")]
    np.testing.assert_allclose(usual, by_hand(columns, height[2:]))
    assert panels == [2, 4]
    assert "The model uses 28 of the 30 rows." in capsys.readouterr().out
