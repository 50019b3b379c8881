import pandas as pd
import pytest

import lmteach as lt


def rows_of(result):
    return [line.split() for line in str(result).splitlines()]


def test_each_fit_has_a_column():
    cars = lt.load("mtcars")
    small, large = lt.lm("mpg ~ wt * hp", cars), lt.lm("log(mpg) ~ hp * wt + am", cars)
    result = lt.compare(small, large, vcov=[None, "HC3"])
    tidy = result.tidy()
    second = tidy[tidy["model"] == 2].drop(columns="model").reset_index(drop=True)
    pd.testing.assert_frame_equal(second, large.tidy("HC3"))
    rows = rows_of(result)
    assert rows[1] == ["Response", "mpg", "log(mpg)"]
    assert (rows[2][1], rows[3][0]) == ("49.808***", "(3.605)")
    assert [len(row) for row in rows if row[0] in ("wt:hp", "hp:wt", "am")] == [3, 2]
    assert ["Std.", "errors", "usual", "HC3"] in rows


@pytest.mark.parametrize("unit", [1e-12, 1e-5, 1, 1e4, 1e12])
def test_no_estimate_is_rounded_away(unit):
    fit = lt.lm("dist ~ speed", lt.load("cars") * [unit, 1])
    rows = rows_of(lt.compare(fit))
    assert float(rows[4][1].rstrip("*")) == pytest.approx(3.932 / unit, rel=0.01)
    assert float(rows[5][0].strip("()")) == pytest.approx(0.4155 / unit, rel=0.05)


def test_aliasing_and_different_rows_are_shown(toy):
    text = str(lt.compare(lt.lm("y ~ x + I(2 * x)", toy), lt.lm("y ~ gappy", toy)))
    assert "NA" in text
    assert "different rows" in text


def test_only_fits_are_taken(toy):
    with pytest.raises(lt.LmteachError, match="needs a fit"):
        lt.compare([lt.lm("y ~ x", toy)])


def test_an_omitted_term_leaves_one_row():
    star = lt.load("star")
    fits = lt.lm("read ~ class", star), lt.lm("read ~ class + school", star)
    result = lt.compare(*fits, names=["Pooled", "Schools"], omit="school")
    rows = rows_of(result)
    assert rows[0] == ["Pooled", "Schools"] and ["school", "no", "yes"] in rows and len(rows) < 20
    assert list(result.tidy()["model"].unique()) == ["Pooled", "Schools"]


@pytest.mark.parametrize("options", [{"omit": "z"}, {"omit": 1}, {"names": ["a", "b"]}])
def test_bad_options_are_refused(toy, options):
    with pytest.raises(lt.LmteachError, match=next(iter(options))):
        lt.compare(lt.lm("y ~ x", toy), **options)


def test_levels_with_colons_keep_their_own_rows():
    data = pd.DataFrame({"g": ["0", "1:2:3", "1:3:2"] * 2, "y": [0, 10, 50, 2, 12, 52]})
    fits = lt.lm("y ~ g", data), lt.lm("y ~ g", data[data["g"] != "1:2:3"])
    rows = {row[0]: [x.rstrip("*") for x in row[1:]] for row in rows_of(lt.compare(*fits))}
    assert rows["g1:2:3"] == ["10.000"] and rows["g1:3:2"] == ["50.000", "50.000"]


def test_the_columns_of_an_interaction_keep_their_names():
    fit = lt.lm("mpg ~ factor(cyl) * poly(wt, 2)", lt.load("mtcars"))
    assert [row[0] for row in rows_of(lt.compare(fit))[2:20:2]] == [
        name.split()[0] for name in fit.coef.index
    ]


def test_the_selected_model_is_named():
    fit = lt.lm("mpg ~ wt + hp + drat", lt.load("mtcars"))
    assert "the terms of (2) were selected" in str(lt.compare(fit, lt.step(fit).fit))


def test_latex_aligns_the_decimal_points():
    latex = lt.compare(lt.lm("mpg ~ wt + disp", lt.load("mtcars"))).to_latex()
    assert r"wt & $-$3.351\rlap{$^{**}$}\phantom{0} \\" in latex
    assert r"disp & $-$0.0177\rlap{$^{+}$} \\" in latex


def test_a_fit_with_some_columns_of_a_term_keeps_their_names():
    fit = lt.best_subsets(lt.lm("breaks ~ wool * tension", lt.load("warpbreaks"))).fit(2)
    assert [row[0] for row in rows_of(lt.compare(fit))[2:8:2]] == list(fit.coef.index)
