"""People who bring R's or statsmodels' spellings are told ours."""

import re
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

import lmteach as lt
from lmteach.habits import HABITS

CARS = lt.load("cars")
FIT = lt.lm("dist ~ speed", CARS)
TWO_NAMED_GB = {"y": [1, 3, 2, 6, 4], "g": list("aabbb"), "gb": [1, 2, 4, 3, 7]}
ATTEMPTS = {
    "function": lambda name: getattr(lt, name)(FIT),
    "attribute": lambda name: getattr(FIT, name),
    "keyword": lambda name: lt.lm("dist ~ speed", CARS, **{name: 1}),
    "formula": lambda name: lt.lm(f"dist ~ {name}(speed)", CARS),
}


@pytest.mark.parametrize(("place", "theirs"), [(p, x) for p in HABITS for x in HABITS[p]])
def test_every_habit_gets_our_spelling_and_that_exists(place, theirs):
    ours = HABITS[place][theirs]
    for name in theirs.split():
        with pytest.raises(lt.LmteachError, match=re.escape(ours)):
            ATTEMPTS[place](name)
    for owner, path in re.findall(r"\b(lt|fit)\.([\w.]*\w)", ours):
        found = {"lt": lt, "fit": FIT}[owner]
        for part in path.split("."):
            found = getattr(found, part)


def test_the_version_is_that_of_the_installed_package():
    assert lt.__version__ == version("lmteach")


def test_python_still_sees_its_usual_errors():
    assert not hasattr(lt, "summary")
    assert not hasattr(FIT, "params")
    with pytest.raises(TypeError, match="new="):
        FIT.predict(newdata=CARS)
    with pytest.raises(TypeError, match="Did you mean 'weights'"):
        lt.lm("dist ~ speed", CARS, weight="speed")


@pytest.mark.parametrize(
    ("formula", "weights", "message"),
    [
        ("dist ~ speed", "1/speed", r"weights=1 / data"),
        ("dist ~ lag(speed)", None, r"shift\(\)"),
        ("dist ~ lead(speed)", None, "new column"),
        ("dist ~ sqr(speed)", None, "new column"),
        ("dist ~ Log(speed)", None, "Did you mean 'log'"),
        ("dist ~ C(speed, Treatment(4))", None, "relevel"),
        ("dist ~ C(speed, Sum)", None, "contrasts="),
        ("cbind(dist, speed) ~ 1", None, "one response"),
        ("dist ~ ns(speed, knots=[10, 20])", None, r"c\(10, 20\)"),
        ("dist ~ ns(speed, knots=(10, 20))", None, r"c\(10, 20\)"),
        ("dist ~ I(speed %in% ['a'])", None, r"c\('a'\)"),
        ("dist ~ I(speed in [4, 7])", None, "%in% c"),
        ("dist ~ cars['speed']", None, "without its table"),
        ("dist ~ (1 | speed)", None, r"only between groups.*lt\.cluster.*within groups"),
        ("dist ~ (speed || speed)", None, "only between groups"),
        ("dist ~ Error(speed)", None, r"only between groups.*lt\.cluster.*within groups"),
    ],
)
def test_advice_would_not_change_the_model(formula, weights, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.lm(formula, CARS, weights=weights)


def test_a_notebook_shows_the_message_and_the_learners_line(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it.
    InteractiveShell().run_cell('import lmteach as lt\nlt.lm("dist ~ sped", lt.load("cars"))')
    shown = capsys.readouterr().out.strip().splitlines()
    assert shown[:2] == ["In your cell, line 2:", '    lt.lm("dist ~ sped", lt.load("cars"))']
    assert "Did you mean 'speed'" in shown[2]
    assert len(shown) == 5


def test_every_public_name_of_a_fit_is_documented():
    page = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")
    public = [name for name in dir(FIT) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"`(fit|result)\.{name}\b", page)] == []


@pytest.mark.parametrize(
    ("slip", "reply"),
    [
        (lambda: lt.lm("dist ~ speed"), r"missing .*'data'.* lm\(formula, data, \*, weights=None"),
        (lambda: lt.best_subsets("dist ~ .", CARS), r"too many .* best_subsets\(fit, \*"),
        (lambda: FIT.glance(vcov="HC3"), r"no argument vcov=. It is called as glance\(\)"),
        (lambda: lt.anova(FIT, other=FIT), "arguments are: fit, type, vcov"),
        (lambda: lt.read_table("cars.csv", skiprows=2), "Did you mean 'skip'"),
        (lambda: lt.plot.qqnorm(FIT), r"lt.plot.qq\(fit\)"),
        (lambda: lt.plot.diagnostic(FIT), "Did you mean 'diagnostics'"),
        (lambda: lt.step(FIT).summary(), r"try \.fit\.summary"),
        (lambda: lt.anova(lt.step(FIT)), r"choice in \.fit"),
        (lambda: lt.anova(lt.best_subsets(FIT)), r"choice in .* \.fit\(size\)"),
        (lambda: FIT["speed"], r"fit\.coef\['speed'\]"),
        (lambda: FIT["dist"], r"fit\.data\['dist'\]"),
        (lambda: FIT["residuals"], r"Write fit\.residuals"),
        (lambda: lt.glht(lt.lm("y ~ g + gb", TWO_NAMED_GB), "gb = 0"), "Several coefficients"),
        (lambda: lt.glht(lt.lm("y ~ g + gb", TWO_NAMED_GB), {"gb": 1}), "Several coefficients"),
        (lambda: lt.compare([FIT, FIT]), r"\*fits"),
        (lambda: lt.means(FIT, "~ speed"), "Did you mean 'speed'"),
    ],
)
def test_a_slip_in_a_call_gets_what_to_type(slip, reply):
    with pytest.raises(lt.LmteachError, match=reply):
        slip()


@pytest.mark.parametrize(
    "slip",
    [
        lambda fit, column: lt.means(fit, column),
        lambda fit, column: lt.pairwise(fit, "tension", within=[column]),
        lambda fit, column: lt.permutation_test(fit, column),
        lambda fit, column: lt.step(fit, keep=column),
        lambda fit, column: lt.plot.terms(fit, column),
        lambda fit, column: lt.plot.added_variable(fit, column),
        lambda fit, column: lt.plot.coefficients(fit, omit=column),
    ],
)
def test_a_column_in_place_of_its_name_gets_the_name(slip):
    looms = lt.load("warpbreaks")
    with pytest.raises(lt.LmteachError, match="not the column itself: write 'wool'"):
        slip(lt.lm("breaks ~ wool + tension", looms), looms["wool"])
